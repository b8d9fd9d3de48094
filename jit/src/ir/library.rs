//! The declarations of all the modules in one VM, for the next one to be resolved against.
//!
//! Each module numbers its own declarations, and only those of others that it uses. So the work of
//! compiling it does not grow with the VM. The library's numbers continue the first module's.

use std::sync::Arc;

use cranelift_entity::{EntityRef, PrimaryMap};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{
    Access, Base, Class, ClassId, Extern, ExternId, Field, FieldId, FuncId, Hierarchy, Module,
    Selector, SelectorId, Signature, StaticId, Type,
};

#[derive(Default)]
pub struct Library {
    pub classes: Hierarchy,
    pub fields: PrimaryMap<FieldId, Field>,
    pub selectors: IndexSet<Selector, FxBuildHasher>,
    pub statics: PrimaryMap<StaticId, Type>,
    pub functions: PrimaryMap<FuncId, (String, Signature)>,
    /// Only the first module's externs are here, since a VM gets its host functions when it is built.
    pub externs: FxHashMap<String, (ExternId, Extern)>,
    pub class_names: LibraryNames<ClassId>,
    pub static_names: LibraryNames<StaticId>,
    pub function_names: LibraryNames<FuncId>,
}

/// A name that is exported, or else the first that was not, which is kept for a hint.
pub type LibraryNames<T> = FxHashMap<String, Named<T>>;

pub struct Named<T> {
    pub exported: Option<T>,
    pub file_name: Arc<str>,
}

/// The library's number for each of one module's declarations. Those that it imports come first.
#[derive(Default)]
pub struct LibraryIds {
    pub classes: PrimaryMap<ClassId, ClassId>,
    pub fields: PrimaryMap<FieldId, FieldId>,
    pub selectors: PrimaryMap<SelectorId, SelectorId>,
    pub statics: PrimaryMap<StaticId, StaticId>,
    pub functions: PrimaryMap<FuncId, FuncId>,
    pub externs: PrimaryMap<ExternId, ExternId>,
}

impl Type {
    pub fn map_class(self, map: impl FnOnce(ClassId) -> ClassId) -> Self {
        match self.base {
            Base::Class(class) => Self { base: Base::Class(map(class)), ..self },
            _ => self,
        }
    }
}

impl Signature {
    pub fn map(&self, mut map: impl FnMut(Type) -> Type) -> Self {
        Self {
            params: self.params.iter().map(|&ty| map(ty)).collect(),
            result: self.result.map(map),
        }
    }
}

impl LibraryIds {
    /// A first module's classes and selectors keep their own numbers in the library.
    pub fn of_first(module: &Module) -> Self {
        let (classes, selectors) =
            (module.classes.keys().collect(), module.selectors.keys().collect());
        Self { classes, selectors, ..Self::default() }
    }

    pub fn ty(&self, ty: Type) -> Type {
        ty.map_class(|class| self.classes[class])
    }

    pub fn signature(&self, signature: &Signature) -> Signature {
        signature.map(|ty| self.ty(ty))
    }
}

/// How much a library held at some moment.
#[derive(Clone, Copy)]
pub struct LibrarySize {
    pub classes: usize,
    pub fields: usize,
    selectors: usize,
    pub statics: usize,
    pub functions: usize,
}

impl Library {
    /// Starts a library in which each declaration has the number that the module gives it.
    pub fn of_first(module: &Module, file_name: &str) -> Self {
        let (mut library, mut ids) = (Self::default(), LibraryIds::default());
        library.add(module, &mut ids);
        library.name(module, &ids, file_name);
        let externs = module.externs.iter().map(|(id, it)| (it.name.clone(), (id, it.clone())));
        library.externs = externs.collect();
        library
    }

