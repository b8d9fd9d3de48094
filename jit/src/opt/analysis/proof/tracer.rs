//! Builds the graph of claims, backwards from the questions.

use std::cell::OnceCell;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::gen_kill::GenKill;
use super::graph::{ClaimGraph, Inputs, Needs, Node};
use super::{Cell, Claim, Input, Property, Rule, UntracedSource};
use crate::ir::{
    Block, Call, Callee, Constant, Exit, FuncId, Function, Inst, Op, Origin, Value, Write,
};
use crate::opt::analysis::{
    Body, Definition, Fact, Incoming, Overview, Point, Routine, Step, Use, host_has_access,
};

/// How many blocks the tracer may walk through in a function, for each of its instructions. Only
/// many values that are each live across many blocks use this up.
const BLOCKS_PER_INSTRUCTION: usize = 16;

/// The node of each use that was met. A table for each function keeps a walk within the cache.
#[derive(Default)]
pub struct Uses(SecondaryMap<FuncId, FxHashMap<(Block, u32, Value), Node>>);

impl Uses {
    pub fn get(&self, at: Use) -> Option<Node> {
        self.0[at.function].get(&Self::key(at)).copied()
    }

    fn insert(&mut self, at: Use, node: Node) {
        self.0[at.function].insert(Self::key(at), node);
    }

    fn key(at: Use) -> (Block, u32, Value) {
        (at.point.block, at.point.index as u32, at.value)
    }
}

pub struct Tracer<'a, P> {
    overview: &'a Overview<'a>,
    property: &'a P,
    host_writes: bool,
    writes: OnceCell<FxHashMap<Cell, Vec<Use>>>,
    walks: PrimaryMap<FuncId, Option<FunctionWalk>>,
    graph: ClaimGraph,
    /// The commonest kinds of claim have tables for each function.
    defined: SecondaryMap<FuncId, SecondaryMap<Value, PackedOption<Node>>>,
    entering: SecondaryMap<FuncId, FxHashMap<(Value, Block), PackedOption<Node>>>,
    other_claims: FxHashMap<Claim, PackedOption<Node>>,
    uses: Uses,
    /// Claims whose inputs are not traced yet.
    pending: Vec<(Claim, Node)>,
}

/// What the tracer needs to walk through one function's blocks.
struct FunctionWalk {
    gen_kill: GenKill,
    budget: usize,
}

impl<'a, P: Property> Tracer<'a, P> {
    pub fn new(overview: &'a Overview<'a>, property: &'a P) -> Self {
        Self {
            overview,
            property,
            host_writes: host_has_access(overview.module),
            writes: OnceCell::new(),
            walks: overview.module.functions.keys().map(|_| None).collect(),
            graph: ClaimGraph::new(overview.explains),
            defined: SecondaryMap::new(),
            entering: SecondaryMap::new(),
            other_claims: FxHashMap::default(),
            uses: Uses::default(),
            pending: Vec::new(),
        }
    }

    pub fn trace_use(&mut self, at: Use) {
        self.at_use(at);
        self.trace_pending();
    }

    pub fn trace_claim(&mut self, claim: Claim) {
        self.claim(claim);
        self.trace_pending();
    }

    pub fn finish(self) -> (ClaimGraph, Uses) {
        (self.graph, self.uses)
    }

    fn trace_pending(&mut self) {
        while let Some((claim, node)) = self.pending.pop() {
            let inputs = self.inputs(claim);
            self.graph.set_inputs(node, &inputs);
        }
    }

    fn node(&mut self, needs: Needs, inputs: Inputs, step: Option<Step>) -> Node {
        self.graph.add(needs, &inputs, step)
    }

    fn leaf(&mut self, holds: bool, origin: Origin, fact: Fact) -> Node {
        let needs = if holds { Needs::All } else { Needs::Any };
        self.node(needs, Inputs::new(), Some(Step::new(origin, fact)))
    }

    fn labelled(&mut self, input: Node, origin: Origin, fact: Fact) -> Node {
        self.node(Needs::All, smallvec![input], Some(Step::new(origin, fact)))
    }

