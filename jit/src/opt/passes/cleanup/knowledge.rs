//! What a walk down the dominator tree knows of values at its current instruction.

use std::hash::Hash;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::memory::{History, Time};
use crate::ir::{
    BinaryOp, CompareOp, Constant, Conversion, Function, OverflowOp, Place, Type, UnaryOp, Value,
};
use crate::opt::analysis::table;

/// The positions, in the order of the walk, of the blocks that the current one dominates.
pub type Scope = Range<usize>;

/// A map whose entries hold only in the blocks that their own block dominates.
pub struct Scoped<K, V> {
    /// The index of each key's latest entry that may still hold.
    latest: FxHashMap<K, Option<u32>>,
    entries: Vec<ScopedEntry<V>>,
}

struct ScopedEntry<V> {
    value: V,
    /// The end of its scope.
    end: usize,
    /// The index of the entry that it hides.
    hidden: Option<u32>,
}

impl<K: Hash + Eq, V: Copy> Scoped<K, V> {
    fn with_capacity(capacity: usize) -> Self {
        let latest = FxHashMap::with_capacity_and_hasher(capacity, Default::default());
        Self { latest, entries: Vec::with_capacity(capacity) }
    }

    pub fn insert(&mut self, key: K, value: V, scope: &Scope) {
        let hidden = self.latest.insert(key, Some(self.entries.len() as u32)).flatten();
        self.entries.push(ScopedEntry { value, end: scope.end, hidden });
    }

    /// The latest entry that still holds.
    pub fn get(&mut self, key: K, scope: &Scope) -> Option<V> {
        let latest = self.latest.get_mut(&key)?;
        loop {
            let entry = &self.entries[(*latest)? as usize];
            if entry.end > scope.start {
                return Some(entry.value);
            }
            *latest = entry.hidden;
        }
    }
}

/// A computation that always gives the same value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Expression {
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    Compare(CompareOp, Value, Value),
    Convert(Conversion, Value, Type),
    /// The condition, and what it gives if that holds and if not.
    Select(Value, [Value; 2], Type),
    Len(Value),
    /// A test for a class, or for a kind of number.
    Is(Value, Type),
    Cast(Value, Type),
    /// The number, and whether packing it may box it.
    Pack(Value, bool),
    Unpack(Value, Type),
    Overflows(OverflowOp, Value, Value),
}

#[derive(Clone, Copy)]
pub struct Allocation {
    pub length: Option<Value>,
    pub time: Time,
}

/// References are known by their originals: what they are copies or casts of.
pub struct Knowledge {
    pub scope: Scope,
    pub history: History,

    // These are true wherever the value is available.
    pub replacements: SecondaryMap<Value, Option<Value>>,
    pub originals: SecondaryMap<Value, Option<Value>>,
    pub expressions: SecondaryMap<Value, Option<Expression>>,
    pub allocations: SecondaryMap<Value, Option<Allocation>>,
    constants: FxHashMap<(Constant, Type), Value>,

    // These are true below the instruction or the branch that showed it.
    pub computed: Scoped<Expression, Value>,
    pub contents: Scoped<Place, (Value, Time)>,
    pub in_bounds: Scoped<Place, ()>,
    pub least_lengths: Scoped<Value, i64>,
    /// The object is null, or an instance of this type. For a number's type, the `any` holds one.
    pub classes: Scoped<Value, Type>,
    truths: Scoped<Value, bool>,
    not_null: Scoped<Value, ()>,
}

impl Knowledge {
    /// The tables that most walks fill start with room for that.
    pub fn new(function: &Function) -> Self {
        let (values, usual) = (function.values.len(), function.inst_count() / 2);
        Self {
            scope: Scope::default(),
            history: History::default(),
            replacements: table(values),
            originals: SecondaryMap::new(),
            expressions: table(values),
            allocations: SecondaryMap::new(),
            constants: FxHashMap::with_capacity_and_hasher(usual / 4, Default::default()),
            computed: Scoped::with_capacity(usual),
            contents: Scoped::with_capacity(usual),
            in_bounds: Scoped::with_capacity(0),
            least_lengths: Scoped::with_capacity(0),
            classes: Scoped::with_capacity(0),
            truths: Scoped::with_capacity(function.blocks.len() / 2),
            not_null: Scoped::with_capacity(usual),
        }
    }

    /// Equal constants are one value, so that equal expressions look the same.
    pub fn constant(&mut self, function: &mut Function, constant: Constant, ty: Type) -> Value {
        *self.constants.entry((constant, ty)).or_insert_with(|| function.add_constant(constant, ty))
    }

    /// The simplest value that is known to equal `value` here.
    pub fn resolve(&mut self, function: &mut Function, value: Value) -> Value {
        let value = self.replacements[value].unwrap_or(value);
        let ty = function.ty(value);
        if let Some(constant) = function.constant(value) {
            return *self.constants.entry((constant, ty)).or_insert(value);
        }
        match (ty == Type::BOOL).then(|| self.truths.get(value, &self.scope)).flatten() {
            Some(truth) => self.constant(function, Constant::Integer(truth.into()), ty),
            None => value,
        }
    }

    pub fn original(&self, value: Value) -> Value {
        self.originals[value].unwrap_or(value)
    }

    /// `place`, under the one name that all its aliases share.
    pub fn canonical(&self, place: Place) -> Place {
        match place {
            Place::Field(object, field) => Place::Field(self.original(object), field),
            Place::Element { array, index } => {
                Place::Element { array: self.original(array), index }
            }
            Place::Static(_) => place,
        }
    }

    pub fn allocation(&self, object: Value) -> Option<Allocation> {
        self.allocations[self.original(object)]
    }

    /// The object's class, if it is a new object or a string, and so not null either.
    pub fn exact_type(&self, function: &Function, object: Value) -> Option<Type> {
        let original = self.original(object);
        let is_string = matches!(function.constant(original), Some(Constant::String(_)));
        self.allocations[original]
            .map(|_| function.ty(original))
            .or(is_string.then_some(Type::STRING))
    }

    /// Types that the object has unless it is null.
    pub fn types(&mut self, function: &Function, object: Value) -> [Type; 3] {
        let original = self.original(object);
        let tested = self.classes.get(original, &self.scope);
        [function.ty(object), function.ty(original), tested.unwrap_or(Type::ANY)]
    }

    pub fn is_null(&self, function: &Function, object: Value) -> bool {
        function.constant(self.original(object)) == Some(Constant::Null)
    }

    pub fn is_not_null(&mut self, function: &Function, object: Value) -> bool {
        self.exact_type(function, object).is_some()
            || matches!(self.expressions[self.original(object)], Some(Expression::Pack(..)))
            || self.not_null.get(self.original(object), &self.scope).is_some()
    }

    pub fn learn_not_null(&mut self, object: Value) {
        self.not_null.insert(self.original(object), (), &self.scope);
    }

    pub fn learn(&mut self, function: &Function, condition: Value, truth: bool) {
        self.truths.insert(condition, truth, &self.scope);
        match (self.expressions[condition], truth) {
            (Some(Expression::Is(object, ty)), true) => {
                self.learn_not_null(object);
                self.classes.insert(object, ty, &self.scope);
            }
            (Some(Expression::Compare(CompareOp::Eq, left, right)), false)
            | (Some(Expression::Compare(CompareOp::Ne, left, right)), true) => {
                for (object, other) in [(left, right), (right, left)] {
                    if self.is_null(function, other) {
                        self.learn_not_null(object);
                    }
                }
            }
            _ => {}
        }
    }
}
