//! Traps that a program catches, and backtraces as values.

use super::Generator;
use super::draft::{Draft, Role, Variable};
use super::helpers::list;
use super::program::Signature;
use super::world::{I64, Kind, Type};
use crate::random::tree::Node;
use crate::random::trial::FRAME_PREFIX;

/// Functions that are written to trap nest no deeper than this.
const MAX_RISKY_DEPTH: u32 = 2;

/// Each traps if `%fails` holds. `#` stands for a number that makes the names unique.
const FAULTS: [&str; 14] = [
    "%a# = new i64[2]\n%b#: i64[] = select %fails#, null, %a#\nstore %b#[1], 5",
    "%a# = pack 0\n%b#: any = select %fails#, null, %a#\nnonnull %b#",
    "%a#: Object = select %fails#, null, \"key\"\n%b# = weak %a#",
    "%a# = new any[2]\n%b# = select %fails#, 2, 1\n%c# = load %a#[%b#]",
    "%a# = new i8[4]\n%b# = select %fails#, 4, 3\narraycopy %a#, 0, %a#, 1, %b#",
    "%a# = backtrace\n%b# = select %fails#, -1, 0\n%c# = frame_line %a#, %b#",
    "%a# = select %fails#, -1, 1\n%b# = new i32[%a#]",
    "%a# = select %fails#, 0, 3\n%b# = rem 7, %a#",
    "%a# = pack 1.5\n%b# = pack 1\n%c# = select %fails#, %a#, %b#\n%d# = cast %c#, i64",
    "%a# = pack 0x7fffffffffffffff\n%b#: any = select %fails#, %a#, null\n%c# = cast %b#, Object",
    "%a#: Object[] = new i8[][1]\n%b#: Object = select %fails#, %a#, null\nstore %a#[0], %b#",
    "%a# = not %fails#\nassert %a#",
    "%a# = select %fails#, 0x10000000000, 1\n%b# = new i64[%a#]\nblackhole %b#",
    "br %fails#, fail#, on#\nfail#:\ntrap \"caf\\xc3\\xa9\"\non#:",
];

impl Generator {
    pub fn if_catching(&self) -> Option<()> {
        self.unless_worker().filter(|()| self.catches_traps)
    }

