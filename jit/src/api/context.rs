//! Calls into generated code, and the type checks that keep them safe.

#![allow(unsafe_code)]

use unbar_runtime::{Exit, Mutator, Word};

use super::convert::{Convert, ConvertResult};
use super::exits::{HostFailure, without_object};
use super::{Modules, Value};
use crate::artifact::EntryPoint;
use crate::ir::Type;
use crate::{Error, Handle};

/// One thread's access to a VM: it calls functions, and makes, reads and writes objects.
///
/// Host functions are given one, and [`Vm::context`](crate::Vm::context) makes one. Every value is
/// checked against the module's types, so nothing done here can corrupt the heap.
pub struct Context<'vm> {
    pub(super) modules: &'vm Modules,
    pub(super) mutator: &'vm mut Mutator,
    /// Where the last call failed. It is borrowed, since a VM's record outlasts each of its contexts.
    pub(super) failure: &'vm mut Option<HostFailure>,
}

impl Context<'_> {
    /// Calls `@main` or an exported function, and gives its result if it has one.
    /// [`Program::function`](crate::Program::function) gives a faster way.
    ///
    /// Threads that it spawns may still be running when it returns.
    pub fn call(&mut self, function: &str, args: &[Value]) -> Result<Option<Value>, Error> {
        let found = self.modules.entry_point(function).map_err(|error| self.refuse(error))?;
        // SAFETY: the entry is this VM's, and a module that exports anything stays.
        unsafe { self.call_entry(&found, args) }
    }

    /// # Safety
    ///
    /// The entry must be one of this context's VM, and its code must stay.
    pub(super) unsafe fn call_entry(
        &mut self,
        entry: &(EntryPoint, usize),
        args: &[Value],
    ) -> Result<Option<Value>, Error> {
        let mut args = self.arguments(&entry.0, args).map_err(|error| self.refuse(error))?;
        // SAFETY: as the caller promises. The arguments were just checked against the entry.
        unsafe { self.invoke(entry, &mut args) }
    }

    /// # Safety
    ///
    /// The entry must be as for [`Self::call_entry`], and the arguments of its parameters' types.
    #[inline]
    pub(super) unsafe fn invoke<R: ConvertResult>(
        &mut self,
        (entry, adapter): &(EntryPoint, usize),
        args: &mut [Word],
    ) -> Result<R, Error> {
        // SAFETY: as the caller promises.
        match unsafe { self.mutator.call(*adapter, args) } {
            Ok(word) => R::from_result(word, entry.signature.result).ok_or_else(|| {
                self.refuse(null_for_handle(&format!("the result of {}", entry.heading)))
            }),
            Err(exit) => Err(self.fail(*exit)),
        }
    }

    /// Notes that a call failed outside the program, and so has no backtrace.
    #[cold]
    pub(super) fn refuse(&mut self, error: Error) -> Error {
        *self.failure = None;
        error
    }

    /// Notes where a call failed inside the program, and gives its error.
    #[cold]
    pub(super) fn fail(&mut self, exit: Exit) -> Error {
        *self.failure = HostFailure::of(&exit);
        self.error(exit)
    }

    /// Runs a full collection.
    pub fn collect(&mut self) -> Result<(), Error> {
        self.mutator.collect().map_err(|exit| self.error(exit))
    }

    pub(super) fn error(&self, exit: Exit) -> Error {
        let error = self.modules.error(exit);
        if self.modules.program.declarations().host_has_access {
            error
        } else {
            without_object(error)
        }
    }

    pub(super) fn arguments(&self, entry: &EntryPoint, args: &[Value]) -> Result<Vec<Word>, Error> {
        let classes = &self.modules.declarations().classes;
        entry.arguments(classes, args, |arg, ty| arg.clone().into_word(self, ty))
    }

    /// The exact type of an object of this VM.
    #[inline]
    pub(super) fn type_of(&self, handle: &Handle) -> Result<Type, Error> {
        let owned = self.mutator.owns(&handle.0);
        match owned.then(|| self.modules.declarations().numbered_type(handle.0.class())) {
            Some(Some(ty)) => Ok(ty),
            Some(None) => Err(Error::Fault("a handle holds the statics".into())),
            None => Err(Error::Usage("the handle is from another VM".into())),
        }
    }

    /// Refuses an object of another VM, or one that is no `ty`.
    pub(super) fn expect_type(&self, handle: &Handle, ty: Type) -> Result<(), Error> {
        let own = self.type_of(handle)?;
        let fits = self.modules.declarations().classes.is_subtype(own, ty);
        if fits { Ok(()) } else { Err(self.wrong_type(ty, &self.modules.type_name(own))) }
    }

    #[cold]
    pub(super) fn wrong_type(&self, expected: Type, found: &str) -> Error {
        Error::Usage(format!("expected {}, found {found}", self.modules.type_name(expected)))
    }
}

#[cold]
pub(super) fn null_for_handle(what: &str) -> Error {
    Error::Usage(format!("{what} is null: take it as an `Option<Handle>`"))
}
