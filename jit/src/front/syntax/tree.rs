//! The syntax tree.

use std::panic::Location;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::Packed;
use crate::ir::{
    Access, BinaryOp, ClassKind, CompareOp, Conversion, Hint, Intrinsic, OverflowOp, PrintStyle,
    Query, Runner, SharedPosition, Switch, UnaryOp,
};

/// The call of the builder that made a part of the tree.
pub type Caller = &'static Location<'static>;

/// Part of one line. A tree that was not parsed has at most the lines of [`Module::number_lines`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// Lines count from 1.
    pub line: u32,
    /// These offsets are in bytes, from the start of the line.
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }
}

/// A name, without its sigil or quotes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Name {
    pub text: SmolStr,
    #[serde(skip)]
    pub span: Span,
    /// Only a name that the builder declares has a caller.
    #[serde(skip)]
    pub caller: Option<Caller>,
}

impl Name {
    pub fn new(text: impl Into<SmolStr>) -> Self {
        Self { text: text.into(), span: Span::default(), caller: None }
    }

    #[track_caller]
    pub fn built(text: impl Into<SmolStr>) -> Self {
        Self { caller: Some(Location::caller()), ..Self::new(text) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TypeName {
    pub base: SmolStr,
    pub dimensions: usize,
    #[serde(skip)]
    pub span: Span,
}

impl TypeName {
    pub fn new(base: impl Into<SmolStr>, dimensions: usize) -> Self {
        Self { base: base.into(), dimensions, span: Span::default() }
    }
}

/// A field, a static or a parameter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Binding {
    pub name: Name,
    pub ty: TypeName,
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub classes: Vec<Class>,
    pub statics: Vec<Static>,
    pub externs: Vec<Extern>,
    pub functions: Vec<Function>,
}

#[derive(Clone, Debug)]
pub struct Static {
    pub binding: Binding,
    pub exported: bool,
}

#[derive(Clone, Debug)]
pub struct Extern {
    pub prototype: Prototype,
    pub is_leaf: bool,
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: Name,
    pub kind: ClassKind,
    pub access: Access,
    pub admits_arrays: bool,
    pub parent: Option<Name>,
    /// What a class implements, or an interface extends.
    pub interfaces: Vec<Name>,
    pub fields: Vec<Binding>,
    pub methods: Vec<Method>,
}

impl Class {
    /// Makes a class with no supertypes or members.
    pub fn new(name: Name, kind: ClassKind) -> Self {
        Self {
            name,
            kind,
            access: Access::Private,
            admits_arrays: false,
            parent: None,
            interfaces: vec![],
            fields: vec![],
            methods: vec![],
        }
    }
}

#[derive(Clone, Debug)]
pub enum Method {
    Abstract(Prototype),
    Concrete { name: Name, function: Name },
}

impl Method {
    pub fn name(&self) -> &Name {
        match self {
            Self::Abstract(Prototype { name, .. }) | Self::Concrete { name, .. } => name,
        }
    }
}

/// An extern function or an abstract method.
#[derive(Clone, Debug)]
pub struct Prototype {
    pub name: Name,
    pub params: Vec<TypeName>,
    pub result: Option<TypeName>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub exported: bool,
    pub hint: Option<Hint>,
    pub params: Vec<Binding>,
    pub result: Option<TypeName>,
    pub position: Option<SharedPosition>,
    /// This is empty while the blocks are packed.
    pub blocks: Vec<Block>,
    pub packed: Option<Packed>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Block {
    /// Only the first block may lack one.
    pub label: Option<Name>,
    pub params: Vec<Binding>,
    /// In a valid block, the last is a terminator and no other is.
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Statement {
    pub target: Option<Assignee>,
    pub action: Action,
    /// The span covers the action, and not the variable before it.
    #[serde(skip)]
    pub span: Span,
    #[serde(skip)]
    pub position: Option<SharedPosition>,
    #[serde(skip)]
    pub comments: Option<Box<Comments>>,
    #[serde(skip)]
    pub caller: Option<Caller>,
}

impl Statement {
    pub fn new(target: Option<Assignee>, action: Action) -> Self {
        Self { target, action, span: Span::default(), position: None, comments: None, caller: None }
    }
}

/// Comments are for display alone, since the parser keeps none. No comment holds a line break.
#[derive(Clone, Debug, Default)]
pub struct Comments {
    pub above: Vec<String>,
    pub beside: Vec<String>,
}

/// The variable before an `=`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assignee {
    pub name: Name,
    pub ty: Option<TypeName>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Action {
    Op(Op),
    /// The handler's first parameter is the exception, and the edge gives the rest.
    TryCall {
        call: Call,
        handler: Edge,
        catches_traps: bool,
    },
    Exit(Exit),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operand {
    pub term: Term,
    #[serde(skip)]
    pub span: Span,
}

impl Operand {
    pub fn new(term: Term) -> Self {
        Self { term, span: Span::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Term {
    Variable(SmolStr),
    Integer(i128),
    /// Rounded to each width from the digits, since rounding twice can give another number.
    Float {
        single: f32,
        double: f64,
    },
    Bool(bool),
    Null,
    String(#[serde(with = "serde_bytes")] Box<[u8]>),
}

impl From<f64> for Term {
    /// What its text reads back as: every NaN is the usual one, and the `f32` comes from the digits.
    fn from(double: f64) -> Self {
        let single = format!("{double:e}").parse().expect("a float's text reads back");
        Self::Float { single, double: if double.is_nan() { f64::NAN } else { double } }
    }
}

impl From<f32> for Term {
    /// It takes the digits of the `f32`, so that 0.1 does not show as 0.10000000149011612.
    fn from(single: f32) -> Self {
        format!("{single:e}").parse::<f64>().expect("a float's text reads back").into()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Place {
    Field(Operand, Name),
    Element { array: Operand, index: Operand },
    Static(Name),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub callee: Callee,
    pub args: Vec<Operand>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Callee {
    Function(Name),
    Method { receiver: Operand, name: Name },
    Switch(Switch),
}

impl Callee {
    pub fn new(receiver: Option<Operand>, name: Name) -> Self {
        match receiver {
            Some(receiver) => Self::Method { receiver, name },
            None => Self::Function(name),
        }
    }

    pub fn receiver(&self) -> Option<&Operand> {
        match self {
            Self::Method { receiver, .. } => Some(receiver),
            Self::Function(_) | Self::Switch(_) => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Op {
    Copy(Operand),
    Unary(UnaryOp, Operand),
    Binary(BinaryOp, Operand, Operand),
    Compare(CompareOp, Operand, Operand),
    Overflows(OverflowOp, Operand, Operand),
    Fma([Operand; 3]),
    Pack(Operand),
    Select {
        condition: Operand,
        yes: Operand,
        no: Operand,
    },
    Convert(Conversion, Operand, TypeName),
    /// With a length, `ty` is that of the elements.
    New {
        ty: TypeName,
        length: Option<Operand>,
    },
    NewImmortal(TypeName),
    Load {
        place: Place,
        atomic: bool,
    },
    Store {
        place: Place,
        value: Operand,
        atomic: bool,
    },
    Cas {
        place: Place,
        expected: Operand,
        new: Operand,
    },
    /// Source, from, target, to and count.
    ArrayCopy(Box<[Operand; 5]>),
    Is(Operand, TypeName),
    Cast(Operand, TypeName),
    Call(Call),
    Spawn(Runner, Call),
    Print {
        values: Vec<Operand>,
        style: PrintStyle,
    },
    Query(Query),
    Intrinsic(Intrinsic<Operand>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edge {
    pub label: Name,
    pub args: Vec<Operand>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Exit {
    Jump(Edge),
    Branch { condition: Operand, yes: Edge, no: Edge },
    Switch { value: Operand, default: Edge, cases: Vec<Case> },
    Return(Option<Operand>),
    TailCall(Call),
    Throw(Operand),
    Trap(#[serde(with = "serde_bytes")] Box<[u8]>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub value: i128,
    #[serde(skip)]
    pub span: Span,
    pub edge: Edge,
}
