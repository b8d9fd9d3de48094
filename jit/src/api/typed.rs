//! The Rust types that stand for the IR's, in typed functions and fields.
//!
//! | Rust | IR |
//! |---|---|
//! | `bool`, `i8`, `i16`, `i32`, `i64`, `f32`, `f64` | The type of that name |
//! | `Option<Handle>` | A class, an interface or an array type |
//! | [`Handle`](crate::Handle) | The same, where null is an error |
//! | [`Value`](crate::Value) | `any`, or else any other type, with a check of each value |
//! | `()` | No result |
//!
//! These traits only name those sets. Nothing else can implement them.

use super::convert::{Convert, ConvertArguments, ConvertResult, Passed, Primitive};
use super::host::{Ordinary, Outcome};
use super::leaf::Leaf;

macro_rules! sets {
    ($($(#[$doc:meta])+ $name:ident $(<$shape:ident>)?: $inner:path, $note:literal;)+) => {$(
        $(#[$doc])+
        #[diagnostic::on_unimplemented(note = $note)]
        pub trait $name $(<$shape>)?: $inner {}

        #[diagnostic::do_not_recommend]
        impl<T: $inner $(, $shape)?> $name $(<$shape>)? for T {}
    )+};
}

sets! {
    /// A type of the table but `()`.
    Typed: Convert, "use `bool`, a signed integer, a float, `Handle`, `Option<Handle>` or `Value`";
    /// A [`Typed`], or a tuple of up to ten.
    Arguments: ConvertArguments, "use a tuple of the types that `unbar::typed` lists";
    /// A [`Typed`], `()`, or an `Option<Value>`, which suits any result or none.
    Returned: ConvertResult, "use `()`, or a type that `unbar::typed` lists";
    /// A [`Returned`], or a `Result` of one and [`Error`](crate::Error).
    HostResult: Outcome, "return a value, or a `Result` of one and `unbar::Error`";
    /// A `bool`, a signed integer or a float.
    Number: Passed, "use `bool`, a signed integer or a float";
    /// A [`Number`], or `u8` for `i8`.
    Element: Primitive, "use `bool`, `u8`, a signed integer or a float";
    /// A closure that is `Fn + Send + Sync + 'static`. It takes up to ten [`Typed`] parameters, perhaps
    /// after a `&mut Context`, and gives a [`HostResult`].
    HostFunction<Shape>: Ordinary<Shape>,
        "write each parameter's type, as in `|cx: &mut Context, n: i64|`; `unbar::typed` lists them";
    /// A closure that is `Fn + Send + Sync + 'static`. It takes up to ten [`Number`]s, and gives one or
    /// nothing.
    LeafFunction<Shape>: Leaf<Shape>,
        "a leaf takes and gives only `bool`s, signed integers and floats, as in `|x: f64| x.sin()`";
}
