//! Joins compiled functions into code that can be loaded, after any that is loaded already.

use std::collections::BTreeSet;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::LibCall;
use rustc_hash::FxHashMap;
use unbar_runtime::abi::{Adapter, CallSite};
use unbar_runtime::nmt::{self, Category};

use super::code::Relocation;
use super::describe::{self, LineWriter};
use super::{Lowering, MachineCode, RelocationTarget, Symbol, Workspace, first_calls};
use crate::Error;
use crate::artifact::{Artifact, Code, Description, Import, Math, MathFunction};
use crate::ir::{FuncId, Module, Type};

/// Where each symbol starts.
type Offsets = FxHashMap<Symbol, usize>;

/// What later code needs to know of a program's code so far.
#[derive(Default)]
pub struct Linker {
    end: usize,
    helpers: Offsets,
}

/// Where some code is to go.
pub struct Placed {
    end: usize,
    /// The offsets of its own symbols, and of the earlier helpers.
    offsets: Offsets,
    pub largest_frame: usize,
}

impl Placed {
    pub fn function(&self, id: FuncId) -> usize {
        self.offsets[&Symbol::Function(id)]
    }

    /// Where another module's call of it goes. `None` if it was not compiled.
    pub fn entrance(&self, id: FuncId) -> Option<usize> {
        self.find(Symbol::Forward(id)).or_else(|| self.find(Symbol::Function(id)))
    }

    pub(super) fn find(&self, symbol: Symbol) -> Option<usize> {
        self.offsets.get(&symbol).copied()
    }
}

impl Linker {
    /// Notes that the code has been loaded.
    pub fn extend(&mut self, placed: &Placed) {
        self.end = placed.end;
        self.helpers.extend(placed.offsets.iter().filter(|(symbol, _)| symbol.is_helper()));
    }
}

impl Lowering<'_> {
    /// A program that starts with these functions, and the words of its tables that lead to each
    /// function. `source` is the module before the passes.
    pub fn artifact(
        &self,
        linker: &mut Linker,
        source: &Module,
        file_name: &str,
    ) -> Result<(Artifact, Vec<(FuncId, u32)>), Error> {
        let (mut functions, shared) = (self.compile_with_adapters()?, source.shared_functions());
        if self.layout.tables.tier_words().is_some() {
            let mut workspace = Workspace::default();
            for &id in &shared {
                functions.push(self.compile(Symbol::Forward(id), &mut workspace)?);
            }
            functions.push(first_calls::code(self.target, source.functions.len()));
        }
        let (code, placed) = self.link(functions, linker)?;
        linker.extend(&placed);

        let _scope = nmt::scope(Category::CompilerRuntime);
        let offset = |id| {
            let uncompiled = || Some(placed.find(Symbol::Uncompiled)? + first_calls::offset(id));
            placed.find(Symbol::Function(id)).or_else(uncompiled)
        };
        let fill = || self.layout.tables.fill(self.module, &self.layout.classes, offset);
        let (tables, words) = nmt::within(Category::Class, fill);
        let image = describe::image(self, &placed, tables);
        let _scope = nmt::scope(Category::Symbol);
        let address_words = words.iter().map(|&(_, word)| word).collect();
        let mut declarations = describe::declarations(self, source, file_name);
        declarations
            .shared_functions
            .extend(shared.iter().filter_map(|&id| Some((id, placed.entrance(id)?))));
        Ok((Artifact { code, image, address_words, declarations }, words))
    }

    /// A later module, which shares no helper with any other code, and its adapters.
    pub fn self_contained(&self) -> Result<(Code, Placed, Vec<Adapter>), Error> {
        let (code, placed) = self.link(self.compile_with_adapters()?, &Linker::default())?;
        let adapters = describe::adapters(self, &placed);
        Ok((code, placed, adapters))
    }

    fn compile_with_adapters(&self) -> Result<Vec<MachineCode>, Error> {
        let (mut functions, mut workspace) = (self.compile_functions()?, Workspace::default());
        for &id in &self.adapters {
            functions.push(self.compile(Symbol::Adapter(id), &mut workspace)?);
        }
        Ok(functions)
    }

    /// It adds the helpers that `functions` call and the program lacks.
    pub fn link(
        &self,
        mut functions: Vec<MachineCode>,
        linker: &Linker,
    ) -> Result<(Code, Placed), Error> {
        let called = functions.iter().flat_map(MachineCode::callees);
        let lacking: BTreeSet<_> =
            called.filter(|it| it.is_helper() && !linker.helpers.contains_key(it)).collect();
        for symbol in lacking {
            functions.push(self.compile(symbol, &mut Workspace::default())?);
        }
        let (mut bytes, placed) = self.concatenate(&functions, linker)?;

        let _scope = nmt::scope(Category::CompilerRuntime);
        let mut lines = LineWriter::new(self.module);
        let (mut imports, mut call_sites, mut call_frames) = (Vec::new(), Vec::new(), Vec::new());
        for function in &functions {
            let start = placed.offsets[&function.symbol];
            for relocation in &function.relocations {
                let index = start - linker.end + relocation.offset as usize;
                let import = resolve(&mut bytes[index..], start, relocation, &placed.offsets)?;
                imports.extend(import.map(|import| (index as u32, import)));
            }
            for (site, origin) in &function.call_sites {
                let return_address = start + site.return_address;
                let handler = site.handler.map(|offset| start + offset);
                call_sites.push(CallSite { return_address, handler, ..site.clone() });
                call_frames.push((return_address as u32, lines.frame(*origin)));
            }
        }
        let allocations = describe::allocations(self, &mut lines);

        let _scope = nmt::scope(Category::Symbol);
        let symbols = functions.iter().map(|function| {
            let start = placed.offsets[&function.symbol] as u32;
            (start..start + function.bytes.len() as u32, function.symbol.name(self.module))
        });
        let description = Description {
            range: linker.end..placed.end,
            imports,
            symbols: symbols.collect(),
            lines: lines.finish(),
            call_frames,
            allocations,
        };
        Ok((Code { bytes, call_sites, description }, placed))
    }

    fn concatenate(
        &self,
        functions: &[MachineCode],
        linker: &Linker,
    ) -> Result<(Vec<u8>, Placed), Error> {
        let (mut bytes, mut offsets) = (Vec::new(), linker.helpers.clone());
        for function in functions {
            let alignment = function.alignment.max(self.isa.function_alignment().preferred);
            let start = (linker.end + bytes.len()).next_multiple_of(alignment as usize);
            bytes.resize(start - linker.end, 0);
            offsets.insert(function.symbol, start);
            bytes.extend(&function.bytes);
        }
        let (end, reach) = (linker.end + bytes.len(), self.target.reach());
        if end >= reach {
            let limit = reach >> 20;
            return Err(Error::Unsupported(format!("the machine code exceeds {limit} MiB")));
        }
        let largest_frame = functions.iter().map(|it| it.frame_size as usize).max().unwrap_or(0);
        Ok((bytes, Placed { end, offsets, largest_frame }))
    }
}

