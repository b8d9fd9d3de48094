//! What stands in for a class or a member that is missing.

use unbar::builder::{BinaryOp, FunctionBuilder, Variable};

use super::Emitter;
use crate::bytecode::{Name, Text, Type};
use crate::program::{Failure, Guards, Support};

impl Emitter<'_> {
    /// Makes the JVM's error, if there is one and `guards` say that a handler may see it. Otherwise it
    /// ends the block with a trap.
    pub fn fail(
        &mut self,
        f: &mut FunctionBuilder,
        failure: &Failure,
        guards: Guards,
    ) -> Option<Variable> {
        let Some((error, message)) =
            failure.error.as_ref().filter(|_| guards.contains(Guards::ERROR))
        else {
            f.trap(&format!("{}{failure}", crate::Unresolved::TRAP_PREFIX));
            return None;
        };
        let args = [(*error as i32).into(), (*Text::from(&**message).0).into()];
        Some(f.call(&*Support::LINKAGE_ERROR.symbol(), args))
    }

    /// Java's `instanceof` for `ty`, whose base is the class `missing`.
    ///
    /// Only a class that names it as an interface can have such instances. If one names another
    /// interface that is missing, nothing says what that extends, so testing its instances traps.
    pub fn is_instance_of_missing(
        &mut self,
        f: &mut FunctionBuilder,
        object: Variable,
        (ty, missing): (&Type, &Name),
        failure: &Failure,
    ) -> Variable {
        let reach = &self.program.reach;
        let candidates = reach.incomplete.values().filter(|_| !failure.is_inherited());
        let (sure, unsure): (Vec<_>, Vec<_>) =
            candidates.partition(|class| class.interfaces.contains(missing));
        let mut is_any = |f: &mut FunctionBuilder, classes: Vec<Type>| {
            let none = f.copy(unbar::builder::Type::BOOL, false);
            classes.into_iter().fold(none, |before, class| {
                let is_it = f.is(object, self.stored_type(&ty.with_base(class)));
                f.binary(BinaryOp::Or, before, is_it)
            })
        };
        let answer = is_any(f, sure.iter().map(|it| it.ty()).collect());
        if !unsure.is_empty() {
            let [doubt, unknown, known] = ["doubt", "unknown", "known"].map(|name| f.block(name));
            f.branch(answer, known, doubt);
            f.switch_to(doubt);
            let may_be = is_any(f, unsure.iter().map(|it| it.ty()).collect());
            f.branch(may_be, unknown, known);
            f.switch_to(unknown);
            self.fail(f, failure, Guards::empty());
            f.switch_to(known);
        }
        answer
    }
}
