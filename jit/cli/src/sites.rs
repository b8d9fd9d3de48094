//! What several reports say of an allocation or a store.

use unbar::Location;
use unbar::report::{BarrierExits, Counts, Explanation, Outcome};

/// What the passes try to be rid of.
pub fn cost(counts: &Counts) -> u64 {
    counts.barriers + counts.heap_allocations
}

/// Each check's letter, name and count.
pub fn checks(counts: &Counts) -> [(char, &'static str, u64); 5] {
    [
        ('T', "null_target", counts.null_target),
        ('V', "null_value", counts.null_value),
        ('H', "heap", counts.heap),
        ('G', "generational", counts.generational),
        ('C', "concurrent", counts.concurrent),
    ]
}

/// What became of it, in a few words.
pub fn fate(site: &Explanation) -> String {
    let kept = checks(&site.in_code).into_iter().filter(|&(.., count)| count > 0);
    let checks = kept.map(|(_, name, _)| name).collect::<Vec<_>>().join(", ");
    match site.outcome {
        Outcome::Heap => "on the heap".into(),
        Outcome::Folded => "on the heap, with no limit check of its own".into(),
        Outcome::Stack => "on the stack".into(),
        Outcome::Barrier if site.barrier_moved => {
            format!("a barrier apart from the store; the checks left are {checks}")
        }
        Outcome::Barrier => format!("a barrier, with the checks {checks}"),
        Outcome::Elided if checks.is_empty() => "a plain store".into(),
        Outcome::Elided => format!("no barrier, but the check {checks}"),
        _ if site.decisions.is_empty() => "no code: nothing reaches it, or nothing needs it".into(),
        _ => "removed".into(),
    }
}

/// What the user wrote.
#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Ir,
    Java,
}

impl Language {
    /// A built executable and a running process do not name it, but their positions show it.
    pub fn shown_by<'l>(locations: impl IntoIterator<Item = &'l Location>) -> Self {
        let mut positions = locations.into_iter().filter_map(|at| at.position.as_ref());
        if positions.any(|at| at.file.ends_with(".java")) { Self::Java } else { Self::Ir }
    }

    /// Where that is in the user's source. Nobody has the IR of a Java program.
    pub fn place(self, location: &Location) -> String {
        match (self, &location.position) {
            (Self::Ir, _) => location.to_string(),
            (Self::Java, None) => format!("@{}", location.function),
            // The line tells overloads apart as well as a descriptor would.
            (Self::Java, Some(at)) => {
                format!("@{} ({}:{})", without_descriptor(&location.function), at.file, at.line)
            }
        }
    }
}

/// The name of an overloaded Java method ends in its descriptor.
pub fn without_descriptor(function: &str) -> &str {
    function.split('(').next().unwrap_or_default()
}

/// How a barrier's runs ended, without the ways that none took.
pub fn exits(exits: &BarrierExits) -> impl Iterator<Item = (String, u64)> {
    let taken = exits.entries().into_iter().filter(|&(_, count)| count > 0);
    taken.map(|(name, count)| (name.replace('_', " "), count))
}
