//! Takes calls out of a function and puts them back, whatever their form: plain, catching or tail.

use crate::ir::{
    Block, BlockData, Call, Callee, Edge, Exit, FuncId, Function, Inst, Op, Origin, Terminator,
    Value,
};
use crate::opt::analysis::{CallEffects, CallSite, Point};

/// Where control goes after a call.
#[derive(Clone, Copy)]
pub enum Continuation {
    Blocks {
        /// Its parameter, if it has one, receives the result.
        returned: Block,
        /// Its parameter receives the exception.
        thrown: Option<Block>,
    },
    /// It is a tail call, so control leaves the function.
    Caller,
}

/// A call that is in no block.
#[derive(Clone)]
pub struct DetachedCall {
    pub call: Call,
    pub origin: Origin,
    pub continuation: Continuation,
}

impl DetachedCall {
    /// Cuts the block off before the call at `point`. It then needs a new terminator.
    pub fn take(function: &mut Function, point: Point) -> Self {
        let data = &mut function.blocks[point.block];
        if point.index == data.insts.len() {
            return Self::from_terminator(&data.terminator);
        }
        let insts = data.insts.split_off(point.index + 1);
        let Some(Inst { op: Op::Call(call), result, origin, .. }) = data.insts.pop() else {
            unreachable!("a call site holds a call");
        };
        let terminator = std::mem::replace(&mut data.terminator, unfinished(origin));
        let params = result.into_iter().collect();
        let rest = BlockData { label: "after".into(), params, insts, terminator };
        let returned = function.blocks.push(rest);
        Self { call, origin, continuation: Continuation::Blocks { returned, thrown: None } }
    }

    fn from_terminator(terminator: &Terminator) -> Self {
        let (call, continuation) = match terminator.exit.clone() {
            Exit::TryCall { call, returned, thrown, catches_traps } => {
                assert!(!catches_traps, "a call that catches traps stays as it is");
                (call, Continuation::Blocks { returned, thrown: Some(thrown) })
            }
            Exit::TailCall(call) => (call, Continuation::Caller),
            _ => unreachable!("a call site holds a call"),
        };
        Self { call, origin: terminator.origin, continuation }
    }

    /// Ends `block` with this call.
    pub fn emit(self, function: &mut Function, block: Block) {
        let Self { call, origin, continuation } = self;
        let exit = match continuation {
            Continuation::Caller => Exit::TailCall(call),
            Continuation::Blocks { returned, thrown: Some(thrown) } => Exit::TryCall {
                call,
                returned: relay(function, returned, origin),
                thrown: relay(function, thrown, origin),
                catches_traps: false,
            },
            Continuation::Blocks { returned, thrown: None } => {
                let args = fresh_params(function, returned);
                let inst = Inst::new(args.first().copied(), Op::Call(call), origin, function);
                function.blocks[block].insts.push(inst);
                Exit::Jump(Edge { block: returned, args })
            }
        };
        function.blocks[block].terminator = Terminator::new(exit, origin);
    }
}

/// The calls that can be taken out: all but those that catch traps.
pub fn detachable_calls(function: &Function) -> impl Iterator<Item = (Point, &Call)> {
    CallSite::all(function).filter(|(point, _)| !point.catches_traps(function))
}

/// Stands in a block until it gets its real terminator.
fn unfinished(origin: Origin) -> Terminator {
    Terminator::new(Exit::Return(None), origin)
}

/// An empty block that still needs its terminator.
pub fn add_block(function: &mut Function, label: &str, origin: Origin) -> Block {
    function.add_block(label, Exit::Return(None), origin)
}

/// New variables like the parameters of `block`.
fn fresh_params(function: &mut Function, block: Block) -> Vec<Value> {
    let params = function.blocks[block].params.iter();
    params.map(|&param| function.values.push(function.values[param].clone())).collect()
}

/// A block that only passes its parameters on to `to`. A catching call needs targets of its own.
pub fn relay(function: &mut Function, to: Block, origin: Origin) -> Block {
    let params = fresh_params(function, to);
    let terminator = Terminator::new(Exit::Jump(Edge { block: to, args: params.clone() }), origin);
    let label = function.blocks[to].label.clone();
    function.blocks.push(BlockData { label, params, insts: vec![], terminator })
}

/// Makes a plain call of each catching one whose callee cannot throw.
pub fn drop_idle_handlers(function: &mut Function, effects: &CallEffects) {
    for block in function.blocks.keys() {
        let terminator = &function.blocks[block].terminator;
        if let Exit::TryCall { ref call, returned, catches_traps: false, .. } = terminator.exit
            && !effects.call_can_throw(call.callee)
        {
            let continuation = Continuation::Blocks { returned, thrown: None };
            let call = DetachedCall { continuation, ..DetachedCall::from_terminator(terminator) };
            call.emit(function, block);
        }
    }
}

/// Turns each tail call of the function `id` to itself into a jump.
pub fn loop_own_tail_calls(id: FuncId, function: &mut Function) {
    let is_own =
        |exit: &Exit| matches!(exit, Exit::TailCall(c) if c.callee == Callee::Function(id));
    if !function.blocks.values().any(|data| is_own(&data.terminator.exit)) {
        return;
    }
    // No edge may lead to the entry, so it trades places with a block that leads to it.
    let header = relay(function, Function::ENTRY, function.origin);
    let [entry, relay] =
        function.blocks.get_disjoint_mut([Function::ENTRY, header]).expect("distinct");
    std::mem::swap(entry, relay);
    entry.terminator.exit = Exit::Jump(Edge { block: header, args: entry.params.clone() });
    for data in function.blocks.values_mut().filter(|data| is_own(&data.terminator.exit)) {
        let args = data.terminator.exit.operands().collect();
        data.terminator.exit = Exit::Jump(Edge { block: header, args });
    }
}
