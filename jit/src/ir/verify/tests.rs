//! Each test plants a fault in a valid module.

use crate::front::text;
use crate::ir::{
    Block, Constant, Edge, Exit, Function, Module, Op, Placement, Type, Value, ValueKind,
};

const VALID: &str = "
class Node { next: Node }
func @f(%n: i64, %small: i8): i64 {
entry:
  %a = new Node
  %b = new Node[%n]
  %c = new Node[2]
  %sum = add %n, 1
  switch %small, left, 1: right, 2: right
left:
  %only_left = call @f(%n, 0) catch handler
  ret %only_left
right:
  ret %sum
handler(%e: Object):
  throw %e
}";

fn planted(plant: impl FnOnce(&mut Function)) -> Module {
    let mut module = text::parse("valid.ir", VALID).unwrap();
    super::ssa(&module).unwrap();
    plant(module.functions.values_mut().next().unwrap());
    module
}

#[track_caller]
fn refused(expected: &str, plant: impl FnOnce(&mut Function)) {
    let message = super::module(&planted(plant)).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[track_caller]
fn refused_as_ssa(expected: &str, plant: impl FnOnce(&mut Function)) {
    let module = planted(plant);
    super::module(&module).unwrap();
    let message = super::ssa(&module).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

fn variable(function: &Function, name: &str) -> Value {
    function.values.keys().find(|&it| function.variable_name(it) == Some(name)).unwrap()
}

fn block(function: &Function, label: &str) -> Block {
    function.blocks.keys().find(|&it| &*function.blocks[it].label == label).unwrap()
}

fn exit<'f>(function: &'f mut Function, label: &str) -> &'f mut Exit {
    let block = block(function, label);
    &mut function.blocks[block].terminator.exit
}

fn place(function: &mut Function, index: usize, wanted: Placement) {
    let Op::New { placement, .. } = &mut function.blocks[Function::ENTRY].insts[index].op else {
        panic!("not an allocation");
    };
    *placement = wanted;
}

#[test]
fn a_wrong_operand_names_the_function_and_line() {
    refused("in @f, from line 14: expected `i64`, but `%a` is `Node`", |f| {
        *exit(f, "right") = Exit::Return(Some(variable(f, "a")));
    });
}

#[test]
fn a_result_has_exactly_the_operations_type() {
    refused("gives `i64`, but its result is `i8`", |f| {
        f.blocks[Function::ENTRY].insts[3].result = Some(f.add_variable("narrow", Type::I8));
    });
    refused("gives `i64`, but its result is nothing", |f| {
        f.blocks[Function::ENTRY].insts[3].result = None;
    });
}

#[test]
fn a_definition_dominates_its_uses() {
    refused("`%only_left` is not assigned on every path", |f| {
        *exit(f, "right") = Exit::Return(Some(variable(f, "only_left")));
    });
    refused("`%only_left` is not assigned on every path", |f| {
        *exit(f, "thrown") = Exit::Return(Some(variable(f, "only_left")));
    });
}

#[test]
fn constants_are_of_their_types_and_never_assigned() {
    refused("not of its type `i8`", |f| _ = f.add_constant(Constant::Integer(128), Type::I8));
    refused("not of its type `i64`", |f| _ = f.add_constant(Constant::Null, Type::I64));
    refused("a constant is assigned", |f| {
        let sum = variable(f, "sum");
        f.values[sum].kind = ValueKind::Constant(Constant::Integer(0));
    });
}

#[test]
fn edges_lead_only_where_they_may() {
    let jump = |block, args| Exit::Jump(Edge { block, args });
    refused("leads to the entry block", |f| {
        *exit(f, "right") = jump(Function::ENTRY, f.params().to_vec());
    });
    refused("belongs to a `call ... catch`", |f| {
        *exit(f, "right") = jump(block(f, "returned"), vec![variable(f, "n")]);
    });
    refused("a block does not exist", |f| *exit(f, "right") = jump(Block::from_u32(99), vec![]));
    refused("expected 1 argument for `handler`", |f| {
        *exit(f, "right") = jump(block(f, "handler"), vec![]);
    });
}

#[test]
fn cases_are_distinct_and_sign_extended() {
    for (case, expected) in [(1, "comes twice"), (255, "not sign-extended")] {
        refused(expected, |f| match exit(f, "entry") {
            Exit::Switch { cases, .. } => cases[1].0 = case,
            _ => panic!("not a switch"),
        });
    }
}

#[test]
fn ssa_form_assigns_once() {
    refused_as_ssa("is assigned twice", |f| {
        let insts = &mut f.blocks[Function::ENTRY].insts;
        insts.push(insts[3].clone());
    });
}

#[test]
fn placements_need_constant_sizes() {
    refused_as_ssa("no constant size", |f| place(f, 1, Placement::Stack));
    refused_as_ssa("does not follow", |f| place(f, 0, Placement::Folded));
    refused_as_ssa("does not follow", |f| place(f, 2, Placement::Folded));
    super::ssa(&planted(|f| place(f, 2, Placement::Stack))).unwrap();
}
