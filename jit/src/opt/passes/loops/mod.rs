//! `loops`: gives each inner loop a *fast copy*, which runs the turns in which nothing can go wrong.
//!
//! A *gate* before the copy loads what the loop does not change, makes its null and class tests, and
//! works out how far each counter can go before an index leaves its array or the loop ends. The copy
//! runs that *stretch* of turns with none of those checks, and with its one test at the bottom. The loop
//! as written then takes over: it ends, or does one turn and comes back to the gate. So does any turn
//! that the gate refuses, or that takes a path which is not in the copy. If the copy has every path and
//! its stretch no limit, a second try would gain nothing, and the loop as written goes on to its end.
//!
//! The gate has no effect and never traps, and every store stays where it was, so traps keep their
//! order and their effects.
//!
//! In a program that spawns, a stretch is short and has no poll. What the gate loaded is loaded again
//! for the next one, so the loop still sees another thread's store in the end.
//! It assumes that a later module runs on this thread only inside a call that leaves the unit.
//!
//! ```text
//! test(%i: i32):                     gate(%i: i32):
//!   %more = lt %i, %n                  ...                  // else to test(%i)
//!   br %more, body, done               %a = load %v.items
//! body:                                %stop = min %n, %length
//!   %a = load %v.items               fast(%j: i64):
//!   store %a[%i], 0                    store %a[%j], 0      // no checks
//!   %next = add %i, 1                  br %short_of_stop, fast(%j2), test(%i2)
//!   jump test(%next)                 test(%i: i32):         // as it was
//! ```

mod carry;
mod choice;
mod conditions;
mod copy;
mod counters;
mod fast;
mod gate;
mod interval;
mod kinds;
mod limits;
mod neighbours;
mod ranges;
pub mod rotate;
mod unroll;
mod zeroing;

use super::bodies::with_each_body;
use super::cleanup::Cleaner;
use super::{Decisions, Pass, Verdict, ssa};
use crate::ir::{Callee, Function, Module, Origin};
use crate::opt::Unit;
use crate::opt::analysis::lanes::Lanes;
use crate::opt::analysis::{
    CallEffects, ControlFlow, CountedLoop, Definitions, Dominators, Fact, Step, Writes,
};
use choice::Candidate;

/// How many instructions of one function are copied. Its hottest loops come first.
const BUDGET: usize = 1500;
/// A copy must save one load, check or test for so many of its instructions.
const INSTRUCTIONS_PER_GAIN: usize = 24;

/// What is known of the unit.
#[derive(Clone, Copy)]
struct Context<'a> {
    module: &'a Module,
    writes: &'a Writes,
    effects: &'a CallEffects,
}

pub fn run(unit: &mut Unit, decisions: &mut Decisions) {
    let (cleaner, effects) = (Cleaner::new(Pass::Loops, unit), unit.effects().clone());
    let calls = unit.calls();
    let mut looping = Vec::new();
    for &id in calls.reachable() {
        if zeroing::may_apply(&unit.module().functions[id]) {
            zeroing::mark_overwritten(unit.function_mut(id), decisions);
        }
        looping.extend(unit.outline(id).flow.has_cycles().then_some(id));
    }
    with_each_body(unit.module_mut(), looping, decisions, |module, _, function, decisions| {
        let context = Context { module, writes: cleaner.writes(), effects: &effects };
        if reshape(context, function, decisions) {
            ssa::construct(function);
            cleaner.clean(module, function, decisions);
            if group_turns(function, decisions) {
                ssa::construct(function);
            }
            ssa::compact(function);
        }
    });
    debug_assert!(
        unit.calls().reachable().iter().map(|&id| Callee::Function(id)).all(|callee| {
            effects.call_can_collect(callee) || !unit.effects().call_can_collect(callee)
        }),
        "range barriers rely on the calls that could not collect before the pass"
    );
}

/// Copies or rotates each loop that is worth it. Returns whether there was any.
fn reshape(context: Context, function: &mut Function, decisions: &mut Decisions) -> bool {
    let flow = ControlFlow::new(function);
    let dominators = Dominators::new(function, &flow);
    let candidates = choice::candidates(context.module, function, &flow, &dominators, decisions);
    let (mut budget, mut rotated, mut copied) = (BUDGET, Vec::new(), Vec::new());
    for candidate in candidates {
        let refusal = match budget.checked_sub(candidate.size) {
            Some(left) if speed_up(context, function, &candidate, decisions) => {
                budget = left;
                copied.push(candidate.header());
                continue;
            }
            Some(_) => Fact::LittleToGain,
            None => Fact::OutOfBudget,
        };
        record(decisions, candidate.origin, Verdict::LoopNotCopied, refusal);
        rotated.extend(rotate::is_worthwhile(function, &candidate).then_some(candidate));
    }
    if copied.is_empty() && rotated.is_empty() {
        return false;
    }
    let flow = ControlFlow::new(function);
    copied.into_iter().for_each(|gate| fast::poll_on_way_back(function, &flow, gate));
    let tests = rotated.iter().map(|candidate| {
        record(decisions, candidate.origin, Verdict::LoopRotated, Fact::TestsAtBottom);
        (candidate.header(), flow.forward_edges(candidate.header()).collect())
    });
    rotate::copy_tests(function, &tests.collect());
    true
}

/// Builds the fast copy apart from the function, and joins it in if it gains enough.
fn speed_up(
    context: Context,
    function: &mut Function,
    candidate: &Candidate,
    decisions: &mut Decisions,
) -> bool {
    let blocks_before = function.blocks.len();
    let mut fast = copy::build(context, function, candidate);
    carry::keep_in_variables(&mut fast);
    limits::bound(&mut fast);
    let pays = fast.gains() * INSTRUCTIONS_PER_GAIN >= candidate.size;
    if pays {
        fast.record(decisions);
        fast.join();
    } else {
        let mut blocks = Vec::from(std::mem::take(&mut function.blocks));
        blocks.truncate(blocks_before);
        function.blocks = blocks.into();
    }
    pays
}

/// Leaves to the lowering the loops that it runs in vectors, and unrolls other short ones. Returns
/// whether it unrolled any.
fn group_turns(function: &mut Function, decisions: &mut Decisions) -> bool {
    let flow = ControlFlow::new(function);
    let definitions = Definitions::new(function, &flow);
    let mut short = Vec::new();
    for &header in flow.order() {
        let Some(counted) = CountedLoop::at(function, &flow, &definitions, header) else {
            continue;
        };
        let origin = function.blocks[counted.back.from].terminator.origin;
        if let Some(lanes) = Lanes::of(function, &definitions, &counted) {
            let fact = Fact::LaneBytes(lanes.size);
            record(decisions, origin, Verdict::LoopVectorized, fact);
        } else if unroll::is_worthwhile(function, &counted) {
            record(decisions, origin, Verdict::LoopUnrolled, Fact::TurnsAtOnce(unroll::COPIES));
            short.push(counted);
        }
    }
    unroll::all(function, &flow, &short);
    !short.is_empty()
}

fn record(decisions: &mut Decisions, origin: Origin, verdict: Verdict, fact: Fact) {
    decisions.record(origin, Pass::Loops, verdict, vec![Step::new(origin, fact)]);
}
