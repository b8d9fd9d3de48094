//! The passes by name, and sets of them.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use crate::Error;

/// An optimisation that can be switched on or off. Passes are ordered as they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Pass {
    /// Replaces dispatches by direct calls, and calls by the callee's body.
    Inline,
    /// Removes null checks, and the barriers of stores of null.
    Nullness,
    /// Replaces objects by their fields, and builds them only where they escape.
    Scalar,
    /// Puts objects that do not outlive their frame in it.
    Stack,
    /// Removes the barriers of stack targets, and the test for one from those of heap targets.
    HeapCheck,
    /// Removes the barriers of targets that were allocated since the last possible collection.
    Generational,
    /// Gives neighbouring allocations one limit check.
    Fold,
    /// Removes barriers across collections, by having the collector keep their targets remembered.
    Remembered,
    // A new pass goes last, wherever it runs, so that a cast of the others gives the same number.
    /// Moves checks, loads, polls and barriers out of loops, and runs simple ones in vectors.
    Loops,
}

impl Ord for Pass {
    fn cmp(&self, other: &Self) -> Ordering {
        let place = |pass| Self::ALL.iter().position(|it| it == pass);
        place(self).cmp(&place(other))
    }
}

impl PartialOrd for Pass {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Pass {
    /// Every pass, in pipeline order.
    pub const ALL: &'static [Self] = &[
        Self::Inline,
        Self::Nullness,
        Self::Scalar,
        Self::Loops,
        Self::Stack,
        Self::HeapCheck,
        Self::Generational,
        Self::Fold,
        Self::Remembered,
    ];

    /// The name on the command line and in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Inline => "inline",
            Self::Nullness => "nullness",
            Self::Scalar => "scalar",
            Self::Loops => "loops",
            Self::Stack => "stack",
            Self::HeapCheck => "heap-check",
            Self::Generational => "generational",
            Self::Fold => "fold",
            Self::Remembered => "remembered",
        }
    }

    /// One line on what it does.
    pub const fn summary(self) -> &'static str {
        match self {
            Self::Inline => "Replaces dispatches by direct calls, and calls by the callee's body",
            Self::Nullness => "Removes null checks, and the barriers of stores of null",
            Self::Scalar => {
                "Replaces objects by their fields, and builds them only where they escape"
            }
            Self::Loops => {
                "Moves checks, loads, polls and barriers out of loops, and runs simple ones in vectors"
            }
            Self::Stack => "Puts objects that do not outlive their frame in it",
            Self::HeapCheck => "Sorts the targets of stores into heap, stack and either",
            Self::Generational => "Removes the barriers of objects that were just allocated",
            Self::Fold => "Gives neighbouring allocations one limit check",
            Self::Remembered => "Removes barriers across collections, calls and loops",
        }
    }

    const fn bit(self) -> u32 {
        1 << self as u32
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Pass {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|pass| pass.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|pass| pass.name()).collect();
            Error::Usage(format!("unknown pass `{name}`; the passes are {}", names.join(", ")))
        })
    }
}

/// The passes to run. Any set is correct, and the default is all of them.
///
/// As text it is `all`, `none`, or names with commas between them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PassSet(u32);

impl PassSet {
    /// Every pass.
    pub const fn all() -> Self {
        Self((1 << Pass::ALL.len()) - 1)
    }

    /// No pass.
    pub const fn none() -> Self {
        Self(0)
    }

    /// This set and `pass`.
    #[must_use]
    pub const fn with(self, pass: Pass) -> Self {
        Self(self.0 | pass.bit())
    }

    /// This set less `pass`.
    #[must_use]
    pub const fn without(self, pass: Pass) -> Self {
        Self(self.0 & !pass.bit())
    }

    /// Whether `pass` is in the set.
    pub const fn contains(self, pass: Pass) -> bool {
        self.0 & pass.bit() != 0
    }

    /// The members, in pipeline order.
    pub fn iter(self) -> impl Iterator<Item = Pass> {
        Pass::ALL.iter().copied().filter(move |&pass| self.contains(pass))
    }
}

impl Default for PassSet {
    fn default() -> Self {
        Self::all()
    }
}

impl FromIterator<Pass> for PassSet {
    fn from_iter<I: IntoIterator<Item = Pass>>(passes: I) -> Self {
        passes.into_iter().fold(Self::none(), Self::with)
    }
}

impl FromStr for PassSet {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self, Error> {
        match list.trim() {
            "all" => Ok(Self::all()),
            "none" => Ok(Self::none()),
            names => names.split(',').map(|name| name.trim().parse::<Pass>()).collect(),
        }
    }
}

impl fmt::Display for PassSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::all() {
            f.pad("all")
        } else if *self == Self::none() {
            f.pad("none")
        } else {
            f.pad(&self.iter().map(Pass::name).collect::<Vec<_>>().join(","))
        }
    }
}

impl fmt::Debug for PassSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_set_reads_back() {
        for bits in 0..=PassSet::all().0 {
            assert_eq!(PassSet(bits).to_string().parse::<PassSet>().unwrap(), PassSet(bits));
        }
    }

    #[test]
    fn a_list_runs_in_pipeline_order() {
        let passes: PassSet = "fold, stack,fold".parse().unwrap();
        assert_eq!(passes.iter().collect::<Vec<_>>(), [Pass::Stack, Pass::Fold]);
    }

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        let message = "stack,heapcheck".parse::<PassSet>().unwrap_err().to_string();
        assert!(message.contains("`heapcheck`") && message.contains("heap-check"), "{message}");
    }
}
