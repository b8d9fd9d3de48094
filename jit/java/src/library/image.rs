//! Reads classes from a JDK's `lib/modules`, which is in the jimage format.
//!
//! | Part | Holds |
//! |---|---|
//! | Header | Seven words: the magic, the version, flags, and the sizes of the next parts |
//! | Redirects | For each hash of a name: minus one less than its index, or a seed to hash it again with |
//! | Offsets | For each index, where its location starts |
//! | Locations | Attributes, each a byte with its kind and length, and then a big-endian number |
//! | Strings | The parts of names, each ending in a zero |
//! | Contents | The resources |
//!
//! Words are in the machine's own order. Only what a lookup needs is read.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::Path;

const MAGIC: u32 = 0xcafe_dada;
const MAJOR_VERSION: u32 = 1;
const HEADER_BYTES: u64 = 28;
const HASH_FACTOR: u32 = 0x0100_0193;

/// No class is near this size.
const MOST_RESOURCE_BYTES: u64 = 16 << 20;
/// Each of eight attributes takes at most nine bytes.
const MOST_LOCATION_BYTES: u64 = 72;

// These are the kinds of attribute.
const MODULE: usize = 1;
const PARENT: usize = 2;
const BASE: usize = 3;
const EXTENSION: usize = 4;
const OFFSET: usize = 5;
const COMPRESSED: usize = 6;
const SIZE: usize = 7;

pub struct Image {
    file: File,
    length: u64,
    entries: u64,
    locations: u64,
    strings: u64,
    contents: u64,
}

fn damage(cause: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause)
}

fn hash(name: &str, seed: u32) -> u64 {
    let mixed =
        name.bytes().fold(seed, |hash, byte| hash.wrapping_mul(HASH_FACTOR) ^ u32::from(byte));
    (mixed & 0x7fff_ffff).into()
}

impl Image {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        let mut image = Self { file, length, entries: 0, locations: 0, strings: 0, contents: 0 };
        let word = |index: u64| image.word(4 * index);
        if length < HEADER_BYTES || word(0)? != MAGIC {
            return Err(damage("it does not start as a runtime image does"));
        } else if word(1)? >> 16 != MAJOR_VERSION {
            return Err(damage("it is in a later version of the format"));
        }
        let [entries, locations, strings] = [word(4)?, word(5)?, word(6)?].map(u64::from);
        (image.entries, image.locations) = (entries, HEADER_BYTES + 8 * entries);
        image.strings = image.locations + locations;
        image.contents = image.strings + strings;
        if entries == 0 || image.contents > length {
            return Err(damage("it is cut short"));
        }
        Ok(image)
    }

    /// `entry` is as in a jar: `java/util/List.class`.
    pub fn read(&self, entry: &str) -> io::Result<Option<Vec<u8>>> {
        if let Some(bytes) = self.resource(&format!("/java.base/{entry}"))? {
            return Ok(Some(bytes));
        }
        let package = entry.rsplit_once('/').map_or("", |(package, _)| package).replace('/', ".");
        // A package lists its modules, each as a flag and the offset of a name.
        let modules = self.resource(&format!("/packages/{package}"))?.unwrap_or_default();
        for [_, _, _, _, name @ ..] in modules.as_chunks::<8>().0 {
            let module = self.string(u32::from_ne_bytes(*name).into())?;
            if let Some(bytes) = self.resource(&format!("/{module}/{entry}"))? {
                return Ok(Some(bytes));
            }
        }
        Ok(None)
    }

    fn resource(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let index =
            match self.word(HEADER_BYTES + 4 * (hash(name, HASH_FACTOR) % self.entries))? as i32 {
                0 => return Ok(None),
                seed @ 1.. => hash(name, seed as u32) % self.entries,
                redirect => !redirect as u64,
            };
        let location =
            self.location(self.word(HEADER_BYTES + 4 * (self.entries + index))?.into())?;
        if self.name(&location)? != name {
            return Ok(None);
        } else if location[COMPRESSED] != 0 {
            return Err(damage("it is compressed, as by `jlink --compress`"));
        } else if location[SIZE] > MOST_RESOURCE_BYTES {
            return Err(damage("a class in it is too large"));
        }
        self.bytes(self.contents.saturating_add(location[OFFSET]), location[SIZE]).map(Some)
    }

    fn location(&self, offset: u64) -> io::Result<[u64; 8]> {
        let bytes = self.bytes_up_to(self.locations + offset, MOST_LOCATION_BYTES)?;
        let (mut attributes, mut rest) = ([0; 8], &bytes[..]);
        while let [head @ 8..=u8::MAX, after @ ..] = rest {
            let number = after.split_at_checked(usize::from(head & 7) + 1);
            let ((number, after), attribute) = (number
                .zip(attributes.get_mut(usize::from(head >> 3))))
            .ok_or_else(|| damage("its index is damaged"))?;
            *attribute = number.iter().fold(0, |high, &low| high << 8 | u64::from(low));
            rest = after;
        }
        Ok(attributes)
    }

    fn name(&self, location: &[u64; 8]) -> io::Result<String> {
        let mut name = String::new();
        for (kind, before, after) in
            [(MODULE, "/", "/"), (PARENT, "", "/"), (BASE, "", ""), (EXTENSION, ".", "")]
        {
            if location[kind] != 0 {
                name.extend([before, &self.string(location[kind])?, after]);
            }
        }
        Ok(name)
    }

    /// A string of more than 256 bytes is cut short, and so matches no name.
    fn string(&self, offset: u64) -> io::Result<String> {
        let bytes = self.bytes_up_to(self.strings.saturating_add(offset), 256)?;
        Ok(String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default())
            .into())
    }

    fn word(&self, at: u64) -> io::Result<u32> {
        Ok(u32::from_ne_bytes(self.bytes(at, 4)?.try_into().expect("four were read")))
    }

    fn bytes_up_to(&self, at: u64, most: u64) -> io::Result<Vec<u8>> {
        self.bytes(at, most.min(self.length.saturating_sub(at)))
    }

    fn bytes(&self, at: u64, count: u64) -> io::Result<Vec<u8>> {
        if at.saturating_add(count) > self.length {
            return Err(damage("it is cut short, or its index is damaged"));
        }
        let mut bytes = vec![0; count as usize];
        self.file.read_exact_at(&mut bytes, at).map(|()| bytes)
    }
}
