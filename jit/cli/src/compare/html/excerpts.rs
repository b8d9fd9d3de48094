//! Chooses the lines of source that the page shows: all of a short text, and else those around what costs most.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use unbar::Location;
use unbar::report::{Explanation, Subject};

use super::Page;
use crate::compare::rows::Figures;
use crate::sites::cost;
use crate::source::{Line, Lines, Source};

/// A longer text of IR is shown in excerpts, as Java always is.
const LONGEST_WHOLE: usize = 2000;
const MOST_CHOSEN: usize = 200;
/// So many lines are shown on each side of a chosen one.
const CONTEXT: u32 = 3;

/// The instructions of one line that are alike, such as all its stores.
pub struct AlikeSites<'p> {
    pub subject: &'p Subject,
    /// Their sum in each row.
    pub figures: Vec<Figures>,
    pub copies: Vec<&'p Explanation>,
}

pub struct FileExcerpt {
    pub name: String,
    /// `None` if it was not found.
    pub text: Option<Lines>,
    pub shown: BTreeSet<u32>,
}

pub struct Excerpts<'p> {
    source: &'p Source,
    /// The file with the costliest line comes first.
    pub files: Vec<FileExcerpt>,
    pub sites: BTreeMap<Line, Vec<AlikeSites<'p>>>,
}

impl<'p> Excerpts<'p> {
    pub fn of(page: &'p Page) -> Self {
        let (source, sites) = (&page.source, sites_by_line(page));
        let whole = source.lines("").filter(|text| text.len() <= LONGEST_WHOLE);
        let files = match whole {
            Some(text) => vec![FileExcerpt {
                name: String::new(),
                shown: (1..=text.len() as u32).collect(),
                text: Some(text),
            }],
            None => around_costliest(page, &sites),
        };
        Self { source, files, sites }
    }

    /// How many lines that store or allocate are not shown.
    pub fn omitted(&self) -> usize {
        self.sites.keys().filter(|line| self.anchor(line).is_none()).count()
    }

    /// `None` unless the line is shown.
    pub fn anchor(&self, Line { file, number }: &Line) -> Option<String> {
        let index =
            self.files.iter().position(|it| it.name == *file && it.shown.contains(number))?;
        Some(if self.source.is_ir() { format!("L{number}") } else { format!("F{index}L{number}") })
    }

    pub fn link_to(&self, location: &Location) -> Option<String> {
        self.anchor(&self.source.line_of(location)).map(|anchor| format!("#{anchor}"))
    }
}

fn sites_by_line<'p>(page: &'p Page) -> BTreeMap<Line, Vec<AlikeSites<'p>>> {
    let mut lines = BTreeMap::<Line, Vec<AlikeSites>>::new();
    for (&number, place) in &page.comparison.sites {
        let Some(location) = &place.site else { continue };
        // The explanations are sorted by line.
        let before = |line| page.explanations.partition_point(|each| each.location.line < line);
        let copies = &page.explanations[before(number)..before(number + 1)];
        let subject = copies.first().map_or(&Subject::Barrier, |copy| &copy.subject);
        let line = lines.entry(page.source.line_of(location)).or_default();
        let Some(alike) = line.iter_mut().find(|sites| sites.subject == subject) else {
            line.push(AlikeSites {
                subject,
                figures: place.figures.clone(),
                copies: copies.iter().collect(),
            });
            continue;
        };
        alike.copies.extend(copies);
        for (sum, more) in alike.figures.iter_mut().zip(&place.figures) {
            sum.in_code += more.in_code;
            sum.executed.iter_mut().zip(more.executed).for_each(|(sum, more)| *sum += more);
        }
    }
    lines
}

/// Half are chosen by what is left of them, and the rest by what they cost with no passes.
fn around_costliest(page: &Page, sites: &BTreeMap<Line, Vec<AlikeSites>>) -> Vec<FileExcerpt> {
    let ranked = |row: usize| {
        let total = |all: &[AlikeSites]| {
            all.iter().map(|it| cost(it.figures[row].executed_or_static())).sum::<u64>()
        };
        let mut lines: Vec<_> = sites.iter().map(|(line, all)| (total(all), line)).collect();
        lines.sort_by_key(|&(cost, _)| Reverse(cost));
        lines.into_iter().filter(|&(cost, _)| cost > 0).map(|(_, line)| line).take(MOST_CHOSEN / 2)
    };
    let mut files = Vec::<FileExcerpt>::new();
    for Line { file: name, number } in ranked(page.comparison.full_row()).chain(ranked(0)) {
        let file = match files.iter().position(|file| file.name == *name) {
            Some(known) => &mut files[known],
            None => files.push_mut(FileExcerpt {
                name: name.clone(),
                text: page.source.lines(name),
                shown: BTreeSet::new(),
            }),
        };
        let last = file.text.as_ref().map_or(0, |text| text.len() as u32);
        file.shown.insert(*number);
        file.shown.extend(number.saturating_sub(CONTEXT).max(1)..=last.min(number + CONTEXT));
    }
    files
}
