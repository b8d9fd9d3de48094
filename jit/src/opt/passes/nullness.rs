//! Removes null checks, and the barriers of stores of null.
//!
//! A reference is not null if it is new, a string or an exception; after it has been dereferenced;
//! as the receiver of a method that a dispatch, which traps on null, has entered;
//! and on the side of a test that says so. An SSA value never changes, so this lasts, and it passes
//! through block parameters, arguments and results if it holds for all of them. A store of null
//! needs no barrier, because marking is by incremental update and takes no snapshot.
//!
//! It gives up on loads: a field may be read before it is set.
//! It assumes that later modules call only entries.
//!
//! ```text
//!   %next = load %list.next       // keeps null_target
//!   store %list.next, null        // drops null_target, and its barrier
//!   %end = eq %next, null
//!   br %end, done, more
//! more:
//!   store %next.owner, %list      // drops null_target and null_value
//! ```

use super::elisions::Elisions;
use super::{Decisions, Pass, Verdict};
use crate::ir::{Checks, CompareOp, Constant, Effects, Function, Inst, Intrinsic, Op, Write};
use crate::opt::Unit;
use crate::opt::analysis::proof::{
    GenPoint, Input, Position, Proofs, Property, Rule, UntracedSource,
};
use crate::opt::analysis::{Body, Fact, Point, Store, Use};

/// How many instructions may lie between a cast and the use that rules out null.
const MAX_CAST_DISTANCE: usize = 4;

pub fn run(unit: &mut Unit, decisions: &mut Decisions) {
    for &id in unit.calls().reachable() {
        for (Point { block, index }, check) in checks_before_casts(&unit.module().functions[id]) {
            unit.function_mut(id).blocks[block].insts.insert(index, check);
        }
    }
    let overview = unit.overview(decisions.are_wanted());
    let stores: Vec<_> = overview.stores().collect();
    let mut checked: Vec<_> = overview.bodies().flat_map(dereferences).collect();
    checked.extend(overview.bodies().flat_map(class_tests));
    let values = || stores.iter().filter_map(|store| store.value);
    let not_null = Proofs::new(&overview, &NotNull, checked.iter().map(|c| c.0).chain(values()));
    let null = Proofs::new(&overview, &Null, values());

    let mut elisions = Elisions::new(Pass::Nullness, decisions);
    for &(at, check) in checked.iter().filter(|&&(at, _)| not_null.holds(at)) {
        elisions.remove(at.function, at.point, check);
    }
    for store in &stores {
        decide_target(store, &not_null, &mut elisions);
        match store.value {
            Some(value) if null.holds(value) => {
                elisions.decide(store, Verdict::ValueNull, || null.reason(value));
            }
            Some(value) if not_null.holds(value) => {
                elisions.decide(store, Verdict::ValueNotNull, || not_null.reason(value));
            }
            Some(value) => {
                elisions.decide(store, Verdict::ValueMayBeNull, || not_null.reason(value))
            }
            None => {}
        }
    }
    elisions.apply(unit);
}

/// A cast lets null pass. Where that would trap straight afterwards, one null check before the cast does
/// for both. Gives those checks, last first.
fn checks_before_casts(function: &Function) -> Vec<(Point, Inst)> {
    let check = |(point, cast): (Point, &Inst)| {
        let (&Op::Cast { value: object, checked: true }, Some(result)) = (&cast.op, cast.result)
        else {
            return None;
        };
        let later =
            function.blocks[point.block].insts[point.index + 1..].iter().take(MAX_CAST_DISTANCE);
        let mut later = later.map(|inst| (inst, inst.op.effects()));
        let (user, effects) =
            later.find(|(_, effects)| !effects.is_removable || effects.can_trap())?;
        let is_first = effects.dereferences == Some(result)
            && !matches!(effects.writes, Some(Write::Range { .. }));
        let op = Op::Intrinsic(Intrinsic::NonNull { object });
        is_first.then(|| (point, Inst::new(None, op, user.origin, function)))
    };
    let mut checks: Vec<_> = Point::all(function).filter_map(check).collect();
    checks.reverse();
    checks
}

