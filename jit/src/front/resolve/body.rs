//! Resolves the blocks and variables of one function.

use smol_str::SmolStr;

use super::inference::Variables;
use super::scope::{Names, unknown};
use super::{Pools, Resolved, Scope, literals};
use crate::front::syntax::{
    self, Action, Assignee, Binding, Name, Operand, Problem, Problems, Span, Statement, Term,
    TypeName,
};
use crate::ir::verify::assignment::unassigned_uses;
use crate::ir::verify::typing::{Checked, Rules, Typing, Violation};
use crate::ir::words::Sigil;
use crate::ir::{
    self, Block, BlockData, Edge, Exit, FuncId, Inst, Op, Origin, Site, SiteData, Terminator, Type,
    Value,
};

pub enum Unresolved {
    Problem(Problem),
    /// The statement involves a variable with no type, and the cause of that is reported elsewhere.
    Untyped,
}

impl From<Problem> for Unresolved {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

pub type Attempt<T = ()> = Result<T, Unresolved>;

pub struct BodyResolver<'a> {
    pub scope: &'a Scope<'a>,
    rules: &'a Rules<'a>,
    pub pools: &'a mut Pools,
    id: FuncId,
    pub function: ir::Function,
    pub variables: Variables<'a>,
    /// The value of each of `variables`, or `None` for one that has no type.
    values: Vec<Option<Value>>,
    pub labels: Names<'a, Block>,
    /// Where each instruction names each of its operands, in the order of the sites.
    mentions: Vec<(Site, Value, Span)>,
    /// The block being filled, and the statement being resolved.
    block: Block,
    origin: Origin,
    span: Span,
}

/// `None` if there are problems.
pub fn resolve(
    scope: &Scope,
    rules: &Rules,
    id: FuncId,
    tree: &syntax::Function,
    pools: &mut Pools,
    problems: &mut Problems,
) -> Option<ir::Function> {
    let function = scope.module.functions[id].clone();
    let mut body = BodyResolver {
        scope,
        rules,
        pools,
        id,
        origin: function.origin,
        function,
        variables: Variables::infer(scope, tree),
        values: Vec::new(),
        labels: Names::new("label", Sigil::None),
        mentions: Vec::new(),
        block: ir::Function::ENTRY,
        span: tree.name.span,
    };
    let before = problems.count();
    let clean =
        |problems: &Problems| (problems.count() == before && !problems.is_full()).then_some(());

    let blocks = problems.attempt(|| body.declare(tree))?;
    for (block, tree) in blocks.into_iter().zip(&tree.blocks) {
        body.fill(block, tree, problems);
    }
    clean(problems)?;
    problems.attempt(|| body.all_variables_are_typed())?;
    for used in unassigned_uses(&body.function).into_iter().take(Problems::MAX) {
        problems.add(body.locate(used.site, used.violation(&body.function)));
    }
    clean(problems)?;
    Some(body.function)
}

impl<'a> BodyResolver<'a> {
    /// Makes the variables, and an empty block for each one in the text.
    fn declare(&mut self, tree: &'a syntax::Function) -> Resolved<Vec<Block>> {
        let statements: usize = tree.blocks.iter().map(|block| block.statements.len()).sum();
        self.mentions.reserve(2 * statements);
        self.labels.reserve(tree.blocks.len());
        self.function.values.reserve(self.variables.all.len());
        self.function.blocks.reserve(tree.blocks.len());
        self.values.extend(self.variables.all.values().map(|variable| {
            variable.ty.map(|ty| self.function.add_variable(variable.name.text.clone(), ty))
        }));
        let Some(first) = tree.blocks.first() else {
            return Err(Problem::new(tree.name.span, "expected a body that ends in a terminator")
                .hint("the shortest body is `ret`"));
        };
        let params = self.parameters(&tree.params)?;
        let needs_own_entry = !first.params.is_empty() || is_jumped_to(first, tree);
        let entry = needs_own_entry.then(|| self.add_block("start", Vec::new()));
        let mut blocks = Vec::with_capacity(tree.blocks.len());
        for block in &tree.blocks {
            let params = self.parameters(&block.params)?;
            let label = block.label.as_ref().map_or_else(|| "entry".into(), |it| it.text.clone());
            let id = self.add_block(label, params);
            block.label.iter().try_for_each(|label| self.labels.declare(label, id))?;
            blocks.push(id);
        }
        if let Some(entry) = entry {
            let args = self.function.blocks[blocks[0]].params.clone();
            if let Some((_, param)) =
                args.iter().zip(&first.params).find(|it| !params.contains(it.0))
            {
                let message = format!("nothing gives `%{}` a value on entry", param.name.text);
                let hint = "each parameter of the first block must be a parameter of the function";
                return Err(Problem::new(param.name.span, message).hint(hint));
            }
            self.terminate(entry, Exit::Jump(Edge { block: blocks[0], args }));
        }
        self.function.blocks[ir::Function::ENTRY].params = params;
        Ok(blocks)
    }

