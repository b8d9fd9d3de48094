//! Calls into generated code, and the type checks that keep them safe.

use unbar_runtime::{Exit, Mutator, Word};

use super::exits::without_object;
use super::{Program, Value};
use crate::artifact::EntryPoint;
use crate::ir::Type;
use crate::{Error, Handle};

/// One thread's access to a VM: it calls functions, and makes, reads and writes objects.
///
/// Host functions are given one, and [`Vm::context`](crate::Vm::context) makes one. Every value is
/// checked against the module's types, so nothing done here can corrupt the heap.
pub struct Context<'vm> {
    pub(super) program: &'vm Program,
    pub(super) mutator: &'vm mut Mutator,
}

impl<'vm> Context<'vm> {
    pub(super) fn new(program: &'vm Program, mutator: &'vm mut Mutator) -> Self {
        Self { program, mutator }
    }

    /// Calls `@main` or an exported function, and gives its result if it has one.
    ///
    /// Threads that it spawns may still be running when it returns.
    pub fn call(&mut self, function: &str, args: &[Value]) -> Result<Option<Value>, Error> {
        let (entry, adapter) = self.program.entry_point(function)?;
        let args = self.arguments(entry, args)?;
        // SAFETY: the arguments were just checked against the signature of this adapter's function.
        let outcome = unsafe { self.mutator.call(*adapter, &args) };
        let word = outcome.map_err(|exit| self.error(exit))?;
        Ok(entry.signature.result.map(|ty| Value::from_word(word, ty)))
    }

    /// Runs a full collection.
    pub fn collect(&mut self) -> Result<(), Error> {
        self.mutator.collect().map_err(|exit| self.error(exit))
    }

    pub(super) fn error(&self, exit: Exit) -> Error {
        let error = self.program.error(exit);
        if self.program.declarations().host_has_access { error } else { without_object(error) }
    }

    pub(super) fn arguments(&self, entry: &EntryPoint, args: &[Value]) -> Result<Vec<Word>, Error> {
        entry.arguments(&self.program.declarations().classes, args, |arg, ty| self.word(arg, ty))
    }

    /// `value` for a place of type `ty`, or else a description of what it is instead.
    pub(super) fn word(&self, value: &Value, ty: Type) -> Result<Word, String> {
        let classes = &self.program.declarations().classes;
        match (value, value.number()) {
            (_, Some((own, bits))) if own == ty => Ok(Word::Bits(bits)),
            (Value::Ref(None), _) if ty.is_reference() => Ok(Word::Ref(None)),
            (Value::Ref(Some(handle)), _) => match self.type_of(handle) {
                Ok(own) if classes.is_subtype(own, ty) => Ok(Word::Ref(Some(handle.0.clone()))),
                Ok(own) => Err(classes.type_name(own)),
                Err(_) => Err("a handle from another VM".into()),
            },
            _ => Err(value.kind().into()),
        }
    }

    /// The exact type of an object of this VM.
    pub(super) fn type_of(&self, handle: &Handle) -> Result<Type, Error> {
        let owned = self.mutator.owns(&handle.0);
        match owned.then(|| self.program.numbered_type(handle.0.class())) {
            Some(Some(ty)) => Ok(ty),
            Some(None) => Err(Error::Fault("a handle holds the statics".into())),
            None => Err(Error::Usage("the handle is from another VM".into())),
        }
    }
}
