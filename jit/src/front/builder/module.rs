//! Builds a module's declarations.

use unbar_runtime::nmt::{self, Category};

use super::errors;
use super::operands::BuilderId;
use super::{FunctionBuilder, Type};
use crate::front::resolve;
use crate::front::syntax::{self, Extern, Method, Name, Prototype, Static};
use crate::ir::{self, Access, ClassKind, Library, LibraryIds};
use crate::{Error, Module};

/// A module in the making.
#[derive(Debug)]
pub struct ModuleBuilder {
    file_name: String,
    tree: syntax::Module,
    id: BuilderId,
    /// The first mistake that the text form could not show.
    misuse: Option<String>,
    /// Each function is packed in this buffer, so that it grows only once.
    scratch: Vec<u8>,
}

impl ModuleBuilder {
    /// An empty module. Messages call it `file_name`.
    pub fn new(file_name: &str) -> Self {
        let (tree, scratch) = Default::default();
        Self { file_name: file_name.into(), tree, id: BuilderId::fresh(), misuse: None, scratch }
    }

    /// Declares a class.
    #[track_caller]
    pub fn class(&mut self, name: &str) -> ClassBuilder<'_> {
        self.class_of_kind(name, ClassKind::Class)
    }

    /// Declares an interface.
    #[track_caller]
    pub fn interface(&mut self, name: &str) -> ClassBuilder<'_> {
        self.class_of_kind(name, ClassKind::Interface)
    }

    /// Declares an interface that every array implements. It can have no methods and no supertypes.
    #[track_caller]
    pub fn array_interface(&mut self, name: &str) -> ClassBuilder<'_> {
        let interface = self.interface(name);
        interface.0.admits_arrays = true;
        interface
    }

    #[track_caller]
    fn class_of_kind(&mut self, name: &str, kind: ClassKind) -> ClassBuilder<'_> {
        ClassBuilder(self.tree.classes.push_mut(syntax::Class::new(Name::built(name), kind)))
    }

    /// Declares a static, which starts as zero, false or null.
    #[track_caller]
    pub fn static_field(&mut self, name: &str, ty: Type) {
        self.tree.statics.push(Static { binding: ty.bind(name), exported: false });
    }

    /// Declares a static that the host and later modules can read and write too.
    #[track_caller]
    pub fn exported_static(&mut self, name: &str, ty: Type) {
        self.tree.statics.push(Static { binding: ty.bind(name), exported: true });
    }

    /// Declares a function that the host supplies.
    #[track_caller]
    pub fn extern_function(
        &mut self,
        name: &str,
        params: impl IntoIterator<Item = Type>,
        result: Option<Type>,
    ) {
        self.tree
            .externs
            .push(Extern { prototype: prototype(name, params, result), is_leaf: false });
    }

    /// Declares a function of the host that takes and gives only numbers and `bool`s, and cannot
    /// reach the VM. It costs about as much as a call in the IR.
    #[track_caller]
    pub fn leaf_function(
        &mut self,
        name: &str,
        params: impl IntoIterator<Item = Type>,
        result: Option<Type>,
    ) {
        self.tree
            .externs
            .push(Extern { prototype: prototype(name, params, result), is_leaf: true });
    }

    /// Starts a function, which joins the module when it is given to [`define`](Self::define).
    /// Several may be open at once, as they are when a front end meets a closure.
    #[track_caller]
    pub fn function(&mut self, name: &str, result: Option<Type>) -> FunctionBuilder {
        FunctionBuilder::new(self.id, name, result)
    }

    /// Adds a complete function.
    #[track_caller]
    pub fn define(&mut self, function: FunctionBuilder) {
        match function.finish(self.id) {
            Ok(function) => self.tree.functions.push_mut(function).pack(&mut self.scratch),
            Err(misuse) => _ = self.misuse.get_or_insert(misuse),
        }
    }

    /// Verifies the module. Its [`source`](Module::source) is its text form, to which the line numbers
    /// of backtraces, reports and errors refer. If it has positions, explanations give those instead.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if it breaks a rule of the IR, and [`Error::Usage`] if a function was given
    /// a variable or a label of another, or was started by another builder.
    pub fn finish(mut self) -> Result<Module, Error> {
        let _scope = nmt::scope(Category::Module);
        let (mut ir, _) = self.resolve(None)?;
        ir.goes_by_positions = self.tree.functions.iter().any(|it| it.position.is_some());
        let Self { file_name, tree, .. } = self;
        Ok(Module::new(&file_name, ir, move || tree.to_string()))
    }

    pub(crate) fn file_name(&self) -> &str {
        &self.file_name
    }

    /// With a library it is a later module.
    pub(crate) fn resolve(
        &mut self,
        library: Option<&Library>,
    ) -> Result<(ir::Module, LibraryIds), Error> {
        if let Some(misuse) = self.misuse.take() {
            return Err(Error::Usage(misuse));
        }
        self.tree.number_lines();
        if library.is_some() {
            // What it imports is found in its bodies, before any is resolved.
            self.tree.unpack();
        }
        resolve::module(&self.tree, library).map_err(|_| {
            self.tree.unpack();
            errors::of(&self.file_name, &self.tree, library)
        })
    }
}

/// Adds to the class or interface that was just declared.
#[derive(Debug)]
pub struct ClassBuilder<'m>(&'m mut syntax::Class);

impl ClassBuilder<'_> {
    /// Lets [later modules](crate::Vm::load) name it, make it and use its members. Its supertypes must
    /// be exported too.
    pub fn export(&mut self) -> &mut Self {
        self.0.access = self.0.access.max(Access::Exported);
        self
    }

    /// Exports it, and lets later modules extend or implement it.
    pub fn open(&mut self) -> &mut Self {
        self.0.access = Access::Open;
        self
    }

    /// Sets a class's superclass, which is otherwise `Object`, or adds one that an interface extends.
    #[track_caller]
    pub fn extends(&mut self, name: &str) -> &mut Self {
        match self.0.kind {
            ClassKind::Class => self.0.parent = Some(Name::built(name)),
            ClassKind::Interface => self.0.interfaces.push(Name::built(name)),
        }
        self
    }

    /// Adds an interface.
    #[track_caller]
    pub fn implements(&mut self, name: &str) -> &mut Self {
        self.0.interfaces.push(Name::built(name));
        self
    }

    /// Adds a field.
    #[track_caller]
    pub fn field(&mut self, name: &str, ty: Type) -> &mut Self {
        self.0.fields.push(ty.bind(name));
        self
    }

    /// Adds or overrides a method. The first parameter of `function` is the receiver.
    #[track_caller]
    pub fn method(&mut self, name: &str, function: &str) -> &mut Self {
        self.0
            .methods
            .push(Method::Concrete { name: Name::built(name), function: Name::built(function) });
        self
    }

    /// Adds a method with no function. `params` are those that follow the receiver.
    #[track_caller]
    pub fn abstract_method(
        &mut self,
        name: &str,
        params: impl IntoIterator<Item = Type>,
        result: Option<Type>,
    ) -> &mut Self {
        self.0.methods.push(Method::Abstract(prototype(name, params, result)));
        self
    }
}

#[track_caller]
fn prototype(
    name: &str,
    params: impl IntoIterator<Item = Type>,
    result: Option<Type>,
) -> Prototype {
    let params = params.into_iter().map(Type::written).collect();
    Prototype { name: Name::built(name), params, result: result.map(Type::written) }
}
