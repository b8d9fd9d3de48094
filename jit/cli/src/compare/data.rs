//! A comparison for programs to read: JSON and CSV.

use serde::Serialize;
use unbar::report::BarrierExits;
use unbar::{Pass, Position};

use super::By;
use super::rows::{Comparison, Figures, Place};

#[derive(Serialize)]
pub struct Json<'a> {
    rows: Vec<JsonRow<'a>>,
    baseline: JsonBaseline<'a>,
    /// These depend on when collections fall, so they stand apart from the rows, which do not.
    barriers: Vec<JsonBarriers>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct JsonBaseline<'a> {
    passes: &'a [Pass],
    #[serde(flatten)]
    total: Figures,
}

#[derive(Serialize)]
struct JsonBarriers {
    pass: &'static str,
    barrier_work: u64,
    barrier_exits: BarrierExits,
}

#[derive(Serialize)]
struct JsonRow<'a> {
    pass: &'static str,
    left_out: bool,
    passes: Vec<Pass>,
    #[serde(flatten)]
    total: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    trap: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    functions: Option<Vec<JsonPlace<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sites: Option<Vec<JsonPlace<'a>>>,
}

#[derive(Serialize)]
struct JsonPlace<'a> {
    function: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    position: Option<&'a Position>,
    #[serde(flatten)]
    figures: Figures,
}

impl<'a> JsonPlace<'a> {
    fn new(place: &'a Place, row: usize) -> Self {
        Self {
            function: &place.function,
            line: place.site.as_ref().map(|site| site.line),
            position: place.site.as_ref().and_then(|site| site.position.as_ref()),
            figures: place.figures[row],
        }
    }
}

pub fn json(comparison: &Comparison, by: Option<By>) -> Json<'_> {
    let rows = comparison.rows.iter().enumerate().map(|(index, row)| {
        let places = |kind| {
            let in_row = |place| JsonPlace::new(place, index);
            (by == Some(kind)).then(|| comparison.places(kind).into_iter().map(in_row).collect())
        };
        JsonRow {
            pass: row.step.name(),
            left_out: row.step.leaves_out(),
            passes: row.passes.iter().collect(),
            total: comparison.totals[index],
            trap: row.ending.as_ref().and_then(|ending| ending.trap()),
            functions: places(By::Function),
            sites: places(By::Site),
        }
    });
    let baseline =
        JsonBaseline { passes: &comparison.baseline.passes, total: comparison.baseline.total };
    let barriers = comparison.rows.iter().filter_map(|row| {
        let (pass, barrier_exits) = (row.step.name(), row.exits?);
        Some(JsonBarriers { pass, barrier_work: barrier_exits.work(), barrier_exits })
    });
    Json {
        rows: rows.collect(),
        baseline,
        barriers: barriers.collect(),
        warnings: &comparison.warnings,
    }
}

/// A record for each row, or with `by`, for each row and place. A Java program's `library` comes last.
pub fn csv(comparison: &Comparison, by: Option<By>, library: Option<String>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write = |labels: &[String], place: &[String], counts: Vec<String>| {
        let record = labels.iter().chain(place).chain(&counts);
        writer.write_record(record).expect("every record has the header's length");
    };
    let label_count = if comparison.leaves_out() { 2 } else { 1 };
    let place_count = by.map_or(0, |by| if by == By::Site { 3 } else { 1 });
    write(
        &["pass", "left_out"].map(String::from)[..label_count],
        &["function", "line", "position"].map(String::from)[..place_count],
        columns(&comparison.totals[0])
            .map(|(name, _)| name)
            .chain(library.as_ref().map(|_| "library".into()))
            .collect(),
    );
    let values = |figures| {
        columns(figures)
            .map(|(_, count)| count.to_string())
            .chain(library.as_deref().map(as_text))
            .collect()
    };
    for (index, row) in comparison.rows.iter().enumerate() {
        let labels = &[row.step.name().into(), row.step.leaves_out().to_string()][..label_count];
        match by {
            None => write(labels, &[], values(&comparison.totals[index])),
            Some(by) => {
                for place in comparison.places(by) {
                    write(labels, &place_cells(place), values(&place.figures[index]));
                }
            }
        }
    }
    writer.into_inner().expect("writing to memory cannot fail")
}

fn columns(figures: &Figures) -> impl Iterator<Item = (String, u64)> {
    let parts = [("static", Some(figures.in_code)), ("executed", figures.executed)];
    parts.into_iter().flat_map(|(part, counts)| {
        let entries = counts.into_iter().flat_map(|counts| counts.entries());
        entries.map(move |(key, count)| (format!("{part}_{key}"), count))
    })
}

fn place_cells(place: &Place) -> Vec<String> {
    let mut cells = vec![as_text(&place.function)];
    if let Some(site) = &place.site {
        let position = site.position.as_ref().map(|at| format!("{}:{}", at.file, at.line));
        cells.extend([site.line.to_string(), as_text(&position.unwrap_or_default())]);
    }
    cells
}

/// Keeps a spreadsheet from taking a name for a formula.
fn as_text(name: &str) -> String {
    let formula = name.trim_start().starts_with(['=', '+', '-', '@']);
    if formula || name.starts_with(char::is_control) { format!("'{name}") } else { name.into() }
}
