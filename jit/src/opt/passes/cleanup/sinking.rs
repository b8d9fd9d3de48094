//! Moves each `pack` that its own block does not use to the blocks and edges that do.
//!
//! The usual path then keeps only the number. No program can tell two packings of one number apart.
//!
//! ```text
//!   %v = pack %x                        br %more, turn(%x), done
//!   br %more, turn(%x), done          done:
//! done:                                 %v = pack %x
//!   ret %v                              ret %v
//! ```

use rustc_hash::FxHashMap;

use crate::ir::{Block, Edge, Exit, Few, Function, Inst, Op, Value};
use crate::opt::analysis::{FlowCache, Incoming, Loops, Point};

/// More copies would be too much code.
const MAX_PLACES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum UseSite {
    Block(Block),
    /// The use is among the arguments of a branch or a `switch`.
    Edge(Incoming),
}

/// A range barrier covers stores only until the next safepoint, so no box may be added beside one.
pub fn may_add_boxes(function: &Function) -> bool {
    !function.insts().any(|inst| matches!(inst.op, Op::RememberRange { .. }))
}

pub fn sink_packs(function: &mut Function, cache: &mut FlowCache) {
    let is_pack = |(_, inst): &(Point, &Inst)| matches!(inst.op, Op::Pack { .. });
    let packs: Vec<_> =
        Point::all(function).filter(is_pack).map(|(at, it)| (at.block, it.clone())).collect();
    if packs.is_empty() {
        return;
    }
    let (flow, may_box) = (cache.flow(function), may_add_boxes(function));
    let (loops, mut places) = (Loops::find(function, flow), places_of(function, &packs));
    let mut copies = FxHashMap::<_, Vec<Inst>>::default();
    let mut on_edges = Vec::new();
    for (home, pack) in packs {
        let places = pack.result.and_then(|it| places.remove(&it)).unwrap_or_default();
        // No copy may be in a loop that the `pack` was not in.
        let suits = |place: &UseSite| match *place {
            UseSite::Block(block) => block != home && loops.repeats_only_with(block, home),
            UseSite::Edge(way) => loops.repeats_only_with(way.from, home),
        };
        let is_free = may_box || matches!(pack.op, Op::Pack { may_box: false, .. });
        if is_free && places.len() <= MAX_PLACES && places.iter().all(suits) {
            function.blocks[home].insts.retain(|inst| inst.result != pack.result);
            for place in places {
                match place {
                    UseSite::Block(block) => copies.entry(block).or_default().push(pack.clone()),
                    UseSite::Edge(way) => on_edges.push((way, pack.clone())),
                }
            }
        }
    }
    let mut splits = FxHashMap::default();
    for (way, pack) in on_edges {
        let block = *splits.entry(way).or_insert_with(|| way.split(function, "pack"));
        copies.entry(block).or_default().push(pack);
    }
    if !splits.is_empty() {
        cache.forget();
    }
    for block in function.blocks.keys() {
        copies
            .remove(&block)
            .into_iter()
            .flatten()
            .for_each(|pack| add_copy(function, block, pack));
    }
}

/// Where the result of each of `packs` is used.
fn places_of(function: &Function, packs: &[(Block, Inst)]) -> FxHashMap<Value, Few<UseSite>> {
    let results = packs.iter().filter_map(|(_, pack)| pack.result);
    let mut places: FxHashMap<_, _> = results.map(|result| (result, Few::new())).collect();
    let mut note = |value: Value, place: UseSite| {
        if let Some(known) = places.get_mut(&value).filter(|known| known.last() != Some(&place)) {
            known.push(place);
        }
    };
    for (from, data) in function.blocks.iter() {
        let operands = data.insts.iter().flat_map(|inst| inst.op.operands());
        operands.for_each(|value| note(value, UseSite::Block(from)));
        match &data.terminator.exit {
            exit @ (Exit::Branch { .. } | Exit::Switch { .. }) => {
                for (edge, Edge { args, .. }) in exit.edges().into_iter().enumerate() {
                    args.iter().for_each(|&arg| note(arg, UseSite::Edge(Incoming { from, edge })));
                }
            }
            exit => exit.operands().for_each(|value| note(value, UseSite::Block(from))),
        }
    }
    places
}

/// The copy goes first in its block, so that a box does not come between a `new` and the stores
/// into that object.
fn add_copy(function: &mut Function, block: Block, pack: Inst) {
    let written = pack.result.expect("a `pack` has a result");
    let copy = function.add_variable_like(written);
    let data = &mut function.blocks[block];
    let operands = data.insts.iter_mut().flat_map(|inst| inst.op.operands_mut());
    let operands = operands.chain(data.terminator.exit.operands_mut());
    operands.filter(|value| **value == written).for_each(|value| *value = copy);
    data.prepend(Inst { result: Some(copy), ..pack });
}
