//! Output: what turns a wrong value anywhere in the heap into a wrong line.

use std::iter;

use super::Generator;
use super::any::PACKED;
use super::draft::Variable;
use super::world::Type;
use crate::random::tree::{Node, Nodes};

/// `@show` follows references this far, which also ends its walk round a cycle.
const SHOWN_DEPTH: u32 = 3;

/// The elements that `@show` visits: all of a short array's, and a few on each card of a long one.
pub fn shown_indexes(length: u64) -> impl Iterator<Item = u64> {
    iter::successors(Some(length - 1), |&index| (index > 0).then_some(index * 3 / 4))
}

impl Generator {
    /// A call to `@show` needs the object to exist, so more often it prints one field.
    pub fn observe(&mut self, variable: &Variable) {
        if self.unless_worker().is_none() {
            return;
        }
        match variable.ty() {
            ty if !ty.is_reference() => self.emit(format!("print {variable}")),
            Type::Class(_) | Type::Array(_) if !variable.kind.nullable && self.dice.chance(70) => {
                let place = self.place_in(variable, 35);
                let loaded = self.load(&place);
                if loaded.ty().is_reference() && self.dice.chance(40) {
                    self.narrowed(&loaded, Self::observe);
                } else {
                    self.show(&loaded);
                }
            }
            _ => self.show(variable),
        }
    }

    /// Shows each field, or some elements, without passing the object itself anywhere.
    pub fn observe_all(&mut self, object: &Variable) {
        for place in self.places_in(object) {
            let loaded = self.load(&place);
            self.show(&loaded);
        }
    }

    /// Prints a number, or the objects that a reference leads to.
    pub fn show(&mut self, variable: &Variable) {
        if self.unless_worker().is_none() {
            return;
        }
        if !variable.ty().is_reference() {
            return self.emit(format!("print {variable}"));
        }
        self.draft.charge(30);
        let show = self.show_function_for(variable.ty());
        self.emit(format!("call {show}({variable}, {SHOWN_DEPTH})\nprint \";\""));
    }

    fn show_function_for(&mut self, reference: &Type) -> String {
        if *reference == Type::Any { self.show_any_function() } else { "@show".to_owned() }
    }

    pub fn show_any_function(&mut self) -> String {
        let cases = PACKED.map(|ty| {
            Node::leaf(format!(
                r#"%fits = is %value, {ty}
                br %fits, is_{ty}, no_{ty}
                is_{ty}:
                %{ty} = cast %value, {ty}
                write %{ty}, ","
                ret
                no_{ty}:"#
            ))
        });
        let text = "func @show_any(%value: any, %depth: i64) {
            ...
            %object = cast %value, Object
            tailcall @show(%object, %depth)
            }";
        self.helper("@show_any", Node::nest(text.to_owned(), [Nodes(cases.into())]))
    }

    pub fn observe_reference(&mut self) -> Option<()> {
        let variable = self.find(|variable| variable.ty().is_reference())?;
        self.observe(&variable);
        Some(())
    }

    /// Keeps some variables alive to the end of their function, through all that came before.
    pub fn observe_scope(&mut self, count: u64) {
        for _ in 0..count {
            let references = self.draft.scope.iter().filter(|old| old.ty().is_reference());
            if let Some(variable) = self.dice.pick(references).cloned() {
                self.observe(&variable);
            }
        }
    }

    /// Prints bytes as text. No other statement can reach them, so they stay printable.
    pub fn print_text(&mut self) -> Option<()> {
        self.unless_worker()?;
        let (number, n) = (self.integer_variable(), self.serial());
        let letter = self.dice.one_of(['x', 'y', 'z']);
        let bytes = self.dice.one_of([r#""shared""#, "new i8[1]"]);
        self.emit(format!(
            r#"%text{n} = {bytes}
            store %text{n}[0], '{letter}'
            print "shared", " ", %text{n}, {number}"#
        ));
        Some(())
    }

    pub fn show_function(&mut self) -> Node {
        let mut arrays: Vec<Type> = self.world.arrays.clone();
        if arrays.extract_if(.., |ty| ty.element().is_some_and(Type::is_object)).count() > 0 {
            arrays.push(Type::Object.array_of());
        }
        let types = self.world.class_types().chain(arrays);
        let cases = types.enumerate().map(|(n, ty)| self.show_case(n, &ty)).collect();
        let text = r#"func @show(%object: Object, %depth: i64) {
            %absent = eq %object, null
            br %absent, done, present
            present:
            write "("
            %depth = sub %depth, 1
            %deep = lt %depth, 0
            br %deep, close, open
            open:
            ...
            jump close
            close:
            write ")"
            jump done
            done:
            ret
            }"#;
        Node::nest(text.to_owned(), [Nodes(cases)])
    }

    fn show_case(&mut self, n: usize, ty: &Type) -> Node {
        let fields = self.world.fields.clone();
        let mut show = |name: &str, place: String, ty: &Type| {
            let output = match ty.is_reference() {
                true => format!("call {}(%{name}, %depth)", self.show_function_for(ty)),
                false => format!("write %{name}, \",\""),
            };
            Node::leaf(format!("%{name} = load {place}\n{output}"))
        };
        let parts = match ty.element() {
            Some(element) => {
                let text = format!(
                    "%i = len %as{n}
                    %i = sub %i, 1
                    jump element{n}
                    element{n}:
                    ...
                    %more = gt %i, 0
                    %i = mul %i, 3
                    %i = shr %i, 2
                    br %more, element{n}, shown{n}
                    shown{n}:"
                );
                let element = show(&format!("element{n}"), format!("%as{n}[%i]"), element);
                vec![Node::nest(text, [Nodes(vec![element])])]
            }
            None => (fields.iter().filter(|field| field.owner == *ty))
                .map(|field| show(&field.name, format!("%as{n}.{}", field.name), &field.ty))
                .collect(),
        };
        let text = format!(
            "%fits = is %object, {ty}
            br %fits, case{n}, next{n}
            case{n}:
            %as{n} = cast %object, {ty}
            ...
            jump next{n}
            next{n}:"
        );
        Node::nest(text, [Nodes(parts)])
    }
}
