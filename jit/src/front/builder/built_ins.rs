//! One method for each instruction on weak references, fibers, backtraces and traps.

use super::{Edge, FunctionBuilder, Operand, Variable};
use crate::front::syntax::{Call, Callee, Op};
use crate::ir::{Intrinsic, Runner, Switch};

/// Weak references.
impl FunctionBuilder {
    /// A `Weak` that holds the object `key`, and the `any` `value` for as long as the key lives. When it
    /// is cleared it goes on `queue`. The last two may be null.
    #[track_caller]
    pub fn weak(
        &mut self,
        key: impl Into<Operand>,
        value: impl Into<Operand>,
        queue: impl Into<Operand>,
    ) -> Variable {
        self.value(|f| {
            Op::Intrinsic(Intrinsic::Weak {
                key: f.operand(key),
                value: f.operand(value),
                queue: f.operand(queue),
            })
        })
    }

    /// The key as an `Object`, or null once it has been cleared.
    #[track_caller]
    pub fn weak_key(&mut self, weak: impl Into<Operand>) -> Variable {
        self.value(|f| Op::Intrinsic(Intrinsic::WeakKey { weak: f.operand(weak) }))
    }

    /// The value as an `any`, or null once it has been cleared.
    #[track_caller]
    pub fn weak_value(&mut self, weak: impl Into<Operand>) -> Variable {
        self.value(|f| Op::Intrinsic(Intrinsic::WeakValue { weak: f.operand(weak) }))
    }

    /// A new `WeakQueue`.
    #[track_caller]
    pub fn weak_queue(&mut self) -> Variable {
        self.value(|_| Op::Intrinsic(Intrinsic::WeakQueue))
    }

    /// Takes a cleared `Weak` from the queue, or gives null.
    #[track_caller]
    pub fn next_cleared(&mut self, queue: impl Into<Operand>) -> Variable {
        self.value(|f| Op::Intrinsic(Intrinsic::NextCleared { queue: f.operand(queue) }))
    }
}

/// Fibers.
impl FunctionBuilder {
    /// A `Fiber` that is to run `function`, which returns an `any` or nothing.
    #[track_caller]
    pub fn fiber(&mut self, function: &str, args: impl IntoIterator<Item = Operand>) -> Variable {
        self.value(|f| Op::Spawn(Runner::Fiber, f.invocation(function, args)))
    }

    /// Runs a fiber until it suspends or returns, and gives that `any`. The `any` `value` is what its
    /// [`suspend`](Self::suspend) gives.
    #[track_caller]
    pub fn resume(&mut self, fiber: impl Into<Operand>, value: impl Into<Operand>) -> Variable {
        self.value(|f| Op::Call(f.switch_fibers(Switch::Resume, [fiber.into(), value.into()])))
    }

    /// As [`resume`](Self::resume), with a handler as for [`try_call`](Self::try_call).
    #[track_caller]
    pub fn try_resume(
        &mut self,
        fiber: impl Into<Operand>,
        value: impl Into<Operand>,
        handler: impl Into<Edge>,
    ) -> Variable {
        let args = [fiber.into(), value.into()];
        self.with_handler(|f| f.switch_fibers(Switch::Resume, args), handler, false)
    }

    /// As [`resume`](Self::resume), with a handler as for [`call_catching_all`](Self::call_catching_all).
    #[track_caller]
    pub fn resume_catching_all(
        &mut self,
        fiber: impl Into<Operand>,
        value: impl Into<Operand>,
        handler: impl Into<Edge>,
    ) -> Variable {
        let args = [fiber.into(), value.into()];
        self.with_handler(|f| f.switch_fibers(Switch::Resume, args), handler, true)
    }

    /// Goes back to the innermost `resume` with the `any` `value`, and gives that of the next.
    #[track_caller]
    pub fn suspend(&mut self, value: impl Into<Operand>) -> Variable {
        self.value(|f| Op::Call(f.switch_fibers(Switch::Suspend, [value.into()])))
    }

    /// Whether a fiber has returned, thrown or trapped.
    #[track_caller]
    pub fn finished(&mut self, fiber: impl Into<Operand>) -> Variable {
        self.value(|f| Op::Intrinsic(Intrinsic::Finished { fiber: f.operand(fiber) }))
    }

    #[track_caller]
    fn switch_fibers(&mut self, switch: Switch, args: impl IntoIterator<Item = Operand>) -> Call {
        Call { callee: Callee::Switch(switch), args: self.operands(args) }
    }
}

/// Backtraces.
impl FunctionBuilder {
    /// A `Backtrace` of the calls that led here.
    #[track_caller]
    pub fn backtrace(&mut self) -> Variable {
        self.value(|_| Op::Intrinsic(Intrinsic::Backtrace))
    }

    /// Why a `Trap` happened, as a string.
    #[track_caller]
    pub fn trap_text(&mut self, trap: impl Into<Operand>) -> Variable {
        self.value(|f| Op::Intrinsic(Intrinsic::TrapText { trap: f.operand(trap) }))
    }

    /// The number of frames, as an `i64`.
    #[track_caller]
    pub fn frame_count(&mut self, backtrace: impl Into<Operand>) -> Variable {
        self.value(|f| Op::Intrinsic(Intrinsic::FrameCount { backtrace: f.operand(backtrace) }))
    }

    /// The name of a frame's function, as a string. The innermost frame is 0.
    #[track_caller]
    pub fn frame_function(
        &mut self,
        backtrace: impl Into<Operand>,
        index: impl Into<Operand>,
    ) -> Variable {
        self.value(|f| {
            Op::Intrinsic(Intrinsic::FrameFunction {
                backtrace: f.operand(backtrace),
                index: f.operand(index),
            })
        })
    }

    /// The file of a frame's position as a string, or null if it has no position.
    #[track_caller]
    pub fn frame_file(
        &mut self,
        backtrace: impl Into<Operand>,
        index: impl Into<Operand>,
    ) -> Variable {
        self.value(|f| {
            Op::Intrinsic(Intrinsic::FrameFile {
                backtrace: f.operand(backtrace),
                index: f.operand(index),
            })
        })
    }

    /// The line of a frame's position, or else that of the IR, as an `i64`.
    #[track_caller]
    pub fn frame_line(
        &mut self,
        backtrace: impl Into<Operand>,
        index: impl Into<Operand>,
    ) -> Variable {
        self.value(|f| {
            Op::Intrinsic(Intrinsic::FrameLine {
                backtrace: f.operand(backtrace),
                index: f.operand(index),
            })
        })
    }
}
