//! A reference store, leaving its barrier by each exit, and with each check taken away.

use super::{Grid, Operation, Route, Row};

const FIELD_STORE: &str = "store %target.field{k}, %value";
const ELEMENT_STORE: &str = "store %target[{k}], %value";

const YOUNG: &str = "%target = new Wide\nblackhole %target";
const TENURED: &str = "%target = new Wide\nblackhole %target\ngc full";

// No pass can tell whether these are null.
const YOUNG_VALUE: &str = "%pair = new Pair\n%value = select %yes, %pair, null";
const OLD_VALUE: &str = "%pair = new Pair\ngc full\n%value = select %yes, %pair, null";
const NULL_VALUE: &str = "%pair = new Pair\n%value = select %yes, null, %pair";

/// A store whose target and value make it leave the barrier at one place.
pub struct Exit {
    name: &'static str,
    setup: &'static [&'static str],
    store: &'static str,
    /// The conditional branches up to the exit, when the target is known not to be null.
    branches: usize,
    reads_marking: bool,
    on_stack: bool,
    /// Whether the barrier gets as far as looking whether its target is remembered.
    has_work: bool,
}

pub const YOUNG_TARGET: Exit = Exit {
    name: "young target",
    setup: &[YOUNG_VALUE, YOUNG],
    store: FIELD_STORE,
    branches: 1,
    reads_marking: false,
    on_stack: false,
    has_work: false,
};

const STACK_TARGET: Exit = Exit {
    name: "stack target",
    setup: &[YOUNG_VALUE, "%target = new Wide"],
    branches: 2,
    on_stack: true,
    ..YOUNG_TARGET
};

const NULL: Exit =
    Exit { name: "null value", setup: &[TENURED, NULL_VALUE], branches: 3, ..YOUNG_TARGET };

const OLD: Exit = Exit {
    name: "old value",
    setup: &[TENURED, OLD_VALUE],
    branches: 5,
    reads_marking: true,
    ..YOUNG_TARGET
};

pub const REMEMBERED: Exit = Exit {
    name: "already remembered",
    setup: &[TENURED, YOUNG_VALUE],
    branches: 5,
    has_work: true,
    ..YOUNG_TARGET
};

const CARD: Exit = Exit {
    name: "card",
    setup: &[
        // A constant length would need no bounds check.
        "%length = select %yes, 1000, 0",
        "%target = new Pair[%length]\nblackhole %target\ngc full",
        YOUNG_VALUE,
    ],
    store: ELEMENT_STORE,
    // One of the branches is the bounds check.
    branches: 6,
    ..REMEMBERED
};

const MARKING: Exit = Exit {
    name: "while marking",
    setup: &[TENURED, OLD_VALUE, "gc mark 0"],
    branches: 6,
    has_work: true,
    ..OLD
};

impl Exit {
    /// It keeps every check but `null_target`, which belongs to the store and not to its barrier.
    pub fn inline(&self) -> Operation {
        let kept = ["stores", "barriers", "null_value", "heap", "generational", "concurrent"];
        let others = [
            ("null_target", 0),
            ("stack_hits", self.on_stack.into()),
            ("barrier_work", self.has_work.into()),
        ];
        Operation {
            passes: if self.on_stack { "nullness,stack" } else { "nullness" },
            counts: kept.into_iter().map(|name| (name, 1)).chain(others).collect(),
            route: Some(Route::Exit { branches: self.branches, reads_marking: self.reads_marking }),
            ..Operation::new(&self.setup.join("\n"), self.store)
        }
    }

    pub fn elided(&self) -> Operation {
        Operation {
            passes: "nullness,stack,heap-check,generational,remembered",
            counts: vec![("stores", 1), ("barriers", 0), ("null_target", 0)],
            route: Some(Route::Longest),
            ..self.inline()
        }
    }
}

pub fn exits() -> Grid {
    let row = |exit: Exit| {
        // No pass removes the barrier of a tenured array that has cards.
        let elided = (exit.store == FIELD_STORE).then(|| exit.elided());
        let cells = vec![Some(exit.inline()), Some(exit.inline().by_call()), elided];
        Row { name: exit.name, cells }
    };
    Grid {
        id: "barrier",
        title: "A store, by the exit of its barrier",
        columns: &["exit", "inline", "by call", "elided"],
        rows: [YOUNG_TARGET, STACK_TARGET, NULL, OLD, REMEMBERED, CARD, MARKING].map(row).into(),
    }
}

/// An old value in a tenured target runs every check. Each row has fewer than the one before.
pub fn checks() -> Grid {
    const CHECKS: [&str; 5] = ["null_target", "null_value", "heap", "generational", "concurrent"];
    const KNOWN_VALUE: &str = "%value = new Pair\ngc full";
    let without = |removed: usize, passes, value| Operation {
        passes,
        counts: (CHECKS.iter().enumerate())
            .map(|(index, &check)| (check, u64::from(index >= removed)))
            .chain([("stores", 1), ("barrier_work", 0)])
            .collect(),
        route: Some(Route::Exit {
            // The test for a young target comes with `generational`, and has a branch of its own.
            branches: CHECKS.len() + 1 - removed,
            reads_marking: true,
        }),
        ..Operation::new(&[TENURED, value].join("\n"), FIELD_STORE)
    };
    Grid {
        id: "checks",
        title: "A store, by the checks that it keeps",
        columns: &["checks", "time"],
        rows: vec![
            Row::single("all five", without(0, "none", OLD_VALUE)),
            Row::single("less `null_target`", without(1, "nullness", OLD_VALUE)),
            Row::single("less `null_value` too", without(2, "nullness", KNOWN_VALUE)),
            Row::single("less `heap` too", without(3, "nullness,heap-check", KNOWN_VALUE)),
            Row::single("less `generational` and `concurrent` too", OLD.elided()),
        ],
    }
}
