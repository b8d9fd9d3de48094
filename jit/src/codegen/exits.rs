//! Turns Cranelift's conditional traps into calls.
//!
//! A check as a branch to a cold call takes two more blocks, and blocks are most of what Cranelift
//! spends its time on. Its conditional trap takes none, but jumps to an illegal instruction, which
//! would need a signal handler. So each of those is replaced by a call of a stub that never returns.
//! The return address then gives the backtrace, as that of any call does.

use std::ops::Range;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{SourceLoc, TrapCode};
use rustc_hash::FxHashMap;

use super::code::{Relocation, RelocationTarget};
use super::{MachineCode, Symbol};
use crate::Target;

/// What every check is lowered to. Its source location says which stub it is for.
pub const CHECK_FAILED: TrapCode = TrapCode::unwrap_user(2);

const UD2_BYTES: u32 = 2;
const CALL: [u8; 5] = [0xe8, 0, 0, 0, 0];
/// A conditional jump: `0f 8x`, and a displacement from its end.
const JCC_BYTES: usize = 6;
const BL: [u8; 4] = 0x9400_0000_u32.to_le_bytes();

/// The illegal instruction that one check jumps to.
pub struct FailedCheck {
    pub offset: u32,
    pub location: SourceLoc,
    pub stub: Symbol,
}

impl MachineCode {
    /// Gives the return address of each new call. `None` if the code is not as Cranelift is known to
    /// emit it.
    pub(super) fn call_stubs(
        &mut self,
        checks: &[FailedCheck],
        target: Target,
    ) -> Option<Vec<u32>> {
        let return_addresses = match target {
            Target::X86_64 => self.append_calls(checks)?,
            Target::Aarch64 => checks.iter().map(|check| self.replace_by_call(check)).collect(),
        };
        self.relocations.sort_by_key(|relocation| relocation.offset);
        Some(return_addresses)
    }

    fn replace_by_call(&mut self, &FailedCheck { offset, stub, .. }: &FailedCheck) -> u32 {
        self.bytes[offset as usize..][..BL.len()].copy_from_slice(&BL);
        let target = RelocationTarget::Symbol(stub);
        self.relocations.push(Relocation { offset, kind: Reloc::Arm64Call, addend: 0, target });
        offset + BL.len() as u32
    }

    /// A call is longer than `ud2`, so it goes at the end, and the check's jump is sent there.
    fn append_calls(&mut self, checks: &[FailedCheck]) -> Option<Vec<u32>> {
        // A check's own code comes before its `ud2`, which has the same location.
        let mut ranges = FxHashMap::default();
        for (range, location) in self.locations.iter().rev() {
            if self.marks.stub(*location).is_some() {
                ranges.insert(*location, range.clone());
            }
        }
        let jumps =
            checks.iter().map(|check| self.jumps_to(check.offset, ranges.get(&check.location)?));
        let jumps: Vec<_> = jumps.collect::<Option<_>>()?;
        for check in checks.iter().rev() {
            if check.offset + UD2_BYTES == self.bytes.len() as u32 {
                self.bytes.truncate(check.offset as usize);
                self.locations.pop();
            }
        }
        Some(
            checks.iter().zip(jumps).map(|(check, jumps)| self.append_call(check, jumps)).collect(),
        )
    }

    /// Where the jumps end. There is one, or a pair for a comparison of floats. Any other number would
    /// mean that the bytes of some operand look like such a jump.
    fn jumps_to(&self, destination: u32, within: &Range<u32>) -> Option<[u32; 2]> {
        let code = &self.bytes[within.start as usize..within.end as usize];
        let windows = code.array_windows::<JCC_BYTES>().zip(within.start + JCC_BYTES as u32..);
        let mut ends = windows.filter_map(|(bytes, end)| match *bytes {
            [0x0f, 0x80..=0x8f, ref displacement @ ..] => {
                (end.wrapping_add(u32::from_le_bytes(*displacement)) == destination).then_some(end)
            }
            _ => None,
        });
        match [ends.next(), ends.next(), ends.next()] {
            [Some(only), None, None] => Some([only; 2]),
            [Some(first), Some(second), None] if second == first + JCC_BYTES as u32 => {
                Some([first, second])
            }
            _ => None,
        }
    }

    fn append_call(&mut self, check: &FailedCheck, jump_ends: [u32; 2]) -> u32 {
        let start = self.bytes.len() as u32;
        for end in jump_ends {
            let displacement = self.bytes[..end as usize].last_chunk_mut();
            *displacement.expect("a jump ends there") = (start - end).to_le_bytes();
        }
        self.bytes.extend(CALL);
        let end = self.bytes.len() as u32;
        let (kind, target) = (Reloc::X86CallPCRel4, RelocationTarget::Symbol(check.stub));
        self.relocations.push(Relocation { offset: start + 1, kind, addend: -4, target });
        self.locations.push((start..end, check.location));
        end
    }
}
