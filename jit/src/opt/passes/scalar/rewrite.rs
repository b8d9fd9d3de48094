//! Carries out a plan. It assigns the variables of each object freely, and then restores SSA form.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::flow::Events;
use super::plan::ReplacementPlan;
use super::report::ReplacementLog;
use super::shapes::{Candidates, ObjectSlot, Shape};
use super::transfer::{Action, Escape};
use crate::ir::{
    Block, BlockData, Checks, Constant, Edge, Exit, Function, Inst, Intrinsic, Module, Op, Origin,
    Place, Placement, Terminator, Type, UnaryOp, Value, ValueKind,
};
use crate::opt::analysis::Definitions;
use crate::opt::passes::ssa;

pub fn apply(
    module: &Module,
    function: &mut Function,
    plan: ReplacementPlan,
    report: &mut ReplacementLog,
) {
    let ReplacementPlan { candidates, definitions, events } = plan;
    let variables = (candidates.iter())
        .map(|(&name, shape)| (name, Variables::new(module, function, name, shape)))
        .collect();
    let mut params = SecondaryMap::new();
    function.blocks.iter().for_each(|(block, data)| params[block] = data.params.clone());
    let blocks = function.blocks.keys();
    let fenced = (events.values().flat_map(|events| events.actions.values()))
        .filter(|(_, action)| matches!(action, Action::DeferFence))
        .map(|(name, _)| candidates[name].ty)
        .collect();
    let mut rewriter =
        Rewriter { function, candidates, definitions, variables, params, fenced, report };
    blocks.for_each(|block| rewriter.block(block, &events[block]));
    ssa::construct(function);
}

/// What takes the place of one candidate.
#[derive(Clone)]
struct Variables {
    /// Whether it is not null, followed by its slots.
    parts: Vec<Value>,
    /// The object, once it is built.
    built: Value,
}

impl Variables {
    fn new(module: &Module, function: &mut Function, object: Value, shape: &Shape) -> Self {
        let ValueKind::Variable(name) = function.values[object].kind.clone() else {
            unreachable!("a candidate is a variable");
        };
        let mut parts = vec![function.add_variable(format!("has_{name}"), Type::BOOL)];
        parts.extend(shape.slots.iter().map(|&(slot, ty)| match slot {
            ObjectSlot::Field(id) => {
                function.add_variable(format!("{name}_{}", module.fields[id].name), ty)
            }
            ObjectSlot::Element(index) => function.add_variable(format!("{name}_{index}"), ty),
        }));
        Self { parts, built: function.add_variable(name, shape.ty) }
    }

    fn present(&self) -> Value {
        self.parts[0]
    }

    fn slots(&self) -> &[Value] {
        &self.parts[1..]
    }
}

struct Rewriter<'a> {
    function: &'a mut Function,
    candidates: Candidates,
    definitions: Definitions,
    variables: BTreeMap<Value, Variables>,
    /// Each block's parameters before the rewrite.
    params: SecondaryMap<Block, Vec<Value>>,
    /// The types of the objects that lose a `fence`. An object may change its name on the way to
    /// where it is built, but not its type.
    fenced: FxHashSet<Type>,
    report: &'a mut ReplacementLog,
}

