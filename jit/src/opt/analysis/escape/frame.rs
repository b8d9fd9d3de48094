//! Evicts the objects that do not escape but do not fit the frame either: those that are too large,
//! too many, or still in use when their slot is needed again.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Object;
use super::graph::PointsToGraph;
use crate::ir::{Block, Module, ObjectSizes, Op, Placement, Value};
use crate::opt::analysis::{Body, Dominators, Fact, Liveness, Loops, Point, Step, failing_blocks};

/// Room for a header, a length and 64 words.
const MAX_OBJECT_BYTES: u64 = 528;

const MAX_FRAME_BYTES: u64 = 4096;

/// What larger primitive arrays may take besides, in a function that is not recursive. No pause reads
/// them, and in a frame they stay in the cache.
const LONG_ARRAY_BYTES: u64 = 8208;

/// Only the last so many functions of a chain of calls get that room, which bounds what they add to a stack.
const MAX_HEIGHT: u32 = 256;
const MAX_HEIGHT_WITH_FIBERS: u32 = 32;

/// A recursive function pays for its objects at every level. It gets a few bytes for each of its
/// instructions, within these bounds, so that they stay in proportion to the rest of its frame.
const RECURSIVE_FRAME_BYTES: (u64, u64) = (64, 512);
const RECURSIVE_BYTES_PER_INSTRUCTION: u64 = 2;

/// How many values and objects the test for reuse may look at, for each instruction.
const STEPS_PER_INSTRUCTION: usize = 256;

struct StackCandidate {
    point: Point,
    bytes: u64,
}

/// Whether a function is near enough to the leaves to get room for long arrays. `height` is the
/// length of the longest chain of calls that starts with a function.
pub fn is_low(height: u32, module: &Module) -> bool {
    height <= if module.may_be_on_fiber() { MAX_HEIGHT_WITH_FIBERS } else { MAX_HEIGHT }
}

pub fn fit(
    graph: &mut PointsToGraph,
    body: &Body,
    sizes: &ObjectSizes,
    recursive: bool,
    is_low: bool,
) {
    let step = |point: Point, fact| Step::new(point.origin(body.function), fact);
    let stays = |graph: &PointsToGraph, point| graph.escape_of(Object::Local(point)).is_none();
    let limit = frame_limit(body, recursive);
    let object_limit = limit.min(MAX_OBJECT_BYTES);

    let failing = LazyCell::new(|| failing_blocks(body.function, body.flow));
    let mut candidates = Vec::new();
    for (point, inst) in Point::all(body.function) {
        let Op::New { placement, .. } = inst.op else { continue };
        let is_primitive = inst.result.is_some_and(|it| body.function.ty(it).is_primitive_array());
        let has_more_room = is_primitive && !recursive && is_low;
        let object_limit = if has_more_room { LONG_ARRAY_BYTES } else { object_limit };
        match sizes.of_allocation(body.function, inst) {
            _ if placement == Placement::Immortal => {
                graph.evict(point, step(point, Fact::AllocatedImmortal));
            }
            Some(bytes) if bytes <= object_limit => {
                candidates.push(StackCandidate { point, bytes })
            }
            Some(bytes) => {
                graph.evict(point, step(point, Fact::TooLarge { bytes, limit: object_limit }));
            }
            None if has_more_room && !failing.contains(point.block) => {
                candidates.push(StackCandidate { point, bytes: ObjectSizes::SMALL_ARRAY });
            }
            None => graph.evict(point, step(point, Fact::VariableSize)),
        }
    }
    candidates.retain(|candidate| stays(graph, candidate.point));
    if candidates.is_empty() {
        return;
    }

    let mut reuse = Reuse::new(body);
    for &StackCandidate { point, .. } in &candidates {
        if stays(graph, point)
            && let Err(fact) = reuse.check(graph, point)
        {
            graph.evict(point, step(point, fact));
        }
    }

    // The deepest loops gain the most.
    candidates.sort_by_key(|found| (Reverse(reuse.loops.depth(found.point.block)), found.bytes));
    let mut rooms = [(limit, limit), (LONG_ARRAY_BYTES, LONG_ARRAY_BYTES)];
    for StackCandidate { point, bytes } in candidates {
        if stays(graph, point) {
            let &mut (ref mut room, limit) = &mut rooms[usize::from(bytes > object_limit)];
            match room.checked_sub(bytes) {
                Some(left) => *room = left,
                None => graph.evict(point, step(point, Fact::FrameFull { limit })),
            }
        }
    }
}

