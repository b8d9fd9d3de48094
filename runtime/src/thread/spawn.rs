//! Starting threads, and waiting for them.

#![allow(unsafe_code)]

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::fence;
use std::thread::{Builder, JoinHandle};

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;

use super::{Running, Thread};
use crate::abi::BuiltIn;
use crate::exit::catch_panic;
use crate::heap::Object;
use crate::mapping::check_room_for_thread;
use crate::memory::KIB;
use crate::nmt::{self, Category, OwnThread};
use crate::{Exit, Lease, Word};

/// All the work is done on the stack that the runtime maps.
const OS_STACK: usize = 256 * KIB;

/// The OS threads that generated code has started.
#[derive(Default)]
pub struct Spawned {
    state: Mutex<SpawnedThreads>,
    all_ended: Condvar,
}

#[derive(Default)]
struct SpawnedThreads {
    alive: FxHashMap<u64, Alive>,
    /// Each thread that ends joins the one before it, so only this one remains to be joined.
    last_ended: Option<JoinHandle<()>>,
    /// The gravest failure since the embedder last asked.
    failure: Option<Exit>,
}

struct Alive {
    handle: JoinHandle<()>,
    ended: Arc<Condvar>,
}

impl Spawned {
    /// Waits until all have ended, and gives the gravest of their failures.
    pub fn wait_for_all(&self) -> Option<Exit> {
        let mut state = self.state.lock();
        self.all_ended.wait_while(&mut state, |state| !state.alive.is_empty());
        let (last, failure) = (state.last_ended.take(), state.failure.take());
        drop(state);
        drop(last.map(JoinHandle::join));
        failure
    }

    /// Wakes the threads that wait in a `join`, so that they notice a halt.
    pub fn wake_joiners(&self) {
        self.state.lock().alive.values().for_each(|thread| _ = thread.ended.notify_all());
    }

    fn start(&self, thread: Arc<Thread>, adapter: usize, args: Vec<Word>) -> io::Result<()> {
        check_room_for_thread()?;
        let _scope = nmt::scope(Category::Thread);
        // The lock keeps the thread from ending before it is listed.
        let mut state = self.state.lock();
        let id = thread.id;
        let builder = Builder::new().name(format!("unbar-{id}")).stack_size(OS_STACK);
        let code = thread.vm.adapter(adapter).lease();
        let handle = builder.spawn(move || thread_main(thread, (adapter, code), args))?;
        state.alive.insert(id, Alive { handle, ended: Arc::default() });
        Ok(())
    }

    /// The failure that is not kept is dropped after the lock, since it may run the host's destructors.
    pub fn report(&self, failure: Exit) {
        let mut state = self.state.lock();
        let is_gravest = state.failure.as_ref().is_none_or(|it| it.gravity() < failure.gravity());
        let loser = if is_gravest { state.failure.replace(failure) } else { Some(failure) };
        drop(state);
        drop(loser);
    }

    fn end(&self, id: u64) {
        let mut state = self.state.lock();
        let Alive { handle, ended } = state.alive.remove(&id).expect("a thread ends once");
        let previous = state.last_ended.replace(handle);
        ended.notify_all();
        if state.alive.is_empty() {
            self.all_ended.notify_all();
        }
        drop(state);
        drop(previous.map(JoinHandle::join));
    }
}

fn thread_main(thread: Arc<Thread>, (adapter, code): (usize, Option<Lease>), args: Vec<Word>) {
    let _thread = OwnThread::new(Category::Thread, "a thread's system stack");
    thread.vm.owner.adopt_this_thread();
    let body = |running: &mut Running| {
        // SAFETY: generated code chose the arguments for this adapter.
        let result =
            catch_panic(|| unsafe { running.call_as_thread(adapter, args) }.map_err(|exit| *exit));
        running.detach();
        result
    };
    // SAFETY: the thread was made for this OS thread, and has not run yet.
    let result = unsafe { thread.run(body) };
    // Whoever joins this thread may count on its stack and its context being free again.
    let (vm, id) = (thread.vm.clone(), thread.id);
    drop((thread, code));
    if let Err(failure) = result
        && !matches!(failure, Exit::Halted)
    {
        vm.spawned.report(failure);
    }
    vm.spawned.end(id);
}

impl Running<'_> {
    /// `Entry::Spawn`.
    ///
    /// # Safety
    ///
    /// `words` must hold the arguments of that adapter.
    pub unsafe fn spawn(&mut self, adapter: usize, words: *const u64) -> Result<Object, Exit> {
        let vm = &self.thread.vm;
        // SAFETY: as the caller promises. What is passed to a thread is never a stack object.
        let args = unsafe { self.words_of(words, &vm.adapter(adapter).references) };
        let object = self.allocate(vm.image.class(BuiltIn::Thread), 0, None)?;

        // From here on there is no safepoint, so `object` and `marking` stay as they are.
        let refused = |cause: io::Error| Exit::System(format!("cannot start a thread: {cause}"));
        let marking = self.thread.context.marking.load(Relaxed) != 0;
        let thread = Thread::attach(vm, marking).map_err(refused)?;
        object.second_word().store(thread.id as usize, Relaxed);
        // As in `Object::create`: a racing thread must not see the object without its id.
        fence(Release);
        if let Err(cause) = vm.spawned.start(thread.clone(), adapter, args) {
            // SAFETY: no OS thread was started for it.
            unsafe { vm.registry.lock().remove(&thread) };
            return Err(refused(cause));
        }
        Ok(object)
    }

    /// `Entry::Join`. The lock orders all that the thread did before whatever follows.
    pub fn join(&mut self, thread: Object) {
        let (vm, id) = (self.vm, thread.second_word().load(Relaxed) as u64);
        self.local().joins = Some(id);
        self.blocked(|| {
            let mut state = vm.spawned.state.lock();
            while !vm.is_halting()
                && let Some(alive) = state.alive.get(&id)
            {
                alive.ended.clone().wait(&mut state);
            }
        });
        self.local().joins = None;
    }
}
