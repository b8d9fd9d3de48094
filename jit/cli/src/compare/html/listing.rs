//! The source, with a column for each row of the comparison.

use maud::{Markup, html};
use unbar::report::{Counts, Explanation, Outcome};

use super::Page;
use crate::compare::rows::{Comparison, Place};
use crate::sites::{self, checks};
use crate::text;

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
            span { (badge("plain")) " a store with no checks" } " "
            span { (badge("folded")) " shares a limit check" } " "
            span { (badge("mixed")) " heap or stack, by copy" } " "
            span { (badge("gone")) " no code is left" }
            br;
            "A shaded cell is where a pass made a difference, and × is how often the barrier or "
            "heap allocation then ran. Click a line to see why."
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
                p { (sites::fate(copy)) @if let Some(calls) = sites::inlining(&copy.inlined_at) { ", " (calls) } }
                ul {
                    @for decision in &copy.decisions {
                        li.changed[decision.changed] {
                            b { (decision.pass.name()) } " " (decision.text)
                            @for steps in decision.chain.chunk_by(|a, b| a.location == b.location) {
                                @let line = steps[0].location.line;
                                " " a href={ "#L" (line) } { "→" (line) }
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
    let cost = |row: usize| place.figures[row].executed.as_ref().map(sites::cost);
    html! {
        @if let Some(executed) = place.figures[0].executed {
            td.runs { (text::count(executed.stores + executed.heap_allocations)) }
        }
        @for (row, mark) in marks.iter().enumerate() {
            @let reference = comparison.reference_row(row);
            @let new_cost = cost(row).filter(|&now| now > 0 && Some(now) != cost(reference));
            @let changed = new_cost.is_some() || mark.0 != marks[reference].0;
            td.fate.changed[changed].same[row > 0 && !changed] {
                (mark)
                @if let Some(times) = new_cost { div.note { "×" (text::count(times)) } }
            }
        }
    }
}

fn badge(name: &str) -> Markup {
    html! { b class={ "badge " (name) } { (name) } }
}

/// What is left of one site, over all its copies.
fn mark(counts: &Counts) -> Markup {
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
