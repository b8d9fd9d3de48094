//! Finds the method that a call runs, once its reference has been resolved (JVMS 5.4.5 and 5.4.6).

use std::rc::Rc;

use super::access::require;
use super::{Classes, Failure, LinkageError, Linked};
use crate::bytecode::{Method, Name, OBJECT, Signature};

/// A virtual call of `method` on an instance of `receiver`.
pub struct Dispatch {
    pub receiver: Name,
    pub method: Rc<Method>,
    /// The method's name in the IR. One that is not public can select what a public one would not,
    /// so it is another method, and a package-private one is another in each package.
    pub selector: String,
    /// A name that no other dispatch, and no method, has.
    pub symbol: Name,
}

impl Dispatch {
    pub(super) fn new(receiver: Name, method: Rc<Method>) -> Rc<Self> {
        let Method { name, signature, .. } = &*method;
        let descriptor = signature.descriptor();
        let selector = match method.is_package_private() {
            true => [name, &*descriptor, " in ", method.package()].concat(),
            false if method.is_public() => [name, &*descriptor].concat(),
            false => ["protected ", name, &descriptor].concat(),
        };
        let symbol = [&receiver, ".<virtual ", &selector, ">"].concat().into();
        Rc::new(Self { receiver, method, selector, symbol })
    }

    pub fn admits_arrays(&self) -> bool {
        &*self.receiver == OBJECT
    }
}

impl Classes {
    /// What a virtual call of `method` runs on an instance of `class`. The result always has code.
    pub fn select(&self, class: &Linked, method: &Method) -> Result<Rc<Method>, Failure> {
        let Method { name, signature, .. } = method;
        let owner = self.known(&method.owner);
        let below = class.ancestors().filter(|it| owner.is_interface() || it.extends_or_is(&owner));
        let namesakes = below.filter_map(|it| {
            let namesake = it.method(name, signature).filter(|it| it.is_virtual())?;
            (!it.conceals(namesake.visibility(), &owner)).then_some(namesake)
        });
        // A package-private method is overridden only within its package, until one there opens it.
        let (mut selected, mut is_open) = (None, !method.is_package_private());
        for candidate in namesakes.collect::<Vec<_>>().into_iter().rev() {
            if is_open || candidate.package() == method.package() {
                is_open |= !candidate.is_package_private();
                selected = Some(candidate.clone());
            }
        }
        if let Some(selected) = selected.as_ref().filter(|_| owner.is_interface()) {
            require(selected.is_public(), LinkageError::IllegalAccess, || selected.quoted())?;
        }
        self.runnable(class, method, selected)
    }

    /// What `invokespecial` of `method` runs, when its search starts at `class`.
    pub(super) fn select_special(
        &self,
        class: &Linked,
        method: &Method,
    ) -> Result<Rc<Method>, Failure> {
        let owner = self.known(&method.owner);
        let declared = class.find_declared(&method.name, &method.signature, |holder, it| {
            !it.is_static() && !holder.conceals(it.visibility(), &owner)
        });
        self.runnable(class, method, declared)
    }

    /// `declared`, or else the default that `class` inherits for `method`, if that has code.
    fn runnable(
        &self,
        class: &Linked,
        method: &Method,
        declared: Option<Rc<Method>>,
    ) -> Result<Rc<Method>, Failure> {
        let mut candidates = Vec::from_iter(declared);
        if candidates.is_empty() {
            candidates = self.maximally_specific(class, &method.name, &method.signature);
            candidates.retain(|it| it.code.is_some());
        }
        let member = || method.as_member_of(&class.name);
        match &candidates[..] {
            [only] if only.code.is_some() => Ok(only.clone()),
            [only] if only.is_native() && self.known(&only.owner).is_library() => {
                Err(Failure::gap(member()))
            }
            [only] if only.is_native() => {
                Err(Failure::new(member(), LinkageError::UnsatisfiedLink, only.quoted()))
            }
            _ if self.may_lack(class, &method.name, method.signature.types()) => {
                Err(Failure::gap(member()))
            }
            [first, second, ..] => {
                let [first, second] = [first, second].map(|it| format!("{}.{}", it.owner, it.name));
                let message = format!("Conflicting default methods: {first} {second}");
                Err(Failure::conflict(LinkageError::IncompatibleClassChange, message))
            }
            _ => Err(Failure::new(member(), LinkageError::AbstractMethod, method.quoted())),
        }
    }

    /// The methods of the interfaces of `class` that no method of another of them overrides.
    pub(super) fn maximally_specific(
        &self,
        class: &Linked,
        name: &str,
        signature: &Signature,
    ) -> Vec<Rc<Method>> {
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
        let methods = candidates.iter().map(|(method, _)| method);
        methods.filter(|it| !is_overridden(it)).cloned().collect()
    }
}

impl Linked {
    /// The nearest such method in this class or a superclass that `counts`, given the class that
    /// declares it. An interface inherits only the public instance methods of `Object`.
    pub(super) fn find_declared(
        &self,
        name: &str,
        signature: &Signature,
        counts: impl Fn(&Linked, &Method) -> bool,
    ) -> Option<Rc<Method>> {
        self.ancestors().find_map(|holder| {
            let method = holder.method(name, signature)?;
            let is_inherited = !self.is_interface()
                || holder.name == self.name
                || method.is_public() && !method.is_static();
            (is_inherited && counts(holder, method)).then(|| method.clone())
        })
    }
}
