//! A bar for each row.

use maud::{Markup, html};

use crate::compare::changes::{Headline, relative};
use crate::compare::rows::Comparison;
use crate::html::Figure;

const WIDTH: usize = 300;
const LABEL_WIDTH: f64 = 100.0;
/// Leaves room for the figure after the longest bar.
const LONGEST_BAR: f64 = 126.0;
const ROW_HEIGHT: usize = 21;
const BAR_HEIGHT: usize = 14;
const BASELINE: usize = 11;
const GAP: f64 = 6.0;

pub fn render(comparison: &Comparison, headline: &Headline) -> Markup {
    let values = headline.values(comparison);
    let (before, after) = (values[0], values[comparison.full_row()]);
    let largest = values.iter().copied().fold(1, u64::max);
    let length = |value: u64| (LONGEST_BAR * value as f64 / largest as f64).ceil();
    let figure = Figure {
        name: headline.name,
        headline: html! {
            strong.better[after < before] { (relative(before, after)) }
            span.note { ((headline.show)(before)) " → " ((headline.show)(after)) }
        },
        description: format!("{} for each pass", headline.name),
        size: (WIDTH, ROW_HEIGHT * values.len()),
    };
    figure.around(html! {
        @for (index, row) in comparison.rows.iter().enumerate() {
            @let (value, reference) = (values[index], values[comparison.reference_row(index)]);
            g transform={ "translate(" (LABEL_WIDTH) " " (index * ROW_HEIGHT) ")" } {
                text x=(-LABEL_WIDTH) y=(BASELINE) { (row.step.label()) }
                rect.saved width=(length(reference)) height=(BAR_HEIGHT) {}
                rect.added width=(length(value)) height=(BAR_HEIGHT) {}
                rect.kept width=(length(value.min(reference))) height=(BAR_HEIGHT) {}
                text.same[index > 0 && value == reference]
                    x=(length(value.max(reference)) + GAP) y=(BASELINE) {
                    ((headline.show)(value))
                }
            }
        }
    })
}
