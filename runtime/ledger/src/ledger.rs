//! Allocating, resizing and freeing blocks, and keeping their accounts.

use std::ffi::c_void;
use std::io::{self, Write};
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

    /// Gives each later block a site. Release, so that whoever finds the hooks finds their table.
    pub fn record_sites(&self, hooks: &'static SiteHooks) {
        self.sites.store(ptr::from_ref(hooks).cast_mut(), Release);
    }

    /// `align` is a power of two.
    #[inline(always)]
    pub fn allocate(&self, size: usize, align: usize, zeroed: bool, category: Category) -> *mut u8 {
        if size | align >= block::LIMIT {
            return null_mut();
        }
        let block = |align: usize| Block {
            size,
            category,
            align_log: align.trailing_zeros() as u8,
            site: SiteId::NONE,
        };
        if align > MIN_ALIGN {
            return self.allocate_aligned(block(align), zeroed);
        }
        let (block, Malloc { malloc, calloc, .. }) = (block(MIN_ALIGN), &self.malloc);
        let whole = size + block.overhead();
        // SAFETY: the memory is new, and has the size and alignment that the block needs.
        unsafe { self.open(if zeroed { calloc(1, whole) } else { malloc(whole) }, block) }
    }

    #[cold]
    fn allocate_aligned(&self, block: Block, zeroed: bool) -> *mut u8 {
        // SAFETY: the memory is new, and has the size and alignment that the block needs.
        unsafe {
            let start = (self.malloc.memalign)(block.offset(), block.size + block.overhead());
            let contents = self.open(start, block);
            if zeroed && !contents.is_null() {
                contents.write_bytes(0, block.size);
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
        // SAFETY: the caller vouches for the old block, and the new memory is sized for the new.
        unsafe {
            let old = self.check(contents);
            if old.offset() > MIN_ALIGN || size >= block::LIMIT {
                return self.resize_by_copy(contents, old, size);
            }
            // If it moves, this is what a stale pointer to it finds.
            Block::mark_freed(contents);
            let start = contents.sub(old.offset()).cast();
            let start = (self.malloc.realloc)(start, size + old.overhead());
            if start.is_null() {
                old.seal(contents);
                return null_mut();
            }
            self.close(old);
            self.open(start, Block { size, ..old })
        }
    }

    #[cold]
    unsafe fn resize_by_copy(&self, contents: *mut u8, old: Block, size: usize) -> *mut u8 {
        let moved = self.allocate(size, old.offset(), false, old.category);
        if !moved.is_null() {
            // SAFETY: both blocks are live, and have that many bytes.
            unsafe {
                moved.copy_from_nonoverlapping(contents, size.min(old.size));
                self.free(contents);
            }
        }
        moved
    }

    /// # Safety
    ///
    /// `contents` must be a live block of this ledger. The checks catch much else, but not all.
    #[inline(always)]
    pub unsafe fn free(&self, contents: *mut u8) {
        // SAFETY: as the caller promises. Whoever takes a block out of a slot is its only owner.
        unsafe {
            let block = self.check(contents);
            Block::mark_freed(contents);
            self.close(block);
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
        let site =
            self.hooks().map_or(SiteId::NONE, |hooks| (hooks.add)(block.category, block.size));
        // SAFETY: the caller has allocated the block's size and overhead.
        unsafe {
            let contents = start.cast::<u8>().add(block.offset());
            Block { site, ..block }.seal(contents);
            contents
        }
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

    #[inline(always)]
    unsafe fn check(&self, contents: *mut u8) -> Block {
        // SAFETY: the caller says that a header precedes the contents.
        match unsafe { Block::read(contents) } {
            Ok(block) => block,
            // SAFETY: as above.
            Err(_) => unsafe { self.abort(contents) },
        }
    }

    /// It reads the header again, so that the callers' fast paths need not keep the diagnosis.
    #[cold]
    unsafe fn abort(&self, contents: *mut u8) -> ! {
        // SAFETY: the caller has just read the same bytes.
        let damage = unsafe { Block::read(contents) }.err().unwrap_or(Damage::Illegible);
        // If standard error is closed, there is nobody left to tell.
        let _ =
            writeln!(io::stderr(), "error: native memory is corrupt: {damage}, at {contents:p}");
        if let Some((hooks, block)) = self.hooks().zip(damage.block()) {
            (hooks.print)(block.site);
        }
        std::process::abort()
    }
}
