//! Finds the locals that cannot be null, so that using one needs no guard.
//!
//! A local is not null after it is set to a new object, after it has been dereferenced, and on the side of
//! a test that says so. The IR keeps its own checks, so no mistake here could harm the heap.

use unbar::builder::CompareOp;

use crate::bytecode::{Constant, Instruction, Invoke, Shuffle, Test};

/// Nothing is known of the places on the stack beyond this many.
const TRACKED_DEPTH: usize = 8;

/// What is known before one instruction.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct NonNull {
    /// It has a bit for each of the first locals.
    locals: u64,
    /// The places above the stack's top are all `Unknown`.
    stack: [Source; TRACKED_DEPTH],
}

/// Where a value on the stack came from.
#[derive(Clone, Copy, Default, PartialEq)]
enum Source {
    #[default]
    Unknown,
    NeverNull,
    /// The local still has this value.
    Local(u8),
    /// The place below has this value too.
    Duplicate,
    /// It is the result of an `instanceof`, whose operand the local still has.
    TestOf(u8),
}

fn bit(local: usize) -> u64 {
    if local < u64::BITS as usize { 1 << local } else { 0 }
}

impl NonNull {
    pub fn has_local(&self, local: usize) -> bool {
        self.locals & bit(local) != 0
    }

    /// Becomes what is known after `instruction`, whose operands start at the place `first` of the stack.
    pub(super) fn step(&mut self, instruction: &Instruction, first: usize) {
        use Instruction as I;
        let operand = self.source(first);
        self.stack.iter_mut().skip(first).for_each(|source| *source = Source::Unknown);
        let result = match instruction {
            I::Load(local) if bit(*local) != 0 => Source::Local(*local as u8),
            I::New(_) | I::Closure { .. } | I::NewArray(_) => Source::NeverNull,
            I::Push(Constant::String(_) | Constant::Class(_)) => Source::NeverNull,
            I::Cast(_) => operand,
            I::InstanceOf(_) if let Source::Local(local) = operand => Source::TestOf(local),
            I::Shuffle(Shuffle::Duplicate { words: 1, under: 0 }) => match self.source(first - 1) {
                Source::Unknown | Source::Duplicate => Source::Duplicate,
                known => known,
            },
            I::Shuffle(_) => return self.stack = Default::default(),
            I::Store(local) => return self.store(*local, operand, first),
            I::GetField(_)
            | I::PutField(_)
            | I::Invoke(Invoke::Virtual | Invoke::Special, _)
            | I::LoadElement(_)
            | I::StoreElement(_)
            | I::Length
            | I::Lock => return self.learn(operand),
            _ => return,
        };
        self.set_source(first, result);
    }

    /// A branch that is about to test the place `tested` shows more on one side. Gives that side, and
    /// the local that is not null there.
    pub(super) fn shown_by(&self, branch: &Instruction, tested: usize) -> Option<(usize, usize)> {
        let (Source::Local(local) | Source::TestOf(local)) = self.source(tested) else {
            return None;
        };
        match *branch {
            Instruction::Branch { yes, no, .. } if yes == no => None,
            Instruction::Branch { test: Test::Zero(CompareOp::Eq), no: side, .. }
            | Instruction::Branch { test: Test::Zero(CompareOp::Ne), yes: side, .. } => {
                Some((side, local.into()))
            }
            _ => None,
        }
    }

    pub(super) fn add_local(&mut self, local: usize) {
        self.locals |= bit(local);
    }

    pub(super) fn merged(&self, other: &Self) -> Self {
        let shared = |at: usize| Some(self.stack[at]).filter(|&it| it == other.stack[at]);
        let stack = std::array::from_fn(|at| shared(at).unwrap_or_default());
        Self { locals: self.locals & other.locals, stack }
    }

    /// A handler starts with only the exception on the stack.
    pub(super) fn in_handler(&self) -> Self {
        let mut known = Self { locals: self.locals, ..Self::default() };
        known.set_source(0, Source::NeverNull);
        known
    }

    fn source(&self, at: usize) -> Source {
        self.stack.get(at).copied().unwrap_or_default()
    }

    fn set_source(&mut self, at: usize, source: Source) {
        self.stack.get_mut(at).into_iter().for_each(|place| *place = source);
    }

    fn learn(&mut self, dereferenced: Source) {
        if let Source::Local(local) = dereferenced {
            self.add_local(local.into());
        }
    }

    fn store(&mut self, local: usize, value: Source, from: usize) {
        let is_known = match value {
            Source::Local(other) => self.has_local(other.into()),
            _ => value == Source::NeverNull,
        };
        self.locals = self.locals & !bit(local) | if is_known { bit(local) } else { 0 };
        for source in &mut self.stack {
            if matches!(*source, Source::Local(held) | Source::TestOf(held) if usize::from(held) == local)
            {
                *source = Source::Unknown;
            }
        }
        if value == Source::Duplicate && bit(local) != 0 {
            self.set_source(from - 1, Source::Local(local as u8));
        }
    }
}
