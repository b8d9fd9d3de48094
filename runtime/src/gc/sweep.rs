//! Sweeping: turning the runs of clear mark bits into holes, and clearing the bitmap for the next
//! cycle. It reads no objects, and runs outside pauses.

#![allow(unsafe_code)]

use crate::heap::{Bitmap, Tenured};
use crate::memory::{KIB, Span, WORD};
use crate::sync::Access;

/// Less dead memory than this in one piece is not worth a system call.
const MIN_RELEASE: usize = 32 * KIB;

pub struct Sweep {
    /// What is allocated meanwhile lies outside this.
    unswept: Span,
    /// Where the run of dead memory that reaches `unswept` starts.
    dead_from: usize,
    /// How much more dead memory stays committed, because it will soon be used again.
    keep: usize,
}

impl Sweep {
    pub fn new(extent: Span, keep: usize) -> Self {
        Self { unswept: extent, dead_from: extent.start, keep }
    }

    pub fn unswept(&self) -> Span {
        self.unswept
    }

    /// Sweeps about so many bytes, and says whether that was the last of them.
    pub fn step(&mut self, bytes: usize, space: &mut Tenured, marks: &Bitmap) -> bool {
        let Span { start, end } = self.unswept;
        let stop = end.min((start + WORD).next_multiple_of(bytes.next_power_of_two()));
        let mut cursor = start;
        while cursor < stop {
            let live = marks.find(Span::new(cursor, stop), true);
            self.reclaim(Span::new(cursor, live), space);
            if live == stop {
                break;
            }
            // SAFETY: nothing in there is marked, and all holes were forgotten when marking ended.
            unsafe { space.add_hole(Span::new(self.dead_from, live)) };
            cursor = marks.find(Span::new(live, stop), false);
            self.dead_from = cursor;
        }
        marks.clear(Span::new(start, stop), Access::Alone);
        self.unswept.start = stop;
        if stop == end {
            space.trim(self.keep);
            // SAFETY: as above.
            unsafe { space.add_hole(Span::new(self.dead_from, end)) };
        }
        stop == end
    }

    fn reclaim(&mut self, dead: Span, space: &mut Tenured) {
        // SAFETY: nothing in there is marked, and it is not yet a hole.
        unsafe {
            if self.keep == 0 && dead.len() >= MIN_RELEASE {
                space.release(dead);
            }
            space.poison(dead);
        }
        self.keep = self.keep.saturating_sub(dead.len());
    }
}
