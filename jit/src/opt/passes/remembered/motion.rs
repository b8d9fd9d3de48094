//! Moves barriers to where they run less often.
//!
//! Where paths meet, a target may be kept on some and not on others: on a loop's back edge but not
//! at its entry, or at some calls of a setter. If a barrier on it is certain to follow, an
//! `Op::Remember` on each of the other paths makes that barrier needless. Each run of a new one
//! stands for a run of the old one, so the count cannot rise.
//!
//! A loop that tests first may run zero times. Its test is copied in front of it, which gives it an
//! entry that is taken only when the body runs.

use rustc_hash::FxHashMap;

use super::lookahead::Lookahead;
use super::rewrite::Rewrite;
use super::{Barrier, ByFunction, Survey};
use crate::ir::{Block, Exit, FuncId, Function, Value};
use crate::opt::analysis::proof::{Claim, Proofs};
use crate::opt::analysis::{Definition, Incoming, Overview, Point, Use};
use crate::opt::passes::loops::rotate;

/// How many calls may each get a copy of their callee's barrier.
const MAX_CALLERS: usize = 8;

pub fn plan(overview: &Overview, survey: &Survey) -> Rewrite {
    let mut planner = Planner {
        overview,
        kept: &survey.kept,
        barriers: &survey.by_function,
        lookaheads: FxHashMap::default(),
        rewrite: Rewrite::default(),
    };
    let mut into_callers = Vec::new();
    for claim in survey.kept.failures() {
        match claim {
            Claim::Entering(id, value, block) => planner.at_merge(id, value, block, None),
            Claim::Defined(id, value) => match overview.body(id).definitions.of(value) {
                Some(Definition::Parameter(Function::ENTRY, index)) => {
                    into_callers.extend(planner.at_entry(id, index));
                }
                Some(Definition::Parameter(block, index)) => {
                    planner.at_merge(id, value, block, Some(index));
                }
                _ => {}
            },
            _ => {}
        }
    }
    planner.move_into_callers(&into_callers, &survey.barriers);
    planner.rewrite
}

struct Planner<'a> {
    overview: &'a Overview<'a>,
    kept: &'a Proofs,
    barriers: &'a ByFunction,
    lookaheads: FxHashMap<FuncId, Lookahead<'a>>,
    rewrite: Rewrite,
}

/// A barrier on a parameter that its callers could run instead.
struct IntoCallers {
    barrier: Barrier,
    /// The argument at each call.
    arguments: Vec<Use>,
}

impl<'a> Planner<'a> {
    fn lookahead(&mut self, id: FuncId) -> &Lookahead<'a> {
        self.lookaheads.entry(id).or_insert_with(|| {
            let barriers = self.barriers.get(&id).map_or(&[][..], Vec::as_slice);
            Lookahead::new(self.overview.body(id), barriers, self.overview.effects)
        })
    }

    /// `value` is not kept at the start of `block`, whose parameter it may be.
    fn at_merge(&mut self, id: FuncId, value: Value, block: Block, parameter: Option<usize>) {
        let body = self.overview.body(id);
        let incoming = body.flow.incoming(block);
        if incoming.len() < 2 {
            return;
        }
        let arrival = |&edge: &Incoming| {
            let value = parameter.map_or(value, |index| edge.args(body.function)[index]);
            (edge, Use { function: id, point: Point::end(body.function, edge.from), value })
        };
        let lacking: Vec<_> =
            incoming.iter().map(arrival).filter(|&(_, at)| !self.kept.holds(at)).collect();
        // On a back edge it would run as often as before, and do more work each time.
        let on_back_edge = lacking.iter().any(|(edge, _)| body.flow.retreats(edge.from, block));
        if lacking.len() == incoming.len() || on_back_edge {
            return;
        }

        let lookahead = self.lookahead(id);
        if let Some(barrier) = lookahead.certain_barrier(value, block) {
            for (edge, at) in lacking {
                self.rewrite.remember_on_edge(edge, at, &barrier);
            }
        } else if loop_body(lookahead, block)
            .is_some_and(|first| lookahead.certain_barrier(value, first).is_some())
        {
            self.rewrite.copy_loop_test(id, block, body.flow.forward_edges(block).collect());
        }
    }

    /// The parameter with that index is not kept at every call.
    fn at_entry(&mut self, id: FuncId, index: usize) -> Option<IntoCallers> {
        let Overview { module, calls, .. } = self.overview;
        let function = &module.functions[id];
        if !calls.has_only_direct_callers(id) {
            return None;
        }
        let barrier =
            self.lookahead(id).certain_barrier(function.params()[index], Function::ENTRY)?;
        let arguments = calls.sites(id.into()).iter().map(|site| site.argument(module, index));
        Some(IntoCallers { barrier, arguments: arguments.collect() })
    }

    /// Such a move gains only if some call then needs no barrier of its own: its argument is kept
    /// already, has another barrier that can cover it, or stays the same while a loop runs.
    fn move_into_callers(&mut self, moves: &[IntoCallers], barriers: &[Barrier]) {
        let (overview, kept) = (self.overview, self.kept);
        let object =
            |at: Use| (at.function, overview.body(at.function).definitions.original(at.value));
        let mut demands = FxHashMap::<_, usize>::default();
        let arguments = moves.iter().flat_map(|found| found.arguments.iter().copied());
        for at in barriers.iter().map(|barrier| barrier.target).chain(arguments) {
            *demands.entry(object(at)).or_default() += 1;
        }
        for IntoCallers { barrier, arguments } in moves {
            let lacking = || arguments.iter().copied().filter(|&at| !kept.holds(at));
            let mut gains =
                |at| kept.holds(at) || demands[&object(at)] > 1 || self.is_invariant(at);
            if lacking().count() <= MAX_CALLERS && arguments.iter().any(|&at| gains(at)) {
                for at in lacking() {
                    let origin = at.point.origin(overview.body(at.function).function);
                    self.rewrite.remember_before(at, &Barrier { origin, ..*barrier });
                }
            }
        }
    }

    fn is_invariant(&mut self, at: Use) -> bool {
        let Lookahead { body, loops, .. } = self.lookahead(at.function);
        let definition = body.definitions.of(body.definitions.original(at.value));
        definition.is_some_and(|found| loops.depth(found.block()) < loops.depth(at.point.block))
    }
}

/// The first block after the test, if `header` is a loop's test that is cheap and safe to copy.
fn loop_body(lookahead: &Lookahead, header: Block) -> Option<Block> {
    let Lookahead { body, dominators, .. } = lookahead;
    let test = &body.function.blocks[header];
    let Exit::Branch { yes, no, .. } = &test.terminator.exit else { return None };
    let is_cheap = rotate::can_copy_test(body.function, header);
    let leads_round = |first: Block| {
        let mut latches = body.flow.latches(header).peekable();
        latches.peek().is_some() && latches.all(|latch| dominators.dominates(first, latch))
    };
    let is_body = |&first: &Block| body.flow.incoming(first).len() == 1 && leads_round(first);
    [yes.block, no.block].into_iter().find(is_body).filter(|_| is_cheap)
}
