//! The calls that generated code makes into the runtime.

use serde::{Deserialize, Serialize};

/// A runtime function: `extern "C" fn(*const ThreadContext, usize, ...)` with [`Entry::arity`] words
/// after the context, and no return value. A result goes in `ThreadContext::result`.
///
/// Generated code calls it through a stub that has a frame of its own, and that first stores its
/// frame pointer in `ThreadContext::exit_frame`. The stub's return address is a `CallSite`.
/// References among the arguments are not in that site's stack map unless they are live afterwards,
/// so an entry that collects keeps the ones that it needs itself.
///
/// An entry that traps does not return: it resumes at the innermost `CallSite::catches_traps` within
/// the innermost call from the host, or else ends that call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Entry {
    /// `(class, length, site)`: gives a zeroed object with its header and length. The length is
    /// signed, and 0 for an instance. Traps on a negative length, and when out of memory.
    Allocate,
    /// `(class, length, count, site)`: as `Allocate`, for a primitive array whose first `count` elements
    /// need no zeroes. The count is signed, and may exceed the length.
    AllocateUnzeroed,
    /// `(class)`: as `Allocate`, for an instance under the promise Immortal.
    AllocateImmortal,
    /// `(bytes, site)`: gives that much zeroed young memory for a folded group, with no headers.
    Reserve,
    /// `(target)`: adds a tenured object to the remembered set, unless a racing thread just did.
    Remember,
    /// `(target, slot, value)`: the whole barrier, out of line. Any target but null, any value.
    Barrier,
    /// `(target, from, count)`: the barrier for a range of a tenured reference array.
    RememberRange,
    /// `(source, from, target, to, count)`: moves references as whole words, with no barrier and no
    /// checks. The ranges may overlap.
    CopyReferences,
    /// As `CopyReferences`, but stops before the first element that the target's class does not
    /// accept. Gives the number of elements that it copied.
    CopyReferencesChecked,
    /// `(from, to, bytes)`: moves primitive elements between two addresses, which may overlap.
    CopyBytes,
    /// `()`: traps if the stack has overflowed, and otherwise takes part in the pending pause.
    Poll,
    /// `(code)`: traps with [`TrapCode::decode`] of the code.
    Trap,
    /// `(exception)`: resumes at the innermost `CallSite::handler`, or ends the call from the host.
    Throw,
    /// `(words, count)`: writes `count` pairs of a [`PrintKind`] and a value, as one piece.
    Print,
    /// As `Print`, to the stream for errors.
    PrintError,
    /// `(status)`: ends every thread, with the exit status in the low 32 bits.
    Exit,
    /// `(query)`: gives the answer to that [`Query`].
    Query,
    /// `(object)`: gives the identity hash of a heap or stack object, in the low 32 bits.
    Hash,
    /// `()`: gives monotonic nanoseconds.
    Clock,
    /// `()`: gives the number of words on the command line.
    ArgumentCount,
    /// `(word, byte)`: gives that byte of the command line, or -1 if there is none.
    Argument,
    /// `()`: `gc minor`.
    CollectMinor,
    /// `()`: `gc full`.
    CollectFull,
    /// `(count)`: `gc mark`. The count is signed.
    Mark,
    /// `()`: `gc finish`.
    FinishMarking,
    /// `(adapter, words)`: starts a thread on that `Image::adapters` entry with those arguments,
    /// and gives its `Thread` object.
    Spawn,
    /// `(thread)`: waits until that thread has ended.
    Join,
    /// `(object)`: takes the lock of a heap object.
    Lock,
    /// `(object)`: releases the lock of a heap object, or traps.
    Unlock,
    /// `(object)`: gives 1 if this thread holds the object's lock, and otherwise 0.
    HoldsLock,
    /// `(object)`: lets go of a lock that the thread holds until it is notified, or traps.
    Wait,
    /// `(object, nanoseconds)`: as `Wait`, for at most that long. The time is signed.
    WaitFor,
    /// `(object)`: ends the longest wait on an object whose lock the thread holds, or traps.
    Notify,
    /// As `Notify`, for every wait.
    NotifyAll,
    /// `()`: offers the processor to other threads.
    Yield,
    /// `(index, words)`: calls the host with the arguments in `words`, and gives what it returns,
    /// or throws what it throws. `Image::externs` says which of the words are references.
    CallHost,
    /// `(integer)`: gives a new [`BuiltIn::Integer`](super::BuiltIn::Integer).
    BoxInteger,
    /// `(key, value, queue)`: gives a new `Weak`. The value is an `any`, and the queue may be null.
    NewWeak,
    /// `()`: gives a new `WeakQueue`.
    NewWeakQueue,
    /// `(queue)`: takes a cleared `Weak` from the queue and gives it, or gives null.
    NextCleared,
    /// As `Spawn`, but gives a `Fiber` that has not started.
    NewFiber,
    /// `(number)`: at a handler that a trap has led to, releases the locks from that value of
    /// `ThreadContext::locks_taken` on, and gives the `Trap`. It does not run out of memory.
    TakeTrap,
    /// `()`: gives a `Backtrace` of the thread's calls, through those of the host.
    Backtrace,
    /// `(trap)`: gives a new byte array that says why it trapped.
    TrapText,
    /// `(backtrace)`: gives the number of its frames, with those of inlined calls.
    FrameCount,
    /// `(backtrace, index)`: gives the name of that frame's function as a new byte array, or traps.
    FrameFunction,
    /// As `FrameFunction`, for the file of the frame's position. It gives null if there is none.
    FrameFile,
    /// `(backtrace, index)`: gives the line of that frame's position, or else of the IR, or traps.
    FrameLine,
    /// `(function, block)`: tells the [compiler](crate::Compiler::grew_hot), and gives its answer
    /// or 0.
    Hot,
    /// `(target, slot, value)`: after a store and what is left of its barrier, faults unless the
    /// barrier rule holds, the target is alive, and the value lives at least as long as the target.
    CheckStore,
    /// `(target, from, count)`: `CheckStore` for each element of a range.
    CheckRange,
    /// `(address)`: before a frame slot is used for a new object, faults if a live reference of
    /// this thread still leads to it. Its call site has a stack map, but nothing moves.
    CheckStackSlot,
    /// `(claim)`: generated code found this [`Claim`] false. Faults.
    BrokenClaim,
}

