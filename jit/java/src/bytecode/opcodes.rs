//! Maps each of the JVM's opcodes to an [`Instruction`].

use std::rc::Rc;

use cafebabe::constant_pool::BootstrapArgument;
use unbar::builder::{BinaryOp, CompareOp};

use super::decode::{self, Decoder};
use super::pool::{Pool, dynamic_constant};
use super::reader::Reader;
use super::{Constant, Damage, FieldRef, Instruction, Invoke, OBJECT, Shuffle, Test, Type, format};

const INVOKEDYNAMIC: u8 = 0xba;
const MULTIANEWARRAY: u8 = 0xc5;

/// Whether decoding `bytecode` can need a [`Decoder`]. An operand that looks like such an opcode counts.
pub fn may_add_to_class(bytecode: &[u8]) -> bool {
    bytecode.contains(&INVOKEDYNAMIC) || bytecode.contains(&MULTIANEWARRAY)
}

/// The instructions of one method, as the file has them.
pub struct Opcodes<'p> {
    pool: &'p Pool,
    bytes: &'p [u8],
    starts: Vec<usize>,
}

impl<'p> Opcodes<'p> {
    pub fn new(pool: &'p Pool, bytes: &'p [u8]) -> Result<Self, Damage> {
        let (mut at, mut starts) = (0, Vec::with_capacity(bytes.len()));
        while at < bytes.len() {
            starts.push(at);
            at = format::end_of_instruction(bytes, at).ok_or("a jump leaves the method")?;
        }
        Ok(Self { pool, bytes, starts })
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// The index of the instruction that starts at the byte `offset`.
    pub fn index(&self, offset: usize) -> usize {
        self.starts.partition_point(|&at| at < offset)
    }

    pub fn instruction(
        &self,
        index: usize,
        decoder: Option<&mut Decoder>,
    ) -> Result<Instruction, Damage> {
        use CompareOp::{Eq, Ge, Gt, Le, Lt, Ne};
        use Instruction as I;
        const TESTS: [CompareOp; 6] = [Eq, Ne, Lt, Ge, Gt, Le];

        let (pool, r) = (self.pool, &mut Reader::new(self.bytes, self.starts[index]));
        let opcode = r.u8()?;
        // The opcode's place in the run that starts with `first`.
        let nth = |first: u8| usize::from(opcode - first);
        let near = |r: &mut Reader| r.u16().map(|it| self.target(index, it.cast_signed().into()));
        let branch = |test, yes| I::Branch { test, yes, no: index + 1 };
        let int = |value| I::Push(Constant::Int(value));
        let decoder = || decoder.ok_or("an instruction is decoded after its class");

        Ok(match opcode {
            0x00 => I::Nop,
            0x01 => I::Push(Constant::Null),
            0x02..=0x08 => int(i32::from(opcode) - 3),
            0x09..=0x0a => I::Push(Constant::Long((opcode - 0x09).into())),
            0x0b..=0x0d => I::Push(Constant::Float((opcode - 0x0b).into())),
            0x0e..=0x0f => I::Push(Constant::Double((opcode - 0x0e).into())),
            0x10 => int(r.u8()?.cast_signed().into()),
            0x11 => int(r.u16()?.cast_signed().into()),
            0x12 => load_constant(&pool.loadable(r.u8()?.into())?)?,
            0x13..=0x14 => load_constant(&pool.loadable(r.u16()?)?)?,

            0x15..=0x19 => I::Load(r.u8()?.into()),
            0x1a..=0x2d => I::Load(nth(0x1a) % 4),
            0x2e..=0x35 => I::LoadElement(element_type(nth(0x2e))),
            0x36..=0x3a => I::Store(r.u8()?.into()),
            0x3b..=0x4e => I::Store(nth(0x3b) % 4),
            0x4f..=0x56 => I::StoreElement(element_type(nth(0x4f))),
            0x57..=0x58 => I::Shuffle(Shuffle::Pop { words: 1 + nth(0x57) }),
            0x59..=0x5b => I::Shuffle(Shuffle::Duplicate { words: 1, under: nth(0x59) }),
            0x5c..=0x5e => I::Shuffle(Shuffle::Duplicate { words: 2, under: nth(0x5c) }),
            0x5f => I::Shuffle(Shuffle::Swap),

            0x60..=0x63 => I::Binary(BinaryOp::Add),
            0x64..=0x67 => I::Binary(BinaryOp::Sub),
            0x68..=0x6b => I::Binary(BinaryOp::Mul),
            0x6c..=0x6f => I::Binary(BinaryOp::Div),
            0x70..=0x73 => I::Binary(BinaryOp::Rem),
            0x74..=0x77 => I::Negate,
            0x78..=0x79 => I::Binary(BinaryOp::Shl),
            0x7a..=0x7b => I::Binary(BinaryOp::Shr),
            0x7c..=0x7d => I::Binary(BinaryOp::Ushr),
            0x7e..=0x7f => I::Binary(BinaryOp::And),
            0x80..=0x81 => I::Binary(BinaryOp::Or),
            0x82..=0x83 => I::Binary(BinaryOp::Xor),
            0x84 => I::Increment(r.u8()?.into(), r.u8()?.cast_signed().into()),
            0x88 | 0x8b | 0x8e => I::Convert(Type::Int),
            0x85 | 0x8c | 0x8f => I::Convert(Type::Long),
            0x86 | 0x89 | 0x90 => I::Convert(Type::Float),
            0x87 | 0x8a | 0x8d => I::Convert(Type::Double),
            0x91 => I::Convert(Type::Byte),
            0x92 => I::Convert(Type::Char),
            0x93 => I::Convert(Type::Short),
            0x94 | 0x95 | 0x97 => I::Order { unordered: -1 },
            0x96 | 0x98 => I::Order { unordered: 1 },

            0x99..=0x9e => branch(Test::Zero(TESTS[nth(0x99)]), near(r)?),
            0x9f..=0xa6 => branch(Test::Pair(TESTS[nth(0x9f) % TESTS.len()]), near(r)?),
            0xc6..=0xc7 => branch(Test::Zero(TESTS[nth(0xc6)]), near(r)?),
            0xa7 => I::Jump(near(r)?),
            0xc8 => I::Jump(self.target(index, r.i32()?)),
            0xaa..=0xab => self.switch(index, opcode == 0xaa)?,
            0xac..=0xb0 => I::Return { has_value: true },
            0xb1 => I::Return { has_value: false },
            0xbf => I::Throw,

            0xb2 => get_static(pool.field(r.u16()?)?),
            0xb3 => I::PutStatic(pool.field(r.u16()?)?),
            0xb4 => I::GetField(pool.field(r.u16()?)?),
            0xb5 => I::PutField(pool.field(r.u16()?)?),
            0xb6 | 0xb9 => I::Invoke(Invoke::Virtual, pool.method(r.u16()?)?),
            0xb7 => I::Invoke(Invoke::Special, pool.method(r.u16()?)?),
            0xb8 => I::Invoke(Invoke::Static, pool.method(r.u16()?)?),
            INVOKEDYNAMIC => decoder()?.call_site(&pool.call_site(r.u16()?)?)?,
            0xbb => I::New(pool.class(r.u16()?)?),
            0xbc => I::NewArray(primitive_type(r.u8()?)?),
            0xbd => I::NewArray(pool.ty(r.u16()?)?),
            MULTIANEWARRAY => decoder()?.nested_arrays(&pool.ty(r.u16()?)?, r.u8()?.into())?,
            0xbe => I::Length,
            0xc0 => I::Cast(pool.ty(r.u16()?)?),
            0xc1 => I::InstanceOf(pool.ty(r.u16()?)?),
            0xc2 => I::Lock,
            0xc3 => I::Unlock,

            // `wide`, which doubles the size of another's operands.
            0xc4 => match r.u8()? {
                0x15..=0x19 => I::Load(r.u16()?.into()),
                0x36..=0x3a => I::Store(r.u16()?.into()),
                0x84 => I::Increment(r.u16()?.into(), r.u16()?.cast_signed().into()),
                0xa9 => subroutine(),
                _ => return Err("an opcode has no wide form".into()),
            },
            0xa8 | 0xa9 | 0xc9 => subroutine(),
            0xca.. => return Err("an opcode is a reserved one".into()),
        })
    }

    /// The instruction that is `distance` bytes from the one at `index`.
    fn target(&self, index: usize, distance: i32) -> usize {
        self.index(self.starts[index].wrapping_add_signed(distance as isize))
    }

    /// A table has its first and last keys. The other kind has a count, and a key before each target.
    fn switch(&self, index: usize, is_table: bool) -> Result<Instruction, Damage> {
        let r = &mut Reader::new(self.bytes, (self.starts[index] + 1).next_multiple_of(4));
        let default = self.target(index, r.i32()?);
        let keys = if is_table { r.i32()?..=r.i32()? } else { 1..=r.i32()? };
        let case = |key| Ok((if is_table { key } else { r.i32()? }, self.target(index, r.i32()?)));
        Ok(Instruction::Switch { cases: keys.map(case).collect::<Result<_, Damage>>()?, default })
    }
}

fn subroutine() -> Instruction {
    Instruction::Unsupported("the instruction jsr, from before Java 6".into())
}

/// Makes one branch of an `Order` and the test of its result. The test stays, for any jump to it.
pub fn fuse_comparisons(instructions: &mut [Instruction]) {
    use CompareOp::{Ge, Gt, Le, Lt};
    for at in 0..instructions.len() {
        if let [
            Instruction::Order { unordered },
            Instruction::Branch { test: Test::Zero(op), yes, no },
            ..,
        ] = instructions[at..]
        {
            // An ordering is false of NaN, so a branch that NaN takes tests the opposite one.
            let (op, yes, no) = match (op, unordered) {
                (Lt, -1) => (Ge, no, yes),
                (Le, -1) => (Gt, no, yes),
                (Gt, 1) => (Le, no, yes),
                (Ge, 1) => (Lt, no, yes),
                _ => (op, yes, no),
            };
            instructions[at] = Instruction::Branch { test: Test::Pair(op), yes, no };
        }
    }
}

/// Assertions are off. Saying so here spares a class that has one its `Class` object, and lets its
/// initialiser run early.
pub fn disable_assertions(instructions: &mut [Instruction]) {
    for at in 0..instructions.len() {
        // A jump to the call brings a `Class` of its own.
        if let [Instruction::Push(Constant::Class(_)), Instruction::Invoke(Invoke::Virtual, it), ..] =
            &instructions[at..]
            && &*it.name == "desiredAssertionStatus"
            && !instructions
                .iter()
                .filter_map(Instruction::targets)
                .flatten()
                .any(|to| to == at + 1)
        {
            instructions[at] = Instruction::Push(Constant::Int(0));
            instructions[at + 1] = Instruction::Nop;
        }
    }
}

/// `int.class` compiles to `Integer.TYPE`. As a real field that would give each box an initialiser.
fn get_static(field: Rc<FieldRef>) -> Instruction {
    match Type::Class(field.class.clone()).unboxed().filter(|_| &*field.name == "TYPE") {
        Some(primitive) => Instruction::Push(Constant::Class(primitive)),
        // Assertions are off, and as a constant that keeps what they call out of the program.
        None if &*field.name == "$assertionsDisabled" => Instruction::Push(Constant::Int(1)),
        None => Instruction::GetStatic(field),
    }
}

fn load_constant(loadable: &BootstrapArgument) -> Result<Instruction, Damage> {
    let constant = match loadable {
        BootstrapArgument::LiteralConstant(literal) => Some(decode::constant(literal)),
        BootstrapArgument::ClassInfo(name) => Some(Constant::Class(decode::named_type(name)?)),
        BootstrapArgument::MethodHandle(_) | BootstrapArgument::MethodType(_) => None,
    };
    let is_dynamic =
        |it: &Constant| matches!(*it, Constant::Float(it) if dynamic_constant(it).is_some());
    Ok(match constant.filter(|constant| !is_dynamic(constant)) {
        Some(constant) => Instruction::Push(constant),
        None => Instruction::Unsupported("a constant of java.lang.invoke".into()),
    })
}

/// The element type of the `nth` of the opcodes that load, or that store, an element.
fn element_type(nth: usize) -> Type {
    match nth {
        0 => Type::Int,
        1 => Type::Long,
        2 => Type::Float,
        3 => Type::Double,
        4 => Type::class(OBJECT),
        5 => Type::Byte,
        6 => Type::Char,
        _ => Type::Short,
    }
}

/// The element type that the operand of `newarray` stands for.
fn primitive_type(code: u8) -> Result<Type, Damage> {
    Ok(match code {
        4 => Type::Boolean,
        5 => Type::Char,
        6 => Type::Float,
        7 => Type::Double,
        8 => Type::Byte,
        9 => Type::Short,
        10 => Type::Int,
        11 => Type::Long,
        _ => return Err("an array is made of no known type".into()),
    })
}
