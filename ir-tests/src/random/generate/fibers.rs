//! Fibers that share objects with their resumer, and take turns with it.

use super::Generator;
use super::draft::{Draft, Role, Variable};
use super::helpers::list;
use super::program::Signature;
use super::world::{I64, Kind, Type};
use crate::random::tree::Node;

/// Fibers start fibers no deeper than this.
const MAX_NESTING: u32 = 2;

impl Generator {
    /// Resumes a new fiber a few times, which may leave it unfinished.
    pub fn run_fiber(&mut self) -> Option<()> {
        self.unless_worker()
            .filter(|()| self.draft.fibers < MAX_NESTING && self.draft.repeats <= 3)?;
        let objects = [self.allocate(&self.random_container_type()), self.old_container()];
        let (function, seed) = (self.fiber_function(&objects), self.number(&I64));
        let (arguments, n) = (list(&objects, Variable::to_string), self.serial());
        let turns = |this: &mut Self| {
            for _ in 0..this.dice.between(1..=3) {
                let turn = |this: &mut Self| this.take_turn_with(&format!("%fiber{n}"), &objects);
                if this.dice.chance(60) || this.repeat(turn).is_none() {
                    turn(this);
                }
            }
        };
        let turns = self.nested(|this| match this.throws || this.catches_traps {
            true => this.catching(turns),
            false => turns(this),
        });
        let text = format!(
            "%fiber{n} = fiber {function}({seed}, {arguments})
            ...
            %over{n} = finished %fiber{n}
            print %over{n}"
        );
        self.emit_around(text, [turns]);
        objects.iter().for_each(|object| self.observe_all(object));
        Some(())
    }

    fn take_turn_with(&mut self, fiber: &str, objects: &[Variable; 2]) {
        if self.dice.chance(60) {
            self.possible_pause();
        }
        let object = self.dice.one_of(objects.each_ref());
        let place = self.place_in(object, 50);
        if self.dice.chance(50) {
            self.store_anything(&place);
        }
        let (sent, n) = (self.passed_value(), self.serial());
        let received = self.variable(Kind::nullable(Type::Any));
        let afterwards = self.nested(|this| {
            this.admit(&received);
            this.show(&received);
            let loaded = this.load(&place);
            this.show(&loaded);
            this.store_young(object);
            this.statements(1);
        });
        let test =
            if self.slips_easily() { "false".to_owned() } else { format!("finished {fiber}") };
        let text = format!(
            "%over{n} = {test}
            br %over{n}, end{n}, resume{n}
            resume{n}:
            {received} = resume {fiber}, {sent} {}
            ...
            jump end{n}
            end{n}:",
            self.draft.handler.clone().unwrap_or_default()
        );
        self.emit_around(text, [afterwards]);
    }

    fn passed_value(&mut self) -> String {
        match self.if_dynamic() {
            _ if self.dice.chance(20) => "null".to_owned(),
            Some(()) => self.any_variable().to_string(),
            None => self.young(&Type::Object).to_string(),
        }
    }

    fn fiber_function(&mut self, objects: &[Variable; 2]) -> String {
        let name = format!("@fiber{}", self.helpers.len());
        // The name is taken before the body can want another.
        self.helper(&name, Node::default());
        let mut parameters = vec![Kind::present(I64)];
        parameters.extend(objects.iter().map(|object| object.kind.clone()));
        let result = self.if_dynamic().map(|()| Kind::nullable(Type::Any));
        let mut draft = Draft::new(Role::Ordinary, self.dice.between(1..=4));
        draft.fibers = self.draft.fibers + 1;
        let head = |parameters: &str| format!("func {name}({parameters})");
        let (node, cost) = self.function(head, &Signature { parameters, result }, draft, |this| {
            let mut objects = this.draft.scope[1..].to_vec();
            objects.push(this.allocate(&this.random_container_type()));
            for _ in 0..this.dice.between(1..=3) {
                let object = this.dice.pick(&objects).expect("there are three");
                this.store_young(object);
                this.statements(2);
                if this.locks && this.dice.chance(10) {
                    this.emit(format!("lock {object}"));
                }
                this.suspend();
                this.store_young(object);
            }
            this.spend_budget();
            objects.iter().for_each(|object| this.observe_all(object));
            this.ret()
        });
        self.draft.charge(cost);
        self.helpers.insert(name.clone(), node);
        name
    }

    /// Suspends in place, or in a call that holds an object of its own meanwhile. Under a lock it traps.
    pub fn suspend(&mut self) -> Option<()> {
        (self.draft.fibers > 0).then_some(())?;
        let value = self.passed_value();
        let switch = if self.dice.chance(60) {
            format!("suspend {value}")
        } else {
            let text = format!(
                "{}func @pass(%value: any): any {{
                %cell = new any[1]
                store %cell[0], %value
                %reply = suspend %value
                %index = hash %cell
                %index = and %index, 0
                %kept = load %cell[%index]
                %is_null = eq %reply, null
                %reply = select %is_null, %kept, %reply
                ret %reply
                }}",
                self.dice.one_of(["", "cold "])
            );
            let pass = self.helper("@pass", Node::leaf(text));
            format!("call {pass}({value}) {}", self.draft.handler.clone().unwrap_or_default())
        };
        let reply = self.define(Kind::nullable(Type::Any), &switch);
        self.show(&reply);
        Some(())
    }
}
