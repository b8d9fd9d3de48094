//! What the kernel and the C library know of the process's memory.

#![allow(unsafe_code)]

use std::fs;
use std::mem::MaybeUninit;

use crate::memory::{GIB, KIB, Span, page_size};

/// How many pages one `mincore` call covers.
const BATCH: usize = 4 * KIB;

/// Visits the runs of resident pages in `span`, lowest first. Two runs may touch.
pub fn for_each_resident(span: Span, mut visit: impl FnMut(Span)) {
    static ABSENT: [u8; BATCH] = [0; BATCH];
    let (page, mut states) = (page_size(), [0; BATCH]);
    for mut start in (lowest_mapped(span)..span.end).step_by(BATCH * page) {
        let states = &mut states[..BATCH.min((span.end - start) / page)];
        // Most of a reservation is untouched, and this comparison skips that quickly.
        if !read_states(start, states) || *states == ABSENT[..states.len()] {
            continue;
        }
        for run in states.chunk_by(|a, b| a & 1 == b & 1) {
            let pages = Span::sized(start, run.len() * page);
            start = pages.end;
            if run[0] & 1 != 0 {
                visit(pages);
            }
        }
    }
}

pub fn resident_bytes(span: Span) -> usize {
    let mut bytes = 0;
    for_each_resident(span, |pages| bytes += pages.len());
    bytes
}

/// Sets the low bit of each resident page's byte. Gives `false` if some page is not mapped.
fn read_states(start: usize, states: &mut [u8]) -> bool {
    // SAFETY: the kernel writes one byte for each page, and does not touch the pages.
    unsafe { libc::mincore(start as _, states.len() * page_size(), states.as_mut_ptr()) == 0 }
}

/// The main thread's stack is mapped only as far down as it has grown.
fn lowest_mapped(span: Span) -> usize {
    let page = page_size();
    let is_mapped = |number: usize| read_states(number * page, &mut [0]);
    let (mut low, mut high) = (span.start / page, span.end / page);
    if is_mapped(low) {
        return span.start;
    }
    while low < high {
        let middle = low.midpoint(high);
        if is_mapped(middle) { high = middle } else { low = middle + 1 }
    }
    low * page
}

/// The names in these files need not be UTF-8. Where there is no `/proc`, they are empty.
fn read_proc(path: &str) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

/// Where the main thread's stack is, and may grow to.
pub fn main_stack() -> Option<Span> {
    /// Stands in for a limit that is higher, or absent.
    const MAX_SIZE: u64 = GIB as u64;
    let maps = read_proc("/proc/self/maps");
    let line = maps.lines().rfind(|line| line.ends_with(" [stack]"))?;
    let end = usize::from_str_radix(line.split(['-', ' ']).nth(1)?, 16).ok()?;
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: it only fills in `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_STACK, &mut limit) };
    let start = end.checked_sub(limit.rlim_cur.min(MAX_SIZE) as usize)?;
    Some(Span::new(start, end).aligned_within(page_size()))
}

/// The stack that the C library gave this thread.
pub fn own_stack() -> Option<Span> {
    let mut attributes = MaybeUninit::uninit();
    let (mut start, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only once the first call has filled them in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    Some(Span::sized(start.addr(), size).aligned_within(page_size()))
}

/// The process's totals.
pub struct Status {
    pub resident: u64,
    pub resident_anonymous: u64,
    pub threads: u64,
}

impl Status {
    pub fn read() -> Self {
        let text = read_proc("/proc/self/status");
        let field = |name: &str| {
            let value = text.lines().find_map(|line| line.strip_prefix(name));
            value.and_then(|value| value.split_whitespace().next()?.parse().ok()).unwrap_or(0)
        };
        Self {
            resident: field("VmRSS:") * KIB as u64,
            resident_anonymous: field("RssAnon:") * KIB as u64,
            threads: field("Threads:"),
        }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;
    use crate::mapping::Mapping;
    use crate::nmt::Category;

    #[test]
    fn exactly_the_touched_pages_are_resident() {
        let page = page_size();
        let memory = Mapping::reserve(3 * BATCH * page, Category::Internal, "a test").unwrap();
        memory.avoid_huge_pages();
        let pages = |first, count| Span::sized(memory.span().start + first * page, count * page);
        let touched = [pages(1, 2), pages(7, 1), pages(3 * BATCH - 1, 1)];
        // SAFETY: they are part of the mapping.
        touched.iter().for_each(|pages| unsafe { pages.poison() });
        let mut found = Vec::new();
        for_each_resident(memory.span(), |pages| found.push(pages));
        assert_eq!(found, touched);
    }

    #[test]
    fn the_main_stack_is_measured_though_most_of_it_is_not_mapped() {
        assert_ne!(resident_bytes(main_stack().unwrap()), 0);
    }
}
