//! The per-thread words that generated code reads and writes.

use std::sync::atomic::AtomicUsize;

/// Generated code zeroes this many bytes of its TLAB at a time. So few stores fit in a processor's
/// store buffer, where they wait for memory while the program goes on.
pub const ZEROING_STEP: usize = 512;

/// What the pinned register (`r15`, `x21`) points to while generated code runs.
///
/// It lies between tenured space and the young spaces, so its own address tells them apart.
///
/// Everything that differs between two heaps is here, so one compiled program serves many. The
/// fields are atomics because another thread writes them during a pause, or to ask for one.
#[repr(C)]
#[derive(Debug, Default)]
pub struct ThreadContext {
    /// The next free byte of the TLAB. Memory from here to `limit` is already zero.
    pub top: AtomicUsize,
    /// An allocation succeeds inline if it ends at or before this address.
    pub limit: AtomicUsize,
    /// The lowest address of the heap.
    pub heap_start: AtomicUsize,
    /// The first address past the heap. Only counters and claims read it.
    pub heap_end: AtomicUsize,
    /// Not zero while marking is running. It changes only in a pause.
    pub marking: AtomicUsize,
    /// The card table's address, less `heap_start >> CARD_SHIFT`.
    pub cards: AtomicUsize,
    /// A stack pointer below this is a stack overflow. Beneath it there is still room for two of
    /// the program's largest frames, and on a thread's own stack for the runtime and the host.
    pub stack_limit: AtomicUsize,
    /// The limit of the thread's own stack, or `usize::MAX` when the thread must call `Entry::Poll`.
    pub poll_limit: AtomicUsize,
    /// The frame pointer of the stub that is calling the runtime, where stack walks start.
    pub exit_frame: AtomicUsize,
    /// What an entry returns, or the exception that a handler is to receive. It is not a root:
    /// generated code takes it before the next safepoint.
    pub result: AtomicUsize,
    /// The address of the statics, which the strings follow as `Immortals` says.
    pub immortals: AtomicUsize,
    /// The address of `Image::tables`.
    pub tables: AtomicUsize,
    /// The address of this thread's `Image::counters` 64-bit counters.
    pub counters: AtomicUsize,
    /// The TLAB reaches at least this far. Generated code may zero it up to here and move `limit`
    /// along, [`ZEROING_STEP`] bytes at a time.
    pub zeroing_end: AtomicUsize,
    /// Below this, a quarter of the room that the stack has for unoptimised frames is in use.
    pub deep_mark: AtomicUsize,
    /// The address of the table of card bundles, less `heap_start >> BUNDLE_SHIFT`.
    pub bundles: AtomicUsize,
    /// The address of a [`Leaf`] for each of `Image::externs`. Only those of leaf functions are read.
    pub leaves: AtomicUsize,
    /// The number that the thread's next acquisition of a lock will have.
    pub locks_taken: AtomicUsize,
    /// The [`Switch`](super::fiber::Switch) of the innermost running fiber, or 0. A call from the
    /// host starts with 0.
    pub fiber: AtomicUsize,
    /// While a fiber runs, where the free part of the thread's own stack ends. Otherwise 0.
    pub thread_stack: AtomicUsize,
    /// The status of the fibers that this thread can resume at once. No other thread ever has it.
    pub key: AtomicUsize,
    /// The address of this heap's [`Row`](super::Row)s. They may move in any pause.
    pub rows: AtomicUsize,
}

/// A function of the host that generated code calls directly, with no stub and no stack map.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Leaf {
    /// An `extern "C" fn(*const ThreadContext, data: usize, arguments...) -> result`. A float is an
    /// `f32` or an `f64`. An integer or a `bool` is an `i64`, which has its sign extended.
    pub code: usize,
    /// A program with fibers calls this version. It starts with [`off_fiber`](crate::off_fiber).
    pub code_for_fibers: usize,
    pub data: usize,
}
