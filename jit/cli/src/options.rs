//! The options that several commands share.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint, value_parser};
use unbar::{
    CompileMode, CompileOptions, FastPath, Module, Pass, PassSet, Profile, Program, Vm, VmBuilder,
};

use crate::input::Input;
use crate::outcome::Failure;
use crate::{messages, text};

/// Everything that decides how a program is compiled and run.
#[derive(Args)]
pub struct Settings {
    #[command(flatten)]
    pub passes: PassOptions,
    #[command(flatten)]
    pub fast_paths: FastPathOptions,
    #[command(flatten)]
    pub vm: VmOptions,
}

impl Settings {
    /// The ids of the options that mean something only to a run of native code.
    pub const NATIVE_ONLY: [&str; 11] = [
        "barriers",
        "allocation",
        "young",
        "tlab_size",
        "no_tlab_resize",
        "no_tlab",
        "gc_threads",
        "pause_goal",
        "gc_stress",
        "verify",
        "trace_all",
    ];

    /// The ids of the options that mean nothing without a run.
    pub fn run_only() -> impl Iterator<Item = &'static str> {
        Self::NATIVE_ONLY.into_iter().chain(["heap", "stack", "fiber_stack"])
    }

    /// Whether an option was given that means something only of the whole, optimised program.
    pub fn asks_for_eager(&self) -> bool {
        self.passes.passes.is_some()
            || !self.passes.skip.is_empty()
            || self.fast_paths.any_given()
            || self.vm.gc_stress.is_some()
            || self.vm.verify
    }

    pub fn compile_options(
        &self,
        module: &Module,
        default: CompileMode,
    ) -> Result<CompileOptions, Failure> {
        Ok(self.complete(self.passes.options(module, default)?))
    }

    pub fn eager_options(&self, module: &Module) -> Result<CompileOptions, Failure> {
        Ok(self.complete(self.passes.eager_options(module)?))
    }

    fn complete(&self, options: CompileOptions) -> CompileOptions {
        self.fast_paths.apply(options).check_claims(self.vm.verify)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Compiler")]
pub struct PassOptions {
    #[arg(long, value_name = "LIST", help = passes_help())]
    passes: Option<PassSet>,
    /// Passes to leave out
    #[arg(long, value_name = "LIST")]
    skip: Vec<PassSet>,
    /// Compile as the program runs, all of it first, or as it runs and with no passes
    /// [default: tiered for a plain `run`, else eager]
    #[arg(long, value_name = "WHEN", value_parser = compile_mode())]
    pub compile: Option<CompileMode>,
    /// With tiers, optimise whatever has run N times, on the thread that ran it
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=i64::MAX as u64))]
    pub tier_stress: Option<u64>,
    /// Let the passes use what `run --profile-out` counted
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub profile: Option<PathBuf>,
}

pub const COMPILE_MODES: [&str; 3] = ["tiered", "eager", "baseline"];

fn compile_mode() -> impl TypedValueParser<Value = CompileMode> {
    PossibleValuesParser::new(COMPILE_MODES).map(|word| match word.as_str() {
        "tiered" => CompileMode::Tiered,
        "baseline" => CompileMode::Baseline,
        _ => CompileMode::Eager,
    })
}

fn passes_help() -> String {
    let names = Pass::ALL.iter().map(|pass| pass.name()).collect::<Vec<_>>().join(",");
    format!("The passes to run: all (the default), none, or some of\n{names}")
}

impl PassOptions {
    pub fn selected(&self) -> PassSet {
        let skipped = self.skip.iter().flat_map(|set| set.iter());
        skipped.fold(self.passes.unwrap_or_else(PassSet::all), PassSet::without)
    }

    /// The files that the command reads, which no report may replace.
    pub fn files_with(&self, input: &Input) -> Vec<PathBuf> {
        input.files().into_iter().chain(self.profile.clone()).collect()
    }

