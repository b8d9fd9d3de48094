//! The machine's registers, and the moves and jumps that the templates share.

use cranelift_assembler_x64::gpr::enc;
use cranelift_assembler_x64::{Amode, AmodeOffsetPlusKnownOffset, GprMem, Registers, inst};
use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::condcodes::IntCC;

use super::homes::Home;

pub type Register = u8;

pub use enc::{R8, R9, R10, R11, R12, R13, R14, RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP};

/// `RAX`, `RCX`, `RDX` and `R11` are the templates' own.
pub const FOR_VALUES: [Register; 5] = [RDI, RSI, R8, R9, R10];
pub const PINNED: Register = enc::R15;
pub const XMM0: Register = 0;
pub const XMM1: Register = 1;

/// A register, or memory.
pub type Operand = GprMem<Register, Register>;

pub struct Numbered;

impl Registers for Numbered {
    type ReadGpr = Register;
    type ReadWriteGpr = Register;
    type WriteGpr = Register;
    type ReadXmm = Register;
    type ReadWriteXmm = Register;
    type WriteXmm = Register;
}

/// Appends instructions to an [`Assembler`]. Their destinations come first.
macro_rules! emit {
    ($code:expr; $($name:ident $($operand:expr),*);+) => {{
        $(cranelift_assembler_x64::inst::$name::<$crate::codegen::templates::assembler::Numbered>::new(
            $($operand),*
        )
        .encode(&mut $code.bytes);)+
    }};
}
pub(super) use emit;

/// The instructions that can fault take a trap code, and nothing reads it.
pub const FAULT: cranelift_assembler_x64::TrapCode =
    cranelift_assembler_x64::TrapCode(std::num::NonZero::<u8>::MIN);

/// A condition code, as the opcodes of `jcc`, `setcc` and `cmovcc` hold it.
#[derive(Clone, Copy)]
pub struct Condition(u8);

impl Condition {
    pub const OVERFLOW: Self = Self(0x0);
    pub const PARITY: Self = Self(0xa);

    pub fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<IntCC> for Condition {
    fn from(comparison: IntCC) -> Self {
        Self(match comparison {
            IntCC::UnsignedLessThan => 0x2,
            IntCC::UnsignedGreaterThanOrEqual => 0x3,
            IntCC::Equal => 0x4,
            IntCC::NotEqual => 0x5,
            IntCC::UnsignedLessThanOrEqual => 0x6,
            IntCC::UnsignedGreaterThan => 0x7,
            IntCC::SignedLessThan => 0xc,
            IntCC::SignedGreaterThanOrEqual => 0xd,
            IntCC::SignedLessThanOrEqual => 0xe,
            IntCC::SignedGreaterThan => 0xf,
        })
    }
}

/// A jump that has yet to be aimed. It is known by where it ends.
#[must_use]
pub struct Jump(u32);

pub fn address(base: Register, offset: i32) -> Amode<Register> {
    let simm32 = AmodeOffsetPlusKnownOffset { simm32: offset.into(), offset: None };
    Amode::ImmReg { base, simm32, trap: None }
}

impl Home {
    pub fn immediate(self) -> Option<i32> {
        if let Self::Constant(value) = self { value.try_into().ok() } else { None }
    }
}

#[derive(Default)]
pub struct Assembler {
    pub bytes: Vec<u8>,
}

/// None of the moves changes the flags.
impl Assembler {
    pub fn offset(&self) -> u32 {
        self.bytes.len() as u32
    }

    pub fn load(&mut self, to: Register, from: Home) {
        match (from, from.immediate()) {
            (_, Some(value)) => emit!(self; movq_mi_sxl to, value),
            (Home::Register(own), _) if own == to => {}
            (Home::Register(own), _) => emit!(self; movq_rm to, own),
            (Home::Slot(offset), _) => emit!(self; movq_rm to, address(RBP, offset)),
            (Home::Constant(value), _) => emit!(self; movabsq_oi to, value.cast_unsigned()),
            (Home::Address(offset), _) => emit!(self; leaq_rm to, address(RBP, offset)),
        }
    }

    /// The register that it is in, or else `spare`, which then has it.
    pub fn in_register(&mut self, home: Home, spare: Register) -> Register {
        let register = if let Home::Register(own) = home { own } else { spare };
        self.load(register, home);
        register
    }

