//! Which classes may use or extend which (JVMS 5.3.5 and 5.4.4).
//!
//! `javac` keeps these rules, so they fail only where classes were compiled apart and are out of step.
//! The library is not judged by them, since its modifiers need not be the JDK's.

use super::{Classes, Failure, LinkageError, Linked};
use crate::bytecode::{Class, Visibility};

impl Class {
    fn is_visible_to(&self, user: &Class) -> bool {
        self.is_library()
            || user.is_library()
            || self.is_public()
            || self.package() == user.package()
    }

    /// Whether `user` is to see past a member of this class, as one that the JDK does not offer it.
    pub(super) fn conceals(&self, member: Visibility, user: &Class) -> bool {
        self.is_library() && !user.is_library() && member <= Visibility::Package
    }
}

impl Classes {
    pub(super) fn check_class_access(&self, class: &Class, user: &Class) -> Result<(), Failure> {
        let message = || format!("failed to access class {} from class {}", class.name, user.name);
        require(class.is_visible_to(user), LinkageError::IllegalAccess, message)
    }

    /// `member` describes one that `owner` declares.
    pub(super) fn check_member_access(
        &self,
        (owner, visibility): (&Class, Visibility),
        user: &Linked,
        member: impl FnOnce() -> String,
    ) -> Result<(), Failure> {
        let is_neighbour = || owner.package() == user.package();
        let (is_allowed, modifier) = match visibility {
            _ if owner.is_library() || owner.name == user.name => return Ok(()),
            Visibility::Public => return Ok(()),
            Visibility::Protected => {
                (is_neighbour() || user.supertypes.contains(&owner.name), "protected ")
            }
            Visibility::Package => (is_neighbour(), ""),
            Visibility::Private => (self.nest(owner) == self.nest(user), "private "),
        };
        let message = || format!("class {} tried to access {modifier}{}", user.name, member());
        require(is_allowed, LinkageError::IllegalAccess, message)
    }

    /// The host that a class names, if that host agrees, and otherwise the class itself.
    fn nest<'c>(&self, class: &'c Class) -> &'c str {
        let agrees = |host: &&_| {
            let host = self.get(host).filter(|host| host.package() == class.package());
            host.is_some_and(|host| host.nest_members.contains(&class.name))
        };
        class.nest_host.as_deref().filter(agrees).unwrap_or(&class.name)
    }
}

/// Fails unless `class` may name `supertype` as its superclass, or else as one of its interfaces.
pub(super) fn check_supertype(
    class: &Class,
    supertype: &Linked,
    is_superclass: bool,
) -> Result<(), Failure> {
    use LinkageError::{IllegalAccess, IncompatibleClassChange};
    let (name, other) = (&class.name, &supertype.name);
    require(supertype.is_interface() != is_superclass, IncompatibleClassChange, || {
        match is_superclass {
            true => format!("class {name} has interface {other} as super class"),
            false => {
                format!("class {name} can not implement {other}, because it is not an interface")
            }
        }
    })?;
    if supertype.is_library() {
        return Ok(());
    }
    require(!supertype.is_final(), IncompatibleClassChange, || {
        format!("class {name} cannot inherit from final class {other}")
    })?;
    let permitted = supertype.permitted_subclasses.as_ref();
    require(permitted.is_none_or(|it| it.contains(name)), IncompatibleClassChange, || {
        format!("class {name} cannot inherit from sealed class {other}")
    })?;
    require(supertype.is_visible_to(class), IllegalAccess, || {
        format!("class {name} cannot access its supertype {other}")
    })?;
    let inherited = supertype.ancestors().filter(|it| !it.is_library()).flat_map(|it| &it.methods);
    inherited.filter(|it| it.is_final() && it.is_virtual()).try_for_each(|sealed| {
        let own = class.method(&sealed.name, &sealed.signature).filter(|it| it.is_virtual());
        let is_overridden =
            own.is_some_and(|it| !sealed.is_package_private() || it.package() == sealed.package());
        require(!is_overridden, IncompatibleClassChange, || {
            format!("class {name} overrides final method {}", sealed.as_member_of(&sealed.owner))
        })
    })
}

pub(super) fn require(
    holds: bool,
    error: LinkageError,
    message: impl FnOnce() -> String,
) -> Result<(), Failure> {
    if holds { Ok(()) } else { Err(Failure::conflict(error, message())) }
}
