//! `is`, `cast` and the check of an array store, each in constant time.

use std::ops::Range;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use rustc_hash::FxHashMap;
use unbar_runtime::abi::{Claim, TrapCode, WORD, header};

use super::Body;
use super::branches::Answer;
use crate::codegen::clif::{Region, context_field};
use crate::ir::{Block, Checks, Type, Value};
use crate::opt::analysis::ControlFlow;

/// The object that was last tested, and its class, for the next link of a chain of tests. Cranelift
/// loads the class again once paths with different stores have met.
#[derive(Default)]
pub struct Tested {
    block: Option<Block>,
    now: Option<(clif::Value, clif::Value)>,
    at_end_of: FxHashMap<Block, (clif::Value, clif::Value)>,
}

impl Tested {
    pub fn enter(&mut self, block: Block, flow: &ControlFlow) {
        self.at_end_of.extend(self.block.replace(block).zip(self.now));
        self.now = match flow.incoming(block) {
            [only] => self.at_end_of.get(&only.from).copied(),
            _ => None,
        };
    }
}

impl Body<'_, '_> {
    pub(super) fn is(&mut self, value: Value, ty: Type, checks: Checks) -> clif::Value {
        let word = self.get(value);
        if checks.contains(Checks::NULL_SOURCE) || self.is_any(value) {
            return self.as_bool(|body, answer| body.is_instance((value, word), ty, answer));
        }
        self.has_type_if_not_null(word, ty)
    }

    /// It answers early if the value is no object, and otherwise gives the condition.
    pub(super) fn is_instance(
        &mut self,
        (value, word): (Value, clif::Value),
        ty: Type,
        answer: &Answer,
    ) -> clif::Value {
        let is_other =
            if self.is_any(value) { self.is_no_address(word) } else { self.clif.is_zero(word) };
        self.answer_if(is_other, &answer.no);
        self.has_type(word, ty)
    }

    fn has_type_if_not_null(&mut self, object: clif::Value, ty: Type) -> clif::Value {
        self.check_not_null(object, false);
        self.tested.now = Some((object, self.class_of(object)));
        self.has_type(object, ty)
    }

    pub(super) fn cast(&mut self, value: Value, ty: Type, checked: bool, checks: Checks) {
        let object = self.get(value);
        let failure = (TrapCode::BadCast, Claim::ClassMatches);
        if self.is_any(value) {
            self.guard(checked, failure, |body| body.is_immediate(object));
        }
        if checked && !checks.contains(Checks::NULL_SOURCE) {
            let fits = self.has_type_if_not_null(object, ty);
            return self.trap_if_zero(fits, TrapCode::BadCast);
        }
        self.check_class(object, checked, failure, |body, _| body.has_type(object, ty));
    }

    /// Traps unless `array` may hold `value`, which fits the elements of its static type.
    pub(super) fn check_element_class(
        &mut self,
        (array, static_type): (clif::Value, Type),
        value: clif::Value,
        kept: bool,
    ) {
        let layout = &self.lowering.layout;
        let failure = (TrapCode::BadArrayStore, Claim::ClassMatches);
        self.check_class(value, kept, failure, |body, done| {
            let array_class = body.class_of(array);
            let expected = i64::from(layout.classes.id(static_type).0);
            let exact = body.clif.ins().icmp_imm_s(IntCC::Equal, array_class, expected);
            // An array seldom has a narrower type than its variable.
            let narrower = body.clif.create_block();
            body.clif.ins().brif(exact, done, &[], narrower, &[]);
            body.clif.enter(narrower, true);
            if body.lowering.module.shares_vm {
                return body.is_accepted_by_rows(array_class, value);
            }
            let set = body.table_word(layout.tables.element_row(), array_class);
            body.is_in_set(value, |body, word| {
                let word = body.clif.ins().iadd(set, word);
                body.table_word(0, word)
            })
        });
    }

    /// Passes null, and an object that `accepts`. That may also leave for the block that it is given.
    pub(super) fn check_class(
        &mut self,
        object: clif::Value,
        kept: bool,
        failure: (TrapCode, Claim),
        accepts: impl FnOnce(&mut Self, clif::Block) -> clif::Value,
    ) {
        if kept || self.checks_claims() {
            let (done, cold) = (self.clif.create_block(), self.clif.is_cold());
            let null = self.clif.is_zero(object);
            self.clif.leave_if(null, done);
            self.guard(kept, failure, |body| {
                let accepted = accepts(body, done);
                body.clif.is_zero(accepted)
            });
            self.clif.fall_into(done, cold);
        }
    }

    pub(super) fn class_of(&mut self, object: clif::Value) -> clif::Value {
        if let Some((_, class)) = self.tested.now.filter(|&(tested, _)| tested == object) {
            return class;
        }
        // Such a class fills two bytes of the header by itself, and needs no shift.
        if !self.lowering.module.shares_vm && self.lowering.layout.classes.count() <= 1 << u16::BITS
        {
            const { assert!(header::CLASS_SHIFT.is_multiple_of(u8::BITS)) };
            let offset = (header::CLASS_SHIFT / u8::BITS) as i32;
            let flags = self.clif.unaligned_flags(Region::Headers);
            return self.clif.ins().uload16(types::I64, flags, object, offset);
        }
        let flags = self.clif.flags(Region::Headers);
        let low = self.clif.ins().uload32(flags, object, 0);
        self.clif.ins().ushr_imm_u(low, i64::from(header::CLASS_SHIFT))
    }

    pub(super) fn table_word(&mut self, row: i64, index: clif::Value) -> clif::Value {
        let tables = self.clif.read_once(context_field!(tables));
        let bytes = self.scale(index, Type::I64);
        let address = self.clif.ins().iadd(tables, bytes);
        self.clif.load(types::I64, Region::Tables, address, (row * i64::from(WORD)) as i32)
    }

    pub(super) fn has_type(&mut self, object: clif::Value, ty: Type) -> clif::Value {
        let layout = &self.lowering.layout;
        self.count_class(|body| body.class_of(object));
        if ty == Type::OBJECT {
            let is_box = self.is_box(object);
            return self.clif.is_zero(is_box);
        }
        let Some(family) = layout.classes.family(ty) else {
            if self.lowering.module.shares_vm {
                return self.has_type_by_row(object, ty);
            }
            let set = layout.tables.class_set(ty).into();
            return self.is_in_set(object, |body, word| body.table_word(set, word));
        };
        self.is_in_range(object, family)
    }

    pub(super) fn is_in_range(&mut self, object: clif::Value, family: Range<u32>) -> clif::Value {
        let class = self.class_of(object);
        if family.len() == 1 {
            return self.clif.ins().icmp_imm_s(IntCC::Equal, class, i64::from(family.start));
        }
        let position = self.clif.ins().iadd_imm_s(class, -i64::from(family.start));
        self.clif.ins().icmp_imm_s(IntCC::UnsignedLessThan, position, family.len() as i64)
    }

    /// `word_of_set` loads the word of a class set that has a given index.
    fn is_in_set(
        &mut self,
        object: clif::Value,
        word_of_set: impl FnOnce(&mut Self, clif::Value) -> clif::Value,
    ) -> clif::Value {
        let class = self.class_of(object);
        let word = self.clif.ins().ushr_imm_u(class, i64::from(u64::BITS.ilog2()));
        let bits = word_of_set(self, word);
        // The shift takes its count modulo 64.
        let bits = self.clif.ins().ushr(bits, class);
        let bit = self.clif.ins().band_imm_u(bits, 1);
        self.clif.ins().icmp_imm_s(IntCC::NotEqual, bit, 0)
    }
}