/// Fills in a reference to other generated code, at the start of `bytes`, or else gives what is left
/// to the loader. The relocation is one of the function at `start`.
fn resolve(
    bytes: &mut [u8],
    start: usize,
    &Relocation { offset, kind, addend, target }: &Relocation,
    offsets: &Offsets,
) -> Result<Option<Import>, Error> {
    let unknown = || Error::Fault(format!("cannot link a relocation {kind} to {target:?}"));
    let destination = match target {
        RelocationTarget::Own(offset) => Ok(start + offset as usize),
        RelocationTarget::Symbol(symbol) => {
            symbol.import().map_or_else(|| Ok(offsets[&symbol]), Err)
        }
        RelocationTarget::Library(call) => Err(Import::Math(stand_in(call).ok_or_else(unknown)?)),
    };
    let distance = destination.map(|to| to as i64 + addend - (start + offset as usize) as i64);
    let word: &mut [u8; 4] = bytes.first_chunk_mut().ok_or_else(unknown)?;
    match (kind, distance) {
        (Reloc::Abs8, Err(import)) if addend == 0 => return Ok(Some(import)),
        (Reloc::X86CallPCRel4 | Reloc::X86PCRel4, Ok(bytes)) => {
            *word = (bytes as i32).to_le_bytes()
        }
        (Reloc::Arm64Call, Ok(bytes)) => {
            // `b` and `bl` count instructions, in their low 26 bits.
            let instructions = (bytes / 4) as u32 & ((1 << 26) - 1);
            *word = (u32::from_le_bytes(*word) | instructions).to_le_bytes();
        }
        _ => return Err(unknown()),
    }
    Ok(None)
}

fn stand_in(call: LibCall) -> Option<Math> {
    let (function, ty) = match call {
        LibCall::FloorF32 => (MathFunction::Floor, Type::F32),
        LibCall::FloorF64 => (MathFunction::Floor, Type::F64),
        LibCall::CeilF32 => (MathFunction::Ceil, Type::F32),
        LibCall::CeilF64 => (MathFunction::Ceil, Type::F64),
        LibCall::TruncF32 => (MathFunction::Trunc, Type::F32),
        LibCall::TruncF64 => (MathFunction::Trunc, Type::F64),
        LibCall::NearestF32 => (MathFunction::Nearest, Type::F32),
        LibCall::NearestF64 => (MathFunction::Nearest, Type::F64),
        LibCall::FmaF32 => (MathFunction::Fma, Type::F32),
        LibCall::FmaF64 => (MathFunction::Fma, Type::F64),
        _ => return None,
    };
    Some(Math { function, ty })
}
