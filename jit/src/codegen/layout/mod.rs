//! How a module's objects and classes look in memory, on every target alike.

mod classes;
mod rows;
mod tables;
mod tiers;

use cranelift_entity::EntityRef;
use unbar_runtime::abi::{ClassInfo, Immortals, MAX_ADDED_BYTES, Shape};

pub use classes::Classes;
pub use rows::{RowKey, RowPlan, Rows};
pub use tables::Tables;
pub use tiers::{CLASSES_PER_ROW, TierWords};

use crate::Error;
use crate::ir::{ExternId, FuncId, Module, ObjectSizes, StringId, Type};

/// Generated code reaches strings and tables by 32-bit displacements.
const MAX_DISPLACEMENT: u64 = i32::MAX as u64;

pub struct Layout {
    pub objects: ObjectSizes,
    pub classes: Classes,
    pub tables: Tables,
    pub rows: RowPlan,
    /// Where each string is, by its id.
    pub strings: Vec<StringPlace>,
    /// `None` for a first module.
    pub later: Option<LaterLinks>,
}

#[derive(Clone, Copy)]
pub struct StringPlace {
    /// Its number among all the strings of the VM. A trap names its text by that.
    pub number: u32,
    /// Its offset from the start of the immortals.
    pub offset: u64,
}

/// How a later module's code, which is for one VM alone, reaches what is there already.
pub struct LaterLinks {
    /// The address of each imported function, by its id.
    pub addresses: Vec<usize>,
    /// The first module's id for each extern, by this module's.
    pub externs: Vec<ExternId>,
    pub first_adapter: usize,
}

impl Layout {
    /// `module` is as its author wrote it, so that the layout is the same under any passes.
    pub fn new(module: &Module) -> Result<Self, Error> {
        Self::with(module, false)
    }

    /// Lays out a program that is compiled while it runs.
    pub fn for_tiers(module: &Module) -> Result<Self, Error> {
        Self::with(module, true)
    }

    fn with(module: &Module, has_tiers: bool) -> Result<Self, Error> {
        let objects = ObjectSizes::new(module);
        let classes = Classes::new(module)?;
        let tables = Tables::new(module, &classes, has_tiers)?;
        let rows =
            if module.shares_vm { Rows::new(module, &classes)?.1 } else { RowPlan::default() };
        let mut layout = Self { objects, classes, tables, rows, strings: Vec::new(), later: None };
        let mut offsets = layout.immortals(module).string_offsets(layout.objects.statics_size());
        let spare = if module.shares_vm { MAX_ADDED_BYTES as u64 } else { 0 };
        if offsets.pop().is_some_and(|end| end + spare > MAX_DISPLACEMENT) {
            return Err(Error::Unsupported("the statics and strings exceed 2 GiB".into()));
        }
        layout
            .strings
            .extend((0..).zip(offsets).map(|(number, offset)| StringPlace { number, offset }));
        Ok(layout)
    }

    /// Describes the statics and strings of a first module to the runtime.
    pub fn immortals(&self, module: &Module) -> Immortals {
        Immortals {
            statics: self.classes.statics(),
            byte_array: self.classes.id(Type::STRING),
            strings: module.strings.values().cloned().collect(),
        }
    }

    pub fn string(&self, string: StringId) -> StringPlace {
        self.strings[string.index()]
    }

    /// `None` unless it is imported.
    pub fn address_of(&self, function: FuncId) -> Option<usize> {
        self.later.as_ref()?.addresses.get(function.index()).copied()
    }

    /// The runtime's number for a host function.
    pub fn extern_number(&self, id: ExternId) -> usize {
        self.later.as_ref().map_or(id, |later| later.externs[id.index()]).index()
    }

    /// What the collector needs to know of each class of a first module.
    pub fn class_infos(&self, module: &Module) -> Vec<ClassInfo> {
        let statics =
            ClassInfo { name: "statics".into(), shape: self.objects.statics_shape(module) };
        self.classes.types().map(|(_, ty)| self.class_info(module, ty)).chain([statics]).collect()
    }

    pub fn class_info(&self, module: &Module, ty: Type) -> ClassInfo {
        let shape = match (ty.element(), ty.as_class()) {
            (Some(element), _) if element.is_reference() => {
                let accepts = if module.shares_vm { 0 } else { self.tables.class_set(element) };
                Shape::ReferenceArray { accepts }
            }
            (Some(element), _) => Shape::PrimitiveArray { element_size: element.size() },
            (None, class) => {
                self.objects.instance_shape(module, class.expect("objects have reference types"))
            }
        };
        ClassInfo { name: module.type_name(ty), shape }
    }
}
