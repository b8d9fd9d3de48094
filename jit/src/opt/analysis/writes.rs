//! Which places each instruction and each call may write.
//!
//! Places fall into a fixed number of regions by field, static or kind of element, so that a set of
//! them is one integer. Two places that can be the same are always in one region.
//!
//! What a call writes into objects that it makes itself changes nothing that its caller knew. So a
//! field that only constructors set stays known across every call but that of a constructor. A
//! *constructor* is any function whose first argument is always such a new object.

use std::ops::BitOr;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

use super::{CallGraph, CallSite, Routine, table};
use crate::ir::{
    Base, Call, Callee, FieldId, FuncId, Function, Module, Op, Place, SelectorId, Type, Value,
    Write,
};
#[cfg(test)]
use crate::opt::passes::planted::{self, Flaw};

/// A range of regions, which places of one kind take in turn.
#[derive(Clone, Copy)]
struct Band {
    first: usize,
    count: usize,
}

const ELEMENTS: Band = Band { first: 0, count: 8 };
const STATICS: Band = ELEMENTS.followed_by(24);
/// Fields that are written only while their object is being made.
const CONSTANT_FIELDS: Band = STATICS.followed_by(32);
const OTHER_FIELDS: Band = CONSTANT_FIELDS.followed_by(64);
const _: () = assert!(OTHER_FIELDS.first + OTHER_FIELDS.count == Region::COUNT);

/// How many copies are followed back to find a new object.
const MAX_COPIES: usize = 8;

impl Band {
    const fn followed_by(self, count: usize) -> Self {
        Self { first: self.first + self.count, count }
    }

