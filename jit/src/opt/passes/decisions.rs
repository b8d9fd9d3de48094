//! The record of what each pass made of each allocation, reference store and loop, and why.

use std::collections::BTreeMap;

use super::{Obstacle, Pass};
use crate::ir::{Checks, Origin};
use crate::opt::analysis::Chain;

/// What a pass concluded. It serialises as a stable name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    // These are about an allocation or a reference store.
    Inlined,
    NeverRuns,

    // These are about an allocation.
    BehindCall,
    Replaced,
    BuiltLate,
    NotReplaced,
    OnStack,
    StaysOnHeap,
    Folded,
    NotFolded,
    NotZeroed,

    // These are about a reference store.
    StoreRemoved,
    StoreMoved,
    TargetNotNull,
    TargetMayBeNull,
    ValueNull,
    ValueNotNull,
    ValueMayBeNull,
    TargetOnStack,
    TargetInHeap,
    TargetAnywhere,
    TargetFresh,
    ValueImmortal,
    ValueImmediate,
    TargetNotFresh,
    TargetKept,
    /// Its barrier has become an `Op::Remember`, on which later stores rely.
    CoversLaterStores,
    TargetNotKept,
    RangeRemembered,

    // These are about a loop. They must stay last, since `is_of_loop` goes by their order.
    LoopCopied,
    LoopNotCopied,
    InvariantsMoved,
    ValuesCarried,
    NumberUnpacked,
    LoadsStay,
    RangesTested,
    IndexesWidened,
    BarriersJoined,
    PollRemoved,
    LoopRotated,
    LoopUnrolled,
    LoopVectorized,
}

impl Verdict {
    /// The checks that a store loses by it.
    pub fn removes(self) -> Checks {
        match self {
            Self::TargetNotNull => Checks::NULL_TARGET,
            Self::ValueNotNull => Checks::NULL_VALUE,
            Self::TargetInHeap => Checks::HEAP,
            Self::ValueNull => Checks::BARRIER | Checks::ELEMENT_CLASS,
            Self::TargetOnStack
            | Self::TargetFresh
            | Self::ValueImmortal
            | Self::ValueImmediate
            | Self::TargetKept
            | Self::CoversLaterStores => Checks::BARRIER,
            _ => Checks::empty(),
        }
    }

    /// Whether the pass changed the instruction. If not, the reason says what stopped it.
    pub fn is_change(self) -> bool {
        !matches!(
            self,
            Self::BehindCall
                | Self::NotReplaced
                | Self::StaysOnHeap
                | Self::NotFolded
                | Self::TargetMayBeNull
                | Self::ValueMayBeNull
                | Self::TargetAnywhere
                | Self::TargetNotFresh
                | Self::TargetNotKept
                | Self::LoopNotCopied
                | Self::LoadsStay
        )
    }

    pub fn is_of_loop(self) -> bool {
        self >= Self::LoopCopied
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub pass: Pass,
    pub verdict: Verdict,
    /// It may be empty, as for a parameter of a method that nothing calls.
    pub reason: Chain,
}

/// Each inlined copy of an instruction has an origin, and so decisions, of its own. A pass says
/// nothing of a check that an earlier one removed.
#[derive(Clone, Debug, Default)]
pub struct Decisions {
    obstacles: BTreeMap<Origin, Obstacle>,
    by_origin: BTreeMap<Origin, Vec<Decision>>,
    wanted: bool,
}

impl Decisions {
    pub fn recorded() -> Self {
        Self { wanted: true, ..Self::default() }
    }

    /// A record that stays empty. A full one is larger than the code, and most compilations never
    /// read it.
    pub fn ignored() -> Self {
        Self::default()
    }

    /// An empty record of the same kind, for work on another thread.
    pub fn blank(&self) -> Self {
        Self { wanted: self.wanted, ..Self::default() }
    }

    /// Adds decisions that are later than all of these.
    pub fn append(&mut self, later: Self) {
        for (origin, decisions) in later.by_origin {
            decisions.into_iter().for_each(|decision| self.add(origin, decision));
        }
    }

    /// Whether anything is recorded. If not, a pass need not work out its reasons. It must change
    /// the code alike either way.
    pub fn are_wanted(&self) -> bool {
        self.wanted
    }

    pub fn record(&mut self, origin: Origin, pass: Pass, verdict: Verdict, reason: Chain) {
        if self.wanted {
            self.add(origin, Decision { pass, verdict, reason });
        }
    }

    /// The copies that `loops` makes of an instruction share its origin, and mostly its fate.
    fn add(&mut self, origin: Origin, decision: Decision) {
        let earlier = self.by_origin.entry(origin).or_default();
        if !earlier.contains(&decision) {
            earlier.push(decision);
        }
    }

    pub fn record_obstacle(&mut self, origin: Origin, obstacle: Obstacle) {
        self.obstacles.entry(origin).or_insert(obstacle);
    }

    /// Why `generational` left the barrier of that store, if it did.
    pub fn obstacle(&self, origin: Origin) -> Option<&Obstacle> {
        self.obstacles.get(&origin)
    }

    /// The decisions about that instruction, in pipeline order.
    pub fn at(&self, origin: Origin) -> &[Decision] {
        self.by_origin.get(&origin).map_or(&[], Vec::as_slice)
    }

    /// All decisions by origin, and for each origin in pipeline order.
    pub fn iter(&self) -> impl Iterator<Item = (Origin, &[Decision])> {
        self.by_origin.iter().map(|(&origin, decisions)| (origin, decisions.as_slice()))
    }
}
