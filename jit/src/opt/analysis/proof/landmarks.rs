//! An index of the places in one function where a property begins (gen) or ends (kill).

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::{Landmark, Position, Property};
use crate::ir::{Block, Value};
use crate::opt::analysis::{Body, CallEffects, Fact, Incoming, Lists, Point};

pub struct Landmarks {
    marked: EntitySet<Value>,
    /// The landmarks of each value, in rising order. The numbers are indexes into `facts`.
    after: Lists<Value, (Point, usize)>,
    on_edges: FxHashMap<(Value, Incoming), Fact>,
    /// The safepoints of each block, in rising order.
    safepoints: Lists<Block, (Point, usize)>,
    has_safepoints: bool,
    facts: Vec<Fact>,
}

impl Landmarks {
    pub fn new<P: Property>(property: &P, body: &Body, effects: &CallEffects) -> Self {
        let (mut marked, mut on_edges) = (EntitySet::new(), FxHashMap::default());
        let (mut after, mut safepoints, mut facts) = (Vec::new(), Vec::new(), Vec::new());
        let mut number = |fact| {
            facts.push(fact);
            facts.len() - 1
        };
        for Landmark { value, position, fact } in property.landmarks(body) {
            let value = body.definitions.root(value);
            marked.insert(value);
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
            marked,
            after: Lists::new(body.function.values.len(), &after),
            on_edges,
            has_safepoints: !safepoints.is_empty(),
            safepoints: Lists::new(body.function.blocks.len(), &safepoints),
            facts,
        }
    }

    /// Whether anything can make a difference to `value` after its definition.
    pub fn concern(&self, value: Value) -> bool {
        self.marked.contains(value) || self.has_safepoints
    }

    /// The last landmark of `value` before `point`, in the same block.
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
