//! Finds the member that an instruction names, and the method that a virtual call selects, by the
//! rules of the JVM.

use std::rc::Rc;

use super::{Classes, Linked, Native};
use crate::bytecode::{
    Constant, Field, FieldRef, Instruction, Invoke, Method, MethodRef, Name, OBJECT, Signature,
    Type,
};

/// What an instruction refers to.
pub enum Link {
    Nothing,
    Field(Rc<Field>),
    /// The class that is instantiated.
    Class(Rc<Linked>),
    Call(Call),
}

pub enum Call {
    Direct(Rc<Method>),
    Virtual(Dispatch),
    Native(Native, Rc<Method>),
    CloneArray,
}

/// A virtual call of `method` on an instance of `receiver`.
#[derive(Clone)]
pub struct Dispatch {
    pub receiver: Name,
    pub method: Rc<Method>,
}

impl Dispatch {
    /// The method's name in the IR. A package-private one is another method in each package.
    pub fn selector(&self) -> String {
        let Method { name, signature, .. } = &*self.method;
        match self.method.is_package_private() {
            true => format!("{name}{} in {}", signature.descriptor(), self.method.package()),
            false => format!("{name}{}", signature.descriptor()),
        }
    }

    /// A name that no other dispatch, and no method, has.
    pub fn symbol(&self) -> Name {
        format!("{}.<virtual {}>", self.receiver, self.selector()).into()
    }

    pub fn admits_arrays(&self) -> bool {
        &*self.receiver == OBJECT
    }
}

impl Link {
    /// The class that must be initialised before the instruction runs.
    pub fn initializes(&self) -> Option<&Name> {
        match self {
            Self::Field(field) if field.is_static() => Some(&field.owner),
            Self::Call(Call::Direct(method)) if method.is_static() => Some(&method.owner),
            Self::Class(class) => Some(&class.name),
            _ => None,
        }
    }
}

impl Classes {
    /// The error is the name of what is missing.
    pub fn link(&self, instruction: &Instruction) -> Result<Link, String> {
        use Instruction as I;
        match instruction {
            I::GetField(field) | I::PutField(field) => self.link_field(field, false),
            I::GetStatic(field) | I::PutStatic(field) => self.link_field(field, true),
            I::Invoke(kind, method) => self
                .link_call(*kind, method)
                .map(Link::Call)
                .ok_or_else(|| self.missing(&method.owner.to_string(), method)),
            I::New(name) | I::Closure { class: name, .. } => {
                let class = self.get(name).filter(|class| !class.is_abstract());
                class.map(Link::Class).ok_or_else(|| self.missing(name, name))
            }
            I::NewArray(ty) | I::Cast(ty) | I::InstanceOf(ty) | I::Push(Constant::Class(ty)) => {
                let missing = ty.base_class().filter(|name| self.get(name).is_none());
                missing.map_or(Ok(Link::Nothing), |name| Err(self.missing(name, name)))
            }
            I::Unsupported(what) => Err(what.clone()),
            _ => Ok(Link::Nothing),
        }
    }

    fn link_field(&self, wanted: &FieldRef, is_static: bool) -> Result<Link, String> {
        let field = self.find_field(wanted).filter(|field| field.is_static() == is_static);
        field.map(Link::Field).ok_or_else(|| self.missing(&wanted.class, wanted))
    }

    pub fn find_field(&self, wanted: &FieldRef) -> Option<Rc<Field>> {
        self.get(&wanted.class)?.supertypes.iter().rev().find_map(|class| {
            let fields = &self.get(class)?.fields;
            fields.iter().find(|it| it.name == wanted.name && it.ty == wanted.ty).cloned()
        })
    }

    fn link_call(&self, kind: Invoke, wanted: &MethodRef) -> Option<Call> {
        let class = match &wanted.owner {
            _ if wanted.is_array_clone() => return Some(Call::CloneArray),
            Type::Class(name) if !wanted.owner.admits_arrays() => self.get(name)?,
            _ => self.get(OBJECT)?,
        };
        let method = self.find_method(&class, &wanted.name, &wanted.signature)?;
        if method.is_static() != (kind == Invoke::Static) {
            return None;
        }
        if kind == Invoke::Virtual && method.is_virtual() && !method.is_final() && !class.is_final()
        {
            return Some(Call::Virtual(Dispatch { receiver: class.name.clone(), method }));
        }
        match method.code {
            Some(_) => Some(Call::Direct(method)),
            None => Some(Call::Native(Native::of(&method)?, method)),
        }
    }

    fn find_method(&self, class: &Linked, name: &str, signature: &Signature) -> Option<Rc<Method>> {
        // A constructor is not inherited, and an interface has only `Object`'s public methods.
        let depth = if name == "<init>" { 1 } else { usize::MAX };
        let is_visible =
            |it: &&Rc<Method>| !class.is_interface() || it.owner == class.name || it.is_public();
        let mut ancestors = class.ancestors().take(depth);
        let declared = ancestors.find_map(|it| it.method(name, signature).filter(is_visible));
        declared.cloned().or_else(|| self.interface_method(class, name, signature))
    }

    /// Of the most specific such methods in the interfaces of `class`, one with code if there is one.
    fn interface_method(
        &self,
        class: &Linked,
        name: &str,
        signature: &Signature,
    ) -> Option<Rc<Method>> {
        let interfaces = self.supertypes(class).filter(|it| it.is_interface());
        let candidates: Vec<_> = interfaces
            .filter_map(|it| {
                Some((it.method(name, signature).filter(|it| it.is_virtual())?.clone(), it))
            })
            .collect();
        let is_overridden = |method: &Method| {
            let mut others = candidates.iter().filter(|(_, other)| other.name != method.owner);
            others.any(|(_, other)| other.supertypes.contains(&method.owner))
        };
        let specific = candidates.iter().map(|(method, _)| method).filter(|it| !is_overridden(it));
        specific.max_by_key(|method| method.code.is_some()).cloned()
    }

    /// What a virtual call of `method` runs on an instance of `class`. None if that has no code.
    pub fn select(&self, class: &Linked, method: &Method) -> Option<Rc<Method>> {
        let Method { name, signature, .. } = method;
        let namesakes = class.ancestors().filter_map(|it| it.method(name, signature));
        let namesakes: Vec<_> = namesakes.filter(|it| it.is_virtual()).collect();
        // A package-private method is overridden only within its package, until one there opens it.
        let (mut selected, mut is_open) = (None, !method.is_package_private());
        for candidate in namesakes.into_iter().rev() {
            if is_open || candidate.package() == method.package() {
                is_open |= !candidate.is_package_private();
                selected = Some(candidate.clone());
            }
        }
        let selected = selected.or_else(|| self.interface_method(class, name, signature));
        selected.filter(|method| method.code.is_some())
    }
}
