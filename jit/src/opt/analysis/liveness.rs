//! Which references a function may still use, at the edges of its blocks.
//!
//! Variables are followed back from their uses to their definitions, 64 at a time in the bits of a
//! word. A block lists only the words in which something is live. So short lives cost nothing in the
//! blocks that they miss, and long ones cost a bit in each block that they cross.

use std::collections::BinaryHeap;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{ControlFlow, Definitions, Lists, table};
use crate::ir::{Block, Function, Value};

const GROUP_SIZE: usize = u64::BITS as usize;

/// Which variables are live where, in a function in SSA form.
pub struct Liveness {
    /// The variables that are live at some edge, in rising order. An index here is a variable's
    /// number.
    variables: Vec<Value>,
    numbers: SecondaryMap<Value, Option<u32>>,
    words: Lists<Block, LiveBits>,
}

/// What is live of one group of variables, in one block.
#[derive(Clone, Copy, Default)]
struct LiveBits {
    group: usize,
    live_in: u64,
    live_out: u64,
}

/// A block that reads a variable of another block, or passes one on.
#[derive(Clone, Copy)]
struct OutsideUse {
    block: Block,
    on_edge: bool,
}

impl Liveness {
    /// Follows every reference variable.
    pub fn new(function: &Function, flow: &ControlFlow, definitions: &Definitions) -> Self {
        Self::of(function, flow, definitions, |value| {
            function.ty(value).is_reference().then_some(value)
        })
    }

    /// Follows some variables only. `counts_as` gives the one that a use of an operand keeps alive.
    pub fn of(
        function: &Function,
        flow: &ControlFlow,
        definitions: &Definitions,
        counts_as: impl Fn(Value) -> Option<Value>,
    ) -> Self {
        let uses = uses(function, flow, definitions, counts_as);
        let variables: Vec<_> =
            function.values.keys().filter(|&value| !uses[value].is_empty()).collect();
        let mut numbers = table(function.values.len());
        let mut search = BackwardSearch::new(function, flow);
        let mut words = Vec::new();
        for (group, members) in variables.chunks(GROUP_SIZE).enumerate() {
            for (index, &variable) in members.iter().enumerate() {
                numbers[variable] = Some((group * GROUP_SIZE + index) as u32);
                let home = definitions.of(variable).expect("it is a variable").block();
                search.start(1 << index, home, &uses[variable]);
            }
            search.finish(|block, word| words.push((block, LiveBits { group, ..word })));
        }
        Self { variables, numbers, words: Lists::new(function.blocks.len(), &words) }
    }

    /// A block's own parameters are not live into it.
    pub fn is_live_in(&self, block: Block, value: Value) -> bool {
        self.find(block, value).is_some_and(|(word, bit)| word.live_in & bit != 0)
    }

    /// The arguments of the block's edges are live out of it, but not the terminator's other
    /// operands.
    pub fn is_live_out(&self, block: Block, value: Value) -> bool {
        self.find(block, value).is_some_and(|(word, bit)| word.live_out & bit != 0)
    }

    /// The variables that are live out of `block`, in rising order.
    pub fn live_out(&self, block: Block) -> impl Iterator<Item = Value> {
        self.words[block].iter().flat_map(|word| self.members(word.group, word.live_out))
    }

    /// The variables that are live into `block` but not into `other`, at the cost of their number
    /// and of the two blocks' words.
    pub fn only_live_in(&self, block: Block, other: Block) -> impl Iterator<Item = Value> {
        let mut others = self.words[other].iter().peekable();
        self.words[block].iter().flat_map(move |word| {
            while others.next_if(|other| other.group < word.group).is_some() {}
            let shared = others.next_if(|other| other.group == word.group);
            self.members(word.group, word.live_in & !shared.map_or(0, |other| other.live_in))
        })
    }

    fn find(&self, block: Block, value: Value) -> Option<(LiveBits, u64)> {
        let (number, words) = (self.numbers[value]? as usize, &self.words[block]);
        let index = words.binary_search_by_key(&(number / GROUP_SIZE), |word| word.group).ok()?;
        Some((words[index], 1 << (number % GROUP_SIZE)))
    }

    fn members(&self, group: usize, mut bits: u64) -> impl Iterator<Item = Value> {
        std::iter::from_fn(move || {
            let index = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(self.variables[group * GROUP_SIZE + index])
        })
    }
}

fn uses(
    function: &Function,
    flow: &ControlFlow,
    definitions: &Definitions,
    counts_as: impl Fn(Value) -> Option<Value>,
) -> Lists<Value, OutsideUse> {
    let mut uses = Vec::new();
    for &block in flow.order() {
        let mut note = |operand, on_edge| {
            if let Some(variable) = counts_as(operand)
                && definitions.of(variable).is_some_and(|found| on_edge || found.block() != block)
            {
                uses.push((variable, OutsideUse { block, on_edge }));
            }
        };
        let data = &function.blocks[block];
        for inst in &data.insts {
            inst.op.operands().for_each(|operand| note(operand, false));
        }
        let exit = &data.terminator.exit;
        exit.operands().for_each(|operand| note(operand, false));
        for edge in exit.edges() {
            edge.args.iter().for_each(|&arg| note(arg, true));
        }
    }
    Lists::new(function.values.len(), &uses)
}

/// Follows one group of variables back through the blocks.
struct BackwardSearch<'f> {
    flow: &'f ControlFlow,
    blocks: Vec<Progress>,
    /// The blocks whose progress is not blank.
    touched: Vec<Block>,
    /// The ranks of the blocks whose predecessors have something to learn. The last goes first, so
    /// that only a loop makes a block come up again.
    pending: BinaryHeap<usize>,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    word: LiveBits,
    defined: u64,
    is_touched: bool,
    is_pending: bool,
}

impl<'f> BackwardSearch<'f> {
    fn new(function: &Function, flow: &'f ControlFlow) -> Self {
        let blocks = vec![Progress::default(); function.blocks.len()];
        Self { flow, blocks, touched: Vec::new(), pending: BinaryHeap::new() }
    }

    fn start(&mut self, bit: u64, home: Block, uses: &[OutsideUse]) {
        self.progress(home).defined |= bit;
        for &OutsideUse { block, on_edge } in uses {
            self.need(block, bit, if on_edge { bit } else { 0 });
        }
    }

    /// Gives each block in which anything is live, and is then ready for another group.
    fn finish(&mut self, mut found: impl FnMut(Block, LiveBits)) {
        let flow = self.flow;
        while let Some(rank) = self.pending.pop() {
            let block = flow.order()[rank];
            let progress = self.progress(block);
            progress.is_pending = false;
            let live = progress.word.live_in;
            flow.predecessors(block).for_each(|from| self.need(from, live, live));
        }
        for block in self.touched.drain(..) {
            found(block, std::mem::take(&mut self.blocks[block.index()]).word);
        }
    }

    /// `block` needs the variables `needed`, and of those `at_end` are live out of it.
    fn need(&mut self, block: Block, needed: u64, at_end: u64) {
        let progress = self.progress(block);
        progress.word.live_out |= at_end;
        let new = needed & !progress.defined & !progress.word.live_in;
        progress.word.live_in |= new;
        if new != 0 && !std::mem::replace(&mut progress.is_pending, true) {
            self.pending.push(self.flow.rank(block));
        }
    }

    fn progress(&mut self, block: Block) -> &mut Progress {
        let progress = &mut self.blocks[block.index()];
        if !std::mem::replace(&mut progress.is_touched, true) {
            self.touched.push(block);
        }
        progress
    }
}
