//! A block's header and canary, and what their state says has happened to it.
//!
//! ```text
//! | padding | size:48 category:8 alignment:8 | site:32 check:16 state:16 | contents | canary:16 |
//! ```
//!
//! The state is nearest to the contents, so a short underrun spares what a report needs.

use std::fmt;

use crate::{Category, MIN_ALIGN};

const HEADER: usize = 16;
const CANARY: [u8; 2] = [0xe8, 0x9d];
const LIVE: u16 = 0xe99e;
const FREED: u16 = 0xd88d;
const SIZE_BITS: u32 = 48;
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
            header(contents).write([shape, guard(shape, self.site, LIVE)]);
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
        let block = Self::decode(shape, SiteId::NONE)?;
        let is_plain =
            found == guard(shape, SiteId::NONE, LIVE) && block.align_log == MIN_ALIGN_LOG;
        // SAFETY: the header is intact.
        (is_plain && unsafe { block.has_canary(contents) }).then_some(block)
    }

    /// # Safety
    ///
    /// The 16 bytes before `contents` must be readable.
    pub unsafe fn read(contents: *mut u8) -> Result<Self, Damage> {
        // SAFETY: as the caller promises. A C caller's wild pointer need not be aligned.
        let [shape, found] = unsafe { header(contents).read_unaligned() };
        let block = Self::decode(shape, SiteId(found as u32)).ok_or(Damage::Illegible)?;
        if found != guard(shape, block.site, LIVE) {
            return Err(block.diagnose(found == guard(shape, block.site, FREED)));
        }
        // SAFETY: the header is intact.
        if unsafe { block.has_canary(contents) } { Ok(block) } else { Err(Damage::Overrun(block)) }
    }

    #[inline(always)]
    fn decode(shape: u64, site: SiteId) -> Option<Self> {
        Some(Self {
            size: shape as usize % LIMIT,
            category: Category::from_number((shape >> SIZE_BITS) as u8)?,
            align_log: (shape >> (SIZE_BITS + 8)) as u8,
            site,
        })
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

/// The header's second word. Its check shows a stray write that skips the state.
#[inline]
fn guard(shape: u64, site: SiteId, state: u16) -> u64 {
    let site = u64::from(site.0);
    let check = (shape ^ site << 16).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48;
    site | check << 32 | u64::from(state) << 48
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

    /// Both ways of reading must agree.
    fn read_after(harm: impl FnOnce(&mut [u8])) -> Result<Block, Damage> {
        #[repr(align(16))]
        struct Memory([u8; 48]);
        let mut memory = Memory([0; 48]);
        // SAFETY: the array has room for the header, the contents and the canary.
        unsafe {
            BLOCK.seal(memory.0.as_mut_ptr().add(HEADER));
            harm(&mut memory.0);
            let contents = memory.0.as_mut_ptr().add(HEADER);
            assert_eq!(Block::read_plain(contents), Block::read(contents).ok());
            Block::read(contents)
        }
    }

    #[test]
    fn the_contents_are_free_to_change() {
        assert_eq!(read_after(|bytes| bytes[HEADER..][..BLOCK.size].fill(0xff)), Ok(BLOCK));
    }

    #[test]
    fn every_flipped_bit_of_the_header_and_the_canary_is_seen() {
        for index in (0..HEADER).chain(HEADER + BLOCK.size..BLOCK.size + BLOCK.overhead()) {
            for bit in 0..8 {
                assert!(read_after(|bytes| bytes[index] ^= 1 << bit).is_err(), "{index}.{bit}");
            }
        }
    }

    #[test]
    fn a_short_underrun_leaves_the_block_legible() {
        assert_eq!(read_after(|bytes| bytes[12..16].fill(0)), Err(Damage::Underrun(BLOCK)));
        assert_eq!(read_after(|bytes| bytes[..16].fill(0)), Err(Damage::Illegible));
    }
}
