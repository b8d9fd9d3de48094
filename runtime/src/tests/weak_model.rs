//! Random operations on `Weak`s, queues and host data, compared with a plain model.
//!
//! Most collections may clear later than the model could, so an *audit* walks all that the program can
//! read, checks that nothing has gone too soon, and learns what has gone. A full collection is exact.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::weak::{DATA, KEY, WEAK_VALUE};
use super::*;
use crate::abi::weak::{FIRST, NEXT, QUEUE};

const REGISTERS: usize = 16;

/// An object by its number, or else null or an immediate.
type Any = Result<usize, u64>;

enum Kind {
    Plain,
    Weak { key: usize, value: Any, queue: Option<usize>, is_cleared: bool, was_enqueued: bool },
    Queue(VecDeque<usize>),
    Host(std::sync::Weak<usize>),
}

struct Modelled {
    kind: Kind,
    fields: Vec<(usize, Any)>,
}

struct Model {
    objects: Vec<Modelled>,
    /// Objects are told apart by their identity hashes.
    numbers: FxHashMap<u32, usize>,
    registers: Vec<(Root, usize)>,
    random: fastrand::Rng,
    /// Whether no other thread can collect between two steps.
    is_alone: bool,
    taken: usize,
}

fn load(object: Object, offset: usize) -> Result<Object, u64> {
    // SAFETY: the model knows the object's class, and the thread is running.
    let slot = unsafe { object.slot(offset) };
    slot.load().ok_or(slot.load_bits())
}

impl Model {
    fn number(&self, object: Object) -> usize {
        self.numbers[&object.hash(&mut fastrand::Rng::with_seed(0))]
    }

    fn pick(&mut self) -> (Root, usize) {
        self.registers[self.random.usize(..self.registers.len())].clone()
    }

    fn hold(&mut self, mutator: &Mutator, root: Root) {
        let number = mutator.on_shared(&root, |object| self.number(object));
        if self.registers.len() == REGISTERS {
            self.registers.swap_remove(self.random.usize(..REGISTERS));
        }
        self.registers.push((root, number));
    }

    fn allocate(&mut self, mutator: &mut Mutator, choice: u8) {
        let (root, kind, offsets) = match choice {
            0 => (mutator.immortal(), Kind::Plain, vec![LEFT]),
            1 => (mutator.array(NODES, 3000), Kind::Plain, vec![element(0), element(1500)]),
            2..4 => (mutator.queue(), Kind::Queue(VecDeque::new()), vec![]),
            4..7 => {
                let data = Arc::new(self.objects.len());
                let kind = Kind::Host(Arc::downgrade(&data));
                (mutator.new_host_data(data, self.random.usize(..MIB)).unwrap(), kind, vec![])
            }
            7..16 => (mutator.node(0), Kind::Plain, vec![LEFT, RIGHT]),
            _ => {
                let [key, value] = [(); 2].map(|()| self.pick());
                let is_queue = |it: &&(_, usize)| matches!(self.objects[it.1].kind, Kind::Queue(_));
                let queue = self.registers.iter().find(is_queue).filter(|_| choice < 28);
                let bits = immediate_like(mutator.address(&key.0), &mut self.random);
                let value = if choice.is_multiple_of(5) { Err(bits) } else { Ok(&value) };
                let root = mutator.weak_of(&key.0, value.map(|it| &it.0), queue.map(|it| &it.0));
                let (key, value, queue) = (key.1, value.map(|it| it.1), queue.map(|it| it.1));
                (
                    root,
                    Kind::Weak { key, value, queue, is_cleared: false, was_enqueued: false },
                    vec![DATA],
                )
            }
        };
        let hash = mutator.on_shared(&root, |object| object.hash(&mut self.random));
        assert!(self.numbers.insert(hash, self.objects.len()).is_none(), "choose another seed");
        self.objects
            .push(Modelled { kind, fields: offsets.into_iter().map(|it| (it, Err(0))).collect() });
        self.hold(mutator, root);
    }

    /// Finds the living objects by the definition, with no regard for speed.
    fn living(&self) -> BTreeSet<usize> {
        let mut living: BTreeSet<_> = self.registers.iter().map(|it| it.1).collect();
        loop {
            let mut more = living.clone();
            for object in living.iter().map(|&it| &self.objects[it]) {
                more.extend(object.fields.iter().flat_map(|it| it.1));
                match &object.kind {
                    Kind::Weak { key, value, queue, .. } => {
                        more.extend(value.ok().filter(|_| living.contains(key)).iter().chain(queue))
                    }
                    Kind::Queue(waiting) => more.extend(waiting),
                    Kind::Plain | Kind::Host(_) => {}
                }
            }
            if more == living {
                return living;
            }
            living = more;
        }
    }

    /// Gives all that can be read. The thread must be running.
    fn audit(&mut self, mutator: &Mutator) -> BTreeSet<usize> {
        let mut pending: Vec<_> =
            self.registers.iter().map(|(root, it)| (mutator.object(root), *it)).collect();
        let mut seen = BTreeSet::new();
        while let Some((object, number)) = pending.pop() {
            assert_eq!(self.number(object), number);
            if !seen.insert(number) {
                continue;
            }
            let mut edges = self.objects[number].fields.clone();
            match &mut self.objects[number].kind {
                Kind::Weak { key, value, queue, is_cleared, .. } => {
                    *is_cleared |= load(object, KEY).is_err();
                    let [key, value] = if *is_cleared { [Err(0); 2] } else { [Ok(*key), *value] };
                    edges.extend([
                        (KEY, key),
                        (WEAK_VALUE, value),
                        (QUEUE as usize, queue.ok_or(0)),
                    ]);
                }
                Kind::Queue(_) => pending.extend(self.audit_queue(object, number)),
                Kind::Host(data) => assert_eq!(data.strong_count(), 1),
                Kind::Plain => {}
            }
            for (offset, expected) in edges {
                let found = load(object, offset);
                assert_eq!(found.err(), expected.err());
                pending.extend(found.ok().zip(expected.ok()));
            }
        }
        for &number in &seen {
            if let Kind::Weak { key, queue, is_cleared, was_enqueued, .. } =
                self.objects[number].kind
            {
                assert_ne!(is_cleared, seen.contains(&key));
                assert_eq!(was_enqueued, is_cleared && queue.is_some());
            }
        }
        seen
    }

