//! Between Rust values and the runtime's words. Every value that the host hands over is checked here.
//!
//! A number's type is checked once, by `suits`, and an object's class each time.

use unbar_runtime::abi::any::Immediate;
use unbar_runtime::{HostCall, Word};

use super::{Context, Program, Value};
use crate::Handle;
use crate::ir::{Signature, Type};

/// The conversions may be used only with a type that it `suits`.
pub trait Convert: Sized {
    const NAME: &'static str;

    fn suits(ty: Type) -> bool;

    /// `None` for a null that it cannot hold.
    fn from_word(word: Word, ty: Type) -> Option<Self>;

    /// The error says what the value is instead.
    fn into_word(self, context: &Context, ty: Type) -> Result<Word, String>;
}

/// What a [leaf](unbar_runtime::abi::Leaf) takes or gives in a register.
pub trait Passed: Convert {
    type Register;

    fn from_register(register: Self::Register) -> Self;

    fn into_register(self) -> Self::Register;
}

/// An element of a primitive array, with the same size and bits. It has no padding.
pub trait Primitive: Copy + Default {
    const TYPE: Type;
    const ARRAY_NAME: &'static str;
}

impl Primitive for u8 {
    const TYPE: Type = Type::I8;
    const ARRAY_NAME: &'static str = "i8[]";
}

macro_rules! numbers {
    ($($rust:ident: $ty:ident $variant:ident, $register:ty, $narrow:expr;)+) => {$(
        impl Convert for $rust {
            const NAME: &'static str = stringify!($rust);

            fn suits(ty: Type) -> bool {
                ty == Type::$ty
            }

            #[inline]
            fn from_word(word: Word, _: Type) -> Option<Self> {
                let Word::Bits(bits) = word else { return None };
                match Value::of(Word::Bits(bits), Type::$ty) {
                    Value::$variant(number) => Some(number),
                    _ => None,
                }
            }

            #[inline]
            fn into_word(self, context: &Context, _: Type) -> Result<Word, String> {
                Value::from(self).into_word(context, Type::$ty)
            }
        }

        impl Passed for $rust {
            type Register = $register;

            #[inline]
            fn from_register(register: $register) -> Self {
                $narrow(register)
            }

            #[inline]
            fn into_register(self) -> $register {
                self.into()
            }
        }

        impl Primitive for $rust {
            const TYPE: Type = Type::$ty;
            const ARRAY_NAME: &'static str = concat!(stringify!($rust), "[]");
        }
    )+};
}

numbers! {
    bool: BOOL Bool, i64, |x| x != 0;
    i8: I8 I8, i64, |x| x as i8;
    i16: I16 I16, i64, |x| x as i16;
    i32: I32 I32, i64, |x| x as i32;
    i64: I64 I64, i64, |x| x;
    f32: F32 F32, f32, |x| x;
    f64: F64 F64, f64, |x| x;
}

impl Convert for Handle {
    const NAME: &'static str = "Handle";

    fn suits(ty: Type) -> bool {
        ty.is_object()
    }

    #[inline]
    fn from_word(word: Word, ty: Type) -> Option<Self> {
        Option::from_word(word, ty)?
    }

    #[inline]
    fn into_word(self, context: &Context, ty: Type) -> Result<Word, String> {
        let classes = &context.modules.declarations().classes;
        match context.type_of(&self) {
            Ok(own) if own == ty || classes.is_subtype(own, ty) => Ok(Word::Ref(Some(self.0))),
            Ok(own) => Err(classes.type_name(own)),
            Err(_) => Err("a handle from another VM".into()),
        }
    }
}

impl Convert for Option<Handle> {
    const NAME: &'static str = "Option<Handle>";

    fn suits(ty: Type) -> bool {
        ty.is_object()
    }

    #[inline]
    fn from_word(word: Word, _: Type) -> Option<Self> {
        let Word::Ref(root) = word else { return None };
        Some(root.map(Handle))
    }

    #[inline]
    fn into_word(self, context: &Context, ty: Type) -> Result<Word, String> {
        self.map_or(Ok(Word::Ref(None)), |handle| handle.into_word(context, ty))
    }
}

impl Convert for Value {
    const NAME: &'static str = "Value";

    fn suits(_: Type) -> bool {
        true
    }

    #[inline]
    fn from_word(word: Word, ty: Type) -> Option<Self> {
        Some(Self::of(word, ty))
    }

    #[inline(always)]
    fn into_word(self, context: &Context, ty: Type) -> Result<Word, String> {
        match (self.number(), self, ty) {
            (Some((own, bits)), ..) if own == ty => Ok(Word::Bits(bits)),
            (_, Self::Ref(Some(handle)), _) => handle.into_word(context, ty),
            (_, Self::Ref(None), _) if ty.is_reference() => Ok(Word::Ref(None)),
            (_, Self::Bool(x), Type::ANY) => Ok(Immediate::Bool(x).into()),
            (_, Self::I64(x), Type::ANY) => Ok(Immediate::Integer(x).into()),
            (_, Self::F64(x), Type::ANY) => Ok(Immediate::Float(x).into()),
            (_, other, Type::ANY) => Err(format!("{}: widen it to i64 or f64", other.kind())),
            (_, other, _) => Err(other.kind().into()),
        }
    }
}

/// As [`Convert`], for the result of a function that may have none.
pub trait ConvertResult: Sized {
    const RESULT_NAME: &'static str;

    fn suits_result(ty: Option<Type>) -> bool;

    fn from_result(word: Word, ty: Option<Type>) -> Option<Self>;

    fn into_result(self, context: &Context, ty: Option<Type>) -> Result<Word, String>;
}

impl ConvertResult for () {
    const RESULT_NAME: &'static str = "()";

