//! Dispatch and class tests that may meet a later module's class, through the VM's own rows.
//!
//! A pause may move any row. So each use starts from the context, and has no safepoint in it.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use unbar_runtime::abi::{Claim, ELEMENT_ROW, Row, TrapCode};

use super::Body;
use crate::codegen::clif::{Region, context_field};
use crate::codegen::layout::RowKey;
use crate::ir::{SelectorId, Type, Value};

impl Body<'_, '_> {
    /// The code that a receiver of that type, and of exactly that class, runs.
    pub(super) fn method_code(
        &mut self,
        selector: SelectorId,
        receiver: Type,
        class: clif::Value,
    ) -> clif::Value {
        let layout = &self.lowering.layout;
        let needs_row = layout.later.is_some() || self.lowering.module.is_open_receiver(receiver);
        match layout.rows.find(RowKey::Method(selector)).filter(|_| needs_row) {
            Some(row) => self.word_in_row(row, class),
            None => self.table_word(layout.tables.method_row(selector), class),
        }
    }

    pub(super) fn has_type_by_row(&mut self, object: clif::Value, ty: Type) -> clif::Value {
        let row = self.lowering.layout.rows.find(RowKey::Instances(ty));
        let row = self.clif.word(row.expect("each type that can be tested has a row").into());
        self.is_in_row(object, row)
    }

    /// Whether a reference array of that class may hold the object.
    pub(super) fn is_accepted_by_rows(
        &mut self,
        array: clif::Value,
        object: clif::Value,
    ) -> clif::Value {
        let row = self.word_in_row(ELEMENT_ROW, array);
        self.is_in_row(object, row)
    }

    /// The row must cover the class.
    fn word_in_row(&mut self, row: u32, class: clif::Value) -> clif::Value {
        let row = self.clif.word(row.into());
        let [origin] = self.row_fields(row, [offset_of!(Row, origin)]);
        self.word_at(origin, class)
    }

    /// A class outside the row reads the zero that ends it.
    fn is_in_row(&mut self, object: clif::Value, row: clif::Value) -> clif::Value {
        let fields = [offset_of!(Row, start), offset_of!(Row, first), offset_of!(Row, length)];
        let ([start, first, length], class) = (self.row_fields(row, fields), self.class_of(object));
        let index = self.clif.ins().isub(class, first);
        let index = self.clif.ins().umin(index, length);
        let word = self.word_at(start, index);
        self.clif.ins().icmp_imm_s(IntCC::NotEqual, word, 0)
    }

    fn row_fields<const N: usize>(
        &mut self,
        row: clif::Value,
        offsets: [usize; N],
    ) -> [clif::Value; N] {
        let rows = self.clif.read_once(context_field!(rows));
        let bytes = self.clif.ins().imul_imm_s(row, size_of::<Row>() as i64);
        let row = self.clif.ins().iadd(rows, bytes);
        offsets.map(|offset| self.clif.load(types::I64, Region::Tables, row, offset as i32))
    }

    fn word_at(&mut self, start: clif::Value, index: clif::Value) -> clif::Value {
        let bytes = self.scale(index, Type::I64);
        let address = self.clif.ins().iadd(start, bytes);
        self.clif.load(types::I64, Region::Tables, address, 0)
    }

    /// Tests what every pass assumes of a sealed type, where a value of it may come from another module.
    pub(super) fn claim_sealed(&mut self, value: Value, object: clif::Value) {
        let module = self.lowering.module;
        let is_sealed = |class| !module.is_open_ended(class) && class.as_built_in().is_none();
        if module.shares_vm
            && self.checks_claims()
            && self.function.ty(value).as_class().is_some_and(is_sealed)
        {
            self.check_class(object, false, (TrapCode::BadCast, Claim::TypeIsSealed), |body, _| {
                body.is_in_range(object, body.lowering.layout.classes.latest())
            });
        }
    }
}
