//! One heap's [rows](crate::abi::Row), as generated code reads them.

use crate::abi::{ClassId, Row, RowChanges, RowWord};
use crate::memory::WORD;

/// What each empty row is.
static ZERO: u64 = 0;

#[derive(Default)]
pub struct Rows {
    headers: Vec<Row>,
    /// Each is empty, or ends with its zero.
    words: Vec<Vec<u64>>,
}

impl Rows {
    pub fn address(&self) -> usize {
        self.headers.as_ptr() as usize
    }

    pub fn get(&self, row: u32, class: ClassId) -> u64 {
        let index = (class.0 as usize).wrapping_sub(self.headers[row as usize].first);
        self.words[row as usize].get(index).copied().unwrap_or(0)
    }

    pub fn apply(&mut self, changes: &RowChanges) {
        let start = &raw const ZERO as usize;
        self.headers.resize(changes.count, Row { start, origin: start, first: 0, length: 0 });
        self.words.resize(changes.count, Vec::new());
        for &(row, class, word) in &changes.words {
            let word = match word {
                RowWord::Instance => 1,
                RowWord::Accepts(row) => row.into(),
                RowWord::Code(address) => address as u64,
            };
            self.append(row as usize, class.0 as usize, word);
        }
    }

    fn append(&mut self, row: usize, class: usize, word: u64) {
        let (header, words) = (&mut self.headers[row], &mut self.words[row]);
        let first = if words.is_empty() { class } else { header.first };
        assert!(class >= first + header.length, "the classes of a row must rise");
        let length = class - first + 1;
        words.resize(length + 1, 0);
        words[length - 1] = word;
        let start = words.as_ptr() as usize;
        *header = Row { start, origin: start.wrapping_sub(first * WORD), first, length };
    }
}
