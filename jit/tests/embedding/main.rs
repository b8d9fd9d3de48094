//! The public API, used as an embedder would.

mod allocations;
mod any;
mod arrays;
mod backtraces;
mod calls;
mod caught_traps;
mod fibers;
mod fields;
mod guide;
mod host_data;
mod host_functions;
mod inspection;
mod interruption;
mod leaves;
mod loading;
mod objects;
mod own_threads;
mod passes;
mod profiles;
mod saving;
mod system;
mod threads;
mod tiers;
mod typed;
mod writers;

use unbar::{
    CompileMode, CompileOptions, Error, Module, PassSet, Program, Trap, Value, Vm, VmBuilder,
};

fn compile(source: &str, options: &CompileOptions) -> Program {
    let module = Module::parse("test.ir", source).unwrap_or_else(|error| panic!("{error}"));
    module.compile(options).unwrap()
}

/// Runs `test` on a plain VM, and on VMs that collect at every allocation and verify everything.
fn in_every_mode(source: &str, test: impl Fn(VmBuilder)) {
    eagerly(source, CompileOptions::default(), test);
}

/// As `in_every_mode`, and then in baseline code, and in code that is optimised as it runs.
fn in_every_tier(source: &str, test: impl Fn(VmBuilder)) {
    in_every_tier_with(source, CompileOptions::default(), test);
}

fn in_every_tier_with(source: &str, options: CompileOptions, test: impl Fn(VmBuilder)) {
    eagerly(source, options.clone(), &test);
    test(stressed(source, options.clone().compile(CompileMode::Baseline)));
    test(stressed(source, options.tier_stress(Some(2))));
}

fn eagerly(source: &str, options: CompileOptions, test: impl Fn(VmBuilder)) {
    test(Vm::builder(&compile(source, &options)));
    for passes in [PassSet::none(), PassSet::all()] {
        test(stressed(source, options.clone().passes(passes)));
    }
}

fn stressed(source: &str, options: CompileOptions) -> VmBuilder {
    Vm::builder(&compile(source, &options.check_claims(true))).gc_stress(1).verify_heap(true)
}

fn result<T: TryFrom<Value, Error = Error>>(outcome: Result<Option<Value>, Error>) -> T {
    outcome.unwrap().expect("a result").try_into().unwrap()
}

fn usage<T: std::fmt::Debug>(outcome: Result<T, Error>) -> String {
    match outcome {
        Err(Error::Usage(message)) => message,
        other => panic!("expected a usage error, got {other:?}"),
    }
}

fn trap<T: std::fmt::Debug>(outcome: Result<T, Error>) -> Trap {
    match outcome {
        Err(Error::Trap(trap)) => trap,
        other => panic!("expected a trap, got {other:?}"),
    }
}

fn functions(trap: &Trap) -> Vec<&str> {
    trap.backtrace.iter().map(|location| location.function.as_str()).collect()
}
