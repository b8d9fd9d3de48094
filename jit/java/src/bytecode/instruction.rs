//! The JVM's instructions, without the variants that differ only in a type that can be inferred.

use std::fmt;
use std::rc::Rc;

use unbar::builder::{BinaryOp, CompareOp};

use super::{Name, STRING, Signature, Type};

#[derive(Clone, Debug)]
pub enum Instruction {
    Nop,
    Push(Constant),
    Load(usize),
    Store(usize),
    Increment(usize, i32),
    Shuffle(Shuffle),
    Binary(BinaryOp),
    Negate,
    Convert(Type),
    /// Gives -1, 0 or 1, and `unordered` if an operand is NaN.
    Order {
        unordered: i32,
    },
    Jump(usize),
    Branch {
        test: Test,
        yes: usize,
        no: usize,
    },
    Switch {
        cases: Vec<(i32, usize)>,
        default: usize,
    },
    Return {
        has_value: bool,
    },
    Throw,
    GetField(Rc<FieldRef>),
    PutField(Rc<FieldRef>),
    GetStatic(Rc<FieldRef>),
    PutStatic(Rc<FieldRef>),
    Invoke(Invoke, Rc<MethodRef>),
    New(Name),
    /// An instance of a lambda's class, whose fields come from the stack.
    Closure {
        class: Name,
        captures: usize,
    },
    /// This and the next two have the type of an element. In a load or a store, any reference is `Object`.
    NewArray(Type),
    LoadElement(Type),
    StoreElement(Type),
    Length,
    Cast(Type),
    InstanceOf(Type),
    Lock,
    Unlock,
    /// What `javac` does not write for the releases that are supported. Control ends here.
    Unsupported(String),
}

impl Instruction {
    pub fn can_throw(&self) -> bool {
        match self {
            Self::Binary(op) => matches!(op, BinaryOp::Div | BinaryOp::Rem),
            Self::Throw
            | Self::GetField(_)
            | Self::PutField(_)
            | Self::GetStatic(_)
            | Self::PutStatic(_)
            | Self::Invoke(..)
            | Self::New(_)
            | Self::Closure { .. }
            | Self::NewArray(_)
            | Self::LoadElement(_)
            | Self::StoreElement(_)
            | Self::Length
            | Self::Cast(_)
            | Self::InstanceOf(_)
            | Self::Push(Constant::Class(_))
            | Self::Lock => true,
            _ => false,
        }
    }

    /// Where it goes if it ends a block, or None if it goes on to the next instruction.
    pub fn targets(&self) -> Option<Vec<usize>> {
        match self {
            Self::Jump(target) => Some(vec![*target]),
            Self::Branch { yes, no, .. } => Some(vec![*yes, *no]),
            Self::Switch { cases, default } => {
                Some(cases.iter().map(|&(_, target)| target).chain([*default]).collect())
            }
            Self::Return { .. } | Self::Throw | Self::Unsupported(_) => Some(Vec::new()),
            _ => None,
        }
    }

