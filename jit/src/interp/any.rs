//! An `any` is a reference, and a number or a `bool` in one is a *box*: an object whose type is that
//! of its one cell. So nothing here depends on how native code fits a number into a word.

use super::heap::{ObjectId, Shape};
use super::machine::Machine;
use super::stack::Stack;
use super::{Word, numeric};
use crate::TrapKind;
use crate::ir::{CompareOp, Type, Value};

impl Machine<'_> {
    pub fn pack(&mut self, stack: &Stack, number: Value) -> Result<ObjectId, TrapKind> {
        if self.heap.has_many_new_boxes() {
            self.collect(stack);
        }
        let boxed = self.heap.allocate(Shape::of_box(stack.ty(number)))?;
        self.heap.get_mut(boxed).cells.set(0, stack.get(number));
        Ok(boxed)
    }

    /// `None` unless it holds a `ty`, which is one of [`Type::PACKED`].
    pub fn unpack(&self, any: Word, ty: Type) -> Option<Word> {
        let object = self.heap.get(ObjectId::of(any)?);
        (object.ty == ty).then(|| object.cells.get(0))
    }

    pub fn compare_any(&self, op: CompareOp, left: Word, right: Word) -> bool {
        let as_numbers = Type::PACKED.into_iter().find_map(|ty| {
            Some(numeric::compare(op, ty, self.unpack(left, ty)?, self.unpack(right, ty)?))
        });
        as_numbers.unwrap_or_else(|| numeric::compare(op, Type::OBJECT, left, right))
    }
}
