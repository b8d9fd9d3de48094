//! The two classes through which the importer and the class library meet: the importer supplies the
//! methods of `unbar.Native`, and calls those of `unbar.Support`.

use unbar::builder::{BinaryOp, OverflowOp, Query, UnaryOp};

use crate::bytecode::Method;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Native {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Overflows(OverflowOp),
    Fma,
    Bitcast,
    Write,
    WriteError,
    Exit,
    Query(Query),
    Milliseconds,
    NanoTime,
    ArgumentCount,
    Argument,
    Collect,
    IdentityHash,
    Copy,
    NewArrayLike,
    ArrayCopy,
    Spawn,
    Yield,
    HoldsLock,
    Wait,
    Notify,
    NotifyAll,
    AtomicGet,
    AtomicSet,
    CompareAndSet,
    Class(ClassQuery),
    /// Accesses an exposed field by its id.
    Field(FieldAccess),
    /// Runs something, and gives what it throws, or the error that its trap stands for.
    Attempt,
    HasThreads,
    Fence,
    Keep,
    System,
    Resources,
    Version,
    Home,
    Backtrace,
    TrapText,
    FrameCount,
    FrameFunction,
    FrameFile,
    FrameLine,
    Weak,
    WeakKey,
    WeakQueue,
    NextCleared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldAccess {
    Get,
    Set,
    Swap,
}

/// The methods that `java.lang.Class` is built on. Each is about a class's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClassQuery {
    /// The array that holds each `Class` by its id.
    Instances,
    Table,
    IdOfObject,
    /// Traps for a class that is missing.
    Require,
    IsInstanceOfMissing,
    EnumValues,
    Initialize,
    Construct,
    NewArray,
}

