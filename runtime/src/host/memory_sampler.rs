//! The thread that adds memory samples to the event log, whether or not anything collects.

use std::io;
use std::sync::{Arc, mpsc};
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

use crate::mapping::check_room_for_thread;
use crate::nmt::{Category, OwnThread};
use crate::thread::Vm;

const INTERVAL: Duration = Duration::from_millis(100);

/// Samples at its start, at each interval, and when it is dropped.
pub struct MemorySampler {
    vm: Arc<Vm>,
    /// Dropping the sender ends the thread.
    thread: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl MemorySampler {
    pub fn start(vm: &Arc<Vm>) -> io::Result<Self> {
        check_room_for_thread()?;
        sample(vm);
        let (sampled, (stop, stopped)) = (vm.clone(), mpsc::channel());
        let thread = Builder::new().name("unbar-sampler".into()).spawn(move || {
            let _thread = OwnThread::new(Category::Logging, "the sampler's stack");
            sampled.owner.adopt_this_thread();
            while stopped.recv_timeout(INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                sample(&sampled);
            }
        })?;
        Ok(Self { vm: vm.clone(), thread: Some((stop, thread)) })
    }
}

impl Drop for MemorySampler {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            drop(thread.join());
        }
        self.vm.events.expire_native();
        sample(&self.vm);
    }
}

fn sample(vm: &Vm) {
    vm.record_compilations();
    vm.collector.with_heap_stats(|heap| vm.events.record_memory(heap));
    vm.events.write();
}
