//! `unbar explain`.

mod choice;
mod text;

use std::io;

use clap::{ArgGroup, Args};
use serde::Serialize;
use unbar::Module;
use unbar::report::{Explanation, LoopExplanation, Summary};

use self::choice::Choice;
use crate::input::{Arguments, Input};
use crate::options::Settings;
use crate::outcome::{Ending, Failure};
use crate::output::{OutputOption, TextOrJson};
use crate::progress;
use crate::source::SourceOption;

/// How many sites the text shows after a run, unless more are asked for.
const USUAL_TOP: usize = 20;

const EXAMPLES: &str = "\
Examples:
  unbar explain trees.ir
  unbar explain trees.ir -- 10 20        Also run it, and show the costliest
  unbar explain app.jar --run --top 5 --kind store --function Parser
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
    source: SourceOption,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Serialize)]
struct Report {
    /// It covers all the sites that the filters chose, listed or not.
    summary: Summary,
    sites: Vec<Explanation>,
    loops: Vec<LoopExplanation>,
    /// How many sites and loops `--top` has left out.
    omitted_sites: usize,
    omitted_loops: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    trap: Option<String>,
}

impl Explain {
    pub fn execute(self) -> Result<Ending, Failure> {
        let module = self.input.load()?;
        let runs = self.run || !self.arguments.words.is_empty();
        let arguments = runs.then(|| self.arguments.check(&module)).transpose()?;
        let options = self.settings.eager_options(&module)?;
        let source = self.source.open(&self.input, &module)?;
        let destination = self.output.open(&self.settings.passes.files_with(&self.input))?;
        let (mut sites, mut loops, ending) = match arguments {
            Some(arguments) => {
                progress::during("running", || self.explain_run(&module, options, arguments))?
            }
            None => {
                let optimize = || module.optimize_with(&options);
                let optimization = progress::during("compiling", optimize)?;
                (optimization.explain(), optimization.explain_loops(), Ending::SUCCESS)
            }
        };
        self.choice.filter(&mut sites, &mut loops);
        let (overview, summary) = (text::overview(&sites), Summary::of(&sites));
        let is_text = matches!(self.format, TextOrJson::Text);
        let top = self.choice.top.or((runs && is_text).then_some(USUAL_TOP));
        if runs || top.is_some() {
            choice::rank(&mut sites);
        }
        let (omitted_sites, omitted_loops) = choice::keep_top(top, &mut sites, &mut loops);
        let report =
            Report { summary, sites, loops, omitted_sites, omitted_loops, trap: ending.trap() };
        match self.format {
            TextOrJson::Json => destination.write_json(&report, self.input.library_name())?,
            TextOrJson::Text => {
                let title = self.arguments.title(&module, &self.input);
                destination
                    .write_styled(&text::render(&title, &overview, &report, runs, &source))?;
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
        Ok((vm.explain(), program.optimization().explain_loops(), ending))
    }
}
