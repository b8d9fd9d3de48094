//! `unbar bench`.

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, Instant};

use clap::{Args, Parser, value_parser};
use comfy_table::Cell;
use serde::Serialize;
use unbar::{Module, Pass, PassSet, Program, Vm};

use crate::input::{Arguments, Input};
use crate::options::{BARRIERS, COMPILE_MODES, FAST_PATHS, Settings, VmOptions};
use crate::outcome::{Ending, Failure};
use crate::output::{OutputOption, TextOrJson};
use crate::progress::{self, Progress};
use crate::text::{self, Table, figure};
use crate::timing::{Milliseconds, Schedule, Summary};

const EXAMPLES: &str = "\
Examples:
  unbar bench trees.ir -- 16 200
  unbar bench trees.ir --passes none --passes all -- 16 200
  unbar bench trees.ir --barriers inline --barriers call --format json -- 16 200
  unbar bench trees.ir --variant '' --variant '--no-tlab' --variant '--young 1m' -- 16 200";

/// Time @main, with several sets of options side by side
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Bench {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    arguments: Arguments,
    /// Untimed runs of each variant
    #[arg(long, value_name = "N", default_value_t = 2)]
    warmup: u32,
    /// Timed runs of each variant
    #[arg(long, value_name = "N", default_value_t = 10, visible_alias = "repeats")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    runs: u32,
    /// Keep one VM for each variant: a warm heap, and statics that carry over
    #[arg(long)]
    reuse_vm: bool,
    /// Name the generated functions for `perf`, in /tmp/perf-PID.map
    #[arg(long)]
    perf_map: bool,
    /// Let the passes use what `run --profile-out` counted, in each variant that names no other
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    profile: Option<std::path::PathBuf>,
    /// The form of the report
    #[arg(long, value_enum, default_value_t = TextOrJson::Text)]
    format: TextOrJson,
    #[command(flatten)]
    output: OutputOption,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    vm: VmOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Variants (repeat an option to time each of its values)")]
struct Choices {
    /// The passes to run: all, none, or names with commas between
    #[arg(long, value_name = "LIST")]
    passes: Vec<PassSet>,
    /// Passes to leave out
    #[arg(long, value_name = "LIST")]
    skip: Vec<PassSet>,
    /// Barriers in line, by call, or none. With none, every variant traces all at each pause
    #[arg(long, value_name = "HOW", value_parser = BARRIERS)]
    barriers: Vec<String>,
    /// Allocation in line, or by call
    #[arg(long, value_name = "HOW", value_parser = FAST_PATHS)]
    allocation: Vec<String>,
    /// When to compile. With tiers, the runs of a variant share its code, so they warm it up
    #[arg(long, value_name = "WHEN", value_parser = COMPILE_MODES)]
    compile: Vec<String>,
    /// Any compiler and memory options of `run`, as one argument. '' is the defaults
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    variant: Vec<String>,
}

impl Choices {
    /// The flags of every combination.
    fn combinations(&self) -> Vec<String> {
        fn flags(option: &str, values: &[impl ToString]) -> Vec<String> {
            values.iter().map(|value| format!("--{option} {}", value.to_string())).collect()
        }
        let axes = [
            flags("passes", &self.passes),
            flags("skip", &self.skip),
            flags("barriers", &self.barriers),
            flags("allocation", &self.allocation),
            flags("compile", &self.compile),
            self.variant.clone(),
        ];
        axes.iter().filter(|axis| !axis.is_empty()).fold(vec![String::new()], |so_far, axis| {
            let pairs = so_far.iter().flat_map(|head| axis.iter().map(move |tail| (head, tail)));
            pairs.map(|(head, tail)| format!("{head} {tail}").trim().into()).collect()
        })
    }
}

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true, disable_help_flag = true)]
struct VariantFlags {
    #[command(flatten)]
    settings: Settings,
}

fn parse_variant(flags: &str) -> Result<Settings, Failure> {
    let parsed = VariantFlags::try_parse_from(flags.split_whitespace());
    parsed.map(|flags| flags.settings).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().next().unwrap_or_default().trim_start_matches("error: ");
        Failure::Usage(format!("in the variant '{flags}': {cause}"))
    })
}

