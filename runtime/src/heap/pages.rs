//! Which pages of tenured space are committed. The others read as zero.

use std::ops::Range;

use crate::memory::{Span, page_size};

pub struct Pages {
    base: usize,
    shift: u32,
    /// Pages beyond its end have never been used.
    committed: Vec<bool>,
    count: usize,
}

impl Pages {
    pub fn new(base: usize) -> Self {
        Self { base, shift: page_size().ilog2(), committed: Vec::new(), count: 0 }
    }

    pub fn committed_bytes(&self) -> usize {
        self.count << self.shift
    }

    fn touched_by(&self, span: Span) -> Range<usize> {
        let index = |address: usize| (address - self.base) >> self.shift;
        if span.is_empty() { 0..0 } else { index(span.start)..index(span.end - 1) + 1 }
    }

    /// Records the state of every page that the span touches.
    #[inline]
    pub fn set(&mut self, span: Span, committed: bool) {
        let pages = self.touched_by(span);
        if pages.end > self.committed.len() {
            self.committed.resize(pages.end, false);
        }
        for page in &mut self.committed[pages] {
            self.count = self.count + usize::from(committed) - usize::from(*page);
            *page = committed;
        }
    }

    /// The parts of the span that lie in committed pages.
    pub fn committed_parts(&self, span: Span) -> impl Iterator<Item = Span> {
        let known = self.committed.len();
        let pages = self.touched_by(span);
        let runs = self.committed[pages.start.min(known)..pages.end.min(known)].chunk_by(bool::eq);
        let mut start = self.base + (pages.start << self.shift);
        runs.filter_map(move |run| {
            let part = Span::sized(start, run.len() << self.shift);
            start = part.end;
            run[0].then(|| Span::new(part.start.max(span.start), part.end.min(span.end)))
        })
    }
}
