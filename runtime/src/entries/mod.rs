//! The functions behind [`Entry`]: each decodes its words, and calls the part of the runtime that
//! does the work.

#![allow(unsafe_code)]

pub mod claims;
mod copy;
mod first_call;
mod print;
mod query;
mod switch;

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub use first_call::first_call;
pub use switch::{off_fiber, resume, suspend};

use crate::Exit;
use crate::abi::{ClassId, Entry, Query, SiteId, ThreadContext, TrapCode};
use crate::events::Cause;
use crate::exit::catch_panic;
use crate::gc::{Caller, Request};
use crate::heap::{Object, Slot, copy_bytes};
use crate::thread::switch::on_thread_stack;
use crate::thread::{Running, Unwind};

/// Defines `Entry::address`. A body gives a `Result` with a [`Reply`], and may rely on generated
/// code keeping the contract of its entry.
macro_rules! entries {
    ($($entry:ident => |$thread:pat_param $(, $name:ident: $type:ty)*| $body:expr,)*) => {
        impl Entry {
            /// The function that generated code calls.
            pub fn address(self) -> *const u8 {
                match self {$(Self::$entry => {
                    #[allow(non_snake_case, reason = "profiles show the entry's name")]
                    unsafe extern "C" fn $entry(context: *const ThreadContext $(, $name: usize)*) {
                        const ARGUMENTS: &[&str] = &[$(stringify!($name)),*];
                        const { assert!(ARGUMENTS.len() == Entry::$entry.arity()) };
                        // SAFETY: only generated code calls this, as the contract says.
                        unsafe {
                            $(let $name = <$type as Argument>::decode($name);)*
                            serve(context, Entry::$entry.can_collect(true), |$thread| $body);
                        }
                    }
                    on_thread_stack!(
                        fn enter(context: *const ThreadContext $(, $name: usize)*) = $entry
                    );
                    enter as *const u8
                })*}
            }
        }
    };
}

entries! {
    Allocate => |thread, class: ClassId, length: i64, site: SiteId| {
        thread.allocate(class, length, Some(site))
    },
    AllocateUnzeroed => |thread, class: ClassId, length: i64, count: i64, site: SiteId| {
        thread.allocate_unzeroed(class, length, count, Some(site))
    },
    AllocateImmortal => |thread, class: ClassId| thread.allocate_immortal(class),
    Reserve => |thread, bytes: usize, site: SiteId| thread.reserve(bytes, site),
    Remember => |thread, target: Object| done(|| thread.remember(target)),
    Barrier => |thread, target: Object, slot: Slot, value: Option<Object>| {
        done(|| thread.barrier(target, slot, value))
    },
    RememberRange => |thread, target: Object, from: usize, count: usize| {
        done(|| thread.remember_range(target, from, count))
    },
    CopyReferences => |_, source: Object, from: usize, target: Object, to: usize, count: usize| {
        done(|| copy::references(source.element_range(from, count), target.element_range(to, count)))
    },
    CopyReferencesChecked =>
        |thread, source: Object, from: usize, target: Object, to: usize, count: usize| {
            let classes = &thread.vm.heap.classes;
            done(|| copy::checked_references(classes, (source, from), (target, to), count))
        },
    CopyBytes => |_, from: usize, to: usize, bytes: usize| {
        done(|| copy_bytes(from as _, to as _, bytes))
    },
    Poll => |thread| thread.poll(),
    Trap => |_, code: usize| Err::<(), _>(Exit::trap(TrapCode::decode(code))),
    Throw => |_, exception: Object| Err::<(), _>(Unwind::Throw(exception)),
    Print => |thread, words: usize, count: usize| print::print(thread, words as _, count),
    PrintError => |thread, words: usize, count: usize| {
        print::print_error(thread, words as _, count)
    },
    Exit => |_, status: i64| Err::<(), _>(Exit::Status(status as i32)),
    Query => |thread, query: Query| done(|| query::answer(thread, query)),
    Hash => |thread, object: Object| done(|| u64::from(object.hash(&mut thread.local().hashes))),
    Clock => |thread| {
        thread.offer_backtrace();
        done(|| thread.vm.started.elapsed().as_nanos() as u64)
    },
    ArgumentCount => |thread| done(|| thread.vm.arguments.len() as u64),
    Argument => |thread, word: usize, byte: usize| {
        let found = thread.vm.arguments.get(word).and_then(|word| word.as_bytes().get(byte));
        done(|| found.map_or(u64::MAX, |&byte| byte.into()))
    },
    CollectMinor => |thread| thread.collect(Request::MINOR),
    CollectFull => |thread| thread.collect(Request::FULL),
    Mark => |thread, count: i64| thread.vm.collector.mark(thread, count.max(0) as usize),
    FinishMarking => |thread| thread.vm.collector.finish_cycle(thread, Cause::Requested),
    Spawn => |thread, adapter: usize, words: usize| thread.spawn(adapter, words as _),
    Join => |thread, other: Object| done(|| thread.join(other)),
    Lock => |thread, object: Object| thread.lock(object),
    Unlock => |thread, object: Object| thread.unlock(object),
    HoldsLock => |thread, object: Object| done(|| u64::from(thread.holds_lock(object))),
    Wait => |thread, object: Object| thread.wait(object, None),
    WaitFor => |thread, object: Object, nanoseconds: i64| {
        thread.wait(object, Some(Duration::from_nanos(nanoseconds.max(0) as u64)))
    },
    Notify => |thread, object: Object| thread.notify(object, 1),
    NotifyAll => |thread, object: Object| thread.notify(object, usize::MAX),
    Yield => |thread| done(|| thread.blocked_unmapped(std::thread::yield_now)),
    CallHost => |thread, index: usize, words: usize| {
        thread.vm.externs.call(thread, index, words as _)
    },
    BoxInteger => |thread, integer: i64| thread.box_integer(integer),
    NewWeak => |thread, key: Object, value: usize, queue: Option<Object>| {
        thread.new_weak(key, value as u64, queue)
    },
    NewWeakQueue => |thread| thread.new_weak_queue(),
    NextCleared => |thread, queue: Object| done(|| thread.next_cleared(queue)),
    NewFiber => |thread, adapter: usize, words: usize| thread.new_fiber(adapter, words as _),
    TakeTrap => |thread, first_lock: usize| thread.take_trap(first_lock as u64),
    Backtrace => |thread| thread.take_backtrace(),
    TrapText => |thread, trap: Object| thread.trap_text(trap),
    FrameCount => |thread, backtrace: Object| thread.frame_count(backtrace),
    FrameFunction => |thread, backtrace: Object, index: i64| thread.frame_function(backtrace, index),
    FrameFile => |thread, backtrace: Object, index: i64| thread.frame_file(backtrace, index),
    FrameLine => |thread, backtrace: Object, index: i64| thread.frame_line(backtrace, index),
    Hot => |thread, function: usize, block: usize| {
        let is_deep = thread.thread.is_deep();
        let better = thread.vm.compiler().and_then(|it| it.grew_hot(function, block, is_deep));
        better.map(|address| address.unwrap_or(0))
    },
    CheckStore => |thread, target: Object, slot: Slot, value: Option<Object>| {
        claims::check_store(thread, target, slot, value)
    },
    CheckRange => |thread, target: Object, from: usize, count: usize| {
        Slot::all_in(target.element_range(from, count))
            .try_for_each(|slot| claims::check_store(thread, target, slot, slot.load()))
    },
    CheckStackSlot => |thread, address: usize| claims::check_stack_slot(thread, address),
    BrokenClaim => |_, claim: usize| Err::<(), _>(claims::broken(claim)),
}

