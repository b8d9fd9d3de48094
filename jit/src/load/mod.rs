//! Puts code into executable memory, and gives the runtime its addresses.

mod added;
mod code_space;
mod imports;
mod perf_map;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use unbar_runtime::Calls;
use unbar_runtime::abi::{CallSite, Image, RowWord, SiteId};
use unbar_runtime::nmt::{self, Category, ClassCount};

use crate::artifact::{
    Allocation, Artifact, Code, Declarations, Description, FrameId, Import, NamedLines,
};
use crate::{Error, Location};
pub use added::{Added, AddedSpaces};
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
    /// The pieces of code lie in rising order of address.
    pieces: Vec<Description>,
}

impl Loaded {
    /// `capacity` is the most that the artifact's code and all later code may take.
    pub fn new(artifact: Artifact, capacity: usize, perf_map: bool) -> Result<Self, Error> {
        let Artifact { code, mut image, address_words, declarations } = artifact;
        let space = nmt::within(Category::Code, || CodeSpace::new(capacity, perf_map))?;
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
        prepare(&mut bytes, &mut call_sites, &description, base, self.perf_map)?;
        contents.space.append(description.range.start, &bytes)?;
        contents.pieces.push(description);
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

    /// The address that offsets count from.
    pub fn start(&self) -> usize {
        self.contents().space.start()
    }

    /// The frames behind these calls, with those that were inlined.
    pub fn backtrace(&self, calls: &Calls) -> impl Iterator<Item = Location> + use<> {
        let contents = self.contents();
        let frames = self.frames(&contents, calls);
        frames.map(|(lines, id)| lines.location(id)).collect::<Vec<_>>().into_iter()
    }

    /// The length of [`Self::backtrace`].
    pub fn frame_count(&self, calls: &Calls) -> usize {
        self.frames(&self.contents(), calls).count()
    }

    /// One frame of [`Self::backtrace`], with no names copied for the others.
    pub fn frame(&self, calls: &Calls, index: usize) -> Option<Location> {
        self.frames(&self.contents(), calls).nth(index).map(|(lines, id)| lines.location(id))
    }

    /// The allocation that the runtime names so, and then those that are folded into it.
    pub fn allocations(&self, SiteId(probe): SiteId) -> Option<Vec<(Allocation, Vec<Location>)>> {
        let group = |piece: &Description| piece.allocation_group(probe, self.lines(piece));
        self.contents().pieces.iter().find_map(group)
    }

    fn lines<'a>(&'a self, piece: &'a Description) -> NamedLines<'a> {
        NamedLines { lines: &piece.lines, functions: &self.declarations.functions, module: None }
    }

    fn frames<'a>(
        &'a self,
        Contents { space, pieces }: &'a Contents,
        calls: &'a Calls,
    ) -> impl Iterator<Item = (NamedLines<'a>, FrameId)> {
        let innermost = calls.return_addresses.iter().filter_map(|&address| {
            if let Some(code) = calls.code_at(address) {
                return Added::of(code).call_frame(address);
            }
            let offset = address.checked_sub(space.start())?;
            let piece = pieces.get(pieces.partition_point(|piece| piece.range.end < offset))?;
            Some((self.lines(piece), piece.call_frame(offset)?))
        });
        innermost.flat_map(|(lines, id)| lines.outwards(id).map(move |id| (lines, id)))
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Fills in the addresses of code whose offsets are to count from `base`.
fn prepare(
    bytes: &mut [u8],
    call_sites: &mut [CallSite],
    description: &Description,
    base: usize,
    has_perf_map: bool,
) -> Result<(), Error> {
    if has_perf_map {
        let lines = description.symbols.iter().map(|(range, name)| {
            format!("{:x} {:x} {name}\n", base + range.start as usize, range.len())
        });
        perf_map::append(&lines.collect::<String>())?;
    }
    set_imports(bytes, description, imports::address);
    move_sites(call_sites, |offset| base + offset);
    Ok(())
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
    for (_, _, word) in image.rows.iter_mut().flat_map(|rows| &mut rows.words) {
        if let RowWord::Code(address) = word {
            *address = moved(*address);
        }
    }
    let mut words = Vec::from(image.tables);
    for &index in address_words {
        words[index as usize] = moved(words[index as usize] as usize) as u64;
    }
    Image { tables: words.into(), ..image }
}
