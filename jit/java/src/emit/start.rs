//! Writes `@main`, which prepares the literals and the early classes, and then starts the program.

use unbar::builder::{self as ir, Callee, FunctionBuilder, Label, Operand, Variable};

use super::Emitter;
use super::strings::make_strings;
use crate::bytecode::{THROWABLE, Text, Type};
use crate::program::{Launch, Support};

impl Emitter<'_> {
    pub fn main(&mut self) {
        let (mut f, _) = self.function("main", [], &Type::Int);
        self.make_class_instances(&mut f);
        self.make_array_ids(&mut f);
        self.make_constants(&mut f);
        self.initialize_early(&mut f);

        let launch @ Launch { class, main, constructor, arguments } = &self.program.launch;
        let (uncaught, thrown) = handler(&mut f, "uncaught");
        let catches_traps = self.program.classes.has_jdk();
        if self.program.is_lazy(class) {
            try_call(&mut f, &*class.initialize_symbol(), [], uncaught, catches_traps);
        }
        let mut args = Vec::<Operand>::new();
        if let Some(constructor) = constructor {
            args.push(f.new_object(&self.class_name(&class.name)).into());
            try_call(&mut f, &*constructor.symbol, args.clone(), uncaught, catches_traps);
        }
        if launch.reads_command_line() {
            args.push(f.call(&*Support::ARGUMENTS.symbol(), []).into());
        } else if let Some(arguments) =
            arguments.as_ref().filter(|_| !main.signature.params.is_empty())
        {
            let texts = arguments.iter().map(|it| Text::from(&**it));
            args.push(make_strings(&mut f, Support::STRINGS, texts).into());
        }
        try_call(&mut f, &*main.symbol, args, uncaught, catches_traps);
        self.end_main(&mut f, 0);

        f.switch_to(uncaught);
        let thrown = if catches_traps { self.as_throwable(&mut f, thrown) } else { thrown };
        self.pass_throwable(&mut f, thrown, Support::UNCAUGHT);
        self.end_main(&mut f, 1);
        self.module.define(f);
    }

    /// Other threads may be waiting to join this one.
    fn end_main(&self, f: &mut FunctionBuilder, status: i32) {
        if self.program.reach.has_threads || self.program.classes.has_jdk() {
            f.call(&*Support::END_MAIN_THREAD.symbol(), [status.into()]);
        }
        f.ret(Some(status.into()));
    }

    fn make_constants(&mut self, f: &mut FunctionBuilder) {
        self.make_literals(f);
        for class in self.singletons.clone() {
            let instance = f.new_object(&self.class_name(&class));
            f.store(self.singleton(&class), instance);
        }
        self.make_class_locks(f);
        let methods = self.program.reach.methods.values();
        for setter in methods.filter(|method| method.is_constant_setter()) {
            f.call(&*setter.symbol, []);
        }
    }

    fn initialize_early(&self, f: &mut FunctionBuilder) {
        let program = self.program;
        for name in program.initializers.early() {
            let initializer = program.reach.initialized.get(&name).and_then(|it| it.initializer());
            if let Some(initializer) = initializer {
                f.call(&*initializer.symbol, []);
            }
        }
    }

    pub fn pass_throwable(
        &mut self,
        f: &mut FunctionBuilder,
        thrown: Variable,
        to: Support,
    ) -> Variable {
        let throwable = f.cast(thrown, self.value_type(&Type::class(THROWABLE)));
        f.call(&*to.symbol(), [throwable.into()])
    }
}

pub fn try_call(
    f: &mut FunctionBuilder,
    callee: impl Into<Callee>,
    args: impl IntoIterator<Item = Operand>,
    handler: Label,
    catches_traps: bool,
) -> Variable {
    if catches_traps {
        f.call_catching_all(callee, args, handler)
    } else {
        f.try_call(callee, args, handler)
    }
}

/// A block that takes what was thrown.
pub fn handler(f: &mut FunctionBuilder, name: &str) -> (Label, Variable) {
    let block = f.block(name);
    (block, f.block_parameter(block, "thrown", ir::Type::OBJECT))
}
