//! Packing numbers into [the word of an `any`](unbar_runtime::abi::any), and telling what one holds.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, MemFlagsData, types};
use unbar_runtime::abi::any::{ADDRESS_BITS, FALSE, LOWEST_FLOAT, NARROW_BITS, ZERO};
use unbar_runtime::abi::{BuiltIn, Claim, Entry, INTEGER_OFFSET, TrapCode};

use super::Body;
use super::branches::Answer;
use crate::codegen::clif::Region;
use crate::ir::{CompareOp, Type, Value};

impl Body<'_, '_> {
    pub(super) fn pack(&mut self, value: Value, may_box: bool) -> clif::Value {
        let number = self.get(value);
        match self.function.ty(value) {
            Type::BOOL => {
                let bit = self.clif.ins().uextend(types::I64, number);
                self.clif.ins().iadd_imm_s(bit, FALSE as i64)
            }
            Type::F64 => {
                let bits = self.clif.pack(number);
                let (inverted, lowest) = (self.clif.ins().bnot(bits), self.lowest_float());
                self.clif.ins().umax(inverted, lowest)
            }
            _ => self.pack_integer(number, may_box),
        }
    }

    fn pack_integer(&mut self, integer: clif::Value, may_box: bool) -> clif::Value {
        let word = self.clif.ins().iadd_imm_s(integer, ZERO as i64);
        let is_wide = |body: &mut Self| {
            let fits = body.is_narrow(word);
            body.clif.is_zero(fits)
        };
        if !may_box {
            self.claim(Claim::IntegerIsNarrow, is_wide);
            return word;
        }
        let packed = self.with_slow_path(
            |body, slow| {
                let is_wide = is_wide(body);
                body.clif.leave_if(is_wide, slow);
                Some(word)
            },
            |body| {
                body.call_slow_path(Entry::BoxInteger, &[integer]);
                Some(body.runtime_result(Type::ANY))
            },
        );
        packed.expect("both paths give a word")
    }

    pub(super) fn holds(&mut self, value: Value, ty: Type) -> clif::Value {
        let word = self.get(value);
        self.count_kind(word);
        match ty {
            Type::I64 => self.as_bool(|body, answer| body.holds_integer(word, answer)),
            _ => self.is_immediate_of(word, ty),
        }
    }

    /// It answers early where it can, and otherwise gives the condition.
    pub(super) fn holds_integer(&mut self, word: clif::Value, answer: &Answer) -> clif::Value {
        let is_narrow = self.is_narrow(word);
        self.answer_if(is_narrow, &answer.yes);
        let is_other = self.is_no_address(word);
        self.answer_if(is_other, &answer.no);
        self.is_box(word)
    }

    pub(super) fn unpack(&mut self, value: Value, ty: Type, checked: bool) -> clif::Value {
        let word = self.get(value);
        self.count_kind(word);
        if ty == Type::I64 {
            return self.unpack_integer(word, checked);
        }
        self.require(checked, |body| body.is_immediate_of(word, ty));
        if ty == Type::F64 { self.float_in(word) } else { self.clif.unpack(word, types::I8) }
    }

    fn unpack_integer(&mut self, word: clif::Value, checked: bool) -> clif::Value {
        let ([boxed, done], cold) = (self.clif.create_blocks(), self.clif.is_cold());
        let is_narrow = self.is_narrow(word);
        let narrow = self.clif.ins().iadd_imm_s(word, -(ZERO as i64));
        self.clif.ins().brif(is_narrow, done, &[BlockArg::from(narrow)], boxed, &[]);

        self.clif.enter(boxed, true);
        self.require(checked, |body| {
            let is_other = body.is_no_address(word);
            body.clif.is_zero(is_other)
        });
        self.require(checked, |body| body.is_box(word));
        let wide = self.integer_in_box(word);
        self.clif.ins().jump(done, &[BlockArg::from(wide)]);
        self.clif.enter(done, cold);
        self.clif.append_block_param(done, types::I64)
    }

