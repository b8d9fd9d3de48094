//! The slow path of allocation.

#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::fence;

use super::Running;
use crate::Exit;
use crate::abi::{BuiltIn, ClassId, SiteId, TrapCode};
use crate::events::Cause;
use crate::gc::{Caller, Goal, Request, Stress};
use crate::heap::{Header, Miss, Object, Tlab, Unzeroed};
use crate::memory::{Span, WORD};
use crate::stats::{Callers, OutsideReason, OutsideSite};

/// Who an allocation is charged to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Origin {
    pub site: Option<SiteId>,
    pub class: Option<ClassId>,
}

/// The memory that an allocation asks for.
#[derive(Clone, Copy)]
struct Wanted {
    size: usize,
    /// The offsets that need no zeroes.
    overwritten: Span,
}

impl Running<'_> {
    /// `Entry::Allocate`.
    #[inline]
    pub fn allocate(
        &mut self,
        class: ClassId,
        length: i64,
        site: Option<SiteId>,
    ) -> Result<Object, Exit> {
        self.allocate_unzeroed(class, length, 0, site)
    }

    /// `Entry::BoxInteger`.
    pub fn box_integer(&mut self, integer: i64) -> Result<Object, Exit> {
        let object = self.allocate(self.vm.image.class(BuiltIn::Integer), 0, None)?;
        object.second_word().store(integer as usize, Relaxed);
        // A thread that gets the box through a race must see the integer.
        fence(Release);
        Ok(object)
    }

    /// `Entry::AllocateUnzeroed`.
    #[inline]
    pub fn allocate_unzeroed(
        &mut self,
        class: ClassId,
        length: i64,
        count: i64,
        site: Option<SiteId>,
    ) -> Result<Object, Exit> {
        let heap = &self.vm.heap;
        let Ok(length) = usize::try_from(length) else {
            return Err(Exit::trap(TrapCode::NegativeArrayLength));
        };
        // This also keeps the size from overflowing.
        if length > heap.settings.heap {
            return Err(Exit::trap(TrapCode::OutOfMemory));
        }
        let layout = heap.classes.layout(class);
        let (size, origin) = (layout.size(length), Origin { site, class: Some(class) });
        // A size is rounded up to a word, so the last word may hold elements beyond the count.
        let end = layout.size(count.clamp(0, length as i64) as usize) - WORD;
        let overwritten = Span::new(layout.size(0), end.max(layout.size(0)));
        // SAFETY: it is called once, on memory of that size which this thread has just got. All but
        // primitive elements are zeroed.
        let create = |at: usize| unsafe {
            if heap.settings.verify {
                // An element that is read before it is written must not pass for a zero.
                overwritten.offset_by(at).poison();
            }
            Object::create(at, class, layout.is_array().then_some(length))
        };
        if let Some(address) = self.allocate_young(Wanted { size, overwritten }, origin)? {
            return Ok(create(address));
        }

        let memory = self.allocate_large(size)?;
        let object = create(memory.zero_except(overwritten).start);
        let is_tenured = heap.tenured.contains(object.address());
        self.count_outside(size, origin, OutsideReason::TooLarge, is_tenured);
        self.sample(origin);
        if is_tenured {
            // This keeps the promise Fresh.
            if let Some(elements) = layout.carded_elements(object) {
                heap.cards.dirty(elements);
            }
            self.remember(object);
        }
        Ok(object)
    }

    /// `Entry::AllocateImmortal`.
    pub fn allocate_immortal(&mut self, class: ClassId) -> Result<Object, Exit> {
        let vm = self.vm;
        let memory = vm.collector.allocate_tenured(self, vm.heap.classes.layout(class).size(0))?;
        // SAFETY: this thread has just got that much memory, and zeroes it.
        let object =
            unsafe { Object::create(memory.zero_except(Span::default()).start, class, None) };
        object.set_flag(Header::IMMORTAL, true);
        vm.collector.add_immortal(object);
        // This keeps the promise Fresh.
        self.remember(object);
        Ok(object)
    }

    fn allocate_large(&mut self, size: usize) -> Result<Unzeroed, Exit> {
        let collector = &self.vm.collector;
        let may_be_young = self.local().stress.as_mut().is_none_or(Stress::toss);
        if may_be_young && let Some(memory) = collector.allocate_large(self, size)? {
            return Ok(memory);
        }
        collector.allocate_tenured(self, size)
    }

    /// `Entry::Reserve`.
    pub fn reserve(&mut self, size: usize, site: SiteId) -> Result<usize, Exit> {
        let address = self.allocate_young(
            Wanted { size, overwritten: Span::default() },
            Origin { site: Some(site), class: None },
        )?;
        address.ok_or_else(|| self.out_of_memory())
    }

    /// Gives zeroed memory, or `None` if eden is too small for it.
    #[inline]
    fn allocate_young(&mut self, wanted: Wanted, origin: Origin) -> Result<Option<usize>, Exit> {
        match Tlab::bump(&self.thread.context, wanted.size) {
            Some(address) => Ok(Some(address)),
            None => self.allocate_past_limit(wanted, origin),
        }
    }

    fn allocate_past_limit(
        &mut self,
        wanted: Wanted,
        origin: Origin,
    ) -> Result<Option<usize>, Exit> {
        let (heap, collector, size) = (&self.vm.heap, &self.vm.collector, wanted.size);
        // This is where an inspector finds code that has no polls.
        self.vm.safepoint.yield_if_requested();
        if let Some(random) = self.local().stress.as_mut().and_then(Stress::count) {
            collector.collect_at_random(self, random)?;
        }
        if size > heap.largest_eden_object() {
            return Ok(None);
        }
        // The next slow path is a stride away, and this pays for all of that.
        let stride = size + self.local().tlab.stride();
        collector.help_if_wanted(self, stride);
        loop {
            if let Some(address) = self.allocate_in_eden(wanted, origin) {
                self.sample(origin);
                return Ok(Some(address));
            }
            let collected =
                self.try_collect(Request::new(Goal::YoungRoom(size), Cause::EdenFull))?;
            if collected && size > heap.eden.size() / 2 {
                return Ok(None);
            }
        }
    }

    /// Gives `None` if eden is full.
    fn allocate_in_eden(
        &mut self,
        Wanted { size, overwritten }: Wanted,
        origin: Origin,
    ) -> Option<usize> {
        let (context, eden) = (&self.thread.context, &self.vm.heap.eden);
        let tlab = &mut self.local().tlab;
        if let Some(address) = tlab.allocate(context, size, overwritten) {
            return Some(address);
        }
        match tlab.on_miss(context, size) {
            Miss::Refill => {
                tlab.refill(context, eden, size)?;
                tlab.allocate(context, size, overwritten)
            }
            Miss::Outside(reason) => {
                let address = tlab.allocate_outside(eden, size, overwritten)?;
                self.count_outside(size, origin, reason, false);
                Some(address)
            }
        }
    }

    fn count_outside(&mut self, size: usize, origin: Origin, reason: OutsideReason, tenured: bool) {
        let (thread, vm, local) = (self.thread, self.vm, self.local());
        local.tlab.count_outside(size, reason);
        let size = size as u64;
        let mut allocation = OutsideSite {
            site: origin.site,
            class: origin.class,
            reason,
            callers: Callers::default(),
            allocations: 1,
            bytes: size,
            min_size: size,
            max_size: size,
            tlab_size: local.tlab.size() as u64,
            born_tenured: tenured.into(),
        };
        // With no TLABs every allocation comes here, and no caller is to blame for that.
        if reason != OutsideReason::NoTlab {
            let calls = thread.frames().map(|frame| frame.site.return_address);
            allocation.callers.fill(calls.take_while(|&address| vm.is_lasting(address)));
        }
        local.outside_sites.add(&allocation);
    }
}