/// One way to compile and run the program.
struct Variant {
    name: String,
    settings: Settings,
    program: Program,
    compile_ms: f64,
    kept_vm: Option<Vm>,
    ending: Ending,
    /// How long each run was paused, including the runs that warm up.
    pauses_ms: Vec<f64>,
}

#[derive(Serialize)]
struct Report {
    warmup: u32,
    runs: u32,
    /// Whether every variant traced the whole heap at each pause.
    trace_all: bool,
    variants: Vec<Timing>,
}

#[derive(Serialize)]
struct Timing {
    name: String,
    passes: Vec<Pass>,
    compile_ms: f64,
    /// The part of `compile_ms` that each pass took. The rest is code generation.
    passes_ms: BTreeMap<&'static str, f64>,
    time_ms: Summary,
    /// The median, over the first variant's.
    ratio: f64,
    samples_ms: Vec<f64>,
    /// This and the next two are the figures above, without the pauses.
    program_ms: Summary,
    program_ratio: f64,
    program_samples_ms: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trap: Option<String>,
}

impl Bench {
    pub fn execute(mut self) -> Result<Ending, Failure> {
        let flags = self.choices.combinations();
        let settings: Vec<_> = flags.iter().map(|f| parse_variant(f)).collect::<Result<_, _>>()?;
        let module = self.input.load()?;
        let arguments = self.arguments.check(&module)?;
        let mut inputs = self.input.files();
        inputs.extend(self.profile.clone());
        inputs.extend(settings.iter().filter_map(|it: &Settings| it.passes.profile.clone()));
        let destination = self.output.open(&inputs)?;
        let compile = |(flags, settings)| self.compile(&module, flags, settings);
        let mut variants: Vec<_> =
            flags.into_iter().zip(settings).map(compile).collect::<Result<_, _>>()?;
        // The variants would otherwise differ in their collections, and in what those leave in the caches.
        self.vm.trace_all |= variants.iter().any(|it| it.program.options().without_barriers);

        let samples = self.measure(&mut variants, arguments)?;
        let report = self.report(&variants, samples);
        match self.format {
            TextOrJson::Json => destination.write_json(&report, self.input.library_name())?,
            TextOrJson::Text => {
                destination
                    .write_styled(&render(&self.arguments.title(&module, &self.input), &report))?;
            }
        }
        Ok(Ending::of_all(variants.iter().map(|variant| &variant.ending)))
    }

    fn compile(
        &self,
        module: &Module,
        flags: String,
        mut settings: Settings,
    ) -> Result<Variant, Failure> {
        settings.passes.profile = settings.passes.profile.or(self.profile.clone());
        settings.vm.verify |= self.vm.verify;
        let options =
            settings.compile_options(module, unbar::CompileMode::Eager)?.perf_map(self.perf_map);
        let (program, compile_ms) =
            progress::during("compiling", || timed(|| module.compile(&options)));
        let name = if flags.is_empty() { "default".into() } else { flags };
        let (program, ending) = (program?, Ending::SUCCESS);
        Ok(Variant {
            name,
            settings,
            program,
            compile_ms,
            kept_vm: None,
            ending,
            pauses_ms: Vec::new(),
        })
    }

    fn measure(
        &self,
        variants: &mut [Variant],
        arguments: &[String],
    ) -> Result<Vec<Vec<f64>>, Failure> {
        let schedule = Schedule { warmup: self.warmup, runs: self.runs };
        let progress = Progress::of_steps(schedule.measurements(variants.len()));
        schedule.alternate(variants.len(), |index| {
            let variant = &mut variants[index];
            progress.step(variant.name.clone(), || self.run_once(variant, arguments))
        })
    }

