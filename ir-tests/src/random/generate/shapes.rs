//! Shapes that have broken other compilers and collectors, and that chance alone seldom makes.
//! Each leaves gaps for other statements, so that it comes in many forms.

use super::Generator;
use super::control::Carried;
use super::draft::Variable;
use super::world::{Kind, Type};

impl Generator {
    pub fn sometimes_more(&mut self) {
        if self.dice.chance(35) {
            self.statements(1);
        }
    }

    /// Where a pause may fall, plainly or hidden in an allocation or a call.
    pub fn possible_pause(&mut self) {
        match self.dice.between(0..=9) {
            0..=2 if self.draft.fibers > 0 => _ = self.suspend(),
            0..=3 => self.gc("full"),
            4 => _ = self.collect(),
            5 => _ = self.call_statement(),
            6 | 7 => {
                let object = self.young(&Type::Object);
                self.emit(format!("blackhole {object}"));
            }
            8 => self.on_some_paths(|this| this.gc("full")),
            _ => {
                let callee = self.pausing_function();
                self.draft.charge(20);
                self.emit(format!("call {callee}()"));
            }
        }
    }

    pub fn random_container_type(&self) -> Type {
        let array = self.dice.pick(self.world.arrays.iter().filter(|ty| ty.holds_references()));
        array
            .filter(|_| self.dice.chance(50))
            .cloned()
            .unwrap_or(self.world.random_class(&self.dice))
    }

    /// Gives an object that the compiler cannot trace to its allocation, and that is likely tenured.
    pub fn old_container(&mut self) -> Variable {
        match self.static_where(|held| !held.nullable && held.ty.holds_references()) {
            Some(place) => self.load(&place),
            None => self.target(&self.random_container_type()),
        }
    }

    /// An object that has been fresh or remembered grows old, and is stored into again.
    pub fn store_across_pauses(&mut self) -> Option<()> {
        let object = match self.dice.chance(60) {
            true => self.allocate(&self.random_container_type()),
            false => self.old_container(),
        };
        if self.dice.chance(70) {
            self.publish(&object);
        }
        if self.dice.chance(40) {
            self.store_into(&object);
        }
        let turn = |this: &mut Self| {
            this.possible_pause();
            this.sometimes_more();
            // A barrier that has nothing to do for its own value may still stand in for the next.
            if this.dice.chance(50) {
                let place = this.place_in(&object, 100);
                let old = place.accepted_reference().map(|ty| this.value_at_hand(ty));
                this.store(&place, old.as_deref().unwrap_or("null"));
            }
            this.store_young(&object);
        };
        if self.dice.chance(50) || self.repeat(turn).is_none() {
            turn(self);
        }
        if self.dice.chance(50) {
            self.gc("minor");
        }
        self.observe(&object);
        Some(())
    }

    /// An object of one turn is still in use in the next.
    pub fn carry_round_loop(&mut self) -> Option<()> {
        let ty = self.random_container_type();
        let kind = Kind::present(ty.clone());
        let first = self.reference(&kind).to_string();
        let previous = self.variable(kind);
        let carried = [Carried { parameter: previous.clone(), first }];
        self.repeat_carrying(&carried, |this| {
            let current = this.allocate(&ty);
            this.store_into(&current);
            this.sometimes_more();
            match this.dice.between(0..=3) {
                0 => this.store_into(&previous),
                1 => _ = this.compare_identity(),
                _ => {}
            }
            this.observe(&previous);
            let mut next = current;
            if this.dice.chance(30) {
                let choice = format!("select {}, {next}, {previous}", this.condition());
                next = this.define(previous.kind.clone(), &choice);
            }
            vec![next.to_string()]
        })
    }

    /// An object reaches the next turn by way of a variable or a local object's field, in any kind of loop.
    pub fn carry_in_place(&mut self) -> Option<()> {
        let holder = self.young(&self.random_container_type());
        let place = self.place_in(&holder, 100);
        let kind = Kind::nullable(place.accepted_reference()?.clone());
        let variable = self.dice.chance(50).then(|| self.define(kind.clone(), "null"));
        let turn = |this: &mut Self| {
            let current = this.allocate(&kind.ty);
            this.sometimes_more();
            let previous = variable.clone().unwrap_or_else(|| this.load(&place));
            let same = this.define(Kind::present(Type::Bool), &format!("eq {previous}, {current}"));
            let witness = this.dice.one_of([&same, &previous]);
            this.observe(witness);
            match &variable {
                Some(variable) => this.emit(format!("{variable} = {current}")),
                None => this.store(&place, &current.to_string()),
            }
        };
        if self.dice.chance(60) { self.repeat(turn) } else { self.repeat_irreducibly(turn) }
    }

