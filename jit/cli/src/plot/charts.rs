//! What each chart shows. Each is `None` if the log has nothing for it.

use std::collections::{BTreeMap, BTreeSet};

use super::log::{Log, Sample, Timed};
use super::timeline::{Series, Style, Timeline, Unit};
use crate::text;

const HEAP: &str = "Heap";

/// A series whose legend gives its highest value.
fn bytes_over_time<'a>(
    name: &str,
    samples: impl IntoIterator<Item = &'a Timed<Sample>>,
    value: impl Fn(&Sample) -> u64,
) -> Series {
    let points = samples.into_iter().map(|sample| (sample.time_ms, value(&sample.event) as f64));
    with_highest(name, points.collect())
}

fn with_highest(name: &str, points: Vec<(f64, f64)>) -> Series {
    let series = Series { name: name.into(), note: String::new(), muted: false, points };
    Series { note: Unit::Bytes.show(series.highest()), ..series }
}

fn stacked(name: &'static str, headline: u64, note: String, series: Vec<Series>) -> Timeline {
    let headline = text::bytes(headline);
    Timeline { name, headline, note, unit: Unit::Bytes, style: Style::Stacked, series }
}

/// The samples that have native memory.
fn tracked(log: &Log) -> impl Iterator<Item = &Timed<Sample>> {
    log.samples.iter().filter(|sample| !sample.event.categories.is_empty())
}

fn in_category(sample: &Sample, name: &str) -> u64 {
    sample.categories.get(name).copied().unwrap_or(0)
}

fn beside_heap(sample: &Sample) -> u64 {
    let others = sample.categories.iter().filter(|&(name, _)| name != HEAP);
    others.fold(0, |sum, (_, &bytes)| sum.saturating_add(bytes))
}

pub fn resident_memory(log: &Log) -> Option<Timeline> {
    let resident = tracked(log).map(|sample| sample.event.resident).max()?;
    let untracked = bytes_over_time("untracked, with files", tracked(log), |at| at.untracked);
    let series = vec![
        bytes_over_time(HEAP, tracked(log), |sample| in_category(sample, HEAP)),
        bytes_over_time("other categories", tracked(log), beside_heap),
        Series { muted: true, ..untracked },
    ];
    let note = "at most. A legend gives each part's highest sample.";
    Some(stacked("Resident memory", resident, note.into(), series))
}

/// It leaves out the heap, which would dwarf the rest.
pub fn native_memory(log: &Log) -> Option<Timeline> {
    let most = tracked(log).map(|sample| beside_heap(&sample.event)).max()?;
    let names: BTreeSet<_> = tracked(log).flat_map(|at| at.event.categories.keys()).collect();
    let category = |name: &String| bytes_over_time(name, tracked(log), |at| in_category(at, name));
    let mut series: Vec<_> = names.into_iter().filter(|&name| name != HEAP).map(category).collect();
    series.sort_by(|a, b| b.highest().total_cmp(&a.highest()));
    let note = "committed at most, beside the heap.";
    Some(stacked("Native memory by category", most, note.into(), series))
}

const SPACES: [&str; 3] = ["tenured", "survivors", "eden"];

/// What each of the spaces holds, at each sample and on both sides of each pause. Large objects
/// count as eden.
fn occupancy(log: &Log) -> Vec<(f64, [u64; SPACES.len()])> {
    let mut moments = Vec::new();
    let mut survivors = 0;
    for Timed { time_ms, event } in &log.pauses {
        let started = (time_ms - event.pause_ms).max(0.0);
        let eden = event.eden_bytes.saturating_add(event.large_before);
        moments.push((started, [event.tenured_before, survivors, eden]));
        survivors = event.survived_bytes;
        moments.push((*time_ms, [event.tenured_after, survivors, event.large_after]));
    }
    for Timed { time_ms, event } in &log.samples {
        let eden = event.eden_used.saturating_add(event.large_used);
        moments.push((*time_ms, [event.tenured_used, event.survivor_used, eden]));
    }
    moments.sort_by(|a, b| a.0.total_cmp(&b.0));
    moments
}

pub fn heap_occupancy(log: &Log) -> Option<Timeline> {
    let moments = occupancy(log);
    let total = |(_, spaces): &(_, [u64; SPACES.len()])| {
        spaces.iter().copied().fold(0, u64::saturating_add)
    };
    let most = moments.iter().map(total).max()?;
    let space = |(index, name): (usize, &str)| {
        with_highest(name, moments.iter().map(|(time, used)| (*time, used[index] as f64)).collect())
    };
    let series = SPACES.into_iter().enumerate().map(space).collect();
    let note = "in use at most, with the garbage that is yet to be collected.";
    Some(stacked("Heap occupancy", most, note.into(), series))
}

pub fn pauses(log: &Log) -> Option<Timeline> {
    let pauses = log.pauses.iter().map(|it| (&it.event.kind, it.time_ms, it.event.pause_ms));
    durations("Pauses", "pause", pauses.collect())
}

pub fn compilations(log: &Log) -> Option<Timeline> {
    let all = log.compilations.iter().map(|it| (&it.event.tier, it.time_ms, it.event.duration_ms));
    durations("Compiling", "compilation", all.collect())
}

/// Each event has a kind, a time and a length.
fn durations(name: &'static str, noun: &str, events: Vec<(&String, f64, f64)>) -> Option<Timeline> {
    let lengths = || events.iter().map(|&(_, _, length)| length);
    let longest = lengths().reduce(f64::max)?;
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for &(kind, time_ms, length) in &events {
        kinds.entry(kind).or_default().push((time_ms, length));
    }
    let of_kind = |(kind, points): (&String, Vec<_>)| {
        let note = text::amount(points.len() as u64, noun);
        Series { name: kind.replace('_', " "), note, muted: false, points }
    };
    let mut series: Vec<_> = kinds.into_iter().map(of_kind).collect();
    // The rare kinds are drawn last, and so on top.
    series.sort_by_key(|series| std::cmp::Reverse(series.points.len()));
    let (unit, count) = (Unit::Milliseconds, text::amount(events.len() as u64, noun));
    let note = format!("at most, and {} in all for {count}.", unit.show(lengths().sum()));
    Some(Timeline { name, headline: unit.show(longest), note, unit, style: Style::Spikes, series })
}

pub fn allocation(log: &Log) -> Option<Timeline> {
    let Sample { inside_bytes, outside_bytes, .. } = log.samples.last()?.event;
    let total = inside_bytes.saturating_add(outside_bytes);
    let series = vec![
        bytes_over_time("inside TLABs", &log.samples, |sample| sample.inside_bytes),
        bytes_over_time("outside TLABs", &log.samples, |sample| sample.outside_bytes),
    ];
    let share = text::percent(outside_bytes, total);
    let note = format!("in all, {share} of it outside TLABs. The slope is the rate.");
    Some(stacked("Allocation inside and outside TLABs", total, note, series))
}
