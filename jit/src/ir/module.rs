//! A module's declarations.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use serde::{Deserialize, Serialize};
use unbar_runtime::abi::BuiltIn;

use super::{
    Access, Callee, Function, Hierarchy, Inlined, InlinedCall, Intrinsic, Op, Runner, Signature,
    Site, SiteCounts, SiteData, Type,
};

/// A class or an interface.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ClassId(u32);
entity_impl!(ClassId, "class");

impl ClassId {
    pub const OBJECT: Self = Self(0);
    /// How many classes come before the module's own.
    pub const BUILT_IN: usize = 1 + BuiltIn::ALL.len();

    pub const fn built_in(class: BuiltIn) -> Self {
        Self(1 + class as u32)
    }

    /// Which of the runtime's classes it is. Nothing extends those, and `new` cannot make them.
    pub fn as_built_in(self) -> Option<BuiltIn> {
        BuiltIn::ALL.get((self.0 as usize).checked_sub(1)?).copied()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FieldId(u32);
entity_impl!(FieldId, "field");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SelectorId(u32);
entity_impl!(SelectorId, "selector");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StaticId(u32);
entity_impl!(StaticId, "static");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StringId(u32);
entity_impl!(StringId, "string");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FuncId(u32);
entity_impl!(FuncId, "func");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExternId(u32);
entity_impl!(ExternId, "extern");

/// Classes and functions, which are a closed world unless it shares its VM. Names are kept without their sigil or quotes.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub classes: Hierarchy,
    pub fields: PrimaryMap<FieldId, Field>,
    pub selectors: PrimaryMap<SelectorId, Selector>,
    pub statics: PrimaryMap<StaticId, Static>,
    /// Distinct strings: the literals, and the texts of traps.
    pub strings: PrimaryMap<StringId, Box<[u8]>>,
    pub externs: PrimaryMap<ExternId, Extern>,
    pub functions: PrimaryMap<FuncId, Function>,
    pub sites: PrimaryMap<Site, SiteData>,
    /// The calls that `inline` replaced.
    pub inlined_calls: PrimaryMap<InlinedCall, Inlined>,
    /// Only a unit's copy of the module has a profile.
    pub profile: SiteCounts,
    /// Whether the host may stop a running call. Only a unit's copy of the module sets it.
    pub is_interruptible: bool,
    /// Whether any function as it was written makes a fiber. Any other may then run on one.
    pub has_fibers: bool,
    /// Whether it was built with positions, so that its user has some other source than its text.
    pub goes_by_positions: bool,
    /// Whether other modules may run beside it.
    pub shares_vm: bool,
    /// So many classes, after the built-in ones, are those of earlier modules. One that this module
    /// cannot make, extend or look into has no members here. Earlier functions have no bodies.
    pub imported_classes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClassKind {
    Class,
    Interface,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Class {
    pub name: String,
    pub kind: ClassKind,
    /// Whether every array is an instance. That is so of `Object`, and of an interface that says so.
    pub admits_arrays: bool,
    pub access: Access,
    /// Whether it or a subtype is open or imported. [`Module::is_open_ended`] is the one to ask.
    pub is_open_ended: bool,
    /// `None` for `Object` alone. An interface's parent is `Object`.
    pub parent: Option<ClassId>,
    /// Every interface that it implements or extends, by any route. Sorted.
    pub interfaces: Vec<ClassId>,
    /// The fields that it declares itself.
    pub fields: Vec<FieldId>,
    /// The methods that it declares itself. An abstract one has no function.
    pub methods: BTreeMap<SelectorId, Option<FuncId>>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub owner: ClassId,
    pub ty: Type,
}

/// A method's name and the types that follow its receiver. Equal ones are one selector.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selector {
    pub name: String,
    pub signature: Signature,
}

#[derive(Clone, Debug)]
pub struct Static {
    pub name: String,
    pub ty: Type,
    /// Whether the host and other modules may read and write it.
    pub exported: bool,
}

/// A function that the embedder supplies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Extern {
    pub name: String,
    pub signature: Signature,
    /// It takes and gives only numbers and `bool`s, and is called by [`Op::CallLeaf`] alone.
    pub is_leaf: bool,
}

impl Extern {
    /// Whether it is the one that needs no embedder. That touches nothing but the bytes that it is given.
    pub fn is_system(&self) -> bool {
        let Signature { params, result } = &self.signature;
        self.name == "unbar.system"
            && (&params[..], *result)
                == (&[Type::I32, Type::I64, Type::I64, Type::STRING], Some(Type::I64))
    }
}

impl Module {
    /// A copy in which no function has a body.
    pub fn declarations(&self) -> Self {
        Self {
            classes: self.classes.clone(),
            fields: self.fields.clone(),
            selectors: self.selectors.clone(),
            statics: self.statics.clone(),
            strings: self.strings.clone(),
            externs: self.externs.clone(),
            functions: self.functions.values().map(Function::declaration).collect(),
            sites: self.sites.clone(),
            inlined_calls: PrimaryMap::new(),
            profile: SiteCounts::default(),
            is_interruptible: false,
            ..*self
        }
    }

    /// Undoes what a unit did to its copy of the [declarations](Self::declarations) of `source`.
    pub fn reset_to(&mut self, source: &Self) {
        let mut functions = Vec::from(std::mem::take(&mut self.functions));
        functions.truncate(source.functions.len());
        for function in functions.iter_mut().filter(|function| function.has_body()) {
            *function = function.declaration();
        }
        self.functions = functions.into();
        (self.inlined_calls, self.profile) = Default::default();
    }

