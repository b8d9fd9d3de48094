//! What the host may call, make, read and write, with the types that keep it safe.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use unbar_runtime::abi;
use unbar_runtime::nmt::{self, Category};

use crate::ir::{
    self, Extern, FieldId, FuncId, Hierarchy, Module, ObjectSizes, Signature, StaticId, Type,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Declarations {
    pub file_name: String,
    /// The name of each function of the module, compiled or not.
    pub functions: Vec<String>,
    pub classes: Hierarchy,
    /// The fields are in the order of their ids.
    pub fields: Vec<Field>,
    /// Each static is a field of the object that holds them all, and comes with whether it is exported.
    pub statics: BTreeMap<String, (Field, bool)>,
    /// The type that each number in a header stands for. The number of the statics' object has none.
    pub numbered_types: Vec<Option<Type>>,
    /// Each class and array type that the host can name. It is made when the host first asks.
    #[serde(skip)]
    pub types_by_name: OnceLock<FxHashMap<String, (Type, abi::ClassId)>>,
    /// The functions that the host may call, by name. Each comes with the number of its adapter.
    pub entry_points: BTreeMap<String, (EntryPoint, usize)>,
    /// Where in the code a later module's calls go.
    pub shared_functions: Vec<(FuncId, usize)>,
    /// The externs are in the order of their ids.
    pub externs: Vec<Extern>,
    /// Without an export or an extern, the passes take it that the host never holds an object.
    pub host_has_access: bool,
    /// Whether the program reads the words of its command line itself.
    pub reads_arguments: bool,
}

impl Declarations {
    /// A class or an array type, with its number.
    pub fn type_named(&self, name: &str) -> Option<(Type, abi::ClassId)> {
        self.types_by_name().get(name).copied()
    }

    pub fn types_by_name(&self) -> &FxHashMap<String, (Type, abi::ClassId)> {
        self.types_by_name.get_or_init(|| {
            let _scope = nmt::scope(Category::Symbol);
            let named = |(ty, id): (&Option<_>, _)| {
                ty.map(|ty| (self.classes.type_name(ty), (ty, abi::ClassId(id))))
            };
            self.numbered_types.iter().zip(0..).filter_map(named).collect()
        })
    }

    /// The type that a number in a header stands for. The statics have none.
    #[inline]
    pub fn numbered_type(&self, id: abi::ClassId) -> Option<Type> {
        *self.numbered_types.get(id.0 as usize)?
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub offset: u32,
}

impl Field {
    pub fn of_instance(module: &Module, sizes: &ObjectSizes, id: FieldId) -> Self {
        let ir::Field { name, ty, .. } = &module.fields[id];
        Self { name: name.clone(), ty: *ty, offset: sizes.field_offset(id) }
    }

    pub fn of_static(module: &Module, sizes: &ObjectSizes, id: StaticId) -> Self {
        let ir::Static { name, ty, .. } = &module.statics[id];
        Self { name: name.clone(), ty: *ty, offset: sizes.static_offset(id) }
    }
}

/// A function that the host may call.
#[derive(Clone, Serialize, Deserialize)]
pub struct EntryPoint {
    pub signature: Signature,
    /// The function as messages show it: `@push(%list: List, %n: i64)`.
    pub heading: String,
}

impl EntryPoint {
    pub fn of(module: &Module, id: FuncId) -> Self {
        let function = &module.functions[id];
        let param = |&param: &ir::Value| {
            let ty = module.type_name(function.ty(param));
            match function.variable_name(param) {
                Some(name) => format!("%{name}: {ty}"),
                None => ty,
            }
        };
        let params: Vec<_> = function.params().iter().map(param).collect();
        let heading = format!("@{}({})", function.name, params.join(", "));
        Self { signature: function.signature.clone(), heading }
    }
}
