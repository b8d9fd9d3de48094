//! Adds a module to a running heap, and frees the code that has no lease left.
//!
//! Both happen in a pause, so no thread is ever halfway through a row or a walk of its frames.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::registry::Stopped;
use super::{Running, Vm};
use crate::Exit;
use crate::abi::{Adapter, AddedCode, Addition, CallSite};
use crate::lease::{Calls, Ended, Lease, LeasedCode};
use crate::nmt::{self, Category};

/// The code that one heap has beside its image's.
#[derive(Default)]
pub struct Additions {
    index: Mutex<CodeIndex>,
    ended: Arc<Ended>,
}

#[derive(Default)]
struct CodeIndex {
    by_start: BTreeMap<usize, (Arc<AddedCode>, Weak<LeasedCode>)>,
    starts_by_adapter: BTreeMap<usize, usize>,
    /// These keep the code that is not transient.
    lasting: Vec<Lease>,
}

impl CodeIndex {
    fn around(&self, return_address: usize) -> Option<&(Arc<AddedCode>, Weak<LeasedCode>)> {
        let (_, found) = self.by_start.range(..return_address).next_back()?;
        (return_address <= found.0.addresses.end).then_some(found)
    }
}

impl Additions {
    /// The result is good until the next pause, or for as long as a frame returns there.
    pub fn call_site(&self, return_address: usize) -> Option<&CallSite> {
        let index = self.index.lock();
        let sites = &index.around(return_address)?.0.call_sites;
        let found = sites.binary_search_by_key(&return_address, |site| site.return_address).ok()?;
        // SAFETY: only a pause drops code, and none that has a frame.
        Some(unsafe { &*std::ptr::from_ref(&sites[found]) })
    }

    /// Whoever has the number has a lease, or is running that code.
    #[cold]
    fn lease_adapter(&self, number: usize) -> Lease {
        let index = self.index.lock();
        let start = index.starts_by_adapter.range(..=number).next_back();
        let leased = start.and_then(|(_, start)| index.by_start[start].1.upgrade());
        Lease(leased.expect("an adapter is used only while its code is leased"))
    }

    fn insert(&self, code: AddedCode) -> Lease {
        let (code, index) = (Arc::new(code), &mut *self.index.lock());
        let ended = Arc::downgrade(&self.ended);
        let lease = Lease(Arc::new(LeasedCode { code: code.clone(), ended }));
        if !code.adapters.is_empty() {
            index.starts_by_adapter.insert(code.first_adapter, code.addresses.start);
        }
        index.lasting.extend((!code.is_transient).then(|| lease.clone()));
        index.by_start.insert(code.addresses.start, (code, Arc::downgrade(&lease.0)));
        lease
    }

    fn remove(&self, start: usize) -> Arc<AddedCode> {
        let index = &mut *self.index.lock();
        let (code, _) = index.by_start.remove(&start).expect("code loses its last lease once");
        if !code.adapters.is_empty() {
            index.starts_by_adapter.remove(&code.first_adapter);
        }
        code
    }
}

/// An adapter, which stays usable while this is held.
pub enum AdapterRef<'a> {
    OfImage(&'a Adapter),
    Added(Lease, usize),
}

impl AdapterRef<'_> {
    pub fn lease(&self) -> Option<Lease> {
        match self {
            Self::OfImage(_) => None,
            Self::Added(lease, _) => Some(lease.clone()),
        }
    }
}

impl Deref for AdapterRef<'_> {
    type Target = Adapter;

    #[inline]
    fn deref(&self) -> &Adapter {
        match self {
            Self::OfImage(adapter) => adapter,
            Self::Added(lease, number) => lease.adapter(*number),
        }
    }
}

impl Vm {
    #[inline]
    pub fn adapter(&self, number: usize) -> AdapterRef<'_> {
        match self.image.adapters.get(number) {
            Some(adapter) => AdapterRef::OfImage(adapter),
            None => AdapterRef::Added(self.call_sites.additions.lease_adapter(number), number),
        }
    }

    /// Gives these calls with their leases. Each must have a frame, or be in lasting code.
    pub fn calls(&self, return_addresses: impl IntoIterator<Item = usize>) -> Calls {
        let mut calls = Calls::default();
        self.extend_calls(&mut calls, return_addresses.into_iter());
        calls
    }

    /// Whether the address of a frame will keep its meaning with no lease.
    #[inline]
    pub fn is_lasting(&self, return_address: usize) -> bool {
        let index = || self.call_sites.additions.index.lock();
        self.image.rows.is_none()
            || index().around(return_address).is_none_or(|(code, _)| !code.is_transient)
    }

    /// Adds outer calls, as far as there is room. Each must have a frame, or be in lasting code.
    pub fn extend_calls(&self, calls: &mut Calls, outer: impl Iterator<Item = usize>) {
        let known = calls.return_addresses.len();
        calls.return_addresses.extend(outer.take(Exit::MAX_BACKTRACE.saturating_sub(known)));
        if self.image.rows.is_some() {
            let index = self.call_sites.additions.index.lock();
            for position in known..calls.return_addresses.len() {
                let address = calls.return_addresses[position];
                let found = index.around(address).filter(|_| calls.code_at(address).is_none());
                calls.leases.extend(found.and_then(|(_, leased)| leased.upgrade()).map(Lease));
            }
        }
    }
}

impl Stopped<'_> {
    /// Takes the code that has no lease, for the caller to drop after the pause.
    pub fn take_unused_code(&mut self) -> Vec<Arc<AddedCode>> {
        let sites = &self.vm.call_sites;
        let ended = std::mem::take(&mut *sites.additions.ended.lock());
        let removed = ended.into_iter().map(|start| sites.additions.remove(start));
        removed.inspect(|code| sites.forget(&code.call_sites)).collect()
    }
}

impl Running<'_> {
    /// # Safety
    ///
    /// As for [`Mutator::add`](crate::Mutator::add).
    pub unsafe fn add(&mut self, addition: Addition) -> Lease {
        let (vm, _scope) = (self.vm, nmt::scope(Category::Class));
        loop {
            let Some(mut world) = self.stop_world() else { continue };
            // SAFETY: the world is stopped.
            unsafe { vm.heap.add(&addition, vm.image.immortals.byte_array) };
            let rows = vm.heap.classes.rows().address();
            world.for_each(|thread, _| thread.context.rows.store(rows, Relaxed));
            let _scope = nmt::scope(Category::CompilerRuntime);
            let (unused, lease) =
                (world.take_unused_code(), vm.call_sites.additions.insert(addition.code));
            drop(world);
            drop(unused);
            return lease;
        }
    }
}