    fn parameters(&self, params: &[Binding]) -> Resolved<Vec<Value>> {
        let mut seen = Names::new("parameter", Sigil::Variable);
        let mut values = Vec::new();
        for Binding { name, ty } in params {
            seen.declare(name, ())?;
            self.check_declaration(name, ty)?;
            values.extend(self.variable(&name.text, name.span)?);
        }
        Ok(values)
    }

    /// `None` if it has no type.
    fn variable(&self, name: &str, span: Span) -> Resolved<Option<Value>> {
        let all = &self.variables.all;
        let unknown = || unknown("variable", Sigil::Variable, name, span, all.keys().copied());
        Ok(self.values[all.get_index_of(name).ok_or_else(unknown)?])
    }

    /// A later assignment may repeat a variable's type, and may not change it.
    fn check_declaration(&self, name: &Name, declared: &TypeName) -> Resolved<()> {
        let ty = self.scope.ty(declared)?;
        match self.variables.all[name.text.as_str()].ty {
            Some(fixed) if fixed != ty => Err(self.retyped(name, fixed, ty, declared.span)),
            _ => Ok(()),
        }
    }

    fn retyped(&self, name: &Name, fixed: Type, found: Type, span: Span) -> Problem {
        let [fixed, found] = [fixed, found].map(|ty| self.scope.module.type_name(ty));
        let line = self.variables.all[name.text.as_str()].name.span.line;
        Problem::new(span, format!("expected `{fixed}` for `%{}`, found `{found}`", name.text))
            .hint(format!("a variable keeps the type of its first assignment, here on line {line}"))
    }

    /// Its terminator is a placeholder until `terminate`.
    fn add_block(&mut self, label: impl Into<SmolStr>, params: Vec<Value>) -> Block {
        let terminator = Terminator::new(Exit::Return(None), self.origin);
        self.function.blocks.push(BlockData {
            label: label.into(),
            params,
            insts: vec![],
            terminator,
        })
    }

    fn terminate(&mut self, block: Block, exit: Exit) {
        self.function.blocks[block].terminator = Terminator::new(exit, self.origin);
    }

    fn fill(&mut self, block: Block, tree: &syntax::Block, problems: &mut Problems) {
        self.block = block;
        // A catching call starts a new block.
        let insts = tree.statements.iter().take_while(|it| matches!(it.action, Action::Op(_)));
        self.function.blocks[block].insts.reserve_exact(insts.count());
        for statement in &tree.statements {
            problems.attempt(|| match self.statement(statement) {
                Err(Unresolved::Problem(problem)) => Err(problem),
                Ok(()) | Err(Unresolved::Untyped) => Ok(()),
            });
        }
        problems.attempt(|| ends_in_one_terminator(tree));
    }

