//! What the command says on standard error.

use std::fmt::Display;
use std::io::Write;

use clap::builder::styling::{AnsiColor, Style};

pub fn line(text: impl Display) {
    // If standard error is closed, there is nobody left to tell.
    let _ = writeln!(anstream::stderr().lock(), "{}", text.to_string().trim_end());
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
