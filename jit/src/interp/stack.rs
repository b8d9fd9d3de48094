//! A thread's frames, and the variables in them.

use std::cell::OnceCell;
use std::rc::Rc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::fiber::Fiber;
use super::liveness::Liveness;
use super::scheduler::Acquisition;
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
    /// Only a collection needs it.
    liveness: OnceCell<Liveness<'m>>,
}

impl<'m> Template<'m> {
    pub fn new(function: &'m Function) -> Self {
        let initial =
            |value| function.constant(value).map_or(0, |c| word_of(c, function.ty(value)));
        Self {
            function,
            values: function.values.keys().map(initial).collect(),
            liveness: OnceCell::new(),
        }
    }

    fn liveness(&self) -> &Liveness<'m> {
        self.liveness.get_or_init(|| Liveness::new(self.function))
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
    /// While it makes a call with a handler, the first acquisition that is inside the call.
    first_lock: Acquisition,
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

    fn trap_handler(&self) -> Option<Block> {
        self.handler().filter(|_| self.block.terminator.exit.catches_traps())
    }
}

/// A fiber that is running, whose frames follow its resumer's.
pub struct Resumed<'m> {
    pub fiber: Rc<Fiber<'m>>,
    pub first_lock: Acquisition,
    /// How many frames and values come before its own.
    depth: usize,
    base: usize,
    /// What the stack's limit was before.
    outer_limit: u64,
}

/// The calls of one thread, or of a fiber that is not running. There is always at least one, and methods act on the innermost.
pub struct Stack<'m> {
    top: Frame<'m>,
    callers: Vec<Frame<'m>>,
    values: Vec<Word>,
    limit: u64,
    /// The fibers that are running, innermost last.
    resumed: Vec<Resumed<'m>>,
}

impl<'m> Stack<'m> {
    pub fn new(template: &'m Template<'m>, args: &[Word], limit: u64) -> Self {
        let top = Frame {
            template,
            block: &template.function.blocks[Function::ENTRY],
            position: 0,
            base: 0,
            first_lock: 0,
        };
        let mut stack =
            Self { top, callers: Vec::new(), values: Vec::new(), limit, resumed: Vec::new() };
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
        let (depth, base) = self.resumed.last().map_or((0, 0), |it| (it.depth, it.base));
        let used = (self.callers.len() - depth) as u64 * FRAME_BYTES
            + (self.values.len() - base) as u64 * VALUE_BYTES;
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
        if let Some(ended) = self.resumed.pop_if(|it| it.depth == self.callers.len()) {
            ended.fiber.finish();
            self.limit = ended.outer_limit;
        }
        let Some(caller) = self.callers.pop() else { return false };
        self.values.truncate(self.top.base);
        self.top = caller;
        true
    }

    /// Ends the call that the innermost frame is making.
    pub fn receive(&mut self, result: Word) {
        match (self.inst(), self.exit()) {
            (Some(call), _) => self.complete(call, result),
            (None, Exit::TryCall { returned, .. }) => self.jump(*returned, &[result]),
            (None, _) => unreachable!("a caller waits at a call"),
        }
    }

    pub fn innermost_fiber(&self) -> Option<&Resumed<'m>> {
        self.resumed.last()
    }

    /// Goes on in `frames`, which are that fiber's.
    pub fn enter_fiber(&mut self, fiber: Rc<Fiber<'m>>, frames: Self, first_lock: Acquisition) {
        let (depth, base) = (self.callers.len() + 1, self.values.len());
        let moved = |frame: Frame<'m>| Frame { base: frame.base + base, ..frame };
        self.callers.push(std::mem::replace(&mut self.top, moved(frames.top)));
        self.callers.extend(frames.callers.into_iter().map(moved));
        self.values.extend(frames.values);
        let outer_limit = std::mem::replace(&mut self.limit, frames.limit);
        self.resumed.push(Resumed { fiber, first_lock, depth, base, outer_limit });
    }

    /// The inverse of [`Stack::enter_fiber`].
    pub fn leave_fiber(&mut self) -> Option<(Rc<Fiber<'m>>, Self)> {
        let Resumed { fiber, depth, base, outer_limit, .. } = self.resumed.pop()?;
        let moved = |frame: Frame<'m>| Frame { base: frame.base - base, ..frame };
        let callers = self.callers.drain(depth..).map(moved).collect();
        let top = moved(std::mem::replace(&mut self.top, self.callers.pop()?));
        let (values, limit) =
            (self.values.split_off(base), std::mem::replace(&mut self.limit, outer_limit));
        Some((fiber, Self { top, callers, values, limit, resumed: Vec::new() }))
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

    pub fn note_first_lock(&mut self, first_lock: Acquisition) {
        self.top.first_lock = first_lock;
    }

    /// Goes back to the innermost call that catches this trap, if there is one, and gives its handler.
    pub fn unwind_trap(&mut self, kind: &TrapKind) -> Option<(Block, Acquisition)> {
        // These are the callee's traps, but a null receiver is the caller's own.
        let is_callees =
            matches!(kind, TrapKind::StackOverflow | TrapKind::BadResume | TrapKind::BadSuspend);
        let passed_over = usize::from(!is_callees);
        let (inner, handler) = (self.frames().enumerate().skip(passed_over))
            .find_map(|(inner, frame)| Some((inner, frame.trap_handler()?)))?;
        for _ in 0..inner {
            self.leave();
        }
        Some((handler, self.top.first_lock))
    }

    /// Gives the frames, innermost first.
    fn frames(&self) -> impl Iterator<Item = &Frame<'m>> {
        std::iter::once(&self.top).chain(self.callers.iter().rev())
    }

    pub fn backtrace(&self) -> impl Iterator<Item = Origin> {
        self.frames().map(Frame::origin)
    }

    /// What the reference variables hold that may still be read.
    pub fn roots(&self) -> Vec<Word> {
        let live = self.top.template.liveness().before(self.top.block, self.top.position);
        let mut roots: Vec<Word> = live.into_iter().map(|variable| self.get(variable)).collect();
        roots.extend(self.resumed.iter().map(|resumed| resumed.fiber.object.word()));
        roots.extend(self.roots_of_waiting(self.callers.iter()));
        roots
    }

    /// The references that a call was given, before it has started.
    pub fn arguments(&self) -> Vec<Word> {
        let references = self.top.block.params.iter().filter(|&&it| self.ty(it).is_reference());
        references.map(|&param| self.get(param)).collect()
    }

    /// As [`Stack::roots`], while the innermost frame waits too.
    pub fn roots_when_suspended(&self) -> Vec<Word> {
        self.roots_of_waiting(self.frames())
    }

    fn roots_of_waiting<'a>(&'a self, frames: impl Iterator<Item = &'a Frame<'m>>) -> Vec<Word> {
        // A deep stack has many frames at the same call.
        let (mut roots, mut live_at) = (Vec::new(), FxHashMap::default());
        for &Frame { template, block, position, base, .. } in frames {
            let live = live_at
                .entry((std::ptr::from_ref(block), position))
                .or_insert_with(|| template.liveness().during_call(block, position));
            roots.extend(live.iter().map(|variable| self.values[base + variable.index()]));
        }
        roots
    }
}