    fn suits_result(ty: Option<Type>) -> bool {
        ty.is_none()
    }

    #[inline]
    fn from_result(_: Word, _: Option<Type>) -> Option<Self> {
        Some(())
    }

    #[inline]
    fn into_result(self, _: &Context, _: Option<Type>) -> Result<Word, String> {
        Ok(Word::Bits(0))
    }
}

impl<T: Convert> ConvertResult for T {
    const RESULT_NAME: &'static str = T::NAME;

    fn suits_result(ty: Option<Type>) -> bool {
        ty.is_some_and(T::suits)
    }

    #[inline]
    fn from_result(word: Word, ty: Option<Type>) -> Option<Self> {
        T::from_word(word, ty?)
    }

    #[inline]
    fn into_result(self, context: &Context, ty: Option<Type>) -> Result<Word, String> {
        self.into_word(context, ty.expect("it suits the result"))
    }
}

impl ConvertResult for Option<Value> {
    const RESULT_NAME: &'static str = "Option<Value>";

    fn suits_result(_: Option<Type>) -> bool {
        true
    }

    fn from_result(word: Word, ty: Option<Type>) -> Option<Self> {
        Some(ty.map(|ty| Value::of(word, ty)))
    }

    fn into_result(self, context: &Context, ty: Option<Type>) -> Result<Word, String> {
        match (self, ty) {
            (Some(value), Some(ty)) => value.into_word(context, ty),
            (Some(value), None) => Err(value.kind().into()),
            (None, Some(_)) => Err("nothing".into()),
            (None, None) => ().into_result(context, ty),
        }
    }
}

/// As [`Convert`], for all the arguments of a call.
pub trait ConvertArguments: Sized {
    const NAMES: &'static [&'static str];
    type Words: AsMut<[Word]>;

    fn suit(params: &[Type]) -> bool;

    fn from_call(call: &HostCall, params: &[Type]) -> Option<Self>;

    /// The error has the index of the argument.
    fn into_words(self, context: &Context, params: &[Type])
    -> Result<Self::Words, (usize, String)>;
}

impl<T: Convert> ConvertArguments for T {
    const NAMES: &'static [&'static str] = &[T::NAME];
    type Words = [Word; 1];

    fn suit(params: &[Type]) -> bool {
        <(T,)>::suit(params)
    }

    fn from_call(call: &HostCall, params: &[Type]) -> Option<Self> {
        <(T,)>::from_call(call, params).map(|(only,)| only)
    }

    #[inline]
    fn into_words(self, context: &Context, params: &[Type]) -> Result<[Word; 1], (usize, String)> {
        (self,).into_words(context, params)
    }
}

/// Expands a macro for each number of parameters: with that number, and each one's index, type and name.
macro_rules! for_each_arity {
    ($each:ident) => {
        $each!(0);
        $each!(1, 0 A a);
        $each!(2, 0 A a, 1 B b);
        $each!(3, 0 A a, 1 B b, 2 C c);
        $each!(4, 0 A a, 1 B b, 2 C c, 3 D d);
        $each!(5, 0 A a, 1 B b, 2 C c, 3 D d, 4 E e);
        $each!(6, 0 A a, 1 B b, 2 C c, 3 D d, 4 E e, 5 F f);
        $each!(7, 0 A a, 1 B b, 2 C c, 3 D d, 4 E e, 5 F f, 6 G g);
        $each!(8, 0 A a, 1 B b, 2 C c, 3 D d, 4 E e, 5 F f, 6 G g, 7 H h);
        $each!(9, 0 A a, 1 B b, 2 C c, 3 D d, 4 E e, 5 F f, 6 G g, 7 H h, 8 I i);
        $each!(10, 0 A a, 1 B b, 2 C c, 3 D d, 4 E e, 5 F f, 6 G g, 7 H h, 8 I i, 9 J j);
    };
}
pub(super) use for_each_arity;

macro_rules! tuple {
    ($count:literal $(, $index:tt $type:ident $name:ident)*) => {
        #[allow(unused_variables, reason = "the empty tuple reads nothing")]
        impl<$($type: Convert),*> ConvertArguments for ($($type,)*) {
            const NAMES: &'static [&'static str] = &[$($type::NAME),*];
            type Words = [Word; $count];

            fn suit(params: &[Type]) -> bool {
                matches!(*params, [$($name),*] if true $(&& $type::suits($name))*)
            }

            #[inline]
            fn from_call(call: &HostCall, params: &[Type]) -> Option<Self> {
                Some(($($type::from_word(call.argument($index), params[$index])?,)*))
            }

            #[inline]
            fn into_words(
                self,
                context: &Context,
                params: &[Type],
            ) -> Result<Self::Words, (usize, String)> {
                Ok([$(
                    self.$index.into_word(context, params[$index]).map_err(|found| ($index, found))?
                ),*])
            }
        }
    };
}
for_each_arity!(tuple);

/// The error shows both signatures, for a message that starts with the function.
pub(super) fn check_signature<A: ConvertArguments, R: ConvertResult>(
    program: &Program,
    Signature { params, result }: &Signature,
) -> Result<(), String> {
    if A::suit(params) && R::suits_result(*result) {
        return Ok(());
    }
    let declared: Vec<_> = params.iter().map(|&ty| program.type_name(ty)).collect();
    let returned = result.map(|ty| format!(": {}", program.type_name(ty))).unwrap_or_default();
    let has_any = params.iter().chain(result).any(|&ty| ty == Type::ANY);
    Err(format!(
        "is declared as `({}){returned}`, which `({}) -> {}` does not match{}",
        declared.join(", "),
        A::NAMES.join(", "),
        R::RESULT_NAME,
        if has_any { "; an `any` is a `Value`" } else { "" },
    ))
}
