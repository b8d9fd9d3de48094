//! Builds a function's variables and blocks. Its instructions are in `instructions`.

use std::panic::Location;

use smol_str::{SmolStr, ToSmolStr};

use super::operands::{BuilderId, Local, OperandKind, PlaceKind};
use super::{Callee, Edge, Label, Operand, Place, Type, Variable};
use crate::front::syntax::{self, Action, Assignee, Caller, Name, Statement, Term, UniqueNames};
use crate::ir::{Hint, SharedPosition};

/// Most functions have fewer, so their tables never grow.
const USUAL_VARIABLES: usize = 24;

/// A function in the making. Instructions go to the end of the current block, which at first is the
/// entry.
///
/// The names of variables and blocks are for people, and need not be distinct. The manual of the IR
/// says what each instruction takes and does.
#[derive(Debug)]
#[must_use = "a function joins its module through `ModuleBuilder::define`"]
pub struct FunctionBuilder {
    id: BuilderId,
    module: BuilderId,
    tree: syntax::Function,
    current: usize,
    position: Option<SharedPosition>,
    variables: Vec<VariableData>,
    variable_names: UniqueNames,
    label_names: UniqueNames,
    /// For each block, whether an edge leads to it.
    reached: Vec<bool>,
    /// The call that is being served.
    caller: Caller,
    /// The first call that gave it a variable or a label of another function.
    misused_at: Option<Caller>,
}

#[derive(Debug)]
struct VariableData {
    name: SmolStr,
    caller: Caller,
    role: Role,
}

/// What is left to do about a variable when the function is complete.
#[derive(Debug)]
enum Role {
    Plain,
    /// Its first assignment in the text shows the type.
    Declared {
        ty: Type,
        first: Option<Spot>,
    },
    /// Nothing has used this result of a call, so the call may have none.
    Unused {
        call: Spot,
    },
}

/// Where a statement is. They compare in the order of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Spot {
    block: usize,
    index: usize,
}

impl FunctionBuilder {
    #[track_caller]
    pub(super) fn new(module: BuilderId, name: &str, result: Option<Type>) -> Self {
        let tree = syntax::Function {
            name: Name::built(name),
            exported: false,
            hint: None,
            params: Vec::new(),
            result: result.map(Type::written),
            position: None,
            blocks: Vec::new(),
            packed: None,
        };
        let mut function = Self {
            id: BuilderId::fresh(),
            module,
            tree,
            current: 0,
            position: None,
            variables: Vec::with_capacity(USUAL_VARIABLES),
            variable_names: UniqueNames::with_capacity(USUAL_VARIABLES),
            label_names: UniqueNames::default(),
            reached: Vec::new(),
            caller: Location::caller(),
            misused_at: None,
        };
        function.block("entry");
        function.reached[0] = true;
        function
    }

    /// Lets the embedder call this function.
    pub fn export(&mut self) {
        self.tree.exported = true;
    }

    /// Asks for this function to be inlined at each direct call, whatever its size, unless it is
    /// recursive or the caller's budget is spent. This replaces an earlier [`cold`](Self::cold).
    pub fn inline(&mut self) {
        self.tree.hint = Some(Hint::Inline);
    }

    /// Says that this function seldom runs, so it is never inlined, and the blocks that call it are
    /// treated as cold. This replaces an earlier [`inline`](Self::inline).
    pub fn cold(&mut self) {
        self.tree.hint = Some(Hint::Cold);
    }

    /// Gives the instructions from here on a place in the front end's own source, which backtraces and
    /// reports show. The first one is the function's too.
    pub fn at(&mut self, file: &str, line: u32) {
        let position = SharedPosition::new(file, line, self.position.as_ref());
        let position = self.position.insert(position);
        self.tree.position.get_or_insert_with(|| position.clone());
    }

    /// Adds a parameter after those that the function has.
    #[track_caller]
    pub fn parameter(&mut self, name: &str, ty: Type) -> Variable {
        let variable = self.add_variable(name.into(), Role::Plain);
        self.tree.params.push(ty.bind(&self.variables[variable.0.index].name));
        variable
    }

    /// Declares a variable, to be given a value by [`assign`](Self::assign) on every path to a use.
    #[track_caller]
    pub fn variable(&mut self, name: &str, ty: Type) -> Variable {
        self.add_variable(name.into(), Role::Declared { ty, first: None })
    }

    /// Adds an empty block. If nothing is put in it and nothing leads to it, it is left out.
    #[track_caller]
    pub fn block(&mut self, name: &str) -> Label {
        let label = Some(Name::built(self.label_names.fresh(name)));
        self.tree.blocks.push(syntax::Block { label, ..Default::default() });
        self.reached.push(false);
        Label(Local { function: self.id, index: self.tree.blocks.len() - 1 })
    }

    /// Adds a parameter after those that `block` has.
    #[track_caller]
    pub fn block_parameter(&mut self, block: Label, name: &str, ty: Type) -> Variable {
        self.caller = Location::caller();
        let variable = self.variable(name, ty.clone());
        if let Some(index) = self.own(block.0) {
            self.tree.blocks[index].params.push(ty.bind(&self.variables[variable.0.index].name));
        }
        variable
    }

    /// Makes `block` the current one.
    #[track_caller]
    pub fn switch_to(&mut self, block: Label) {
        self.caller = Location::caller();
        self.current = self.own(block.0).unwrap_or(self.current);
    }

    /// Whether the current block has its terminator.
    pub fn is_terminated(&self) -> bool {
        let last = self.tree.blocks[self.current].statements.last();
        last.is_some_and(|statement| matches!(statement.action, Action::Exit(_)))
    }

