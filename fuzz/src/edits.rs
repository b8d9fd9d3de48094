//! Changes to IR text that often leave it valid.

use std::ops::Range;

use fastrand::Rng;

/// Words that can stand for one another.
const FAMILIES: &[&str] = &[
    "bool i8 i16 i32 i64 f32 f64 Object Thread Object[] i8[]",
    "add sub mul div rem udiv urem min max and or xor shl shr ushr pow",
    "eq ne lt le gt ge ult ule ugt uge",
    "neg abs not sqrt floor ceil sin cos exp log len hash holds_lock",
    "convert zext bitcast",
    "load atomic_load",
    "store atomic_store",
    "is cast",
    "call spawn tailcall",
    "print write blackhole nonnull lock unlock join assert exit throw ret",
    "lock unlock notify notify_all fence",
];

const LITERALS: &str = "0 1 -1 2 64 255 65536 0x7fffffff -0x80000000 0x7fffffffffffffff \
                        -0x8000000000000000 0.5 -0.0 nan inf true false null \"\"";

/// The text after one change, unless the change that was drawn has no place in it.
pub fn any(text: &str, dice: &mut Rng) -> Option<String> {
    if dice.u8(..3) == 0 { change_lines(text, dice) } else { replace_word(text, dice) }
}

fn change_lines(text: &str, dice: &mut Rng) -> Option<String> {
    let mut lines: Vec<_> = text.lines().collect();
    let from = dice.choice(0..lines.len())?;
    // Variables and labels mean something only nearby.
    let to = dice.usize(from.saturating_sub(8)..lines.len().min(from + 8));
    match dice.u8(..4) {
        0 => drop(lines.remove(from)),
        1 => lines.insert(to, lines[from]),
        2 => lines[to] = lines[from],
        _ => lines.swap(from, to),
    }
    Some(lines.join("\n"))
}

fn replace_word(text: &str, dice: &mut Rng) -> Option<String> {
    let words = words(text);
    let index = dice.choice(0..words.len())?;
    let old = &text[words[index].clone()];
    let family = FAMILIES.iter().find(|family| family.split(' ').any(|word| word == old));
    let is_operand = old.starts_with(|c: char| c == '%' || c == '-' || c.is_ascii_digit());
    let candidates: Vec<_> = match family {
        Some(family) => family.split(' ').collect(),
        None if is_operand && dice.u8(..3) == 0 => LITERALS.split(' ').collect(),
        None => {
            let nearby = &words[index.saturating_sub(40)..words.len().min(index + 40)];
            let nearby = nearby.iter().map(|range| &text[range.clone()]);
            nearby.filter(|word| kind(word) == kind(old)).collect()
        }
    };
    let mut edited = text.to_owned();
    edited.replace_range(words[index].clone(), dice.choice(candidates)?);
    Some(edited)
}

/// Tells operands, globals, classes and other names apart, by how they usually start.
fn kind(word: &str) -> Option<char> {
    word.chars().next().map(|first| match first {
        '%' | '-' | '0'..='9' => '%',
        '@' => '@',
        'A'..='Z' => 'A',
        _ => 'a',
    })
}

fn words(text: &str) -> Vec<Range<usize>> {
    let is_mark = |c: char| c.is_ascii_whitespace() || "(){}[],.:=".contains(c);
    let mut start = 0;
    let ranges = text.split(is_mark).map(|word| {
        let range = start..start + word.len();
        start = range.end + 1;
        range
    });
    ranges.filter(|range| !range.is_empty()).collect()
}
