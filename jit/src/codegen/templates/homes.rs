//! Gives each value one *home*, a register or a slot, for its whole life, by a linear scan.
//!
//! Blocks and instructions are numbered in the order of the layout, where each block comes after one
//! that leads to it, and so after all that dominate it. A value lives from its definition to its last use,
//! and on to the end of any loop that it is live into. It gets a register if one is free for that long
//! and no call comes between, and otherwise a slot of the frame.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_codegen::ir::{Block, Function, Inst, InstructionData, Opcode, StackSlot, Value};
use cranelift_entity::SecondaryMap;
use unbar_runtime::abi::WORD;

use super::assembler::{FOR_VALUES, PINNED, RBP, RSP, Register};
use super::calls::{CALLEE_SAVED, STACK_ALIGNMENT, bytes_on_stack};
use super::{Declined, Emitted};

/// Cranelift shares slots better, which the tiers' bound on frames relies on.
const MOST_SLOTS: usize = 512;

/// Ordering the moves of an edge takes time for each pair of them.
const MOST_BLOCK_PARAMETERS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Register(Register),
    /// The value is in memory, at this offset from the frame pointer.
    Slot(i32),
    Constant(i64),
    /// The value is the frame pointer plus this.
    Address(i32),
}

pub struct Homes {
    /// The blocks that can be reached, in the order of the layout.
    pub blocks: Vec<Block>,
    values: SecondaryMap<Value, Life>,
    /// Each stack slot's offset from the frame pointer.
    pub stack_slots: SecondaryMap<StackSlot, i32>,
    /// A throw restores no register. So a function that catches must save those that its caller keeps.
    pub catches: bool,
    /// The bytes from the frame pointer down to the stack pointer.
    pub frame_size: u32,
}

type InstNumber = u32;

#[derive(Clone, Copy, Default)]
struct Life {
    end: InstNumber,
    uses: u32,
    home: Option<Home>,
}

/// What the walk over the layout finds.
#[derive(Default)]
struct Survey {
    /// The values that need a home, in rising order of where they are first written.
    definitions: Vec<(InstNumber, Value)>,
    calls: Vec<InstNumber>,
    /// Where each loop starts, and where an edge goes back there.
    back_edges: Vec<(InstNumber, InstNumber)>,
    outgoing_bytes: u32,
}

#[derive(Clone, Copy, Default)]
enum Reached {
    #[default]
    No,
    Targeted,
    At(InstNumber),
    PassedOver,
}

/// Whether its result is known without any code.
pub fn is_free(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Iconst | F32const | F64const | StackAddr | GetPinnedReg)
        || matches!(opcode, GetStackPointer | GetFramePointer)
}

impl Homes {
    pub fn of(function: &Function) -> Emitted<Self> {
        let mut homes = Self {
            blocks: Vec::new(),
            values: SecondaryMap::with_capacity(function.dfg.num_values()),
            stack_slots: SecondaryMap::new(),
            catches: !function.dfg.exception_tables.is_empty(),
            frame_size: 0,
        };
        homes.values.resize(function.dfg.num_values());
        if homes.catches {
            homes.reserve(CALLEE_SAVED.len() as u32 * WORD);
        }
        for (slot, data) in &function.sized_stack_slots {
            homes.stack_slots[slot] = homes.reserve(data.size);
        }
        let survey = homes.survey(function)?;
        let outgoing_bytes = survey.outgoing_bytes;
        homes.allocate(survey)?;
        homes.frame_size = (homes.frame_size + outgoing_bytes).next_multiple_of(STACK_ALIGNMENT);
        Ok(homes)
    }

    pub fn of_value(&self, value: Value) -> Home {
        self.values[value].home.expect("a definition dominates its uses")
    }

    pub fn is_used_once(&self, value: Value) -> bool {
        self.values[value].uses == 1
    }

    fn reserve(&mut self, bytes: u32) -> i32 {
        self.frame_size += bytes.next_multiple_of(WORD);
        -(self.frame_size as i32)
    }

