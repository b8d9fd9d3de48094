//! One run of one program, in the interpreter or as native code.

use std::{env, fmt};

use unbar::{
    Capture, CompileOptions, Error, Limits, Module, PassSet, Program, Trap, Vm, VmBuilder,
};

use crate::{Settings, host, inspection, split};

/// The heap of an emulated run that names none. qemu takes time for each page that a VM reserves,
/// under one lock, and for the default heap that is far more than most tests take to run.
const EMULATED_HEAP: u64 = 128 << 20;

/// All that can be seen of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub output: Vec<u8>,
    pub ending: Ending,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Exit(i32),
    Trap(Trap),
    /// The message of any other error.
    Failed(String),
}

impl From<Result<i32, Error>> for Ending {
    fn from(result: Result<i32, Error>) -> Self {
        match result {
            Ok(status) => Self::Exit(status),
            Err(Error::Trap(trap)) => Self::Trap(trap),
            Err(error) => Self::Failed(error.to_string()),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exit(status) => write!(f, "exit: {status}"),
            Self::Trap(trap) => trap.fmt(f),
            Self::Failed(message) => f.write_str(message),
        }
    }
}

impl Settings {
    pub fn compile_options(&self, passes: PassSet) -> CompileOptions {
        CompileOptions::default()
            .passes(passes)
            .barriers(self.barriers.into())
            .allocation(self.allocation.into())
            .without_barriers(self.no_barriers)
            .check_claims(self.verify)
            .compile(self.compile.into())
            .tier_stress(self.tier_stress)
            .interruptible(self.interruptible)
            .loading(self.split.is_some())
    }

    /// `words` are for the run that a profile needs.
    pub fn compile(
        &self,
        module: &Module,
        passes: PassSet,
        words: &[String],
    ) -> Result<Program, Error> {
        let module = &if self.host { host::with_externs(module)? } else { module.clone() };
        let module =
            &self.split.map_or_else(|| Ok(module.clone()), |it| split::split(module, it))?;
        let profile = self.profile_seed.map(|seed| crate::profile::of(module, self, words, seed));
        module.compile(&self.compile_options(passes).profile(profile.transpose()?))
    }

    /// Only the heap's and the stacks' limits mean anything here.
    pub fn interpret(&self, module: &Module, words: &[String]) -> Outcome {
        let mut limits = Limits::default();
        limits.heap = self.heap.unwrap_or(limits.heap);
        limits.stack = self.stack.unwrap_or(limits.stack);
        limits.fiber_stack = self.fiber_stack.unwrap_or(limits.fiber_stack);
        let mut output = Vec::new();
        let ending = module.interpret_command(words, &mut output, limits).into();
        Outcome { output, ending }
    }

    /// Runs `@main` in a new VM, and gives that too.
    pub fn execute(&self, program: &Program, words: &[String]) -> Result<(Outcome, Vm), Error> {
        let output = Capture::default();
        let mut vm = self.vm(program, words, output.clone())?;
        let arguments = program.main_arguments(words)?;
        let run = |vm: &mut Vm| vm.run_main(&arguments).into();
        let mut ending = if self.inspect { inspection::during(&mut vm, run) } else { run(&mut vm) };
        // The modules of a split program share one text.
        if let Ending::Trap(trap) = &mut ending {
            trap.backtrace.iter_mut().for_each(|frame| frame.module = None);
        }
        Ok((Outcome { output: output.bytes(), ending }, vm))
    }

    fn vm(&self, program: &Program, words: &[String], output: Capture) -> Result<Vm, Error> {
        let mut builder = Vm::builder(program)
            .arguments(words)
            .output(output)
            .verify_heap(self.verify)
            .sample_allocation(self.inspect)
            .tlab(!self.no_tlab)
            .tlab_resize(!self.no_tlab_resize);
        let emulated_heap = env::var_os("UNBAR_EMULATED").map(|_| EMULATED_HEAP);
        let numbers: [(_, fn(_, _) -> _); _] = [
            (self.heap.or(emulated_heap), VmBuilder::heap),
            (self.young, VmBuilder::young),
            (self.stack, VmBuilder::stack),
            (self.fiber_stack, VmBuilder::fiber_stack),
            (self.tlab_size, VmBuilder::tlab_size),
            (self.gc_threads, |vm, threads| vm.gc_threads(threads as usize)),
            (self.gc_stress, VmBuilder::gc_stress),
        ];
        for (number, set) in numbers {
            if let Some(number) = number {
                builder = set(builder, number);
            }
        }
        if self.split.is_some() {
            builder = split::supply(builder, program.module());
        }
        if self.host { host::supply(builder, program)? } else { builder }.build()
    }
}
