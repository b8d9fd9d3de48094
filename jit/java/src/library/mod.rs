//! The class library: Unbar's own, or a JDK's on a small *kernel*, which is the classes that a VM must own.
//!
//! A JDK's class is read from its image, changed as the table of substitutions says, and given the
//! members of its *patch*. That is a class of `jdk.jar` with the same name and an underscore after it.

mod image;
mod jdk;
mod substitutions;

use std::fmt;

use self::image::Image;
pub use self::jdk::Jdk;
use self::substitutions::Substitutions;
use crate::Error;
use crate::archive::{Jar, entry_of};
use crate::bytecode::{self, ClassFile, Origin};

const BUILT_IN: &[u8] = include_bytes!("../../library/library.jar");
const FOR_JDK: &[u8] = include_bytes!("../../library/jdk.jar");

/// Where the classes of `java.base` come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Library {
    /// Unbar's own, which is compact and needs nothing installed.
    #[default]
    BuiltIn,
    /// The library of a JDK, which is read in place.
    Jdk(Jdk),
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::BuiltIn => f.write_str("builtin"),
            Self::Jdk(jdk) => write!(f, "jdk {}", jdk.version()),
        }
    }
}

/// A library that is being read.
pub struct LibraryReader {
    /// It is opened at its first use, so that a refusal costs nothing.
    built_in: Option<Jar>,
    jdk: Option<JdkReader>,
}

struct JdkReader {
    image: JdkImage,
    /// The patches, and the classes that replace the JDK's whole.
    own: Jar,
    substitutions: Substitutions,
}

/// An image, whose errors name its JDK.
struct JdkImage {
    jdk: Jdk,
    image: Image,
}

pub fn built_in_jar() -> Result<Jar, Error> {
    Jar::in_memory("the class library", BUILT_IN)
}

impl LibraryReader {
    pub fn open(library: &Library) -> Result<Self, Error> {
        let mut reader = Self { built_in: None, jdk: None };
        if let Library::Jdk(jdk) = library {
            reader.use_jdk(jdk)?;
        }
        Ok(reader)
    }

    pub fn use_jdk(&mut self, jdk: &Jdk) -> Result<(), Error> {
        self.jdk = Some(JdkReader::open(jdk)?);
        Ok(())
    }

    pub fn chosen(&self) -> Library {
        self.jdk().cloned().map_or(Library::BuiltIn, Library::Jdk)
    }

    pub fn jdk(&self) -> Option<&Jdk> {
        self.jdk.as_ref().map(|reader| &reader.image.jdk)
    }

    pub fn substitutions(&self) -> Option<&Substitutions> {
        self.jdk.as_ref().map(|reader| &reader.substitutions)
    }

    pub fn resource(&self, entry: &str) -> Result<Option<Vec<u8>>, Error> {
        self.jdk.as_ref().map_or(Ok(None), |jdk| jdk.image.read(entry))
    }

    pub fn find(&mut self, class: &str) -> Result<Option<ClassFile>, Error> {
        let entry = entry_of(class);
        let mut built_in = || {
            let jar = self.built_in.take().map_or_else(built_in_jar, Ok)?;
            let contents = self.built_in.insert(jar).read(&entry)?;
            contents.map(|it| it.decode_as(Origin::Unbar)).transpose()
        };
        let Some(jdk) = &mut self.jdk else { return built_in() };
        let found = match jdk.own_class(&entry)? {
            Some(own) => Some(own),
            None if jdk.substitutions.is_shared(class) => built_in()?,
            None => jdk.image.class(&entry)?,
        };
        let Some(mut file) = found else { return Ok(None) };
        jdk.substitutions.apply(&mut file.class);
        if jdk.substitutions.is_patched(class) {
            let patch = jdk.own_class(&entry.replace(".class", "_.class"))?;
            substitutions::patch(&mut file.class, patch.expect("each patch is in the jar").class);
        }
        Ok(Some(file))
    }
}

impl JdkReader {
    fn open(jdk: &Jdk) -> Result<Self, Error> {
        let image =
            Image::open(&jdk.home().join("lib/modules")).map_err(|it| unusable(jdk, &it))?;
        let image = JdkImage { jdk: jdk.clone(), image };
        image
            .class("java/lang/String.class")?
            .ok_or_else(|| unusable(jdk, &"it lacks java.base"))?;
        let own = Jar::in_memory("the class library", FOR_JDK)?;
        Ok(Self { image, own, substitutions: Substitutions::for_release(jdk.release()) })
    }

    fn own_class(&mut self, entry: &str) -> Result<Option<ClassFile>, Error> {
        let decode =
            |bytes| bytecode::decode(entry, bytecode::with_patches_renamed(bytes), Origin::Unbar);
        self.own.read(entry)?.map(|contents| decode(contents.bytes)).transpose()
    }
}

impl JdkImage {
    fn read(&self, entry: &str) -> Result<Option<Vec<u8>>, Error> {
        self.image.read(entry).map_err(|cause| unusable(&self.jdk, &cause))
    }

    fn class(&self, entry: &str) -> Result<Option<ClassFile>, Error> {
        let bytes = self.read(entry)?;
        let decoded = bytes.map(|bytes| bytecode::decode(entry, bytes, Origin::Jdk)).transpose();
        decoded.map_err(|_| unusable(&self.jdk, &format_args!("its {entry} is damaged")))
    }
}

fn unusable(jdk: &Jdk, cause: &dyn fmt::Display) -> Error {
    let cause = format!("cannot read its lib/modules: {cause}");
    Error::UnusableJdk { home: jdk.home().display().to_string(), cause }
}
