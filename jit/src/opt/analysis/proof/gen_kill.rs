//! An index of the places in one function where a property begins (gen) or ends (kill).

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::{GenPoint, Position, Property};
use crate::ir::{Block, Value};
use crate::opt::analysis::{Body, CallEffects, Fact, Incoming, Lists, Point};

pub struct GenKill {
    with_gen_point: EntitySet<Value>,
    /// The gen points of each value, in rising order. The numbers are indexes into `facts`.
    after: Lists<Value, (Point, usize)>,
    on_edges: FxHashMap<(Value, Incoming), Fact>,
    /// The safepoints of each block, in rising order.
    safepoints: Lists<Block, (Point, usize)>,
    has_safepoints: bool,
    facts: Vec<Fact>,
}

impl GenKill {
    pub fn new<P: Property>(property: &P, body: &Body, effects: &CallEffects) -> Self {
        let (mut with_gen_point, mut on_edges) = (EntitySet::new(), FxHashMap::default());
        let (mut after, mut safepoints, mut facts) = (Vec::new(), Vec::new(), Vec::new());
        let mut number = |fact| {
            facts.push(fact);
            facts.len() - 1
        };
        for GenPoint { value, position, fact } in property.gen_points(body) {
            let value = body.definitions.original(value);
            with_gen_point.insert(value);
            match position {
                Position::After(point) => after.push((value, (point, number(fact)))),
                Position::Edge(incoming) => _ = on_edges.insert((value, incoming), fact),
            }
        }
        after.sort_by_key(|&(_, (point, _))| point);
        if P::ENDS_AT_SAFEPOINTS {
            let collecting =
                Point::all(body.function).filter(|(_, inst)| effects.can_collect(&inst.op));
            safepoints.extend(
                collecting.map(|(at, inst)| (at.block, (at, number(Fact::collects(&inst.op))))),
            );
            for (block, data) in body.function.blocks.iter() {
                if effects.exit_can_collect(&data.terminator.exit) {
                    let point = Point::terminator(body.function, block);
                    safepoints.push((block, (point, number(Fact::CallCollects))));
                }
            }
        }
        Self {
            with_gen_point,
            after: Lists::new(body.function.values.len(), &after),
            on_edges,
            has_safepoints: !safepoints.is_empty(),
            safepoints: Lists::new(body.function.blocks.len(), &safepoints),
            facts,
        }
    }

    /// Whether anything can make a difference to `value` after its definition.
    pub fn concerns(&self, value: Value) -> bool {
        self.with_gen_point.contains(value) || self.has_safepoints
    }

    /// The last gen point of `value` before `point`, in the same block.
    pub fn before(&self, value: Value, point: Point) -> Option<(Point, Fact)> {
        self.last_before(&self.after[value], point)
    }

    pub fn on_edge(&self, value: Value, incoming: Incoming) -> Option<Fact> {
        self.on_edges.get(&(value, incoming)).cloned()
    }

    /// The last safepoint before `point` in the same block, if safepoints end the property.
    pub fn safepoint_before(&self, point: Point) -> Option<(Point, Fact)> {
        self.last_before(&self.safepoints[point.block], point)
    }

    fn last_before(&self, places: &[(Point, usize)], point: Point) -> Option<(Point, Fact)> {
        let &(at, fact) = places[..places.partition_point(|&(at, _)| at < point)].last()?;
        (at.block == point.block).then(|| (at, self.facts[fact].clone()))
    }
}
