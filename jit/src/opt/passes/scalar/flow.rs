//! Follows the candidates through a function, to where each is virtual and where it is built.
//!
//! A candidate is virtual at a merge if it is so on every edge. A loop is assumed to keep its
//! objects virtual until one of its latches shows otherwise.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use cranelift_entity::SecondaryMap;

use super::state::{Virtual, VirtualState};
use super::transfer::{Action, Escape, Transfer};
use crate::ir::{Block, Constant, Exit, Few, Op, Value};
use crate::opt::analysis::{ControlFlow, Fact, Liveness, Point, Step, table};

/// How many instructions the analysis may visit, and objects it may carry across edges, for each
/// instruction of the function.
const WORK_PER_INSTRUCTION: usize = 64;

/// What happens to the virtual objects in one block and on its edges.
#[derive(Clone, Default)]
pub struct Events {
    /// The action of each instruction, by its index, with the object that it acts on.
    pub actions: BTreeMap<usize, (Value, Action)>,
    /// The objects that are built, each with the index before which that happens. It is straight
    /// after the last virtual use, so that the object is older than what it is stored into.
    pub builds: Vec<(usize, Escape)>,
    /// The objects that are built on an edge, each with the index of that edge.
    pub edge_builds: Vec<(usize, Escape)>,
    /// The virtual arguments of virtual parameters, each with that parameter.
    pub moves: Vec<(Value, Value)>,
    /// The objects that some path leaves behind without building them.
    pub discarded: Vec<Value>,
}

pub struct VirtualFlow<'a> {
    pub transfer: Transfer<'a>,
    pub control: &'a ControlFlow,
    /// Where the candidates are live. A use of a copy or a cast of one keeps it live too.
    pub liveness: &'a Liveness,
}

/// The state at the start of each block that has been reached.
pub type StartStates = SecondaryMap<Block, Option<VirtualState>>;

