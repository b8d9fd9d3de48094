//! Brings into a later module's scope what it uses of the earlier ones.
//!
//! That is each exported name that it mentions and does not declare, and the types that those lead to.
//! A class comes with its members only if the module can make it, extend it or use one of them. So a
//! small module stays small, however much the VM holds.

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Pools, Scope};
use crate::front::syntax::{self, Mentioned, Mentions, Name, Problem, Problems};
use crate::ir::library::{LibraryNames, Named};
use crate::ir::words::Sigil;
use crate::ir::{
    self, Access, Callee, ClassId, FieldId, FuncId, Library, LibraryIds, SelectorId, SiteData, Type,
};

/// It comes before the module's own declarations.
pub fn declare<'t>(
    scope: &mut Scope<'t>,
    tree: &'t syntax::Module,
    library: &'t Library,
    pools: &mut Pools,
    problems: &mut Problems,
) -> LibraryIds {
    let mentions = Mentions::of(tree);
    let own_classes = tree.classes.iter().map(|it| (&it.name, it.access != Access::Private));
    let own_statics = tree.statics.iter().map(|it| (&it.binding.name, it.exported));
    let own_functions = (tree.functions.iter().map(|it| (&it.name, it.exported)))
        .chain(tree.externs.iter().map(|it| (&it.prototype.name, false)));
    let classes = Namespace {
        names: &library.class_names,
        sigil: Sigil::None,
        is_built_in: Scope::is_built_in,
    };
    let classes = classes.used(&mentions.types, own_classes, problems);
    let statics =
        Namespace::global(&library.static_names).used(&mentions.statics, own_statics, problems);
    let functions = Namespace::global(&library.function_names).used(
        &mentions.functions,
        own_functions,
        problems,
    );

    let mut importer = Importer::new(scope, library, pools, &mentions.members);
    for (name, class) in classes {
        let ty = Type::class(importer.class(class));
        importer.wanting_members.push(class);
        importer.scope.types.import(name, ty);
    }
    for (name, id) in statics {
        let ty = importer.ty(library.statics[id]);
        let declared = ir::Static { name: name.into(), ty, exported: true };
        importer.scope.statics.import(name, importer.scope.module.statics.push(declared));
        importer.ids.statics.push(id);
    }
    for (name, id) in functions {
        let callee = Callee::Function(importer.function(id));
        importer.scope.functions.import(name, callee);
    }
    importer.finish()
}

/// The library's names of one kind.
struct Namespace<'a, T> {
    names: &'a LibraryNames<T>,
    sigil: Sigil,
    /// Such a name needs no export.
    is_built_in: fn(&str) -> bool,
}

impl<'a, T: Copy> Namespace<'a, T> {
    fn global(names: &'a LibraryNames<T>) -> Self {
        Self { names, sigil: Sigil::Global, is_built_in: |_| false }
    }

    /// `own` are the module's declarations, each with whether it is exported. They hide the library's.
    fn used<'t>(
        &self,
        mentioned: &Mentioned<'t>,
        own: impl Iterator<Item = (&'t Name, bool)>,
        problems: &mut Problems,
    ) -> Vec<(&'t str, T)> {
        let (sigil, mut declared) = (self.sigil.text(), FxHashSet::default());
        for (Name { text, span, .. }, is_exported) in own {
            declared.insert(text.as_str());
            if let Some(Named { exported: Some(_), file_name }) = self.names.get(text.as_str())
                && is_exported
            {
                let message = format!("`{sigil}{text}` is already exported by {file_name}");
                problems.add(Problem::new(*span, message).hint("give this one another name"));
            }
        }
        let mut used = Vec::new();
        for (&name, &span) in mentioned.iter().filter(|(name, _)| !declared.contains(*name)) {
            match self.names.get(name) {
                Some(&Named { exported: Some(id), .. }) => used.push((name, id)),
                Some(Named { file_name, .. }) if !(self.is_built_in)(name) => {
                    let hint = format!("put `export` before its declaration in {file_name}");
                    problems.add(
                        Problem::new(span, format!("`{sigil}{name}` is not exported")).hint(hint),
                    );
                }
                _ => {}
            }
        }
        used
    }
}

/// Its methods take the library's ids, and give the module's.
struct Importer<'a, 't> {
    scope: &'a mut Scope<'t>,
    library: &'t Library,
    pools: &'a mut Pools,
    used_members: &'a FxHashSet<&'t str>,
    ids: LibraryIds,
    classes: FxHashMap<ClassId, ClassId>,
    selectors: FxHashMap<SelectorId, SelectorId>,
    functions: FxHashMap<FuncId, FuncId>,
    wanting_members: Vec<ClassId>,
}

impl<'a, 't> Importer<'a, 't> {
    fn new(
        scope: &'a mut Scope<'t>,
        library: &'t Library,
        pools: &'a mut Pools,
        used_members: &'a FxHashSet<&'t str>,
    ) -> Self {
        // What is built in has the same numbers everywhere.
        let ids = LibraryIds {
            classes: scope.module.classes.keys().collect(),
            fields: scope.module.fields.keys().collect(),
            ..LibraryIds::default()
        };
        let classes = scope.module.classes.keys().map(|class| (class, class)).collect();
        let (selectors, functions, wanting_members) = Default::default();
        Self {
            scope,
            library,
            pools,
            used_members,
            ids,
            classes,
            selectors,
            functions,
            wanting_members,
        }
    }

