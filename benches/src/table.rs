//! Results, in a form that prints as Markdown and as JSON.

use std::fmt::{self, Display};

use comfy_table::CellAlignment;
use comfy_table::presets::ASCII_MARKDOWN;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::harness::Samples;

/// The JSON report.
#[derive(Serialize, Deserialize)]
pub struct Report {
    schema: u32,
    pub tables: Vec<Table>,
}

impl Report {
    pub fn new() -> Self {
        Self { schema: 1, tables: Vec::new() }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Table {
    /// Names its markers in the manual.
    pub id: String,
    pub title: String,
    columns: Vec<String>,
    rows: Vec<Vec<Cell>>,
    notes: Vec<String>,
    /// The same in SVG, for the manual.
    #[serde(skip)]
    pub chart: Option<String>,
}

impl Table {
    pub fn new(id: &str, title: &str, columns: &[&str]) -> Self {
        let columns = columns.iter().map(|&column| column.to_owned()).collect();
        Self {
            id: id.into(),
            title: title.into(),
            columns,
            rows: Vec::new(),
            notes: Vec::new(),
            chart: None,
        }
    }

    pub fn row(&mut self, name: impl Display, cells: impl IntoIterator<Item = Cell>) {
        let row: Vec<_> = [Cell::text(name)].into_iter().chain(cells).collect();
        assert_eq!(row.len(), self.columns.len(), "a row does not fit the table `{}`", self.id);
        self.rows.push(row);
    }

    pub fn note(&mut self, sentence: impl Display) {
        self.notes.push(sentence.to_string());
    }

    pub fn goal(&mut self, goal: impl Display, met: bool) {
        self.note(format_args!("Goal: {goal} ({}).", if met { "met" } else { "**missed**" }));
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut grid = comfy_table::Table::new();
        grid.load_style(ASCII_MARKDOWN).set_header(&self.columns);
        for row in &self.rows {
            grid.add_row(row.iter().map(|cell| {
                let is_figure = !cell.value.is_null();
                let alignment = if is_figure { CellAlignment::Right } else { CellAlignment::Left };
                comfy_table::Cell::new(&cell.text).set_alignment(alignment)
            }));
        }
        writeln!(f, "{grid}")?;
        if !self.notes.is_empty() {
            writeln!(f, "\n{}", self.notes.join("\n"))?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Nanoseconds,
    Microseconds,
    Milliseconds,
    Mebibytes,
    MillionsPerSecond,
    Ratio,
    Percent,
}

impl Unit {
    fn suffix(self) -> &'static str {
        match self {
            Self::Nanoseconds => " ns",
            Self::Microseconds => " µs",
            Self::Milliseconds => " ms",
            Self::Mebibytes => " MiB",
            Self::MillionsPerSecond => " M/s",
            Self::Ratio => "×",
            Self::Percent => "%",
        }
    }

    /// The decimal places that suit a figure of this size.
    fn decimals(self, figure: f64) -> usize {
        match (self, figure.abs()) {
            (Self::Percent, _) | (_, 10.0..100.0) => 1,
            (_, 100.0..) => 0,
            (Self::Ratio, ..0.1) => 3,
            _ => 2,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Cell {
    text: String,
    /// A number, or a summary of samples, before rounding.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    value: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<Unit>,
}

impl Cell {
    pub fn text(text: impl Display) -> Self {
        Self { text: text.to_string(), ..Self::default() }
    }

    pub fn count(count: u64) -> Self {
        Self { text: indicatif::HumanCount(count).to_string(), value: json!(count), unit: None }
    }

    /// A figure that is not a median.
    pub fn single(figure: f64, unit: Unit) -> Self {
        let text = format!("{figure:.*}{}", unit.decimals(figure), unit.suffix());
        Self { text, value: json!(figure), unit: Some(unit) }
    }

    pub fn measured(samples: &Samples, unit: Unit) -> Self {
        let summary = samples.summary();
        let (median, spread) = (summary.median, summary.spread);
        let (decimals, suffix) = (unit.decimals(median), unit.suffix());
        let text = format!("{median:.decimals$} ± {spread:.decimals$}{suffix}");
        Self { text, value: json!(summary), unit: Some(unit) }
    }
}

impl Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
