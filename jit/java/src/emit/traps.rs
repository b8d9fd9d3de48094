//! Turns the trap that a `catch_all` got into the error that Java's handlers expect, even on a full stack.

use unbar::TrapKind;
use unbar::builder::{self as ir, BinaryOp, CompareOp, FunctionBuilder, Place, Variable};

use super::Emitter;
use super::helpers::Helper;
use super::start::handler;
use crate::bytecode::{FieldRef, OBJECT, THROWABLE, Type};
use crate::program::Support;

/// It is 1 from when a handler runs on a full stack until some room has been seen again.
pub const STACK_WAS_FULL: &str = "<stack was full>";

/// An initialiser needs room for this many small frames, if the stack was full.
const SPARE_FRAMES: i32 = 1024;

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
        f.store(Place::of_static(STACK_WAS_FULL), 1);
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

    /// A handler in the deepest frames may be the first to use a class. It then overflows here, as on the
    /// JVM, and not inside the initialiser, which would fail the class for good.
    pub fn require_spare_stack(&mut self, f: &mut FunctionBuilder) {
        f.call(&*self.helper(Helper::ProbeStack), [SPARE_FRAMES.into()]);
    }

    /// Writes the function that recurses as deep as its argument says, if the stack was full.
    pub fn probe_stack(&mut self, name: &str) -> FunctionBuilder {
        let (mut f, params) = self.function(name, [Type::Int], &Type::Void);
        f.cold();
        let [deeper, done] = ["deeper", "done"].map(|name| f.block(name));
        let flag = f.load(Place::of_static(STACK_WAS_FULL));
        let frames = f.binary(BinaryOp::Mul, flag, params[0]);
        let goes_on = f.compare(CompareOp::Gt, frames, 0);
        f.branch(goes_on, deeper, done);
        f.switch_to(deeper);
        let rest = f.binary(BinaryOp::Sub, frames, 1);
        f.call(name, [rest.into()]);
        f.store(Place::of_static(STACK_WAS_FULL), 0);
        f.jump(done);
        f.switch_to(done);
        f.ret(None);
        f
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
