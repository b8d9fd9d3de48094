//! One bit for each word of a space.

#![allow(unsafe_code)]

use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::mapping::Mapping;
use crate::memory::{Span, WORD, prefetch};
use crate::nmt::Category;
use crate::sync::Access;

const BITS: usize = u64::BITS as usize;

pub struct Bitmap {
    base: usize,
    memory: Mapping,
}

impl Bitmap {
    /// How many bytes of the space one block of 64 bits stands for.
    pub const BLOCK: usize = BITS * WORD;

    pub fn new(space: Span) -> io::Result<Self> {
        let len = space.len().div_ceil(Self::BLOCK) * size_of::<u64>();
        let memory = Mapping::reserve(len, Category::Gc, "a bitmap of the heap")?;
        // Marking reaches all over it, and would otherwise miss in the TLB at most objects.
        memory.prefer_huge_pages(memory.span());
        Ok(Self { base: space.start, memory })
    }

    #[inline(always)]
    fn blocks(&self) -> &[AtomicU64] {
        let span = self.memory.span();
        // SAFETY: the mapping is aligned and starts as zeros, and only this bitmap uses it.
        unsafe { std::slice::from_raw_parts(span.start as _, span.len() / size_of::<u64>()) }
    }

    #[inline(always)]
    pub fn block(&self, index: usize) -> u64 {
        self.blocks()[index].load(Relaxed)
    }

    /// The block that holds an address's bit, and that bit's place in it.
    #[inline(always)]
    pub fn position(&self, address: usize) -> (usize, usize) {
        let index = (address - self.base) / WORD;
        (index / BITS, index % BITS)
    }

    #[inline(always)]
    pub fn get(&self, address: usize) -> bool {
        let (block, bit) = self.position(address);
        self.block(block) >> bit & 1 != 0
    }

    #[inline(always)]
    pub fn prefetch(&self, address: usize) {
        prefetch(self.memory.span().start + self.position(address).0 * size_of::<u64>());
    }

    /// Sets a bit. Of several racing threads, exactly one is told that it was clear.
    #[inline(always)]
    pub fn insert(&self, address: usize, access: Access) -> bool {
        let (block, bit) = self.position(address);
        access.update(&self.blocks()[block], |block| block | 1 << bit)
    }

    /// Other threads may be changing the bits around the span, but not those within it.
    #[inline(always)]
    pub fn set(&self, span: Span, access: Access) {
        self.update(span, access, |block, mask| block | mask);
    }

    /// As [`Bitmap::set`]. It writes no block that is clear, and so commits no page of the bitmap.
    #[inline]
    pub fn clear(&self, span: Span, access: Access) {
        self.update(span, access, |block, mask| block & !mask);
    }

    #[inline(always)]
    fn update(&self, span: Span, access: Access, change: impl Fn(u64, u64) -> u64) {
        if span.is_empty() {
            return;
        }
        let (first, low) = self.position(span.start);
        let (last, high) = self.position(span.end - WORD);
        let (from_low, up_to_high) = (u64::MAX << low, u64::MAX >> (BITS - 1 - high));
        let blocks = self.blocks();
        let update = |access: Access, block, mask| _ = access.update(block, |it| change(it, mask));
        if first == last {
            return update(access, &blocks[first], from_low & up_to_high);
        }
        update(access, &blocks[first], from_low);
        blocks[first + 1..last].iter().for_each(|block| update(Access::Alone, block, u64::MAX));
        update(access, &blocks[last], up_to_high);
    }

    /// The first address in the span whose bit has that value, or else the span's end.
    #[inline]
    pub fn find(&self, span: Span, value: bool) -> usize {
        let flip = if value { 0 } else { u64::MAX };
        let mut address = span.start;
        while address < span.end {
            let (block, bit) = self.position(address);
            let matches = (self.block(block) ^ flip) >> bit;
            if matches != 0 {
                return span.end.min(address + matches.trailing_zeros() as usize * WORD);
            }
            address += (BITS - bit) * WORD;
        }
        span.end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_vector_of_bools() {
        const WORDS: usize = 300;
        let address = |word: usize| 4096 + word * WORD;
        let bitmap = Bitmap::new(Span::new(address(0), address(WORDS))).unwrap();
        let mut model = [false; WORDS];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let from = random.usize(..WORDS);
            let (to, value) = (random.usize(from..=WORDS), random.bool());
            let span = Span::new(address(from), address(to));
            let first = (from..to).find(|&word| model[word] == value).unwrap_or(to);
            assert_eq!(bitmap.find(span, value), address(first));
            model[from..to].fill(value);
            if value {
                bitmap.set(span, Access::Shared)
            } else {
                bitmap.clear(span, Access::Alone)
            }
            assert!((0..WORDS).all(|word| bitmap.get(address(word)) == model[word]));
        }
    }
}
