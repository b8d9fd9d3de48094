//! Removes barriers across collections, calls and loops.
//!
//! It rests on the runtime's promise *Kept*: when a pause ends, a tenured object in a flagged frame
//! slot is remembered. So an object that is young or remembered once stays so, for as long as some
//! flagged value holds it at every safepoint. That is true of a new object, and of one that a barrier
//! has just remembered whatever it stored; and it passes through block parameters, arguments and
//! results if it holds for all of them. Every value on the way from there to a store that loses its
//! barrier is listed in `Function::kept_remembered`. Each is live until the next one takes over.
//!
//! The promise does not cover cards, so it serves element stores only in arrays that are known to be
//! short. It gives up on loaded objects until their first barrier, and on statics.
//! It assumes that later modules call only entries, into whose callers no barrier moves.
//!
//! ```text
//!   %node = load %tree.root
//!   // remember %node             in place of the next store's own barrier
//!   store %node.left, %a
//!   %b = call @build()            // may collect: the slot of %node is flagged
//!   store %node.right, %b         // drops its barrier
//! ```

mod callers;
mod lookahead;
mod motion;
mod rewrite;
mod short;

use rustc_hash::{FxHashMap, FxHashSet};

use self::callers::Copies;
use self::rewrite::Rewrite;
use self::short::Short;
use super::heap_check::StackValues;
use super::{Decisions, Pass, Verdict};
use crate::ir::{Checks, Constant, FuncId, Function, Op, Origin, Value};
use crate::opt::Unit;
use crate::opt::analysis::proof::{Claim, GenPoint, Position, Proofs, Property, Rule};
use crate::opt::analysis::{Body, Fact, Overview, Step, Store, Use};

/// Each round copies one more level of callees, or moves barriers out of one more loop or call.
const MAX_ROUNDS: usize = 4;

pub fn run(unit: &mut Unit, decisions: &mut Decisions) {
    let (mut copies, mut copying_rounds) = (Copies::default(), 0..MAX_ROUNDS);
    let mut moving_rounds = 0..MAX_ROUNDS;
    loop {
        let overview = unit.overview(decisions.are_wanted());
        let survey = Survey::new(&overview);
        // A copy needs no barrier at all, where a move would leave one in each other caller.
        let redirections = copying_rounds.next().map(|_| copies.plan(&overview, &survey));
        if let Some(redirections) = redirections.filter(|it| !it.is_empty()) {
            copies.apply(unit, redirections);
            continue;
        }
        let moves = moving_rounds.next().map(|_| motion::plan(&overview, &survey));
        match moves.filter(|moves| !moves.is_empty()) {
            Some(moves) => moves.apply(unit),
            None => return survey.conclude(decisions).apply(unit),
        }
    }
}

/// A barrier that is needless if its target is kept, and that can otherwise make it so.
#[derive(Clone, Copy)]
struct Barrier {
    target: Use,
    origin: Origin,
    checks: Checks,
    /// Whether it is a store's own. If not, it is an `Op::Remember` from an earlier round.
    of_store: bool,
}

type ByFunction = FxHashMap<FuncId, Vec<Barrier>>;

/// The module's barriers, and which of their targets are kept.
struct Survey {
    barriers: Vec<Barrier>,
    by_function: ByFunction,
    /// The stores whose barriers nothing can replace, and why.
    fixed: Vec<Step>,
    kept: Proofs,
}

impl Survey {
    fn new(overview: &Overview) -> Self {
        let stores = overview.barriers();
        let arrays = stores.iter().filter(|store| store.into_array).filter_map(|s| s.target);
        let short = Proofs::new(overview, &Short, arrays);
        let (mut barriers, mut fixed) = (Vec::new(), Vec::new());
        for Store { target, origin, checks, into_array, .. } in stores {
            match target {
                Some(target) if !into_array || short.holds(target) => {
                    barriers.push(Barrier { target, origin, checks, of_store: true });
                }
                Some(_) => fixed.push(Step::new(origin, Fact::MayBeLong)),
                None => fixed.push(Step::new(origin, Fact::Static)),
            }
        }
        for (body, point, inst) in overview.writes() {
            if let Op::Remember(value) = inst.op {
                let (target, origin) = (Use { function: body.id, point, value }, inst.origin);
                barriers.push(Barrier { target, origin, checks: inst.checks, of_store: false });
            }
        }

        let mut by_function = ByFunction::default();
        for &barrier in &barriers {
            by_function.entry(barrier.target.function).or_default().push(barrier);
        }
        let targets = || barriers.iter().map(|barrier| barrier.target);
        let property =
            Kept { on_stack: StackValues::new(overview, targets()), barriers: &by_function };
        let kept = Proofs::new(overview, &property, targets());
        Self { barriers, by_function, fixed, kept }
    }

    fn conclude(self, decisions: &mut Decisions) -> Rewrite {
        let mut rewrite = Rewrite::default();
        let mut relied_on = FxHashSet::default();
        let targets = self.barriers.iter().map(|barrier| barrier.target);
        for claim in self.kept.support(targets.filter(|&target| self.kept.holds(target))) {
            match claim {
                Claim::Defined(id, value) | Claim::Entering(id, value, _) => {
                    rewrite.keep(id, value)
                }
                Claim::AtGenPoint(at) => {
                    rewrite.keep(at.function, at.value);
                    relied_on.insert((at.function, at.point));
                }
                Claim::Parameter(..) | Claim::Result(_) | Claim::Contents(_) => {}
            }
        }

        for barrier in &self.barriers {
            let target = barrier.target;
            let verdict = if self.kept.holds(target) {
                Verdict::TargetKept
            } else if relied_on.contains(&(target.function, target.point)) {
                Verdict::CoversLaterStores
            } else {
                Verdict::TargetNotKept
            };
            if barrier.of_store && decisions.are_wanted() {
                decisions.record(
                    barrier.origin,
                    Pass::Remembered,
                    verdict,
                    self.kept.reason(target),
                );
            }
            match (verdict, barrier.of_store) {
                (Verdict::CoversLaterStores, true) => {
                    rewrite.remember_before(target, barrier);
                    rewrite.drop_barrier(target);
                }
                (Verdict::CoversLaterStores, false) | (Verdict::TargetNotKept, true) => {}
                _ => rewrite.drop_barrier(target),
            }
        }
        for step in self.fixed {
            decisions.record(step.origin, Pass::Remembered, Verdict::TargetNotKept, vec![step]);
        }
        rewrite
    }
}

/// The reference is null, on the stack, young or remembered, provided that its slots are flagged.
struct Kept<'b> {
    on_stack: StackValues,
    barriers: &'b ByFunction,
}

impl Property for Kept<'_> {
    fn of_constant(&self, constant: Constant) -> bool {
        constant == Constant::Null
    }

    fn of_result(&self, _: &Function, op: &Op) -> Rule {
        if matches!(op, Op::New { .. }) { Rule::Holds } else { Rule::Fails }
    }

    fn given(&self, function: FuncId, value: Value) -> Option<Fact> {
        self.on_stack.given(function, value)
    }

    /// After a barrier its target is kept either way: it was before, or the barrier is made
    /// unconditional once something relies on it.
    fn gen_points(&self, body: &Body) -> Vec<GenPoint> {
        let gen_point = |barrier: &Barrier| GenPoint {
            value: barrier.target.value,
            position: Position::After(barrier.target.point),
            fact: if barrier.of_store { Fact::Remembered } else { Fact::BarrierMoved },
        };
        self.barriers.get(&body.id).into_iter().flatten().map(gen_point).collect()
    }
}
