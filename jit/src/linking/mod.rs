//! Compiles a later module for one VM, against all that is there already.
//!
//! Such a module is compiled whole and at once. Whatever it is given (numbers, rows, places for
//! statics and strings) is appended to what the VM has. So refusing it is only cutting those lists back.

mod immortals;

use cranelift_entity::EntityRef;
use unbar_runtime::Lease;
use unbar_runtime::abi::{self, AddedCode, Addition};
use unbar_runtime::nmt::{self, Category, ClassCount};

use crate::artifact::{Code, Processor};
use crate::codegen::layout::{Classes, LaterLinks, Layout, Rows, Tables};
use crate::codegen::probes::Probes;
use crate::codegen::{Backend, Lowering, Placed};
use crate::ir::library::LibrarySize;
use crate::ir::{Library, LibraryIds, Module, ObjectSizes, Type};
use crate::load::{AddedSpaces, Loaded};
use crate::opt::{Unit, passes};
use crate::{CompileMode, CompileOptions, Error, PassSet};
use immortals::{Immortals, ImmortalsSize};

/// The numbers of later modules' allocations. A program's own stay below them.
const PROBES: std::ops::Range<usize> = 1 << 30..1 << 31;

/// All that one VM's modules have been given.
pub struct Loader {
    library: Library,
    classes: Classes,
    rows: Rows,
    immortals: Immortals,
    /// The address of each function, by the library's id. Only a shared function's means anything.
    addresses: Vec<usize>,
    /// How much of the tables above belongs to modules that were accepted.
    accepted: LoaderSize,
    next_adapter: usize,
    next_probe: usize,
    largest_frame: usize,
    options: CompileOptions,
    processor: Processor,
    pub spaces: AddedSpaces,
    _class_counts: Vec<ClassCount>,
}

#[derive(Clone, Copy)]
struct LoaderSize {
    library: LibrarySize,
    classes: u32,
    rows: usize,
    immortals: ImmortalsSize,
}

/// A module that is in the VM, with what the host is to know of it.
pub struct Linked {
    pub module: Module,
    pub ids: LibraryIds,
    pub backend: Backend,
    pub lease: Lease,
    /// The library's type for each number that it added.
    pub new_types: Vec<(abi::ClassId, Type)>,
    pub new_strings: Vec<Box<[u8]>>,
}

impl Loader {
    /// `first` was compiled to `loaded`. Its layout is made again, as it was then.
    pub fn new(first: &Module, loaded: &Loaded, options: &CompileOptions) -> Result<Self, Error> {
        let _scope = nmt::scope(Category::Symbol);
        let library = Library::of_first(first, &loaded.declarations.file_name);
        let classes = Classes::new(first)?;
        let (rows, _) = Rows::new(first, &classes)?;
        let (immortals, mut addresses) = (Immortals::new(first), vec![0; first.functions.len()]);
        for &(id, offset) in &loaded.declarations.shared_functions {
            addresses[id.index()] = loaded.start() + offset;
        }
        let optimizes = options.compile != CompileMode::Baseline || options.tier_stress.is_some();
        let passes = if optimizes { options.passes } else { PassSet::none() };
        Ok(Self {
            accepted: LoaderSize {
                library: library.size(),
                classes: classes.count(),
                rows: rows.len(),
                immortals: immortals.size(),
            },
            library,
            classes,
            rows,
            immortals,
            addresses,
            next_adapter: loaded.image.adapters.len(),
            next_probe: PROBES.start,
            largest_frame: loaded.image.largest_frame,
            options: options.clone().passes(passes).count(false).profile(None),
            processor: Processor::host(),
            spaces: AddedSpaces::default(),
            _class_counts: Vec::new(),
        })
    }

    pub fn library(&self) -> &Library {
        &self.library
    }