    fn statement(&mut self, statement: &Statement) -> Attempt {
        let Statement { target, action, span, position, .. } = statement;
        let site = SiteData { function: self.id, line: span.line, position: position.clone() };
        self.origin = self.pools.site(site).into();
        self.span = *span;
        let target = target.as_ref();
        if let Some(Assignee { name, ty: Some(declared) }) = target {
            self.check_declaration(name, declared)?;
        }
        match action {
            Action::Op(op) => self.instruction(op, target),
            Action::TryCall { call, handler, catches_traps } => {
                self.try_call(call, (handler, *catches_traps), target)
            }
            Action::Exit(exit) => {
                self.destination(target, None)?;
                let exit = self.exit(exit)?;
                self.check(|typing| typing.exit(&exit))?;
                let exit = self.without_leaf_tail_call(exit);
                self.terminate(self.block, exit);
                Ok(())
            }
        }
    }

    fn instruction(&mut self, op: &syntax::Op, target: Option<&Assignee>) -> Attempt {
        let wanted = target.and_then(|target| self.variables.all[target.name.text.as_str()].ty);
        let (op, named) = self.op(op, wanted)?;
        let gives = self.check(|typing| typing.op(&op, named))?;
        if gives.is_some() && target.is_none() && !op.may_drop_result() {
            let problem =
                Problem::new(self.span, "expected a variable for this instruction's result");
            return Err(problem.hint("start the line with `%name =`").into());
        }
        let destination = self.destination(target, gives)?;
        self.push(destination.map(|it| it.exact), op);
        self.widen(destination);
        Ok(())
    }

    /// Ends the current block, and goes on in the one that the call returns to.
    fn try_call(
        &mut self,
        call: &syntax::Call,
        (handler, catches_traps): (&syntax::Edge, bool),
        target: Option<&Assignee>,
    ) -> Attempt {
        let call = self.call(call)?;
        let gives = self.check(|typing| typing.call(&call))?;
        let exception = self.function.add_variable("exception", Type::OBJECT);
        let to_handler = Exit::Jump(self.handler_edge(handler, exception)?);
        self.check(|typing| typing.exit(&to_handler))?;
        let destination = self.destination(target, gives)?;
        if let Some(op) = self.leaf_call(&call) {
            // Nothing can lead to the handler.
            self.push(destination.map(|it| it.exact), op);
            return Ok(());
        }

        let returned = self.add_block("returned", destination.iter().map(|it| it.exact).collect());
        let thrown = self.add_block("thrown", vec![exception]);
        self.terminate(thrown, to_handler);
        self.terminate(self.block, Exit::TryCall { call, returned, thrown, catches_traps });
        self.block = returned;
        self.widen(destination);
        Ok(())
    }

    /// A leaf function calls nothing, so a plain call of it takes constant stack too.
    fn without_leaf_tail_call(&mut self, exit: Exit) -> Exit {
        let Some(op) = exit.call().and_then(|call| self.leaf_call(call)) else { return exit };
        let ty = self.function.signature.result;
        let result = ty.map(|ty| self.function.add_variable("result", ty));
        self.push(result, op);
        Exit::Return(result)
    }

    fn destination(
        &mut self,
        target: Option<&Assignee>,
        gives: Option<Type>,
    ) -> Attempt<Option<ResultVariable>> {
        let Some(Assignee { name, .. }) = target else { return Ok(None) };
        let Some(gives) = gives else {
            let message = format!("this gives no value to assign to `%{}`", name.text);
            return Err(Problem::new(self.span, message).hint("remove the assignment").into());
        };
        let variable = self.variable(&name.text, name.span)?.ok_or(Unresolved::Untyped)?;
        let exact = match self.function.ty(variable) {
            ty if ty == gives => variable,
            ty if self.scope.module.is_subtype(gives, ty) => {
                self.function.add_variable(name.text.clone(), gives)
            }
            ty => return Err(self.retyped(name, ty, gives, self.span).into()),
        };
        Ok(Some(ResultVariable { variable, exact }))
    }

    fn widen(&mut self, destination: Option<ResultVariable>) {
        if let Some(ResultVariable { variable, exact }) =
            destination.filter(|it| it.exact != it.variable)
        {
            self.push(Some(variable), Op::Copy(exact));
        }
    }

