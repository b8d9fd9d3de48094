//! A comparison as tables: what they hold, and how a terminal shows them.

use comfy_table::{Attribute, Cell};
use unbar::report::Counts;

use super::By;
use super::changes::{self, achievement, relative};
use super::rows::{Comparison, Figures};
use crate::sites;
use crate::source::Source;
use crate::text::{self, Table, figure, heading, printable};

/// A table with a line for each row of the comparison.
pub struct Grid {
    pub title: &'static str,
    pub columns: Vec<Column>,
}

pub struct Column {
    /// A newline is where it may break.
    pub name: &'static str,
    pub cells: Vec<String>,
    /// For each cell, whether it differs from the one that it is read against.
    pub changed: Vec<bool>,
}

impl Column {
    fn new(
        comparison: &Comparison,
        name: &'static str,
        count: impl Fn(&Figures) -> u64,
        show: impl Fn(u64) -> String,
    ) -> Self {
        let counts: Vec<_> = comparison.totals.iter().map(count).collect();
        let changed = |row| row == 0 || counts[row] != counts[comparison.reference_row(row)];
        let cells = counts.iter().map(|&count| show(count)).collect();
        Self { name, cells, changed: (0..counts.len()).map(changed).collect() }
    }
}

type Basis = fn(&Figures) -> &Counts;
const IN_CODE: Basis = |figures| &figures.in_code;
const EXECUTED: Basis = Figures::executed_or_static;

pub fn grids(comparison: &Comparison) -> Vec<Grid> {
    let column = |name, part: Basis, count: fn(&Counts) -> u64| {
        Column::new(comparison, name, |figures| count(part(figures)), text::count)
    };
    let barriers = |title, part: Basis| {
        let change = |count| relative(part(&comparison.totals[0]).barriers, count);
        let columns = vec![
            column("stores", part, |c| c.stores),
            column("barriers", part, |c| c.barriers),
            Column::new(comparison, "change", |figures| part(figures).barriers, change),
            column("null\ntarget", part, |c| c.null_target),
            column("null\nvalue", part, |c| c.null_value),
            column("heap", part, |c| c.heap),
            column("generational", part, |c| c.generational),
            column("concurrent", part, |c| c.concurrent),
        ];
        Grid { title, columns }
    };
    let mut grids = vec![barriers("Stores, barriers and their checks, in the code", IN_CODE)];
    let mut columns = vec![
        column("in code:\nheap", IN_CODE, |c| c.heap_allocations),
        column("stack", IN_CODE, |c| c.stack_allocations),
        column("TLAB\nchecks", IN_CODE, |c| c.tlab_checks),
    ];
    if comparison.ran() {
        grids.push(barriers("Stores, barriers and their checks, as executed", EXECUTED));
        columns.extend([
            column("executed:\nheap", EXECUTED, |c| c.heap_allocations),
            column("stack", EXECUTED, |c| c.stack_allocations),
            column("TLAB\nchecks", EXECUTED, |c| c.tlab_checks),
            column("heap\nbytes", EXECUTED, |c| c.heap_bytes),
            column("stack\nhits", EXECUTED, |c| c.stack_hits),
        ]);
    }
    grids.push(Grid { title: "Allocations", columns });
    grids
}

/// A table whose lines are each a name, a count, and words on that count.
pub struct Tally {
    pub title: String,
    pub lines: Vec<[String; 3]>,
}

/// The barriers between no passes and the floor, and how those that are left ended. The *floor* is the
/// number that had real work.
pub fn tallies(comparison: &Comparison) -> Vec<Tally> {
    let [none, usual, left] =
        [comparison.totals[0], comparison.baseline.total, comparison.totals[comparison.full_row()]]
            .map(|figures| figures.executed_or_static().barriers);
    let line = |name: &str, count, words: String| [name.into(), text::count(count), words];
    let mut lines = vec![
        line("no passes", none, String::new()),
        line(
            "baseline",
            usual,
            format!(
                "{}: null and initialising stores, which other JITs spare too",
                relative(none, usual)
            ),
        ),
        line("all passes", left, format!("{} beyond the baseline", relative(usual, left))),
    ];
    let floor =
        |work| line("floor", work, format!("{} of those had real work", text::percent(work, left)));
    lines.extend(comparison.exits().map(|exits| floor(exits.work())));
    let mut tallies =
        vec![Tally { title: format!("Barriers against a baseline, {}", basis(comparison)), lines }];
    if let Some(exits) = comparison.exits().filter(|_| left > 0) {
        let lines = sites::exits(&exits)
            .map(|(name, count)| line(&name, count, text::percent(count, left)));
        tallies.push(Tally {
            title: "How the barriers that are left ended".into(),
            lines: lines.collect(),
        });
    }
    tallies
}

