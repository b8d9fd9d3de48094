//! The call stacks that allocate, and how much each has.
//!
//! This runs inside the allocator, so it is a lock-free hash table in a mapping of its own. Entries
//! are never removed.

#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::hash::BuildHasher;
use std::io::Write;
use std::iter;
use std::mem::MaybeUninit;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use memmap2::{MmapOptions, MmapRaw};
use rustc_hash::FxBuildHasher;
use unbar_ledger::{Ledger, SiteHooks, SiteId};

use super::symbols::Symbolizer;
use super::{Category, scope};
use crate::memory::{Span, page_size};

/// So many frames get past the allocator and the standard library's collections, with some to
/// spare.
const DEPTH: usize = 32;
const BUCKETS: usize = 1 << 15;
/// Later sites are not recorded, though their blocks still count towards their categories.
const CAPACITY: usize = 1 << 19;

static MEMORY: OnceLock<MmapRaw> = OnceLock::new();

/// Return addresses, innermost first, and then zeros.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallStack([usize; DEPTH]);

impl CallStack {
    /// It ends at generated code, which has no unwind tables.
    pub fn capture() -> Self {
        let mut addresses = [0; DEPTH];
        let mut slots = addresses.iter_mut();
        // SAFETY: on Linux this is `_Unwind_Backtrace`, which any number of threads may call.
        unsafe {
            backtrace::trace_unsynchronized(|frame| {
                slots.next().map(|slot| *slot = frame.ip().addr()).is_some()
            });
        }
        Self(addresses)
    }

    pub fn addresses(&self) -> impl Iterator<Item = usize> {
        self.0.into_iter().take_while(|&address| address != 0)
    }
}

pub struct SiteEntry {
    pub stack: CallStack,
    pub category: Category,
    pub bytes: AtomicUsize,
    pub blocks: AtomicUsize,
    next: AtomicU32,
}

/// All zeros is an empty table. An entry's id is its index, and the first is never used.
#[repr(C)]
struct SiteTable {
    used: AtomicUsize,
    buckets: [AtomicU32; BUCKETS],
    entries: [UnsafeCell<MaybeUninit<SiteEntry>>; CAPACITY],
}

/// If there is no room for the table, blocks go without sites.
pub fn start(ledger: &Ledger) {
    let len = size_of::<SiteTable>().next_multiple_of(page_size());
    if let Ok(memory) = MmapOptions::new().len(len).no_reserve_swap().map_anon() {
        MEMORY.get_or_init(|| memory.into());
        ledger.record_sites(&SiteHooks { add, remove, print });
    }
}

pub fn span() -> Option<Span> {
    MEMORY.get().map(|memory| Span::sized(memory.as_ptr().addr(), memory.len()))
}

pub fn entries() -> impl Iterator<Item = &'static SiteEntry> {
    table().into_iter().flat_map(|table| table.all().map(|(_, entry)| entry))
}

fn table() -> Option<&'static SiteTable> {
    // SAFETY: the mapping is large enough, starts as zeros, and is never unmapped.
    MEMORY.get().map(|memory| unsafe { &*memory.as_mut_ptr().cast::<SiteTable>() })
}

impl SiteTable {
    /// # Safety
    ///
    /// The id must have been in a bucket's chain.
    unsafe fn entry(&self, id: u32) -> &SiteEntry {
        // SAFETY: an entry is written before it is linked in.
        unsafe { (*self.entries[id as usize].get()).assume_init_ref() }
    }

    /// Acquire pairs with the release that links an entry in.
    fn chain(&self, bucket: &AtomicU32) -> impl Iterator<Item = (u32, &SiteEntry)> {
        let follow = |link: &AtomicU32| {
            let id = link.load(Acquire);
            // SAFETY: the id is from a chain.
            (id != SiteId::NONE.0).then(|| (id, unsafe { self.entry(id) }))
        };
        iter::successors(follow(bucket), move |(_, entry)| follow(&entry.next))
    }

    fn all(&self) -> impl Iterator<Item = (u32, &SiteEntry)> {
        self.buckets.iter().flat_map(|bucket| self.chain(bucket))
    }

    /// Two threads may each add the same site. Reports merge them.
    fn find_or_add(&self, stack: CallStack, category: Category) -> Option<(u32, &SiteEntry)> {
        let bucket = &self.buckets[FxBuildHasher.hash_one(stack) as usize % BUCKETS];
        let is_same = |entry: &SiteEntry| entry.category == category && entry.stack == stack;
        self.chain(bucket).find(|(_, entry)| is_same(entry)).or_else(|| {
            let id = self.used.fetch_add(1, Relaxed) + 1;
            let entry =
                SiteEntry { stack, category, bytes: 0.into(), blocks: 0.into(), next: 0.into() };
            // SAFETY: this thread has just claimed the slot, and no chain leads to it yet.
            let entry: &SiteEntry = unsafe { (*self.entries.get(id)?.get()).write(entry) };
            bucket.update(Release, Relaxed, |first| {
                entry.next.store(first, Relaxed);
                id as u32
            });
            Some((id as u32, entry))
        })
    }
}

extern "C" fn add(category: Category, size: usize) -> SiteId {
    // A report would otherwise be full of its own making.
    if scope::current() == Category::NativeMemoryTracking {
        return SiteId::NONE;
    }
    let Some((table, _unwinding)) = table().zip(scope::bookkeeping()) else { return SiteId::NONE };
    table.find_or_add(CallStack::capture(), category).map_or(SiteId::NONE, |(id, entry)| {
        entry.bytes.fetch_add(size, Relaxed);
        entry.blocks.fetch_add(1, Relaxed);
        SiteId(id)
    })
}

extern "C" fn remove(site: SiteId, size: usize) {
    // SAFETY: the id is from an intact header, and so from `add`.
    if let Some(entry) = table().map(|table| unsafe { table.entry(site.0) }) {
        entry.bytes.fetch_sub(size, Relaxed);
        entry.blocks.fetch_sub(1, Relaxed);
    }
}

extern "C" fn print(site: SiteId) {
    let _scope = scope(Category::NativeMemoryTracking);
    let found = table().and_then(|table| table.all().find(|&(id, _)| id == site.0));
    let frames =
        found.map_or_else(Vec::new, |(_, entry)| Symbolizer::default().frames(&entry.stack));
    for (depth, frame) in frames.iter().enumerate() {
        let how = if depth == 0 { "allocated in" } else { "called from" };
        // If standard error is closed, there is nobody left to tell.
        let _ = writeln!(unbar_ledger::standard_error(), "  {how} {frame}");
    }
}
