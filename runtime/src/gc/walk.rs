//! Visits what is reachable while nothing runs, and moves and marks nothing.
//!
//! It goes breadth first, so that each object is found by a short path. When much is pending it goes
//! depth first, so that a wide heap takes no more memory than a deep one.

#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::io;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::abi::BuiltIn;
use crate::findings::Link;
use crate::heap::{Bitmap, Header, Heap, Object, References, Slot, Weak};
use crate::memory::WORD;
use crate::sync::Access;

const MOST_PENDING: usize = 1 << 20;
/// A longer array is scanned in parts of this length.
const ELEMENTS_AT_ONCE: usize = 4096;

/// What a `Weak` leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WeakPolicy {
    /// Its value, if something else leads to its key. That is what a collection keeps.
    KeepNoKey,
    /// Its key and its value. That is what the program can still read.
    KeepAll,
}

/// Hears of each object once, heap or stack.
pub trait Visitor {
    /// What it knows of how an object was found.
    type Path: Copy;

    /// `from` is `None` for an object that a walk starts at.
    fn visit(&mut self, path: Self::Path, from: Option<(Object, Link)>, to: Object) -> Self::Path;
}

/// For a visitor that needs no paths.
impl<F: FnMut(Object)> Visitor for F {
    type Path = ();

    fn visit(&mut self, (): (), _: Option<(Object, Link)>, to: Object) {
        self(to);
    }
}

pub struct Walk<'h, V: Visitor> {
    pub visitor: V,
    heap: &'h Heap,
    weaks: WeakPolicy,
    seen: Bitmap,
    seen_on_stacks: FxHashSet<Object>,
    /// Each with the index of the first element that is left to scan.
    pending: VecDeque<(Object, V::Path, usize)>,
    /// By their keys, which have not been seen.
    waiting: FxHashMap<Object, Vec<(Weak, V::Path)>>,
}

impl<'h, V: Visitor> Walk<'h, V> {
    pub fn new(heap: &'h Heap, weaks: WeakPolicy, visitor: V) -> io::Result<Self> {
        let (seen_on_stacks, pending, waiting) = Default::default();
        let seen = Bitmap::new(heap.span())?;
        Ok(Self { visitor, heap, weaks, seen, seen_on_stacks, pending, waiting })
    }

    /// Visits all that the object leads to, and that has not been seen.
    pub fn from(&mut self, object: Object, path: V::Path) {
        self.reach(path, None, object);
        loop {
            let is_crowded = self.pending.len() > MOST_PENDING;
            let next = if is_crowded { self.pending.pop_back() } else { self.pending.pop_front() };
            let Some((object, path, first)) = next else { return };
            self.scan(object, path, first);
        }
    }

    pub fn has_seen(&self, object: Object) -> bool {
        match self.heap.span().contains(object.address()) {
            true => self.seen.get(object.address()),
            false => self.seen_on_stacks.contains(&object),
        }
    }

    fn reach(&mut self, path: V::Path, from: Option<(Object, Link)>, object: Object) {
        let is_new = match self.heap.span().contains(object.address()) {
            true => self.seen.insert(object.address(), Access::Alone),
            false => self.seen_on_stacks.insert(object),
        };
        if !is_new {
            return;
        }
        let path = self.visitor.visit(path, from, object);
        if self.heap.classes.layout(object.class()).has_references() {
            self.pending.push_back((object, path, 0));
        }
        if !self.waiting.is_empty() {
            // They are scanned again, since a chain of them would be too deep for a recursion.
            let released = self.waiting.remove(&object).into_iter().flatten();
            self.pending.extend(released.map(|(weak, path)| (weak.object(), path, 0)));
        }
    }

    fn scan(&mut self, object: Object, path: V::Path, first: usize) {
        let heap = self.heap;
        if heap.classes.layout(object.class()).references == References::Elements {
            let end = object.length().min(first + ELEMENTS_AT_ONCE);
            self.pending.extend((end < object.length()).then_some((object, path, end)));
            // SAFETY: those are elements of a reference array.
            for slot in unsafe { Slot::all_in(object.element_range(first, end - first)) } {
                self.follow(path, (object, link_of(heap, object, slot)), slot);
            }
            return;
        }
        heap.classes.for_each_slot(object, |slot| {
            self.follow(path, (object, link_of(heap, object, slot)), slot);
        });
        if let Some(weak) = as_weak(heap, object) {
            self.scan_weak(weak, path);
        }
    }

    fn scan_weak(&mut self, weak: Weak, path: V::Path) {
        let Some(key) = weak.key().load() else { return };
        let is_immortal =
            self.heap.immortals().contains(key.address()) || key.header().has(Header::IMMORTAL);
        if self.weaks == WeakPolicy::KeepAll || is_immortal {
            self.reach(path, Some((weak.object(), Link::WeakKey)), key);
        }
        match self.has_seen(key) {
            true => self.follow(path, (weak.object(), Link::WeakValue), weak.value()),
            false => self.waiting.entry(key).or_default().push((weak, path)),
        }
    }

    fn follow(&mut self, path: V::Path, from: (Object, Link), slot: Slot) {
        if let Some(object) = slot.load() {
            self.reach(path, Some(from), object);
        }
    }
}

/// Which of the object's slots that is.
pub fn link_of(heap: &Heap, object: Object, slot: Slot) -> Link {
    match heap.classes.layout(object.class()).references {
        References::Elements => {
            let index = (slot.address() - object.elements_start()) / WORD;
            Link::Element(index.try_into().unwrap_or(u32::MAX))
        }
        References::Fiber => Link::Variable,
        References::Masked | References::Listed => {
            Link::Field((slot.address() - object.address()) as u32)
        }
    }
}

pub fn as_weak(heap: &Heap, object: Object) -> Option<Weak> {
    // SAFETY: that is its class.
    heap.classes.is(object.class(), BuiltIn::Weak).then(|| unsafe { Weak::of(object) })
}
