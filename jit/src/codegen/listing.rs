//! Generated code as text, with each stretch under the IR line that it came from.

use std::fmt::{self, Write};

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::entities::AnyEntity;
use cranelift_codegen::ir::{Block, Function, Inst, Value};
use cranelift_codegen::write::{FuncWriter, PlainWriter, decorate_function};

use super::{Lowering, MachineCode, Symbol, Workspace};
use crate::Error;
use crate::ir::{Module, Origin};

pub struct Listing<'a> {
    pub(super) lowering: &'a Lowering<'a>,
    source: Vec<&'a str>,
}

impl<'a> Listing<'a> {
    pub fn new(lowering: &'a Lowering<'a>, source: &'a str) -> Self {
        Self { lowering, source: source.lines().collect() }
    }

    pub(super) fn module(&self) -> &Module {
        self.lowering.module
    }

    /// Cranelift's IR for each reachable function, after its own optimiser.
    pub fn clif(&self) -> Result<String, Error> {
        self.each_function(|out, code, function| {
            writeln!(out, "; {}", code.symbol.name(self.module()))?;
            for (index, import) in code.imports.iter().enumerate() {
                writeln!(out, ";   u0:{index} is {}", import.name(self.module()))?;
            }
            decorate_function(&mut ClifWriter { listing: self, code, last: None }, out, function)
        })
    }

    pub(super) fn each_function(
        &self,
        write: impl Fn(&mut String, &MachineCode, &Function) -> fmt::Result,
    ) -> Result<String, Error> {
        let mut workspace = Workspace::default();
        let listings = self.lowering.functions.iter().map(|&(id, _)| {
            let code = self.lowering.compile(Symbol::Function(id), &mut workspace)?;
            let mut out = String::new();
            write(&mut out, &code, &workspace.context.func).map_err(|_| {
                Error::Fault(format!("cannot list {}", code.symbol.name(self.module())))
            })?;
            Ok(out)
        });
        Ok(listings.collect::<Result<Vec<_>, Error>>()?.join("\n"))
    }

    /// Writes a comment with the IR line of `origin`, unless that is the `last` one written.
    pub(super) fn mark_line(
        &self,
        out: &mut dyn Write,
        origin: Option<Origin>,
        last: &mut Option<Origin>,
    ) -> fmt::Result {
        let Some(origin) = origin.filter(|&origin| last.replace(origin) != Some(origin)) else {
            return Ok(());
        };
        let mut lines = self.module().frames(origin).map(|site| self.module().sites[site].line);
        let line = lines.next().unwrap_or_default();
        let text = self.source.get((line as usize).wrapping_sub(1)).map_or("", |text| text.trim());
        write!(out, "    ; line {line}: {text}")?;
        lines.try_for_each(|call| write!(out, "  (inlined at line {call})"))?;
        writeln!(out)
    }
}

struct ClifWriter<'a> {
    listing: &'a Listing<'a>,
    code: &'a MachineCode,
    last: Option<Origin>,
}

impl FuncWriter for ClifWriter<'_> {
    fn write_block_header(
        &mut self,
        out: &mut dyn Write,
        function: &Function,
        block: Block,
        _indent: usize,
    ) -> fmt::Result {
        self.last = None;
        PlainWriter.write_block_header(out, function, block, 4)
    }

    fn write_instruction(
        &mut self,
        out: &mut dyn Write,
        function: &Function,
        _aliases: &SecondaryMap<Value, Vec<Value>>,
        inst: Inst,
        _indent: usize,
    ) -> fmt::Result {
        let origin = self.code.marks.origin(function.srcloc(inst));
        self.listing.mark_line(out, origin, &mut self.last)?;
        writeln!(out, "    {}", function.dfg.display_inst(inst))
    }

    fn write_entity_definition(
        &mut self,
        out: &mut dyn Write,
        function: &Function,
        entity: AnyEntity,
        value: &dyn fmt::Display,
    ) -> fmt::Result {
        PlainWriter.write_entity_definition(out, function, entity, value)
    }
}
