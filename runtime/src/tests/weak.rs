//! Weak references, ephemerons and queues, case by case.

use std::cell::Cell;

use rustc_hash::FxHashSet;

use super::*;
use crate::abi::weak;
use crate::gc::{Goal, ResumableTrace, resolve};
use crate::heap::Weak;

pub const DATA: usize = weak::DATA as usize;
pub const KEY: usize = weak::KEY as usize;
pub const WEAK_VALUE: usize = weak::VALUE as usize;

impl Mutator {
    pub(super) fn weak(&mut self, key: &Root, value: Option<&Root>, queue: Option<&Root>) -> Root {
        self.weak_of(key, value.ok_or(0), queue)
    }

    /// The value is an object, or else bits.
    pub(super) fn weak_of(
        &mut self,
        key: &Root,
        value: Result<&Root, u64>,
        queue: Option<&Root>,
    ) -> Root {
        self.on(key, |thread, key| {
            let roots = &thread.vm.roots;
            let value = value.map_or_else(|bits| bits, |it| roots.object(it).address() as u64);
            // SAFETY: the tests pass no stack object, and only queues for queues.
            roots.add(
                unsafe { thread.new_weak(key, value, queue.map(|it| roots.object(it))) }.unwrap(),
            )
        })
    }

    pub(super) fn queue(&mut self) -> Root {
        self.run(|thread| thread.vm.roots.add(thread.new_weak_queue().unwrap()))
    }

    pub(super) fn poll(&mut self, queue: &Root) -> Option<Root> {
        self.on(queue, |thread, queue| thread.next_cleared(queue).map(|it| thread.vm.roots.add(it)))
    }

    pub(super) fn immortal(&mut self) -> Root {
        self.run(|thread| thread.vm.roots.add(thread.allocate_immortal(NODE).unwrap()))
    }

    pub(super) fn cycle(&mut self) {
        self.mark(0);
        self.finish().unwrap();
    }

    pub(super) fn trace_whole(&mut self) {
        let choices = Some(Choices { promotion_age: 1, pretenures: false, traces_whole: true });
        let request = Request::new(Goal::StartMarking { held: false }, Cause::Requested);
        self.try_run(|thread| thread.collect(Request { choices, ..request })).unwrap();
    }

    fn is_cleared(&self, weak: &Root) -> bool {
        self.bits(weak, KEY) == 0 && self.bits(weak, WEAK_VALUE) == 0
    }
}

/// What to do while all is held, and a collection that must then find what has been dropped.
pub type Scenario = (fn(&mut Mutator), fn(&mut Mutator));

pub const SCENARIOS: [Scenario; 7] = [
    (|_| {}, Mutator::minor),
    (|_| {}, |it| it.collect().unwrap()),
    (|_| {}, Mutator::trace_whole),
    (Mutator::minor, Mutator::minor),
    (|it| it.collect().unwrap(), Mutator::cycle),
    (|it| it.collect().unwrap(), Mutator::trace_whole),
    (|it| it.collect().unwrap(), |it| it.collect().unwrap()),
];

#[test]
fn a_value_lives_only_while_its_key_and_its_weak_do() {
    for (prepare, collect) in SCENARIOS {
        let mut runtime = runtime(verified());
        let mutator = runtime.mutator();
        let queue = mutator.queue();
        let [key, doomed, kept, cyclic, orphan] = [1, 2, 3, 4, 5].map(|it| mutator.node(it));
        mutator.set(&cyclic, LEFT, Some(&doomed));
        let living = mutator.weak(&key, Some(&kept), Some(&queue));
        let cleared = mutator.weak(&doomed, Some(&cyclic), Some(&queue));
        let dead = [&key, &doomed].map(|key| mutator.weak(key, Some(&orphan), Some(&queue)));
        let watcher = mutator.weak(&orphan, None, None);
        mutator.set(&cleared, DATA, Some(&key));
        prepare(mutator);
        drop((doomed, kept, cyclic, orphan, dead));
        collect(mutator);

        assert!(mutator.is_cleared(&cleared) && mutator.is_cleared(&watcher));
        assert_eq!(mutator.value(&mutator.get(&living, WEAK_VALUE).unwrap()), 3);
        drop(cleared);
        mutator.collect().unwrap();
        let taken = mutator.poll(&queue).unwrap();
        assert!(mutator.same(&mutator.get(&taken, DATA).unwrap(), &key));
        mutator.collect().unwrap();
        assert!(mutator.poll(&queue).is_none());
    }
}