    /// `resolve` gives the module, and `install` gives it to the runtime. If anything fails, or panics,
    /// the next call finds no trace of it.
    pub fn load(
        &mut self,
        file_name: &str,
        resolve: impl FnOnce(&Library) -> Result<(Module, LibraryIds), Error>,
        install: impl FnOnce(Addition) -> Result<Lease, Error>,
    ) -> Result<Linked, Error> {
        self.forget_unaccepted();
        let (module, mut ids) = nmt::within(Category::Module, || resolve(&self.library))?;
        let is_transient = module.own_classes().next().is_none()
            && module.statics.len() == ids.statics.len()
            && module.functions.values().all(|function| !function.exported);
        let _scope = nmt::scope(Category::Symbol);
        let (layout, data) = self.lay_out(&module, &mut ids)?;
        let (backend, mut code, placed, mut adapters) = self.compile(&module, layout)?;
        code.description.allocations.iter_mut().for_each(|it| it.ty = ids.ty(it.ty));

        let size = code.bytes.len();
        let names = module.functions.values().map(|function| function.name.clone()).collect();
        let (added, call_sites) =
            self.spaces.place(code, (file_name, names), is_transient, self.options.perf_map)?;
        let (layout, start) = (&backend.layout, added.start);
        let address = |id| layout.address_of(id).or_else(|| Some(start + placed.entrance(id)?));
        adapters.iter_mut().for_each(|adapter| adapter.address += start);
        let (first_adapter, adapter_count) = (self.next_adapter, adapters.len());
        let code = AddedCode {
            addresses: start..start + size,
            call_sites,
            first_adapter,
            adapters,
            is_transient,
            owner: Box::new(added),
        };
        let AddedData { classes, strings, static_references } = data;
        let class_count = ClassCount::new(&classes).filter(|_| !classes.is_empty());
        let new_strings = self.immortals.strings_since(self.accepted.immortals);
        let rows = layout.rows.changes(address);
        let lease = install(Addition { classes, rows, strings, static_references, code })?;

        self.next_adapter += adapter_count;
        self.rows.accept(&layout.rows);
        self._class_counts.extend(class_count);
        if !is_transient {
            let own = module.functions.keys().filter(|&id| layout.address_of(id).is_none());
            self.addresses.extend(own.map(|id| address(id).unwrap_or(0)));
            self.library.name(&module, &ids, file_name);
            self.accepted.library = self.library.size();
        }
        let (classes, rows, immortals) =
            (self.classes.count(), self.rows.len(), self.immortals.size());
        self.accepted = LoaderSize { classes, rows, immortals, ..self.accepted };
        let new_types = self.classes.types().collect();
        Ok(Linked { module, ids, backend, lease, new_types, new_strings })
    }

    fn forget_unaccepted(&mut self) {
        let LoaderSize { library, classes, rows, immortals } = self.accepted;
        self.library.truncate(library);
        self.classes.truncate(classes);
        self.rows.truncate(rows);
        self.immortals.truncate(immortals);
    }

    /// `ids` has the module's imports, and gets all else.
    fn lay_out(
        &mut self,
        module: &Module,
        ids: &mut LibraryIds,
    ) -> Result<(Layout, AddedData), Error> {
        let later = LaterLinks {
            addresses: ids.functions.values().map(|id| self.addresses[id.index()]).collect(),
            externs: ids.externs.values().copied().collect(),
            first_adapter: self.next_adapter,
        };
        let (mut objects, mut data) = (ObjectSizes::new(module), AddedData::default());
        self.immortals.add_statics(module, ids, &mut objects, &mut data)?;
        let strings = self.immortals.add_strings(module, &mut data)?;

        self.library.add(module, ids);
        self.classes.add(module, |ty| ids.ty(ty))?;
        let rows = self.rows.add(module, ids, (&self.library.classes, &self.classes))?;
        let types = module.object_types();
        let classes = self.classes.as_seen_by(types.iter().copied(), ids);
        let tables = Tables::default();
        let layout = Layout { objects, classes, tables, rows, strings, later: Some(later) };

        let number = |ty| Some(layout.classes.numbers(ty)?.start);
        let is_new = |number: &u32| layout.classes.latest().contains(number);
        let mut new: Vec<_> =
            types.into_iter().filter_map(|ty| Some((number(ty).filter(is_new)?, ty))).collect();
        new.sort_unstable();
        data.classes = new.into_iter().map(|(_, ty)| layout.class_info(module, ty)).collect();
        Ok((layout, data))
    }

    fn compile(
        &mut self,
        module: &Module,
        layout: Layout,
    ) -> Result<(Backend, Code, Placed, Vec<abi::Adapter>), Error> {
        let _scope = nmt::scope(Category::Compiler);
        let optimized = passes::run(Unit::whole(module, Default::default()), self.options.passes)?;
        let probes = Probes::new(&optimized.functions());
        if self.next_probe + probes.list.len() >= PROBES.end {
            self.next_probe = PROBES.start;
        }
        let backend = Backend::of_whole(layout, &optimized, &self.options, &self.processor)?;
        let lowering = Lowering::of_unit(&backend, &optimized, &probes);
        let (code, placed, adapters) =
            Lowering { first_probe: self.next_probe, ..lowering }.self_contained()?;
        self.next_probe += probes.list.len();
        if placed.largest_frame > self.largest_frame {
            return Err(Error::Unsupported(format!(
                "a function needs a frame of {} bytes, and one that is loaded may have {}",
                placed.largest_frame, self.largest_frame
            )));
        }
        Ok((backend, code, placed, adapters))
    }
}

/// The parts of an [`Addition`] that are known before the module is compiled.
#[derive(Default)]
struct AddedData {
    classes: Vec<abi::ClassInfo>,
    strings: Vec<Box<[u8]>>,
    static_references: Vec<u32>,
}