    /// A new object that leads to this many more, one behind the other.
    pub fn chain(&mut self, ty: &Type, links: u64) -> Variable {
        let is_open = *ty == Type::Object || *ty == Type::Any && self.dice.chance(60);
        let head = self.allocate(if is_open { &Type::Class(0) } else { ty });
        if links > 0 && head.ty().holds_references() {
            let place = self.place_in(&head, 100);
            if let Some(ty) = place.accepted_reference() {
                let rest = self.chain(ty, links - 1);
                self.store(&place, &rest.to_string());
            }
        }
        head
    }

    /// Follows references, often from a parameter, and lets what it finds escape or take others in.
    pub fn dig(&mut self) -> Option<()> {
        let start = self.find(|variable| variable.ty().is_reference())?;
        self.dig_from(&start, self.dice.between(0..=2));
        Some(())
    }

    fn dig_from(&mut self, reference: &Variable, links: u64) {
        if !reference.ty().is_reference() {
            return self.show(reference);
        }
        if links == 0 {
            return match self.dice.chance(35) {
                true => self.narrowed(reference, Self::store_into),
                false => self.publish(reference),
            };
        }
        self.narrowed(reference, |this, object| {
            let place = this.place_in(object, 100);
            let next = this.load(&place);
            this.dig_from(&next, links - 1);
        });
    }

    /// Gives a variable that holds a new object on one path, and an old one on the other.
    fn merge_with_loaded(&mut self) -> Option<Variable> {
        let place = if self.dice.chance(60) { self.static_place()? } else { self.random_place() };
        let ty = Some(place.holds.ty.clone()).filter(Type::is_reference)?;
        let (loaded, n) = (self.load(&place), self.serial());
        let mut test = format!("%fresh{n} = eq {loaded}, null");
        if !place.holds.nullable || self.dice.chance(50) {
            test = format!("{test}\n%fresh{n} = or %fresh{n}, {}", self.condition());
        }
        if self.dice.chance(30) {
            let choice = format!("select %fresh{n}, {}, {loaded}", self.allocate(&ty));
            return Some(self.define_after(&test, Kind::present(ty), &choice));
        }
        let (body, fresh) = self.nested_with(|this| this.allocate(&ty));
        let merged = self.variable(Kind::present(ty));
        let text = format!(
            "{test}
            br %fresh{n}, fresh{n}, merge{n}({loaded})
            fresh{n}:
            ...
            jump merge{n}({fresh})
            merge{n}({}):",
            merged.declaration()
        );
        self.emit_around(text, [body]);
        self.admit(&merged);
        Some(merged)
    }

    /// A store whose target is on the stack on one path only.
    pub fn store_into_merge(&mut self) -> Option<()> {
        let merged = self.merge_with_loaded()?;
        self.narrowed(&merged, |this, object| {
            this.sometimes_more();
            this.store_young(object);
            this.sometimes_more();
            this.observe(object);
        });
        Some(())
    }

    /// Local objects meet in one variable, or meet null, and may then change under either name.
    pub fn share_by_merge(&mut self) -> Option<()> {
        let first = self.allocate(&self.random_container_type());
        let nullable = self.dice.chance(30);
        let start =
            if nullable { "null".to_owned() } else { self.allocate(first.ty()).to_string() };
        let merged = self.define(Kind { ty: first.ty().clone(), nullable }, &start);
        self.on_some_paths(|this| {
            this.emit(format!("{merged} = {first}"));
            if this.dice.chance(50) {
                this.store_into(&first);
            }
        });
        let [changed, watched] =
            self.dice.one_of([[&first, &merged], [&merged, &first], [&merged; 2]]);
        match self.dice.between(0..=3) {
            0 => self.publish(changed),
            1 => _ = self.compare_identity(),
            _ => self.narrowed(changed, Self::store_into),
        }
        self.narrowed(watched, Self::observe_all);
        Some(())
    }

    /// A target that is fresh on the first turn, and loaded on later ones.
    pub fn walk_from_fresh(&mut self) -> Option<()> {
        let place = self.static_where(|held| !held.nullable && held.ty.holds_references())?;
        let fresh = self.young(&place.holds.ty);
        let cursor = self.define(place.holds.clone(), &fresh.to_string());
        self.repeat(|this| {
            this.store_young(&cursor);
            this.sometimes_more();
            this.emit(format!("{cursor} = load {place}"));
        })
    }

