//! Puts objects that do not outlive their frame in it. `analysis::escape` has the argument.
//!
//! This pass changes no store: every barrier still has its `heap` check, which lets a stack target
//! through, until `heap-check` finds out where the targets are.
//!
//! A primitive array of unknown length gets a slot for when it is short, and goes to the heap otherwise.
//! It holds no references, so either place suits everything else.
//!
//! It assumes that later modules reach only what is passed, returned or thrown to them, or is in the heap.
//!
//! ```text
//!   %pair = new Pair              // on the stack, if @sum keeps no reference to it
//!   %item = new Item              // on the stack too: only %pair holds it
//!   store %pair.first, %item
//!   %total = call @sum(%pair)
//!   ret %total
//! ```

use super::{Decisions, Pass, Verdict};
use crate::ir::{
    BlockData, CompareOp, Constant, Conversion, Edge, Exit, Function, ObjectSizes, Op, Placement,
    Terminator, Type, Value,
};
use crate::opt::Unit;
use crate::opt::analysis::escape::{self, Fate};
use crate::opt::analysis::{Fact, Point, Step};

pub fn run(unit: &mut Unit, decisions: &mut Decisions) {
    let sizes = unit.calls().object_sizes(unit.module());
    for (id, fates) in escape::fates(&unit.overview(decisions.are_wanted())) {
        // Splitting a block moves what comes later in it.
        for Fate { point, escape } in fates.into_iter().rev() {
            let origin = point.origin(&unit.module().functions[id]);
            #[cfg(test)]
            let escape = escape.filter(|reason| !super::planted::excuses(reason));
            if let Some(reason) = escape {
                decisions.record(origin, Pass::Stack, Verdict::StaysOnHeap, reason);
            } else {
                let reason = vec![Step::new(origin, place(unit.function_mut(id), point, &sizes))];
                decisions.record(origin, Pass::Stack, Verdict::OnStack, reason);
            }
        }
    }
}

/// Puts the allocation at `point` in the frame, and gives the reason to report.
fn place(function: &mut Function, point: Point, sizes: &ObjectSizes) -> Fact {
    let inst = &function.blocks[point.block].insts[point.index];
    let Op::New { length, .. } = inst.op else { unreachable!("a fate is that of a `new`") };
    match length.filter(|_| sizes.of_allocation(function, inst).is_none()) {
        Some(length) => {
            place_if_short(function, point, length);
            Fact::ShortInFrame
        }
        None => {
            let op = Op::allocation(length, Placement::Stack);
            function.blocks[point.block].insts[point.index].op = op;
            Fact::StaysInFrame
        }
    }
}

fn place_if_short(function: &mut Function, Point { block, index }: Point, length: Value) {
    let data = &mut function.blocks[block];
    let insts = data.insts.split_off(index + 1);
    let written = data.insts.pop().expect("the `new` is there");
    let (array, origin) = (written.result.expect("a `new` has a result"), written.origin);
    let terminator = data.terminator.clone();
    let after = function.blocks.push(BlockData {
        label: "made".into(),
        params: vec![array],
        insts,
        terminator,
    });

    let ty = function.ty(array);
    let ways = [("short", Op::allocation(Some(length), Placement::Stack)), ("long", written.op)];
    let [yes, no] = ways.map(|(label, op)| {
        let way = function.add_block(label, Exit::Return(None), origin);
        let made = function.append(way, label, ty, op, origin);
        function.blocks[way].terminator.exit = Exit::Jump(Edge { block: after, args: vec![made] });
        Edge::to(way)
    });
    let most =
        i64::from(Placement::SMALL_ARRAY_BYTES / ty.element().expect("it is an array").size());
    #[cfg(test)]
    let most =
        if super::planted::is_active(super::planted::Flaw::EveryArrayIsShort) { -1 } else { most };
    let most = function.add_constant(Constant::Integer(most), Type::I64);
    let wide = function.append(
        block,
        "length",
        Type::I64,
        Op::Convert(Conversion::Convert, length),
        origin,
    );
    // A negative length is a huge one here, and traps on the way to the heap.
    let condition = function.append(
        block,
        "is_short",
        Type::BOOL,
        Op::Compare(CompareOp::Ule, wide, most),
        origin,
    );
    function.blocks[block].terminator =
        Terminator::new(Exit::Branch { condition, yes, no }, origin);
}
