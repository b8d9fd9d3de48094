//! SSA construction.
//!
//! A variable that is assigned once stays as it is. Any other gets a new value for each assignment.
//! The iterated dominance frontier says where its values can merge, and a block parameter is made
//! there only when some use asks for it, so the result is pruned without computing liveness.
//!
//! ```text
//!   %i = 0                      jump loop(0)
//!   jump loop                 loop(%i: i64):
//! loop:                         %i2 = add %i, 1
//!   %i = add %i, 1              jump loop(%i2)
//!   jump loop
//! ```

use std::collections::BTreeMap;

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::ir::{Block, BlockData, Exit, Function, Op, Value, ValueData};
use crate::opt::Unit;
use crate::opt::analysis::{ControlFlow, Dominators, table};
use crate::parallel;

pub fn run(unit: &mut Unit) {
    let functions = unit.module_mut().functions.values_mut().filter(|it| it.has_body()).collect();
    parallel::map(
        functions,
        |function| function.inst_count(),
        |function, (): &mut ()| construct(function),
    );
}

/// Puts `function` into SSA form. Every variable must be assigned on each path to its uses. A
/// rewrite may therefore copy blocks or assign a variable again, and then call this to repair it.
pub fn construct(function: &mut Function) {
    let mut flow = ControlFlow::new(function);
    if keep_blocks(function, flow.order()) {
        flow = ControlFlow::new(function);
    }
    let assignments = rename_within_blocks(function);
    if !assignments.is_empty() {
        connect_blocks(function, &flow, assignments);
    }
    remove_copies(function, &flow);
}

/// The reachable blocks keep their order.
pub fn remove_unreachable_blocks(function: &mut Function) {
    keep_blocks(function, &function.reverse_postorder());
}

/// Removes all other blocks, to which none of those that are `kept` may lead. Returns whether there
/// were any.
pub fn keep_blocks(function: &mut Function, kept: &[Block]) -> bool {
    if kept.len() == function.blocks.len() {
        return false;
    }
    let mut is_kept = vec![false; function.blocks.len()];
    kept.iter().for_each(|block| is_kept[block.index()] = true);
    let mut renumbered = Vec::with_capacity(is_kept.len());
    let mut blocks = Vec::from(std::mem::take(&mut function.blocks));
    let mut next = 0;
    blocks.retain(|_| {
        let stays = is_kept[renumbered.len()];
        renumbered.push(Block::new(next));
        next += usize::from(stays);
        stays
    });
    function.blocks = blocks.into();
    let renumber = |block: &mut Block| *block = renumbered[block.index()];
    for data in function.blocks.values_mut() {
        match &mut data.terminator.exit {
            Exit::TryCall { returned, thrown, .. } => {
                renumber(returned);
                renumber(thrown);
            }
            exit => exit.edges_mut().iter_mut().for_each(|edge| renumber(&mut edge.block)),
        }
    }
    true
}

/// Drops the values that no instruction mentions, and all spare capacity. The others keep their order.
/// Rewrites leave several times as much behind, which each later walk of the module would drag through
/// the cache.
pub fn compact(function: &mut Function) {
    let mut mentioned = vec![false; function.values.len()];
    for data in function.blocks.values_mut() {
        visit_values(data, |value, _| mentioned[value.index()] = true);
    }
    let mut values = PrimaryMap::with_capacity(mentioned.iter().filter(|&&is| is).count());
    let renumbered: Vec<_> = (std::mem::take(&mut function.values).into_iter())
        .map(|(old, data)| mentioned[old.index()].then(|| values.push(data)))
        .collect();
    function.values = values;
    function.kept_remembered =
        function.kept_remembered.iter().filter_map(|old| renumbered[old.index()]).collect();
    let mut blocks = Vec::from(std::mem::take(&mut function.blocks));
    blocks.shrink_to_fit();
    function.blocks = blocks.into();
    for data in function.blocks.values_mut() {
        data.insts.shrink_to_fit();
        visit_values(data, |value, _| *value = renumbered[value.index()].expect("it is mentioned"));
    }
}

