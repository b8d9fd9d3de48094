//! Lends functions to rewrites that also read the module, one at a time or on all cores.

use super::Decisions;
use crate::ir::{FuncId, Function, Module};
use crate::parallel;

/// Lets `rewrite` change a function while it reads the module, in which the body is missing
/// meanwhile.
pub fn with_body(
    module: &mut Module,
    id: FuncId,
    rewrite: impl FnOnce(&mut Module, &mut Function),
) {
    let mut function = take_body(module, id);
    rewrite(module, &mut function);
    module.functions[id] = function;
}

/// Lets `rewrite` change many functions at once, on all cores. All their bodies are missing, so
/// none can depend on another.
pub fn with_each_body(
    module: &mut Module,
    ids: impl IntoIterator<Item = FuncId>,
    decisions: &mut Decisions,
    rewrite: impl Fn(&Module, FuncId, &mut Function, &mut Decisions) + Sync,
) {
    let functions = ids.into_iter().map(|id| (id, take_body(module, id))).collect();
    let rewritten = parallel::map(
        functions,
        |(_, function)| function.inst_count(),
        |(id, mut function), (): &mut ()| {
            let mut own = decisions.blank();
            rewrite(module, id, &mut function, &mut own);
            (id, function, own)
        },
    );
    for (id, function, own) in rewritten {
        module.functions[id] = function;
        decisions.append(own);
    }
}

fn take_body(module: &mut Module, id: FuncId) -> Function {
    let declaration = module.functions[id].declaration();
    std::mem::replace(&mut module.functions[id], declaration)
}
