//! Draws series of values over time. A drawing's size does not grow with the length of the log.

use std::collections::BTreeMap;

use maud::{Markup, html};

use crate::html::Figure;
use crate::text;

const WIDTH: usize = 1270;
const LEFT: f64 = 72.0;
const TOP: f64 = 10.0;
const PLOT_WIDTH: f64 = 930.0;
const MIN_PLOT_HEIGHT: f64 = 170.0;
const AXIS_HEIGHT: f64 = 26.0;
const GAP: f64 = 8.0;
const LEGEND_LEFT: f64 = LEFT + PLOT_WIDTH + 26.0;
const LEGEND_ROW: f64 = 18.0;
const SWATCH: f64 = 11.0;
const SPIKE_WIDTH: f64 = 2.0;
/// The most steps on each axis.
const TIME_STEPS: f64 = 10.0;
const VALUE_STEPS: f64 = 5.0;
/// The hue of the pages' blue, and the turn that keeps any number of neighbours apart.
const FIRST_HUE: f64 = 257.0;
const GOLDEN_ANGLE: f64 = 137.5;

#[derive(Clone, Copy)]
pub enum Unit {
    Bytes,
    Milliseconds,
}

impl Unit {
    pub fn show(self, value: f64) -> String {
        let short = |value: f64| (value * 1000.0).round() / 1000.0;
        match self {
            Self::Bytes => text::bytes(value as u64),
            Self::Milliseconds if value >= 1000.0 => format!("{} s", short(value / 1000.0)),
            Self::Milliseconds => format!("{} ms", short(value)),
        }
    }

    /// The smallest round step that is at least `least`.
    fn step(self, least: f64) -> f64 {
        match self {
            Self::Bytes => least.max(1.0).log2().ceil().exp2(),
            Self::Milliseconds => {
                let decade = 10_f64.powf(least.max(0.001).log10().floor());
                let steps = [1.0, 2.0, 5.0].map(|factor| factor * decade);
                steps.into_iter().find(|&step| step >= least).unwrap_or(10.0 * decade)
            }
        }
    }
}

pub struct Series {
    pub name: String,
    /// Its figure in the legend.
    pub note: String,
    /// Whether it is drawn as a remainder, and not as a thing in itself.
    pub muted: bool,
    /// Times in rising order, each with its value.
    pub points: Vec<(f64, f64)>,
}

impl Series {
    pub fn highest(&self) -> f64 {
        self.points.iter().map(|&(_, value)| value).fold(0.0, f64::max)
    }
}

#[derive(Clone, Copy)]
pub enum Style {
    /// Areas on top of each other. All the series have the same times.
    Stacked,
    /// A bar for each point.
    Spikes,
}

pub struct Timeline {
    pub name: &'static str,
    pub headline: String,
    pub note: String,
    pub unit: Unit,
    pub style: Style,
    pub series: Vec<Series>,
}

/// From times and values to places in the drawing.
struct Axes {
    end_ms: f64,
    step: f64,
    top: f64,
    height: f64,
}

impl Axes {
    fn x(&self, time_ms: f64) -> f64 {
        LEFT + PLOT_WIDTH * time_ms / self.end_ms
    }

    fn y(&self, value: f64) -> f64 {
        TOP + self.height * (1.0 - value / self.top)
    }

    /// The index of the highest point in each column that has any.
    fn thin(&self, points: &[(f64, f64)]) -> Vec<usize> {
        let mut highest = BTreeMap::new();
        for (index, &(time, value)) in points.iter().enumerate() {
            let best: &mut usize = highest.entry(self.x(time) as usize).or_insert(index);
            if value >= points[*best].1 {
                *best = index;
            }
        }
        highest.into_values().collect()
    }
}

impl Timeline {
    pub fn render(&self, end_ms: f64) -> Markup {
        let tops = self.tops();
        let highest = tops.iter().flatten().map(|&(_, value)| value).fold(0.0, f64::max);
        let step = self.unit.step(highest / VALUE_STEPS);
        let top = step * (highest / step).ceil().max(1.0);
        let height = MIN_PLOT_HEIGHT.max(LEGEND_ROW * self.series.len() as f64);
        let axes = Axes { end_ms: end_ms.max(0.001), step, top, height };
        let paths = match self.style {
            Style::Stacked => areas(&axes, &tops),
            Style::Spikes => tops.iter().map(|points| spikes(&axes, points)).collect(),
        };
        let figure = Figure {
            name: self.name,
            headline: html! { strong { (self.headline) } span.note { (self.note) } },
            description: format!("{} over time", self.name),
            size: (WIDTH, (TOP + height + AXIS_HEIGHT) as usize),
        };
        figure.around(html! {
            (self.grid(&axes))
            @for (index, path) in paths.iter().enumerate() { (self.draw(index, path)) }
        })
    }

