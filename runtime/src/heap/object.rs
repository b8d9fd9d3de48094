//! Objects, their headers, and the slots that refer to them.
//!
//! An [`Object`] or a [`Slot`] is an address that is good until the next pause. Outside pauses all
//! access to a living object is atomic, here or in [`copy_bytes`](super::copy_bytes), because
//! programs may race and the marker reads beside them. It is relaxed unless a comment says
//! otherwise, since pauses order everything that the collectors rely on.

#![allow(unsafe_code)]

use std::num::NonZeroUsize;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize, fence};

use crate::abi::{ClassId, any, header};
use crate::memory::{Span, WORD, prefetch};
use crate::sync::Access;

/// The first word of an object.
///
/// | Bits | Hold |
/// |---|---|
/// | 0 | Forwarded: the other bits are the new address. Only in a pause |
/// | 1 | Remembered |
/// | 2 | Visited: a stack object or a large one, which this pause has reached and does not move |
/// | 3 | Immortal |
/// | 4 to 7 | Age |
/// | 8 to 30 | Class |
/// | 32 to 61 | Identity hash, or 0 before the first use |
/// | 62, 63 | Locked; a thread may be waiting for the lock |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header(pub u64);

impl Header {
    pub const FORWARDED: u64 = 1;
    pub const REMEMBERED: u64 = header::REMEMBERED as u64;
    pub const VISITED: u64 = 1 << 2;
    pub const LOCKED: u64 = 1 << 62;
    pub const CONTENDED: u64 = 1 << 63;
    pub const IMMORTAL: u64 = 1 << 3;
    const AGE_SHIFT: u32 = 4;
    const AGE: u64 = 0xf << Self::AGE_SHIFT;

    pub fn has(self, flag: u64) -> bool {
        self.0 & flag != 0
    }

    /// Whether an object may have these flags outside a collection.
    pub fn is_at_rest(self) -> bool {
        !self.has(Self::FORWARDED | Self::VISITED)
    }

    pub fn class(self) -> ClassId {
        ClassId(self.0 as u32 >> header::CLASS_SHIFT)
    }

    /// How many minor collections the object has survived.
    pub fn age(self) -> u8 {
        ((self.0 & Self::AGE) >> Self::AGE_SHIFT) as u8
    }

    /// Compares the age where it lies, which saves a shift in the collector's inner loop.
    #[inline(always)]
    pub fn is_younger_than(self, other: Self) -> bool {
        self.0 & Self::AGE < other.0
    }

    /// A header with nothing but an age, for [`Header::is_younger_than`].
    pub fn of_age(age: u8) -> Self {
        Self(u64::from(age) << Self::AGE_SHIFT)
    }

    pub fn older(self) -> Self {
        Self(self.0 + (1 << Self::AGE_SHIFT))
    }

    fn hash(self) -> u32 {
        (self.0 >> header::HASH_SHIFT) as u32 & header::MAX_HASH
    }
}

/// A heap or stack object.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object(NonZeroUsize);

impl Object {
    /// # Safety
    ///
    /// An object must be at the address for as long as the result is used.
    #[inline(always)]
    pub unsafe fn at(address: usize) -> Self {
        // SAFETY: no object is at 0.
        Self(unsafe { NonZeroUsize::new_unchecked(address) })
    }

    /// # Safety
    ///
    /// As for [`Object::at`], unless the word is null or an immediate.
    #[inline(always)]
    pub unsafe fn or_null(word: usize) -> Option<Self> {
        NonZeroUsize::new(word).filter(|_| !any::is_immediate(word as u64)).map(Self)
    }

    /// Gives zeroed memory a header, and a length if it is to be an array.
    ///
    /// # Safety
    ///
    /// The caller must own enough memory at the address.
    pub unsafe fn create(address: usize, class: ClassId, length: Option<usize>) -> Self {
        // SAFETY: it is about to be one.
        let object = unsafe { Self::at(address) };
        object.set_header(Header(header::fresh(class)));
        if let Some(length) = length {
            object.second_word().store(length, Relaxed);
        }
        // A thread that gets the reference through a race must not see what was here before.
        fence(Release);
        object
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.get()
    }

