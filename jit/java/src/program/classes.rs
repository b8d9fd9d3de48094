//! Loads classes when they are first asked for, and answers questions about their hierarchy.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Display;
use std::ops::Deref;
use std::rc::Rc;

use indexmap::IndexSet;

use crate::Error;
use crate::bytecode::{Class, Name, OBJECT, Type};
use crate::class_path::ClassPath;

/// Bounds the recursion of loading, which follows supertypes. It also ends a cycle of them.
const MOST_DEPTH: usize = 256;

/// A class with its supertypes.
pub struct Linked {
    class: Class,
    pub superclass: Option<Rc<Linked>>,
    /// Each after its own supertypes, and so ending in this class. Missing interfaces are left out.
    pub supertypes: IndexSet<Name>,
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

    pub fn ty(&self) -> Type {
        Type::Class(self.name.clone())
    }
}

pub struct Classes {
    class_path: RefCell<ClassPath>,
    loaded: RefCell<HashMap<Name, Option<Rc<Linked>>>>,
    /// The classes of lambdas, from when their host is read until they are asked for.
    lambdas: RefCell<HashMap<Name, Class>>,
    /// The classes that exist but cannot be loaded, each with the superclass that is missing.
    orphans: RefCell<HashMap<Name, Name>>,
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
            orphans: RefCell::default(),
            loading: RefCell::default(),
            refusal: RefCell::default(),
        }
    }

    /// Fails if a class was asked for whose file is refused.
    pub fn check(&self) -> Result<(), Error> {
        self.refusal.take().map_or(Ok(()), Err)
    }

    /// None if the class is missing, or its superclass is.
    pub fn get(&self, name: &str) -> Option<Rc<Linked>> {
        if let Some(known) = self.loaded.borrow().get(name) {
            return known.clone();
        }
        self.loading.borrow_mut().push(name.into());
        let class = self.load(name).unwrap_or_else(|error| {
            self.refusal.borrow_mut().get_or_insert(error);
            None
        });
        self.loading.borrow_mut().pop();
        self.loaded.borrow_mut().insert(name.into(), class.clone());
        class
    }

    /// A class that has been found before, as the owner of any member has.
    pub fn known(&self, name: &str) -> Rc<Linked> {
        self.get(name).expect("the class is loaded")
    }

    /// What to report of `wanted`, which was not found in `class`. A missing superclass is the cause.
    pub fn missing(&self, class: &str, wanted: impl Display) -> String {
        match self.orphans.borrow().get(class) {
            Some(superclass) => format!("{superclass}, a superclass of {class}"),
            None => wanted.to_string(),
        }
    }

    pub fn supertypes<'c>(&'c self, class: &'c Linked) -> impl Iterator<Item = Rc<Linked>> {
        class.supertypes.iter().filter_map(|name| self.get(name))
    }

    fn load(&self, name: &str) -> Result<Option<Rc<Linked>>, Error> {
        let Some(class) = self.read(name)? else { return Ok(None) };
        self.check_depth(&class)?;
        let superclass = class.parent.as_ref().and_then(|parent| self.get(parent));
        if superclass.is_none() && name != OBJECT {
            let mut orphans = self.orphans.borrow_mut();
            let cause = class.parent.map(|parent| orphans.get(&parent).cloned().unwrap_or(parent));
            orphans.extend(cause.map(|cause| (class.name, cause)));
            return Ok(None);
        }
        let interfaces = class.interfaces.iter().filter_map(|it| self.get(it));
        let mut supertypes = IndexSet::new();
        for supertype in superclass.iter().cloned().chain(interfaces) {
            supertypes.extend(supertype.supertypes.iter().cloned());
        }
        supertypes.insert(class.name.clone());
        Ok(Some(Rc::new(Linked { class, superclass, supertypes })))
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
        lambdas.extend(file.lambdas.into_iter().map(|it| (it.name.clone(), it)));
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

    /// `ty` as the IR has it. There an array implements no interface, and a missing class has no name.
    pub fn erased(&self, ty: &Type) -> Type {
        match ty {
            Type::Array(element) => self.erased(element).array(),
            Type::Class(name) if ty.admits_arrays() || self.get(name).is_none() => {
                Type::class(OBJECT)
            }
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
