//! The declarations of a program, and the order in which its functions are written.
//!
//! They are written from the last to the first, and `@main` after them. A call to one that is
//! already written has a known cost. Any other call may be recursive, and spends from a small
//! allowance that the whole run shares.

use super::Generator;
use super::draft::{Draft, Role, Variable};
use super::helpers::list;
use super::world::{I64, Kind, Type};
use crate::random::tree::{Node, Nodes};

#[derive(Clone, Debug)]
pub struct Signature {
    pub parameters: Vec<Kind>,
    pub result: Option<Kind>,
}

impl Signature {
    fn result_suffix(&self) -> String {
        self.result.as_ref().map(|kind| format!(": {}", kind.ty)).unwrap_or_default()
    }
}

pub struct Function {
    pub signature: Signature,
    /// The cost is known once the function is written.
    pub cost: Option<u64>,
    pub called: bool,
}

pub struct Method {
    /// The class or interface that introduces it.
    pub owner: Type,
    /// The signature leaves out the receiver.
    pub signature: Signature,
    /// The index of a class, and of the function that it binds.
    pub bindings: Vec<(usize, usize)>,
}

impl Generator {
    pub fn program(mut self) -> Nodes {
        self.plan_functions();
        let mut functions: Vec<Node> =
            (0..self.functions.len()).rev().map(|index| self.ordinary_function(index)).collect();
        functions.push(self.main_function());

        let mut declarations: Vec<Node> =
            (0..self.world.interfaces).map(|index| self.interface(index)).collect();
        declarations.extend(
            self.world.has_tag.then(|| Node::leaf("interface Tag admits arrays {}".to_owned())),
        );
        declarations.extend((0..self.world.classes.len()).map(|index| self.class(index)));
        for (n, kind) in self.world.statics.iter().enumerate() {
            let export = if self.dice.chance(10) { "export " } else { "" };
            declarations.push(Node::leaf(format!("{export}static @s{n}: {}", kind.ty)));
        }
        declarations.push(self.show_function());
        declarations.extend(self.helpers.into_values().chain(functions));
        Nodes(declarations)
    }

    fn plan_functions(&mut self) {
        // With few result types, most functions can end in a tail call to another.
        let reference = Kind::present(self.world.random_class(&self.dice));
        let results = [None, Some(reference), Some(self.world.random_kind(&self.dice))];
        for _ in 0..self.dice.one_of([0, 1, 1, 2, 2, 3]) {
            let signature = self.signature(&results);
            self.plan_function(signature);
        }
        // An abstract class must lack a method.
        let owners = self.world.class_types().zip(&self.world.classes);
        let mut owners: Vec<Type> =
            owners.filter(|(_, class)| class.is_abstract).map(|(ty, _)| ty).collect();
        if owners.is_empty() && self.dice.chance(45) {
            let interface = self.dice.pick(0..self.world.interfaces).map(Type::Interface);
            owners.push(interface.unwrap_or(Type::Class(0)));
        }
        for owner in owners {
            let signature = self.signature(&results);
            self.plan_method(owner, signature);
        }
    }

    /// A few have more parameters than there are registers.
    fn signature(&self, results: &[Option<Kind>; 3]) -> Signature {
        let count = if self.dice.chance(5) { 10 } else { self.dice.between(0..=2) };
        let mut parameters = vec![Kind::present(I64)];
        parameters.extend((0..count).map(|_| self.world.random_kind(&self.dice)));
        if self.dice.chance(60) {
            parameters.push(Kind::present(self.world.random_class(&self.dice)));
        }
        Signature { parameters, result: self.dice.one_of(results.clone()) }
    }

    fn plan_function(&mut self, signature: Signature) -> usize {
        self.functions.push(Function { signature, cost: None, called: false });
        self.functions.len() - 1
    }

    fn plan_method(&mut self, owner: Type, signature: Signature) {
        let mut bindings = Vec::new();
        let mut has_method = vec![false; self.world.classes.len()];
        for index in 0..has_method.len() {
            let (ty, class) = (Type::Class(index), &self.world.classes[index]);
            if !self.world.is_subtype(&ty, &owner) || ty == owner && class.is_abstract {
                continue;
            }
            has_method[index] = true;
            if !class.parent.is_some_and(|parent| has_method[parent]) || self.dice.chance(85) {
                let mut own = signature.clone();
                let receiver = if self.dice.chance(80) { ty } else { owner.clone() };
                own.parameters.insert(0, Kind::present(receiver));
                bindings.push((index, self.plan_function(own)));
            }
        }
        self.methods.push(Method { owner, signature, bindings });
    }

    /// The methods that a type introduces without binding them.
    fn abstract_methods(&self, ty: &Type) -> Vec<Node> {
        let introduced = self.methods.iter().enumerate().filter(|(_, method)| {
            method.owner == *ty && method.bindings.iter().all(|bound| Type::Class(bound.0) != *ty)
        });
        let declare = |(n, Method { signature, .. }): (usize, &Method)| {
            let parameters = list(&signature.parameters, |kind| kind.ty.to_string());
            Node::leaf(format!("method m{n}({parameters}){}", signature.result_suffix()))
        };
        introduced.map(declare).collect()
    }

