//! Puts an artifact's code into executable memory, and gives the runtime its addresses.

mod code_space;
mod imports;
mod perf_map;

use std::sync::Arc;

use memmap2::Mmap;
use unbar_runtime::abi::Image;
use unbar_runtime::nmt::{self, Category, ClassCount, Region};

use crate::artifact::{Artifact, Metadata};
use crate::{Error, Location};
use code_space::CodeSpace;

/// The code space is whole pages, of at most this size.
const LARGEST_PAGE: usize = 64 << 10;

/// A program's code, which is freed when this is dropped.
pub struct Loaded {
    pub image: Arc<Image>,
    pub metadata: Metadata,
    length: usize,
    _classes: Option<ClassCount>,
    /// Before the memory, so that it is dropped while the pages are still there.
    _region: Region,
    memory: Mmap,
}

impl Loaded {
    pub fn new(Artifact { code, mut image, metadata }: Artifact) -> Result<Self, Error> {
        let _scope = nmt::scope(Category::Code);
        let reserved = code.len().max(1).next_multiple_of(LARGEST_PAGE);
        let mut space = CodeSpace::new(reserved)?;
        space.bytes()[..code.len()].copy_from_slice(&code);
        set_imports(space.bytes(), &metadata, imports::address);
        let memory = space.seal()?;
        let start = memory.as_ptr() as usize;
        let _region = Region::new(start, reserved, Category::Code, "generated code");

        let _scope = nmt::scope(Category::CompilerRuntime);
        relocate(&mut image, &metadata, |offset| start + offset);
        let _classes = ClassCount::new(&image.classes);
        Ok(Self { image: Arc::new(image), metadata, length: code.len(), _classes, _region, memory })
    }

    /// The artifact that was loaded, made anew so that no program has to keep a second copy.
    pub fn artifact(&self) -> Artifact {
        let (mut code, mut image) =
            (self.memory[..self.length].to_vec(), Image::clone(&self.image));
        set_imports(&mut code, &self.metadata, |_| 0);
        relocate(&mut image, &self.metadata, |address| address - self.memory.as_ptr() as usize);
        Artifact { code, image, metadata: self.metadata.clone() }
    }

    /// Tells `perf` the names of the functions.
    pub fn add_to_perf_map(&self) -> Result<(), Error> {
        let lines = self.metadata.symbols.iter().map(|(range, name)| {
            let address = self.memory.as_ptr() as usize + range.start as usize;
            format!("{address:x} {:x} {name}\n", range.len())
        });
        perf_map::append(&lines.collect::<String>())
    }

    /// The frames behind these return addresses, with the calls that were inlined.
    pub fn backtrace(&self, return_addresses: &[usize]) -> impl Iterator<Item = Location> {
        let sites = &self.image.call_sites;
        let indexes = return_addresses
            .iter()
            .filter_map(|address| sites.binary_search_by_key(address, |it| it.return_address).ok());
        indexes.flat_map(|index| self.metadata.lines.backtrace(self.metadata.call_frames[index]))
    }
}

fn set_imports(
    code: &mut [u8],
    metadata: &Metadata,
    address: fn(crate::artifact::Import) -> usize,
) {
    for &(offset, import) in &metadata.imports {
        let word = address(import).to_le_bytes();
        code[offset as usize..][..word.len()].copy_from_slice(&word);
    }
}

/// Replaces each address in the code that the image holds.
fn relocate(image: &mut Image, metadata: &Metadata, moved: impl Fn(usize) -> usize) {
    for site in &mut image.call_sites {
        site.return_address = moved(site.return_address);
        site.handler = site.handler.map(&moved);
    }
    for adapter in &mut image.adapters {
        adapter.address = moved(adapter.address);
    }
    for &index in &metadata.method_words {
        let word = &mut image.tables[index as usize];
        *word = moved(*word as usize) as u64;
    }
}
