//! An executable is a *runner*, then a saved program with no IR, and then where that starts.
//!
//! A runner is a binary that calls [`load`]. It reaches no compiler, so the linker leaves that out.
//! This is the `unbar` command's own, and may change in any version.

#![allow(unsafe_code)]

use std::hint::black_box;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use unbar_runtime::nmt::{self, Category};

use super::program::Provenance;
use super::{Module, Program};
use crate::artifact::{BUILD, Processor, Recipe, SavedProgram};
use crate::{CompileOptions, Error, Target};

/// What ends an executable, after the offset of its program.
const LAST_BYTES: [u8; 8] = *b"\0unbar!\0";

/// Only a runner has these bytes in one piece, since only [`load`] refers to them.
static RUNNER_MARK: [u64; 2] = [u64::from_le_bytes(*b"a runner"), BUILD];

/// The bytes of a runner that was built from the same source as this process.
pub struct Runner {
    bytes: Vec<u8>,
    target: Target,
}

impl Runner {
    /// The error says what the file is instead.
    pub fn new(bytes: Vec<u8>) -> Result<Self, &'static str> {
        // These are the start of a little-endian ELF file of 64 bits, and its `e_machine`.
        let target = match (bytes.get(..6), bytes.get(18..20)) {
            (Some(b"\x7fELF\x02\x01"), Some([62, 0])) => Target::X86_64,
            (Some(b"\x7fELF\x02\x01"), Some([183, 0])) => Target::Aarch64,
            _ => return Err("it is no Linux executable for x86_64 or aarch64"),
        };
        let mark = [black_box(*b"a runner"), black_box(BUILD).to_le_bytes()].concat();
        match memchr::memmem::find(&bytes, &mark) {
            Some(_) => Ok(Self { bytes, target }),
            None => Err("it is not the `unbar-runner` of this build of Unbar"),
        }
    }

    /// Its architecture.
    pub fn target(&self) -> Target {
        self.target
    }

    /// An executable that runs `module`. Its code is for the baseline processor, or for this
    /// machine's if `is_native`.
    pub fn with_program(
        self,
        module: &Module,
        options: &CompileOptions,
        is_native: bool,
    ) -> Result<Vec<u8>, Error> {
        let processor =
            if is_native { Processor::host() } else { Processor::baseline(self.target) };
        if processor.target != self.target {
            let target = self.target;
            return Err(Error::Usage(format!("this machine's processor is not one for {target}")));
        }
        module.main()?;
        let artifact = module.optimize_with(options)?.artifact(options, &processor)?;
        let recipe = Recipe::new((module.file_name(), None), options, processor);
        let (start, mut bytes) = (self.bytes.len() as u64, self.bytes);
        SavedProgram::write(&recipe, &artifact, &mut bytes)
            .map_err(|cause| Error::Fault(format!("cannot encode the program: {cause}")))?;
        bytes.extend([start.to_le_bytes(), LAST_BYTES].as_flattened());
        Ok(bytes)
    }
}

/// The program in `executable`, or None if that is a bare runner.
///
/// # Safety
///
/// As for [`Program::load`].
pub unsafe fn load(
    mut executable: impl Read + Seek,
    perf_map: bool,
) -> Result<Option<Program>, Error> {
    black_box(&RUNNER_MARK);
    let refused = |cause: &dyn std::fmt::Display| {
        Error::Unreadable(format!("cannot run this program: {cause}"))
    };
    if !seek_program(&mut executable).map_err(|cause| refused(&cause))? {
        return Ok(None);
    }
    let _scope = nmt::scope(Category::CompilerRuntime);
    let saved = SavedProgram::read(BufReader::new(executable))?;
    if let Some(cause) = saved.recipe.mismatch() {
        return Err(refused(&cause));
    }
    let (artifact, options) = (saved.artifact()?, saved.recipe.options().perf_map(perf_map));
    Program::new(artifact, options, saved.recipe.processor, Provenance::Executable).map(Some)
}

/// Goes to the start of the program, and tells whether there is one.
fn seek_program(executable: &mut (impl Read + Seek)) -> io::Result<bool> {
    let mut end = [[0; 8]; 2];
    executable.seek(SeekFrom::End(-(size_of_val(&end) as i64)))?;
    executable.read_exact(end.as_flattened_mut())?;
    let [start, last_bytes] = end;
    if last_bytes == LAST_BYTES {
        executable.seek(SeekFrom::Start(u64::from_le_bytes(start)))?;
    }
    Ok(last_bytes == LAST_BYTES)
}