    pub fn main(&self) -> Option<FuncId> {
        self.functions
            .keys()
            .find(|&id| self.functions[id].is_main() && self.functions[id].has_body())
    }

    /// Whether any function looks at the words of the command line.
    pub fn reads_arguments(&self) -> bool {
        self.functions.values().flat_map(Function::insts).any(|inst| {
            matches!(inst.op, Op::Intrinsic(Intrinsic::ArgumentCount | Intrinsic::Argument { .. }))
        })
    }

    /// Whether any function starts a thread or a fiber, as `runner` says.
    pub fn starts(&self, runner: Runner) -> bool {
        self.functions.values().any(|function| function.starts(runner))
    }

    /// The functions that the embedder can call.
    pub fn entry_points(&self) -> impl Iterator<Item = FuncId> {
        let callable =
            |function: &Function| function.has_body() && (function.exported || function.is_main());
        self.functions.keys().filter(move |&id| callable(&self.functions[id]))
    }

    /// What an instance of exactly `class` runs for `selector`.
    pub fn implementation(&self, class: ClassId, selector: SelectorId) -> Option<FuncId> {
        *self.ancestors(class).find_map(|class| self.classes[class].methods.get(&selector))?
    }

    /// Each method of an instance of exactly `class` that is not abstract.
    pub fn methods_of(&self, class: ClassId) -> Vec<(SelectorId, FuncId)> {
        // Subclasses first, so that an override hides what it overrides.
        let mut methods: Vec<_> =
            self.ancestors(class).flat_map(|it| &self.classes[it].methods).collect();
        methods.sort_by_key(|&(&selector, _)| selector);
        methods.dedup_by_key(|&mut (&selector, _)| selector);
        methods
            .into_iter()
            .filter_map(|(&selector, &function)| Some((selector, function?)))
            .collect()
    }

    pub fn callee_name(&self, callee: Callee) -> &str {
        match callee {
            Callee::Function(id) => &self.functions[id].name,
            Callee::Extern(id) => &self.externs[id].name,
            Callee::Method(id) => &self.selectors[id].name,
            Callee::Switch(switch) => switch.word(),
        }
    }

    /// The signature of a method leaves out the receiver.
    pub fn callee_signature(&self, callee: Callee) -> &Signature {
        match callee {
            Callee::Function(id) => &self.functions[id].signature,
            Callee::Extern(id) => &self.externs[id].signature,
            Callee::Method(id) => &self.selectors[id].signature,
            Callee::Switch(switch) => switch.signature(),
        }
    }

    /// Every field of an instance, the inherited ones first.
    pub fn all_fields(&self, class: ClassId) -> Vec<FieldId> {
        let chain: Vec<_> = self.ancestors(class).collect();
        chain.iter().rev().flat_map(|&class| &self.classes[class].fields).copied().collect()
    }

    /// Every class and interface, each followed at once by all its subclasses.
    pub fn classes_in_preorder(&self) -> Vec<ClassId> {
        let mut children = SecondaryMap::<ClassId, Vec<ClassId>>::new();
        for (class, declared) in self.classes.iter().rev() {
            if let Some(parent) = declared.parent {
                children[parent].push(class);
            }
        }
        let mut pending = vec![ClassId::OBJECT];
        std::iter::from_fn(|| pending.pop().inspect(|&class| pending.extend(&children[class])))
            .collect()
    }

    /// `i8[]`, every array type that the module mentions, and the array types inside those. Only
    /// another module can make any other array.
    pub fn array_types(&self) -> BTreeSet<Type> {
        let signatures = (self.functions.values().map(|function| &function.signature))
            .chain(self.externs.values().map(|declared| &declared.signature))
            .chain(self.selectors.values().map(|selector| &selector.signature));
        let variables = self.functions.values().flat_map(|function| function.values.values());
        (signatures.flat_map(|signature| signature.params.iter().copied().chain(signature.result)))
            .chain(variables.map(|variable| variable.ty))
            .chain(self.fields.values().map(|field| field.ty))
            .chain(self.statics.values().map(|declared| declared.ty))
            .chain([Type::STRING])
            .flat_map(|ty| std::iter::successors(Some(ty), |ty| ty.element()))
            .filter(|ty| ty.dimensions > 0)
            .collect()
    }

    /// The types of its `is` and `cast` instructions.
    pub fn tested_types(&self) -> impl Iterator<Item = Type> {
        self.functions.values().flat_map(|function| {
            function.insts().filter_map(|inst| match inst.op {
                Op::Is(_, ty) => Some(ty),
                Op::Cast { .. } => inst.result.map(|result| function.ty(result)),
                _ => None,
            })
        })
    }

    /// Every type that its code may make or test, whatever the passes do.
    pub fn object_types(&self) -> BTreeSet<Type> {
        let mut types = self.array_types();
        types.extend(self.classes.keys().map(Type::class).chain(self.tested_types()));
        types
    }
}

/// The questions about types that are asked most often.
impl Module {
    pub fn is_subtype(&self, sub: Type, sup: Type) -> bool {
        self.classes.is_subtype(sub, sup)
    }

    pub fn ancestors(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        self.classes.ancestors(class)
    }

    pub fn type_name(&self, ty: Type) -> String {
        self.classes.type_name(ty)
    }
}
