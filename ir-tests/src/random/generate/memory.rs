//! Loads, stores, atomics and bulk copies.

use std::fmt;

use super::Generator;
use super::draft::Variable;
use super::objects::MIN_LENGTH;
use super::observe::shown_indexes;
use super::world::{Field, I64, Kind, Type};

/// A field, an element or a static.
pub struct Place {
    text: String,
    /// What a load gives.
    pub holds: Kind,
    /// What a store can put there without trapping. `None` leaves only null.
    pub accepts: Option<Kind>,
    /// The object and its field, by which an accessor function can reach the place.
    field: Option<(Variable, Field)>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Place {
    fn new(text: String, holds: Kind) -> Self {
        Self { text, accepts: Some(holds.clone()), holds, field: None }
    }

    fn field(object: &Variable, field: &Field) -> Self {
        let place = Self::new(format!("{object}.{}", field.name), Kind::nullable(field.ty.clone()));
        Self { field: Some((object.clone(), field.clone())), ..place }
    }

    /// The type of the objects that it can take, if there are any.
    pub fn accepted_reference(&self) -> Option<&Type> {
        self.accepts.as_ref().map(|kind| &kind.ty).filter(|ty| ty.is_reference())
    }
}

impl Generator {
    /// The variable must be of a class or an array type.
    pub fn place_in(&mut self, object: &Variable, reference_share: u64) -> Place {
        if let Some(element) = object.ty().element() {
            let text = format!("{object}[{}]", self.index(object));
            let accepts = self.storable(object).map(Kind::nullable);
            return Place { accepts, ..Place::new(text, Kind::nullable(element.clone())) };
        }
        let reference = self.dice.chance(reference_share);
        let fields = self.world.fields_of(object.ty());
        let field = self.dice.pick(fields.filter(|field| field.ty.is_reference() == reference));
        Place::field(object, field.expect("each class has a number and a reference"))
    }

    pub fn places_in(&mut self, object: &Variable) -> Vec<Place> {
        match object.ty().element() {
            Some(_) => (0..MIN_LENGTH).map(|_| self.place_in(object, 100)).collect(),
            None => self.world.fields_of(object.ty()).map(|f| Place::field(object, f)).collect(),
        }
    }

    /// The same field of the other object if it has it, or else another of its places.
    pub fn same_place_in(&mut self, place: &Place, other: &Variable) -> Place {
        match &place.field {
            Some((_, field)) if self.world.is_subtype(other.ty(), &field.owner) => {
                Place::field(other, field)
            }
            _ => self.place_in(other, 100),
        }
    }

    fn storable(&self, array: &Variable) -> Option<Type> {
        if array.length.is_some() || self.slips_easily() {
            return array.ty().element().cloned();
        }
        self.world.always_storable(array.ty())
    }

    fn index(&mut self, array: &Variable) -> String {
        let length = array.length.unwrap_or(MIN_LENGTH);
        if self.slips() && self.dice.chance(50) {
            let wild = self.integer_variable().to_string();
            return self.dice.one_of([length.to_string(), "-1".to_owned(), wild]);
        }
        if self.dice.chance(70) {
            return self.dice.pick(shown_indexes(length)).expect("it is not empty").to_string();
        }
        let n = self.serial();
        let text = if self.dice.chance(50) {
            format!("%index{n} = and {}, 1", self.integer_variable())
        } else {
            let source = self.number_variable(&I64);
            format!("%length{n} = len {array}\n%index{n} = urem {source}, %length{n}")
        };
        self.emit(text);
        format!("%index{n}")
    }

    pub fn static_place(&self) -> Option<Place> {
        self.static_where(|_| true)
    }

    pub fn static_where(&self, suits: impl Fn(&Kind) -> bool) -> Option<Place> {
        self.unless_worker()?;
        let statics = self.world.statics.iter().enumerate();
        let (index, kind) = self.dice.pick(statics.filter(|(_, kind)| suits(kind)))?;
        Some(Place::new(format!("@s{index}"), kind.clone()))
    }

