//! Finds which instructions of the library can run, so that a program takes no more of it than it can use.
//!
//! A branch on a constant goes one way. An instruction that needs an instance of a class gets only null
//! until some reachable code makes one, and until then an `instanceof` is false and a handler catches nothing.
//! The code that only an instance can lead to is not reached until then.
//!
//! The program's own code is taken whole, so that all that it lacks is listed.

use super::{Call, Link, Links};
use crate::bytecode::{Code, Constant, Instruction, Invoke, Method, Name, Test, Type};
use unbar::builder::CompareOp;

/// How far control gets at an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    Never,
    /// It is reached, but its receiver can only be null.
    OnNull,
    Runs,
}

/// The class whose instance the instruction works on.
pub fn receiver(instruction: &Instruction) -> Option<&Name> {
    match instruction {
        Instruction::GetField(field) | Instruction::PutField(field) => Some(&field.class),
        Instruction::Invoke(Invoke::Virtual | Invoke::Special, method) => class_of(&method.owner),
        _ => None,
    }
}

/// The class that `ty` names, unless an array could be an instance of it.
fn class_of(ty: &Type) -> Option<&Name> {
    match ty {
        Type::Class(name) if !ty.admits_arrays() => Some(name),
        _ => None,
    }
}

/// Visits where control can go after the instruction `at`, with any class that must have instances first.
pub fn for_each_successor(
    code: &Code,
    links: &Links,
    at: usize,
    mut visit: impl FnMut(usize, Option<&Name>),
) {
    let Some(targets) = code.instructions[at].targets() else { return visit(at + 1, None) };
    // Where paths meet, the tested value may come from any of them.
    if let Instruction::Branch { test: Test::Zero(op @ (CompareOp::Eq | CompareOp::Ne)), yes, no } =
        code.instructions[at]
        && let Some(before) = at.checked_sub(1).filter(|_| !code.is_target(at))
    {
        let (if_zero, otherwise) = if op == CompareOp::Eq { (yes, no) } else { (no, yes) };
        if let Instruction::InstanceOf(ty) = &code.instructions[before] {
            visit(if_zero, None);
            return visit(otherwise, class_of(ty));
        } else if let Some(is_zero) = is_zero(code, links, before) {
            return visit(if is_zero { if_zero } else { otherwise }, None);
        }
    }
    targets.into_iter().for_each(|target| visit(target, None));
}

/// Whether the instruction gives zero or null. It is None unless the instruction gives a constant.
fn is_zero(code: &Code, links: &Links, at: usize) -> Option<bool> {
    let of = |constant: &Constant| Some(matches!(constant, Constant::Int(0) | Constant::Null));
    match &code.instructions[at] {
        Instruction::Push(constant) => of(constant),
        Instruction::GetStatic(_) | Instruction::Invoke(Invoke::Static, _) => match &links[at] {
            Link::Field(field) => of(field.constant.as_ref()?),
            Link::Call(Call::Direct(method)) => of(constant_result(method)?),
            _ => None,
        },
        _ => None,
    }
}

fn constant_result(method: &Method) -> Option<&Constant> {
    match &method.code.as_ref()?.instructions[..] {
        [Instruction::Push(constant), Instruction::Return { .. }] => Some(constant),
        _ => None,
    }
}