    /// Numbers the declarations that `ids` lacks. They have no [names](Self::name) yet.
    pub fn add(&mut self, module: &Module, ids: &mut LibraryIds) {
        let classes = number_rest(&mut ids.classes, module.classes.len(), self.classes.len());
        let fields = number_rest(&mut ids.fields, module.fields.len(), self.fields.len());
        let statics = number_rest(&mut ids.statics, module.statics.len(), self.statics.len());
        let functions =
            number_rest(&mut ids.functions, module.functions.len(), self.functions.len());
        for Selector { name, signature } in module.selectors.values().skip(ids.selectors.len()) {
            let selector = Selector { name: name.clone(), signature: ids.signature(signature) };
            ids.selectors.push(SelectorId::new(self.selectors.insert_full(selector).0));
        }
        for class in module.classes.values().skip(classes) {
            let mut interfaces: Vec<_> =
                class.interfaces.iter().map(|&it| ids.classes[it]).collect();
            interfaces.sort_unstable();
            let method = |(&selector, function): (_, &Option<_>)| {
                (ids.selectors[selector], function.map(|id| ids.functions[id]))
            };
            self.classes.push(Class {
                name: class.name.clone(),
                parent: class.parent.map(|it| ids.classes[it]),
                interfaces,
                fields: class.fields.iter().map(|&it| ids.fields[it]).collect(),
                methods: class.methods.iter().map(method).collect(),
                ..*class
            });
        }
        for Field { name, owner, ty } in module.fields.values().skip(fields) {
            self.fields.push(Field {
                name: name.clone(),
                owner: ids.classes[*owner],
                ty: ids.ty(*ty),
            });
        }
        for declared in module.statics.values().skip(statics) {
            self.statics.push(ids.ty(declared.ty));
        }
        for function in module.functions.values().skip(functions) {
            self.functions.push((function.name.clone(), ids.signature(&function.signature)));
        }
    }

    /// Lets later modules find what this one exports. What it imported keeps its meaning.
    pub fn name(&mut self, module: &Module, ids: &LibraryIds, file_name: &str) {
        let file_name = file_name.into();
        for id in module.own_classes() {
            let Class { name, access, .. } = &module.classes[id];
            let exported = (*access != Access::Private).then_some(ids.classes[id]);
            enter(&mut self.class_names, name, exported, &file_name);
        }
        for (id, declared) in &module.statics {
            let exported = declared.exported.then_some(ids.statics[id]);
            enter(&mut self.static_names, &declared.name, exported, &file_name);
        }
        for (id, function) in module.functions.iter().filter(|(_, it)| it.has_body()) {
            let exported = function.exported.then_some(ids.functions[id]);
            enter(&mut self.function_names, &function.name, exported, &file_name);
        }
    }

    pub fn size(&self) -> LibrarySize {
        LibrarySize {
            classes: self.classes.len(),
            fields: self.fields.len(),
            selectors: self.selectors.len(),
            statics: self.statics.len(),
            functions: self.functions.len(),
        }
    }

    /// Undoes [`Self::add`], or the end of it.
    pub fn truncate(&mut self, size: LibrarySize) {
        truncate(&mut self.classes, size.classes);
        truncate(&mut self.fields, size.fields);
        self.selectors.truncate(size.selectors);
        truncate(&mut self.statics, size.statics);
        truncate(&mut self.functions, size.functions);
    }
}

/// Gives how many had numbers already.
fn number_rest<K: EntityRef>(ids: &mut PrimaryMap<K, K>, count: usize, first: usize) -> usize {
    let known = ids.len();
    (first..first + count - known).for_each(|number| _ = ids.push(K::new(number)));
    known
}

fn enter<T>(names: &mut LibraryNames<T>, name: &str, exported: Option<T>, file: &Arc<str>) {
    if names.get(name).is_none_or(|known| known.exported.is_none() && exported.is_some()) {
        names.insert(name.into(), Named { exported, file_name: file.clone() });
    }
}

fn truncate<K: EntityRef, V>(map: &mut PrimaryMap<K, V>, length: usize) {
    let mut values = Vec::from(std::mem::take(map));
    values.truncate(length);
    *map = values.into();
}
