//! `unbar import`.

use clap::Args;
use unbar_java::Unresolved;

use crate::input::{Arguments, Input};
use crate::messages;
use crate::outcome::{Ending, Failure};
use crate::output::OutputOption;

const EXAMPLES: &str = "\
Examples:
  unbar import Main.class
  unbar import app.jar --main app.Main -o app.ir -- 16
  unbar import -cp 'lib/*:classes' app.Main";

/// Translate Java class files to IR, and list what could not be resolved
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Import {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    arguments: Arguments,
    #[command(flatten)]
    output: OutputOption,
}

impl Import {
    pub fn execute(self) -> Result<Ending, Failure> {
        if !self.input.is_java() {
            let input = self.input.path().display();
            return Err(Failure::Refused(format!("{input} is not a .class, a .jar or a folder")));
        }
        let import = self.input.import(&self.arguments.words)?;
        for Unresolved { name, callers, .. } in &import.unresolved {
            messages::line(format_args!(
                "unresolved: {name}\n  used by {}",
                callers.join("\n  used by ")
            ));
        }
        if !import.unresolved.is_empty() {
            self.input.warn_if_without_jdk();
        }
        self.output.open(&self.input.files())?.write(import.module.source().as_bytes())?;
        Ok(Ending::SUCCESS)
    }
}
