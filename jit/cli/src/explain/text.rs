//! The report of `explain`, for people.

use std::io::{self, IsTerminal};

use comfy_table::{Cell, Color};
use unbar::Location;
use unbar::report::{Decision, Explanation, Outcome, Remainder, Subject, Summary};

use super::Report;
use crate::sites::{self, cost, fate};
use crate::source::Source;
use crate::text::{self, Table, amount, figure, heading, printable};

/// The summary's table shows no more lines of source than this. The JSON has the rest.
const MOST_LINES: usize = 10;

fn is_left(site: &Explanation) -> bool {
    cost(&site.in_code) > 0
}

pub fn render(title: &str, overview: &str, report: &Report, ran: bool, source: &Source) -> String {
    let (left, gone): (Vec<_>, Vec<_>) = report.sites.iter().partition(|site| is_left(site));
    let left_title = if ran { "What is left, most executed first" } else { "What is left" };
    let mut sections = vec![heading(&printable(title)) + overview];
    if report.summary.total.sites > 0 {
        sections.extend(summary(&report.summary, ran, source));
    }
    for (title, sites) in [(left_title, left), ("What the passes took away", gone)] {
        sections.extend((!sites.is_empty()).then(|| heading(&format!("== {title} =="))));
        sections.extend(sites.iter().map(|site| story(site, source)));
    }
    sections.extend((!report.loops.is_empty()).then(|| heading("== Loops ==")));
    sections.extend(report.loops.iter().map(|it| {
        let facts = Vec::from_iter(source.inlining(&it.inlined_at).map(|calls| ("copy", calls)));
        entry(&it.location, &facts, &it.decisions, source)
    }));
    if report.omitted_sites + report.omitted_loops > 0 {
        let (sites, loops) = (
            amount(report.omitted_sites as u64, "site"),
            amount(report.omitted_loops as u64, "loop"),
        );
        sections.push(format!(
            "Left out: {sites} and {loops}. Ask for more with --top N, or --top all.\n"
        ));
    }
    sections.join("\n")
}

pub fn overview(sites: &[Explanation]) -> String {
    let allocates = |site: &&Explanation| matches!(site.subject, Subject::Allocation { .. });
    let (allocations, stores): (Vec<_>, Vec<_>) = sites.iter().partition(allocates);
    let left = |sites: &[&Explanation]| sites.iter().filter(|site| is_left(site)).count();
    format!(
        "Left on the heap: {} of {}. Left with a barrier: {} of {}.\n",
        left(&allocations),
        amount(allocations.len() as u64, "allocation"),
        left(&stores),
        amount(stores.len() as u64, "store"),
    )
}

fn summary(summary: &Summary, ran: bool, source: &Source) -> Vec<String> {
    let table = |what: &str, rows: Vec<(String, Remainder)>| {
        let names = if ran {
            &["barriers", "real work", "objects", "bytes"][..]
        } else {
            &["barriers", "objects"]
        };
        let mut table = Table::new(names.iter().map(figure).chain([Cell::new(what)])).unwrapped();
        for (words, left) in rows {
            let [barriers, work, objects] =
                [left.barriers, left.barrier_work, left.heap_allocations].map(text::count);
            let cells = if ran {
                vec![barriers, work, objects, text::bytes(left.heap_bytes)]
            } else {
                vec![barriers, objects]
            };
            table.push(cells.into_iter().map(figure).chain([Cell::new(printable(&words))]));
        }
        table.render()
    };
    let reasons = summary.by_reason.iter().map(|it| (it.reason.words().into(), it.left));
    let total = (format!("all, at {}", amount(summary.total.sites, "site")), summary.total);
    let lines =
        summary.by_line.iter().take(MOST_LINES).map(|it| (source.place(&it.location), it.left));

    let basis = if ran { "as executed" } else { "in the code" };
    vec![
        heading(&format!("== Barriers and heap objects that remain, {basis} ==")),
        table("reason", reasons.chain([total]).collect()),
        table("line", lines.collect()),
    ]
}

fn story(site: &Explanation, source: &Source) -> String {
    let exits = site.barrier_exits.iter().flat_map(sites::exits);
    let exits: Vec<_> =
        exits.map(|(name, count)| format!("{name} {}", text::count(count))).collect();
    // A line of IR is one instruction, but a line of Java may have several.
    let subject = match &site.subject {
        _ if source.is_ir() => None,
        Subject::Allocation { ty } => Some(format!("new {ty}")),
        _ => None,
    };
    let facts = [
        ("makes", subject),
        ("outcome", Some(fate(site))),
        ("copy", source.inlining(&site.inlined_at)),
        ("run", execution(site)),
        ("exits", (!exits.is_empty()).then(|| exits.join(", "))),
        ("reason", site.reason.map(|reason| reason.words().into())),
        ("remedy", site.remedy.clone()),
    ];
    let facts: Vec<_> =
        facts.into_iter().filter_map(|(label, words)| Some((label, words?))).collect();
    entry(&site.location, &facts, &site.decisions, source)
}

fn entry(
    location: &Location,
    facts: &[(&str, String)],
    decisions: &[Decision],
    source: &Source,
) -> String {
    let table = Table::headless().indented();
    // In a file or a pipe, `grep` should find each decision whole.
    let mut table = if io::stdout().is_terminal() { table } else { table.unwrapped() };
    let mut say = |label: Cell, words: &str| table.push([label, Cell::new(printable(words))]);
    let label = |label: &str| Cell::new(format!("{label:12}"));
    facts.iter().for_each(|(name, words)| say(label(name), words));
    for decision in decisions {
        let colour = if decision.changed { Color::DarkGreen } else { Color::DarkYellow };
        say(label(decision.pass.name()).fg(colour), &decision.text);
    }
    heading(&printable(&source.quote(location))) + &table.render()
}

fn execution(site: &Explanation) -> Option<String> {
    let (counts, work) = site.executed.zip(site.barrier_work)?;
    let times = |count| amount(count, "time");
    Some(match site.outcome {
        Outcome::Heap | Outcome::Folded => {
            format!("{}, for {}", times(counts.heap_allocations), text::bytes(counts.heap_bytes))
        }
        Outcome::Stack => times(counts.stack_allocations),
        Outcome::Elided => times(counts.stores),
        Outcome::Barrier => {
            let (ran, share) = (times(counts.barriers), text::percent(work, counts.barriers));
            let mut words = format!("{ran}; it had real work {} ({share})", times(work));
            if counts.stack_hits > 0 {
                words += &format!(", and found a stack object {}", times(counts.stack_hits));
            }
            words
        }
        _ => return None,
    })
}
