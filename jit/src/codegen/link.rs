//! Joins the compiled functions into an artifact.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::LibCall;
use rustc_hash::FxHashMap;
use unbar_runtime::abi::{Adapter, CallSite, Extern, Image};
use unbar_runtime::nmt::{self, Category};

use super::code::Relocation;
use super::describe::{self, LineWriter};
use super::{Lowering, MachineCode, RelocationTarget, Symbol};
use crate::Error;
use crate::artifact::{Artifact, Import, Math, MathFunction, Metadata};
use crate::ir::{Module, Signature, Type};

/// Where each symbol starts.
type Offsets = FxHashMap<Symbol, usize>;

impl Lowering<'_> {
    /// `source` is the module before the passes.
    pub fn artifact(&self, source: &Module, file_name: &str) -> Result<Artifact, Error> {
        let functions = self.compile_all()?;
        let (mut code, offsets) = self.concatenate(&functions)?;

        let _scope = nmt::scope(Category::CompilerRuntime);
        let mut lines = LineWriter::new(self.module());
        let (mut imports, mut call_sites, mut call_frames) = (Vec::new(), Vec::new(), Vec::new());
        for function in &functions {
            let start = offsets[&function.symbol];
            for relocation in &function.relocations {
                imports.extend(resolve(&mut code, start, relocation, &offsets)?);
            }
            for (site, origin) in &function.call_sites {
                let return_address = start + site.return_address;
                let handler = site.handler.map(|offset| start + offset);
                call_sites.push(CallSite { return_address, handler, ..site.clone() });
                call_frames.push(lines.frame(*origin));
            }
        }
        let largest_frame = functions.iter().map(|it| it.frame_size as usize).max().unwrap_or(0);
        let (image, method_words) = self.image(&offsets, call_sites, largest_frame);
        let allocations = describe::allocations(self, &mut lines);

        let _scope = nmt::scope(Category::Symbol);
        let symbols = functions.iter().map(|function| {
            let start = offsets[&function.symbol] as u32;
            (start..start + function.bytes.len() as u32, function.symbol.name(self.module()))
        });
        let metadata = Metadata {
            imports,
            method_words,
            symbols: symbols.collect(),
            lines: lines.finish(),
            call_frames,
            allocations,
            declarations: describe::declarations(self, source, file_name),
        };
        Ok(Artifact { code, image, metadata })
    }

    fn concatenate(&self, functions: &[MachineCode]) -> Result<(Vec<u8>, Offsets), Error> {
        let (mut code, mut offsets) = (Vec::new(), Offsets::default());
        for function in functions {
            let alignment = function.alignment.max(self.isa.function_alignment().preferred);
            code.resize(code.len().next_multiple_of(alignment as usize), 0);
            offsets.insert(function.symbol, code.len());
            code.extend(&function.bytes);
        }
        // Every call is a near one.
        let reach: usize = match self.processor.target {
            crate::Target::X86_64 => 2 << 30,
            crate::Target::Aarch64 => 128 << 20,
        };
        if code.len() >= reach {
            return Err(Error::Unsupported(format!(
                "the machine code exceeds {} MiB",
                reach >> 20
            )));
        }
        Ok((code, offsets))
    }

    /// Also gives the words of the tables that are offsets into the code.
    fn image(
        &self,
        offsets: &Offsets,
        call_sites: Vec<CallSite>,
        largest_frame: usize,
    ) -> (Image, Vec<u32>) {
        let (module, layout) = (self.module(), self.layout);
        let references =
            |signature: &Signature| signature.params.iter().map(|ty| ty.is_reference()).collect();
        let returns_reference =
            |signature: &Signature| signature.result.is_some_and(Type::is_reference);
        let externs = module.externs.values().map(|declared| Extern {
            references: references(&declared.signature),
            returns_reference: returns_reference(&declared.signature),
        });
        let adapters = self.adapters.iter().map(|&id| {
            let signature = &module.functions[id].signature;
            Adapter {
                address: offsets[&Symbol::Adapter(id)],
                references: references(signature),
                returns_reference: returns_reference(signature),
            }
        });
        let offset = |id| offsets.get(&Symbol::Function(id)).copied();
        let (tables, method_words) =
            nmt::within(Category::Class, || layout.tables.fill(module, &layout.classes, offset));
        let image = Image {
            classes: nmt::within(Category::Class, || layout.class_infos(module)),
            thread_class: layout.classes.id(Type::THREAD),
            immortals: nmt::within(Category::Module, || layout.immortals.clone()),
            tables,
            call_sites,
            adapters: adapters.collect(),
            externs: externs.collect(),
            largest_frame,
            counters: if self.options.count { self.probes.counters() } else { 0 },
        };
        (image, method_words)
    }
}

/// Fills in a reference to other generated code, or else gives what is left to the loader. The
/// relocation is one of the function at `start`.
fn resolve(
    code: &mut [u8],
    start: usize,
    &Relocation { offset, kind, addend, target }: &Relocation,
    offsets: &Offsets,
) -> Result<Option<(u32, Import)>, Error> {
    let at = start + offset as usize;
    let unknown = || Error::Fault(format!("cannot link a relocation {kind} to {target:?}"));
    let destination = match target {
        RelocationTarget::Own(offset) => Ok(start + offset as usize),
        RelocationTarget::Symbol(symbol) => {
            symbol.import().map_or_else(|| Ok(offsets[&symbol]), Err)
        }
        RelocationTarget::Library(call) => Err(Import::Math(stand_in(call).ok_or_else(unknown)?)),
    };
    let distance = destination.map(|to| to as i64 + addend - at as i64);
    let word: &mut [u8; 4] = code[at..].first_chunk_mut().ok_or_else(unknown)?;
    match (kind, distance) {
        (Reloc::Abs8, Err(import)) if addend == 0 => return Ok(Some((at as u32, import))),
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
        _ => return None,
    };
    Some(Math { function, ty })
}
