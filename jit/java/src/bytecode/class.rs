//! Classes and their members.

use std::ops::Range;
use std::rc::Rc;

use cafebabe::{ClassAccessFlags, FieldAccessFlags, MethodAccessFlags};

use super::{Constant, Instruction, Name, STRING, Signature, Type};

/// A class, and those that were made for its lambdas.
pub struct ClassFile {
    pub class: Class,
    pub lambdas: Vec<Class>,
}

pub struct Class {
    pub name: Name,
    pub simple_name: Name,
    pub flags: ClassAccessFlags,
    pub parent: Option<Name>,
    pub interfaces: Vec<Name>,
    pub fields: Vec<Rc<Field>>,
    pub methods: Vec<Rc<Method>>,
    /// The class in whose text this one's code is: another only for a lambda.
    pub host: Name,
    /// As messages name the class file.
    pub file: Name,
    pub source_file: Name,
    pub is_library: bool,
}

impl Class {
    pub fn is_interface(&self) -> bool {
        self.flags.contains(ClassAccessFlags::INTERFACE)
    }

    pub fn is_abstract(&self) -> bool {
        self.flags.intersects(ClassAccessFlags::INTERFACE | ClassAccessFlags::ABSTRACT)
    }

    pub fn is_final(&self) -> bool {
        self.flags.contains(ClassAccessFlags::FINAL)
    }

    pub fn extends(&self, name: &str) -> bool {
        self.parent.as_deref() == Some(name)
    }

    pub fn method(&self, name: &str, signature: &Signature) -> Option<&Rc<Method>> {
        self.methods.iter().find(|it| *it.name == *name && it.signature == *signature)
    }

    pub fn initializer(&self) -> Option<&Rc<Method>> {
        self.static_method("<clinit>", &Signature::new([], Type::Void))
    }

    pub fn main(&self) -> Option<&Rc<Method>> {
        self.static_method("main", &Signature::new([Type::class(STRING).array()], Type::Void))
    }

    /// The `values()` of an enum.
    pub fn enum_values(&self) -> Option<&Rc<Method>> {
        let signature = Signature::new([], Type::Class(self.name.clone()).array());
        self.static_method("values", &signature).filter(|_| self.extends("java.lang.Enum"))
    }

    fn static_method(&self, name: &str, signature: &Signature) -> Option<&Rc<Method>> {
        self.method(name, signature).filter(|it| it.is_static() && it.code.is_some())
    }
}

pub struct Field {
    pub owner: Name,
    pub name: Name,
    pub ty: Type,
    pub flags: FieldAccessFlags,
    /// The value of a `static final` that needs no initialiser.
    pub constant: Option<Constant>,
}

impl Field {
    /// A name that no other field has.
    pub fn symbol(&self) -> String {
        format!("{}.{}", self.owner, self.name)
    }

    pub fn is_static(&self) -> bool {
        self.flags.contains(FieldAccessFlags::STATIC)
    }

    pub fn is_final(&self) -> bool {
        self.flags.contains(FieldAccessFlags::FINAL)
    }

    pub fn is_volatile(&self) -> bool {
        self.flags.contains(FieldAccessFlags::VOLATILE)
    }
}

pub struct Method {
    pub owner: Name,
    pub name: Name,
    pub signature: Signature,
    pub flags: MethodAccessFlags,
    /// Its name in the IR, which no other method has.
    pub symbol: Name,
    /// None for an abstract or a native method.
    pub code: Option<Code>,
}

impl Method {
    pub fn is_static(&self) -> bool {
        self.flags.contains(MethodAccessFlags::STATIC)
    }

    pub fn is_public(&self) -> bool {
        self.flags.contains(MethodAccessFlags::PUBLIC)
    }

    fn is_private(&self) -> bool {
        self.flags.contains(MethodAccessFlags::PRIVATE)
    }

    pub fn is_package_private(&self) -> bool {
        type Flags = MethodAccessFlags;
        !self.flags.intersects(Flags::PUBLIC | Flags::PROTECTED | Flags::PRIVATE)
    }

    pub fn is_final(&self) -> bool {
        self.flags.contains(MethodAccessFlags::FINAL)
    }

    pub fn is_synchronized(&self) -> bool {
        self.flags.contains(MethodAccessFlags::SYNCHRONIZED)
    }

    /// Whether a virtual call can select it.
    pub fn is_virtual(&self) -> bool {
        !self.is_static() && !self.is_private()
    }

    /// As a Java programmer would name it in `class`, which declares or inherits it.
    pub fn as_member_of(&self, class: &str) -> String {
        format!("{class}.{}{}", self.name, self.signature)
    }

    pub fn package(&self) -> &str {
        self.owner.rsplit_once('.').map_or("", |(package, _)| package)
    }

    /// The receiver, if there is one, and then the declared parameters.
    pub fn parameters(&self) -> impl Iterator<Item = Type> {
        let receiver = (!self.is_static()).then(|| Type::Class(self.owner.clone()));
        receiver.into_iter().chain(self.signature.params.iter().cloned())
    }
}

/// A method's body. Places in it are indexes of instructions.
#[derive(Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    /// In the order in which they are tried.
    pub handlers: Vec<Handler>,
    /// Where each line of source starts, in order.
    pub lines: Vec<(usize, u32)>,
}

impl Code {
    pub fn handlers_at(&self, at: usize) -> impl Iterator<Item = &Handler> {
        let can_throw = self.instructions[at].can_throw();
        self.handlers.iter().filter(move |handler| can_throw && handler.covers.contains(&at))
    }

    pub fn line_at(&self, at: usize) -> Option<u32> {
        let after = self.lines.partition_point(|&(start, _)| start <= at);
        self.lines[..after].last().map(|&(_, line)| line)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Handler {
    pub covers: Range<usize>,
    pub target: usize,
    /// None catches everything, for `finally` and `synchronized`.
    pub class: Option<Name>,
}
