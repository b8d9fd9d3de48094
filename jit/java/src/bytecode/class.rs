//! Classes and their members.

use std::cell::{LazyCell, OnceCell};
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
    /// The classes of one nest may use each other's private members. Each names the host, which lists them.
    pub nest_host: Option<Name>,
    pub nest_members: Vec<Name>,
    /// None unless the class is sealed.
    pub permitted_subclasses: Option<Vec<Name>>,
    /// The class whose source has this one's code. Only for a lambda is that another class.
    pub host: Name,
    /// What messages call the class file.
    pub file: Name,
    pub source_file: Name,
    pub origin: Origin,
    pub nesting: Option<Nesting>,
}

/// Who wrote a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Program,
    /// It is of the built-in library or of the kernel, and may lack members that the JDK's has.
    Unbar,
    Jdk,
}

/// What the source said of a class that is inside another.
pub struct Nesting {
    /// None for a local or an anonymous class.
    pub outer: Option<Name>,
    pub modifiers: u16,
}

impl Class {
    pub fn is_library(&self) -> bool {
        self.origin != Origin::Program
    }

    pub fn is_interface(&self) -> bool {
        self.flags.contains(ClassAccessFlags::INTERFACE)
    }

    pub fn is_abstract(&self) -> bool {
        self.flags.intersects(ClassAccessFlags::INTERFACE | ClassAccessFlags::ABSTRACT)
    }

    pub fn is_final(&self) -> bool {
        self.flags.contains(ClassAccessFlags::FINAL)
    }

    pub fn is_public(&self) -> bool {
        self.flags.contains(ClassAccessFlags::PUBLIC)
    }

    pub fn package(&self) -> &str {
        package_of(&self.name)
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

    pub fn constant_setter(&self) -> Option<&Rc<Method>> {
        self.methods.iter().find(|it| it.is_constant_setter())
    }

    /// Its own method that a program could start in.
    pub fn main(&self) -> Option<&Rc<Method>> {
        let mains = Method::main_signatures().map(|signature| self.method("main", &signature));
        mains.into_iter().flatten().find(|it| it.is_main())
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

/// Who may use a member, from the fewest to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    Private,
    Package,
    Protected,
    Public,
}

impl Visibility {
    /// Fields and methods have these flags in the same bits.
    fn of(flags: u16) -> Self {
        match MethodAccessFlags::from_bits_truncate(flags) {
            flags if flags.contains(MethodAccessFlags::PUBLIC) => Self::Public,
            flags if flags.contains(MethodAccessFlags::PROTECTED) => Self::Protected,
            flags if flags.contains(MethodAccessFlags::PRIVATE) => Self::Private,
            _ => Self::Package,
        }
    }
}

fn package_of(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |(package, _)| package)
}

pub struct Field {
    pub owner: Name,
    pub name: Name,
    pub ty: Type,
    pub flags: FieldAccessFlags,
    /// A name that no other field has.
    pub symbol: Name,
    /// The value of a `static final` that nothing writes.
    pub constant: Option<Constant>,
}

impl Field {
    pub fn visibility(&self) -> Visibility {
        Visibility::of(self.flags.bits())
    }

    pub fn is_synthetic(&self) -> bool {
        self.flags.contains(FieldAccessFlags::SYNTHETIC)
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
    pub code: Option<LazyCode>,
    /// It is set for a method of a patch, whose source file is not its class's.
    pub source_file: Option<Name>,
}

impl Method {
    pub fn is_static(&self) -> bool {
        self.flags.contains(MethodAccessFlags::STATIC)
    }

    pub fn visibility(&self) -> Visibility {
        Visibility::of(self.flags.bits())
    }

    pub fn is_public(&self) -> bool {
        self.visibility() == Visibility::Public
    }

    pub fn is_package_private(&self) -> bool {
        self.visibility() == Visibility::Package
    }

    pub fn is_native(&self) -> bool {
        self.flags.contains(MethodAccessFlags::NATIVE)
    }

    /// Whether it stands in for an instruction, and so is no use of its class. No method of a class
    /// file has a name in angle brackets, but for the initialisers.
    pub fn is_outlined(&self) -> bool {
        self.name.starts_with('<') && !matches!(&*self.name, "<init>" | "<clinit>")
    }

    /// Whether it sets the statics of its class that have a constant to start from, and can change.
    pub fn is_constant_setter(&self) -> bool {
        self.name.starts_with("<constants ")
    }

    /// The signatures that a `main` can have. A launcher prefers the first.
    pub fn main_signatures() -> [Signature; 2] {
        [vec![Type::class(STRING).array()], Vec::new()].map(|it| Signature::new(it, Type::Void))
    }

    /// Whether a program can start in this method, which has the name and a signature of a `main`.
    pub fn is_main(&self) -> bool {
        self.visibility() != Visibility::Private && self.code.is_some()
    }

    pub fn is_final(&self) -> bool {
        self.flags.contains(MethodAccessFlags::FINAL)
    }

    pub fn is_synchronized(&self) -> bool {
        self.flags.contains(MethodAccessFlags::SYNCHRONIZED)
    }

    /// Whether a virtual call can select it.
    pub fn is_virtual(&self) -> bool {
        !self.is_static() && self.visibility() != Visibility::Private
    }

    /// Its name as a Java programmer would write it in `class`, which declares or inherits it.
    pub fn as_member_of(&self, class: &str) -> String {
        format!("{class}.{}{}", self.name, self.signature)
    }

    /// Its name as the JVM's messages quote it.
    pub fn quoted(&self) -> String {
        format!("'{} {}'", self.signature.result, self.as_member_of(&self.owner))
    }

    pub fn package(&self) -> &str {
        package_of(&self.owner)
    }

    /// The receiver, if there is one, and then the declared parameters.
    pub fn parameters(&self) -> impl Iterator<Item = Type> {
        let receiver = (!self.is_static()).then(|| Type::Class(self.owner.clone()));
        receiver.into_iter().chain(self.signature.params.iter().cloned())
    }
}

/// Code that may be decoded only when it is first looked at.
pub type LazyCode = LazyCell<Code, Box<dyn FnOnce() -> Code>>;

/// A method's body. Places in it are indexes of instructions.
#[derive(Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    /// They are in the order in which they are tried.
    pub handlers: Vec<Handler>,
    /// Where each line of source starts, in order.
    pub lines: Vec<(usize, u32)>,
    pub(super) targets: OnceCell<Vec<bool>>,
}

impl Code {
    pub fn ready(self) -> LazyCode {
        LazyCell::new(Box::new(|| self))
    }

    /// Whether a jump or a handler leads to the instruction.
    pub fn is_target(&self, at: usize) -> bool {
        let find = || {
            let mut is_target = vec![false; self.instructions.len() + 1];
            let jumps = self.instructions.iter().filter_map(Instruction::targets).flatten();
            for target in jumps.chain(self.handlers.iter().map(|it| it.target)) {
                is_target[target.min(self.instructions.len())] = true;
            }
            is_target
        };
        self.targets.get_or_init(find)[at]
    }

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
