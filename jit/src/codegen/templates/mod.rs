//! Baseline code for x86-64, from a fixed sequence of machine instructions for each one of CLIF.
//!
//! Most baseline code runs only a few times, so Cranelift takes far longer to compile it than it takes to
//! run. This makes one pass to give each value a [home](homes), and one to write the code. The lowering
//! is the same as for Cranelift, and so are the frames and the calling conventions.
//!
//! Every value is held as 64 bits in a general register or a slot. A narrower integer is sign-extended,
//! which keeps its order both signed and unsigned. A float is held as the integer with its bits.
//!
//! A function that needs what has no template here is [`Declined`], and Cranelift compiles it.

mod arithmetic;
mod assembler;
mod calls;
mod control;
mod homes;
mod memory;

use std::sync::Arc;

use cranelift_codegen::ir::{Block, Function, Inst, Opcode, SourceLoc, Type, Value};
use cranelift_entity::SecondaryMap;

use self::assembler::{Assembler, Jump, RAX, Register};
use self::homes::{Home, Homes};
use super::code::{Marks, Relocation, ReturnPoint};
use super::{MachineCode, Symbol};

/// The function is left to Cranelift.
pub struct Declined;

type Emitted<T = ()> = Result<T, Declined>;

pub fn compile(
    symbol: Symbol,
    function: &Function,
    imports: &[Symbol],
    marks: &Marks,
    most_bytes: usize,
) -> Emitted<MachineCode> {
    let homes = Homes::of(function)?;
    let mut emitter = Emitter {
        function,
        imports,
        marks,
        homes: &homes,
        code: Assembler::default(),
        starts: SecondaryMap::new(),
        jumps: Vec::new(),
        checks: Vec::new(),
        calls: Vec::new(),
        relocations: Vec::new(),
        next: None,
    };
    emitter.prologue();
    let is_cold = |&block: &Block| function.layout.is_cold(block);
    let (cold, hot): (Vec<_>, Vec<_>) = homes.blocks.iter().copied().partition(is_cold);
    let mut order = hot.into_iter().chain(cold).peekable();
    while let Some(block) = order.next() {
        emitter.next = order.peek().copied();
        emitter.block(block)?;
        if emitter.code.offset() as usize > most_bytes {
            return Err(Declined);
        }
    }
    emitter.failed_checks()?;
    Ok(emitter.finish(symbol))
}

struct Emitter<'a> {
    function: &'a Function,
    imports: &'a [Symbol],
    marks: &'a Marks,
    homes: &'a Homes,
    code: Assembler,
    starts: SecondaryMap<Block, u32>,
    jumps: Vec<(Jump, Block)>,
    checks: Vec<(Jump, SourceLoc)>,
    calls: Vec<EmittedCall>,
    relocations: Vec<Relocation>,
    /// The block that comes after the current one in the code.
    next: Option<Block>,
}

struct EmittedCall {
    location: SourceLoc,
    return_address: u32,
    handler: Option<Block>,
}

impl Emitter<'_> {
    fn block(&mut self, block: Block) -> Emitted {
        self.starts[block] = self.code.offset();
        let mut insts = self.function.layout.block_insts(block).peekable();
        while let Some(inst) = insts.next() {
            match insts.next_if(|&user| self.only_decides(inst, user)) {
                Some(user) => {
                    let condition = self.compare(inst);
                    self.decide(user, condition)?;
                }
                None => self.instruction(inst)?,
            }
        }
        Ok(())
    }

    fn instruction(&mut self, inst: Inst) -> Emitted {
        match self.opcode(inst) {
            Opcode::SequencePoint => Ok(()),
            opcode if homes::is_free(opcode) => Ok(()),
            opcode if opcode.is_call() => self.call(inst),
            Opcode::Return => self.leave(inst),
            Opcode::Trapz | Opcode::Trapnz => self.control(inst),
            opcode if opcode.is_terminator() => self.control(inst),
            opcode if opcode.can_load() || opcode.can_store() => self.access(inst),
            Opcode::Fence => self.access(inst),
            _ => self.compute(inst),
        }
    }

    fn finish(mut self, symbol: Symbol) -> MachineCode {
        for (jump, block) in self.jumps {
            self.code.aim(jump, self.starts[block]);
        }
        let (homes, frame_size) = (self.homes, self.homes.frame_size);
        let slot_offsets: Arc<[i32]> = self.marks.slot_offsets(|slot| homes.stack_slots[slot]);
        let call_sites = self.calls.iter().filter_map(|call| {
            let (address, handler) = (call.return_address, call.handler.map(|it| self.starts[it]));
            let point = ReturnPoint { address, handler, frame_size };
            self.marks.call_site(call.location, point, &slot_offsets)
        });
        MachineCode {
            call_sites: call_sites.collect(),
            frame_size,
            ..MachineCode::of_bytes(symbol, self.code.bytes, self.relocations)
        }
    }

    fn opcode(&self, inst: Inst) -> Opcode {
        self.function.dfg.insts[inst].opcode()
    }

    fn ty(&self, value: Value) -> Type {
        self.function.dfg.value_type(value)
    }

    fn home(&self, value: Value) -> Home {
        self.homes.of_value(value)
    }

    /// The register to compute `value` in: its own, if it has one.
    fn register_for(&self, value: Value) -> Register {
        if let Home::Register(own) = self.home(value) { own } else { RAX }
    }

    /// Makes the low bits of `register` the value.
    fn define(&mut self, value: Value, register: Register) {
        self.code.sign_extend(register, register.into(), self.ty(value));
        self.code.copy(self.home(value), Home::Register(register));
    }
}
