//! `new`: a bump of the TLAB's top, a share of a folded group's bump, or a slot in the frame.
//!
//! A TLAB is zeroed a step ahead of its top, so the fast path writes only the header and an array's length.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use target_lexicon::Architecture;
use unbar_runtime::abi::{Claim, Entry, MAX_INLINE_LENGTH, WORD, header};

use super::Body;
use crate::FastPath;
use crate::codegen::Symbol;
use crate::codegen::clif::{Region, context_field};
use crate::codegen::probes::Counter;
use crate::ir::{Inst, ObjectSizes, Op, Placement, Type, Value};

/// A larger stack object is a primitive array, and a loop zeroes it.
const MAX_ZEROED_IN_LINE: u64 = 528;
const ZEROED_IN_A_STEP: u64 = 64;

/// What a `new` makes.
#[derive(Clone, Copy)]
struct Request {
    variable: Value,
    ty: Type,
    length: Option<Value>,
    placement: Placement,
    overwritten: Option<Value>,
    /// `None` unless the length is a constant of an ordinary size.
    size: Option<u64>,
}

impl Request {
    fn fixed_size(self) -> u64 {
        self.size.expect("folded objects and instances have constant sizes")
    }
}

impl Body<'_, '_> {
    fn request(&self, inst: &Inst) -> Option<Request> {
        let (&Op::New { length, placement, overwritten }, Some(variable)) = (&inst.op, inst.result)
        else {
            return None;
        };
        let ty = self.function.ty(variable);
        let constant_length = length.and_then(|length| self.function.integer(length));
        let size = self.lowering.layout.objects.of(ty, constant_length);
        Some(Request { variable, ty, length, placement, overwritten, size })
    }

    pub(super) fn reserve_stack_objects(&mut self) {
        let function = self.function;
        for inst in self.lifetimes.order().iter().flat_map(|&block| &function.blocks[block].insts) {
            if let Some(request) = self.request(inst).filter(|r| r.placement == Placement::Stack) {
                let elements = u64::from(header::ELEMENTS_OFFSET);
                let bytes = match request.size.unwrap_or(ObjectSizes::SMALL_ARRAY) {
                    size @ ..=MAX_ZEROED_IN_LINE if request.size.is_some() => size,
                    size => elements + (size - elements).next_multiple_of(ZEROED_IN_A_STEP),
                };
                let slot = self.frame_slot(bytes as u32);
                self.stack_objects.insert(request.variable, slot);
            }
        }
    }

    /// `rest` is the rest of the block, which starts with any objects that are folded into this one.
    pub(super) fn allocate(&mut self, inst: &Inst, rest: &[Inst]) -> clif::Value {
        self.count_execution();
        let request = self.request(inst).expect("the instruction is a `new`");
        let length = request.length.map(|length| self.get_word(length));
        if request.placement == Placement::Stack {
            return self.allocate_in_frame(request, length);
        }
        let following = rest.iter().map_while(|inst| self.request(inst));
        let folded = following.take_while(|next| next.placement == Placement::Folded);
        let folded_bytes: u64 = folded.map(Request::fixed_size).sum();
        let object = match request.placement {
            Placement::Folded => self.carve(request, length),
            Placement::Immortal => {
                let class = self.clif.word(self.lowering.layout.classes.id(request.ty).0.into());
                self.call_runtime(Entry::AllocateImmortal, &[class]);
                self.runtime_result(Type::OBJECT)
            }
            _ if folded_bytes > 0 => {
                self.group = Some(self.reserve_group(request.fixed_size() + folded_bytes));
                self.carve(request, length)
            }
            _ => self.allocate_alone(request, length),
        };
        if folded_bytes == 0 {
            self.publish();
        }
        self.count(Counter::HeapBytes, |body| body.size(request, length));
        object
    }

