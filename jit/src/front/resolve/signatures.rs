//! Declares statics, extern functions and the signatures of functions.

use super::{Pools, Resolved, Scope};
use crate::front::syntax::{
    Binding, Extern, Function, Module, Problem, Problems, Prototype, Static,
};
use crate::ir::{self, Callee, SiteData, Type};

pub fn declare<'t>(
    scope: &mut Scope<'t>,
    tree: &'t Module,
    pools: &mut Pools,
    problems: &mut Problems,
) {
    for declared in &tree.statics {
        problems.attempt(|| declare_static(scope, declared));
    }
    for declared in &tree.externs {
        problems.attempt(|| declare_extern(scope, declared));
    }
    for function in &tree.functions {
        problems.attempt(|| declare_function(scope, function, pools));
    }
}

fn declare_static<'t>(scope: &mut Scope<'t>, declared: &'t Static) -> Resolved<()> {
    let (Binding { name, ty }, exported) = (&declared.binding, declared.exported);
    let ty = scope.ty(ty)?;
    let id = scope.module.statics.push(ir::Static { name: name.text.to_string(), ty, exported });
    scope.statics.declare(name, id)
}

fn declare_extern<'t>(scope: &mut Scope<'t>, declared: &'t Extern) -> Resolved<()> {
    let (Prototype { name, params, result }, is_leaf) = (&declared.prototype, declared.is_leaf);
    if name.text == "main" {
        return Err(Problem::new(name.span, "`@main` cannot be an extern function"));
    }
    let signature = scope.signature(name, params.iter(), result.as_ref())?;
    let types = signature.params.iter().chain(&signature.result);
    let mut written = params.iter().chain(result).zip(types);
    if is_leaf && let Some((written, _)) = written.find(|(_, ty)| ty.is_reference()) {
        let message = "a leaf function takes and gives only numbers and `bool`s";
        let hint = "it has no way into the heap: remove `leaf` to pass it objects";
        return Err(Problem::new(written.span, message).hint(hint));
    }
    let id =
        scope.module.externs.push(ir::Extern { name: name.text.to_string(), signature, is_leaf });
    scope.functions.declare(name, Callee::Extern(id))
}

fn declare_function<'t>(
    scope: &mut Scope<'t>,
    tree: &'t Function,
    pools: &mut Pools,
) -> Resolved<()> {
    let name = &tree.name;
    let params = tree.params.iter().map(|param| &param.ty);
    let signature = scope.signature(name, params, tree.result.as_ref())?;
    let id = scope.module.functions.next_key();
    let site = SiteData { function: id, line: name.span.line, position: tree.position.clone() };
    let declared = ir::Function::declared(&name.text, signature, pools.site(site).into());
    let function = ir::Function { exported: tree.exported, hint: tree.hint, ..declared };
    // The host calls a later module's `@main` as it would any function.
    if function.is_main() && !scope.module.shares_vm {
        check_main(tree, &function.signature)?;
    }
    scope.module.functions.push(function);
    scope.functions.declare(name, Callee::Function(id))
}

fn check_main(tree: &Function, signature: &ir::Signature) -> Resolved<()> {
    let mut params = tree.params.iter().zip(&signature.params);
    if let Some((param, _)) = params.find(|(_, ty)| ty.is_reference()) {
        let message = "expected an integer, a float or a `bool` as a parameter of `@main`";
        let hint = "the parameters of `@main` are filled from the command line";
        return Err(Problem::new(param.ty.span, message).hint(hint));
    }
    match &tree.result {
        Some(result) if signature.result != Some(Type::I32) => {
            Err(Problem::new(result.span, "expected `@main` to return `i32` or nothing")
                .hint("its result is the exit status"))
        }
        _ => Ok(()),
    }
}
