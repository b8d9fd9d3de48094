//! Why a barrier or a heap allocation is left, in a word, and what would remove it.

use serde::Serialize;
use unbar_runtime::abi::MAX_UNCARDED_LENGTH;

use crate::ir::{Module, Origin};
use crate::opt::analysis::{Fact, Step};
use crate::opt::passes::{Birth, Decisions, Obstacle, Verdict};

/// What needs no barrier, whatever the target.
const PLAIN_VALUES: &str = "a number, null or an immortal object in place of the reference";

/// The first cause of a barrier or a heap allocation that the passes left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "`words` says what each means")]
pub enum Reason {
    LoadedTarget,
    StaticTarget,
    ForeignTarget,
    SafepointAfterNew,
    SharedBarrier,

    StoredInHeap,
    StoredInStatic,
    Returned,
    Thrown,
    Captured,
    Unbounded,
    OutlivesTurn,
    Immortal,

    OutOfBudget,
    PassLeftOut,
}

impl Reason {
    /// As in "the target was loaded, so it may be old".
    pub fn words(self) -> &'static str {
        match self {
            Self::LoadedTarget => "the target was loaded, so it may be old",
            Self::StaticTarget => "the target is a static",
            Self::ForeignTarget => "the target comes from the host, a thread or a handler",
            Self::SafepointAfterNew => "a collection can fall after the target's `new`",
            Self::SharedBarrier => "it stands for the barriers of several stores",
            Self::StoredInHeap => "it is stored into an object that may outlive it",
            Self::StoredInStatic => "it is stored in a static",
            Self::Returned => "it is returned, or passed to a tail call",
            Self::Thrown => "it is thrown",
            Self::Captured => "it may be locked, or go to the host, a thread or the like",
            Self::Unbounded => "it is too large for a frame, or may be",
            Self::OutlivesTurn => "it may outlive its turn of a loop",
            Self::Immortal => "it is immortal",
            Self::OutOfBudget => "the analysis gave up",
            Self::PassLeftOut => "the pass that could remove it did not run",
        }
    }

    pub(super) fn of_barrier(origin: Origin, is_moved: bool, decisions: &Decisions) -> Self {
        match decisions.obstacle(origin) {
            None if is_moved => Self::SharedBarrier,
            None => Self::PassLeftOut,
            Some(Obstacle::Static) => Self::StaticTarget,
            Some(Obstacle::Source(step) | Obstacle::Safepoint(step, _))
                if gave_up(step.as_ref()) =>
            {
                Self::OutOfBudget
            }
            Some(Obstacle::Source(Some(Step { fact: Fact::Loaded, .. }))) => Self::LoadedTarget,
            Some(Obstacle::Source(_)) => Self::ForeignTarget,
            Some(Obstacle::Safepoint(..)) => Self::SafepointAfterNew,
        }
    }

    pub(super) fn of_allocation(origin: Origin, is_immortal: bool, decisions: &Decisions) -> Self {
        let verdict = |wanted| decisions.at(origin).iter().find(|it| it.verdict == wanted);
        let Some(decision) = verdict(Verdict::StaysOnHeap).filter(|_| !is_immortal) else {
            return match verdict(Verdict::OnStack) {
                _ if is_immortal => Self::Immortal,
                // It is on the stack whenever it is short.
                Some(_) => Self::Unbounded,
                None => Self::PassLeftOut,
            };
        };
        // The object's own way out comes first. The later steps are about what it was stored into.
        let way_out = |step: &Step| match step.fact {
            Fact::StoredInto(_) | Fact::StoredBy(_) | Fact::PossiblyInHeap | Fact::FromCaller => {
                Some(Self::StoredInHeap)
            }
            Fact::StoredInStatic(_) => Some(Self::StoredInStatic),
            Fact::Returned | Fact::TailCalled => Some(Self::Returned),
            Fact::Thrown => Some(Self::Thrown),
            Fact::VariableSize | Fact::TooLarge { .. } | Fact::FrameFull { .. } => {
                Some(Self::Unbounded)
            }
            Fact::StillReachable(_) => Some(Self::OutlivesTurn),
            Fact::OutOfBudget => Some(Self::OutOfBudget),
            _ => None,
        };
        decision.reason.iter().find_map(way_out).unwrap_or(Self::Captured)
    }
}

fn gave_up(step: Option<&Step>) -> bool {
    step.is_some_and(|step| step.fact == Fact::OutOfBudget)
}

/// The change to the program that would remove the barrier of this store, if one is known.
pub(super) fn remedy(origin: Origin, decisions: &Decisions, module: &Module) -> Option<String> {
    let at = |origin: Origin| module.at(origin.site);
    let mut steps = decisions.at(origin).iter().flat_map(|decision| &decision.reason);
    let may_be_long = steps.any(|step| step.fact == Fact::MayBeLong);
    Some(match decisions.obstacle(origin)? {
        Obstacle::Source(step) | Obstacle::Safepoint(step, _) if gave_up(step.as_ref()) => {
            return None;
        }
        Obstacle::Static => {
            "keep the value in a variable while it changes, and store it once".into()
        }
        Obstacle::Source(Some(Step { origin, fact: Fact::Loaded })) => format!(
            "fill the target while it is new, and not once it is loaded {}; or store {PLAIN_VALUES}",
            at(*origin)
        ),
        Obstacle::Source(_) => format!("store {PLAIN_VALUES}"),
        Obstacle::Safepoint(step, birth) => {
            let later = match (birth, step) {
                (Birth::JustBefore(made), Some(step)) => format!(
                    "move the target's `new` {} down to this store, past what can collect {}",
                    at(*made),
                    at(step.origin)
                ),
                (Birth::BeforeLoop(made), Some(step)) => format!(
                    "let nothing collect from the target's `new` {} to the end of this loop, as happens {}",
                    at(*made),
                    at(step.origin)
                ),
                _ => "make the target last, after its values and after any call".into(),
            };
            let shorter =
                format!("; or give the array a constant length of at most {MAX_UNCARDED_LENGTH}");
            later + if may_be_long { &shorter } else { "" }
        }
    })
}
