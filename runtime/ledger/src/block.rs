//! A block's header and canary, and what their state says has happened to it.
//!
//! ```text
//! | padding | size:48 category:8 alignment:8 | site:32 check:16 state:16 | contents | canary:16 |
//! ```
//!
//! The state is nearest to the contents, so a short underrun spares what a report needs.

#![allow(unsafe_code)]

use std::fmt;

use crate::{Category, MIN_ALIGN};

const HEADER: usize = 16;
const CANARY: [u8; 2] = [0xe8, 0x9d];
const LIVE: u16 = 0xe99e;
const FREED: u16 = 0xd88d;
const SIZE_BITS: u32 = 48;
const STATE_BITS: u32 = u16::BITS;
const MIN_ALIGN_LOG: u8 = MIN_ALIGN.ilog2() as u8;

/// No block is as large as this, or as strictly aligned.
pub const LIMIT: usize = 1 << SIZE_BITS;

/// A call stack that allocates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct SiteId(pub u32);

impl SiteId {
    pub const NONE: Self = Self(0);
}

/// What a header says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub size: usize,
    pub category: Category,
    /// The contents start `1 << align_log` bytes into the underlying allocation.
    pub align_log: u8,
    pub site: SiteId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    Overrun(Block),
    Underrun(Block),
    DoubleFree(Block),
    Illegible,
}

impl Block {
    /// `align` is a power of two, and at least [`MIN_ALIGN`].
    #[inline]
    pub fn new(size: usize, align: usize, category: Category) -> Self {
        Self { size, category, align_log: align.trailing_zeros() as u8, site: SiteId::NONE }
    }

    #[inline]
    pub fn offset(self) -> usize {
        1 << self.align_log
    }

    /// What tracking adds to its size.
    #[inline]
    pub fn overhead(self) -> usize {
        self.offset() + CANARY.len()
    }

    /// # Safety
    ///
    /// `contents` must lie `offset()` bytes into an allocation of `size + overhead()`.
    #[inline]
    pub unsafe fn seal(self, contents: *mut u8) {
        let shape = self.size as u64
            | (self.category as u64) << SIZE_BITS
            | u64::from(self.align_log) << (SIZE_BITS + 8);
        // SAFETY: as the caller promises.
        unsafe {
            header(contents).write([shape, guard(shape, self.site)]);
            contents.add(self.size).cast::<[u8; 2]>().write(CANARY);
        }
    }

    /// # Safety
    ///
    /// The block must be live.
    #[inline]
    pub unsafe fn mark_freed(contents: *mut u8) {
        // SAFETY: the state is part of the header.
        unsafe { contents.cast::<u16>().sub(1).write(FREED) }
    }

    /// As [`Block::read`], for an intact block with no site and the usual alignment. Nearly all
    /// are such, and with those two known, the caller's arithmetic folds away.
    ///
    /// # Safety
    ///
    /// As for [`Block::read`].
    #[inline(always)]
    pub unsafe fn read_plain(contents: *mut u8) -> Option<Self> {
        // SAFETY: as the caller promises.
        let [shape, found] = unsafe { header(contents).read_unaligned() };
        // With any other alignment this is too large for a category, so one test does for both.
        let category = (shape >> SIZE_BITS).wrapping_sub(u64::from(MIN_ALIGN_LOG) << 8);
        let block = Self::new(shape as usize % LIMIT, MIN_ALIGN, Category::from_number(category)?);
        // SAFETY: the header is intact.
        (found == guard(shape, SiteId::NONE) && unsafe { block.has_canary(contents) })
            .then_some(block)
    }

    /// # Safety
    ///
    /// The 16 bytes before `contents` must be readable.
    pub unsafe fn read(contents: *mut u8) -> Result<Self, Damage> {
        // SAFETY: as the caller promises. A C caller's wild pointer need not be aligned.
        let [shape, found] = unsafe { header(contents).read_unaligned() };
        let agrees = |site| (found ^ guard(shape, site)) << STATE_BITS == 0;
        let block = Self {
            size: shape as usize % LIMIT,
            category: Category::from_number(shape >> SIZE_BITS & 0xff).ok_or(Damage::Illegible)?,
            align_log: (shape >> (SIZE_BITS + 8)) as u8,
            site: if agrees(SiteId::NONE) { SiteId::NONE } else { SiteId(found as u32) },
        };
        if found != guard(shape, block.site) {
            return Err(block.diagnose(agrees(block.site) && (found >> 48) as u16 == FREED));
        }
        // SAFETY: the header is intact.
        if unsafe { block.has_canary(contents) } { Ok(block) } else { Err(Damage::Overrun(block)) }
    }

