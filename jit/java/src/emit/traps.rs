//! Turns the trap that a `catch_all` got into the error that Java's handlers expect.

use unbar::TrapKind;
use unbar::builder::{self as ir, CompareOp, FunctionBuilder, Variable};

use super::Emitter;
use super::start::handler;
use crate::bytecode::{FieldRef, OBJECT, THROWABLE, Type};
use crate::program::Support;

impl Emitter<'_> {
    /// What a `catch_all` got, with any trap made into the error that it stands for.
    pub fn as_throwable(&mut self, f: &mut FunctionBuilder, thrown: Variable) -> Variable {
        let [trapped, threw, known, overflowed, otherwise] =
            ["trapped", "threw", "known", "overflowed", "otherwise"].map(|name| f.block(name));
        let (failed, second_trap) = handler(f, "no_room");
        let ty = self.value_type(&Type::class(THROWABLE));
        let throwable = f.block_parameter(known, "throwable", ty.clone());
        let is_trap = f.is(thrown, ir::Type::TRAP);
        f.branch(is_trap, trapped, threw);

        f.switch_to(trapped);
        let error = f.call_catching_all(&*Support::OF_TRAP.symbol(), [thrown.into()], failed);
        f.jump(known.with([error.into()]));

        // Only the stack or the heap can have run out, and their traps' texts differ in length.
        f.switch_to(failed);
        let trap = f.cast(second_trap, ir::Type::TRAP);
        let text = f.trap_text(trap);
        let (length, overflow) = (f.len(text), TrapKind::StackOverflow.to_string());
        let is_overflow = f.compare(CompareOp::Eq, length, overflow.len() as i64);
        f.branch(is_overflow, overflowed, otherwise);

        f.switch_to(overflowed);
        let error = self.overflow_without_a_call(f, thrown);
        f.jump(known.with([error.into()]));

        f.switch_to(otherwise);
        let error = f.call(&*Support::OF_TRAP.symbol(), [thrown.into()]);
        f.jump(known.with([error.into()]));

        f.switch_to(threw);
        let error = f.cast(thrown, ty);
        f.jump(known.with([error.into()]));
        f.switch_to(known);
        throwable
    }

    /// The deepest frames have handlers to run, but no room for a constructor. The JVM calls none either.
    fn overflow_without_a_call(&mut self, f: &mut FunctionBuilder, trap: Variable) -> Variable {
        let error = f.new_object(&self.class_name(&"java.lang.StackOverflowError".into()));
        let backtrace =
            FieldRef { class: THROWABLE.into(), name: "backtrace".into(), ty: Type::class(OBJECT) };
        if self.program.reach.fields.contains_key(&*backtrace.to_string()) {
            f.store(error.field(&backtrace.name), trap);
        }
        error
    }
}
