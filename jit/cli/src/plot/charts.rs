//! What each chart shows. Each is `None` if the log has nothing for it.

use std::collections::{BTreeMap, BTreeSet};

use super::log::{Log, Sample, Timed};
use super::timeline::{Series, Style, Timeline, Unit};
use crate::text;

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

pub fn native_memory(log: &Log) -> Option<Timeline> {
    let tracked = || log.samples.iter().filter(|sample| !sample.event.categories.is_empty());
    let resident = tracked().map(|sample| sample.event.resident).max()?;
    let names: BTreeSet<_> = tracked().flat_map(|sample| sample.event.categories.keys()).collect();
    let category = |name: &String| {
        bytes_over_time(name, tracked(), |sample| sample.categories.get(name).map_or(0, |&has| has))
    };
    let mut series: Vec<_> = names.into_iter().map(category).collect();
    series.sort_by(|a, b| b.highest().total_cmp(&a.highest()));
    let untracked = bytes_over_time("untracked, with files", tracked(), |sample| sample.untracked);
    series.push(Series { muted: true, ..untracked });
    let note = "resident at most. The legend has each category's highest sample.";
    Some(stacked("Native memory by category", resident, note.into(), series))
}

pub fn heap_occupancy(log: &Log) -> Option<Timeline> {
    let samples = &log.samples;
    // A pause's sample finds eden empty. How full it had been is in the collection's own event.
    let eden = |sample: &Timed<Sample>| match sample.event.eden_used {
        0 => {
            let earlier = log.pauses.partition_point(|pause| pause.time_ms <= sample.time_ms);
            log.pauses[..earlier].last().map_or(0, |pause| pause.event.eden_bytes)
        }
        used => used,
    };
    let used = |sample: &Timed<Sample>| {
        let Sample { tenured_used, survivor_used, .. } = sample.event;
        tenured_used.saturating_add(survivor_used).saturating_add(eden(sample))
    };
    let most = samples.iter().map(used).max()?;
    let spare = |sample: &Sample| sample.tenured_committed.saturating_sub(sample.tenured_used);
    let series = vec![
        bytes_over_time("tenured", samples, |sample| sample.tenured_used),
        bytes_over_time("survivors", samples, |sample| sample.survivor_used),
        with_highest("eden", samples.iter().map(|at| (at.time_ms, eden(at) as f64)).collect()),
        Series { muted: true, ..bytes_over_time("free in tenured space", samples, spare) },
    ];
    let note = "in use at most. At a collection, eden is drawn as that found it.";
    Some(stacked("Heap occupancy", most, note.into(), series))
}

pub fn pauses(log: &Log) -> Option<Timeline> {
    let lengths = || log.pauses.iter().map(|pause| pause.event.pause_ms);
    let longest = lengths().reduce(f64::max)?;
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for Timed { time_ms, event } in &log.pauses {
        kinds.entry(&event.kind).or_default().push((*time_ms, event.pause_ms));
    }
    let of_kind = |(kind, points): (&String, Vec<_>)| {
        let note = text::amount(points.len() as u64, "pause");
        Series { name: kind.replace('_', " "), note, muted: false, points }
    };
    let mut series: Vec<_> = kinds.into_iter().map(of_kind).collect();
    // The rare kinds are drawn last, and so on top.
    series.sort_by_key(|series| std::cmp::Reverse(series.points.len()));
    let (unit, count) = (Unit::Milliseconds, text::amount(log.pauses.len() as u64, "pause"));
    let note = format!("at most, and {} in all for {count}.", unit.show(lengths().sum()));
    let headline = unit.show(longest);
    Some(Timeline { name: "Pauses", headline, note, unit, style: Style::Spikes, series })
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
