//! loom models of the safepoint handshake, of the queues that it guards, of sharing a collection, and
//! of installing code. They run the real [`Safepoint`], [`Background`], crew and [`CallSites`].
//! loom fails a model on any data race or deadlock.

#![allow(unsafe_code)]

mod crew;

use std::sync::Arc;

use loom::cell::UnsafeCell;

use crate::abi::{CallSite, CallSites, Tables};
use crate::background::{Background, Work};
use crate::sync::atomic::AtomicBool;
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sync::thread;
use crate::thread::Safepoint;

fn model(preemptions: usize, body: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(body);
}

/// Threads with what a real one has: a poll word, and a list of remembered objects.
#[derive(Default)]
struct Threads<const N: usize> {
    safepoint: Safepoint,
    locals: Vec<Local>,
    /// What pauses have taken from the threads' lists.
    remembered: UnsafeCell<Vec<usize>>,
}

#[derive(Default)]
struct Local {
    armed: AtomicBool,
    remembered: UnsafeCell<Vec<usize>>,
}

// SAFETY: that the handshake keeps accesses to the cells apart is what loom checks.
unsafe impl<const N: usize> Sync for Threads<N> {}

fn with_list<T>(cell: &UnsafeCell<Vec<usize>>, body: impl FnOnce(&mut Vec<usize>) -> T) -> T {
    // SAFETY: loom panics before giving out a pointer that would race.
    cell.with_mut(|list| body(unsafe { &mut *list }))
}

impl<const N: usize> Threads<N> {
    /// Runs each body on a thread of its own, and gives what they remembered.
    fn run(bodies: [fn(&Self, usize); N]) -> Vec<usize> {
        let locals = (0..N).map(|_| Local::default()).collect();
        let threads = Arc::new(Self { locals, ..Self::default() });
        let start = |(me, body): (usize, fn(&Self, usize))| {
            let threads = threads.clone();
            thread::spawn(move || {
                threads.safepoint.resume();
                body(&threads, me);
                threads.safepoint.suspend();
            })
        };
        let started: Vec<_> = bodies.into_iter().enumerate().map(start).collect();
        started.into_iter().for_each(|thread| thread.join().unwrap());
        threads.drain();
        let mut all = with_list(&threads.remembered, std::mem::take);
        all.sort();
        all
    }

    fn remember(&self, me: usize) {
        with_list(&self.locals[me].remembered, |list| list.push(me));
    }

    fn drain(&self) {
        for local in &self.locals {
            let taken = with_list(&local.remembered, std::mem::take);
            with_list(&self.remembered, |all| all.extend(taken));
        }
    }

    fn try_collect(&self, _: usize) -> bool {
        let arm = || self.locals.iter().for_each(|local| _ = local.armed.swap(true, Release));
        let stopped = self.safepoint.stop(arm);
        if stopped {
            self.drain();
            self.safepoint.restart();
        }
        stopped
    }

    fn poll(&self, me: usize) {
        let armed = &self.locals[me].armed;
        if armed.load(Relaxed) {
            armed.swap(false, Acquire);
            self.safepoint.yield_if_requested();
        }
    }

    fn remember_around_a_pause(&self, me: usize) {
        self.remember(me);
        self.try_collect(me);
        self.remember(me);
    }

    fn remember_around_blocking(&self, me: usize) {
        self.remember(me);
        self.safepoint.suspend();
        self.safepoint.resume();
        self.remember(me);
    }
}

#[test]
fn two_threads_may_ask_for_a_pause_at_once() {
    model(4, || assert_eq!(Threads::run([Threads::remember_around_a_pause; 2]), [0, 0, 1, 1]));
}

#[test]
fn a_thread_that_wakes_waits_for_the_pause() {
    let bodies = [Threads::remember_around_a_pause, Threads::remember_around_blocking];
    model(4, move || assert_eq!(Threads::run(bodies), [0, 0, 1, 1]));
}

