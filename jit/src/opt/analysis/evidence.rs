//! Why an analysis answered as it did, as data. `passes::wording` turns it into text.

use crate::ir::{Callee, CapturedBy, Op, Origin, Placement, StaticId};

/// The steps of an explanation, from the site in question to the first cause.
pub type Chain = Vec<Step>;

/// One link of an explanation: something that is true of one instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub origin: Origin,
    pub fact: Fact,
}

impl Step {
    /// A longer chain loses steps from its middle, which keeps the record linear in the code.
    pub const MAX_CHAIN: usize = 8;

    pub fn new(origin: Origin, fact: Fact) -> Self {
        Self { origin, fact }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    // Where a reference comes from.
    Allocated,
    AllocatedOnStack,
    AllocatedImmortal,
    OfImmortalClass,
    FromImmortalTable,
    NeverInHeap,
    Packed,
    Loaded,
    /// The result of an instruction that says nothing about it.
    Computed,
    NullConstant,
    StringConstant,
    /// Any other literal.
    Constant,
    /// The place is a static, so the target is the object that holds them.
    Static,
    FromHost,
    FromSpawn,
    FromFiber,
    Caught,
    PassedIn,
    ReturnedFromCall,
    Stored,

    // What happens to it on the way.
    Dereferenced,
    Tested,
    Remembered,
    /// It is remembered by an `Op::Remember` that stands for the barrier of this store, or of one
    /// in this callee.
    BarrierMoved,
    CallCollects,
    AllocationCollects,
    BoxCollects,
    PollCollects,
    /// Any other safepoint.
    InstructionCollects,
    /// The array may be long enough to use cards.
    MayBeLong,

    // Where it goes.
    /// It is stored into the object of the variable with this name. The next step is about that
    /// object.
    StoredInto(Box<str>),
    PossiblyInHeap,
    FromCaller,
    StoredInStatic(StaticId),
    PassedTo(Callee),
    /// The callee finds it by loading from what it was passed.
    ReadFromArgument,
    /// This callee stores it into another object. The next step is about that object.
    StoredBy(Callee),
    Returned,
    Thrown,
    TailCalled,
    Spawned,
    GivenToFiber,
    Locked,
    Blackholed,
    HeldWeakly,
    Hashed,
    Merged,
    Indexed,

    // What is true of an allocation.
    StaysInFrame,
    /// The object of an earlier iteration may still be reachable from the variable with this name.
    StillReachable(Box<str>),
    VariableSize,
    TooLarge {
        bytes: u64,
        limit: u64,
    },
    FrameFull {
        limit: u64,
    },
    /// It is folded into the allocation at this step.
    SharesCheck,
    FirstInBlock,
    GroupFull,
    /// It goes in the frame whenever it is short.
    ShortInFrame,
    Overwritten,

    FieldsSuffice,
    TooManySlots {
        count: usize,
        limit: usize,
    },
    /// A cast may fail, or an array is seen as one of a supertype.
    OtherType,
    // What stops it from being built at the step before.
    SharedThere,
    MaybeNullThere,
    PartlyStoredThere,

    // What makes a store needless.
    AlreadyNull,
    TargetReplaced,
    NeverLeadsHere,

    // What is true of a call.
    CallInlined,
    /// The call would not have been inlined without the profile.
    HotCallInlined,
    /// Its block never ran, or calls a `cold` function.
    ColdBlock,
    SeldomRan,
    CalleeOutsideUnit,
    CatchesTraps,
    CalleeCold,
    CalleeRecursive,
    CalleeTooLarge {
        size: usize,
        limit: usize,
    },

    // What a loop's fast copy does without.
    NullCheck,
    BoundsCheck,
    ClassTest,
    KindTest,
    LengthRead,
    PlaceRead,
    InvariantTest,
    CounterTest,
    FollowsCounter,
    StoredEachTurn,
    ShortStretch,
    /// The instruction there may write what this one loads.
    ReadButWritten(Origin),

    // What is true of a loop.
    TestsAtBottom,
    TurnsAtOnce(usize),
    LaneBytes(u32),
    HoldsLoop,
    LoopCatches,
    LoopTooLarge {
        limit: usize,
    },
    SeldomGoesRound,
    LittleToGain,
    Tangled,

    OutOfBudget,
}

impl Fact {
    /// Where the result of `op` comes from.
    pub fn gives(op: &Op) -> Self {
        match op {
            Op::New { placement: Placement::Stack, .. } => Self::AllocatedOnStack,
            Op::New { placement: Placement::Immortal, .. } => Self::AllocatedImmortal,
            Op::New { .. } => Self::Allocated,
            Op::Load { .. } => Self::Loaded,
            Op::Pack { .. } => Self::Packed,
            _ => Self::Computed,
        }
    }

    pub fn captured(capture: CapturedBy) -> Self {
        match capture {
            CapturedBy::Lock => Self::Locked,
            CapturedBy::Thread => Self::Spawned,
            CapturedBy::Fiber => Self::GivenToFiber,
            CapturedBy::Blackhole => Self::Blackholed,
            CapturedBy::Throw => Self::Thrown,
            CapturedBy::Weak => Self::HeldWeakly,
        }
    }

    /// The fact that `op` is a safepoint.
    pub fn collects(op: &Op) -> Self {
        match op {
            Op::Call(_) => Self::CallCollects,
            Op::New { .. } => Self::AllocationCollects,
            Op::Pack { .. } => Self::BoxCollects,
            Op::Poll => Self::PollCollects,
            _ => Self::InstructionCollects,
        }
    }
}
