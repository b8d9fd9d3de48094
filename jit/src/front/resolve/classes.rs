//! Builds the class hierarchy, and gives classes their fields and methods.

use std::collections::BTreeSet;

use cranelift_entity::{EntityRef, SecondaryMap};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::{Resolved, Scope, limits};
use crate::front::syntax::{Binding, Class, Method, Name, Problem, Problems, Prototype};
use crate::ir::{self, Access, ClassId, ClassKind, FuncId, Selector, SelectorId, Signature, Type};

pub fn declare<'t>(scope: &mut Scope<'t>, classes: &'t [Class], problems: &mut Problems) {
    for class in classes {
        let ty = scope.add_class(&class.name.text, class.kind, class.admits_arrays);
        let id = ty.as_class().expect("it is a class");
        scope.module.classes[id].access = class.access;
        problems.attempt(|| scope.types.declare(&class.name, ty));
    }
    scope.name_later_built_ins();
}

/// Sets parents and interfaces. Returns the classes, each after its supertypes.
pub fn link<'t>(
    scope: &mut Scope,
    classes: &'t [Class],
    problems: &mut Problems,
) -> Vec<(ClassId, &'t Class)> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<_> = scope.module.classes.keys().map(|_| graph.add_node(())).collect();
    let first_own = ClassId::BUILT_IN + scope.module.imported_classes;
    for (class, &node) in classes.iter().zip(&nodes[first_own..]) {
        problems.attempt(|| suits_arrays(&scope.module, class));
        let parent = class.parent.iter().map(|name| (name, ClassKind::Class));
        let interfaces = class.interfaces.iter().map(|name| (name, ClassKind::Interface));
        for (name, kind) in parent.chain(interfaces) {
            if let Some(supertype) = problems.attempt(|| supertype(scope, name, kind)) {
                problems.attempt(|| check_access(&scope.module, class, supertype, name));
                graph.add_edge(node, nodes[supertype.index()], ());
            }
        }
    }
    let id = |node: NodeIndex| ClassId::new(node.index());
    let mut order = Vec::new();
    for component in kosaraju_scc(&graph) {
        let Some(&node) = component.iter().min().filter(|node| node.index() >= first_own) else {
            continue;
        };
        let class = &classes[node.index() - first_own];
        if component.len() > 1 || graph.contains_edge(node, node) {
            let message = format!("`{}` inherits from itself", class.name.text);
            problems
                .add(Problem::new(class.name.span, message).hint("break the cycle of `extends`"));
        } else {
            let supertypes = graph.neighbors(node).map(id);
            problems.attempt(|| inherit(&mut scope.module, id(node), supertypes, &class.name));
            order.push((id(node), class));
        }
    }
    let hierarchy = &mut scope.module.classes;
    for &(open, _) in order.iter().filter(|(_, class)| class.access == Access::Open) {
        for above in Vec::from_iter(hierarchy.supertypes(open)) {
            hierarchy[above].is_open_ended = true;
        }
    }
    order
}

/// What another module sees of a class is then all that it has, and its passes know all that is sealed.
fn check_access(module: &ir::Module, class: &Class, above: ClassId, name: &Name) -> Resolved<()> {
    let (own, other, access) = (&class.name.text, &name.text, module.classes[above].access);
    if module.is_imported(above) && access != Access::Open {
        let hint = "its module must declare it with `open` in place of `export`";
        Err(Problem::new(name.span, format!("`{other}` is not open to other modules")).hint(hint))
    } else if class.access != Access::Private
        && access == Access::Private
        && above != ClassId::OBJECT
    {
        let message = format!("`{own}` is exported, but its supertype `{other}` is not");
        Err(Problem::new(name.span, message).hint(format!("put `export` before `{other}` too")))
    } else {
        Ok(())
    }
}

