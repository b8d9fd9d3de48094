//! The one table of what each instruction and terminator does.
//!
//! Whatever is unsound unless it knows of every instruction asks here: the checks, dead code, load
//! reuse, nullness, escape analysis, the proofs and the safepoints. The lowering asserts that it
//! calls no entry, and raises no trap, that a row leaves out.
//!
//! The lookups are always inlined, so that each caller computes only the columns that it reads.

use unbar_runtime::abi::Entry;

use super::{
    BinaryOp, Call, Callee, Exit, FuncId, Function, Intrinsic, Op, Place, Placement, PrintStyle,
    Runner, Switch, Type, Value,
};

#[derive(Clone, Copy, Debug)]
pub struct Effects<'a> {
    /// It may be left out if nothing uses its result, and it cannot trap.
    pub is_removable: bool,
    /// The object that it reaches into. It traps if that is null.
    pub dereferences: Option<Value>,
    /// The object whose class it reads, unless that is null.
    pub tests_class_of: Option<Value>,
    /// When it traps, besides on a null object or on a place that fails its checks.
    pub traps: Traps,
    pub reads: Option<Place>,
    pub writes: Option<Write>,
    /// Any place may hold another value afterwards, as when it lets other threads' stores in.
    pub synchronizes: bool,
    /// What it does depends on which locks its thread holds, other than by releasing one.
    pub observes_locks: bool,
    /// It is a write barrier with no store.
    pub remembers: bool,
    /// Why its operands must be in the heap, although it does not store them.
    pub captures: Option<CapturedBy>,
    pub gives: Gives,
    /// It has the effects of this call too.
    pub calls: Option<&'a Call>,
    /// The function that it gives to a new thread or fiber.
    pub spawns: Option<FuncId>,
    /// What its code may call in the runtime, other than to trap or to test a claim. It is a
    /// safepoint if one of these can collect.
    pub entries: &'static [Entry],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traps {
    Never,
    /// If this divisor is an integer zero.
    OnZero(Value),
    Maybe,
}

