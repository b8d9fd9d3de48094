//! Copies a loop's usual blocks, and moves to the gate what each turn would compute alike.
//!
//! The gate runs an instruction before it is known that any turn would. So it first tests all that the
//! instruction could trap on or rely on, whatever checks that has left. A test that fails costs only
//! time, but would do so in every turn. So where the loop may be avoiding a failure, as in a block that
//! only some turns reach, the instruction stays.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::choice::{Candidate, Detours};
use super::fast::{Carried, Fast, made_by, may_write};
use super::gate::Gate;
use super::kinds;
use crate::ir::{
    Block, Checks, CompareOp, Constant, Edge, Exit, Few, Function, Inst, Intrinsic, Op, Place,
    Terminator, Traps, Type, Value,
};
use crate::opt::analysis::Fact;
use crate::opt::passes::Verdict;
#[cfg(test)]
use crate::opt::passes::planted::{self, Flaw};

pub fn build<'a>(
    context: Context<'a>,
    function: &'a mut Function,
    candidate: &'a Candidate,
) -> Fast<'a> {
    let (header, origin) = (candidate.header(), candidate.origin);
    let mut insts: Vec<_> =
        candidate.blocks.iter().flat_map(|&it| function.blocks[it].insts.iter().cloned()).collect();
    // A turn that can take long keeps its poll, and so must load everything again.
    let replaces_poll = context.effects.threaded() && insts.iter().all(|it| is_brief(context, it));
    insts.retain(|inst| !(replaces_poll && matches!(inst.op, Op::Poll)));

    let mut add_block = |label: &str| function.add_block(label, Exit::Return(None), origin);
    let slow = add_block("slow");
    let mut blocks: Vec<_> = candidate.blocks.iter().map(|_| add_block("fast")).collect();
    blocks.push(add_block("latch"));
    let refused = Edge { block: slow, args: function.blocks[header].params.clone() };
    let fast = Fast {
        context,
        candidate,
        gate: Gate::new(function, origin, refused),
        slow,
        blocks,
        varying: FxHashSet::default(),
        carried: Vec::new(),
        tests: Vec::new(),
        renamed: Vec::new(),
        replaces_poll,
        has_stretches: context.effects.threaded() || candidate.detours != Detours::None,
        after_header: slow,
        notes: Vec::new(),
    };
    let (new, compared) = (made_by(insts.iter()), compared_objects(fast.function(), &insts));
    let mut copier = Copier { fast, insts, new, compared, copies: FxHashMap::default() };
    copier.carry_parameters();
    copier.block(0);
    copier.fast.after_header = copier.fast.gate.leave_gap();
    (1..candidate.blocks.len()).for_each(|index| copier.block(index));
    copier.fast
}

/// Whether the instruction takes about as long each time, and waits for nothing.
fn is_brief(context: Context, inst: &Inst) -> bool {
    match inst.op {
        Op::Poll | Op::New { length: None, .. } => true,
        Op::ArrayCopy { .. } => false,
        ref op => !context.effects.can_collect(op) && op.effects().calls.is_none(),
    }
}

/// The references that the loop tests, and so may well find to be null.
fn compared_objects(function: &Function, insts: &[Inst]) -> FxHashSet<Value> {
    let is_null = |value| function.constant(value) == Some(Constant::Null);
    let compared = insts.iter().filter_map(|inst| match inst.op {
        Op::Compare(_, object, other) | Op::Compare(_, other, object) if is_null(other) => {
            Some(object)
        }
        Op::Is(object, _) => Some(object),
        _ => None,
    });
    compared.collect()
}

struct Copier<'a> {
    fast: Fast<'a>,
    /// The instructions of all the blocks, as written.
    insts: Vec<Inst>,
    new: FxHashSet<Value>,
    compared: FxHashSet<Value>,
    copies: FxHashMap<Value, Value>,
}