    /// Refuses tiers, since the command's results must repeat exactly.
    pub fn eager_options(&self, module: &Module) -> Result<CompileOptions, Failure> {
        if self.tier_stress.is_some() || self.compile.is_some_and(|it| it != CompileMode::Eager) {
            return Err(Failure::Usage(
                "only `run` and `bench` can compile as the program runs".into(),
            ));
        }
        self.options(module, CompileMode::Eager)
    }

    fn options(&self, module: &Module, default: CompileMode) -> Result<CompileOptions, Failure> {
        let mode = match (self.compile, self.tier_stress) {
            (None | Some(CompileMode::Tiered), Some(_)) => CompileMode::Tiered,
            (Some(_), Some(_)) => {
                return Err(Failure::Usage("--tier-stress needs --compile tiered".into()));
            }
            (mode, None) => mode.unwrap_or(default),
        };
        let options = CompileOptions::default().passes(self.selected()).compile(mode);
        Ok(options.tier_stress(self.tier_stress).profile(self.read_profile(module)?))
    }

    fn read_profile(&self, module: &Module) -> Result<Option<Profile>, Failure> {
        let Some(path) = &self.profile else { return Ok(None) };
        let name = path.display();
        let file = File::open(path).map_err(|cause| Failure::unreadable(&name, cause))?;
        let profile =
            Profile::read(file).map_err(|error| Failure::Refused(format!("{name}: {error}")))?;
        if let stale @ [first, ..] = &module.stale_functions(&profile)[..] {
            let (count, first) =
                (text::amount(stale.len() as u64, "function"), text::printable(first));
            messages::warning(format_args!(
                "{name}: skipping {count} that the program has changed or dropped, such as @{first}"
            ));
        }
        Ok(Some(profile))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Compiler")]
pub struct FastPathOptions {
    /// Barriers in line (the default), by call, or none at all, which implies --trace-all
    #[arg(long, value_name = "HOW", value_parser = BARRIERS)]
    barriers: Option<String>,
    /// Allocation in line (the default), or by call
    #[arg(long, value_name = "HOW", value_parser = FAST_PATHS)]
    allocation: Option<String>,
}

pub const FAST_PATHS: [&str; 2] = ["inline", "call"];
pub const BARRIERS: [&str; 3] = ["inline", "call", "none"];

fn fast_path(word: Option<&str>) -> FastPath {
    if word == Some("call") { FastPath::Call } else { FastPath::Inline }
}

impl FastPathOptions {
    pub fn any_given(&self) -> bool {
        self.barriers.is_some() || self.allocation.is_some()
    }

    pub fn apply(&self, options: CompileOptions) -> CompileOptions {
        let (barriers, allocation) = (self.barriers.as_deref(), self.allocation.as_deref());
        let options = options.barriers(fast_path(barriers)).allocation(fast_path(allocation));
        options.without_barriers(barriers == Some("none"))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Memory (a SIZE is bytes, or like 512k, 64m, 64MB, 2GiB)")]
pub struct VmOptions {
    /// The limit of the whole heap
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub heap: Option<u64>,
    /// The limit of the young generation
    #[arg(long, value_name = "SIZE", value_parser = size)]
    young: Option<u64>,
    /// Each thread's stack [default: 64m]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub stack: Option<u64>,
    /// Each fiber's stack [default: 1m]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub fiber_stack: Option<u64>,
    /// The size that each thread's TLAB starts with
    #[arg(long, value_name = "SIZE", value_parser = size)]
    tlab_size: Option<u64>,
    /// Keep TLABs at their starting size
    #[arg(long)]
    no_tlab_resize: bool,
    /// Allocate everything in shared eden
    #[arg(long, conflicts_with_all = ["tlab_size", "no_tlab_resize"])]
    no_tlab: bool,
    /// How many threads may share a large collection [default: one for each core, at most 16]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    gc_threads: Option<u16>,
    /// How long a minor collection should take at most, in milliseconds or with a unit [default: 10ms]
    #[arg(long, value_name = "TIME", value_parser = time)]
    pause_goal: Option<Duration>,
    /// Collect at every Nth allocation
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    gc_stress: Option<u64>,
    /// Check the heap at each collection, and the passes' claims at run time
    #[arg(long)]
    pub verify: bool,
    /// Trace the whole heap at each pause, as --barriers none must, to compare with that
    #[arg(long)]
    pub trace_all: bool,
}

impl VmOptions {
    /// A VM for a run with these words on its command line.
    pub fn builder(&self, program: &Program, words: &[String]) -> VmBuilder {
        self.apply(Vm::builder(program).arguments(words).grants(unbar::Grants::all()))
    }

    /// Sets what was given, and leaves the rest as it is.
    pub fn apply(&self, vm: VmBuilder) -> VmBuilder {
        let vm = set(vm, self.heap, VmBuilder::heap);
        let vm = set(vm, self.young, VmBuilder::young);
        let vm = set(vm, self.stack, VmBuilder::stack);
        let vm = set(vm, self.fiber_stack, VmBuilder::fiber_stack);
        let vm = set(vm, self.tlab_size, VmBuilder::tlab_size);
        let vm = set(vm, self.no_tlab_resize.then_some(false), VmBuilder::tlab_resize);
        let vm = set(vm, self.no_tlab.then_some(false), VmBuilder::tlab);
        let vm = set(vm, self.gc_threads.map(usize::from), VmBuilder::gc_threads);
        let vm = set(vm, self.pause_goal, VmBuilder::pause_goal);
        let vm = set(vm, self.gc_stress, VmBuilder::gc_stress);
        let vm = set(vm, self.trace_all.then_some(true), VmBuilder::trace_all);
        set(vm, self.verify.then_some(true), VmBuilder::verify_heap)
    }
}

fn set<B, T>(builder: B, value: Option<T>, setter: impl FnOnce(B, T) -> B) -> B {
    match value {
        Some(value) => setter(builder, value),
        None => builder,
    }
}

fn size(text: &str) -> Result<u64, &'static str> {
    match parse_size::Config::new().with_binary().parse_size(text) {
        Ok(0) => Err("a size must be more than 0"),
        Ok(bytes) => Ok(bytes),
        Err(parse_size::Error::PosOverflow) => Err("the size is too large"),
        Err(_) => Err("expected a size such as 4096, 512k, 64m or 2g"),
    }
}

pub fn time(text: &str) -> Result<Duration, &'static str> {
    let milliseconds = |count: f64| Duration::try_from_secs_f64(count / 1000.0).ok();
    match text.parse().map_or_else(|_| humantime::parse_duration(text).ok(), milliseconds) {
        Some(Duration::ZERO) => Err("a time must be more than 0"),
        time => time.ok_or("expected a time such as 10, 2.5ms, 500us or 1s"),
    }
}

#[test]
fn a_time_without_a_unit_is_in_milliseconds() {
    for spelling in ["2.5", "2.5ms", "2500us", "2500µs", "0.0025s", "2.5 ms"] {
        assert_eq!(time(spelling), Ok(Duration::from_micros(2500)), "{spelling}");
    }
    for wrong in ["", "ms", "0", "0ms", "-1", "nan", "inf", "1e300", "5q"] {
        assert!(time(wrong).is_err(), "{wrong}");
    }
}

#[test]
fn every_spelling_of_a_size_is_binary() {
    for spelling in ["64m", "64M", "64MB", "64MiB", "64 mb", "65536k", "0.0625g", "67108864"] {
        assert_eq!(size(spelling), Ok(64 << 20), "{spelling}");
    }
    for wrong in ["", "m", "0", "-1m", "64q", "1,5m", "99999999999t"] {
        assert!(size(wrong).is_err(), "{wrong}");
    }
}
