//! Finds the uses of a lazy class that need no test of its state.
//!
//! A class is *ready* for a thread if it is initialised, or that thread is initialising it. It then
//! stays ready until the current call returns. A test shows that of one class alone: a subclass can
//! finish while its superclass is still running, or is about to fail.
//!
//! An instance shows that its class was ready for the thread that made it. That holds for every other
//! use too, unless the class is *leaky*: its initialiser can make an instance, a lambda or a finished
//! subclass, and the program can then go on with it while the initialiser runs elsewhere or has failed.

use super::{Guards, Linked, Program, Support};
use crate::bytecode::Method;

/// These leave code that runs even if the main class fails.
const LATE_CODE: [&str; 3] = [
    "java.lang.Runtime.addShutdownHook",
    "java.lang.Thread.setUncaughtExceptionHandler",
    "java.lang.Thread.setDefaultUncaughtExceptionHandler",
];

impl Program {
    pub fn is_lazy(&self, class: &Linked) -> bool {
        self.initializers.is_lazy(&self.classes, class)
    }

    /// Whether `class` is ready wherever `method` runs.
    pub fn is_ready_in(&self, method: &Method, class: &Linked) -> bool {
        let host = self.classes.known(&self.classes.known(&method.owner).host);
        !self.is_lazy(class)
            || method.is_static() && method.owner == class.name
            || self.launch.class.extends_or_is(class) && self.starts_alone()
            || host.extends_or_is(class) && !class.is_interface() && !self.is_leaky(class)
    }

    /// Whether a handler above `method` can go on after it runs out of memory or stack.
    pub fn outlasts_exhaustion(&self, method: &Method) -> bool {
        self.reach.inherited_guards(&method.symbol).contains(Guards::EXHAUSTION)
    }

    /// Whether the main class is initialised before any thread starts. If it fails, nothing else runs.
    fn starts_alone(&self) -> bool {
        *self.starts_alone.get_or_init(|| {
            let ends =
                LATE_CODE.map(Into::into).into_iter().chain([Support::RUN_THREAD.symbol().into()]);
            !self.reach.calls.leads(&self.launch.class.initialize_symbol(), ends)
        })
    }

    fn is_leaky(&self, class: &Linked) -> bool {
        let find = || {
            let subclasses = (self.reach.initialized.values())
                .filter(|it| it.name != class.name && it.supertypes.contains(&class.name));
            let ends = subclasses.map(|it| it.initialize_symbol()).chain([class.instance_symbol()]);
            self.reach.calls.leads(&class.initialize_symbol(), ends)
        };
        self.reach.is_failure_seen(class)
            && *self.leaky.borrow_mut().entry(class.name.clone()).or_insert_with(find)
    }
}
