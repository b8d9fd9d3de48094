//! Checks one function, in SSA form or not.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::assignment::unassigned_uses;
use super::typing::{Checked, Rules, Typing, Violation};
use super::{Finding, require};
use crate::ir::{
    Block, Call, Constant, Exit, Function, Gives, Inst, Module, Type, Value, ValueKind,
};

pub fn check(module: &Module, rules: &Rules, function: &Function) -> Result<(), Finding> {
    let at_start = |violation| (function.origin.site, violation);
    references_exist(function).map_err(at_start)?;
    let mut edges_into = SecondaryMap::new();
    for block in function.blocks.values() {
        block.terminator.exit.successors().into_iter().for_each(|next| edges_into[next] += 1);
    }
    let checker = Checker { module, function, typing: rules.within(function), edges_into };
    checker.entry().and_then(|()| checker.constants()).map_err(at_start)?;
    for block in function.blocks.values() {
        block.params.iter().try_for_each(|&param| checker.assignable(param)).map_err(at_start)?;
        for inst in &block.insts {
            checker.inst(inst).map_err(|violation| (inst.origin.site, violation))?;
        }
        let terminator = &block.terminator;
        checker.exit(&terminator.exit).map_err(|violation| (terminator.origin.site, violation))?;
    }
    unassigned_uses(function)
        .first()
        .map_or(Ok(()), |used| Err((used.site, used.violation(function))))
}

/// Everything after this may index the function's tables.
fn references_exist(function: &Function) -> Checked {
    require(!function.blocks.is_empty(), "there is no entry block")?;
    function.blocks.values().try_for_each(|block| {
        let exit = &block.terminator.exit;
        let in_insts = block.insts.iter().flat_map(|inst| inst.op.operands().chain(inst.result));
        let mut values = block.params.iter().copied().chain(in_insts).chain(exit.operands());
        require(values.all(|it| function.values.is_valid(it)), "a value does not exist")?;
        let mut successors = exit.successors().into_iter();
        require(successors.all(|it| function.blocks.is_valid(it)), "a block does not exist")
    })
}

struct Checker<'a> {
    module: &'a Module,
    function: &'a Function,
    typing: Typing<'a>,
    edges_into: SecondaryMap<Block, u32>,
}

impl Checker<'_> {
    fn entry(&self) -> Checked {
        require(self.edges_into[Function::ENTRY] == 0, "an edge leads to the entry block")?;
        let matches = self.param_types(Function::ENTRY) == self.function.signature.params;
        require(matches, "the entry block's parameters are not those of the signature")
    }

    fn constants(&self) -> Checked {
        self.function.values.values().try_for_each(|value| {
            let ValueKind::Constant(constant) = value.kind else { return Ok(()) };
            let fits = match constant {
                Constant::Integer(bit) if value.ty == Type::BOOL => matches!(bit, 0 | 1),
                Constant::Integer(integer) => is_sign_extended(integer, value.ty),
                Constant::Float(bits) if value.ty == Type::F32 => u32::try_from(bits).is_ok(),
                Constant::Float(_) => value.ty == Type::F64,
                Constant::Null => value.ty.is_reference(),
                Constant::String(_) => self.module.is_subtype(Type::STRING, value.ty),
            };
            if fits {
                return Ok(());
            }
            let ty = self.module.type_name(value.ty);
            Err(Violation::new(format!("the constant {constant:?} is not of its type `{ty}`")))
        })
    }

    fn assignable(&self, value: Value) -> Checked {
        require(self.function.constant(value).is_none(), "a constant is assigned")
    }

    fn inst(&self, Inst { result, op, .. }: &Inst) -> Checked {
        result.iter().try_for_each(|&result| self.assignable(result))?;
        let found = result.map(|result| self.function.ty(result));
        let gives = self.typing.op(op, found)?;
        require(
            !gives.is_some_and(Type::is_reference) || op.effects().gives != Gives::NoReference,
            "the table of effects does not say where the result comes from",
        )?;
        let dropped = found.is_none() && op.may_drop_result();
        if dropped { Ok(()) } else { self.result_is(gives, found) }
    }

    fn result_is(&self, gives: Option<Type>, found: Option<Type>) -> Checked {
        if gives == found {
            return Ok(());
        }
        let [gives, found] = [gives, found].map(|ty| self.typing.describe(ty));
        Err(Violation::new(format!("the operation gives {gives}, but its result is {found}")))
    }

    fn exit(&self, exit: &Exit) -> Checked {
        self.typing.exit(exit)?;
        match exit {
            Exit::Switch { value, cases, .. } => {
                let mut seen = FxHashSet::default();
                cases.iter().try_for_each(|&(case, _)| {
                    let fits = is_sign_extended(case, self.function.ty(*value));
                    require(fits, "a case is not sign-extended from the value's width")?;
                    require(seen.insert(case), "a case comes twice")
                })
            }
            Exit::TryCall { call, returned, thrown, .. } => self.try_call(call, *returned, *thrown),
            _ => Ok(()),
        }
    }

    fn try_call(&self, call: &Call, returned: Block, thrown: Block) -> Checked {
        let dedicated = self.edges_into[returned] == 1 && self.edges_into[thrown] == 1;
        require(dedicated, "another edge leads to a block that belongs to a `call ... catch`")?;
        let catches = self.param_types(thrown) == [Type::OBJECT];
        require(catches, "the block for an exception does not take one `Object`")?;
        match self.param_types(returned)[..] {
            [] => Ok(()),
            [found] => self.result_is(self.typing.call(call)?, Some(found)),
            _ => Err(Violation::new("the block for a call's result takes several parameters")),
        }
    }

    fn param_types(&self, block: Block) -> Vec<Type> {
        self.function.blocks[block].params.iter().map(|&param| self.function.ty(param)).collect()
    }
}

fn is_sign_extended(integer: i64, ty: Type) -> bool {
    ty.is_integer() && matches!(integer >> (ty.size() * 8 - 1), 0 | -1)
}
