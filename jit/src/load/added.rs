//! The code of the modules that one VM has loaded.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use unbar_runtime::abi::{AddedCode, CallSite, SiteId};
use unbar_runtime::nmt::{self, Category};

use super::code_space::CodeSpace;
use crate::artifact::{Allocation, Code, Description, FrameId, NamedLines};
use crate::{Error, Location};

/// Lasting modules share spaces of this size, since a process may have only so many mappings.
const SHARED_SPACE: usize = 16 << 20;

/// Each module's code starts at a multiple of this, since no function needs more alignment.
const ALIGNMENT: usize = 64;

/// One module's code, and the places in its source.
pub struct Added {
    pub start: usize,
    file_name: String,
    functions: Vec<String>,
    description: Description,
    _space: Arc<Mutex<CodeSpace>>,
}

impl Added {
    /// The owner of every added code is an `Arc` of this type.
    pub fn of(code: &AddedCode) -> &Self {
        code.owner.downcast_ref::<Arc<Self>>().expect("only the loader adds code")
    }

    pub(super) fn call_frame(&self, return_address: usize) -> Option<(NamedLines<'_>, FrameId)> {
        Some((self.lines(), self.description.call_frame(return_address - self.start)?))
    }

    fn lines(&self) -> NamedLines<'_> {
        let (lines, module) = (&self.description.lines, Some(&*self.file_name));
        NamedLines { lines, functions: &self.functions, module }
    }
}

/// Finds room for modules, and knows those that allocate.
#[derive(Default)]
pub struct AddedSpaces {
    /// The space that lasting modules go into, with how many of its bytes are taken.
    shared: Option<(Arc<Mutex<CodeSpace>>, usize)>,
    by_first_probe: BTreeMap<u32, Weak<Added>>,
    /// The size at which that map next loses the modules that were freed.
    next_sweep: usize,
}

impl AddedSpaces {
    /// Makes the code executable, and gives its calls. Transient code has a space of its own, which
    /// goes with the result.
    pub fn place(
        &mut self,
        Code { mut bytes, mut call_sites, mut description }: Code,
        (file_name, functions): (&str, Vec<String>),
        is_transient: bool,
        has_perf_map: bool,
    ) -> Result<(Arc<Added>, Vec<CallSite>), Error> {
        let (space, offset) =
            nmt::within(Category::Code, || self.room(bytes.len(), is_transient, has_perf_map))?;
        let _scope = nmt::scope(Category::CompilerRuntime);
        let start = space.lock().start() + offset;
        super::prepare(&mut bytes, &mut call_sites, &description, start, has_perf_map)?;
        space.lock().append(offset, &bytes)?;
        (description.imports, description.symbols) = Default::default();
        let added =
            Added { start, file_name: file_name.into(), functions, description, _space: space };
        let added = Arc::new(added);
        self.note_allocations(&added);
        Ok((added, call_sites))
    }

    fn room(
        &mut self,
        bytes: usize,
        is_transient: bool,
        has_perf_map: bool,
    ) -> Result<(Arc<Mutex<CodeSpace>>, usize), Error> {
        // Each module needs an address of its own, even one with no code.
        let size = bytes.max(1).next_multiple_of(ALIGNMENT);
        let new_space =
            |size| CodeSpace::new(size, has_perf_map).map(|space| (Arc::new(Mutex::new(space)), 0));
        if is_transient || size > SHARED_SPACE {
            return new_space(size);
        }
        let with_room = self.shared.take().filter(|(_, taken)| taken + size <= SHARED_SPACE);
        let (space, offset) = with_room.map_or_else(|| new_space(SHARED_SPACE), Ok)?;
        self.shared = Some((space.clone(), offset + size));
        Ok((space, offset))
    }

    fn note_allocations(&mut self, added: &Arc<Added>) {
        if self.by_first_probe.len() >= self.next_sweep {
            self.by_first_probe.retain(|_, module| module.strong_count() > 0);
            self.next_sweep = 2 * self.by_first_probe.len() + 1;
        }
        if let Some(first) = added.description.allocations.first() {
            self.by_first_probe.insert(first.probe, Arc::downgrade(added));
        }
    }

    /// As [`Loaded::allocations`](super::Loaded::allocations). A module that was freed has none.
    pub fn allocations(&self, SiteId(probe): SiteId) -> Option<Vec<(Allocation, Vec<Location>)>> {
        let module = self.by_first_probe.range(..=probe).next_back()?.1.upgrade()?;
        module.description.allocation_group(probe, module.lines())
    }
}
