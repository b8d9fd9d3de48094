//! The analyses that every whole-module pass starts from, gathered in one place.

use cranelift_entity::PrimaryMap;

use super::{CallEffects, CallGraph, ControlFlow, Definitions, Point};
use crate::ir::{Checks, FuncId, Function, Inst, Module, Op, Origin, Value, Write};

pub struct Overview<'m> {
    pub module: &'m Module,
    pub calls: &'m CallGraph,
    pub effects: &'m CallEffects,
    /// Whether analyses keep the reasons for their answers.
    pub explains: bool,
    bodies: PrimaryMap<FuncId, Option<Body<'m>>>,
}

/// What is known of one function until its code changes.
pub struct Outline {
    pub flow: ControlFlow,
    definitions: Definitions,
    /// The instructions that store, or remember. Most questions start from these few.
    writes: Vec<Point>,
}

impl Outline {
    pub fn new(function: &Function) -> Self {
        let flow = ControlFlow::new(function);
        let writes = Point::all(function).filter_map(|(point, inst)| {
            let effects = inst.op.effects();
            (effects.writes.is_some() || effects.remembers).then_some(point)
        });
        Self { definitions: Definitions::new(function, &flow), flow, writes: writes.collect() }
    }
}

/// A reachable function.
pub struct Body<'m> {
    pub id: FuncId,
    pub function: &'m Function,
    pub flow: &'m ControlFlow,
    pub definitions: &'m Definitions,
    writes: &'m [Point],
}

impl Body<'_> {
    /// The number of instructions and terminators. Budgets are in proportion to this.
    pub fn size(&self) -> usize {
        self.function.blocks.values().map(|block| block.insts.len() + 1).sum()
    }
}

/// A value as it is at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub function: FuncId,
    pub point: Point,
    pub value: Value,
}

/// A store of one reference, or of a range of them.
#[derive(Clone, Copy, Debug)]
pub struct Store {
    pub function: FuncId,
    pub point: Point,
    pub origin: Origin,
    pub checks: Checks,
    /// The object that is written, or `None` for a static.
    pub target: Option<Use>,
    /// The reference that is stored, or `None` for an `arraycopy`.
    pub value: Option<Use>,
    pub into_array: bool,
}

impl Store {
    fn new(body: &Body, point: Point, inst: &Inst) -> Option<Self> {
        let write = match inst.op {
            // Its barrier is that of a copy of the range onto itself.
            Op::RememberRange { array, .. } => Write::Range { source: array, target: array },
            ref op => op.effects().writes?,
        };
        let (target, value) = match write {
            Write::One { place, value } => (place.object(), Some(value)),
            Write::Range { target, .. } => (Some(target), None),
        };
        let here = |value| Use { function: body.id, point, value };
        write.is_of_references(body.function).then(|| Self {
            function: body.id,
            point,
            origin: inst.origin,
            checks: inst.checks,
            target: target.map(here),
            value: value.map(here),
            into_array: write.is_into_array(),
        })
    }
}

impl<'m> Overview<'m> {
    pub fn new(
        module: &'m Module,
        calls: &'m CallGraph,
        effects: &'m CallEffects,
        outline: impl Fn(FuncId) -> &'m Outline,
        explains: bool,
    ) -> Self {
        let mut bodies: PrimaryMap<_, _> = module.functions.keys().map(|_| None).collect();
        for &id in calls.reachable() {
            let Outline { flow, definitions, writes } = outline(id);
            let function = &module.functions[id];
            bodies[id] = Some(Body { id, function, flow, definitions, writes });
        }
        Self { module, calls, effects, explains, bodies }
    }

    pub fn body(&self, id: FuncId) -> &Body<'m> {
        self.bodies[id].as_ref().expect("only reachable functions are analysed")
    }

    pub fn bodies(&self) -> impl Iterator<Item = &Body<'m>> {
        self.bodies.values().flatten()
    }

    /// Every reachable instruction.
    pub fn insts(&self) -> impl Iterator<Item = (&Body<'m>, Point, &'m Inst)> {
        self.bodies()
            .flat_map(|body| Point::all(body.function).map(move |(at, inst)| (body, at, inst)))
    }

    /// Every reachable instruction that stores anything, or remembers.
    pub fn writes(&self) -> impl Iterator<Item = (&Body<'m>, Point, &'m Inst)> {
        self.bodies().flat_map(|body| {
            body.writes.iter().filter_map(move |&at| Some((body, at, at.inst(body.function)?)))
        })
    }

    pub fn stores(&self) -> impl Iterator<Item = Store> {
        self.writes().filter_map(|(body, point, inst)| Store::new(body, point, inst))
    }

    /// The stores that still have a barrier.
    pub fn barriers(&self) -> Vec<Store> {
        let kept = self.writes().filter(|(_, _, inst)| inst.checks.has_barrier());
        kept.filter_map(|(body, point, inst)| Store::new(body, point, inst)).collect()
    }
}
