//! The architectures, and Cranelift's settings for them.

use std::str::FromStr;

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use target_lexicon::{Architecture, Triple};

use crate::Error;

/// An architecture that Unbar generates code for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// x86-64.
    X86_64,
    /// 64-bit Arm.
    Aarch64,
}

impl Target {
    /// The architecture of this process.
    pub const fn host() -> Self {
        if cfg!(target_arch = "aarch64") { Self::Aarch64 } else { Self::X86_64 }
    }

    /// For the host, this uses all that its processor can do.
    pub(crate) fn isa(self) -> Result<OwnedTargetIsa, Error> {
        let unsupported = |cause: &dyn std::fmt::Display| {
            Error::Unsupported(format!("cannot generate code for {self}: {cause}"))
        };
        let builder = if self == Self::host() {
            cranelift_native::builder().map_err(|cause| unsupported(&cause))?
        } else {
            isa::lookup_by_name(&format!("{self}-unknown-linux-gnu"))
                .map_err(|cause| unsupported(&cause))?
        };
        builder.finish(flags()).map_err(|cause| unsupported(&cause))
    }
}

fn flags() -> settings::Flags {
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_pinned_reg", "true"),
        // The collector and the unwinder follow frame pointers, and need no other tables.
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    settings::Flags::new(flags)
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
