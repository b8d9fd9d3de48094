//! Copies the shape of all that is reachable, so that it can be written out after the pause.

use std::io;

use super::walk::{Walk, WeakPolicy, as_weak, link_of};
use crate::findings::{Anchor, Graph, GraphObject, Link};
use crate::heap::{Heap, Object, Slot};

pub fn graph(heap: &Heap, anchors: &[(Anchor, Object)]) -> io::Result<Graph> {
    let mut all = Vec::new();
    let mut walk = Walk::new(heap, WeakPolicy::KeepNoKey, |object| all.push(object))?;
    anchors.iter().for_each(|&(_, object)| walk.from(object, ()));
    drop(walk);
    if u32::try_from(all.len()).is_err() {
        return Err(io::Error::other(format!("it has over {} objects", u32::MAX)));
    }
    all.sort_unstable_by_key(|object| object.address());
    // Only the parts of a `Weak` can be missing.
    let index = |object: Object| {
        all.binary_search_by_key(&object.address(), |it| it.address()).ok().map(|it| it as u32)
    };

    let mut graph = Graph { objects: Vec::with_capacity(all.len()), ..Graph::default() };
    for &object in &all {
        let before = graph.links.len();
        let mut add = |link, slot: Slot| {
            graph.links.extend(slot.load().and_then(index).map(|to| (link, to)));
        };
        heap.classes.for_each_slot(object, |slot| add(link_of(heap, object, slot), slot));
        if let Some(weak) =
            as_weak(heap, object).filter(|it| it.key().load().and_then(index).is_some())
        {
            add(Link::WeakKey, weak.key());
            add(Link::WeakValue, weak.value());
        }
        graph.objects.push(GraphObject {
            class: object.class(),
            link_count: (graph.links.len() - before) as u32,
            bytes: heap.allocated_bytes(object) as u64,
        });
    }
    let anchored = |(anchor, object): &(Anchor, _)| Some((anchor.clone(), index(*object)?));
    Ok(Graph { anchors: anchors.iter().filter_map(anchored).collect(), ..graph })
}
