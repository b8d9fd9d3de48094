//! The instructions that are little more than a call into the runtime.

use cranelift_codegen::ir as clif;
use unbar_runtime::abi::{self, Entry, PrintKind};

use super::Body;
use crate::ir::{Checks, FuncId, GcRequest, PrintStyle, Query, Type, Value};
use crate::lower::clif::context_field;

impl Body<'_, '_> {
    pub(super) fn on_object(&mut self, entry: Entry, object: Value, checks: Checks) {
        let object = self.target(object, checks);
        self.call_runtime(entry, &[object]);
    }

    pub(super) fn spawn(&mut self, function: FuncId, args: &[Value]) -> clif::Value {
        let adapter = self.lowering.adapters.get_index_of(&function);
        let adapter = self.clif.word(adapter.expect("spawned functions have adapters") as i64);
        let args: Vec<_> = args.iter().map(|&arg| self.get(arg)).collect();
        let words = self.pass_in_memory(&args);
        self.call_runtime(Entry::Spawn, &[adapter, words]);
        self.runtime_result(Type::THREAD)
    }

    pub(super) fn print(&mut self, values: &[Value], style: PrintStyle) {
        let mut words = Vec::new();
        for &value in values {
            let kind = match self.function.ty(value) {
                Type::BOOL => PrintKind::Bool,
                Type::F32 => PrintKind::F32,
                Type::F64 => PrintKind::F64,
                ty if ty.is_reference() => PrintKind::Bytes,
                _ => PrintKind::Integer,
            };
            words.extend([self.clif.word(kind as i64), self.get(value)]);
        }
        if style == PrintStyle::Line {
            words.extend([self.clif.word(PrintKind::Newline as i64); 2]);
        }
        let args = [self.pass_in_memory(&words), self.clif.word(words.len() as i64 / 2)];
        let entry = if style == PrintStyle::Error { Entry::PrintError } else { Entry::Print };
        self.call_runtime(entry, &args);
    }

    pub(super) fn query(&mut self, query: Query) -> clif::Value {
        let query = match query {
            Query::WallClock => abi::Query::WallClock,
            Query::HeapUsed => abi::Query::HeapUsed,
            Query::HeapSize => abi::Query::HeapSize,
            Query::HeapLimit => abi::Query::HeapLimit,
            Query::Processors => abi::Query::Processors,
            Query::ThreadId => abi::Query::ThreadId,
        };
        let query = self.clif.word(query as i64);
        self.call_runtime(Entry::Query, &[query]);
        self.runtime_result(Type::I64)
    }

    pub(super) fn quit(&mut self, status: Value) {
        let status = self.get_word(status);
        self.call_runtime(Entry::Exit, &[status]);
    }

    pub(super) fn collect(&mut self, request: GcRequest) {
        match request {
            GcRequest::Minor => self.call_runtime(Entry::CollectMinor, &[]),
            GcRequest::Full => self.call_runtime(Entry::CollectFull, &[]),
            GcRequest::Finish => self.call_runtime(Entry::FinishMarking, &[]),
            GcRequest::Mark(count) => {
                let count = self.get_word(count);
                self.call_runtime(Entry::Mark, &[count]);
            }
        }
    }

    /// One store, to a word that means nothing between calls.
    pub(super) fn blackhole(&mut self, value: Value) {
        let word = self.get_word(value);
        let context = self.clif.context();
        self.clif.write(context, context_field!(result), word);
    }
}
