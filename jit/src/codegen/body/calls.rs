//! Calls: to IR functions, through dispatch, to the host, to other fibers, and into the runtime.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    self as clif, BlockArg, BlockCall, ExceptionTableData, ExceptionTableItem, InstBuilder,
    TrapCode as MachineTrap, types,
};
use unbar_runtime::abi::{Entry, Leaf, LiveSlots, WORD};

use super::Body;
use super::control::Arguments;
use crate::codegen::Symbol;
use crate::codegen::clif::{Destination, Region, context_field, machine_type};
use crate::codegen::code::FrameDuringCall;
use crate::codegen::symbol::{Registers, signature};
use crate::ir::{self, Block, Call, Callee, Checks, ExternId, Type, Value};

/// Ends a block after a call that does not return.
const UNREACHABLE: MachineTrap = MachineTrap::unwrap_user(1);

impl Body<'_, '_> {
    pub(super) fn call(&mut self, call: &Call, checks: Checks) -> Option<clif::Value> {
        let (destination, args) = self.prepare(call, checks);
        let collects = self.lowering.effects.call_can_collect(call.callee);
        let live = if collects { self.safepoint() } else { LiveSlots::default() };
        let inst = self.emit_call(destination, &args, live);
        match call.callee {
            Callee::Extern(_) | Callee::Switch(_) => {
                self.result_type(call.callee).map(|ty| self.runtime_result(ty))
            }
            _ => self.clif.inst_results(inst).first().copied(),
        }
    }

    /// A throw restores no register, so every reference is spilled whether or not the callee can collect.
    pub(super) fn try_call(
        &mut self,
        call: &Call,
        checks: Checks,
        [returned, handler]: [Block; 2],
        catches_traps: bool,
    ) {
        let first_lock = catches_traps.then(|| self.clif.read_once(context_field!(locks_taken)));
        let (destination, args) = self.prepare(call, checks);
        let live = self.safepoint();
        let (arguments, result) = match call.callee {
            Callee::Extern(_) | Callee::Switch(_) => (Arguments::InContext, None),
            callee => (Arguments::Returned, self.result_type(callee)),
        };
        let returned = self.depart(returned, arguments, false);
        let thrown = match first_lock {
            Some(_) => self.clif.create_block(),
            None => self.depart(handler, Arguments::InContext, true),
        };
        let result = result.map(|ty| {
            self.clif.append_block_param(returned, machine_type(ty));
            BlockArg::TryCallRet(0)
        });
        let table = |function: &mut clif::Function, signature| {
            let lists = &mut function.dfg.value_lists;
            let returned = BlockCall::new(returned, result, lists);
            let thrown = ExceptionTableItem::Default(BlockCall::new(thrown, [], lists));
            function.dfg.exception_tables.push(ExceptionTableData::new(
                signature,
                returned,
                [thrown],
            ))
        };
        self.at_call_site(FrameDuringCall { live, catches_traps }, |body| match destination {
            Destination::Direct(symbol) => {
                let callee = body.clif.callee(symbol);
                let signature = body.clif.func.dfg.ext_funcs[callee].signature;
                let table = table(body.clif.func, signature);
                body.clif.ins().try_call(callee, &args, table)
            }
            Destination::Indirect(signature, code) => {
                let signature = body.clif.import_signature(signature);
                let table = table(body.clif.func, signature);
                body.clif.ins().try_call_indirect(code, &args, table)
            }
        });
        if let Some(first_lock) = first_lock {
            self.clif.enter(thrown, true);
            self.take_trap(first_lock, handler);
        }
    }

    /// A trap arrives as null, since the frames that it left had no stack maps to allocate with.
    fn take_trap(&mut self, first_lock: clif::Value, handler: Block) {
        let caught = self.with_slow_path(
            |body, slow| {
                let exception = body.runtime_result(Type::OBJECT);
                let is_trap = body.clif.is_zero(exception);
                body.clif.leave_if(is_trap, slow);
                Some(exception)
            },
            |body| {
                body.call_slow_path(Entry::TakeTrap, &[first_lock]);
                Some(body.runtime_result(Type::OBJECT))
            },
        );
        let caught = Arguments::Caught(caught.expect("both paths give an object"));
        let onward = self.depart(handler, caught, true);
        self.clif.ins().jump(onward, &[]);
    }

