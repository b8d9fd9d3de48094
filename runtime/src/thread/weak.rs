//! Making weak references and their queues.

#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Release;
use std::sync::atomic::fence;

use super::Running;
use crate::Exit;
use crate::abi::BuiltIn;
use crate::heap::{Object, Tlab, Weak, WeakQueue};

impl Running<'_> {
    /// `Entry::NewWeak`.
    ///
    /// # Safety
    ///
    /// `value` must be an `any` that holds no stack object, and `queue` a `WeakQueue`.
    pub unsafe fn new_weak(
        &mut self,
        key: Object,
        value: u64,
        queue: Option<Object>,
    ) -> Result<Object, Exit> {
        // SAFETY: as the caller promises.
        let mut held = [Some(key), unsafe { Object::or_null(value as usize) }, queue];
        let object = self.allocate_weak(&mut held)?;
        let [key, referent, queue] = held;
        // SAFETY: the classes are as named, and no pause has fallen since `held` was updated. The
        // promise Fresh covers the queue, and the collector's lists the key and the value.
        let weak = unsafe {
            let weak = Weak::of(object);
            weak.key().store(key);
            weak.value().store_bits(referent.map_or(value, |it| it.address() as u64));
            weak.set_queue(queue.map(|queue| WeakQueue::of(queue)));
            weak
        };
        self.vm.collector.add_weak(weak);
        // A thread that gets the `Weak` through a race must not find it cleared.
        fence(Release);
        Ok(object)
    }

    /// Keeps `held` alive and up to date. That takes roots only if the TLAB has no room.
    fn allocate_weak(&mut self, held: &mut [Option<Object>; 3]) -> Result<Object, Exit> {
        let (vm, class) = (self.vm, self.vm.image.class(BuiltIn::Weak));
        let size = vm.heap.classes.layout(class).size(0);
        if let Some(address) = Tlab::bump(&self.thread.context, size) {
            // SAFETY: this thread has just got that much zeroed memory.
            return Ok(unsafe { Object::create(address, class, None) });
        }
        let roots = held.map(|object| object.map(|object| vm.roots.add(object)));
        let object = self.allocate(class, 0, None)?;
        *held = roots.map(|root| root.map(|root| vm.roots.object(&root)));
        Ok(object)
    }

    /// `Entry::NewWeakQueue`.
    pub fn new_weak_queue(&mut self) -> Result<Object, Exit> {
        self.allocate(self.vm.image.class(BuiltIn::WeakQueue), 0, None)
    }

    /// `Entry::NextCleared`. Panics if the object is no queue.
    pub fn next_cleared(&mut self, queue: Object) -> Option<Object> {
        let vm = self.vm;
        assert_eq!(queue.class(), vm.image.class(BuiltIn::WeakQueue));
        // SAFETY: that is its class.
        let queue = unsafe { WeakQueue::of(queue) };
        let barrier = |target, slot, value| self.barrier(target, slot, Some(value));
        vm.collector.take_cleared(queue, barrier).map(Weak::object)
    }
}