    fn allocate_alone(&mut self, request: Request, length: Option<clif::Value>) -> clif::Value {
        let class = self.lowering.layout.classes.id(request.ty);
        let fast = |body: &mut Self, slow| {
            if let (None, Some(length)) = (request.size, length) {
                // A negative length is a huge one here.
                let limit = MAX_INLINE_LENGTH as i64;
                let huge = body.clif.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, length, limit);
                body.clif.leave_if(huge, slow);
            }
            let size = body.size(request, length);
            let object = body.bump(size, slow);
            body.write_header(object, request.ty, length);
            object
        };
        // The fence after an allocation is too early to hide stale elements from a racing thread.
        let overwritten = request.overwritten.filter(|_| !self.needs_fences());
        let entry = if overwritten.is_some() { Entry::AllocateUnzeroed } else { Entry::Allocate };
        self.take_from_heap(fast, entry, |body| {
            let mut args =
                vec![body.clif.word(class.0.into()), length.unwrap_or_else(|| body.clif.word(0))];
            args.extend(overwritten.map(|count| body.get_word(count)));
            args
        })
    }

    fn reserve_group(&mut self, bytes: u64) -> clif::Value {
        let fast = |body: &mut Self, slow| {
            let size = body.clif.word(bytes as i64);
            body.bump(size, slow)
        };
        self.take_from_heap(fast, Entry::Reserve, |body| vec![body.clif.word(bytes as i64)])
    }

    /// Tries `fast`, unless allocation is by call, and falls back on `entry` with `args` and the probe.
    fn take_from_heap(
        &mut self,
        fast: impl FnOnce(&mut Self, clif::Block) -> clif::Value,
        entry: Entry,
        args: impl FnOnce(&mut Self) -> Vec<clif::Value>,
    ) -> clif::Value {
        let by_call = |body: &mut Self, call: fn(&mut Self, Entry, &[clif::Value])| {
            let mut args = args(body);
            args.push(body.clif.word((body.lowering.first_probe + body.probe) as i64));
            call(body, entry, &args);
            body.runtime_result(Type::OBJECT)
        };
        match self.fast_path(self.lowering.options.allocation) {
            FastPath::Call => by_call(self, Self::call_runtime),
            FastPath::Inline => self
                .with_slow_path(
                    |body, slow| Some(fast(body, slow)),
                    |body| Some(by_call(body, Self::call_slow_path)),
                )
                .expect("both paths give an address"),
        }
    }

    fn bump(&mut self, size: clif::Value, slow: clif::Block) -> clif::Value {
        let context = self.clif.context();
        let top = self.clif.read(context, context_field!(top));
        let end = self.clif.ins().iadd(top, size);
        // After the branch, Cranelift would compute `end` a second time for this store.
        self.clif.write(context, context_field!(top), end);
        let limit = self.clif.read(context, context_field!(limit));
        let full = self.clif.ins().icmp(IntCC::UnsignedGreaterThan, end, limit);
        let ([refill, fits], cold) = (self.clif.create_blocks(), self.clif.is_cold());
        self.clif.ins().brif(full, refill, &[], fits, &[]);

        self.clif.enter(refill, true);
        self.call_helper(Symbol::Zero, &[]);
        let context = self.clif.context();
        let [end, limit] = [context_field!(top), context_field!(limit)]
            .map(|field| self.clif.read(context, field));
        let has_room = self.clif.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
        self.clif.leave_if(has_room, fits);
        self.clif.write(context, context_field!(top), top);
        self.clif.ins().jump(slow, &[]);

        self.clif.enter(fits, cold);
        top
    }

    /// Takes the next object of the open group. No safepoint lies between a group's objects.
    fn carve(&mut self, request: Request, length: Option<clif::Value>) -> clif::Value {
        let object = self.group.expect("a folded allocation follows the first of its group");
        self.group = Some(self.clif.ins().iadd_imm_s(object, request.fixed_size() as i64));
        self.write_header(object, request.ty, length);
        object
    }

    fn allocate_in_frame(&mut self, request: Request, length: Option<clif::Value>) -> clif::Value {
        let object = self.reference(request.variable);
        if self.checks_claims() {
            self.call_runtime(Entry::CheckStackSlot, &[object]);
        }
        self.write_header(object, request.ty, length);
        let (region, start) = match length {
            Some(_) => (Region::Elements, header::ELEMENTS_OFFSET),
            None => (Region::Fields, header::FIELDS_OFFSET),
        };
        match (request.size, length) {
            (Some(size @ ..=MAX_ZEROED_IN_LINE), _) => {
                let zero = self.clif.word(0);
                for offset in (start as i32..size as i32).step_by(WORD as usize) {
                    self.clif.store(region, zero, object, offset);
                }
            }
            (size, length) => {
                let bytes = self.size(request, length);
                if size.is_none() {
                    self.claim(Claim::FitsSlot, |body| {
                        let slot = ObjectSizes::SMALL_ARRAY as i64;
                        body.clif.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, bytes, slot)
                    });
                }
                self.zero_elements(object, bytes);
            }
        }
        object
    }

    /// Zeroes the elements of a stack array of `size` bytes. It goes by whole steps, which the
    /// array's slot has room for.
    fn zero_elements(&mut self, array: clif::Value, size: clif::Value) {
        let ([step, done], cold) = (self.clif.create_blocks(), self.clif.is_cold());
        let first = self.clif.word(header::ELEMENTS_OFFSET.into());
        self.clif.ins().jump(step, &[first.into()]);
        let offset = self.clif.append_block_param(step, types::I64);
        self.clif.enter(step, cold);
        let (address, word) = (self.clif.ins().iadd(array, offset), self.clif.word(0));
        let (zeros, flags) = (
            self.clif.ins().splat(types::I64X2, word),
            self.clif.unaligned_flags(Region::Elements),
        );
        for offset in (0..ZEROED_IN_A_STEP as i32).step_by(types::I64X2.bytes() as usize) {
            self.clif.ins().store(flags, zeros, address, offset);
        }
        let next = self.clif.ins().iadd_imm_s(offset, ZEROED_IN_A_STEP as i64);
        let more = self.clif.ins().icmp(IntCC::UnsignedLessThan, next, size);
        self.clif.ins().brif(more, step, &[next.into()], done, &[]);
        self.clif.enter(done, cold);
    }

    fn write_header(&mut self, object: clif::Value, ty: Type, length: Option<clif::Value>) {
        let word = self.clif.word(header::fresh(self.lowering.layout.classes.id(ty)) as i64);
        self.clif.store(Region::Headers, word, object, 0);
        if let Some(length) = length {
            self.clif.store(Region::Headers, length, object, header::LENGTH_OFFSET as i32);
        }
    }

    /// A thread that finds the object through a data race must still see its header and zeroes.
    fn publish(&mut self) {
        if self.needs_fences() {
            self.clif.ins().fence();
        }
    }

    /// No other thread can get a stack object, so that needs nothing.
    pub(super) fn fence(&mut self, object: Value) {
        let is_on_stack = self.stack_objects.contains_key(&self.lifetimes.first_name(object));
        if is_on_stack || !self.lowering.effects.threaded() {
            return;
        }
        if self.reorders_stores() {
            self.clif.ins().fence();
        } else {
            // This takes no bytes, and keeps Cranelift from dropping a store that a later one replaces.
            self.clif.ins().sequence_point();
        }
    }

    fn needs_fences(&self) -> bool {
        self.reorders_stores() && self.lowering.effects.threaded()
    }

    fn reorders_stores(&self) -> bool {
        self.lowering.isa.triple().architecture != Architecture::X86_64
    }

    fn size(&mut self, request: Request, length: Option<clif::Value>) -> clif::Value {
        let (None, Some(length)) = (request.size, length) else {
            return self.clif.word(request.fixed_size() as i64);
        };
        let element = self.element_type(request.variable);
        let bytes = self.scale(length, element);
        let size = self.clif.ins().iadd_imm_s(bytes, i64::from(header::ELEMENTS_OFFSET));
        if element.size() == WORD {
            return size;
        }
        let padded = self.clif.ins().iadd_imm_s(size, i64::from(WORD - 1));
        self.clif.ins().band_imm_s(padded, -i64::from(WORD))
    }
}