    /// It has no stub and no stack map, and the room below the stack's limit is enough for it.
    pub(super) fn call_leaf(&mut self, leaf: ExternId, args: &[Value]) -> Option<clif::Value> {
        let context = self.clif.context();
        let leaves = self.clif.read(context, context_field!(leaves));
        let code = match self.lowering.module.may_be_on_fiber() {
            true => offset_of!(Leaf, code_for_fibers),
            false => offset_of!(Leaf, code),
        };
        let [code, data] = [code, offset_of!(Leaf, data)].map(|field| {
            let offset = self.lowering.layout.extern_number(leaf) * size_of::<Leaf>() + field;
            self.clif.load(types::I64, Region::Tables, leaves, offset as i32)
        });
        let mut words = vec![context.0, data];
        for &arg in args {
            let is_float = self.function.ty(arg).is_float();
            words.push(if is_float { self.get(arg) } else { self.get_word(arg) });
        }
        let declared = &self.lowering.module.externs[leaf].signature;
        let passed = |ty: Type| if ty.is_float() { ty } else { Type::I64 };
        let params = [Type::I64; 2].into_iter().chain(declared.params.iter().copied().map(passed));
        let native =
            ir::Signature { params: params.collect(), result: declared.result.map(passed) };
        let call_conv = self.lowering.isa.default_call_conv();
        let native = clif::Signature { call_conv, ..signature(&native) };
        let call = self.clif.call(Destination::Indirect(native, code), &words);
        let (&result, ty) = self.clif.inst_results(call).first().zip(declared.result)?;
        Some(if ty.is_float() { result } else { self.clif.unpack(result, machine_type(ty)) })
    }

    pub(super) fn tail_call(&mut self, call: &Call, checks: Checks) {
        if let Callee::Extern(_) = call.callee {
            // The host cannot reuse this frame, but it holds nothing and ends with the call.
            self.leave_frame(&call.args);
            self.dying = call.args.iter().map(|&arg| self.lifetimes.first_name(arg)).collect();
            let result = self.call(call, checks);
            self.clif.ins().return_(result.as_slice());
            return;
        }
        let (destination, args) = self.prepare(call, checks);
        self.leave_frame(&call.args);
        match destination {
            Destination::Direct(symbol) => {
                let callee = self.clif.callee(symbol);
                self.clif.ins().return_call(callee, &args)
            }
            Destination::Indirect(signature, code) => {
                let signature = self.clif.import_signature(signature);
                self.clif.ins().return_call_indirect(signature, code, &args)
            }
        };
    }

    fn result_type(&self, callee: Callee) -> Option<Type> {
        self.lowering.module.callee_signature(callee).result
    }

    fn prepare(&mut self, call: &Call, checks: Checks) -> (Destination, Vec<clif::Value>) {
        let args: Vec<_> = call.args.iter().map(|&arg| self.get(arg)).collect();
        match call.callee {
            Callee::Function(id) => (self.clif.destination(id), args),
            Callee::Extern(id) => {
                let number = self.lowering.layout.extern_number(id) as i64;
                let args = vec![self.clif.word(number), self.pass_in_memory(&args)];
                (self.stub(Entry::CallHost, Registers::Clobbered), args)
            }
            Callee::Switch(switch) => {
                let (&value, fiber) = args.split_last().expect("each switch passes a value");
                for &fiber in fiber {
                    self.check_not_null(fiber, checks.contains(Checks::NULL_TARGET));
                }
                let context = self.clif.context();
                self.clif.write(context, context_field!(result), value);
                (Destination::Direct(Symbol::Switch(switch)), fiber.to_vec())
            }
            Callee::Method(selector) => {
                self.check_not_null(args[0], checks.contains(Checks::NULL_TARGET));
                let class = self.class_of(args[0]);
                self.count_class(|_| class);
                let code = self.method_code(selector, self.function.ty(call.args[0]), class);
                let declared = &self.lowering.module.selectors[selector].signature;
                let params = [Type::OBJECT].iter().chain(&declared.params).copied().collect();
                let with_receiver = ir::Signature { params, result: declared.result };
                (Destination::Indirect(signature(&with_receiver), code), args)
            }
        }
    }

