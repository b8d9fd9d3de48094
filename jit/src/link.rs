//! Puts machine code into executable memory, and describes it to the runtime.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{self as module, Linkage, Module as _, ModuleReloc, ModuleRelocTarget};
use rustc_hash::FxHashMap;
use unbar_runtime::abi::{Adapter, CallSite, Image};
use unbar_runtime::nmt::{self, Category, ClassCount, Region};

use crate::Error;
use crate::ir::{Origin, Signature, Type};
use crate::lower::{Lowering, MachineCode, RelocationTarget, Symbol};

/// Covers a function's alignment, or the veneer of a call that is too far for aarch64.
const PADDING: usize = 64;

/// The arena grows by whole pages, of at most this size.
const LARGEST_PAGE: usize = 64 << 10;

/// A program's code, which is freed when this is dropped.
pub struct Linked {
    pub image: Arc<Image>,
    /// For each of the image's call sites.
    origins: Vec<Origin>,
    _classes: Option<ClassCount>,
    /// Before the memory, so that it is dropped while the pages are still there.
    _region: Option<Region>,
    _memory: CodeMemory,
}

impl Linked {
    pub fn new(lowering: &Lowering, code: &[MachineCode]) -> Result<Self, Error> {
        let refused = |cause: &dyn std::fmt::Display| {
            Error::System(format!("cannot map memory for generated code: {cause}"))
        };
        // One range, so that every call is a near one.
        let size = |code: &MachineCode| code.bytes.len() + PADDING * (1 + code.relocations.len());
        let reserved = 2 * (code.iter().map(size).sum::<usize>() + LARGEST_PAGE);
        let reserved = reserved.next_multiple_of(LARGEST_PAGE);
        let _scope = nmt::scope(Category::Code);
        let arena = ArenaMemoryProvider::new_with_size(reserved);
        let mut builder =
            JITBuilder::with_isa(lowering.isa.clone(), module::default_libcall_names());
        builder.memory_provider(Box::new(arena.map_err(|cause| refused(&cause))?));
        for symbol in code.iter().flat_map(|code| &code.imports) {
            if let Some(address) = symbol.host_address() {
                builder.symbol(symbol.name(lowering.module()), address);
            }
        }
        let mut jit = JITModule::new(builder);
        let addresses = define_all(&mut jit, lowering, code);
        let memory = CodeMemory(Mutex::new(Some(jit)));
        let addresses = addresses.map_err(|cause| refused(&cause))?;
        // The arena hands out its first byte first.
        let start = addresses.values().min();
        let region =
            start.map(|&start| Region::new(start, reserved, Category::Code, "generated code"));
        if lowering.options.perf_map {
            write_perf_map(lowering, code, &addresses)
                .map_err(|cause| Error::System(format!("cannot write the perf map: {cause}")))?;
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

/// Behind a mutex only because a `JITModule` is not `Sync`.
struct CodeMemory(Mutex<Option<JITModule>>);

impl Drop for CodeMemory {
    fn drop(&mut self) {
        if let Some(jit) = self.0.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            // SAFETY: each VM holds its program until its runtime, and so each thread, has ended.
            unsafe { jit.free_memory() }
        }
    }
}

type Addresses = FxHashMap<Symbol, usize>;

fn define_all(
    jit: &mut JITModule,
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
    let adapters = lowering.adapters.iter().map(|&id| {
        let signature = &module.functions[id].signature;
        Adapter {
            address: addresses[&Symbol::Adapter(id)],
            references: references(signature),
            returns_reference: signature.result.is_some_and(Type::is_reference),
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
        externs: module.externs.values().map(|declared| references(&declared.signature)).collect(),
        largest_frame: code.iter().map(|code| code.frame_size as usize).max().unwrap_or(0),
        counters: if lowering.options.count { lowering.probes.counters() } else { 0 },
    }
}

/// `perf` looks for this file, by this path, when it meets an address in anonymous memory.
fn write_perf_map(
    lowering: &Lowering,
    code: &[MachineCode],
    addresses: &Addresses,
) -> io::Result<()> {
    let line = |code: &MachineCode| {
        let name = code.symbol.name(lowering.module());
        format!("{:x} {:x} {name}\n", addresses[&code.symbol], code.bytes.len())
    };
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let mut file = OpenOptions::new().create(true).append(true).open(path)?;
    // One write, so that programs that are compiled at the same time do not mix their lines.
    file.write_all(code.iter().map(line).collect::<String>().as_bytes())
}
