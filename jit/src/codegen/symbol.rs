//! Everything that generated code can call.

use cranelift_codegen::ir::{AbiParam, Signature, types};
use cranelift_codegen::isa::CallConv;
use unbar_runtime::abi::{Claim, Entry, TrapCode};

use super::clif::machine_type;
use crate::artifact::{Import, Math, MathFunction};
use crate::ir::{self, FuncId, Module, Switch, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Symbol {
    Function(FuncId),
    /// The way into a function from the runtime.
    Adapter(FuncId),
    /// The way in from another module, which cannot follow a function from tier to tier.
    Forward(FuncId),
    /// The way out of generated code to the runtime.
    Stub(Entry, Registers),
    /// Where a check goes if it fails. It never returns.
    Failure(CheckFailure),
    /// Zeroes more of the TLAB. It preserves every register, and cannot collect.
    Zero,
    /// Counts a class in a row of the profile.
    CountClass,
    /// Where [the callers of functions with no code](super::first_calls) go, and where that goes.
    Uncompiled,
    FirstCall,
    Runtime(Entry),
    Switch(Switch),
    Math(Math),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum CheckFailure {
    Trap(TrapCode),
    Claim(Claim),
}

impl CheckFailure {
    /// The entry that reports it, and that entry's argument.
    pub fn entry(self) -> (Entry, usize) {
        match self {
            Self::Trap(code) => (Entry::Trap, code.encode()),
            Self::Claim(claim) => (Entry::BrokenClaim, claim as usize),
        }
    }
}

/// What a stub does to its caller's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Registers {
    /// Slow paths use this. The call is dearer, but the hot path around it keeps all its registers.
    Preserved,
    Clobbered,
}

impl Symbol {
    /// What the loader is to supply for it, unless it is generated code.
    pub fn import(self) -> Option<Import> {
        match self {
            Self::Runtime(entry) => Some(Import::Runtime(entry)),
            Self::FirstCall => Some(Import::FirstCall),
            Self::Switch(Switch::Resume) => Some(Import::Resume),
            Self::Switch(Switch::Suspend) => Some(Import::Suspend),
            Self::Math(math) => Some(Import::Math(math)),
            Self::Function(_)
            | Self::Adapter(_)
            | Self::Forward(_)
            | Self::Stub(..)
            | Self::Failure(_)
            | Self::Zero
            | Self::CountClass
            | Self::Uncompiled => None,
        }
    }

    /// Whether all of a program's code shares one copy of it, which is made when it is first needed.
    pub fn is_helper(self) -> bool {
        matches!(self, Self::Stub(..) | Self::Failure(_) | Self::Zero | Self::CountClass)
    }

    /// No two symbols have the same name.
    pub fn name(self, module: &Module) -> String {
        match self {
            Self::Function(id) => format!("@{}", module.functions[id].name.escape_debug()),
            Self::Adapter(id) => format!("enter {}", Self::Function(id).name(module)),
            Self::Forward(id) => format!("forward to {}", Self::Function(id).name(module)),
            Self::Stub(entry, Registers::Preserved) => format!("slow::{entry:?}"),
            Self::Stub(entry, Registers::Clobbered) => format!("call::{entry:?}"),
            Self::Failure(CheckFailure::Trap(code)) => format!("trap::{code:?}"),
            Self::Failure(CheckFailure::Claim(claim)) => format!("broken::{claim:?}"),
            Self::CountClass => "profile::CountClass".into(),
            Self::Uncompiled => "uncompiled functions".into(),
            Self::FirstCall => "runtime::FirstCall".into(),
            Self::Zero => "slow::Zero".into(),
            Self::Runtime(entry) => format!("runtime::{entry:?}"),
            Self::Switch(switch) => format!("runtime::{switch:?}"),
            Self::Math(Math { function, ty }) => format!("{}::{function:?}", module.type_name(ty)),
        }
    }

    /// `native` is the platform's C convention.
    pub(super) fn signature(self, module: &Module, native: CallConv) -> Signature {
        let words = |count, call_conv| Signature {
            params: vec![AbiParam::new(types::I64); count],
            returns: Vec::new(),
            call_conv,
        };
        match self {
            Self::Function(id) | Self::Forward(id) => signature(&module.functions[id].signature),
            Self::Adapter(_) => words(1, native),
            Self::Stub(entry, Registers::Preserved) => words(entry.arity(), CallConv::PreserveAll),
            // The host may throw, and a throw restores no register. Cranelift allows for that under
            // `tail`, but expects a C function to have kept its callee-saved ones.
            Self::Stub(entry, Registers::Clobbered) => words(entry.arity(), CallConv::Tail),
            Self::Switch(Switch::Resume) => words(1, CallConv::Tail),
            Self::Failure(_) | Self::Switch(Switch::Suspend) => words(0, CallConv::Tail),
            Self::CountClass => words(2, CallConv::Tail),
            Self::Uncompiled | Self::FirstCall => unreachable!("{self:?} takes any arguments"),
            Self::Zero => words(0, CallConv::PreserveAll),
            Self::Runtime(entry) => words(1 + entry.arity(), native),
            Self::Math(math) => {
                let is_binary = matches!(math.function, MathFunction::Pow | MathFunction::Rem);
                let params = vec![math.ty; if is_binary { 2 } else { 1 }];
                let floats = ir::Signature { params, result: Some(math.ty) };
                Signature { call_conv: native, ..signature(&floats) }
            }
        }
    }
}

/// How one IR function calls another.
pub(super) fn signature(signature: &ir::Signature) -> Signature {
    let param = |&ty: &Type| AbiParam::new(machine_type(ty));
    Signature {
        params: signature.params.iter().map(param).collect(),
        returns: signature.result.iter().map(param).collect(),
        call_conv: CallConv::Tail,
    }
}