    fn audit_queue(&mut self, object: Object, number: usize) -> Vec<(Object, usize)> {
        let next = |&weak: &Object| load(weak, NEXT as usize).ok();
        let weaks = std::iter::successors(load(object, FIRST as usize).ok(), next);
        let found: Vec<_> = weaks.map(|weak| (weak, self.number(weak))).collect();
        let Kind::Queue(waiting) = &mut self.objects[number].kind else { unreachable!() };
        let known = std::mem::replace(waiting, found.iter().map(|it| it.1).collect());
        assert!(found.iter().map(|it| &it.1).take(known.len()).eq(&known));
        for &(_, weak) in &found[known.len()..] {
            let Kind::Weak { queue, was_enqueued, .. } = &mut self.objects[weak].kind else {
                panic!()
            };
            assert!(*queue == Some(number) && !std::mem::replace(was_enqueued, true));
        }
        found
    }

    fn collect_exactly(&mut self, mutator: &mut Mutator) {
        mutator.run(|_| self.audit(mutator));
        let living = self.living();
        mutator.collect().unwrap();
        if self.is_alone {
            assert_eq!(mutator.run(|_| self.audit(mutator)), living);
            for (number, object) in self.objects.iter().enumerate() {
                if let Kind::Host(data) = &object.kind {
                    assert_eq!(data.strong_count(), usize::from(living.contains(&number)));
                }
            }
        }
    }

    fn read(&mut self, mutator: &mut Mutator) {
        let (root, number) = self.pick();
        let Modelled { kind, fields } = &self.objects[number];
        let found = match kind {
            Kind::Plain => mutator.get(&root, fields[self.random.usize(..fields.len())].0),
            Kind::Weak { .. } => {
                mutator.get(&root, [KEY, WEAK_VALUE, DATA][self.random.usize(..3)])
            }
            Kind::Host(_) => {
                assert_eq!(mutator.host_data(&root).unwrap().downcast_ref(), Some(&number));
                return mutator.resize_host_data(&root, self.random.usize(..4 * MIB));
            }
            Kind::Queue(_) => mutator.run(|thread| {
                self.audit(mutator);
                let weak = thread.next_cleared(mutator.object(&root));
                let Kind::Queue(waiting) = &mut self.objects[number].kind else { unreachable!() };
                assert_eq!(waiting.pop_front(), weak.map(|weak| self.number(weak)));
                self.taken += usize::from(weak.is_some());
                weak.map(|weak| thread.vm.roots.add(weak))
            }),
        };
        found.into_iter().for_each(|found| self.hold(mutator, found));
    }

    fn step(&mut self, mutator: &mut Mutator) {
        let choice = self.random.u8(..32);
        match self.random.u32(..500) {
            0..2 => self.collect_exactly(mutator),
            2..6 => mutator.finish().unwrap(),
            6..12 => mutator.mark(choice.into()),
            12..14 => mutator.trace_whole(),
            14..30 => mutator.minor_with(choice % 3, choice < 8).unwrap(),
            30..60 => drop(mutator.run(|_| self.audit(mutator))),
            60..180 => self.allocate(mutator, choice),
            180..340 => {
                let [(target, number), value] = [(); 2].map(|()| self.pick());
                if let Some(field) = self.random.choice(&mut self.objects[number].fields) {
                    mutator.set(&target, field.0, Some(&value.0));
                    field.1 = Ok(value.1);
                }
            }
            _ => self.read(mutator),
        }
    }
}

impl Mutator {
    fn on_shared<T>(&self, root: &Root, body: impl FnOnce(Object) -> T) -> T {
        self.run(|_| body(self.object(root)))
    }
}

fn exercise(mutator: &mut Mutator, seed: u64, steps: usize, is_alone: bool) {
    let (objects, numbers, registers) = Default::default();
    let random = fastrand::Rng::with_seed(seed);
    let mut model = Model { objects, numbers, registers, random, is_alone, taken: 0 };
    model.allocate(mutator, 2);
    (0..steps).for_each(|_| model.step(mutator));
    model.collect_exactly(mutator);
    assert!(model.taken > 0, "seed {seed} took nothing from a queue");
}

#[test]
fn the_model_holds_through_every_mix_of_collections() {
    for seed in 0..12 {
        let gc_stress = [None, Some(1), Some(7)][seed as usize % 3];
        let young = Some([8 * KIB, 64 * KIB][seed as usize % 2] as u64);
        let gc_threads = (seed >= 6).then_some(3);
        let mut runtime = runtime(Config { gc_stress, gc_threads, young, ..limited(8 * MIB) });
        exercise(runtime.mutator(), seed, 10_000, true);
    }
}

#[test]
fn the_model_holds_beside_other_threads() {
    let mut runtime = runtime(Config { young: Some(64 * KIB as u64), ..limited(16 * MIB) });
    let threads = [0, 1, 2].map(|seed| (runtime.mutator().other_thread(), seed));
    std::thread::scope(|scope| {
        for (mut thread, seed) in threads {
            scope.spawn(move || thread.play(|mutator| exercise(mutator, seed, 10_000, false)));
        }
    });
}
