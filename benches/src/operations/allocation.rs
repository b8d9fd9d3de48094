//! Making objects and arrays, in each place where they can be made.

use super::{Grid, Operation, Row};

const OUTSIDE_TLAB: &str = "outside_allocations";

pub fn grid() -> Grid {
    let array = in_tlab("", "%new{k} = new Pair[4]", 1, 48);
    let variable = in_tlab("%length = select %yes, 4, 0", "%new{k} = new Pair[%length]", 1, 48);
    let large = in_tlab("", "%new{k} = new i64[126]", 1, 1024);
    let group = Operation {
        uses: "blackhole %a\nblackhole %b\nblackhole %c\nblackhole %d",
        // Further copies would join the same group.
        copies: 1,
        ..in_tlab("", "%a = new Pair\n%b = new Pair\n%c = new Pair\n%d = new Pair", 4, 96)
    };
    Grid {
        id: "allocation",
        title: "Allocation",
        columns: &["allocation", "inline", "by call", "no TLAB", "on the stack", "folded"],
        rows: vec![
            row("object, 24 bytes", 1, &object(), Some(on_stack(object())), None),
            row("object, with threads", 1, &Operation { threaded: true, ..object() }, None, None),
            row("array, 48 bytes", 1, &array, Some(on_stack(array.clone())), None),
            row("array, length not constant", 1, &variable, None, None),
            row("array, 1 KiB", 1, &large, None, None),
            row("four objects", 4, &group, None, Some(folded(group.clone()))),
        ],
    }
}

pub fn object() -> Operation {
    in_tlab("", "%new{k} = new Pair", 1, 24)
}

fn row(
    name: &'static str,
    objects: u64,
    inline: &Operation,
    on_stack: Option<Operation>,
    folded: Option<Operation>,
) -> Row {
    let counts = vec![("heap_allocations", objects), (OUTSIDE_TLAB, objects)];
    let no_tlab = Operation { tlab: false, counts, route: None, ..inline.clone() };
    let in_heap = [inline.clone(), inline.by_call(), no_tlab].map(Some);
    Row { name, cells: in_heap.into_iter().chain([on_stack, folded]).collect() }
}

fn in_tlab(setup: &str, body: &str, objects: u64, bytes: u64) -> Operation {
    let counts =
        vec![("heap_allocations", objects), ("tlab_checks", objects), ("heap_bytes", bytes)];
    Operation { uses: "blackhole %new{k}", counts, ..Operation::new(setup, body) }
}

/// Nothing may use the object: `blackhole` would make it escape.
fn on_stack(operation: Operation) -> Operation {
    let counts = vec![("stack_allocations", 1), ("heap_allocations", 0)];
    Operation { uses: "", passes: "stack", counts, ..operation }
}

fn folded(group: Operation) -> Operation {
    Operation { passes: "fold", counts: vec![("heap_allocations", 4), ("tlab_checks", 1)], ..group }
}