    /// How many values it takes from the stack. A shuffle counts in words, and answers for itself.
    pub fn operand_count(&self) -> usize {
        match self {
            Self::Nop
            | Self::Push(_)
            | Self::Load(_)
            | Self::Increment(..)
            | Self::Shuffle(_)
            | Self::Jump(_)
            | Self::GetStatic(_)
            | Self::New(_)
            | Self::Unsupported(_) => 0,
            Self::Store(_)
            | Self::Negate
            | Self::Convert(_)
            | Self::Branch { test: Test::Zero(_), .. }
            | Self::Switch { .. }
            | Self::Throw
            | Self::GetField(_)
            | Self::PutStatic(_)
            | Self::NewArray(_)
            | Self::Length
            | Self::Cast(_)
            | Self::InstanceOf(_)
            | Self::Lock
            | Self::Unlock => 1,
            Self::Binary(_)
            | Self::Order { .. }
            | Self::Branch { test: Test::Pair(_), .. }
            | Self::PutField(_)
            | Self::LoadElement(_) => 2,
            Self::StoreElement(_) => 3,
            Self::Return { has_value } => usize::from(*has_value),
            Self::Closure { captures, .. } => *captures,
            Self::Invoke(kind, method) => {
                usize::from(*kind != Invoke::Static) + method.signature.params.len()
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Test {
    /// Compares one value with zero or null.
    Zero(CompareOp),
    Pair(CompareOp),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invoke {
    Static,
    /// A constructor, or a call through `super`.
    Special,
    /// Through a class or an interface.
    Virtual,
}

#[derive(Clone, Copy, Debug)]
pub enum Shuffle {
    Pop {
        words: usize,
    },
    /// Copies the top `words`, and puts the copy `under` words further down.
    Duplicate {
        words: usize,
        under: usize,
    },
    Swap,
}

impl Shuffle {
    /// Gives None if the stack is too short, or a `long` or a `double` would be split.
    pub fn apply<T: Clone>(self, stack: &mut Vec<T>, size: impl Fn(&T) -> usize) -> Option<()> {
        let start_of = |mut words: usize| {
            let mut start = stack.len();
            while words > 0 {
                start = start.checked_sub(1)?;
                words = words.checked_sub(size(&stack[start]))?;
            }
            Some(start)
        };
        match self {
            Self::Pop { words } => stack.truncate(start_of(words)?),
            Self::Duplicate { words, under } => {
                let (top, place) = (start_of(words)?, start_of(words + under)?);
                let copy = stack[top..].to_vec();
                stack.splice(place..place, copy);
            }
            Self::Swap => {
                let (top, second) = (start_of(1)?, start_of(2)?);
                stack.swap(top, second);
            }
        }
        Some(())
    }
}

/// A string in the modified UTF-8 of class files, which can hold half a surrogate pair.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Text(pub Rc<[u8]>);

impl Text {
    /// As UTF-16. A surrogate may lack its partner, which no decoder for Rust's strings allows.
    pub fn units(&self) -> Vec<u16> {
        let mut units = Vec::<u16>::with_capacity(self.0.len());
        for byte in self.0.iter().copied().map(u16::from) {
            match (byte, units.last_mut()) {
                (0x80..0xc0, Some(unit)) => *unit = *unit << 6 | byte & 0x3f,
                (0x80.., _) => units.push(byte & 0x1f),
                _ => units.push(byte),
            }
        }
        units
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(cesu8::to_java_cesu8(text).into())
    }
}

#[derive(Clone, Debug)]
pub enum Constant {
    Null,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    String(Text),
    Class(Type),
    /// A `byte[]` that nothing writes to.
    Bytes(Text),
}

impl Constant {
    pub fn ty(&self) -> Type {
        match self {
            Self::Null => Type::Null,
            Self::Int(_) => Type::Int,
            Self::Long(_) => Type::Long,
            Self::Float(_) => Type::Float,
            Self::Double(_) => Type::Double,
            Self::String(_) => Type::class(STRING),
            Self::Class(_) => Type::class("java.lang.Class"),
            Self::Bytes(_) => Type::Byte.array(),
        }
    }
}

/// A field as an instruction names it. A supertype of `class` may be the one that declares it.
#[derive(Debug)]
pub struct FieldRef {
    pub class: Name,
    pub name: Name,
    pub ty: Type,
}

impl fmt::Display for FieldRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.class, self.name)
    }
}

/// A method as an instruction names it, in a class or in an array type.
#[derive(Debug)]
pub struct MethodRef {
    pub owner: Type,
    /// Whether the caller was compiled against an interface of that name.
    pub is_of_interface: bool,
    pub name: Name,
    pub signature: Signature,
}

impl MethodRef {
    pub fn new(class: &str, name: &str, signature: Signature) -> Self {
        Self { owner: Type::class(class), is_of_interface: false, name: name.into(), signature }
    }

    pub fn is_array_clone(&self) -> bool {
        self.owner.element().is_some() && &*self.name == "clone"
    }
}

impl fmt::Display for MethodRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}{}", self.owner, self.name, self.signature)
    }
}
