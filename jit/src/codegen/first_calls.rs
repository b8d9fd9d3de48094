//! Where each function's callers are sent until it has code: a few bytes that give the runtime its
//! number. Cranelift would take longer over them than over all the code that a short run needs.

use cranelift_codegen::binemit::Reloc;
use cranelift_entity::EntityRef;

use super::code::{Relocation, RelocationTarget};
use super::{MachineCode, Symbol};
use crate::Target;
use crate::ir::FuncId;

/// The jump to the runtime, and its address, come first. Each function's bytes jump to that.
const SHARED_BYTES: usize = 16;
const ADDRESS_OFFSET: u32 = 8;
const BYTES_PER_FUNCTION: usize = 12;

/// Where the function's bytes are, from the start of [`code`].
pub fn offset(function: FuncId) -> usize {
    SHARED_BYTES + function.index() * BYTES_PER_FUNCTION
}

pub fn code(target: Target, functions: usize) -> MachineCode {
    let mut bytes = match target {
        // jmp [rip + 2]; ud2
        Target::X86_64 => vec![0xff, 0x25, 2, 0, 0, 0, 0x0f, 0x0b],
        // ldr x16, 8; br x16
        Target::Aarch64 => [0x5800_0050, 0xd61f_0200].map(u32::to_le_bytes).concat(),
    };
    bytes.resize(SHARED_BYTES, 0);
    for number in 0..functions as u32 {
        let back = |from: usize| (from as u32).wrapping_neg();
        match target {
            Target::X86_64 => {
                // mov eax, number; jmp 0; ud2
                let jump = back(bytes.len() + 10).to_le_bytes();
                bytes.extend(
                    [&[0xb8][..], &number.to_le_bytes(), &[0xe9], &jump, &[0x0f, 0x0b]].concat(),
                );
            }
            Target::Aarch64 => {
                // movz w17, low; movk w17, high, lsl 16; b 0
                let jump = 0x1400_0000 | back(bytes.len() + 8) >> 2 & 0x03ff_ffff;
                let [low, high] = [number & 0xffff, number >> 16].map(|half| half << 5);
                let words = [0x5280_0011 | low, 0x72a0_0011 | high, jump];
                bytes.extend(words.map(u32::to_le_bytes).as_flattened());
            }
        }
    }
    let target = RelocationTarget::Symbol(Symbol::FirstCall);
    let address = Relocation { offset: ADDRESS_OFFSET, kind: Reloc::Abs8, addend: 0, target };
    MachineCode::of_bytes(Symbol::Uncompiled, bytes, vec![address])
}