fn decide_target(store: &Store, not_null: &Proofs, elisions: &mut Elisions) {
    match store.target {
        _ if !store.checks.contains(Checks::NULL_TARGET) => {}
        Some(target) if not_null.holds(target) => {
            elisions.decide(store, Verdict::TargetNotNull, || not_null.reason(target));
        }
        Some(target) => {
            elisions.decide(store, Verdict::TargetMayBeNull, || not_null.reason(target))
        }
        None => elisions.decide_by(store, Verdict::TargetNotNull, Fact::Static),
    }
}

struct NotNull;

impl Property for NotNull {
    const OF_RECEIVERS: bool = true;

    fn of_constant(&self, constant: Constant) -> bool {
        constant != Constant::Null
    }

    fn of_untraced(&self, source: UntracedSource) -> bool {
        source == UntracedSource::Exception
    }

    fn of_result(&self, _: &Function, op: &Op) -> Rule {
        match op {
            Op::New { .. } | Op::Spawn { .. } | Op::Pack { .. } => Rule::Holds,
            Op::Intrinsic(Intrinsic::Weak { .. } | Intrinsic::WeakQueue | Intrinsic::Backtrace) => {
                Rule::Holds
            }
            _ => Rule::Fails,
        }
    }

    fn gen_points(&self, body: &Body) -> Vec<GenPoint> {
        // Not even `catch_all` sees that trap, so a receiver is not null in the handler either.
        let dereferenced = dereferences(body).into_iter().map(|(at, _)| GenPoint {
            value: at.value,
            position: Position::After(at.point),
            fact: Fact::Dereferenced,
        });
        dereferenced.chain(tests(body, Nullity::NotNull)).collect()
    }
}

struct Null;

impl Property for Null {
    fn of_constant(&self, constant: Constant) -> bool {
        constant == Constant::Null
    }

    fn of_result(&self, _: &Function, op: &Op) -> Rule {
        match *op {
            Op::Load { place, .. } => Rule::Follows(Input::Contents(place)),
            _ => Rule::Fails,
        }
    }

    fn gen_points(&self, body: &Body) -> Vec<GenPoint> {
        tests(body, Nullity::Null)
    }
}

/// Each operand that traps if it is null, with the check that does so.
fn dereferences(body: &Body) -> Vec<(Use, Checks)> {
    let mut found = Vec::new();
    let mut add = |point, effects: Effects| {
        let here = |value| Use { function: body.id, point, value };
        if let Some(Write::Range { source, .. }) = effects.writes {
            found.push((here(source), Checks::NULL_SOURCE));
        }
        found.extend(effects.dereferences.map(|object| (here(object), Checks::NULL_TARGET)));
    };
    for (point, inst) in Point::all(body.function) {
        add(point, inst.op.effects());
    }
    for (block, data) in body.function.blocks.iter() {
        add(Point::terminator(body.function, block), data.terminator.exit.effects());
    }
    found
}

/// Each object that is tested for null before its class is read.
fn class_tests(body: &Body) -> Vec<(Use, Checks)> {
    let tested = |(point, inst): (Point, &Inst)| {
        let value = inst.op.effects().tests_class_of?;
        Some((Use { function: body.id, point, value }, Checks::NULL_SOURCE))
    };
    Point::all(body.function).filter_map(tested).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Nullity {
    Null,
    NotNull,
}

/// Where a branch or an `assert` shows a reference to have that nullity.
fn tests(body: &Body, wanted: Nullity) -> Vec<GenPoint> {
    let is_null =
        |value| body.function.constant(body.definitions.original(value)) == Some(Constant::Null);
    let gen_point = |(test, outcome, position): (&Op, bool, Position)| {
        let (value, nullity) = match *test {
            Op::Is(object, _) | Op::Holds(object, _) if outcome => (object, Nullity::NotNull),
            Op::Compare(op @ (CompareOp::Eq | CompareOp::Ne), value, other)
            | Op::Compare(op @ (CompareOp::Eq | CompareOp::Ne), other, value)
                if is_null(other) =>
            {
                let equal = outcome == (op == CompareOp::Eq);
                #[cfg(test)]
                let equal = equal && !super::planted::is_active(super::planted::Flaw::NullTest);
                (value, if equal { Nullity::Null } else { Nullity::NotNull })
            }
            _ => return None,
        };
        (nullity == wanted).then_some(GenPoint { value, position, fact: Fact::Tested })
    };
    body.decided_tests().into_iter().filter_map(gen_point).collect()
}
