//! The instructions that are a word and a fixed list of operands.
//!
//! The parser, the resolver, the typing rules and the printer all work from the one table here.

use std::convert::Infallible;

use serde::{Deserialize, Serialize};
use smallvec::smallvec;

use super::{Few, Type, Value};

/// What an intrinsic accepts as one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accepts {
    Anything,
    Reference,
    Array,
    /// An integer of any width.
    Integer,
    /// This type, or a subtype.
    Type(Type),
}

/// Each row is a variant, its spelling, its operands, and the type of its result.
macro_rules! intrinsics {
    ($(
        $(#[$doc:meta])*
        $name:ident $word:literal $(($($operand:ident: $accepts:expr),+))? $(-> $result:expr)?;
    )*) => {
        /// `V` is an operand: a value in the IR, and what was written in the syntax tree.
        #[derive(Clone, Copy, Debug, Serialize, Deserialize)]
        pub enum Intrinsic<V = Value> {
            $($(#[$doc])* $name $({ $($operand: V),+ })?,)*
        }

        impl Intrinsic<()> {
            pub const ALL: &[Self] = &[$(Self::$name $({ $($operand: ()),+ })?),*];
        }

        impl<V> Intrinsic<V> {
            pub fn word(&self) -> &'static str {
                match self {
                    $(Self::$name { .. } => $word,)*
                }
            }

            pub fn result(&self) -> Option<Type> {
                match self {
                    $(Self::$name { .. } => None$(.or(Some($result)))?,)*
                }
            }

            pub fn operands(&self) -> Few<&V> {
                match self {
                    $(Self::$name $({ $($operand),+ })? => smallvec![$($($operand),+)?],)*
                }
            }

            pub fn operands_mut(&mut self) -> Few<&mut V> {
                match self {
                    $(Self::$name $({ $($operand),+ })? => smallvec![$($($operand),+)?],)*
                }
            }

            /// The same instruction with each operand converted, from the first to the last.
            pub fn try_map<W, E>(
                &self,
                mut convert: impl FnMut(&V, Accepts) -> Result<W, E>,
            ) -> Result<Intrinsic<W>, E> {
                Ok(match self {
                    $(Self::$name $({ $($operand),+ })? => {
                        Intrinsic::$name $({ $($operand: convert($operand, $accepts)?),+ })?
                    })*
                })
            }
        }
    };
}

const A_BACKTRACE: Accepts = Accepts::Type(Type::BACKTRACE);

intrinsics! {
    Len "len" (array: Accepts::Array) -> Type::I64;
    /// Traps on null. It is also what is left of a dereference or a dispatch that a pass took apart.
    NonNull "nonnull" (object: Accepts::Type(Type::ANY));
    Hash "hash" (object: Accepts::Reference) -> Type::I32;
    /// Two objects have the same number if they have exactly the same type.
    TypeNumber "type_number" (object: Accepts::Reference) -> Type::I64;

    Join "join" (thread: Accepts::Type(Type::THREAD));
    Lock "lock" (object: Accepts::Reference);
    Unlock "unlock" (object: Accepts::Reference);
    HoldsLock "holds_lock" (object: Accepts::Reference) -> Type::BOOL;
    Wait "wait" (object: Accepts::Reference);
    WaitFor "wait" (object: Accepts::Reference, nanoseconds: Accepts::Integer);
    Notify "notify" (object: Accepts::Reference);
    NotifyAll "notify_all" (object: Accepts::Reference);
    Yield "yield";
    /// A thread that gets the object from a later store sees the earlier stores to it, and to
    /// whatever it leads to.
    Fence "fence" (object: Accepts::Reference);

    Weak "weak" (
        key: Accepts::Reference,
        value: Accepts::Type(Type::ANY),
        queue: Accepts::Type(Type::WEAK_QUEUE)
    ) -> Type::WEAK;
    WeakKey "weak_key" (weak: Accepts::Type(Type::WEAK)) -> Type::OBJECT;
    WeakValue "weak_value" (weak: Accepts::Type(Type::WEAK)) -> Type::ANY;
    WeakQueue "weak_queue" -> Type::WEAK_QUEUE;
    NextCleared "next_cleared" (queue: Accepts::Type(Type::WEAK_QUEUE)) -> Type::WEAK;

    Finished "finished" (fiber: Accepts::Type(Type::FIBER)) -> Type::BOOL;

    Backtrace "backtrace" -> Type::BACKTRACE;
    TrapText "trap_text" (trap: Accepts::Type(Type::TRAP)) -> Type::STRING;
    FrameCount "frame_count" (backtrace: A_BACKTRACE) -> Type::I64;
    FrameFunction "frame_function" (backtrace: A_BACKTRACE, index: Accepts::Integer) -> Type::STRING;
    FrameFile "frame_file" (backtrace: A_BACKTRACE, index: Accepts::Integer) -> Type::STRING;
    FrameLine "frame_line" (backtrace: A_BACKTRACE, index: Accepts::Integer) -> Type::I64;

    /// Ends every thread.
    Quit "exit" (status: Accepts::Type(Type::I32));
    Clock "clock" -> Type::I64;
    ArgumentCount "argument_count" -> Type::I64;
    /// One byte of a word of the command line, or -1 if there is no such byte.
    Argument "argument" (word: Accepts::Integer, byte: Accepts::Integer) -> Type::I32;
    Assert "assert" (condition: Accepts::Type(Type::BOOL));
    Blackhole "blackhole" (value: Accepts::Anything);
    GcMinor "gc minor";
    GcFull "gc full";
    GcMark "gc mark" (count: Accepts::Integer);
    GcFinish "gc finish";
}

impl<V> Intrinsic<V> {
    /// As [`Self::try_map`], for a conversion that cannot fail.
    pub fn map<W>(&self, mut convert: impl FnMut(&V, Accepts) -> W) -> Intrinsic<W> {
        let Ok(mapped) =
            self.try_map::<_, Infallible>(|operand, accepts| Ok(convert(operand, accepts)));
        mapped
    }
}
