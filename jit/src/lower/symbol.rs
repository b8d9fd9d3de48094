//! Everything that generated code can call.

use cranelift_codegen::ir::{AbiParam, Signature, types};
use cranelift_codegen::isa::CallConv;
use unbar_runtime::abi::Entry;

use super::clif::machine_type;
use crate::ir::{self, FuncId, Module, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Symbol {
    Function(FuncId),
    /// The way into a function from the runtime.
    Adapter(FuncId),
    /// The way out of generated code to the runtime.
    Stub(Entry, Registers),
    /// Zeroes more of the TLAB. It preserves every register, and cannot collect.
    Zero,
    Runtime(Entry),
    Math(Math),
}

/// What a stub does to its caller's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Registers {
    /// For slow paths: the call is dearer, but the hot path around it keeps all its registers.
    Preserved,
    Clobbered,
}

/// A float operation for which Cranelift has no instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Math {
    pub function: MathFunction,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MathFunction {
    Sin,
    Cos,
    Exp,
    Log,
    Pow,
    Rem,
}

impl Math {
    fn arity(self) -> usize {
        if matches!(self.function, MathFunction::Pow | MathFunction::Rem) { 2 } else { 1 }
    }

    fn address(self) -> *const u8 {
        macro_rules! address {
            (|$($x:ident),+| $body:expr) => {{
                extern "C" fn narrow($($x: f32),+) -> f32 { $body }
                extern "C" fn wide($($x: f64),+) -> f64 { $body }
                if self.ty == Type::F32 { narrow as *const u8 } else { wide as *const u8 }
            }};
        }
        match self.function {
            MathFunction::Sin => address!(|x| x.sin()),
            MathFunction::Cos => address!(|x| x.cos()),
            MathFunction::Exp => address!(|x| x.exp()),
            MathFunction::Log => address!(|x| x.ln()),
            MathFunction::Pow => address!(|x, y| x.powf(y)),
            MathFunction::Rem => address!(|x, y| x % y),
        }
    }
}

impl Symbol {
    /// Where it is in this process, unless it is generated code.
    pub fn host_address(self) -> Option<*const u8> {
        match self {
            Self::Runtime(entry) => Some(entry.address()),
            Self::Math(math) => Some(math.address()),
            Self::Function(_) | Self::Adapter(_) | Self::Stub(..) | Self::Zero => None,
        }
    }

    /// No two symbols have the same one.
    pub fn name(self, module: &Module) -> String {
        match self {
            Self::Function(id) => format!("@{}", module.functions[id].name.escape_debug()),
            Self::Adapter(id) => format!("enter {}", Self::Function(id).name(module)),
            Self::Stub(entry, Registers::Preserved) => format!("slow::{entry:?}"),
            Self::Stub(entry, Registers::Clobbered) => format!("call::{entry:?}"),
            Self::Zero => "slow::Zero".into(),
            Self::Runtime(entry) => format!("runtime::{entry:?}"),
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
            Self::Function(id) => signature(&module.functions[id].signature),
            Self::Adapter(_) => words(1, native),
            Self::Stub(entry, Registers::Preserved) => words(entry.arity(), CallConv::PreserveAll),
            // The host may throw, and a throw restores no register. Cranelift allows for that under
            // `tail`, but expects a C function to have kept its callee-saved ones.
            Self::Stub(entry, Registers::Clobbered) => words(entry.arity(), CallConv::Tail),
            Self::Zero => words(0, CallConv::PreserveAll),
            Self::Runtime(entry) => words(1 + entry.arity(), native),
            Self::Math(math) => {
                let floats =
                    ir::Signature { params: vec![math.ty; math.arity()], result: Some(math.ty) };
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
