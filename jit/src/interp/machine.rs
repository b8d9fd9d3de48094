//! The state of a run, and what each instruction does to it.

use std::io::{self, Write};
use std::rc::Rc;
use std::time::{Duration, Instant, UNIX_EPOCH};

use cranelift_entity::{PrimaryMap, SecondaryMap};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use unbar_runtime::Blocking;

use super::heap::{Heap, ObjectId};
use super::memory::dereference;
use super::scheduler::{Scheduler, Thread, ThreadId, Wait};
use super::stack::{Stack, Template};
use super::{Limits, NULL, Word, numeric, weak};
use crate::ir::{
    ClassId, FuncId, Inst, Intrinsic, Module, Op, PrintStyle, Query, Runner, SelectorId, StaticId,
    Type, Value,
};
use crate::system::System;
use crate::{Error, Grants, Trap, TrapKind};

/// A program may have this many threads besides its first, as in native code.
const MAX_THREADS: usize = 10_000;

/// What an instruction gives when it has no result.
pub const NOTHING: Word = 0;

/// The cell of a `Thread` object that holds its [`ThreadId`].
const THREAD_ID_CELL: usize = 0;

/// What a thread does after a step.
pub enum Flow {
    Continue,
    Block(Wait),
    /// Its first call has returned this.
    End(Word),
}

/// Why the whole run ends early. A trap gets its backtrace from the thread that met it.
pub enum Halt {
    Trap(TrapKind),
    Status(i32),
    Error(Box<Error>),
}

impl From<TrapKind> for Halt {
    fn from(kind: TrapKind) -> Self {
        Self::Trap(kind)
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(Box::new(error))
    }
}

pub type Templates<'m> = PrimaryMap<FuncId, Template<'m>>;

pub struct Machine<'m> {
    pub module: &'m Module,
    pub templates: &'m Templates<'m>,
    pub heap: Heap<'m>,
    pub statics: SecondaryMap<StaticId, Word>,
    pub scheduler: Scheduler<'m>,
    /// The dispatches so far, which spare a walk up the classes.
    pub methods: FxHashMap<(ClassId, SelectorId), FuncId>,
    /// Each fiber that is alive and has not finished has a clone.
    pub unfinished: Rc<()>,
    /// The types that `type_number` has met. Each one's index is its number.
    numbered_types: IndexSet<Type>,
    /// The command line.
    words: &'m [&'m str],
    pub out: &'m mut dyn Write,
    pub limits: Limits,
    pub system: System,
    started: Instant,
}