    /// It prints the text and the frames of an `Object` that is a `Trap`.
    pub fn show_trap_function(&mut self) -> String {
        let text = format!(
            "func @show_trap(%thrown: Object) {{
            %is_trap = is %thrown, Trap
            br %is_trap, trap, other
            trap:
            %trap = cast %thrown, Trap
            %text = trap_text %trap
            print %text
            tailcall {}(%trap)
            other:
            ret
            }}",
            self.show_frames_function()
        );
        self.draft.charge(30);
        self.helper("@show_trap", Node::leaf(text))
    }

    fn show_frames_function(&mut self) -> String {
        let text = format!(
            r#"func @show_frames(%backtrace: Backtrace) {{
            %count = frame_count %backtrace
            jump frame(0)
            frame(%i: i64):
            %function = frame_function %backtrace, %i
            %file = frame_file %backtrace, %i
            %line = frame_line %backtrace, %i
            print "{FRAME_PREFIX}", %function, " ", %file, " ", %line
            %next = add %i, 1
            %more = lt %next, %count
            br %more, frame(%next), done
            done:
            ret
            }}"#
        );
        self.helper("@show_frames", Node::leaf(text))
    }

    pub fn take_backtrace(&mut self) -> Option<()> {
        self.if_catching()?;
        let (show, n) = (self.show_frames_function(), self.serial());
        let position = self.dice.one_of(["", "", r#" at "front.ml":7"#]);
        let meanwhile = self.nested(Self::sometimes_more);
        self.draft.charge(30);
        let text = format!("%calls{n} = backtrace{position}\n...\ncall {show}(%calls{n})");
        self.emit_around(text, [meanwhile]);
        Some(())
    }

    /// Traps on some condition, in a function whose every caller is under a `catch_all`.
    pub fn fault(&mut self) -> Option<()> {
        (self.draft.risky_depth > 0).then_some(())?;
        let fails = if self.dice.chance(35) { "true".into() } else { self.condition().to_string() };
        let fault = match self.dice.one_of(["unlock", "notify"]) {
            needs_lock if self.dice.chance(10) => format!(
                "br %fails#, fail#, on#\nfail#:\n%a# = new Object\n{needs_lock} %a#\njump on#\non#:"
            ),
            _ => self.dice.one_of(FAULTS).to_owned(),
        };
        let n = self.serial().to_string();
        self.emit(format!("%fails# = {fails}\n{fault}").replace('#', &n));
        Some(())
    }

    /// A callee stores into a fresh object and an old one, and traps. Its caller goes on with both.
    pub fn survive_trap(&mut self) -> Option<()> {
        self.if_catching()
            .filter(|()| self.draft.risky_depth < MAX_RISKY_DEPTH && self.draft.repeats <= 5)?;
        let old = self.old_container();
        let once = |this: &mut Self| {
            let fresh = this.allocate(&this.random_container_type());
            this.call_risky([&fresh, &old]);
        };
        if self.dice.chance(60) || self.repeat(once).is_none() {
            once(self);
        }
        Some(())
    }

    fn call_risky(&mut self, objects: [&Variable; 2]) {
        let locked = (self.locks && self.dice.chance(60)).then(|| self.dice.one_of([0, 1]));
        let was_locked = locked.is_some() && self.dice.chance(50);
        let risky = self.risky_function(objects, locked.map(|index| (index, was_locked)));
        let (seed, bystander) = (self.number(&I64), self.allocate(&self.random_container_type()));
        let locked = locked.map(|index| objects[index]);
        let lock = locked.filter(|_| was_locked).map(|object| format!("lock {object}"));
        let go_on = |this: &mut Self| {
            let object = this.dice.one_of([objects[0], objects[0], objects[1], &bystander]);
            if this.dice.chance(60) {
                this.store_young(object);
                this.gc("minor");
            }
            this.observe_all(object);
        };
        // A plain `catch` lets the trap through to the next caller.
        let catches_traps = self.draft.risky_depth == 0 || self.dice.chance(70);
        let call = |this: &mut Self| {
            let handler = this.draft.handler.clone().expect("`catching` has one");
            let call =
                format!("call {risky}({seed}, {}) {handler}", list(objects, Variable::to_string));
            this.emit(format!("{}\n{call}", lock.unwrap_or_default()));
            this.sometimes_more();
        };
        self.catching_with(catches_traps, call, |this| {
            if this.dice.chance(70) {
                go_on(this);
            }
        });
        if let Some(object) = locked {
            let holds = self.define(Kind::present(Type::Bool), &format!("holds_lock {object}"));
            self.observe(&holds);
        }
        go_on(self);
    }

    /// `locked` says which of the objects it locks, and whether its caller has just done so too.
    fn risky_function(&mut self, objects: [&Variable; 2], locked: Option<(usize, bool)>) -> String {
        let name = format!("@risky{}", self.helpers.len());
        // The name is taken before the body can want another.
        self.helper(&name, Node::default());
        let mut parameters = vec![Kind::present(I64)];
        parameters.extend(objects.map(|object| object.kind.clone()));
        let mut draft = Draft::new(Role::Ordinary, self.dice.between(0..=2));
        draft.risky_depth = self.draft.risky_depth + 1;
        let hint = self.dice.one_of(["", "", "inline "]);
        let head = |parameters: &str| format!("{hint}func {name}({parameters})");
        let signature = Signature { parameters, result: None };
        let (node, cost) = self.function(head, &signature, draft, |this| {
            let objects = this.draft.scope[1..].to_vec();
            if let Some((index, was_locked)) = locked {
                if was_locked && this.dice.chance(30) {
                    this.emit(format!("unlock {}", objects[index]));
                }
                this.emit(format!("lock {}", objects[index]));
            }
            let turn = |this: &mut Self| {
                let places = objects.iter().map(|object| this.place_in(object, 50));
                let places: Vec<_> = places.collect();
                places.iter().for_each(|place| this.store_anything(place));
                if this.dice.chance(30) {
                    this.possible_pause();
                }
                this.statements(2);
                this.fault();
                // These must not make the stores before the trap look dead.
                places.iter().for_each(|place| this.store_anything(place));
            };
            if this.dice.chance(70) || this.repeat(turn).is_none() {
                turn(this);
            }
            let tail_call = if this.dice.chance(20) { this.final_tail_call() } else { None };
            tail_call.unwrap_or_else(|| this.ret())
        });
        self.draft.charge(cost);
        self.helpers.insert(name.clone(), node);
        name
    }

    /// A recursion without end. Nothing that it does depends on how deep it gets.
    pub fn overflow_stack(&mut self) -> Option<()> {
        self.if_catching().filter(|()| self.draft.role == Role::Main && self.draft.repeats == 1)?;
        let object = self.reference(&Kind::present(self.world.random_class(&self.dice)));
        let field =
            self.world.fields_of(object.ty()).find(|field| !field.ty.is_reference())?.clone();
        let (name, n) = (format!("@runaway{}", self.helpers.len()), self.serial());
        let lock = if self.locks && self.dice.chance(50) { "lock %object" } else { "" };
        // The deepest frames may catch it themselves, and pass it on as an exception.
        let catch = self.dice.one_of(["", "", "catch pass_on", "catch_all pass_on"]);
        let text = format!(
            "func {name}(%depth: i64, %object: {}): i64 {{
            {lock}
            store %object.{}, {}
            %deeper = add %depth, 1
            %result = call {name}(%deeper, %object) {catch}
            %result = xor %result, %depth
            ret %result
            pass_on(%thrown: Object):
            throw %thrown
            }}",
            object.ty(),
            field.name,
            self.literal(&field.ty)
        );
        self.helper(&name, Node::leaf(text));
        self.emit(format!(
            "%result{n} = call {name}(0, {object}) catch_all overflowed{n}
            print %result{n}
            jump end{n}
            overflowed{n}(%thrown{n}: Object):
            %trap{n} = cast %thrown{n}, Trap
            %text{n} = trap_text %trap{n}
            %count{n} = frame_count %trap{n}
            print %text{n}, \" \", %count{n}
            jump end{n}
            end{n}:"
        ));
        self.store_young(&object);
        self.observe_all(&object);
        Some(())
    }
}