impl VirtualFlow<'_> {
    /// Finds the state at the start of each block, or gives `None` if it runs out of budget.
    pub fn solve(&self) -> Option<StartStates> {
        let order = self.control.order();
        let mut starts: StartStates = table(order.len());
        starts[order[0]] = Some(VirtualState::new());
        let mut pending = BinaryHeap::from([Reverse(0)]);
        let size = |block: Block| 1 + self.transfer.function.blocks[block].insts.len();
        let mut work_left = order.iter().copied().map(size).sum::<usize>() * WORK_PER_INSTRUCTION;
        while let Some(Reverse(rank)) = pending.pop() {
            if pending.peek() == Some(&Reverse(rank)) {
                continue;
            }
            let block = order[rank];
            work_left = work_left.checked_sub(size(block))?;
            let state = match self.is_idle(block, &starts) {
                true => VirtualState::new(),
                false => self.run(block, &starts, |_, _, _| {}, &mut Vec::new()),
            };
            let exit = self.exit(block);
            for edge in 0..exit.successor_count() {
                let next = exit.successor(edge);
                let mut arriving = self.arrive(&state, block, edge);
                work_left = work_left.checked_sub(1 + arriving.len())?;
                if let Some(old) = &starts[next]
                    && self.control.incoming(next).len() > 1
                {
                    let join = |(name, object): (&Value, &Virtual)| {
                        Some((*name, object.join(arriving.get(name)?)?))
                    };
                    arriving = old.iter().filter_map(join).collect();
                }
                if starts[next].as_ref() != Some(&arriving) {
                    starts[next] = Some(arriving);
                    pending.push(Reverse(self.control.rank(next)));
                }
            }
        }
        Some(starts)
    }

    pub fn events(&self, block: Block, starts: &StartStates) -> Events {
        let mut events = Events::default();
        if self.is_idle(block, starts) {
            return events;
        }
        let mut after_last_use = BTreeMap::<Value, usize>::new();
        let mut escapes = Vec::new();
        let note = |index, name, action| {
            events.actions.insert(index, (name, action));
            after_last_use.insert(name, index + 1);
        };
        let state = self.run(block, starts, note, &mut escapes);
        let place =
            |escape: Escape| (after_last_use.get(&escape.name).copied().unwrap_or(0), escape);
        events.builds = escapes.into_iter().map(place).collect();
        if state.is_empty() {
            return events;
        }

        let successors = self.exit(block).successors();
        let mut carried = BTreeMap::<Value, usize>::new();
        for (edge, &next) in successors.iter().enumerate() {
            let start = starts[next].as_ref().expect("every block is reached");
            for crossing in self.crossings(&state, block, edge).chunk_by(same_object) {
                let name = crossing[0].0;
                let Some(object) = self.on_edge(&state, name, block, edge) else { continue };
                *carried.entry(name).or_default() += 1;
                let virtuals =
                    crossing.iter().map(|(_, to)| to).filter(|to| start.contains_key(to));
                events.moves.extend(virtuals.clone().map(|&to| (name, to)));
                let virtuals = virtuals.count();
                if virtuals < crossing.len() {
                    let object = Virtual { shared: object.shared || virtuals > 0, ..object };
                    let origin = Point::start(next).origin(self.transfer.function);
                    let cause = Step::new(origin, Fact::Merged);
                    events.edge_builds.push((edge, Escape { name, object, cause }));
                }
            }
        }
        let is_left =
            |name: &Value| carried.get(name).is_none_or(|&edges| edges < successors.len());
        events.discarded = state.into_keys().filter(is_left).collect();
        events
    }

    /// Whether no object is virtual anywhere in `block`, as in most.
    fn is_idle(&self, block: Block, starts: &StartStates) -> bool {
        let mut insts = self.transfer.function.blocks[block].insts.iter();
        starts[block].as_ref().is_some_and(VirtualState::is_empty)
            && !insts.any(|inst| matches!(inst.op, Op::New { .. }))
    }

    fn exit(&self, block: Block) -> &Exit {
        &self.transfer.function.blocks[block].terminator.exit
    }

    /// The state at the end of `block`. `note` hears of each action, with its index and its object.
    fn run(
        &self,
        block: Block,
        starts: &StartStates,
        mut note: impl FnMut(usize, Value, Action),
        escapes: &mut Vec<Escape>,
    ) -> VirtualState {
        let data = &self.transfer.function.blocks[block];
        let mut state = starts[block].clone().expect("the block is reached");
        for (index, inst) in data.insts.iter().enumerate() {
            if let Some((name, action)) = self.transfer.inst(inst, &mut state, escapes) {
                note(index, name, action);
            }
        }
        self.transfer.terminator(&data.terminator, &mut state, escapes);
        state
    }

    /// Each virtual object or null that crosses an edge, with each variable that holds it afterwards,
    /// in rising order. The objects that are built already cost nothing, however many are live.
    fn crossings(&self, state: &VirtualState, from: Block, edge: usize) -> Few<(Value, Value)> {
        let Transfer { function, definitions, .. } = self.transfer;
        let (exit, mut crossings) = (self.exit(from), Few::new());
        let to = exit.successor(edge);
        for &name in state.keys().filter(|&&name| self.liveness.is_live_in(to, name)) {
            crossings.push((name, name));
        }
        let args = exit.edge(edge).map_or(&[][..], |edge| &edge.args);
        for (&arg, &param) in args.iter().zip(&function.blocks[to].params) {
            let name = definitions.original(arg);
            if state.contains_key(&name) || self.is_null(name) {
                crossings.push((name, param));
            }
        }
        crossings.sort_unstable();
        crossings
    }

    fn is_null(&self, value: Value) -> bool {
        self.transfer.function.constant(value) == Some(Constant::Null)
    }

    /// The state that one edge brings to its block.
    fn arrive(&self, state: &VirtualState, from: Block, edge: usize) -> VirtualState {
        let mut arriving = VirtualState::new();
        if state.is_empty() && self.exit(from).edge(edge).is_none_or(|edge| edge.args.is_empty()) {
            return arriving;
        }
        for holders in self.crossings(state, from, edge).chunk_by(same_object) {
            let value = holders[0].0;
            let object = self.on_edge(state, value, from, edge);
            for &(_, holder) in holders {
                let Some(shape) = self.transfer.candidates.get(&holder) else { continue };
                if let Some(object) = &object {
                    let shared = object.shared || holders.len() > 1;
                    arriving.insert(holder, Virtual { shared, ..object.clone() });
                } else if self.is_null(value) {
                    arriving.insert(holder, Virtual::new(shape, None));
                }
            }
        }
        arriving
    }

    /// The object of `name`, with what a branch has shown of it.
    fn on_edge(
        &self,
        state: &VirtualState,
        name: Value,
        from: Block,
        edge: usize,
    ) -> Option<Virtual> {
        let mut object = state.get(&name)?.clone();
        if let Exit::Branch { condition, .. } = *self.exit(from) {
            object.may_be_null &= self.transfer.not_null_if(condition, edge == 0) != Some(name);
        }
        Some(object)
    }
}

fn same_object(one: &(Value, Value), other: &(Value, Value)) -> bool {
    one.0 == other.0
}
