//! Instructions and terminators.

use serde::{Deserialize, Serialize};

use std::sync::LazyLock;

use super::{
    Block, Checks, ExternId, FieldId, FuncId, Function, Intrinsic, Origin, SelectorId, Signature,
    StaticId, StringId, Type, Value,
};

#[derive(Clone, Debug)]
pub struct Inst {
    /// Present whenever the operation gives a value, except that a call, `spawn` or `cas` may drop
    /// it. Its type is exactly what the operation gives; only `Copy` and `Select` widen.
    pub result: Option<Value>,
    pub op: Op,
    pub checks: Checks,
    pub origin: Origin,
}

impl Inst {
    /// An instruction with all its checks.
    pub fn new(result: Option<Value>, op: Op, origin: Origin, function: &Function) -> Self {
        Self { result, checks: Checks::initial(&op, function), op, origin }
    }
}

#[derive(Clone, Debug)]
pub enum Op {
    Copy(Value),
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    /// It compares references by their words, so of two `any` one must be known to hold neither a
    /// float nor a wide integer.
    Compare(CompareOp, Value, Value),
    /// `eq` or `ne`, by what two `any` hold.
    CompareAny(CompareOp, Value, Value),
    /// Whether the signed result of `add`, `sub` or `mul` does not fit.
    Overflows(OverflowOp, Value, Value),
    Fma([Value; 3]),
    Select {
        condition: Value,
        yes: Value,
        no: Value,
    },
    /// Converts a number to the result's type.
    Convert(Conversion, Value),
    /// Makes an object of the result's type. Only an array has a length.
    New {
        length: Option<Value>,
        placement: Placement,
        /// So many of a primitive array's first elements are written before any can be read, and
        /// need no zeroes. It may be wrong only where a trap comes first.
        overwritten: Option<Value>,
    },
    Load {
        place: Place,
        atomic: bool,
    },
    Store {
        place: Place,
        value: Value,
        atomic: bool,
    },
    Cas {
        place: Place,
        expected: Value,
        new: Value,
    },
    ArrayCopy {
        source: Value,
        from: Value,
        target: Value,
        to: Value,
        count: Value,
    },
    Is(Value, Type),
    /// Casts to the result's type. Without `checked`, a pass has shown that it cannot fail.
    Cast {
        value: Value,
        checked: bool,
    },
    /// Makes an `any` of a `bool`, an `i64` or an `f64`. A `Copy` makes one of a reference.
    Pack {
        value: Value,
        /// It is an `i64` that no pass has shown to be narrow.
        may_box: bool,
    },
    /// Whether an `any` holds that one of [`Type::PACKED`].
    Holds(Value, Type),
    /// The inverse of `Pack`, to the result's type. Without `checked`, it cannot fail where it stands.
    Unpack {
        value: Value,
        checked: bool,
    },
    Call(Call),
    /// To the passes it is no call: it touches no object, and always returns.
    CallLeaf {
        leaf: ExternId,
        args: Vec<Value>,
    },
    Spawn {
        runner: Runner,
        function: FuncId,
        args: Vec<Value>,
    },
    Print {
        values: Vec<Value>,
        style: PrintStyle,
    },
    Query(Query),
    Intrinsic(Intrinsic),
    /// Lets another thread's pause begin. Only the compiler adds it, and it prints as a comment.
    Poll,
    /// A barrier with no store: remembers the object if it is tenured, whatever is stored later.
    /// `Checks::HEAP` skips a stack object, and null is always skipped. Only the compiler adds it,
    /// and it prints as a comment.
    Remember(Value),
    /// As `Remember`, for `count` elements of a reference array from the index `from`. The array is not
    /// null, and the range is neither empty nor out of bounds. It covers the stores into that range
    /// until the next safepoint, and does nothing once it has lost its barrier.
    RememberRange {
        array: Value,
        from: Value,
        count: Value,
    },
}

impl Op {
    /// The type that a comparison, `cas` and `is` give.
    pub const TEST_RESULT: Type = Type::BOOL;
    pub const QUERY_RESULT: Type = Type::I64;

    /// A `new` as a program writes it.
    pub fn allocation(length: Option<Value>, placement: Placement) -> Self {
        Self::New { length, placement, overwritten: None }
    }

    /// A `pack` of a number or a `bool` as a program writes it.
    pub fn pack(value: Value, function: &Function) -> Self {
        Self::Pack { value, may_box: function.ty(value) == Type::I64 }
    }

    /// Whether its instruction may lack a result although it gives a value.
    pub fn may_drop_result(&self) -> bool {
        matches!(
            self,
            Self::Call(_) | Self::CallLeaf { .. } | Self::Spawn { .. } | Self::Cas { .. }
        )
    }
}

/// Where a `new` puts its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Heap,
    /// In a frame slot that belongs to this instruction alone. Its size is constant, or else it is a
    /// primitive array whose elements are known to take at most `Self::SMALL_ARRAY_BYTES`.
    Stack,
    /// In the heap, straight after the object of the instruction before it, which is a `Heap` or
    /// `Folded` allocation too. The group has a constant size, and takes one limit check.
    Folded,
    /// In tenured space, where each marking cycle starts from it. It is the one placement that a
    /// program asks for, and no pass changes it. It is never an array.
    Immortal,
}

impl Placement {
    pub const SMALL_ARRAY_BYTES: u32 = 256;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Field(Value, FieldId),
    Element { array: Value, index: Value },
    Static(StaticId),
}

