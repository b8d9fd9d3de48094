//! What changed between two snapshots.

use std::collections::BTreeMap;

use serde::Serialize;

use super::snapshot::merge_sites;
use super::{Category, Detail, MappedRange, Process, Site, Snapshot, Usage};

/// A later snapshot's figures less an earlier one's.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The sum of the categories.
    pub total: Usage<i64>,
    /// What is not in any one category.
    #[serde(flatten)]
    pub process: Process<i64>,
    /// Categories that did not change are left out.
    pub categories: BTreeMap<Category, Usage<i64>>,
    /// The sites that changed, most growth first. Empty unless both snapshots have detail.
    pub sites: Vec<Site<i64>>,
    /// The ranges that changed, lowest first. Empty unless both snapshots have detail.
    pub ranges: Vec<RangeChange>,
}

/// A range that was reserved, unmapped, or committed to a different extent.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RangeChange {
    /// The range as it was last seen.
    pub range: MappedRange,
    /// Its size if it is new, less its size if it is gone, and otherwise 0.
    pub reserved: i64,
    /// The change in its committed bytes.
    pub committed: i64,
}

impl Snapshot {
    /// How this differs from `baseline`.
    pub fn since(&self, baseline: &Self) -> Diff {
        let change = |category| {
            let usage = self.account(category).usage;
            (category, usage.combine(baseline.account(category).usage, less))
        };
        let changes = Category::all().map(change).filter(|(_, usage)| *usage != Usage::default());
        let details = self.detail.as_ref().zip(baseline.detail.as_ref());
        Diff {
            total: self.total.combine(baseline.total, less),
            process: process_change(self.process, baseline.process),
            categories: changes.collect(),
            sites: details.map_or_else(Vec::new, site_changes),
            ranges: details.map_or_else(Vec::new, range_changes),
        }
    }
}

fn less(now: u64, before: u64) -> i64 {
    now.wrapping_sub(before).cast_signed()
}

fn process_change(now: Process, before: Process) -> Process<i64> {
    Process {
        resident: less(now.resident, before.resident),
        untracked: less(now.untracked, before.untracked),
        resident_anonymous: less(now.resident_anonymous, before.resident_anonymous),
        untracked_anonymous: less(now.untracked_anonymous, before.untracked_anonymous),
        threads: less(now.threads, before.threads),
        classes: less(now.classes, before.classes),
        array_classes: less(now.array_classes, before.array_classes),
    }
}

/// The members of both lists, each with the sign that it has in their difference.
fn signed<'a, T>(now: &'a [T], before: &'a [T]) -> impl Iterator<Item = (&'a T, i64)> {
    now.iter().map(|member| (member, 1)).chain(before.iter().map(|member| (member, -1)))
}

fn site_changes((now, before): (&Detail, &Detail)) -> Vec<Site<i64>> {
    let mut changes = merge_sites(signed(&now.sites, &before.sites).map(|(site, sign)| Site {
        category: site.category,
        stack: site.stack.clone(),
        malloc_bytes: sign * site.malloc_bytes.cast_signed(),
        malloc_count: sign * site.malloc_count.cast_signed(),
    }));
    changes.retain(|site| (site.malloc_bytes, site.malloc_count) != (0, 0));
    changes
}

fn range_changes((now, before): (&Detail, &Detail)) -> Vec<RangeChange> {
    let mut changes = BTreeMap::new();
    for (range, sign) in signed(&now.ranges, &before.ranges) {
        let change = changes
            .entry((range.start, range.reserved, &range.purpose))
            .or_insert_with(|| RangeChange { range: range.clone(), reserved: 0, committed: 0 });
        change.reserved += sign * range.reserved.cast_signed();
        change.committed += sign * range.committed.cast_signed();
    }
    changes.into_values().filter(|change| (change.reserved, change.committed) != (0, 0)).collect()
}
