//! What the statistics and the event log learn of a pause.

use std::time::{Duration, Instant};

use super::PauseState;
use crate::events::{Cause, Collection, Event, EventLog, milliseconds};
use crate::gc::minor::Scavenged;
use crate::gc::old::Old;
use crate::stats::HeapStats;

/// The least time between two memory samples in the event log, while only minor collections run.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);

/// What a pause did. Sizes are in bytes.
pub struct PauseReport {
    pub kind: Collection,
    pub eden_used: usize,
    pub pretenured: usize,
    pub large_before: usize,
    pub tenured_before: usize,
    pub remembered_objects: usize,
    pub scavenged: Scavenged,
    pub out_of_memory: bool,
}

impl PauseState {
    pub(super) fn record(
        &mut self,
        events: &EventLog,
        old: &Old,
        report: &PauseReport,
        cause: Cause,
        pause: Duration,
    ) {
        self.pauses.record(pause);
        self.counts.promoted_bytes += report.scavenged.promoted as u64;
        self.counts.pretenured_bytes += report.pretenured as u64;
        self.counts.concurrent_cycles += u64::from(report.kind == Collection::MarkEnd);
        self.counts.remembered_total += report.remembered_objects as u64;
        self.counts.remembered_max =
            self.counts.remembered_max.max(report.remembered_objects as u64);
        match report.kind {
            Collection::Full => self.counts.full += 1,
            _ => self.counts.minor += 1,
        }

        if !events.is_on() {
            return;
        }
        events.record(Event::Collection {
            kind: report.kind,
            cause,
            pause_ms: milliseconds(pause),
            eden_bytes: report.eden_used,
            survived_bytes: report.scavenged.survived,
            promoted_bytes: report.scavenged.promoted,
            pretenured_bytes: report.pretenured,
            remembered_objects: report.remembered_objects,
            dirty_cards: report.scavenged.cards,
            gc_threads: report.scavenged.threads,
            large_before: report.large_before,
            large_after: old.large.used(),
            tenured_before: report.tenured_before,
            tenured_after: self.tenured_used(old),
        });
        let is_stale = self.last_sample.is_none_or(|last| last.elapsed() >= SAMPLE_INTERVAL);
        if is_stale || report.kind != Collection::Minor {
            self.last_sample = Some(Instant::now());
            events.record_memory(self.heap_stats(old));
        }
    }

    /// An eden that is open in tenured space counts as eden.
    fn tenured_used(&self, old: &Old) -> usize {
        old.space.used() - if self.heap.eden.is_tenured() { self.heap.eden.size() } else { 0 }
    }

    pub fn heap_stats(&self, old: &Old) -> HeapStats {
        HeapStats {
            limit: self.heap.settings.heap as u64,
            young_limit: self.heap.settings.young as u64,
            eden_size: self.heap.eden.size() as u64,
            eden_used: self.heap.eden.claimed() as u64,
            eden_limit: self.heap.eden.space.len() as u64,
            largest_young_object: self.heap.largest_young_object() as u64,
            survivor_used: self.young.survivors().len() as u64,
            large_used: old.large.used() as u64,
            large_committed: old.large.committed() as u64,
            tenured_used: self.tenured_used(old) as u64,
            tenured_committed: old.space.committed() as u64,
            released_bytes: old.space.released() as u64,
            promotion_age: self.sizing.promotion_age,
        }
    }
}
