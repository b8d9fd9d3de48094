//! Threads whose results do not depend on how they are scheduled.

use super::Generator;
use super::calls::Callee;
use super::draft::{Draft, Role};
use super::program::Signature;
use super::world::{I64, Kind, Type};
use crate::random::tree::Node;

/// Starting a thread takes about as long as this many statements.
const SPAWN_COST: u64 = 200;

/// Workers add to the first one's sum under its lock, and push further ones with `cas`. Their
/// parent waits until it counts both as finished.
const TALLY: &str = "class Tally {
    sum: i64
    next: Tally
    finished: i64
    }";

impl Generator {
    /// Any function may run on a thread while its parent waits, if they need no lock in common.
    pub fn hand_over(&mut self) -> Option<()> {
        let Callee::Function(index) = self.callee(|_, recursive| !recursive && !self.locks)? else {
            return None;
        };
        (self.draft.repeats <= 3).then_some(())?;
        self.draft.charge(SPAWN_COST);
        let (invocation, n) = (self.invocation(Callee::Function(index)), self.serial());
        self.emit(format!("%thread{n} = spawn {invocation}\njoin %thread{n}"));
        Some(())
    }

    /// Two workers run beside their parent. Each has an object of its own, which the parent sees
    /// once it has joined them.
    pub fn work_in_parallel(&mut self) -> Option<()> {
        (self.draft.role == Role::Main && self.draft.repeats == 1).then_some(())?;
        let class = self.world.random_concrete(&self.world.random_class(&self.dice), &self.dice);
        let (seed, n) = (self.number(&I64), self.serial());
        self.add_worker(n, Kind::present(class.clone()));
        self.add_reporter(n, &class);
        let [first, second] = [(); 2].map(|()| self.variable(Kind::present(class.clone())));
        let meanwhile = self.block();
        let text = format!(
            "%tally{n} = new Tally
            {first} = new {class}
            {second} = new {class}
            %first{n} = spawn @report{n}({seed}, {first}, %tally{n})
            %second{n} = spawn @report{n}(1, {second}, %tally{n})
            ...
            lock %tally{n}
            jump look{n}
            look{n}:
            %finished{n} = load %tally{n}.finished
            %both{n} = eq %finished{n}, 2
            br %both{n}, joining{n}, sleep{n}
            sleep{n}:
            wait %tally{n}
            jump look{n}
            joining{n}:
            unlock %tally{n}
            join %first{n}
            join %second{n}
            %total{n} = 0
            jump sum{n}
            sum{n}:
            %part{n} = load %tally{n}.sum
            %total{n} = add %total{n}, %part{n}
            %tally{n} = load %tally{n}.next
            %more{n} = ne %tally{n}, null
            br %more{n}, sum{n}, end{n}
            end{n}:
            print %total{n}"
        );
        self.emit_around(text, [meanwhile]);
        for owned in [first, second] {
            self.admit(&owned);
            self.show(&owned);
        }
        Some(())
    }

    fn add_worker(&mut self, n: u32, owned: Kind) {
        self.helper("Tally", Node::leaf(TALLY.to_owned()));
        let signature = Signature { parameters: vec![Kind::present(I64), owned], result: None };
        let draft = Draft::new(Role::Worker, self.dice.between(1..=4));
        let head = |parameters: &str| format!("func @work{n}({parameters}, %tally: Tally)");
        let (worker, cost) = self.function(head, &signature, draft, |this| {
            this.repeat(Self::take_turn).expect("an outermost loop has room");
            this.ret()
        });
        self.draft.charge(2 * (SPAWN_COST + cost));
        self.helper(&format!("@work{n}"), worker);
    }

    /// The function of a worker's thread, which tells the parent however the worker returns.
    fn add_reporter(&mut self, n: u32, class: &Type) {
        let text = format!(
            "func @report{n}(%seed: i64, %owned: {class}, %tally: Tally) {{
            call @work{n}(%seed, %owned, %tally)
            lock %tally
            %finished = load %tally.finished
            %finished = add %finished, 1
            store %tally.finished, %finished
            notify_all %tally
            unlock %tally
            ret
            }}"
        );
        self.helper(&format!("@report{n}"), Node::leaf(text));
    }

    fn take_turn(&mut self) {
        let share = self.number_variable(&I64);
        let n = self.serial();
        let text = if self.dice.chance(50) {
            format!(
                "lock %tally
                %sum{n} = load %tally.sum
                %sum{n} = add %sum{n}, {share}
                store %tally.sum, %sum{n}
                unlock %tally"
            )
        } else {
            format!(
                "%link{n} = new Tally
                store %link{n}.sum, {share}
                jump push{n}
                push{n}:
                %head{n} = atomic_load %tally.next
                store %link{n}.next, %head{n}
                %won{n} = cas %tally.next, %head{n}, %link{n}
                br %won{n}, pushed{n}, push{n}
                pushed{n}:"
            )
        };
        self.emit(text);
        self.spend_budget();
    }
}
