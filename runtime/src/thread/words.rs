//! Converts between the bits that generated code holds and the [`Word`]s that outlast a pause.

#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;

use super::Running;
use crate::abi::BuiltIn;
use crate::heap::Object;
use crate::{Packed, Word};

impl Running<'_> {
    /// A reference is good until the next pause. Panics on a wide integer that has no box.
    #[inline]
    pub fn bits_of(&self, word: &Word) -> u64 {
        match word {
            Word::Bits(bits) => *bits,
            Word::Packed(Packed(bits)) => *bits,
            Word::Wide(_) => unreachable!("a wide integer has been boxed"),
            Word::Ref(None) => 0,
            Word::Ref(Some(root)) => self.vm.roots.object(root).address() as u64,
        }
    }

    /// The inverse of [`Running::bits_of`], which leaves a wide integer in its box.
    ///
    /// # Safety
    ///
    /// A reference must be null, an immediate or a heap object.
    #[inline]
    pub unsafe fn word_of(&self, bits: u64, is_reference: bool) -> Word {
        if !is_reference {
            return Word::Bits(bits);
        }
        // SAFETY: as the caller promises.
        match unsafe { Object::or_null(bits as usize) } {
            Some(object) => Word::Ref(Some(self.vm.roots.add(object))),
            None if bits == 0 => Word::Ref(None),
            None => Word::Packed(Packed(bits)),
        }
    }

    /// Roots the arguments that generated code has put in a buffer.
    ///
    /// # Safety
    ///
    /// The buffer must have a word for each flag, as [`Running::word_of`] requires.
    pub unsafe fn words_of(&self, buffer: *const u64, references: &[bool]) -> Vec<Word> {
        // SAFETY: as the caller promises.
        let word = |(index, &flag)| unsafe { self.word_of(buffer.add(index).read(), flag) };
        references.iter().enumerate().map(word).collect()
    }

    /// As [`Running::word_of`], but it takes a wide integer out of its box, which no host may see.
    ///
    /// # Safety
    ///
    /// As for [`Running::word_of`].
    #[inline]
    pub unsafe fn word_for_host(&self, bits: u64, is_reference: bool) -> Word {
        // SAFETY: as the caller promises.
        unsafe {
            if is_reference
                && let Some(object) = Object::or_null(bits as usize)
                && object.class() == self.vm.image.class(BuiltIn::Integer)
            {
                return Word::Wide(object.second_word().load(Relaxed) as i64);
            }
            self.word_of(bits, is_reference)
        }
    }
}
