//! Puts machine code into executable memory, and describes it to the runtime.

mod code_space;
mod perf_map;

use std::sync::Arc;

use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{self as module, Linkage, Module as _, ModuleReloc, ModuleRelocTarget};
use memmap2::Mmap;
use rustc_hash::FxHashMap;
use unbar_runtime::abi::{Adapter, CallSite, Extern, Image};
use unbar_runtime::nmt::{self, Category, ClassCount, Region};

use crate::Error;
use crate::ir::{Origin, Signature, Type};
use crate::lower::{Lowering, MachineCode, RelocationTarget, Symbol};
use code_space::CodeSpace;

/// Covers a function's alignment, or the veneer of a call that is too far for aarch64.
const PADDING: usize = 64;

/// The code space is whole pages, of at most this size.
const LARGEST_PAGE: usize = 64 << 10;

/// A program's code, which is freed when this is dropped.
pub struct Linked {
    pub image: Arc<Image>,
    /// For each of the image's call sites.
    origins: Vec<Origin>,
    _classes: Option<ClassCount>,
    /// Before the memory, so that it is dropped while the pages are still there.
    _region: Region,
    _memory: Mmap,
}

impl Linked {
    pub fn new(lowering: &Lowering, code: &[MachineCode]) -> Result<Self, Error> {
        let size = |code: &MachineCode| code.bytes.len() + PADDING * (1 + code.relocations.len());
        let reserved = code.iter().map(size).sum::<usize>().max(1).next_multiple_of(LARGEST_PAGE);
        let _scope = nmt::scope(Category::Code);
        let mut space = CodeSpace::new(reserved)?;
        let mut builder =
            JITBuilder::with_isa(lowering.isa.clone(), module::default_libcall_names());
        // SAFETY: `define_all` is the last to write, since it drops the module.
        builder.memory_provider(unsafe { space.allocator() });
        for symbol in code.iter().flat_map(|code| &code.imports) {
            if let Some(address) = symbol.host_address() {
                builder.symbol(symbol.name(lowering.module()), address);
            }
        }
        let addresses = define_all(JITModule::new(builder), lowering, code)
            .map_err(|cause| Error::Fault(format!("cannot link generated code: {cause}")))?;
        let memory = space.seal()?;
        let region =
            Region::new(memory.as_ptr() as usize, reserved, Category::Code, "generated code");
        if lowering.options.perf_map {
            let line = |code: &MachineCode| {
                let name = code.symbol.name(lowering.module());
                format!("{:x} {:x} {name}\n", addresses[&code.symbol], code.bytes.len())
            };
            perf_map::append(&code.iter().map(line).collect::<String>())?;
        }

        let _scope = nmt::scope(Category::CompilerRuntime);
        let placed = code.iter().flat_map(|code| {
            let start = addresses[&code.symbol];
            code.call_sites.iter().map(move |(site, origin)| {
                let return_address = start + site.return_address;
                let handler = site.handler.map(|offset| start + offset);
                (CallSite { return_address, handler, ..site.clone() }, *origin)
            })
        });
        let mut placed: Vec<_> = placed.collect();
        placed.sort_by_key(|(site, _)| site.return_address);
        let (call_sites, origins) = placed.into_iter().unzip();
        let image = image(lowering, code, &addresses, call_sites);
        let classes = ClassCount::new(&image.classes);
        Ok(Self {
            image: Arc::new(image),
            origins,
            _classes: classes,
            _region: region,
            _memory: memory,
        })
    }

    pub fn origin_of(&self, return_address: usize) -> Option<Origin> {
        let sites = &self.image.call_sites;
        let index = sites.binary_search_by_key(&return_address, |site| site.return_address).ok()?;
        Some(self.origins[index])
    }
}

type Addresses = FxHashMap<Symbol, usize>;

fn define_all(
    mut jit: JITModule,
    lowering: &Lowering,
    code: &[MachineCode],
) -> Result<Addresses, Box<module::ModuleError>> {
    let mut ids = FxHashMap::default();
    // Cranelift compares signatures only between declarations of one name.
    let signature = jit.make_signature();
    let defined = code.iter().map(|code| (code.symbol, Linkage::Local));
    let imported =
        code.iter().flat_map(|code| &code.imports).map(|&symbol| (symbol, Linkage::Import));
    for (symbol, linkage) in defined.chain(imported) {
        if let std::collections::hash_map::Entry::Vacant(entry) = ids.entry(symbol) {
            let name = symbol.name(lowering.module());
            entry.insert(jit.declare_function(&name, linkage, &signature)?);
        }
    }
    for code in code {
        let id = ids[&code.symbol];
        let relocations = code.relocations.iter().map(|relocation| ModuleReloc {
            offset: relocation.offset,
            kind: relocation.kind,
            addend: relocation.addend,
            name: match relocation.target {
                RelocationTarget::Symbol(symbol) => ids[&symbol].into(),
                RelocationTarget::Library(call) => ModuleRelocTarget::LibCall(call),
                RelocationTarget::Own(offset) => ModuleRelocTarget::FunctionOffset(id, offset),
            },
        });
        let alignment = code.alignment.max(lowering.isa.function_alignment().preferred);
        jit.define_function_bytes(
            id,
            alignment.into(),
            &code.bytes,
            &relocations.collect::<Vec<_>>(),
        )?;
    }
    jit.finalize_definitions()?;
    let address = |symbol| jit.get_finalized_function(ids[&symbol]) as usize;
    Ok(code.iter().map(|code| (code.symbol, address(code.symbol))).collect())
}

fn image(
    lowering: &Lowering,
    code: &[MachineCode],
    addresses: &Addresses,
    call_sites: Vec<CallSite>,
) -> Image {
    let (module, layout) = (lowering.module(), lowering.layout);
    let references =
        |signature: &Signature| signature.params.iter().map(|ty| ty.is_reference()).collect();
    let returns_reference =
        |signature: &Signature| signature.result.is_some_and(Type::is_reference);
    let externs = module.externs.values().map(|declared| Extern {
        references: references(&declared.signature),
        returns_reference: returns_reference(&declared.signature),
    });
    let adapters = lowering.adapters.iter().map(|&id| {
        let signature = &module.functions[id].signature;
        Adapter {
            address: addresses[&Symbol::Adapter(id)],
            references: references(signature),
            returns_reference: returns_reference(signature),
        }
    });
    let address = |id| addresses.get(&Symbol::Function(id)).copied();
    Image {
        classes: nmt::within(Category::Class, || layout.class_infos(module)),
        thread_class: layout.classes.id(Type::THREAD),
        immortals: nmt::within(Category::Module, || layout.immortals.clone()),
        tables: nmt::within(Category::Class, || {
            layout.tables.fill(module, &layout.classes, address)
        }),
        call_sites,
        adapters: adapters.collect(),
        externs: externs.collect(),
        largest_frame: code.iter().map(|code| code.frame_size as usize).max().unwrap_or(0),
        counters: if lowering.options.count { lowering.probes.counters() } else { 0 },
    }
}
