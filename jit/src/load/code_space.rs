//! Memory for generated code: first writable, then executable, and never both.

use std::io;

use memmap2::{Mmap, MmapMut};

use crate::Error;

/// One range, so that every call is a near one.
pub struct CodeSpace(MmapMut);

impl CodeSpace {
    pub fn new(len: usize) -> Result<Self, Error> {
        MmapMut::map_anon(len).map(Self).map_err(|cause| {
            Error::System(format!("cannot map memory for generated code: {cause}"))
        })
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.0
    }

    /// Makes the code ready for any thread to run.
    pub fn seal(self) -> Result<Mmap, Error> {
        let seal = || {
            // SAFETY: the range is mapped.
            unsafe { icache::clear_cache(self.0.as_ptr().cast(), self.0.len()) }?;
            let code = self.0.make_exec()?;
            icache::pipeline_flush_mt().map(|()| code)
        };
        seal().map_err(|cause| {
            let advice = match cause.kind() {
                io::ErrorKind::PermissionDenied => {
                    "\nthis process is forbidden to, as by systemd's MemoryDenyWriteExecute, \
                     seccomp or SELinux; only the interpreter runs without that"
                }
                _ => "",
            };
            Error::System(format!("cannot make generated code executable: {cause}{advice}"))
        })
    }
}

#[test]
fn a_refused_mapping_is_the_systems_doing() {
    let Err(Error::System(message)) = CodeSpace::new(1 << 62) else { panic!() };
    assert!(message.starts_with("cannot map memory for generated code: "), "{message}");
}
