//! What each instruction does to the virtual objects that it uses.

use std::rc::Rc;

use super::shapes::Candidates;
use super::state::{Stored, Virtual, VirtualState};
use crate::ir::{
    CompareOp, Constant, Exit, Few, Function, Inst, Intrinsic, Module, Op, Origin, Place,
    Terminator, Value, Write,
};
use crate::opt::analysis::{Definitions, Fact, Step};
#[cfg(test)]
use crate::opt::passes::planted::{self, Flaw};

/// What becomes of an instruction that works on a virtual object.
#[derive(Clone, Copy)]
pub enum Action {
    Allocate,
    Read(usize),
    Write(usize, Value),
    /// It gives this constant.
    Answer(i64),
    /// It gives whether the object is null, or if `false` whether it is not.
    TestNull(bool),
    /// It is a `fence`, which must follow the object's stores to wherever that is built.
    DeferFence,
    Drop,
}

/// A virtual object that must become an ordinary one.
#[derive(Clone)]
pub struct Escape {
    pub name: Value,
    pub object: Virtual,
    pub cause: Step,
}

pub struct Transfer<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub definitions: &'a Definitions,
    pub candidates: &'a Candidates,
}

impl Transfer<'_> {
    /// Updates `state`. Returns the action with its object, if the instruction goes, and adds what
    /// must be built first to `escapes`.
    pub fn inst(
        &self,
        inst: &Inst,
        state: &mut VirtualState,
        escapes: &mut Vec<Escape>,
    ) -> Option<(Value, Action)> {
        if let (Op::New { .. }, Some(name)) = (&inst.op, inst.result) {
            state.insert(name, Virtual::new(self.candidates.get(&name)?, Some(inst.origin)));
            return Some((name, Action::Allocate));
        }
        if state.is_empty() {
            return None;
        }
        if let Some(Write::One { place, value }) = inst.op.effects().writes {
            self.escape(value, inst.origin, || self.stored_in(place), state, escapes);
        }
        let action = self.action(inst, state);
        if action.is_none() {
            for operand in inst.op.operands() {
                self.escape(operand, inst.origin, || use_by(&inst.op), state, escapes);
            }
        }
        action
    }

    /// The arguments of edges are not uses.
    pub fn terminator(
        &self,
        terminator: &Terminator,
        state: &mut VirtualState,
        escapes: &mut Vec<Escape>,
    ) {
        let fact = match &terminator.exit {
            Exit::Return(_) => Fact::Returned,
            Exit::Throw(_) => Fact::Thrown,
            Exit::TailCall(_) => Fact::TailCalled,
            Exit::TryCall { call, .. } => Fact::PassedTo(call.callee),
            Exit::Jump(_) | Exit::Branch { .. } | Exit::Switch { .. } | Exit::Trap(_) => return,
        };
        for operand in terminator.exit.operands() {
            self.escape(operand, terminator.origin, || fact.clone(), state, escapes);
        }
    }

    /// The variable that is not null when `condition` is `truth`.
    pub fn not_null_if(&self, condition: Value, truth: bool) -> Option<Value> {
        match *self.definitions.op(self.function, condition)? {
            Op::Compare(op, left, right) if truth == (op == CompareOp::Ne) => {
                self.compared_with_null(left, right)
            }
            _ => None,
        }
    }

    fn compared_with_null(&self, left: Value, right: Value) -> Option<Value> {
        let (left, right) = (self.definitions.original(left), self.definitions.original(right));
        let is_null = |value| self.function.constant(value) == Some(Constant::Null);
        is_null(right).then_some(left).or(is_null(left).then_some(right))
    }

    fn escape(
        &self,
        value: Value,
        origin: Origin,
        fact: impl FnOnce() -> Fact,
        state: &mut VirtualState,
        escapes: &mut Vec<Escape>,
    ) {
        let name = self.definitions.original(value);
        if let Some(object) = state.remove(&name) {
            escapes.push(Escape { name, object, cause: Step::new(origin, fact()) });
        }
    }

    fn action(&self, inst: &Inst, state: &mut VirtualState) -> Option<(Value, Action)> {
        if let Op::Compare(op, left, right) | Op::CompareAny(op, left, right) = inst.op {
            return self.comparison(op == CompareOp::Eq, left, right, state);
        }
        let name = self.definitions.original(inst.op.operands().next()?);
        let object = state.get_mut(&name)?;
        let shape = &self.candidates[&name];
        #[cfg(test)]
        if planted::is_active(Flaw::NoSharing) {
            object.shared = false;
        }
        let action = match inst.op {
            Op::Copy(_) | Op::Cast { .. } => Action::Drop,
            Op::Is(_, ty) if self.module.is_subtype(shape.ty, ty) => Action::TestNull(false),
            Op::Is(..) | Op::Holds(..) => Action::Answer(0),
            Op::Intrinsic(Intrinsic::Fence { .. }) => Action::DeferFence,
            _ if object.may_be_null => return None,
            Op::Intrinsic(Intrinsic::NonNull { .. }) => Action::Drop,
            Op::Intrinsic(Intrinsic::Len { .. }) => Action::Answer(shape.slots.len() as i64),
            // No other thread can see the object, so its atomics and locks order nothing.
            Op::Load { place, .. } => Action::Read(shape.find(self.function, place)?),
            _ if object.shared => return None,
            Op::Store { place, value, .. } => {
                let slot = shape.find(self.function, place)?;
                Rc::make_mut(&mut object.stores)[slot] = Some(Stored::by(inst));
                Action::Write(slot, value)
            }
            // A `suspend` in any callee must find the lock held.
            Op::Intrinsic(Intrinsic::Lock { .. }) if !self.module.may_be_on_fiber() => {
                object.locks = object.locks.checked_add(1)?;
                Action::Drop
            }
            Op::Intrinsic(Intrinsic::Unlock { .. }) => {
                object.locks = object.locks.checked_sub(1)?;
                Action::Drop
            }
            _ => return None,
        };
        Some((name, action))
    }

    /// Nothing but a shared virtual variable can hold the same object as another.
    fn comparison(
        &self,
        equal: bool,
        left: Value,
        right: Value,
        state: &VirtualState,
    ) -> Option<(Value, Action)> {
        if let Some(name) = self.compared_with_null(left, right) {
            return state.contains_key(&name).then_some((name, Action::TestNull(equal)));
        }
        let (left, right) = (self.definitions.original(left), self.definitions.original(right));
        let objects: Few<_> =
            [left, right].iter().filter_map(|name| state.get_key_value(name)).collect();
        let (&name, _) =
            *objects.iter().find(|(_, object)| left == right || !object.may_be_null)?;
        let may_alias = left != right && objects.iter().filter(|(_, o)| o.shared).count() == 2;
        (!may_alias).then_some((name, Action::Answer((equal == (left == right)).into())))
    }

    fn stored_in(&self, place: Place) -> Fact {
        match place {
            Place::Static(id) => Fact::StoredInStatic(id),
            Place::Field(object, _) | Place::Element { array: object, .. } => {
                let name = self.function.variable_name(object);
                name.map_or(Fact::Stored, |name| Fact::StoredInto(name.into()))
            }
        }
    }
}

/// Why `op` needs an ordinary object.
fn use_by(op: &Op) -> Fact {
    if let Some(capture) = op.effects().captures {
        return Fact::captured(capture);
    }
    match op {
        Op::Call(call) => Fact::PassedTo(call.callee),
        Op::Intrinsic(Intrinsic::Hash { .. }) => Fact::Hashed,
        Op::Compare(..) | Op::CompareAny(..) => Fact::Tested,
        Op::Select { .. } => Fact::Merged,
        Op::Load { place: Place::Element { .. }, .. }
        | Op::Store { place: Place::Element { .. }, .. } => Fact::Indexed,
        _ => Fact::Dereferenced,
    }
}
