//! A compiled function, and what its calls' frames hold.
//!
//! Each call gets a Cranelift source location of its own, which leads back to its IR origin and to
//! the slots that hold references. So one table gives both backtraces and stack maps.

use std::ops::Range;
use std::sync::Arc;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{self as clif, ExternalName, LibCall, SourceLoc};
use cranelift_codegen::{Context, FinalizedMachExceptionHandler, FinalizedRelocTarget};
use unbar_runtime::abi::{CallSite, LiveSlots};

use super::Symbol;
use crate::ir::Origin;

struct Mark {
    origin: Origin,
    /// `None` unless it marks a call.
    live: Option<LiveSlots>,
}

/// What each of a function's source locations stands for.
#[derive(Default)]
pub struct Marks {
    marks: Vec<Mark>,
    /// What the numbers in a `LiveSlots` stand for. Each is made when it is first needed.
    pub spill_slots: Vec<Option<clif::StackSlot>>,
}

impl Marks {
    pub fn instruction(&mut self, origin: Origin) -> SourceLoc {
        self.push(Mark { origin, live: None })
    }

    pub fn call(&mut self, origin: Origin, live: LiveSlots) -> SourceLoc {
        self.push(Mark { origin, live: Some(live) })
    }

    pub fn origin(&self, location: SourceLoc) -> Option<Origin> {
        self.get(location).map(|mark| mark.origin)
    }

    fn push(&mut self, mark: Mark) -> SourceLoc {
        self.marks.push(mark);
        SourceLoc::new(self.marks.len() as u32 - 1)
    }

    fn get(&self, location: SourceLoc) -> Option<&Mark> {
        self.marks.get(location.bits() as usize)
    }
}

pub struct Relocation {
    pub offset: u32,
    pub kind: Reloc,
    pub addend: i64,
    pub target: RelocationTarget,
}

#[derive(Clone, Copy, Debug)]
pub enum RelocationTarget {
    Symbol(Symbol),
    /// Cranelift's stand-in for an instruction that this processor lacks.
    Library(LibCall),
    /// An offset in the function itself.
    Own(u32),
}

pub struct MachineCode {
    pub symbol: Symbol,
    pub bytes: Vec<u8>,
    pub alignment: u32,
    pub imports: Vec<Symbol>,
    pub relocations: Vec<Relocation>,
    /// In rising order, with addresses counted from the function's start.
    pub call_sites: Vec<(CallSite, Origin)>,
    pub frame_size: u32,
    pub(super) marks: Marks,
    pub(super) locations: Vec<(Range<u32>, SourceLoc)>,
}

impl MachineCode {
    pub(super) fn new(
        symbol: Symbol,
        context: &Context,
        imports: Vec<Symbol>,
        marks: Marks,
    ) -> Self {
        let buffer = &context.compiled_code().expect("the function was just compiled").buffer;
        let frame = buffer.frame_layout().expect("Cranelift lays out every frame");
        let names = context.func.params.user_named_funcs();
        let relocations = buffer.relocs().iter().map(|reloc| Relocation {
            offset: reloc.offset,
            kind: reloc.kind,
            addend: reloc.addend,
            target: match reloc.target {
                FinalizedRelocTarget::ExternalName(ExternalName::User(name)) => {
                    RelocationTarget::Symbol(imports[names[name].index as usize])
                }
                FinalizedRelocTarget::ExternalName(ExternalName::LibCall(call)) => {
                    RelocationTarget::Library(call)
                }
                FinalizedRelocTarget::Func(offset) => RelocationTarget::Own(offset),
                FinalizedRelocTarget::ExternalName(_) => unreachable!("no other name is imported"),
            },
        });
        let locations = buffer.get_srclocs_sorted().iter();
        let mut code = Self {
            symbol,
            bytes: buffer.data().to_vec(),
            alignment: buffer.alignment,
            relocations: relocations.collect(),
            imports,
            call_sites: Vec::new(),
            frame_size: frame.frame_to_fp_offset,
            marks,
            locations: locations.map(|range| (range.start..range.end, range.loc)).collect(),
        };
        let from_frame_pointer =
            |slot| frame.stackslots[slot].offset as i32 - frame.frame_to_fp_offset as i32;
        // A slot that was never made is live at no call.
        let slot_offsets: Arc<[i32]> =
            code.marks.spill_slots.iter().map(|slot| slot.map_or(0, from_frame_pointer)).collect();
        let call_sites = buffer.call_sites().filter_map(|call| {
            let mark = code.marks.get(code.location_at(call.ret_addr - 1)?)?;
            let handler = call.exception_handlers.iter().find_map(|handler| match *handler {
                FinalizedMachExceptionHandler::Default(offset) => Some(offset as usize),
                _ => None,
            });
            let site = CallSite {
                return_address: call.ret_addr as usize,
                slots: mark.live.clone()?,
                slot_offsets: Arc::clone(&slot_offsets),
                handler,
                frame_size: call.frame_offset.unwrap_or(frame.frame_to_fp_offset),
            };
            Some((site, mark.origin))
        });
        code.call_sites = call_sites.collect();
        code
    }

    pub(super) fn location_at(&self, offset: u32) -> Option<SourceLoc> {
        let index = self.locations.partition_point(|(range, _)| range.end <= offset);
        let (range, location) = self.locations.get(index)?;
        range.contains(&offset).then_some(*location)
    }
}
