//! The rows of a comparison, and the figures for each.

use std::collections::BTreeMap;

use serde::Serialize;
use unbar::report::{BarrierExits, Counts};
use unbar::{Location, Pass, PassSet};

use super::By;
use crate::outcome::Ending;

/// How a row's passes differ from the others'.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    None,
    /// Every selected pass.
    All,
    /// The row before, and this pass.
    Add(Pass),
    /// Every selected pass but this.
    LeaveOut(Pass),
}

impl Step {
    /// What JSON and CSV call the row.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::All => "all",
            Self::Add(pass) | Self::LeaveOut(pass) => pass.name(),
        }
    }

    /// What tables and charts call the row.
    pub fn label(self) -> String {
        match self {
            Self::None | Self::All => self.name().into(),
            Self::Add(pass) => format!("+ {pass}"),
            Self::LeaveOut(pass) => format!("- {pass}"),
        }
    }

    pub fn leaves_out(self) -> bool {
        matches!(self, Self::LeaveOut(_))
    }
}

/// The rows to measure, with the passes of each.
pub fn steps(selected: PassSet, each: bool) -> Vec<(Step, PassSet)> {
    let mut steps = vec![(Step::None, PassSet::none())];
    if each {
        steps.push((Step::All, selected));
        steps.extend(selected.iter().map(|pass| (Step::LeaveOut(pass), selected.without(pass))));
    } else {
        let so_far = |last| selected.iter().filter(|&pass| pass <= last).collect();
        steps.extend(selected.iter().map(|pass| (Step::Add(pass), so_far(pass))));
    }
    steps
}

/// Those of the selected passes that do what production JITs do too: inline, and drop the barriers of
/// null stores and of stores into new objects.
pub fn baseline(selected: PassSet) -> PassSet {
    let is_usual = |pass: &Pass| matches!(pass, Pass::Inline | Pass::Nullness | Pass::Generational);
    selected.iter().filter(is_usual).collect()
}

/// The counts of one row, for the whole program or for one place.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Figures {
    #[serde(rename = "static")]
    pub in_code: Counts,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub executed: Option<Counts>,
}

impl Figures {
    /// What a summary goes by: the executed counts, if there was a run.
    pub fn executed_or_static(&self) -> &Counts {
        self.executed.as_ref().unwrap_or(&self.in_code)
    }
}

pub struct Row {
    pub step: Step,
    pub passes: PassSet,
    /// `None` if the program was not run.
    pub ending: Option<Ending>,
    pub exits: Option<BarrierExits>,
}

/// The counts under the passes of [`baseline`], against which the selected ones are measured.
#[derive(Default)]
pub struct Baseline {
    pub passes: Vec<Pass>,
    pub total: Figures,
}

/// A function or an instruction, with its figures in each row.
pub struct Place {
    pub function: String,
    /// `None` for a whole function.
    pub site: Option<Location>,
    pub figures: Vec<Figures>,
}

#[derive(Default)]
pub struct Comparison {
    pub baseline: Baseline,
    pub rows: Vec<Row>,
    /// The whole program's figures in each row.
    pub totals: Vec<Figures>,
    /// The key is the function's name.
    pub functions: BTreeMap<String, Place>,
    /// The key is the site's line in the IR.
    pub sites: BTreeMap<u32, Place>,
    pub warnings: Vec<String>,
}

/// Two rows, by index, that differ in one pass alone.
#[derive(Clone, Copy)]
pub struct Contrast {
    pub pass: Pass,
    pub without: usize,
    pub with: usize,
}

impl Comparison {
    pub fn ran(&self) -> bool {
        self.rows[0].ending.is_some()
    }

    pub fn leaves_out(&self) -> bool {
        self.rows.iter().any(|row| row.step == Step::All)
    }

    /// The row that has every selected pass.
    pub fn full_row(&self) -> usize {
        self.rows.iter().position(|row| row.step == Step::All).unwrap_or(self.rows.len() - 1)
    }

    /// How the barriers that all the selected passes leave ended.
    pub fn exits(&self) -> Option<BarrierExits> {
        self.rows[self.full_row()].exits
    }

    /// The row that `row` is to be read against.
    pub fn reference_row(&self, row: usize) -> usize {
        if self.rows[row].step.leaves_out() { self.full_row() } else { row.saturating_sub(1) }
    }

    /// Gives a contrast for each selected pass.
    pub fn contrasts(&self) -> impl Iterator<Item = Contrast> {
        self.rows.iter().enumerate().filter_map(|(index, row)| {
            let other = self.reference_row(index);
            match row.step {
                Step::None | Step::All => None,
                Step::Add(pass) => Some(Contrast { pass, without: other, with: index }),
                Step::LeaveOut(pass) => Some(Contrast { pass, without: index, with: other }),
            }
        })
    }

    pub fn places(&self, by: By) -> Vec<&Place> {
        match by {
            By::Function => self.functions.values().collect(),
            By::Site => self.sites.values().collect(),
        }
    }
}