#[test]
fn a_long_chain_resolves_in_any_order() {
    const LINKS: usize = 30_000;
    for (index, (prepare, collect)) in SCENARIOS.into_iter().enumerate() {
        let mut runtime = runtime(Config { gc_threads: Some(2), ..Config::default() });
        let mutator = runtime.mutator();
        // Makes eden large enough for all.
        drop(mutator.array(BYTES, 4 * MIB - KIB));
        let keys: Vec<_> = (0..=LINKS as u64).map(|it| mutator.node(it)).collect();
        let mut order: Vec<_> = (0..LINKS).rev().collect();
        if index % 2 == 1 {
            fastrand::Rng::with_seed(1).shuffle(&mut order);
        }
        let mut weaks = vec![None; LINKS];
        for link in order {
            let value = mutator.node(0);
            mutator.set(&value, LEFT, Some(&keys[link + 1]));
            weaks[link] = Some(mutator.weak(&keys[link], Some(&value), None));
        }
        prepare(mutator);
        let held = keys[10].clone();
        drop(keys);
        collect(mutator);
        let cleared = weaks.iter().flatten().map(|weak| mutator.is_cleared(weak));
        assert!(cleared.eq((0..LINKS).map(|link| link < 10)), "scenario {index}");
        drop(held);
    }
}

/// Traces objects that have no references, and gives up after each call, as a last pause may.
struct Counting {
    reached: FxHashSet<Object>,
    questions: Cell<usize>,
}

impl ResumableTrace for Counting {
    fn has_reached(&self, object: Object) -> bool {
        self.questions.set(self.questions.get() + 1);
        self.reached.contains(&object)
    }

    fn trace_from(&mut self, objects: &[Object]) -> bool {
        self.reached.extend(objects);
        false
    }
}

#[test]
fn a_chain_takes_linear_time_even_over_several_pauses() {
    const LINKS: usize = 1000;
    let mut runtime = runtime(Config::default());
    let mutator = runtime.mutator();
    let keys: Vec<_> = (0..=LINKS).map(|_| mutator.node(0)).collect();
    let weaks: Vec<_> =
        keys.windows(2).rev().map(|it| mutator.weak(&it[0], Some(&it[1]), None)).collect();
    let reached = weaks.iter().chain(&keys[..1]).map(|it| mutator.object(it)).collect();
    let (mut trace, mut rounds) = (Counting { reached, questions: Cell::new(0) }, 0);
    // SAFETY: that is their class, and nothing collects.
    let weaks = weaks.iter().map(|it| unsafe { Weak::of(mutator.object(it)) });
    while !resolve(&mutator.vm().heap.classes, &mut trace, weaks.clone(), &mut rounds) {}
    assert_eq!(trace.reached.len(), 2 * LINKS + 1);
    assert!(trace.questions.get() < 30 * LINKS, "{:?}", trace.questions);
}

#[test]
fn a_value_too_large_for_the_last_pause_is_left_to_the_marker() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let (key, value) = (mutator.node(1), mutator.list(20_000));
    mutator.collect().unwrap();
    let weak = mutator.weak(&key, Some(&value), None);
    drop(value);
    mutator.cycle();
    mutator.assert_list(&mutator.get(&weak, WEAK_VALUE).unwrap(), 20_000);
}

#[test]
fn a_chain_may_run_through_the_weaks_themselves() {
    for (prepare, collect) in SCENARIOS {
        let mut runtime = runtime(verified());
        let mutator = runtime.mutator();
        let (key, last) = (mutator.node(1), mutator.node(2));
        let first = (0..20).fold(last, |next, _| mutator.weak(&key, Some(&next), None));
        prepare(mutator);
        collect(mutator);
        let last = (0..20).fold(first, |weak, _| mutator.get(&weak, WEAK_VALUE).unwrap());
        assert_eq!(mutator.value(&last), 2);
    }
}

#[test]
fn what_is_read_during_marking_survives_it() {
    for (offset, is_stored) in [(KEY, false), (KEY, true), (WEAK_VALUE, false), (WEAK_VALUE, true)]
    {
        let mut runtime = runtime(verified());
        let mutator = runtime.mutator();
        let [holder, key, value] = [0, KEY, WEAK_VALUE].map(|it| mutator.node(it as u64));
        let weak = mutator.weak(&key, Some(&value), None);
        mutator.collect().unwrap();
        drop((key, value));
        mutator.mark(100);
        let mut read = mutator.get(&weak, offset);
        if is_stored {
            mutator.set(&holder, LEFT, read.take().as_ref());
        }
        mutator.finish().unwrap();
        assert_eq!(mutator.value(&read.or(mutator.get(&holder, LEFT)).unwrap()), offset as u64);
        assert_eq!(mutator.is_cleared(&weak), offset != KEY);
    }
}

/// Starts a cycle with a young key and its white, tenured `Weak`, which only a grey holder may lead
/// to. Gives the queue, which is black, the holder and the key.
fn white_weak_with_a_young_key(mutator: &mut Mutator, is_held: bool) -> [Root; 3] {
    let (queue, holder) = (mutator.queue(), mutator.node(1));
    mutator.set(&mutator.statics(), LEFT, Some(&queue));
    mutator.collect().unwrap();
    let key = mutator.node(2);
    mutator.minor_with(4, true).unwrap();
    let weak = mutator.weak(&key, None, Some(&queue));
    mutator.set(&holder, LEFT, is_held.then_some(&weak));
    mutator.minor_with(4, false).unwrap();
    assert!(mutator.is_tenured(&weak));
    drop(weak);
    let choices = Some(Choices { promotion_age: 4, pretenures: false, traces_whole: false });
    let request = Request::new(Goal::StartMarking { held: true }, Cause::Requested);
    mutator.try_run(|thread| thread.collect(Request { choices, ..request })).unwrap();
    mutator.mark(1);
    assert!(!mutator.is_tenured(&key));
    [queue, holder, key]
}

