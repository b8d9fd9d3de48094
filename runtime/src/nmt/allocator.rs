//! The global allocator, and the one decision of whether it tracks.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::CStr;
use std::io::Write;
use std::ptr::{self, NonNull, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};

use serde::{Deserialize, Serialize};
use unbar_ledger::{LEDGER_SYMBOL, Ledger, Malloc};

use super::{scope, sites};

/// How much is tracked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Level {
    /// Nothing. Blocks have no header and no guard.
    Off,
    /// Totals for each category. Blocks are guarded.
    Summary,
    /// Call sites and the map of reserved ranges too.
    Detail,
}

impl Level {
    /// `summary` or `detail`. Any other word is [`Level::Off`].
    pub fn from_word(word: &[u8]) -> Self {
        match word {
            b"summary" => Self::Summary,
            b"detail" => Self::Detail,
            _ => Self::Off,
        }
    }

    /// As [`Level::from_word`], from an environment variable. Unlike `std::env`, this does not
    /// allocate.
    pub fn from_env(variable: &CStr) -> Self {
        // SAFETY: both strings end in a zero. Whoever changes the environment must exclude readers.
        unsafe {
            let value = NonNull::new(libc::getenv(variable.as_ptr()));
            value
                .map_or(Self::Off, |word| Self::from_word(CStr::from_ptr(word.as_ptr()).to_bytes()))
        }
    }
}

// SAFETY: these are C's functions.
static OWN_LEDGER: Ledger = unsafe {
    use libc::{calloc, free, malloc, memalign, realloc};
    Ledger::new(Malloc { malloc, calloc, memalign, realloc, free })
};

static LEVEL: OnceLock<Level> = OnceLock::new();

/// These two repeat the level in the form that the fast paths want. Once it is decided, exactly one
/// of them is set.
static IS_OFF: AtomicBool = AtomicBool::new(false);
static LEDGER: AtomicPtr<Ledger> = AtomicPtr::new(null_mut());

/// How much this process tracks. Without the [`TrackingAllocator`] it is nothing.
pub fn level() -> Level {
    LEVEL.get().copied().unwrap_or(Level::Off)
}

/// Whether the preload library is counting the `malloc` calls of C code.
pub fn is_preloaded() -> bool {
    ledger().is_some_and(|ledger| !ptr::eq(ledger, &OWN_LEDGER))
}

/// `None` unless tracking is on.
#[inline(always)]
pub(super) fn ledger() -> Option<&'static Ledger> {
    // SAFETY: it is null, or from a static reference. Acquire, to see the ledger's site hooks.
    unsafe { LEDGER.load(Acquire).as_ref() }
}

fn preloaded_ledger() -> Option<&'static Ledger> {
    // SAFETY: only a ledger with this layout has that name, and a preloaded library stays loaded.
    unsafe { libc::dlsym(libc::RTLD_DEFAULT, LEDGER_SYMBOL.as_ptr()).cast::<Ledger>().as_ref() }
}

/// The system allocator, with native memory tracking. It is for `#[global_allocator]`.
#[derive(Debug)]
pub struct TrackingAllocator<Untracked = System> {
    choose: fn() -> Level,
    untracked: Untracked,
}

impl TrackingAllocator {
    /// `choose` is called once, at the process's first allocation, and must not itself allocate.
    /// Under the preload library, [`Level::Off`] means [`Level::Summary`].
    pub const fn new(choose: fn() -> Level) -> Self {
        Self::or_else(choose, System)
    }
}

impl<Untracked: GlobalAlloc> TrackingAllocator<Untracked> {
    /// As [`TrackingAllocator::new`], with another allocator for a process that does not track.
    pub const fn or_else(choose: fn() -> Level, untracked: Untracked) -> Self {
        Self { choose, untracked }
    }

    fn decide(&self) {
        let Some(_deciding) = scope::bookkeeping() else {
            let _ = writeln!(
                unbar_ledger::standard_error(),
                "error: choosing a tracking level must not allocate"
            );
            std::process::abort()
        };
        LEVEL.get_or_init(|| {
            let preloaded = preloaded_ledger();
            let least = if preloaded.is_some() { Level::Summary } else { Level::Off };
            let (level, ledger) = ((self.choose)().max(least), preloaded.unwrap_or(&OWN_LEDGER));
            if level == Level::Detail {
                sites::start(ledger);
            }
            match level {
                Level::Off => IS_OFF.store(true, Relaxed),
                _ => LEDGER.store(ptr::from_ref(ledger).cast_mut(), Release),
            }
            level
        });
    }

    #[inline(always)]
    unsafe fn allocate(&self, layout: Layout, zeroed: bool) -> *mut u8 {
        // SAFETY: the caller vouches for the layout.
        unsafe {
            match IS_OFF.load(Relaxed) {
                true if zeroed => self.untracked.alloc_zeroed(layout),
                true => self.untracked.alloc(layout),
                false if zeroed => self.track_zeroed(layout),
                false => self.track_uninitialised(layout),
            }
        }
    }

    #[inline(never)]
    unsafe fn track_uninitialised(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches for the layout.
        unsafe { self.track(layout, false) }
    }

    #[inline(never)]
    unsafe fn track_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches for the layout.
        unsafe { self.track(layout, true) }
    }

    #[inline(always)]
    unsafe fn track(&self, layout: Layout, zeroed: bool) -> *mut u8 {
        match ledger() {
            Some(ledger) => {
                ledger.allocate(layout.size(), layout.align(), zeroed, scope::current())
            }
            // SAFETY: the caller vouches for the layout.
            None => unsafe { self.allocate_first(layout, zeroed) },
        }
    }

    #[cold]
    #[inline(never)]
    unsafe fn allocate_first(&self, layout: Layout, zeroed: bool) -> *mut u8 {
        self.decide();
        // SAFETY: the caller vouches for the layout.
        unsafe { self.allocate(layout, zeroed) }
    }
}

#[inline(never)]
unsafe fn free(block: *mut u8, ledger: &Ledger) {
    // SAFETY: the caller vouches for the block.
    unsafe { ledger.free(block) }
}

#[inline(never)]
unsafe fn resize(block: *mut u8, size: usize, ledger: &Ledger) -> *mut u8 {
    // SAFETY: the caller vouches for the block.
    unsafe { ledger.resize(block, size) }
}

// SAFETY: the decision precedes every block and never changes, so each goes back to where it came
// from. A ledger's blocks have the size and alignment asked for, and keep the latter when resized.
unsafe impl<Untracked: GlobalAlloc> GlobalAlloc for TrackingAllocator<Untracked> {
    #[inline(always)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        unsafe { self.allocate(layout, false) }
    }

    #[inline(always)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        unsafe { self.allocate(layout, true) }
    }

    #[inline(always)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as in `alloc`.
        unsafe {
            match ledger() {
                None => self.untracked.dealloc(block, layout),
                Some(ledger) => free(block, ledger),
            }
        }
    }

    #[inline(always)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `alloc`.
        unsafe {
            match ledger() {
                None => self.untracked.realloc(block, layout, size),
                Some(ledger) => resize(block, size, ledger),
            }
        }
    }
}
