//! Where the functions that generated code calls are in this process.

use crate::artifact::{Import, Math, MathFunction};
use crate::ir::Type;

pub fn address(import: Import) -> usize {
    match import {
        Import::Runtime(entry) => entry.address() as usize,
        Import::FirstCall => unbar_runtime::first_call as *const u8 as usize,
        Import::Resume => unbar_runtime::resume as *const u8 as usize,
        Import::Suspend => unbar_runtime::suspend as *const u8 as usize,
        Import::Math(math) => math_address(math) as usize,
    }
}

fn math_address(Math { function, ty }: Math) -> *const u8 {
    macro_rules! address {
        (|$($x:ident),+| $body:expr) => {{
            extern "C" fn narrow($($x: f32),+) -> f32 { $body }
            extern "C" fn wide($($x: f64),+) -> f64 { $body }
            if ty == Type::F32 { narrow as *const u8 } else { wide as *const u8 }
        }};
    }
    match function {
        MathFunction::Sin => address!(|x| x.sin()),
        MathFunction::Cos => address!(|x| x.cos()),
        MathFunction::Exp => address!(|x| x.exp()),
        MathFunction::Log => address!(|x| x.ln()),
        MathFunction::Pow => address!(|x, y| x.powf(y)),
        MathFunction::Rem => address!(|x, y| x % y),
        MathFunction::Floor => address!(|x| x.floor()),
        MathFunction::Ceil => address!(|x| x.ceil()),
        MathFunction::Trunc => address!(|x| x.trunc()),
        MathFunction::Nearest => address!(|x| x.round_ties_even()),
        MathFunction::Fma => address!(|x, y, z| x.mul_add(y, z)),
    }
}