    /// A local object is used again after it has escaped on some paths.
    pub fn escape_sometimes(&mut self) -> Option<()> {
        let object = self.allocate(&self.random_container_type());
        if self.dice.chance(50) {
            self.on_some_paths(|this| {
                let place = this.place_in(&object, 30);
                this.store_anything(&place);
            });
        } else {
            self.store_into(&object);
        }
        self.on_some_paths(|this| {
            this.publish(&object);
            this.observe(&object);
        });
        if self.dice.chance(50) {
            self.store_into(&object);
            self.sometimes_more();
            self.observe_all(&object);
        }
        Some(())
    }

    /// On one path a local object escapes while it is locked.
    pub fn escape_while_locked(&mut self) -> Option<()> {
        let object = self.young(&self.random_container_type());
        let (condition, n) = (self.condition(), self.serial());
        let escape = self.nested(|this| this.publish(&object));
        let text = format!(
            "lock {object}
            br {condition}, escape{n}, stay{n}
            escape{n}:
            ...
            unlock {object}
            jump end{n}
            stay{n}:
            unlock {object}
            jump end{n}
            end{n}:"
        );
        self.emit_around(text, [escape]);
        Some(())
    }

    /// An object gets a second name by way of memory, and is changed or escapes under that name.
    pub fn alias_through_memory(&mut self) -> Option<()> {
        let holder = match self.dice.chance(60) {
            true => self.allocate(&self.random_container_type()),
            false => self.container(),
        };
        let place = self.place_in(&holder, 100);
        let object = self.reference(&Kind::present(place.accepted_reference()?.clone()));
        let (write, read) = (self.write(&place, &object.to_string()), self.read(&place));
        let pause = self.dice.one_of(["", "", "gc minor", "gc full"]);
        let alias =
            self.define_after(&format!("{write}\n{pause}"), Kind::present(place.holds.ty), &read);
        match self.dice.between(0..=2) {
            0 => self.publish(&alias),
            _ => self.use_reference(&alias),
        }
        self.observe(&object);
        Some(())
    }

    /// The same place is read before and after something that may write it under another name.
    pub fn load_twice(&mut self) -> Option<()> {
        let object = self.reference(&Kind::present(self.random_container_type()));
        let place = self.place_in(&object, 30);
        if self.dice.chance(60) {
            self.store_anything(&place);
        }
        let before = self.load(&place);
        let other = self.target(object.ty());
        let clobbered = self.same_place_in(&place, &other);
        match self.dice.between(0..=3) {
            0 => _ = self.call_statement(),
            1 | 2 if object.ty().element().is_some() => {
                let source = self.allocate(object.ty());
                self.store_into(&source);
                self.copy(&source, &other);
            }
            1 => _ = self.compare_and_swap(),
            _ => self.store_anything(&clobbered),
        }
        let after = self.load(&place);
        self.show(&before);
        self.show(&after);
        Some(())
    }

    /// While marking runs, the only reference to an object moves into one that may be scanned.
    pub fn hide_from_marker(&mut self) -> Option<()> {
        let ty = self.random_container_type();
        let [from, to] = [(); 2].map(|()| self.reference(&Kind::present(ty.clone())));
        let source = self.place_in(&from, 100);
        let destination = self.same_place_in(&source, &to);
        let hidden = self.young(source.accepted_reference()?);
        self.store(&source, &hidden.to_string());
        self.publish(&to);
        self.gc("full");
        self.gc(&format!("mark {}", self.dice.between(0..=6)));
        let visible = self.draft.scope.len();
        if destination.accepts.as_ref().is_some_and(|kind| self.world.fits(&source.holds, kind)) {
            let moved = self.load(&source);
            self.store(&destination, &moved.to_string());
        }
        self.draft.scope.truncate(visible);
        self.store(&source, "null");
        self.sometimes_more();
        self.gc("finish");
        self.show(&to);
        Some(())
    }

    /// Local objects leave the frame only by a bulk copy.
    pub fn escape_by_copy(&mut self) -> Option<()> {
        let ty = Some(self.random_container_type()).filter(|ty| ty.element().is_some())?;
        let destination = self.reference(&Kind::present(ty));
        if self.dice.chance(70) {
            self.publish(&destination);
        }
        if self.dice.chance(50) {
            self.possible_pause();
        }
        let source = self.young(destination.ty());
        self.store_young(&source);
        self.store_young(&source);
        self.copy(&source, &destination);
        self.observe(&destination);
        Some(())
    }

    /// Neighbouring allocations that refer to each other, with something between that may stop.
    pub fn allocate_together(&mut self) -> Option<()> {
        let first = self.allocate(&self.random_container_type());
        match self.dice.between(0..=5) {
            0 => self.possible_pause(),
            1 => self.statements(1),
            _ => {}
        }
        let second = self.allocate(&self.random_container_type());
        self.store_young(&first);
        self.store_into(&second);
        self.publish(self.dice.one_of([&first, &second]));
        Some(())
    }
}
