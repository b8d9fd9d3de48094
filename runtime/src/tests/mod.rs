//! Tests that drive a runtime as a host would, with no generated code.

#![allow(unsafe_code)]

mod collection;
mod frames;
mod host;
mod host_data;
mod immediates;
mod large;
mod layout;
mod marking;
mod random_graph;
mod setup;
mod sizing;
mod threads;
mod tlab;
mod verifier;
mod weak;
mod weak_model;

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::abi::any::Immediate;
use crate::abi::{BuiltIn, ClassId, ClassInfo, Image, Immortals, Shape};
use crate::events::Cause;
use crate::gc::{Caller, Choices, Request};
use crate::heap::Object;
use crate::memory::{KIB, MIB};
use crate::thread::{Running, Thread};
use crate::{Config, Exit, Host, HostCall, Mutator, Root, Runtime, Width, Word};

/// It has two references, at `LEFT` and `RIGHT`.
const STATICS: ClassId = ClassId(5);
const BYTES: ClassId = ClassId(1);
/// It has references at `LEFT` and `RIGHT`, and a number at `VALUE`.
const NODE: ClassId = ClassId(2);
const NODES: ClassId = ClassId(3);
/// As `NODE`, with one more reference at `FAR`, beyond the reach of a mask.
const WIDE: ClassId = ClassId(4);
const THREAD: ClassId = ClassId(6);

const LEFT: usize = 8;
const RIGHT: usize = 16;
const VALUE: usize = 24;
const FAR: usize = 792;
const NODE_SIZE: usize = 32;

const fn element(index: usize) -> usize {
    16 + 8 * index
}

fn image() -> Image {
    let instance = |size, references: &[usize]| Shape::Instance {
        size,
        references: references.iter().map(|&offset| offset as u32).collect(),
    };
    let classes = [
        ("Object", instance(8, &[])),
        ("i8[]", Shape::PrimitiveArray { element_size: 1 }),
        ("Node", instance(32, &[LEFT, RIGHT])),
        ("Node[]", Shape::ReferenceArray { accepts: 0 }),
        ("Wide", instance(800, &[LEFT, RIGHT, FAR])),
        ("Statics", instance(24, &[LEFT, RIGHT])),
    ];
    let classes = classes.map(|(name, shape)| ClassInfo { name: name.into(), shape });
    let built_in = BuiltIn::ALL.map(|it| ClassInfo { name: format!("{it:?}"), shape: it.shape() });
    let image = Image {
        classes: classes.into_iter().chain(built_in).collect(),
        built_in: BuiltIn::ALL.map(|class| ClassId(THREAD.0 + class as u32)),
        immortals: Immortals { statics: STATICS, byte_array: BYTES, strings: Vec::new() },
        tables: vec![u64::MAX].into(),
        call_sites: Default::default(),
        adapters: Vec::new(),
        externs: Vec::new(),
        largest_frame: 0,
        extra_stack: 0,
        counters: 0,
        catches_traps: false,
        is_threaded: true,
        has_barriers: true,
        rows: None,
    };
    image.call_sites.install(vec![frames::call_site()], &image.tables, []);
    image
}

struct NoHost;

impl Host for NoHost {
    fn serve(&self, _: HostCall) -> Result<u64, Box<Exit>> {
        unreachable!("the image has no code")
    }
}

fn try_runtime(config: Config) -> Result<Runtime, crate::SetupError> {
    // No test may depend on how fast the machine is.
    let config = Config { pause_goal: config.pause_goal.or(Some(Duration::MAX)), ..config };
    // SAFETY: the image has no code.
    unsafe { Runtime::new(Arc::new(image()), config, NoHost, None) }
}

fn runtime(config: Config) -> Runtime {
    try_runtime(config).unwrap()
}

fn verified() -> Config {
    Config { verify: true, ..Config::default() }
}

fn limited(heap: usize) -> Config {
    Config { heap: Some(heap as u64), ..verified() }
}

/// An immediate of any kind. Most have the low bits of `address`, to catch a test that drops the rest.
fn immediate_like(address: usize, random: &mut fastrand::Rng) -> u64 {
    let value = match random.u8(..4) {
        0 => Immediate::Bool(random.bool()),
        1 => Immediate::Integer(address as i64 - (i64::from(random.bool()) << 48)),
        2 => Immediate::Float(f64::from_bits(!(random.u64(8..1 << 16) << 48 | address as u64))),
        _ => Immediate::Float(f64::from_bits(random.u64(..))),
    };
    value.pack().unwrap()
}

/// Shorthand for tests, which use only the offsets above, each with its own class.
impl Mutator {
    fn node(&mut self, value: u64) -> Root {
        let node = self.allocate(NODE, 0).unwrap();
        self.set_value(&node, value);
        node
    }

    fn array(&mut self, class: ClassId, length: usize) -> Root {
        self.allocate(class, length as i64).unwrap()
    }

    /// A list through `LEFT` whose values count down to 0.
    fn list(&mut self, length: usize) -> Root {
        let last = self.node(0);
        (1..length as u64).fold(last, |rest, value| {
            let head = self.node(value);
            self.set(&head, LEFT, Some(&rest));
            head
        })
    }

    fn assert_list(&self, head: &Root, length: usize) {
        let nodes = std::iter::successors(Some(head.clone()), |node| self.get(node, LEFT));
        assert!(nodes.map(|node| self.value(&node)).eq((0..length as u64).rev()));
    }