    fn interface(&self, index: usize) -> Node {
        let ty = Type::Interface(index);
        let parent = clause("extends", index.checked_sub(1).map(Type::Interface));
        Node::nest(
            format!("interface {ty}{parent} {{\n...\n}}"),
            [Nodes(self.abstract_methods(&ty))],
        )
    }

    fn class(&self, index: usize) -> Node {
        let (ty, class) = (Type::Class(index), &self.world.classes[index]);
        let fields = self.world.fields.iter().filter(|field| field.owner == ty);
        let mut members: Vec<Node> =
            fields.map(|field| Node::leaf(format!("{}: {}", field.name, field.ty))).collect();
        members.extend(self.abstract_methods(&ty));
        for (n, method) in self.methods.iter().enumerate() {
            let bound = method.bindings.iter().find(|(class, _)| *class == index);
            members.extend(bound.map(|(_, to)| Node::leaf(format!("method m{n} = @f{to}"))));
        }
        let parent = clause("extends", class.parent.map(Type::Class));
        let tag =
            (self.world.has_tag && self.world.is_subtype(&ty, &Type::Tag)).then_some(Type::Tag);
        let interface =
            clause("implements", class.interface.map(Type::Interface).into_iter().chain(tag));
        Node::nest(format!("class {ty}{parent}{interface} {{\n...\n}}"), [Nodes(members)])
    }

    /// Writes a function from a draft of its own, and gives its cost too. `head` spells what
    /// comes before the result type, and `write` gives the last terminator.
    pub fn function(
        &mut self,
        head: impl FnOnce(&str) -> String,
        signature: &Signature,
        draft: Draft,
        write: impl FnOnce(&mut Self) -> String,
    ) -> (Node, u64) {
        let outer = std::mem::replace(&mut self.draft, draft);
        self.draft.result.clone_from(&signature.result);
        let parameters: Vec<_> =
            signature.parameters.iter().map(|kind| self.variable(kind.clone())).collect();
        self.draft.scope.clone_from(&parameters);
        let (body, terminator) = self.nested_with(write);
        let head = head(&list(&parameters, Variable::declaration)) + &signature.result_suffix();
        let text = |terminator: &str| format!("{head} {{\n...\n{terminator}\n}}");
        let constant = signature.result.as_ref().map(|kind| kind.ty.plainest()).unwrap_or_default();
        let mut node = Node::nest(text(&terminator), [body]);
        node.plainer = Some(text(&format!("ret {constant}")));
        (node, std::mem::replace(&mut self.draft, outer).cost)
    }

    pub fn spend_budget(&mut self) {
        while self.draft.budget > 0 {
            self.statement();
        }
    }

    fn ordinary_function(&mut self, index: usize) -> Node {
        let roll = self.dice.between(0..=99);
        let export = if roll < 5 { "export " } else { "" };
        let hint = match roll % 10 {
            0 => "inline ",
            1 => "cold ",
            _ => "",
        };
        let signature = self.functions[index].signature.clone();
        let most = 1 + 8 / self.functions.len() as u64;
        let draft = Draft::new(Role::Ordinary, self.dice.between(1..=most));
        let head = |parameters: &str| format!("{export}{hint}func @f{index}({parameters})");
        let (node, cost) = self.function(head, &signature, draft, |this| {
            if this.dice.chance(50) {
                this.dig();
            }
            this.spend_budget();
            this.observe_scope(this.dice.between(0..=1));
            let tail_call = if this.dice.chance(35) { this.final_tail_call() } else { None };
            tail_call.unwrap_or_else(|| this.ret())
        });
        self.functions[index].cost = Some(cost);
        node
    }

    fn main_function(&mut self) -> Node {
        let result = self.dice.chance(20).then_some(Kind::present(Type::Int(32)));
        let signature = Signature { parameters: vec![Kind::present(I64)], result };
        let budget = self.dice.between(4..=10).saturating_sub(self.functions.len() as u64);
        let draft = Draft::new(Role::Main, budget);
        let write = |this: &mut Self| {
            this.initialise_statics();
            this.spend_budget();
            this.call_the_uncalled();
            this.show_what_is_left();
            this.ret()
        };
        self.function(|parameters| format!("func @main({parameters})"), &signature, draft, write).0
    }

    /// Mostly it then tenures them, which gives every function old objects to store into.
    fn initialise_statics(&mut self) {
        for (n, kind) in self.world.statics.clone().iter().enumerate() {
            if kind.ty.is_reference() && !kind.nullable {
                let object = self.young(&kind.ty);
                self.emit(format!("store @s{n}, {object}"));
            }
        }
        if self.dice.chance(70) {
            self.gc("full");
        }
        if self.dice.chance(20) {
            self.gc("mark 1000");
        }
    }

    fn show_what_is_left(&mut self) {
        for request in ["minor", "finish"] {
            if self.dice.chance(60) {
                self.gc(request);
            }
        }
        self.observe_scope(2);
        for (n, kind) in self.world.statics.clone().into_iter().enumerate() {
            let value = self.define(kind, &format!("load @s{n}"));
            self.show(&value);
        }
    }
}

fn clause(keyword: &str, supertypes: impl IntoIterator<Item = Type>) -> String {
    let names = list(supertypes, |ty| ty.to_string());
    if names.is_empty() { names } else { format!(" {keyword} {names}") }
}
