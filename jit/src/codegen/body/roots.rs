//! Where each live reference is: in a register, in its spill slot, or in both.
//!
//! Cranelift's own stack maps spill a reference at its definition if it lives across any call, even
//! a cold one. Here a reference is spilled at the first safepoint that it meets, and reloaded at the
//! first use after one. In a slow path both happen in the cold block, so the hot path is untouched.
//!
//! Each reference has one slot for its whole life, and the collector updates that slot, so once
//! spilled it is never spilled again. From then on it is one bit until it is next read, so thousands of
//! live references add little to the cost of each call and each edge.

use std::collections::BTreeMap;

use cranelift_codegen::ir::{
    self as clif, BlockArg, InstBuilder, StackSlotData, StackSlotKind, types,
};
use unbar_runtime::abi::{LiveSlots, WORD};

use super::Body;
use crate::codegen::clif::Region;
use crate::ir::{Block, Value};

/// More references than this cannot all be in registers anyway, and each costs code in every slow
/// path and on every edge to a merge.
pub const MAX_IN_REGISTERS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub struct RootState {
    pub spilled: bool,
    /// Always `None` for an object that this frame is known to hold, whose address is a constant.
    pub register: Option<clif::Value>,
}

impl RootState {
    const EVICTED: Self = Self { spilled: true, register: None };
}

#[derive(Clone, Default)]
pub struct FrameRoots {
    /// The slots of all the live references, whether or not they have been spilled.
    taken: LiveSlots,
    /// The live references that are not `RootState::EVICTED`.
    active: BTreeMap<Value, RootState>,
}

impl FrameRoots {
    /// `value` must be live.
    pub fn get(&self, value: Value) -> RootState {
        self.active.get(&value).copied().unwrap_or(RootState::EVICTED)
    }

    /// `value` must be live.
    pub fn set(&mut self, value: Value, root: RootState) {
        if root == RootState::EVICTED {
            self.active.remove(&value);
        } else {
            self.active.insert(value, root);
        }
    }

    /// The references that are in a register, or not yet in their slot.
    pub fn active(&self) -> impl Iterator<Item = Value> {
        self.active.keys().copied()
    }

    fn set_register(&mut self, value: Value, register: Option<clif::Value>) {
        self.set(value, RootState { register, ..self.get(value) });
    }

    fn in_registers(&self) -> Vec<Value> {
        self.active.iter().filter_map(|(&value, root)| root.register.and(Some(value))).collect()
    }
}

fn take(taken: &mut LiveSlots, slot: usize, is_kept_remembered: bool) {
    taken.live.grow_and_insert(slot);
    if is_kept_remembered {
        taken.keep_remembered.grow_and_insert(slot);
    }
}

fn free(taken: &mut LiveSlots, slot: usize) {
    taken.live.remove(slot);
    if taken.keep_remembered.contains(slot) {
        taken.keep_remembered.remove(slot);
    }
}

impl Body<'_, '_> {
    /// Definitions are met in dominance order, so the lowest free slot stays free for as long as
    /// this reference lives.
    pub(super) fn define_reference(&mut self, variable: Value, value: clif::Value) {
        let taken = &self.roots.taken.live;
        let slot = taken.zeroes().next().unwrap_or(taken.len());
        self.slots[variable] = Some(slot);
        take(&mut self.roots.taken, slot, self.lifetimes.is_kept_remembered(variable));
        let register = (!self.stack_objects.contains_key(&variable)).then_some(value);
        self.roots.set(variable, RootState { spilled: false, register });
    }

    /// Leaves live exactly the references that `block` needs.
    pub(super) fn narrow_roots(&mut self, block: Block) {
        let lifetimes = self.lifetimes;
        self.roots.active.retain(|&value, _| lifetimes.is_live_in(block, value));
        // Neighbours differ in few references, however many are live in both.
        let (last, taken) = &mut self.last_entry;
        let slot = |variable: Value| self.slots[variable].expect("a definition dominates its uses");
        lifetimes.only_live_in(*last, block).for_each(|variable| free(taken, slot(variable)));
        for variable in lifetimes.only_live_in(block, *last) {
            take(taken, slot(variable), lifetimes.is_kept_remembered(variable));
        }
        *last = block;
        self.roots.taken.clone_from(taken);
    }

