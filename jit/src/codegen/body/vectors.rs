//! The vector form of a counted loop, on the way into it.
//!
//! It takes chunks of several vectors, and then single ones, and always leaves the loop itself at least
//! one turn. Each step is done for a whole chunk before the next. So it is skipped if an access lies
//! less than a chunk ahead of one that comes earlier in the turn, and either is a store.
//!
//! It holds addresses inside arrays, which is sound because it has no safepoint.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use rustc_hash::FxHashMap;
use unbar_runtime::abi::{Claim, header};

use super::Body;
use crate::codegen::clif::{Region, machine_type};
use crate::ir::{BinaryOp, Block, CompareOp, Few, Value};
use crate::opt::analysis::CountedLoop;
use crate::opt::analysis::lanes::{Access, LaneOp, Lanes};

const VECTOR_BYTES: u32 = 16;
/// A large chunk has this many vectors. In a loop with more steps than the limit below, they would
/// not all have registers.
const LARGE_CHUNK: u32 = 4;
const MAX_STEPS_OF_LARGE_CHUNK: usize = 8;

/// What all the chunks of one loop share.
struct VectorPlan<'p> {
    lanes: &'p Lanes,
    /// For each step, the address of its element in the first turn.
    starts: Vec<Option<clif::Value>>,
    /// How many turns the vectors may take.
    turns: clif::Value,
}

impl Body<'_, '_> {
    /// Gives the header's arguments for the turns that are left.
    pub(super) fn run_in_vectors(
        &mut self,
        header: Block,
        mut args: Vec<clif::Value>,
    ) -> Vec<clif::Value> {
        let Some((counted, lanes)) = self.lifetimes.lanes(header) else { return args };
        let plan = self.plan(counted, lanes, &args);
        let mut state = vec![self.clif.word(0)];
        state.extend(lanes.sums.iter().map(|sum| args[sum.param]));
        let (end, lane_count) = (self.clif.create_block(), i64::from(VECTOR_BYTES / lanes.size));
        let too_few = self.clif.ins().icmp_imm_s(IntCC::SignedLessThan, plan.turns, lane_count);
        self.leave_with(too_few, end, &state);
        if lanes.steps.len() <= MAX_STEPS_OF_LARGE_CHUNK {
            state = self.chunks(&plan, LARGE_CHUNK, &state);
        }
        state = self.chunks(&plan, 1, &state);
        self.clif.ins().jump(end, &arguments(&state));
        state = self.open(end, &state, self.clif.is_cold());
        for &index in &lanes.counters {
            args[index] = self.clif.ins().iadd(args[index], state[0]);
        }
        lanes.sums.iter().zip(&state[1..]).for_each(|(sum, &total)| args[sum.param] = total);
        args
    }