impl Entry {
    /// Every entry, each at the index `entry as usize`.
    pub const ALL: [Self; 53] = [
        Self::Allocate,
        Self::AllocateUnzeroed,
        Self::AllocateImmortal,
        Self::Reserve,
        Self::Remember,
        Self::Barrier,
        Self::RememberRange,
        Self::CopyReferences,
        Self::CopyReferencesChecked,
        Self::CopyBytes,
        Self::Poll,
        Self::Trap,
        Self::Throw,
        Self::Print,
        Self::PrintError,
        Self::Exit,
        Self::Query,
        Self::Hash,
        Self::Clock,
        Self::ArgumentCount,
        Self::Argument,
        Self::CollectMinor,
        Self::CollectFull,
        Self::Mark,
        Self::FinishMarking,
        Self::Spawn,
        Self::Join,
        Self::Lock,
        Self::Unlock,
        Self::HoldsLock,
        Self::Wait,
        Self::WaitFor,
        Self::Notify,
        Self::NotifyAll,
        Self::Yield,
        Self::CallHost,
        Self::BoxInteger,
        Self::NewWeak,
        Self::NewWeakQueue,
        Self::NextCleared,
        Self::NewFiber,
        Self::TakeTrap,
        Self::Backtrace,
        Self::TrapText,
        Self::FrameCount,
        Self::FrameFunction,
        Self::FrameFile,
        Self::FrameLine,
        Self::Hot,
        Self::CheckStore,
        Self::CheckRange,
        Self::CheckStackSlot,
        Self::BrokenClaim,
    ];

    /// How many words follow the context.
    pub const fn arity(self) -> usize {
        use Entry::*;
        match self {
            Poll | Clock | ArgumentCount | CollectMinor | CollectFull | FinishMarking | Yield
            | NewWeakQueue | Backtrace => 0,
            Remember | Trap | Throw | Hash | Mark | Join | Lock | Unlock | CheckStackSlot
            | BrokenClaim | Exit | Query | HoldsLock | Wait | Notify | NotifyAll
            | AllocateImmortal | BoxInteger | NextCleared | TakeTrap | TrapText | FrameCount => 1,
            Reserve | Argument | Print | PrintError | Spawn | NewFiber | CallHost | WaitFor
            | Hot | FrameFunction | FrameFile | FrameLine => 2,
            Allocate | Barrier | RememberRange | CopyBytes | CheckStore | CheckRange | NewWeak => 3,
            AllocateUnzeroed => 4,
            CopyReferences | CopyReferencesChecked => 5,
        }
    }

    /// Whether the call, and each that leads to it, needs a stack map. Where a lone thread can block
    /// for long, an inspector may read its frames, though nothing moves.
    pub const fn needs_stack_maps(self, threaded: bool) -> bool {
        self.can_collect(threaded)
            || matches!(self, Self::Print | Self::PrintError | Self::Wait | Self::WaitFor)
    }

