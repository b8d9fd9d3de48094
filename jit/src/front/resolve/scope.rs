//! What the names of a module mean.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use unbar_runtime::abi::BuiltIn;

use super::{Resolved, limits};
use crate::front::syntax::{Name, Problem, Span, TypeName};
use crate::ir::words::{PRIMITIVES, Sigil};
use crate::ir::{self, Access, Callee, ClassId, ClassKind, FieldId, SelectorId, StaticId, Type};

/// A module may have its own class `Weak`, and so on. The built-in one then has only this name.
const YIELDING: [(BuiltIn, &str); 7] = [
    (BuiltIn::Integer, "unbar.any"),
    (BuiltIn::Weak, "unbar.Weak"),
    (BuiltIn::WeakQueue, "unbar.WeakQueue"),
    (BuiltIn::HostData, "unbar.HostData"),
    (BuiltIn::Backtrace, "unbar.Backtrace"),
    (BuiltIn::Trap, "unbar.Trap"),
    (BuiltIn::Fiber, "unbar.Fiber"),
];

/// One kind of name.
#[derive(Clone)]
pub struct Names<'t, T> {
    kind: &'static str,
    sigil: Sigil,
    /// Each meaning comes with the line of its declaration, unless it is built in or imported.
    entries: FxHashMap<&'t str, (T, Option<u32>)>,
}

impl<'t, T: Copy> Names<'t, T> {
    pub fn new(kind: &'static str, sigil: Sigil) -> Self {
        Self { kind, sigil, entries: FxHashMap::default() }
    }

    pub fn reserve(&mut self, more: usize) {
        self.entries.reserve(more);
    }

    pub fn declare(&mut self, name: &'t Name, meaning: T) -> Resolved<()> {
        let Some(&(_, line)) = self.entries.get(name.text.as_str()) else {
            self.entries.insert(&name.text, (meaning, Some(name.span.line)));
            return Ok(());
        };
        let message = format!("duplicate {} `{}{}`", self.kind, self.sigil.text(), name.text);
        Err(Problem::new(name.span, message).hint(match line {
            Some(line) => format!("it is already declared on line {line}"),
            None => "it is built in".into(),
        }))
    }

    /// Adds a name of another module, which this one does not declare.
    pub fn import(&mut self, name: &'t str, meaning: T) {
        self.entries.insert(name, (meaning, None));
    }

    pub fn get(&self, name: &str) -> Option<T> {
        self.entries.get(name).map(|entry| entry.0)
    }

    pub fn find(&self, name: &str, span: Span) -> Resolved<T> {
        let known = self.entries.keys().copied();
        self.get(name).ok_or_else(|| unknown(self.kind, self.sigil, name, span, known))
    }
}

pub fn unknown<'a>(
    kind: &str,
    sigil: Sigil,
    name: &str,
    span: Span,
    known: impl Iterator<Item = &'a str>,
) -> Problem {
    Problem::new(span, format!("unknown {kind} `{}{name}`", sigil.text()))
        .suggest(sigil, name, known)
}

/// The fields or the methods that each class declares itself.
pub struct Members<'t, T: Clone> {
    kind: &'static str,
    pub declared: SecondaryMap<ClassId, Names<'t, T>>,
}

impl<T: Copy> Members<'_, T> {
    fn new(kind: &'static str) -> Self {
        Self { kind, declared: SecondaryMap::with_default(Names::new(kind, Sigil::None)) }
    }

    /// Finds the nearest member of that name, inherited or not.
    pub fn get(&self, module: &ir::Module, owner: Type, name: &str) -> Option<T> {
        module
            .classes
            .supertypes(owner.as_class()?)
            .find_map(|class| self.declared[class].get(name))
    }

    pub fn find(&self, module: &ir::Module, owner: Type, name: &Name) -> Resolved<T> {
        self.get(module, owner, &name.text).ok_or_else(|| {
            let (kind, text) = (self.kind, &name.text);
            let message = format!("`{}` has no {kind} `{text}`", module.type_name(owner));
            let hint = match owner.as_class() {
                Some(id)
                    if module.is_imported(id) && module.classes[id].access == Access::Private =>
                {
                    "its module does not export it, so its own members are hidden".into()
                }
                Some(_) => format!("if a subclass has this {kind}, `cast` to it first"),
                None if owner == Type::ANY => "`cast` it to a class first".into(),
                None if owner.is_reference() => "an array has only elements and a `len`".into(),
                None => format!("only objects have {kind}s"),
            };
            let supertypes =
                owner.as_class().into_iter().flat_map(|it| module.classes.supertypes(it));
            let known = supertypes.flat_map(|class| self.declared[class].entries.keys().copied());
            Problem::new(name.span, message).hint(hint).suggest(Sigil::None, text, known)
        })
    }
}

