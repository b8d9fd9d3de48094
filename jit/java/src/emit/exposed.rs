//! Writes the accesses to fields by their ids, which `Unsafe`, `VarHandle`s and field updaters come down to.
//! Each is a switch, a cast and a typed atomic access, so a wrong id or object is only a trap.

use unbar::builder::{self as ir, Edge, FunctionBuilder, Place};

use super::Emitter;
use crate::bytecode::{Method, Type};
use crate::program::FieldAccess;

impl Emitter<'_> {
    /// `method` takes an id, an object and then the values.
    pub fn field_access(&mut self, access: FieldAccess, method: &Method) -> FunctionBuilder {
        let (mut f, params) = self.method_function(method);
        let kind = method.signature.params.get(2).unwrap_or(&method.signature.result);
        let (choose, other) = (f.block("choose"), f.block("other"));
        f.jump(choose);
        let mut cases = Vec::new();
        for (id, field) in (0..).zip(self.program.reach.exposed_fields.values()) {
            let stored = self.storage(field);
            if stored != *kind && !(stored.is_reference() && kind.is_reference()) {
                continue;
            }
            let block = f.block(&format!("case{id}"));
            f.switch_to(block);
            cases.push((id, Edge::from(block)));
            let place = match field.is_static() {
                true => Place::of_static(&field.symbol),
                false => {
                    let owner = self.value_type(&Type::Class(field.owner.clone()));
                    f.cast(params[1], owner).field(&self.field_name(field))
                }
            };
            let ty = self.stored_type(&stored);
            let fitted = |f: &mut FunctionBuilder, value| {
                if kind.is_reference() { f.cast(value, ty.clone()) } else { value }
            };
            let result = match access {
                FieldAccess::Get => Some(f.atomic_load(place)),
                FieldAccess::Set => {
                    let value = fitted(&mut f, params[2]);
                    f.atomic_store(place, value);
                    None
                }
                FieldAccess::Swap => {
                    let [expected, new] = [params[2], params[3]].map(|value| fitted(&mut f, value));
                    let is_swapped = f.cas(place, expected, new);
                    Some(f.select(ir::Type::I32, is_swapped, 1, 0))
                }
            };
            f.ret(result.map(Into::into));
        }
        f.switch_to(other);
        f.trap("no field of that type has that offset");
        f.switch_to(choose);
        f.switch(params[0], other, cases);
        f
    }
}
