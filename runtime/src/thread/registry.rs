//! The threads of a runtime, what ended ones left behind, and access to them all in a pause.

#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::MutexGuard;

use super::{Local, Running, Thread, Vm};
use crate::heap::Object;
use crate::stats::{EndedThreads, OutsideSites, Stats};

#[derive(Default)]
pub struct Registry {
    /// The threads come in order of id.
    attached: Vec<Arc<Thread>>,
    next_id: u64,
    ended: EndedThreads,
    /// These three are from the threads that have ended.
    pub(super) remembered: Vec<Object>,
    outside_sites: OutsideSites,
    counters: Vec<u64>,
}

impl Registry {
    pub fn new(counters: usize) -> Self {
        Self { counters: vec![0; counters], ..Self::default() }
    }

    /// `make` gets the new thread's id, and how many threads there are with it.
    pub(super) fn add(&mut self, make: impl FnOnce(u64, usize) -> Thread) -> Arc<Thread> {
        let id = self.next_id;
        self.next_id += 1;
        let thread = Arc::new(make(id, self.attached.len() + 1));
        self.attached.push(thread.clone());
        thread
    }

    /// # Safety
    ///
    /// Nothing else may be using the thread, now or later.
    pub(super) unsafe fn remove(&mut self, thread: &Thread) {
        // SAFETY: as the caller promises. A pause would hold the lock on this registry.
        let local = unsafe { &mut *thread.local.get() };
        local.tlab.retire(&thread.context, &thread.vm.heap.eden);
        self.ended.add(local.tlab.stats(&thread.context));
        self.remembered.append(&mut local.remembered);
        self.outside_sites.add_all(&local.outside_sites);
        add_counters(&mut self.counters, thread);
        if let Ok(index) = self.attached.binary_search_by_key(&thread.id, |other| other.id) {
            self.attached.remove(index);
        }
    }

    pub fn threads(&self) -> impl Iterator<Item = &Thread> {
        self.attached.iter().map(Arc::as_ref)
    }

    pub fn counters(&self) -> Vec<u64> {
        let mut sums = self.counters.clone();
        self.threads().for_each(|thread| add_counters(&mut sums, thread));
        sums
    }
}

fn add_counters(sums: &mut [u64], thread: &Thread) {
    for (sum, counter) in sums.iter_mut().zip(&thread.counters) {
        *sum += counter.load(Relaxed);
    }
}

/// All threads, stopped until this is dropped.
pub struct Stopped<'a> {
    pub vm: &'a Vm,
    pub(super) registry: MutexGuard<'a, Registry>,
}

impl Stopped<'_> {
    /// Visits the threads in order of id.
    pub fn for_each(&mut self, mut visit: impl FnMut(&Thread, &mut Local)) {
        for thread in self.registry.threads() {
            // SAFETY: the other threads are blocked, and this one's `Running` is borrowed.
            visit(thread, unsafe { &mut *thread.local.get() });
        }
    }
}

impl Drop for Stopped<'_> {
    fn drop(&mut self) {
        self.vm.safepoint.restart();
    }
}

impl Running<'_> {
    /// Stops the other threads, or takes part in the pause of one that asked first.
    pub fn stop_world(&mut self) -> Option<Stopped<'_>> {
        let (vm, id) = (self.vm, self.thread.id);
        let arm_polls = || {
            vm.registry.lock().threads().filter(|other| other.id != id).for_each(Thread::arm_poll);
        };
        vm.safepoint.stop(arm_polls).then(|| Stopped { vm, registry: vm.registry.lock() })
    }

    /// Ends the thread, which must not run again.
    pub fn detach(&mut self) {
        self.release_locks(0);
        // SAFETY: this is the thread's last act.
        unsafe { self.vm.registry.lock().remove(self.thread) };
    }

    pub fn stats(&mut self) -> Stats {
        loop {
            let Some(mut world) = self.stop_world() else { continue };
            let EndedThreads { latest, folded } = world.registry.ended.clone();
            let mut threads = Vec::from(latest);
            let mut sites = world.registry.outside_sites.clone();
            world.for_each(|thread, local| {
                threads.push(local.tlab.stats(&thread.context));
                sites.add_all(&local.outside_sites);
            });
            threads.sort_by_key(|thread| thread.id);
            let (gc, pauses, heap) = world.vm.collector.stats();
            let (elapsed, outside_sites) = (world.vm.started.elapsed(), sites.most_bytes_first());
            return Stats { elapsed, gc, pauses, heap, threads, folded, outside_sites };
        }
    }
}