    /// An instance with fields, or an array.
    pub fn container(&mut self) -> Variable {
        let nullable = self.slips();
        let old = self.find(|variable| {
            matches!(variable.ty(), Type::Class(_) | Type::Array(_))
                && (nullable || !variable.kind.nullable)
        });
        old.unwrap_or_else(|| self.allocate(&self.world.random_class(&self.dice)))
    }

    pub fn random_place(&mut self) -> Place {
        match self.static_place() {
            Some(place) if self.dice.chance(15) => place,
            _ => {
                let object = self.container();
                self.place_in(&object, 75)
            }
        }
    }

    fn atomic_prefix(&self, place: &Place) -> &'static str {
        if place.holds.ty.allows_atomics() && self.dice.chance(6) { "atomic_" } else { "" }
    }

    /// Spells a read as the right-hand side of an assignment.
    pub fn read(&mut self, place: &Place) -> String {
        match &place.field {
            Some((object, field)) if self.dice.chance(self.helper_share) => {
                format!("call {}({object})", self.getter(field))
            }
            _ => format!("{}load {place}", self.atomic_prefix(place)),
        }
    }

    /// Spells a write as a whole instruction.
    pub fn write(&mut self, place: &Place, value: &str) -> String {
        match &place.field {
            Some((object, field)) if self.dice.chance(self.helper_share) => {
                format!("call {}({object}, {value})", self.setter(field))
            }
            _ => format!("{}store {place}, {value}", self.atomic_prefix(place)),
        }
    }

    pub fn load(&mut self, place: &Place) -> Variable {
        let read = self.read(place);
        self.define(place.holds.clone(), &read)
    }

    pub fn store(&mut self, place: &Place, value: &str) {
        let write = self.write(place, value);
        self.emit(write);
    }

    fn value_for(&mut self, place: &Place) -> String {
        match &place.accepts {
            None => "null".to_owned(),
            Some(kind) if kind.ty.is_reference() && self.dice.chance(30) => {
                self.young(&kind.ty).to_string()
            }
            Some(kind) => self.value(kind),
        }
    }

    pub fn store_anything(&mut self, place: &Place) {
        let value = self.value_for(place);
        self.store(place, &value);
    }

    pub fn store_into(&mut self, object: &Variable) {
        let place = self.place_in(object, 70);
        self.store_anything(&place);
    }

    pub fn store_young(&mut self, object: &Variable) {
        let place = self.place_in(object, 100);
        if let Some(ty) = place.accepted_reference() {
            let young = self.young(ty);
            self.store(&place, &young.to_string());
        }
    }

    /// Puts the object where it may well outlive the frame.
    pub fn publish(&mut self, object: &Variable) {
        let global = self.static_where(|held| self.world.fits(&object.kind, held));
        let place = global.filter(|_| self.dice.chance(75)).unwrap_or_else(|| self.random_place());
        if !place.accepts.as_ref().is_some_and(|kind| self.world.fits(&object.kind, kind)) {
            return self.emit(format!("blackhole {object}"));
        }
        if !place.holds.ty.allows_cas() || self.dice.chance(90) {
            return self.store(&place, &object.to_string());
        }
        let old = self.load(&place);
        self.define(Kind::present(Type::Bool), &format!("cas {place}, {old}, {object}"));
    }

    pub fn store_statement(&mut self) -> Option<()> {
        let object = self.container();
        self.store_into(&object);
        Some(())
    }

    pub fn store_static(&mut self) -> Option<()> {
        let place = self.static_place()?;
        self.store_anything(&place);
        Some(())
    }

    pub fn load_statement(&mut self) -> Option<()> {
        let place = self.random_place();
        let read = self.read(&place);
        let loaded = self.assign(place.holds, &read);
        if loaded.ty().is_reference() {
            self.use_reference(&loaded);
        } else {
            self.observe(&loaded);
        }
        Some(())
    }

    pub fn load_static(&mut self) -> Option<()> {
        let place = self.static_place().filter(|place| place.holds.ty.is_reference())?;
        let loaded = self.load(&place);
        self.use_reference(&loaded);
        Some(())
    }

