//! Large inputs must neither overflow the stack nor be answered wrongly when a budget runs out.

use super::{Optimized, optimize};
use crate::ir::{Op, Placement};
use crate::opt::analysis::Step;

fn repeat(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn gave_up(optimized: &Optimized) -> bool {
    optimized.sentences().any(|(_, sentence)| sentence.ends_with("out of budget"))
}

fn on_stack(optimized: &Optimized) -> usize {
    optimized.lines(|inst| matches!(inst.op, Op::New { placement: Placement::Stack, .. })).len()
}

#[test]
fn a_function_of_twenty_thousand_blocks() {
    let rungs = repeat(20_000, |i| format!("b{i}:\n%n = add %n, 1\nbr %flag, done, b{}\n", i + 1));
    let source = format!(
        "func @main(%flag: bool) {{\n%n = 0\n%node = new Node\njump b0\n{rungs}\
         b20000:\nbr %flag, b0, done\ndone:\nprint %n\nstore %node.next, %node\nret\n}}"
    );
    let optimized = optimize(&source, "generational");
    let params = optimized.function("main").blocks.values().map(|block| block.params.len());
    assert_eq!(params.sum::<usize>(), 3, "the flag, and %n at b0 and at done");
    assert_eq!(optimized.lines(|inst| inst.checks.has_barrier()).len(), 0);
}

#[test]
fn an_escape_at_the_end_of_a_long_cycle_of_calls() {
    let links =
        repeat(2000, |i| format!("func @f{i}(%node: Node) {{\ncall @f{}(%node)\nret\n}}\n", i + 1));
    let source = format!(
        "{links}func @f2000(%node: Node) {{\nblackhole %node\ncall @f0(%node)\nret\n}}\n\
         func @main() {{\n%node = new Node\ncall @f0(%node)\nret\n}}"
    );
    let optimized = optimize(&source, "stack");
    assert_eq!(on_stack(&optimized), 0);
    let (_, decisions) = optimized.decisions.iter().next().unwrap();
    assert_eq!(decisions[0].reason.len(), Step::MAX_CHAIN);
    assert!(decisions[0].sentence(&optimized.module).contains("given to blackhole"));
}

#[test]
fn a_summary_that_settles_slowly_is_given_up() {
    // Each visit finds one more parameter that escapes.
    let params = repeat(30, |i| format!(", %{}: Node", i + 1));
    let rotated = repeat(30, |i| format!(", %{i}"));
    let source = format!(
        "func @rotate(%0: Node{params}) {{\nblackhole %30\ncall @rotate(%30{rotated})\nret\n}}\n\
         func @main() {{\n%node = new Node\ncall @rotate(%node{})\nret\n}}",
        ", null".repeat(30)
    );
    let optimized = optimize(&source, "stack");
    assert_eq!(on_stack(&optimized), 0);
    assert!(gave_up(&optimized));
}

#[test]
fn a_variable_with_too_many_objects_sends_the_rest_to_the_heap() {
    let choices = repeat(40, |_| "%new = new Node\n%any = select %flag, %new, %any\n".to_owned());
    let source = format!(
        "func @main(%flag: bool) {{\n%any: Node = null\n{choices}\
         %item = new Node\nstore %any.next, %item\nret\n}}"
    );
    let optimized = optimize(&source, "stack");
    assert!((1..40).contains(&on_stack(&optimized)));
    assert!(gave_up(&optimized));
    let (_, item) = optimized.sentences().last().unwrap();
    assert!(item.starts_with("stays on the heap: stored into %any"), "{item}");
}

#[test]
fn a_full_frame_takes_no_more_objects() {
    let arrays = "%array = new i64[62]\n".repeat(10);
    let optimized = optimize(&format!("func @main() {{\n{arrays}ret\n}}"), "stack");
    assert_eq!(on_stack(&optimized), 8);
}

#[test]
fn many_long_lived_values_keep_their_barriers_when_the_budget_ends() {
    let objects = repeat(100, |i| format!("%{i} = call @same(%node)\n"));
    let blocks = repeat(400, |i| format!("jump b{i}\nb{i}:\n"));
    let stores = repeat(100, |i| format!("store %{i}.next, %node\n"));
    let source = format!(
        "func @same(%node: Node): Node {{\nret %node\n}}\n\
         func @main() {{\n%node = new Node\n{objects}gc full\n{blocks}{stores}ret\n}}"
    );
    let optimized = optimize(&source, "generational");
    assert_eq!(optimized.lines(|inst| inst.checks.has_barrier()).len(), 100);
    assert!(gave_up(&optimized));
}

#[test]
fn long_arrays_in_a_chain_of_frames_do_not_fill_the_stack() {
    let link = |n: usize| {
        format!(
            "func @f{n}(%i: i64) {{
              %array = new i64[1024]
              store %array[%i], 1
              call @f{}(%i)
              %one = load %array[0]
              blackhole %one
              ret
            }}\n",
            n + 1
        )
    };
    for (start, on_stack) in [("call @f0(0)", 255), ("%f = fiber @f0(0)\nresume %f, null", 31)] {
        let ends = format!("func @f600(%i: i64) {{ ret }}\nfunc @main() {{\n{start}\nret\n}}");
        let source: String = (0..600).map(link).chain([ends]).collect();
        let options = crate::CompileOptions::default().passes("stack".parse().unwrap());
        let program = crate::Module::parse("chain.ir", &source).unwrap().compile(&options).unwrap();
        let mut vm = crate::Vm::builder(&program).stack(3 << 20).build().unwrap();
        assert_eq!((vm.run_main(&[]).unwrap(), program.counts().stack_allocations), (0, on_stack));
    }
}
