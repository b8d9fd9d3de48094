//! Loads classes when they are first asked for, and answers questions about their hierarchy.

use std::cell::{OnceCell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Failure, Link, Reach, access};
use crate::bytecode::{Class, Method, Name, OBJECT, Type};
use crate::class_path::{ClassPath, Note};
use crate::ordered::IndexSet;
use crate::{Error, Jdk};

/// Bounds the recursion of loading, which follows supertypes. It also ends a cycle of them.
const MOST_DEPTH: usize = 256;

/// A class with its supertypes.
pub struct Linked {
    class: Class,
    pub superclass: Option<Rc<Linked>>,
    /// Each comes after its own supertypes, so this class is last. The JDK's interfaces that the
    /// library lacks are left out.
    pub supertypes: IndexSet<Name>,
    /// What is initialised just before this class, in order, if that can run any code.
    pub predecessors: Vec<Rc<Linked>>,
    /// The classes whose initialisers a use of this class can start.
    pub initializers: IndexSet<Name>,
}

impl Deref for Linked {
    type Target = Class;

    fn deref(&self) -> &Class {
        &self.class
    }
}

impl Linked {
    /// This class, and then its superclasses.
    pub fn ancestors(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |class| class.superclass.as_deref())
    }

    pub fn extends_or_is(&self, class: &Class) -> bool {
        self.ancestors().any(|it| it.name == class.name)
    }

    /// The function that initialises a lazy class, unless that has started.
    pub fn initialize_symbol(&self) -> Name {
        format!("{}.<initialize>", self.name).into()
    }

    /// What the call graph has as the callee of code that makes an instance of a lazy class, or one of
    /// its lambdas.
    pub fn instance_symbol(&self) -> Name {
        format!("{}.<new>", self.name).into()
    }

    pub fn ty(&self) -> Type {
        Type::Class(self.name.clone())
    }
}

pub struct Classes {
    class_path: RefCell<ClassPath>,
    loaded: RefCell<FxHashMap<Name, Result<Rc<Linked>, Failure>>>,
    /// What the instructions of each method refer to, by its symbol.
    pub(super) links: RefCell<FxHashMap<Name, Rc<[OnceCell<Link>]>>>,
    /// The methods that stand in for calls, by symbol.
    pub(super) stand_ins: RefCell<FxHashMap<Name, Rc<Method>>>,
    /// The classes of lambdas, from when their host is read until they are asked for.
    lambdas: RefCell<FxHashMap<Name, Class>>,
    /// The classes whose supertypes are being loaded, outermost first.
    loading: RefCell<Vec<Name>>,
    /// The first file that was refused. Until it is reported, its class counts as missing.
    refusal: RefCell<Option<Error>>,
}

impl Classes {
    pub fn new(class_path: ClassPath) -> Self {
        Self {
            class_path: RefCell::new(class_path),
            loaded: RefCell::default(),
            lambdas: RefCell::default(),
            links: RefCell::default(),
            stand_ins: RefCell::default(),
            loading: RefCell::default(),
            refusal: RefCell::default(),
        }
    }

    /// The JDK whose library is used, unless the built-in one is.
    pub fn jdk(&self) -> Option<Jdk> {
        self.class_path.borrow().library.jdk().cloned()
    }

    pub fn has_jdk(&self) -> bool {
        self.class_path.borrow().library.jdk().is_some()
    }

