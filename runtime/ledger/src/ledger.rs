//! Allocating, resizing and freeing blocks, and keeping their accounts.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::io::Write;
use std::ptr::{self, null_mut};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use crate::block::{self, Block, Damage};
use crate::{Account, Category, MIN_ALIGN, SiteId, category};

/// The C library writes over the header of what it frees, which would hide a second free. So a
/// small block first waits in one of so many slots, until another takes its place.
const QUARANTINE_SLOTS: usize = 64;
const MAX_QUARANTINED_SIZE: usize = 4096;

/// The allocator underneath.
#[repr(C)]
pub struct Malloc {
    pub malloc: unsafe extern "C" fn(usize) -> *mut c_void,
    pub calloc: unsafe extern "C" fn(usize, usize) -> *mut c_void,
    pub memalign: unsafe extern "C" fn(usize, usize) -> *mut c_void,
    pub realloc: unsafe extern "C" fn(*mut c_void, usize) -> *mut c_void,
    pub free: unsafe extern "C" fn(*mut c_void),
}

/// The executable's table of call sites.
#[repr(C)]
pub struct SiteHooks {
    /// Counts a block of that size at the present call stack.
    pub add: extern "C" fn(Category, usize) -> SiteId,
    pub remove: extern "C" fn(SiteId, usize),
    /// Writes a site to standard error. The id may come from a damaged header.
    pub print: extern "C" fn(SiteId),
}

/// An allocator that knows how much each category has.
///
/// Its methods give null when memory runs out. They abort the process, with a report, when they
/// meet a damaged block.
#[repr(C)]
pub struct Ledger {
    accounts: [Account; category::COUNT],
    quarantine: [AtomicPtr<c_void>; QUARANTINE_SLOTS],
    sites: AtomicPtr<SiteHooks>,
    malloc: Malloc,
}

impl Ledger {
    /// # Safety
    ///
    /// The functions must behave as C's of those names, on one heap.
    pub const unsafe fn new(malloc: Malloc) -> Self {
        Self {
            accounts: [const { Account::new() }; _],
            quarantine: [const { AtomicPtr::new(null_mut()) }; _],
            sites: AtomicPtr::new(null_mut()),
            malloc,
        }
    }

    #[inline]
    pub fn account(&self, category: Category) -> &Account {
        &self.accounts[category as usize]
    }

    /// Gives each later block a site. The store releases, so that whoever finds the hooks finds
    /// their table.
    pub fn record_sites(&self, hooks: &'static SiteHooks) {
        self.sites.store(ptr::from_ref(hooks).cast_mut(), Release);
    }

    /// `align` is a power of two.
    #[inline(always)]
    pub fn allocate(&self, size: usize, align: usize, zeroed: bool, category: Category) -> *mut u8 {
        if size >= block::LIMIT || align > MIN_ALIGN {
            return self.allocate_unusual(size, align, zeroed, category);
        }
        let (block, Malloc { malloc, calloc, .. }) =
            (Block::new(size, MIN_ALIGN, category), &self.malloc);
        let whole = size + block.overhead();
        // SAFETY: the memory is new, and has the size and alignment that the block needs.
        unsafe { self.open(if zeroed { calloc(1, whole) } else { malloc(whole) }, block) }
    }

    #[cold]
    fn allocate_unusual(
        &self,
        size: usize,
        align: usize,
        zeroed: bool,
        category: Category,
    ) -> *mut u8 {
        if size.max(align) >= block::LIMIT {
            return null_mut();
        }
        let block = Block::new(size, align, category);
        // SAFETY: the memory is new, and has the size and alignment that the block needs.
        unsafe {
            let contents = self.open((self.malloc.memalign)(align, size + block.overhead()), block);
            if zeroed && !contents.is_null() {
                contents.write_bytes(0, size);
            }
            contents
        }
    }

    /// The block keeps its category and its alignment, and stays as it is if this fails.
    ///
    /// # Safety
    ///
    /// As for [`Ledger::free`].
    #[inline]
    pub unsafe fn resize(&self, contents: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: as the caller promises.
        unsafe {
            match Block::read_plain(contents) {
                Some(old) => self.reallocate(contents, old, size),
                None => self.resize_unusual(contents, size),
            }
        }
    }

