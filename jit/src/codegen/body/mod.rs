//! One IR function as CLIF: the walk over its blocks and instructions.

mod allocation;
mod any;
mod arraycopy;
mod barrier;
mod branches;
mod calls;
mod class_tests;
mod control;
mod counters;
mod guards;
mod lifetimes;
mod memory;
mod numeric;
mod overflows;
mod profiling;
mod roots;
mod rows;
mod services;
mod stack_check;
mod vectors;

use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use unbar_runtime::abi::LiveSlots;

pub use profiling::Profiling;

use super::Lowering;
use super::clif::{Clif, context_field, machine_type};
use super::code::Marks;
use crate::FastPath;
use crate::codegen::probes::ProbeKind;
use crate::ir::{
    BinaryOp, Block, Checks, Constant, Effects, Few, FuncId, Function, Inst, Op, Origin, Type,
    Value,
};
use crate::opt::analysis::table;

pub fn lower(clif: &mut Clif, marks: &mut Marks, lowering: &Lowering, id: FuncId) {
    let function = lowering.function(id);
    let lifetimes = lifetimes::Lifetimes::new(function, lowering);
    let mut body = Body {
        clif,
        marks,
        lowering,
        id,
        function,
        lifetimes: &lifetimes,
        branches: branches::Branches::new(lowering, function, lifetimes.flow()),
        checking_stack: stack_check::blocks_that_check(function, lifetimes.flow()),
        overflows: overflows::Overflows::new(function, lifetimes.flow()),
        current: Function::ENTRY,
        origin: function.origin,
        // The stack check at the entry does no more than a poll.
        effects: Op::Poll.effects(),
        numbers: table(function.values.len()),
        roots: roots::FrameRoots::default(),
        last_entry: (Function::ENTRY, LiveSlots::default()),
        dying: Few::new(),
        slots: table(function.values.len()),
        stack_objects: FxHashMap::default(),
        scratch: None,
        arrivals: FxHashMap::default(),
        merges: FxHashMap::default(),
        is_failing: false,
        loop_depth: 0,
        tested: class_tests::Tested::default(),
        group: None,
        probe: 0,
    };
    body.reserve_stack_objects();
    for &block in lifetimes.order() {
        body.block(block);
    }
}

struct Body<'a, 'c> {
    clif: &'a mut Clif<'c>,
    marks: &'a mut Marks,
    lowering: &'a Lowering<'a>,
    id: FuncId,
    function: &'a Function,
    lifetimes: &'a lifetimes::Lifetimes<'a>,
    branches: branches::Branches,
    /// The blocks that start with the stack check.
    checking_stack: EntitySet<Block>,
    overflows: overflows::Overflows,
    /// The block that is being lowered.
    current: Block,
    /// The origin and the effects of the instruction that is being lowered.
    origin: Origin,
    effects: Effects<'a>,
    /// The variables that are not references, which no collection changes.
    numbers: SecondaryMap<Value, Option<clif::Value>>,
    /// The live references, and where each one is.
    roots: roots::FrameRoots,
    /// The block that was started last, and the slots of the references that are live into it.
    last_entry: (Block, LiveSlots),
    /// The references that the current instruction is the last to read.
    dying: Few<Value>,
    /// The spill slot of each reference. It differs from that of every other that is live with it.
    slots: SecondaryMap<Value, Option<usize>>,
    stack_objects: FxHashMap<Value, clif::StackSlot>,
    /// This slot holds the words that are passed to the runtime in memory.
    scratch: Option<clif::StackSlot>,
    /// The edges that wait for their target to be lowered.
    arrivals: FxHashMap<Block, Vec<control::Arrival>>,
    merges: FxHashMap<Block, control::Merge>,
    /// Whether the current block leads only to a trap or a throw.
    is_failing: bool,
    /// How many loops hold the current block.
    loop_depth: u32,
    tested: class_tests::Tested,
    /// Where the next folded allocation goes.
    group: Option<clif::Value>,
    /// The index of the next probe.
    probe: usize,
}

