//! Copies of primitive elements that other threads may be reading and writing.
//!
//! `memmove` will not do: to Rust a race on it is undefined, and it may move an element a byte at a
//! time. Rust has no atomic copy, and its atomics are a word wide at most and must not race with
//! those of another width. So the loads and stores here are assembly, which counts as relaxed
//! atomic access, as generated code's does. None is narrower than an element or cuts through one.

#![allow(unsafe_code)]

use std::arch::asm;

#[cfg(target_arch = "aarch64")]
use std::arch::aarch64::uint8x16_t as Vector;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::__m128i as Vector;

/// What one turn of the loop moves.
type FourVectors = [[Vector; 2]; 2];

/// Copies `len` bytes. The two ranges may overlap.
///
/// # Safety
///
/// Both ranges must be mapped, and the target writable.
#[inline]
pub unsafe fn copy_bytes(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: as the caller promises, and each length is in the range that its function takes.
    unsafe {
        match len {
            0 => {}
            1 => u8::load(from).store(to),
            2..4 => copy_ends::<u16>(from, to, len, || {}),
            4..8 => copy_ends::<u32>(from, to, len, || {}),
            8..16 => copy_ends::<u64>(from, to, len, || {}),
            16..32 => copy_ends::<Vector>(from, to, len, || {}),
            32..=64 => copy_ends::<[Vector; 2]>(from, to, len, || {}),
            65..=128 => copy_ends::<FourVectors>(from, to, len, || {}),
            _ => copy_ends::<FourVectors>(from, to, len, || copy_middle(from, to, len)),
        }
    }
}

/// Copies the first and the last chunk, which may overlap each other. They are loaded before
/// `middle` can overwrite them, and stored after it has read what they replace.
///
/// # Safety
///
/// As for [`copy_bytes`], and the length must be at least a chunk's.
#[inline(always)]
unsafe fn copy_ends<C: Chunk>(from: *const u8, to: *mut u8, len: usize, middle: impl FnOnce()) {
    let last = len - size_of::<C>();
    // SAFETY: as the caller promises.
    unsafe {
        let (head, tail) = (C::load(from), C::load(from.add(last)));
        middle();
        head.store(to);
        tail.store(to.add(last));
    }
}

/// Copies all but less than four vectors at each end, with aligned stores.
///
/// # Safety
///
/// As for [`copy_ends`] of four vectors.
#[inline(always)]
unsafe fn copy_middle(from: *const u8, to: *mut u8, len: usize) {
    const STEP: usize = size_of::<FourVectors>();
    let first = to.addr().wrapping_neg() % size_of::<Vector>();
    let offsets = (0..(len - first) / STEP).map(|index| first + index * STEP);
    // SAFETY: each step ends within the length.
    let copy = |offset| unsafe { FourVectors::load(from.add(offset)).store(to.add(offset)) };
    if to.addr().wrapping_sub(from.addr()) < len {
        offsets.rev().for_each(copy);
    } else {
        offsets.for_each(copy);
    }
}

/// Bytes that registers hold. Both methods need that many at the address, in any alignment.
trait Chunk: Copy {
    unsafe fn load(from: *const u8) -> Self;
    unsafe fn store(self, to: *mut u8);
}

impl<C: Chunk> Chunk for [C; 2] {
    #[inline(always)]
    unsafe fn load(from: *const u8) -> Self {
        // SAFETY: as the caller promises.
        unsafe { [C::load(from), C::load(from.add(size_of::<C>()))] }
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut u8) {
        // SAFETY: as the caller promises.
        unsafe {
            self[0].store(to);
            self[1].store(to.add(size_of::<C>()));
        }
    }
}

macro_rules! chunks {
    ($($chunk:ty: $class:ident, $load:literal, $store:literal;)*) => {$(
        impl Chunk for $chunk {
            #[inline(always)]
            unsafe fn load(from: *const u8) -> Self {
                let value;
                // SAFETY: as the caller promises.
                unsafe {
                    asm!($load, out($class) value, in(reg) from, options(nostack, preserves_flags));
                }
                value
            }

            #[inline(always)]
            unsafe fn store(self, to: *mut u8) {
                // SAFETY: as the caller promises.
                unsafe {
                    asm!($store, in($class) self, in(reg) to, options(nostack, preserves_flags));
                }
            }
        }
    )*};
}

#[cfg(target_arch = "x86_64")]
chunks! {
    u8: reg_byte, "mov {0}, [{1}]", "mov [{1}], {0}";
    u16: reg, "movzx {0:e}, word ptr [{1}]", "mov [{1}], {0:x}";
    u32: reg, "mov {0:e}, [{1}]", "mov [{1}], {0:e}";
    u64: reg, "mov {0}, [{1}]", "mov [{1}], {0}";
    Vector: xmm_reg, "movups {0}, [{1}]", "movups [{1}], {0}";
}

#[cfg(target_arch = "aarch64")]
chunks! {
    u8: reg, "ldrb {0:w}, [{1}]", "strb {0:w}, [{1}]";
    u16: reg, "ldrh {0:w}, [{1}]", "strh {0:w}, [{1}]";
    u32: reg, "ldr {0:w}, [{1}]", "str {0:w}, [{1}]";
    u64: reg, "ldr {0:x}, [{1}]", "str {0:x}, [{1}]";
    Vector: vreg, "ldr {0:q}, [{1}]", "str {0:q}, [{1}]";
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering::Relaxed;
    use std::sync::atomic::{AtomicBool, AtomicU16};

    use super::*;

    #[test]
    fn a_copy_is_a_move_at_any_length_alignment_and_overlap() {
        let mut random = fastrand::Rng::with_seed(1);
        let before: Vec<_> = (0..1000).map(|_| random.u8(..)).collect();
        for len in 0..330 {
            for (from, distance) in (0..16).flat_map(|at| [0, 1, 15, 63, 64, 400].map(|d| (at, d)))
            {
                for (from, to) in [(from, from + distance), (from + distance, from)] {
                    let (mut found, mut expected) = (before.clone(), before.clone());
                    expected.copy_within(from..from + len, to);
                    let start = found.as_mut_ptr();
                    // SAFETY: `copy_within` has just checked both ranges.
                    unsafe { copy_bytes(start.add(from), start.add(to), len) };
                    assert!(found == expected, "{len} bytes from {from} to {to}");
                }
            }
        }
    }

    #[test]
    fn an_element_that_is_being_written_is_copied_whole() {
        let (source, done) = ([const { AtomicU16::new(0) }; 100], AtomicBool::new(false));
        let torn = std::thread::scope(|scope| {
            scope.spawn(|| {
                for value in [0, u16::MAX].into_iter().cycle().take_while(|_| !done.load(Relaxed)) {
                    source[..4].iter().for_each(|element| element.store(value, Relaxed));
                }
            });
            let torn = [1, 3, 100].into_iter().cycle().take(600_000).find(|&count| {
                let mut copy = [0_u16; 100];
                // SAFETY: both arrays have that many elements.
                unsafe { copy_bytes(source.as_ptr().cast(), copy.as_mut_ptr().cast(), 2 * count) };
                copy[..4].iter().any(|element| ![0, u16::MAX].contains(element))
            });
            done.store(true, Relaxed);
            torn
        });
        assert_eq!(torn, None);
    }
}
