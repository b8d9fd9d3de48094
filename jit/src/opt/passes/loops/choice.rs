//! Which loops are worth a fast copy, and which of their blocks that has.
//!
//! A copy has the blocks that usual turns go through. It leaves out inner loops, so no block is in two
//! copies, and calls that few turns make, so that its values stay in registers.

use cranelift_entity::EntitySet;

use super::record;
use crate::ir::{Block, Exit, Function, Module, Origin};
use crate::opt::analysis::{ControlFlow, Dominators, Fact, Loops, cold_blocks, rare_blocks};
use crate::opt::passes::{Decisions, Verdict};

/// The most instructions that a copy may have. A terminator counts once for each of its edges.
const MAX_SIZE: usize = 250;
/// A copy that has a call may have only this many, since checks cost little beside a call.
const MAX_SIZE_WITH_CALLS: usize = 60;
/// A block is left out if the profile has fewer than one turn in so many go through it.
const SELDOM: f64 = 50.0;
/// A block with a call is left out already if fewer than one in so many do.
const COMMON: f64 = 8.0;
/// With fewer tests of a loop than this, the profile says little.
const ENOUGH_RUNS: f64 = 100.0;
/// With fewer turns from each start than this, the gate costs more than it saves.
const LEAST_TURNS: f64 = 2.5;

pub struct Candidate {
    /// The blocks to copy, in reverse postorder, so the header is first.
    pub blocks: Vec<Block>,
    /// Those of them that every turn of the copy goes through.
    pub every_turn: Vec<Block>,
    /// The other blocks that these often lead to.
    pub usual_exits: Vec<Block>,
    pub detours: Detours,
    pub size: usize,
    /// The origin of the header's terminator, which stands for the loop in reports.
    pub origin: Origin,
}

/// The ways round a loop that are not in its copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detours {
    None,
    Seldom,
    /// Stretches are then likely to be short, so the gate should do only what every turn needs.
    Usual,
}

impl Candidate {
    pub fn header(&self) -> Block {
        self.blocks[0]
    }
}

/// The loops that are worth a copy, the hottest first.
pub fn candidates(
    module: &Module,
    function: &Function,
    flow: &ControlFlow,
    dominators: &Dominators,
    decisions: &mut Decisions,
) -> Vec<Candidate> {
    let loops = Loops::new(function, flow, dominators);
    let rare = rare_blocks(function, flow, &cold_blocks(module, function, flow));
    let chooser = Chooser { module, function, flow, dominators, rare };
    let mut found = Vec::new();
    for header in loops.headers(flow) {
        // Elsewhere a cycle may rely on a poll that it does not pass on its way back to a header.
        match if loops.are_reducible() { chooser.candidate(header) } else { Err(Fact::Tangled) } {
            Ok(candidate) => found.push(candidate),
            Err(fact) => record(decisions, chooser.origin(header), Verdict::LoopNotCopied, fact),
        }
    }
    found.sort_by_cached_key(|it| {
        let runs = chooser.frequency(it.header()).unwrap_or(0.0) as u64;
        std::cmp::Reverse((runs.checked_ilog2(), loops.depth(it.header())))
    });
    found
}

struct Chooser<'a> {
    module: &'a Module,
    function: &'a Function,
    flow: &'a ControlFlow,
    dominators: &'a Dominators,
    rare: EntitySet<Block>,
}

