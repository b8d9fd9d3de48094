//! A snapshot, and how it has changed, as text and as JSON.

use clap::ValueEnum;
use comfy_table::Cell;
use serde::Serialize;
use unbar::memory::{Category, Detail, Diff, Frame, MappedRange, Process, Site, Snapshot, Usage};

use crate::text::{self, Table, figure};

const PRELOAD_HINT: &str = "\
What C code allocates is not tracked. To count it under Other, build the preload library in Unbar's
source with `cargo build --release -p unbar-preload`, and run with
LD_PRELOAD=target/release/libunbar_preload.so.
";

#[derive(Clone, Copy, Default, ValueEnum)]
#[value(rename_all = "UPPER")]
pub enum Scale {
    B,
    #[default]
    Kb,
    Mb,
    Gb,
}

impl Scale {
    /// Rounded to the nearest unit, but never to nothing.
    pub fn show(self, bytes: u64) -> String {
        let (unit, name) = match self {
            Self::B => (1, "B"),
            Self::Kb => (1 << 10, "KB"),
            Self::Mb => (1 << 20, "MB"),
            Self::Gb => (1 << 30, "GB"),
        };
        match (bytes + unit / 2) / unit {
            0 if bytes != 0 => format!("<1{name}"),
            units => format!("{units}{name}"),
        }
    }
}

/// An amount, or a change in one, which is shown with its sign.
trait Quantity: Copy {
    fn sign_and_size(self) -> (&'static str, u64);

    fn bytes(self, scale: Scale) -> String {
        let (sign, size) = self.sign_and_size();
        format!("{sign}{}", scale.show(size))
    }

    fn count(self) -> String {
        let (sign, size) = self.sign_and_size();
        format!("{sign}{size}")
    }
}

impl Quantity for u64 {
    fn sign_and_size(self) -> (&'static str, u64) {
        ("", self)
    }
}

impl Quantity for i64 {
    fn sign_and_size(self) -> (&'static str, u64) {
        let sign = match self {
            ..0 => "-",
            0 => "",
            1.. => "+",
        };
        (sign, self.unsigned_abs())
    }
}

#[derive(Serialize)]
pub struct Report<'a> {
    #[serde(flatten)]
    pub snapshot: &'a Snapshot,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<Diff>,
}

impl Report<'_> {
    pub fn render(&self, scale: Scale) -> String {
        let mut sections = summary(self.snapshot, scale);
        match (&self.diff, &self.snapshot.detail) {
            (Some(diff), _) => sections.extend(changes(diff, scale)),
            (None, Some(detail)) => sections.extend(details(detail, scale)),
            (None, None) => {}
        }
        sections.extend((!self.snapshot.preloaded).then(|| PRELOAD_HINT.into()));
        sections.join("\n")
    }
}

fn summary(snapshot: &Snapshot, scale: Scale) -> Vec<String> {
    let mut table = usage_table(Some("peak\ncommitted"));
    table.push(usage_row("Total", snapshot.total, scale));
    for (category, account) in &snapshot.categories {
        let mut row = usage_row(category.name(), account.usage, scale);
        row.push(figure(scale.show(account.peak)));
        table.push(row);
    }
    let stacks = snapshot.account(Category::Thread).usage;
    let (reserved, committed) =
        (scale.show(stacks.mmap_reserved), scale.show(stacks.mmap_committed));
    vec![
        text::heading("Native memory") + &table.render(),
        process(snapshot.process, scale)
            + &format!("Stacks: {reserved} reserved, {committed} committed\n"),
    ]
}

fn changes(diff: &Diff, scale: Scale) -> Vec<String> {
    let mut table = usage_table(None);
    table.push(usage_row("Total", diff.total, scale));
    for (category, &usage) in &diff.categories {
        table.push(usage_row(category.name(), usage, scale));
    }
    let ranges = diff.ranges.iter().map(|change| {
        range_entry(&change.range, change.reserved.bytes(scale), change.committed.bytes(scale))
    });
    let mut sections = vec![
        text::heading("Change since the baseline") + &table.render(),
        process(diff.process, scale),
    ];
    sections.extend(section("Change in malloc by call site", sites(&diff.sites, scale)));
    sections.extend(section("Change in the virtual memory map", ranges));
    sections
}

