//! Finds the variables that only ever hold null, or new objects of one small shape.

use std::collections::BTreeMap;

use crate::ir::{Constant, FieldId, Function, Inst, Module, Op, Place, Placement, Type, Value};
use crate::opt::analysis::{ControlFlow, Definitions, Fact, Lists};

/// More variables than this would be spilled anyway.
const MAX_FIELDS: usize = 32;
const MAX_ELEMENTS: usize = 16;

/// A field or an element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ObjectSlot {
    Field(FieldId),
    Element(i64),
}

#[derive(Clone, PartialEq, Eq)]
pub struct Shape {
    /// The exact type.
    pub ty: Type,
    pub slots: Vec<(ObjectSlot, Type)>,
}

impl Shape {
    /// The shape of a new object of type `ty`, or why it is not replaced.
    pub fn of(
        module: &Module,
        function: &Function,
        ty: Type,
        length: Option<Value>,
    ) -> Result<Self, Fact> {
        let slots = match (ty.as_class(), ty.element().zip(length)) {
            (Some(class), _) => {
                let fields = module.all_fields(class);
                within(fields.len(), MAX_FIELDS)?;
                fields.into_iter().map(|id| (ObjectSlot::Field(id), module.fields[id].ty)).collect()
            }
            (None, array) => {
                let (element, length) = array.expect("an array has a length");
                let length = function.integer(length).filter(|&length| length >= 0);
                let length = length.ok_or(Fact::VariableSize)?;
                within(length as usize, MAX_ELEMENTS)?;
                (0..length).map(|index| (ObjectSlot::Element(index), element)).collect()
            }
        };
        Ok(Self { ty, slots })
    }

    /// The index of the slot that `place` is known to be.
    pub fn find(&self, function: &Function, place: Place) -> Option<usize> {
        let wanted = match place {
            Place::Field(_, field) => ObjectSlot::Field(field),
            Place::Element { index, .. } => ObjectSlot::Element(function.integer(index)?),
            Place::Static(_) => return None,
        };
        self.slots.iter().position(|&(slot, _)| slot == wanted)
    }

    /// Whether an object of this shape can take the place of a variable of type `ty`.
    fn serves_as(&self, module: &Module, ty: Type) -> bool {
        self.ty == ty || (ty.element().is_none() && module.is_subtype(self.ty, ty))
    }
}

fn within(count: usize, limit: usize) -> Result<(), Fact> {
    if count > limit { Err(Fact::TooManySlots { count, limit }) } else { Ok(()) }
}

/// The results of `new` and the block parameters that may be virtual. Copies and casts count as
/// their originals.
pub type Candidates = BTreeMap<Value, Shape>;

/// Each allocation, with its result and its shape.
pub fn allocations<'f>(
    module: &Module,
    function: &'f Function,
) -> impl Iterator<Item = (&'f Inst, Value, Result<Shape, Fact>)> {
    function.insts().filter_map(move |inst| {
        let (&Op::New { length, placement: Placement::Heap, .. }, Some(object)) =
            (&inst.op, inst.result)
        else {
            return None;
        };
        Some((inst, object, Shape::of(module, function, function.ty(object), length)))
    })
}

/// Extends `candidates`, which are allocations, to the parameters that receive nothing else.
pub fn spread(
    module: &Module,
    function: &Function,
    flow: &ControlFlow,
    definitions: &Definitions,
    candidates: &mut Candidates,
) {
    let mut passed = Vec::new();
    for edge in flow.order().iter().flat_map(|&b| function.blocks[b].terminator.exit.edges()) {
        for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
            let arg = definitions.original(arg);
            if function.ty(param).is_reference() && function.constant(arg) != Some(Constant::Null) {
                passed.push((arg, param));
            }
        }
    }

    let receivers = Lists::new(function.values.len(), &passed);
    let mut pending: Vec<_> = candidates.keys().copied().collect();
    while let Some(value) = pending.pop() {
        for &param in &receivers[value] {
            if !candidates.contains_key(&param) {
                candidates.insert(param, candidates[&value].clone());
                pending.push(param);
            }
        }
    }

    let mixed = passed.iter().filter(|(arg, param)| candidates.get(arg) != candidates.get(param));
    let params = passed.iter().map(|&(_, param)| param);
    let names = function.insts().filter_map(|inst| inst.result).chain(params);
    let mistyped = names.map(|name| (definitions.original(name), function.ty(name))).filter(
        |(original, ty)| {
            candidates.get(original).is_some_and(|shape| !shape.serves_as(module, *ty))
        },
    );
    pending.extend(mixed.map(|&(_, param)| param).chain(mistyped.map(|(original, _)| original)));
    while let Some(value) = pending.pop() {
        if candidates.remove(&value).is_some() {
            pending.extend(&receivers[value]);
        }
    }
}
