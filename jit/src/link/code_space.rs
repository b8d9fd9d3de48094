//! Memory for generated code: first writable, then executable, and never both.
//!
//! Cranelift's own providers of memory panic when the system refuses a change of protection.

use std::io;
use std::ops::Range;

use cranelift_jit::{BranchProtection, JITMemoryKind, JITMemoryProvider};
use cranelift_module::ModuleResult;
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

    /// # Safety
    ///
    /// Nothing may be written to what it hands out once this space is sealed or dropped.
    pub unsafe fn allocator(&mut self) -> Box<dyn JITMemoryProvider + Send> {
        let start = self.0.as_mut_ptr() as usize;
        Box::new(Allocator { free: start..start + self.0.len() })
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

/// Hands a [`CodeSpace`] out from its start.
struct Allocator {
    free: Range<usize>,
}

impl JITMemoryProvider for Allocator {
    fn allocate(&mut self, size: usize, align: u64, kind: JITMemoryKind) -> io::Result<*mut u8> {
        let start = self.free.start.next_multiple_of(align as usize);
        if !matches!(kind, JITMemoryKind::Executable) || start + size > self.free.end {
            return Err(io::Error::other("the code space has no room for this"));
        }
        self.free.start = start + size;
        Ok(start as *mut u8)
    }

    // These two are the space's own work, in `drop` and `seal`.
    unsafe fn free_memory(&mut self) {}

    fn finalize(&mut self, _: BranchProtection) -> ModuleResult<()> {
        Ok(())
    }
}

#[test]
fn a_refused_mapping_is_the_systems_doing() {
    let Err(Error::System(message)) = CodeSpace::new(1 << 62) else { panic!() };
    assert!(message.starts_with("cannot map memory for generated code: "), "{message}");
}