fn details(detail: &Detail, scale: Scale) -> impl Iterator<Item = String> {
    let ranges = detail.ranges.iter().map(|range| {
        let parts = range.committed_ranges.iter().map(|part| {
            let size = scale.show(part.end - part.start);
            format!("    committed {:#x}-{:#x} {size}\n", part.start, part.end)
        });
        range_entry(range, scale.show(range.reserved), scale.show(range.committed))
            + &parts.collect::<String>()
    });
    let sites = section("Malloc by call site", sites(&detail.sites, scale));
    sites.into_iter().chain(section("Virtual memory map", ranges))
}

/// `None` if there are no entries.
fn section(title: &str, entries: impl Iterator<Item = String>) -> Option<String> {
    let entries: String = entries.collect();
    (!entries.is_empty()).then(|| text::heading(title) + &entries)
}

fn usage_table(last_column: Option<&str>) -> Table {
    let columns = [
        "\nreserved",
        "\ncommitted",
        "malloc\nbytes",
        "malloc\ncount",
        "mmap\nreserved",
        "mmap\ncommitted",
    ];
    let mut header = vec![Cell::new("\ncategory")];
    header.extend(columns.into_iter().chain(last_column).map(figure));
    Table::new(header).unwrapped()
}

fn usage_row(name: &str, usage: Usage<impl Quantity>, scale: Scale) -> Vec<Cell> {
    vec![
        Cell::new(name),
        figure(usage.reserved.bytes(scale)),
        figure(usage.committed.bytes(scale)),
        figure(usage.malloc_bytes.bytes(scale)),
        figure(usage.malloc_count.count()),
        figure(usage.mmap_reserved.bytes(scale)),
        figure(usage.mmap_committed.bytes(scale)),
    ]
}

fn process(process: Process<impl Quantity>, scale: Scale) -> String {
    format!(
        "Resident: {}, of which untracked: {}\n\
         Resident without mapped files: {}, of which untracked: {}\n\
         Classes: {}, array classes: {}, threads: {}\n",
        process.resident.bytes(scale),
        process.untracked.bytes(scale),
        process.resident_anonymous.bytes(scale),
        process.untracked_anonymous.bytes(scale),
        process.classes.count(),
        process.array_classes.count(),
        process.threads.count(),
    )
}

fn sites(sites: &[Site<impl Quantity>], scale: Scale) -> impl Iterator<Item = String> {
    sites.iter().map(move |site| {
        let (bytes, count) = (site.malloc_bytes.bytes(scale), site.malloc_count.count());
        format!("{}: malloc {bytes}, count {count}\n{}", site.category, stack(&site.stack))
    })
}

fn range_entry(range: &MappedRange, reserved: String, committed: String) -> String {
    let MappedRange { start, category, purpose, .. } = range;
    let (end, stack) = (start + range.reserved, stack(&range.stack));
    format!(
        "{start:#x}-{end:#x} {category}, {purpose}: reserved {reserved}, committed {committed}\n\
         {stack}"
    )
}

fn stack(frames: &[Frame]) -> String {
    frames.iter().map(|frame| format!("    at {}\n", text::printable(&frame.to_string()))).collect()
}

#[test]
fn rounding_never_hides_memory() {
    let shown = [0, 1, 1 << 19, 3 << 20].map(|bytes| Scale::Mb.show(bytes));
    assert_eq!(shown, ["0MB", "<1MB", "1MB", "3MB"]);
    assert_eq!([-2048_i64, 0, 2048].map(|change| change.bytes(Scale::Kb)), ["-2KB", "0KB", "+2KB"]);
}