    pub fn operand(&mut self, home: Home, spare: Register) -> Operand {
        match home {
            Home::Slot(offset) => address(RBP, offset).into(),
            _ => self.in_register(home, spare).into(),
        }
    }

    /// It may change `RAX`.
    pub fn store(&mut self, to: Amode<Register>, from: Home) {
        if let Some(value) = from.immediate() {
            return emit!(self; movq_mi_sxl to, value);
        }
        let from = self.in_register(from, RAX);
        emit!(self; movq_mr to, from);
    }

    /// It may change `RAX`.
    pub fn copy(&mut self, to: Home, from: Home) {
        match to {
            Home::Register(to) => self.load(to, from),
            Home::Slot(_) if to == from => {}
            Home::Slot(offset) => self.store(address(RBP, offset), from),
            Home::Constant(_) | Home::Address(_) => unreachable!("no code writes such a value"),
        }
    }

    /// Makes these copies, each to a home from a home, as if all at once.
    pub fn copy_all(&mut self, mut copies: Vec<(Home, Home)>) {
        copies.retain(|(to, from)| to != from);
        while let Some(&(blocked, _)) = copies.first() {
            let is_read = |home: Home| copies.iter().any(|&(_, from)| from == home);
            if let Some(index) = copies.iter().position(|&(to, _)| !is_read(to)) {
                let (to, from) = copies.swap_remove(index);
                self.copy(to, from);
                continue;
            }
            // Only cycles are left. This opens one, which is then finished before another is opened.
            self.load(R11, blocked);
            for (_, from) in copies.iter_mut().filter(|(_, from)| *from == blocked) {
                *from = Home::Register(R11);
            }
        }
    }

    /// Sign-extends as many low bits as a `ty` has.
    pub fn sign_extend(&mut self, to: Register, from: Operand, ty: Type) {
        match ty.bits() {
            8 => emit!(self; movsbq_rm to, from),
            16 => emit!(self; movswq_rm to, from),
            32 => emit!(self; movslq_rm to, from),
            _ if from == to.into() => {}
            _ => emit!(self; movq_rm to, from),
        }
    }

    pub fn zero_extend(&mut self, to: Register, from: Operand, ty: Type) {
        match ty.bits() {
            8 => emit!(self; movzbq_rm to, from),
            16 => emit!(self; movzwq_rm to, from),
            32 => emit!(self; movl_rm to, from),
            _ => self.sign_extend(to, from, ty),
        }
    }

    /// The assembler has a type for each condition, so these take the one for overflow, which is number 0.
    fn with_condition(&mut self, Condition(code): Condition, emit: impl FnOnce(&mut Self)) {
        let start = self.bytes.len();
        emit(self);
        let escape = self.bytes[start..].iter().position(|&byte| byte == 0x0f);
        self.bytes[start + escape.expect("its opcode has two bytes") + 1] |= code;
    }

    /// Sets the register to 1 if the condition holds, and otherwise to 0.
    pub fn set_if(&mut self, condition: impl Into<Condition>, to: Register) {
        self.with_condition(condition.into(), |code| emit!(code; seto_m to));
        emit!(self; movzbq_rm to, to);
    }

    pub fn move_if(&mut self, condition: impl Into<Condition>, to: Register, from: Operand) {
        self.with_condition(condition.into(), |code| emit!(code; cmovoq_rm to, from));
    }

    pub fn jump_if(&mut self, condition: impl Into<Condition>) -> Jump {
        self.with_condition(condition.into(), |code| inst::jo_d32::new(0).encode(&mut code.bytes));
        Jump(self.offset())
    }

    pub fn jump(&mut self) -> Jump {
        inst::jmp_d32::new(0).encode(&mut self.bytes);
        Jump(self.offset())
    }

    /// The last instruction's displacement from the instruction pointer, which is aimed as a jump's is.
    pub fn last_displacement(&self) -> Jump {
        Jump(self.offset())
    }

    pub fn fence(&mut self) {
        inst::mfence_zo::new().encode(&mut self.bytes);
    }

    pub fn aim(&mut self, Jump(end): Jump, target: u32) {
        let displacement = self.bytes[..end as usize].last_chunk_mut().expect("a jump ends there");
        *displacement = target.wrapping_sub(end).to_le_bytes();
    }

    pub fn land(&mut self, jump: Jump) {
        self.aim(jump, self.offset());
    }
}
