//! The architectures, and what a processor of one can do.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use target_lexicon::{Architecture, Triple};

use crate::Error;

/// An architecture that Unbar generates code for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Target {
    /// x86-64.
    X86_64,
    /// 64-bit Arm.
    Aarch64,
}

impl Target {
    /// How far a call reaches, in bytes. All of a program's code must lie within that.
    pub(crate) fn reach(self) -> usize {
        match self {
            Self::X86_64 => 2 << 30,
            Self::Aarch64 => 128 << 20,
        }
    }

    /// The architecture of this process.
    pub const fn host() -> Self {
        if cfg!(target_arch = "aarch64") { Self::Aarch64 } else { Self::X86_64 }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::X86_64 => "x86_64",
            Self::Aarch64 => "aarch64",
        })
    }
}

impl FromStr for Target {
    type Err = Error;

    /// Takes an architecture's name, or a triple that starts with one.
    fn from_str(text: &str) -> Result<Self, Error> {
        let triple = if text == "x86-64" { "x86_64" } else { text };
        match Triple::from_str(triple).map(|triple| triple.architecture) {
            Ok(Architecture::X86_64) => Ok(Self::X86_64),
            Ok(Architecture::Aarch64(target_lexicon::Aarch64Architecture::Aarch64)) => {
                Ok(Self::Aarch64)
            }
            _ => Err(Error::Usage(format!("unknown target `{text}`: use x86_64 or aarch64"))),
        }
    }
}

/// What machine code may rely on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Processor {
    pub target: Target,
    /// The extensions, by the names that Rust gives them.
    pub features: Vec<String>,
}

/// The extensions that Cranelift can use in our code, if this machine has them.
fn detected() -> Vec<&'static str> {
    macro_rules! present {
        ($detect:ident: $($name:tt)+) => {
            [$(($name, std::arch::$detect!($name))),+]
        };
    }
    #[cfg(target_arch = "x86_64")]
    let features = present!(is_x86_feature_detected:
        "sse3" "ssse3" "sse4.1" "sse4.2" "popcnt" "cmpxchg16b" "avx" "avx2" "fma" "bmi1" "bmi2" "lzcnt");
    #[cfg(target_arch = "aarch64")]
    let features = present!(is_aarch64_feature_detected: "lse");
    features.into_iter().filter_map(|(name, is_present)| is_present.then_some(name)).collect()
}

impl Processor {
    /// The processor that this process runs on.
    pub fn host() -> Self {
        Self::with(Target::host(), &detected())
    }

    /// What nearly every machine of that architecture has: x86-64-v2, or Armv8.0.
    pub fn baseline(target: Target) -> Self {
        match target {
            Target::X86_64 => {
                Self::with(target, &["sse3", "ssse3", "sse4.1", "sse4.2", "popcnt", "cmpxchg16b"])
            }
            Target::Aarch64 => Self::with(target, &[]),
        }
    }

    fn with(target: Target, features: &[&str]) -> Self {
        Self { target, features: features.iter().map(|&name| name.into()).collect() }
    }

    /// Why this processor cannot run code that was made for `wanted`, if it cannot.
    pub fn shortfall(&self, wanted: &Self) -> Option<String> {
        if self.target != wanted.target {
            return Some(format!(
                "it is for {}, and this machine is {}",
                wanted.target, self.target
            ));
        }
        let lacking = wanted.features.iter().filter(|name| !self.features.contains(name));
        let lacking: Vec<_> = lacking.map(String::as_str).collect();
        (!lacking.is_empty()).then(|| format!("this processor lacks {}", lacking.join(", ")))
    }
}

#[test]
fn a_lesser_processor_names_what_it_lacks() {
    let baseline = Processor::baseline(Target::X86_64);
    let old = Processor::with(Target::X86_64, &["sse3", "ssse3", "sse4.1", "cmpxchg16b"]);
    assert_eq!(baseline.shortfall(&old), None);
    assert_eq!(old.shortfall(&baseline).unwrap(), "this processor lacks sse4.2, popcnt");
    assert!(baseline.shortfall(&Processor::baseline(Target::Aarch64)).unwrap().contains("aarch64"));
}
