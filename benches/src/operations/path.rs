//! The instructions that an operation executes, from the emitted code.

use std::mem::offset_of;
use std::ops::Range;

use anyhow::{Context, Result};
use unbar::{Stage, Target};
use unbar_runtime::abi::ThreadContext;

use super::Operation;
use crate::assembly::{Function, Instruction, uses_context};

/// Which way an operation goes through its code, among those that call no slow path.
#[derive(Clone, Copy, Debug)]
pub enum Route {
    /// The shortest way round the loop, with the loop's own instructions.
    WholeTurn,
    /// It skips nothing.
    Longest,
    /// It is the only way with so many conditional branches that does, or does not, ask whether
    /// marking is running.
    Exit { branches: usize, reads_marking: bool },
}

/// The machine code of a loop that holds one copy of an operation.
pub struct Code {
    function: Function,
    /// The operation's IR lines.
    body: Range<usize>,
    /// The IR line of the loop's branch.
    latch: usize,
}

impl Operation {
    pub fn code(&self, target: Target) -> Result<Code> {
        // The listing gives a poll the line that follows it, and a register move the line before
        // it. These two lines keep the loop's own from counting as the operation's.
        const BEFORE: &str = "%unused = add %turn, 2";
        const AFTER: &str = "blackhole %turn";
        let parts = match self.route {
            Some(Route::WholeTurn) => vec![self.body.as_str()],
            _ => vec![BEFORE, &self.body, AFTER, self.uses],
        };
        let module = self.module(&parts, 1)?;
        let line_of =
            |text| module.source().lines().take_while(|line| line.trim() != text).count() + 1;
        let (body, latch) = (line_of(BEFORE) + 1..line_of(AFTER), line_of("done:") - 1);
        let listing = module.emit(&self.options()?, Stage::Asm, target)?;
        Ok(Code { function: Function::parse(&listing, "@measure")?, body, latch })
    }
}

impl Code {
    /// The whole turns of the loop that make the fewest calls, which leaves out slow paths.
    fn fast_turns(&self) -> Result<Vec<Vec<&Instruction>>> {
        let calls = |turn: &Vec<&Instruction>| turn.iter().filter(|inst| inst.is_call()).count();
        let mut turns = self.function.turns(self.latch)?;
        let fewest = turns.iter().map(calls).min().context("the loop has no way round")?;
        turns.retain(|turn| calls(turn) == fewest);
        Ok(turns)
    }

    pub fn path(&self, route: Route) -> Result<Vec<&Instruction>> {
        let turns = self.fast_turns()?;
        let bodies = turns.iter().map(|turn| self.body_of(turn));
        let path = match route {
            Route::WholeTurn => turns.iter().map(Vec::as_slice).min_by_key(|turn| turn.len()),
            Route::Longest => bodies.max_by_key(|body| body.len()),
            Route::Exit { branches, reads_marking } => {
                let mut fitting = bodies.filter(|body| {
                    body.iter().filter(|inst| inst.is_conditional_branch()).count() == branches
                        && uses_context(body, offset_of!(ThreadContext, marking)) == reads_marking
                });
                fitting.next().filter(|_| fitting.next().is_none())
            }
        };
        let path = path.filter(|path| !path.is_empty());
        Ok(path
            .with_context(|| format!("not exactly one way through the code fits {route:?}"))?
            .into())
    }

    /// The part of a turn from the operation's first instruction to its last.
    fn body_of<'a, 'i>(&self, turn: &'a [&'i Instruction]) -> &'a [&'i Instruction] {
        let in_body = |inst: &&Instruction| self.body.contains(&inst.line);
        let start = turn.iter().position(in_body).unwrap_or(turn.len());
        let length = turn[start..].iter().take_while(|inst| inst.line < self.body.end).count();
        &turn[start..][..length]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::operations::{allocation, barrier, other};

    /// The path of an operation that has been checked to be what it says.
    fn instructions(operation: &Operation, target: Target) -> Vec<String> {
        operation.check().unwrap();
        let code = operation.code(target).unwrap();
        code.path(operation.route.unwrap()).unwrap().iter().map(ToString::to_string).collect()
    }

    #[test]
    fn a_small_allocation_takes_at_most_eight_instructions_on_x86_64() {
        let path = instructions(&allocation::object(), Target::X86_64);
        // It cannot do with less than loading, adding, comparing, branching and two stores.
        assert!((6..=8).contains(&path.len()), "{path:#?}");
    }

    #[test]
    fn a_young_target_leaves_the_barrier_within_three_instructions_on_x86_64() {
        let path = instructions(&barrier::YOUNG_TARGET.inline(), Target::X86_64);
        let bare_store = instructions(&barrier::YOUNG_TARGET.elided(), Target::X86_64);
        assert_eq!(bare_store.len(), 1, "{bare_store:#?}");
        assert!((2..=3).contains(&(path.len() - 1)), "{path:#?}");
    }

    #[test]
    fn a_call_free_loop_over_references_keeps_off_the_stack() {
        for target in [Target::X86_64, Target::Aarch64] {
            for passes in ["none", "all"] {
                for threaded in [false, true] {
                    let code = Operation { passes, threaded, ..other::reversal() }.code(target);
                    let code = code.unwrap();
                    for turn in code.fast_turns().unwrap() {
                        let case =
                            format!("{target}, passes {passes}, polls {threaded}: {turn:#?}");
                        let poll_limit = offset_of!(ThreadContext, poll_limit);
                        let polls = uses_context(&turn, poll_limit);
                        assert_eq!(polls, threaded, "{case}");
                        assert!(!turn.iter().any(|i| i.is_call() || i.uses_stack()), "{case}");
                    }
                }
            }
        }
    }
}
