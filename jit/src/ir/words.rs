//! How instructions, types and names are spelt.

use crate::ir::{BinaryOp, CompareOp, Conversion, OverflowOp, PrintStyle, Query, Type, UnaryOp};

/// A set of things with one word each.
pub trait Word: Copy + PartialEq + 'static {
    const WORDS: &[(&str, Self)];

    fn from_word(word: &str) -> Option<Self> {
        Self::WORDS.iter().find(|entry| entry.0 == word).map(|entry| entry.1)
    }

    fn word(self) -> &'static str;

    fn words() -> impl Iterator<Item = &'static str> {
        Self::WORDS.iter().map(|entry| entry.0)
    }
}

/// The `match` makes a new variant without a word fail to compile.
macro_rules! words {
    ($set:ty: $($variant:ident $word:literal),*) => {
        impl Word for $set {
            const WORDS: &[(&str, Self)] = &[$(($word, Self::$variant)),*];

            fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),*
                }
            }
        }
    };
}

words!(UnaryOp: Neg "neg", Not "not", Abs "abs", Sqrt "sqrt", Floor "floor", Ceil "ceil",
    Sin "sin", Cos "cos", Exp "exp", Log "log", Clz "clz", Ctz "ctz", Popcount "popcount",
    Trunc "trunc", Nearest "nearest");
words!(BinaryOp: Add "add", Sub "sub", Mul "mul", Div "div", Rem "rem", Udiv "udiv", Urem "urem",
    And "and", Or "or", Xor "xor", Shl "shl", Shr "shr", Ushr "ushr", Min "min", Max "max",
    Pow "pow", Mulhi "mulhi", Umulhi "umulhi", Rotl "rotl", Rotr "rotr", Copysign "copysign");
words!(OverflowOp: Add "add_overflows", Sub "sub_overflows", Mul "mul_overflows");
words!(CompareOp: Eq "eq", Ne "ne", Lt "lt", Le "le", Gt "gt", Ge "ge", Ult "ult", Ule "ule",
    Ugt "ugt", Uge "uge");
words!(Conversion: Convert "convert", Zext "zext", Bitcast "bitcast");
words!(PrintStyle: Line "print", Text "write", Error "write_error");
words!(Query: WallClock "wall_clock", HeapUsed "heap_used", HeapSize "heap_size",
    HeapLimit "heap_limit", Processors "processors", ThreadId "thread_id");

pub const PRIMITIVES: [(&str, Type); 7] = [
    ("bool", Type::BOOL),
    ("i8", Type::I8),
    ("i16", Type::I16),
    ("i32", Type::I32),
    ("i64", Type::I64),
    ("f32", Type::F32),
    ("f64", Type::F64),
];

/// Where a name stands decides what it may hold without quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sigil {
    None,
    Variable,
    Global,
}

impl Sigil {
    pub fn text(self) -> &'static str {
        match self {
            Self::None => "",
            Self::Variable => "%",
            Self::Global => "@",
        }
    }

    /// Combining marks count as letters, since many scripts cannot do without them.
    #[inline]
    pub fn allows(self, c: char) -> bool {
        match c {
            'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '$' => true,
            '.' => self == Self::Global,
            _ => !c.is_ascii() && unicode_ident::is_xid_continue(c),
        }
    }
}