    fn finish(mut self) -> LibraryIds {
        let (classes, mut complete) = (&self.library.classes, FxHashSet::default());
        while let Some(class) = self.wanting_members.pop() {
            for above in classes.supertypes(class).filter(|it| it.index() >= ClassId::BUILT_IN) {
                if complete.insert(above) {
                    self.members(above);
                }
            }
        }
        self.scope.module.imported_classes = self.ids.classes.len() - ClassId::BUILT_IN;
        self.ids
    }

    fn ty(&mut self, ty: Type) -> Type {
        ty.map_class(|class| self.class(class))
    }

    /// Imports a class with its supertypes, and with no members.
    fn class(&mut self, id: ClassId) -> ClassId {
        let classes = &self.library.classes;
        if !self.classes.contains_key(&id) {
            let new: Vec<_> =
                classes.supertypes(id).filter(|it| !self.classes.contains_key(it)).collect();
            for &class in &new {
                self.classes.insert(class, self.ids.classes.push(class));
            }
            new.into_iter().for_each(|class| self.add_class(class));
        }
        self.classes[&id]
    }

    fn add_class(&mut self, id: ClassId) {
        let (library, class) = (self.library, &self.library.classes[id]);
        let mut interfaces: Vec<_> = class.interfaces.iter().map(|it| self.classes[it]).collect();
        interfaces.sort_unstable();
        self.scope.module.classes.push(ir::Class {
            name: class.name.clone(),
            is_open_ended: true,
            parent: class.parent.map(|it| self.classes[&it]),
            interfaces,
            fields: Vec::new(),
            methods: Default::default(),
            ..*class
        });
        let fields = class.fields.iter().map(|&it| &library.fields[it].name);
        let methods = class.methods.keys().map(|it| &library.selectors[it.index()].name);
        let is_used = fields.chain(methods).any(|name| self.used_members.contains(name.as_str()));
        if is_used && class.access != Access::Private {
            self.wanting_members.push(id);
        }
    }

    fn members(&mut self, id: ClassId) {
        let (library, owner) = (self.library, self.classes[&id]);
        for &field in &library.classes[id].fields {
            let own = self.field(field, owner);
            self.scope.module.classes[owner].fields.push(own);
            self.scope.fields.declared[owner].import(&library.fields[field].name, own);
        }
        for (&selector, function) in &library.classes[id].methods {
            let (own, function) = (self.selector(selector), function.map(|it| self.function(it)));
            self.scope.module.classes[owner].methods.insert(own, function);
            self.scope.methods.declared[owner]
                .import(&library.selectors[selector.index()].name, own);
        }
    }

    fn field(&mut self, id: FieldId, owner: ClassId) -> FieldId {
        let ir::Field { name, ty, .. } = &self.library.fields[id];
        let field = ir::Field { name: name.clone(), owner, ty: self.ty(*ty) };
        self.scope.module.fields.push(field);
        self.ids.fields.push(id)
    }

    fn selector(&mut self, id: SelectorId) -> SelectorId {
        if !self.selectors.contains_key(&id) {
            let ir::Selector { name, signature } = &self.library.selectors[id.index()];
            let selector =
                ir::Selector { name: name.clone(), signature: signature.map(|ty| self.ty(ty)) };
            self.scope.module.selectors.push(selector);
            self.selectors.insert(id, self.ids.selectors.push(id));
        }
        self.selectors[&id]
    }

    fn function(&mut self, id: FuncId) -> FuncId {
        if !self.functions.contains_key(&id) {
            let (name, signature) = &self.library.functions[id];
            let (signature, own) = (signature.map(|ty| self.ty(ty)), self.ids.functions.push(id));
            let site = self.pools.site(SiteData { function: own, line: 0, position: None });
            self.scope.module.functions.push(ir::Function::declared(name, signature, site.into()));
            self.functions.insert(id, own);
        }
        self.functions[&id]
    }
}

/// Finds the host function for each `extern`, which must be one that the first module declared too.
pub fn bind_externs(
    module: &ir::Module,
    tree: &syntax::Module,
    (library, ids): (&Library, &mut LibraryIds),
    problems: &mut Problems,
) {
    for (declared, written) in module.externs.values().zip(&tree.externs) {
        let (name, span) = (&declared.name, written.prototype.name.span);
        // One of the module's own classes is none of the library's.
        let in_library = |ty: Type| {
            ty.map_class(|it| ids.classes.get(it).copied().unwrap_or(library.classes.next_key()))
        };
        let signature = declared.signature.map(in_library);
        match library.externs.get(name) {
            Some((id, first))
                if (&first.signature, first.is_leaf) == (&signature, declared.is_leaf) =>
            {
                ids.externs.push(*id);
            }
            Some(_) => problems.add(
                Problem::new(span, format!("the VM's first module declares `@{name}` otherwise"))
                    .hint("give it the same types, and `leaf` only if that one has it"),
            ),
            None => problems.add(
                Problem::new(span, format!("the VM has no host function `@{name}`"))
                    .hint("declare it in the first module too, and supply it as the VM is built"),
            ),
        }
    }
}