    #[track_caller]
    pub(super) fn finish(mut self, module: BuilderId) -> Result<syntax::Function, String> {
        let name = &self.tree.name.text;
        if module != self.module {
            let caller = Location::caller();
            return Err(format!("{caller}: `@{name}` was started by another module's builder"));
        } else if let Some(caller) = self.misused_at {
            let what = "a variable or a label of another function";
            return Err(format!("{caller}: `@{name}` was given {what}"));
        }
        let blocks = &mut self.tree.blocks;
        for variable in self.variables {
            match variable.role {
                Role::Plain | Role::Declared { first: None, .. } => {}
                Role::Declared { ty, first: Some(Spot { block, index }) } => {
                    let target = blocks[block].statements[index].target.as_mut();
                    target.expect("an assignment has a target").ty = Some(ty.written());
                }
                Role::Unused { call } => blocks[call.block].statements[call.index].target = None,
            }
        }
        let mut reached = self.reached.into_iter();
        blocks.retain(|block| reached.next() == Some(true) || !block.statements.is_empty());
        Ok(self.tree)
    }

    #[track_caller]
    fn add_variable(&mut self, name: SmolStr, role: Role) -> Variable {
        let name = self.variable_names.fresh(name);
        self.variables.push(VariableData { name, caller: Location::caller(), role });
        Variable(Local { function: self.id, index: self.variables.len() - 1 })
    }

    /// The index of `local` in its table, unless it belongs to another function.
    fn own(&mut self, local: Local) -> Option<usize> {
        if local.function != self.id {
            self.misused_at.get_or_insert(self.caller);
            return None;
        }
        Some(local.index)
    }

    /// Where the next statement goes.
    fn end(&self) -> Spot {
        Spot { block: self.current, index: self.tree.blocks[self.current].statements.len() }
    }

    #[track_caller]
    pub(super) fn push(
        &mut self,
        target: Option<Variable>,
        action: impl FnOnce(&mut Self) -> Action,
    ) {
        self.caller = Location::caller();
        let action = action(self);
        self.append(target, action);
    }

    /// Adds `action`, with a new variable for its result. `ty` is for an action that implies none.
    #[track_caller]
    pub(super) fn push_with_result(
        &mut self,
        ty: Option<Type>,
        action: impl FnOnce(&mut Self) -> Action,
    ) -> Variable {
        self.caller = Location::caller();
        let action = action(self);
        let role = match (ty, &action) {
            (Some(ty), _) => Role::Declared { ty, first: None },
            (_, Action::Op(syntax::Op::Call(_)) | Action::TryCall { .. }) => {
                Role::Unused { call: self.end() }
            }
            _ => Role::Plain,
        };
        let result = self.add_variable(self.variables.len().to_smolstr(), role);
        self.append(Some(result), action);
        result
    }

    fn append(&mut self, target: Option<Variable>, action: Action) {
        let here = self.end();
        let target = target.and_then(|variable| self.own(variable.0)).map(|index| {
            let VariableData { name, caller, role } = &mut self.variables[index];
            if let Role::Declared { first, .. } = role {
                *first = Some(first.map_or(here, |earlier| earlier.min(here)));
            }
            Assignee { name: Name { caller: Some(caller), ..Name::new(name.clone()) }, ty: None }
        });
        let (position, caller) = (self.position.clone(), Some(self.caller));
        let statement = Statement { position, caller, ..Statement::new(target, action) };
        self.tree.blocks[self.current].statements.push(statement);
    }

    pub(super) fn operand(&mut self, operand: impl Into<Operand>) -> syntax::Operand {
        syntax::Operand::new(match operand.into().0 {
            OperandKind::Literal(term) => term,
            OperandKind::Variable(variable) => self.used(variable),
        })
    }

    fn used(&mut self, variable: Variable) -> Term {
        let Some(index) = self.own(variable.0) else { return Term::Null };
        let variable = &mut self.variables[index];
        if let Role::Unused { .. } = variable.role {
            variable.role = Role::Plain;
        }
        Term::Variable(variable.name.clone())
    }

    pub(super) fn operands(
        &mut self,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Vec<syntax::Operand> {
        operands.into_iter().map(|operand| self.operand(operand)).collect()
    }

    pub(super) fn place(&mut self, place: Place) -> syntax::Place {
        match place.0 {
            PlaceKind::Field(object, name) => {
                syntax::Place::Field(self.operand(object), Name::new(name))
            }
            PlaceKind::Element(array, index) => {
                syntax::Place::Element { array: self.operand(array), index: self.operand(index) }
            }
            PlaceKind::Static(name) => syntax::Place::Static(Name::new(name)),
        }
    }

    pub(super) fn invocation(
        &mut self,
        callee: impl Into<Callee>,
        args: impl IntoIterator<Item = Operand>,
    ) -> syntax::Call {
        let Callee { receiver, name } = callee.into();
        let receiver = receiver.map(|object| self.operand(object));
        syntax::Call {
            callee: syntax::Callee::new(receiver, Name::new(name)),
            args: self.operands(args),
        }
    }

    pub(super) fn edge(&mut self, edge: impl Into<Edge>) -> syntax::Edge {
        let Edge { label, args } = edge.into();
        let index = self.own(label.0);
        let label = index.and_then(|index| {
            self.reached[index] = true;
            self.tree.blocks[index].label.clone()
        });
        syntax::Edge { label: label.unwrap_or_else(|| Name::new("")), args: self.operands(args) }
    }
}
