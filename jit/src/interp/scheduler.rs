//! Whose turn it is, and who waits for what. Every run takes the same turns, unless a time limit
//! ends a `wait`.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use super::Word;
use super::heap::ObjectId;
use super::stack::Stack;
use crate::TrapKind;

/// A turn is from this many steps to twice as many.
const MIN_TURN: u32 = 128;

/// Threads are numbered in the order that they start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ThreadId(pub Word);

/// Each `lock` that runs has a higher number than those before it.
pub type Acquisition = u64;

pub struct Thread<'m> {
    pub id: ThreadId,
    pub stack: Stack<'m>,
}

/// What a thread cannot go on without.
#[derive(Debug)]
pub enum Wait {
    Turn,
    Lock(ObjectId, Acquisition),
    End(ThreadId),
    Notification(Interest),
}

/// What ends a `wait`, and what the thread then needs back.
#[derive(Debug)]
pub struct Interest {
    object: ObjectId,
    deadline: Option<Instant>,
    /// The times that the thread had taken the lock.
    taken: Vec<Acquisition>,
}

struct HeldLock<'m> {
    owner: ThreadId,
    /// The times that the owner has taken it, oldest first.
    taken: Vec<Acquisition>,
    /// Each waiting thread comes with the acquisitions that it is to have.
    waiting: VecDeque<(Thread<'m>, Vec<Acquisition>)>,
}

/// Holds every thread but the one that is running.
#[derive(Default)]
pub struct Scheduler<'m> {
    ready: VecDeque<Thread<'m>>,
    /// Each thread that has not ended, with those that wait for it to.
    alive: BTreeMap<ThreadId, Vec<Thread<'m>>>,
    /// The locks that are held.
    locks: BTreeMap<ObjectId, HeldLock<'m>>,
    /// The threads that are in a `wait` and have not been notified, oldest first.
    unnotified: Vec<(Thread<'m>, Interest)>,
    started: Word,
    acquisitions: Acquisition,
    turn_seed: u32,
}

impl<'m> Scheduler<'m> {
    pub fn start(&mut self, stack: Stack<'m>) -> ThreadId {
        let id = ThreadId(self.started);
        self.started += 1;
        self.alive.insert(id, Vec::new());
        self.ready.push_back(Thread { id, stack });
        id
    }

    /// The next thread, and how many steps it may take.
    ///
    /// Turns vary in length. Equal ones could keep stopping a loop at the same point, such as while
    /// it holds a spin lock, and starve the other threads.
    pub fn next_turn(&mut self) -> Option<(Thread<'m>, u32)> {
        self.end_timed_waits();
        self.turn_seed = self.turn_seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        Some((self.ready.pop_front()?, MIN_TURN + (self.turn_seed >> 16) % MIN_TURN))
    }

    /// Ends the waits whose time is up. While no thread is ready, it sleeps until the next one's is.
    fn end_timed_waits(&mut self) {
        while let Some(first) = self.unnotified.iter().filter_map(|(_, it)| it.deadline).min() {
            if self.ready.is_empty() {
                std::thread::sleep(first.saturating_duration_since(Instant::now()));
            } else if first > Instant::now() {
                break;
            }
            self.end_waits(usize::MAX, |interest| interest.deadline == Some(first));
        }
    }

    /// Puts the oldest threads whose wait `is_over` in line for their locks.
    fn end_waits(&mut self, most: usize, is_over: impl Fn(&Interest) -> bool) {
        let over = self.unnotified.extract_if(.., |(_, interest)| is_over(interest)).take(most);
        for (thread, Interest { object, taken, .. }) in over {
            if let Some(lock) = self.locks.get_mut(&object) {
                lock.waiting.push_back((thread, taken));
            } else {
                self.locks
                    .insert(object, HeldLock { owner: thread.id, taken, waiting: VecDeque::new() });
                self.ready.push_back(thread);
            }
        }
    }

    pub fn requeue(&mut self, thread: Thread<'m>) {
        self.ready.push_back(thread);
    }

    /// Keeps `thread` until it has what it waits for.
    pub fn block(&mut self, thread: Thread<'m>, wait: Wait) {
        const STILL: &str = "nothing runs between asking and blocking";
        match wait {
            Wait::Turn => self.requeue(thread),
            Wait::Lock(object, acquisition) => self
                .locks
                .get_mut(&object)
                .expect(STILL)
                .waiting
                .push_back((thread, vec![acquisition])),
            Wait::End(other) => self.alive.get_mut(&other).expect(STILL).push(thread),
            Wait::Notification(interest) => self.unnotified.push((thread, interest)),
        }
    }

