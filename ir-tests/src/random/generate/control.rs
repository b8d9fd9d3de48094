//! Branches, loops, and ways out of them.

use super::Generator;
use super::draft::{Role, Variable};
use super::helpers::list;
use super::world::{I64, Kind, Type};
use crate::random::tree::{Node, Nodes};

/// No statement runs more often than about this in one call.
const MAX_REPEATS: u64 = 40;

/// What a loop passes to its next turn as a block parameter.
pub struct Carried {
    pub parameter: Variable,
    pub first: String,
}

impl Generator {
    pub fn on_some_paths(&mut self, write: impl FnOnce(&mut Self)) {
        let (condition, body, n) = (self.condition(), self.nested(write), self.serial());
        let text = format!(
            "br {condition}, then{n}, end{n}
            then{n}:
            ...
            jump end{n}
            end{n}:"
        );
        self.emit_around(text, [body]);
    }

    pub fn branch(&mut self) -> Option<()> {
        if self.dice.chance(50) {
            self.on_some_paths(|this| this.statements(3));
            return Some(());
        }
        let (condition, n) = (self.condition(), self.serial());
        let (then, otherwise) = (self.block(), self.block());
        let text = format!(
            "br {condition}, then{n}, else{n}
            then{n}:
            ...
            jump end{n}
            else{n}:
            ...
            jump end{n}
            end{n}:"
        );
        self.emit_around(text, [then, otherwise]);
        Some(())
    }

    /// Cases share blocks, fall through, and are dense or sparse.
    pub fn switch(&mut self) -> Option<()> {
        let (source, n) = (self.integer_variable(), self.serial());
        let far = self.dice.one_of([3, -1, 64, -128]);
        let mask = self.dice.one_of([3, 3, -1]);
        let after_first = self.dice.one_of(["end", "second"]);
        let [default, shared] = [(); 2].map(|()| self.dice.one_of(["end", "first", "second"]));
        // A short switch is lowered to tests, and a longer one to a table.
        let more = self.dice.one_of([0, 2]);
        let more: String =
            [2, -7][..more].iter().map(|case| format!(", {case}: {shared}{n}")).collect();
        // The clean-ups lead a path on which the key is a constant past the switch.
        let fixing = if self.dice.chance(40) {
            let (condition, key) = (self.condition(), self.dice.one_of([0, 1, 2, far]));
            format!(
                "
                br {condition}, fixed{n}, keyed{n}
                fixed{n}:
                %key{n} = {key}
                jump keyed{n}
                keyed{n}:"
            )
        } else {
            String::new()
        };
        let text = format!(
            "%key{n} = and {source}, {mask}{fixing}
            switch %key{n}, {default}{n}, 0: first{n}, {far}: {shared}{n}, 1: second{n}{more}
            first{n}:
            ...
            jump {after_first}{n}
            second{n}:
            ...
            jump end{n}
            end{n}:"
        );
        let bodies = [self.block(), self.block()];
        self.emit_around(text, bodies);
        Some(())
    }

    /// How often a new loop may turn, if there is room for one.
    fn turns(&self) -> Option<u64> {
        let turns = self.dice.one_of([2, 2, 3, 3, 4, 5, 20]);
        (self.draft.repeats * turns <= MAX_REPEATS).then_some(turns)
    }

    fn counter(&mut self) -> Variable {
        let ty = if self.dice.chance(80) { I64 } else { Type::random_integer(&self.dice) };
        let mut counter = self.variable(Kind::present(ty));
        counter.assignable = false;
        counter
    }

    fn loop_body<T>(
        &mut self,
        turns: u64,
        counter: &Variable,
        exits: &[String],
        write: impl FnOnce(&mut Self) -> T,
    ) -> (Nodes, T) {
        let outer_exits = self.draft.loop_exits.len();
        self.draft.loop_exits.extend_from_slice(exits);
        self.draft.repeats *= turns;
        let body = self.nested_with(|this| {
            this.admit(counter);
            write(this)
        });
        self.draft.repeats /= turns;
        self.draft.loop_exits.truncate(outer_exits);
        body
    }

    /// A loop that tests at its top, where it may not turn at all, or at its bottom.
    pub fn repeat(&mut self, write: impl FnOnce(&mut Self)) -> Option<()> {
        let (turns, i, n) = (self.turns()?, self.counter(), self.serial());
        let start = match self.find(|variable| variable.ty() == i.ty()) {
            Some(source) if self.dice.chance(30) => format!("and {source}, 2"),
            _ => "0".to_owned(),
        };
        let entry = self.dice.one_of(["test", "loop"]);
        let exits = [format!("next{n}"), format!("end{n}")];
        let (body, ()) = self.loop_body(turns, &i, &exits, write);
        let text = format!(
            "{} = {start}
            jump {entry}{n}
            loop{n}:
            ...
            jump next{n}
            next{n}:
            {i} = add {i}, 1
            jump test{n}
            test{n}:
            %more{n} = lt {i}, {turns}
            br %more{n}, loop{n}, end{n}
            end{n}:",
            i.declaration()
        );
        self.emit_around(text, [body]);
        Some(())
    }

