//! The constructors and accessors that a front end would emit. Each is written when first called.

use super::Generator;
use super::draft::Variable;
use super::world::{Field, Kind, Type};
use crate::random::tree::{Node, Nodes};

impl Generator {
    /// Adds a declaration unless it is there already, and gives its name back.
    pub fn helper(&mut self, name: &str, declaration: Node) -> String {
        self.helpers.entry(name.to_owned()).or_insert(declaration);
        name.to_owned()
    }

    pub fn getter(&mut self, field: &Field) -> String {
        let Field { name, ty, owner } = field;
        let text = format!(
            "func @get.{name}(%this: {owner}): {ty} {{
            %value = load %this.{name}
            ret %value
            }}"
        );
        self.helper(&format!("@get.{name}"), Node::leaf(text))
    }

    pub fn setter(&mut self, field: &Field) -> String {
        let Field { name, ty, owner } = field;
        let text = format!(
            "func @set.{name}(%this: {owner}, %value: {ty}) {{
            store %this.{name}, %value
            ret
            }}"
        );
        self.helper(&format!("@set.{name}"), Node::leaf(text))
    }

    pub fn pausing_function(&mut self) -> String {
        self.helper("@pause", Node::leaf("func @pause() {\ngc full\nret\n}".to_owned()))
    }

    /// Makes an instance through its constructor, or through a factory that calls that.
    pub fn construct(&mut self, class: &Type) -> Variable {
        let fields: Vec<Field> = self.world.fields_of(class).cloned().collect();
        let arguments = list(&fields, |field| self.value_at_hand(&field.ty));
        let constructor = self.constructor(class, &fields);
        let kind = Kind::present(class.clone());
        if self.dice.chance(50) {
            let object = self.define(kind, &format!("new {class}"));
            self.emit(format!("call {constructor}({object}, {arguments})"));
            return object;
        }
        let passed = list(&fields, |field| format!("%{}", field.name));
        let text = format!(
            "func @{class}.make({}): {class} {{
            %this = new {class}
            call {constructor}(%this, {passed})
            ret %this
            }}",
            parameters(&fields)
        );
        let factory = self.helper(&format!("@{class}.make"), Node::leaf(text));
        self.define(kind, &format!("call {factory}({arguments})"))
    }

    /// Some collect midway, so that the caller's fresh object is fresh no more.
    fn constructor(&mut self, class: &Type, fields: &[Field]) -> String {
        let mut statements = Nodes::default();
        for Field { name, .. } in fields {
            if self.dice.chance(6) {
                statements.0.push(Node::leaf("gc full".to_owned()));
            }
            statements.0.push(Node::leaf(format!("store %this.{name}, %{name}")));
        }
        let text = format!(
            "func @{class}.init(%this: {class}, {}) {{
            ...
            ret
            }}",
            parameters(fields)
        );
        self.helper(&format!("@{class}.init"), Node::nest(text, [statements]))
    }
}

fn parameters(fields: &[Field]) -> String {
    list(fields, |field| format!("%{}: {}", field.name, field.ty))
}

/// Spells the items with commas between them.
pub fn list<T>(items: impl IntoIterator<Item = T>, spell: impl FnMut(T) -> String) -> String {
    items.into_iter().map(spell).collect::<Vec<_>>().join(", ")
}
