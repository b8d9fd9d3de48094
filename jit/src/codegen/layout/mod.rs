//! How a module's objects and classes look in memory, on every target alike.

mod classes;
mod tables;
mod tiers;

use cranelift_entity::EntityRef;
use unbar_runtime::abi::{ClassInfo, Immortals, Shape};

pub use classes::Classes;
use classes::RuntimeClass;
pub use tables::Tables;
pub use tiers::{CLASSES_PER_ROW, TierWords};

use crate::Error;
use crate::ir::{Module, ObjectSizes, StringId, Type};

/// Generated code reaches strings and tables by 32-bit displacements.
const MAX_DISPLACEMENT: u64 = i32::MAX as u64;

pub struct Layout {
    pub objects: ObjectSizes,
    pub classes: Classes,
    pub tables: Tables,
    pub immortals: Immortals,
    string_offsets: Vec<u64>,
}

impl Layout {
    /// `module` is as its author wrote it, so that the layout is the same under any passes.
    pub fn new(module: &Module) -> Result<Self, Error> {
        Self::with(module, false)
    }

    /// For a program that is compiled while it runs.
    pub fn for_tiers(module: &Module) -> Result<Self, Error> {
        Self::with(module, true)
    }

    fn with(module: &Module, has_tiers: bool) -> Result<Self, Error> {
        let objects = ObjectSizes::new(module);
        let classes = Classes::new(module)?;
        let tables = Tables::new(module, &classes, has_tiers)?;
        let immortals = Immortals {
            statics: classes.statics(),
            byte_array: classes.id(Type::STRING),
            strings: module.strings.values().cloned().collect(),
        };
        let string_offsets = immortals.string_offsets(objects.statics_size());
        if string_offsets.last().is_some_and(|&end| end > MAX_DISPLACEMENT) {
            return Err(Error::Unsupported("the statics and strings exceed 2 GiB".into()));
        }
        Ok(Self { objects, classes, tables, immortals, string_offsets })
    }

    /// From the start of the immortals.
    pub fn string_offset(&self, string: StringId) -> i64 {
        self.string_offsets[string.index()] as i64
    }

    /// What the collector needs to know of each class.
    pub fn class_infos(&self, module: &Module) -> Vec<ClassInfo> {
        let info = |class| match class {
            RuntimeClass::Statics => {
                ClassInfo { name: "statics".into(), shape: self.objects.statics_shape(module) }
            }
            RuntimeClass::Of(ty) => {
                ClassInfo { name: module.type_name(ty), shape: self.shape(module, ty) }
            }
        };
        self.classes.iter().map(|(_, class)| info(class)).collect()
    }

    fn shape(&self, module: &Module, ty: Type) -> Shape {
        match (ty.element(), ty.as_class()) {
            (Some(element), _) if element.is_reference() => {
                Shape::ReferenceArray { accepts: self.tables.class_set(element) }
            }
            (Some(element), _) => Shape::PrimitiveArray { element_size: element.size() },
            (None, class) => {
                self.objects.instance_shape(module, class.expect("objects have reference types"))
            }
        }
    }
}
