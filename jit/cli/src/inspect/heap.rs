//! A census of the heap, and how it has changed, as text and as JSON.

use comfy_table::Cell;
use serde::Serialize;
use unbar::report::{CensusDiff, HeapCensus, HeapRoot, LiveType, RootPath};

use crate::sites::Language;
use crate::text::{self, Table, amount, figure, heading, printable};

/// How many types the text shows. The JSON has all.
struct Extent {
    listed: usize,
    with_paths: usize,
}

const USUAL: Extent = Extent { listed: 20, with_paths: 5 };
const ON_EXHAUSTION: Extent = Extent { listed: 8, with_paths: 3 };

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub census: HeapCensus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<CensusDiff>,
}

impl Report {
    pub fn render(&self) -> String {
        match &self.diff {
            None => render_census("Alive", &self.census, USUAL),
            Some(diff) => render_diff(&self.census, diff),
        }
    }
}

pub fn render_exhaustion(census: &HeapCensus) -> String {
    render_census("Alive when memory ran out", census, ON_EXHAUSTION)
}

fn total(title: &str, census: &HeapCensus) -> String {
    format!("{title}: {} in {}", text::bytes(census.bytes), amount(census.objects, "object"))
}

fn render_census(title: &str, census: &HeapCensus, extent: Extent) -> String {
    let rows = census.types.iter().map(|it| {
        (
            [text::count(it.objects), text::bytes(it.bytes), text::percent(it.bytes, census.bytes)],
            &*it.ty,
        )
    });
    heading(&total(title, census))
        + &table("share", rows.collect(), extent.listed)
        + &paths(census.types.iter().take(extent.with_paths))
}

fn render_diff(census: &HeapCensus, diff: &CensusDiff) -> String {
    let live = |ty: &str| census.types.iter().find(|it| it.ty == ty);
    let signed = |change: i64, show: fn(u64) -> String| {
        format!("{}{}", if change < 0 { "-" } else { "+" }, show(change.unsigned_abs()))
    };
    let mut changes: Vec<_> = diff.types.iter().collect();
    changes.sort_by_key(|it| std::cmp::Reverse(it.bytes.unsigned_abs()));
    let rows = changes.iter().map(|it| {
        let now = text::bytes(live(&it.ty).map_or(0, |live| live.bytes));
        ([signed(it.objects, text::count), signed(it.bytes, text::bytes), now], &*it.ty)
    });
    let grown = diff.types.iter().filter(|it| it.bytes > 0).filter_map(|it| live(&it.ty));
    let title = format!(
        "{}, {} since the baseline",
        total("Alive", census),
        signed(diff.bytes, text::bytes)
    );
    heading(&title)
        + &table("now", rows.collect(), USUAL.listed)
        + &paths(grown.take(USUAL.with_paths))
}

fn table(third: &str, rows: Vec<([String; 3], &str)>, most: usize) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut table =
        Table::new(["objects", "bytes", third].map(figure).into_iter().chain([Cell::new("type")]))
            .unwrapped();
    for (figures, ty) in rows.iter().take(most) {
        table.push(figures.iter().map(figure).chain([Cell::new(printable(ty))]));
    }
    let rest = rows.len().checked_sub(most).filter(|&rest| rest > 0);
    table.render()
        + &rest
            .map_or_else(String::new, |rest| format!("and {}\n", amount(rest as u64, "more type")))
}

fn paths<'a>(types: impl Iterator<Item = &'a LiveType>) -> String {
    let path = |live: &LiveType| {
        let share = text::percent(live.path.bytes, live.bytes);
        let hops: String =
            hops(&live.path).iter().map(|hop| format!("  {}\n", printable(hop))).collect();
        format!("\n{}{hops}", heading(&format!("{share} of {} is held by", printable(&live.ty))))
    };
    types.map(path).collect()
}

/// The root, and then each field on the way.
fn hops(path: &RootPath) -> Vec<String> {
    let mut hops = vec![match &path.root {
        HeapRoot::Static { name: Some(name) } => format!("the static @{name}"),
        HeapRoot::Static { name: None } => "a static".into(),
        HeapRoot::Frame { thread, call } => {
            let function =
                call.as_ref().map_or("a function".into(), |at| Language::shown_by([at]).place(at));
            format!("a variable of {function}, in thread {thread}")
        }
        HeapRoot::Lock { thread } => format!("a lock that thread {thread} holds"),
        HeapRoot::RunningFiber => "a running fiber".into(),
        _ => "a handle".into(),
    }];
    for step in &path.steps {
        hops.extend(step.follows_gap.then(|| "-> ...".into()));
        hops.extend(step.from.as_ref().zip(step.field.as_ref()).map(
            |(from, field)| match &**field {
                "[]" => format!("-> an element of {from}"),
                _ => format!("-> {from}.{field}"),
            },
        ));
    }
    hops
}
