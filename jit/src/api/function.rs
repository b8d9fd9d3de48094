//! Exported functions that are looked up and checked once.

#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;

use super::convert::check_signature;
use super::typed::{Arguments, Returned};
use super::{Context, Program};
use crate::Error;
use crate::artifact::EntryPoint;

/// An exported function with [Rust types](crate::typed), for any VM of its program.
///
/// ```
/// # use unbar::{CompileOptions, Error, Module, Vm};
/// let source = "
///     export func @scale(%x: f64, %by: f64): f64 {
///       %y = mul %x, %by
///       ret %y
///     }";
/// let program = Module::parse("scale.ir", source)?.compile(&CompileOptions::default())?;
/// let scale = program.function::<(f64, f64), f64>("scale")?;
/// let mut vm = Vm::new(&program)?;
/// assert_eq!(scale.call(&mut vm.context(), (1.5, 4.0))?, 6.0);
/// # Ok::<(), Error>(())
/// ```
pub struct TypedFunction<A, R> {
    program: Program,
    /// The function, with the number of its adapter.
    entry: (EntryPoint, usize),
    types: PhantomData<fn(A) -> R>,
}

impl Program {
    /// Looks up `@main` or an exported function, and checks its signature.
    pub fn function<A: Arguments, R: Returned>(
        &self,
        name: &str,
    ) -> Result<TypedFunction<A, R>, Error> {
        let entry = self.declarations().entry_point(name)?.clone();
        let name = name.strip_prefix('@').unwrap_or(name);
        check_signature::<A, R>(self, &entry.0.signature)
            .map_err(|flaw| Error::Usage(format!("@{name} {flaw}")))?;
        Ok(TypedFunction { program: self.clone(), entry, types: PhantomData })
    }
}

impl<A: Arguments, R: Returned> TypedFunction<A, R> {
    /// As [`Context::call`].
    #[inline]
    pub fn call(&self, context: &mut Context, args: A) -> Result<R, Error> {
        let (entry, program) = (&self.entry.0, &self.program);
        if !program.is(&context.modules.program) {
            return Err(context.refuse(of_another_program(&entry.heading)));
        }
        let mut words =
            args.into_words(context, &entry.signature.params).map_err(|(at, found)| {
                context.refuse(entry.wrong_argument(&program.declarations().classes, at, &found))
            })?;
        // SAFETY: the entry is of this context's program. The lookup checked the numbers' types, and
        // the conversion the objects'.
        unsafe { context.invoke(&self.entry, words.as_mut()) }
    }
}

#[cold]
pub(super) fn of_another_program(what: &str) -> Error {
    Error::Usage(format!("{what} was looked up in another program than this VM's"))
}

impl<A, R> Clone for TypedFunction<A, R> {
    fn clone(&self) -> Self {
        Self { program: self.program.clone(), entry: self.entry.clone(), types: PhantomData }
    }
}

impl<A, R> fmt::Debug for TypedFunction<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("TypedFunction").field(&self.entry.0.heading).finish()
    }
}