    #[inline(always)]
    unsafe fn has_canary(self, contents: *mut u8) -> bool {
        // SAFETY: the caller has found the size to be true, so this is where `seal` put it.
        unsafe { contents.add(self.size).cast::<[u8; 2]>().read() == CANARY }
    }

    #[cold]
    fn diagnose(self, is_freed: bool) -> Damage {
        if is_freed {
            Damage::DoubleFree(self)
        } else if (MIN_ALIGN_LOG..SIZE_BITS as u8).contains(&self.align_log) {
            Damage::Underrun(self)
        } else {
            Damage::Illegible
        }
    }
}

#[inline]
fn header(contents: *mut u8) -> *mut [u64; 2] {
    contents.wrapping_sub(HEADER).cast()
}

/// The second word of a live block's header. Its check shows a stray write that skips the state.
/// With no site there is room for a scrambled copy of the first word, which is quicker to make.
#[inline(always)]
fn guard(shape: u64, site: SiteId) -> u64 {
    let live = u64::from(LIVE) << 48;
    if site == SiteId::NONE {
        return shape ^ (live | 0xa5a5_a5a5_a5a5);
    }
    let site = u64::from(site.0);
    let check = (shape ^ site << 16).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48;
    site | check << 32 | live
}

impl Damage {
    pub fn block(self) -> Option<Block> {
        match self {
            Self::Overrun(block) | Self::Underrun(block) | Self::DoubleFree(block) => Some(block),
            Self::Illegible => None,
        }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Overrun(_) => "overrun",
            Self::Underrun(_) => "underrun",
            Self::DoubleFree(_) => "double free",
            Self::Illegible => "a long underrun, a double free or a wild pointer: no header",
        })?;
        let Some(Block { size, category, .. }) = self.block() else { return Ok(()) };
        write!(f, " of a block of {size} bytes in category {category}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOCK: Block =
        Block { size: 21, category: Category::Gc, align_log: 4, site: SiteId::NONE };

    const BLOCKS: [Block; 2] = [BLOCK, Block { site: SiteId(7), ..BLOCK }];

    /// Both ways of reading must agree.
    fn read_after(block: Block, harm: impl FnOnce(&mut [u8])) -> Result<Block, Damage> {
        #[repr(align(16))]
        struct Memory([u8; 48]);
        let mut memory = Memory([0; 48]);
        // SAFETY: the array has room for the header, the contents and the canary.
        unsafe {
            block.seal(memory.0.as_mut_ptr().add(HEADER));
            harm(&mut memory.0);
            let contents = memory.0.as_mut_ptr().add(HEADER);
            let plain = Block::read(contents).ok().filter(|block| block.site == SiteId::NONE);
            assert_eq!(Block::read_plain(contents), plain);
            Block::read(contents)
        }
    }

    #[test]
    fn the_contents_are_free_to_change() {
        for block in BLOCKS {
            assert_eq!(
                read_after(block, |bytes| bytes[HEADER..][..block.size].fill(0xff)),
                Ok(block)
            );
        }
    }

    #[test]
    fn every_flipped_bit_of_the_header_and_the_canary_is_seen() {
        for index in (0..HEADER).chain(HEADER + BLOCK.size..BLOCK.size + BLOCK.overhead()) {
            for (block, bit) in
                BLOCKS.into_iter().flat_map(|block| (0..8).map(move |bit| (block, bit)))
            {
                assert!(
                    read_after(block, |bytes| bytes[index] ^= 1 << bit).is_err(),
                    "{index}.{bit}"
                );
            }
        }
    }

    #[test]
    fn a_short_underrun_or_a_free_leaves_the_block_legible() {
        for block in BLOCKS {
            let state = |state: u16| {
                read_after(block, |bytes| bytes[14..16].copy_from_slice(&state.to_le_bytes()))
            };
            assert_eq!(state(0), Err(Damage::Underrun(block)));
            assert_eq!(state(FREED), Err(Damage::DoubleFree(block)));
            assert_eq!(read_after(block, |bytes| bytes[..16].fill(0)), Err(Damage::Illegible));
        }
    }
}