/// An array has no methods, and implements only the interfaces that admit it.
fn suits_arrays(module: &ir::Module, class: &Class) -> Resolved<()> {
    if class.admits_arrays && module.shares_vm {
        let message = "only a VM's first module can have an interface that admits arrays";
        return Err(Problem::new(class.name.span, message).hint("export it from that module"));
    }
    if !class.admits_arrays || class.methods.is_empty() && class.interfaces.is_empty() {
        return Ok(());
    }
    let message = "an interface that admits arrays has no methods, and extends nothing";
    Err(Problem::new(class.name.span, message).hint("move those to an interface that extends it"))
}

fn supertype(scope: &Scope, name: &Name, kind: ClassKind) -> Resolved<ClassId> {
    let class = scope.types.find(&name.text, name.span)?.as_class();
    let (expected, hint) = match (class, kind) {
        (Some(class), _) if class.as_built_in().is_some() => {
            let message = format!("expected a type that can be extended, found `{}`", name.text);
            let hint = format!("nothing extends `{}`", name.text);
            return Err(Problem::new(name.span, message).hint(hint));
        }
        (Some(class), _) if scope.module.classes[class].kind == kind => return Ok(class),
        (_, ClassKind::Class) => ("a class", "a class `implements` an interface"),
        (_, ClassKind::Interface) => ("an interface", "only a class `extends` a class"),
    };
    Err(Problem::new(name.span, format!("expected {expected}, found `{}`", name.text)).hint(hint))
}

fn inherit(
    module: &mut ir::Module,
    class: ClassId,
    supertypes: impl Iterator<Item = ClassId>,
    name: &Name,
) -> Resolved<()> {
    let mut parent = ClassId::OBJECT;
    let mut interfaces = BTreeSet::new();
    for supertype in supertypes {
        interfaces.extend(&module.classes[supertype].interfaces);
        match module.classes[supertype].kind {
            ClassKind::Class => parent = supertype,
            ClassKind::Interface => _ = interfaces.insert(supertype),
        }
    }
    limits::SUPERCLASSES.check(module.ancestors(parent).count(), name.span)?;
    limits::INTERFACES.check(interfaces.len(), name.span)?;
    module.classes[class].parent = Some(parent);
    module.classes[class].interfaces = interfaces.into_iter().collect();
    Ok(())
}

