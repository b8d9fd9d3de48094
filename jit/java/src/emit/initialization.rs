//! Writes the function that initialises a lazy class at its first use, by the steps of JVMS 5.5.
//!
//! A thread holds the class's lock for as long as it initialises it, which makes the others wait.

use std::rc::Rc;

use unbar::builder::{CompareOp, Edge, FunctionBuilder, Label, Place, Variable};

use super::Emitter;
use super::start::{handler, try_call};
use crate::bytecode::{OBJECT, THROWABLE, Type};
use crate::program::{Guards, Linked, Support};

/// How far the initialisation of a class has come.
#[derive(Clone, Copy)]
enum ClassState {
    /// A static starts as zero, so this state needs no store.
    Waiting = 0,
    Running,
    Done,
    Failed,
}

fn state_static(class: &Linked) -> String {
    format!("{}.<state>", class.name)
}

fn lock_static(class: &Linked) -> String {
    format!("{}.<lock>", class.name)
}

/// It holds the cause of the error that each use gets once the class has failed.
fn failure_static(class: &Linked) -> String {
    format!("{}.<failure>", class.name)
}

impl<'p> Emitter<'p> {
    fn lazy_classes(&self) -> impl Iterator<Item = &'p Rc<Linked>> + use<'p> {
        let program = self.program;
        program.reach.initialized.values().filter(|class| program.is_lazy(class))
    }

    pub fn make_class_locks(&mut self, f: &mut FunctionBuilder) {
        for class in self.lazy_classes().filter(|_| self.program.reach.has_threads) {
            let lock = f.new_object("Object");
            f.store(Place::of_static(&lock_static(class)), lock);
        }
    }

    pub fn lazy_initializers(&mut self) {
        for class in self.lazy_classes() {
            self.declare_static(&state_static(class), &Type::Int);
            if self.program.reach.has_threads {
                self.declare_static(&lock_static(class), &Type::class(OBJECT));
            }
            self.lazy_initializer(class);
        }
    }

    fn lazy_initializer(&mut self, class: &Linked) {
        let program = self.program;
        let (mut f, _) = self.function(&class.initialize_symbol(), [], &Type::Void);
        f.cold();
        let catches_traps = program.classes.has_jdk()
            || program
                .reach
                .inherited_guards(&class.initialize_symbol())
                .contains(Guards::EXHAUSTION);
        let (run, leave) = (f.block("run"), f.block("leave"));
        let refuse = program.reach.is_failure_seen(class).then(|| f.block("refuse"));
        let (failed, thrown) = handler(&mut f, "failed");
        let (fail, error) = handler(&mut f, "fail");
        let lock = program.reach.has_threads.then(|| f.load(Place::of_static(&lock_static(class))));
        lock.inspect(|&lock| f.lock(lock));
        // Under the lock, only this thread can be running the initialiser, and Java lets that go on.
        let state = self.load_state(&mut f, class);
        let cases = [(ClassState::Waiting, run)]
            .into_iter()
            .chain(refuse.map(|it| (ClassState::Failed, it)));
        f.switch(state, leave, cases.map(|(state, block)| (state as i64, Edge::from(block))));

        f.switch_to(run);
        if catches_traps {
            self.require_spare_stack(&mut f);
        }
        self.store_state(&mut f, class, ClassState::Running);
        for earlier in class.predecessors.iter().filter(|it| program.is_lazy(it)) {
            try_call(&mut f, &*earlier.initialize_symbol(), [], failed, catches_traps);
        }
        if let Some(initializer) = class.initializer() {
            try_call(&mut f, &*initializer.symbol, [], failed, catches_traps);
        }
        self.store_state(&mut f, class, ClassState::Done);
        f.jump(leave);

        f.switch_to(leave);
        lock.inspect(|&lock| f.unlock(lock));
        f.ret(None);

        f.switch_to(failed);
        let thrown = if catches_traps { self.as_throwable(&mut f, thrown) } else { thrown };
        if refuse.is_some() {
            // The state comes first, since the stack may have no room for the call.
            self.store_state(&mut f, class, ClassState::Failed);
            let cause = self.pass_throwable(&mut f, thrown, Support::RECORD_FAILURE);
            f.store(Place::of_static(&failure_static(class)), cause);
        }
        let wrapped = self.pass_throwable(&mut f, thrown, Support::INITIALIZER_FAILED);
        f.jump(fail.with([wrapped.into()]));

        refuse.inspect(|&block| self.refuse(&mut f, class, block, fail));

        f.switch_to(fail);
        lock.inspect(|&lock| f.unlock(lock));
        f.throw(error);
        self.module.define(f);
    }

    /// Fills `block`, which passes `fail` the error for a class that has failed before.
    fn refuse(&mut self, f: &mut FunctionBuilder, class: &Linked, block: Label, fail: Label) {
        self.declare_static(&failure_static(class), &Type::class(THROWABLE));
        f.switch_to(block);
        let cause = f.load(Place::of_static(&failure_static(class)));
        let args = [self.class_id(&class.ty()).into(), cause.into()];
        let error = f.call(&*Support::ERRONEOUS_CLASS.symbol(), args);
        f.jump(fail.with([error.into()]));
    }

    pub fn initialize_if_lazy(&self, f: &mut FunctionBuilder, class: &Linked) {
        if self.program.is_lazy(class) {
            f.call(&*class.initialize_symbol(), []);
        }
    }

    /// Whether the initialiser of a lazy class has finished.
    pub fn is_initialized(&self, f: &mut FunctionBuilder, class: &Linked) -> Variable {
        let state = self.load_state(f, class);
        f.compare(CompareOp::Eq, state, ClassState::Done as i32)
    }

    /// With threads the state is atomic, so that a thread which sees `Done` sees the statics too.
    fn load_state(&self, f: &mut FunctionBuilder, class: &Linked) -> Variable {
        let place = Place::of_static(&state_static(class));
        if self.program.reach.has_threads { f.atomic_load(place) } else { f.load(place) }
    }

    fn store_state(&self, f: &mut FunctionBuilder, class: &Linked, state: ClassState) {
        let (place, state) = (Place::of_static(&state_static(class)), state as i32);
        if self.program.reach.has_threads {
            f.atomic_store(place, state)
        } else {
            f.store(place, state)
        }
    }
}
