//! Finds by tracing what the barriers would have remembered, so that code can run without them.
//!
//! The rest of the pause is the usual one, so the walk must cover each object that it may scan. Those
//! are more than the program can read: it takes immortal and remembered objects and listed `Weak`s for
//! alive. It would do the same with pretenured objects, so there are none in this mode.

use std::io;

use super::PauseState;
use crate::gc::Roots;
use crate::gc::old::Old;
use crate::gc::walk::{Walk, WeakPolicy};
use crate::heap::Object;
use crate::memory::{Span, WORD};

impl PauseState {
    pub(super) fn remember_by_tracing(
        &mut self,
        roots: &mut impl Roots,
        old: &Old,
    ) -> io::Result<()> {
        let weaks = old.weaks.young.iter().chain(&old.weaks.old).map(|weak| weak.object());
        let presumed_alive: Vec<_> = self.minor.remembered.iter().copied().chain(weaks).collect();
        let (heap, remembered, is_marking) =
            (&*self.heap, &mut self.minor.remembered, old.is_marking());
        let must_be_found = |value: Object| {
            heap.young().contains(value.address()) || (is_marking && !old.marker.is_marked(value))
        };
        let mut traced = 0;
        let visit = |object: Object| {
            traced += heap.allocated_bytes(object);
            if !heap.old().contains(object.address()) {
                return;
            }
            let is_carded = heap.classes.layout(object.class()).carded_elements(object).is_some();
            heap.classes.for_each_slot(object, |slot| {
                if slot.load().is_some_and(must_be_found) {
                    remembered.extend(object.try_remember().then_some(object));
                    if is_carded {
                        heap.cards.dirty(Span::sized(slot.address(), WORD));
                    }
                }
            });
        };
        let mut walk = Walk::new(heap, WeakPolicy::KeepAll, visit)?;
        old.marker.immortals.iter().chain([&heap.statics()]).for_each(|&it| walk.from(it, ()));
        roots.for_each_direct(|slot, _| slot.load().into_iter().for_each(|it| walk.from(it, ())));
        presumed_alive.into_iter().for_each(|it| walk.from(it, ()));
        drop(walk);
        self.traced = traced;
        Ok(())
    }
}