/// Wraps work that cannot fail.
#[inline(always)]
fn done<T>(work: impl FnOnce() -> T) -> Result<T, Exit> {
    Ok(work())
}

/// Runs an entry's body, and then returns its reply, or jumps to a handler or to the host.
///
/// # Safety
///
/// Generated code must have called the entry with this context, and the entry's own frame must
/// have nothing to drop.
#[inline(always)]
unsafe fn serve<T: Reply, E>(
    context: *const ThreadContext,
    can_collect: bool,
    body: impl FnOnce(&mut Running) -> Result<T, E>,
) where
    Unwind: From<E>,
{
    // SAFETY: as the caller promises.
    let mut running = unsafe { Running::from_context(context) };
    let outcome = catch_panic::<_, Unwind>(|| {
        let reply = body(&mut running)?;
        if can_collect {
            running.vm.check_not_halting().map_err(Unwind::Exit)?;
        }
        if let Some(word) = reply.encode() {
            running.thread.context.result.store(word, Relaxed);
        }
        Ok(())
    });
    if let Err(unwind) = outcome {
        let landing = running.prepare_landing(unwind);
        // SAFETY: `unwind` has been consumed, and nothing else here has a destructor.
        unsafe { landing.jump(running.thread) }
    }
}

/// Ends the innermost call from the host with `exit`, which gets no backtrace and no handler.
///
/// # Safety
///
/// The caller must be a [`Leaf`](crate::abi::Leaf) that generated code called with this context, and
/// no Rust frame since then may have anything to drop.
pub unsafe fn leave_leaf(context: *const ThreadContext, exit: Exit) -> ! {
    // SAFETY: as the caller promises.
    unsafe {
        let mut running = Running::from_context(context);
        running.abandon_call(exit).jump(running.thread)
    }
}

trait Argument {
    /// # Safety
    ///
    /// The word must be a value of this type.
    unsafe fn decode(word: usize) -> Self;
}

macro_rules! arguments {
    ($($type:ty => $decode:expr,)*) => {$(
        impl Argument for $type {
            #[inline(always)]
            unsafe fn decode(word: usize) -> Self {
                let decode: unsafe fn(usize) -> Self = $decode;
                // SAFETY: as the caller promises.
                unsafe { decode(word) }
            }
        }
    )*};
}

arguments! {
    usize => |word| word,
    i64 => |word| word as i64,
    ClassId => |word| ClassId(word as u32),
    SiteId => |word| SiteId(word as u32),
    Object => Object::at,
    Option<Object> => Object::or_null,
    Slot => Slot::at,
    Query => |word| Query::ALL[word],
}

/// What an entry leaves in `ThreadContext::result`, if anything.
trait Reply {
    fn encode(self) -> Option<usize>;
}

impl Reply for () {
    fn encode(self) -> Option<usize> {
        None
    }
}

impl Reply for usize {
    fn encode(self) -> Option<usize> {
        Some(self)
    }
}

impl Reply for u64 {
    fn encode(self) -> Option<usize> {
        Some(self as usize)
    }
}

impl Reply for Object {
    fn encode(self) -> Option<usize> {
        Some(self.address())
    }
}

impl Reply for Option<Object> {
    fn encode(self) -> Option<usize> {
        Some(self.map_or(0, Object::address))
    }
}
