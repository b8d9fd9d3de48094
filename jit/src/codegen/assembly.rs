//! The listing of machine code.

use std::fmt::{self, Write};

use capstone::arch::{self, BuildsCapstone};
use capstone::{Capstone, CsResult, Insn};

use super::code::RelocationTarget;
use super::{Listing, MachineCode};
use crate::{Error, Target};

impl Listing<'_> {
    /// The disassembly of each reachable function. Offsets count from the function's start.
    pub fn assembly(&self, target: Target) -> Result<String, Error> {
        let disassembler = disassembler(target)
            .map_err(|cause| Error::Fault(format!("no disassembler for {target}: {cause}")))?;
        self.each_function(|out, code, _| {
            writeln!(out, "{}:", code.symbol.name(self.module()))?;
            let mut last = None;
            for inst in disassembler.disasm_all(&code.bytes, 0).map_err(|_| fmt::Error)?.iter() {
                let location = code.location_at(inst.address() as u32);
                self.mark_line(out, location.and_then(|at| code.marks.origin(at)), &mut last)?;
                self.write_instruction(out, code, inst)?;
            }
            Ok(())
        })
    }

    fn write_instruction(&self, out: &mut String, code: &MachineCode, inst: &Insn) -> fmt::Result {
        let start = inst.address() as u32;
        let (mnemonic, operands) = (inst.mnemonic().unwrap_or("?"), inst.op_str().unwrap_or(""));
        let next = code.relocations.partition_point(|relocation| relocation.offset < start);
        let relocation =
            code.relocations.get(next).filter(|r| r.offset < start + inst.len() as u32);
        let operands = match relocation.map(|relocation| relocation.target) {
            None | Some(RelocationTarget::Own(_)) => operands.to_owned(),
            Some(RelocationTarget::Symbol(symbol)) => {
                relocated(operands, &symbol.name(self.module()))
            }
            Some(RelocationTarget::Library(call)) => relocated(operands, &call.to_string()),
        };
        writeln!(out, "{}", format!("{start:>6x}:  {mnemonic} {operands}").trim_end())
    }
}

/// The last operand is the one that the linker fills in.
fn relocated(operands: &str, name: &str) -> String {
    match operands.rsplit_once(", ") {
        Some((others, _)) => format!("{others}, {name}"),
        None => name.to_owned(),
    }
}

fn disassembler(target: Target) -> CsResult<Capstone> {
    let mut disassembler = match target {
        Target::X86_64 => Capstone::new().x86().mode(arch::x86::ArchMode::Mode64).build()?,
        Target::Aarch64 => Capstone::new().arm64().mode(arch::arm64::ArchMode::Arm).build()?,
    };
    // Jump tables and constants lie among the instructions.
    disassembler.set_skipdata(true)?;
    Ok(disassembler)
}