#[test]
fn a_black_queue_keeps_the_white_weak_that_a_pause_gives_it() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let [queue, holder, key] = white_weak_with_a_young_key(mutator, true);
    drop(key);
    mutator.minor();
    mutator.set(&holder, LEFT, None);
    mutator.finish().unwrap();
    let weak = mutator.poll(&queue).unwrap();
    assert!(mutator.is_cleared(&weak));
}

#[test]
fn the_last_pause_enqueues_no_weak_that_it_finds_dead() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let [queue, ..] = { white_weak_with_a_young_key(mutator, false) };
    mutator.finish().unwrap();
    assert!(mutator.poll(&queue).is_none());
}

#[test]
fn a_queue_gives_in_order_of_creation_even_while_it_is_being_marked() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let (queue, key) = (mutator.queue(), mutator.node(0));
    mutator.set(&mutator.statics(), LEFT, Some(&queue));
    let weaks = [0, 1, 2, 3].map(|number| {
        let (weak, label) = (mutator.weak(&key, None, Some(&queue)), mutator.node(number));
        mutator.set(&weak, DATA, Some(&label));
        weak
    });
    drop(key);
    mutator.collect().unwrap();
    drop(weaks);
    mutator.mark(1);
    for number in 0..4 {
        let weak = mutator.poll(&queue).unwrap();
        assert_eq!(mutator.value(&mutator.get(&weak, DATA).unwrap()), number);
        mutator.finish().unwrap();
    }
}

#[test]
fn a_large_key_dies_young_and_an_immortal_one_only_in_a_whole_trace() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let keys = [mutator.immortal(), mutator.statics(), mutator.array(BYTES, 5 * MIB)];
    let weaks = keys.map(|key| mutator.weak(&key, None, None));
    let cleared = |mutator: &Mutator| weaks.each_ref().map(|weak| mutator.is_cleared(weak));
    mutator.minor();
    assert_eq!(cleared(mutator), [false, false, true]);
    mutator.cycle();
    assert_eq!(cleared(mutator), [false, false, true]);
    mutator.collect().unwrap();
    assert_eq!(cleared(mutator), [true, false, true]);
}

#[test]
fn a_full_collection_enqueues_no_weak_that_only_tenured_garbage_holds() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let (queue, holder) = (mutator.queue(), mutator.node(1));
    mutator.collect().unwrap();
    let key = mutator.node(2);
    let weak = mutator.weak(&key, None, Some(&queue));
    mutator.set(&holder, LEFT, Some(&weak));
    drop((holder, key, weak));
    mutator.collect().unwrap();
    assert!(mutator.poll(&queue).is_none());
}

#[test]
fn a_minor_collection_does_not_look_at_old_weaks() {
    let mut runtime = runtime(Config::default());
    let mutator = runtime.mutator();
    let key = mutator.node(1);
    let weak = mutator.weak(&key, None, None);
    mutator.collect().unwrap();
    // Any look at it would take this for a dead key, and clear it.
    let bait = mutator.node(2);
    let address = mutator.address(&bait) as u64;
    mutator.set_without_barrier(&weak, KEY, &bait);
    drop(bait);
    mutator.minor();
    assert_eq!(mutator.bits(&weak, KEY), address);
}

#[test]
fn threads_take_each_cleared_weak_once() {
    const EACH: u64 = 1500;
    let mut runtime = runtime(Config { young: Some(64 * KIB as u64), ..limited(4 * MIB) });
    let queue = runtime.mutator().queue();
    let work = |mutator: &mut Mutator, first: u64| {
        let (mut weaks, mut taken) = (Vec::new(), Vec::new());
        for number in first..first + EACH {
            let (key, label) = (mutator.node(0), mutator.node(number));
            let weak = mutator.weak(&key, None, Some(&queue));
            mutator.set(&weak, DATA, Some(&label));
            weaks.push(weak);
            drop(key);
            match number % 500 {
                100 => mutator.mark(50),
                300 => mutator.finish().unwrap(),
                499 => mutator.collect().unwrap(),
                _ => {}
            }
            while let Some(weak) = mutator.poll(&queue) {
                taken.push(mutator.value(&mutator.get(&weak, DATA).unwrap()));
            }
        }
        taken
    };
    let threads = [0, 1, 2].map(|index| (runtime.mutator().other_thread(), index * EACH));
    let mut taken = std::thread::scope(|scope| {
        let start = |(mut thread, first): (OtherThread, u64)| {
            scope.spawn(move || thread.play(|it| work(it, first)))
        };
        threads.map(start).map(|thread| thread.join().unwrap()).concat()
    });
    taken.sort_unstable();
    assert!(taken.into_iter().eq(0..3 * EACH));
}