    pub fn plain_loop(&mut self) -> Option<()> {
        self.repeat(|this| this.statements(4))
    }

    /// A loop in SSA form. `write` gives the arguments for the next turn.
    pub fn repeat_carrying(
        &mut self,
        carried: &[Carried],
        write: impl FnOnce(&mut Self) -> Vec<String>,
    ) -> Option<()> {
        let (turns, i, n) = (self.turns()?, self.counter(), self.serial());
        carried.iter().for_each(|carried| self.admit(&carried.parameter));
        let (body, next) = self.loop_body(turns, &i, &[format!("end{n}")], write);
        let text = format!(
            "jump loop{n}(0, {})
            loop{n}({}, {}):
            ...
            %next{n} = add {i}, 1
            %more{n} = lt %next{n}, {turns}
            br %more{n}, loop{n}(%next{n}, {}), end{n}
            end{n}:",
            list(carried, |carried| carried.first.clone()),
            i.declaration(),
            list(carried, |carried| carried.parameter.declaration()),
            next.join(", ")
        );
        self.emit_around(text, [body]);
        Some(())
    }

    /// The block's parameters change places on each turn, so they must be assigned all at once.
    pub fn rotating_loop(&mut self) -> Option<()> {
        let kind = self.world.random_kind(&self.dice);
        let carried = [(); 2]
            .map(|()| Carried { first: self.value(&kind), parameter: self.variable(kind.clone()) });
        self.repeat_carrying(&carried, |this| {
            this.statements(3);
            let [first, second] = [0, 1].map(|index| carried[index].parameter.to_string());
            let newcomer = if this.dice.chance(50) { second } else { this.value(&kind) };
            vec![newcomer, first]
        })?;
        self.observe(&carried[1].parameter);
        Some(())
    }

    pub fn irreducible_loop(&mut self) -> Option<()> {
        self.repeat_irreducibly(|this| this.statements(2))
    }

    /// A loop with two entries. `write` gives the half that one of them skips.
    pub fn repeat_irreducibly(&mut self, write: impl FnOnce(&mut Self)) -> Option<()> {
        let (turns, condition) = (self.turns()?, self.condition());
        let (i, n) = (self.counter(), self.serial());
        let exits = [format!("end{n}")];
        let (upper, ()) = self.loop_body(turns, &i, &exits, write);
        let (lower, ()) = self.loop_body(turns, &i, &exits, |this| this.statements(1));
        let one_turn = format!(
            "{} = 0
            br {condition}, upper{n}, lower{n}
            upper{n}:
            ...
            jump lower{n}
            lower{n}:
            ...",
            i.declaration()
        );
        let text = format!(
            "{one_turn}
            {i} = add {i}, 1
            %more{n} = lt {i}, {turns}
            br %more{n}, upper{n}, end{n}
            end{n}:"
        );
        let mut node = Node::nest(text, [upper, lower]);
        node.plainer = Some(one_turn);
        self.push(node);
        Some(())
    }

    /// On some condition, runs the terminator that `write` gives.
    pub fn leave(&mut self, write: impl FnOnce(&mut Self) -> String) -> Option<()> {
        let (condition, n) = (self.condition(), self.serial());
        let (body, terminator) = self.nested_with(|this| {
            if this.dice.chance(40) {
                this.statements(2);
            }
            write(this)
        });
        let text = format!(
            "br {condition}, leave{n}, stay{n}
            leave{n}:
            ...
            {terminator}
            stay{n}:"
        );
        self.emit_around(text, [body]);
        Some(())
    }

    pub fn leave_loop(&mut self) -> Option<()> {
        let label = self.dice.pick(&self.draft.loop_exits)?.clone();
        self.leave(|_| format!("jump {label}"))
    }

    pub fn ret(&mut self) -> String {
        match self.draft.result.clone() {
            Some(kind) => format!("ret {}", self.value(&kind)),
            None => "ret".to_owned(),
        }
    }

    /// `@main` never returns early, since that would waste the rest of the program.
    pub fn return_early(&mut self) -> Option<()> {
        (self.draft.role != Role::Main).then(|| self.leave(Self::ret))?
    }

    pub fn throw(&mut self) -> Option<()> {
        (self.draft.role == Role::Ordinary || self.slips()).then_some(())?;
        self.leave(|this| format!("throw {}", this.target(&Type::Object)))
    }

    pub fn give_up(&mut self) -> Option<()> {
        self.slips().then_some(())?;
        if self.dice.chance(50) {
            return self.leave(|_| "trap \"gave up\"".to_owned());
        }
        let condition = self.condition();
        self.emit(format!("assert {condition}"));
        Some(())
    }
}
