//! Backtraces and caught traps as objects.
//!
//! Both are arrays of words, which hold a [`Trace`]:
//!
//! | Words | Hold |
//! |---|---|
//! | 1 | The number of return addresses |
//! | 1 | A trap's code, or else [`NO_CODE`] |
//! | So many | The return addresses |
//! | The rest | What the host said of a trap of its own |
//!
//! An object holds no lease. So a trace through transient code is resolved before it is stored, and any
//! other however late it is asked about.

#![allow(unsafe_code)]

use std::any::Any;
use std::sync::atomic::Ordering::Release;
use std::sync::atomic::fence;

use super::{Running, Vm};
use crate::abi::{BuiltIn, ClassId, TrapCode};
use crate::heap::{Object, copy_bytes};
use crate::memory::WORD;
use crate::{Calls, Exit};

const NO_CODE: usize = usize::MAX;
const USUAL_DEPTH: usize = 64;

/// What a `Backtrace` or a `Trap` holds.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Only a trap of generated code or of the runtime has one.
    pub code: Option<TrapCode>,
    /// It is empty, or holds what [`Symbols::encode_trap`] gave, with zeros after it.
    pub encoded: Vec<u8>,
    /// These calls lie outside the frames that are encoded.
    pub calls: Calls,
}

/// One frame of a [`Trace`], as a program sees it.
pub struct SourceFrame {
    pub function: String,
    pub file: Option<String>,
    pub line: u32,
}

/// Says what a [`Trace`] means. The thread that asks is running, so nothing here may wait for a pause.
pub trait Symbols {
    /// The text and frames of what an [`Exit::Host`] carries, if that is a trap which a program may
    /// catch.
    fn encode_trap(&self, carried: &(dyn Any + Send)) -> Option<Vec<u8>>;

    /// Encodes all the frames of a trace, in the form that [`Symbols::encode_trap`] gives.
    fn encode(&self, trace: &Trace) -> Vec<u8>;

    fn trap_text(&self, trace: &Trace) -> Vec<u8>;

    fn frame_count(&self, trace: &Trace) -> usize;

    fn frame(&self, trace: &Trace, index: usize) -> Option<SourceFrame>;
}

impl Trace {
    /// `None` unless a program may catch the exit.
    pub(super) fn of_trap(exit: &Exit, vm: &Vm) -> Option<Self> {
        match exit {
            Exit::Trap { code: TrapCode::Interrupted, .. } => None,
            &Exit::Trap { code, .. } => Some(Self { code: Some(code), ..Self::default() }),
            Exit::Host { carried, .. } => {
                let encoded = vm.externs.symbols()?.encode_trap(&**carried)?;
                Some(Self { encoded, ..Self::default() })
            }
            _ => None,
        }
    }

    fn to_bytes(&self) -> Vec<u8> {
        let addresses = &self.calls.return_addresses;
        let head = [addresses.len(), self.code.map_or(NO_CODE, TrapCode::encode)];
        let words = head.iter().chain(addresses);
        let mut bytes = Vec::with_capacity(words.clone().count() * WORD + self.encoded.len());
        words.for_each(|word| bytes.extend(word.to_ne_bytes()));
        bytes.extend(&self.encoded);
        bytes
    }

    /// `None` if the words are not all there.
    fn from_bytes(bytes: &[u8], vm: &Vm) -> Option<Self> {
        let ([count, code], rest) = bytes.as_chunks().0.split_first_chunk()?;
        let (addresses, encoded) = rest.split_at_checked(usize::from_ne_bytes(*count))?;
        let code = usize::from_ne_bytes(*code);
        let calls = vm.calls(addresses.iter().copied().map(usize::from_ne_bytes));
        Some(Self {
            code: (code != NO_CODE).then(|| TrapCode::decode(code)),
            encoded: encoded.as_flattened().to_vec(),
            calls,
        })
    }
}

impl<'t> Running<'t> {
    /// Gives the trace of all the thread's calls.
    pub fn trace(&mut self) -> Trace {
        let (thread, vm, mut trace) = (self.thread, self.vm, Trace::default());
        trace.calls.return_addresses.reserve(USUAL_DEPTH);
        let frames = thread.all_frames(self.local());
        vm.extend_calls(&mut trace.calls, frames.map(|frame| frame.site.return_address));
        trace
    }

    /// `Entry::Backtrace`.
    pub fn take_backtrace(&mut self) -> Result<Object, Exit> {
        let trace = self.trace();
        self.new_trace(BuiltIn::Backtrace, &trace)
    }