    fn untraced(&mut self, source: UntracedSource, origin: Origin) -> Node {
        let fact = match source {
            UntracedSource::Host => Fact::FromHost,
            UntracedSource::Spawn => Fact::FromSpawn,
            UntracedSource::Exception => Fact::Caught,
        };
        self.leaf(self.property.of_untraced(source), origin, fact)
    }

    fn claim(&mut self, claim: Claim) -> Node {
        let known = match claim {
            Claim::Defined(id, value) => &mut self.defined[id][value],
            Claim::Entering(id, value, block) => {
                self.entering[id].entry((value, block)).or_default()
            }
            _ => self.other_claims.entry(claim).or_default(),
        };
        known.expand().unwrap_or_else(|| {
            let node = self.graph.add_claim(claim);
            self.pending.push((claim, node));
            *known = node.into();
            node
        })
    }

    fn walk(&mut self, body: &Body) -> &mut FunctionWalk {
        self.walks[body.id].get_or_insert_with(|| FunctionWalk {
            gen_kill: GenKill::new(self.property, body, self.overview.effects),
            budget: BLOCKS_PER_INSTRUCTION * body.size(),
        })
    }

    fn at(&mut self, body: &Body, point: Point, value: Value) -> Node {
        self.at_use(Use { function: body.id, point, value })
    }

    fn at_use(&mut self, at: Use) -> Node {
        if let Some(node) = self.uses.get(at) {
            return node;
        }
        let body = self.overview.body(at.function);
        let value = body.definitions.original(at.value);
        let origin = at.point.origin(body.function);
        let node = if let Some(constant) = body.function.constant(value) {
            let fact = match constant {
                Constant::Null => Fact::NullConstant,
                Constant::String(_) => Fact::StringConstant,
                Constant::Integer(_) | Constant::Float(_) => Fact::Constant,
            };
            self.leaf(self.property.of_constant(constant), origin, fact)
        } else if let Some(fact) = self.property.given(body.id, value) {
            self.leaf(true, origin, fact)
        } else {
            self.within_block(body, at.point, value)
        };
        self.uses.insert(at, node);
        node
    }

    /// Whichever is last before `point` decides: the definition, a gen point or a safepoint.
    fn within_block(&mut self, body: &Body, point: Point, value: Value) -> Node {
        let gen_kill = &self.walk(body).gen_kill;
        if !gen_kill.concerns(value) {
            return self.claim(Claim::Defined(body.id, value));
        }
        let definition = body.definitions.of(value).filter(|found| found.block() == point.block);
        let gen_point = gen_kill.before(value, point);
        let safepoint = gen_kill.safepoint_before(point).filter(|&(safepoint, _)| {
            !matches!(definition, Some(Definition::Result(defined)) if defined >= safepoint)
                && gen_point.as_ref().is_none_or(|&(gained, _)| gained <= safepoint)
        });
        if let Some((safepoint, fact)) = safepoint {
            self.leaf(false, safepoint.origin(body.function), fact)
        } else if let Some((gained, fact)) = gen_point {
            let node =
                self.claim(Claim::AtGenPoint(Use { function: body.id, point: gained, value }));
            self.graph.set_step(node, Some(Step::new(gained.origin(body.function), fact)));
            node
        } else if definition.is_some() {
            self.claim(Claim::Defined(body.id, value))
        } else {
            self.claim(Claim::Entering(body.id, value, point.block))
        }
    }

    fn inputs(&mut self, claim: Claim) -> Inputs {
        match claim {
            Claim::Defined(id, value) => self.defined(self.overview.body(id), value),
            Claim::Entering(id, value, block) => {
                self.entering(self.overview.body(id), value, block)
            }
            Claim::AtGenPoint(_) => Inputs::new(),
            Claim::Parameter(routine, index) => self.parameter(routine, index),
            Claim::Result(routine) => self.result(routine),
            Claim::Contents(cell) => self.contents(cell),
        }
    }

