//! The slow path of allocation.

use super::Running;
use crate::Exit;
use crate::abi::{ClassId, SiteId, TrapCode};
use crate::events::Cause;
use crate::gc::{Caller, Goal, Request, Stress};
use crate::heap::{Miss, Object, Tlab, Unzeroed};
use crate::nmt::{self, Category};
use crate::stats::{OutsideReason, OutsideSite};

/// Who an allocation outside the TLAB is charged to.
#[derive(Clone, Copy)]
struct Origin {
    site: Option<SiteId>,
    class: Option<ClassId>,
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
        // SAFETY: it is called once, on zeroed memory of that size which this thread has just got.
        let create = |at| unsafe { Object::create(at, class, layout.is_array().then_some(length)) };
        if let Some(address) = self.allocate_young(size, origin)? {
            return Ok(create(address));
        }

        let memory = self.allocate_large(size)?;
        let object = create(memory.zero().start);
        let is_tenured = heap.tenured.contains(object.address());
        self.count_outside(size, origin, OutsideReason::TooLarge, is_tenured);
        if is_tenured {
            // The promise Fresh.
            if let Some(elements) = layout.carded_elements(object) {
                heap.cards.dirty(elements);
            }
            self.remember(object);
        }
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
        let address = self.allocate_young(size, Origin { site: Some(site), class: None })?;
        address.ok_or_else(|| Exit::trap(TrapCode::OutOfMemory))
    }

    /// Gives zeroed memory, or `None` if eden is too small for it.
    #[inline]
    fn allocate_young(&mut self, size: usize, origin: Origin) -> Result<Option<usize>, Exit> {
        match Tlab::bump(&self.thread.context, size) {
            Some(address) => Ok(Some(address)),
            None => self.allocate_past_limit(size, origin),
        }
    }

    fn allocate_past_limit(&mut self, size: usize, origin: Origin) -> Result<Option<usize>, Exit> {
        let (heap, collector) = (&self.vm.heap, &self.vm.collector);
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
            if let Some(address) = self.allocate_in_eden(size, origin) {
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
    fn allocate_in_eden(&mut self, size: usize, origin: Origin) -> Option<usize> {
        let (context, eden) = (&self.thread.context, &self.vm.heap.eden);
        let tlab = &mut self.local().tlab;
        if let Some(address) = tlab.allocate(context, size) {
            return Some(address);
        }
        match tlab.on_miss(context, size) {
            Miss::Refill => {
                tlab.refill(context, eden, size)?;
                tlab.allocate(context, size)
            }
            Miss::Outside(reason) => {
                let address = tlab.allocate_outside(eden, size)?;
                self.count_outside(size, origin, reason, false);
                Some(address)
            }
        }
    }

    fn count_outside(&mut self, size: usize, origin: Origin, reason: OutsideReason, tenured: bool) {
        let local = self.local();
        local.tlab.count_outside(size, reason);
        let size = size as u64;
        let _scope = nmt::scope(Category::Tracing);
        local.outside_sites.add(OutsideSite {
            site: origin.site,
            class: origin.class,
            reason,
            allocations: 1,
            bytes: size,
            min_size: size,
            max_size: size,
            tlab_size: local.tlab.size() as u64,
            born_tenured: tenured.into(),
        });
    }
}