pub fn add_members<'t>(
    scope: &mut Scope<'t>,
    order: &[(ClassId, &'t Class)],
    problems: &mut Problems,
) {
    let (module, mut field_counts) = (&scope.module, SecondaryMap::new());
    for imported in module.classes.keys().filter(|&class| module.is_imported(class)) {
        field_counts[imported] =
            module.ancestors(imported).map(|it| module.classes[it].fields.len()).sum();
    }
    let selectors = module.selectors.iter().map(|(id, selector)| (selector.clone(), id)).collect();
    let mut members = MemberResolver { scope, selectors, field_counts };
    for &(id, class) in order {
        problems.attempt(|| members.count_fields(id, class));
        for field in &class.fields {
            problems.attempt(|| members.field(id, field));
        }
        for method in &class.methods {
            problems.attempt(|| members.method(id, method));
        }
        problems.attempt(|| members.inherited_methods_agree(id, class));
    }
}

struct MemberResolver<'a, 't> {
    scope: &'a mut Scope<'t>,
    selectors: FxHashMap<Selector, SelectorId>,
    field_counts: SecondaryMap<ClassId, usize>,
}

impl<'t> MemberResolver<'_, 't> {
    fn count_fields(&mut self, id: ClassId, class: &Class) -> Resolved<()> {
        let inherited = self.scope.module.classes[id].parent.map_or(0, |it| self.field_counts[it]);
        self.field_counts[id] = inherited + class.fields.len();
        limits::FIELDS.check(self.field_counts[id], class.name.span)
    }

    fn field(&mut self, owner: ClassId, Binding { name, ty }: &'t Binding) -> Resolved<()> {
        let ty = self.scope.ty(ty)?;
        let Scope { module, fields, .. } = &mut *self.scope;
        if module.classes[owner].kind == ClassKind::Interface {
            return Err(Problem::new(name.span, "an interface cannot have a field")
                .hint("declare a method that reads it"));
        }
        let earlier = fields.get(module, Type::class(owner), &name.text);
        if let Some(from) = earlier.map(|it| module.fields[it].owner).filter(|&it| it != owner) {
            let from = &module.classes[from].name;
            let message = format!("the field `{}` is already inherited from `{from}`", name.text);
            return Err(Problem::new(name.span, message).hint("give this one another name"));
        }
        let id = module.fields.push(ir::Field { name: name.text.to_string(), owner, ty });
        module.classes[owner].fields.push(id);
        fields.declared[owner].declare(name, id)
    }

    fn method(&mut self, owner: ClassId, method: &'t Method) -> Resolved<()> {
        let (name, signature, function) = match method {
            Method::Abstract(Prototype { name, params, result }) => {
                (name, self.scope.signature(name, params.iter(), result.as_ref())?, None)
            }
            Method::Concrete { name, function } => {
                let (signature, function) = self.implementation(owner, function)?;
                (name, signature, Some(function))
            }
        };
        let Scope { module, methods, .. } = &mut *self.scope;
        let selector = *(self.selectors.entry(Selector { name: name.text.to_string(), signature }))
            .or_insert_with_key(|selector| module.selectors.push(selector.clone()));
        let inherited = methods.get(module, Type::class(owner), &name.text);
        methods.declared[owner].declare(name, selector)?;
        module.classes[owner].methods.insert(selector, function);
        match inherited {
            Some(inherited) if inherited != selector => {
                let (expected, found) = (describe(module, inherited), describe(module, selector));
                let message = format!("expected the inherited `{expected}`, found `{found}`");
                let hint = "an override keeps the result, and the parameters after the receiver";
                Err(Problem::new(name.span, message).hint(hint))
            }
            _ => Ok(()),
        }
    }

    /// The function behind a method, and its signature without the receiver.
    fn implementation(&self, owner: ClassId, name: &Name) -> Resolved<(Signature, FuncId)> {
        let module = &self.scope.module;
        if module.classes[owner].kind == ClassKind::Interface {
            return Err(Problem::new(name.span, "the methods of an interface are abstract")
                .hint("give this function to each class that implements it"));
        }
        let function = self.scope.own_function(name, "a method")?;
        let Signature { params, result } = &module.functions[function].signature;
        match params.split_first() {
            Some((&receiver, rest)) if module.is_subtype(Type::class(owner), receiver) => {
                Ok((Signature { params: rest.to_vec(), result: *result }, function))
            }
            _ => {
                let (function, class) = (&name.text, &module.classes[owner].name);
                let message = format!(
                    "expected the first parameter of `@{function}` to be `{class}` or a supertype"
                );
                Err(Problem::new(name.span, message).hint("that parameter is the receiver"))
            }
        }
    }

    /// A name has one signature in a class, by whichever routes it arrives.
    fn inherited_methods_agree(&self, id: ClassId, class: &Class) -> Resolved<()> {
        let module = &self.scope.module;
        if class.interfaces.is_empty() {
            return Ok(());
        }
        let mut by_name = FxHashMap::default();
        let inherited = module.classes.supertypes(id).skip(1);
        for &selector in inherited.flat_map(|it| module.classes[it].methods.keys()) {
            let first = *by_name.entry(&module.selectors[selector].name).or_insert(selector);
            if first != selector {
                let (first, second) = (describe(module, first), describe(module, selector));
                let message =
                    format!("`{}` inherits both `{first}` and `{second}`", class.name.text);
                let hint = "methods cannot be overloaded: rename one of them";
                return Err(Problem::new(class.name.span, message).hint(hint));
            }
        }
        Ok(())
    }
}

fn describe(module: &ir::Module, selector: SelectorId) -> String {
    let Selector { name, signature } = &module.selectors[selector];
    let params: Vec<_> = signature.params.iter().map(|&ty| module.type_name(ty)).collect();
    let result = signature.result.map(|ty| format!(": {}", module.type_name(ty)));
    format!("{name}({}){}", params.join(", "), result.unwrap_or_default())
}
