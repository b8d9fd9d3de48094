//! Writes `@main`, which prepares the literals and the early classes, and then starts the program.

use unbar::builder::{self as ir, FunctionBuilder, Label, Operand, Variable};

use super::Emitter;
use super::strings::make_strings;
use crate::bytecode::{THROWABLE, Text, Type};
use crate::program::{Launch, Support};

impl Emitter<'_> {
    pub fn main(&mut self) {
        let (mut f, _) = self.function("main", [], &Type::Int);
        self.make_constants(&mut f);
        self.initialize_early(&mut f);

        let launch @ Launch { class, main, constructor, arguments } = &self.program.launch;
        let (uncaught, thrown) = handler(&mut f, "uncaught");
        if self.program.is_lazy(class) {
            f.try_call(&*class.initialize_symbol(), [], uncaught);
        }
        let mut args = Vec::<Operand>::new();
        if let Some(constructor) = constructor {
            args.push(f.new_object(&self.class_name(&class.name)).into());
            f.try_call(&*constructor.symbol, args.clone(), uncaught);
        }
        if launch.reads_command_line() {
            args.push(f.call(&*Support::ARGUMENTS.symbol(), []).into());
        } else if let Some(arguments) =
            arguments.as_ref().filter(|_| !main.signature.params.is_empty())
        {
            args.push(make_strings(&mut f, arguments.iter().map(|it| Text::from(&**it))).into());
        }
        f.try_call(&*main.symbol, args, uncaught);
        self.end_main(&mut f, 0);

        f.switch_to(uncaught);
        self.pass_throwable(&mut f, thrown, Support::UNCAUGHT);
        self.end_main(&mut f, 1);
        self.module.define(f);
    }

    /// Other threads may be waiting to join this one.
    fn end_main(&self, f: &mut FunctionBuilder, status: i32) {
        if self.program.reach.has_threads {
            f.call(&*Support::END_MAIN_THREAD.symbol(), []);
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

/// A block that takes what was thrown.
pub fn handler(f: &mut FunctionBuilder, name: &str) -> (Label, Variable) {
    let block = f.block(name);
    (block, f.block_parameter(block, "thrown", ir::Type::OBJECT))
}
