//! Finds the classes and fields that a method looks up by name.
//!
//! `Unsafe`, `VarHandle`s, field updaters and `Class.forName` are nearly always given constants. So a
//! method that calls one of those is taken to mean any class or field that its own constants name. Only
//! those can be found when the program runs, and a lookup of any other ends it with a message.

use std::rc::Rc;

use super::{Classes, Linked};
use crate::bytecode::{Constant, Field, Instruction, Method, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lookup {
    Field,
    ClassByName,
    /// It initialises a class that it is given.
    Initialization,
    /// It makes an array whose element type it is given.
    Array,
    Resource,
    /// It makes an instance of a class that it is given.
    Construction,
}

impl Lookup {
    /// The kind of lookup that a call of this method of the library makes, if any.
    pub fn of(callee: &Method) -> Option<Self> {
        Some(match (&*callee.owner, &*callee.name) {
            (_, "objectFieldOffset" | "findVarHandle" | "findStaticVarHandle" | "newUpdater")
            | ("java.lang.Class", "getDeclaredField" | "getField") => Self::Field,
            ("java.lang.Class", "forName") | ("java.lang.ClassLoader", "loadClass") => {
                Self::ClassByName
            }
            (_, "ensureClassInitialized" | "ensureInitialized") => Self::Initialization,
            ("java.lang.Class" | "java.lang.reflect.Constructor", "newInstance") => {
                Self::Construction
            }
            ("java.util.ResourceBundle", "getBundle") => Self::Resource,
            ("java.lang.reflect.Array", "newInstance") => Self::Array,
            ("java.lang.Class" | "java.lang.ClassLoader", name) if name.contains("Resource") => {
                Self::Resource
            }
            _ => return None,
        })
    }
}

fn constants(method: &Method) -> impl Iterator<Item = &Constant> {
    method.code.iter().flat_map(|code| &code.instructions).filter_map(|instruction| {
        match instruction {
            Instruction::Push(constant) => Some(constant),
            _ => None,
        }
    })
}

pub fn texts(method: &Method) -> impl Iterator<Item = &str> {
    constants(method).filter_map(|constant| match constant {
        Constant::String(text) => str::from_utf8(&text.0).ok(),
        _ => None,
    })
}

/// The classes of the method's class literals, and last its own class.
pub fn classes_in(classes: &Classes, method: &Method) -> Vec<Rc<Linked>> {
    let literals = constants(method).filter_map(|constant| match constant {
        Constant::Class(Type::Class(name)) => Some(name),
        _ => None,
    });
    literals.chain([&method.owner]).filter_map(|name| classes.get(name)).collect()
}

/// The fields of `owners`, or of their superclasses, that the method's strings name.
pub fn fields_in(owners: &[Rc<Linked>], method: &Method) -> Vec<Rc<Field>> {
    let fields = owners.iter().flat_map(|owner| owner.ancestors()).flat_map(|class| &class.fields);
    let is_named = |field: &&Rc<Field>| texts(method).any(|text| *text == *field.name);
    fields.filter(|field| field.constant.is_none()).filter(is_named).cloned().collect()
}

/// The entries that the method's strings would name as resources of its own class.
pub fn resources_in(method: &Method) -> impl Iterator<Item = String> {
    let package = method.owner.rsplit_once('.').unwrap_or_default().0.replace('.', "/");
    let entry =
        move |text: &str| text.strip_prefix('/').map_or(format!("{package}/{text}"), String::from);
    texts(method).filter(|text| text.contains('.')).map(entry)
}

/// Whether a string is worth trying as the name of a class.
pub fn may_name_class(text: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|c: char| !c.is_numeric())
            && word.chars().all(|c| c.is_alphanumeric() || "_$".contains(c))
    };
    text.len() <= 255 && text.split('.').all(is_word)
}
