//! Which values are null, immediates or immortal, and so need no barrier wherever they are stored.
//!
//! Strings and the results of `new_immortal` are. So is every value of a class that has no other
//! instances, such as an enum, and every element of a *private table* that is given nothing else: an
//! array that one static holds, and that is only ever indexed.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use crate::ir::{
    ClassId, Constant, FuncId, Function, Intrinsic, Op, Place, Placement, StaticId, Type, Value,
};
use crate::opt::analysis::proof::{GenPoint, Input, Position, Property, Rule};
use crate::opt::analysis::{Body, Fact, Overview, Point, mortal_classes};

pub struct Immortal<'a> {
    overview: &'a Overview<'a>,
    /// The classes that may have a mortal instance, or `None` if no class is known to have none.
    mortal: Option<EntitySet<ClassId>>,
    /// The statics that are no private tables of immortals. `None` if other code can reach them all.
    shared: Option<EntitySet<StaticId>>,
}

impl<'a> Immortal<'a> {
    pub fn new(overview: &'a Overview<'a>) -> Self {
        let mortal = mortal_classes(overview.module, overview.calls);
        let knows_statics = mortal.is_some() && overview.calls.world().is_none();
        let shared = knows_statics.then(|| {
            let mut shared = EntitySet::new();
            overview.bodies().for_each(|body| note_shared_tables(body, &mut shared));
            shared
        });
        Self { overview, mortal, shared }
    }

    /// Whether the value is of a class that has only immortal instances.
    pub fn by_class(&self, function: FuncId, value: Value) -> bool {
        #[cfg(test)]
        if super::planted::is_active(super::planted::Flaw::OneImmortalMakesAll) {
            return self.mortal.is_some();
        }
        let class = self.overview.body(function).function.ty(value).as_class();
        class.zip(self.mortal.as_ref()).is_some_and(|(class, mortal)| !mortal.contains(class))
    }

    fn is_from_table(&self, body: &Body, value: Value) -> bool {
        if let Some(shared) = &self.shared
            && let Some(&Op::Load { place: Place::Element { array, .. }, .. }) =
                body.definitions.op(body.function, value)
            && let Some(&Op::Load { place: Place::Static(id), .. }) =
                body.definitions.op(body.function, array)
        {
            return !shared.contains(id);
        }
        false
    }
}

impl Property for Immortal<'_> {
    fn of_constant(&self, _: Constant) -> bool {
        true
    }

    fn of_result(&self, _: &Function, op: &Op) -> Rule {
        match *op {
            Op::New { placement: Placement::Immortal, .. } => Rule::Holds,
            #[cfg(test)]
            Op::Pack { .. } if super::planted::is_active(super::planted::Flaw::NoBoxes) => {
                Rule::Holds
            }
            Op::Pack { may_box: false, .. } => Rule::Holds,
            Op::Load { place, .. } => Rule::Follows(Input::Contents(place)),
            _ => Rule::Fails,
        }
    }

    /// Where an `any` has been found to hold a float or a `bool`.
    fn gen_points(&self, body: &Body) -> Vec<GenPoint> {
        let function = body.function;
        if !function.insts().any(|it| matches!(it.op, Op::Holds(..) | Op::Unpack { .. })) {
            return Vec::new();
        }
        let tested = body.decided_tests().into_iter().filter_map(|decided| match decided {
            (&Op::Holds(value, ty), true, position) => Some((value, ty, position)),
            _ => None,
        });
        let unpacked = Point::all(function).filter_map(|(point, inst)| match inst.op {
            Op::Unpack { value, .. } => {
                Some((value, function.ty(inst.result?), Position::After(point)))
            }
            _ => None,
        });
        let immediates = tested.chain(unpacked).filter(|&(_, ty, _)| ty != Type::I64);
        immediates
            .map(|(value, _, position)| GenPoint { value, position, fact: Fact::Tested })
            .collect()
    }

    fn given(&self, function: FuncId, value: Value) -> Option<Fact> {
        let is_from_table = || self.is_from_table(self.overview.body(function), value);
        let by_class = self.by_class(function, value).then_some(Fact::OfImmortalClass);
        by_class.or_else(|| is_from_table().then_some(Fact::FromImmortalTable))
    }
}

fn note_shared_tables(body: &Body, shared: &mut EntitySet<StaticId>) {
    let Body { function, definitions, .. } = body;
    let op = |value| definitions.op(function, value);
    let mut tables = FxHashMap::<Value, StaticId>::default();
    for inst in function.insts() {
        let effects = inst.op.effects();
        match (&inst.op, inst.result) {
            (&Op::Load { place: Place::Static(id), .. }, Some(table)) => {
                _ = tables.insert(table, id)
            }
            (&Op::Store { place: Place::Static(id), value, .. }, _)
                if matches!(op(value), Some(Op::New { .. })) =>
            {
                shared.extend(tables.insert(value, id).into_iter().flat_map(|other| [id, other]));
            }
            _ => {
                if let Some(Place::Static(id)) = effects.writes.and_then(|write| write.place()) {
                    shared.insert(id);
                }
            }
        }
    }
    if tables.is_empty() {
        return;
    }
    let mut share = |value: Value| shared.extend(tables.get(&value).copied());
    for data in function.blocks.values() {
        data.terminator.exit.operands().for_each(&mut share);
        for inst in &data.insts {
            match inst.op {
                Op::Load { .. }
                | Op::Intrinsic(Intrinsic::Len { .. } | Intrinsic::NonNull { .. }) => {}
                Op::Compare(..) | Op::RememberRange { .. } => {}
                Op::Store { place: Place::Element { .. }, value, .. }
                    if matches!(
                        op(value),
                        Some(Op::New { placement: Placement::Immortal, .. })
                    ) => {}
                Op::Store { place: Place::Static(_), value, .. }
                    if matches!(op(value), Some(Op::New { .. })) => {}
                ref op => op.operands().for_each(&mut share),
            }
        }
    }
}
