//! The changes that one round makes, gathered so that none disturbs the position of another.

use std::collections::{BTreeMap, BTreeSet};

use super::Barrier;
use crate::ir::{Block, Checks, Exit, FuncId, Function, Inst, Op, Value};
use crate::opt::Unit;
use crate::opt::analysis::{Incoming, Point, Use};
use crate::opt::passes::loops::rotate;
#[cfg(test)]
use crate::opt::passes::planted::{self, Flaw};
use crate::opt::passes::ssa;

#[derive(Default)]
pub struct Rewrite(BTreeMap<FuncId, Changes>);

#[derive(Default)]
struct Changes {
    kept: BTreeSet<Value>,
    dropped: BTreeSet<Point>,
    before: BTreeMap<Point, Vec<Inst>>,
    on_edges: BTreeMap<Incoming, Vec<Inst>>,
    /// Loop headers to copy, with the edges that are to lead to the copy.
    tests: BTreeMap<Block, Vec<Incoming>>,
}

impl Rewrite {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn changes(&mut self, function: FuncId) -> &mut Changes {
        self.0.entry(function).or_default()
    }

    pub fn keep(&mut self, function: FuncId, value: Value) {
        #[cfg(test)]
        if planted::is_active(Flaw::NoFlags) {
            return;
        }
        self.changes(function).kept.insert(value);
    }

    /// Drops the barrier of the store, or the `Op::Remember`, whose target this is.
    pub fn drop_barrier(&mut self, target: Use) {
        self.changes(target.function).dropped.insert(target.point);
    }

    pub fn remember_before(&mut self, at: Use, replaced: &Barrier) {
        self.changes(at.function).before.entry(at.point).or_default().push(remember(at, replaced));
    }

    pub fn remember_on_edge(&mut self, edge: Incoming, at: Use, replaced: &Barrier) {
        self.changes(at.function).on_edges.entry(edge).or_default().push(remember(at, replaced));
    }

    pub fn copy_loop_test(&mut self, function: FuncId, header: Block, entries: Vec<Incoming>) {
        self.changes(function).tests.insert(header, entries);
    }

    pub fn apply(self, unit: &mut Unit) {
        for (id, Changes { kept, dropped, before, on_edges, tests }) in self.0 {
            let function = unit.function_mut(id);
            function.kept_remembered = kept;
            edit_blocks(function, &dropped, before);
            // Both redirect edges. The next round finds the barriers for the edges again.
            if tests.is_empty() {
                on_edges.into_iter().for_each(|(edge, insts)| put_on_edge(function, edge, insts));
            } else {
                rotate::copy_tests(function, &tests);
                ssa::construct(function);
            }
        }
    }
}

/// A target that is known to be in the heap was so all the way here, so `HEAP` carries over.
fn remember(at: Use, replaced: &Barrier) -> Inst {
    let checks = replaced.checks & (Checks::HEAP | Checks::REMEMBERING);
    Inst { result: None, op: Op::Remember(at.value), checks, origin: replaced.origin }
}

fn edit_blocks(
    function: &mut Function,
    dropped: &BTreeSet<Point>,
    mut before: BTreeMap<Point, Vec<Inst>>,
) {
    let blocks: BTreeSet<_> = dropped.iter().chain(before.keys()).map(|at| at.block).collect();
    for block in blocks {
        let end = Point::terminator(function, block);
        let insts = &mut function.blocks[block].insts;
        for (index, mut inst) in std::mem::take(insts).into_iter().enumerate() {
            let point = Point { block, index };
            insts.extend(before.remove(&point).unwrap_or_default());
            if dropped.contains(&point) {
                if matches!(inst.op, Op::Remember(_)) {
                    continue;
                }
                inst.checks.elide(Checks::REMEMBERING);
            }
            insts.push(inst);
        }
        insts.extend(before.remove(&end).unwrap_or_default());
    }
}

fn put_on_edge(function: &mut Function, incoming: Incoming, insts: Vec<Inst>) {
    let block = match function.blocks[incoming.from].terminator.exit {
        Exit::Jump(_) => incoming.from,
        _ => incoming.split(function, "remember"),
    };
    function.blocks[block].insts.extend(insts);
}
