//! Allocation, and what is done with references themselves: copies, tests and locks.

use unbar_runtime::abi::{CARD_SHIFT, MAX_GROUP_BYTES, MAX_UNCARDED_LENGTH, WORD, header};

use super::Generator;
use super::draft::Variable;
use super::world::{Kind, Type};

/// No array in a variable is shorter, so the first indexes are safe in any of them.
pub const MIN_LENGTH: u64 = 2;

impl Generator {
    /// A variable or a literal that fits.
    pub fn value(&mut self, kind: &Kind) -> String {
        match &kind.ty {
            ty if !ty.is_reference() => self.number(ty),
            _ if kind.nullable && self.dice.chance(8) => "null".to_owned(),
            // A worker must not share these strings. They are never printed as text, since stores spoil them.
            ty if self.accepts_strings(ty) && self.dice.chance(20) => {
                self.dice.one_of([r#""ab""#, r#""caf\xc3\xa9\n""#]).to_owned()
            }
            _ => self.reference(kind).to_string(),
        }
    }

    fn accepts_strings(&self, ty: &Type) -> bool {
        let string = Type::Int(8).array_of();
        self.unless_worker().is_some()
            && self.world.is_subtype(&string, ty)
            && (self.world.arrays.contains(&string) || self.dice.chance(30))
    }

    /// Gives a reference that is at hand, one from a static, which is likely old, or a new one.
    pub fn reference(&mut self, kind: &Kind) -> Variable {
        let at_hand = self.find(|variable| self.world.fits(&variable.kind, kind));
        match (at_hand, self.static_where(|held| self.world.fits(held, kind))) {
            (_, Some(place)) if self.dice.chance(15) => self.load(&place),
            (Some(variable), _) if self.dice.chance(65) => variable,
            _ => self.allocate(&kind.ty),
        }
    }

    /// A reference to dereference, which is new only if there is no other.
    pub fn target(&mut self, ty: &Type) -> Variable {
        let kind = Kind { ty: ty.clone(), nullable: self.slips() };
        let old = self.find(|variable| self.world.fits(&variable.kind, &kind));
        old.unwrap_or_else(|| self.allocate(ty))
    }

    /// A new object that no other statement will name, unless it loads it.
    pub fn young(&mut self, ty: &Type) -> Variable {
        let visible = self.draft.scope.len();
        let object = self.allocate(ty);
        self.draft.scope.truncate(visible);
        object
    }

    /// A new object of this type or a subtype. An `any` may hold a number instead.
    pub fn allocate(&mut self, ty: &Type) -> Variable {
        if *ty == Type::Any {
            return self.new_any();
        }
        let class = self.world.random_concrete(ty, &self.dice);
        if class.element().is_some() {
            return self.allocate_array(class);
        }
        let lasts = |(root, share): &(Type, u64)| {
            self.world.is_subtype(&class, root) && self.dice.chance(*share)
        };
        let new = if self.immortals.as_ref().is_some_and(lasts) { "new_immortal" } else { "new" };
        if new == "new" && class != Type::Object && self.dice.chance(self.helper_share) {
            return self.construct(&class);
        }
        let object = self.define(Kind::present(class.clone()), &format!("{new} {class}"));
        for field in self.world.fields_of(&class).cloned().collect::<Vec<_>>() {
            if self.dice.chance(if field.ty.is_reference() { 25 } else { 60 }) {
                let value = self.value_at_hand(&field.ty);
                self.emit(format!("store {object}.{}, {value}", field.name));
            }
        }
        object
    }

    /// Leaves the only reference to an immortal in an object that a held cycle has scanned.
    pub fn store_immortal(&mut self) -> Option<()> {
        let place = self.static_where(|held| held.ty.is_reference())?;
        let class = self.world.random_concrete(place.accepted_reference()?, &self.dice);
        matches!(class, Type::Class(_) | Type::Object).then_some(())?;
        let n = self.serial();
        let [before, after] = [["gc full", "gc minor", ""], ["gc finish", "gc minor", "gc full"]]
            .map(|it| self.dice.one_of(it));
        self.emit(format!(
            "%immortal{n} = new_immortal {class}
            {before}
            gc mark 1000
            store {place}, %immortal{n}
            {after}"
        ));
        let loaded = self.load(&place);
        self.show(&loaded);
        Some(())
    }

    /// It writes no `new`, so that one allocation does not lead to another without end.
    pub fn value_at_hand(&mut self, ty: &Type) -> String {
        if !ty.is_reference() {
            return self.number(ty);
        }
        if *ty == Type::Any && self.dice.chance(50) {
            return self.pack_number().to_string();
        }
        let variable = self.find(|variable| self.world.is_subtype(variable.ty(), ty));
        variable.map_or_else(|| "null".to_owned(), |variable| variable.to_string())
    }

    fn allocate_array(&mut self, class: Type) -> Variable {
        let element = class.element().expect("it is an array").clone();
        if self.dice.chance(15) {
            let (source, n) = (self.integer_variable(), self.serial());
            let prelude = format!(
                "%length{n} = and {source}, 7
                %length{n} = add %length{n}, {MIN_LENGTH}"
            );
            let new = format!("new {element}[%length{n}]");
            return self.define_after(&prelude, Kind::present(class), &new);
        }
        let length = self.length(&element);
        let mut array = self.variable(Kind::present(class));
        if self.dice.chance(80) {
            (array.length, array.assignable) = (Some(length), false);
        }
        self.emit(format!("{array} = new {element}[{length}]"));
        self.admit(&array);
        array
    }

    /// An array is mostly short, or else close to a size at which the compiler or the heap changes its ways.
    fn length(&self, element: &Type) -> u64 {
        let element_size = match element {
            Type::Bool => 1,
            Type::Int(bits) | Type::Float(bits) => bits / 8,
            _ => WORD,
        };
        let thresholds = [
            ((MAX_GROUP_BYTES - header::ELEMENTS_OFFSET) / element_size).into(),
            ((1 << CARD_SHIFT) / element_size).into(),
            MAX_UNCARDED_LENGTH,
            MAX_UNCARDED_LENGTH,
            1 << self.dice.between(3..=5),
        ];
        match self.dice.between(0..=9) {
            0..=4 => self.dice.between(MIN_LENGTH..=5),
            5..=7 => self.dice.one_of(thresholds) - 1 + self.dice.between(0..=2),
            // Several cards long, and too large for a TLAB or for a small eden.
            _ => self.dice.one_of([200, 300, 700, 3000]),
        }
    }

    pub fn new_local(&mut self) -> Option<()> {
        self.allocate(&self.world.random_reference(&self.dice));
        Some(())
    }

    /// Wherever paths then meet, so do the objects that the variable may hold.
    pub fn reassign(&mut self) -> Option<()> {
        let variable = self.find(|old| old.assignable && old.ty().is_reference())?;
        let value = self.value(&variable.kind);
        self.emit(format!("{variable} = {value}"));
        Some(())
    }

    pub fn select_reference(&mut self) -> Option<()> {
        let kind =
            Kind { ty: self.world.random_reference(&self.dice), nullable: self.dice.chance(20) };
        let (first, second) = (self.reference(&kind), self.value(&kind));
        let condition = self.condition();
        let chosen = self.assign(kind, &format!("select {condition}, {first}, {second}"));
        self.use_reference(&chosen);
        Some(())
    }

    pub fn compare_identity(&mut self) -> Option<()> {
        let first = self.find(|variable| variable.ty().is_reference())?;
        let related = |other: &Variable| {
            self.world.is_subtype(other.ty(), first.ty())
                || self.world.is_subtype(first.ty(), other.ty())
        };
        let second = self.find(|other| related(other) && other.to_string() != first.to_string());
        let second = second.map_or_else(|| "null".to_owned(), |second| second.to_string());
        let comparison = format!("{} {first}, {second}", self.dice.one_of(["eq", "ne"]));
        let same = self.define(Kind::present(Type::Bool), &comparison);
        self.observe(&same);
        Some(())
    }

    pub fn test_class(&mut self) -> Option<()> {
        let object = self.find(|variable| variable.ty().is_reference())?;
        let class = self.world.random_object_type(&self.dice);
        if self.slips_easily() || self.world.is_subtype(object.ty(), &class) && self.dice.chance(50)
        {
            let cast = format!("cast {object}, {class}");
            self.define(Kind { ty: class, nullable: object.kind.nullable }, &cast);
        } else {
            let is = self.define(Kind::present(Type::Bool), &format!("is {object}, {class}"));
            self.observe(&is);
        }
        Some(())
    }

    /// Runs `write` on the reference, if it turns out to be something with fields or elements.
    pub fn narrowed(&mut self, reference: &Variable, write: impl FnOnce(&mut Self, &Variable)) {
        let opaque = !matches!(reference.ty(), Type::Class(_) | Type::Array(_));
        if !opaque && (!reference.kind.nullable || self.slips_easily()) {
            return write(self, reference);
        }
        let n = self.serial();
        let (class, test, view) = if opaque || self.dice.chance(20) {
            let class = match self.world.random_concrete(reference.ty(), &self.dice) {
                _ if matches!(reference.ty(), Type::Object | Type::Any) && self.dice.chance(50) => {
                    Type::Class(0)
                }
                Type::Object => self.world.random_class(&self.dice),
                class => class,
            };
            let (test, view) =
                (format!("is {reference}, {class}"), format!("cast {reference}, {class}"));
            (class, test, view)
        } else {
            (reference.ty().clone(), format!("ne {reference}, null"), reference.to_string())
        };
        let narrow = self.variable(Kind::present(class));
        let body = self.nested(|this| {
            this.admit(&narrow);
            write(this, &narrow);
        });
        let text = format!(
            "%fits{n} = {test}
            br %fits{n}, fits{n}, end{n}
            fits{n}:
            {narrow} = {view}
            ...
            jump end{n}
            end{n}:"
        );
        self.emit_around(text, [body]);
    }

    /// Does something with the object, such as storing into it.
    pub fn use_reference(&mut self, reference: &Variable) {
        if *reference.ty() == Type::Any && self.dice.chance(40) {
            return self.use_number_in(reference);
        }
        self.narrowed(reference, |this, object| {
            match this.dice.between(0..=3) {
                0 => this.observe(object),
                1 => this.store_young(object),
                _ => this.store_into(object),
            }
            if this.dice.chance(50) {
                this.statements(2);
            }
        });
    }

    pub fn blackhole(&mut self) -> Option<()> {
        let variable = self.find(|_| true)?;
        self.emit(format!("blackhole {variable}"));
        Some(())
    }

    pub fn read_argument(&mut self) -> Option<()> {
        let (byte, n) = (self.integer_variable(), self.serial());
        self.emit(format!("%words{n} = argument_count\n%last{n} = sub %words{n}, 1"));
        let read = self.define(Kind::present(Type::Int(32)), &format!("argument %last{n}, {byte}"));
        self.observe(&read);
        Some(())
    }

    /// The values of `hash` and `clock` may differ between runs, but not how two of them compare.
    pub fn hash_twice(&mut self) -> Option<()> {
        let (object, n) = (self.target(&Type::Object), self.serial());
        let (reading, order) = match self.dice.chance(85) {
            true => (format!("hash %held{n}"), "eq"),
            false => ("clock".to_owned(), "le"),
        };
        let body = self.block();
        let text = format!(
            "%held{n} = {object}
            %before{n} = {reading}
            ...
            %after{n} = {reading}
            %steady{n} = {order} %before{n}, %after{n}
            assert %steady{n}"
        );
        self.emit_around(text, [body]);
        Some(())
    }

    pub fn compare_types(&mut self) -> Option<()> {
        self.unless_worker()?;
        let (first, second) = (self.target(&Type::Object), self.target(&Type::Object));
        let n = self.serial();
        self.emit(format!(
            "%first{n} = type_number {first}
            %second{n} = type_number {second}
            %alike{n} = eq %first{n}, %second{n}
            print %alike{n}"
        ));
        Some(())
    }

    pub fn synchronized(&mut self) -> Option<()> {
        let (object, n) = (self.target(&Type::Object), self.serial());
        let body = self.block();
        let last = match self.dice.between(0..=7) {
            0 => format!("wait %held{n}, 0"),
            1 => format!("notify %held{n}"),
            2 => format!("%holds{n} = holds_lock %held{n}\nassert %holds{n}"),
            3 => "yield".to_owned(),
            _ => format!("fence %held{n}"),
        };
        let text = format!(
            "%held{n} = {object}
            lock %held{n}
            ...
            {last}
            unlock %held{n}"
        );
        self.emit_around(text, [body]);
        if self.slips_easily() {
            let needs_lock = self.dice.one_of(["unlock", "notify"]);
            self.emit(format!("{needs_lock} {object}"));
        }
        Some(())
    }

    pub fn fence(&mut self) -> Option<()> {
        let object = self.target(&Type::Object);
        self.emit(format!("fence {object}"));
        Some(())
    }

    pub fn collect(&mut self) -> Option<()> {
        let request = match self.dice.between(0..=9) {
            0..=3 => "minor".to_owned(),
            4..=6 => "full".to_owned(),
            7 | 8 => format!("mark {}", self.dice.one_of([0, 1, 2, 3, 5, 1000])),
            _ => "finish".to_owned(),
        };
        self.gc(&request);
        Some(())
    }

    pub fn gc(&mut self, request: &str) {
        self.draft.charge(20);
        self.emit(format!("gc {request}"));
    }
}
