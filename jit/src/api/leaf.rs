//! Closures that generated code calls directly, each through a trampoline that is compiled with it.

#![allow(unsafe_code)]

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use unbar_runtime::abi::{self, ThreadContext};
use unbar_runtime::{leave_leaf, off_fiber};

use super::convert::{ConvertResult, Passed, check_signature, for_each_arity};
use super::exits::carry_panic;
use super::host::{Implementation, Supplied};

/// A closure for an `extern leaf func`. `Shape` only keeps the implementations apart.
pub trait Leaf<Shape> {
    fn supply(self) -> Supplied;
}

pub trait LeafResult: ConvertResult {
    type Register;

    fn into_register(self) -> Self::Register;
}

impl LeafResult for () {
    type Register = ();

    fn into_register(self) {}
}

impl<T: Passed> LeafResult for T {
    type Register = T::Register;

    #[inline]
    fn into_register(self) -> T::Register {
        Passed::into_register(self)
    }
}

/// # Safety
///
/// As for [`leave_leaf`].
#[cold]
unsafe fn leave_with_panic(context: *const ThreadContext, payload: Box<dyn Any + Send>) -> ! {
    // SAFETY: as the caller promises. The payload moves out of this frame.
    unsafe { leave_leaf(context, carry_panic(payload)) }
}

macro_rules! closures {
    ($count:literal $(, $index:tt $type:ident $name:ident)*) => {
        impl<Closure, R: LeafResult $(, $type: Passed)*> Leaf<fn($($type),*) -> R> for Closure
        where
            Closure: Fn($($type),*) -> R + Send + Sync + 'static,
        {
            fn supply(self) -> Supplied {
                unsafe extern "C" fn trampoline<Closure, R: LeafResult $(, $type: Passed)*>(
                    context: *const ThreadContext,
                    closure: *const Closure
                    $(, $name: $type::Register)*
                ) -> R::Register
                where
                    Closure: Fn($($type),*) -> R,
                {
                    // SAFETY: it is the leaf's data, which the host keeps for as long as its threads run.
                    let closure = unsafe { &*closure };
                    match catch_unwind(AssertUnwindSafe(|| closure($($type::from_register($name)),*))) {
                        Ok(result) => LeafResult::into_register(result),
                        // SAFETY: generated code is the caller, and this frame holds only numbers.
                        Err(payload) => unsafe { leave_with_panic(context, payload) },
                    }
                }

                unsafe extern "C" fn for_fibers<Closure, R: LeafResult $(, $type: Passed)*>(
                    context: *const ThreadContext,
                    closure: *const Closure
                    $(, $name: $type::Register)*
                ) -> R::Register
                where
                    Closure: Fn($($type),*) -> R,
                {
                    // SAFETY: generated code is the caller, and no frame between has anything to drop.
                    unsafe {
                        off_fiber(context, || {
                            trampoline::<Closure, R $(, $type)*>(context, closure $(, $name)*)
                        })
                    }
                }

                let closure = Arc::new(self);
                let code_for_fibers = for_fibers::<Closure, R $(, $type)*> as *const () as usize;
                let code = trampoline::<Closure, R $(, $type)*> as *const () as usize;
                let leaf = abi::Leaf { code, code_for_fibers, data: Arc::as_ptr(&closure) as usize };
                Supplied {
                    check: check_signature::<($($type,)*), R>,
                    implementation: Implementation::Leaf { leaf, _closure: closure },
                }
            }
        }
    };
}
for_each_arity!(closures);