    fn push(&mut self, result: Option<Value>, op: Op) {
        let inst = Inst::new(result, op, self.origin, &self.function);
        self.function.blocks[self.block].insts.push(inst);
    }

    /// A literal takes the type `wanted` if it can.
    pub fn value(&mut self, operand: &Operand, wanted: Option<Type>) -> Attempt<Value> {
        let value = match &operand.term {
            Term::Variable(name) => {
                self.variable(name, operand.span)?.ok_or(Unresolved::Untyped)?
            }
            _ => {
                let (constant, ty) =
                    literals::constant(operand, wanted, &self.scope.module, self.pools)?;
                self.function.add_constant(constant, ty)
            }
        };
        self.mentions.push((self.origin.site, value, operand.span));
        Ok(value)
    }

    /// Applies a typing rule, and points its complaint at the text.
    pub fn check<T>(&self, rule: impl FnOnce(Typing) -> Checked<T>) -> Resolved<T> {
        rule(self.rules.within(&self.function)).map_err(|it| self.locate(self.origin.site, it))
    }

    fn all_variables_are_typed(&self) -> Resolved<()> {
        let Some(untyped) = self.variables.all.values().find(|it| it.ty.is_none()) else {
            return Ok(());
        };
        let Name { text, span, .. } = untyped.name;
        let message =
            format!("cannot tell the type of `%{text}`: it is never assigned a known value");
        Err(Problem::new(*span, message)
            .hint(format!("assign it first, or declare its type, as in `%{text}: i64 = ...`")))
    }

    fn locate(&self, site: Site, Violation { operand, message, hint }: Violation) -> Problem {
        let from_site = &self.mentions[self.mentions.partition_point(|it| it.0 < site)..];
        let mention =
            from_site.iter().take_while(|it| it.0 == site).find(|it| Some(it.1) == operand);
        Problem { span: mention.map_or(self.span, |it| it.2), message, hint }
    }
}

/// Where a result goes.
#[derive(Clone, Copy)]
struct ResultVariable {
    variable: Value,
    /// This has exactly the operation's type. It is the variable itself, unless that is wider.
    exact: Value,
}

fn is_jumped_to(block: &syntax::Block, function: &syntax::Function) -> bool {
    let Some(label) = &block.label else { return false };
    let leads_here = |edge: &syntax::Edge| edge.label.text == label.text;
    let mut statements = function.blocks.iter().flat_map(|block| &block.statements);
    statements.any(|statement| match &statement.action {
        Action::TryCall { handler: edge, .. } | Action::Exit(syntax::Exit::Jump(edge)) => {
            leads_here(edge)
        }
        Action::Exit(syntax::Exit::Branch { yes, no, .. }) => leads_here(yes) || leads_here(no),
        Action::Exit(syntax::Exit::Switch { default, cases, .. }) => {
            leads_here(default) || cases.iter().any(|case| leads_here(&case.edge))
        }
        Action::Op(_) | Action::Exit(_) => false,
    })
}

fn ends_in_one_terminator(block: &syntax::Block) -> Resolved<()> {
    let terminator = block.statements.iter().position(|it| matches!(it.action, Action::Exit(_)));
    match terminator.map(|index| block.statements.get(index + 1)) {
        Some(None) => Ok(()),
        Some(Some(extra)) => {
            Err(Problem::new(extra.span, "expected a label or `}` after a terminator")
                .hint("the line before this one ends its block"))
        }
        None => {
            let last = block.statements.last().map(|statement| statement.span);
            let span = last.or(block.label.as_ref().map(|label| label.span)).unwrap_or_default();
            let label = block.label.as_ref().map_or("entry", |label| &label.text);
            Err(Problem::new(
                span,
                format!("expected a terminator at the end of the block `{label}`"),
            )
            .hint("a block ends in `jump`, `br`, `switch`, `ret`, `tailcall`, `throw` or `trap`"))
        }
    }
}
