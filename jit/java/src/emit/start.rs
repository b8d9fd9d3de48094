//! Writes `@main`, which prepares the literals and the early classes, and the functions that run the
//! other classes' initialisers on their first use.

use std::rc::Rc;

use unbar::builder::{self as ir, CompareOp, Edge, FunctionBuilder, Label, Place, Variable};

use super::Emitter;
use super::strings::make_strings;
use crate::bytecode::{OBJECT, THROWABLE, Text, Type};
use crate::program::{Linked, Program, Support};

/// How far a lazy initialiser has come.
#[derive(Clone, Copy)]
enum State {
    /// What a static starts as.
    Waiting = 0,
    Running,
    Done,
    Failed,
}

fn state_static(class: &Linked) -> String {
    format!("{}.<state>", class.name)
}

/// Other threads wait on this object while one runs the initialiser.
fn lock_static(class: &Linked) -> String {
    format!("{}.<lock>", class.name)
}

/// The function that runs a lazy initialiser, unless it has started.
pub fn initialize_function(class: &Linked) -> String {
    format!("{}.<initialize>", class.name)
}

impl Emitter<'_> {
    pub fn main(&mut self, arguments: &[String]) {
        let program = self.program;
        let (mut f, _) = self.function("main", [], &Type::Int);
        self.make_constants(&mut f);
        for name in program.initializers.early() {
            let initializer = program.reach.initialized.get(&name).and_then(|it| it.initializer());
            if let Some(initializer) = initializer {
                f.call(&*initializer.symbol, []);
            }
        }

        let args = make_strings(&mut f, arguments.iter().map(|word| Text::from(&**word)));
        let (uncaught, thrown) = handler(&mut f, "uncaught");
        for class in program.initializers.lazy(&program.classes, &program.main_class) {
            f.try_call(&*initialize_function(&class), [], uncaught);
        }
        f.try_call(&*program.main.symbol, [args.into()], uncaught);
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
        for class in self.lazy_classes().iter().filter(|_| self.program.reach.has_threads) {
            let lock = f.new_object("Object");
            f.store(Place::of_static(&lock_static(class)), lock);
        }
    }

    fn pass_throwable(
        &mut self,
        f: &mut FunctionBuilder,
        thrown: Variable,
        to: Support,
    ) -> Variable {
        let throwable = f.cast(thrown, self.value_type(&Type::class(THROWABLE)));
        f.call(&*to.symbol(), [throwable.into()])
    }

    fn lazy_classes(&self) -> Vec<Rc<Linked>> {
        let Program { classes, initializers, reach, .. } = self.program;
        reach.initialized.values().flat_map(|class| initializers.lazy(classes, class)).collect()
    }

    pub fn lazy_initializers(&mut self) {
        for class in self.lazy_classes() {
            self.declare_static(&state_static(&class), &Type::Int);
            if self.program.reach.has_threads {
                self.declare_static(&lock_static(&class), &Type::class(OBJECT));
            }
            self.lazy_initializer(&class);
        }
    }

    fn lazy_initializer(&mut self, class: &Linked) {
        let program = self.program;
        let (mut f, _) = self.function(&initialize_function(class), [], &Type::Void);
        let (run, refuse, leave) = (f.block("run"), f.block("refuse"), f.block("leave"));
        let (failed, thrown) = handler(&mut f, "failed");
        let (fail, error) = handler(&mut f, "fail");
        let lock = program.reach.has_threads.then(|| f.load(Place::of_static(&lock_static(class))));
        lock.inspect(|&lock| f.lock(lock));
        // Under the lock, one that is running is this thread's own, which Java lets go on.
        let state = self.load_state(&mut f, class);
        let cases = [(State::Waiting, run), (State::Failed, refuse)];
        f.switch(state, leave, cases.map(|(state, block)| (state as i64, Edge::from(block))));

        f.switch_to(run);
        self.store_state(&mut f, class, State::Running);
        for earlier in program.initializers.lazy_before(&program.classes, class) {
            f.try_call(&*initialize_function(&earlier), [], failed);
        }
        if let Some(initializer) = class.initializer() {
            f.try_call(&*initializer.symbol, [], failed);
        }
        self.store_state(&mut f, class, State::Done);
        f.jump(leave);

        f.switch_to(leave);
        lock.inspect(|&lock| f.unlock(lock));
        f.ret(None);

        f.switch_to(failed);
        self.store_state(&mut f, class, State::Failed);
        let wrapped = self.pass_throwable(&mut f, thrown, Support::INITIALIZER_FAILED);
        f.jump(fail.with([wrapped.into()]));

        f.switch_to(refuse);
        let refusal =
            f.call(&*Support::ERRONEOUS_CLASS.symbol(), [self.class_id(&class.ty()).into()]);
        f.jump(fail.with([refusal.into()]));

        f.switch_to(fail);
        lock.inspect(|&lock| f.unlock(lock));
        f.throw(error);
        self.module.define(f);
    }

    /// Whether the initialiser of a lazy class has finished.
    pub fn is_initialized(&self, f: &mut FunctionBuilder, class: &Linked) -> Variable {
        let state = self.load_state(f, class);
        f.compare(CompareOp::Eq, state, State::Done as i32)
    }

    /// With threads the state is atomic, so that one which sees `Done` sees the statics too.
    fn load_state(&self, f: &mut FunctionBuilder, class: &Linked) -> Variable {
        let place = Place::of_static(&state_static(class));
        if self.program.reach.has_threads { f.atomic_load(place) } else { f.load(place) }
    }

    fn store_state(&self, f: &mut FunctionBuilder, class: &Linked, state: State) {
        let (place, state) = (Place::of_static(&state_static(class)), state as i32);
        if self.program.reach.has_threads {
            f.atomic_store(place, state)
        } else {
            f.store(place, state)
        }
    }
}

/// A block that takes what was thrown.
pub fn handler(f: &mut FunctionBuilder, name: &str) -> (Label, Variable) {
    let block = f.block(name);
    (block, f.block_parameter(block, "thrown", ir::Type::OBJECT))
}