    /// Releases the thread's locks, and wakes those that joined it.
    pub fn end(&mut self, thread: ThreadId) {
        self.ready.extend(self.alive.remove(&thread).into_iter().flatten());
        self.locks.retain(|_, lock| lock.owner != thread || lock.hand_over(&mut self.ready));
    }

    /// How many threads have not ended.
    pub fn alive(&self) -> usize {
        self.alive.len()
    }

    pub fn join(&self, thread: ThreadId) -> Option<Wait> {
        self.alive.contains_key(&thread).then_some(Wait::End(thread))
    }

    pub fn lock(&mut self, object: ObjectId, thread: ThreadId) -> Option<Wait> {
        let acquisition = self.acquisitions;
        self.acquisitions += 1;
        let free = || HeldLock { owner: thread, taken: Vec::new(), waiting: VecDeque::new() };
        let lock = self.locks.entry(object).or_insert_with(free);
        if lock.owner != thread {
            return Some(Wait::Lock(object, acquisition));
        }
        lock.taken.push(acquisition);
        None
    }

    pub fn unlock(&mut self, object: ObjectId, thread: ThreadId) -> Result<(), TrapKind> {
        let held = self.locks.get_mut(&object).filter(|lock| lock.owner == thread);
        let lock = held.ok_or(TrapKind::UnlockWithoutLock)?;
        lock.taken.pop();
        if lock.taken.is_empty() && !lock.hand_over(&mut self.ready) {
            self.locks.remove(&object);
        }
        Ok(())
    }

    pub fn next_acquisition(&self) -> Acquisition {
        self.acquisitions
    }

    /// Undoes those of the thread's acquisitions that are not older than `first`.
    pub fn release_since(&mut self, thread: ThreadId, first: Acquisition) {
        self.locks.retain(|_, lock| {
            lock.taken.retain(|&acquisition| lock.owner != thread || acquisition < first);
            !lock.taken.is_empty() || lock.hand_over(&mut self.ready)
        });
    }

    pub fn holds_any_since(&self, thread: ThreadId, first: Acquisition) -> bool {
        let own = self.locks.values().filter(|lock| lock.owner == thread);
        own.flat_map(|lock| &lock.taken).any(|&acquisition| acquisition >= first)
    }

    pub fn holds(&self, object: ObjectId, thread: ThreadId) -> bool {
        self.locks.get(&object).is_some_and(|lock| lock.owner == thread)
    }

    /// Lets go of the lock, however often the thread has taken it.
    pub fn wait(
        &mut self,
        object: ObjectId,
        thread: ThreadId,
        limit: Option<Duration>,
    ) -> Result<Wait, TrapKind> {
        let held = self.locks.get_mut(&object).filter(|lock| lock.owner == thread);
        let taken = std::mem::take(&mut held.ok_or(TrapKind::LockNotHeld)?.taken);
        self.unlock(object, thread)?;
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        Ok(Wait::Notification(Interest { object, deadline, taken }))
    }

    pub fn notify(
        &mut self,
        object: ObjectId,
        thread: ThreadId,
        most: usize,
    ) -> Result<(), TrapKind> {
        if !self.holds(object, thread) {
            return Err(TrapKind::LockNotHeld);
        }
        self.end_waits(most, |interest| interest.object == object);
        Ok(())
    }

    /// Forgets the locks of dead objects, whose numbers new objects will get.
    pub fn retain_locks(&mut self, survived: impl Fn(ObjectId) -> bool) {
        self.locks.retain(|&object, _| survived(object));
    }

    pub fn locked(&self) -> impl Iterator<Item = Word> {
        self.locks.keys().map(|object| object.word())
    }

    /// What the threads' variables hold, and the objects that the threads wait for.
    pub fn roots(&self) -> impl Iterator<Item = Word> {
        let contended = self.locks.iter().filter(|(_, lock)| !lock.waiting.is_empty());
        let awaited = self.unnotified.iter().map(|(_, interest)| &interest.object);
        let wanted = contended.map(|(object, _)| object).chain(awaited);
        let joining = self.alive.values().flatten();
        let locking = self.locks.values().flat_map(|lock| &lock.waiting).map(|(thread, _)| thread);
        let waiting = self.unnotified.iter().map(|(thread, _)| thread);
        self.ready
            .iter()
            .chain(joining)
            .chain(locking)
            .chain(waiting)
            .flat_map(|thread| thread.stack.roots())
            .chain(wanted.map(|object| object.word()))
    }
}

impl<'m> HeldLock<'m> {
    /// Gives the lock to the thread that has waited longest. False if there is none.
    fn hand_over(&mut self, ready: &mut VecDeque<Thread<'m>>) -> bool {
        let Some((next, taken)) = self.waiting.pop_front() else { return false };
        (self.owner, self.taken) = (next.id, taken);
        ready.push_back(next);
        true
    }
}