impl Chooser<'_> {
    fn candidate(&self, header: Block) -> Result<Candidate, Fact> {
        let runs = self.frequency(header).filter(|&runs| runs >= ENOUGH_RUNS);
        let is_usual = |block| {
            let seldom =
                runs.zip(self.frequency(block)).is_some_and(|(all, own)| own * SELDOM < all);
            !self.rare.contains(block) && !seldom
        };
        if self.rare.contains(header) {
            return Err(Fact::SeldomGoesRound);
        }
        let is_light = |block| {
            let is_uncommon =
                runs.zip(self.frequency(block)).is_some_and(|(all, own)| own * COMMON < all);
            is_usual(block) && !(is_uncommon && self.has_call(block))
        };
        let blocks = self.blocks(header, is_light).or_else(|_| self.blocks(header, is_usual))?;
        let latches: Vec<_> = self.flow.latches(header).filter(|it| blocks.contains(it)).collect();

        let data = || blocks.iter().map(|&block| &self.function.blocks[block]);
        let size = data().map(|it| it.insts.len() + it.terminator.exit.successor_count()).sum();
        let limit =
            if blocks.iter().any(|&it| self.has_call(it)) { MAX_SIZE_WITH_CALLS } else { MAX_SIZE };
        if size > limit {
            return Err(Fact::LoopTooLarge { limit });
        } else if data().any(|it| matches!(it.terminator.exit, Exit::TryCall { .. })) {
            return Err(Fact::LoopCatches);
        }
        let on_every_turn =
            |&block: &Block| latches.iter().all(|&it| self.dominators.dominates(block, it));
        let exits = data().flat_map(|it| it.terminator.exit.successors());
        let rejoining = blocks[1..].iter().flat_map(|&block| self.flow.predecessors(block));
        let detours: Vec<_> =
            rejoining.chain(self.flow.latches(header)).filter(|it| !blocks.contains(it)).collect();
        if runs.is_some_and(|runs| self.has_few_turns(runs, header, &detours)) {
            return Err(Fact::SeldomGoesRound);
        }
        let has_usual_detour = detours.iter().any(|&it| is_usual(it));
        if has_usual_detour && runs.is_none() {
            // Most turns may well go through the inner loop, and then each would pass the gate.
            return Err(Fact::HoldsLoop);
        }
        Ok(Candidate {
            detours: match has_usual_detour {
                true => Detours::Usual,
                false if detours.is_empty() => Detours::None,
                false => Detours::Seldom,
            },
            every_turn: blocks.iter().copied().filter(on_every_turn).collect(),
            usual_exits: exits
                .filter(|&it| !blocks.contains(&it) && !self.rare.contains(it))
                .collect(),
            size,
            origin: self.origin(header),
            blocks,
        })
    }

    /// The wanted blocks that lie on a way round the loop which passes no other loop.
    fn blocks(&self, header: Block, is_wanted: impl Fn(Block) -> bool) -> Result<Vec<Block>, Fact> {
        let (mut found, mut pending) = (vec![header], Vec::from_iter(self.flow.latches(header)));
        let mut obstacle = Fact::SeldomGoesRound;
        while let Some(block) = pending.pop() {
            if found.contains(&block) || !is_wanted(block) {
                continue;
            } else if self.flow.latches(block).next().is_some() {
                obstacle = Fact::HoldsLoop;
                continue;
            } else if found.len() + self.flow.incoming(block).len() > MAX_SIZE {
                return Err(Fact::LoopTooLarge { limit: MAX_SIZE });
            }
            found.push(block);
            pending.extend(self.flow.predecessors(block));
        }
        found.sort_unstable_by_key(|&block| self.flow.rank(block));
        let mut reached = vec![header];
        for block in found.into_iter().skip(1) {
            if self.flow.predecessors(block).any(|from| reached.contains(&from)) {
                reached.push(block);
            }
        }
        let goes_round = self.flow.latches(header).any(|latch| reached.contains(&latch));
        if goes_round { Ok(reached) } else { Err(obstacle) }
    }

    fn has_call(&self, block: Block) -> bool {
        let data = &self.function.blocks[block];
        data.terminator.exit.call().is_some()
            || data.insts.iter().any(|it| it.op.effects().calls.is_some())
    }

    /// Whether the profile says that a stretch of the copy would be short. It counts blocks, so it tells
    /// only where each latch always goes round.
    fn has_few_turns(&self, runs: f64, header: Block, detours: &[Block]) -> bool {
        let jumps =
            |&block: &Block| matches!(self.function.blocks[block].terminator.exit, Exit::Jump(_));
        let onward = |block: Block| self.frequency(block).filter(|_| jumps(&block));
        let turns = self.flow.latches(header).map(onward).sum::<Option<f64>>();
        let turns = turns.map(|all| all - detours.iter().copied().filter_map(onward).sum::<f64>());
        turns.is_some_and(|turns| turns < LEAST_TURNS * (runs - turns))
    }

    fn origin(&self, block: Block) -> Origin {
        self.function.blocks[block].terminator.origin
    }

    fn frequency(&self, block: Block) -> Option<f64> {
        self.module.frequency(self.origin(block))
    }
}
