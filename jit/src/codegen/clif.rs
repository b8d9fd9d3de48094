//! Cranelift's function builder, with what all of Unbar's generated code has in common.

use std::ops::{Deref, DerefMut};

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    AliasRegionData, Block, BlockArg, ExtFuncData, ExternalName, FuncRef, Function, Inst,
    InstBuilder, InstructionData, MemFlagsData, Signature, Type, UserExternalName, Value, types,
};
use cranelift_entity::SecondaryMap;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use unbar_runtime::abi::WORD;

use super::symbol::signature;
use super::{Lowering, Symbol};
use crate::ir::{self, Base, FuncId};

/// The offset of a field of the thread context.
macro_rules! context_field {
    ($field:ident) => {
        $crate::codegen::clif::ContextField(std::mem::offset_of!(
            unbar_runtime::abi::ThreadContext,
            $field
        ) as i32)
    };
}
pub(super) use context_field;

#[derive(Clone, Copy)]
pub struct ContextField(pub i32);

/// Memory that no other region overlaps between two calls.
///
/// Every access names one. That lets Cranelift keep a load across a store to another region, and it
/// is also needed for correctness: Cranelift can take a store with no region for dead when only a
/// call inside an endless loop reads it.
#[derive(Clone, Copy, Debug)]
pub enum Region {
    Context,
    /// The frame's spill slots, and the words that it passes to the runtime.
    Frame,
    /// Headers and array lengths.
    Headers,
    Fields,
    Elements,
    /// Class tables, cards and counters.
    Tables,
}

impl Region {
    const COUNT: usize = Self::Tables as usize + 1;
}

pub fn machine_type(ty: ir::Type) -> Type {
    match ty.base {
        _ if ty.is_reference() => types::I64,
        Base::F32 => types::F32,
        Base::F64 => types::F64,
        _ => Type::int_with_byte_size(ty.size() as u16).expect("integers take 1 to 8 bytes"),
    }
}

pub enum Destination {
    Direct(Symbol),
    Indirect(Signature, Value),
}

pub struct Clif<'a> {
    builder: FunctionBuilder<'a>,
    lowering: &'a Lowering<'a>,
    /// Its index here is a symbol's name in the function.
    imports: IndexMap<Symbol, FuncRef, FxBuildHasher>,
    /// The flags of each region are kept, since Cranelift would hash for each access.
    flags: [Option<MemFlagsData>; Region::COUNT],
    /// Whether the current block is rarely run. Blocks that continue it inherit that.
    cold: bool,
}

impl<'a> Clif<'a> {
    /// Starts the entry block of `symbol`.
    pub fn new(
        function: &'a mut Function,
        context: &'a mut FunctionBuilderContext,
        lowering: &'a Lowering<'a>,
        symbol: Symbol,
    ) -> Self {
        function.signature = symbol.signature(lowering.module, lowering.isa.default_call_conv());
        let mut builder = FunctionBuilder::new(function, context);
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        Self {
            builder,
            lowering,
            imports: IndexMap::default(),
            flags: [None; Region::COUNT],
            cold: false,
        }
    }

    pub fn finish(mut self) -> Vec<Symbol> {
        self.builder.seal_all_blocks();
        join_straight_lines(self.builder.func);
        self.builder.finalize(self.lowering.isa.frontend_config());
        self.imports.into_keys().collect()
    }

    pub fn current_params(&self) -> Vec<Value> {
        self.block_params(self.current_block().expect("a block is always open")).to_vec()
    }

    pub fn callee(&mut self, symbol: Symbol) -> FuncRef {
        if let Some(&callee) = self.imports.get(&symbol) {
            return callee;
        }
        let index = self.imports.len() as u32;
        let name = self.func.declare_imported_user_function(UserExternalName::new(0, index));
        let native = self.lowering.isa.default_call_conv();
        let signature = symbol.signature(self.lowering.module, native);
        let signature = self.import_signature(signature);
        let callee = self.import_function(ExtFuncData {
            name: ExternalName::user(name),
            signature,
            colocated: symbol.import().is_none(),
            patchable: false,
        });
        self.imports.insert(symbol, callee);
        callee
    }

