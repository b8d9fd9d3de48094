//! What a module lets the other modules of its VM do, and so what its passes must allow for.
//!
//! Where `Module::shares_vm` is false there are no others, and no mark has any effect.

use std::collections::BTreeSet;

use cranelift_entity::EntitySet;
use serde::{Deserialize, Serialize};

use super::{Class, ClassId, ClassKind, FuncId, Module, SelectorId, Type};

/// What a later module may do with a class or an interface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Access {
    /// It can only hold its instances and pass them on.
    #[default]
    Private,
    /// It can name it, make it, and use its members.
    Exported,
    /// It can extend or implement it too.
    Open,
}

impl Access {
    /// What goes before `class` or `interface`.
    pub fn word(self) -> Option<&'static str> {
        match self {
            Self::Private => None,
            Self::Exported => Some("export"),
            Self::Open => Some("open"),
        }
    }
}

impl Module {
    /// Its own classes and interfaces, which are neither built in nor imported.
    pub fn own_classes(&self) -> impl Iterator<Item = ClassId> {
        self.classes.keys().skip(ClassId::BUILT_IN + self.imported_classes)
    }

    pub fn is_imported(&self, class: ClassId) -> bool {
        let first = ClassId::BUILT_IN as u32;
        (first..first + self.imported_classes as u32).contains(&class.as_u32())
    }

    /// Whether a value of this type may have a class, or be an array of a type, that the module does not know.
    pub fn is_open_ended(&self, class: ClassId) -> bool {
        #[cfg(test)]
        if crate::opt::passes::planted::is_active(crate::opt::passes::planted::Flaw::NothingIsOpen)
        {
            return false;
        }
        let Class { admits_arrays, is_open_ended, .. } = self.classes[class];
        self.shares_vm && (admits_arrays || is_open_ended)
    }

    /// As [`Self::is_open_ended`], for a receiver of any type.
    pub fn is_open_receiver(&self, ty: Type) -> bool {
        self.is_open_ended(ty.as_class().unwrap_or(ClassId::OBJECT))
    }

    /// Whether a function may run on a fiber that this module or another made.
    pub fn may_be_on_fiber(&self) -> bool {
        self.has_fibers || self.shares_vm
    }

    /// The methods that other modules can call on an instance of exactly `class`.
    pub fn shared_methods(&self, class: ClassId) -> impl Iterator<Item = (SelectorId, FuncId)> {
        let is_shared = self.shares_vm && self.classes[class].kind == ClassKind::Class;
        let visible = (self.classes.supertypes(class).map(|above| &self.classes[above]))
            .filter(|above| is_shared && above.access != Access::Private);
        let selectors: BTreeSet<_> = visible.flat_map(|it| it.methods.keys().copied()).collect();
        selectors.into_iter().filter_map(move |it| Some((it, self.implementation(class, it)?)))
    }

    /// Its own functions that other modules can call, by name or as a method. They are in order.
    pub fn shared_functions(&self) -> Vec<FuncId> {
        if !self.shares_vm {
            return Vec::new();
        }
        let mut methods = EntitySet::new();
        methods.extend(self.own_classes().flat_map(|it| self.shared_methods(it)).map(|it| it.1));
        let own = self.functions.iter().filter(|(_, function)| function.has_body());
        own.filter(|&(id, it)| it.exported || methods.contains(id)).map(|(id, _)| id).collect()
    }

    /// All that the host or another module can call.
    pub fn entries(&self) -> Vec<FuncId> {
        let all: BTreeSet<_> = self.entry_points().chain(self.shared_functions()).collect();
        all.into_iter().collect()
    }
}
