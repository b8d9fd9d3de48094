//! Checks what the host passes to a function against that function's parameters.

use super::Value;
use crate::Error;
use crate::artifact::EntryPoint;
use crate::ir::{Hierarchy, Type};

impl EntryPoint {
    /// Converts each of `args` for its parameter. Where `convert` cannot, it says what it found.
    pub(super) fn arguments<A, B>(
        &self,
        classes: &Hierarchy,
        args: &[A],
        convert: impl Fn(&A, Type) -> Result<B, String>,
    ) -> Result<Vec<B>, Error> {
        let (heading, types) = (&self.heading, &self.signature.params);
        if args.len() != types.len() {
            let (expected, given) = (types.len(), args.len());
            let plural = if expected == 1 { "" } else { "s" };
            let message = format!("{heading} takes {expected} argument{plural}, but got {given}");
            return Err(Error::Usage(message));
        }
        let argument = |(index, (arg, &ty)): (usize, (&A, &Type))| {
            convert(arg, ty).map_err(|found| self.wrong_argument(classes, index, &found))
        };
        args.iter().zip(types).enumerate().map(argument).collect()
    }

    #[cold]
    pub(super) fn wrong_argument(&self, classes: &Hierarchy, index: usize, found: &str) -> Error {
        let (heading, expected) = (&self.heading, classes.type_name(self.signature.params[index]));
        let position = index + 1;
        Error::Usage(format!("argument {position} of {heading} must be {expected}, but is {found}"))
    }

    /// Reads the words of a command line. A program that reads them itself, and has no parameters,
    /// takes any.
    pub(super) fn parse_words(
        &self,
        classes: &Hierarchy,
        words: &[impl AsRef<str>],
        reads_arguments: bool,
    ) -> Result<Vec<Value>, Error> {
        let words = if reads_arguments && self.signature.params.is_empty() { &[] } else { words };
        self.arguments(classes, words, |word, ty| {
            Value::parse(word.as_ref(), ty).ok_or_else(|| format!("`{}`", word.as_ref()))
        })
    }
}

pub(super) fn no_main(file_name: &str) -> Error {
    Error::Unsupported(format!("{file_name} has no `func @main` to run"))
}
