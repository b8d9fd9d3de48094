//! What the command says on standard error.

use std::fmt::Display;
use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};
use unbar::Blocking;

use crate::output::styled_for;

pub fn line(text: impl Display) {
    let text = styled_for(&io::stderr(), text.to_string().trim_end()) + "\n";
    // If standard error is closed, there is nobody left to tell.
    let _ = Blocking::new(io::stderr().lock()).write_all(text.as_bytes());
}

pub fn error(text: impl Display) {
    labelled(AnsiColor::Red, "error", text);
}

pub fn warning(text: impl Display) {
    labelled(AnsiColor::Yellow, "warning", text);
}

fn labelled(colour: AnsiColor, label: &str, text: impl Display) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    line(format_args!("{style}{label}:{style:#} {text}"));
}
