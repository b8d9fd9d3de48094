//! A program as bytes.
//!
//! | Bytes | Hold |
//! |---|---|
//! | 8 | `MAGIC` |
//! | 8, 8 | The lengths of the two parts, little-endian |
//! | 4 | The CRC-32 of the two parts together |
//! | | The [`Recipe`], as JSON. Every later version can read it |
//! | | The [`Artifact`], in a form that only the same build can read |

use std::borrow::Cow;
use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};

use super::{Artifact, Processor};
use crate::{CompileOptions, Error, FastPath, Profile};

/// Tells builds of Unbar apart, by the source of the compiler and of the runtime.
pub const BUILD: u64 =
    include!(concat!(env!("OUT_DIR"), "/source_hash.rs")) ^ unbar_runtime::abi::SOURCE_HASH;

/// A file that was sent as text has other line ends, and so no longer starts with this.
const MAGIC: [u8; 8] = *b"\x89Unbar\r\n";

/// The version of the recipe. It rises only if a key goes or changes its meaning.
const SCHEMA: u32 = 1;

/// What an artifact was made from, and for.
#[derive(Serialize, Deserialize)]
pub struct Recipe<'a> {
    schema: u32,
    /// [`BUILD`], in hexadecimal.
    build: String,
    pub processor: Processor,
    pub file_name: Cow<'a, str>,
    /// The IR text. An executable has none.
    pub source: Option<Cow<'a, str>>,
    passes: String,
    barriers_by_call: bool,
    allocation_by_call: bool,
    check_claims: bool,
    count: bool,
    perf_map: bool,
    #[serde(default)]
    interruptible: bool,
    #[serde(default)]
    loading: bool,
    #[serde(default)]
    without_barriers: bool,
    /// The passes must make the same code again, if a report asks what they did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    profile: Option<Profile>,
}

impl<'a> Recipe<'a> {
    pub fn new(
        (file_name, source): (&'a str, Option<&'a str>),
        options: &CompileOptions,
        processor: Processor,
    ) -> Self {
        let &CompileOptions { passes, barriers, allocation, check_claims, count, perf_map, .. } =
            options;
        Self {
            schema: SCHEMA,
            build: format!("{BUILD:x}"),
            processor,
            file_name: file_name.into(),
            source: source.map(Cow::from),
            passes: passes.to_string(),
            barriers_by_call: barriers == FastPath::Call,
            allocation_by_call: allocation == FastPath::Call,
            check_claims,
            count,
            perf_map,
            interruptible: options.interruptible,
            loading: options.loading,
            without_barriers: options.without_barriers,
            profile: source.and(options.profile.clone()),
        }
    }

    pub fn options(&self) -> CompileOptions {
        let path = |by_call| if by_call { FastPath::Call } else { FastPath::Inline };
        CompileOptions {
            // A later version may have passes that this one lacks. Any subset is correct.
            passes: self.passes.parse().unwrap_or_else(|_| {
                self.passes.split(',').filter_map(|name| name.parse::<crate::Pass>().ok()).collect()
            }),
            barriers: path(self.barriers_by_call),
            allocation: path(self.allocation_by_call),
            check_claims: self.check_claims,
            count: self.count,
            perf_map: self.perf_map,
            interruptible: self.interruptible,
            loading: self.loading,
            without_barriers: self.without_barriers,
            profile: self.profile.clone(),
            ..CompileOptions::default()
        }
    }

    /// Why this process cannot run the artifact, if it cannot.
    pub fn mismatch(&self) -> Option<String> {
        let is_own = self.build == format!("{BUILD:x}");
        let other_build = (!is_own).then(|| "another build of Unbar made it".into());
        other_build.or_else(|| Processor::host().shortfall(&self.processor))
    }
}

/// A file that is whole, and whose artifact has not been decoded.
pub struct SavedProgram {
    pub recipe: Recipe<'static>,
    artifact: Vec<u8>,
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::Unreadable(format!("cannot load the program: {cause}"))
}

impl SavedProgram {
    pub fn write(recipe: &Recipe, artifact: &Artifact, mut to: impl Write) -> io::Result<()> {
        let recipe = serde_json::to_vec(recipe)?;
        let artifact = postcard::to_allocvec(artifact).map_err(io::Error::other)?;
        let lengths = [&recipe, &artifact].map(|part| (part.len() as u64).to_le_bytes());
        let checksum = checksum(&recipe, &artifact).to_le_bytes();
        let header = [&MAGIC, lengths.as_flattened(), &checksum].concat();
        [header, recipe, artifact].iter().try_for_each(|part| to.write_all(part))?;
        to.flush()
    }

    pub fn read(mut from: impl Read) -> Result<Self, Error> {
        // A damaged length must reserve nothing, so each buffer grows as it is filled.
        let mut up_to = |length: u64| {
            let mut bytes = Vec::new();
            from.by_ref().take(length).read_to_end(&mut bytes).map_err(refusal).map(|_| bytes)
        };
        let start = up_to(MAGIC.len() as u64)?;
        if start.is_empty() || !MAGIC.starts_with(&start) {
            return Err(refusal("it does not start as a saved program does"));
        }
        let mut exactly = |length: u64| {
            let bytes = Some(up_to(length)?).filter(|bytes| bytes.len() as u64 == length);
            bytes.ok_or_else(|| refusal("it is cut short, or damaged"))
        };
        let mut number = |size| {
            exactly(size)
                .map(|bytes| bytes.iter().rfold(0, |high, &low| high << 8 | u64::from(low)))
        };
        let (recipe, artifact, expected) = (number(8)?, number(8)?, number(4)?);
        let (recipe, artifact) = (exactly(recipe)?, exactly(artifact)?);
        if u64::from(checksum(&recipe, &artifact)) != expected {
            return Err(refusal("it is damaged, since its checksum does not match"));
        }
        let recipe =
            serde_json::from_slice::<Recipe>(&recipe).ok().filter(|it| it.schema == SCHEMA);
        let recipe = recipe.ok_or_else(|| refusal("it is from a later version of Unbar"))?;
        Ok(Self { recipe, artifact })
    }

    /// The recipe must have no mismatch.
    pub fn artifact(&self) -> Result<Artifact, Error> {
        postcard::from_bytes(&self.artifact).map_err(refusal)
    }
}

fn checksum(recipe: &[u8], artifact: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(recipe);
    hasher.update(artifact);
    hasher.finalize()
}
