//! The process's memory at one moment, as data.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::AddAssign;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};
use unbar_ledger::Ledger;

use super::allocator::ledger;
use super::kernel::{self, Status};
use super::regions::{self, RegionMap};
use super::symbols::Symbolizer;
use super::{Category, Level, class_count, is_preloaded, level, malloc, scope, sites};

/// The native memory of the whole process. Sizes are in bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// How much the process tracks.
    pub level: Level,
    /// Whether the preload library adds what C code allocates.
    pub preloaded: bool,
    /// The sum of the categories.
    pub total: Usage,
    /// What is not in any one category.
    #[serde(flatten)]
    pub process: Process,
    /// Categories that have never had any memory are left out.
    pub categories: BTreeMap<Category, Account>,
    /// Only [`Snapshot::take_detailed`] and [`Snapshot::with_detail`] fill it in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
}

/// An amount of memory, or with a signed `N`, a change in one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage<N = u64> {
    /// The sum of `malloc_bytes` and `mmap_reserved`.
    pub reserved: N,
    /// The sum of `malloc_bytes` and `mmap_committed`.
    pub committed: N,
    /// The sizes that were asked for.
    pub malloc_bytes: N,
    /// The number of live blocks.
    pub malloc_count: N,
    /// Address space.
    pub mmap_reserved: N,
    /// The part of that which is resident.
    pub mmap_committed: N,
}

/// One category's memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Account {
    /// What it has now.
    #[serde(flatten)]
    pub usage: Usage,
    /// The most that it has had committed.
    pub peak: u64,
}

/// Figures of the whole process, or with a signed `N`, the changes in them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Process<N = u64> {
    /// The resident size, according to the kernel.
    pub resident: N,
    /// By how much that exceeds the total committed.
    pub untracked: N,
    /// The resident size without mapped files, such as the executable.
    pub resident_anonymous: N,
    /// By how much that exceeds the total committed.
    pub untracked_anonymous: N,
    /// Operating system threads.
    pub threads: N,
    /// The classes of all compiled programs, without the array classes.
    pub classes: N,
    /// The array classes of all compiled programs.
    pub array_classes: N,
}

/// Who has the memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Detail {
    /// The sites that have live blocks, most bytes first.
    pub sites: Vec<Site>,
    /// The virtual memory map, lowest first.
    pub ranges: Vec<MappedRange>,
}

/// The live blocks from one call stack, or with a signed `N`, the change in them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Site<N = u64> {
    /// What they are charged to.
    pub category: Category,
    /// The calls, innermost first, without the allocator and the standard library.
    pub stack: Vec<Frame>,
    /// The sizes that were asked for.
    pub malloc_bytes: N,
    /// The number of blocks.
    pub malloc_count: N,
}

/// One call in a stack.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// Its name, or else a file and an offset.
    pub function: String,
    /// The source file, if there is debug information.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
}

/// A reserved range of addresses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MappedRange {
    /// Its first address.
    pub start: u64,
    /// Its size.
    pub reserved: u64,
    /// The sum of `committed_ranges`.
    pub committed: u64,
    /// What it is charged to.
    pub category: Category,
    /// What it is for, such as "the card table".
    pub purpose: String,
    /// Who reserved it.
    pub stack: Vec<Frame>,
    /// Its resident parts, lowest first.
    pub committed_ranges: Vec<CommittedRange>,
}

/// Consecutive resident pages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CommittedRange {
    /// The first address.
    pub start: u64,
    /// The address after the last.
    pub end: u64,
}

impl Snapshot {
    /// Measures each category, while other threads carry on. It is `None` if tracking is off.
    pub fn take() -> Option<Self> {
        let _scope = scope(Category::NativeMemoryTracking);
        let categories = accounts(ledger()?);
        let add = |sum: Usage, account: &Account| sum.combine(account.usage, |a, b| a + b);
        let total = categories.values().fold(Usage::default(), add);
        let Status { resident, resident_anonymous, threads } = Status::read();
        let process = Process {
            resident,
            untracked: resident.saturating_sub(total.committed),
            resident_anonymous,
            untracked_anonymous: resident_anonymous.saturating_sub(total.committed),
            threads,
            classes: class_count::classes(),
            array_classes: class_count::array_classes(),
        };
        let (level, preloaded) = (level(), is_preloaded());
        Some(Self { level, preloaded, total, process, categories, detail: None })
    }

    /// As [`Snapshot::take`], with the detail, for which it reads the executable's symbols. It is
    /// `None` below [`Level::Detail`].
    pub fn take_detailed() -> Option<Self> {
        Self::take()?.with_detail()
    }

    /// Adds the detail to a summary that was just taken. It is `None` below [`Level::Detail`].
    pub fn with_detail(self) -> Option<Self> {
        let _scope = scope(Category::NativeMemoryTracking);
        let summary = Some(self).filter(|summary| summary.level == Level::Detail)?;
        // Naming is slow, so all is measured before anything is named.
        let (ranges, sites) = (measure_ranges(), measure_sites());
        let mut symbols = Symbolizer::default();
        let mut name = |stack: &sites::CallStack| symbols.frames(stack);
        let ranges = ranges.into_iter().map(|(range, stack)| MappedRange {
            stack: stack.as_deref().map_or_else(Vec::new, &mut name),
            ..range
        });
        let ranges = ranges.collect();
        let sites = sites.into_iter().map(|(site, stack)| Site { stack: name(stack), ..site });
        Some(Self { detail: Some(Detail { sites: merge_sites(sites), ranges }), ..summary })
    }

