//! `unbar explain`.

use std::cmp::Reverse;
use std::io::{self, IsTerminal};

use clap::{ArgGroup, Args};
use comfy_table::{Cell, Color};
use serde::Serialize;
use unbar::report::{Decision, Explanation, LoopExplanation, Outcome, Subject};
use unbar::{Location, Module};

use crate::input::{Arguments, Input, Source};
use crate::options::Settings;
use crate::outcome::{Ending, Failure};
use crate::output::{OutputOption, TextOrJson};
use crate::progress;
use crate::sites::{cost, fate, inlining};
use crate::text::{self, Table, amount, heading, printable};

const EXAMPLES: &str = "\
Examples:
  unbar explain trees.ir
  unbar explain trees.ir -- 10 20        Also run it, and put the costliest first
  unbar explain trees.ir --passes stack --format json";

/// Say what became of each allocation, reference store and loop, which pass did that, and why
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group = ArgGroup::new("running").args(["run", "words"]).multiple(true))]
#[command(group = ArgGroup::new("for_a_run").args(Settings::run_only()).multiple(true).requires("running"))]
pub struct Explain {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    arguments: Arguments,
    /// Run the program, and rank what is left by how often it ran. Giving ARGS does so too
    #[arg(long)]
    run: bool,
    /// The form of the report
    #[arg(long, value_enum, default_value_t = TextOrJson::Text)]
    format: TextOrJson,
    #[command(flatten)]
    output: OutputOption,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Serialize)]
struct Report {
    sites: Vec<Explanation>,
    loops: Vec<LoopExplanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trap: Option<String>,
}

impl Explain {
    pub fn execute(self) -> Result<Ending, Failure> {
        let module = self.input.load()?;
        let runs = self.run || !self.arguments.words.is_empty();
        let arguments = runs.then(|| self.arguments.check(&module)).transpose()?;
        let options = self.settings.eager_options(&module)?;
        let destination = self.output.open(&self.settings.passes.files_with(&self.input))?;
        let (sites, loops, ending) = match arguments {
            Some(arguments) => {
                progress::during("running", || self.explain_run(&module, options, arguments))?
            }
            None => {
                let optimize = || module.optimize_with(&options);
                let optimization = progress::during("compiling", optimize)?;
                (optimization.explain(), optimization.explain_loops(), Ending::SUCCESS)
            }
        };
        match self.format {
            TextOrJson::Json => destination.write_json(
                &Report { sites, loops, trap: ending.trap() },
                self.input.library_name(),
            )?,
            TextOrJson::Text => {
                let title = self.arguments.title(&module, &self.input);
                destination.write_styled(&render(&title, &sites, &loops, &Source::of(&module)))?;
            }
        }
        Ok(ending)
    }

    fn explain_run(
        &self,
        module: &Module,
        options: unbar::CompileOptions,
        arguments: &[String],
    ) -> Result<(Vec<Explanation>, Vec<LoopExplanation>, Ending), Failure> {
        let program = module.compile(&options.count(true))?;
        let mut vm = self.settings.vm.builder(&program, arguments).output(io::sink()).build()?;
        let ending = Ending::of(vm.run_main(&program.main_arguments(arguments)?))?;
        let mut sites = vm.explain();
        sites.sort_by_key(|site| Reverse((site.executed.as_ref().map(cost), is_left(site))));
        Ok((sites, program.optimization().explain_loops(), ending))
    }
}

fn is_left(site: &Explanation) -> bool {
    cost(&site.in_code) > 0
}

fn render(
    title: &str,
    sites: &[Explanation],
    loops: &[LoopExplanation],
    source: &Source,
) -> String {
    let (left, gone): (Vec<_>, Vec<_>) = sites.iter().partition(|site| is_left(site));
    let ranked = sites.iter().any(|site| site.executed.is_some());
    let left_title = if ranked { "What is left, most executed first" } else { "What is left" };
    let mut sections = vec![heading(&printable(title)) + &overview(sites)];
    for (title, sites) in [(left_title, left), ("What the passes took away", gone)] {
        sections.extend((!sites.is_empty()).then(|| heading(&format!("== {title} =="))));
        sections.extend(sites.iter().map(|site| story(site, source)));
    }
    sections.extend((!loops.is_empty()).then(|| heading("== Loops ==")));
    sections.extend(loops.iter().map(|it| {
        let facts = Vec::from_iter(inlining(&it.inlined_at).map(|calls| ("copy", calls)));
        entry(&it.location, &facts, &it.decisions, source)
    }));
    sections.join("\n")
}

fn overview(sites: &[Explanation]) -> String {
    let allocates = |site: &&Explanation| matches!(site.subject, Subject::Allocation { .. });
    let (allocations, stores): (Vec<_>, Vec<_>) = sites.iter().partition(allocates);
    let left = |sites: &[&Explanation]| sites.iter().filter(|site| is_left(site)).count();
    format!(
        "Left on the heap: {} of {}. Left with a barrier: {} of {}.\n",
        left(&allocations),
        amount(allocations.len() as u64, "allocation"),
        left(&stores),
        amount(stores.len() as u64, "store"),
    )
}

fn story(site: &Explanation, source: &Source) -> String {
    let facts = [
        ("outcome", Some(fate(site))),
        ("copy", inlining(&site.inlined_at)),
        ("run", execution(site)),
    ];
    let facts: Vec<_> =
        facts.into_iter().filter_map(|(label, words)| Some((label, words?))).collect();
    entry(&site.location, &facts, &site.decisions, source)
}

fn entry(
    location: &Location,
    facts: &[(&str, String)],
    decisions: &[Decision],
    source: &Source,
) -> String {
    let table = Table::headless().indented();
    // In a file or a pipe, `grep` should find each decision whole.
    let mut table = if io::stdout().is_terminal() { table } else { table.unwrapped() };
    let mut say = |label: Cell, words: &str| table.push([label, Cell::new(printable(words))]);
    let label = |label: &str| Cell::new(format!("{label:12}"));
    facts.iter().for_each(|(name, words)| say(label(name), words));
    for decision in decisions {
        let colour = if decision.changed { Color::DarkGreen } else { Color::DarkYellow };
        say(label(decision.pass.name()).fg(colour), &decision.text);
    }
    let code = source.line(location.line);
    heading(&printable(&format!("{location}: {code}"))) + &table.render()
}

fn execution(site: &Explanation) -> Option<String> {
    let (counts, work) = site.executed.zip(site.barrier_work)?;
    let times = |count| amount(count, "time");
    Some(match site.outcome {
        Outcome::Heap | Outcome::Folded => {
            format!("{}, for {}", times(counts.heap_allocations), text::bytes(counts.heap_bytes))
        }
        Outcome::Stack => times(counts.stack_allocations),
        Outcome::Elided => times(counts.stores),
        Outcome::Barrier => {
            let (ran, share) = (times(counts.barriers), text::percent(work, counts.barriers));
            let mut words = format!("{ran}; it had real work {} ({share})", times(work));
            if counts.stack_hits > 0 {
                words += &format!(", and found a stack object {}", times(counts.stack_hits));
            }
            words
        }
        _ => return None,
    })
}