/// For each variable that is read outside the block that assigns it, the assignments in the order
/// of their blocks and instructions.
type Assignments = BTreeMap<Value, Vec<(Block, Value)>>;

fn assigned_many_times(function: &Function) -> EntitySet<Value> {
    let params = function.blocks.values().flat_map(|data| data.params.iter().copied());
    let assigned = params.chain(function.insts().filter_map(|inst| inst.result));
    let mut seen = EntitySet::new();
    let mut repeated = EntitySet::new();
    repeated.extend(assigned.filter(|&variable| !seen.insert(variable)));
    repeated
}

/// Gives a new value to each assignment of a variable that has several. Afterwards the variable
/// itself stands only for "what it holds when this block starts".
fn rename_within_blocks(function: &mut Function) -> Assignments {
    let repeated = assigned_many_times(function);
    let mut history = SecondaryMap::<Value, Vec<(Block, Value)>>::new();
    let mut crossing = EntitySet::new();
    for (block, data) in function.blocks.iter_mut() {
        visit_values(data, |value, role| {
            let variable = *value;
            if !repeated.contains(variable) {
                return;
            }
            match (role, history[variable].last()) {
                (Role::Assigned, _) => {
                    *value = function.values.push(function.values[variable].clone());
                    history[variable].push((block, *value));
                }
                (Role::Read, Some(&(assigned_in, latest))) if assigned_in == block => {
                    *value = latest;
                }
                (Role::Read, _) => _ = crossing.insert(variable),
            }
        });
    }
    crossing.iter().map(|variable| (variable, std::mem::take(&mut history[variable]))).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Assigned,
    Read,
}

/// Visits each value that the block assigns or reads, in the order of execution.
fn visit_values(data: &mut BlockData, mut visit: impl FnMut(&mut Value, Role)) {
    data.params.iter_mut().for_each(|param| visit(param, Role::Assigned));
    for inst in &mut data.insts {
        inst.op.operands_mut().into_iter().for_each(|operand| visit(operand, Role::Read));
        inst.result.iter_mut().for_each(|result| visit(result, Role::Assigned));
    }
    data.terminator.exit.operands_mut().into_iter().for_each(|operand| visit(operand, Role::Read));
}

/// Resolves the reads that `rename_within_blocks` left, adding block parameters as they need them.
fn connect_blocks(function: &mut Function, flow: &ControlFlow, assignments: Assignments) {
    let dominators = Dominators::new(function, flow);
    let frontiers = dominators.frontiers(flow);
    let versions =
        |(variable, assigned)| (variable, Versions::new(assigned, &frontiers, &dominators));
    let mut resolver = Resolver {
        dominators: &dominators,
        values: &mut function.values,
        variables: assignments.into_iter().map(versions).collect(),
        merges: Vec::new(),
    };
    for (block, data) in function.blocks.iter_mut() {
        visit_values(data, |value, _| {
            if resolver.variables.contains_key(value) {
                *value = resolver.at_start(*value, block);
            }
        });
    }

    let mut arguments = FxHashMap::<(Block, usize), Vec<Value>>::default();
    while let Some(Merge { variable, block, param }) = resolver.merges.pop() {
        function.blocks[block].params.push(param);
        for incoming in flow.incoming(block) {
            let argument = resolver.at_end(variable, incoming.from);
            arguments.entry((incoming.from, incoming.edge)).or_default().push(argument);
        }
    }
    for (block, data) in function.blocks.iter_mut() {
        for (index, edge) in data.terminator.exit.edges_mut().into_iter().enumerate() {
            edge.args.extend(arguments.remove(&(block, index)).unwrap_or_default());
        }
    }
}