    /// A function of other code is called through its slot, and one of an earlier module at its address.
    pub fn destination(&mut self, function: FuncId) -> Destination {
        let wanted = || signature(&self.lowering.module.functions[function].signature);
        if let Some(address) = self.lowering.layout.address_of(function) {
            return Destination::Indirect(wanted(), self.word(address as i64));
        }
        let symbol = Symbol::Function(function);
        let words = self.lowering.layout.tables.tier_words();
        let Some(words) = words.filter(|_| !self.lowering.calls_directly(function)) else {
            return Destination::Direct(symbol);
        };
        let (wanted, tables) = (wanted(), self.read_once(context_field!(tables)));
        let offset = (words.slot(function) * WORD as usize) as i32;
        let code = self.load(types::I64, Region::Tables, tables, offset);
        Destination::Indirect(wanted, code)
    }

    pub fn call(&mut self, to: Destination, args: &[Value]) -> Inst {
        match to {
            Destination::Direct(symbol) => {
                let callee = self.callee(symbol);
                self.ins().call(callee, args)
            }
            Destination::Indirect(signature, code) => {
                let signature = self.import_signature(signature);
                self.ins().call_indirect(signature, code, args)
            }
        }
    }

    pub fn flags(&mut self, region: Region) -> MemFlagsData {
        *self.flags[region as usize].get_or_insert_with(|| {
            let (user_id, description) = (region as u32, format!("{region:?}").into());
            let regions = &mut self.builder.func.dfg.alias_regions;
            let region = regions.insert(AliasRegionData { user_id, description });
            MemFlagsData::trusted().with_alias_region(Some(region))
        })
    }

    pub fn unaligned_flags(&mut self, region: Region) -> MemFlagsData {
        MemFlagsData::new().with_notrap().with_alias_region(self.flags(region).alias_region())
    }

    pub fn load(&mut self, ty: Type, region: Region, base: Value, offset: i32) -> Value {
        let flags = self.flags(region);
        self.ins().load(ty, flags, base, offset)
    }

    pub fn store(&mut self, region: Region, value: Value, base: Value, offset: i32) {
        let flags = self.flags(region);
        self.ins().store(flags, value, base, offset);
    }

    /// Each call costs a register move, so neighbouring accesses share one.
    pub fn context(&mut self) -> ContextPointer {
        ContextPointer(self.ins().get_pinned_reg(types::I64))
    }

    pub fn read(&mut self, context: ContextPointer, field: ContextField) -> Value {
        self.load(types::I64, Region::Context, context.0, field.0)
    }

    pub fn write(&mut self, context: ContextPointer, field: ContextField, value: Value) {
        self.store(Region::Context, value, context.0, field.0);
    }

    pub fn read_once(&mut self, field: ContextField) -> Value {
        let context = self.context();
        self.read(context, field)
    }

    pub fn word(&mut self, constant: i64) -> Value {
        self.ins().iconst(types::I64, constant)
    }

    pub fn is_zero(&mut self, value: Value) -> Value {
        self.ins().icmp_imm_s(IntCC::Equal, value, 0)
    }

    /// The same value, at no cost, which Cranelift's optimiser cannot see through. That makes each
    /// constant, and each sum with one, again in every block that uses it. So it would build a float in each
    /// turn of a loop, and keep a counter's old value alive beside its new one.
    pub fn opaque(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        self.ins().bitcast(ty, MemFlagsData::new(), value)
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.func.dfg.value_type(value)
    }