    #[inline(always)]
    pub fn header_word<'a>(self) -> &'a AtomicU64 {
        // SAFETY: every object starts with an aligned header.
        unsafe { AtomicU64::from_ptr(self.address() as *mut u64) }
    }

    #[inline(always)]
    pub fn header(self) -> Header {
        Header(self.header_word().load(Relaxed))
    }

    /// It must be called in a pause, or on an object whose header no other thread can write.
    #[inline(always)]
    pub fn set_header(self, header: Header) {
        self.header_word().store(header.0, Relaxed);
    }

    /// As [`Object::set_header`], for one flag.
    #[inline(always)]
    pub fn set_flag(self, flag: u64, on: bool) {
        self.set_header(Header(self.header().0 & !flag | if on { flag } else { 0 }));
    }

    #[inline(always)]
    pub fn class(self) -> ClassId {
        self.header().class()
    }

    /// Where it is after this minor collection, if a thread has dealt with it and left that header.
    #[inline(always)]
    pub fn destination(self, header: Header) -> Option<Self> {
        header.has(Header::FORWARDED | Header::VISITED).then(|| {
            match header.has(Header::FORWARDED) {
                // SAFETY: the thread that claimed it left the address of its copy there.
                true => unsafe { Self::at((header.0 - Header::FORWARDED) as usize) },
                false => self,
            }
        })
    }

    /// Gives it a header that has a [destination](Self::destination), or else says which one another
    /// thread has given it since `seen`.
    #[inline(always)]
    pub fn claim(self, seen: Header, new: Header, access: Access) -> Result<(), Self> {
        let claimed = access.replace(self.header_word(), seen.0, new.0);
        claimed.map_err(|theirs| self.destination(Header(theirs)).expect("only claims change it"))
    }

    /// Copies all but the header. Most objects are a few words, which two overlapping moves copy
    /// faster than a call would.
    ///
    /// # Safety
    ///
    /// It must be called in a pause. The place must be free, elsewhere, and as large as the object.
    #[inline(always)]
    pub unsafe fn copy_contents(self, place: Span) {
        let (from, to, size) = (self.address() as *const u8, place.start as *mut u8, place.len());
        // SAFETY: each part lies within the `size` bytes that the caller vouches for.
        let copy = |offset: usize, len: usize| unsafe {
            from.add(offset).copy_to_nonoverlapping(to.add(offset), len);
        };
        let copy_both_ends = |len: usize| {
            copy(WORD, len);
            copy(size - len, len);
        };
        match size / WORD {
            3..=5 => copy_both_ends(2 * WORD),
            2 => copy(WORD, WORD),
            6..=9 => copy_both_ends(4 * WORD),
            _ => copy(WORD, size - WORD),
        }
    }

    pub fn is_remembered(self) -> bool {
        self.header().has(Header::REMEMBERED)
    }

    /// Sets the remembered flag. Of several racing threads, exactly one is told that it did so.
    pub fn try_remember(self) -> bool {
        !self.is_remembered()
            && !Header(self.header_word().fetch_or(Header::REMEMBERED, Relaxed))
                .has(Header::REMEMBERED)
    }

    /// The identity hash. Of several racing threads, the first one's choice stands.
    pub fn hash(self, random: &mut fastrand::Rng) -> u32 {
        let _ = self.header_word().fetch_update(Relaxed, Relaxed, |word| {
            (Header(word).hash() == 0)
                .then(|| word | u64::from(random.u32(1..=header::MAX_HASH)) << header::HASH_SHIFT)
        });
        self.header().hash()
    }

    /// An array's length, or the first field of a built-in class. No other object may be asked for
    /// it.
    #[inline(always)]
    pub fn second_word<'a>(self) -> &'a AtomicUsize {
        let address = self.address() + header::LENGTH_OFFSET as usize;
        // SAFETY: each of those has at least two words.
        unsafe { AtomicUsize::from_ptr(address as *mut usize) }
    }

