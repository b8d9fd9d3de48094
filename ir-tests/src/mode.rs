//! The ways in which a case is tried.

#![allow(unsafe_code)]

use std::fmt;

use unbar::{Module, PassSet, Program, Stage, Target};

use crate::case::{Case, ExpectedRun};
use crate::judge::{self, Backtraces, Verdict};
use crate::{Compile, FastPath, Settings};

/// Unless a file says otherwise, the stress modes collect at every allocation.
const DEFAULT_STRESS: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The file is refused, with the errors that it lists.
    Errors,
    Interpret,
    /// Printed as parsed, read back and interpreted.
    InterpretPrinted,
    /// Printed after all passes, read back and interpreted.
    InterpretOptimized,
    Native(PassSet),
    /// With barriers and allocation as calls into the runtime.
    Calls(PassSet),
    /// Saved, loaded again, and run under `--gc-stress`, which needs all of its stack maps.
    Saved,
    /// Under `--gc-stress` and `--verify`.
    Stress(PassSet),
    /// Compiled as it runs.
    Lazy(Compile),
    /// With so many runs making anything hot, under `--gc-stress` and `--verify`.
    TierStress(u64),
    /// With a profile that this seed scrambles, under `--verify`.
    Profiled(u64),
    /// In modules that load as it runs, under `--gc-stress` and `--verify`. An odd seed has tiers too.
    Split(u64),
    /// With no barriers and under inspection, as well as `--gc-stress` and `--verify`.
    Measured,
    /// Compiled for the architecture that this is not.
    Cross,
    Counts,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Errors => write!(f, "errors"),
            Self::Interpret => write!(f, "interpret-parsed"),
            Self::InterpretPrinted => write!(f, "interpret-printed"),
            Self::InterpretOptimized => write!(f, "interpret-optimized"),
            Self::Native(passes) => write!(f, "native-{passes}"),
            Self::Calls(passes) => write!(f, "calls-{passes}"),
            Self::Stress(passes) => write!(f, "stress-{passes}"),
            Self::Saved => write!(f, "stress-saved"),
            Self::Lazy(Compile::Baseline) => write!(f, "native-baseline"),
            Self::Lazy(_) => write!(f, "native-tiered"),
            Self::TierStress(count) => write!(f, "stress-tiers-{count}"),
            Self::Profiled(0) => write!(f, "native-profiled"),
            Self::Profiled(_) => write!(f, "native-misprofiled"),
            Self::Split(seed) => write!(f, "stress-split-{seed}"),
            Self::Measured => write!(f, "stress-measured"),
            Self::Cross => write!(f, "cross"),
            Self::Counts => write!(f, "counts"),
        }
    }
}

impl Mode {
    /// Whether `name` is this mode's, or its family's: the part before the first `-`.
    fn answers_to(self, name: &str) -> bool {
        let own = self.to_string();
        own == name || own.split('-').next() == Some(name)
    }
}

impl Case {
    /// Every mode that applies, less those that the file skips.
    pub fn modes(&self) -> Result<Vec<Mode>, String> {
        let mut modes = self.applicable_modes();
        for name in &self.skipped {
            if modes.extract_if(.., |mode| mode.answers_to(name)).count() == 0 {
                return Err(format!("{}: there is no mode `{name}` to skip", self.name));
            }
        }
        Ok(modes)
    }

    fn applicable_modes(&self) -> Vec<Mode> {
        if !self.errors.is_empty() {
            return vec![Mode::Errors];
        }
        let mut modes = vec![Mode::Cross];
        if !self.runs.is_empty() {
            let extremes = [PassSet::none(), PassSet::all()];
            modes.extend([Mode::Interpret, Mode::InterpretPrinted, Mode::InterpretOptimized]);
            let all_sets = extremes.iter().chain(&self.pass_sets).copied();
            modes.extend(all_sets.clone().map(Mode::Native));
            modes.extend(extremes.map(Mode::Calls));
            modes.extend(all_sets.map(Mode::Stress));
            modes.extend([Mode::Saved, Mode::Measured]);
            modes.extend([Compile::Baseline, Compile::Tiered].map(Mode::Lazy));
            modes.extend([1, 3].map(Mode::TierStress));
            modes.extend([0, 1].map(Mode::Profiled));
            modes.extend([0, 1].map(Mode::Split));
        }
        if !self.static_counts.is_empty() || self.runs.iter().any(|run| !run.counts.is_empty()) {
            modes.push(Mode::Counts);
        }
        modes
    }