    fn run_once(&self, variant: &mut Variant, arguments: &[String]) -> Result<f64, Failure> {
        let mut vm = match variant.kept_vm.take() {
            Some(vm) => vm,
            None => {
                let shared = self.vm.builder(&variant.program, arguments);
                variant.settings.vm.apply(shared).output(io::sink()).build()?
            }
        };
        let values = variant.program.main_arguments(arguments)?;
        let earlier_pauses = vm.stats().gc.pause_total_ms;
        let (result, milliseconds) = timed(|| vm.run_main(&values));
        variant.pauses_ms.push(vm.stats().gc.pause_total_ms - earlier_pauses);
        let ending = Ending::of(result)?;
        if variant.ending.trap().is_none() {
            variant.ending = ending;
        }
        variant.kept_vm = self.reuse_vm.then_some(vm);
        Ok(milliseconds)
    }

    fn report(&self, variants: &[Variant], samples: Vec<Vec<f64>>) -> Report {
        let summary = |samples: &[f64]| Summary::of(samples).expect("--runs is at least 1");
        let baseline = summary(&samples[0]).median;
        let without_pauses = |variant: &Variant, samples: &[f64]| -> Vec<f64> {
            let pauses = &variant.pauses_ms[self.warmup as usize..];
            samples.iter().zip(pauses).map(|(whole, paused)| whole - paused).collect()
        };
        let program_baseline = summary(&without_pauses(&variants[0], &samples[0])).median;
        let timing = |(variant, samples_ms): (&Variant, Vec<f64>)| {
            let program_samples_ms = without_pauses(variant, &samples_ms);
            let (time_ms, program_ms) = (summary(&samples_ms), summary(&program_samples_ms));
            let is_eager = variant.program.options().compile == unbar::CompileMode::Eager;
            let stages =
                is_eager.then(|| variant.program.optimization().timings()).into_iter().flatten();
            Timing {
                name: variant.name.clone(),
                passes: variant.settings.passes.selected().iter().collect(),
                compile_ms: variant.compile_ms,
                passes_ms: stages.map(|(name, time)| (name, milliseconds(time))).collect(),
                time_ms,
                ratio: time_ms.median / baseline,
                samples_ms,
                program_ms,
                program_ratio: program_ms.median / program_baseline,
                program_samples_ms,
                trap: variant.ending.trap(),
            }
        };
        let variants = variants.iter().zip(samples).map(timing).collect();
        Report { warmup: self.warmup, runs: self.runs, trace_all: self.vm.trace_all, variants }
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), milliseconds(start.elapsed()))
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn render(title: &str, report: &Report) -> String {
    let columns = ["median", "spread", "min", "max", "ratio", "compile"].map(figure);
    let apart =
        ["program", "its spread", "its ratio"].map(figure).into_iter().filter(|_| report.trace_all);
    let columns = columns.into_iter().chain(apart);
    let mut table = Table::new([Cell::new("variant")].into_iter().chain(columns));
    for timing in &report.variants {
        let time = timing.time_ms;
        let trapped = if timing.trap.is_some() { " (trapped)" } else { "" };
        let cells = [
            Cell::new(format!("{}{trapped}", timing.name)),
            figure(Milliseconds(time.median)),
            figure(format!("±{:.1}%", time.spread_percent())),
            figure(Milliseconds(time.min)),
            figure(Milliseconds(time.max)),
            figure(format!("{:.2}", timing.ratio)),
            figure(Milliseconds(timing.compile_ms)),
        ];
        let apart = [
            figure(Milliseconds(timing.program_ms.median)),
            figure(format!("±{:.1}%", timing.program_ms.spread_percent())),
            figure(format!("{:.2}", timing.program_ratio)),
        ];
        table.push(cells.into_iter().chain(apart.into_iter().filter(|_| report.trace_all)));
    }
    let (runs, warmup) = (text::amount(report.runs.into(), "run"), report.warmup);
    let heading = text::heading(&format!("{title}: {runs} after {warmup} to warm up"));
    let legend = "Spread is the median distance from the median. A ratio below 1 is faster.";
    let tracing = "Each pause traced the whole heap. The program's time is without the pauses.\n";
    format!(
        "{heading}\n{}\n{legend}\n{}",
        table.render(),
        if report.trace_all { tracing } else { "" }
    )
}