    fn require(&mut self, checked: bool, holds: impl FnOnce(&mut Self) -> clif::Value) {
        self.guard(checked, (TrapCode::BadCast, Claim::ClassMatches), |body| {
            let holds = holds(body);
            body.clif.is_zero(holds)
        });
    }

    /// Only floats and boxes can be equal with different words, and only a NaN unequal to itself.
    pub(super) fn compare_any(&mut self, op: CompareOp, left: Value, right: Value) -> clif::Value {
        let words = [left, right].map(|value| self.get(value));
        let are_equal = self.as_bool(|body, answer| {
            let (floats, cold) = (body.clif.create_block(), body.clif.is_cold());
            let lower = body.clif.ins().umin(words[0], words[1]);
            let are_floats = body.is_immediate_of(lower, Type::F64);
            body.clif.leave_if(are_floats, floats);
            let are_same = body.clif.ins().icmp(IntCC::Equal, words[0], words[1]);
            body.answer_if(are_same, &answer.yes);
            for word in words {
                let is_other = body.is_no_address(word);
                body.answer_if(is_other, &answer.no);
                let is_box = body.is_box(word);
                let is_other = body.clif.is_zero(is_box);
                body.answer_if(is_other, &answer.no);
            }
            let [x, y] = words.map(|word| body.integer_in_box(word));
            let are_equal = body.clif.ins().icmp(IntCC::Equal, x, y);
            body.answer(are_equal, answer);

            body.clif.enter(floats, cold);
            let [x, y] = words.map(|word| body.float_in(word));
            body.clif.ins().fcmp(FloatCC::Equal, x, y)
        });
        if op == CompareOp::Eq { are_equal } else { self.clif.is_zero(are_equal) }
    }

    /// `ty` is one of [`Type::PACKED`].
    pub(super) fn is_immediate_of(&mut self, word: clif::Value, ty: Type) -> clif::Value {
        match ty {
            Type::BOOL => self.is_one_above(word, ADDRESS_BITS),
            Type::I64 => self.is_narrow(word),
            _ => {
                let lowest = self.lowest_float();
                self.clif.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, word, lowest)
            }
        }
    }

    pub(super) fn is_immediate(&mut self, word: clif::Value) -> clif::Value {
        let tag = self.clif.ins().ushr_imm_u(word, i64::from(ADDRESS_BITS));
        self.clif.ins().icmp_imm_s(IntCC::NotEqual, tag, 0)
    }

    /// Whether it is null or an immediate.
    pub(super) fn is_no_address(&mut self, word: clif::Value) -> clif::Value {
        let before = self.clif.ins().iadd_imm_s(word, -1);
        self.clif.ins().icmp_imm_s(IntCC::UnsignedGreaterThanOrEqual, before, FALSE as i64 - 1)
    }

    pub(super) fn is_box(&mut self, object: clif::Value) -> clif::Value {
        let boxes = self.lowering.layout.classes.id(Type::built_in(BuiltIn::Integer));
        let class = self.class_of(object);
        self.clif.ins().icmp_imm_s(IntCC::Equal, class, i64::from(boxes.0))
    }

    fn is_narrow(&mut self, word: clif::Value) -> clif::Value {
        self.is_one_above(word, NARROW_BITS)
    }

    fn is_one_above(&mut self, word: clif::Value, bits: u32) -> clif::Value {
        let tag = self.clif.ins().ushr_imm_u(word, i64::from(bits));
        self.clif.ins().icmp_imm_s(IntCC::Equal, tag, 1)
    }

    /// Gives the least word that is a float. It is opaque in a loop, so that it stays in a register.
    fn lowest_float(&mut self) -> clif::Value {
        let lowest = self.clif.word(LOWEST_FLOAT as i64);
        if self.loop_depth > 0 { self.clif.opaque(lowest) } else { lowest }
    }

    fn float_in(&mut self, word: clif::Value) -> clif::Value {
        let bits = self.clif.ins().bnot(word);
        self.clif.ins().bitcast(types::F64, MemFlagsData::new(), bits)
    }

    fn integer_in_box(&mut self, object: clif::Value) -> clif::Value {
        self.clif.load(types::I64, Region::Fields, object, INTEGER_OFFSET as i32)
    }
}
