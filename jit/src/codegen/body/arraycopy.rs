//! `arraycopy`: the checks inline, the move in the runtime, and one barrier for the range.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use unbar_runtime::abi::{Claim, Entry, TrapCode, header};

use super::Body;
use crate::codegen::clif::{Region, machine_type};
use crate::ir::{Checks, Type, Value};

/// A constant number of primitives up to this needs no call.
const MAX_COPIED_IN_LINE: i64 = 4;

impl Body<'_, '_> {
    pub(super) fn arraycopy(&mut self, arrays: [Value; 2], range: [Value; 3], checks: Checks) {
        let element = self.element_type(arrays[1]);
        if element.is_reference() {
            self.count_execution();
        }
        let [source, target] = arrays.map(|array| self.get(array));
        let [from, to, count] = range.map(|number| self.get_word(number));
        self.check_not_null(source, checks.contains(Checks::NULL_SOURCE));
        self.check_not_null(target, checks.contains(Checks::NULL_TARGET));
        self.check_bounds(checks, |body| {
            let signs = body.clif.ins().bor(from, to);
            let signs = body.clif.ins().bor(signs, count);
            body.clif.ins().icmp_imm_s(IntCC::SignedLessThan, signs, 0)
        });
        for (array, start) in [(source, from), (target, to)] {
            self.check_bounds(checks, |body| {
                // Neither is negative, so their sum fits an unsigned word.
                let (end, length) = (body.clif.ins().iadd(start, count), body.length(array));
                body.clif.ins().icmp(IntCC::UnsignedGreaterThan, end, length)
            });
        }

        if element.is_reference() {
            self.copy_references([source, from, target, to, count], element, checks);
        } else {
            let from = self.element_address(source, from, element);
            let to = self.element_address(target, to, element);
            match self.function.integer(range[2]) {
                Some(count @ 0..=MAX_COPIED_IN_LINE) => {
                    self.copy_in_line(from, to, count as u32, element)
                }
                _ => {
                    let bytes = self.scale(count, element);
                    self.call_runtime(Entry::CopyBytes, &[from, to, bytes]);
                }
            }
        }
    }

    /// It loads all the elements first, since the ranges may overlap.
    fn copy_in_line(&mut self, from: clif::Value, to: clif::Value, count: u32, element: Type) {
        let offsets = || (0..count).map(|index| (index * element.size()) as i32);
        let load = |offset| self.clif.load(machine_type(element), Region::Elements, from, offset);
        let values: Vec<_> = offsets().map(load).collect();
        offsets()
            .zip(values)
            .for_each(|(offset, value)| self.clif.store(Region::Elements, value, to, offset));
    }

    fn copy_references(&mut self, args: [clif::Value; 5], element: Type, checks: Checks) {
        let [_, _, target, to, count] = args;
        let kept = checks.contains(Checks::ELEMENT_CLASS);
        let copied = if kept || self.checks_claims() && element.is_object() {
            self.call_runtime(Entry::CopyReferencesChecked, &args);
            self.runtime_result(Type::I64)
        } else {
            self.call_runtime(Entry::CopyReferences, &args);
            count
        };
        // The barrier comes before the trap, since the heap outlives that, and holds what was copied.
        self.range_barrier([target, to, copied], checks);
        if self.checks_claims() && !self.lowering.options.without_barriers {
            self.call_runtime(Entry::CheckRange, &[target, to, copied]);
        }
        self.guard(kept, (TrapCode::BadArrayStore, Claim::ClassMatches), |body| {
            body.clif.ins().icmp(IntCC::NotEqual, copied, count)
        });
    }

    fn element_address(
        &mut self,
        array: clif::Value,
        index: clif::Value,
        element: Type,
    ) -> clif::Value {
        let elements = self.clif.ins().iadd_imm_s(array, i64::from(header::ELEMENTS_OFFSET));
        let bytes = self.scale(index, element);
        self.clif.ins().iadd(elements, bytes)
    }
}
