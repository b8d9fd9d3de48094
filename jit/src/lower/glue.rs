//! The small functions that stand between the runtime and generated code.

use cranelift_codegen::ir::{InstBuilder, types};
use unbar_runtime::abi::{Entry, WORD};

use super::Symbol;
use super::clif::{Clif, Region, context_field, machine_type};
use crate::ir::{FuncId, Module};

/// Records where a stack walk starts, so that the runtime needs no frame pointers of its own.
pub fn stub(clif: &mut Clif, entry: Entry) {
    let mut args = clif.current_params();
    let context = clif.context();
    let frame = clif.ins().get_frame_pointer(types::I64);
    clif.write(context, context_field!(exit_frame), frame);
    args.insert(0, context.0);
    let callee = clif.callee(Symbol::Runtime(entry));
    clif.ins().call(callee, &args);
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
    let callee = clif.callee(Symbol::Function(function));
    let call = clif.ins().call(callee, &args);
    if let Some(&result) = clif.inst_results(call).first() {
        let word = clif.pack(result);
        clif.store(Region::Frame, word, words, 0);
    }
    clif.ins().return_(&[]);
}
