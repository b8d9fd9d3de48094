//! What each instruction does to the points-to graph, and what it lets escape.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use super::graph::{Constraint, PointsToGraph, Set};
use super::summary::EscapeSummary;
use super::{AbstractSlot, Object, prepend};
use crate::ir::{
    Call, Constant, Effects, Exit, Few, Function, Gives, Inst, Origin, Place, Terminator, Value,
    Write,
};
use crate::opt::analysis::{Body, Fact, Overview, Point, Routine, Step};

/// The solved graph of `body`, in which nothing has been evicted for the frame's sake yet.
pub fn collect(
    overview: &Overview,
    body: &Body,
    summaries: &SecondaryMap<Routine, EscapeSummary>,
) -> PointsToGraph {
    let function = body.function;
    let mut graph = PointsToGraph::new(function.origin);
    let (heap, nothing) = (graph.new_set(), graph.new_set());
    graph.insert(heap, Object::Heap);
    let mut collector = Collector { overview, function, summaries, graph, heap, nothing };
    for (index, &param) in function.params().iter().enumerate() {
        collector.refers_to(Some(param), Object::Argument(index));
    }
    for (point, inst) in Point::all(function) {
        collector.inst(point, inst);
    }
    for block in function.blocks.values() {
        collector.terminator(&block.terminator);
    }
    collector.graph.solve();
    collector.graph
}

struct Collector<'a> {
    overview: &'a Overview<'a>,
    function: &'a Function,
    summaries: &'a SecondaryMap<Routine, EscapeSummary>,
    graph: PointsToGraph,
    /// The set of [`Object::Heap`] alone.
    heap: Set,
    /// The empty set, for null and for numbers.
    nothing: Set,
}

