//! Puts code into executable memory, and gives the runtime its addresses.

mod code_space;
mod imports;
mod perf_map;

use std::iter::successors;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cranelift_entity::EntityRef;
use unbar_runtime::abi::{CallSite, Image, SiteId};
use unbar_runtime::nmt::{self, Category, ClassCount};

use crate::artifact::{
    Allocation, Artifact, Code, Declarations, Description, FrameId, Import, Lines,
};
use crate::{Error, Location};
use code_space::CodeSpace;

/// A program's code. More can be added, and all is freed when this is dropped.
pub struct Loaded {
    pub image: Arc<Image>,
    pub declarations: Declarations,
    address_words: Vec<u32>,
    perf_map: bool,
    _classes: Option<ClassCount>,
    contents: Mutex<Contents>,
}

struct Contents {
    space: CodeSpace,
    /// In rising order of addresses.
    pieces: Vec<Description>,
}

impl Loaded {
    /// `capacity` is the most that the artifact's code and all later code may take.
    pub fn new(artifact: Artifact, capacity: usize, perf_map: bool) -> Result<Self, Error> {
        let Artifact { code, mut image, address_words, declarations } = artifact;
        let space = nmt::within(Category::Code, || CodeSpace::new(capacity))?;
        let _scope = nmt::scope(Category::CompilerRuntime);
        image = relocated(image, &address_words, |offset| space.start() + offset);
        let loaded = Self {
            _classes: ClassCount::new(&image.classes),
            image: Arc::new(image),
            declarations,
            address_words,
            perf_map,
            contents: Mutex::new(Contents { space, pieces: Vec::new() }),
        };
        loaded.add(code, []).map(|_| loaded)
    }

    /// Appends code, and points these words of the tables to these offsets. Gives the address that
    /// offsets count from.
    pub fn add(
        &self,
        Code { mut bytes, mut call_sites, description }: Code,
        words: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<usize, Error> {
        let _scope = nmt::scope(Category::CompilerRuntime);
        let mut contents = self.contents();
        let base = contents.space.start();
        if self.perf_map {
            let lines = description.symbols.iter().map(|(range, name)| {
                format!("{:x} {:x} {name}\n", base + range.start as usize, range.len())
            });
            perf_map::append(&lines.collect::<String>())?;
        }
        set_imports(&mut bytes, &description, imports::address);
        contents.space.append(description.range.start, &bytes)?;
        contents.pieces.push(description);
        move_sites(&mut call_sites, |offset| base + offset);
        let words = words.into_iter().map(|(word, offset)| (word, (base + offset) as u64));
        self.image.call_sites.install(call_sites, &self.image.tables, words);
        Ok(base)
    }

    /// The artifact that was loaded, if nothing was added to it. It is made anew, so that no program
    /// has to keep a second copy.
    pub fn artifact(&self) -> Artifact {
        let Contents { space, pieces } = &*self.contents();
        let (description, offset) = (pieces[0].clone(), |address| address - space.start());
        let mut bytes = space.read(0, description.range.end);
        set_imports(&mut bytes, &description, |_| 0);
        let mut call_sites = self.image.call_sites.to_vec();
        move_sites(&mut call_sites, offset);
        Artifact {
            code: Code { bytes, call_sites, description },
            image: relocated(Image::clone(&self.image), &self.address_words, offset),
            address_words: self.address_words.clone(),
            declarations: self.declarations.clone(),
        }
    }

    /// The frames behind these return addresses, with the calls that were inlined.
    pub fn backtrace(&self, return_addresses: &[usize]) -> impl Iterator<Item = Location> + use<> {
        let (contents, names) = (self.contents(), &self.declarations.functions);
        let calls = contents.calls(return_addresses);
        calls.flat_map(|(lines, id)| lines.backtrace(id, names)).collect::<Vec<_>>().into_iter()
    }

    /// The length of [`Self::backtrace`].
    pub fn frame_count(&self, return_addresses: &[usize]) -> usize {
        self.contents().frames(return_addresses).count()
    }

    /// One frame of [`Self::backtrace`], with no names copied for the others.
    pub fn frame(&self, return_addresses: &[usize], index: usize) -> Option<Location> {
        let contents = self.contents();
        let (lines, id) = contents.frames(return_addresses).nth(index)?;
        Some(lines.location(id, &self.declarations.functions))
    }

    /// The allocation that the runtime names so, and then those that are folded into it.
    pub fn allocations(&self, SiteId(probe): SiteId) -> Vec<(Allocation, Location)> {
        let contents = self.contents();
        let found =
            contents.pieces.iter().find_map(|Description { allocations, lines, .. }| {
                let first = allocations.binary_search_by_key(&probe, |it| it.probe).ok()?;
                let group = allocations[first..].iter().take_while(|it| it.head == probe);
                let names = &self.declarations.functions;
                Some(group.map(|&it| (it, lines.location(it.frame, names))).collect())
            });
        found.unwrap_or_default()
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Contents {
    /// The innermost frame of each call.
    fn calls(&self, return_addresses: &[usize]) -> impl Iterator<Item = (&Lines, FrameId)> {
        let Self { space, pieces } = self;
        return_addresses.iter().filter_map(|address| {
            let offset = address.checked_sub(space.start())?;
            let piece = pieces.get(pieces.partition_point(|piece| piece.range.end < offset))?;
            let calls = &piece.call_frames;
            let index = calls.binary_search_by_key(&offset, |&(end, _)| end as usize).ok()?;
            Some((&piece.lines, calls[index].1))
        })
    }

    fn frames(&self, return_addresses: &[usize]) -> impl Iterator<Item = (&Lines, FrameId)> {
        self.calls(return_addresses).flat_map(|innermost| {
            successors(Some(innermost), |&(lines, id)| {
                Some((lines, lines.frames[id.index()].caller?))
            })
        })
    }
}

fn set_imports(bytes: &mut [u8], description: &Description, address: fn(Import) -> usize) {
    for &(offset, import) in &description.imports {
        let word = address(import).to_le_bytes();
        bytes[offset as usize..][..word.len()].copy_from_slice(&word);
    }
}

fn move_sites(sites: &mut [CallSite], moved: impl Fn(usize) -> usize) {
    for site in sites {
        site.return_address = moved(site.return_address);
        site.handler = site.handler.map(&moved);
    }
}

/// Replaces each address in the code that the image holds.
fn relocated(mut image: Image, address_words: &[u32], moved: impl Fn(usize) -> usize) -> Image {
    for adapter in &mut image.adapters {
        adapter.address = moved(adapter.address);
    }
    let mut words = Vec::from(image.tables);
    for &index in address_words {
        words[index as usize] = moved(words[index as usize] as usize) as u64;
    }
    Image { tables: words.into(), ..image }
}