pub struct Scope<'t> {
    /// The declarations so far. Its functions have no bodies.
    pub module: ir::Module,
    pub types: Names<'t, Type>,
    pub statics: Names<'t, StaticId>,
    pub functions: Names<'t, Callee>,
    pub fields: Members<'t, FieldId>,
    pub methods: Members<'t, SelectorId>,
}

impl Scope<'_> {
    /// A new scope has the built-in types.
    pub fn new() -> Self {
        let mut scope = Self {
            module: ir::Module::default(),
            types: Names::new("type", Sigil::None),
            statics: Names::new("static", Sigil::Global),
            functions: Names::new("function", Sigil::Global),
            fields: Members::new("field"),
            methods: Members::new("method"),
        };
        let object = scope.add_class("Object", ClassKind::Class, true);
        for class in BuiltIn::ALL {
            scope.add_class(&format!("{class:?}"), ClassKind::Class, false);
        }
        let named = PRIMITIVES.into_iter().chain([("Object", object), ("Thread", Type::THREAD)]);
        scope.types.entries.extend(named.map(|(name, ty)| (name, (ty, None))));

        let [weak, backtrace, trap] =
            [BuiltIn::Weak, BuiltIn::Backtrace, BuiltIn::Trap].map(ClassId::built_in);
        scope.module.classes[trap].parent = Some(backtrace);
        let data = ir::Field { name: "data".into(), owner: weak, ty: Type::ANY };
        let data = scope.module.fields.push(data);
        scope.module.classes[weak].fields.push(data);
        scope.fields.declared[weak].entries.insert("data", (data, None));
        scope
    }

    /// Whether the name means a built-in class in a module that has no such class of its own.
    pub fn is_built_in(name: &str) -> bool {
        YIELDING.iter().any(|(_, long)| [*long, long.trim_start_matches("unbar.")].contains(&name))
    }

    /// Names the types that yield to the module's own, which are declared by now.
    pub fn name_later_built_ins(&mut self) {
        for (class, long) in YIELDING {
            let ty = if class == BuiltIn::Integer { Type::ANY } else { Type::built_in(class) };
            let short = long.trim_start_matches("unbar.");
            let name = if self.types.get(short).is_some() { long } else { short };
            self.module.classes[ClassId::built_in(class)].name = name.into();
            for name in [short, long] {
                self.types.entries.entry(name).or_insert((ty, None));
            }
        }
    }

    /// Adds a direct subclass of `Object`, with no members.
    pub fn add_class(&mut self, name: &str, kind: ClassKind, admits_arrays: bool) -> Type {
        let parent = self.module.classes.keys().next();
        Type::class(self.module.classes.push(ir::Class {
            name: name.into(),
            kind,
            admits_arrays,
            access: Access::Private,
            is_open_ended: false,
            parent,
            interfaces: Vec::new(),
            fields: Vec::new(),
            methods: Default::default(),
        }))
    }

    /// `ty` inside `extra` more pairs of brackets, or `None` where `array_type` has a complaint.
    pub fn get_type(&self, ty: &TypeName, extra: usize) -> Option<Type> {
        let dimensions = (ty.dimensions + extra).try_into().ok()?;
        Some(Type { dimensions, ..self.types.get(&ty.base)? })
    }

    pub fn array_type(&self, ty: &TypeName, extra: usize) -> Resolved<Type> {
        limits::DIMENSIONS.check(ty.dimensions + extra, ty.span)?;
        let base = self.types.find(&ty.base, ty.span)?;
        Ok(Type { dimensions: (ty.dimensions + extra) as u8, ..base })
    }

    pub fn ty(&self, ty: &TypeName) -> Resolved<Type> {
        self.array_type(ty, 0)
    }

    pub fn signature<'a>(
        &self,
        name: &Name,
        params: impl ExactSizeIterator<Item = &'a TypeName>,
        result: Option<&TypeName>,
    ) -> Resolved<ir::Signature> {
        limits::PARAMETERS.check(params.len(), name.span)?;
        let params = params.map(|ty| self.ty(ty)).collect::<Resolved<_>>()?;
        Ok(ir::Signature { params, result: result.map(|ty| self.ty(ty)).transpose()? })
    }

    /// A function with a body, as `user` needs.
    pub fn own_function(&self, name: &Name, user: &str) -> Resolved<ir::FuncId> {
        match self.functions.find(&name.text, name.span)? {
            Callee::Function(function) => Ok(function),
            _ => Err(Problem::new(name.span, format!("{user} cannot be an extern function"))
                .hint(format!("name a function that calls `@{}`", name.text))),
        }
    }
}