#[derive(Clone, Copy, Debug)]
pub enum Write {
    One {
        place: Place,
        value: Value,
    },
    /// Elements of `target` get those of `source`, which is dereferenced first.
    Range {
        source: Value,
        target: Value,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum CapturedBy {
    /// Only a heap object has a lock.
    Lock,
    Thread,
    Fiber,
    Blackhole,
    Throw,
    Weak,
}

/// Where an instruction's result comes from, if that can be a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    NoReference,
    Operand(Value),
    Either(Value, Value),
    Contents(Place),
    /// An object that it makes, wherever the passes place that.
    New,
    /// A packed number, or what the runtime provides. It is never on the stack.
    HeapObject,
    /// What its call returns.
    Returned,
}

/// The row of an instruction that only computes a number from its operands.
const PURE: Effects = Effects {
    is_removable: true,
    dereferences: None,
    tests_class_of: None,
    traps: Traps::Never,
    reads: None,
    writes: None,
    synchronizes: false,
    observes_locks: false,
    remembers: false,
    captures: None,
    gives: Gives::NoReference,
    calls: None,
    spawns: None,
    entries: &[],
};

/// The row of an instruction that must run, but that does nothing which a pass tracks.
const KEPT: Effects = Effects { is_removable: false, ..PURE };

impl Op {
    #[inline(always)]
    pub fn effects(&self) -> Effects<'_> {
        use BinaryOp::{Div, Rem, Udiv, Urem};
        match *self {
            Self::Unary(..) | Self::Compare(..) | Self::Convert(..) => PURE,
            Self::Overflows(..) | Self::Fma(_) => PURE,
            // These read a wide integer's box, which never changes.
            Self::CompareAny(..) | Self::Holds(..) | Self::Unpack { checked: false, .. } => PURE,
            Self::Unpack { checked: true, .. } => Effects { traps: Traps::Maybe, ..PURE },
            Self::Pack { may_box: false, .. } => Effects { gives: Gives::HeapObject, ..PURE },
            // No program can tell a box, so running out of memory is not a trap that must be kept.
            Self::Pack { may_box: true, .. } => {
                Effects { gives: Gives::HeapObject, entries: &[Entry::BoxInteger], ..PURE }
            }
            Self::CallLeaf { .. } => KEPT,
            Self::Binary(Div | Rem | Udiv | Urem, _, divisor) => {
                Effects { traps: Traps::OnZero(divisor), ..PURE }
            }
            Self::Binary(..) => PURE,
            Self::Copy(value) | Self::Cast { value, checked: false } => {
                Effects { gives: Gives::Operand(value), ..PURE }
            }
            Self::Select { yes, no, .. } => Effects { gives: Gives::Either(yes, no), ..PURE },
            Self::Is(object, _) => Effects { tests_class_of: Some(object), ..PURE },
            Self::Cast { value, checked: true } => Effects {
                tests_class_of: Some(value),
                traps: Traps::Maybe,
                gives: Gives::Operand(value),
                ..PURE
            },
            Self::New { placement: Placement::Heap, .. } => Effects {
                traps: Traps::Maybe,
                gives: Gives::New,
                ..runtime(&[Entry::Allocate, Entry::AllocateUnzeroed, Entry::Reserve])
            },
            Self::New { placement: Placement::Immortal, .. } => Effects {
                traps: Traps::Maybe,
                gives: Gives::New,
                ..runtime(&[Entry::AllocateImmortal])
            },
            Self::New { placement: Placement::Stack | Placement::Folded, .. } => {
                Effects { gives: Gives::New, ..KEPT }
            }
            Self::Load { place, atomic } => Effects {
                is_removable: !atomic,
                dereferences: place.object(),
                reads: Some(place),
                synchronizes: atomic,
                gives: Gives::Contents(place),
                ..PURE
            },
            Self::Store { place, value, atomic } => {
                Effects { synchronizes: atomic, ..store(place, value) }
            }
            Self::Cas { place, new, .. } => {
                Effects { reads: Some(place), synchronizes: true, ..store(place, new) }
            }
            Self::ArrayCopy { source, target, .. } => Effects {
                dereferences: Some(target),
                writes: Some(Write::Range { source, target }),
                ..runtime(&[
                    Entry::CopyBytes,
                    Entry::CopyReferences,
                    Entry::CopyReferencesChecked,
                    Entry::RememberRange,
                ])
            },
            Self::Call(ref call) => call.effects(),
            Self::Spawn { runner: Runner::Fiber, function, .. } => Effects {
                captures: Some(CapturedBy::Fiber),
                spawns: Some(function),
                ..allocating(&[Entry::NewFiber])
            },
            Self::Spawn { runner: Runner::Thread, function, .. } => Effects {
                traps: Traps::Maybe,
                captures: Some(CapturedBy::Thread),
                gives: Gives::HeapObject,
                spawns: Some(function),
                ..synchronizing(&[Entry::Spawn])
            },
            Self::Print { style: PrintStyle::Line | PrintStyle::Text, .. } => {
                runtime(&[Entry::Print])
            }
            Self::Print { style: PrintStyle::Error, .. } => runtime(&[Entry::PrintError]),
            Self::Query(_) => runtime(&[Entry::Query]),
            Self::Intrinsic(ref intrinsic) => intrinsic.effects(),
            Self::Poll => Effects { traps: Traps::Maybe, ..runtime(&[Entry::Poll]) },
            Self::Remember(_) => Effects { remembers: true, ..runtime(&[Entry::Remember]) },
            Self::RememberRange { .. } => {
                Effects { remembers: true, ..runtime(&[Entry::RememberRange]) }
            }
        }
    }

    /// Whether this is what reports count as a reference store.
    pub fn stores_references(&self, function: &Function) -> bool {
        self.effects().writes.is_some_and(|write| write.is_of_references(function))
    }
}

