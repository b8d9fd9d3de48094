//! A comparison as one page.

mod chart;
mod listing;

use maud::{Markup, html};
use unbar::report::Explanation;

use super::rows::Comparison;
use super::tables::{self, Grid};
use super::{By, changes};
use crate::input::Source;
use crate::sites::cost;
use crate::text;

const COSTLIEST_SHOWN: usize = 6;

pub struct Page<'a> {
    pub title: String,
    pub comparison: &'a Comparison,
    pub source: Source<'a>,
    /// Under all the selected passes.
    pub explanations: Vec<Explanation>,
}

impl Page<'_> {
    pub fn render(&self, by: Option<By>) -> Markup {
        let comparison = self.comparison;
        let body = html! {
            (self.header())
            div.charts {
                @for headline in changes::headlines(comparison) {
                    (chart::render(comparison, &headline))
                }
            }
            (self.achievements())
            (self.costliest())
            details.counts open[by.is_some()] {
                summary { "All the counts" }
                (self.breakdown(by.unwrap_or(By::Function)))
                @for grid in tables::grids(comparison) { (self.grid(&grid)) }
            }
            h2 { "The source, pass by pass" }
            (listing::render(self))
        };
        crate::html::page(&self.title, "compare", body)
    }

    fn header(&self) -> Markup {
        let comparison = self.comparison;
        let trap = comparison.rows.iter().find_map(|row| row.ending.as_ref()?.trap());
        let rows = if comparison.leaves_out() {
            "Each row after “all” leaves out one pass."
        } else {
            "Each row adds one pass to those before it."
        };
        html! {
            p.note { "Write barriers and allocations, " (tables::basis(comparison)) ". " (rows) }
            @if let Some(trap) = trap {
                p.warning { "The counts end at a trap: " (trap) }
            }
            @for warning in &comparison.warnings { p.warning { (warning) } }
        }
    }

    fn achievements(&self) -> Markup {
        html! {
            h2 { (tables::achievements_title(self.comparison)) }
            table.words {
                @for contrast in self.comparison.contrasts() {
                    tr {
                        th scope="row" { (contrast.pass.name()) }
                        td { (changes::achievement(self.comparison, contrast)) }
                        td.note { (contrast.pass.summary()) }
                    }
                }
            }
        }
    }

    /// A way into a long listing.
    fn costliest(&self) -> Markup {
        let comparison = self.comparison;
        let ranked = changes::ranked(comparison, comparison.places(By::Site)).into_iter();
        let costs = ranked.filter_map(|place| {
            let left = cost(place.figures[comparison.full_row()].telling());
            place.site.as_ref().zip((left > 0).then_some(left))
        });
        let costliest: Vec<_> = costs.take(COSTLIEST_SHOWN).collect();
        html! {
            @if !costliest.is_empty() {
                h2 { "Where most barriers and heap allocations are left" }
                table.words {
                    @for (site, left) in costliest {
                        tr {
                            th scope="row" { (text::count(left)) }
                            td { a href={ "#L" (site.line) } { (site) } }
                            td { code { (self.source.line(site.line)) } }
                        }
                    }
                }
            }
        }
    }

    fn breakdown(&self, by: By) -> Markup {
        let lines = tables::breakdown(self.comparison, by, &self.source);
        html! {
            h2 { (tables::breakdown_title(self.comparison)) }
            table.figures.breakdown {
                thead { tr { @for name in &lines[0] { th { (name) } } } }
                @for line in &lines[1..] { tr { @for cell in line { td { (cell) } } } }
            }
        }
    }

    fn grid(&self, grid: &Grid) -> Markup {
        html! {
            h2 { (grid.title) }
            table.figures {
                thead { tr { th { "pass" } @for column in &grid.columns { th { (column.name) } } } }
                @for (index, row) in self.comparison.rows.iter().enumerate() {
                    tr {
                        th scope="row" { (row.step.label()) }
                        @for column in &grid.columns {
                            td.same[!column.changed[index]] { (column.cells[index]) }
                        }
                    }
                }
            }
        }
    }
}