/// The blocks in which one variable takes a new value.
struct Versions {
    /// The last assignment of each block that has one.
    assigned: FxHashMap<Block, Value>,
    /// Where values merge, with the parameter once it is needed.
    merged: FxHashMap<Block, Option<Value>>,
    /// From each position in the dominator tree's preorder on, the nearest dominator of either kind.
    nearest: Vec<(usize, Option<Block>)>,
}

impl Versions {
    fn new(
        assignments: Vec<(Block, Value)>,
        frontiers: &SecondaryMap<Block, Vec<Block>>,
        dominators: &Dominators,
    ) -> Self {
        let mut blocks: Vec<_> = assignments.iter().map(|&(block, _)| block).collect();
        blocks.dedup();
        let mut merged = FxHashMap::default();
        let mut visited = 0;
        while let Some(&block) = blocks.get(visited) {
            blocks.extend(frontiers[block].iter().filter(|&&to| merged.insert(to, None).is_none()));
            visited += 1;
        }

        blocks.sort_unstable_by_key(|&block| dominators.subtree(block).start);
        blocks.dedup();
        let mut nearest = Vec::new();
        let mut open: Vec<Block> = Vec::new();
        for next in blocks.into_iter().map(Some).chain([None]) {
            let ends = |block: &mut Block| next.is_none_or(|n| !dominators.dominates(*block, n));
            while let Some(ended) = open.pop_if(ends) {
                nearest.push((dominators.subtree(ended).end, open.last().copied()));
            }
            nearest.extend(next.map(|block| (dominators.subtree(block).start, next)));
            open.extend(next);
        }
        Self { assigned: assignments.into_iter().collect(), merged, nearest }
    }
}

/// A new block parameter that has no arguments yet.
struct Merge {
    variable: Value,
    block: Block,
    param: Value,
}

struct Resolver<'f> {
    dominators: &'f Dominators,
    values: &'f mut PrimaryMap<Value, ValueData>,
    variables: FxHashMap<Value, Versions>,
    merges: Vec<Merge>,
}

impl Resolver<'_> {
    const ASSIGNED: &'static str = "a verified variable is assigned on every path to its uses";

    fn at_start(&mut self, variable: Value, block: Block) -> Value {
        self.parameter(variable, block).unwrap_or_else(|| {
            self.at_end(variable, self.dominators.parent(block).expect(Self::ASSIGNED))
        })
    }

    fn at_end(&mut self, variable: Value, block: Block) -> Value {
        let versions = &self.variables[&variable];
        let position = self.dominators.subtree(block).start;
        let passed = versions.nearest.partition_point(|&(from, _)| from <= position);
        let nearest = versions.nearest[..passed].last().and_then(|&(_, block)| block);
        let nearest = nearest.expect(Self::ASSIGNED);
        let assigned = versions.assigned.get(&nearest).copied();
        assigned.or_else(|| self.parameter(variable, nearest)).expect(Self::ASSIGNED)
    }

    /// The parameter that `variable` arrives in, if its values merge at `block`.
    fn parameter(&mut self, variable: Value, block: Block) -> Option<Value> {
        let param = self.variables.get_mut(&variable)?.merged.get_mut(&block)?;
        Some(*param.get_or_insert_with(|| {
            let param = self.values.push(self.values[variable].clone());
            self.merges.push(Merge { variable, block, param });
            param
        }))
    }
}

/// Replaces each copy that keeps its operand's type by that operand.
fn remove_copies(function: &mut Function, flow: &ControlFlow) {
    let mut original = table::<Value, Option<Value>>(function.values.len());
    for &block in flow.order() {
        let data = &mut function.blocks[block];
        data.insts.retain(|inst| match (&inst.op, inst.result) {
            (&Op::Copy(from), Some(to)) if function.values[from].ty == function.values[to].ty => {
                original[to] = original[from].or(Some(from));
                false
            }
            _ => true,
        });
        visit_values(data, |value, _| *value = original[*value].unwrap_or(*value));
    }
}