impl Intrinsic {
    #[inline(always)]
    pub fn effects(&self) -> Effects<'_> {
        match self {
            &(Self::Len { array: object }
            | Self::NonNull { object }
            | Self::TypeNumber { object }) => Effects { dereferences: Some(object), ..PURE },
            &Self::Hash { object } => {
                Effects { dereferences: Some(object), ..runtime(&[Entry::Hash]) }
            }
            &Self::Join { thread } => {
                Effects { dereferences: Some(thread), ..synchronizing(&[Entry::Join]) }
            }
            Self::Lock { object } => on_lock(object, synchronizing(&[Entry::Lock])),
            Self::Unlock { object } => {
                Effects { traps: Traps::Maybe, ..on_lock(object, synchronizing(&[Entry::Unlock])) }
            }
            Self::HoldsLock { object } => {
                Effects { observes_locks: true, ..on_lock(object, runtime(&[Entry::HoldsLock])) }
            }
            Self::Wait { object } => on_held_lock(object, synchronizing(&[Entry::Wait])),
            Self::WaitFor { object, .. } => on_held_lock(object, synchronizing(&[Entry::WaitFor])),
            Self::Notify { object } => on_held_lock(object, runtime(&[Entry::Notify])),
            Self::NotifyAll { object } => on_held_lock(object, runtime(&[Entry::NotifyAll])),
            Self::Yield => synchronizing(&[Entry::Yield]),
            Self::Fence { .. } => KEPT,
            Self::Quit { .. } => runtime(&[Entry::Exit]),
            Self::ArgumentCount => runtime(&[Entry::ArgumentCount]),
            Self::Argument { .. } => runtime(&[Entry::Argument]),
            Self::Clock => runtime(&[Entry::Clock]),
            Self::Assert { .. } => Effects { traps: Traps::Maybe, ..PURE },
            &Self::Weak { key, .. } => Effects {
                dereferences: Some(key),
                captures: Some(CapturedBy::Weak),
                ..allocating(&[Entry::NewWeak])
            },
            &(Self::WeakKey { weak } | Self::WeakValue { weak }) => {
                Effects { dereferences: Some(weak), gives: Gives::HeapObject, ..PURE }
            }
            Self::WeakQueue => allocating(&[Entry::NewWeakQueue]),
            &Self::NextCleared { queue } => Effects {
                dereferences: Some(queue),
                gives: Gives::HeapObject,
                ..synchronizing(&[Entry::NextCleared])
            },
            &Self::Finished { fiber } => Effects { dereferences: Some(fiber), ..KEPT },
            Self::Backtrace => allocating(&[Entry::Backtrace]),
            &Self::TrapText { trap } => reading(trap, allocating(&[Entry::TrapText])),
            &Self::FrameCount { backtrace } => reading(backtrace, runtime(&[Entry::FrameCount])),
            &Self::FrameFunction { backtrace, .. } => {
                reading(backtrace, allocating(&[Entry::FrameFunction]))
            }
            &Self::FrameFile { backtrace, .. } => {
                reading(backtrace, allocating(&[Entry::FrameFile]))
            }
            &Self::FrameLine { backtrace, .. } => reading(backtrace, runtime(&[Entry::FrameLine])),
            Self::Blackhole { .. } => {
                Effects { captures: Some(CapturedBy::Blackhole), ..synchronizing(&[]) }
            }
            // A program that asks for a collection wants to see what that leaves in memory.
            Self::GcMinor => synchronizing(&[Entry::CollectMinor]),
            Self::GcFull => synchronizing(&[Entry::CollectFull]),
            Self::GcMark { .. } => synchronizing(&[Entry::Mark]),
            Self::GcFinish => synchronizing(&[Entry::FinishMarking]),
        }
    }
}