    pub fn check(&self, mode: Mode) -> Verdict {
        let module = || Module::parse(&self.name, &self.source);
        let unstressed = Settings { gc_stress: None, ..self.settings.clone() };
        let all_passes = unstressed.compile_options(PassSet::all());
        let gc_stress = self.settings.gc_stress.or(Some(DEFAULT_STRESS));
        match mode {
            Mode::Errors => judge::refusal(&self.errors, module()),
            Mode::Interpret => self.check_interpreted(&module()?, Backtraces::Compared),
            Mode::InterpretPrinted => self.check_printed(&module()?.to_string()),
            Mode::InterpretOptimized => {
                self.check_printed(&module()?.emit(&all_passes, Stage::Ir, Target::host())?)
            }
            Mode::Native(passes) => self.check_native(&module()?, passes, &unstressed),
            Mode::Calls(passes) => {
                let settings =
                    Settings { barriers: FastPath::Call, allocation: FastPath::Call, ..unstressed };
                self.check_native(&module()?, passes, &settings)
            }
            Mode::Saved => {
                let mut bytes = Vec::new();
                module()?.compile(&all_passes)?.save(&mut bytes)?;
                // SAFETY: these are the bytes that were just saved.
                let program = unsafe { Program::load(&bytes[..]) }?;
                assert!(!program.was_compiled_here());
                self.check_program(&program, &Settings { gc_stress, ..unstressed })
            }
            Mode::Stress(passes) => self.check_native(
                &module()?,
                passes,
                &Settings { gc_stress, verify: true, ..unstressed },
            ),
            Mode::Lazy(compile) => {
                self.check_native(&module()?, PassSet::all(), &Settings { compile, ..unstressed })
            }
            Mode::TierStress(count) => {
                let settings =
                    Settings { tier_stress: Some(count), gc_stress, verify: true, ..unstressed };
                self.check_native(&module()?, PassSet::all(), &settings)
            }
            Mode::Profiled(seed) => {
                let settings = Settings { profile_seed: Some(seed), verify: true, ..unstressed };
                self.check_native(&module()?, PassSet::all(), &settings)
            }
            Mode::Split(seed) => {
                let (split, tier_stress) = (Some(seed), (seed % 2 == 1).then_some(2));
                let settings =
                    Settings { split, tier_stress, gc_stress, verify: true, ..unstressed };
                self.check_native(&module()?, PassSet::all(), &settings)
            }
            Mode::Measured => {
                let settings = Settings {
                    no_barriers: true,
                    inspect: true,
                    gc_stress,
                    verify: true,
                    ..unstressed
                };
                self.check_native(&module()?, PassSet::all(), &settings)
            }
            Mode::Cross => {
                let on_x86 = Target::host() == Target::X86_64;
                let other = if on_x86 { Target::Aarch64 } else { Target::X86_64 };
                module()?.emit(&all_passes, Stage::Asm, other)?;
                Ok(())
            }
            Mode::Counts => self.check_counts(&module()?, &unstressed),
        }
    }

    fn check_interpreted(&self, module: &Module, backtraces: Backtraces) -> Verdict {
        self.each_run(|run, args| {
            judge::outcome(run, &self.settings.interpret(module, args), backtraces)
        })
    }

    fn check_printed(&self, text: &str) -> Verdict {
        self.check_interpreted(&Module::parse("printed", text)?, Backtraces::Ignored)
    }

    fn check_native(&self, module: &Module, passes: PassSet, settings: &Settings) -> Verdict {
        let words = self.runs[0].args.as_deref().unwrap_or_default();
        self.check_program(&settings.compile(module, passes, words)?, settings)
    }

    fn check_program(&self, program: &Program, settings: &Settings) -> Verdict {
        self.each_run(|run, args| {
            judge::outcome(run, &settings.execute(program, args)?.0, Backtraces::Compared)
        })
    }

    fn check_counts(&self, module: &Module, settings: &Settings) -> Verdict {
        for expected in &self.static_counts {
            let program = module.compile(&settings.compile_options(expected.passes))?;
            judge::counts("static", expected, &program.counts())?;
        }
        self.each_run(|run, args| {
            run.counts.iter().try_for_each(|expected| {
                let options = settings.compile_options(expected.passes).count(true);
                let (outcome, vm) = settings.execute(&module.compile(&options)?, args)?;
                judge::outcome(run, &outcome, Backtraces::Compared)?;
                judge::counts("executed", expected, &vm.counts())
            })
        })
    }

    fn each_run(&self, check: impl Fn(&ExpectedRun, &[String]) -> Verdict) -> Verdict {
        self.runs.iter().try_for_each(|run| {
            let words = run.args.as_deref().unwrap_or_default();
            check(run, words).map_err(|failure| match words {
                [] => failure,
                _ => format!("with arguments `{}`: {failure}", words.join(" ")).into(),
            })
        })
    }
}
