//! What baseline code counts, and how it leaves a loop for better code.
//!
//! A baseline frame holds no stack object and relies on no elision. So it can end at a loop's header,
//! in a tail call of a function that starts there and takes the live variables as its parameters.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;
use unbar_runtime::abi::{Entry, WORD, header};

use super::Body;
use crate::codegen::Symbol;
use crate::codegen::clif::{Region, context_field};
use crate::codegen::symbol::signature;
use crate::ir::{Block, Function, Signature, Type, Value};

/// What one baseline function counts.
pub struct Profiling {
    /// Each block's word in the tables.
    pub counters: PrimaryMap<Block, usize>,
    /// The entry and the loops tell the runtime each time that they have run so often, and the
    /// entry also whenever the stack is deep.
    pub period: Option<u64>,
    /// For each header that better code may start at, the arguments of that code.
    pub loops: FxHashMap<Block, Vec<Value>>,
    /// Templates copy on every edge what Cranelift leaves in place. So Cranelift compiles a
    /// function whose templates would take more bytes than this.
    pub most_bytes: usize,
}

impl Body<'_, '_> {
    pub(super) fn count_block(&mut self, block: Block) {
        let Some(Profiling { counters, period, loops, .. }) = self.lowering.profiling else {
            return;
        };
        let offset = (counters[block] * WORD as usize) as i32;
        let tables = self.clif.read_once(context_field!(tables));
        let before = self.clif.load(types::I64, Region::Tables, tables, offset);
        let count = self.clif.ins().iadd_imm_s(before, 1);
        self.clif.store(Region::Tables, count, tables, offset);
        if let Some(period) = *period
            && (block == Function::ENTRY || loops.contains_key(&block))
        {
            self.report_heat(block, count, period, loops.get(&block));
        }
    }

    fn report_heat(
        &mut self,
        block: Block,
        count: clif::Value,
        period: u64,
        live: Option<&Vec<Value>>,
    ) {
        let beyond = match period.is_power_of_two() {
            true => self.clif.ins().band_imm_s(count, (period - 1) as i64),
            false => self.clif.ins().urem_imm_s(count, period as i64),
        };
        let ([due, next], cold) = (self.clif.create_blocks(), self.clif.is_cold());
        let mut is_due = self.clif.is_zero(beyond);
        if block == Function::ENTRY {
            let pointer = self.clif.ins().get_stack_pointer(types::I64);
            let mark = self.clif.read_once(context_field!(deep_mark));
            let is_deep = self.clif.ins().icmp(IntCC::UnsignedLessThan, pointer, mark);
            is_due = self.clif.ins().bor(is_due, is_deep);
        }
        self.clif.ins().brif(is_due, due, &[], next, &[]);

        self.clif.enter(due, true);
        let numbers = [self.id.index(), block.index()].map(|it| self.clif.word(it as i64));
        self.call_slow_path(Entry::Hot, &numbers);
        if let Some(live) = live {
            let code = self.runtime_result(Type::I64);
            let is_unready = self.clif.is_zero(code);
            self.clif.leave_if(is_unready, next);
            self.go_on_in(code, live);
        } else {
            self.clif.ins().jump(next, &[]);
        }
        self.clif.enter(next, cold);
    }

    fn go_on_in(&mut self, code: clif::Value, live: &[Value]) {
        // What this path reloads is not in a register on the other.
        let roots = self.roots.clone();
        let args: Vec<_> = live.iter().map(|&value| self.get(value)).collect();
        let params = live.iter().map(|&value| self.function.ty(value)).collect();
        let wanted = signature(&Signature { params, result: self.function.signature.result });
        let wanted = self.clif.import_signature(wanted);
        self.clif.ins().return_call_indirect(wanted, code, &args);
        self.roots = roots;
    }

    /// The kinds of number are counted as if they were classes after the last that there can be.
    pub(super) fn count_kind(&mut self, word: clif::Value) {
        let first = i64::from(header::MAX_CLASSES);
        self.count_class(|body| {
            let other = body.clif.word(first + Type::PACKED.len() as i64);
            (first..).zip(Type::PACKED).fold(other, |rest, (number, ty)| {
                let (holds, number) = (body.is_immediate_of(word, ty), body.clif.word(number));
                body.clif.ins().select(holds, number, rest)
            })
        });
    }

    /// Does nothing unless the current instruction is a class site of baseline code.
    pub(super) fn count_class(&mut self, class: impl FnOnce(&mut Self) -> clif::Value) {
        let words = self.lowering.profiling.and(self.lowering.layout.tables.tier_words());
        if let Some(row) = words.and_then(|words| words.class_row(self.origin.site)) {
            let args = [self.clif.word((row * WORD as usize) as i64), class(self)];
            self.call_helper(Symbol::CountClass, &args);
        }
    }
}
