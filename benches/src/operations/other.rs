//! Bulk copies, calls, class tests, exceptions and polls.

use super::{Grid, Operation, Route, Row};

pub fn copies() -> Grid {
    let row = |name, length| {
        let numbers = Operation {
            proof: "%copied = load %target[0]\n%same = eq %copied, 7\nassert %same",
            counts: vec![("stores", 0)],
            ..copy("i64", length, "store %source[0], 7")
        };
        let references = |age: &str, work| Operation {
            proof: "%copied = load %target[0]\n%same = eq %copied, %pair\nassert %same",
            counts: vec![("barriers", 1), ("barrier_work", work)],
            ..copy("Pair", length, &format!("{age}\n%pair = new Pair\nstore %source[0], %pair"))
        };
        let cells = [numbers, references("", 0), references("gc full", 1)];
        Row { name, cells: cells.map(Some).into() }
    };
    Grid {
        id: "arraycopy",
        title: "`arraycopy`",
        columns: &["elements", "`i64`", "references, young target", "references, tenured target"],
        rows: vec![row("4", 4), row("64", 64), row("1,024", 1024)],
    }
}

fn copy(element: &str, length: u64, fill: &str) -> Operation {
    let new = format!("new {element}[{length}]");
    let setup = format!("%source = {new}\n%target = {new}\n{fill}");
    let body = format!("arraycopy %source, 0, %target, 0, {length}");
    Operation { route: None, ..Operation::new(&setup, &body) }
}

/// A square, under three static types, that could be of any class.
const FIGURES: &str = "\
%square = new Square
%triangle = new Triangle
%circle = new Circle
%polygon: Polygon = select %yes, %square, %triangle
%figure: Figure = select %yes, %polygon, %circle
%pair = new Pair
%object: Object = select %yes, %figure, %pair";

pub fn dispatch() -> Grid {
    let call = |callee| Operation {
        proof: "%four = eq %corners, 4\nassert %four",
        ..Operation::new(FIGURES, &format!("%corners = call {callee}"))
    };
    let is = |class| Operation {
        uses: "blackhole %is",
        proof: "assert %is",
        ..Operation::new(FIGURES, &format!("%is = is %object, {class}"))
    };
    let cast = Operation {
        proof: "%same = eq %cast, %square\nassert %same",
        ..Operation::new(FIGURES, "%cast = cast %object, Polygon")
    };
    let throw = |frames: u32| {
        let call = format!("call @throw_through({frames}, %object) catch caught");
        let body = format!("{call}\ntrap \"nothing was thrown\"\ncaught(%error: Object):");
        Operation { copies: 1, route: None, ..Operation::new(FIGURES, &body) }
    };
    Grid {
        id: "dispatch",
        title: "Calls, class tests and exceptions",
        columns: &["operation", "time"],
        rows: vec![
            Row::single("direct call", call("@four(%square)")),
            Row::single("call through a class", call("%polygon.corners()")),
            Row::single("call through an interface", call("%figure.corners()")),
            Row::single("`is`, a class without subclasses", is("Square")),
            Row::single("`is`, a class with subclasses", is("Polygon")),
            Row::single("`is`, an interface", is("Figure")),
            Row::single("`cast`, a class with subclasses", cast),
            Row::single("`throw`, through 1 frame", throw(1)),
            Row::single("`throw`, through 10 frames", throw(10)),
        ],
    }
}

pub fn loops() -> Grid {
    let walk = over_ring("%node = load %node.first");
    let row = |name, operation: Operation| {
        let polled = Operation { threaded: true, ..operation.clone() };
        Row { name, cells: vec![Some(operation), Some(polled)] }
    };
    Grid {
        id: "loops",
        title: "One turn of a loop over references",
        columns: &["loop", "one thread", "with a poll"],
        rows: vec![row("walk a list", walk), row("reverse a list", reversal())],
    }
}

/// A list that neither walking nor reversing comes to the end of.
const RING: &str = "\
%node = new Pair
%previous = new Pair
blackhole %node
store %node.first, %previous
store %previous.first, %node";

pub fn reversal() -> Operation {
    let step = "\
%next = load %node.first
store %node.first, %previous
%previous = %node
%node = %next";
    let counts = vec![("barriers", 1), ("barrier_work", 0)];
    Operation { counts, ..over_ring(step) }
}

fn over_ring(step: &str) -> Operation {
    Operation { copies: 1, route: Some(Route::WholeTurn), ..Operation::new(RING, step) }
}