impl Exit {
    #[inline(always)]
    pub fn effects(&self) -> Effects<'_> {
        match self {
            Self::Jump(_) | Self::Branch { .. } | Self::Switch { .. } | Self::Return(_) => KEPT,
            Self::TryCall { call, catches_traps: true, .. } => {
                Effects { entries: &[Entry::CallHost, Entry::TakeTrap], ..call.effects() }
            }
            Self::TryCall { call, .. } | Self::TailCall(call) => call.effects(),
            Self::Throw(exception) => Effects {
                dereferences: Some(*exception),
                captures: Some(CapturedBy::Throw),
                ..runtime(&[Entry::Throw])
            },
            Self::Trap(_) => Effects { traps: Traps::Maybe, ..KEPT },
        }
    }
}

impl Call {
    #[inline(always)]
    fn effects(&self) -> Effects<'_> {
        let call =
            Effects { traps: Traps::Maybe, gives: Gives::Returned, calls: Some(self), ..KEPT };
        match self.callee {
            Callee::Function(_) => call,
            Callee::Method(_) | Callee::Switch(Switch::Resume) => {
                Effects { dereferences: self.args.first().copied(), ..call }
            }
            Callee::Switch(Switch::Suspend) => Effects { observes_locks: true, ..call },
            Callee::Extern(_) => Effects { entries: &[Entry::CallHost], ..call },
        }
    }
}

#[inline(always)]
fn runtime(entries: &'static [Entry]) -> Effects<'static> {
    Effects { entries, ..KEPT }
}

#[inline(always)]
fn synchronizing(entries: &'static [Entry]) -> Effects<'static> {
    Effects { entries, synchronizes: true, ..KEPT }
}

#[inline(always)]
fn allocating(entries: &'static [Entry]) -> Effects<'static> {
    Effects { entries, traps: Traps::Maybe, gives: Gives::HeapObject, ..KEPT }
}

#[inline(always)]
fn reading(backtrace: Value, rest: Effects<'static>) -> Effects<'static> {
    Effects { dereferences: Some(backtrace), traps: Traps::Maybe, ..rest }
}

#[inline(always)]
fn store(place: Place, value: Value) -> Effects<'static> {
    Effects {
        dereferences: place.object(),
        writes: Some(Write::One { place, value }),
        ..runtime(&[Entry::Barrier, Entry::Remember])
    }
}

#[inline(always)]
fn on_lock<'a>(object: &'a Value, rest: Effects<'a>) -> Effects<'a> {
    Effects { dereferences: Some(*object), captures: Some(CapturedBy::Lock), ..rest }
}

#[inline(always)]
fn on_held_lock<'a>(object: &'a Value, rest: Effects<'a>) -> Effects<'a> {
    Effects { traps: Traps::Maybe, observes_locks: true, ..on_lock(object, rest) }
}

impl Effects<'_> {
    /// Whether it can trap while it has all its checks. A static is written through its holder
    /// object, which is checked like any other.
    pub fn can_trap(&self) -> bool {
        self.traps != Traps::Never || self.dereferences.is_some() || self.writes.is_some()
    }

    /// The array and the index of the one element that it reads or writes.
    #[inline(always)]
    pub fn element(&self) -> Option<(Value, Value)> {
        match self.reads.or(self.writes.and_then(Write::place))? {
            Place::Element { array, index } => Some((array, index)),
            Place::Field(..) | Place::Static(_) => None,
        }
    }
}

impl Write {
    /// `None` for a range.
    pub fn place(self) -> Option<Place> {
        match self {
            Self::One { place, .. } => Some(place),
            Self::Range { .. } => None,
        }
    }

    /// `None` for a static.
    pub fn object(self) -> Option<Value> {
        match self {
            Self::One { place, .. } => place.object(),
            Self::Range { target, .. } => Some(target),
        }
    }

    pub fn is_into_array(self) -> bool {
        self.place().is_none_or(|place| matches!(place, Place::Element { .. }))
    }

    pub fn is_of_references(self, function: &Function) -> bool {
        match self {
            Self::One { value, .. } => function.ty(value).is_reference(),
            Self::Range { target, .. } => {
                function.ty(target).element().is_some_and(Type::is_reference)
            }
        }
    }
}