    /// Does nothing unless `value` is a reference, which must then be live.
    pub(super) fn release(&mut self, value: Value) {
        let Some(slot) = self.slots[value] else { return };
        self.roots.active.remove(&value);
        free(&mut self.roots.taken, slot);
    }

    pub(super) fn reference(&mut self, variable: Value) -> clif::Value {
        if let Some(&slot) = self.stack_objects.get(&variable) {
            return self.clif.ins().stack_addr(types::I64, slot, 0);
        }
        self.reload(variable);
        self.roots.get(variable).register.expect("it was just reloaded")
    }

    /// Does nothing unless `value` is a reference that is only in its slot.
    pub(super) fn reload(&mut self, value: Value) {
        if self.slots[value].is_some()
            && self.roots.get(value) == RootState::EVICTED
            && !self.stack_objects.contains_key(&value)
        {
            let address = self.spill_address(value);
            let loaded = self.clif.load(types::I64, Region::Frame, address, 0);
            self.roots.set_register(value, Some(loaded));
        }
    }

    pub(super) fn spill(&mut self, variable: Value) {
        let root = self.roots.get(variable);
        if !root.spilled {
            let value = self.reference(variable);
            let address = self.spill_address(variable);
            self.clif.store(Region::Frame, value, address, 0);
            self.roots.set(variable, RootState { spilled: true, ..root });
        }
    }

    fn evict(&mut self, variable: Value) {
        self.spill(variable);
        self.roots.set(variable, RootState::EVICTED);
    }

    /// Gives the references that stay in registers.
    pub(super) fn evict_surplus(&mut self) -> Vec<Value> {
        let mut held = self.roots.in_registers();
        for variable in held.drain(..held.len().saturating_sub(MAX_IN_REGISTERS)) {
            self.evict(variable);
        }
        held
    }

    /// The current instruction must have read its operands by now.
    pub(super) fn release_dying(&mut self) {
        for value in std::mem::take(&mut self.dying) {
            self.release(value);
        }
    }

    /// Prepares for a call that can collect, and gives its stack map.
    pub(super) fn safepoint(&mut self) -> LiveSlots {
        self.release_dying();
        for variable in Vec::from_iter(self.roots.active()) {
            self.evict(variable);
        }
        self.roots.taken.clone()
    }

    /// A fast path that may leave for a cold block, where `slow` may collect. Both give a word, or
    /// neither does. Afterwards every reference is where it was before.
    pub(super) fn with_slow_path(
        &mut self,
        fast: impl FnOnce(&mut Self, clif::Block) -> Option<clif::Value>,
        slow: impl FnOnce(&mut Self) -> Option<clif::Value>,
    ) -> Option<clif::Value> {
        self.release_dying();
        let held = self.evict_surplus();
        let (before, cold) = (self.roots.clone(), self.clif.is_cold());
        let (slow_block, join) = (self.clif.create_block(), self.clif.create_block());
        let rejoin = |body: &mut Self, result: Option<clif::Value>| {
            let held = held.iter().map(|&variable| body.reference(variable));
            let args: Vec<BlockArg> = held.chain(result).map(BlockArg::from).collect();
            body.clif.ins().jump(join, &args);
        };

        let result = fast(self, slow_block);
        rejoin(self, result);
        self.clif.enter(slow_block, true);
        let result = slow(self);
        rejoin(self, result);

        self.clif.enter(join, cold);
        self.roots = before;
        for &variable in &held {
            let param = self.clif.append_block_param(join, types::I64);
            self.roots.set_register(variable, Some(param));
        }
        result.map(|_| self.clif.append_block_param(join, types::I64))
    }

    pub(super) fn frame_slot(&mut self, bytes: u32) -> clif::StackSlot {
        let data = StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, WORD.ilog2() as u8);
        self.clif.create_sized_stack_slot(data)
    }

    fn spill_address(&mut self, variable: Value) -> clif::Value {
        let index = self.slots[variable].filter(|&slot| self.roots.taken.live.contains(slot));
        let index = index.expect("the reference is live");
        if self.marks.spill_slots.len() <= index {
            self.marks.spill_slots.resize(index + 1, None);
        }
        let slot = self.marks.spill_slots[index].unwrap_or_else(|| self.frame_slot(WORD));
        self.marks.spill_slots[index] = Some(slot);
        self.clif.ins().stack_addr(types::I64, slot, 0)
    }
}
