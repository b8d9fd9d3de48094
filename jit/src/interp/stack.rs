//! A thread's frames, and the variables in them.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::{Word, word_of};
use crate::TrapKind;
use crate::ir::{Block, BlockData, Exit, Function, Inst, Origin, Type, Value};

/// What a frame counts for against the limit. Native code keeps few of its values on the stack, so
/// each one counts for less than a word.
const FRAME_BYTES: u64 = 32;
const VALUE_BYTES: u64 = 2;

/// What every frame of one function starts from.
pub struct Template<'m> {
    function: &'m Function,
    /// The constants, and zero for each variable.
    values: Vec<Word>,
    references: Vec<usize>,
}

impl<'m> Template<'m> {
    pub fn new(function: &'m Function) -> Self {
        let initial =
            |value| function.constant(value).map_or(0, |c| word_of(c, function.ty(value)));
        let references = function.values.keys().filter(|&value| function.ty(value).is_reference());
        Self {
            function,
            values: function.values.keys().map(initial).collect(),
            references: references.map(Value::index).collect(),
        }
    }
}

#[derive(Clone, Copy)]
struct Frame<'m> {
    template: &'m Template<'m>,
    block: &'m BlockData,
    /// The instruction that is running, or the terminator if this is past them all.
    position: usize,
    /// Where its values start.
    base: usize,
}

impl<'m> Frame<'m> {
    fn inst(&self) -> Option<&'m Inst> {
        self.block.insts.get(self.position)
    }

    fn origin(&self) -> Origin {
        self.inst().map_or(self.block.terminator.origin, |inst| inst.origin)
    }

    /// Where to go if the call that this frame is making throws.
    fn handler(&self) -> Option<Block> {
        match self.block.terminator.exit {
            Exit::TryCall { thrown, .. } if self.inst().is_none() => Some(thrown),
            _ => None,
        }
    }
}

/// The calls of one thread. There is always at least one, and methods act on the innermost.
pub struct Stack<'m> {
    top: Frame<'m>,
    callers: Vec<Frame<'m>>,
    values: Vec<Word>,
    limit: u64,
}

impl<'m> Stack<'m> {
    pub fn new(template: &'m Template<'m>, args: &[Word], limit: u64) -> Self {
        let top = Frame {
            template,
            block: &template.function.blocks[Function::ENTRY],
            position: 0,
            base: 0,
        };
        let mut stack = Self { top, callers: Vec::new(), values: Vec::new(), limit };
        stack.tail_call(template, args);
        stack
    }

    pub fn get(&self, value: Value) -> Word {
        self.values[self.top.base + value.index()]
    }

    pub fn get_all(&self, values: &[Value]) -> SmallVec<[Word; 8]> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    pub fn set(&mut self, variable: Value, word: Word) {
        self.values[self.top.base + variable.index()] = word;
    }

    pub fn ty(&self, value: Value) -> Type {
        self.top.template.function.ty(value)
    }

    /// The instruction that is running, or `None` at the terminator.
    pub fn inst(&self) -> Option<&'m Inst> {
        self.top.inst()
    }

    pub fn exit(&self) -> &'m Exit {
        &self.top.block.terminator.exit
    }

    /// Ends `inst`, the instruction that is running. It ignores `word` if it has no result.
    pub fn complete(&mut self, inst: &Inst, word: Word) {
        if let Some(result) = inst.result {
            self.set(result, word);
        }
        self.top.position += 1;
    }

    /// Arguments beyond the block's parameters are dropped.
    pub fn jump(&mut self, block: Block, args: &[Word]) {
        let block = &self.top.template.function.blocks[block];
        for (&param, &arg) in block.params.iter().zip(args) {
            self.set(param, arg);
        }
        self.top.block = block;
        self.top.position = 0;
    }

    pub fn call(&mut self, callee: &'m Template<'m>, args: &[Word]) -> Result<(), TrapKind> {
        let used = self.callers.len() as u64 * FRAME_BYTES + self.values.len() as u64 * VALUE_BYTES;
        if used > self.limit {
            return Err(TrapKind::StackOverflow);
        }
        self.callers.push(self.top);
        self.top.base = self.values.len();
        self.tail_call(callee, args);
        Ok(())
    }

    pub fn tail_call(&mut self, callee: &'m Template<'m>, args: &[Word]) {
        self.values.truncate(self.top.base);
        self.values.extend_from_slice(&callee.values);
        self.top.template = callee;
        self.jump(Function::ENTRY, args);
    }

    /// Goes back to the caller's call. False if there is no caller.
    pub fn leave(&mut self) -> bool {
        let Some(caller) = self.callers.pop() else { return false };
        self.values.truncate(self.top.base);
        self.top = caller;
        true
    }

    /// Goes to the innermost handler. With none, it leaves the frames for the backtrace.
    pub fn throw(&mut self, exception: Word) -> Result<(), TrapKind> {
        let mut callers = self.callers.iter().enumerate().rev();
        let found = callers.find_map(|(depth, frame)| Some((depth, frame.handler()?)));
        let (depth, handler) = found.ok_or(TrapKind::UncaughtException)?;
        while self.callers.len() > depth {
            self.leave();
        }
        self.jump(handler, &[exception]);
        Ok(())
    }

    /// Innermost first.
    fn frames(&self) -> impl Iterator<Item = &Frame<'m>> {
        std::iter::once(&self.top).chain(self.callers.iter().rev())
    }

    pub fn backtrace(&self) -> impl Iterator<Item = Origin> {
        self.frames().map(Frame::origin)
    }

    /// What every reference variable holds, whether or not it will be used again.
    pub fn roots(&self) -> impl Iterator<Item = Word> {
        self.frames().flat_map(|frame| {
            frame.template.references.iter().map(|index| self.values[frame.base + index])
        })
    }
}
