//! Tells which of the JDK's costly parts a program shows a need for.
//!
//! Any stream could be a parallel one, and any format could print a date, as far as types can tell. So the
//! table of substitutions gives such methods *signs*, and leaves them out unless the program has one.

use crate::bytecode::{Constant, Instruction, Origin, Type};

/// Whether the instruction, in a class of that origin, is the sign.
pub fn shows(sign: &str, instruction: &Instruction, origin: Origin) -> bool {
    match (instruction, sign.strip_prefix('"').and_then(|it| it.strip_suffix('"'))) {
        (Instruction::Push(Constant::String(text)), Some(part)) if part.starts_with('%') => {
            converts_by(&text.0, part.as_bytes()[1])
        }
        (Instruction::Invoke(_, callee), None) if sign.starts_with("java.") => {
            callee.owner.is_class(sign)
        }
        _ if origin != Origin::Program => false,
        (Instruction::Push(Constant::String(text)), Some(part)) => {
            text.0.windows(part.len()).any(|it| it == part.as_bytes())
        }
        (Instruction::Invoke(_, callee), None) => {
            callee.name.starts_with(sign)
                || matches!(&callee.owner, Type::Class(name) if name.ends_with(sign))
        }
        _ => false,
    }
}

/// Whether a format may have the conversion `letter`, in either case.
fn converts_by(text: &[u8], letter: u8) -> bool {
    let conversion =
        |rest: &[u8]| rest.iter().find(|it| !b"0123456789$<-#+ .,(".contains(it)).copied();
    text.split(|&byte| byte == b'%')
        .skip(1)
        .any(|rest| conversion(rest).is_some_and(|it| it.eq_ignore_ascii_case(&letter)))
}
