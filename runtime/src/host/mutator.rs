//! What host code can do with a heap.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use crate::abi::{Addition, ClassId};
use crate::exit::catch_panic;
use crate::gc::{Caller, Request};
use crate::heap::{Object, copy_bytes};
use crate::thread::{Running, Thread, Trace, Vm};
use crate::{Exit, Lease, Root, Word};

/// What a field or an element holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    One,
    Two,
    Four,
    Eight,
    /// Null or an object.
    Reference,
    /// Null, an object or an immediate.
    Any,
}

/// One thread's access to the heap. Between its methods the thread counts as blocked.
///
/// Methods panic on a [`Root`] that it does not [own](Self::owns), unless they say otherwise.
///
/// It has no size, so that whoever is lent one cannot exchange it for another runtime's, and then
/// play this thread from elsewhere:
///
/// ```compile_fail,E0277
/// fn exchange(lent: &mut unbar_runtime::Mutator, other: &mut unbar_runtime::Runtime) {
///     std::mem::swap(lent, other.mutator());
/// }
/// ```
#[repr(transparent)]
pub struct Mutator {
    /// Neither `Send` nor `Sync`: a nested call must stay on the stack of the outer one.
    on_one_stack: PhantomData<*const ()>,
    /// The slice has exactly one element.
    thread: [Arc<Thread>],
}

impl Mutator {
    #[inline]
    pub(crate) fn of(thread: &mut Arc<Thread>) -> &mut Self {
        let thread: *mut [_] = std::slice::from_mut(thread);
        // SAFETY: a mutator has the layout of that slice.
        unsafe { &mut *(thread as *mut Self) }
    }

    #[inline]
    fn thread(&self) -> &Thread {
        &self.thread[0]
    }

    #[inline]
    pub(crate) fn vm(&self) -> &Vm {
        &self.thread().vm
    }

    /// Runs `body` with pauses held off.
    #[inline]
    pub(crate) fn run<T>(&self, body: impl FnOnce(&mut Running) -> T) -> T {
        // SAFETY: a mutator is in use only while its thread is blocked, and on one OS thread.
        unsafe { self.thread().run(body) }
    }

    /// As `run`, for work that can collect.
    pub(crate) fn try_run<T>(
        &mut self,
        body: impl FnOnce(&mut Running) -> Result<T, Exit>,
    ) -> Result<T, Exit> {
        self.run(|thread| {
            thread.vm.check_sound()?;
            catch_panic(|| body(thread)).inspect_err(|exit| thread.vm.note_fault(exit))
        })
    }

    #[inline]
    fn with_object<T>(&self, root: &Root, body: impl FnOnce(&mut Running, Object) -> T) -> T {
        self.run(|thread| body(thread, thread.vm.roots.object(root)))
    }

    /// Calls the adapter of that number. Host functions may do so too. The result of a
    /// function that returns nothing is meaningless bits.
    ///
    /// If a spawned thread has failed, the embedder's outermost call gives that failure.
    ///
    /// # Safety
    ///
    /// The arguments must have the types that the function expects. The caller must have a lease on
    /// an adapter that was added.
    #[inline]
    pub unsafe fn call(&mut self, adapter: usize, args: &mut [Word]) -> Result<Word, Box<Exit>> {
        args.iter_mut().try_for_each(|arg| self.box_wide(arg))?;
        // SAFETY: the caller vouches for the arguments.
        let result = self.run(|thread| unsafe { thread.call_from_host(adapter, args) });
        let vm = self.vm();
        if vm.output.is_pending() || vm.events.is_on() || vm.is_halting() {
            return self.finish_call(result);
        }
        result
    }

    #[cold]
    fn finish_call(&self, result: Result<Word, Box<Exit>>) -> Result<Word, Box<Exit>> {
        let vm = self.vm();
        let flushed = vm.output.flush().map_err(Exit::Output);
        vm.events.drain();
        let is_outermost = !self.thread().has_frames();
        // A call that is complete keeps its result and its locks, and an interrupt waits for the next.
        let is_too_late = result.is_ok() && vm.is_interrupted();
        let settles =
            is_outermost && vm.is_halting() && !is_too_late && !vm.owner.owns_this_thread();
        let word = if settles { Exit::gravest(result, vm.settle())? } else { result? };
        Ok(flushed.map(|()| word)?)
    }

    /// Adds a module to this heap alone. It stops the other threads for a moment, and collects nothing.
    ///
    /// # Safety
    ///
    /// The image must take additions. This one must be true to its code and within the limits, and
    /// must follow those that came before it. Its frames must be no larger than the image's largest.
    pub unsafe fn add(&mut self, addition: Addition) -> Result<Lease, Exit> {
        // SAFETY: as the caller promises.
        self.try_run(|thread| Ok(unsafe { thread.add(addition) }))
    }

    /// Makes a zeroed object. The length of an instance is 0.
    pub fn allocate(&mut self, class: ClassId, length: i64) -> Result<Root, Exit> {
        self.try_run(|thread| Ok(thread.vm.roots.add(thread.allocate(class, length, None)?)))
    }

    /// Puts the integer of an `any` into a box, if it is too wide for a word.
    #[inline]
    pub fn box_wide(&mut self, word: &mut Word) -> Result<(), Box<Exit>> {
        if let Word::Wide(integer) = *word {
            *word = Word::Ref(Some(self.new_box(integer)?));
        }
        Ok(())
    }