fn frame_limit(body: &Body, recursive: bool) -> u64 {
    if !recursive {
        return MAX_FRAME_BYTES;
    }
    let (least, most) = RECURSIVE_FRAME_BYTES;
    (RECURSIVE_BYTES_PER_INSTRUCTION * body.size() as u64).clamp(least, most)
}

/// The local objects that live values lead to, each with one such value.
type Reachable = FxHashMap<Point, Value>;

/// Tests whether the object of a `new` is dead by the time that the `new` runs again.
///
/// An object that is unreachable once stays so. It is therefore enough to find one point on every
/// cycle through the `new` at which no live value leads to it. The `new` itself is such a point. So
/// is the head of its loop, where the objects of one iteration that hold each other are all dead.
struct Reuse<'b> {
    body: &'b Body<'b>,
    loops: Loops,
    liveness: Option<Liveness>,
    at_headers: FxHashMap<Block, Reachable>,
    budget: usize,
}

impl<'b> Reuse<'b> {
    fn new(body: &'b Body) -> Self {
        let dominators = Dominators::new(body.function, body.flow);
        Self {
            body,
            loops: Loops::new(body.function, body.flow, &dominators),
            liveness: None,
            at_headers: FxHashMap::default(),
            budget: STEPS_PER_INSTRUCTION * body.size(),
        }
    }

    fn check(&mut self, graph: &PointsToGraph, local: Point) -> Result<(), Fact> {
        if !self.loops.repeats(local.block) {
            return Ok(());
        }
        if let Some(header) = self.loops.innermost(local.block)
            && self.loops.are_reducible()
        {
            if !self.at_headers.contains_key(&header) {
                let reachable = self.reachable_at(graph, Point::start(header))?;
                self.at_headers.insert(header, reachable);
            }
            if !self.at_headers[&header].contains_key(&local) {
                return Ok(());
            }
        }
        let holder = self.reachable_at(graph, local)?.get(&local).copied();
        let name = holder.and_then(|holder| self.body.function.variable_name(holder));
        name.map_or(Ok(()), |name| Err(Fact::StillReachable(name.into())))
    }

    fn reachable_at(&mut self, graph: &PointsToGraph, point: Point) -> Result<Reachable, Fact> {
        let mut reachable = Reachable::default();
        for value in self.live_at(point)? {
            let mut pending: Vec<_> = graph.locals_of(value).collect();
            while let Some(local) = pending.pop() {
                self.spend(1)?;
                if let Entry::Vacant(entry) = reachable.entry(local) {
                    entry.insert(value);
                    pending.extend(graph.locals_held_by(local));
                }
            }
        }
        Ok(reachable)
    }

    fn live_at(&mut self, point: Point) -> Result<BTreeSet<Value>, Fact> {
        let function = self.body.function;
        let block = &function.blocks[point.block];
        let later = &block.insts[point.index..];
        self.spend(later.len() + 1)?;
        let Body { flow, definitions, .. } = self.body;
        let liveness =
            self.liveness.get_or_insert_with(|| Liveness::new(function, flow, definitions));
        let mut live: BTreeSet<_> = liveness.live_out(point.block).collect();
        live.extend(block.terminator.exit.operands());
        for inst in later.iter().rev() {
            if let Some(result) = inst.result {
                live.remove(&result);
            }
            live.extend(inst.op.operands());
        }
        self.spend(live.len())?;
        Ok(live)
    }

    fn spend(&mut self, steps: usize) -> Result<(), Fact> {
        let left = self.budget.checked_sub(steps);
        self.budget = left.unwrap_or(0);
        left.map(drop).ok_or(Fact::OutOfBudget)
    }
}
