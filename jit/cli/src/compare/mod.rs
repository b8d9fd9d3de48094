//! `unbar compare`.

mod changes;
mod data;
mod html;
mod measure;
mod rows;
mod tables;

use clap::{Args, ValueEnum};

use self::measure::Experiment;
pub use self::rows::baseline;
use crate::input::{Arguments, Input};
use crate::messages;
use crate::options::Settings;
use crate::outcome::{Ending, Failure};
use crate::output::OutputOption;
use crate::source::SourceOption;

const EXAMPLES: &str = "\
Examples:
  unbar compare trees.ir -- 10 20
  unbar compare trees.ir --static --each
  unbar compare trees.ir --by site --format csv -- 10 20
  unbar compare trees.ir --format html -o trees.html -- 10 20";

/// Count barriers and allocations after each pass: in the code, and as executed
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Compare {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    arguments: Arguments,
    /// Count places in the code only, and do not run the program
    #[arg(long = "static", conflicts_with_all = Settings::run_only())]
    static_only: bool,
    /// Leave out one pass at a time, instead of adding them up
    #[arg(long)]
    each: bool,
    /// Break the counts down by where the code was written
    #[arg(long, value_enum, value_name = "PLACE")]
    by: Option<By>,
    /// The form of the report
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
    #[command(flatten)]
    output: OutputOption,
    #[command(flatten)]
    source: SourceOption,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum By {
    Function,
    Site,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    #[value(alias = "text")]
    Table,
    Json,
    Csv,
    Html,
}

impl Compare {
    pub fn execute(self) -> Result<Ending, Failure> {
        let module = self.input.load()?;
        let arguments = (!self.static_only).then(|| self.arguments.check(&module)).transpose()?;
        if self.static_only && !self.arguments.words.is_empty() {
            messages::warning("--static does not run the program, so its arguments are not used");
        }
        let options = self.settings.eager_options(&module)?;
        let source = self.source.open(&self.input, &module)?;
        let destination = self.output.open(&self.settings.passes.files_with(&self.input))?;
        let experiment =
            Experiment { module: &module, options: &options, vm: &self.settings.vm, arguments };
        let selected = self.settings.passes.selected();
        let comparison =
            experiment.measure(rows::steps(selected, self.each), baseline(selected))?;
        comparison.warnings.iter().for_each(messages::warning);

        let title = self.arguments.title(&module, &self.input);
        match self.format {
            Format::Table => {
                destination.write_styled(&tables::render(&title, &comparison, self.by, &source))
            }
            Format::Json => {
                destination.write_json(&data::json(&comparison, self.by), self.input.library_name())
            }
            Format::Csv => {
                destination.write(&data::csv(&comparison, self.by, self.input.library_name()))
            }
            Format::Html => {
                let explanations = module.optimize_with(&options)?.explain();
                let page = html::Page { title, comparison: &comparison, source, explanations };
                destination.write(page.render(self.by).into_string().as_bytes())
            }
        }?;
        Ok(Ending::of_all(comparison.rows.iter().filter_map(|row| row.ending.as_ref())))
    }
}
