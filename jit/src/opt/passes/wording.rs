//! The words for every verdict and reason.

use super::{Decision, Verdict};
use crate::ir::{Callee, Heat, Module, Placement};
use crate::opt::analysis::{Fact, Step};

impl Decision {
    /// As in "stays on the heap: stored into %list at line 12, which is returned at line 20".
    pub fn sentence(&self, module: &Module) -> String {
        let mut sentence = self.verdict.words().to_owned();
        let mut link = ": ";
        for step in &self.reason {
            sentence += link;
            sentence += &step.words(module);
            link = step.fact.link();
        }
        sentence
    }
}

impl Verdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::Inlined => "is copied into a caller",
            Self::NeverRuns => "is removed, as it never runs",
            Self::BehindCall => "crosses a call that is not inlined",
            Self::StoreRemoved => "is removed",
            Self::StoreMoved => "runs only where its target is built",
            Self::Replaced => "is replaced by its fields",
            Self::BuiltLate => "is built only where it is needed",
            Self::NotReplaced => "is not replaced by its fields",
            Self::OnStack => "goes on the stack",
            Self::StaysOnHeap => "stays on the heap",
            Self::Folded => "needs no limit check",
            Self::NotFolded => "keeps its limit check",
            Self::TargetNotNull => "drops null_target, as the target is never null",
            Self::TargetMayBeNull => "keeps null_target",
            Self::ValueNull => "drops its barrier, as the value is always null",
            Self::ValueNotNull => "drops null_value, as the value is never null",
            Self::ValueMayBeNull => "keeps null_value",
            Self::TargetOnStack => "drops its barrier, as the target is on the stack",
            Self::TargetInHeap => "drops heap, as the target is in the heap",
            Self::TargetAnywhere => "keeps heap, as the target may be on the stack",
            Self::TargetFresh => "drops its barrier, as the target is fresh",
            Self::ValueImmortal => "drops its barrier, as the value is immortal",
            Self::ValueImmediate => {
                "drops its barrier, as the value is never in the heap, or is immortal"
            }
            Self::TargetNotFresh => "keeps generational and concurrent",
            Self::TargetKept => "drops its barrier, as the target is kept remembered",
            Self::CoversLaterStores => "has a barrier that covers later stores too",
            Self::TargetNotKept => "keeps its barrier",
            Self::NotZeroed => "is not zeroed where it is overwritten",
            Self::RangeRemembered => "has one barrier for each stretch of its loop",
            Self::LoopCopied => "has a fast copy",
            Self::LoopNotCopied => "has no fast copy",
            Self::InvariantsMoved => "does once what no turn changes",
            Self::ValuesCarried => "keeps in a variable what it reads and writes",
            Self::NumberUnpacked => "guesses that an any holds one kind of number",
            Self::LoadsStay => "still loads in each turn",
            Self::RangesTested => "tests its counters' ranges once",
            Self::IndexesWidened => "indexes by a wide counter",
            Self::BarriersJoined => "remembers whole ranges",
            Self::PollRemoved => "polls only between stretches",
            Self::LoopRotated => "is rotated",
            Self::LoopUnrolled => "is unrolled",
            Self::LoopVectorized => "runs in vectors",
        }
    }
}

