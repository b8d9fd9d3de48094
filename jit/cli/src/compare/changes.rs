//! What the passes achieved, in words.

use unbar::report::Counts;

use super::rows::{Comparison, Contrast, Place};
use crate::sites::{self, cost};
use crate::text::{self, amount};

/// What one pass changed, the weightiest things first.
pub fn achievement(comparison: &Comparison, contrast: Contrast) -> String {
    let (without, with) = (&comparison.totals[contrast.without], &comparison.totals[contrast.with]);
    let in_code = || describe(&without.in_code, &with.in_code);
    describe(without.executed_or_static(), with.executed_or_static())
        .or_else(|| in_code().map(|change| format!("executes the same; in the code, {change}")))
        .unwrap_or_else(|| "no count changes".into())
}

/// Leaves out the checks that only went along with their barrier or store.
fn describe(before: &Counts, after: &Counts) -> Option<String> {
    let fall = |count: fn(&Counts) -> u64| count(before) as i64 - count(after) as i64;
    let beyond = |fall: i64, implied: i64| fall - implied.clamp(fall.min(0), fall.max(0));
    let (stores, barriers) = (fall(|c| c.stores), fall(|c| c.barriers));
    let (objects, on_stack) = (fall(|c| c.heap_allocations), fall(|c| c.stack_allocations));
    let moved = objects.min(-on_stack).max(0);
    let falls = [
        (objects - moved, "heap allocation"),
        (on_stack + moved, "stack allocation"),
        (stores, "store"),
        (barriers, "barrier"),
        (beyond(fall(|c| c.null_target), stores), "null_target check"),
        (beyond(fall(|c| c.null_value), barriers), "null_value check"),
        (beyond(fall(|c| c.heap), barriers), "heap check"),
        (beyond(fall(|c| c.generational), barriers), "generational check"),
        (beyond(fall(|c| c.concurrent), barriers), "concurrent check"),
        (beyond(fall(|c| c.tlab_checks), objects), "TLAB check"),
    ];
    let list = |verb: &str, sign: i64| {
        let changed = falls.iter().filter(|(fall, _)| fall.signum() == sign);
        let items: Vec<_> = changed.map(|(fall, noun)| amount(fall.unsigned_abs(), noun)).collect();
        (!items.is_empty()).then(|| format!("{verb} {}", items.join(", ")))
    };
    let to_stack =
        (moved > 0).then(|| format!("moves {} to the stack", amount(moved as u64, "allocation")));
    let clauses: Vec<_> =
        [to_stack, list("removes", 1), list("adds", -1)].into_iter().flatten().collect();
    (!clauses.is_empty()).then(|| clauses.join("; "))
}

/// A count with no passes and with all the selected ones.
pub struct Headline {
    pub name: &'static str,
    pub count: fn(&Counts) -> u64,
    pub show: fn(u64) -> String,
}

/// The counts that say most about a program's cost.
pub fn headlines(comparison: &Comparison) -> Vec<Headline> {
    let mut headlines = vec![
        Headline { name: "barriers", count: |c| c.barriers, show: text::count },
        Headline { name: "checks at stores", count: checks, show: text::count },
        Headline { name: "heap allocations", count: |c| c.heap_allocations, show: text::count },
    ];
    let heap_bytes = Headline { name: "heap bytes", count: |c| c.heap_bytes, show: text::bytes };
    headlines.extend(comparison.ran().then_some(heap_bytes));
    headlines
}

fn checks(counts: &Counts) -> u64 {
    sites::checks(counts).iter().map(|&(.., count)| count).sum()
}

impl Headline {
    /// Its value in each row.
    pub fn values(&self, comparison: &Comparison) -> Vec<u64> {
        comparison.totals.iter().map(|figures| (self.count)(figures.executed_or_static())).collect()
    }
}

/// The change from `before` to `after`, as in "-25.0%".
pub fn relative(before: u64, after: u64) -> String {
    match (before, after) {
        _ if before == after => "0%".into(),
        (0, _) => "new".into(),
        _ if after < before => format!("-{}", text::percent(before - after, before)),
        _ => format!("+{}", text::percent(after - before, before)),
    }
}

/// The places, with those that still cost most first.
pub fn ranked<'a>(comparison: &Comparison, mut places: Vec<&'a Place>) -> Vec<&'a Place> {
    let cost_in = |place: &Place, row: usize| cost(place.figures[row].executed_or_static());
    let full = comparison.full_row();
    places.sort_by_key(|place| std::cmp::Reverse((cost_in(place, full), cost_in(place, 0))));
    places
}

/// The passes that made a difference at `place`.
pub fn changed_by(comparison: &Comparison, place: &Place) -> String {
    let figures = &place.figures;
    let differ = |contrast: &Contrast| {
        figures[contrast.without].executed_or_static()
            != figures[contrast.with].executed_or_static()
    };
    let names: Vec<_> = comparison.contrasts().filter(differ).map(|c| c.pass.name()).collect();
    names.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn barriers(count: u64, with_heap_check: u64) -> Counts {
        let mut counts = Counts::default();
        (counts.stores, counts.barriers, counts.heap) = (10, count, with_heap_check);
        (counts.generational, counts.concurrent) = (count, count);
        counts
    }

    #[test]
    fn checks_that_went_with_their_barrier_are_not_told_again() {
        let told = |after| describe(&barriers(10, 10), &after);
        assert_eq!(told(barriers(10, 10)), None);
        assert_eq!(told(barriers(4, 4)).unwrap(), "removes 6 barriers");
        assert_eq!(told(barriers(4, 3)).unwrap(), "removes 6 barriers, 1 heap check");
        assert_eq!(told(barriers(11, 9)).unwrap(), "removes 1 heap check; adds 1 barrier");
    }

    #[test]
    fn a_change_has_a_sign() {
        let shown = [(8, 8), (8, 6), (8, 0), (8, 20), (0, 1)].map(|(a, b)| relative(a, b));
        assert_eq!(shown, ["0%", "-25.0%", "-100%", "+150.0%", "new"]);
    }
}