    /// Adds [`Category::Allocator`], which is untracked otherwise. It is a step of its own because
    /// that memory does not go when its owner does, and so would look like a leak in a
    /// [`Diff`](super::Diff).
    #[must_use]
    pub fn with_allocator(mut self) -> Self {
        let _scope = scope(Category::NativeMemoryTracking);
        let (retained, peak) = malloc::retained(self.total.malloc_count);
        if retained == 0 || self.categories.contains_key(&Category::Allocator) {
            return self;
        }
        let usage = Usage {
            reserved: retained,
            committed: retained,
            mmap_reserved: retained,
            mmap_committed: retained,
            ..Usage::default()
        };
        self.categories.insert(Category::Allocator, Account { usage, peak });
        self.total = self.total.combine(usage, |a, b| a + b);
        for untracked in [&mut self.process.untracked, &mut self.process.untracked_anonymous] {
            *untracked = untracked.saturating_sub(retained);
        }
        self
    }

    /// One category's memory, which may be none.
    pub fn account(&self, category: Category) -> Account {
        self.categories.get(&category).copied().unwrap_or_default()
    }
}

impl Usage {
    pub(super) fn combine<N>(self, other: Self, with: impl Fn(u64, u64) -> N) -> Usage<N> {
        Usage {
            reserved: with(self.reserved, other.reserved),
            committed: with(self.committed, other.committed),
            malloc_bytes: with(self.malloc_bytes, other.malloc_bytes),
            malloc_count: with(self.malloc_count, other.malloc_count),
            mmap_reserved: with(self.mmap_reserved, other.mmap_reserved),
            mmap_committed: with(self.mmap_committed, other.mmap_committed),
        }
    }
}

fn accounts(ledger: &Ledger) -> BTreeMap<Category, Account> {
    let mut map = regions::map();
    map.measure(ledger);
    let all = Category::all().map(|category| (category, account(ledger, &mut map, category)));
    all.filter(|(_, account)| *account != Account::default()).collect()
}

fn account(ledger: &Ledger, map: &mut RegionMap, category: Category) -> Account {
    let (group, account) = (map.group(category), ledger.account(category));
    let (mmap_reserved, mmap_committed) = (group.reserved as u64, group.committed as u64);
    let committed = account.committed() as u64;
    let malloc_bytes = committed - mmap_committed;
    let usage = Usage {
        reserved: malloc_bytes + mmap_reserved,
        committed,
        malloc_bytes,
        malloc_count: account.blocks() as u64,
        mmap_reserved,
        mmap_committed,
    };
    // Another thread may be between raising the one and raising the other.
    Account { usage, peak: committed.max(account.peak() as u64) }
}

/// The live sites, each beside the stack that it has yet to be named from.
fn measure_sites() -> Vec<(Site, &'static sites::CallStack)> {
    let read = |entry: &'static sites::SiteEntry| {
        let [malloc_bytes, malloc_count] =
            [&entry.bytes, &entry.blocks].map(|figure| figure.load(Relaxed) as u64);
        let site = Site { category: entry.category, stack: Vec::new(), malloc_bytes, malloc_count };
        (site, &entry.stack)
    };
    sites::entries().map(read).filter(|(site, _)| site.malloc_count != 0).collect()
}

/// Sums the sites that have the same category and stack, and puts the most bytes first.
pub(super) fn merge_sites<N>(sites: impl Iterator<Item = Site<N>>) -> Vec<Site<N>>
where
    N: Copy + Default + Ord + AddAssign,
{
    let mut sums = BTreeMap::<_, (N, N)>::new();
    for site in sites {
        let (bytes, count) = sums.entry((site.category, site.stack)).or_default();
        *bytes += site.malloc_bytes;
        *count += site.malloc_count;
    }
    let site = |((category, stack), (malloc_bytes, malloc_count))| Site {
        category,
        stack,
        malloc_bytes,
        malloc_count,
    };
    let mut sites: Vec<_> = sums.into_iter().map(site).collect();
    sites.sort_by_key(|site| Reverse(site.malloc_bytes));
    sites
}

/// The reserved ranges, each beside the stack that it has yet to be named from.
fn measure_ranges() -> Vec<(MappedRange, Option<Box<sites::CallStack>>)> {
    let (mut map, mut measured) = (regions::map(), Vec::new());
    for category in Category::all() {
        let ranges = map.group(category).ranges.values();
        measured.extend(ranges.map(|range| (measure_range(range, category), range.stack.clone())));
    }
    measured.sort_by_key(|(range, _)| range.start);
    measured
}

fn measure_range(range: &regions::Reservation, category: Category) -> MappedRange {
    let mut parts = Vec::<CommittedRange>::new();
    kernel::for_each_resident(range.span, |pages| {
        let (start, end) = (pages.start as u64, pages.end as u64);
        match parts.last_mut() {
            Some(last) if last.end == start => last.end = end,
            _ => parts.push(CommittedRange { start, end }),
        }
    });
    MappedRange {
        start: range.span.start as u64,
        reserved: range.span.len() as u64,
        committed: parts.iter().map(|part| part.end - part.start).sum(),
        category,
        purpose: range.purpose.into(),
        stack: Vec::new(),
        committed_ranges: parts,
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.function)?;
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, " ({file}:{line})"),
            _ => Ok(()),
        }
    }
}