impl Copier<'_> {
    /// A parameter of the header that only rare paths change is invariant.
    fn carry_parameters(&mut self) {
        let (function, blocks) = (self.fast.function(), &self.fast.candidate.blocks);
        let edges = || blocks.iter().flat_map(|&it| function.blocks[it].terminator.exit.edges());
        let mut same = FxHashMap::<Value, Value>::default();
        let mut agreed = |block: Block, index: usize| {
            let args = edges().filter(|edge| edge.block == block).map(|edge| edge.args[index]);
            let args: Few<_> = args.map(|arg| same.get(&arg).copied().unwrap_or(arg)).collect();
            let only = args.iter().all(|&arg| arg == args[0]).then_some(args[0])?;
            same.extend((block != blocks[0]).then(|| (function.blocks[block].params[index], only)));
            Some(only)
        };
        for &block in &blocks[1..] {
            (0..function.blocks[block].params.len()).for_each(|index| _ = agreed(block, index));
        }
        let params = function.blocks[blocks[0]].params.iter().copied().enumerate();
        let changing: Vec<_> =
            params.filter(|&(index, param)| agreed(blocks[0], index) != Some(param)).collect();

        let (header, latch) = (self.fast.header(), self.fast.latch());
        for (index, param) in changing {
            let first = kinds::first_value(&mut self.fast, &self.insts, param);
            let [now, next] = [(); 2].map(|()| self.fast.variable_like(param));
            self.fast.gate.function.blocks[latch].params.push(next);
            self.fast.carried.push(Carried { now, first, next, written: Some((index, next)) });
            self.rename(header, param, now);
        }
    }

    fn rename(&mut self, block: Block, written: Value, copy: Value) {
        self.copies.insert(written, copy);
        self.fast.renamed.push((block, written, copy));
    }

    fn copy_of(&self, value: Value) -> Value {
        self.copies.get(&value).copied().unwrap_or(value)
    }

    fn block(&mut self, index: usize) {
        let block = self.fast.blocks[index];
        let data = self.fast.function().blocks[self.fast.candidate.blocks[index]].clone();
        if index > 0 {
            self.parameters(block, &data.params);
        }
        for inst in data.insts {
            if self.fast.replaces_poll && matches!(inst.op, Op::Poll) {
                self.fast.note(Verdict::PollRemoved, inst.origin, Fact::ShortStretch);
            } else {
                self.inst(block, inst);
            }
        }
        let terminator = self.terminator(block, data.terminator);
        self.fast.gate.function.blocks[block].terminator = terminator;
    }

    /// A parameter to which all the copy's edges pass one value is that value.
    fn parameters(&mut self, block: Block, params: &[Value]) {
        let incoming = self.fast.incoming(block);
        let mut kept = 0;
        for &param in params {
            let function = &mut *self.fast.gate.function;
            let only = incoming[0].args(function)[kept];
            if incoming.iter().all(|edge| edge.args(function)[kept] == only) {
                incoming.iter().for_each(|edge| _ = edge.edge_mut(function).args.remove(kept));
                let copy =
                    Inst::new(Some(param), Op::Copy(only), self.fast.candidate.origin, function);
                self.inst(block, copy);
            } else {
                let copy = self.fast.variable_like(param);
                self.fast.gate.function.blocks[block].params.push(copy);
                self.rename(block, param, copy);
                kept += 1;
            }
        }
    }

    fn inst(&mut self, block: Block, mut inst: Inst) {
        let written = inst.op.effects().dereferences;
        inst.op.operands_mut().into_iter().for_each(|value| *value = self.copy_of(*value));
        if let (&Op::Copy(value), Some(result)) = (&inst.op, inst.result)
            && self.fast.function().ty(value) == self.fast.function().ty(result)
        {
            return self.rename(block, result, value);
        }
        if let Some(result) = inst.result {
            let copy = self.fast.gate.function.add_variable_like(result);
            inst.result = Some(copy);
            self.rename(block, result, copy);
        }
        let is_certain = self.fast.runs_every_turn(block);
        let may_be_null = !is_certain && written.is_some_and(|it| self.compared.contains(&it));
        let stays = may_be_null || !self.fast.prepares_for(block);
        let is_invariant = inst.op.operands().all(|value| self.fast.is_invariant(value));
        if is_invariant && !stays && self.make_safe(&mut inst, is_certain) {
            return self.fast.gate.push(inst);
        }
        if !stays {
            self.move_checks(&mut inst, is_certain);
        }
        self.fast.varying.extend(inst.result);
        self.fast.gate.function.blocks[block].insts.push(inst);
    }

    /// Adds the tests after which the gate can run an instruction whose operands are invariant.
    /// Returns whether there are such tests.
    fn make_safe(&mut self, inst: &mut Inst, is_certain: bool) -> bool {
        if let Op::Load { place, atomic: false } = inst.op
            && !self.is_unchanged(place, inst)
        {
            return false;
        }
        let gate = &mut self.fast.gate;
        let fact = match inst.op {
            Op::Copy(_) | Op::Unary(..) | Op::Compare(..) | Op::Convert(..) | Op::Select { .. } => {
                return true;
            }
            Op::Overflows(..) | Op::Fma(_) | Op::CompareAny(..) => return true,
            // An integer may be narrow only behind the tests that lead to it.
            Op::Pack { value, may_box } => {
                return !may_box
                    && (gate.function.ty(value) != Type::I64
                        || gate.function.constant(value).is_some());
            }
            Op::Holds(..) => Fact::KindTest,
            Op::Unpack { value, ref mut checked } if is_certain => {
                gate.require_kind(value, gate.function.ty(inst.result.expect("it gives a number")));
                *checked = false;
                Fact::KindTest
            }
            Op::Binary(..) => match inst.op.effects().traps {
                Traps::OnZero(divisor) if gate.function.ty(divisor).is_integer() => {
                    if !is_certain && gate.function.integer(divisor).unwrap_or(0) == 0 {
                        return false;
                    }
                    let ty = gate.function.ty(divisor);
                    let zero = gate.function.add_constant(ty.zero(), ty);
                    gate.require_that(divisor, CompareOp::Ne, zero);
                    return true;
                }
                _ => return true,
            },
            Op::Is(object, _) if is_certain || inst.checks.is_empty() => {
                gate.require_object(object);
                Fact::ClassTest
            }
            Op::Cast { value, ref mut checked } if is_certain => {
                gate.require_class(value, gate.function.ty(inst.result.expect("a cast has one")));
                if !std::mem::take(checked) {
                    return true;
                }
                Fact::ClassTest
            }
            Op::Intrinsic(Intrinsic::NonNull { object }) => {
                gate.require_object(object);
                Fact::NullCheck
            }
            Op::Intrinsic(Intrinsic::Len { array }) => {
                gate.require_object(array);
                Fact::LengthRead
            }
            Op::Load { place: Place::Element { array, index }, atomic: false } if is_certain => {
                gate.require_in_bounds(array, index);
                Fact::PlaceRead
            }
            Op::Load { place: place @ (Place::Field(..) | Place::Static(_)), atomic: false } => {
                place.object().into_iter().for_each(|object| gate.require_object(object));
                Fact::PlaceRead
            }
            _ => return false,
        };
        self.fast.note(Verdict::InvariantsMoved, inst.origin, fact);
        true
    }

    fn is_unchanged(&mut self, place: Place, load: &Inst) -> bool {
        #[cfg(test)]
        if planted::is_active(Flaw::HoistsEveryLoad) {
            return true;
        }
        let (context, function) = (self.fast.context, self.fast.function());
        let writer =
            self.insts.iter().find(|it| may_write(context, function, it, place, &self.new));
        let Some(writer) = writer.map(|inst| inst.origin) else { return true };
        self.fast.note(Verdict::LoadsStay, load.origin, Fact::ReadButWritten(writer));
        false
    }

    /// Moves to the gate the checks of an instruction that stays, but reaches into an invariant
    /// object.
    fn move_checks(&mut self, inst: &mut Inst, is_certain: bool) {
        let effects = inst.op.effects();
        let Some(object) = effects.dereferences.filter(|&it| self.fast.is_invariant(it)) else {
            return;
        };
        if inst.checks.contains(Checks::NULL_TARGET) {
            self.fast.gate.require_object(object);
            self.fast.note(Verdict::InvariantsMoved, inst.origin, Fact::NullCheck);
        }
        if let Some((array, index)) = effects.element()
            && is_certain
            && inst.checks.contains(Checks::BOUNDS)
            && self.fast.is_invariant(index)
        {
            self.fast.gate.require_in_bounds(array, index);
            self.fast.note(Verdict::InvariantsMoved, inst.origin, Fact::BoundsCheck);
            inst.checks.remove(Checks::BOUNDS);
        }
        inst.checks.remove(Checks::NULL_TARGET);
    }

    fn terminator(&mut self, block: Block, mut terminator: Terminator) -> Terminator {
        let exit = &mut terminator.exit;
        exit.operands_mut().into_iter().for_each(|value| *value = self.copy_of(*value));
        for edge in exit.edges_mut() {
            match self.fast.candidate.blocks.iter().position(|&it| it == edge.block) {
                Some(0) => {
                    let changing = self.fast.carried.iter().filter_map(|it| it.written);
                    let args = changing.map(|(index, _)| edge.args[index]).collect();
                    *edge = Edge { block: self.fast.latch(), args };
                }
                Some(index) => edge.block = self.fast.blocks[index],
                None => {}
            }
        }
        if let Some((condition, outcome, stay)) = self.fast.staying(exit)
            && self.fast.is_invariant(condition)
            && self.fast.runs_every_turn(block)
        {
            self.fast.gate.require(condition, outcome);
            self.fast.note(Verdict::InvariantsMoved, terminator.origin, Fact::InvariantTest);
            *exit = Exit::Jump(stay);
        }
        terminator
    }
}