    /// Every sign that the table of substitutions names. [`needs`](super::needs) says what a sign is.
    pub fn signs(&self) -> Vec<&'static str> {
        self.class_path.borrow().library.substitutions().map(|it| it.signs()).unwrap_or_default()
    }

    /// The signs of which a program must have one to get `method`. It is None if the method needs none.
    pub fn signs_of(&self, method: &Method) -> Option<impl Iterator<Item = &'static str> + use<>> {
        Some(self.class_path.borrow().library.substitutions()?.signs_of(method)?.split(','))
    }

    /// Packs the files for [`Program::resources`](super::Program::resources).
    pub fn resources(&self, reach: &Reach) -> Result<Vec<u8>, Error> {
        let class_path = &mut *self.class_path.borrow_mut();
        let mut files = Vec::new();
        for entry in &reach.library_resources {
            files.extend(class_path.library.resource(entry)?.map(|bytes| (entry.clone(), bytes)));
        }
        if let Some(names) = &reach.resource_names {
            files.extend(class_path.resources(names)?);
        }
        files.extend(reach.absent_classes.iter().map(|name| Note::Absent.about(name)));
        let parts = files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
        Ok(parts.flat_map(|part| [&(part.len() as u32).to_le_bytes(), part].concat()).collect())
    }

    /// Fails if a class was asked for whose file is refused.
    pub fn check(&self) -> Result<(), Error> {
        self.refusal.take().map_or(Ok(()), Err)
    }

    pub fn resolve(&self, name: &str) -> Result<Rc<Linked>, Failure> {
        if let Some(known) = self.loaded.borrow().get(name) {
            return known.clone();
        }
        self.loading.borrow_mut().push(name.into());
        let found = self.read(name).unwrap_or_else(|error| {
            self.refusal.borrow_mut().get_or_insert(error);
            None
        });
        let class = found.ok_or_else(|| Failure::missing_class(name)).and_then(|it| self.link(it));
        self.loading.borrow_mut().pop();
        self.loaded.borrow_mut().insert(name.into(), class.clone());
        class
    }

    /// None if the class is missing, or cannot be loaded.
    pub fn get(&self, name: &str) -> Option<Rc<Linked>> {
        self.resolve(name).ok()
    }

    /// A class that has been found before, as the owner of any member has.
    pub fn known(&self, name: &str) -> Rc<Linked> {
        self.get(name).expect("the class is loaded")
    }

    pub fn supertypes<'c>(&'c self, class: &'c Linked) -> impl Iterator<Item = Rc<Linked>> {
        class.supertypes.iter().filter_map(|name| self.get(name))
    }

    /// Whether `class` itself names an interface of the JDK that the library lacks.
    pub fn lacks_an_interface(&self, class: &Class) -> bool {
        class.interfaces.iter().any(|it| self.get(it).is_none())
    }

    fn link(&self, class: Class) -> Result<Rc<Linked>, Failure> {
        let supertype = |name: &Name, is_superclass| {
            let supertype = self.resolve(name).map_err(|it| it.inherited_by(&class.name))?;
            access::check_supertype(&class, &supertype, is_superclass).map(|()| supertype)
        };
        let mut interfaces = Vec::new();
        for name in &class.interfaces {
            match supertype(name, false) {
                Err(Failure { error: None, .. }) => {}
                interface => interfaces.push(interface?),
            }
        }
        let superclass = class.parent.as_ref().map(|it| supertype(it, true)).transpose()?;
        if superclass.is_none() && &*class.name != OBJECT {
            return Err(Failure::missing_class(&class.name));
        }
        let above = superclass.iter().chain(&interfaces).flat_map(|it| &it.supertypes);
        let supertypes = above.chain([&class.name]).cloned().collect();
        let mut predecessors = Vec::new();
        if !class.is_interface() {
            let inherited: IndexSet<_> = interfaces.iter().flat_map(|it| &it.supertypes).collect();
            let inherited = inherited.into_iter().map(|name| self.known(name));
            let with_defaults = inherited.filter(|it| it.is_interface() && has_default_method(it));
            predecessors.extend(superclass.iter().cloned().chain(with_defaults));
            predecessors.retain(|it| !it.initializers.is_empty());
        }
        let earlier = predecessors.iter().flat_map(|it| &it.initializers);
        let initializers =
            earlier.chain(class.initializer().map(|it| &it.owner)).cloned().collect();
        Ok(Rc::new(Linked { class, superclass, supertypes, predecessors, initializers }))
    }

    fn check_depth(&self, class: &Class) -> Result<(), Error> {
        let loading = self.loading.borrow();
        if loading.len() <= MOST_DEPTH {
            return Ok(());
        }
        if loading[..MOST_DEPTH].contains(&class.name) {
            let cause = "it inherits from itself".into();
            return Err(Error::Damaged { file: class.file.to_string(), cause });
        }
        let limit = format!("a class may have {MOST_DEPTH} levels of inheritance");
        Err(Error::TooLarge { file: format!("class `{}`", loading[0]), limit })
    }

    fn read(&self, name: &str) -> Result<Option<Class>, Error> {
        let mut lambdas = self.lambdas.borrow_mut();
        if let Some(lambda) = lambdas.remove(name) {
            return Ok(Some(lambda));
        }
        let Some(file) = self.class_path.borrow_mut().find(name)? else { return Ok(None) };
        self.check_depth(&file.class)?;
        lambdas.extend(file.lambdas.into_iter().map(|lambda| (lambda.name.clone(), lambda)));
        Ok(Some(file.class))
    }

    pub fn is_subtype(&self, sub: &Type, of: &Type) -> bool {
        match (sub, of) {
            _ if sub == of => true,
            (Type::Null, _) => of.is_reference(),
            (Type::Array(sub), Type::Array(of)) => sub.is_reference() && self.is_subtype(sub, of),
            (Type::Array(_), _) => of.admits_arrays(),
            (Type::Class(sub), Type::Class(of)) => {
                &**of == OBJECT || self.get(sub).is_some_and(|it| it.supertypes.contains(of))
            }
            _ => false,
        }
    }

    /// `ty` as the IR has it. There a missing class has no name.
    pub fn erased(&self, ty: &Type) -> Type {
        match ty {
            Type::Array(element) => self.erased(element).array(),
            Type::Class(name) if self.get(name).is_none() => Type::class(OBJECT),
            _ => ty.clone(),
        }
    }

    /// A narrow type that holds values of both. None unless they are the same, or both references.
    pub fn common_type(&self, first: &Type, second: &Type) -> Option<Type> {
        match (first, second) {
            _ if self.is_subtype(first, second) => Some(second.clone()),
            _ if self.is_subtype(second, first) => Some(first.clone()),
            (Type::Array(first), Type::Array(second)) => {
                let element = self.common_type(first, second);
                Some(element.map_or_else(|| Type::class(OBJECT), Type::array))
            }
            _ if first.is_reference() && second.is_reference() => {
                Some(self.common_class(first, second).unwrap_or_else(|| Type::class(OBJECT)))
            }
            _ => None,
        }
    }

    /// The nearest shared superclass, or else a shared interface. If the code wants another of the
    /// interfaces, which the JVM's verifier allows, it gets a cast.
    fn common_class(&self, first: &Type, second: &Type) -> Option<Type> {
        let Type::Class(first) = first else { return None };
        let first = self.get(first)?;
        let interfaces = first.supertypes.iter().rev().cloned().map(Type::Class);
        let mut candidates = first.ancestors().map(Linked::ty).chain(interfaces);
        candidates.find(|ty| !ty.admits_arrays() && self.is_subtype(second, ty))
    }
}

fn has_default_method(interface: &Class) -> bool {
    interface.methods.iter().any(|method| !method.is_static() && method.code.is_some())
}
