//! The control-flow analyses against their definitions, on random graphs.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::{ControlFlow, Definitions, Dominators, Liveness, Loops};
use crate::PassSet;
use crate::ir::{Block, Function};

fn random_functions() -> impl Iterator<Item = Function> {
    let mut random = fastrand::Rng::with_seed(2);
    (0..100).map(move |_| {
        let blocks = random.usize(1..12);
        let mut source =
            "func @main(%flag: bool) {\n%0 = new Object\n%1 = new Object\njump b0\n".to_owned();
        for block in 0..blocks {
            let variable = random.usize(..2);
            let inst = match random.usize(..3) {
                0 => format!("%{variable} = new Object"),
                1 => format!("blackhole %{variable}"),
                _ => String::new(),
            };
            let (yes, no) = (block + 1, random.usize(..=blocks));
            let yes = if random.usize(..4) == 0 { random.usize(..=blocks) } else { yes };
            writeln!(source, "b{block}:\n{inst}\nbr %flag, b{yes}, b{no}").unwrap();
        }
        let module =
            crate::front::text::parse("test.ir", &format!("{source}b{blocks}:\nret\n}}")).unwrap();
        let module = crate::opt::passes::run(
            crate::opt::Unit::whole(&module, Default::default()),
            PassSet::none(),
        )
        .unwrap()
        .module;
        module.functions.values().next().unwrap().clone()
    })
}

/// The blocks that paths from `starts` come to without entering `avoided`.
fn reach(
    function: &Function,
    starts: impl IntoIterator<Item = Block>,
    avoided: Option<Block>,
) -> BTreeSet<Block> {
    let mut pending: Vec<_> = starts.into_iter().collect();
    let mut reached = BTreeSet::new();
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && reached.insert(block) {
            pending.extend(function.blocks[block].terminator.exit.successors());
        }
    }
    reached
}

#[test]
fn a_dominator_is_on_every_path() {
    for function in random_functions() {
        let dominators = Dominators::new(&function, &ControlFlow::new(&function));
        for dominator in function.blocks.keys() {
            let around = reach(&function, [Function::ENTRY], Some(dominator));
            for block in function.blocks.keys() {
                assert_eq!(dominators.dominates(dominator, block), !around.contains(&block));
            }
        }
    }
}

#[test]
fn loops_hold_every_cycle() {
    let mut kinds = BTreeSet::new();
    for function in random_functions() {
        let flow = ControlFlow::new(&function);
        let loops = Loops::new(&function, &flow, &Dominators::new(&function, &flow));
        kinds.insert(loops.are_reducible());
        for (block, data) in function.blocks.iter() {
            let returns = |avoided| {
                reach(&function, data.terminator.exit.successors(), avoided).contains(&block)
            };
            assert_eq!(loops.repeats(block), returns(None));
            assert!(!loops.are_reducible() || !returns(loops.innermost(block)));
        }
    }
    assert_eq!(kinds.len(), 2, "both kinds of function must be tried");
}

#[test]
fn a_value_is_live_where_a_path_leads_to_a_use() {
    for function in random_functions() {
        let flow = ControlFlow::new(&function);
        let definitions = Definitions::new(&function, &flow);
        let liveness = Liveness::new(&function, &flow, &definitions);
        for value in function.values.keys().filter(|&value| function.ty(value).is_reference()) {
            let Some(definition) = definitions.of(value) else { continue };
            let reads = |block: &Block| {
                let data = &function.blocks[*block];
                let operands = data.insts.iter().flat_map(|inst| inst.op.operands());
                operands.chain(data.terminator.exit.operands()).any(|operand| operand == value)
            };
            let live_in = |at| reach(&function, [at], Some(definition.block())).iter().any(reads);
            for (block, data) in function.blocks.iter() {
                let exit = &data.terminator.exit;
                let passed = exit.edges().iter().any(|edge| edge.args.contains(&value));
                let live_out = passed || exit.successors().into_iter().any(live_in);
                assert_eq!(liveness.is_live_in(block, value), live_in(block));
                assert_eq!(liveness.is_live_out(block, value), live_out);
                assert_eq!(liveness.live_out(block).any(|live| live == value), live_out);
            }
        }
    }
}

#[test]
fn the_shortened_frontiers_iterate_to_the_full_ones() {
    for function in random_functions() {
        let flow = ControlFlow::new(&function);
        let dominators = Dominators::new(&function, &flow);
        let shortened = dominators.frontiers(&flow);
        let full = |block: Block| {
            let ends_at = |&join: &Block| {
                flow.predecessors(join).any(|from| dominators.dominates(block, from))
                    && (join == block || !dominators.dominates(block, join))
            };
            function.blocks.keys().filter(ends_at).collect()
        };
        let iterate = |block, frontier: &dyn Fn(Block) -> Vec<Block>| {
            let (mut pending, mut found) = (frontier(block), BTreeSet::new());
            while let Some(join) = pending.pop() {
                if found.insert(join) {
                    pending.extend(frontier(join));
                }
            }
            found
        };
        for block in function.blocks.keys() {
            assert_eq!(iterate(block, &|at| shortened[at].clone()), iterate(block, &full));
        }
    }
}