    /// Makes the `Trap` that stands in for one that there is no room for.
    pub fn reserve_trap(&mut self) -> Result<(), Exit> {
        let trace = Trace { code: Some(TrapCode::OutOfMemory), ..Trace::default() };
        let trap = self.new_trace(BuiltIn::Trap, &trace)?;
        self.vm.reserved_trap.get_or_init(|| self.vm.roots.add(trap));
        Ok(())
    }

    /// `Entry::TakeTrap`.
    pub fn take_trap(&mut self, first_lock: u64) -> Result<Object, Exit> {
        // What was taken while a fiber was suspended is its resumer's.
        self.release_locks(first_lock.max(self.thread.locks_at_resume().unwrap_or(0)));
        let trace = self.local().caught.take().expect("a trap has led to this handler");
        match (self.new_trace(BuiltIn::Trap, &trace), self.vm.reserved_trap.get()) {
            (Err(Exit::Trap { code: TrapCode::OutOfMemory, .. }), Some(reserved)) => {
                Ok(self.vm.roots.object(reserved))
            }
            (made, _) => made,
        }
    }

    /// `Entry::TrapText`.
    pub fn trap_text(&mut self, trap: Object) -> Result<Object, Exit> {
        let text = self.symbols()?.trap_text(&self.trace_in(trap)?);
        self.new_string(&text)
    }

    /// `Entry::FrameCount`.
    pub fn frame_count(&mut self, backtrace: Object) -> Result<u64, Exit> {
        Ok(self.symbols()?.frame_count(&self.trace_in(backtrace)?) as u64)
    }

    /// `Entry::FrameFunction`.
    pub fn frame_function(&mut self, backtrace: Object, index: i64) -> Result<Object, Exit> {
        let name = self.frame(backtrace, index)?.function;
        self.new_string(name.as_bytes())
    }

    /// `Entry::FrameFile`.
    pub fn frame_file(&mut self, backtrace: Object, index: i64) -> Result<Option<Object>, Exit> {
        self.frame(backtrace, index)?.file.map(|file| self.new_string(file.as_bytes())).transpose()
    }

    /// `Entry::FrameLine`.
    pub fn frame_line(&mut self, backtrace: Object, index: i64) -> Result<u64, Exit> {
        Ok(self.frame(backtrace, index)?.line.into())
    }

    /// It is a fault if the object is neither a `Backtrace` nor a `Trap`.
    pub fn trace_in(&self, object: Object) -> Result<Trace, Exit> {
        let class = self.vm.heap.classes.built_in(object.class());
        let trace = matches!(class, Some(BuiltIn::Backtrace | BuiltIn::Trap)).then(|| {
            let mut bytes = vec![0; object.length() * WORD];
            // SAFETY: both classes are arrays of words, and no pause falls here.
            unsafe { copy_bytes(object.elements_start() as _, bytes.as_mut_ptr(), bytes.len()) };
            Trace::from_bytes(&bytes, self.vm)
        });
        trace.flatten().ok_or_else(|| Exit::fault("the object holds no backtrace"))
    }

    fn frame(&self, backtrace: Object, index: i64) -> Result<SourceFrame, Exit> {
        // A negative index becomes one that is too large.
        let frame = self.symbols()?.frame(&self.trace_in(backtrace)?, index as usize);
        frame.ok_or_else(|| Exit::trap(TrapCode::IndexOutOfBounds))
    }

    fn symbols(&self) -> Result<&'t dyn Symbols, Exit> {
        self.vm.externs.symbols().ok_or_else(|| Exit::fault("the program has no symbols"))
    }

    fn new_trace(&mut self, class: BuiltIn, trace: &Trace) -> Result<Object, Exit> {
        let bytes = if trace.calls.leases.iter().any(|code| code.is_transient) {
            let encoded = self.symbols()?.encode(trace);
            Trace { code: trace.code, encoded, calls: Calls::default() }.to_bytes()
        } else {
            trace.to_bytes()
        };
        self.new_array(self.vm.image.class(class), WORD, &bytes)
    }

    fn new_string(&mut self, bytes: &[u8]) -> Result<Object, Exit> {
        self.new_array(self.vm.image.immortals.byte_array, 1, bytes)
    }

    fn new_array(&mut self, class: ClassId, element: usize, bytes: &[u8]) -> Result<Object, Exit> {
        let array = self.allocate(class, bytes.len().div_ceil(element) as i64, None)?;
        // SAFETY: it was just made with room for them, and no pause has fallen since.
        unsafe { copy_bytes(bytes.as_ptr(), array.elements_start() as _, bytes.len()) };
        // A thread that gets the array through a race must see its elements.
        fence(Release);
        Ok(array)
    }
}
