//! The source, with a column for each row of the comparison.

use maud::{Markup, html};
use unbar::report::{Counts, Explanation, Outcome, Subject};

use super::Page;
use super::excerpts::{Excerpts, FileExcerpt};
use crate::compare::rows::{Comparison, Figures};
use crate::sites::{self, checks};
use crate::source::Line;
use crate::text;

/// Library code may be inlined in hundreds of places.
const MOST_COPIES: usize = 6;

pub fn render(page: &Page, excerpts: &Excerpts) -> Markup {
    let (comparison, omitted) = (page.comparison, excerpts.omitted());
    html! {
        (legend())
        @if omitted > 0 {
            p.note {
                "These are the costliest lines. Left out: " (text::amount(omitted as u64, "other"))
                " with stores or allocations, which explain and --by site list."
            }
        }
        table.listing {
            thead { tr {
                th colspan="2" {}
                @if comparison.ran() { th.runs { "ran" } }
                @for row in &comparison.rows { th { (row.step.label()) } }
            } }
            @for file in &excerpts.files { (rows(page, excerpts, file)) }
        }
    }
}

fn rows(page: &Page, excerpts: &Excerpts, file: &FileExcerpt) -> Markup {
    let marks = page.comparison.rows.len() + usize::from(page.comparison.ran());
    let code = |number: u32| file.text.as_ref()?.get((number as usize).checked_sub(1)?);
    html! {
        @if !page.source.is_ir() {
            tr.file { th colspan=(marks + 2) {
                (file.name)
                @if file.text.is_none() && !file.shown.contains(&0) {
                    " " span.note { "was not found: name its folder with --source-path" }
                }
            } }
        }
        @for &number in &file.shown {
            @let line = Line { file: file.name.clone(), number };
            @let follows_gap = file.shown.first() != Some(&number) && !file.shown.contains(&(number - 1));
            @let sites = excerpts.sites.get(&line).map_or(&[][..], Vec::as_slice);
            // A line of IR is its one instruction. One of Java has a row for each kind.
            @let is_inline = page.source.is_ir() && !sites.is_empty();
            @if !is_inline {
                tr.gap[follows_gap] id=[excerpts.anchor(&line)] {
                    td.line { @if number != 0 { (number) } }
                    td.code.hot[!sites.is_empty()] colspan=(marks + 1) { @if let Some(code) = code(number) { (code) } }
                }
            }
            @for alike in sites {
                @let words = code(number).filter(|_| is_inline).cloned().unwrap_or_else(|| subject(alike.subject));
                tr.site.part[!is_inline].gap[is_inline && follows_gap] id=[excerpts.anchor(&line).filter(|_| is_inline)] {
                    td.line { @if is_inline { (number) } }
                    td.code { (story(page, excerpts, &words, &alike.copies)) }
                    (fates(page.comparison, &alike.figures))
                }
            }
        }
    }
}

fn subject(subject: &Subject) -> String {
    match subject {
        Subject::Allocation { ty } => format!("new {ty}"),
        Subject::Store => "store".into(),
        _ => "a barrier for later stores".into(),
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

fn story(page: &Page, excerpts: &Excerpts, code: &str, copies: &[&Explanation]) -> Markup {
    let mut copies = copies.to_vec();
    copies.sort_by_key(|copy| sites::cost(&copy.in_code) == 0);
    let others = copies.len().saturating_sub(MOST_COPIES);
    html! {
        details {
            summary { (code) }
            @for copy in copies.iter().take(MOST_COPIES) {
                p { (sites::fate(copy)) @if let Some(calls) = page.source.inlining(&copy.inlined_at) { ", " (calls) } }
                ul {
                    @if let Some(reason) = copy.reason { li { b { "reason" } " " (reason.words()) } }
                    @if let Some(remedy) = &copy.remedy { li { b { "remedy" } " " (remedy) } }
                    @for decision in &copy.decisions {
                        li.changed[decision.changed] {
                            b { (decision.pass.name()) } " " (decision.text)
                            @for steps in decision.chain.chunk_by(|a, b| a.location == b.location) {
                                @let at = &steps[0].location;
                                @if let Some(link) = excerpts.link_to(at) {
                                    " " a href=(link) { "→" (page.source.line_of(at).number) }
                                }
                            }
                        }
                    }
                }
            }
            @if others > 0 { p.note { "And " (others) " more, which explain lists." } }
        }
    }
}

fn fates(comparison: &Comparison, figures: &[Figures]) -> Markup {
    let marks: Vec<_> = figures.iter().map(|figures| mark(&figures.in_code)).collect();
    let cost = |row: usize| figures[row].executed.as_ref().map(sites::cost);
    html! {
        @if let Some(executed) = figures[0].executed {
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
