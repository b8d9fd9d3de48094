//! Builds a function's variables and blocks. Its instructions are in `instructions`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::operands::{BuilderId, Local, OperandKind, PlaceKind};
use super::{Callee, Edge, Label, Operand, Place, Type, Variable};
use crate::Position;
use crate::syntax::{self, Action, Name, Op, Statement, Target, Term, TypeName, UniqueNames};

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
    position: Option<Position>,
    variables: Vec<String>,
    variable_names: UniqueNames,
    label_names: UniqueNames,
    /// The types that no assignment shows yet.
    declared: FxHashMap<String, TypeName>,
    used_variables: FxHashSet<String>,
    used_blocks: FxHashSet<usize>,
    has_foreign_local: bool,
}

impl FunctionBuilder {
    pub(super) fn new(module: BuilderId, name: &str, result: Option<Type>) -> Self {
        let tree = syntax::Function {
            name: Name::new(name),
            exported: false,
            params: Vec::new(),
            result: result.map(Type::written),
            position: None,
            blocks: Vec::new(),
        };
        let mut function = Self {
            id: BuilderId::fresh(),
            module,
            tree,
            current: 0,
            position: None,
            variables: Vec::new(),
            variable_names: UniqueNames::default(),
            label_names: UniqueNames::default(),
            declared: FxHashMap::default(),
            used_variables: FxHashSet::default(),
            used_blocks: FxHashSet::from_iter([0]),
            has_foreign_local: false,
        };
        function.block("entry");
        function
    }

    /// Lets the embedder call this function.
    pub fn export(&mut self) {
        self.tree.exported = true;
    }

    /// Gives the instructions from here on a place in the front end's own source, which backtraces and
    /// reports show. The first one is the function's too.
    pub fn at(&mut self, file: &str, line: u32) {
        let position = self.position.insert(Position { file: file.into(), line });
        self.tree.position.get_or_insert_with(|| position.clone());
    }

    /// Adds a parameter after those that the function has.
    pub fn parameter(&mut self, name: &str, ty: Type) -> Variable {
        let variable = self.add_variable(name);
        self.tree.params.push(ty.bind(&self.variables[variable.0.index]));
        variable
    }

    /// Declares a variable, to be given a value by [`assign`](Self::assign) on every path to a use.
    pub fn variable(&mut self, name: &str, ty: Type) -> Variable {
        let variable = self.add_variable(name);
        self.declared.insert(self.variables[variable.0.index].clone(), ty.written());
        variable
    }

    /// Adds an empty block. If nothing is put in it and nothing leads to it, it is left out.
    pub fn block(&mut self, name: &str) -> Label {
        let label = Some(Name::new(self.label_names.fresh(name)));
        self.tree.blocks.push(syntax::Block { label, ..Default::default() });
        Label(Local { function: self.id, index: self.tree.blocks.len() - 1 })
    }

    /// Adds a parameter after those that `block` has.
    pub fn block_parameter(&mut self, block: Label, name: &str, ty: Type) -> Variable {
        let variable = self.variable(name, ty.clone());
        if let Some(index) = self.own(block.0) {
            self.tree.blocks[index].params.push(ty.bind(&self.variables[variable.0.index]));
        }
        variable
    }

    /// Makes `block` the current one.
    pub fn switch_to(&mut self, block: Label) {
        self.current = self.own(block.0).unwrap_or(self.current);
    }

    /// Whether the current block has its terminator.
    pub fn is_terminated(&self) -> bool {
        let last = self.tree.blocks[self.current].statements.last();
        last.is_some_and(|statement| matches!(statement.action, Action::Exit(_)))
    }

    pub(super) fn finish(mut self, module: BuilderId) -> Result<syntax::Function, String> {
        let name = &self.tree.name.text;
        if module != self.module {
            return Err(format!("`@{name}` was started by another module's builder"));
        } else if self.has_foreign_local {
            return Err(format!("`@{name}` was given a variable or a label of another function"));
        }
        for statement in self.tree.blocks.iter_mut().flat_map(|block| &mut block.statements) {
            let is_call =
                matches!(statement.action, Action::Op(Op::Call(_)) | Action::TryCall { .. });
            statement.target.take_if(|it| is_call && !self.used_variables.contains(&it.name.text));
            if let Some(target) = &mut statement.target {
                target.ty = self.declared.remove(&target.name.text);
            }
        }
        let blocks = (self.tree.blocks.into_iter().enumerate()).filter(|(index, block)| {
            !block.statements.is_empty() || self.used_blocks.contains(index)
        });
        Ok(syntax::Function { blocks: blocks.map(|(_, block)| block).collect(), ..self.tree })
    }

    fn add_variable(&mut self, name: &str) -> Variable {
        self.variables.push(self.variable_names.fresh(name));
        Variable(Local { function: self.id, index: self.variables.len() - 1 })
    }

    /// The index of `local` in its table, unless it belongs to another function.
    fn own(&mut self, local: Local) -> Option<usize> {
        let is_own = local.function == self.id;
        self.has_foreign_local |= !is_own;
        is_own.then_some(local.index)
    }

    fn name_of(&mut self, variable: Variable) -> String {
        let index = self.own(variable.0);
        index.map(|index| self.variables[index].clone()).unwrap_or_default()
    }

    pub(super) fn push(&mut self, target: Option<Variable>, action: Action) {
        let target = target.map(|it| Target { name: Name::new(self.name_of(it)), ty: None });
        let statement =
            Statement { position: self.position.clone(), ..Statement::new(target, action) };
        self.tree.blocks[self.current].statements.push(statement);
    }

    /// Adds `action`, with a new variable for its result.
    pub(super) fn push_with_result(&mut self, action: Action) -> Variable {
        let result = self.add_variable(&self.variables.len().to_string());
        self.push(Some(result), action);
        result
    }

    /// Adds `op`, with a new variable of the type `ty` for its result.
    pub(super) fn push_with_typed_result(&mut self, ty: Type, op: Op) -> Variable {
        let result = self.variable(&self.variables.len().to_string(), ty);
        self.push(Some(result), Action::Op(op));
        result
    }

    pub(super) fn operand(&mut self, operand: impl Into<Operand>) -> syntax::Operand {
        syntax::Operand::new(match operand.into().0 {
            OperandKind::Literal(term) => term,
            OperandKind::Variable(variable) => {
                let name = self.name_of(variable);
                self.used_variables.insert(name.clone());
                Term::Variable(name)
            }
        })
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
        syntax::Call { receiver, name: Name::new(name), args: self.operands(args) }
    }

    pub(super) fn edge(&mut self, edge: impl Into<Edge>) -> syntax::Edge {
        let Edge { label, args } = edge.into();
        let index = self.own(label.0);
        self.used_blocks.extend(index);
        let label = index.and_then(|index| self.tree.blocks[index].label.clone());
        syntax::Edge { label: label.unwrap_or_else(|| Name::new("")), args: self.operands(args) }
    }
}
