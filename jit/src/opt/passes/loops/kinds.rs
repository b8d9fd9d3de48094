//! Guesses which kind of number an `any` holds in every turn of a loop, although it is not known on
//! the way in.
//!
//! The gate tests that, and packs the number again. The clean-ups then see one kind on both ways into
//! the copy, and keep it unpacked. After a turn as written, the gate tries again.
//!
//! ```text
//! test(%n: any):                      gate:
//!   %x = cast %n, f64                   %fits = is %n, f64       // else to test(%n)
//!   %less = sub %x, 1.0                 %first = cast %n, f64
//!   %next = pack %less                fast(%x: f64):
//! ```

use super::fast::Fast;
use crate::ir::{Function, Inst, Op, Type, Value};
use crate::opt::analysis::Fact;
use crate::opt::passes::Verdict;

/// What the gate passes to the copy for that parameter of the header. `insts` are those of the loop.
pub fn first_value(fast: &mut Fast, insts: &[Inst], param: Value) -> Value {
    let function = fast.function();
    let tests: Vec<_> = insts.iter().filter(|it| tested(function, it, param).is_some()).collect();
    let packed = insts.iter().filter_map(|inst| match inst.op {
        // The gate may box an integer, and callers may rely on a function that cannot collect.
        Op::Pack { value, may_box } => {
            Some(function.ty(value)).filter(|&ty| may_box || ty != Type::I64)
        }
        _ => None,
    });
    let mut candidates = tests.iter().filter_map(|test| tested(function, test, param));
    let guess = tests.first().and_then(|test| {
        let counted = fast.context.module.profile.classes(test.origin.site);
        match counted.filter(|counted| counted.total() > 0) {
            Some(counted) => counted.usual_kind(),
            None => candidates.next().filter(|&first| candidates.all(|ty| ty == first)),
        }
    });
    let Some(ty) = guess.filter(|&guess| packed.clone().any(|ty| ty == guess)) else {
        return param;
    };
    tests.iter().for_each(|test| fast.note(Verdict::NumberUnpacked, test.origin, Fact::KindTest));
    fast.has_stretches = true;
    fast.gate.require_kind(param, ty);
    let number = fast.gate.value("number", ty, Op::Unpack { value: param, checked: false });
    fast.gate.value("packed", Type::ANY, Op::pack(number, fast.gate.function))
}

/// The kind that `inst` looks for in `value`.
fn tested(function: &Function, inst: &Inst, value: Value) -> Option<Type> {
    match inst.op {
        Op::Holds(tested, ty) if tested == value => Some(ty),
        Op::Unpack { value: tested, .. } if tested == value => Some(function.ty(inst.result?)),
        _ => None,
    }
}