    /// A full tree, made from the leaves up and right first, which is not the order of a walk. The
    /// values count up from `first` in that of a walk: a node, its left tree, its right tree.
    fn tree(&mut self, height: u32, first: u64) -> Root {
        let starts = [(RIGHT, first + (1 << height)), (LEFT, first + 1)];
        let below =
            starts.map(|(side, first)| (side, (height > 0).then(|| self.tree(height - 1, first))));
        let node = self.node(first);
        below.iter().for_each(|(side, child)| self.set(&node, *side, child.as_ref()));
        node
    }

    fn assert_tree(&self, root: &Root, height: u32) {
        let (mut pending, mut count) = (vec![root.clone()], self.value(root));
        while let Some(node) = pending.pop() {
            assert_eq!(self.value(&node), count);
            pending.extend([RIGHT, LEFT].into_iter().filter_map(|side| self.get(&node, side)));
            count += 1;
        }
        assert_eq!(count - self.value(root), (2 << height) - 1);
    }

    fn address(&self, root: &Root) -> usize {
        self.object(root).address()
    }

    /// A collection that makes these choices.
    fn minor_with(&mut self, promotion_age: u8, pretenures: bool) -> Result<(), Exit> {
        let choices = Some(Choices { promotion_age, pretenures, traces_whole: false });
        self.try_run(|thread| thread.collect(Request { choices, ..Request::MINOR }))
    }

    fn garbage(&mut self, bytes: usize) {
        (0..bytes / NODE_SIZE).for_each(|_| drop(self.node(0)));
    }

    fn set_value(&mut self, node: &Root, value: u64) {
        // SAFETY: the tests use each offset only with a class that has it.
        unsafe { self.store(node, VALUE, Width::Eight, &Word::Bits(value)) }
    }

    fn value(&self, node: &Root) -> u64 {
        // SAFETY: the tests use each offset only with a class that has it.
        let Word::Bits(value) = (unsafe { self.load(node, VALUE, Width::Eight) }) else { panic!() };
        value
    }

    fn set(&mut self, object: &Root, offset: usize, value: Option<&Root>) {
        // SAFETY: the tests use each offset only with a class that has it.
        unsafe { self.store(object, offset, Width::Reference, &Word::Ref(value.cloned())) }
    }

    fn set_without_barrier(&mut self, object: &Root, offset: usize, value: &Root) {
        let value = self.object(value);
        // SAFETY: the tests use each offset only with a class that has it.
        unsafe { self.object(object).slot(offset) }.store(Some(value));
    }

    /// Stores null or an immediate as generated code does, with the barrier's entry after it.
    fn set_bits(&mut self, object: &Root, offset: usize, bits: u64) {
        // SAFETY: the object has a slot at that offset, and the bits are no reference.
        self.on(object, |thread, object| unsafe {
            object.slot(offset).store_bits(bits);
            thread.barrier(object, object.slot(offset), Object::or_null(bits as usize));
        });
    }

    fn bits(&self, object: &Root, offset: usize) -> u64 {
        // SAFETY: the tests use each offset only with a class that has it.
        self.run(|_| unsafe { self.object(object).slot(offset) }.load_bits())
    }

    fn get(&self, object: &Root, offset: usize) -> Option<Root> {
        // SAFETY: the tests use each offset only with a class that has it.
        let word = unsafe { self.load(object, offset, Width::Reference) };
        let Word::Ref(value) = word else { panic!() };
        value
    }

    fn statics(&self) -> Root {
        self.vm().roots.add(self.vm().heap.statics())
    }

    fn object(&self, root: &Root) -> Object {
        self.vm().roots.object(root)
    }

    fn is_tenured(&self, root: &Root) -> bool {
        self.vm().heap.tenured.contains(self.object(root).address())
    }

    fn minor(&mut self) {
        self.try_minor().unwrap();
    }

    fn try_minor(&mut self) -> Result<(), Exit> {
        self.try_run(|thread| thread.collect(Request::MINOR))
    }

    fn mark(&mut self, count: usize) {
        self.try_run(|thread| thread.vm.collector.mark(thread, count)).unwrap();
    }

    fn finish(&mut self) -> Result<(), Exit> {
        self.try_run(|thread| thread.vm.collector.finish_cycle(thread, Cause::Requested))
    }

    /// Runs `body` as an entry would, with the object for its argument.
    fn on<T>(&mut self, root: &Root, body: impl FnOnce(&mut Running, Object) -> T) -> T {
        self.run(|thread| body(thread, thread.vm.roots.object(root)))
    }

    /// A way to play one more thread of this runtime, on any OS thread.
    fn other_thread(&self) -> OtherThread {
        let attach = |running: &mut Running| Thread::attach(&running.thread.vm, false).unwrap();
        OtherThread(self.run(attach))
    }
}

struct OtherThread(Arc<Thread>);

impl OtherThread {
    fn play<T>(&mut self, body: impl FnOnce(&mut Mutator) -> T) -> T {
        body(Mutator::of(&mut self.0))
    }
}

impl Drop for OtherThread {
    fn drop(&mut self) {
        self.play(|mutator| mutator.run(|thread| thread.detach()));
    }
}

#[derive(Clone, Default)]
struct Captured(Arc<Mutex<Vec<u8>>>);

impl Captured {
    fn text(&self) -> String {
        String::from_utf8(self.0.lock().clone()).unwrap()
    }
}

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