    #[cold]
    fn new_box(&mut self, integer: i64) -> Result<Root, Box<Exit>> {
        Ok(self.try_run(|thread| Ok(thread.vm.roots.add(thread.box_integer(integer)?)))?)
    }

    /// The object whose fields are the statics.
    pub fn statics_object(&self) -> Root {
        self.run(|thread| thread.vm.roots.add(thread.vm.heap.statics()))
    }

    /// The calls that this thread is in, through those of the host.
    pub fn trace(&self) -> Trace {
        self.run(|thread| thread.trace())
    }

    /// What a `Backtrace` or a `Trap` holds, or `None` for an object of another class.
    pub fn trace_in(&self, root: &Root) -> Option<Trace> {
        self.with_object(root, |thread, object| thread.trace_in(object).ok())
    }

    /// Runs a full collection.
    pub fn collect(&mut self) -> Result<(), Exit> {
        self.try_run(|thread| thread.collect(Request::FULL))
    }

    /// Whether the threads are being stopped, which is the only cause for [`Exit::Halted`].
    pub fn is_halting(&self) -> bool {
        self.vm().is_halting()
    }

    /// Whether the root belongs to this heap.
    #[inline]
    pub fn owns(&self, root: &Root) -> bool {
        self.vm().roots.owns(root)
    }

    /// Whether both are roots of this heap, and hold the same object.
    pub fn same(&self, a: &Root, b: &Root) -> bool {
        self.owns(a)
            && self.owns(b)
            && self.with_object(a, |thread, a| a == thread.vm.roots.object(b))
    }

    /// The length of an array, or 0 for an instance.
    pub fn length(&self, root: &Root) -> u64 {
        let is_array = |object: Object| self.vm().heap.classes.layout(object.class()).is_array();
        self.with_object(
            root,
            |_, object| if is_array(object) { object.length() as u64 } else { 0 },
        )
    }

    /// Reads a field or an element. Bits are extended with zeros.
    ///
    /// # Safety
    ///
    /// The object must have one of that width at that offset.
    #[inline]
    pub unsafe fn load(&self, root: &Root, offset: usize, width: Width) -> Word {
        self.with_object(root, |thread, object| {
            let at = object.address() + offset;
            // SAFETY: the caller vouches for the place, and no pause can move it meanwhile.
            Word::Bits(unsafe {
                match width {
                    Width::One => AtomicU8::from_ptr(at as _).load(Relaxed).into(),
                    Width::Two => AtomicU16::from_ptr(at as _).load(Relaxed).into(),
                    Width::Four => AtomicU32::from_ptr(at as _).load(Relaxed).into(),
                    Width::Eight => AtomicU64::from_ptr(at as _).load(Relaxed),
                    Width::Reference => {
                        let value = object.slot(offset).load();
                        return Word::Ref(value.map(|value| thread.vm.roots.add(value)));
                    }
                    Width::Any => {
                        return thread.word_for_host(object.slot(offset).load_bits(), true);
                    }
                }
            })
        })
    }

    /// Writes a field or an element, with the barrier. A wide integer needs [`Mutator::box_wide`] first.
    ///
    /// # Safety
    ///
    /// The object must have one of that width at that offset, and the value must be of its type.
    #[inline]
    pub unsafe fn store(&mut self, root: &Root, offset: usize, width: Width, value: &Word) {
        self.with_object(root, |thread, object| {
            let (at, bits) = (object.address() + offset, thread.bits_of(value));
            // SAFETY: the caller vouches for the place and the value, and no pause can move either
            // meanwhile.
            unsafe {
                match width {
                    Width::One => AtomicU8::from_ptr(at as _).store(bits as u8, Relaxed),
                    Width::Two => AtomicU16::from_ptr(at as _).store(bits as u16, Relaxed),
                    Width::Four => AtomicU32::from_ptr(at as _).store(bits as u32, Relaxed),
                    Width::Eight => AtomicU64::from_ptr(at as _).store(bits, Relaxed),
                    Width::Reference | Width::Any => {
                        let slot = object.slot(offset);
                        slot.store_bits(bits);
                        thread.barrier(object, slot, Object::or_null(bits as usize));
                    }
                }
            }
        });
    }

    /// Fills `bytes` from the object, starting at that offset from its header.
    ///
    /// # Safety
    ///
    /// The range must lie within the elements of a primitive array.
    pub unsafe fn read_bytes(&self, root: &Root, offset: usize, bytes: &mut [u8]) {
        self.with_object(root, |_, object| {
            let source = (object.address() + offset) as *const u8;
            // SAFETY: the caller vouches for the range, and no pause can move it meanwhile.
            unsafe { copy_bytes(source, bytes.as_mut_ptr(), bytes.len()) }
        });
    }

    /// Copies `bytes` into the object, starting at that offset from its header.
    ///
    /// # Safety
    ///
    /// The range must lie within the elements of a primitive array.
    pub unsafe fn write_bytes(&mut self, root: &Root, offset: usize, bytes: &[u8]) {
        self.with_object(root, |_, object| {
            let target = (object.address() + offset) as *mut u8;
            // SAFETY: the caller vouches for the range, and no pause can move it meanwhile.
            unsafe { copy_bytes(bytes.as_ptr(), target, bytes.len()) }
        });
    }
}
