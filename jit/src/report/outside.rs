//! Allocation outside TLABs, traced back to the lines that asked for it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use unbar_runtime as runtime;

use crate::artifact::Allocation;
use crate::ir::Type;
use crate::{Location, Position, Vm};

/// Why an object was not allocated in a TLAB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OutsideReason {
    /// It did not fit in the rest of the TLAB, which was too much to throw away.
    TlabKept,
    /// It is larger than a whole TLAB, or too large for eden.
    TooLarge,
    /// TLABs are off.
    NoTlab,
}

/// What one `new`, with all its inlined copies, allocated outside TLABs for one reason.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OutsideSite {
    /// Where it was written. `None` for the host's objects, and for `Thread` objects.
    pub function: Option<String>,
    /// Its line in the IR text.
    pub line: Option<u32>,
    /// The front end's own position, if it gave one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
    /// The file name of its module, if that was loaded into the VM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
    /// The type of the objects.
    #[serde(rename = "type")]
    pub ty: String,
    /// Why they went outside.
    pub reason: OutsideReason,
    /// How many they were.
    pub allocations: u64,
    /// Their size together.
    pub bytes: u64,
    /// The most that was asked of a TLAB at once: an object, or the folded group that it is in.
    pub largest_request: u64,
    /// The largest size that the TLAB had at those times.
    pub tlab_size: u64,
    /// How many of the objects were too large for the young spaces.
    pub born_tenured: u64,
    /// The same allocations by call stack, most bytes first.
    pub callers: Vec<OutsideCaller>,
}

/// The part of an [`OutsideSite`] that was made under one stack of calls.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OutsideCaller {
    /// The calls that led to the site, innermost first. Only a dozen or so are kept, and none without TLABs.
    pub frames: Vec<Location>,
    /// How many objects.
    pub allocations: u64,
    /// Their size together.
    pub bytes: u64,
    /// The most that was asked of a TLAB at once.
    pub largest_request: u64,
}

/// The runtime counts by probe, and takes a folded group for one allocation.
pub(super) fn resolve(vm: &Vm, found: &[runtime::OutsideSite]) -> Vec<OutsideSite> {
    let (modules, mut sites) = (vm.modules(), BTreeMap::new());
    for entry in found {
        let mut calls = vm.runtime().calls(entry.callers);
        let group = entry.site.map(|site| modules.allocations(site)).unwrap_or_default();
        if !group.is_empty() && !calls.return_addresses.is_empty() {
            // Each object of the group has frames of its own for that call.
            calls.return_addresses.remove(0);
        }
        let outer: Vec<_> = modules.program.loaded().backtrace(&calls).collect();
        let mut add = |allocation: Option<&(Allocation, Vec<Location>)>, ty: Type, bytes: u64| {
            let inner = allocation.map_or(&[][..], |(_, frames)| frames);
            let place = allocation.map(|(it, frames)| (frames[0].module.clone(), it.site));
            let reason = OutsideReason::of(entry.reason);
            let empty =
                || OutsideSite::empty(inner.first().cloned(), modules.type_name(ty), reason);
            let callers = inner.iter().skip(1).chain(&outer).cloned().collect();
            sites.entry((place, ty, reason)).or_insert_with(empty).add(entry, bytes, callers);
        };
        if let Some(ty) = entry.class.and_then(|class| modules.declarations().numbered_type(class))
        {
            add(group.first(), ty, entry.bytes);
        } else {
            group.iter().for_each(|it| add(Some(it), it.0.ty, it.0.size * entry.allocations));
        }
    }
    let mut sites: Vec<_> = sites.into_values().collect();
    sites.iter_mut().for_each(|site| site.callers.sort_by_key(|caller| Reverse(caller.bytes)));
    sites.sort_by_key(|site| Reverse(site.bytes));
    sites
}

impl OutsideReason {
    fn of(reason: runtime::OutsideReason) -> Self {
        match reason {
            runtime::OutsideReason::TlabKept => Self::TlabKept,
            runtime::OutsideReason::TooLarge => Self::TooLarge,
            runtime::OutsideReason::NoTlab => Self::NoTlab,
        }
    }
}

impl OutsideSite {
    /// The function, line and position together, unless the program did not allocate it.
    pub fn location(&self) -> Option<Location> {
        let (function, line) = (self.function.clone()?, self.line?);
        Some(Location {
            function,
            line,
            position: self.position.clone(),
            module: self.module.clone(),
        })
    }

    fn empty(location: Option<Location>, ty: String, reason: OutsideReason) -> Self {
        Self {
            line: location.as_ref().map(|location| location.line),
            position: location.as_ref().and_then(|location| location.position.clone()),
            module: location.as_ref().and_then(|location| location.module.clone()),
            function: location.map(|location| location.function),
            ty,
            reason,
            allocations: 0,
            bytes: 0,
            largest_request: 0,
            tlab_size: 0,
            born_tenured: 0,
            callers: Vec::new(),
        }
    }

    fn add(&mut self, entry: &runtime::OutsideSite, bytes: u64, frames: Vec<Location>) {
        self.allocations += entry.allocations;
        self.bytes += bytes;
        self.largest_request = self.largest_request.max(entry.max_size);
        self.tlab_size = self.tlab_size.max(entry.tlab_size);
        self.born_tenured += entry.born_tenured;
        // Each tier's code has other addresses for the same calls.
        let caller = match self.callers.iter().position(|caller| caller.frames == frames) {
            Some(known) => &mut self.callers[known],
            None => self.callers.push_mut(OutsideCaller {
                frames,
                allocations: 0,
                bytes: 0,
                largest_request: 0,
            }),
        };
        caller.allocations += entry.allocations;
        caller.bytes += bytes;
        caller.largest_request = caller.largest_request.max(entry.max_size);
    }
}
