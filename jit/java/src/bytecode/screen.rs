//! Looks at a class file before `cafebabe` does, for what that library ignores or cannot survive.

use std::borrow::Cow;

use crate::Error;
use crate::error::NEWEST_RELEASE;

/// A class file's major version is its release plus this.
const VERSION_OFFSET: u16 = 44;
const PREVIEW_MINOR_VERSION: u16 = 0xffff;

pub fn version(file: &str, bytes: &[u8]) -> Result<(), Error> {
    let file = file.to_owned();
    let (true, Some(minor), Some(major)) =
        (bytes.starts_with(b"\xca\xfe\xba\xbe"), u16_at(bytes, 4), u16_at(bytes, 6))
    else {
        return Err(Error::Damaged {
            file,
            cause: "it does not start as a class file does".into(),
        });
    };
    match major.saturating_sub(VERSION_OFFSET) {
        release if release > NEWEST_RELEASE => Err(Error::TooNew { file, release }),
        _ if minor == PREVIEW_MINOR_VERSION => Err(Error::Preview { file }),
        _ => Ok(()),
    }
}

/// The upper half of a NaN that no compiler writes.
const DISGUISE: [u8; 2] = [0x7f, 0xe5];

/// Where each entry of a constant pool starts, by its index. It ends at the first damaged entry.
pub struct Pool<'b> {
    bytes: &'b [u8],
    starts: Vec<usize>,
}

impl<'b> Pool<'b> {
    pub fn new(bytes: &'b [u8]) -> Self {
        // No entry has the index 0, or the one after a `long` or a `double`. The file's first byte
        // is no tag.
        const UNUSED: usize = 0;
        let (mut at, mut starts) = (10, vec![UNUSED]);
        while starts.len() < u16_at(bytes, 8).map_or(0, usize::from) {
            let size = match bytes.get(at..) {
                Some([1, high, low, ..]) => 3 + usize::from(u16::from_be_bytes([*high, *low])),
                Some([7 | 8 | 16 | 19 | 20, ..]) => 3,
                Some([15, ..]) => 4,
                Some([3 | 4 | 9..=12 | 17 | 18, ..]) => 5,
                Some([5 | 6, ..]) => 9,
                _ => break,
            };
            starts.push(at);
            starts.extend(matches!(bytes[at], 5 | 6).then_some(UNUSED));
            at += size;
        }
        Self { bytes, starts }
    }

    /// `cafebabe` refuses a dynamic constant as an argument of a bootstrap method, which is how a
    /// pattern switch names an enum constant. So each becomes a float, of the same size, that holds
    /// the index of its own bootstrap method.
    pub fn disguise_dynamic_constants(&self) -> Cow<'b, [u8]> {
        const FLOAT: u8 = 4;
        const DYNAMIC: u8 = 17;
        let mut result = Cow::Borrowed(self.bytes);
        for &at in &self.starts {
            if let [DYNAMIC, high, low, _, _, ..] = self.bytes[at..] {
                let float = [FLOAT, DISGUISE[0], DISGUISE[1], high, low];
                result.to_mut()[at..at + 5].copy_from_slice(&float);
            }
        }
        result
    }

    /// Whether the call that `code` starts with names an interface's method. `cafebabe` does not say.
    pub fn names_interface_method(&self, code: &[u8]) -> bool {
        const INTERFACE_METHOD: u8 = 11;
        let start = u16_at(code, 1).and_then(|index| self.starts.get(usize::from(index)));
        start.is_some_and(|&at| self.bytes[at] == INTERFACE_METHOD)
    }
}

/// The index of the bootstrap method, if `float` is a disguised dynamic constant.
pub fn dynamic_constant(float: f32) -> Option<u16> {
    let bytes = float.to_be_bytes();
    u16_at(&bytes, 2).filter(|_| bytes.starts_with(&DISGUISE))
}

/// Whether every switch and wide jump stays within `code`. `cafebabe` adds their offsets unchecked,
/// and reserves memory for as many cases as a switch claims.
pub fn jumps_are_bounded(code: &[u8]) -> bool {
    let mut at = 0;
    while at < code.len() {
        match end_of_instruction(code, at) {
            Some(end) => at = end,
            None => return false,
        }
    }
    true
}

fn end_of_instruction(code: &[u8], at: usize) -> Option<usize> {
    let word = |at: usize| Some(i32::from_be_bytes(*code.get(at..)?.first_chunk()?));
    let is_near = |at: usize| word(at).is_some_and(|it| it.unsigned_abs() as usize <= code.len());
    let default = (at + 4) & !3;
    let switch = |cases: Option<i32>, stride: usize, header: usize| {
        let cases = usize::try_from(cases?).ok()?;
        let mut offsets = (0..cases).map(|case| default + 12 + case * stride);
        (is_near(default) && offsets.all(is_near)).then(|| default + header + cases * stride)
    };
    Some(match code[at] {
        // tableswitch, lookupswitch, goto_w and jsr_w, and wide.
        0xaa => switch(word(default + 8)?.checked_sub(word(default + 4)?)?.checked_add(1), 4, 12)?,
        0xab => switch(word(default + 4), 8, 8)?,
        0xc8 | 0xc9 => is_near(at + 1).then_some(at + 5)?,
        0xc4 => at + if code.get(at + 1) == Some(&0x84) { 6 } else { 4 },
        0x10 | 0x12 | 0x15..=0x19 | 0x36..=0x3a | 0xa9 | 0xbc => at + 2,
        0x11 | 0x13 | 0x14 | 0x84 | 0x99..=0xa8 | 0xb2..=0xb8 => at + 3,
        0xbb | 0xbd | 0xc0 | 0xc1 | 0xc6 | 0xc7 => at + 3,
        0xc5 => at + 4,
        0xb9 | 0xba => at + 5,
        _ => at + 1,
    })
}

fn u16_at(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

#[test]
fn a_switch_cannot_claim_more_cases_than_it_has() {
    let table =
        |high: i32| [0xaa00_0000_u32 as i32, 0, 0, high, 0, 0].map(i32::to_be_bytes).concat();
    assert!(jumps_are_bounded(&table(1)));
    assert!(!jumps_are_bounded(&table(2)));
    assert!(!jumps_are_bounded(&table(i32::MAX)));
}