    fn entering(&mut self, body: &Body, value: Value, block: Block) -> Inputs {
        let incoming = body.flow.incoming(block);
        let walk = self.walk(body);
        if let Some(left) = walk.budget.checked_sub(incoming.len()) {
            walk.budget = left;
            return incoming.iter().map(|&edge| self.on_edge(body, edge, value)).collect();
        }
        let origin = Point::start(block).origin(body.function);
        if P::ENDS_AT_SAFEPOINTS {
            smallvec![self.leaf(false, origin, Fact::OutOfBudget)]
        } else {
            let defined = self.claim(Claim::Defined(body.id, value));
            smallvec![self.labelled(defined, origin, Fact::OutOfBudget)]
        }
    }

    fn on_edge(&mut self, body: &Body, incoming: Incoming, value: Value) -> Node {
        let end = Point::end(body.function, incoming.from);
        match self.walk(body).gen_kill.on_edge(body.definitions.original(value), incoming) {
            Some(fact) => self.leaf(true, end.origin(body.function), fact),
            None => self.at(body, end, value),
        }
    }

    fn defined(&mut self, body: &Body, value: Value) -> Inputs {
        let function = body.function;
        match body.definitions.of(value).expect("an SSA variable has a definition") {
            Definition::Result(point) => {
                let inst = &function.blocks[point.block].insts[point.index];
                self.computed(body, point, inst)
            }
            Definition::Parameter(Function::ENTRY, index) => {
                smallvec![self.claim(Claim::Parameter(body.id.into(), index))]
            }
            Definition::Parameter(block, index) => {
                let arriving = |&incoming: &Incoming| {
                    let terminator = &function.blocks[incoming.from].terminator;
                    match &terminator.exit {
                        Exit::TryCall { call, returned, .. } if *returned == block => {
                            self.called(body, call, terminator.origin)
                        }
                        Exit::TryCall { .. } => {
                            self.untraced(UntracedSource::Exception, terminator.origin)
                        }
                        _ => self.on_edge(body, incoming, incoming.args(function)[index]),
                    }
                };
                body.flow.incoming(block).iter().map(arriving).collect()
            }
        }
    }

    fn computed(&mut self, body: &Body, point: Point, inst: &Inst) -> Inputs {
        let rule = match &inst.op {
            &Op::Select { yes, no, .. } => {
                return smallvec![self.at(body, point, yes), self.at(body, point, no)];
            }
            Op::Call(call) => return smallvec![self.called(body, call, inst.origin)],
            op => self.property.of_result(body.function, op),
        };
        let mut node = |input| match input {
            Input::Operand(value) => self.at(body, point, value),
            Input::Contents(place) => self.claim(Claim::Contents(place.into())),
        };
        let (needs, inputs) = match rule {
            Rule::Holds => (Needs::All, Inputs::new()),
            Rule::Fails => (Needs::Any, Inputs::new()),
            Rule::Follows(input) => (Needs::All, smallvec![node(input)]),
            Rule::FollowsEither(one, other) => (Needs::Any, smallvec![node(one), node(other)]),
        };
        smallvec![self.node(needs, inputs, Some(Step::new(inst.origin, Fact::gives(&inst.op))))]
    }

    fn called(&mut self, body: &Body, call: &Call, origin: Origin) -> Node {
        match self.overview.calls.routine(body.function, call) {
            Some(routine) => {
                let result = self.claim(Claim::Result(routine));
                self.labelled(result, origin, Fact::ReturnedFromCall)
            }
            None if matches!(call.callee, Callee::Switch(_)) => {
                self.leaf(self.property.of_untraced(UntracedSource::Host), origin, Fact::FromFiber)
            }
            None => self.untraced(UntracedSource::Host, origin),
        }
    }

