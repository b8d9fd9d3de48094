//! Calls and terminators.

use super::Word;
use super::machine::{Flow, Machine, NOTHING};
use super::memory::dereference;
use super::scheduler::ThreadId;
use super::stack::{Stack, Template};
use crate::TrapKind;
use crate::ir::{Call, Callee, Edge, Exit, Switch};

impl<'m> Machine<'m> {
    pub fn call(
        &mut self,
        stack: &mut Stack<'m>,
        thread: ThreadId,
        call: &Call,
    ) -> Result<(), TrapKind> {
        match call.callee {
            Callee::Switch(Switch::Resume) => self.resume(stack, thread, &call.args),
            Callee::Switch(Switch::Suspend) => self.suspend(stack, thread, call.args[0]),
            Callee::Extern(_) => self.call_system(stack, call).map(|result| stack.receive(result)),
            _ => stack.call(self.callee(stack, call)?, &stack.get_all(&call.args)),
        }
    }

    /// Runs the terminator of the innermost frame's block.
    pub fn terminate(&mut self, stack: &mut Stack<'m>, thread: ThreadId) -> Result<Flow, TrapKind> {
        match stack.exit() {
            Exit::Jump(edge) => follow(stack, edge),
            Exit::Branch { condition, yes, no } => {
                follow(stack, if stack.get(*condition) != 0 { yes } else { no });
            }
            Exit::Switch { value, default, cases } => {
                let word = stack.get(*value);
                let case = cases.iter().find(|(case, _)| *case == word);
                follow(stack, case.map_or(default, |(_, edge)| edge));
            }
            Exit::Return(value) => {
                return Ok(give_back(stack, value.map_or(NOTHING, |value| stack.get(value))));
            }
            Exit::TryCall { call, .. } => {
                stack.note_first_lock(self.scheduler.next_acquisition());
                self.call(stack, thread, call)?;
            }
            Exit::TailCall(call @ Call { callee: Callee::Extern(_), .. }) => {
                return self.call_system(stack, call).map(|result| give_back(stack, result));
            }
            Exit::TailCall(call) => {
                stack.tail_call(self.callee(stack, call)?, &stack.get_all(&call.args));
            }
            Exit::Throw(exception) => stack.throw(dereference(stack, *exception)?.word())?,
            Exit::Trap(why) => {
                let why = String::from_utf8_lossy(&self.module.strings[*why]);
                return Err(TrapKind::Explicit(why.into_owned()));
            }
        }
        Ok(Flow::Continue)
    }

    /// All threads wait for it, since they share one of the operating system.
    fn call_system(&mut self, stack: &Stack, call: &Call) -> Result<Word, TrapKind> {
        let [operation, first, second] = [0, 1, 2].map(|index| stack.get(call.args[index]));
        let cells = &mut self.heap.get_mut(dereference(stack, call.args[3])?).cells;
        let mut bytes: Vec<_> = (0..cells.len()).map(|index| cells.get(index) as u8).collect();
        // A prompt must show before its answer is read. A failure shows at the next write.
        _ = self.out.flush();
        let result = self.system.call(operation as i32, [first, second], &mut bytes);
        cells.fill(&Vec::from_iter(bytes.into_iter().map(|byte| Word::from(byte as i8))));
        Ok(result)
    }

    fn callee(&mut self, stack: &Stack, call: &Call) -> Result<&'m Template<'m>, TrapKind> {
        let function = match call.callee {
            Callee::Function(function) => function,
            Callee::Method(selector) => {
                let receiver = self.heap.get(dereference(stack, call.args[0])?);
                let class = receiver.ty.as_class().expect("arrays have no methods");
                *self.methods.entry((class, selector)).or_insert_with(|| {
                    let method = self.module.implementation(class, selector);
                    method.expect("a class with an abstract method has no instances")
                })
            }
            Callee::Extern(_) | Callee::Switch(_) => unreachable!("it has no frame"),
        };
        Ok(&self.templates[function])
    }
}

/// Reads all the arguments before it assigns any parameter.
fn follow(stack: &mut Stack, edge: &Edge) {
    if edge.args.is_empty() {
        stack.jump(edge.block, &[]);
    } else {
        stack.jump(edge.block, &stack.get_all(&edge.args));
    }
}

fn give_back(stack: &mut Stack, result: Word) -> Flow {
    if !stack.leave() {
        return Flow::End(result);
    }
    stack.receive(result);
    Flow::Continue
}