    pub fn compare_and_swap(&mut self) -> Option<()> {
        let place = Some(self.random_place()).filter(|place| place.holds.ty.allows_cas())?;
        let expected = match self.dice.chance(70) {
            true => self.load(&place).to_string(),
            false => self.value(&place.holds),
        };
        let swap = format!("cas {place}, {expected}, {}", self.value_for(&place));
        let swapped = self.define(Kind::present(Type::Bool), &swap);
        self.observe(&swapped);
        Some(())
    }

    pub fn copy_statement(&mut self) -> Option<()> {
        let ty = self.dice.pick(&self.world.arrays)?.clone();
        let source = self.target(&ty);
        if self.dice.chance(60) {
            self.store_into(&source);
        }
        let destination = self.reference(&Kind::present(ty));
        self.copy(&source, &destination);
        self.observe(&destination);
        Some(())
    }

    /// Copies a range between the arrays, or within the second if it might refuse an element.
    pub fn copy<'v>(&mut self, mut source: &'v Variable, destination: &'v Variable) {
        let accepted = self.storable(destination).map(Type::array_of);
        if !accepted.is_some_and(|accepted| self.world.is_subtype(source.ty(), &accepted)) {
            source = destination;
        }
        if self.dice.chance(25) {
            let n = self.serial();
            return self.emit(format!(
                "%count{n} = len {source}
                %room{n} = len {destination}
                %count{n} = min %count{n}, %room{n}
                arraycopy {source}, 0, {destination}, 0, %count{n}"
            ));
        }
        let lengths = [source, destination].map(|array| array.length.unwrap_or(MIN_LENGTH));
        let most = lengths[0].min(lengths[1]);
        let count = self.dice.one_of([most, most - 1, self.dice.between(0..=most)]);
        let [from, to] = lengths.map(|length| {
            let last = length - count;
            self.dice.one_of([0, last, self.dice.between(0..=last)])
        });
        let error = if self.slips_easily() { self.dice.one_of([1, -1000]) } else { 0 };
        let count = count.cast_signed() + error;
        self.emit(format!("arraycopy {source}, {from}, {destination}, {to}, {count}"));
    }

    /// Stores and copies into an array through a wider type than its own.
    pub fn store_covariantly(&mut self) -> Option<()> {
        let arrays = &self.world.arrays;
        let pairs = arrays.iter().flat_map(|narrow| arrays.iter().map(move |wide| (narrow, wide)));
        let related = pairs.filter(|(sub, sup)| sub != sup && self.world.is_subtype(sub, sup));
        let (narrow, wide) =
            self.dice.pick(related).map(|(sub, sup)| (sub.clone(), sup.clone()))?;
        let array = self.target(&narrow);
        let view = self.define(Kind::present(wide.clone()), &array.to_string());
        if self.dice.chance(60) {
            self.store_into(&view);
        } else {
            let source = self.reference(&Kind::present(wide));
            self.store_into(&source);
            self.copy(&source, &view);
        }
        self.observe(&array);
        Some(())
    }

    /// Arrays too short for other statements to see, and those that cannot be made.
    pub fn short_array(&mut self) -> Option<()> {
        let ty = self.dice.pick(&self.world.arrays)?.clone();
        let (element, n) = (ty.element()?, self.serial());
        let mask = if self.slips_easily() { -1 << 7 } else { 1 };
        let length = match self.dice.chance(50) {
            true => format!("%length{n} = {}", self.dice.one_of([0, mask, mask])),
            false => format!("%length{n} = and {}, {mask}", self.number_variable(&Type::Int(8))),
        };
        let other = self.target(&ty);
        let prelude = format!(
            "{length}
            %short{n} = new {element}[%length{n}]
            arraycopy {other}, 0, %short{n}, 0, %length{n}"
        );
        let length = self.define_after(&prelude, Kind::present(I64), &format!("len %short{n}"));
        self.observe(&length);
        Some(())
    }
}