impl Rewriter<'_> {
    fn block(&mut self, block: Block, events: &Events) {
        let parts =
            |param: &Value| self.variables.get(param).map_or(vec![*param], |v| v.parts.clone());
        self.function.blocks[block].params = self.params[block].iter().flat_map(parts).collect();

        let mut builds = grouped(&events.builds);
        let old = std::mem::take(&mut self.function.blocks[block].insts);
        let mut insts = Vec::new();
        for (index, inst) in old.into_iter().map(Some).chain([None]).enumerate() {
            builds.remove(&index).into_iter().flatten().for_each(|e| self.build(e, &mut insts));
            match (inst, events.actions.get(&index)) {
                (Some(inst), Some(&(name, action))) => self.act(&inst, name, action, &mut insts),
                (Some(mut inst), None) => {
                    inst.op.operands_mut().into_iter().for_each(|v| *v = self.ordinary(*v));
                    insts.push(inst);
                }
                (None, _) => {}
            }
        }
        self.function.blocks[block].insts = insts;
        self.terminator(block, events);
    }

    fn terminator(&mut self, block: Block, events: &Events) {
        let mut terminator = self.function.blocks[block].terminator.clone();
        terminator.exit.edges_mut().into_iter().for_each(|edge| self.pass_parts(edge));
        terminator.exit.operands_mut().into_iter().for_each(|value| *value = self.ordinary(*value));
        for (index, escapes) in grouped(&events.edge_builds) {
            let mut insts = Vec::new();
            escapes.into_iter().for_each(|escape| self.build(escape, &mut insts));
            let edge = terminator.exit.edge_mut(index).expect("only edges lead to merges");
            let onward = Terminator::new(Exit::Jump(edge.clone()), terminator.origin);
            let data =
                BlockData { label: "build".into(), params: vec![], insts, terminator: onward };
            *edge = Edge { block: self.function.blocks.push(data), args: vec![] };
        }
        self.function.blocks[block].terminator = terminator;
    }

    /// Gives each virtual parameter the variables of its argument, or zeros for null.
    fn pass_parts(&mut self, edge: &mut Edge) {
        for (param, arg) in self.params[edge.block].iter().zip(std::mem::take(&mut edge.args)) {
            match (self.variables.get(param), self.variables.get(&self.definitions.original(arg))) {
                (None, _) => edge.args.push(arg),
                (Some(_), Some(passed)) => edge.args.extend(&passed.parts),
                (Some(wanted), None) => {
                    edge.args.extend(wanted.parts.iter().map(|&part| zero(self.function, part)));
                }
            }
        }
    }

    /// `value`, for a use that needs an ordinary object.
    fn ordinary(&self, value: Value) -> Value {
        self.variables
            .get(&self.definitions.original(value))
            .map_or(value, |variables| variables.built)
    }

    fn act(&mut self, inst: &Inst, name: Value, action: Action, insts: &mut Vec<Inst>) {
        let variables = &self.variables[&name];
        let assign = |result, op| Inst { result, op, checks: Checks::empty(), origin: inst.origin };
        match action {
            Action::Allocate => {
                self.report.note_replaced(inst.origin);
                let yes = self.function.add_constant(Constant::Integer(1), Type::BOOL);
                insts.push(assign(Some(variables.present()), Op::Copy(yes)));
                for &slot in variables.slots() {
                    insts.push(assign(Some(slot), Op::Copy(zero(self.function, slot))));
                }
            }
            Action::Read(slot) => {
                insts.push(assign(inst.result, Op::Copy(variables.slots()[slot])))
            }
            Action::Write(slot, value) => {
                if inst.op.stores_references(self.function) {
                    self.report.note_store(inst.origin);
                }
                insts.push(assign(Some(variables.slots()[slot]), Op::Copy(self.ordinary(value))));
            }
            Action::Answer(answer) => {
                let ty = self.function.ty(inst.result.expect("a question has a result"));
                let answer = self.function.add_constant(Constant::Integer(answer), ty);
                insts.push(assign(inst.result, Op::Copy(answer)));
            }
            Action::TestNull(true) => {
                insts.push(assign(inst.result, Op::Unary(UnaryOp::Not, variables.present())));
            }
            Action::TestNull(false) => {
                insts.push(assign(inst.result, Op::Copy(variables.present())))
            }
            Action::DeferFence | Action::Drop => {}
        }
    }

    fn build(&mut self, escape: &Escape, insts: &mut Vec<Inst>) {
        let (shape, variables) = (&self.candidates[&escape.name], &self.variables[&escape.name]);
        let origin = escape.object.allocation.expect("what may be null is not built");
        let mut integer =
            |integer| self.function.add_constant(Constant::Integer(integer), Type::I64);
        let mut emit =
            |result, op, checks, origin: Origin| insts.push(Inst { result, op, checks, origin });

        let object = variables.built;
        let length = shape.ty.element().map(|_| integer(shape.slots.len() as i64));
        emit(Some(object), Op::allocation(length, Placement::Heap), Checks::empty(), origin);
        for (index, stored) in escape.object.stores.iter().enumerate() {
            let Some(stored) = stored else { continue };
            let place = match shape.slots[index].0 {
                ObjectSlot::Field(field) => Place::Field(object, field),
                ObjectSlot::Element(index) => {
                    Place::Element { array: object, index: integer(index) }
                }
            };
            let checks =
                if stored.barrier.has_barrier() { stored.barrier } else { Checks::empty() };
            let store = Op::Store { place, value: variables.slots()[index], atomic: false };
            emit(None, store, checks, stored.origin);
        }
        if self.fenced.contains(&shape.ty) {
            emit(None, Op::Intrinsic(Intrinsic::Fence { object }), Checks::empty(), origin);
        }
        for _ in 0..escape.object.locks {
            emit(None, Op::Intrinsic(Intrinsic::Lock { object }), Checks::empty(), origin);
        }
    }
}

fn grouped(builds: &[(usize, Escape)]) -> BTreeMap<usize, Vec<&Escape>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    builds.iter().for_each(|(index, escape)| groups.entry(*index).or_default().push(escape));
    groups
}

/// The zero of the type of `variable`.
fn zero(function: &mut Function, variable: Value) -> Value {
    let ty = function.ty(variable);
    function.add_constant(ty.zero(), ty)
}