impl Body<'_, '_> {
    fn block(&mut self, block: Block) {
        let data = &self.function.blocks[block];
        let mut deaths = self.lifetimes.deaths(block);
        self.current = block;
        self.probe = self.lowering.probes.first_in(self.id, block);
        self.is_failing = self.branches.is_failing(block);
        self.loop_depth = self.branches.loop_depth(block);
        self.tested.enter(block, self.lifetimes.flow());
        self.start_block(block);
        if block != Function::ENTRY {
            self.count_block(block);
        }
        for &param in data.params.iter().filter(|param| deaths.unread.contains(param)) {
            self.release(param);
        }
        self.evict_surplus();
        // A switch of fibers leaves the poll's limit alone, since another thread may be arming it.
        let polls = block == Function::ENTRY
            && !self.lowering.module.may_be_on_fiber()
            && data.insts.first().is_some_and(|inst| matches!(inst.op, Op::Poll));
        if polls {
            self.checking_stack.clear();
            self.check_stack_and_poll();
        } else if self.checking_stack.contains(block) {
            self.check_stack();
        }
        if block == Function::ENTRY {
            self.count_block(block);
        }
        if block == Function::ENTRY && self.lowering.module.shares_vm && self.checks_claims() {
            for &param in data.params.iter().filter(|param| !deaths.unread.contains(param)) {
                self.begin(self.function.origin, std::iter::once(param));
                let object = self.get(param);
                self.claim_sealed(param, object);
            }
        }
        let end = data.insts.len() - usize::from(self.branches.tests_class(block));
        for (index, inst) in data.insts[..end].iter().enumerate().skip(usize::from(polls)) {
            self.effects = inst.op.effects();
            self.begin(inst.origin, inst.op.operands());
            self.dying = std::mem::take(&mut deaths.last_reads[index]);
            let result = self.instruction(inst, &data.insts[index + 1..]);
            self.release_dying();
            if let Some((variable, value)) = inst.result.zip(result)
                && !deaths.unread.contains(&variable)
            {
                self.define(variable, value);
                if matches!(inst.op, Op::Load { .. } | Op::Call(_)) {
                    self.claim_sealed(variable, value);
                }
            }
            self.probe += usize::from(ProbeKind::of(inst, self.function).is_some());
        }
        self.terminator(block);
    }

    /// Reloads the operands here, where the loads dominate whatever blocks the instruction adds.
    fn begin(&mut self, origin: Origin, operands: impl Iterator<Item = Value>) {
        self.origin = origin;
        let location = self.marks.instruction(origin);
        self.clif.set_srcloc(location);
        for operand in operands {
            self.reload(self.lifetimes.first_name(operand));
        }
    }

