//! Cranelift's settings for a processor.

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};

use crate::Error;
use crate::artifact::Processor;

/// Whether Cranelift optimises. Its quick register allocator is not used even for the least effort:
/// slower code cost short runs as much as it saved, and its frames are larger.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Least,
    Full,
}

pub(super) fn isa(
    Processor { target, features }: &Processor,
    effort: Effort,
) -> Result<OwnedTargetIsa, Error> {
    let unsupported = |cause: &dyn std::fmt::Display| {
        Error::Unsupported(format!("cannot generate code for {target}: {cause}"))
    };
    let builder = isa::lookup_by_name(&format!("{target}-unknown-linux-gnu"));
    let mut builder = builder.map_err(|cause| unsupported(&cause))?;
    for feature in features {
        let setting = format!("has_{}", feature.replace('.', ""));
        builder.enable(&setting).map_err(|cause| unsupported(&cause))?;
    }
    builder.finish(flags(effort)).map_err(|cause| unsupported(&cause))
}

fn flags(effort: Effort) -> settings::Flags {
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", if effort == Effort::Full { "speed" } else { "none" }),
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
