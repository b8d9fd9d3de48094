//! The comments of annotated IR.

use crate::ir::{Checks, Function, Inst, Module, Op, Origin, Placement};

pub fn on_inst(inst: &Inst, function: &Function) -> Option<&'static str> {
    match inst.op {
        Op::New { placement: Placement::Stack, .. } => Some("on the stack"),
        Op::New { placement: Placement::Folded, .. } => Some("folded"),
        Op::New { overwritten: Some(_), .. } => Some("not zeroed where it is overwritten"),
        Op::Cast { checked: false, .. } | Op::Unpack { checked: false, .. } => Some("cannot fail"),
        Op::Pack { may_box: true, .. } => Some("may allocate"),
        _ if inst.op.stores_references(function) && !inst.checks.has_barrier() => {
            Some("no barrier")
        }
        _ => None,
    }
}

pub fn on_checks(checks: Checks) -> Option<String> {
    let names: Vec<_> = checks.iter_names().map(|(name, _)| name.to_lowercase()).collect();
    (!names.is_empty()).then(|| format!("checks {}", names.join(", ")))
}

pub fn on_origin(origin: Origin, module: &Module) -> Option<String> {
    let site = &module.sites[origin.site];
    let function = module.functions[site.function].name.escape_debug();
    origin.inlined_at.map(|_| format!("inlined from @{function}, line {}", site.line))
}
