//! Calls: direct and dispatched, recursive, caught, and in tail position.

use super::Generator;
use super::draft::Role;
use super::helpers::list;
use super::program::Signature;
use super::world::{Kind, Type};
use crate::random::tree::Node;

/// A call is left out if its turns in one frame would cost more than this.
const MAX_CALL_COST: u64 = 1500;

/// How many calls that may be recursive one run makes.
const RECURSIVE_CALLS: u32 = 7;

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Function(usize),
    Method(usize),
}

impl Generator {
    fn callees(&self) -> impl Iterator<Item = Callee> + use<> {
        let methods = (0..self.methods.len()).map(Callee::Method);
        methods.chain((0..self.functions.len()).map(Callee::Function))
    }

    fn targets(&self, callee: Callee) -> Vec<usize> {
        match callee {
            Callee::Function(index) => vec![index],
            Callee::Method(index) => self.methods[index].bindings.iter().map(|to| to.1).collect(),
        }
    }

    fn signature_of(&self, callee: Callee) -> &Signature {
        match callee {
            Callee::Function(index) => &self.functions[index].signature,
            Callee::Method(index) => &self.methods[index].signature,
        }
    }

    /// `None` if the call may be recursive.
    fn cost_of(&self, callee: Callee) -> Option<u64> {
        let mut costs = self.targets(callee).into_iter().map(|index| self.functions[index].cost);
        costs.try_fold(0, |most, cost| Some(cost?.max(most)))
    }

    /// Picks a callee that is affordable here. Those that cannot recurse are likelier.
    pub fn callee(&self, suits: impl Fn(&Signature, bool) -> bool) -> Option<Callee> {
        self.unless_worker()?;
        let may_recurse = self.dice.chance(50);
        let candidates = self.callees().filter(|&callee| {
            let cost = self.cost_of(callee);
            let affordable =
                cost.map_or(may_recurse, |cost| cost * self.draft.repeats <= MAX_CALL_COST);
            affordable && suits(self.signature_of(callee), cost.is_none())
        });
        self.dice.pick(candidates)
    }

    /// What follows `call`, `tailcall` or `spawn`.
    pub fn invocation(&mut self, callee: Callee) -> String {
        self.draft.charge(self.cost_of(callee).unwrap_or(0));
        for index in self.targets(callee) {
            self.functions[index].called |= self.draft.role == Role::Main;
        }
        let name = match callee {
            Callee::Function(index) => format!("@f{index}"),
            Callee::Method(index) => {
                let owner = self.methods[index].owner.clone();
                format!("{}.m{index}", self.reference(&Kind { ty: owner, nullable: self.slips() }))
            }
        };
        let parameters = self.signature_of(callee).parameters.clone();
        format!("{name}({})", list(&parameters, |kind| self.argument(kind)))
    }

    fn argument(&mut self, kind: &Kind) -> String {
        if kind.ty.is_reference() && self.dice.chance(25) {
            return self.chain(&kind.ty, self.dice.between(1..=2)).to_string();
        }
        self.value(kind)
    }

    /// Branches to `recurse{n}` while the run's allowance lasts, and then to `spent{n}`.
    fn recursion_guard(&mut self, n: u32) -> String {
        self.helper("@recursions", Node::leaf("static @recursions: i64".to_owned()));
        format!(
            "%used{n} = load @recursions
            %used{n} = add %used{n}, 1
            store @recursions, %used{n}
            %allowed{n} = le %used{n}, {RECURSIVE_CALLS}
            br %allowed{n}, recurse{n}, spent{n}
            recurse{n}:"
        )
    }

