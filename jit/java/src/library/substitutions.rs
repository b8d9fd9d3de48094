//! Applies `library/jdk/substitutions.txt`, which says all that is changed in the JDK's classes.

use std::collections::BTreeSet;
use std::rc::Rc;

use cafebabe::MethodAccessFlags;
use rustc_hash::FxHashMap;

use crate::bytecode::{Assembler, Class, Constant, Instruction, Method, Type};

const TABLE: &str = include_str!("../../library/jdk/substitutions.txt");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Shared,
    Patched,
    Refuse,
    Keep,
    Nothing,
    True,
}

pub struct Substitutions {
    /// Each class's actions, for a member's name, for `*`, or for the empty name, which means the class.
    of_classes: FxHashMap<&'static str, Vec<(&'static str, Action)>>,
    /// Each package's name ends in a dot. The longest comes first, so that it wins.
    of_packages: Vec<(&'static str, Action)>,
    /// For a method's name, this has the start of its class's name, and its *signs* with commas between
    /// them. The method is left out of a program that has none of those, as `program::needs` explains.
    signs: FxHashMap<&'static str, Vec<(&'static str, &'static str)>>,
}

impl Substitutions {
    pub fn for_release(release: u16) -> Self {
        let (mut of_classes, mut of_packages) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        let mut signs = FxHashMap::<_, Vec<_>>::default();
        for line in TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let mut words = line.split_ascii_whitespace().peekable();
            if words.next_if_eq(&"when").is_some() {
                let (list, subject) =
                    words.next().zip(words.next()).expect("it has signs and a subject");
                words.for_each(|name| {
                    signs.entry(name).or_default().push((subject.trim_end_matches('*'), list))
                });
                continue;
            }
            let before = words.next_if_eq(&"before").and_then(|_| words.next()?.parse().ok());
            let (Some(action), Some(subject)) =
                (words.next().and_then(Action::named), words.next())
            else {
                panic!("the table of substitutions has the line `{line}`")
            };
            if before.is_some_and(|before: u16| release >= before) {
                continue;
            } else if let Some(package) = subject.strip_suffix("**") {
                of_packages.push((package, action));
            } else {
                let members = words.peek().is_none().then_some("").into_iter().chain(words);
                of_classes.entry(subject).or_default().extend(members.map(|it| (it, action)));
            }
        }
        of_packages.sort_by_key(|(package, _)| std::cmp::Reverse(package.len()));
        Self { of_classes, of_packages, signs }
    }

    pub fn signs(&self) -> Vec<&'static str> {
        let all = self.signs.values().flatten().flat_map(|(_, list)| list.split(','));
        all.collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn signs_of(&self, method: &Method) -> Option<&'static str> {
        let found = self
            .signs
            .get(&*method.name)?
            .iter()
            .find(|(start, _)| method.owner.starts_with(start));
        found.map(|&(_, list)| list)
    }

    fn find(&self, class: &str, member: &str) -> Option<Action> {
        let own = self.of_classes.get(class)?.iter().find(|(name, _)| *name == member);
        own.map(|&(_, action)| action)
    }

    fn says(&self, class: &str, action: Action) -> bool {
        self.of_classes.get(class).is_some_and(|all| all.contains(&("", action)))
    }

    /// Whether the built-in library's class stands in for the JDK's.
    pub fn is_shared(&self, class: &str) -> bool {
        self.says(class, Action::Shared)
    }

    pub fn is_patched(&self, class: &str) -> bool {
        self.says(class, Action::Patched)
    }

    pub fn apply(&self, class: &mut Class) {
        let in_package = || self.of_packages.iter().find(|(it, _)| class.name.starts_with(it));
        let default = self.find(&class.name, "*").or_else(|| in_package().map(|it| it.1));
        if default.is_none() && !self.of_classes.contains_key(&*class.name) {
            return;
        }
        for method in class.methods.iter_mut().filter(|it| it.code.is_some() || it.is_native()) {
            let action = self.find(&class.name, &method.name).or(default);
            let method = Rc::get_mut(method).expect("the class is new");
            match action {
                Some(Action::Refuse) if &*method.name == "<clinit>" => {
                    let mut body = Assembler::default();
                    body.add(Instruction::Unsupported(format!("the statics of {}", class.name)));
                    method.code = Some(body.finish(None));
                }
                Some(Action::Refuse) => {
                    method.code = None;
                    method.flags |= MethodAccessFlags::NATIVE;
                }
                Some(action @ (Action::Nothing | Action::True)) => answer_with(method, action),
                _ => {}
            }
        }
        for field in class.fields.iter_mut().filter(|field| field.is_static()) {
            if let Some(action @ (Action::Nothing | Action::True)) =
                self.find(&class.name, &field.name)
            {
                let field = Rc::get_mut(field).expect("the class is new");
                field.constant = action.constant(&field.ty);
            }
        }
    }
}

impl Action {
    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "shared" => Self::Shared,
            "patched" => Self::Patched,
            "refuse" => Self::Refuse,
            "keep" => Self::Keep,
            "nothing" => Self::Nothing,
            "true" => Self::True,
            _ => return None,
        })
    }

    fn constant(self, ty: &Type) -> Option<Constant> {
        Some(match ty.widened() {
            Type::Void => return None,
            Type::Int => Constant::Int((self == Self::True).into()),
            Type::Long => Constant::Long(0),
            Type::Float => Constant::Float(0.0),
            Type::Double => Constant::Double(0.0),
            _ => Constant::Null,
        })
    }
}

fn answer_with(method: &mut Method, action: Action) {
    let (mut body, result) = (Assembler::default(), action.constant(&method.signature.result));
    let has_value = result.map(|constant| body.add(Instruction::Push(constant))).is_some();
    body.add(Instruction::Return { has_value });
    method.code = Some(body.finish(None));
    method.flags.remove(MethodAccessFlags::NATIVE | MethodAccessFlags::SYNCHRONIZED);
}

/// Gives `class` the members of its patch, in place of any that it has.
///
/// A patch must declare what it uses of the class, for `javac`. Those declarations change nothing: a
/// native method, a constructor that throws null or is implicit, and an instance field that the class has.
pub fn patch(class: &mut Class, patch: Class) {
    for field in patch.fields {
        match class.fields.iter().position(|it| it.name == field.name) {
            Some(index) if field.is_static() || class.fields[index].ty != field.ty => {
                class.fields[index] = field;
            }
            Some(_) => {}
            None => class.fields.push(field),
        }
    }
    for mut method in patch.methods.into_iter().filter(|it| !is_declaration(it)) {
        let own = Rc::get_mut(&mut method).expect("the class is new");
        let same = class
            .methods
            .iter()
            .position(|it| it.name == own.name && it.signature == own.signature);
        own.symbol = match same {
            Some(index) => class.methods.swap_remove(index).symbol.clone(),
            None => format!("{}.{}{}", class.name, own.name, own.signature.descriptor()).into(),
        };
        own.source_file = Some(patch.source_file.clone());
        class.methods.push(method);
    }
}

fn is_declaration(method: &Method) -> bool {
    use Instruction::{Push, Throw};
    method.code.as_ref().is_none_or(|code| {
        &*method.name == "<init>"
            && match code.instructions[..] {
                [_, _, _] => method.signature.params.is_empty(),
                [.., Push(Constant::Null), Throw] => true,
                _ => false,
            }
    })
}