    #[cold]
    unsafe fn resize_unusual(&self, contents: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the old block, and both have the bytes that are copied.
        unsafe {
            let old = self.check(contents);
            if old.offset() == MIN_ALIGN {
                return self.reallocate(contents, old, size);
            }
            let moved = self.allocate(size, old.offset(), false, old.category);
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(contents, size.min(old.size));
                self.free(contents);
            }
            moved
        }
    }

    /// Resizes a checked block of the usual alignment, which is the only one that `realloc` keeps.
    #[inline(always)]
    unsafe fn reallocate(&self, contents: *mut u8, old: Block, size: usize) -> *mut u8 {
        if size >= block::LIMIT {
            return null_mut();
        }
        // SAFETY: the old block is live, and the new memory is sized for the new.
        unsafe {
            // If it moves, this is what a stale pointer to it finds.
            Block::mark_freed(contents);
            let start = contents.sub(old.offset()).cast();
            let start = (self.malloc.realloc)(start, size + old.overhead());
            if start.is_null() {
                old.seal(contents);
                return null_mut();
            }
            self.close(old);
            self.open(start, Block::new(size, MIN_ALIGN, old.category))
        }
    }

    /// # Safety
    ///
    /// `contents` must be a live block of this ledger. The checks catch much else, but not all.
    #[inline(always)]
    pub unsafe fn free(&self, contents: *mut u8) {
        // SAFETY: as the caller promises.
        unsafe {
            match Block::read_plain(contents) {
                Some(block) => self.free_checked(contents, block),
                None => self.free_unusual(contents),
            }
        }
    }

    #[cold]
    unsafe fn free_unusual(&self, contents: *mut u8) {
        // SAFETY: the caller vouches for the block.
        unsafe { self.free_checked(contents, self.check(contents)) }
    }

    #[inline(always)]
    unsafe fn free_checked(&self, contents: *mut u8, block: Block) {
        self.close(block);
        // SAFETY: the block is live. Whoever takes one out of a slot is its only owner.
        unsafe {
            Block::mark_freed(contents);
            let mut start = contents.sub(block.offset()).cast();
            if block.size <= MAX_QUARANTINED_SIZE {
                // The last uses of a block must come before another thread frees it.
                let slot = &self.quarantine[contents.addr() / MIN_ALIGN % QUARANTINE_SLOTS];
                start = slot.swap(start, AcqRel);
            }
            (self.malloc.free)(start);
        }
    }

    /// # Safety
    ///
    /// As for [`Ledger::free`].
    pub unsafe fn size_of(&self, contents: *mut u8) -> usize {
        // SAFETY: as the caller promises.
        unsafe { self.check(contents).size }
    }

    #[inline(always)]
    fn hooks(&self) -> Option<&SiteHooks> {
        // SAFETY: it is null, or from a static reference.
        unsafe { self.sites.load(Acquire).as_ref() }
    }

    /// Makes a block in the memory at `start`, unless that is null.
    #[inline(always)]
    unsafe fn open(&self, start: *mut c_void, block: Block) -> *mut u8 {
        if start.is_null() {
            return null_mut();
        }
        self.account(block.category).add_block(block.size);
        self.account(Category::NativeMemoryTracking).charge(block.overhead());
        // SAFETY: the caller has allocated the block's size and overhead.
        unsafe {
            let contents = start.cast::<u8>().add(block.offset());
            block.seal(contents);
            self.hooks().map_or(contents, |hooks| self.add_site(contents, hooks))
        }
    }

    /// Gives `contents` back, so that the fast path has nothing to keep across this call.
    #[cold]
    unsafe fn add_site(&self, contents: *mut u8, hooks: &SiteHooks) -> *mut u8 {
        // SAFETY: the caller has just sealed the block.
        unsafe {
            let block = self.check(contents);
            Block { site: (hooks.add)(block.category, block.size), ..block }.seal(contents);
        }
        contents
    }

    #[inline(always)]
    fn close(&self, block: Block) {
        self.account(block.category).remove_block(block.size);
        self.account(Category::NativeMemoryTracking).refund(block.overhead());
        if block.site != SiteId::NONE
            && let Some(hooks) = self.hooks()
        {
            (hooks.remove)(block.site, block.size);
        }
    }

    unsafe fn check(&self, contents: *mut u8) -> Block {
        // SAFETY: the caller says that a header precedes the contents.
        unsafe { Block::read(contents) }.unwrap_or_else(|damage| self.abort(damage, contents))
    }

    #[cold]
    fn abort(&self, damage: Damage, contents: *mut u8) -> ! {
        // If standard error is closed, there is nobody left to tell.
        let _ = writeln!(
            crate::standard_error(),
            "error: native memory is corrupt: {damage}, at {contents:p}"
        );
        if let Some((hooks, block)) = self.hooks().zip(damage.block()) {
            (hooks.print)(block.site);
        }
        std::process::abort()
    }
}
