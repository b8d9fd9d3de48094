//! Where each live reference is: in a register, in its spill slot, or in both.
//!
//! Cranelift's own stack maps spill a reference at its definition if it lives across any call, even
//! a cold one. Here a reference is spilled at the first safepoint that it meets, and reloaded at the
//! first use after one. In a slow path both happen in the cold block, so the hot path is untouched.
//!
//! Each reference has one slot for its whole life, and the collector updates that slot, so once
//! spilled it is never spilled again.

use std::collections::BTreeMap;

use cranelift_codegen::ir::{
    self as clif, BlockArg, InstBuilder, StackSlotData, StackSlotKind, types,
};
use fixedbitset::FixedBitSet;
use unbar_runtime::abi::WORD;

use super::Body;
use crate::ir::Value;
use crate::lower::clif::Region;
use crate::lower::code::LiveSlot;

/// More references than this cannot all be in registers anyway, and each costs code in every slow path.
const MAX_IN_REGISTERS: usize = 16;

#[derive(Clone, Copy)]
pub struct Root {
    /// Differs from that of every reference that is live at the same time.
    pub slot: usize,
    pub spilled: bool,
    /// Always `None` for an object that this frame is known to hold, whose address is a constant.
    pub register: Option<clif::Value>,
}

#[derive(Clone, Default)]
pub struct Roots {
    live: BTreeMap<Value, Root>,
    taken_slots: FixedBitSet,
}

impl Roots {
    pub fn get(&self, value: Value) -> Root {
        self.live[&value]
    }

    pub fn insert(&mut self, value: Value, root: Root) {
        self.taken_slots.grow_and_insert(root.slot);
        self.live.insert(value, root);
    }

    pub fn retain(&mut self, keep: impl Fn(Value) -> bool) {
        for (_, root) in self.live.extract_if(.., |&value, _| !keep(value)) {
            self.taken_slots.remove(root.slot);
        }
    }

    fn remove(&mut self, value: Value) {
        if let Some(root) = self.live.remove(&value) {
            self.taken_slots.remove(root.slot);
        }
    }

    fn update(&mut self, value: Value, change: impl FnOnce(&mut Root)) {
        change(self.live.get_mut(&value).expect("the reference is live"));
    }

    fn in_registers(&self) -> Vec<Value> {
        self.live
            .iter()
            .filter(|(_, root)| root.register.is_some())
            .map(|(&value, _)| value)
            .collect()
    }
}

impl Body<'_, '_> {
    /// Definitions are met in dominance order, so the lowest free slot stays free for as long as
    /// this reference lives.
    pub(super) fn define_reference(&mut self, variable: Value, value: clif::Value) {
        let taken = &self.roots.taken_slots;
        let slot = taken.zeroes().next().unwrap_or(taken.len());
        let register = (!self.stack_objects.contains_key(&variable)).then_some(value);
        self.roots.insert(variable, Root { slot, spilled: false, register });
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
        if let Some(&Root { slot, register: None, .. }) = self.roots.live.get(&value)
            && !self.stack_objects.contains_key(&value)
        {
            let address = self.spill_address(slot);
            let loaded = self.clif.load(types::I64, Region::Frame, address, 0);
            self.roots.update(value, |root| root.register = Some(loaded));
        }
    }

    pub(super) fn spill(&mut self, variable: Value) {
        let root = self.roots.get(variable);
        if !root.spilled {
            let value = self.reference(variable);
            let address = self.spill_address(root.slot);
            self.clif.store(Region::Frame, value, address, 0);
            self.roots.update(variable, |root| root.spilled = true);
        }
    }

    fn evict(&mut self, variable: Value) {
        self.spill(variable);
        self.roots.update(variable, |root| root.register = None);
    }

    /// The current instruction must have read its operands by now.
    pub(super) fn release_dying(&mut self) {
        for value in std::mem::take(&mut self.dying) {
            self.roots.remove(value);
        }
    }

    /// Prepares for a call that can collect, and gives its stack map.
    pub(super) fn safepoint(&mut self) -> Vec<LiveSlot> {
        self.release_dying();
        let live: Vec<_> = self.roots.live.keys().copied().collect();
        let live = live.into_iter().map(|variable| {
            self.evict(variable);
            LiveSlot {
                slot: self.spill_slot(self.roots.get(variable).slot),
                keep_remembered: self.lifetimes.is_kept_remembered(variable),
            }
        });
        live.collect()
    }

    /// A fast path that may leave for a cold block, where `slow` may collect. Both give a word, or
    /// neither does. Afterwards every reference is where it was before.
    pub(super) fn with_slow_path(
        &mut self,
        fast: impl FnOnce(&mut Self, clif::Block) -> Option<clif::Value>,
        slow: impl FnOnce(&mut Self) -> Option<clif::Value>,
    ) -> Option<clif::Value> {
        self.release_dying();
        let mut held = self.roots.in_registers();
        for variable in held.drain(..held.len().saturating_sub(MAX_IN_REGISTERS)) {
            self.evict(variable);
        }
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
            self.roots.update(variable, |root| root.register = Some(param));
        }
        result.map(|_| self.clif.append_block_param(join, types::I64))
    }

    pub(super) fn frame_slot(&mut self, bytes: u32) -> clif::StackSlot {
        let data = StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, WORD.ilog2() as u8);
        self.clif.create_sized_stack_slot(data)
    }

    fn spill_slot(&mut self, index: usize) -> clif::StackSlot {
        if self.spill_slots.len() <= index {
            self.spill_slots.resize(index + 1, None);
        }
        let slot = self.spill_slots[index].unwrap_or_else(|| self.frame_slot(WORD));
        *self.spill_slots[index].insert(slot)
    }

    fn spill_address(&mut self, index: usize) -> clif::Value {
        let slot = self.spill_slot(index);
        self.clif.ins().stack_addr(types::I64, slot, 0)
    }
}
