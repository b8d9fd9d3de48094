//! Declares statics, extern functions and the signatures of functions.

use super::{Pools, Resolved, Scope};
use crate::front::syntax::{Binding, Function, Module, Problem, Problems, Prototype};
use crate::ir::{self, Callee, SiteData, Type};

pub fn declare<'t>(
    scope: &mut Scope<'t>,
    tree: &'t Module,
    pools: &mut Pools,
    problems: &mut Problems,
) {
    for binding in &tree.statics {
        problems.attempt(|| declare_static(scope, binding));
    }
    for prototype in &tree.externs {
        problems.attempt(|| declare_extern(scope, prototype));
    }
    for function in &tree.functions {
        problems.attempt(|| declare_function(scope, function, pools));
    }
}

fn declare_static<'t>(scope: &mut Scope<'t>, Binding { name, ty }: &'t Binding) -> Resolved<()> {
    let ty = scope.ty(ty)?;
    let id = scope.module.statics.push(ir::Static { name: name.text.to_string(), ty });
    scope.statics.declare(name, id)
}

fn declare_extern<'t>(scope: &mut Scope<'t>, prototype: &'t Prototype) -> Resolved<()> {
    let Prototype { name, params, result } = prototype;
    if name.text == "main" {
        return Err(Problem::new(name.span, "`@main` cannot be an extern function"));
    }
    let signature = scope.signature(name, params.iter(), result.as_ref())?;
    let id = scope.module.externs.push(ir::Extern { name: name.text.to_string(), signature });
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
    let function = ir::Function {
        name: name.text.to_string(),
        exported: tree.exported,
        hint: tree.hint,
        signature,
        origin: pools.sites.push(site).into(),
        values: Default::default(),
        blocks: Default::default(),
        kept_remembered: Default::default(),
    };
    if function.is_main() {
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
