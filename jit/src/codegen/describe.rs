//! Copies into an artifact what a run needs to know of the IR.

use cranelift_entity::EntityRef;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use unbar_runtime::abi::{Adapter, BuiltIn, CallSites, Extern, Image};
use unbar_runtime::nmt::{self, Category};

use super::link::Placed;
use super::{Lowering, Symbol};
use crate::artifact::{
    Allocation, BacktraceFrame, Declarations, EntryPoint, Field, FrameId, Lines,
};
use crate::codegen::probes::ProbeKind;
use crate::ir::{Module, Origin, Placement, Signature, Static, Type};
use crate::opt::analysis::host_has_access;

/// Stacks are made before any later module is known. They allow for frames of so many bytes.
const LATER_FRAME: usize = 128 << 10;

/// Gathers the frames that are asked for, each once.
pub struct LineWriter<'m> {
    module: &'m Module,
    frames: Vec<BacktraceFrame>,
    ids: FxHashMap<Origin, FrameId>,
    files: IndexSet<&'m str, FxBuildHasher>,
}

impl<'m> LineWriter<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, frames: Vec::new(), ids: FxHashMap::default(), files: IndexSet::default() }
    }

    pub fn frame(&mut self, origin: Origin) -> FrameId {
        let (mut unknown, mut caller) = (Vec::new(), None);
        for origin in self.module.shown_origins(origin) {
            caller = self.ids.get(&origin).copied();
            if caller.is_some() {
                break;
            }
            unknown.push(origin);
        }
        let add = |caller, origin| Some(self.add(origin, caller));
        unknown.into_iter().rfold(caller, add).expect("an origin has a frame of its own")
    }

    fn add(&mut self, origin: Origin, caller: Option<FrameId>) -> FrameId {
        let (site, id) = (&self.module.sites[origin.site], FrameId::new(self.frames.len()));
        let position =
            site.position.as_ref().map(|at| (self.files.insert_full(&at.file).0 as u32, at.line));
        self.frames.push(BacktraceFrame {
            function: site.function,
            line: site.line,
            position,
            caller,
        });
        self.ids.insert(origin, id);
        id
    }

    pub fn finish(self) -> Lines {
        let files = self.files.into_iter().map(String::from).collect();
        Lines { files, frames: self.frames }
    }
}

pub fn allocations(lowering: &Lowering, lines: &mut LineWriter) -> Vec<Allocation> {
    let (mut allocations, mut head) = (Vec::new(), 0);
    for (probe, found) in (lowering.first_probe as u32..).zip(&lowering.probes.list) {
        if let ProbeKind::Allocation(ty, placement) = found.kind
            && placement != Placement::Stack
        {
            head = if placement == Placement::Folded { head } else { probe };
            let size = lowering.layout.objects.of(ty, found.constant_length).unwrap_or(0);
            let site = found.origin.site;
            allocations.push(Allocation {
                probe,
                head,
                site,
                frame: lines.frame(found.origin),
                ty,
                size,
            });
        }
    }
    allocations
}

fn references(signature: &Signature) -> Box<[bool]> {
    signature.params.iter().map(|ty| ty.is_reference()).collect()
}

fn returns_reference(signature: &Signature) -> bool {
    signature.result.is_some_and(Type::is_reference)
}

pub fn adapters(lowering: &Lowering, placed: &Placed) -> Vec<Adapter> {
    let adapters = lowering.adapters.iter().map(|&id| {
        let signature = &lowering.module.functions[id].signature;
        Adapter {
            address: placed.find(Symbol::Adapter(id)).expect("a module starts with its adapters"),
            references: references(signature),
            returns_reference: returns_reference(signature),
        }
    });
    adapters.collect()
}

pub fn image(lowering: &Lowering, placed: &Placed, tables: Vec<u64>) -> Image {
    let (module, layout) = (lowering.module, &lowering.layout);
    let externs = module.externs.values().map(|declared| Extern {
        references: references(&declared.signature),
        returns_reference: returns_reference(&declared.signature),
    });
    let mut blocks = module.functions.values().flat_map(|function| function.blocks.values());
    Image {
        classes: nmt::within(Category::Class, || layout.class_infos(module)),
        built_in: BuiltIn::ALL.map(|class| layout.classes.id(Type::built_in(class))),
        catches_traps: module.shares_vm
            || blocks.any(|block| block.terminator.exit.catches_traps()),
        immortals: nmt::within(Category::Module, || layout.immortals(module)),
        tables: tables.into(),
        call_sites: CallSites::default(),
        adapters: adapters(lowering, placed),
        externs: externs.collect(),
        largest_frame: placed.largest_frame.max(if module.shares_vm { LATER_FRAME } else { 0 }),
        extra_stack: 0,
        counters: if lowering.options.count { lowering.probes.counters() } else { 0 },
        is_threaded: lowering.effects.threaded(),
        has_barriers: !lowering.options.without_barriers,
        rows: module.shares_vm.then(|| layout.rows.changes(|id| placed.entrance(id))),
    }
}

pub fn declarations(lowering: &Lowering, source: &Module, file_name: &str) -> Declarations {
    let layout = &lowering.layout;
    let fields = source.fields.keys().map(|id| Field::of_instance(source, &layout.objects, id));
    let statics = source.statics.iter().map(|(id, Static { name, exported, .. })| {
        (name.clone(), (Field::of_static(source, &layout.objects, id), *exported))
    });
    let entry_points = source.entry_points().map(|id| {
        let adapter = lowering.adapter_number(id);
        (source.functions[id].name.clone(), (EntryPoint::of(source, id), adapter))
    });
    Declarations {
        file_name: file_name.into(),
        functions: source.functions.values().map(|function| function.name.clone()).collect(),
        classes: source.classes.clone(),
        fields: fields.collect(),
        statics: statics.collect(),
        numbered_types: layout.classes.types().map(|(_, ty)| Some(ty)).chain([None]).collect(),
        types_by_name: Default::default(),
        shared_functions: Vec::new(),
        entry_points: entry_points.collect(),
        externs: source.externs.values().cloned().collect(),
        host_has_access: host_has_access(source),
        reads_arguments: source.reads_arguments(),
    }
}
