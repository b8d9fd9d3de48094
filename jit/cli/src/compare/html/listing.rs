//! The source, with a column for each row of the comparison.

use maud::{Markup, html};
use unbar::report::{Counts, Explanation, Outcome};

use super::Page;
use crate::compare::rows::{Comparison, Place};
use crate::explain;
use crate::text;

/// Each check's letter, name and count.
fn checks(counts: &Counts) -> [(char, &'static str, u64); 5] {
    [
        ('T', "null_target", counts.null_target),
        ('V', "null_value", counts.null_value),
        ('H', "heap", counts.heap),
        ('G', "generational", counts.generational),
        ('C', "concurrent", counts.concurrent),
    ]
}

pub fn render(page: &Page) -> Markup {
    let comparison = page.comparison;
    let marks = comparison.rows.len() + usize::from(comparison.ran());
    html! {
        (legend())
        table.listing {
            thead { tr {
                th colspan="2" {}
                @if comparison.ran() { th.runs { "ran" } }
                @for row in &comparison.rows { th { (row.step.label()) } }
            } }
            @for (number, code) in page.source.lines() {
                @if let Some(place) = comparison.sites.get(&number) {
                    tr.site id={ "L" (number) } {
                        td.line { (number) }
                        td.code { (story(code, at_line(&page.explanations, number))) }
                        (fates(comparison, place))
                    }
                } @else {
                    tr id={ "L" (number) } {
                        td.line { (number) }
                        td.code colspan=(marks + 1) { (code) }
                    }
                }
            }
        }
    }
}

fn legend() -> Markup {
    html! {
        p.legend {
            "Checks that a store keeps: "
            @for (letter, name, _) in checks(&Counts::default()) {
                span { b.check { (letter) } " " (name) } " "
            }
            span { b.check.partly { "G" } " only in some inlined copies" }
            br;
            "A shaded cell is where a pass made a difference. Click a line to see why."
        }
    }
}

/// They are sorted by line.
fn at_line(explanations: &[Explanation], line: u32) -> &[Explanation] {
    let before = |line| explanations.partition_point(|each| each.location.line < line);
    &explanations[before(line)..before(line + 1)]
}

fn story(code: &str, copies: &[Explanation]) -> Markup {
    html! {
        details {
            summary { (code) }
            @for copy in copies {
                p { (explain::fate(copy)) @if let Some(calls) = explain::inlining(copy) { ", " (calls) } }
                ul {
                    @for decision in &copy.decisions {
                        li.changed[decision.changed] {
                            b { (decision.pass.name()) } " " (decision.text)
                            @for step in &decision.chain {
                                " " a href={ "#L" (step.location.line) } { "→" (step.location.line) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn fates(comparison: &Comparison, place: &Place) -> Markup {
    let marks: Vec<_> = place.figures.iter().map(|figures| mark(&figures.in_code)).collect();
    html! {
        @if let Some(executed) = place.figures[0].executed {
            td.runs { (text::count(executed.stores + executed.heap_allocations)) }
        }
        @for (row, mark) in marks.iter().enumerate() {
            @let changed = mark.0 != marks[comparison.reference_row(row)].0;
            td.fate.changed[changed].same[row > 0 && !changed] { (mark) }
        }
    }
}

/// What is left of one site, over all its copies.
fn mark(counts: &Counts) -> Markup {
    let badge = |name: &str| html! { b class={ "badge " (name) } { (name) } };
    match Outcome::of(counts) {
        Outcome::Heap | Outcome::Folded if counts.stack_allocations > 0 => badge("mixed"),
        Outcome::Heap => badge("heap"),
        Outcome::Folded => badge("folded"),
        Outcome::Stack => badge("stack"),
        Outcome::Removed => badge("gone"),
        Outcome::Elided if counts.null_target == 0 => badge("plain"),
        _ => html! {
            @for (letter, name, count) in checks(counts) {
                @if count == 0 {
                    b.check.off { "·" }
                } @else {
                    b.check.partly[count < counts.stores] title=(name) { (letter) }
                }
            }
        },
    }
}