    /// Gives the result, unless it is another name for an operand. `rest` is the rest of the block.
    fn instruction(&mut self, inst: &Inst, rest: &[Inst]) -> Option<clif::Value> {
        let (function, checks) = (self.function, inst.checks);
        let result_type = || function.ty(inst.result.expect("this operation gives a value"));
        match inst.op {
            Op::Copy(_) => {}
            Op::Unary(op, value) => return Some(self.unary(op, value)),
            Op::Binary(op, left, right)
                if let Some((result, _)) = self.with_overflow(op, [left, right]) =>
            {
                return Some(result);
            }
            Op::Overflows(op, left, right) => {
                return self
                    .with_overflow(op.plain(), [left, right])
                    .map(|(_, overflowed)| overflowed);
            }
            Op::Fma(operands) => {
                let [x, y, z] = operands.map(|value| self.get(value));
                return Some(self.clif.ins().fma(x, y, z));
            }
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right)
                if inst.result.is_some_and(|next| self.branches.is_carried(next))
                    && function.integer(right).is_some() =>
            {
                let next = self.binary(op, left, right);
                return Some(self.clif.opaque(next));
            }
            Op::Binary(op, left, right) => return Some(self.binary(op, left, right)),
            Op::Compare(op, left, right) => return Some(self.compare(op, left, right)),
            Op::Select { condition, yes, no } => {
                let [condition, yes, no] = [condition, yes, no].map(|value| self.get(value));
                return Some(self.clif.ins().select(condition, yes, no));
            }
            Op::Convert(how, value) => return Some(self.convert(how, value, result_type())),
            Op::New { .. } => return Some(self.allocate(inst, rest)),
            Op::Load { place, atomic } => return Some(self.load(place, atomic, checks)),
            Op::Store { place, value, atomic } => self.store(place, value, atomic, checks),
            Op::Cas { place, expected, new } => {
                return Some(self.cas(place, expected, new, checks));
            }
            Op::ArrayCopy { source, from, target, to, count } => {
                self.arraycopy([source, target], [from, to, count], checks);
            }
            Op::Is(value, ty) => return Some(self.is(value, ty, checks)),
            Op::Cast { value, checked } => self.cast(value, result_type(), checked, checks),
            Op::Pack { value, may_box } => return Some(self.pack(value, may_box)),
            Op::Holds(value, ty) => return Some(self.holds(value, ty)),
            Op::Unpack { value, checked } => {
                return Some(self.unpack(value, result_type(), checked));
            }
            Op::CompareAny(op, left, right) => return Some(self.compare_any(op, left, right)),
            Op::CallLeaf { leaf, ref args } => return self.call_leaf(leaf, args),
            Op::Call(ref call) => return self.call(call, checks),
            Op::Spawn { runner, function, ref args } => {
                return Some(self.spawn(runner, function, args));
            }
            Op::Print { ref values, style } => self.print(values, style),
            Op::Query(query) => return Some(self.query(query)),
            Op::Intrinsic(intrinsic) => return self.intrinsic(intrinsic, checks),
            Op::Poll => self.poll(),
            Op::Remember(object) => self.remember(object, checks),
            Op::RememberRange { array, from, count } if checks.has_barrier() => {
                self.count_execution();
                let range = [self.get(array), self.get_word(from), self.get_word(count)];
                self.range_barrier(range, checks);
            }
            Op::RememberRange { .. } => {}
        }
        None
    }

    fn is_reference(&self, value: Value) -> bool {
        self.function.ty(value).is_reference()
    }

    /// Whether its word may be an immediate, which must not be taken for an address.
    fn is_any(&self, value: Value) -> bool {
        self.function.ty(value) == Type::ANY
    }

    /// A reference that this gives is good only until the next safepoint.
    fn get(&mut self, value: Value) -> clif::Value {
        let value = self.lifetimes.first_name(value);
        match self.function.constant(value) {
            Some(constant @ Constant::Float(1..))
                if self.loop_depth > 0 && !self.clif.is_cold() =>
            {
                let float = self.constant(constant, machine_type(self.function.ty(value)));
                self.clif.opaque(float)
            }
            Some(constant) => self.constant(constant, machine_type(self.function.ty(value))),
            None if self.is_reference(value) => self.reference(value),
            None => self.numbers[value].expect("a definition dominates its uses"),
        }
    }

    /// An index, length or count of any width, as a signed word.
    fn get_word(&mut self, value: Value) -> clif::Value {
        let value = self.get(value);
        self.clif.pack(value)
    }

    fn define(&mut self, variable: Value, value: clif::Value) {
        if self.is_reference(variable) {
            self.define_reference(variable, value);
        } else {
            self.numbers[variable] = Some(value);
        }
    }

    fn constant(&mut self, constant: Constant, ty: clif::Type) -> clif::Value {
        match constant {
            Constant::Integer(integer) => self.clif.ins().iconst(ty, integer),
            Constant::Float(bits) if ty == types::F32 => {
                self.clif.ins().f32const(f32::from_bits(bits as u32))
            }
            Constant::Float(bits) => self.clif.ins().f64const(f64::from_bits(bits)),
            Constant::Null => self.clif.word(0),
            Constant::String(string) => {
                let immortals = self.clif.read_once(context_field!(immortals));
                self.clif
                    .ins()
                    .iadd_imm_s(immortals, self.lowering.layout.string(string).offset as i64)
            }
        }
    }

    /// A failure costs far more than a call does, and a call is far less to compile.
    fn fast_path(&self, wanted: FastPath) -> FastPath {
        if self.is_failing { FastPath::Call } else { wanted }
    }

    /// Whether the code tests what the passes took for true.
    fn checks_claims(&self) -> bool {
        self.lowering.options.check_claims
    }

    /// The object that an instruction reaches into, after its null check.
    fn target(&mut self, object: Value, checks: Checks) -> clif::Value {
        let object = self.get(object);
        self.check_not_null(object, checks.contains(Checks::NULL_TARGET));
        object
    }
}
