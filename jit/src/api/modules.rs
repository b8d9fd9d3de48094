//! What one VM's host can see: its program, and whatever has been loaded since.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RecursiveRwLock, RecursiveRwLockReadGuard};
use unbar_runtime::abi::SiteId;
use unbar_runtime::nmt::{self, Category};

use super::Program;
use crate::artifact::{Allocation, Declarations, EntryPoint, Field};
use crate::ir::{Access, ClassId, FuncId, Library, Type};
use crate::linking::{Linked, Loader};
use crate::{Error, Location};

pub struct Modules {
    pub program: Program,
    /// Tells this VM from all others, even after it has gone.
    pub(super) identity: Arc<()>,
    /// The first load makes this.
    later: OnceLock<LaterModules>,
}

pub(super) struct LaterModules {
    /// This lock is held throughout a load, and is taken before the other two.
    pub loader: Mutex<Loader>,
    /// The program's declarations, and then each load's. No guard lasts through a call of generated code.
    declarations: RecursiveRwLock<Declarations>,
    /// The strings after the program's, for the texts of traps.
    strings: Mutex<Vec<Box<[u8]>>>,
}

pub enum Declared<'a> {
    OfProgram(&'a Declarations),
    OfAll(RecursiveRwLockReadGuard<'a, Declarations>),
}

impl Deref for Declared<'_> {
    type Target = Declarations;

    #[inline]
    fn deref(&self) -> &Declarations {
        match self {
            Self::OfProgram(declarations) => declarations,
            Self::OfAll(declarations) => declarations,
        }
    }
}

impl Modules {
    pub(super) fn new(program: Program) -> Self {
        Self { program, identity: Arc::default(), later: OnceLock::new() }
    }

    #[inline]
    pub fn declarations(&self) -> Declared<'_> {
        match self.later.get() {
            None => Declared::OfProgram(self.program.declarations()),
            Some(later) => Declared::OfAll(later.declarations.read()),
        }
    }

    pub fn type_name(&self, ty: Type) -> String {
        self.declarations().classes.type_name(ty)
    }

    /// A function that the host may call, with the number of its adapter.
    pub(super) fn entry_point(&self, name: &str) -> Result<Cow<'_, (EntryPoint, usize)>, Error> {
        match self.declarations() {
            Declared::OfProgram(declared) => declared.entry_point(name).map(Cow::Borrowed),
            Declared::OfAll(declared) => declared.entry_point(name).cloned().map(Cow::Owned),
        }
    }

    pub(super) fn string(&self, number: u32) -> Vec<u8> {
        let (first, number) = (&self.program.loaded().image.immortals.strings, number as usize);
        match self.later.get().filter(|_| number >= first.len()) {
            Some(later) => later.strings.lock()[number - first.len()].to_vec(),
            None => first[number].to_vec(),
        }
    }

    /// The allocation that the runtime names so, and then those that are folded into it.
    pub fn allocations(&self, site: SiteId) -> Vec<(Allocation, Vec<Location>)> {
        let of_later = || self.later.get()?.loader.lock().spaces.allocations(site);
        self.program.loaded().allocations(site).or_else(of_later).unwrap_or_default()
    }

    pub(super) fn later(&self) -> Result<&LaterModules, Error> {
        if let Some(later) = self.later.get() {
            return Ok(later);
        }
        let program = &self.program;
        if !program.options().loading {
            let refusal =
                "the VM cannot load modules: compile its program with `CompileOptions::loading`";
            return Err(Error::Usage(refusal.into()));
        }
        let loader = Loader::new(program.module().ir(), program.loaded(), program.options())?;
        program.declarations().types_by_name();
        let declarations = nmt::within(Category::Symbol, || program.declarations().clone());
        let (loader, declarations) = (loader.into(), declarations.into());
        Ok(self.later.get_or_init(|| LaterModules {
            loader,
            declarations,
            strings: Mutex::default(),
        }))
    }
}

impl Linked {
    /// Describes a function in the library's types, and gives the number of its adapter.
    pub(super) fn entry_point(&self, id: FuncId) -> (EntryPoint, usize) {
        let own = EntryPoint::of(&self.module, id);
        let signature = self.ids.signature(&own.signature);
        (EntryPoint { signature, ..own }, self.backend.adapter_number(id))
    }
}

impl LaterModules {
    /// Nothing can enter the module before this, so the host never meets a class that it does not know.
    /// An export takes its name from whatever the first module kept private, as it does in later IR.
    pub fn publish(&self, linked: &mut Linked, library: &Library) {
        let _scope = nmt::scope(Category::Symbol);
        self.strings.lock().append(&mut linked.new_strings);
        let (Linked { module, ids, backend, new_types, .. }, all) =
            (&*linked, &mut *self.declarations.write());
        all.reads_arguments |= module.reads_arguments();
        for class in module.own_classes() {
            all.classes.push(library.classes[ids.classes[class]].clone());
        }
        let sizes = &backend.layout.objects;
        let in_library = |field: Field| Field { ty: ids.ty(field.ty), ..field };
        for id in module.fields.keys() {
            // An imported field has a lower number, and is there already.
            if ids.fields[id].as_u32() as usize == all.fields.len() {
                all.fields.push(in_library(Field::of_instance(module, sizes, id)));
            }
        }
        for (id, declared) in module.statics.iter().filter(|(_, declared)| declared.exported) {
            let field = in_library(Field::of_static(module, sizes, id));
            all.statics.insert(declared.name.clone(), (field, true));
        }
        for (id, function) in module.functions.iter().filter(|(_, function)| function.exported) {
            all.entry_points.insert(function.name.clone(), linked.entry_point(id));
        }
        let is_hidden = |class: ClassId| {
            class.as_u32() as usize >= ClassId::BUILT_IN
                && library.classes[class].access == Access::Private
        };
        for &(number, ty) in new_types {
            all.numbered_types.push(Some(ty));
            if !Type::of(ty.base).as_class().is_some_and(is_hidden) {
                let names = all.types_by_name.get_mut().expect("it was made before it was copied");
                names.insert(all.classes.type_name(ty), (ty, number));
            }
        }
    }
}
