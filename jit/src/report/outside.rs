//! Allocation outside TLABs, traced back to the lines that asked for it.

use std::collections::BTreeMap;

use serde::Serialize;
use unbar_runtime as runtime;

use crate::api::Modules;
use crate::artifact::Allocation;
use crate::ir::Type;
use crate::{Location, Position};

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
}

/// The runtime counts by probe, and takes a folded group for one allocation.
pub(super) fn resolve(modules: &Modules, found: &[runtime::OutsideSite]) -> Vec<OutsideSite> {
    let mut sites = BTreeMap::new();
    for entry in found {
        let mut add = |allocation: Option<&(Allocation, Location)>, ty: Type, bytes: u64| {
            let key = (
                allocation.map(|(it, at)| (at.module.clone(), it.site)),
                ty,
                OutsideReason::of(entry.reason),
            );
            let location = allocation.map(|(_, location)| location.clone());
            let reason = key.2;
            let empty = || OutsideSite::empty(location, modules.type_name(ty), reason);
            sites.entry(key).or_insert_with(empty).add(entry, bytes);
        };
        let group = entry.site.map(|site| modules.allocations(site)).unwrap_or_default();
        if let Some(ty) = entry.class.and_then(|class| modules.declarations().numbered_type(class))
        {
            add(group.first(), ty, entry.bytes);
        } else {
            group.iter().for_each(|it| add(Some(it), it.0.ty, it.0.size * entry.allocations));
        }
    }
    let mut sites: Vec<_> = sites.into_values().collect();
    sites.sort_by_key(|site| std::cmp::Reverse(site.bytes));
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
        }
    }

    fn add(&mut self, entry: &runtime::OutsideSite, bytes: u64) {
        self.allocations += entry.allocations;
        self.bytes += bytes;
        self.largest_request = self.largest_request.max(entry.max_size);
        self.tlab_size = self.tlab_size.max(entry.tlab_size);
        self.born_tenured += entry.born_tenured;
    }
}
