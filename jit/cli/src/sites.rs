//! What `explain` and `compare` both say of an allocation or a store.

use unbar::Location;
use unbar::report::{Counts, Explanation, Outcome};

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

/// Which copy it is, if it was inlined.
pub fn inlining(calls: &[Location]) -> Option<String> {
    let calls: Vec<_> = calls.iter().map(ToString::to_string).collect();
    (!calls.is_empty()).then(|| format!("inlined into {}", calls.join(", and that into ")))
}
