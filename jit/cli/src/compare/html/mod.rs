//! A comparison as one page.

mod chart;
mod excerpts;
mod listing;

use maud::{Markup, html};
use unbar::report::Explanation;

use super::rows::Comparison;
use super::tables::{self, Grid};
use super::{By, changes};
use crate::sites::cost;
use crate::source::Source;
use crate::text;
use excerpts::Excerpts;

const COSTLIEST_SHOWN: usize = 6;
/// The breakdown lists no more places than this, unless `--by` asked for it.
const MOST_PLACES: usize = 100;

pub struct Page<'a> {
    pub title: String,
    pub comparison: &'a Comparison,
    pub source: Source,
    /// What became of each site under all the selected passes.
    pub explanations: Vec<Explanation>,
}

impl Page<'_> {
    pub fn render(&self, by: Option<By>) -> Markup {
        let comparison = self.comparison;
        let excerpts = Excerpts::of(self);
        let body = html! {
            (self.header())
            div.charts {
                @for headline in changes::headlines(comparison) {
                    (chart::render(comparison, &headline))
                }
            }
            (self.achievements())
            @for tally in tables::tallies(comparison) {
                h2 { (tally.title) }
                table.words {
                    @for [name, count, words] in &tally.lines {
                        tr { th scope="row" { (name) } td { (count) } td.note { (words) } }
                    }
                }
            }
            (self.costliest(&excerpts))
            details.counts open[by.is_some()] {
                summary { "All the counts" }
                (self.breakdown(by))
                @for grid in tables::grids(comparison) { (self.grid(&grid)) }
            }
            h2 { "The source, pass by pass" }
            (listing::render(self, &excerpts))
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

    /// Links to the costliest sites, as a way into a long listing.
    fn costliest(&self, excerpts: &Excerpts) -> Markup {
        let comparison = self.comparison;
        let ranked = changes::ranked(comparison, comparison.places(By::Site)).into_iter();
        let costs = ranked.filter_map(|place| {
            let left = cost(place.figures[comparison.full_row()].executed_or_static());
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
                            td { a href=[excerpts.link_to(site)] { (self.source.place(site)) } }
                            td { code { (self.source.code(site).unwrap_or_default()) } }
                        }
                    }
                }
            }
        }
    }

    fn breakdown(&self, by: Option<By>) -> Markup {
        let (places, most) = by.map_or((By::Function, MOST_PLACES), |by| (by, usize::MAX));
        let lines = tables::breakdown(self.comparison, places, most, &self.source);
        html! {
            h2 { (tables::breakdown_title(self.comparison)) }
            table.figures.breakdown {
                thead { tr { @for name in &lines[0] { th { (name) } } } }
                @for line in &lines[1..] { tr { @for cell in line { td { (cell) } } } }
            }
            @if by.is_none() && self.comparison.functions.len() > MOST_PLACES {
                p.note { "These are the costliest. --by function lists all." }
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
