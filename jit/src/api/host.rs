//! Calls from generated code to the embedder's closures.

use std::panic::{AssertUnwindSafe, catch_unwind};

use unbar_runtime::{Exit, Host, Mutator, Symbols, Word};

use super::exits::{carry_exception, carry_panic};
use super::symbols::ProgramSymbols;
use super::{Context, Program, Value};
use crate::Error;

pub(super) type HostFunction =
    Box<dyn Fn(&mut Context, &[Value]) -> Result<Option<Value>, Error> + Send + Sync>;

/// One closure for each of a program's `extern` declarations.
pub(super) struct HostFunctions {
    program: Program,
    symbols: ProgramSymbols,
    functions: Vec<HostFunction>,
}

impl HostFunctions {
    pub fn new(
        program: &Program,
        mut supplied: Vec<(String, HostFunction)>,
    ) -> Result<Self, Error> {
        let functions = program.declarations().externs.iter().map(|declared| {
            let name = &declared.name;
            let index = supplied.iter().position(|(supplied, _)| supplied == name);
            let missing =
                || Error::Usage(format!("no host function is supplied for `extern func @{name}`"));
            Ok(supplied.remove(index.ok_or_else(missing)?).1)
        });
        let functions = functions.collect::<Result<_, Error>>()?;
        match supplied.first() {
            Some((name, _)) => Err(Error::Usage(format!(
                "the host function `{name}` matches no `extern func`, or is supplied twice"
            ))),
            None => Ok(Self {
                program: program.clone(),
                symbols: ProgramSymbols(program.clone()),
                functions,
            }),
        }
    }

    fn run(&self, context: &mut Context, id: usize, args: Vec<Word>) -> Result<Word, Error> {
        let declared = &self.program.declarations().externs[id];
        let types = declared.signature.params.iter();
        let args: Vec<_> =
            args.into_iter().zip(types).map(|(word, &ty)| Value::from_word(word, ty)).collect();
        let wrong = |expected: &str, found: &str| {
            Error::Usage(format!(
                "the host function @{} must return {expected}, but returned {found}",
                declared.name
            ))
        };
        let name = |ty| self.program.type_name(ty);
        // The closure gets a context of its own, since it could replace that with another VM's.
        let result = self.functions[id](&mut Context::new(&self.program, context.mutator), &args)?;
        match (result, declared.signature.result) {
            (Some(value), Some(ty)) => {
                context.word(&value, ty).map_err(|found| wrong(&name(ty), &found))
            }
            (Some(value), None) => Err(wrong("nothing", value.kind())),
            (None, Some(ty)) => Err(wrong(&name(ty), "nothing")),
            (None, None) => Ok(Word::Bits(0)),
        }
    }
}

impl Host for HostFunctions {
    fn call(&self, mutator: &mut Mutator, index: usize, args: Vec<Word>) -> Result<Word, Exit> {
        let mut context = Context::new(&self.program, mutator);
        let outcome = catch_unwind(AssertUnwindSafe(|| self.run(&mut context, index, args)));
        outcome.map_err(carry_panic)?.map_err(|error| match error {
            Error::Exception { object, trap } => match context.type_of(&object) {
                Ok(_) => carry_exception(object, trap),
                Err(foreign) => Error::into_exit(foreign),
            },
            Error::Halted if context.mutator.is_halting() => Exit::Halted,
            other => Error::into_exit(other),
        })
    }

    fn symbols(&self) -> Option<&dyn Symbols> {
        Some(&self.symbols)
    }
}
