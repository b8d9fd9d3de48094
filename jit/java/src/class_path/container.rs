//! A jar or a folder, at whose top packages start.

use super::Folder;
use crate::Error;
use crate::archive::{Contents, Jar};

pub enum Container {
    Jar(Jar),
    Folder(Folder),
}

impl Container {
    pub fn has_file(&self, entry: &str) -> bool {
        match self {
            Self::Jar(jar) => jar.has_file(entry),
            Self::Folder(folder) => folder.has_file(entry),
        }
    }

    pub fn read(&mut self, entry: &str) -> Result<Option<Contents>, Error> {
        match self {
            Self::Jar(jar) => jar.read(entry),
            Self::Folder(folder) => folder.read(entry),
        }
    }
}
