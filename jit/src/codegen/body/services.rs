//! The intrinsics, and the other instructions that are little more than a call into the runtime.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use unbar_runtime::abi::{self, Claim, Entry, PrintKind, TrapCode, header};

use super::Body;
use crate::FastPath;
use crate::codegen::clif::{Region, context_field};
use crate::ir::{
    Checks, Effects, Few, FuncId, Intrinsic, Op, PrintStyle, Query, Runner, Type, Value,
};

impl Body<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        checks: Checks,
    ) -> Option<clif::Value> {
        match intrinsic {
            Intrinsic::Len { array } => {
                let array = self.target(array, checks);
                return Some(self.length(array));
            }
            Intrinsic::TypeNumber { object } => {
                let object = self.target(object, checks);
                return Some(self.class_of(object));
            }
            Intrinsic::WeakKey { weak } => {
                return Some(self.read_weak(weak, abi::weak::KEY, checks));
            }
            Intrinsic::WeakValue { weak } => {
                return Some(self.read_weak(weak, abi::weak::VALUE, checks));
            }
            Intrinsic::NonNull { object } if self.is_any(object) => {
                let (word, kept) = (self.get(object), checks.contains(Checks::NULL_TARGET));
                let failure = (TrapCode::NullReference, Claim::TargetNotNull);
                self.guard(kept, failure, |body| body.clif.is_zero(word));
            }
            Intrinsic::NonNull { object } => _ = self.target(object, checks),
            Intrinsic::Hash { object } if self.fast_path(FastPath::Inline) == FastPath::Inline => {
                let object = self.target(object, checks);
                return Some(self.hash(object));
            }
            Intrinsic::Finished { fiber } => return Some(self.finished(fiber, checks)),
            Intrinsic::Fence { object } => self.fence(object),
            Intrinsic::Assert { condition } => {
                let condition = self.get(condition);
                self.trap_if_zero(condition, TrapCode::AssertionFailed);
            }
            Intrinsic::Blackhole { value } => self.blackhole(value),
            _ => return self.call_entry_of(intrinsic, checks),
        }
        None
    }

    /// It needs no barrier: the pause that ends marking rescans whatever gets the result.
    fn read_weak(&mut self, weak: Value, offset: u32, checks: Checks) -> clif::Value {
        let weak = self.target(weak, checks);
        self.clif.load(types::I64, Region::Fields, weak, offset as i32)
    }

    /// Only an object's first use calls the runtime, which chooses its hash.
    fn hash(&mut self, object: clif::Value) -> clif::Value {
        let ([first_use, done], cold) = (self.clif.create_blocks(), self.clif.is_cold());
        let word = self.clif.load(types::I64, Region::Headers, object, 0);
        let high = self.clif.ins().ushr_imm_u(word, i64::from(header::HASH_SHIFT));
        let high = self.clif.ins().ireduce(types::I32, high);
        let known = self.clif.ins().band_imm_u(high, i64::from(header::MAX_HASH));
        self.clif.ins().brif(known, done, &[known.into()], first_use, &[]);
        self.clif.enter(first_use, true);
        self.call_slow_path(Entry::Hash, &[object]);
        let chosen = self.runtime_result(Type::I32);
        self.clif.ins().jump(done, &[chosen.into()]);
        self.clif.enter(done, cold);
        self.clif.append_block_param(done, types::I32)
    }

    /// An intrinsic with no code of its own passes its operands to the one entry that it names.
    fn call_entry_of(&mut self, intrinsic: Intrinsic, checks: Checks) -> Option<clif::Value> {
        let Effects { entries: &[entry], dereferences, .. } = self.effects else {
            panic!("`{}` needs code of its own, or exactly one entry", intrinsic.word());
        };
        let word = |&operand: &Value| match dereferences == Some(operand) {
            true => self.target(operand, checks),
            false => self.get_word(operand),
        };
        let args: Few<_> = intrinsic.operands().into_iter().map(word).collect();
        self.call_runtime(entry, &args);
        intrinsic.result().map(|ty| self.runtime_result(ty))
    }

    pub(super) fn spawn(
        &mut self,
        runner: Runner,
        function: FuncId,
        args: &[Value],
    ) -> clif::Value {
        let adapter = self.clif.word(self.lowering.adapter_number(function) as i64);
        let args: Vec<_> = args.iter().map(|&arg| self.get(arg)).collect();
        let words = self.pass_in_memory(&args);
        let entry = if runner == Runner::Fiber { Entry::NewFiber } else { Entry::Spawn };
        self.call_runtime(entry, &[adapter, words]);
        self.runtime_result(runner.ty())
    }

    fn finished(&mut self, fiber: Value, checks: Checks) -> clif::Value {
        let fiber = self.target(fiber, checks);
        let switch = self.clif.load(types::I64, Region::Fields, fiber, abi::fiber::SWITCH as i32);
        let offset = offset_of!(abi::fiber::Switch, status) as i32;
        let status = self.clif.load(types::I64, Region::Fields, switch, offset);
        self.clif.ins().icmp_imm_s(IntCC::Equal, status, abi::fiber::FINISHED as i64)
    }

    pub(super) fn print(&mut self, values: &[Value], style: PrintStyle) {
        let mut words = Vec::new();
        for &value in values {
            let kind = match self.function.ty(value) {
                Type::BOOL => PrintKind::Bool,
                Type::F32 => PrintKind::F32,
                Type::F64 => PrintKind::F64,
                ty if ty.is_reference() => PrintKind::Bytes,
                _ => PrintKind::Integer,
            };
            words.extend([self.clif.word(kind as i64), self.get(value)]);
        }
        if style == PrintStyle::Line {
            words.extend([self.clif.word(PrintKind::Newline as i64); 2]);
        }
        let args = [self.pass_in_memory(&words), self.clif.word(words.len() as i64 / 2)];
        let entry = if style == PrintStyle::Error { Entry::PrintError } else { Entry::Print };
        self.call_runtime(entry, &args);
    }

    pub(super) fn query(&mut self, query: Query) -> clif::Value {
        let query = match query {
            Query::WallClock => abi::Query::WallClock,
            Query::HeapUsed => abi::Query::HeapUsed,
            Query::HeapSize => abi::Query::HeapSize,
            Query::HeapLimit => abi::Query::HeapLimit,
            Query::Processors => abi::Query::Processors,
            Query::ThreadId => abi::Query::ThreadId,
        };
        let query = self.clif.word(query as i64);
        self.call_runtime(Entry::Query, &[query]);
        self.runtime_result(Op::QUERY_RESULT)
    }

    /// One store, to a word that means nothing between calls.
    fn blackhole(&mut self, value: Value) {
        let word = self.get_word(value);
        let context = self.clif.context();
        self.clif.write(context, context_field!(result), word);
    }
}
