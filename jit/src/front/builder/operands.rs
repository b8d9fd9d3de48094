//! What instructions are made of.

use std::sync::atomic::{AtomicU64, Ordering};

use smol_str::SmolStr;

use crate::front::syntax::{Binding, Name, Term, TypeName};

/// A type of the IR.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    base: SmolStr,
    dimensions: usize,
}

#[allow(missing_docs, reason = "each constant is the type of its name")]
impl Type {
    pub const BOOL: Self = Self::built_in("bool");
    pub const I8: Self = Self::built_in("i8");
    pub const I16: Self = Self::built_in("i16");
    pub const I32: Self = Self::built_in("i32");
    pub const I64: Self = Self::built_in("i64");
    pub const F32: Self = Self::built_in("f32");
    pub const F64: Self = Self::built_in("f64");
    pub const OBJECT: Self = Self::built_in("Object");
    pub const THREAD: Self = Self::built_in("Thread");
    pub const ANY: Self = Self::built_in("any");
    pub const WEAK: Self = Self::built_in("Weak");
    pub const WEAK_QUEUE: Self = Self::built_in("WeakQueue");
    pub const HOST_DATA: Self = Self::built_in("HostData");
    pub const BACKTRACE: Self = Self::built_in("Backtrace");
    pub const TRAP: Self = Self::built_in("Trap");
    pub const FIBER: Self = Self::built_in("Fiber");
}

impl Type {
    const fn built_in(name: &'static str) -> Self {
        Self { base: SmolStr::new_static(name), dimensions: 0 }
    }

    /// A class or an interface of the module.
    pub fn class(name: &str) -> Self {
        Self { base: name.into(), dimensions: 0 }
    }

    /// An array of this type.
    #[must_use]
    pub fn array(self) -> Self {
        Self { dimensions: self.dimensions + 1, ..self }
    }

    pub(super) fn written(self) -> TypeName {
        TypeName::new(self.base, self.dimensions)
    }

    #[track_caller]
    pub(super) fn bind(self, name: &str) -> Binding {
        Binding { name: Name::built(name), ty: self.written() }
    }
}

/// Tells one builder from every other in the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct BuilderId(u64);

impl BuilderId {
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        // Relaxed is enough, since the number publishes nothing.
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A variable or a block, with the function that it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Local {
    pub function: BuilderId,
    pub index: usize,
}

/// A variable of one function: a parameter, a result, or one that was declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(pub(super) Local);

impl Variable {
    /// A field of the object in this variable.
    pub fn field(self, name: &str) -> Place {
        Place(PlaceKind::Field(self, name.into()))
    }

    /// An element of the array in this variable.
    pub fn element(self, index: impl Into<Operand>) -> Place {
        Place(PlaceKind::Element(self, index.into()))
    }

    /// A method of the object in this variable.
    pub fn method(self, name: &str) -> Callee {
        Callee { receiver: Some(self), name: name.into() }
    }
}

/// A block of one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub(super) Local);

impl Label {
    /// The edge to this block that passes `args` to its parameters.
    pub fn with(self, args: impl IntoIterator<Item = Operand>) -> Edge {
        Edge { label: self, args: args.into_iter().collect() }
    }
}

/// Where control goes. A [`Label`] converts to an edge with no arguments.
#[derive(Clone, Debug)]
pub struct Edge {
    pub(super) label: Label,
    pub(super) args: Vec<Operand>,
}

impl From<Label> for Edge {
    fn from(label: Label) -> Self {
        label.with([])
    }
}

/// A variable or a literal.
///
/// Numbers, `bool`s, strings and byte slices convert to literals. As in text, a number takes the type
/// that its place needs, whatever its type in Rust, and is an `i64` or an `f64` where nothing decides;
/// [`FunctionBuilder::copy`](super::FunctionBuilder::copy) gives it another. Every NaN becomes the
/// usual one.
#[derive(Clone, Debug)]
pub struct Operand(pub(super) OperandKind);

#[derive(Clone, Debug)]
pub(super) enum OperandKind {
    Variable(Variable),
    Literal(Term),
}

impl Operand {
    /// The null of whichever reference type its place needs.
    pub const NULL: Self = Self(OperandKind::Literal(Term::Null));
}

impl From<Variable> for Operand {
    fn from(variable: Variable) -> Self {
        Self(OperandKind::Variable(variable))
    }
}

macro_rules! literals {
    ($($($ty:ty),+ => $term:expr;)*) => {$($(
        impl From<$ty> for Operand {
            fn from(literal: $ty) -> Self {
                Self(OperandKind::Literal($term(literal)))
            }
        }
    )+)*};
}

literals! {
    i8, i16, i32, i64, u8, u16, u32, u64 => |integer| Term::Integer(i128::from(integer));
    f32, f64 => Term::from;
    bool => Term::Bool;
    &str, &[u8] => |bytes| Term::String(AsRef::<[u8]>::as_ref(bytes).into());
}

/// What is loaded from or stored to: [`Variable::field`], [`Variable::element`] or a static.
#[derive(Clone, Debug)]
pub struct Place(pub(super) PlaceKind);

#[derive(Clone, Debug)]
pub(super) enum PlaceKind {
    Field(Variable, SmolStr),
    Element(Variable, Operand),
    Static(SmolStr),
}

impl Place {
    /// A static of the module.
    pub fn of_static(name: &str) -> Self {
        Self(PlaceKind::Static(name.into()))
    }
}

/// What is called: a [`Variable::method`], or a function, to which its name converts.
#[derive(Clone, Debug)]
pub struct Callee {
    pub(super) receiver: Option<Variable>,
    pub(super) name: SmolStr,
}

impl From<&str> for Callee {
    fn from(function: &str) -> Self {
        Self { receiver: None, name: function.into() }
    }
}
