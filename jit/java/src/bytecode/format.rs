//! Checks the format of a class file. `cafebabe` does most of that, and the rest is what it ignores or
//! cannot survive.

use cafebabe::ParseOptions;

use super::Damage;
use super::layout::{self, Layout};
use super::pool::Pool;
use crate::Error;
use crate::error::NEWEST_RELEASE;

/// A class file's major version is its release plus this.
const VERSION_OFFSET: u16 = 44;
const PREVIEW_MINOR_VERSION: u16 = 0xffff;

/// The release of Java that a class file was compiled for.
pub fn release_of(bytes: &[u8]) -> Option<u16> {
    Some(u16_at(bytes, 6)?.saturating_sub(VERSION_OFFSET))
}

pub fn check_version(file: &str, bytes: &[u8]) -> Result<(), Error> {
    let file = file.to_owned();
    let (true, Some(minor), Some(release)) =
        (bytes.starts_with(b"\xca\xfe\xba\xbe"), u16_at(bytes, 4), release_of(bytes))
    else {
        return Err(Error::Damaged {
            file,
            cause: "it does not start as a class file does".into(),
        });
    };
    match release {
        _ if release > NEWEST_RELEASE => Err(Error::TooNew { file, release }),
        _ if minor == PREVIEW_MINOR_VERSION => Err(Error::Preview { file }),
        _ => Ok(()),
    }
}

pub fn checked_layout(pool: &Pool) -> Result<Layout<'_>, Damage> {
    // `cafebabe` checks a descriptor only if a member has it, and panics at that of an enclosing method.
    pool.descriptors().try_for_each(|index| pool.text(index).map(drop))?;
    let parse = |with_bytecode| {
        let mut options = ParseOptions::default();
        cafebabe::parse_class_with_options(pool.bytes(), options.parse_bytecode(with_bytecode))
            .map(drop)
            .map_err(|error| error.to_string())
    };
    let checked = Layout::of(pool).and_then(|layout| check_jumps(&layout).map(|()| layout));
    // Where both find a fault, `cafebabe` says more about it.
    parse(checked.is_ok())?;
    checked
}

fn check_jumps(layout: &Layout) -> Result<(), Damage> {
    for method in &layout.methods {
        for mut attribute in method.attributes.all("Code") {
            if !jumps_are_bounded(layout::bytecode(&mut attribute)?) {
                return Err(format!("a jump leaves the method `{}`", method.name));
            }
        }
    }
    Ok(())
}

/// Whether every switch and wide jump stays within `code`. `cafebabe` adds their offsets unchecked,
/// and reserves memory for as many cases as a switch claims.
fn jumps_are_bounded(code: &[u8]) -> bool {
    let mut at = 0;
    while at < code.len() {
        match end_of_instruction(code, at) {
            Some(end) => at = end,
            None => return false,
        }
    }
    true
}

pub fn end_of_instruction(code: &[u8], at: usize) -> Option<usize> {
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