#[test]
fn three_threads_lose_no_remembered_object() {
    let pause = Threads::remember_around_a_pause;
    let bodies = [pause, pause, Threads::remember_around_blocking];
    model(2, move || assert_eq!(Threads::run(bodies), [0, 0, 1, 1, 2, 2]));
}

/// The second thread only polls until it has seen the pause, so a lost request would never end.
#[test]
fn a_poll_that_was_already_armed_does_not_lose_a_request() {
    let collect = |threads: &Threads<2>, me| {
        threads.remember(me);
        assert!(threads.try_collect(me));
    };
    let spin = |threads: &Threads<2>, me: usize| {
        threads.locals[me].armed.swap(true, Relaxed);
        // SAFETY: loom panics before giving out a pointer that would race.
        while threads.remembered.with(|all| unsafe { &*all }.is_empty()) {
            threads.poll(me);
            thread::yield_now();
        }
    };
    model(2, move || assert_eq!(Threads::run([collect, spin]), [0]));
}

#[test]
#[should_panic(expected = "Causality violation")]
fn the_model_notices_a_thread_that_works_while_blocked() {
    let careless = |threads: &Threads<2>, me| {
        threads.safepoint.suspend();
        threads.remember(me);
        threads.safepoint.resume();
    };
    model(2, move || drop(Threads::run([Threads::remember_around_a_pause, careless])));
}

/// A mark stack, which reports each object that is scanned.
struct Grey(Vec<u32>, loom::sync::mpsc::Sender<u32>);

impl Work for Grey {
    fn is_ready(&self) -> bool {
        !self.0.is_empty()
    }

    fn step(&mut self) {
        if let Some(object) = self.0.pop() {
            self.1.send(object).unwrap();
        }
    }
}

#[test]
fn what_pauses_hand_over_is_scanned_once_by_the_marker_or_a_helper() {
    model(3, || {
        let (sender, scanned) = loom::sync::mpsc::channel();
        let marker = Arc::new(Background::new(Grey(Vec::new(), sender)));
        let helper = marker.clone();
        let helper = thread::spawn(move || helper.lock().step());
        for objects in [&[1, 2][..], &[3]] {
            let mut pause = marker.lock();
            pause.0.extend(objects);
            pause.hand_over();
        }
        let mut all = [(); 3].map(|()| scanned.recv().unwrap());
        all.sort();
        assert_eq!(all, [1, 2, 3]);
        helper.join().unwrap();
    });
}

#[test]
fn the_marker_can_be_closed_at_any_moment() {
    model(4, || {
        let (sender, scanned) = loom::sync::mpsc::channel();
        let marker = Background::new(Grey(vec![1, 2], sender));
        marker.lock().hand_over();
        drop(marker);
        let done: Vec<_> = std::iter::from_fn(|| scanned.try_recv().ok()).collect();
        assert!([2, 1].starts_with(&done));
    });
}

/// One thread installs two versions of a function. Two others call through its word, with the plain
/// load that generated code uses, and then walk their frames.
#[test]
fn whoever_enters_new_code_finds_its_stack_maps() {
    const VERSIONS: [usize; 2] = [0x1000, 0x2000];
    model(3, || {
        let image = Arc::new((CallSites::default(), Tables::from(vec![0])));
        let call = || {
            let image = image.clone();
            thread::spawn(move || match image.1.get(0) as usize {
                0 => {}
                entered => assert_eq!(image.0.find(entered).unwrap().return_address, entered),
            })
        };
        let callers = [call(), call()];
        for return_address in VERSIONS {
            let (slot_offsets, slots) = Default::default();
            let site = CallSite {
                return_address,
                slot_offsets,
                slots,
                handler: None,
                catches_traps: false,
                frame_size: 0,
            };
            image.0.install(vec![site], &image.1, [(0, return_address as u64)]);
        }
        callers.into_iter().for_each(|caller| caller.join().unwrap());
    });
}