impl Place {
    /// The object that holds the place, unless it is a static.
    pub fn object(self) -> Option<Value> {
        match self {
            Self::Field(object, _) | Self::Element { array: object, .. } => Some(object),
            Self::Static(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Function(FuncId),
    Extern(ExternId),
    /// Dispatches on the first argument.
    Method(SelectorId),
    /// To the passes it is a call of the host: other code runs, and its operands escape. It is never
    /// a tail call.
    Switch(Switch),
}

/// A change from one fiber to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Switch {
    Resume,
    Suspend,
}

impl Switch {
    pub fn word(self) -> &'static str {
        match self {
            Self::Resume => "resume",
            Self::Suspend => "suspend",
        }
    }

    pub fn signature(self) -> &'static Signature {
        static SIGNATURES: LazyLock<[Signature; 2]> = LazyLock::new(|| {
            [vec![Type::FIBER, Type::ANY], vec![Type::ANY]]
                .map(|params| Signature { params, result: Some(Type::ANY) })
        });
        &SIGNATURES[self as usize]
    }
}

/// What runs a function that is started and not called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Runner {
    Thread,
    Fiber,
}

impl Runner {
    pub fn word(self) -> &'static str {
        match self {
            Self::Thread => "spawn",
            Self::Fiber => "fiber",
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Thread => Type::THREAD,
            Self::Fiber => Type::FIBER,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    pub args: Vec<Value>,
}

/// Arithmetic on one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the instruction of its name")]
pub enum UnaryOp {
    Neg,
    Not,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Sin,
    Cos,
    Exp,
    Log,
    Clz,
    Ctz,
    Popcount,
    Trunc,
    Nearest,
}

/// Arithmetic on two integers or two floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the instruction of its name")]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Udiv,
    Urem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Ushr,
    Min,
    Max,
    Pow,
    Mulhi,
    Umulhi,
    Rotl,
    Rotr,
    Copysign,
}

/// A comparison. Those that start with `U` read integers as unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the instruction of its name")]
pub enum CompareOp {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

impl CompareOp {
    /// The comparison of two integers or references that holds when this one does not.
    pub(crate) fn negated(self) -> Self {
        use CompareOp::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Lt => Ge,
            Ge => Lt,
            Le => Gt,
            Gt => Le,
            Ult => Uge,
            Uge => Ult,
            Ule => Ugt,
            Ugt => Ule,
        }
    }

    /// The same comparison with its operands the other way round.
    pub(crate) fn swapped(self) -> Self {
        use CompareOp::*;
        match self {
            Eq | Ne => self,
            Lt => Gt,
            Gt => Lt,
            Le => Ge,
            Ge => Le,
            Ult => Ugt,
            Ugt => Ult,
            Ule => Uge,
            Uge => Ule,
        }
    }
}

/// How a number changes its type: by value, by adding zero bits, or by keeping its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the instruction of its name")]
pub enum Conversion {
    Convert,
    Zext,
    Bitcast,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub block: Block,
    /// One for each of the block's parameters, of that type or a subtype.
    pub args: Vec<Value>,
}

impl Edge {
    /// Makes an edge to a block that has no parameters.
    pub fn to(block: Block) -> Self {
        Self { block, args: Vec::new() }
    }
}

#[derive(Clone, Debug)]
pub struct Terminator {
    pub exit: Exit,
    pub checks: Checks,
    pub origin: Origin,
}

impl Terminator {
    /// A terminator with all its checks.
    pub fn new(exit: Exit, origin: Origin) -> Self {
        Self { checks: Checks::initial_for_exit(&exit), exit, origin }
    }
}

/// How control leaves a block.
#[derive(Clone, Debug)]
pub enum Exit {
    Jump(Edge),
    Branch {
        condition: Value,
        yes: Edge,
        no: Edge,
    },
    /// The cases are distinct, and sign-extended like constants.
    Switch {
        value: Value,
        default: Edge,
        cases: Vec<(i64, Edge)>,
    },
    Return(Option<Value>),
    /// `call ... catch`. Nothing else leads to either block.
    TryCall {
        call: Call,
        /// Its one parameter receives the result and has its type; with none, that is dropped.
        returned: Block,
        /// Its one parameter, an `Object`, receives the exception.
        thrown: Block,
        /// It is `catch_all`: a trap inside the call leads to `thrown` too. The passes take a trap
        /// for an exit everywhere else, so this call stays as it is, and is a safepoint.
        catches_traps: bool,
    },
    TailCall(Call),
    Throw(Value),
    Trap(StringId),
}

/// The operations that have a test for overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each is the test of the instruction of its name")]
pub enum OverflowOp {
    Add,
    Sub,
    Mul,
}

impl OverflowOp {
    pub(crate) fn plain(self) -> BinaryOp {
        match self {
            Self::Add => BinaryOp::Add,
            Self::Sub => BinaryOp::Sub,
            Self::Mul => BinaryOp::Mul,
        }
    }
}

/// Where a `Print` goes, and how it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PrintStyle {
    Line,
    Text,
    /// Text, to the standard error of the process.
    Error,
}

/// What a program can ask about its surroundings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the operand of `query` that has its name")]
pub enum Query {
    WallClock,
    HeapUsed,
    HeapSize,
    HeapLimit,
    Processors,
    ThreadId,
}