    /// Truncates or extends an integer.
    pub fn resize(&mut self, value: Value, to: Type, extension: Extension) -> Value {
        match (self.type_of(value).bits().cmp(&to.bits()), extension) {
            (std::cmp::Ordering::Equal, _) => value,
            (std::cmp::Ordering::Greater, _) => self.ins().ireduce(to, value),
            (std::cmp::Ordering::Less, Extension::Sign) => self.ins().sextend(to, value),
            (std::cmp::Ordering::Less, Extension::Zero) => self.ins().uextend(to, value),
        }
    }

    /// Any value as the word that the runtime and the host take it for.
    pub fn pack(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        if ty.is_float() {
            let bits = self.ins().bitcast(ty.as_int(), MemFlagsData::new(), value);
            self.resize(bits, types::I64, Extension::Zero)
        } else {
            self.resize(value, types::I64, Extension::Sign)
        }
    }

    /// The inverse of [`Clif::pack`].
    pub fn unpack(&mut self, word: Value, ty: Type) -> Value {
        let bits = self.resize(word, ty.as_int(), Extension::Zero);
        if ty.is_float() { self.ins().bitcast(ty, MemFlagsData::new(), bits) } else { bits }
    }

    pub fn is_cold(&self) -> bool {
        self.cold
    }

    /// Goes on in `block`.
    pub fn enter(&mut self, block: Block, cold: bool) {
        self.cold = cold;
        if cold {
            self.set_cold_block(block);
        }
        self.switch_to_block(block);
    }

    /// Leaves for `block` if `condition` holds, and otherwise goes on.
    pub fn leave_if(&mut self, condition: Value, block: Block) {
        self.leave_with(condition, block, &[]);
    }

    /// As [`Self::leave_if`], for a block that has parameters.
    pub fn leave_with(&mut self, condition: Value, block: Block, args: &[BlockArg]) {
        let next = self.create_block();
        self.ins().brif(condition, block, args, next, &[]);
        self.enter(next, self.cold);
    }

    pub fn create_blocks<const N: usize>(&mut self) -> [Block; N] {
        std::array::from_fn(|_| self.create_block())
    }

    /// Ends the current block with a jump to `block`, and goes on there.
    pub fn fall_into(&mut self, block: Block, cold: bool) {
        self.ins().jump(block, &[]);
        self.enter(block, cold);
    }
}

/// Appends each block that only one jump leads to. The lowering leaves many, since it gives an edge a
/// block before it knows what goes there, and Cranelift spends far more on a block than this does.
fn join_straight_lines(function: &mut Function) {
    let Function { stencil, .. } = function;
    let (dfg, layout) = (&stencil.dfg, &mut stencil.layout);
    let mut edges_to = SecondaryMap::<Block, u32>::new();
    edges_to.resize(dfg.num_blocks());
    for last in layout.blocks().filter_map(|block| layout.last_inst(block)) {
        for edge in dfg.insts[last].branch_destination(&dfg.jump_tables, &dfg.exception_tables) {
            edges_to[edge.block(&dfg.value_lists)] += 1;
        }
    }
    let mut current = layout.entry_block();
    while let Some(block) = current {
        if let Some(jump) = layout.last_inst(block)
            && let InstructionData::Jump { destination, .. } = dfg.insts[jump]
            && let next = destination.block(&dfg.value_lists)
            && edges_to[next] == 1
            && dfg.num_block_params(next) == 0
            && layout.is_cold(next) == layout.is_cold(block)
        {
            layout.remove_inst(jump);
            while let Some(inst) = layout.first_inst(next) {
                layout.remove_inst(inst);
                layout.append_inst(inst, block);
            }
            layout.remove_block(next);
        } else {
            current = layout.next_block(block);
        }
    }
}

/// The address of the thread context.
#[derive(Clone, Copy)]
pub struct ContextPointer(pub Value);

#[derive(Clone, Copy)]
pub enum Extension {
    Sign,
    Zero,
}

impl<'a> Deref for Clif<'a> {
    type Target = FunctionBuilder<'a>;

    fn deref(&self) -> &Self::Target {
        &self.builder
    }
}

impl DerefMut for Clif<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}
