//! The reference interpreter: what every program means.
//!
//! It runs a module as its author wrote it, makes every check, and puts every object in its own
//! heap. It shares nothing but the IR with the passes, the lowering and the runtime, so that it can
//! judge them. It never recurses, so neither a deep call chain nor a long list can overflow the
//! host's stack.

mod any;
mod backtrace;
mod control;
mod fiber;
mod heap;
mod liveness;
mod machine;
mod memory;
mod numeric;
mod scheduler;
mod stack;
#[cfg(test)]
mod tests;
mod weak;

use std::io::Write;

use crate::ir::{Constant, FuncId, Module, Type};
use crate::{Error, Grants};
use machine::Machine;
use stack::Template;

/// Any value, to be read by its static type. An integer, or the bits of a float, is sign-extended
/// from its width. A `bool` is 0 or 1, and a reference or an `any` is [`NULL`] or an object's number.
type Word = i64;

const NULL: Word = 0;

/// How much memory an interpreted program may use, in about the bytes that native code would need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// More live data than this is `out of memory`. The default is 2 GiB.
    pub heap: u64,
    /// More frames than this on one thread is a `stack overflow`. The default is 64 MiB.
    pub stack: u64,
    /// More frames than this on one fiber is a `stack overflow`. The default is 1 MiB.
    pub fiber_stack: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { heap: 2 << 30, stack: 64 << 20, fiber_stack: 1 << 20 }
    }
}

/// Runs `main` of a verified module until every thread has ended, and gives its exit status.
pub fn run(
    module: &Module,
    main: FuncId,
    args: &[Constant],
    words: &[&str],
    out: &mut dyn Write,
    (limits, grants): (Limits, Grants),
) -> Result<i32, Error> {
    if let Some(host_function) = module.externs.values().find(|declared| !declared.is_system()) {
        return Err(Error::Unsupported(format!(
            "the interpreter has no host to supply `extern func @{}`",
            host_function.name
        )));
    }
    let params = &module.functions[main].signature.params;
    let args: Vec<Word> = args.iter().zip(params).map(|(&arg, &ty)| word_of(arg, ty)).collect();
    let templates = module.functions.values().map(Template::new).collect();
    let ended = Machine::new(module, &templates, words, out, (limits, grants)).run(main, &args);
    let flushed = out.flush().map_err(Error::Output);
    ended.and_then(|status| flushed.map(|()| status))
}

fn word_of(constant: Constant, ty: Type) -> Word {
    match constant {
        Constant::Integer(integer) => integer,
        Constant::Float(bits) => numeric::wrap(bits as Word, ty),
        Constant::Null => NULL,
        Constant::String(string) => heap::ObjectId::of_string(string).word(),
    }
}