    fn plan<'p>(
        &mut self,
        counted: &CountedLoop,
        lanes: &'p Lanes,
        args: &[clif::Value],
    ) -> VectorPlan<'p> {
        let (first, stop) = (args[counted.counter], self.get(counted.stop));
        // A loop that tests at its bottom may start at its stop, or beyond.
        let second = self.clif.ins().iadd_imm_s(first, 1);
        let end = self.clif.ins().smax(stop, second);
        let turns = self.clif.ins().isub(end, second);
        let start =
            |step: &LaneOp| step.access().map(|access| self.first_address(access, args, turns));
        VectorPlan { lanes, starts: lanes.steps.iter().map(start).collect(), turns }
    }

    fn first_address(
        &mut self,
        access: &Access,
        args: &[clif::Value],
        turns: clif::Value,
    ) -> clif::Value {
        let (array, mut index) = (self.get(access.array), args[access.counter]);
        for &addend in &access.addends {
            let addend = self.get(addend);
            index = self.clif.ins().iadd(index, addend);
        }
        self.claim(Claim::IndexInBounds, |body| {
            let (last, length) = (body.clif.ins().iadd(index, turns), body.length(array));
            let furthest = body.clif.ins().umax(index, last);
            body.clif.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, furthest, length)
        });
        let bytes = self.scale(index, self.element_type(access.array));
        let address = self.clif.ins().iadd(array, bytes);
        self.clif.opaque(address)
    }

    /// The state is the number of turns done, and then each sum. Gives it as it is afterwards.
    fn chunks(
        &mut self,
        plan: &VectorPlan,
        vectors: u32,
        state: &[clif::Value],
    ) -> Vec<clif::Value> {
        let cold = self.clif.is_cold();
        let [round, finish, done] = self.clif.create_blocks();
        let chunk = i64::from(vectors * VECTOR_BYTES / plan.lanes.size);
        let last = self.clif.ins().iadd_imm_s(plan.turns, -chunk);
        let last = self.clif.opaque(last);
        let too_few = self.clif.ins().icmp(IntCC::SignedGreaterThan, state[0], last);
        self.leave_with(too_few, done, state);
        self.leave_if_overlapping(plan, vectors * VECTOR_BYTES, done, state);
        let mut first = vec![state[0]];
        for (sum, &so_far) in plan.lanes.sums.iter().zip(&state[1..]) {
            let ty = self.clif.type_of(so_far);
            let cancels = matches!(sum.op, BinaryOp::Add | BinaryOp::Xor);
            let neutral = if cancels { self.clif.ins().iconst(ty, 0) } else { so_far };
            first.push(self.clif.ins().splat(vector_of(ty), neutral));
        }
        self.clif.ins().jump(round, &arguments(&first));

        let mut now = self.open(round, &first, cold);
        let results = self.chunk(plan, vectors, now[0], done);
        for (sum, partial) in plan.lanes.sums.iter().zip(&mut now[1..]) {
            let addends = results[&sum.addend].iter().copied();
            let addend = addends.reduce(|one, other| self.arithmetic(sum.op, one, other));
            *partial = self.arithmetic(sum.op, *partial, addend.expect("a chunk has a vector"));
        }
        let next = self.clif.ins().iadd_imm_s(now[0], chunk);
        now[0] = self.clif.opaque(next);
        let more = self.clif.ins().icmp(IntCC::SignedLessThanOrEqual, now[0], last);
        self.clif.ins().brif(more, round, &arguments(&now), finish, &[]);

        self.clif.enter(finish, cold);
        for (index, sum) in plan.lanes.sums.iter().enumerate() {
            let (partial, mut total) = (now[1 + index], state[1 + index]);
            for lane in 0..self.clif.type_of(partial).lane_count() {
                let part = self.clif.ins().extractlane(partial, lane as u8);
                total = self.arithmetic(sum.op, total, part);
            }
            now[1 + index] = total;
        }
        self.clif.ins().jump(done, &arguments(&now));
        self.open(done, state, cold)
    }

    fn leave_if_overlapping(
        &mut self,
        plan: &VectorPlan,
        bytes: u32,
        done: clif::Block,
        state: &[clif::Value],
    ) {
        #[cfg(test)]
        if crate::opt::passes::planted::is_active(crate::opt::passes::planted::Flaw::NeverOverlaps)
        {
            return;
        }
        let accesses =
            || plan.lanes.steps.iter().zip(&plan.starts).filter_map(|(it, at)| Some((it, (*at)?)));
        for (index, (later, to)) in accesses().enumerate() {
            for (earlier, from) in accesses().take(index) {
                if [earlier, later].iter().any(|step| matches!(step, LaneOp::Store(..))) {
                    let distance = self.clif.ins().isub(to, from);
                    let ahead = self.clif.ins().iadd_imm_s(distance, -1);
                    let overlaps = self.clif.ins().icmp_imm_s(
                        IntCC::UnsignedLessThan,
                        ahead,
                        i64::from(bytes) - 1,
                    );
                    self.leave_with(overlaps, done, state);
                }
            }
        }
    }

    /// Gives the vectors of each value that the steps compute. Only a search leaves for `done`.
    fn chunk(
        &mut self,
        plan: &VectorPlan,
        vectors: u32,
        turn: clif::Value,
        done: clif::Block,
    ) -> FxHashMap<Value, Few<clif::Value>> {
        let mut results = FxHashMap::<Value, Few<clif::Value>>::default();
        let flags = self.clif.unaligned_flags(Region::Elements);
        let bytes = self.clif.ins().ishl_imm_u(turn, i64::from(plan.lanes.size.ilog2()));
        for (step, start) in plan.lanes.steps.iter().zip(&plan.starts) {
            let base = start.map(|start| self.clif.ins().iadd(start, bytes));
            let place = |part: usize| {
                let offset = header::ELEMENTS_OFFSET + part as u32 * VECTOR_BYTES;
                (base.expect("the step is an access"), offset as i32)
            };
            let operand = |body: &mut Self, value: Value, part: usize| match results.get(&value) {
                Some(parts) => parts[part],
                None => {
                    let scalar = body.get(value);
                    let ty = vector_of(body.clif.type_of(scalar));
                    body.clif.ins().splat(ty, scalar)
                }
            };
            let part = |part: usize| match *step {
                LaneOp::Load(result, _) => {
                    let (ty, (base, offset)) =
                        (machine_type(self.function.ty(result)), place(part));
                    Some(self.clif.ins().load(vector_of(ty), flags, base, offset))
                }
                LaneOp::Store(_, value) => {
                    let (value, (base, offset)) = (operand(self, value, part), place(part));
                    self.clif.ins().store(flags, value, base, offset);
                    None
                }
                LaneOp::Unary(_, op, x) => {
                    let x = operand(self, x, part);
                    Some(self.lanewise_unary(op, x))
                }
                LaneOp::Binary(_, op, x, y) => {
                    let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr);
                    let y = if is_shift { self.get(y) } else { operand(self, y, part) };
                    let x = operand(self, x, part);
                    Some(self.arithmetic(op, x, y))
                }
                LaneOp::Leave(op, operands, outcome) => {
                    let [x, y] = operands.map(|value| operand(self, value, part));
                    Some(self.staying_lanes(op, x, y, outcome))
                }
            };
            let parts: Few<_> = (0..vectors as usize).filter_map(part).collect();
            match *step {
                LaneOp::Load(result, _)
                | LaneOp::Unary(result, ..)
                | LaneOp::Binary(result, ..) => {
                    results.insert(result, parts);
                }
                LaneOp::Store(..) => {}
                LaneOp::Leave(..) => {
                    let stay =
                        parts.into_iter().reduce(|one, other| self.clif.ins().band(one, other));
                    let all_stay = self.clif.ins().vall_true(stay.expect("a chunk has a vector"));
                    let leaves = self.clif.is_zero(all_stay);
                    self.leave_with(leaves, done, &[turn]);
                }
            }
        }
        results
    }

    /// A mask of the lanes in which the comparison does not have that outcome.
    fn staying_lanes(
        &mut self,
        op: CompareOp,
        x: clif::Value,
        y: clif::Value,
        outcome: bool,
    ) -> clif::Value {
        if !outcome {
            self.comparison(op, x, y)
        } else if self.clif.type_of(x).lane_type().is_float() {
            let leaving = self.comparison(op, x, y);
            self.clif.ins().bnot(leaving)
        } else {
            self.comparison(op.negated(), x, y)
        }
    }

    fn leave_with(&mut self, condition: clif::Value, block: clif::Block, args: &[clif::Value]) {
        self.clif.leave_with(condition, block, &arguments(args));
    }

    /// Goes on in `block`, and gives it parameters of the types of those values.
    fn open(&mut self, block: clif::Block, like: &[clif::Value], cold: bool) -> Vec<clif::Value> {
        let types: Vec<_> = like.iter().map(|&value| self.clif.type_of(value)).collect();
        let params = types.into_iter().map(|ty| self.clif.append_block_param(block, ty)).collect();
        self.clif.enter(block, cold);
        params
    }
}

fn vector_of(lane: clif::Type) -> clif::Type {
    lane.by(VECTOR_BYTES / lane.bytes()).expect("each number fills a vector evenly")
}

fn arguments(values: &[clif::Value]) -> Vec<BlockArg> {
    values.iter().copied().map(BlockArg::from).collect()
}
