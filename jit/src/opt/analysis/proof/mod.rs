//! Proves that a property holds of a value on every path through the whole module.
//!
//! A question is traced backwards from the use: through blocks to the value's definition, from a
//! block parameter to its arguments, from a function's parameter to every call, from a call's result
//! to every return, and from a load to every store into that kind of place. Each claim met on the
//! way becomes one node of a graph, whatever number of questions lead to it. Every claim is then
//! taken as true until one of its inputs is shown false, which is induction over the program's
//! steps, and so covers loops and recursion. Both phases are linear in the size of the graph.
//!
//! It gives up on telling callers apart: a parameter has a property only if every call gives it.

mod gen_kill;
mod graph;
mod tracer;

use self::graph::{Node, Solution};
use self::tracer::{Tracer, Uses};
use super::{Body, Chain, Fact, Incoming, Overview, Point, Routine, Use};
use crate::ir::{Block, Constant, FieldId, FuncId, Function, Op, Place, StaticId, Value};

/// Something that a value can have. Copies, casts, `select`, edges, calls and returns pass it on.
pub trait Property {
    /// Whether a collection can take it away.
    const ENDS_AT_SAFEPOINTS: bool = false;

    /// Whether an object has it if a dispatch on it finds a method.
    const OF_RECEIVERS: bool = false;

    fn of_constant(&self, constant: Constant) -> bool;

    fn of_untraced(&self, _: UntracedSource) -> bool {
        false
    }

    /// Whether the result of `op` has it, where `op` does not merely pass a value on.
    fn of_result(&self, function: &Function, op: &Op) -> Rule;

    /// Why the value has it wherever it is used, if that is known beforehand.
    fn given(&self, _: FuncId, _: Value) -> Option<Fact> {
        None
    }

    /// The places from which on a value has it, whatever was known before.
    fn gen_points(&self, _: &Body) -> Vec<GenPoint> {
        Vec::new()
    }
}

/// Where a value comes from when it is not traced any further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UntracedSource {
    Host,
    Spawn,
    Exception,
}

pub enum Rule {
    Holds,
    Fails,
    Follows(Input),
    FollowsEither(Input, Input),
}

pub enum Input {
    Operand(Value),
    /// Everything that is ever stored in this place of any object. The property must not end at
    /// safepoints, and must hold of the zero or null that the place starts with.
    Contents(Place),
}

/// As in dataflow analysis, a place from which on `value` has the property.
pub struct GenPoint {
    pub value: Value,
    pub position: Position,
    pub fact: Fact,
}

#[derive(Clone, Copy, Debug)]
pub enum Position {
    After(Point),
    Edge(Incoming),
}

/// The places that a load cannot tell apart. All arrays are one, since `arraycopy` links them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    Field(FieldId),
    Static(StaticId),
    Elements,
}

impl From<Place> for Cell {
    fn from(place: Place) -> Self {
        match place {
            Place::Field(_, field) => Self::Field(field),
            Place::Element { .. } => Self::Elements,
            Place::Static(id) => Self::Static(id),
        }
    }
}

/// "The property holds of this". Its values are originals, never copies or casts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    /// The value, where it is defined.
    Defined(FuncId, Value),
    /// The value, at the start of a block that does not define it.
    Entering(FuncId, Value, Block),
    /// The value, because of the gen point after that point.
    AtGenPoint(Use),
    Parameter(Routine, usize),
    Result(Routine),
    Contents(Cell),
}

/// The answers to a set of questions, and to all that they depend on.
pub struct Proofs {
    solution: Solution,
    uses: Uses,
}

impl Proofs {
    pub fn new(
        overview: &Overview,
        property: &impl Property,
        questions: impl IntoIterator<Item = Use>,
    ) -> Self {
        let mut tracer = Tracer::new(overview, property);
        questions.into_iter().for_each(|question| tracer.trace_use(question));
        let (graph, uses) = tracer.finish();
        Self { solution: graph.solve(), uses }
    }

    /// Whether the property was proved there. A use that no question led to counts as unproved.
    pub fn holds(&self, at: Use) -> bool {
        self.uses.get(at).is_some_and(|node| self.solution.holds(node))
    }

    /// One way in which the value gets the property, or in which it may lack it. It is empty
    /// unless the overview explains.
    pub fn reason(&self, question: Use) -> Chain {
        self.solution.reason(self.node(question))
    }

    /// The claims that these questions, which hold, rest on.
    pub fn support(&self, questions: impl IntoIterator<Item = Use>) -> Vec<Claim> {
        self.solution.support(questions.into_iter().map(|question| self.node(question)))
    }

    /// The claims that were met and could not be proved.
    pub fn failures(&self) -> impl Iterator<Item = Claim> {
        self.solution.claims_where(|node| !self.solution.holds(node))
    }

    fn node(&self, question: Use) -> Node {
        self.uses.get(question).expect("the question was asked")
    }
}

/// The variables that have the property where they are defined. It looks at `variables`, which are
/// originals, and at all that those may get their values from.
pub fn defined_with(
    overview: &Overview,
    property: &impl Property,
    variables: impl IntoIterator<Item = (FuncId, Value)>,
) -> Vec<(FuncId, Value)> {
    let mut tracer = Tracer::new(overview, property);
    variables.into_iter().for_each(|(id, value)| tracer.trace_claim(Claim::Defined(id, value)));
    let solution = tracer.finish().0.solve();
    let proved = solution.claims_where(|node| solution.holds(node));
    let variable = |claim| match claim {
        Claim::Defined(id, value) => Some((id, value)),
        _ => None,
    };
    proved.filter_map(variable).collect()
}