impl Native {
    pub fn of(method: &Method) -> Option<Self> {
        Some(match (&*method.owner == "unbar.Native").then_some(&*method.name)? {
            "abs" => Self::Unary(UnaryOp::Abs),
            "sqrt" => Self::Unary(UnaryOp::Sqrt),
            "floor" => Self::Unary(UnaryOp::Floor),
            "ceil" => Self::Unary(UnaryOp::Ceil),
            "sin" => Self::Unary(UnaryOp::Sin),
            "cos" => Self::Unary(UnaryOp::Cos),
            "exp" => Self::Unary(UnaryOp::Exp),
            "log" => Self::Unary(UnaryOp::Log),
            "min" => Self::Binary(BinaryOp::Min),
            "max" => Self::Binary(BinaryOp::Max),
            "pow" => Self::Binary(BinaryOp::Pow),
            "nearest" => Self::Unary(UnaryOp::Nearest),
            "leadingZeros" => Self::Unary(UnaryOp::Clz),
            "trailingZeros" => Self::Unary(UnaryOp::Ctz),
            "bitCount" => Self::Unary(UnaryOp::Popcount),
            "copySign" => Self::Binary(BinaryOp::Copysign),
            "multiplyHigh" => Self::Binary(BinaryOp::Mulhi),
            "unsignedMultiplyHigh" => Self::Binary(BinaryOp::Umulhi),
            "rotateLeft" => Self::Binary(BinaryOp::Rotl),
            "rotateRight" => Self::Binary(BinaryOp::Rotr),
            "addOverflows" => Self::Overflows(OverflowOp::Add),
            "subtractOverflows" => Self::Overflows(OverflowOp::Sub),
            "multiplyOverflows" => Self::Overflows(OverflowOp::Mul),
            "fma" => Self::Fma,
            "floatBits" | "doubleBits" | "floatOf" | "doubleOf" => Self::Bitcast,
            "write" => Self::Write,
            "writeError" => Self::WriteError,
            "exit" => Self::Exit,
            "heapUsed" => Self::Query(Query::HeapUsed),
            "heapSize" => Self::Query(Query::HeapSize),
            "heapLimit" => Self::Query(Query::HeapLimit),
            "processors" => Self::Query(Query::Processors),
            "threadId" => Self::Query(Query::ThreadId),
            "currentTimeMillis" => Self::Milliseconds,
            "nanoTime" => Self::NanoTime,
            "argumentCount" => Self::ArgumentCount,
            "argument" => Self::Argument,
            "collect" => Self::Collect,
            "identityHash" => Self::IdentityHash,
            "copy" => Self::Copy,
            "newArrayLike" => Self::NewArrayLike,
            "arraycopy" => Self::ArrayCopy,
            "spawn" => Self::Spawn,
            "yieldNow" => Self::Yield,
            "holdsLock" => Self::HoldsLock,
            "await" => Self::Wait,
            "notify" => Self::Notify,
            "notifyAll" => Self::NotifyAll,
            "atomicGet" => Self::AtomicGet,
            "atomicSet" => Self::AtomicSet,
            "compareAndSet" => Self::CompareAndSet,
            "classes" => Self::Class(ClassQuery::Instances),
            "classTable" => Self::Class(ClassQuery::Table),
            "classId" => Self::Class(ClassQuery::IdOfObject),
            "requireClass" => Self::Class(ClassQuery::Require),
            "isInstanceOfMissing" => Self::Class(ClassQuery::IsInstanceOfMissing),
            "enumValues" => Self::Class(ClassQuery::EnumValues),
            "initialize" => Self::Class(ClassQuery::Initialize),
            "construct" => Self::Class(ClassQuery::Construct),
            "newArray" => Self::Class(ClassQuery::NewArray),
            "getInt" | "getLong" | "getReference" => Self::Field(FieldAccess::Get),
            "setField" => Self::Field(FieldAccess::Set),
            "swapField" => Self::Field(FieldAccess::Swap),
            "attempt" => Self::Attempt,
            "hasThreads" => Self::HasThreads,
            "fence" => Self::Fence,
            "keep" => Self::Keep,
            "system" => Self::System,
            "resources" => Self::Resources,
            "jdkVersion" => Self::Version,
            "jdkHome" => Self::Home,
            "backtrace" => Self::Backtrace,
            "trapText" => Self::TrapText,
            "frameCount" => Self::FrameCount,
            "frameFunction" => Self::FrameFunction,
            "frameFile" => Self::FrameFile,
            "frameLine" => Self::FrameLine,
            "weak" => Self::Weak,
            "weakKey" => Self::WeakKey,
            "weakQueue" => Self::WeakQueue,
            "nextCleared" => Self::NextCleared,
            _ => return None,
        })
    }
}

/// A method of `unbar.Support`, by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Support(pub &'static str);

impl Support {
    pub const CLASS: &str = "unbar.Support";

    pub const OF_TRAP: Self = Self("ofTrap");
    pub const RUN: Self = Self("run");
    pub const LITERALS: Self = Self("literals");
    pub const STRINGS: Self = Self("strings");
    pub const ARGUMENTS: Self = Self("arguments");
    pub const CLASS_BY_ID: Self = Self("classById");
    pub const RUN_THREAD: Self = Self("runThread");
    pub const END_MAIN_THREAD: Self = Self("endMainThread");
    pub const UNCAUGHT: Self = Self("uncaught");
    pub const INITIALIZER_FAILED: Self = Self("initializerFailed");
    pub const RECORD_FAILURE: Self = Self("recordFailure");
    pub const LINKAGE_ERROR: Self = Self("linkageError");
    pub const ERRONEOUS_CLASS: Self = Self("erroneousClass");
    pub const NULL_POINTER: Self = Self("nullPointer");
    pub const DIVISION_BY_ZERO: Self = Self("divisionByZero");
    pub const BAD_INDEX: Self = Self("badIndex");
    pub const NEGATIVE_SIZE: Self = Self("negativeSize");
    pub const BAD_CAST: Self = Self("badCast");
    pub const NOT_IMPLEMENTED: Self = Self("notImplemented");
    pub const BAD_STORE: Self = Self("badStore");

    pub fn symbol(self) -> String {
        format!("{}.{}", Self::CLASS, self.0)
    }
}
