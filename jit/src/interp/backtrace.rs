//! Backtraces as objects, and the traps that `catch_all` turns into them.
//!
//! The cells of a `Backtrace` are the number of its frames and then their sites. Those of a `Trap`
//! go on with the bytes of its text.

use cranelift_entity::EntityRef;

use super::heap::{ObjectId, Shape};
use super::machine::Machine;
use super::memory::dereference;
use super::scheduler::Thread;
use super::stack::Stack;
use super::{NULL, Word};
use crate::TrapKind;
use crate::ir::{Exit, Site, SiteData, Type, Value};

const MAX_FRAMES: usize = unbar_runtime::Exit::MAX_BACKTRACE;

impl<'m> Machine<'m> {
    /// Goes to the handler of the innermost `catch_all`. With none, it changes nothing.
    pub fn catch(&mut self, thread: &mut Thread<'m>, kind: TrapKind) -> Result<(), TrapKind> {
        let stack = &mut thread.stack;
        let sites = self.sites(stack);
        let text = match (&kind, stack.exit()) {
            // The kind's own text has lost the bytes that are not UTF-8.
            (TrapKind::Explicit(_), Exit::Trap(why)) => self.module.strings[*why].to_vec(),
            _ => kind.to_string().into_bytes(),
        };
        let (handler, first_lock) = stack.unwind_trap(&kind).ok_or(kind)?;
        // What was taken while a fiber was suspended is its resumer's.
        let resumed_at = stack.innermost_fiber().map_or(0, |fiber| fiber.first_lock);
        self.scheduler.release_since(thread.id, first_lock.max(resumed_at));
        // Only the variables that the handler reads may keep memory from the `Trap`.
        stack.jump(handler, &[NULL]);
        let trap = self.make(stack, Type::TRAP, &cells(&sites, &text)).or_else(|no_room| {
            let reserved = cells(&[], no_room.to_string().as_bytes());
            let trap = self.heap.allocate(Shape::array(Type::TRAP, reserved.len()));
            trap.inspect(|&trap| self.heap.get_mut(trap).cells.fill(&reserved))
        })?;
        stack.jump(handler, &[trap.word()]);
        Ok(())
    }

    pub fn take_backtrace(&mut self, stack: &Stack) -> Result<ObjectId, TrapKind> {
        self.make(stack, Type::BACKTRACE, &cells(&self.sites(stack), &[]))
    }

    pub fn frame_count(&self, backtrace: ObjectId) -> Word {
        self.heap.get(backtrace).cells.get(0)
    }

    pub fn frame(
        &self,
        stack: &Stack,
        backtrace: Value,
        index: Value,
    ) -> Result<&'m SiteData, TrapKind> {
        let (backtrace, index) = (dereference(stack, backtrace)?, stack.get(index));
        if !(0..self.frame_count(backtrace)).contains(&index) {
            return Err(TrapKind::IndexOutOfBounds);
        }
        let site = self.heap.get(backtrace).cells.get(1 + index as usize);
        Ok(&self.module.sites[Site::new(site as usize)])
    }

    pub fn trap_text(&mut self, stack: &Stack, trap: ObjectId) -> Result<ObjectId, TrapKind> {
        let cells = &self.heap.get(trap).cells;
        let text = 1 + self.frame_count(trap) as usize..cells.len();
        self.make(stack, Type::STRING, &Vec::from_iter(text.map(|cell| cells.get(cell))))
    }

    pub fn new_string(&mut self, stack: &Stack, text: &str) -> Result<Word, TrapKind> {
        Ok(self.make(stack, Type::STRING, &Vec::from_iter(text.bytes().map(Word::from)))?.word())
    }

    fn sites(&self, stack: &Stack) -> Vec<Site> {
        stack.backtrace().flat_map(|at| self.module.frames(at)).take(MAX_FRAMES).collect()
    }

    fn make(&mut self, stack: &Stack, ty: Type, words: &[Word]) -> Result<ObjectId, TrapKind> {
        let object = self.allocate(stack, ty, Some(words.len() as Word))?;
        self.heap.get_mut(object).cells.fill(words);
        Ok(object)
    }
}

fn cells(sites: &[Site], text: &[u8]) -> Vec<Word> {
    let frames = [sites.len()].into_iter().chain(sites.iter().map(|site| site.index()));
    frames.map(|number| number as Word).chain(text.iter().map(|&byte| byte.into())).collect()
}