impl Step {
    /// As in "returned at line 20".
    pub fn words(&self, module: &Module) -> String {
        let at = module.at(self.origin.site);
        match &self.fact {
            Fact::Allocated => format!("allocated {at}"),
            Fact::AllocatedOnStack => format!("allocated on the stack {at}"),
            Fact::AllocatedImmortal => format!("made immortal {at}"),
            Fact::OfImmortalClass => format!("of a class that has only immortal instances {at}"),
            Fact::FromImmortalTable => format!("from a table that holds only immortals {at}"),
            Fact::NeverInHeap => format!("never in the heap {at}"),
            Fact::Packed => format!("a packed number {at}"),
            Fact::Loaded => format!("loaded {at}"),
            Fact::Computed => format!("computed {at}"),
            Fact::NullConstant => format!("null {at}"),
            Fact::StringConstant => format!("a string constant {at}"),
            Fact::Constant => format!("a constant {at}"),
            Fact::Static => format!("the store {at} is to a static"),
            Fact::FromHost => format!("supplied by the host {at}"),
            Fact::FromSpawn => format!("handed to a new thread or fiber {at}"),
            Fact::FromFiber => format!("received from another fiber {at}"),
            Fact::Caught => format!("caught {at}"),
            Fact::PassedIn => format!("passed in {at}"),
            Fact::ReturnedFromCall => format!("returned by the call {at}"),
            Fact::Stored => format!("stored {at}"),
            Fact::Dereferenced => format!("dereferenced {at}"),
            Fact::Tested => format!("tested {at}"),
            Fact::Remembered => format!("young or remembered {at}"),
            Fact::BarrierMoved => format!("a barrier for the instruction {at} runs earlier"),
            Fact::CallCollects => format!("the call {at} can collect"),
            Fact::AllocationCollects => format!("the allocation {at} can collect"),
            Fact::BoxCollects => format!("the integer that is packed {at} may need a box"),
            Fact::PollCollects => format!("the poll {at} can let another thread collect"),
            Fact::InstructionCollects => format!("the instruction {at} can collect"),
            Fact::MayBeLong => format!("the array {at} may be long enough to use cards"),
            Fact::StoredInto(name) => format!("stored into %{name} {at}"),
            Fact::PossiblyInHeap => "possibly on the heap".to_owned(),
            Fact::FromCaller => "from a caller".to_owned(),
            Fact::StoredInStatic(id) => format!("stored in @{} {at}", module.statics[*id].name),
            Fact::PassedTo(callee) => format!("passed to {} {at}", callee_name(*callee, module)),
            Fact::ReadFromArgument => "reached through the argument".to_owned(),
            Fact::StoredBy(callee) => {
                format!("stored by {} {at} into another object", callee_name(*callee, module))
            }
            Fact::Returned => format!("returned {at}"),
            Fact::Thrown => format!("thrown {at}"),
            Fact::TailCalled => format!("passed to the tail call {at}"),
            Fact::Spawned => format!("passed to a new thread {at}"),
            Fact::GivenToFiber => format!("passed to a new fiber {at}"),
            Fact::Locked => format!("used as a lock {at}"),
            Fact::Blackholed => format!("given to blackhole {at}"),
            Fact::HeldWeakly => format!("given to a weak reference {at}"),
            Fact::StaysInFrame => format!("the object made {at} never outlives its frame"),
            Fact::StillReachable(name) => {
                format!("made again {at} while %{name} may lead to the one before")
            }
            Fact::VariableSize => format!("made {at} with no constant size"),
            Fact::TooLarge { bytes, limit } => {
                format!("made {at} with {bytes} bytes, over the limit of {limit}")
            }
            Fact::FrameFull { limit } => {
                format!("made {at} in a frame whose {limit} bytes for objects are taken")
            }
            Fact::SharesCheck => format!("it shares that of the allocation {at}"),
            Fact::FirstInBlock => format!("no allocation comes before the one {at} in its block"),
            Fact::GroupFull => format!("the group that starts {at} is full"),
            Fact::ShortInFrame => {
                let limit = Placement::SMALL_ARRAY_BYTES;
                format!(
                    "the array made {at} never outlives its frame, and is there if its elements take at most {limit} bytes"
                )
            }
            Fact::Overwritten => format!("its elements are written {at} before any is read"),
            Fact::Hashed => format!("hashed {at}"),
            Fact::Merged => format!("merged {at} with an object that must exist"),
            Fact::Indexed => format!("accessed {at}, where no one element can stand in for it"),
            Fact::FieldsSuffice => format!("nothing needs the object made {at} itself"),
            Fact::TooManySlots { count, limit } => {
                format!("made {at} with {count} fields or elements, over the limit of {limit}")
            }
            Fact::OtherType => format!("made {at}, and used as another type"),
            Fact::SharedThere => "another variable may hold it there".to_owned(),
            Fact::MaybeNullThere => "the variable may be null there".to_owned(),
            Fact::PartlyStoredThere => {
                "building it there would add a store to some path".to_owned()
            }
            Fact::TargetReplaced => {
                format!("the target of the store {at} is replaced by its fields")
            }
            Fact::AlreadyNull => format!("the field of the new object is still null {at}"),
            Fact::NeverLeadsHere => format!("no path from the code {at} can lead to it"),
            Fact::CallInlined => format!("inlined {at}"),
            Fact::HotCallInlined => format!("inlined {at}, where the profile says that it is hot"),
            Fact::ColdBlock if module.heat(self.origin) == Heat::Never => {
                format!("the profile says that the code {at} never ran")
            }
            Fact::ColdBlock => format!("the code {at} is on a cold path"),
            Fact::CatchesTraps => "the call catches traps".to_owned(),
            Fact::CalleeCold => "the callee is marked cold".to_owned(),
            Fact::SeldomRan => format!("the profile says that the code {at} seldom ran"),
            Fact::CalleeOutsideUnit => "the callee is compiled apart".to_owned(),
            Fact::CalleeRecursive => "the callee calls itself".to_owned(),
            Fact::CalleeTooLarge { size, limit } => {
                format!("the callee has {size} instructions, over the limit of {limit} there")
            }
            Fact::NullCheck => format!("the null check {at}"),
            Fact::BoundsCheck => format!("the bounds check {at}"),
            Fact::ClassTest => format!("the class test {at}"),
            Fact::KindTest => format!("the test of its kind {at}"),
            Fact::LengthRead => format!("the length {at}"),
            Fact::PlaceRead => format!("the load {at}"),
            Fact::InvariantTest | Fact::CounterTest => format!("the test {at}"),
            Fact::FollowsCounter => format!("the access {at}"),
            Fact::StoredEachTurn => format!("each turn stores the next element {at}"),
            Fact::ShortStretch => format!("each stretch of the loop {at} is short"),
            Fact::ReadButWritten(writer) => {
                format!("{} may change what is loaded {at}", module.place(writer.site))
            }
            Fact::TestsAtBottom => "it tests at its bottom".to_owned(),
            Fact::TurnsAtOnce(turns) => format!("it does {turns} turns for each test"),
            Fact::LaneBytes(bytes) => format!("each turn is a lane of {} bits", 8 * bytes),
            Fact::HoldsLoop => "its usual turns go through another loop".to_owned(),
            Fact::LoopCatches => "it has a call that catches".to_owned(),
            Fact::LoopTooLarge { limit } => {
                format!("its usual turns have over {limit} instructions")
            }
            Fact::SeldomGoesRound => "it seldom goes round".to_owned(),
            Fact::LittleToGain => "there is little to move out of it".to_owned(),
            Fact::Tangled => "its function has a cycle with several entries".to_owned(),
            Fact::OutOfBudget => format!("gave up {at}: out of budget"),
        }
    }
}

impl Fact {
    /// What joins this step to the next.
    fn link(&self) -> &'static str {
        match self {
            Self::StoredInto(_) | Self::StoredBy(_) => ", which is ",
            Self::PassedTo(_) => ", where it is ",
            Self::ReadFromArgument => " and ",
            _ => "; ",
        }
    }
}

fn callee_name(callee: Callee, module: &Module) -> String {
    let name = module.callee_name(callee);
    match callee {
        Callee::Function(_) => format!("@{name}"),
        Callee::Extern(_) => format!("the extern @{name}"),
        Callee::Method(_) => format!("the method {name}"),
        Callee::Switch(_) => name.to_owned(),
    }
}
