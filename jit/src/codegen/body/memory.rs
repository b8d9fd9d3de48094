//! Loads and stores of fields, elements and statics.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder, types};
use unbar_runtime::abi::{Claim, TrapCode, header};

use super::Body;
use super::barrier::Stored;
use crate::codegen::clif::{Region, context_field, machine_type};
use crate::ir::{Checks, Place, Type, Value};

/// What kind of object a slot is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Instance,
    Array,
    Statics,
}

/// A place that has passed its checks. It points into an object, so it must not outlive the
/// instruction: no stack map would hold it.
#[derive(Clone, Copy)]
pub struct Slot {
    pub object: clif::Value,
    pub holder: Holder,
    ty: Type,
    base: clif::Value,
    offset: i32,
}

impl Slot {
    fn region(self) -> Region {
        if self.holder == Holder::Array { Region::Elements } else { Region::Fields }
    }
}

impl Body<'_, '_> {
    pub(super) fn load(&mut self, place: Place, atomic: bool, checks: Checks) -> clif::Value {
        let slot = self.slot(place, checks);
        let ty = machine_type(slot.ty);
        if atomic {
            let (flags, address) = (self.clif.flags(slot.region()), self.address(slot));
            self.clif.ins().atomic_load(ty, flags, address)
        } else {
            self.clif.load(ty, slot.region(), slot.base, slot.offset)
        }
    }

    pub(super) fn store(&mut self, place: Place, value: Value, atomic: bool, checks: Checks) {
        self.write(place, value, checks, |body, slot, value| {
            if atomic {
                let (flags, address) = (body.clif.flags(slot.region()), body.address(slot));
                // Cranelift drops an `atomic_store` that repeats the one before it, although another
                // thread may have changed the place in between. It never drops an exchange.
                let ty = machine_type(slot.ty);
                body.clif.ins().atomic_rmw(ty, flags, AtomicRmwOp::Xchg, address, value);
            } else {
                body.clif.store(slot.region(), value, slot.base, slot.offset);
            }
        });
    }

    /// The barrier runs whether or not the exchange took place, which is harmless.
    pub(super) fn cas(
        &mut self,
        place: Place,
        expected: Value,
        new: Value,
        checks: Checks,
    ) -> clif::Value {
        let expected = self.get(expected);
        self.write(place, new, checks, |body, slot, new| {
            let (flags, address) = (body.clif.flags(slot.region()), body.address(slot));
            let old = body.clif.ins().atomic_cas(flags, address, expected, new);
            body.clif.ins().icmp(IntCC::Equal, old, expected)
        })
    }

    /// Puts a store's checks before `access`, and its barrier after.
    fn write<T>(
        &mut self,
        place: Place,
        value: Value,
        checks: Checks,
        access: impl FnOnce(&mut Self, Slot, clif::Value) -> T,
    ) -> T {
        let (is_reference, is_any) = (self.is_reference(value), self.is_any(value));
        if is_reference {
            self.count_execution();
        }
        let (slot, value) = (self.slot(place, checks), self.get(value));
        if let (Place::Element { array, .. }, true) = (place, slot.ty.is_object()) {
            let array = (slot.object, self.function.ty(array));
            self.check_element_class(array, value, checks.contains(Checks::ELEMENT_CLASS));
        }
        let result = access(self, slot, value);
        if is_reference {
            self.barrier(slot, Stored { word: value, is_any }, checks);
        }
        result
    }

    fn slot(&mut self, place: Place, checks: Checks) -> Slot {
        let (module, sizes) = (self.lowering.module, &self.lowering.layout.objects);
        match place {
            Place::Field(object, field) => {
                let object = self.target(object, checks);
                let (ty, offset) = (module.fields[field].ty, sizes.field_offset(field) as i32);
                Slot { object, holder: Holder::Instance, ty, base: object, offset }
            }
            Place::Static(id) => {
                let object = self.clif.read_once(context_field!(immortals));
                if checks.contains(Checks::NULL_TARGET) {
                    self.check_not_null(object, true);
                }
                let (ty, offset) = (module.statics[id].ty, sizes.static_offset(id) as i32);
                Slot { object, holder: Holder::Statics, ty, base: object, offset }
            }
            Place::Element { array, index } => {
                let ty = self.element_type(array);
                let (variable, addend) = match checks.contains(Checks::BOUNDS) {
                    true => (index, 0),
                    false => self.lifetimes.split_index(index),
                };
                let (object, index) = (self.target(array, checks), self.get_word(index));
                self.check_bounds(checks, |body| {
                    // A negative index is a huge one here.
                    let length = match body.lifetimes.constant_length(array) {
                        Some(length) => body.clif.word(length),
                        None => body.length(object),
                    };
                    body.clif.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length)
                });
                let variable = self.get_word(variable);
                let bytes = self.scale(variable, ty);
                let base = self.clif.ins().iadd(object, bytes);
                let offset = header::ELEMENTS_OFFSET as i32 + addend as i32 * ty.size() as i32;
                Slot { object, holder: Holder::Array, ty, base, offset }
            }
        }
    }

    pub(super) fn check_bounds(
        &mut self,
        checks: Checks,
        outside: impl FnOnce(&mut Self) -> clif::Value,
    ) {
        let outcome = (TrapCode::IndexOutOfBounds, Claim::IndexInBounds);
        self.guard(checks.contains(Checks::BOUNDS), outcome, outside);
    }

    pub(super) fn element_type(&self, array: Value) -> Type {
        self.function.ty(array).element().expect("only arrays have elements")
    }

    /// The bytes that `count` elements take.
    pub(super) fn scale(&mut self, count: clif::Value, element: Type) -> clif::Value {
        self.clif.ins().ishl_imm_u(count, i64::from(element.size().ilog2()))
    }

    pub(super) fn address(&mut self, slot: Slot) -> clif::Value {
        self.clif.ins().iadd_imm_s(slot.base, i64::from(slot.offset))
    }

    pub(super) fn length(&mut self, array: clif::Value) -> clif::Value {
        self.clif.load(types::I64, Region::Headers, array, header::LENGTH_OFFSET as i32)
    }
}
