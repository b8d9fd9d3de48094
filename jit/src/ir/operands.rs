//! Walks over what an instruction reads, and where a terminator leads.

use smallvec::{SmallVec, smallvec};

use super::{Block, Call, Edge, Exit, Op, Place, Value};

/// Most instructions have few operands.
pub type Few<T> = SmallVec<[T; 4]>;

/// The operands of a place, and then the others.
macro_rules! of_place {
    ($place:expr $(, $others:expr)*) => {
        match $place {
            Place::Field(object, _) => smallvec![object $(, $others)*],
            Place::Element { array, index } => smallvec![array, index $(, $others)*],
            Place::Static(_) => smallvec![$($others),*],
        }
    };
}

/// One body for the shared and the mutable walk, so that they cannot disagree.
macro_rules! op_operands {
    ($op:expr, $iter:ident, $operands:ident) => {{
        match $op {
            Op::Copy(value)
            | Op::Unary(_, value)
            | Op::Convert(_, value)
            | Op::New { length: Some(value), overwritten: None, .. }
            | Op::Is(value, _)
            | Op::Cast { value, .. }
            | Op::Pack { value, .. }
            | Op::Holds(value, _)
            | Op::Unpack { value, .. }
            | Op::Remember(value) => smallvec![value],
            Op::New { length: Some(length), overwritten: Some(count), .. } => {
                smallvec![length, count]
            }
            Op::RememberRange { array, from, count } => smallvec![array, from, count],
            Op::Binary(_, left, right)
            | Op::Compare(_, left, right)
            | Op::CompareAny(_, left, right)
            | Op::Overflows(_, left, right) => smallvec![left, right],
            Op::Fma([x, y, z]) => smallvec![x, y, z],
            Op::Select { condition, yes, no } => smallvec![condition, yes, no],
            Op::Load { place, .. } => of_place!(place),
            Op::Store { place, value, .. } => of_place!(place, value),
            Op::Cas { place, expected, new } => of_place!(place, expected, new),
            Op::ArrayCopy { source, from, target, to, count } => {
                smallvec![source, from, target, to, count]
            }
            Op::Call(Call { args, .. })
            | Op::CallLeaf { args, .. }
            | Op::Spawn { args, .. }
            | Op::Print { values: args, .. } => args.$iter().collect(),
            Op::Intrinsic(intrinsic) => intrinsic.$operands(),
            Op::New { length: None, .. } | Op::Query(_) | Op::Poll => Few::new(),
        }
    }};
}

macro_rules! exit_operands {
    ($exit:expr, $iter:ident) => {
        match $exit {
            Exit::Jump(edge) => edge.args.$iter().collect(),
            Exit::Branch { condition, yes, no } => {
                let mut all: Few<_> = smallvec![condition];
                yes.args.$iter().chain(no.args.$iter()).for_each(|arg| all.push(arg));
                all
            }
            Exit::Switch { value, default, cases } => {
                let args = cases.$iter().flat_map(|(_, edge)| edge.args.$iter());
                [value].into_iter().chain(default.args.$iter()).chain(args).collect()
            }
            Exit::Return(Some(value)) | Exit::Throw(value) => smallvec![value],
            Exit::TryCall { call, .. } | Exit::TailCall(call) => call.args.$iter().collect(),
            Exit::Return(None) | Exit::Trap(_) => Few::new(),
        }
    };
}

macro_rules! exit_edges {
    ($exit:expr, $iter:ident) => {
        match $exit {
            Exit::Jump(edge) => smallvec![edge],
            Exit::Branch { yes, no, .. } => smallvec![yes, no],
            Exit::Switch { default, cases, .. } => {
                [default].into_iter().chain(cases.$iter().map(|(_, edge)| edge)).collect()
            }
            Exit::Return(_)
            | Exit::TryCall { .. }
            | Exit::TailCall(_)
            | Exit::Throw(_)
            | Exit::Trap(_) => Few::new(),
        }
    };
}

macro_rules! exit_edge {
    ($exit:expr, $index:expr, $get:ident) => {
        match ($exit, $index) {
            (Exit::Jump(edge), 0)
            | (Exit::Branch { yes: edge, .. }, 0)
            | (Exit::Branch { no: edge, .. }, 1)
            | (Exit::Switch { default: edge, .. }, 0) => Some(edge),
            (Exit::Switch { cases, .. }, index) => cases.$get(index - 1).map(|(_, edge)| edge),
            _ => None,
        }
    };
}

impl Op {
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        let operands: Few<&Value> = op_operands!(self, iter, operands);
        operands.into_iter().copied()
    }

    pub fn operands_mut(&mut self) -> Few<&mut Value> {
        op_operands!(self, iter_mut, operands_mut)
    }

    /// The one place that it reads or writes.
    pub fn place_mut(&mut self) -> Option<&mut Place> {
        match self {
            Self::Load { place, .. } | Self::Store { place, .. } | Self::Cas { place, .. } => {
                Some(place)
            }
            _ => None,
        }
    }
}

impl Exit {
    /// The operands include the arguments of its edges.
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        let operands: Few<&Value> = exit_operands!(self, iter);
        operands.into_iter().copied()
    }

    pub fn operands_mut(&mut self) -> Few<&mut Value> {
        exit_operands!(self, iter_mut)
    }

    /// The edges that can carry arguments, which those of a `TryCall` cannot.
    pub fn edges(&self) -> Few<&Edge> {
        exit_edges!(self, iter)
    }

    pub fn edges_mut(&mut self) -> Few<&mut Edge> {
        exit_edges!(self, iter_mut)
    }

    /// One of [`Exit::edges`], without listing all those of a large `switch`.
    #[inline]
    pub fn edge(&self, index: usize) -> Option<&Edge> {
        exit_edge!(self, index, get)
    }

    pub fn edge_mut(&mut self, index: usize) -> Option<&mut Edge> {
        exit_edge!(self, index, get_mut)
    }

    /// There is a successor for each way out, so a block may come twice.
    pub fn successors(&self) -> Few<Block> {
        (0..self.successor_count()).map(|index| self.successor(index)).collect()
    }

    #[inline]
    pub fn successor_count(&self) -> usize {
        match self {
            Self::Return(_) | Self::TailCall(_) | Self::Throw(_) | Self::Trap(_) => 0,
            Self::Jump(_) => 1,
            Self::Branch { .. } | Self::TryCall { .. } => 2,
            Self::Switch { cases, .. } => 1 + cases.len(),
        }
    }

    /// One of [`Exit::successors`], without listing them all.
    #[inline]
    pub fn successor(&self, index: usize) -> Block {
        match *self {
            Self::TryCall { returned, thrown, .. } => [returned, thrown][index],
            _ => self.edge(index).expect("the index is a successor's").block,
        }
    }

    pub fn catches_traps(&self) -> bool {
        matches!(self, Self::TryCall { catches_traps: true, .. })
    }

    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::TryCall { call, .. } | Self::TailCall(call) => Some(call),
            _ => None,
        }
    }
}
