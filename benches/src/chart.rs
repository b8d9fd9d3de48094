//! Ratios as bars in a self-contained SVG, with a panel for each measure.

use maud::{Markup, html};
use unbar_cli::timing::Summary;

use crate::table::{Cell, Unit};

const WIDTH: f64 = 880.0;
const NAMES_WIDTH: f64 = 160.0;
const ROW_HEIGHT: f64 = 22.0;
const BAR_HEIGHT: f64 = 14.0;
const TOP: f64 = 62.0;
const BOTTOM: f64 = 50.0;
/// Keeps neighbouring panels apart.
const PANEL_MARGIN: f64 = 18.0;

/// The scale is logarithmic, so that half and double are equally long. Longer bars are cut.
const TICKS: [(f64, &str); 7] =
    [(0.125, "1/8"), (0.25, "1/4"), (0.5, "1/2"), (1.0, "1"), (2.0, "2"), (4.0, "4"), (8.0, "8")];
const OCTAVES: f64 = 3.0;

const BELOW_ONE: &str = "#2b7bba";
const ABOVE_ONE: &str = "#e0782a";

pub struct Chart<'a> {
    pub title: &'a str,
    pub panels: Vec<&'a str>,
    /// Each name has a ratio, or none, for each panel.
    pub rows: Vec<(&'a str, Vec<Option<Summary>>)>,
}

impl Chart<'_> {
    pub fn svg(&self) -> String {
        let bottom = row_top(self.rows.len());
        let height = bottom + BOTTOM;
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(WIDTH) height=(height)
                viewBox={"0 0 " (WIDTH) " " (height)} font-family="sans-serif" font-size="12" {
                title { (self.title) }
                rect width=(WIDTH) height=(height) fill="white" {}
                text x="12" y="24" font-size="15" font-weight="bold" { (self.title) }
                @for (row, (name, _)) in self.rows.iter().enumerate() {
                    text x="12" y=(baseline(row)) { (name) }
                }
                @for panel in 0..self.panels.len() { (self.panel(panel, bottom)) }
                text x="12" y=(height - 10.0) fill="#555" {
                    "Left of 1 is better. A bar is the median, cut at the scale's end. Its line spans all pairs."
                }
            }
        };
        svg.into_string() + "\n"
    }

    fn panel(&self, panel: usize, bottom: f64) -> Markup {
        let width = (WIDTH - NAMES_WIDTH) / self.panels.len() as f64;
        let middle = NAMES_WIDTH + width * (panel as f64 + 0.5);
        let reach = width / 2.0 - PANEL_MARGIN;
        let x = |ratio: f64| (middle + reach * (ratio.log2() / OCTAVES).clamp(-1.0, 1.0)).round();
        html! {
            text x=(middle) y=(TOP - 10.0) text-anchor="middle" font-weight="bold" {
                (self.panels[panel])
            }
            @for (tick, label) in TICKS {
                @let colour = if tick == 1.0 { "#555" } else { "#e4e4e4" };
                line x1=(x(tick)) x2=(x(tick)) y1=(TOP) y2=(bottom) stroke=(colour) {}
                text x=(x(tick)) y=(bottom + 15.0) text-anchor="middle" font-size="10" fill="#555" {
                    (label)
                }
            }
            @for (row, (_, ratios)) in self.rows.iter().enumerate() {
                @if let Some(ratio) = ratios[panel] { (bar(row, ratio, x)) }
            }
        }
    }
}

fn bar(row: usize, ratio: Summary, x: impl Fn(f64) -> f64) -> Markup {
    let (one, end, level) = (x(1.0), x(ratio.median), row_top(row) + ROW_HEIGHT / 2.0);
    // The figure stands across the axis from its bar, where there is always room.
    let (colour, figure_x, anchor) = if ratio.median <= 1.0 {
        (BELOW_ONE, x(ratio.max).max(one) + 5.0, "start")
    } else {
        (ABOVE_ONE, x(ratio.min).min(one) - 5.0, "end")
    };
    let figure = Cell::single(ratio.median, Unit::Ratio);
    html! {
        rect x=(one.min(end)) y=(level - BAR_HEIGHT / 2.0) width=((end - one).abs())
            height=(BAR_HEIGHT) fill=(colour) {}
        line x1=(x(ratio.min)) x2=(x(ratio.max)) y1=(level) y2=(level) stroke="black" {}
        text x=(figure_x) y=(baseline(row)) text-anchor=(anchor) { (figure) }
    }
}

fn row_top(row: usize) -> f64 {
    TOP + ROW_HEIGHT * row as f64
}

fn baseline(row: usize) -> f64 {
    row_top(row) + ROW_HEIGHT / 2.0 + 4.0
}

#[test]
fn half_and_double_are_bars_of_one_length_on_either_side() {
    let row = |name, ratio| (name, vec![Summary::of(&[ratio])]);
    let rows = vec![row("a<b", 0.5), row("c", 2.0)];
    let svg = Chart { title: "T", panels: vec!["time"], rows }.svg();
    for part in [r#"x="406" y="66" width="114""#, r#"x="520" y="88" width="114""#, "a&lt;b"] {
        assert!(svg.contains(part), "{part} is not in {svg}");
    }
}