impl Collector<'_> {
    fn inst(&mut self, point: Point, inst: &Inst) {
        let (effects, origin) = (inst.op.effects(), inst.origin);
        self.capture(effects, inst.op.operands(), origin);
        if let Some(write) = effects.writes {
            self.write(write, origin);
        }
        if let Some(call) = effects.calls {
            let result = self.destination(inst.result);
            self.call(call, result, origin);
        }
        match effects.gives {
            Gives::New => self.refers_to(inst.result, Object::Local(point)),
            Gives::HeapObject => self.refers_to(inst.result, Object::Heap),
            Gives::Operand(value) => self.flows(value, inst.result),
            Gives::Either(one, other) => {
                self.flows(one, inst.result);
                self.flows(other, inst.result);
            }
            Gives::Contents(place) => match (slot_of(place), self.destination(inst.result)) {
                (Some((object, slot)), Some(into)) => {
                    self.require(object, Constraint::Loaded(slot, into))
                }
                _ => self.refers_to(inst.result, Object::Heap),
            },
            Gives::NoReference | Gives::Returned => {}
        }
    }

    fn capture(&mut self, effects: Effects, operands: impl Iterator<Item = Value>, origin: Origin) {
        if let Some(capture) = effects.captures {
            self.escapes(&Few::from_iter(operands), origin, Fact::captured(capture));
        }
    }

    fn write(&mut self, write: Write, origin: Origin) {
        match write {
            Write::One { place, value } => {
                if let Place::Static(id) = place {
                    self.escapes(&[value], origin, Fact::StoredInStatic(id));
                } else if let Some((object, slot)) = slot_of(place) {
                    let values = self.source(value);
                    self.store(object, slot, values, origin);
                }
            }
            Write::Range { source, target } => {
                if write.is_of_references(self.function) {
                    let elements = self.graph.new_set();
                    self.require(source, Constraint::Loaded(AbstractSlot::Elements, elements));
                    self.store(target, AbstractSlot::Elements, elements, origin);
                }
            }
        }
    }

    fn terminator(&mut self, terminator: &Terminator) {
        let origin = terminator.origin;
        let blocks = &self.function.blocks;
        self.capture(terminator.exit.effects(), terminator.exit.operands(), origin);
        match &terminator.exit {
            exit @ (Exit::Jump(_) | Exit::Branch { .. } | Exit::Switch { .. }) => {
                for edge in exit.edges() {
                    for (&argument, &param) in edge.args.iter().zip(&blocks[edge.block].params) {
                        self.flows(argument, Some(param));
                    }
                }
            }
            &Exit::Return(Some(value)) => {
                let values = self.source(value);
                self.returns(values, origin);
            }
            Exit::TryCall { call, returned, thrown, .. } => {
                let result = self.destination(blocks[*returned].params.first().copied());
                self.call(call, result, origin);
                self.refers_to(blocks[*thrown].params.first().copied(), Object::Heap);
            }
            Exit::TailCall(call) => {
                let reason = self.graph.reason(vec![Step::new(origin, Fact::TailCalled)]);
                call.args
                    .iter()
                    .for_each(|&argument| self.require(argument, Constraint::Outlives(reason)));
                let result = self.graph.new_set();
                self.call(call, Some(result), origin);
                self.returns(result, origin);
            }
            Exit::Return(None) | Exit::Throw(_) | Exit::Trap(_) => {}
        }
    }

    /// Does to the arguments what the callee's summary says.
    fn call(&mut self, call: &Call, result: Option<Set>, origin: Origin) {
        let passed = Step::new(origin, Fact::PassedTo(call.callee));
        let Some(routine) = self.overview.calls.routine(self.function, call) else {
            self.escapes(&call.args, origin, passed.fact);
            result.into_iter().for_each(|result| self.graph.insert(result, Object::Heap));
            return;
        };
        let summary = &self.summaries[routine];
        let mut arguments = Arguments::new(&call.args);
        for (&object, chain) in &summary.escapes {
            let set = arguments.resolve(object, self);
            let mut chain = chain.clone();
            if let Object::Inner(..) = object {
                chain = prepend(Step::new(origin, Fact::ReadFromArgument), &chain);
            }
            let reason = self.graph.reason(prepend(passed.clone(), &chain));
            self.graph.require(set, Constraint::Escapes(reason));
        }
        for link in summary.links.keys() {
            let targets = arguments.resolve(link.target, self);
            let values = arguments.resolve(link.value, self);
            let store = self.graph.reason(vec![Step::new(origin, Fact::StoredBy(call.callee))]);
            self.graph.require(targets, Constraint::Receives(link.slot, values, store));
        }
        let Some(result) = result else { return };
        for &object in summary.returns.keys() {
            let set = arguments.resolve(object, self);
            self.graph.require(set, Constraint::FlowsInto(result));
        }
    }

    /// The set to read `value` from.
    fn source(&mut self, value: Value) -> Set {
        match self.function.constant(value) {
            Some(Constant::String(_)) => self.heap,
            Some(_) => self.nothing,
            None => self.destination(Some(value)).unwrap_or(self.nothing),
        }
    }

    /// The set of a variable, if there is one and it is a reference.
    fn destination(&mut self, variable: Option<Value>) -> Option<Set> {
        let reference = variable.filter(|&variable| self.function.ty(variable).is_reference())?;
        Some(self.graph.set_of(reference))
    }

    fn require(&mut self, value: Value, constraint: Constraint) {
        let set = self.source(value);
        self.graph.require(set, constraint);
    }

    fn refers_to(&mut self, variable: Option<Value>, object: Object) {
        if let Some(set) = self.destination(variable) {
            self.graph.insert(set, object);
        }
    }

    fn flows(&mut self, value: Value, into: Option<Value>) {
        if let Some(into) = self.destination(into) {
            self.require(value, Constraint::FlowsInto(into));
        }
    }

    fn store(&mut self, target: Value, slot: AbstractSlot, values: Set, origin: Origin) {
        if values == self.nothing {
            return;
        }
        // A constant is null, so the store traps.
        let Some(name) = self.function.variable_name(target) else { return };
        let store = self.graph.reason(vec![Step::new(origin, Fact::StoredInto(name.into()))]);
        self.require(target, Constraint::Receives(slot, values, store));
    }

    fn escapes(&mut self, values: &[Value], origin: Origin, fact: Fact) {
        let reason = self.graph.reason(vec![Step::new(origin, fact)]);
        values.iter().for_each(|&value| self.require(value, Constraint::Escapes(reason)));
    }

    fn returns(&mut self, values: Set, origin: Origin) {
        let reason = self.graph.reason(vec![Step::new(origin, Fact::Returned)]);
        self.graph.mark_returned(values, reason);
    }
}

/// The caller's sets for the objects that a summary speaks of.
struct Arguments<'c> {
    values: &'c [Value],
    /// For each argument, all that it leads to.
    reachable: BTreeMap<usize, Set>,
    inner: BTreeMap<(usize, AbstractSlot), Set>,
}

impl<'c> Arguments<'c> {
    fn new(values: &'c [Value]) -> Self {
        Self { values, reachable: BTreeMap::new(), inner: BTreeMap::new() }
    }

    fn resolve(&mut self, object: Object, caller: &mut Collector) -> Set {
        let (index, slot) = match object {
            Object::Heap | Object::Local(_) => return caller.heap,
            Object::Argument(index) => return caller.source(self.values[index]),
            Object::Inner(index, slot) => (index, slot),
        };
        let reachable = *self.reachable.entry(index).or_insert_with(|| {
            let reachable = caller.graph.new_set();
            caller.require(self.values[index], Constraint::FlowsInto(reachable));
            caller.graph.require(reachable, Constraint::Explored(reachable));
            reachable
        });
        *self.inner.entry((index, slot)).or_insert_with(|| {
            let inner = caller.graph.new_set();
            caller.graph.require(reachable, Constraint::Loaded(slot, inner));
            inner
        })
    }
}

/// The object and the slot that `place` names, or `None` for a static.
fn slot_of(place: Place) -> Option<(Value, AbstractSlot)> {
    match place {
        Place::Field(object, field) => Some((object, AbstractSlot::Field(field))),
        Place::Element { array, .. } => Some((array, AbstractSlot::Elements)),
        Place::Static(_) => None,
    }
}