impl<'m> Machine<'m> {
    pub fn new(
        module: &'m Module,
        templates: &'m Templates<'m>,
        words: &'m [&'m str],
        out: &'m mut dyn Write,
        (limits, grants): (Limits, Grants),
    ) -> Self {
        Self {
            module,
            templates,
            heap: Heap::new(module, limits.heap),
            statics: SecondaryMap::new(),
            scheduler: Scheduler::default(),
            methods: FxHashMap::default(),
            unfinished: Rc::default(),
            words,
            out,
            limits,
            system: System::new(grants),
            numbered_types: IndexSet::new(),
            started: Instant::now(),
        }
    }

    pub fn run(mut self, main: FuncId, args: &[Word]) -> Result<i32, Error> {
        let main_thread = self.start(main, args);
        let gives_status = self.module.functions[main].signature.result.is_some();
        let mut status = 0;
        while let Some((mut thread, steps)) = self.scheduler.next_turn() {
            match self.take_turn(&mut thread, steps) {
                Ok(Flow::Continue) => self.scheduler.requeue(thread),
                Ok(Flow::Block(wait)) => self.scheduler.block(thread, wait),
                Ok(Flow::End(result)) => {
                    if gives_status && thread.id == main_thread {
                        status = result as i32;
                    }
                    self.scheduler.end(thread.id);
                }
                Err(Halt::Trap(kind)) => {
                    let sites = thread.stack.backtrace().flat_map(|at| self.module.frames(at));
                    let frames = sites.map(|site| crate::Location::of(self.module, site));
                    return Err(Trap::new(kind, frames).into());
                }
                Err(Halt::Status(status)) => return Ok(status),
                Err(Halt::Error(error)) => return Err(*error),
            }
        }
        if self.scheduler.alive() == 0 { Ok(status) } else { Err(Error::Deadlock) }
    }

    fn take_turn(&mut self, thread: &mut Thread<'m>, steps: u32) -> Result<Flow, Halt> {
        for _ in 0..steps {
            let step = match thread.stack.inst() {
                Some(inst) => self.execute(thread, inst),
                None => self.terminate(&mut thread.stack, thread.id).map_err(Halt::Trap),
            };
            match step {
                Ok(Flow::Continue) => {}
                Err(Halt::Trap(kind)) => self.catch(thread, kind)?,
                _ => return step,
            }
        }
        Ok(Flow::Continue)
    }

    fn execute(&mut self, thread: &mut Thread<'m>, inst: &'m Inst) -> Result<Flow, Halt> {
        let stack = &mut thread.stack;
        let result_type = || stack.ty(inst.result.expect("only a call's result is dropped"));
        let result = match inst.op {
            Op::Copy(value) => stack.get(value),
            Op::Unary(op, x) => numeric::unary(op, stack.ty(x), stack.get(x)),
            Op::Binary(op, x, y) => numeric::binary(op, stack.ty(x), stack.get(x), stack.get(y))?,
            Op::Compare(op, x, y) => {
                numeric::compare(op, stack.ty(x), stack.get(x), stack.get(y)).into()
            }
            Op::CompareAny(op, x, y) => self.compare_any(op, stack.get(x), stack.get(y)).into(),
            Op::Overflows(op, x, y) => {
                numeric::overflows(op, stack.ty(x), stack.get(x), stack.get(y)).into()
            }
            Op::Fma(operands) => numeric::fma(result_type(), operands.map(|it| stack.get(it))),
            Op::Select { condition, yes, no } => {
                stack.get(if stack.get(condition) != 0 { yes } else { no })
            }
            Op::Convert(conversion, x) => {
                numeric::convert(conversion, stack.get(x), stack.ty(x), result_type())
            }
            Op::New { length, .. } => {
                self.allocate(stack, result_type(), length.map(|n| stack.get(n)))?.word()
            }
            // Threads take turns, so every access is atomic.
            Op::Load { place, .. } => self.load(stack, place)?,
            Op::Store { place, value, .. } => self.store(stack, place, value).map(nothing)?,
            Op::Cas { place, expected, new } => self.cas(stack, place, expected, new)?.into(),
            Op::ArrayCopy { source, from, target, to, count } => {
                self.copy(stack, (source, from), (target, to), count).map(nothing)?
            }
            Op::Is(value, ty) => {
                let reference = stack.get(value);
                (reference != NULL && self.fits(reference, ty)).into()
            }
            Op::Cast { value, .. } if self.fits(stack.get(value), result_type()) => {
                stack.get(value)
            }
            Op::Cast { .. } => return Err(TrapKind::BadCast.into()),
            Op::Pack { value, .. } => self.pack(stack, value)?.word(),
            Op::Holds(value, ty) => self.unpack(stack.get(value), ty).is_some().into(),
            Op::Unpack { value, .. } => {
                self.unpack(stack.get(value), result_type()).ok_or(TrapKind::BadCast)?
            }
            Op::CallLeaf { .. } => unreachable!("a module with an `extern` is refused"),
            Op::Call(ref call) => {
                // The callee's `ret` completes this instruction.
                self.call(stack, thread.id, call)?;
                return Ok(Flow::Continue);
            }
            Op::Spawn { runner: Runner::Thread, function, ref args } => {
                self.spawn(stack, function, args)?.word()
            }
            Op::Spawn { runner: Runner::Fiber, function, ref args } => {
                self.new_fiber(stack, function, args)?.word()
            }
            Op::Print { ref values, style } => self.print(stack, values, style).map(nothing)?,
            Op::Query(query) => self.answer(query, thread.id),
            Op::Intrinsic(intrinsic) => {
                let (result, flow) = self.intrinsic(intrinsic, stack, thread.id)?;
                stack.complete(inst, result);
                return Ok(flow);
            }
            Op::Poll | Op::Remember(_) | Op::RememberRange { .. } => NOTHING,
        };
        stack.complete(inst, result);
        Ok(Flow::Continue)
    }

    fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        stack: &Stack,
        thread: ThreadId,
    ) -> Result<(Word, Flow), Halt> {
        use Intrinsic::*;
        let present = |object| dereference(stack, object);
        let blocks =
            |wait: Option<self::Wait>| Ok((NOTHING, wait.map_or(Flow::Continue, Flow::Block)));
        let scheduler = &mut self.scheduler;
        let result = match intrinsic {
            Len { array } => self.heap.get(present(array)?).cells.len() as Word,
            NonNull { object } => present(object).map(nothing)?,
            Hash { object } => identity_hash(present(object)?),
            TypeNumber { object } => {
                self.numbered_types.insert_full(self.heap.get(present(object)?).ty).0 as Word
            }
            Join { thread: handle } => {
                let id = self.heap.get(present(handle)?).cells.get(THREAD_ID_CELL);
                return blocks(scheduler.join(ThreadId(id)));
            }
            Lock { object } => return blocks(scheduler.lock(present(object)?, thread)),
            Unlock { object } => scheduler.unlock(present(object)?, thread).map(nothing)?,
            HoldsLock { object } => scheduler.holds(present(object)?, thread).into(),
            Wait { object } => {
                return blocks(Some(scheduler.wait(present(object)?, thread, None)?));
            }
            WaitFor { object, nanoseconds } => {
                let limit = Duration::from_nanos(stack.get(nanoseconds).max(0) as u64);
                return blocks(Some(scheduler.wait(present(object)?, thread, Some(limit))?));
            }
            Notify { object } => scheduler.notify(present(object)?, thread, 1).map(nothing)?,
            NotifyAll { object } => {
                scheduler.notify(present(object)?, thread, usize::MAX).map(nothing)?
            }
            Yield => return blocks(Some(self::Wait::Turn)),
            Weak { key, value, queue } => self.new_weak(stack, [key, value, queue])?.word(),
            WeakKey { weak } => self.heap.get(present(weak)?).cells.get(weak::KEY),
            WeakValue { weak } => self.heap.get(present(weak)?).cells.get(weak::VALUE),
            WeakQueue => self.allocate(stack, Type::WEAK_QUEUE, None)?.word(),
            NextCleared { queue } => self.heap.next_cleared(present(queue)?),
            Finished { fiber } => self.heap.fibers[&present(fiber)?].is_finished().into(),
            Backtrace => self.take_backtrace(stack)?.word(),
            TrapText { trap } => self.trap_text(stack, present(trap)?)?.word(),
            FrameCount { backtrace } => self.frame_count(present(backtrace)?),
            FrameFunction { backtrace, index } => {
                let function = self.frame(stack, backtrace, index)?.function;
                self.new_string(stack, &self.module.functions[function].name)?
            }
            FrameFile { backtrace, index } => {
                match &self.frame(stack, backtrace, index)?.position {
                    Some(position) => self.new_string(stack, &position.file)?,
                    None => NULL,
                }
            }
            FrameLine { backtrace, index } => {
                let site = self.frame(stack, backtrace, index)?;
                site.position.as_ref().map_or(site.line, |position| position.line).into()
            }
            Quit { status } => return Err(Halt::Status(stack.get(status) as i32)),
            ArgumentCount => self.words.len() as Word,
            Argument { word, byte } => {
                let [word, byte] = [word, byte].map(|index| stack.get(index) as usize);
                self.words
                    .get(word)
                    .and_then(|it| it.as_bytes().get(byte))
                    .map_or(-1, |&it| it.into())
            }
            Clock => self.started.elapsed().as_nanos() as Word,
            Assert { condition } if stack.get(condition) == 0 => {
                return Err(TrapKind::AssertionFailed.into());
            }
            Assert { .. } | Blackhole { .. } => NOTHING,
            // Every store is seen at once.
            Fence { .. } => NOTHING,
            // Only a `Weak` can tell that a collection took place.
            GcMinor | GcFull | GcFinish if !self.heap.uncleared.is_empty() => {
                self.collect(stack);
                NOTHING
            }
            GcMinor | GcFull | GcMark { .. } | GcFinish => NOTHING,
        };
        Ok((result, Flow::Continue))
    }

    fn start(&mut self, function: FuncId, args: &[Word]) -> ThreadId {
        self.scheduler.start(Stack::new(&self.templates[function], args, self.limits.stack))
    }

    fn spawn(&mut self, stack: &Stack, function: FuncId, args: &[Value]) -> Result<ObjectId, Halt> {
        if self.scheduler.alive() > MAX_THREADS {
            let why = format!(
                "cannot start a thread: a program may have at most {MAX_THREADS} threads at a time"
            );
            return Err(Error::System(why).into());
        }
        let handle = self.allocate(stack, Type::THREAD, None)?;
        let id = self.start(function, &stack.get_all(args));
        self.heap.get_mut(handle).cells.set(THREAD_ID_CELL, id.0);
        Ok(handle)
    }

    fn print(&mut self, stack: &Stack, values: &[Value], style: PrintStyle) -> Result<(), Error> {
        let mut text = Vec::new();
        for &value in values {
            let (word, ty) = (stack.get(value), stack.ty(value));
            if !ty.is_reference() {
                text.extend_from_slice(numeric::show(word, ty).as_bytes());
            } else if let Some(string) = ObjectId::of(word) {
                let bytes = &self.heap.get(string).cells;
                text.extend((0..bytes.len()).map(|index| bytes.get(index) as u8));
            } else {
                text.extend_from_slice(b"null");
            }
        }
        text.extend((style == PrintStyle::Line).then_some(b'\n'));
        let written = match style {
            PrintStyle::Error => {
                self.out.flush().and_then(|()| Blocking::new(io::stderr().lock()).write_all(&text))
            }
            _ => self.out.write_all(&text),
        };
        written.map_err(Error::Output)
    }

    fn answer(&self, query: Query, thread: ThreadId) -> Word {
        match query {
            Query::WallClock => UNIX_EPOCH.elapsed().map_or(0, |time| time.as_nanos() as Word),
            Query::HeapUsed => self.heap.used() as Word,
            Query::HeapSize | Query::HeapLimit => self.heap.limit().max(self.heap.used()) as Word,
            Query::Processors => 1,
            Query::ThreadId => thread.0,
        }
    }
}

fn nothing<T>(_: T) -> Word {
    NOTHING
}

/// Spreads the object's number over 32 bits, so that hash tables work well.
fn identity_hash(object: ObjectId) -> Word {
    (object.word() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) as Word >> 32
}
