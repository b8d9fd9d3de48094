//! `is`, `cast` and the check of an array store, each in constant time.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, types};
use unbar_runtime::abi::{Claim, TrapCode, WORD, header};

use super::Body;
use crate::ir::{Type, Value};
use crate::lower::clif::{Region, context_field};

impl Body<'_, '_> {
    pub(super) fn is(&mut self, value: Value, ty: Type) -> clif::Value {
        let object = self.get(value);
        self.and_then(object, |body| body.has_type(object, ty))
    }

    pub(super) fn cast(&mut self, value: Value, ty: Type, checked: bool) {
        if checked || self.checks_claims() {
            let object = self.get(value);
            let (done, cold) = (self.clif.create_block(), self.clif.is_cold());
            let null = self.clif.is_zero(object);
            self.clif.leave_if(null, done);
            self.guard(checked, (TrapCode::BadCast, Claim::ClassMatches), |body| {
                let matches = body.has_type(object, ty);
                body.clif.is_zero(matches)
            });
            self.clif.fall_into(done, cold);
        }
    }

    /// Whether `array` may not hold `value`, which fits the elements of its static type.
    pub(super) fn array_rejects(
        &mut self,
        array: clif::Value,
        static_type: Type,
        value: clif::Value,
    ) -> clif::Value {
        let layout = self.lowering.layout;
        let array_class = self.class_of(array);
        let expected = i64::from(layout.classes.id(static_type).0);
        let narrower = self.clif.ins().icmp_imm_s(IntCC::NotEqual, array_class, expected);
        self.and_then(narrower, |body| {
            body.and_then(value, |body| {
                let set = body.table_word(layout.tables.element_row(), array_class);
                let accepted = body.is_in_set(value, set);
                body.clif.is_zero(accepted)
            })
        })
    }

    pub(super) fn class_of(&mut self, object: clif::Value) -> clif::Value {
        let low = self.clif.load(types::I32, Region::Headers, object, 0);
        let class = self.clif.ins().ushr_imm_u(low, i64::from(header::CLASS_SHIFT));
        self.clif.ins().uextend(types::I64, class)
    }

    pub(super) fn table_word(&mut self, row: i64, index: clif::Value) -> clif::Value {
        let tables = self.clif.read_once(context_field!(tables));
        let bytes = self.scale(index, Type::I64);
        let address = self.clif.ins().iadd(tables, bytes);
        self.clif.load(types::I64, Region::Tables, address, (row * i64::from(WORD)) as i32)
    }

    fn has_type(&mut self, object: clif::Value, ty: Type) -> clif::Value {
        let layout = self.lowering.layout;
        let Some(family) = layout.classes.family(ty) else {
            let set = self.clif.word(layout.tables.class_set(ty).into());
            return self.is_in_set(object, set);
        };
        let class = self.class_of(object);
        if family.len() == 1 {
            return self.clif.ins().icmp_imm_s(IntCC::Equal, class, i64::from(family.start));
        }
        let position = self.clif.ins().iadd_imm_s(class, -i64::from(family.start));
        self.clif.ins().icmp_imm_s(IntCC::UnsignedLessThan, position, family.len() as i64)
    }

    fn is_in_set(&mut self, object: clif::Value, set: clif::Value) -> clif::Value {
        let class = self.class_of(object);
        let word = self.clif.ins().ushr_imm_u(class, i64::from(u64::BITS.ilog2()));
        let word = self.clif.ins().iadd(set, word);
        let bits = self.table_word(0, word);
        // The shift takes its count modulo 64.
        let bits = self.clif.ins().ushr(bits, class);
        let bit = self.clif.ins().band_imm_u(bits, 1);
        self.clif.ins().icmp_imm_s(IntCC::NotEqual, bit, 0)
    }

    /// `first && second`, where `second` is computed only if `first` is not zero.
    fn and_then(
        &mut self,
        first: clif::Value,
        second: impl FnOnce(&mut Self) -> clif::Value,
    ) -> clif::Value {
        let (next, join) = (self.clif.create_block(), self.clif.create_block());
        let cold = self.clif.is_cold();
        let no = self.clif.ins().iconst(types::I8, 0);
        self.clif.ins().brif(first, next, &[], join, &[BlockArg::from(no)]);
        self.clif.enter(next, cold);
        let second = second(self);
        self.clif.ins().jump(join, &[BlockArg::from(second)]);
        self.clif.enter(join, cold);
        self.clif.append_block_param(join, types::I8)
    }
}