    fn region(self, ordinal: usize) -> Region {
        Region(self.first + ordinal % self.count)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Region(usize);

impl Region {
    pub const COUNT: usize = u128::BITS as usize;

    pub fn index(self) -> usize {
        self.0
    }

    /// Reference arrays are covariant, so they all share one.
    fn of_elements(array: Type) -> Self {
        ELEMENTS.region(match (array.base, array.dimensions) {
            (Base::Bool, 1) => 0,
            (Base::I8, 1) => 1,
            (Base::I16, 1) => 2,
            (Base::I32, 1) => 3,
            (Base::I64, 1) => 4,
            (Base::F32, 1) => 5,
            (Base::F64, 1) => 6,
            _ => 7,
        })
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Regions(u128);

impl Regions {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u128::MAX);

    pub fn contains(self, region: Region) -> bool {
        self.0 & 1 << region.0 != 0
    }

    pub fn iter(mut self) -> impl Iterator<Item = Region> {
        std::iter::from_fn(move || {
            let lowest = (self.0 != 0).then(|| Region(self.0.trailing_zeros() as usize))?;
            self.0 &= self.0 - 1;
            Some(lowest)
        })
    }
}

impl From<Region> for Regions {
    fn from(region: Region) -> Self {
        Self(1 << region.0)
    }
}

impl BitOr for Regions {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What a call may write in the objects that are older than it.
#[derive(Clone, Copy, Default)]
struct CallWrites {
    anywhere: Regions,
    /// What a constructor writes in its first argument.
    constructing: Regions,
}

impl BitOr for CallWrites {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            anywhere: self.anywhere | other.anywhere,
            constructing: self.constructing | other.constructing,
        }
    }
}

/// No rewrite adds to what a call writes. So this holds for every later version of the code, and needs
/// no SSA form.
pub struct Writes {
    /// The fields that something other than the making of an object writes, each with its ordinal.
    changing: SecondaryMap<FieldId, Option<u32>>,
    /// A function that was added later may write anything.
    functions: SecondaryMap<FuncId, Regions>,
    methods: SecondaryMap<SelectorId, Regions>,
}

impl Writes {
    /// `module` must be whole, and not a part.
    pub fn new(module: &Module, calls: &CallGraph) -> Self {
        let mut sources = SecondaryMap::<FuncId, Sources>::new();
        for &id in calls.reachable() {
            sources[id] = Sources::new(&module.functions[id]);
        }
        let constructors = constructors(module, calls, &sources);
        let age = |id, object| match sources[id].of(object) {
            Source::New => Age::New,
            Source::FirstParameter if constructors.contains(id) => Age::Constructed,
            _ => Age::Old,
        };

        let mut writes = Self {
            changing: changing_fields(module, calls, age),
            functions: SecondaryMap::with_default(Regions::ALL),
            methods: SecondaryMap::new(),
        };
        calls.open_selectors().for_each(|selector| writes.methods[selector] = Regions::ALL);
        let mut summaries = SecondaryMap::<Routine, CallWrites>::new();
        for members in calls.components() {
            let ids = members.iter().filter_map(|&member| calls.function(member));
            let own = ids.map(|id| {
                writes
                    .summarize(&module.functions[id], (calls, &summaries), |object| age(id, object))
            });
            let callees = members.iter().flat_map(|&member| calls.callees(member));
            let anywhere =
                callees.map(|&it| summaries[it].anywhere).fold(Regions::NONE, BitOr::bitor);
            let summary = own.fold(CallWrites { anywhere, ..CallWrites::default() }, BitOr::bitor);
            for &member in members {
                summaries[member] = summary;
                if let Some(id) = calls.function(member) {
                    writes.functions[id] = summary.anywhere | summary.constructing;
                }
                if let Some(selector) = calls.selector(member) {
                    writes.methods[selector] = writes.methods[selector] | summary.anywhere;
                }
            }
        }
        writes
    }

    /// What `function` writes. It leaves out what its callees write in old objects.
    fn summarize(
        &self,
        function: &Function,
        (calls, summaries): (&CallGraph, &SecondaryMap<Routine, CallWrites>),
        age: impl Fn(Value) -> Age,
    ) -> CallWrites {
        let mut summary = CallWrites::default();
        let mut add = |object: Option<Value>, regions| match object.map_or(Age::Old, &age) {
            Age::New => {}
            Age::Constructed => summary.constructing = summary.constructing | regions,
            Age::Old => summary.anywhere = summary.anywhere | regions,
        };
        for effects in function.insts().map(|inst| inst.op.effects()) {
            match effects.writes {
                _ if effects.synchronizes => add(None, Regions::ALL),
                Some(write) => add(write.object(), self.region_of_write(write, function).into()),
                None => {}
            }
        }
        for (_, Call { callee, args }) in CallSite::all(function) {
            match *callee {
                _ if calls.leaves_unit(*callee) => add(None, Regions::ALL),
                Callee::Function(id) => {
                    add(args.first().copied(), summaries[id.into()].constructing)
                }
                Callee::Extern(_) | Callee::Switch(_) | Callee::Method(_) => {}
            }
        }
        summary
    }

    pub fn region(&self, place: Place, function: &Function) -> Region {
        match place {
            Place::Element { array, .. } => Region::of_elements(function.ty(array)),
            Place::Static(id) => STATICS.region(id.index()),
            Place::Field(_, id) => match self.changing[id] {
                Some(ordinal) => OTHER_FIELDS.region(ordinal as usize),
                None => CONSTANT_FIELDS.region(id.index()),
            },
        }
    }

    pub fn region_of_write(&self, write: Write, function: &Function) -> Region {
        match write {
            Write::One { place, .. } => self.region(place, function),
            Write::Range { target, .. } => Region::of_elements(function.ty(target)),
        }
    }

    pub fn of_call(&self, callee: Callee) -> Regions {
        match callee {
            #[cfg(test)]
            _ if planted::is_active(Flaw::CallsWriteNothing) => Regions::NONE,
            Callee::Function(id) => self.functions[id],
            Callee::Method(selector) => self.methods[selector],
            Callee::Extern(_) | Callee::Switch(_) => Regions::ALL,
        }
    }

    /// Whatever synchronises lets the writes of other threads in. So does a poll, since a loop that
    /// waits for another thread with plain loads should still see its store.
    pub fn of_op(&self, op: &Op, function: &Function) -> Regions {
        let effects = op.effects();
        let own = match effects.writes {
            _ if effects.synchronizes || matches!(op, Op::Poll) => Regions::ALL,
            Some(write) => self.region_of_write(write, function).into(),
            None => Regions::NONE,
        };
        effects.calls.map_or(own, |call| own | self.of_call(call.callee))
    }
}

/// When an object was made, relative to the running call.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Age {
    New,
    /// The caller of this constructor has just made it.
    Constructed,
    Old,
}

fn changing_fields(
    module: &Module,
    calls: &CallGraph,
    age: impl Fn(FuncId, Value) -> Age,
) -> SecondaryMap<FieldId, Option<u32>> {
    let (mut changing, mut ordinals) = (SecondaryMap::<_, Option<u32>>::new(), 0..);
    for &id in calls.reachable() {
        for write in module.functions[id].insts().filter_map(|inst| inst.op.effects().writes) {
            if let Some(Place::Field(object, field)) = write.place()
                && changing[field].is_none()
                && age(id, object) == Age::Old
            {
                changing[field] = ordinals.next();
            }
        }
    }
    changing
}

/// No constructor is on a cycle of calls, so callers can be decided before their callees.
fn constructors(
    module: &Module,
    calls: &CallGraph,
    sources: &SecondaryMap<FuncId, Sources>,
) -> EntitySet<FuncId> {
    let mut found = EntitySet::new();
    for id in calls.components().iter().rev().filter_map(|members| calls.function(members[0])) {
        let passes_new = |site: &CallSite| {
            site.call(module).args.first().is_some_and(|&arg| match sources[site.caller].of(arg) {
                Source::New => true,
                Source::FirstParameter => found.contains(site.caller),
                _ => false,
            })
        };
        if calls.has_only_direct_callers(id)
            && !calls.is_recursive(id)
            && calls.sites(id.into()).iter().all(passes_new)
        {
            found.insert(id);
        }
    }
    found
}

/// What all the assignments of a variable give it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Source {
    #[default]
    Unassigned,
    New,
    FirstParameter,
    CopyOf(Value),
    Other,
}

#[derive(Clone, Default)]
struct Sources(SecondaryMap<Value, Source>);

impl Sources {
    fn new(function: &Function) -> Self {
        let mut sources = table(function.values.len());
        let mut assign = |variable, source| {
            let agrees = [Source::Unassigned, source].contains(&sources[variable]);
            sources[variable] = if agrees { source } else { Source::Other };
        };
        for (block, data) in function.blocks.iter() {
            for (index, &param) in data.params.iter().enumerate() {
                let is_first = block == Function::ENTRY && index == 0;
                assign(param, if is_first { Source::FirstParameter } else { Source::Other });
            }
            for (result, op) in data.insts.iter().filter_map(|it| Some((it.result?, &it.op))) {
                let source = match *op {
                    Op::New { .. } => Source::New,
                    Op::Copy(value) | Op::Cast { value, .. } => Source::CopyOf(value),
                    _ => Source::Other,
                };
                assign(result, source);
            }
        }
        Self(sources)
    }

    fn of(&self, variable: Value) -> Source {
        let earlier = |source: &Source| match *source {
            Source::CopyOf(value) => Some(self.0[value]),
            _ => None,
        };
        let chain = std::iter::successors(Some(self.0[variable]), earlier);
        chain.take(MAX_COPIES).last().unwrap_or(Source::Other)
    }
}