fn render_tally(tally: &Tally) -> String {
    let mut table = Table::headless();
    for [name, count, words] in &tally.lines {
        table.push([Cell::new(name), figure(count), Cell::new(words)]);
    }
    heading(&tally.title) + &table.render()
}

pub fn achievements_title(comparison: &Comparison) -> String {
    let beside = if comparison.leaves_out() { " beside all the others" } else { "" };
    format!("What each pass achieves{beside}, {}", basis(comparison))
}

pub fn basis(comparison: &Comparison) -> &'static str {
    if comparison.ran() { "as executed" } else { "in the code" }
}

/// The header and lines of the table for `--by`. Its first and last columns are words.
pub fn breakdown(
    comparison: &Comparison,
    by: By,
    most: usize,
    source: &Source,
) -> Vec<[String; 6]> {
    let place_name = if by == By::Site { "site" } else { "function" };
    let passes = if comparison.leaves_out() { "needs" } else { "changed by" };
    let header = [place_name, "barriers", "left", "heap objects", "left", passes];
    let lines =
        changes::ranked(comparison, comparison.places(by)).into_iter().take(most).map(|place| {
            let name = match &place.site {
                Some(site) => source.quote(site),
                None => format!("@{}", place.function),
            };
            let before = place.figures[0].executed_or_static();
            let after = place.figures[comparison.full_row()].executed_or_static();
            [
                printable(&name),
                text::count(before.barriers),
                text::count(after.barriers),
                text::count(before.heap_allocations),
                text::count(after.heap_allocations),
                changes::changed_by(comparison, place),
            ]
        });
    [header.map(String::from)].into_iter().chain(lines).collect()
}

pub fn breakdown_title(comparison: &Comparison) -> String {
    format!("With no passes, and what the passes leave, {}", basis(comparison))
}

pub fn render(title: &str, comparison: &Comparison, by: Option<By>, source: &Source) -> String {
    let mut sections = vec![heading(&printable(title))];
    sections.extend(grids(comparison).iter().map(|grid| render_grid(comparison, grid)));
    if comparison.contrasts().next().is_some() {
        sections.extend([render_achievements(comparison), render_headlines(comparison)]);
    }
    sections.extend(tallies(comparison).iter().map(render_tally));
    sections.extend(by.map(|by| render_breakdown(comparison, by, source)));
    sections.join("\n")
}

fn render_grid(comparison: &Comparison, grid: &Grid) -> String {
    // A name of one line sits on the rule, like the last line of the others.
    let low = |name: &str| if name.contains('\n') { name.into() } else { format!("\n{name}") };
    let names = grid.columns.iter().map(|column| figure(low(column.name)));
    let mut table = Table::new([Cell::new(low("pass"))].into_iter().chain(names));
    for (index, row) in comparison.rows.iter().enumerate() {
        let cells = grid.columns.iter().map(|column| match figure(&column.cells[index]) {
            cell if column.changed[index] => cell,
            cell => cell.add_attribute(Attribute::Dim),
        });
        table.push([Cell::new(row.step.label())].into_iter().chain(cells));
    }
    heading(grid.title) + &table.render()
}

fn render_achievements(comparison: &Comparison) -> String {
    let mut table = Table::headless();
    for contrast in comparison.contrasts() {
        table.push([contrast.pass.name(), &achievement(comparison, contrast)]);
    }
    heading(&achievements_title(comparison)) + &table.render()
}

fn render_headlines(comparison: &Comparison) -> String {
    let mut table = Table::headless();
    for headline in changes::headlines(comparison) {
        let values = headline.values(comparison);
        let (before, after) = (values[0], values[comparison.full_row()]);
        table.push([
            Cell::new(headline.name),
            figure((headline.show)(before)),
            Cell::new("->"),
            figure((headline.show)(after)),
            figure(relative(before, after)),
        ]);
    }
    heading(&format!("Together, {}", basis(comparison))) + &table.render()
}

fn render_breakdown(comparison: &Comparison, by: By, source: &Source) -> String {
    let mut lines = breakdown(comparison, by, usize::MAX, source).into_iter().map(
        |[name, counts @ .., passes]| {
            [Cell::new(name)].into_iter().chain(counts.map(figure)).chain([Cell::new(passes)])
        },
    );
    let mut table = Table::new(lines.next().into_iter().flatten());
    lines.for_each(|line| table.push(line));
    heading(&breakdown_title(comparison)) + &table.render()
}
