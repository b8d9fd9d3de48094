//! Reads a file, or an entry of a jar, within the limit on its size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::Error;
use crate::bytecode::{self, ClassFile, Origin};

/// A jar can expand a thousandfold, so this limits what is read from it, whatever it claims.
const MOST_FILE_BYTES: u64 = 16 << 20;

pub struct Contents {
    /// What messages call the file.
    file: String,
    pub bytes: Vec<u8>,
}

impl Contents {
    pub fn read(file: String, reader: io::Result<impl Read>) -> Result<Self, Error> {
        // Most class files then take one read.
        let mut bytes = Vec::with_capacity(4 << 10);
        match reader.and_then(|reader| reader.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes)) {
            Err(cause) => Err(Error::Unreadable { file, cause }),
            Ok(length) if length as u64 > MOST_FILE_BYTES => {
                let limit = format!("a file may have {} MiB", MOST_FILE_BYTES >> 20);
                Err(Error::TooLarge { file, limit })
            }
            Ok(_) => Ok(Self { file, bytes }),
        }
    }

    pub fn of(path: &Path) -> Result<Self, Error> {
        Self::read(path.display().to_string(), File::open(path))
    }

    pub fn decode(self) -> Result<ClassFile, Error> {
        self.decode_as(Origin::Program)
    }

    pub fn decode_as(self, origin: Origin) -> Result<ClassFile, Error> {
        bytecode::decode(&self.file, self.bytes, origin)
    }
}
