//! The function that is being written: its variables, its statements so far, and what it may cost.

use std::fmt;

use super::Generator;
use super::world::{Kind, Type};
use crate::random::tree::{Node, Nodes};

/// Statements nest no deeper than this, give or take the fixed shapes.
const MAX_DEPTH: u32 = 4;

#[derive(Clone, Debug)]
pub struct Variable {
    name: String,
    pub kind: Kind,
    /// It is known only if the variable always holds the array of one `new`. The class is then exact too.
    pub length: Option<u64>,
    pub assignable: bool,
}

impl Variable {
    pub fn ty(&self) -> &Type {
        &self.kind.ty
    }

    /// As a parameter or a first assignment spells it.
    pub fn declaration(&self) -> String {
        format!("{self}: {}", self.ty())
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    Main,
    #[default]
    Ordinary,
    /// It runs beside other threads, so it must not print, trap, or touch what they can reach.
    Worker,
}

#[derive(Default)]
pub struct Draft {
    pub role: Role,
    pub result: Option<Kind>,
    /// Each is assigned on every path to the next statement.
    pub scope: Vec<Variable>,
    /// Labels that `break` and `continue` could go to.
    pub loop_exits: Vec<String>,
    /// What calls end in: `catch` or `catch_all`, and a label.
    pub handler: Option<String>,
    /// How many functions that were written to trap it is within. Any of those is under a `catch_all`.
    pub risky_depth: u32,
    /// How deep in fibers the function runs. It is 0 unless the function is a fiber's.
    pub fibers: u32,
    /// How often the next statement can run in one call.
    pub repeats: u64,
    /// Roughly the most statements that one call runs, without recursion.
    pub cost: u64,
    /// How many more statements to write.
    pub budget: u64,
    depth: u32,
    names: u32,
    statements: Nodes,
}

impl Draft {
    pub fn new(role: Role, budget: u64) -> Self {
        Self { role, budget, repeats: 1, ..Self::default() }
    }

    pub fn charge(&mut self, cost: u64) {
        self.cost += cost * self.repeats;
    }
}

impl Generator {
    /// A number to make labels and private variables unique.
    pub fn serial(&mut self) -> u32 {
        self.draft.names += 1;
        self.draft.names
    }

    /// A variable that is not in scope yet.
    pub fn variable(&mut self, kind: Kind) -> Variable {
        Variable { name: format!("%v{}", self.serial()), kind, length: None, assignable: true }
    }

    pub fn admit(&mut self, variable: &Variable) {
        self.draft.scope.push(variable.clone());
    }

    pub fn push(&mut self, node: Node) {
        self.draft.charge(1);
        self.draft.statements.0.push(node);
    }

    pub fn emit(&mut self, text: String) {
        self.push(Node::leaf(text));
    }

    pub fn emit_around(&mut self, text: String, bodies: impl IntoIterator<Item = Nodes>) {
        self.push(Node::nest(text, bodies));
    }

    pub fn define(&mut self, kind: Kind, value: &str) -> Variable {
        self.define_after("", kind, value)
    }

    /// `prelude` is what makes `value` safe, so the two are one node.
    pub fn define_after(&mut self, prelude: &str, kind: Kind, value: &str) -> Variable {
        let variable = self.variable(kind);
        let declaration = variable.declaration();
        let mut node = Node::leaf(format!("{prelude}\n{declaration} = {value}"));
        // A null could make a worker trap, at a moment that depends on scheduling.
        if !variable.ty().is_reference() || self.draft.role != Role::Worker {
            node.plainer = Some(format!("{declaration} = {}", variable.ty().plainest()));
        }
        self.push(node);
        self.admit(&variable);
        variable
    }

    /// Assigns an old variable or a new one.
    pub fn assign(&mut self, kind: Kind, value: &str) -> Variable {
        let old = self.find(|old| old.assignable && self.world.fits(&kind, &old.kind));
        match old.filter(|_| self.dice.chance(35)) {
            Some(old) => {
                self.emit(format!("{old} = {value}"));
                old
            }
            None => self.define(kind, value),
        }
    }

    /// It favours recent variables, so that statements build on each other.
    pub fn find(&self, suits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let reach = self.dice.one_of([1, 3, usize::MAX]);
        let suitable = self.draft.scope.iter().rev().filter(|variable| suits(variable));
        self.dice.pick(suitable.take(reach)).cloned()
    }

    /// What `write` emits, as a body of its own, whose variables then leave the scope.
    pub fn nested_with<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Nodes, T) {
        let outer = std::mem::take(&mut self.draft.statements);
        let visible = self.draft.scope.len();
        self.draft.depth += 1;
        let result = write(self);
        self.draft.depth -= 1;
        self.draft.scope.truncate(visible);
        (std::mem::replace(&mut self.draft.statements, outer), result)
    }

    pub fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Nodes {
        self.nested_with(write).0
    }

    /// A few statements of any kind.
    pub fn block(&mut self) -> Nodes {
        self.nested(|this| this.statements(3))
    }

    /// Writes at most this many statements, and those that they nest.
    pub fn statements(&mut self, most: u64) {
        for _ in 0..self.dice.between(1..=most) {
            if self.draft.budget > 0 && self.draft.depth <= MAX_DEPTH {
                self.statement();
            }
        }
    }

    /// Gives `None` in a worker, to rule out what a worker must not do.
    pub fn unless_worker(&self) -> Option<()> {
        (self.draft.role != Role::Worker).then_some(())
    }

    /// Whether to leave out a precaution, so that the program may trap.
    pub fn slips(&self) -> bool {
        let carelessness = self.carelessness + 3 * u64::from(self.draft.risky_depth);
        self.draft.role != Role::Worker && self.dice.chance(carelessness)
    }

    /// Tries [`Self::slips`] ten times, so that the trap of a rare precaution is as common as the others.
    pub fn slips_easily(&self) -> bool {
        (0..10).any(|_| self.slips())
    }
}