    /// Calls a recursion with a base case, which stores into what it is given: an object that is new at
    /// one call, and old at the other.
    pub fn descend(&mut self) -> Option<()> {
        let (old, n) = (
            self.static_where(|held| !held.nullable && matches!(held.ty, Type::Class(_)))?,
            self.serial(),
        );
        let class = self.world.random_concrete(&old.holds.ty, &self.dice);
        let fields =
            self.world.fields_of(&old.holds.ty).filter(|it| self.world.is_subtype(&class, &it.ty));
        let (field, ty) = (self.dice.pick(fields)?.name.clone(), old.holds.ty.clone());
        let name = format!("@descend{}", self.helpers.len());
        let store = format!("%other = new {class}\nstore %node.{field}, %other");
        let [first, base] = [(); 2].map(|()| self.dice.one_of(["", "", &store]));
        let pause = self.dice.one_of(["", "gc minor", "gc full"]);
        let passed = self.dice.one_of(["%child", "%node"]);
        let text = format!(
            "func {name}(%depth: i64, %node: {ty}): i64 {{
            {first}
            %ends = le %depth, 0
            br %ends, base, deeper
            base:
            {base}
            ret %depth
            deeper:
            %depth = sub %depth, 1
            %child = new {class}
            %left = call {name}(%depth, {passed})
            {pause}
            store %node.{field}, %child
            %depth = sub %depth, 2
            %right = call {name}(%depth, %child)
            %total = add %left, %right
            ret %total
            }}"
        );
        self.helper(&name, Node::leaf(text));
        self.draft.charge(300);
        let (loaded, depth) = (self.load(&old), self.dice.between(0..=5));
        self.emit(format!("%total{n} = call {name}({depth}, {loaded})\nprint %total{n}"));
        self.show(&loaded);
        Some(())
    }

    pub fn call_statement(&mut self) -> Option<()> {
        let callee = self.callee(|_, _| true)?;
        self.call(callee);
        Some(())
    }

    fn call(&mut self, callee: Callee) {
        let exposed = self.draft.role == Role::Main && self.draft.handler.is_none();
        let may_catch = self.throws || self.catches_traps && self.dice.chance(30);
        if exposed && may_catch && !self.slips_easily() {
            return self.catching(|this| this.call(callee));
        }
        let bare = format!("call {}", self.invocation(callee));
        let mut call = bare.clone();
        if let Some(handler) = &self.draft.handler {
            call = format!("{call} {handler}");
        }
        if self.dice.chance(10) {
            call = format!("{call} at \"front.ml\":{}", self.serial());
        }
        let result = self.signature_of(callee).result.clone().filter(|_| self.dice.chance(90));
        if self.cost_of(callee).is_none() {
            return self.call_guarded(&call, result);
        }
        match result {
            Some(kind) => {
                let result = self.assign(kind, &call);
                match result.ty().is_reference() {
                    true => self.use_reference(&result),
                    false => self.observe(&result),
                }
            }
            None => {
                let mut node = Node::leaf(call);
                node.plainer = Some(bare);
                self.push(node);
            }
        }
    }

    /// The call is part of its guard's text, so that shrinking cannot part them.
    fn call_guarded(&mut self, call: &str, result: Option<Kind>) {
        let (result, n) = (result.map(|kind| self.variable(kind)), self.serial());
        let assignment = result.as_ref().map(|result| format!("{result} = ")).unwrap_or_default();
        let afterwards = self.nested(|this| {
            if let Some(result) = &result {
                this.admit(result);
                this.observe(result);
            }
            this.statements(1);
        });
        let text = format!(
            "{}
            {assignment}{call}
            ...
            jump spent{n}
            spent{n}:",
            self.recursion_guard(n)
        );
        self.emit_around(text, [afterwards]);
    }

    /// It often calls from a loop, so that each function is tried on several arguments.
    pub fn call_the_uncalled(&mut self) {
        for callee in self.callees() {
            if self.targets(callee).iter().all(|&index| self.functions[index].called) {
                continue;
            }
            let cheap = self.cost_of(callee).is_some_and(|cost| cost < MAX_CALL_COST / 5);
            // A dispatch gets a second receiver.
            if cheap && self.targets(callee).len() > 1 {
                self.call(callee);
            }
            if !(cheap && self.dice.chance(60) && self.repeat(|this| this.call(callee)).is_some()) {
                self.call(callee);
            }
        }
    }

    /// The calls that `write` makes share one handler.
    pub fn catching(&mut self, write: impl FnOnce(&mut Self)) {
        self.catching_with(self.catches_traps && self.dice.chance(70), write, |_| {});
    }

    /// The handler shows what it caught, and goes on with what `handle` writes.
    pub fn catching_with(
        &mut self,
        catches_traps: bool,
        write: impl FnOnce(&mut Self),
        handle: impl FnOnce(&mut Self),
    ) {
        let (catch, n) = (if catches_traps { "catch_all" } else { "catch" }, self.serial());
        let outer = self.draft.handler.replace(format!("{catch} handler{n}"));
        let guarded = self.nested(write);
        self.draft.handler = outer;
        let exception = self.variable(Kind::present(Type::Object));
        let handler = self.nested(|this| {
            this.admit(&exception);
            this.show(&exception);
            if catches_traps {
                let show = this.show_trap_function();
                this.emit(format!("call {show}({exception})"));
            }
            handle(this);
            this.statements(2);
        });
        let text = format!(
            "...
            jump end{n}
            handler{n}({}):
            ...
            jump end{n}
            end{n}:",
            exception.declaration()
        );
        self.emit_around(text, [guarded, handler]);
    }

    pub fn try_statement(&mut self) -> Option<()> {
        let callee = self.callee(|_, _| self.throws || self.catches_traps)?;
        self.catching(|this| {
            this.statements(2);
            this.call(callee);
            this.statements(2);
        });
        Some(())
    }

    fn tail_callee(&self, recursive: bool) -> Option<Callee> {
        (self.draft.role == Role::Ordinary).then_some(())?;
        self.callee(|signature, may_recurse| {
            let fits = match (&signature.result, &self.draft.result) {
                (Some(given), Some(wanted)) => self.world.fits(given, wanted),
                (given, wanted) => given == wanted,
            };
            fits && may_recurse == recursive
        })
    }

    /// A terminator for the end of a function.
    pub fn final_tail_call(&mut self) -> Option<String> {
        let callee = self.tail_callee(false)?;
        Some(format!("tailcall {}", self.invocation(callee)))
    }

    pub fn recursive_tail_call(&mut self) -> Option<()> {
        let (callee, n) = (self.tail_callee(true)?, self.serial());
        let (arguments, invocation) = self.nested_with(|this| this.invocation(callee));
        let text = format!(
            "{}
            ...
            tailcall {invocation}
            spent{n}:",
            self.recursion_guard(n)
        );
        self.emit_around(text, [arguments]);
        Some(())
    }
}
