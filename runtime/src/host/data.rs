//! Heap objects that own a value of the host's.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::Ordering::Release;
use std::sync::atomic::fence;

use super::Mutator;
use crate::abi::BuiltIn;
use crate::gc::drop_host_value;
use crate::{Exit, Root};

impl Mutator {
    /// Makes an object that holds `data` until it has died, or the runtime is dropped. `bytes` is the
    /// memory that `data` stands for, which brings collections forward but is no part of the heap.
    ///
    /// The thread that finds the object dead drops `data`, after the pause and while it holds up no
    /// other. A panic in that destructor goes no further. A [`Root`] in `data` is a root like any
    /// other, so one that leads back to the object keeps it for as long as the runtime lasts.
    pub fn new_host_data(
        &mut self,
        data: Arc<dyn Any + Send + Sync>,
        bytes: usize,
    ) -> Result<Root, Exit> {
        // It stays out here, so that a failure does not drop it while the thread is running.
        let mut data = Some(data);
        let made = self.try_run(|thread| {
            let vm = thread.vm;
            vm.collector.pace_host_data(thread, bytes)?;
            let object = thread.allocate(vm.image.class(BuiltIn::HostData), 0, None)?;
            vm.collector.add_host_data(object, data.take().expect("this runs once"), bytes);
            // A thread that gets the object through a race must see which data is its own.
            fence(Release);
            Ok(vm.roots.add(object))
        });
        data.into_iter().for_each(drop_host_value);
        made
    }

    /// What the object was made with, or `None` for an object of another class.
    pub fn host_data(&self, root: &Root) -> Option<Arc<dyn Any + Send + Sync>> {
        self.is_host_data(root).then_some(())?;
        self.run(|thread| thread.vm.collector.host_value(thread.vm.roots.object(root)))
    }

    /// Replaces the `bytes` of [`Mutator::new_host_data`], and may collect. It does nothing to an
    /// object of another class.
    pub fn resize_host_data(&mut self, root: &Root, bytes: usize) {
        if self.is_host_data(root) {
            // Only a fault can make such a collection fail, and the next call reports that.
            drop(self.try_run(|thread| {
                thread.vm.collector.resize_host_data(thread.vm.roots.object(root), bytes);
                thread.vm.collector.pace_host_data(thread, 0)
            }));
        }
    }

    fn is_host_data(&self, root: &Root) -> bool {
        assert!(self.owns(root), "the root belongs to another runtime");
        self.vm().heap.classes.built_in(root.class()) == Some(BuiltIn::HostData)
    }
}
