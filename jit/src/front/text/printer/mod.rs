//! Turns a module back into a syntax tree, which displays as text.
//!
//! The text reads back, and then behaves as the module does. It leaves out unreachable blocks and
//! all that the passes have proved, which can show only as comments.

mod function;
mod remarks;

use std::collections::BTreeSet;

use crate::front::syntax::{self, Binding, Method, Name, Prototype, TypeName};
use crate::ir::{self, ClassId, Module, Signature, Type};

pub fn print(module: &Module) -> String {
    tree(module, false).to_string()
}

/// Prints with comments for the checks that are left, for placements, and for what the compiler added.
pub fn print_annotated(module: &Module) -> String {
    tree(module, true).to_string()
}

fn tree(module: &Module, annotated: bool) -> syntax::Module {
    let declared = module.classes.iter().skip(ClassId::BUILT_IN);
    let statics = module.statics.values().map(|it| syntax::Static {
        binding: binding(module, &it.name, it.ty),
        exported: it.exported,
    });
    let externs = module.externs.values().map(|it| syntax::Extern {
        prototype: prototype(module, &it.name, &it.signature),
        is_leaf: it.is_leaf,
    });
    let functions = module.functions.values();
    syntax::Module {
        classes: declared.map(|(_, data)| class(module, data)).collect(),
        statics: statics.collect(),
        externs: externs.collect(),
        functions: functions.map(|it| function::tree(module, it, annotated)).collect(),
    }
}

fn class(module: &Module, class: &ir::Class) -> syntax::Class {
    let name = |&id: &ClassId| Name::new(&module.classes[id].name);
    let implied: BTreeSet<_> = (class.parent.iter().chain(&class.interfaces))
        .flat_map(|&supertype| &module.classes[supertype].interfaces)
        .collect();
    let field = |&id: &ir::FieldId| binding(module, &module.fields[id].name, module.fields[id].ty);
    let method = |(&selector, function): (&ir::SelectorId, &Option<ir::FuncId>)| {
        let ir::Selector { name, signature } = &module.selectors[selector];
        match function.map(|id| Name::new(&module.functions[id].name)) {
            Some(function) => Method::Concrete { name: Name::new(name), function },
            None => Method::Abstract(prototype(module, name, signature)),
        }
    };
    syntax::Class {
        name: Name::new(&class.name),
        kind: class.kind,
        access: class.access,
        admits_arrays: class.admits_arrays,
        parent: class.parent.iter().find(|&&id| id != ClassId::OBJECT).map(name),
        interfaces: class.interfaces.iter().filter(|id| !implied.contains(id)).map(name).collect(),
        fields: class.fields.iter().map(field).collect(),
        methods: class.methods.iter().map(method).collect(),
    }
}

fn prototype(module: &Module, name: &str, signature: &Signature) -> Prototype {
    Prototype {
        name: Name::new(name),
        params: signature.params.iter().map(|&ty| type_name(module, ty)).collect(),
        result: signature.result.map(|ty| type_name(module, ty)),
    }
}

fn binding(module: &Module, name: &str, ty: Type) -> Binding {
    Binding { name: Name::new(name), ty: type_name(module, ty) }
}

fn type_name(module: &Module, ty: Type) -> TypeName {
    TypeName::new(module.type_name(Type::of(ty.base)), ty.dimensions.into())
}
