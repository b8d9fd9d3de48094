//! Where each static and each string of a VM is. Equal strings are one object, whichever modules have them.

use cranelift_entity::EntityRef;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use unbar_runtime::abi::{self, MAX_ADDED_BYTES, header};

use super::AddedData;
use crate::Error;
use crate::codegen::layout::StringPlace;
use crate::ir::{LibraryIds, Module, ObjectSizes};

/// Offsets count from the start of the immortals.
pub struct Immortals {
    /// Each string maps to its offset, and its index is its number.
    strings: IndexMap<Box<[u8]>, u64, FxBuildHasher>,
    /// The offset of each static, by the library's id for it.
    statics: Vec<u32>,
    end: u64,
    limit: u64,
}

#[derive(Clone, Copy)]
pub struct ImmortalsSize {
    strings: usize,
    statics: usize,
    end: u64,
}

impl Immortals {
    /// Lays out the statics and strings of a first module.
    pub fn new(module: &Module) -> Self {
        let sizes = ObjectSizes::new(module);
        let statics = module.statics.keys().map(|id| sizes.static_offset(id)).collect();
        let (strings, mut end) = (IndexMap::default(), u64::from(sizes.statics_size()));
        let mut immortals = Self { strings, statics, end, limit: 0 };
        for string in module.strings.values() {
            immortals.strings.insert(string.clone(), end);
            end += abi::Immortals::string_size(string);
        }
        Self { end, limit: end + MAX_ADDED_BYTES as u64, ..immortals }
    }

    pub fn size(&self) -> ImmortalsSize {
        ImmortalsSize { strings: self.strings.len(), statics: self.statics.len(), end: self.end }
    }

    pub fn truncate(&mut self, size: ImmortalsSize) {
        self.strings.truncate(size.strings);
        self.statics.truncate(size.statics);
        self.end = size.end;
    }

    pub fn strings_since(&self, size: ImmortalsSize) -> Vec<Box<[u8]>> {
        self.strings[size.strings..].keys().cloned().collect()
    }

    /// `ids` has only the module's imports. Its own statics go inside a new array of zeros.
    pub fn add_statics(
        &mut self,
        module: &Module,
        ids: &LibraryIds,
        sizes: &mut ObjectSizes,
        data: &mut AddedData,
    ) -> Result<(), Error> {
        let imported: Vec<_> = ids.statics.values().map(|id| self.statics[id.index()]).collect();
        let start = self.end as u32 + header::ELEMENTS_OFFSET;
        let bytes = sizes.place_statics(module, &imported, start) - start;
        if bytes > 0 {
            self.append(vec![0; bytes as usize].into(), data)?;
        }
        for (id, declared) in module.statics.iter().skip(imported.len()) {
            self.statics.push(sizes.static_offset(id));
            data.static_references
                .extend(declared.ty.is_reference().then(|| sizes.static_offset(id)));
        }
        Ok(())
    }

    pub fn add_strings(
        &mut self,
        module: &Module,
        data: &mut AddedData,
    ) -> Result<Vec<StringPlace>, Error> {
        let place = |string: &[u8]| {
            if !self.strings.contains_key(string) {
                let offset = self.append(string.into(), data)?;
                self.strings.insert(string.into(), offset);
            }
            let (number, _, &offset) = self.strings.get_full(string).expect("it has a place now");
            Ok(StringPlace { number: number as u32, offset })
        };
        module.strings.values().map(|it| &**it).map(place).collect()
    }

    /// Gives the array's offset.
    fn append(&mut self, bytes: Box<[u8]>, data: &mut AddedData) -> Result<u64, Error> {
        let (offset, size) = (self.end, abi::Immortals::string_size(&bytes));
        if offset + size > self.limit {
            let limit = MAX_ADDED_BYTES >> 20;
            let refusal =
                format!("the statics and strings of the loaded modules exceed {limit} MiB");
            return Err(Error::Unsupported(refusal));
        }
        self.end += size;
        data.strings.push(bytes);
        Ok(offset)
    }
}
