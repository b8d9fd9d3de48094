//! The small functions that stand between the runtime and generated code.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, types};
use unbar_runtime::abi::{Entry, WORD, ZEROING_STEP};

use super::Symbol;
use super::clif::{Clif, Destination, Region, context_field, machine_type};
use super::layout::CLASSES_PER_ROW;
use crate::ir::{FuncId, Module};

/// Records where a stack walk starts, so that the runtime needs no frame pointers of its own. It passes
/// on its own arguments, and then `constant`.
pub fn stub(clif: &mut Clif, entry: Entry, constant: Option<usize>) {
    let mut args = clif.current_params();
    args.extend(constant.map(|constant| clif.word(constant as i64)));
    let context = clif.context();
    let frame = clif.ins().get_frame_pointer(types::I64);
    clif.write(context, context_field!(exit_frame), frame);
    args.insert(0, context.0);
    let callee = clif.callee(Symbol::Runtime(entry));
    clif.ins().call(callee, &args);
    clif.ins().return_(&[]);
}

/// Moves the TLAB's limit past its top, which an allocation has just bumped beyond it, and zeroes
/// what that adds. It does nothing if the last step could pass `zeroing_end`.
pub fn zero(clif: &mut Clif) {
    let context = clif.context();
    let [top, limit, end] =
        [context_field!(top), context_field!(limit), context_field!(zeroing_end)]
            .map(|field| clif.read(context, field));
    let [step, zeroed, done] = clif.create_blocks();
    let furthest = clif.ins().iadd_imm_s(top, ZEROING_STEP as i64);
    let fits = clif.ins().icmp(IntCC::UnsignedLessThanOrEqual, furthest, end);
    clif.ins().brif(fits, step, &[limit.into()], done, &[]);

    clif.enter(step, false);
    let start = clif.append_block_param(step, types::I64);
    let word = clif.word(0);
    let zeros = clif.ins().splat(types::I64X2, word);
    let flags = clif.unaligned_flags(Region::Fields);
    for offset in (0..ZEROING_STEP as i32).step_by(types::I64X2.bytes() as usize) {
        clif.ins().store(flags, zeros, start, offset);
    }
    let limit = clif.ins().iadd_imm_s(start, ZEROING_STEP as i64);
    let is_short = clif.ins().icmp(IntCC::UnsignedLessThan, limit, top);
    clif.ins().brif(is_short, step, &[limit.into()], zeroed, &[]);

    clif.enter(zeroed, false);
    clif.write(context, context_field!(limit), limit);
    clif.fall_into(done, false);
    clif.ins().return_(&[]);
}

/// Takes where a row is in the tables, in bytes, and a class. Threads that race may give it two pairs.
pub fn count_class(clif: &mut Clif) {
    let [offset, class] = clif.current_params()[..] else { unreachable!("it has two parameters") };
    let tables = clif.read_once(context_field!(tables));
    let (row, key) = (clif.ins().iadd(tables, offset), clif.ins().iadd_imm_s(class, 1));
    let [search, inspect, claim, found] = clif.create_blocks();
    clif.ins().jump(search, &[row.into()]);

    clif.enter(search, false);
    let pair = clif.append_block_param(search, types::I64);
    let others = clif.ins().iadd_imm_s(row, (2 * CLASSES_PER_ROW) as i64 * i64::from(WORD));
    let is_full = clif.ins().icmp(IntCC::Equal, pair, others);
    clif.ins().brif(is_full, found, &[others.into()], inspect, &[]);

    clif.enter(inspect, false);
    let held = clif.load(types::I64, Region::Tables, pair, 0);
    let (is_free, is_own) = (clif.is_zero(held), clif.ins().icmp(IntCC::Equal, held, key));
    let (fits, next) =
        (clif.ins().bor(is_free, is_own), clif.ins().iadd_imm_s(pair, 2 * i64::from(WORD)));
    clif.ins().brif(fits, claim, &[], search, &[next.into()]);

    clif.enter(claim, false);
    clif.store(Region::Tables, key, pair, 0);
    let counter = clif.ins().iadd_imm_s(pair, i64::from(WORD));
    clif.ins().jump(found, &[counter.into()]);

    clif.enter(found, false);
    let counter = clif.append_block_param(found, types::I64);
    let count = clif.load(types::I64, Region::Tables, counter, 0);
    let count = clif.ins().iadd_imm_s(count, 1);
    clif.store(Region::Tables, count, counter, 0);
    clif.ins().return_(&[]);
}

/// Calls a function with arguments from a buffer of words, and puts its result there.
pub fn adapter(clif: &mut Clif, module: &Module, function: FuncId) {
    let words = clif.current_params()[0];
    let offsets = (0..).step_by(WORD as usize);
    let args: Vec<_> = (module.functions[function].signature.params.iter().zip(offsets))
        .map(|(&ty, offset)| {
            let word = clif.load(types::I64, Region::Frame, words, offset);
            clif.unpack(word, machine_type(ty))
        })
        .collect();
    let callee = clif.destination(function);
    let call = clif.call(callee, &args);
    if let Some(&result) = clif.inst_results(call).first() {
        let word = clif.pack(result);
        clif.store(Region::Frame, word, words, 0);
    }
    clif.ins().return_(&[]);
}

/// Goes on to whatever code the function's slot has.
pub fn forward(clif: &mut Clif, function: FuncId) {
    let Destination::Indirect(signature, code) = clif.destination(function) else {
        unreachable!("only a program with tiers forwards")
    };
    let (signature, args) = (clif.import_signature(signature), clif.current_params());
    clif.ins().return_call_indirect(signature, code, &args);
}