    fn parameter(&mut self, routine: Routine, index: usize) -> Inputs {
        let Overview { module, calls, .. } = self.overview;
        let mut inputs = Inputs::new();
        if let Some(id) = calls.function(routine) {
            let function = &module.functions[id];
            if calls.is_entry(id) {
                inputs.push(self.untraced(UntracedSource::Host, function.origin));
            }
            if calls.is_spawned(id) {
                inputs.push(self.untraced(UntracedSource::Spawn, function.origin));
            }
        }
        for site in calls.sites(routine) {
            let caller = self.overview.body(site.caller);
            let origin = site.point.origin(caller.function);
            if P::OF_RECEIVERS && index == 0 && calls.selector(routine).is_some() {
                return smallvec![self.leaf(true, origin, Fact::Dereferenced)];
            }
            let argument = self.at_use(site.argument(module, index));
            inputs.push(self.labelled(argument, origin, Fact::PassedIn));
        }
        for dispatch in calls.dispatches_to(routine) {
            inputs.push(self.claim(Claim::Parameter(dispatch, index)));
        }
        inputs
    }

    fn result(&mut self, routine: Routine) -> Inputs {
        let calls = &self.overview.calls;
        let Some(id) = calls.function(routine) else {
            let methods = calls.callees(routine).iter();
            return methods.map(|&method| self.claim(Claim::Result(method))).collect();
        };
        let body = self.overview.body(id);
        let mut inputs = Inputs::new();
        for (block, data) in body.function.blocks.iter() {
            match &data.terminator.exit {
                &Exit::Return(Some(value)) => {
                    inputs.push(self.at(body, Point::terminator(body.function, block), value));
                }
                Exit::TailCall(call) => {
                    inputs.push(self.called(body, call, data.terminator.origin))
                }
                _ => {}
            }
        }
        inputs
    }

    fn fails_from_birth(&self, at: Use) -> bool {
        let Body { function, definitions, .. } = self.overview.body(at.function);
        let value = definitions.original(at.value);
        definitions.op(function, value).is_some_and(|op| {
            matches!(op, Op::New { .. })
                && matches!(self.property.of_result(function, op), Rule::Fails)
        })
    }

    fn contents(&mut self, cell: Cell) -> Inputs {
        let overview = self.overview;
        let writes = self.writes.get_or_init(|| writes(overview)).get(&cell);
        let writes = writes.map_or(&[][..], Vec::as_slice);
        // One plain failure settles it, and saves following every other store through the module.
        let failure = writes.iter().copied().find(|&write| self.fails_from_birth(write));
        let mut inputs = Inputs::new();
        for write in failure.map_or_else(|| writes.to_vec(), |write| vec![write]) {
            let body = overview.body(write.function);
            let value = match failure {
                // No gen point may excuse it, since the other stores are not looked at.
                Some(_) => {
                    self.claim(Claim::Defined(body.id, body.definitions.original(write.value)))
                }
                None => self.at_use(write),
            };
            let origin = write.point.origin(body.function);
            inputs.push(self.labelled(value, origin, Fact::Stored));
        }
        let host_can_write = match cell {
            Cell::Static(id) => overview.module.statics[id].exported,
            Cell::Field(_) | Cell::Elements => self.host_writes,
        };
        // The rest of the module is to a part what the host is to the whole, and has the statics too.
        let others_write = host_can_write || overview.calls.world().is_some();
        if others_write && !self.property.of_untraced(UntracedSource::Host) {
            inputs.push(self.node(Needs::Any, Inputs::new(), None));
        }
        inputs
    }
}

/// The values that are stored in each cell. Of elements, only references count.
fn writes(overview: &Overview) -> FxHashMap<Cell, Vec<Use>> {
    let mut writes = FxHashMap::<_, Vec<_>>::default();
    for (body, point, inst) in overview.writes() {
        match inst.op.effects().writes {
            Some(Write::One { place, value }) => {
                let cell = Cell::from(place);
                if cell != Cell::Elements || body.function.ty(value).is_reference() {
                    writes.entry(cell).or_default().push(Use { function: body.id, point, value });
                }
            }
            // All elements are one cell, so a copy between arrays brings it nothing new.
            Some(Write::Range { .. }) | None => {}
        }
    }
    writes
}
