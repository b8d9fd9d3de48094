//! What memory is for.

#![allow(unsafe_code)]

use std::fmt;

/// What memory is for. It prints, and is serialised, as its name in a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "&'static str", try_from = "String"))]
#[repr(u8)]
#[non_exhaustive]
pub enum Category {
    /// The spaces that objects live in.
    Heap,
    /// Layouts, and the tables for dispatch and class tests.
    Class,
    /// Stacks, and each thread's state.
    Thread,
    /// Machine code.
    Code,
    /// Mark bits, cards, remembered sets and work lists.
    Gc,
    /// The passes and Cranelift, and the optimised IR.
    Compiler,
    /// Stack maps and counters.
    CompilerRuntime,
    /// The tables that find functions and types by name.
    Symbol,
    /// Source text, and the IR that was read from it.
    Module,
    /// Held locks, and the threads that wait for them.
    Synchronization,
    /// Statistics and samples of allocation, and inspections of the heap.
    Tracing,
    /// The event log.
    Logging,
    /// The command line.
    Arguments,
    /// The rest of Unbar.
    Internal,
    /// What C code allocates, under the preload library.
    Other,
    /// Block headers, call sites and reports.
    NativeMemoryTracking,
    /// What Rust code allocates outside any scope, such as an embedder's own data.
    Unknown,
    /// What the C library's allocator holds beside the live blocks: freed memory, and its headers.
    Allocator,
}

const NAMED: [(Category, &str); 18] = [
    (Category::Heap, "Heap"),
    (Category::Class, "Class"),
    (Category::Thread, "Thread"),
    (Category::Code, "Code"),
    (Category::Gc, "GC"),
    (Category::Compiler, "Compiler"),
    (Category::CompilerRuntime, "Compiler Runtime"),
    (Category::Symbol, "Symbol"),
    (Category::Module, "Module"),
    (Category::Synchronization, "Synchronization"),
    (Category::Tracing, "Tracing"),
    (Category::Logging, "Logging"),
    (Category::Arguments, "Arguments"),
    (Category::Internal, "Internal"),
    (Category::Other, "Other"),
    (Category::NativeMemoryTracking, "Native Memory Tracking"),
    (Category::Unknown, "Unknown"),
    (Category::Allocator, "Allocator"),
];

pub const COUNT: usize = NAMED.len();

impl Category {
    /// Every category, in the order of a report.
    pub fn all() -> impl Iterator<Item = Self> {
        NAMED.into_iter().map(|(category, _)| category)
    }

    /// Its name in a report.
    pub fn name(self) -> &'static str {
        NAMED[self as usize].1
    }

    #[inline]
    pub(crate) fn from_number(number: u64) -> Option<Self> {
        // SAFETY: the variants are numbered from 0, and `Allocator` is the last.
        (number <= Self::Allocator as u64).then(|| unsafe { std::mem::transmute(number as u8) })
    }
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl From<Category> for &'static str {
    fn from(category: Category) -> Self {
        category.name()
    }
}

impl TryFrom<String> for Category {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let found = Self::all().find(|category| category.name() == name);
        found.ok_or_else(|| format!("there is no category `{name}`"))
    }
}

#[test]
fn the_names_are_listed_by_number() {
    assert!(Category::all().eq((0..1000).filter_map(Category::from_number)));
}
