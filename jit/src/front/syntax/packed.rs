//! Keeps the blocks of a built function as bytes, in a tenth of the room that their tree takes.
//!
//! A front end may define thousands of functions before any is resolved, and the module keeps them
//! until its text is asked for. Fresh pages for all their trees would cost more than the packing does.

use std::borrow::Cow;

use super::{Block, Caller, Function, Module};
use crate::ir::SharedPosition;

#[derive(Clone, Debug)]
pub struct Packed {
    bytes: Box<[u8]>,
    /// The callers are in the order in which `for_each_caller` visits them.
    callers: Box<[Option<Caller>]>,
    /// Each new position, with the index of its first statement.
    positions: Box<[(u32, SharedPosition)]>,
    statements: usize,
    labels: usize,
}

impl Function {
    /// It must have no comments. `scratch` is kept from one function to the next.
    pub fn pack(&mut self, scratch: &mut Vec<u8>) {
        let (statements, labels) = (self.statement_count(), self.label_count());
        let mut blocks = std::mem::take(&mut self.blocks);
        let mut callers = Vec::with_capacity(2 * statements + labels);
        for_each_caller(&mut blocks, |caller| callers.push(*caller));
        let mut positions = Vec::<(u32, SharedPosition)>::new();
        for (index, statement) in (0..).zip(blocks.iter_mut().flat_map(|it| &mut it.statements)) {
            let is_new = |it: &SharedPosition| positions.last().is_none_or(|last| last.1 != *it);
            let position = statement.position.take().filter(is_new);
            positions.extend(position.map(|position| (index, position)));
        }
        scratch.clear();
        *scratch =
            postcard::to_extend(&blocks, std::mem::take(scratch)).expect("a tree is plain data");
        let (bytes, callers, positions) = (scratch[..].into(), callers.into(), positions.into());
        self.packed = Some(Packed { bytes, callers, positions, statements, labels });
    }

    /// Gives the function with its blocks as a tree.
    pub fn unpacked(&self) -> Cow<'_, Self> {
        let Some(packed) = &self.packed else { return Cow::Borrowed(self) };
        let mut blocks: Vec<Block> = postcard::from_bytes(&packed.bytes).expect("`pack` wrote it");
        let mut callers = packed.callers.iter();
        for_each_caller(&mut blocks, |caller| *caller = callers.next().copied().flatten());
        let (mut later, mut position) = (packed.positions.iter().peekable(), None);
        for (index, statement) in (0..).zip(blocks.iter_mut().flat_map(|it| &mut it.statements)) {
            position = later.next_if(|it| it.0 == index).map(|it| &it.1).or(position);
            statement.position = position.cloned();
        }
        let mut function = Self {
            name: self.name.clone(),
            params: self.params.clone(),
            result: self.result.clone(),
            position: self.position.clone(),
            blocks,
            packed: None,
            ..*self
        };
        function.number_statements();
        Cow::Owned(function)
    }

    pub fn statement_count(&self) -> usize {
        let in_tree = || self.blocks.iter().map(|block| block.statements.len()).sum();
        self.packed.as_ref().map_or_else(in_tree, |packed| packed.statements)
    }

    pub fn label_count(&self) -> usize {
        let in_tree = || self.blocks.iter().filter(|block| block.label.is_some()).count();
        self.packed.as_ref().map_or_else(in_tree, |packed| packed.labels)
    }
}

impl Module {
    /// Unpacks every function, for work that looks at all the blocks at once.
    pub fn unpack(&mut self) {
        for function in &mut self.functions {
            if let Cow::Owned(unpacked) = function.unpacked() {
                *function = unpacked;
            }
        }
    }
}

/// Visits the callers that an error can name.
fn for_each_caller(blocks: &mut [Block], mut visit: impl FnMut(&mut Option<Caller>)) {
    for block in blocks {
        block.label.iter_mut().for_each(|label| visit(&mut label.caller));
        block.params.iter_mut().for_each(|param| visit(&mut param.name.caller));
        for statement in &mut block.statements {
            statement.target.iter_mut().for_each(|target| visit(&mut target.name.caller));
            visit(&mut statement.caller);
        }
    }
}