    fn survey(&mut self, function: &Function) -> Emitted<Survey> {
        let (dfg, mut survey, mut here) = (&function.dfg, Survey::default(), 0);
        let mut reached = SecondaryMap::<Block, Reached>::with_capacity(dfg.num_blocks());
        let entry = function.layout.entry_block().ok_or(Declined)?;
        reached[entry] = Reached::Targeted;
        survey.definitions.extend(dfg.block_params(entry).iter().map(|&param| (here, param)));
        for block in function.layout.blocks() {
            if let Reached::No = reached[block] {
                reached[block] = Reached::PassedOver;
                continue;
            } else if dfg.num_block_params(block) > MOST_BLOCK_PARAMETERS {
                return Err(Declined);
            }
            here += 1;
            reached[block] = Reached::At(here);
            self.blocks.push(block);
            dfg.block_params(block).iter().for_each(|&param| self.values[param].end = here);
            for inst in function.layout.block_insts(block) {
                here += 1;
                self.note(function, inst, here, &mut survey)?;
                let edges =
                    dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables);
                for target in edges.iter().map(|edge| edge.block(&dfg.value_lists)) {
                    match reached[target] {
                        Reached::No => {
                            reached[target] = Reached::Targeted;
                            let params = dfg.block_params(target).iter();
                            survey.definitions.extend(params.map(|&param| (here, param)));
                        }
                        Reached::Targeted => {}
                        Reached::At(start) => survey.back_edges.push((start, here)),
                        Reached::PassedOver => return Err(Declined),
                    }
                }
            }
        }
        survey.back_edges.sort_unstable();
        Ok(survey)
    }

    fn note(
        &mut self,
        function: &Function,
        inst: Inst,
        here: InstNumber,
        survey: &mut Survey,
    ) -> Emitted {
        let (dfg, opcode) = (&function.dfg, function.dfg.insts[inst].opcode());
        if is_free(opcode) {
            self.values[dfg.first_result(inst)].home = Some(self.known_home(function, inst));
            return Ok(());
        }
        for value in dfg.inst_values(inst) {
            debug_assert!(dfg.value_is_real(value), "the lowering makes no aliases");
            let life = &mut self.values[value];
            (life.end, life.uses) = (here, life.uses + 1);
        }
        for &result in dfg.inst_results(inst) {
            if dfg.value_type(result).is_vector() {
                return Err(Declined);
            }
            self.values[result].end = here + 1;
            survey.definitions.push((here, result));
        }
        if opcode.is_call() {
            let signature = &dfg.signatures[dfg.call_signature(inst).ok_or(Declined)?];
            survey.calls.push(here);
            survey.outgoing_bytes = survey.outgoing_bytes.max(bytes_on_stack(signature));
        }
        Ok(())
    }

    fn known_home(&self, function: &Function, inst: Inst) -> Home {
        match function.dfg.insts[inst] {
            InstructionData::UnaryImm { imm, .. } => {
                let unused = i64::BITS - function.dfg.ctrl_typevar(inst).bits();
                Home::Constant(imm.bits() << unused >> unused)
            }
            InstructionData::UnaryIeee32 { imm, .. } => {
                Home::Constant(imm.bits().cast_signed().into())
            }
            InstructionData::UnaryIeee64 { imm, .. } => Home::Constant(imm.bits().cast_signed()),
            InstructionData::StackAddr { stack_slot, offset, .. } => {
                Home::Address(self.stack_slots[stack_slot] + i32::from(offset))
            }
            other => Home::Register(match other.opcode() {
                Opcode::GetPinnedReg => PINNED,
                Opcode::GetStackPointer => RSP,
                Opcode::GetFramePointer => RBP,
                opcode => unreachable!("{opcode} needs code"),
            }),
        }
    }

    /// An instruction reads its operands before it writes, so a home can be taken again where a life ends.
    fn allocate(&mut self, Survey { definitions, calls, back_edges, .. }: Survey) -> Emitted {
        let mut free_from = [0; FOR_VALUES.len()];
        let mut slots = BinaryHeap::new();
        for (start, value) in definitions {
            let mut end = self.values[value].end;
            let later_loops = &back_edges[back_edges.partition_point(|edge| edge.0 <= start)..];
            for &(header, latch) in later_loops {
                if header > end {
                    break;
                }
                end = end.max(latch + 1);
            }
            let next_call = calls.get(calls.partition_point(|&call| call <= start));
            let free = free_from.iter().position(|&from| from <= start);
            let home = if let Some(index) = free.filter(|_| next_call.is_none_or(|&it| it >= end)) {
                free_from[index] = end;
                Home::Register(FOR_VALUES[index])
            } else {
                let is_free = slots.peek().is_some_and(|&(Reverse(from), _)| from <= start);
                let reused = is_free.then(|| slots.pop()).flatten();
                let offset = reused.map_or_else(|| self.reserve(WORD), |(_, offset)| offset);
                slots.push((Reverse(end), offset));
                Home::Slot(offset)
            };
            self.values[value].home = Some(home);
            if slots.len() > MOST_SLOTS {
                return Err(Declined);
            }
        }
        Ok(())
    }
}
