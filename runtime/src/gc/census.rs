//! Counts the reachable objects of each class, and finds the path that holds most of them.
//!
//! Objects that were found through the same fields of the same classes share a *trail*. The trails
//! form a tree, which stays small because a list or a long path shares its trails through gaps.

use std::collections::BTreeMap;
use std::io;

use rustc_hash::FxHashMap;

use super::walk::{Visitor, Walk, WeakPolicy};
use crate::abi::ClassId;
use crate::findings::{Anchor, Census, Link, Population, Step};
use crate::heap::{Heap, Object};

/// Beyond so many steps, a path keeps only its last.
const MOST_STEPS: usize = 16;
/// Beyond so many trails, a new path keeps only its anchor and its last step.
const MOST_TRAILS: usize = 1 << 17;

type TrailId = u32;

struct Trail {
    /// `None` for an anchor's own.
    last: Option<(TrailId, Step)>,
    /// That of its anchor, with the anchor's index.
    first: (TrailId, usize),
    length: usize,
    objects: u64,
    bytes: u64,
}

struct Trails<'h> {
    heap: &'h Heap,
    all: Vec<Trail>,
    extensions: FxHashMap<(TrailId, Step), TrailId>,
}

/// An object counts for the first of the anchors that leads to it.
pub fn census(heap: &Heap, anchors: &[(Anchor, Object)]) -> io::Result<Census> {
    let trails = Trails { heap, all: Vec::new(), extensions: FxHashMap::default() };
    let mut walk = Walk::new(heap, WeakPolicy::KeepNoKey, trails)?;
    let mut previous = None::<(&Anchor, TrailId)>;
    for (index, (anchor, object)) in anchors.iter().enumerate() {
        if !walk.has_seen(*object) {
            let same = previous.filter(|(before, _)| is_alike(before, anchor));
            let (_, trail) =
                *previous.insert(same.unwrap_or_else(|| (anchor, walk.visitor.start(index))));
            walk.from(*object, trail);
        }
    }
    Ok(walk.visitor.by_class(anchors))
}

/// So the frames of a recursion share their trails, and so do all handles.
fn is_alike(first: &Anchor, second: &Anchor) -> bool {
    match (first, second) {
        (Anchor::Frame { call: first, .. }, Anchor::Frame { call: second, .. }) => {
            first.return_addresses == second.return_addresses
        }
        _ => matches!((first, second), (Anchor::Handle, Anchor::Handle)),
    }
}

impl Trails<'_> {
    fn start(&mut self, anchor: usize) -> TrailId {
        let id = self.all.len() as TrailId;
        self.all.push(Trail { last: None, first: (id, anchor), length: 0, objects: 0, bytes: 0 });
        id
    }

    fn extend(&mut self, id: TrailId, mut step: Step) -> TrailId {
        let trail = &self.all[id as usize];
        let is_link_of_list = |step: &Step| step.from.is_some_and(|(class, _)| class == step.to);
        let mut base = id;
        if let Some((before, last)) = trail.last
            && (trail.length > MOST_STEPS || (is_link_of_list(&last) && is_link_of_list(&step)))
        {
            (base, step.follows_gap) = (before, true);
        }
        if let Some(&known) = self.extensions.get(&(base, step)) {
            return known;
        }
        let first = trail.first;
        if self.all.len() >= MOST_TRAILS && base != first.0 {
            (base, step.follows_gap) = (first.0, true);
        }
        *self.extensions.entry((base, step)).or_insert_with(|| {
            let length = self.all[base as usize].length + 1;
            self.all.push(Trail { last: Some((base, step)), first, length, objects: 0, bytes: 0 });
            self.all.len() as TrailId - 1
        })
    }

    fn by_class(&self, anchors: &[(Anchor, Object)]) -> Census {
        let mut trails = BTreeMap::<ClassId, Vec<&Trail>>::new();
        for trail in self.all.iter().filter(|trail| trail.objects != 0) {
            trail.last.iter().for_each(|(_, step)| trails.entry(step.to).or_default().push(trail));
        }
        let population = |(class, trails): (_, Vec<&Trail>)| {
            let most = *trails.iter().rev().max_by_key(|it| it.bytes).expect("there is one");
            let backwards = std::iter::successors(most.last, |&(id, _)| self.all[id as usize].last);
            let mut steps: Vec<_> = backwards.map(|(_, step)| step).collect();
            steps.reverse();
            Population {
                class,
                objects: trails.iter().map(|trail| trail.objects).sum(),
                bytes: trails.iter().map(|trail| trail.bytes).sum(),
                anchor: anchors[most.first.1].0.clone(),
                steps,
                bytes_by_path: most.bytes,
            }
        };
        trails.into_iter().map(population).collect()
    }
}

impl Visitor for Trails<'_> {
    type Path = TrailId;

    fn visit(&mut self, path: TrailId, from: Option<(Object, Link)>, to: Object) -> TrailId {
        let from = from.map(|(holder, link)| match link {
            Link::Element(_) => (holder.class(), Link::Element(0)),
            _ => (holder.class(), link),
        });
        let id = self.extend(path, Step { from, to: to.class(), follows_gap: false });
        let (trail, bytes) = (&mut self.all[id as usize], self.heap.allocated_bytes(to));
        trail.objects += u64::from(bytes != 0);
        trail.bytes += bytes as u64;
        id
    }
}
