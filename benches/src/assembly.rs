//! Reads the listing of a loop, and finds the ways through one turn of it.

use std::fmt;

use anyhow::{Context, Result};

#[derive(Debug)]
pub struct Instruction {
    offset: u32,
    mnemonic: String,
    operands: String,
    /// The IR line that the listing last named.
    pub line: usize,
}

/// Where control goes after an instruction. No mnemonic has different meanings on the two targets.
#[derive(PartialEq)]
enum Flow {
    Next,
    Call,
    Jump,
    Branch,
    Stop,
}

impl Instruction {
    fn parse(text: &str, line: usize) -> Option<Self> {
        let (offset, text) = text.split_once(':')?;
        let (mnemonic, operands) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
        let offset = u32::from_str_radix(offset.trim(), 16).ok()?;
        Some(Self { offset, mnemonic: mnemonic.into(), operands: operands.into(), line })
    }

    fn flow(&self) -> Flow {
        match self.mnemonic.as_str() {
            "call" | "bl" | "blr" => Flow::Call,
            "jmp" | "b" => Flow::Jump,
            "ret" | "ud2" | "udf" | "br" | ".byte" => Flow::Stop,
            "cbz" | "cbnz" | "tbz" | "tbnz" => Flow::Branch,
            other if other.starts_with('j') || other.starts_with("b.") => Flow::Branch,
            _ => Flow::Next,
        }
    }

    pub fn is_call(&self) -> bool {
        self.flow() == Flow::Call
    }

    pub fn is_conditional_branch(&self) -> bool {
        self.flow() == Flow::Branch
    }

    fn destination(&self) -> Option<u32> {
        parse_number(self.operands.rsplit(' ').next()?)
    }

    /// The register and displacement of a memory operand.
    fn address(&self) -> Option<(&str, Option<u32>)> {
        let (address, _) = self.operands.split_once('[')?.1.split_once(']')?;
        let mut parts = address.split([' ', ',']);
        Some((parts.next()?, parts.next_back().and_then(parse_number)))
    }

    #[cfg(test)]
    pub fn uses_stack(&self) -> bool {
        matches!(self.mnemonic.as_str(), "push" | "pop")
            || matches!(self.address(), Some(("rsp" | "rbp" | "sp" | "x29", _)))
    }
}

/// Whether a path uses the thread context's word at `offset`, through the pinned register or a copy.
pub fn uses_context(path: &[&Instruction], offset: usize) -> bool {
    let mut bases = vec!["r15", "x21"];
    path.iter().any(|inst| {
        match inst.operands.split_once(", ") {
            Some((copy, from)) if inst.mnemonic == "mov" && bases.contains(&from) => bases.push(copy),
            _ => {}
        }
        matches!(inst.address(), Some((base, Some(at))) if bases.contains(&base) && at as usize == offset)
    })
}

fn parse_number(text: &str) -> Option<u32> {
    let text = text.trim_start_matches('#');
    text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16)).ok()
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:>6x}:  {} {}", self.offset, self.mnemonic, self.operands)
    }
}

/// One function's instructions, in the order of their offsets.
pub struct Function(Vec<Instruction>);

impl Function {
    pub fn parse(listing: &str, name: &str) -> Result<Self> {
        let heading = format!("{name}:");
        let mut lines = listing.lines().skip_while(|&text| text != heading);
        lines.next().with_context(|| format!("the listing has no {name}"))?;
        let (mut instructions, mut line) = (Vec::new(), 0);
        for text in lines.take_while(|text| !text.is_empty()) {
            let unreadable = || format!("cannot read `{text}` in the listing");
            if let Some(mark) = text.trim_start().strip_prefix("; line ") {
                let number = mark.split(':').next().and_then(|number| number.parse().ok());
                line = number.with_context(unreadable)?;
            } else {
                instructions.push(Instruction::parse(text, line).with_context(unreadable)?);
            }
        }
        Ok(Self(instructions))
    }

    /// Every way round the loop that the conditional branch of IR line `line` closes, from its head.
    pub fn turns(&self, line: usize) -> Result<Vec<Vec<&Instruction>>> {
        let is_latch = |inst: &Instruction| inst.line == line && inst.is_conditional_branch();
        let latch = self.0.iter().position(is_latch).context("the listing has no loop")?;
        let mut turns = Vec::new();
        let mut open: Vec<_> = self.successors(latch).map(|first| vec![first]).collect();
        while let Some(path) = open.pop() {
            let last = path[path.len() - 1];
            if last == latch {
                let mut turn: Vec<_> = path.iter().map(|&index| &self.0[index]).collect();
                let head = (0..path.len()).min_by_key(|&step| path[step]).unwrap_or_default();
                turn.rotate_left(head);
                turns.push(turn);
            } else {
                let unvisited = self.successors(last).filter(|next| !path.contains(next));
                open.extend(unvisited.map(|next| [&path[..], &[next]].concat()));
            }
        }
        Ok(turns)
    }

    fn successors(&self, index: usize) -> impl Iterator<Item = usize> {
        let (inst, next) = (&self.0[index], Some(index + 1).filter(|&next| next < self.0.len()));
        let destination = || self.0.binary_search_by_key(&inst.destination()?, |i| i.offset).ok();
        let successors = match inst.flow() {
            Flow::Next | Flow::Call => [next, None],
            Flow::Jump => [destination(), None],
            Flow::Branch => [next, destination()],
            Flow::Stop => [None, None],
        };
        successors.into_iter().flatten()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const X86_64: &str = "\
@f:
     0:  push rbp
    ; line 2: store %a.b, %c
     1:  mov rax, r15
     3:  cmp rdi, qword ptr [rax + 0x10]
     5:  jae 0xc
     7:  mov qword ptr [rsp + 8], rdi
    ; line 3: br %more, loop, done
     c:  jl 1
     e:  ret
";

    const AARCH64: &str = "\
@f:
    ; line 2: store %a.b, %c
     0:  mov x1, x21
     4:  ldr x1, [x1, #0x10]
     8:  tbnz w1, #1, #0x10
     c:  stur x0, [sp]
    ; line 3: br %more, loop, done
    10:  b.lt #0
    14:  ret
";

    #[test]
    fn both_ways_round_are_found_and_so_is_a_spill() {
        for listing in [X86_64, AARCH64] {
            let function = Function::parse(listing, "@f").unwrap();
            let mut turns = function.turns(3).unwrap();
            turns.sort_by_key(Vec::len);
            let spills = |turn: &Vec<&Instruction>| turn.iter().filter(|i| i.uses_stack()).count();
            let found: Vec<_> = turns.iter().map(|turn| (turn.len(), spills(turn))).collect();
            assert_eq!(found, [(4, 0), (5, 1)], "{listing}");
            assert!(uses_context(&turns[1], 16) && !uses_context(&turns[1], 8));
        }
    }
}
