//! Extends a finished trace to the values of the `Weak`s that it has reached along with their keys.
//!
//! No tracer knows of `Weak`s. Instead a *round* goes through those that are undecided, and gives the
//! tracer each value that is now due. Tracing those may make more due, so a chain would take a round
//! for each link. After a few rounds a *walk* therefore looks ahead: it follows the due values through
//! what is still unreached, changing nothing, and wakes each `Weak` as it meets what that waits for.
//! That finds all that will become due, in linear time, and leaves the tracers' loops as they are.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::heap::{Classes, Object, Weak};

/// A walk costs several times as much for each object as tracing does, so shallow nesting gets none.
const PLAIN_ROUNDS: usize = 4;

/// A trace of the heap, which has run out of work.
pub trait ResumableTrace {
    /// Whether the object survives as things stand. Its slots must be readable if not.
    fn has_reached(&self, object: Object) -> bool;

    /// Traces from these objects too, and says whether it has run out of work again.
    fn trace_from(&mut self, objects: &[Object]) -> bool;
}

/// Traces all the values that are or become due, and says whether it finished. If not, it must be
/// called again once the trace has. `rounds` counts over all such calls. A `Weak` that has been
/// copied is read where it was.
pub fn resolve(
    classes: &Classes,
    trace: &mut impl ResumableTrace,
    weaks: impl Iterator<Item = Weak>,
    rounds: &mut usize,
) -> bool {
    let is_undecided = |weak: &Weak| weak.value().load().is_some_and(|it| !trace.has_reached(it));
    let mut undecided: Vec<_> = weaks.filter(is_undecided).collect();
    loop {
        let is_due = |weak: &mut Weak| obstacle(*weak, |it| trace.has_reached(it)).is_none();
        let mut due: Vec<_> = undecided.extract_if(.., is_due).map(value_of).collect();
        if due.is_empty() {
            return true;
        }
        *rounds += 1;
        if *rounds > PLAIN_ROUNDS {
            walk(classes, trace, std::mem::take(&mut undecided), &mut due);
        }
        if !trace.trace_from(&due) {
            return false;
        }
    }
}

fn value_of(undecided: Weak) -> Object {
    undecided.value().load().expect("a value that is no object needs no decision")
}

/// What must be reached before the value is due.
fn obstacle(weak: Weak, is_reached: impl Fn(Object) -> bool) -> Option<Object> {
    [weak.object()].into_iter().chain(weak.key().load()).find(|&it| !is_reached(it))
}

/// Adds to `due` each value that tracing from it would make due, in the end.
#[cold]
fn walk(
    classes: &Classes,
    trace: &impl ResumableTrace,
    mut woken: Vec<Weak>,
    due: &mut Vec<Object>,
) {
    let mut waiting: FxHashMap<Object, Vec<Weak>> = FxHashMap::default();
    let mut seen = FxHashSet::default();
    let mut pending = due.clone();
    loop {
        // A `Weak` waits at most twice: for itself, and for its key.
        for weak in woken.drain(..) {
            match obstacle(weak, |it| trace.has_reached(it) || seen.contains(&it)) {
                Some(object) => waiting.entry(object).or_default().push(weak),
                None => {
                    [&mut *due, &mut pending].into_iter().for_each(|it| it.push(value_of(weak)))
                }
            }
        }
        let Some(object) = pending.pop().filter(|_| !waiting.is_empty()) else { return };
        if !trace.has_reached(object) && seen.insert(object) {
            woken.extend(waiting.remove(&object).into_iter().flatten());
            classes.for_each_slot(object, |slot| pending.extend(slot.load()));
        }
    }
}
