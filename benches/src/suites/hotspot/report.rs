//! The tables and charts of the suite.

use std::iter;

use super::comparison::Comparison;
use super::jdk::Collector;
use crate::chart::Chart;
use crate::harness::{Samples, geometric_mean};
use crate::table::{Cell, Table, Unit};

#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Warm,
    WholeProcess,
    PeakMemory,
    Pause,
}

impl Column {
    const ALL: [Self; 4] = [Self::Warm, Self::WholeProcess, Self::PeakMemory, Self::Pause];

    pub fn name(self) -> &'static str {
        match self {
            Self::Warm => "warm",
            Self::WholeProcess => "whole process",
            Self::PeakMemory => "peak memory",
            Self::Pause => "p99 pause",
        }
    }
}

/// All that was measured of one program.
pub struct Outcome {
    pub name: String,
    pub figures: Vec<(Column, Comparison)>,
}

impl Outcome {
    pub fn ratio(&self, column: Column) -> Option<Samples> {
        self.figures.iter().find(|(it, _)| *it == column)?.1.ratio()
    }

    /// Prints the ratios at once, since the whole suite takes many minutes.
    pub fn announce(&self) {
        let ratios = self.figures.iter().filter_map(|(column, comparison)| {
            Some(format!("{} {}", column.name(), Cell::measured(&comparison.ratio()?, Unit::Ratio)))
        });
        eprintln!("{}: {}", self.name, ratios.collect::<Vec<_>>().join(", "));
    }
}

pub fn mean(outcomes: &[Outcome], column: Column) -> Option<Samples> {
    geometric_mean(&outcomes.iter().filter_map(|it| it.ratio(column)).collect::<Vec<_>>())
}

pub fn worst(outcomes: &[Outcome], column: Column) -> Option<Samples> {
    let ratios = outcomes.iter().filter_map(|outcome| outcome.ratio(column));
    ratios.max_by(|a, b| a.summary().median.total_cmp(&b.summary().median))
}

/// Marks a goal, unless nothing was measured for it.
pub fn judge(table: &mut Table, what: &str, ratio: Option<Samples>, most: f64) {
    if let Some(ratio) = ratio {
        table.goal(format_args!("{what} at most {most}×"), ratio.summary().median <= most);
    }
}

/// A row for each program and one for their mean, as a table and its chart.
pub fn ratios(id: &str, title: &str, outcomes: &[Outcome]) -> Table {
    let measured = |&column: &Column| outcomes.iter().any(|it| it.ratio(column).is_some());
    let columns: Vec<_> = Column::ALL.into_iter().filter(measured).collect();
    let row = |ratio: &dyn Fn(Column) -> _| columns.iter().map(|&it| ratio(it)).collect::<Vec<_>>();
    let programs = outcomes.iter().map(|it| (it.name.as_str(), row(&|column| it.ratio(column))));
    let rows: Vec<_> =
        programs.chain([("geometric mean", row(&|it| mean(outcomes, it)))]).collect();

    let panels: Vec<_> = columns.iter().map(|column| column.name()).collect();
    let mut table = Table::new(id, title, &[&["program"], &panels[..]].concat());
    for (index, (name, ratios)) in rows.iter().enumerate() {
        let emphasis = if index == outcomes.len() { "**" } else { "" };
        table.row(format_args!("{emphasis}{name}{emphasis}"), ratios.iter().map(ratio_cell));
    }
    let summaries = |ratios: &[Option<Samples>]| {
        ratios.iter().map(|ratio| ratio.as_ref().map(Samples::summary)).collect()
    };
    let rows = rows.iter().map(|(name, ratios)| (*name, summaries(ratios))).collect();
    table.chart = Some(Chart { title, panels, rows }.svg());
    table
}

/// The figures behind the ratios.
pub fn figures(id: &str, title: &str, outcomes: &[Outcome]) -> Table {
    let trials = Collector::CANDIDATES.map(|collector| format!("trial: {collector}"));
    let columns = ["program", "measure", "Unbar", "HotSpot", "collector"].into_iter();
    let columns: Vec<_> = columns.chain(trials.iter().map(String::as_str)).collect();
    let mut table = Table::new(id, title, &columns);
    for outcome in outcomes {
        for (column, comparison) in &outcome.figures {
            let trials = Collector::CANDIDATES.map(|collector| {
                let figure = comparison.trials.of(collector).filter(|&figure| figure > 0.0);
                figure.map_or_else(Cell::default, |figure| Cell::single(figure, comparison.unit))
            });
            table.row(&outcome.name, sides(*column, comparison).chain(trials));
        }
    }
    table
}

/// Figures and ratios together.
pub fn with_ratios(id: &str, title: &str, outcomes: &[Outcome]) -> Table {
    let columns = ["program", "measure", "Unbar", "HotSpot", "collector", "ratio"];
    let mut table = Table::new(id, title, &columns);
    for Outcome { name, figures } in outcomes {
        for (column, comparison) in figures {
            table.row(name, sides(*column, comparison).chain([ratio_cell(&comparison.ratio())]));
        }
    }
    table
}

fn sides(column: Column, comparison: &Comparison) -> impl Iterator<Item = Cell> {
    let figures = [&comparison.unbar, &comparison.hotspot].map(|side| {
        if side.summary().max > 0.0 {
            Cell::measured(side, comparison.unit)
        } else {
            Cell::text("none")
        }
    });
    iter::once(Cell::text(column.name())).chain(figures).chain([Cell::text(comparison.collector)])
}

fn ratio_cell(ratio: &Option<Samples>) -> Cell {
    ratio.as_ref().map_or_else(Cell::default, |ratio| Cell::measured(ratio, Unit::Ratio))
}