    /// The upper edge of each series.
    fn tops(&self) -> Vec<Vec<(f64, f64)>> {
        let mut tops: Vec<Vec<_>> = Vec::new();
        for series in &self.series {
            let mut points = series.points.clone();
            if let (Style::Stacked, Some(below)) = (self.style, tops.last()) {
                points.iter_mut().zip(below).for_each(|(point, (_, base))| point.1 += base);
            }
            tops.push(points);
        }
        tops
    }

    fn grid(&self, axes: &Axes) -> Markup {
        let ticks = |step: f64, end: f64| {
            (0..=(end / step + 1e-9) as u32).map(move |n| step * f64::from(n))
        };
        let time_step = Unit::Milliseconds.step(axes.end_ms / TIME_STEPS);
        html! {
            @for value in ticks(axes.step, axes.top) {
                @let y = axes.y(value).round();
                line.grid x1=(LEFT) x2=(LEFT + PLOT_WIDTH) y1=(y) y2=(y) {}
                text.tick x=(LEFT - GAP) y=(y) text-anchor="end" dominant-baseline="middle" {
                    (self.unit.show(value).replace(".00 ", " "))
                }
            }
            @for time in ticks(time_step, axes.end_ms) {
                @let (x, bottom) = (axes.x(time).round(), TOP + axes.height);
                line.grid x1=(x) x2=(x) y1=(TOP) y2=(bottom + GAP / 2.0) {}
                text.tick x=(x) y=(bottom + AXIS_HEIGHT - GAP) text-anchor="middle" {
                    (Unit::Milliseconds.show(time))
                }
            }
        }
    }

    /// One series, with its row in the legend. The rows are in the order of the stack.
    fn draw(&self, index: usize, path: &str) -> Markup {
        let series = &self.series[index];
        let hue = (FIRST_HUE + GOLDEN_ANGLE * index as f64) % 360.0;
        let lightness = if index.is_multiple_of(2) { 0.62 } else { 0.74 };
        let row = TOP + LEGEND_ROW * (self.series.len() - 1 - index) as f64;
        let baseline = row + SWATCH - 1.0;
        html! {
            g.series.muted[series.muted] style={ "--hue:" (hue) ";--lightness:" (lightness) } {
                title { (series.name) ": " (series.note) }
                path d=(path) {}
                rect x=(LEGEND_LEFT) y=(row) width=(SWATCH) height=(SWATCH) rx="2" {}
            }
            text x=(LEGEND_LEFT + SWATCH + GAP) y=(baseline) { (series.name) }
            text.tick x=(WIDTH) y=(baseline) text-anchor="end" { (series.note) }
        }
    }
}

fn areas(axes: &Axes, tops: &[Vec<(f64, f64)>]) -> Vec<String> {
    let shown = tops.last().map_or_else(Vec::new, |total| axes.thin(total));
    let corner = |(time, value): (f64, f64)| format!("{:.1},{:.1}", axes.x(time), axes.y(value));
    let area = |(layer, top): (usize, &Vec<(f64, f64)>)| {
        let base = |index: usize| layer.checked_sub(1).map_or(0.0, |below| tops[below][index].1);
        let upper = shown.iter().map(|&index| top[index]);
        let lower = shown.iter().rev().map(|&index| (top[index].0, base(index)));
        format!("M{}Z", upper.chain(lower).map(corner).collect::<Vec<_>>().join(" "))
    };
    tops.iter().enumerate().map(area).collect()
}

fn spikes(axes: &Axes, points: &[(f64, f64)]) -> String {
    let spike = |index: usize| {
        let (time, value) = points[index];
        let (x, bottom) = (axes.x(time) - SPIKE_WIDTH / 2.0, axes.y(0.0));
        // Even the shortest stays visible.
        let top = axes.y(value).min(bottom - 1.0);
        format!("M{x:.1},{bottom}V{top:.1}h{SPIKE_WIDTH}V{bottom}Z")
    };
    axes.thin(points).into_iter().map(spike).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_a_lone_peak() {
        let axes = Axes { end_ms: 100_000.0, step: 1.0, top: 1.0, height: 1.0 };
        let mut points: Vec<_> = (0..100_000).map(|time| (f64::from(time), 1.0)).collect();
        points[54_321].1 = 2.0;
        let shown = axes.thin(&points);
        assert!(shown.len() <= PLOT_WIDTH as usize && shown.contains(&54_321));
    }

    #[test]
    fn steps_are_round() {
        assert_eq!([0.0, 3.0, 1000.0].map(|least| Unit::Bytes.step(least)), [1.0, 4.0, 1024.0]);
        assert_eq!([1.0, 3.0, 51.0].map(|least| Unit::Milliseconds.step(least)), [1.0, 5.0, 100.0]);
    }
}
