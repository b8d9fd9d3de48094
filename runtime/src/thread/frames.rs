//! Walks generated frames by their frame pointers.

#![allow(unsafe_code)]

use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, OnceLock};

use super::additions::Additions;
use super::{Local, Thread};
use crate::abi::fiber::{RUNNING, Switch};
use crate::abi::{CallSite, Image};
use crate::heap::Slot;

const CACHE_BITS: u32 = 12;

/// The call sites that walks met lately, so that most frames need no lock and no search.
pub struct SiteCache {
    image: Arc<Image>,
    pub(super) additions: Additions,
    /// It is indexed by a hash of the return address. The first walk makes it.
    recent: OnceLock<Box<[AtomicPtr<CallSite>]>>,
}

impl SiteCache {
    pub fn new(image: Arc<Image>) -> Self {
        Self { image, additions: Additions::default(), recent: OnceLock::new() }
    }

    /// Walks outwards from the frame whose callee has this frame pointer.
    pub fn walk(&self, callee: usize) -> Activation<'_> {
        Activation { sites: self, callee, last: None }
    }

    /// A pause calls this before it frees these sites.
    pub(super) fn forget(&self, sites: &[CallSite]) {
        for site in sites {
            self.entry(site.return_address).store(std::ptr::null_mut(), Relaxed);
        }
    }

    #[inline]
    fn entry(&self, return_address: usize) -> &AtomicPtr<CallSite> {
        let empty = || (0..1 << CACHE_BITS).map(|_| AtomicPtr::default()).collect();
        let hash = return_address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - CACHE_BITS);
        &self.recent.get_or_init(empty)[hash]
    }

    #[inline]
    fn find(&self, return_address: usize) -> Option<&CallSite> {
        let entry = self.entry(return_address);
        // SAFETY: an entry is null or a site that has not been forgotten. Acquire: this
        // thread may never have taken the lock under which that site was written.
        let recent = unsafe { entry.load(Acquire).as_ref() };
        recent.filter(|site| site.return_address == return_address).or_else(|| {
            let own = self.image.call_sites.find(return_address);
            let site = own.or_else(|| self.additions.call_site(return_address))?;
            entry.store(std::ptr::from_ref(site).cast_mut(), Release);
            Some(site)
        })
    }
}

/// A generated frame that is waiting for a call to return.
#[derive(Clone, Copy)]
pub struct GeneratedFrame<'a> {
    pub pointer: usize,
    pub site: &'a CallSite,
}

impl GeneratedFrame<'_> {
    /// Each slot, and whether it is one of `LiveSlots::keep_remembered`.
    pub fn slots(self) -> impl Iterator<Item = (Slot, bool)> {
        let CallSite { slots, slot_offsets, .. } = self.site;
        slots.live.ones().map(move |slot| {
            let address = self.pointer.wrapping_add_signed(slot_offsets[slot] as isize);
            // SAFETY: the stack map says that a reference is there for the length of the call.
            (unsafe { Slot::at(address) }, slots.keep_remembered.contains(slot))
        })
    }
}

/// What a frame pointer points at.
#[repr(C)]
struct FrameRecord {
    caller: usize,
    return_address: usize,
}

/// Set in what a fiber's adapter has for its caller's frame pointer, which is the fiber's `Switch`.
const FIBER_LINK: usize = 1;

pub fn fiber_link(switch: &Switch) -> usize {
    std::ptr::from_ref(switch) as usize | FIBER_LINK
}

/// The frames of one call from the host, innermost first, or those of a suspended fiber. After a
/// running fiber's come its resumer's.
pub struct Activation<'a> {
    sites: &'a SiteCache,
    /// The frame pointer of the next frame's callee, or 0 at the end.
    callee: usize,
    /// In a recursion the next site is often the same.
    last: Option<&'a CallSite>,
}

impl<'a> Iterator for Activation<'a> {
    type Item = GeneratedFrame<'a>;

    #[inline]
    fn next(&mut self) -> Option<GeneratedFrame<'a>> {
        // SAFETY: each generated frame starts with a record, and the thread is in the runtime.
        let record = unsafe { (self.callee as *const FrameRecord).as_ref() }?;
        let repeated = self.last.filter(|site| site.return_address == record.return_address);
        self.last = repeated.or_else(|| self.sites.find(record.return_address));
        let Some(site) = self.last else {
            // SAFETY: as above.
            return self.pass_adapter(unsafe { (*(record.caller as *const FrameRecord)).caller });
        };
        self.callee = record.caller;
        Some(GeneratedFrame { pointer: record.caller, site })
    }
}

impl<'a> Activation<'a> {
    /// Only an adapter has no call sites. `enter` gives it 0 for its caller, and a fiber its link.
    #[inline(never)]
    fn pass_adapter(&mut self, caller: usize) -> Option<GeneratedFrame<'a>> {
        assert!(caller == 0 || caller & FIBER_LINK != 0, "a generated frame has no stack map");
        // SAFETY: a fiber's state outlives its frames.
        let fiber = unsafe { ((caller & !FIBER_LINK) as *const Switch).as_ref() };
        let running = fiber.filter(|fiber| fiber.status.load(Relaxed) == RUNNING);
        self.callee = running.map_or(0, |fiber| fiber.frame.load(Relaxed));
        self.next()
    }
}

/// These are for the thread itself while it is in the runtime, or for a pause.
impl Thread {
    /// The frames of the innermost call from the host, innermost first.
    pub fn frames(&self) -> impl Iterator<Item = GeneratedFrame<'_>> {
        self.activation(self.exit_frame())
    }

    /// The frames of all calls from the host, innermost first.
    pub fn all_frames<'a>(&'a self, local: &'a Local) -> impl Iterator<Item = GeneratedFrame<'a>> {
        let outer = local.outer_frames.iter().rev();
        self.frames().chain(outer.flat_map(|&exit_frame| self.activation(exit_frame)))
    }

    pub fn is_deep(&self) -> bool {
        self.exit_frame() < self.context.deep_mark.load(Relaxed)
    }

    fn activation(&self, exit_frame: usize) -> Activation<'_> {
        self.vm.call_sites.walk(exit_frame)
    }
}