    /// Whether a pause can fall inside the call. `threaded` says whether the program can spawn.
    pub const fn can_collect(self, threaded: bool) -> bool {
        use Entry::*;
        match self {
            Allocate | AllocateUnzeroed | AllocateImmortal | Reserve | Poll | CollectMinor
            | CollectFull | Mark | FinishMarking | Spawn | Join | CallHost | BoxInteger
            | NewWeak | NewWeakQueue | TakeTrap | Backtrace | TrapText | FrameFunction
            | FrameFile | NewFiber => true,
            // These can block, and a blocked thread must not hold up the others.
            Print | PrintError | Query | Lock | Wait | WaitFor | Yield => threaded,
            Remember
            | Barrier
            | RememberRange
            | CopyReferences
            | CopyReferencesChecked
            | CopyBytes
            | Trap
            | Exit
            | Throw
            | Hash
            | Clock
            | ArgumentCount
            | Argument
            | Unlock
            | HoldsLock
            | Notify
            | NotifyAll
            | NextCleared
            | FrameCount
            | FrameLine
            | Hot
            | CheckStore
            | CheckRange
            | CheckStackSlot
            | BrokenClaim => false,
        }
    }
}

/// Why a run trapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TrapCode {
    NullReference,
    IndexOutOfBounds,
    NegativeArrayLength,
    DivisionByZero,
    BadCast,
    BadArrayStore,
    AssertionFailed,
    UnlockWithoutLock,
    LockNotHeld,
    StackOverflow,
    OutOfMemory,
    /// The embedder stopped the call. Generated code neither raises nor catches it.
    Interrupted,
    BadResume,
    BadSuspend,
    /// A `trap` instruction, with the compiler's number for its text.
    Explicit(u32),
}

impl TrapCode {
    const BUILT_IN: [Self; 14] = [
        Self::NullReference,
        Self::IndexOutOfBounds,
        Self::NegativeArrayLength,
        Self::DivisionByZero,
        Self::BadCast,
        Self::BadArrayStore,
        Self::AssertionFailed,
        Self::UnlockWithoutLock,
        Self::LockNotHeld,
        Self::StackOverflow,
        Self::OutOfMemory,
        Self::Interrupted,
        Self::BadResume,
        Self::BadSuspend,
    ];

    /// The argument of [`Entry::Trap`].
    pub fn encode(self) -> usize {
        match self {
            Self::Explicit(text) => Self::BUILT_IN.len() + text as usize,
            code => Self::BUILT_IN.iter().take_while(|&&c| c != code).count(),
        }
    }

    /// The inverse of [`TrapCode::encode`].
    pub fn decode(word: usize) -> Self {
        match Self::BUILT_IN.get(word) {
            Some(&code) => code,
            None => Self::Explicit((word - Self::BUILT_IN.len()) as u32),
        }
    }
}

/// What a program can ask about its surroundings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// Nanoseconds since 1970.
    WallClock,
    /// The bytes that objects and allocation buffers take, dead or alive.
    HeapUsed,
    /// The bytes that the heap has room for before it next grows.
    HeapSize,
    HeapLimit,
    Processors,
    /// A number that no other living thread has.
    ThreadId,
}

impl Query {
    /// Every query, each at the index `query as usize`.
    pub const ALL: [Self; 6] = [
        Self::WallClock,
        Self::HeapUsed,
        Self::HeapSize,
        Self::HeapLimit,
        Self::Processors,
        Self::ThreadId,
    ];
}

/// How [`Entry::Print`] shows the word that follows.
#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrintKind {
    /// Signed, and extended to 64 bits.
    Integer,
    /// 0 or 1.
    Bool,
    /// The low 32 bits.
    F32,
    F64,
    /// A byte array on the heap or on the stack, or null.
    Bytes,
    /// A newline; the word is ignored.
    Newline,
}

/// What a pass took for true, and generated code tests when it checks claims.
#[repr(usize)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Claim {
    TargetNotNull,
    ValueNotNull,
    TargetInHeap,
    IndexInBounds,
    ClassMatches,
    /// No result, exception or tail call's argument is an object of the frame that is ending.
    StaysInFrame,
    /// A dereferenced object is not a stack object that has died.
    TargetAlive,
    /// A stack array of variable length fits its slot.
    FitsSlot,
    /// An integer that is packed with no test fits a word.
    IntegerIsNarrow,
    /// An object of a type with no open subtype has a class of that type's own module.
    TypeIsSealed,
}
