//! Field offsets and object sizes.

use std::cmp::Reverse;

use cranelift_entity::{EntityRef, SecondaryMap};
use unbar_runtime::abi::{MAX_INLINE_LENGTH, Shape, WORD, header};

use super::{ClassId, FieldId, Function, Inst, Module, Op, Placement, StaticId, Type};

pub struct ObjectSizes {
    fields: SecondaryMap<FieldId, u32>,
    statics: SecondaryMap<StaticId, u32>,
    /// Where each class's last field ends, which is where a subclass's may start.
    ends: SecondaryMap<ClassId, u32>,
    statics_end: u32,
}

impl ObjectSizes {
    /// The slot of a stack array whose length is not constant.
    pub const SMALL_ARRAY: u64 = (header::ELEMENTS_OFFSET + Placement::SMALL_ARRAY_BYTES) as u64;

    pub fn new(module: &Module) -> Self {
        let mut fields = SecondaryMap::new();
        let mut ends = SecondaryMap::new();
        for class in module.classes_in_preorder() {
            let declared = &module.classes[class];
            let start = declared.parent.map_or(header::FIELDS_OFFSET, |parent| ends[parent]);
            let own = declared.fields.iter().map(|&field| (field, module.fields[field].ty));
            ends[class] = pack(own, start, &mut fields);
        }

        let mut statics = SecondaryMap::new();
        let declared = module.statics.iter().map(|(id, declared)| (id, declared.ty));
        let statics_end = pack(declared, header::FIELDS_OFFSET, &mut statics);
        Self { fields, statics, ends, statics_end }
    }

    /// Places a later module's statics. Those imported are at these offsets, and its own go from
    /// `start` on.
    /// Gives where those end.
    pub fn place_statics(&mut self, module: &Module, imported: &[u32], start: u32) -> u32 {
        module.statics.keys().zip(imported).for_each(|(id, &offset)| self.statics[id] = offset);
        let own = module.statics.iter().skip(imported.len()).map(|(id, it)| (id, it.ty));
        pack(own, start, &mut self.statics)
    }

    /// The bytes that a `new` takes. `None` for an array whose length is unknown, negative or huge.
    pub fn of(&self, ty: Type, constant_length: Option<i64>) -> Option<u64> {
        let Some(element) = ty.element() else {
            return Some(self.instance_size(ty.as_class()?).into());
        };
        let length = u64::try_from(constant_length?).ok().filter(|&n| n <= MAX_INLINE_LENGTH)?;
        let size = u64::from(header::ELEMENTS_OFFSET) + length * u64::from(element.size());
        Some(size.next_multiple_of(WORD.into()))
    }

    /// [`Self::of`] the object that `inst` makes. `None` too if it is no `new`.
    pub fn of_allocation(&self, function: &Function, inst: &Inst) -> Option<u64> {
        let Op::New { length, .. } = inst.op else { return None };
        self.of(function.ty(inst.result?), length.and_then(|length| function.integer(length)))
    }

    pub fn field_offset(&self, field: FieldId) -> u32 {
        self.fields[field]
    }

    /// The static's offset in the object that holds them all.
    pub fn static_offset(&self, id: StaticId) -> u32 {
        self.statics[id]
    }

    fn instance_size(&self, class: ClassId) -> u32 {
        self.ends[class].next_multiple_of(WORD)
    }

    pub fn statics_size(&self) -> u32 {
        self.statics_end.next_multiple_of(WORD)
    }

    pub fn instance_shape(&self, module: &Module, class: ClassId) -> Shape {
        if let Some(built_in) = class.as_built_in() {
            return built_in.shape();
        }
        let fields = module.all_fields(class).into_iter();
        shape(self.instance_size(class), fields.map(|id| (self.fields[id], module.fields[id].ty)))
    }

    pub fn statics_shape(&self, module: &Module) -> Shape {
        let statics = module.statics.iter().map(|(id, declared)| (self.statics[id], declared.ty));
        shape(self.statics_size(), statics)
    }
}

/// Gives each member an aligned offset from `start` on, and returns where they end. The largest go
/// first, so that there is no padding between them.
fn pack<K: EntityRef>(
    members: impl Iterator<Item = (K, Type)>,
    start: u32,
    offsets: &mut SecondaryMap<K, u32>,
) -> u32 {
    let mut members: Vec<_> = members.collect();
    members.sort_by_key(|&(_, ty)| (Reverse(ty.size()), !ty.is_reference()));
    members.into_iter().fold(start, |end, (member, ty)| {
        offsets[member] = end.next_multiple_of(ty.size());
        offsets[member] + ty.size()
    })
}

fn shape(size: u32, members: impl Iterator<Item = (u32, Type)>) -> Shape {
    let mut references: Box<[u32]> =
        members.filter(|(_, ty)| ty.is_reference()).map(|(offset, _)| offset).collect();
    references.sort_unstable();
    Shape::Instance { size, references }
}