    fn emit_call(&mut self, to: Destination, args: &[clif::Value], live: LiveSlots) -> clif::Inst {
        self.at_call_site(FrameDuringCall { live, catches_traps: false }, |body| {
            body.clif.call(to, args)
        })
    }

    fn at_call_site(
        &mut self,
        frame: FrameDuringCall,
        call: impl FnOnce(&mut Self) -> clif::Inst,
    ) -> clif::Inst {
        let around = self.clif.srcloc();
        self.clif.set_srcloc(self.marks.call(self.origin, frame));
        let inst = call(self);
        self.clif.set_srcloc(around);
        inst
    }

    pub(super) fn call_runtime(&mut self, entry: Entry, args: &[clif::Value]) {
        self.call_stub(entry, Registers::Clobbered, args);
    }

    /// Calls the runtime from a cold block, whose call must not cost the hot path its registers.
    pub(super) fn call_slow_path(&mut self, entry: Entry, args: &[clif::Value]) {
        self.call_stub(entry, Registers::Preserved, args);
    }

    /// Calls generated code that never enters the runtime, and so needs no stack map.
    pub(super) fn call_helper(&mut self, helper: Symbol, args: &[clif::Value]) {
        self.emit_call(Destination::Direct(helper), args, LiveSlots::default());
    }

    fn call_stub(&mut self, entry: Entry, registers: Registers, args: &[clif::Value]) {
        let reads_stack =
            entry == Entry::CheckStackSlot || self.lowering.effects.entry_can_collect(entry);
        let live = if reads_stack { self.safepoint() } else { LiveSlots::default() };
        self.emit_call(self.stub(entry, registers), args, live);
    }

    fn stub(&self, entry: Entry, registers: Registers) -> Destination {
        self.assert_named(entry);
        Destination::Direct(Symbol::Stub(entry, registers))
    }

    /// The passes knew only what the table of effects says. An entry that it leaves out could
    /// collect, or trap, where they took that for impossible.
    pub(super) fn assert_named(&self, entry: Entry) {
        let is_named = match entry {
            Entry::Hot => self.lowering.profiling.is_some(),
            Entry::Trap => self.effects.can_trap(),
            Entry::CheckStore | Entry::CheckRange | Entry::CheckStackSlot | Entry::BrokenClaim => {
                self.checks_claims()
            }
            _ => self.effects.entries.contains(&entry),
        };
        assert!(
            is_named,
            "line {} of @{} calls the entry {entry:?}, which the table of effects does not name",
            self.lowering.module.sites[self.origin.site].line, self.function.name,
        );
    }

    /// Ends the block with an entry that does not return.
    pub(super) fn leave_through(&mut self, entry: Entry, argument: clif::Value) {
        self.call_slow_path(entry, &[argument]);
        self.clif.ins().trap(UNREACHABLE);
    }

    pub(super) fn runtime_result(&mut self, ty: Type) -> clif::Value {
        let word = self.clif.read_once(context_field!(result));
        self.clif.unpack(word, machine_type(ty))
    }

    /// Writes the values as words, and gives their address.
    pub(super) fn pass_in_memory(&mut self, values: &[clif::Value]) -> clif::Value {
        let slot = self.scratch.unwrap_or_else(|| self.frame_slot(WORD));
        self.scratch = Some(slot);
        let size = &mut self.clif.func.sized_stack_slots[slot].size;
        *size = (*size).max(values.len() as u32 * WORD);
        let address = self.clif.ins().stack_addr(types::I64, slot, 0);
        for (&value, offset) in values.iter().zip((0..).step_by(WORD as usize)) {
            let word = self.clif.pack(value);
            self.clif.store(Region::Frame, word, address, offset);
        }
        address
    }

    pub(super) fn poll(&mut self) {
        self.poll_if(|body| {
            let limit = body.clif.read_once(context_field!(poll_limit));
            // Of the limit's two values, only the request is negative.
            body.clif.ins().icmp_imm_s(IntCC::SignedLessThan, limit, 0)
        });
    }

    pub(super) fn poll_if(&mut self, requested: impl FnOnce(&mut Self) -> clif::Value) {
        self.with_slow_path(
            |body, slow| {
                let requested = requested(body);
                body.clif.leave_if(requested, slow);
                None
            },
            |body| {
                body.call_slow_path(Entry::Poll, &[]);
                None
            },
        );
    }
}
