use std::fmt::Write;

use super::optimize;
use crate::ir::{Checks, Module, Op};

#[test]
fn ssa_merges_only_what_is_read_later() {
    let optimized = optimize(
        "func @main(%flag: bool) {
           %read = 1
           %unread = 1
           br %flag, other, join
         other:
           %read = 2
           %unread = 2
           jump join
         join:
           print %read
           ret
         unreachable:
           jump join
         }",
        "none",
    );
    let main = optimized.function("main");
    let params: Vec<_> = main.blocks.values().map(|block| block.params.len()).collect();
    assert_eq!(params, [1, 0, 1]);
    assert_eq!(main.insts().count(), 1, "every copy is gone");
}

#[test]
fn ssa_keeps_a_widening_copy() {
    let optimized = optimize(
        "func @main() {
           %node = new Node
           %same = %node
           %wide: Object = %same
           blackhole %wide
           ret
         }",
        "none",
    );
    assert_eq!(optimized.lines(|inst| matches!(inst.op, Op::Copy(_))), [4]);
}

/// Blocks that jump anywhere, so that most loops are irreducible, until the fuel runs out.
fn tangle(random: &mut fastrand::Rng) -> String {
    let blocks = random.usize(1..12);
    let mut source = "func @main() {\n%fuel = 40\n%0 = 1\n%1 = 2\n%2 = 3\njump b0\n".to_owned();
    for block in 0..blocks {
        let [a, b, c, d] = [(); 4].map(|()| random.usize(..3));
        let [yes, no] = [(); 2].map(|()| random.usize(..blocks));
        let assignment = if random.bool() { format!("add %{b}, %fuel") } else { format!("%{b}") };
        writeln!(
            source,
            "b{block}:\n%{a} = {assignment}\nprint %{c}\n%fuel = sub %fuel, 1\n\
             %out = lt %fuel, 0\nbr %out, done, go{block}\n\
             go{block}:\n%bit = and %{d}, 1\nswitch %bit, b{yes}, 1: b{no}"
        )
        .unwrap();
    }
    source + "done:\nprint %0\nret\n}"
}

#[test]
fn ssa_preserves_what_tangled_functions_print() {
    let output = |module: &Module| {
        let mut output = Vec::new();
        crate::interp::run(
            module,
            module.main().unwrap(),
            &[],
            &[],
            &mut output,
            Default::default(),
        )
        .unwrap();
        output
    };
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let source = tangle(&mut random);
        let original = crate::front::text::parse("test.ir", &source).unwrap();
        assert_eq!(output(&optimize(&source, "none").module), output(&original), "{source}");
    }
}

const CYCLES: &str = "
    func @spin(%flag: bool) {
      br %flag, one, other
    one:
      jump other
    other:
      br %flag, one, done
    done:
      ret
    }
    func @again(%this: Runner) {
      tailcall %this.run()
    }
    func @leaf() {
      ret
    }
    class Runner {
      method run = @again
    }
    func @main() {
      %runner = new Runner
      call %runner.run()
      call @spin(false)
      START @leaf()
      ret
    }";

#[test]
fn polls_break_every_cycle_of_a_program_that_spawns() {
    let optimized = optimize(&CYCLES.replace("START", "spawn"), "none");
    let polls =
        |name| optimized.function(name).insts().filter(|i| matches!(i.op, Op::Poll)).count();
    assert_eq!(["spin", "again", "leaf", "main"].map(polls), [1, 1, 0, 0]);
}

#[test]
fn one_thread_needs_no_polls() {
    let optimized = optimize(&CYCLES.replace("START", "call"), "none");
    assert_eq!(optimized.lines(|inst| matches!(inst.op, Op::Poll)).len(), 0);
}

#[test]
fn dispatch_reaches_only_classes_that_can_have_instances() {
    let source = "
        class Made {
          method run = @made
        }
        class Never extends Made {
          method run = @never
        }
        func @made(%this: Made) {
          ret
        }
        func @never(%this: Never) {
          ret
        }
        func @main() {
          %made = new Made
          call %made.run()
          ret
        }";
    let reachable = |source: &str| {
        let optimized = optimize(source, "none");
        let names = optimized.reachable.iter().map(|&id| &*optimized.module.functions[id].name);
        names.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(reachable(source), "made main");
    assert_eq!(reachable(&format!("{source}\nextern func @host()")), "made never main");
}

#[test]
fn element_checks_stay_only_where_covariance_can_matter() {
    let optimized = optimize(
        "func @main() {
           %nodes = new Node[1]
           %objects = new Object[1]
           store %nodes[0], null
           store %objects[0], null
           arraycopy %nodes, 0, %nodes, 0, 1
           arraycopy %objects, 0, %nodes, 0, 1
           ret
         }",
        "none",
    );
    assert_eq!(optimized.lines(|inst| inst.checks.contains(Checks::ELEMENT_CLASS)), [5, 7]);
}

#[test]
fn the_host_can_make_any_array_that_the_module_mentions() {
    let optimized = optimize(
        "export func @fill(%objects: Object[], %unused: Node[]) {
           store %objects[0], %objects
           ret
         }",
        "none",
    );
    assert_eq!(optimized.lines(|inst| inst.checks.contains(Checks::ELEMENT_CLASS)), [2]);
}
