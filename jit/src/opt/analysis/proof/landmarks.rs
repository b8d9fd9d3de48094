//! An index of the places in one function where a property begins or ends.

use std::collections::BTreeMap;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::{Landmark, Position, Property};
use crate::ir::Value;
use crate::opt::analysis::{Body, CallEffects, Fact, Incoming, Point};

#[derive(Default)]
pub struct Landmarks {
    marked: EntitySet<Value>,
    after: BTreeMap<(Value, Point), Fact>,
    on_edges: FxHashMap<(Value, Incoming), Fact>,
    safepoints: BTreeMap<Point, Fact>,
}

impl Landmarks {
    pub fn new<P: Property>(property: &P, body: &Body, effects: &CallEffects) -> Self {
        let mut index = Self::default();
        for Landmark { value, position, fact } in property.landmarks(body) {
            let value = body.definitions.root(value);
            index.marked.insert(value);
            match position {
                Position::After(point) => index.after.insert((value, point), fact),
                Position::Edge(incoming) => index.on_edges.insert((value, incoming), fact),
            };
        }
        if P::ENDS_AT_SAFEPOINTS {
            let collecting =
                Point::all(body.function).filter(|(_, inst)| effects.can_collect(&inst.op));
            index.safepoints.extend(collecting.map(|(at, inst)| (at, Fact::collects(&inst.op))));
            for (block, data) in body.function.blocks.iter() {
                let call = data.terminator.exit.call();
                if call.is_some_and(|call| effects.call_can_collect(call.callee)) {
                    let point = Point::terminator(body.function, block);
                    index.safepoints.insert(point, Fact::CallCollects);
                }
            }
        }
        index
    }

    /// Whether anything can make a difference to `value` after its definition.
    pub fn concern(&self, value: Value) -> bool {
        self.marked.contains(value) || !self.safepoints.is_empty()
    }

    /// The last landmark of `value` before `point`, in the same block.
    pub fn before(&self, value: Value, point: Point) -> Option<(Point, Fact)> {
        let mut earlier = self.after.range((value, Point::start(point.block))..(value, point));
        earlier.next_back().map(|(&(_, at), fact)| (at, fact.clone()))
    }

    pub fn on_edge(&self, value: Value, incoming: Incoming) -> Option<Fact> {
        self.on_edges.get(&(value, incoming)).cloned()
    }

    /// The last safepoint before `point` in the same block, if safepoints end the property.
    pub fn safepoint_before(&self, point: Point) -> Option<(Point, Fact)> {
        let mut earlier = self.safepoints.range(Point::start(point.block)..point);
        earlier.next_back().map(|(&at, fact)| (at, fact.clone()))
    }
}
