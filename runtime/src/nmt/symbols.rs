//! From return addresses to the names of functions.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};

use rustc_hash::FxHashMap;

use super::Frame;
use super::sites::CallStack;

/// Sites that agree in so many frames are one site in a report.
const FRAMES_SHOWN: usize = 4;

/// How the names begin of the functions that allocate on someone else's behalf.
const PLUMBING: [&str; 12] = [
    "alloc::",
    "core::",
    "std::",
    "hashbrown::",
    "indexmap::",
    "smallvec::",
    "backtrace::",
    "unbar_ledger::",
    "unbar_preload::",
    "unbar_runtime::nmt::",
    "unbar_runtime::mapping::",
    "__rust",
];

/// Parts of the paths of those functions' files. They are needed where line tables give a function
/// only its last name.
const PLUMBING_FILES: [&str; 13] = [
    "/library/alloc/",
    "/library/core/",
    "/library/std/",
    "/hashbrown-",
    "/indexmap-",
    "/smallvec-",
    "/backtrace-",
    "/unbar-ledger-",
    "runtime/ledger/",
    "runtime/preload/",
    "/src/nmt/",
    "runtime/src/mapping.rs",
    "src/memory/allocator.rs",
];

/// The preload library's entry points.
const MALLOC_FAMILY: [&str; 9] = [
    "malloc",
    "calloc",
    "realloc",
    "reallocarray",
    "memalign",
    "posix_memalign",
    "aligned_alloc",
    "valloc",
    "pvalloc",
];

/// Remembers the frames at each address: more than one, where calls were inlined.
#[derive(Default)]
pub struct Symbolizer(FxHashMap<usize, Vec<Frame>>);

impl Symbolizer {
    /// The innermost frames that say who wanted the memory.
    pub fn frames(&mut self, stack: &CallStack) -> Vec<Frame> {
        let at = |address| self.0.entry(address).or_insert_with(|| resolve(address)).clone();
        stack.addresses().flat_map(at).take(FRAMES_SHOWN).collect()
    }
}

impl Drop for Symbolizer {
    /// The parsed debug information can be larger than all that is being reported.
    fn drop(&mut self) {
        backtrace::clear_symbol_cache();
    }
}

fn resolve(address: usize) -> Vec<Frame> {
    let mut frames = Vec::new();
    backtrace::resolve(address as *mut c_void, |symbol| {
        frames.extend(symbol.name().map(|name| Frame {
            function: without_type_arguments(&format!("{name:#}")).into(),
            file: symbol.filename().map(|path| path.display().to_string()),
            line: symbol.lineno(),
        }));
    });
    if frames.is_empty() {
        frames.push(Frame { function: unnamed(address), file: None, line: None });
    }
    let is_plumbing_file = |file: &String| PLUMBING_FILES.iter().any(|part| file.contains(part));
    frames
        .retain(|frame| !is_plumbing(&frame.function) && !frame.file.iter().any(is_plumbing_file));
    frames
}

/// A last name from the line tables has all its type arguments spelt out, which can take many
/// lines.
fn without_type_arguments(function: &str) -> &str {
    let last_name = function.split('<').next();
    last_name.filter(|name| !name.is_empty() && !name.contains("::")).unwrap_or(function)
}

fn is_plumbing(function: &str) -> bool {
    let is_in_plumbing = |path: &str| PLUMBING.iter().any(|start| path.starts_with(start));
    // Such as `<T as alloc::string::ToString>::to_string`, where the type has no crate.
    let path = function.trim_start_matches('<');
    let blanket = path.split_once(" as ").filter(|(ty, _)| !ty.contains("::"));
    is_in_plumbing(blanket.map_or(path, |(_, implemented)| implemented))
        || MALLOC_FAMILY.contains(&function)
}

/// A file and an offset, which unlike the address are the same in every run.
fn unnamed(address: usize) -> String {
    // SAFETY: zeros are a valid `Dl_info`, and on success its name is a string of the loader's.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(address as *const c_void, &mut info) == 0 || info.dli_fname.is_null() {
            return "generated code".into();
        }
        let file = CStr::from_ptr(info.dli_fname).to_string_lossy();
        format!("{file}+{:#x}", address - info.dli_fbase.addr())
    }
}

#[test]
fn plumbing_is_told_from_its_callers() {
    for name in ["<alloc::vec::Vec<T> as x::Y>::f", "<T as alloc::string::ToString>::f", "calloc"] {
        assert!(is_plumbing(name), "{name}");
    }
    for name in ["<unbar::ir::Module as core::clone::Clone>::clone", "malloc_a_lot", "main"] {
        assert!(!is_plumbing(name), "{name}");
    }
}
