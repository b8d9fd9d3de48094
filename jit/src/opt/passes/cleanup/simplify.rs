//! Simplifies one instruction, from what is known where it stands.

use super::arithmetic::{self, Number};
use super::knowledge::{Allocation, Expression, Knowledge};
use crate::ir::{
    BinaryOp, Checks, ClassKind, CompareOp, Constant, Conversion, Function, Inst, Intrinsic,
    Module, Op, Place, Type, UnaryOp, Value,
};
use crate::opt::analysis::Writes;

/// What an instruction turns out to be.
pub enum Simplified {
    /// It stays, perhaps with fewer checks or as a cheaper operation.
    Needed,
    Needless,
    /// It only gives this value, which is of the result's type or a subtype.
    Value(Value),
    Constant(Constant),
}

impl From<Option<Constant>> for Simplified {
    fn from(constant: Option<Constant>) -> Self {
        constant.map_or(Self::Needed, Self::Constant)
    }
}

impl From<bool> for Simplified {
    fn from(truth: bool) -> Self {
        Self::Constant(Constant::Integer(truth.into()))
    }
}

pub struct Simplifier<'a> {
    pub module: &'a Module,
    pub writes: &'a Writes,
    pub function: &'a mut Function,
    pub known: Knowledge,
}

impl Simplifier<'_> {
    /// The operands of `inst` are resolved already.
    pub fn simplify(&mut self, inst: &mut Inst) -> Simplified {
        let simplified = match inst.result {
            Some(result) => self.value(inst, self.function.ty(result)),
            None => self.effect(inst),
        };
        match (simplified, self.expression(inst)) {
            (Simplified::Needed, Some(expression)) => {
                let earlier = self.known.computed.get(expression, &self.known.scope);
                earlier.map_or(Simplified::Needed, Simplified::Value)
            }
            (simplified, _) => simplified,
        }
    }

    pub(super) fn value(&mut self, inst: &mut Inst, ty: Type) -> Simplified {
        match inst.op {
            Op::Copy(value) => Simplified::Value(value),
            Op::Unary(op, x) => self.number(x).and_then(|x| arithmetic::unary(op, x, ty)).into(),
            Op::Binary(op, left, right) => self.binary(op, left, right, ty),
            Op::Compare(op, ref mut left, ref mut right) => {
                [*left, *right] = self.narrowest(op, [*left, *right]);
                let (left, right) = (*left, *right);
                self.test(inst, left, |simplifier, left| simplifier.compare(op, left, right))
            }
            Op::Convert(_, x) if self.function.ty(x) == ty => Simplified::Value(x),
            Op::Convert(Conversion::Convert, x)
                if let Some((_, narrow)) = self.extension(x)
                    && self.function.ty(narrow) == ty =>
            {
                Simplified::Value(narrow)
            }
            Op::Convert(how, x) => {
                self.number(x).and_then(|x| arithmetic::convert(how, x, ty)).into()
            }
            Op::Select { condition, yes, no } => match self.function.integer(condition) {
                Some(0) => Simplified::Value(no),
                None if yes != no => Simplified::Needed,
                _ => Simplified::Value(yes),
            },
            Op::Intrinsic(Intrinsic::Len { array }) => self.length(inst, array),
            Op::Is(object, tested) => self.class_test(inst, object, tested),
            Op::Holds(value, tested) => {
                self.test(inst, value, |simplifier, it| simplifier.holds(it, tested))
            }
            Op::Unpack { value, ref mut checked } => self.unpack(value, ty, checked),
            Op::CompareAny(op, left, right) => self.compare_any(inst, op, [left, right]),
            Op::Overflows(op, x, y) => match self.number(x).zip(self.number(y)) {
                Some((left, right)) => {
                    arithmetic::overflows(op, left, right, self.function.ty(x)).into()
                }
                None => Simplified::Needed,
            },
            Op::Cast { value, ref mut checked } => {
                if self.always_fits(value, ty) {
                    (*checked, inst.checks) = (false, Checks::empty());
                }
                self.as_type(value, ty)
            }
            Op::Load { place, atomic } => {
                self.check_index(inst, place);
                if atomic { Simplified::Needed } else { self.content(place, ty) }
            }
            _ => self.effect(inst),
        }
    }

    /// A test of `value`. If that is a `select` whose sides each decide it, its condition does.
    fn test(
        &mut self,
        inst: &mut Inst,
        value: Value,
        decide: impl Fn(&mut Self, Value) -> Option<bool>,
    ) -> Simplified {
        if let Some(outcome) = decide(self, value) {
            return outcome.into();
        }
        let Some(Expression::Select(condition, sides, _)) = self.known.expressions[value] else {
            return Simplified::Needed;
        };
        match sides.map(|side| decide(self, side)) {
            [Some(yes), Some(no)] if yes == no => yes.into(),
            [Some(true), Some(false)] => Simplified::Value(condition),
            [Some(false), Some(true)] => {
                inst.op = Op::Unary(UnaryOp::Not, condition);
                Simplified::Needed
            }
            _ => Simplified::Needed,
        }
    }

    fn effect(&mut self, inst: &mut Inst) -> Simplified {
        let needless = match inst.op {
            Op::Intrinsic(Intrinsic::NonNull { object }) => {
                self.known.is_not_null(self.function, object)
            }
            Op::Intrinsic(Intrinsic::Assert { condition }) => {
                self.function.integer(condition) == Some(1)
            }
            Op::Store { place, value, .. } | Op::Cas { place, new: value, .. } => {
                self.check_index(inst, place);
                self.check_element(inst, place, value);
                let is_zero = self.function.constant(value) == Some(self.function.ty(value).zero());
                matches!(inst.op, Op::Store { atomic: false, .. })
                    && is_zero
                    && self.is_unset(place)
            }
            _ => false,
        };
        if needless { Simplified::Needless } else { Simplified::Needed }
    }

    /// Notes what holds once `inst`, which stays, has run without a trap.
    pub fn learn_from(&mut self, inst: &Inst) {
        if let (Some(result), Some(expression)) = (inst.result, self.expression(inst)) {
            self.known.expressions[result] = Some(expression);
            self.known.computed.insert(expression, result, &self.known.scope);
        }
        let known = &mut self.known;
        match (&inst.op, inst.result) {
            (&Op::New { length, .. }, Some(object)) => {
                known.allocations[object] = Some(Allocation { length, time: known.history.now() });
            }
            (&Op::Copy(value), Some(result)) => {
                known.originals[result] = Some(known.original(value))
            }
            (&Op::Cast { value, .. }, Some(result)) => {
                known.originals[result] = Some(known.original(value));
                known.classes.insert(known.original(value), self.function.ty(result), &known.scope);
            }
            (&Op::Unpack { value, .. }, Some(result)) => {
                known.learn_not_null(value);
                known.classes.insert(known.original(value), self.function.ty(result), &known.scope);
            }
            (&Op::Load { place, .. }, Some(value)) | (&Op::Store { place, value, .. }, _) => {
                self.learn_content(place, value);
            }
            (
                &Op::Intrinsic(Intrinsic::Len { array: object } | Intrinsic::NonNull { object }),
                _,
            ) => known.learn_not_null(object),
            (&Op::Intrinsic(Intrinsic::Assert { condition }), _) => {
                known.learn(self.function, condition, true)
            }
            _ => {}
        }
    }

    pub fn learn_content(&mut self, place: Place, value: Value) {
        let known = &mut self.known;
        let place = known.canonical(place);
        known.contents.insert(place, (value, known.history.now()), &known.scope);
        if let Some(object) = place.object() {
            known.learn_not_null(object);
        }
        if let Place::Element { array, index } = place {
            known.in_bounds.insert(place, (), &known.scope);
            let least = self.function.integer(index).and_then(|index| index.checked_add(1));
            let least = least.max(known.least_lengths.get(array, &known.scope));
            known.least_lengths.insert(array, least.unwrap_or(0), &known.scope);
        }
    }

    fn expression(&self, inst: &Inst) -> Option<Expression> {
        let ty = self.function.ty(inst.result?);
        let original = |value| self.known.original(value);
        Some(match inst.op {
            Op::Unary(op, x) => Expression::Unary(op, x),
            Op::Binary(op, x, y) => Expression::Binary(op, x, y),
            Op::Compare(op, x, y) => Expression::Compare(op, original(x), original(y)),
            Op::Convert(how, x) => Expression::Convert(how, x, ty),
            Op::Select { condition, yes, no } => Expression::Select(condition, [yes, no], ty),
            Op::Intrinsic(Intrinsic::Len { array }) => Expression::Len(original(array)),
            Op::Is(object, tested) | Op::Holds(object, tested) => {
                Expression::Is(original(object), tested)
            }
            Op::Pack { value, may_box } => Expression::Pack(value, may_box),
            Op::Unpack { value, .. } => Expression::Unpack(original(value), ty),
            Op::Overflows(op, x, y) => Expression::Overflows(op, x, y),
            Op::Cast { value, .. } => Expression::Cast(original(value), ty),
            _ => return None,
        })
    }

    fn number(&self, value: Value) -> Option<Number> {
        Number::new(self.function.constant(value)?, self.function.ty(value))
    }

    /// How `value` was made of a narrower integer, and of which.
    fn extension(&self, value: Value) -> Option<(Conversion, Value)> {
        let Expression::Convert(how, narrow, wide) = self.known.expressions[value]? else {
            return None;
        };
        let from = self.function.ty(narrow);
        (from.is_integer() && wide.is_integer() && from.size() < wide.size())
            .then_some((how, narrow))
    }

    /// Two integers that were extended alike are equal if they were before.
    fn narrowest(&self, op: CompareOp, operands: [Value; 2]) -> [Value; 2] {
        match (op, operands.map(|value| self.extension(value))) {
            (CompareOp::Eq | CompareOp::Ne, [Some((how, left)), Some((alike, right))])
                if how == alike && self.function.ty(left) == self.function.ty(right) =>
            {
                [left, right]
            }
            _ => operands,
        }
    }

    fn binary(&self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Simplified {
        if let (Some(left), Some(right)) = (self.number(left), self.number(right)) {
            return arithmetic::binary(op, left, right, ty).into();
        }
        let difference = |value| match self.known.expressions[value] {
            Some(Expression::Binary(BinaryOp::Sub, x, y)) if ty.is_integer() => Some((x, y)),
            _ => None,
        };
        match (op, difference(right)) {
            (BinaryOp::Min | BinaryOp::Max, _) if left == right && ty.is_integer() => {
                return Simplified::Value(left);
            }
            (BinaryOp::Add, Some((end, start))) if start == left => return Simplified::Value(end),
            (BinaryOp::Sub, Some((start, end))) if start == left => return Simplified::Value(end),
            _ => {}
        }
        if let (BinaryOp::Sub, Some(Expression::Binary(BinaryOp::Add, start, distance))) =
            (op, self.known.expressions[left])
            && start == right
            && ty.is_integer()
        {
            return Simplified::Value(distance);
        }
        let decides = |value| match (op, self.function.integer(value)) {
            (BinaryOp::And, Some(0)) => true,
            (BinaryOp::Or, Some(1)) => ty == Type::BOOL,
            _ => false,
        };
        if let Some(value) = [left, right].into_iter().find(|&value| decides(value)) {
            return Simplified::Value(value);
        }
        match arithmetic::identity(op, ty) {
            Some((unit, _)) if self.function.integer(right) == Some(unit) => {
                Simplified::Value(left)
            }
            Some((unit, true)) if self.function.integer(left) == Some(unit) => {
                Simplified::Value(right)
            }
            _ => Simplified::Needed,
        }
    }

    fn compare(&mut self, op: CompareOp, left: Value, right: Value) -> Option<bool> {
        let (left, right) = (self.known.original(left), self.known.original(right));
        let ty = self.function.ty(left);
        if left == right && !ty.is_float() {
            Some(arithmetic::holds(op, 0, 0))
        } else if ty.is_reference() {
            self.same_object(left, right).map(|same| same == (op == CompareOp::Eq))
        } else {
            arithmetic::compare(op, self.number(left)?, self.number(right)?)
        }
    }

    /// Whether two different originals are the same object, if that is known.
    fn same_object(&mut self, left: Value, right: Value) -> Option<bool> {
        let (function, known) = (&*self.function, &mut self.known);
        match (known.is_null(function, left), known.is_null(function, right)) {
            (true, true) => Some(true),
            (true, false) => known.is_not_null(function, right).then_some(false),
            (false, true) => known.is_not_null(function, left).then_some(false),
            (false, false) => known.allocation(left).and(known.allocation(right)).map(|_| false),
        }
    }

    fn length(&mut self, inst: &mut Inst, array: Value) -> Simplified {
        if let Some(length) = self.constant_length(array) {
            return Simplified::Constant(Constant::Integer(length));
        }
        let Some(Allocation { length: Some(length), .. }) = self.known.allocation(array) else {
            return Simplified::Needed;
        };
        (inst.op, inst.checks) = (Op::Convert(Conversion::Convert, length), Checks::empty());
        self.value(inst, Type::I64)
    }

    fn constant_length(&self, array: Value) -> Option<i64> {
        match self.function.constant(self.known.original(array)) {
            Some(Constant::String(string)) => self.module.strings[string].len().try_into().ok(),
            _ => self.function.integer(self.known.allocation(array)?.length?),
        }
    }

    fn class_test(&mut self, inst: &mut Inst, object: Value, tested: Type) -> Simplified {
        if self.known.is_null(self.function, object) || self.never_is(object, tested) {
            return false.into();
        }
        if !self.always_fits(object, tested) {
            return Simplified::Needed;
        }
        let null = self.known.constant(self.function, Constant::Null, self.function.ty(object));
        (inst.op, inst.checks) = (Op::Compare(CompareOp::Ne, object, null), Checks::empty());
        self.value(inst, Type::BOOL)
    }

    /// Whether `object` is null or an instance of `ty`.
    fn always_fits(&mut self, object: Value, ty: Type) -> bool {
        let known = self.known.types(self.function, object);
        self.known.is_null(self.function, object)
            || known.into_iter().any(|known| self.module.is_subtype(known, ty))
    }

    fn never_is(&mut self, object: Value, tested: Type) -> bool {
        let module = self.module;
        if self.holds_number(object) {
            return true;
        } else if let Some(exact) = self.known.exact_type(self.function, object) {
            return !module.is_subtype(exact, tested);
        }
        let is_class =
            |ty: Type| ty.as_class().is_some_and(|id| module.classes[id].kind == ClassKind::Class);
        let unrelated = |ty| !module.is_subtype(ty, tested) && !module.is_subtype(tested, ty);
        let known = self.known.types(self.function, object);
        is_class(tested) && known.into_iter().any(|ty| is_class(ty) && unrelated(ty))
    }

    /// `value` or its original, if either has type `ty` without a cast.
    fn as_type(&self, value: Value, ty: Type) -> Simplified {
        if self.known.is_null(self.function, value) {
            return Simplified::Constant(Constant::Null);
        }
        let fits = |&name: &Value| self.module.is_subtype(self.function.ty(name), ty);
        let name = [value, self.known.original(value)].into_iter().find(fits);
        name.map_or(Simplified::Needed, Simplified::Value)
    }

    /// What a load of `place` gives. If an earlier access tells, that has also made this one's
    /// checks.
    pub fn content(&mut self, place: Place, ty: Type) -> Simplified {
        let region = self.writes.region(place, self.function);
        let known = &mut self.known;
        match known.contents.get(known.canonical(place), &known.scope) {
            Some((value, time)) if known.history.unchanged_since(time, region) => {
                self.as_type(value, ty)
            }
            _ => self.is_unset(place).then(|| ty.zero()).into(),
        }
    }

    /// Whether `place` is a field of a new object that nothing can have written yet.
    fn is_unset(&self, place: Place) -> bool {
        let Place::Field(object, _) = place else { return false };
        let region = self.writes.region(place, self.function);
        let allocation = self.known.allocation(object);
        allocation.is_some_and(|made| self.known.history.unchanged_since(made.time, region))
    }

    fn check_index(&mut self, inst: &mut Inst, place: Place) {
        let place = self.known.canonical(place);
        let Place::Element { array, index } = place else { return };
        let checked = self.known.least_lengths.get(array, &self.known.scope);
        let inside = 0..self.constant_length(array).or(checked).unwrap_or(0);
        if self.function.integer(index).is_some_and(|index| inside.contains(&index))
            || self.known.in_bounds.get(place, &self.known.scope).is_some()
        {
            inst.checks.remove(Checks::BOUNDS);
        }
    }

    fn check_element(&mut self, inst: &mut Inst, place: Place, value: Value) {
        let Place::Element { array, .. } = place else { return };
        let accepted = self.known.exact_type(self.function, array).and_then(Type::element);
        if self.known.is_null(self.function, value)
            || accepted.is_some_and(|element| self.always_fits(value, element))
        {
            inst.checks.remove(Checks::ELEMENT_CLASS);
        }
    }
}
