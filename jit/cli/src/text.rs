//! Tables, numbers and names, as reports for people show them.

use clap::builder::styling::Style;
use comfy_table::{
    Cell, CellAlignment, ContentArrangement, ContentLineStyle, LineStyle, Row, TableStyle,
};

/// The columns that a report keeps within.
const WIDTH: u16 = 100;

/// A table with a rule under its header, and no other lines.
pub struct Table {
    cells: comfy_table::Table,
    indent: u16,
}

impl Table {
    pub fn new(header: impl Into<Row>) -> Self {
        let mut table = Self::headless();
        table.cells.set_header(header);
        table
    }

    pub fn headless() -> Self {
        let style = TableStyle::new()
            .header_lines(ContentLineStyle::none().junction(' '))
            .header_separator(LineStyle::none().fill('-').junction('-'))
            .content_lines(ContentLineStyle::none().junction(' '));
        let mut table = comfy_table::Table::new();
        // The destination decides whether the colours stay.
        table.load_style(style).enforce_styling().style_text_only();
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(WIDTH);
        Self { cells: table, indent: 0 }
    }

    pub fn indented(self) -> Self {
        Self { indent: 2, ..self }
    }

    /// Leaves long cells on one line.
    pub fn unwrapped(mut self) -> Self {
        self.cells.set_content_arrangement(ContentArrangement::Disabled);
        self
    }

    pub fn push(&mut self, row: impl Into<Row>) {
        self.cells.add_row(row);
    }

    pub fn render(mut self) -> String {
        for (index, column) in self.cells.column_iter_mut().enumerate() {
            column.set_padding((if index == 0 { self.indent } else { 1 }, 0));
        }
        self.cells.trim_fmt() + "\n"
    }
}

/// A cell that is aligned as a number.
pub fn figure(text: impl ToString) -> Cell {
    Cell::new(text).set_alignment(CellAlignment::Right)
}

pub fn heading(text: &str) -> String {
    let bold = Style::new().bold();
    format!("{bold}{text}{bold:#}\n")
}

/// A count in at most eight characters: exact if that fits.
pub fn count(count: u64) -> String {
    match count {
        ..100_000_000 => count.to_string(),
        100_000_000..1_000_000_000 => format!("{:.1}M", count as f64 / 1e6),
        1_000_000_000..1_000_000_000_000 => format!("{:.2}G", count as f64 / 1e9),
        _ => format!("{:.2}T", count as f64 / 1e12),
    }
}

/// A count and what it counts, which is given in the singular.
pub fn amount(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

pub fn bytes(bytes: u64) -> String {
    indicatif::HumanBytes(bytes).to_string()
}

/// `part` as a share of `whole`. It is 0% or 100% only if that is exact.
pub fn percent(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole as f64 {
        _ if part == 0 => "0%".into(),
        _ if part == whole => "100%".into(),
        share if part < whole => format!("{:.1}%", share.clamp(0.1, 99.9)),
        share => format!("{share:.1}%"),
    }
}

/// Text from the program, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    let shown = |letter: char| match letter {
        '\t' => " ".into(),
        _ if letter.is_control() => letter.escape_default().to_string(),
        _ => letter.to_string(),
    };
    text.chars().map(shown).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_exact_while_they_fit() {
        let shown = [99_999_999, 123_456_789, 5_000_000_000].map(count);
        assert_eq!(shown, ["99999999", "123.5M", "5.00G"]);
    }

    #[test]
    fn rounding_never_claims_all_or_nothing() {
        let shown = [0, 1, 500_000, 999_999, 1_000_000].map(|part| percent(part, 1_000_000));
        assert_eq!(shown, ["0%", "0.1%", "50.0%", "99.9%", "100%"]);
    }

    #[test]
    fn control_characters_are_spelt_out() {
        assert_eq!(printable("é\x1b[2J\n"), "é\\u{1b}[2J\\n");
    }
}
