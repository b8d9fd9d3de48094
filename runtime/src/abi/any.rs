//! How one word holds null, a reference, a `bool`, an integer or a float.
//!
//! | Word | Holds |
//! |---|---|
//! | 0 | Null |
//! | Below `1 << 48` | A reference, as its plain address |
//! | `1 << 48`, and one more | `false`, and `true` |
//! | From `2 << 48`, below `4 << 48` | An integer of 49 bits, added to `3 << 48` |
//! | From [`LOWEST_FLOAT`] | A float, with all its bits inverted |
//!
//! The last three are *immediates*. They lie above every address, so any slot may hold one, and no
//! collector follows it. A wider integer is an object of the class [`BuiltIn::Integer`].
//!
//! [`BuiltIn::Integer`]: super::BuiltIn::Integer

/// No heap and no stack reaches `1 << ADDRESS_BITS`.
pub const ADDRESS_BITS: u32 = 48;

pub const FALSE: u64 = 1 << ADDRESS_BITS;

/// A *narrow* integer fits so many bits, with its sign.
pub const NARROW_BITS: u32 = 49;

/// The word of the integer 0. Shifted right by [`NARROW_BITS`], that of any narrow integer is 1.
pub const ZERO: u64 = 3 << ADDRESS_BITS;

/// The word of the negative quiet NaN with no payload. It stands for the NaNs that would be lower.
pub const LOWEST_FLOAT: u64 = !0xfff8_0000_0000_0000;

/// What a word holds if it is neither null nor an address.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Immediate {
    Bool(bool),
    Integer(i64),
    Float(f64),
}

#[inline(always)]
pub const fn is_immediate(word: u64) -> bool {
    word >> ADDRESS_BITS != 0
}

pub const fn is_narrow(integer: i64) -> bool {
    (integer as u64).wrapping_add(ZERO) >> NARROW_BITS == 1
}

impl Immediate {
    /// `None` for an integer that is not narrow.
    #[inline]
    pub fn pack(self) -> Option<u64> {
        match self {
            Self::Bool(truth) => Some(FALSE + u64::from(truth)),
            Self::Integer(integer) => is_narrow(integer).then(|| ZERO.wrapping_add_signed(integer)),
            Self::Float(float) => Some(LOWEST_FLOAT.max(!float.to_bits())),
        }
    }

    /// `None` for null and for an address.
    #[inline]
    pub fn unpack(word: u64) -> Option<Self> {
        is_immediate(word).then(|| match word {
            LOWEST_FLOAT.. => Self::Float(f64::from_bits(!word)),
            _ if word >> NARROW_BITS == 1 => Self::Integer(word.wrapping_sub(ZERO) as i64),
            _ => Self::Bool(word != FALSE),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Immediate::{self, Bool, Float, Integer};

    #[test]
    fn the_ends_of_each_kind_read_back() {
        let floats = [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::MIN, f64::MIN_POSITIVE];
        let integers = [0, -1, (1 << 48) - 1, -(1 << 48)];
        let all = floats.map(Float).into_iter().chain(integers.map(Integer));
        for value in all.chain([Bool(false), Bool(true)]) {
            assert_eq!(value.pack().and_then(Immediate::unpack), Some(value));
        }
        assert_eq!([1 << 48, -(1 << 48) - 1, i64::MIN].map(|it| Integer(it).pack()), [None; 3]);
    }

    #[test]
    fn no_nan_passes_for_an_address() {
        for bits in [u64::MAX, 0xffff_0000_0000_0001, 0xfffc << 48, 0xfff8 << 48, u64::MAX >> 1] {
            let unpacked = Float(f64::from_bits(bits)).pack().and_then(Immediate::unpack);
            assert!(matches!(unpacked, Some(Float(nan)) if nan.is_nan()), "{bits:x}");
        }
    }
}
