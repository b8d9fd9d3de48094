//! Writes `System.arraycopy` for arrays of a known kind, where a handler could catch its errors. It is
//! small enough to inline, and leaves all that is unusual to the library.

use unbar::builder::{
    self as ir, BinaryOp, CompareOp, Conversion, FunctionBuilder, Operand, Variable,
};

use super::Emitter;
use super::types::elements;
use crate::bytecode::Type;

pub const ARRAY_COPY: &str = "java.lang.System.arraycopy";

impl Emitter<'_> {
    pub fn guarded_copy(&mut self, name: &str, element: &Type) -> FunctionBuilder {
        let array = element.clone().array();
        let types = [array.clone(), Type::Int, array, Type::Int, Type::Int];
        let (mut f, params) = self.function(name, types, &Type::Void);
        let [source, from, target, to, count] = params[..] else { unreachable!("it has five") };
        let unusual = f.block("unusual");
        let require = |f: &mut FunctionBuilder, op, left: Variable, right: Operand| {
            let (holds, next) = (f.compare(op, left, right), f.block("fine"));
            f.branch(holds, next, unusual);
            f.switch_to(next);
        };
        // A negative number becomes one beyond every length.
        let wide_count = f.convert(Conversion::Zext, count, ir::Type::I64);
        let [source, target] = [(source, from), (target, to)].map(|(array, start)| {
            require(&mut f, CompareOp::Ne, array, Operand::NULL);
            let (array, start) = (
                elements(&mut f, array, element),
                f.convert(Conversion::Zext, start, ir::Type::I64),
            );
            let (end, length) = (f.binary(BinaryOp::Add, start, wide_count), f.len(array));
            require(&mut f, CompareOp::Le, end, length.into());
            array
        });
        if element.is_reference() {
            let [own, other] = [source, target].map(|array| f.type_number(array));
            require(&mut f, CompareOp::Eq, own, other.into());
        }
        f.array_copy(source, from, target, to, count);
        f.ret(None);

        f.switch_to(unusual);
        f.call(ARRAY_COPY, params.into_iter().map(Operand::from));
        f.ret(None);
        f
    }
}