    /// The object must be an array.
    #[inline(always)]
    pub fn length(self) -> usize {
        self.second_word().load(Relaxed)
    }

    /// Where an array's elements start.
    #[inline(always)]
    pub fn elements_start(self) -> usize {
        self.address() + header::ELEMENTS_OFFSET as usize
    }

    /// Where some elements of a reference array are.
    pub fn element_range(self, from: usize, count: usize) -> Span {
        Span::sized(self.elements_start() + from * WORD, count * WORD)
    }

    /// # Safety
    ///
    /// The object must have a reference at that offset.
    #[inline(always)]
    pub unsafe fn slot(self, offset: usize) -> Slot {
        Slot(self.address() + offset)
    }
}

/// A word that holds a reference, null or an [immediate](any): a field, an element, a frame slot or
/// a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(usize);

impl Slot {
    /// # Safety
    ///
    /// Such a word must be at the address for as long as the result is used.
    #[inline(always)]
    pub unsafe fn at(address: usize) -> Self {
        Self(address)
    }

    /// # Safety
    ///
    /// As for [`Slot::at`], for each word of the span.
    #[inline(always)]
    pub unsafe fn all_in(span: Span) -> impl DoubleEndedIterator<Item = Self> {
        (0..span.len() / WORD).map(move |index| Self(span.start + index * WORD))
    }

    /// A reference that the runtime keeps in its own memory.
    pub fn of(reference: &AtomicUsize) -> Self {
        Self(reference.as_ptr() as usize)
    }

    /// Lets `visit` see, and perhaps move, an object that the runtime holds by value.
    pub fn visit_object(object: Object, visit: impl FnOnce(Self)) -> Object {
        let reference = AtomicUsize::new(object.address());
        visit(Self::of(&reference));
        Self::of(&reference).load().expect("a visit moves an object, and never drops it")
    }

    pub fn address(self) -> usize {
        self.0
    }

    #[inline(always)]
    fn word<'a>(self) -> &'a AtomicUsize {
        // SAFETY: a slot is an aligned word, as its constructors require.
        unsafe { AtomicUsize::from_ptr(self.0 as *mut usize) }
    }

    /// Gives whatever the slot holds. A copy must go through this, since [`Slot::load`] loses an
    /// immediate.
    #[inline(always)]
    pub fn load_bits(self) -> u64 {
        self.word().load(Relaxed) as u64
    }

    /// The store has no barrier.
    ///
    /// # Safety
    ///
    /// The bits must be null, an immediate or a reference.
    #[inline(always)]
    pub unsafe fn store_bits(self, bits: u64) {
        self.word().store(bits as usize, Relaxed);
    }

    /// `None` for null and for an immediate.
    #[inline(always)]
    pub fn load(self) -> Option<Object> {
        // SAFETY: a slot holds null, an immediate or a reference.
        unsafe { Object::or_null(self.word().load(Relaxed)) }
    }

    /// The referent, if it lies in a span of the heap. Null fails the first of the two tests, and
    /// an immediate the second.
    #[inline(always)]
    pub fn load_within(self, span: Span) -> Option<Object> {
        let address = self.word().load(Relaxed);
        if address < span.start || address >= span.end {
            return None;
        }
        // SAFETY: the slot holds a reference, and the heap does not start at 0.
        Some(unsafe { Object::at(address) })
    }

    /// Starts to fetch the referent if it lies in the span, with no branch to mispredict.
    #[inline(always)]
    pub fn prefetch_within(self, span: Span) {
        let address = self.word().load(Relaxed);
        prefetch(std::hint::select_unpredictable(span.contains(address), address, self.0));
    }

    /// The store has no barrier.
    #[inline(always)]
    pub fn store(self, value: Option<Object>) {
        self.word().store(value.map_or(0, Object::address), Relaxed);
    }
}
