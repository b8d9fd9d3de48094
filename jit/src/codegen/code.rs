//! A compiled function, and what its calls' frames hold.
//!
//! Each call gets a Cranelift source location of its own, which leads back to its IR origin and to
//! the slots that hold references. So one table gives both backtraces and stack maps.

use std::ops::Range;
use std::sync::Arc;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{self as clif, ExternalName, LibCall, SourceLoc};
use cranelift_codegen::{Context, FinalizedMachExceptionHandler, FinalizedRelocTarget};
use unbar_runtime::abi::{CallSite, LiveSlots, WORD};

use super::Symbol;
use super::exits::{CHECK_FAILED, FailedCheck};
use crate::Target;
use crate::ir::Origin;

struct Mark {
    origin: Origin,
    kind: Marked,
}

enum Marked {
    Instruction,
    Call(FrameDuringCall),
    /// A check, with the stub that it calls if it fails.
    Check(Symbol),
}

/// What the runtime must know of a frame during a call.
pub struct FrameDuringCall {
    pub live: LiveSlots,
    pub catches_traps: bool,
}

/// Where a call goes on, counted from its function's start.
pub struct ReturnPoint {
    pub address: u32,
    pub handler: Option<u32>,
    pub frame_size: u32,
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
        self.push(Mark { origin, kind: Marked::Instruction })
    }

    pub fn call(&mut self, origin: Origin, frame: FrameDuringCall) -> SourceLoc {
        self.push(Mark { origin, kind: Marked::Call(frame) })
    }

    pub fn check(&mut self, origin: Origin, stub: Symbol) -> SourceLoc {
        self.push(Mark { origin, kind: Marked::Check(stub) })
    }

    pub fn stub(&self, location: SourceLoc) -> Option<Symbol> {
        match self.get(location)?.kind {
            Marked::Check(stub) => Some(stub),
            Marked::Instruction | Marked::Call(_) => None,
        }
    }

    pub fn origin(&self, location: SourceLoc) -> Option<Origin> {
        self.get(location).map(|mark| mark.origin)
    }

    /// Where each spill slot is, given where any slot is from the frame pointer.
    pub fn slot_offsets(&self, offset: impl Fn(clif::StackSlot) -> i32) -> Arc<[i32]> {
        // A slot that was never made is live at no call.
        self.spill_slots.iter().map(|slot| slot.map_or(0, &offset)).collect()
    }

    /// `None` for a call that the runtime never sees.
    pub fn call_site(
        &self,
        location: SourceLoc,
        ReturnPoint { address, handler, frame_size }: ReturnPoint,
        slot_offsets: &Arc<[i32]>,
    ) -> Option<(CallSite, Origin)> {
        let mark = self.get(location)?;
        let (slots, catches_traps) = match &mark.kind {
            Marked::Instruction => return None,
            Marked::Call(FrameDuringCall { live, catches_traps }) => (live.clone(), *catches_traps),
            Marked::Check(_) => (LiveSlots::default(), false),
        };
        let site = CallSite {
            return_address: address as usize,
            slots,
            slot_offsets: Arc::clone(slot_offsets),
            handler: handler.map(|offset| offset as usize),
            catches_traps,
            frame_size,
        };
        Some((site, mark.origin))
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
    /// The call sites are in rising order, and their addresses count from the function's start.
    pub call_sites: Vec<(CallSite, Origin)>,
    pub frame_size: u32,
    pub(super) marks: Marks,
    pub(super) locations: Vec<(Range<u32>, SourceLoc)>,
}

impl MachineCode {
    /// `None` if its checks could not be [turned into calls](super::exits).
    pub(super) fn new(
        symbol: Symbol,
        context: &Context,
        imports: Vec<Symbol>,
        marks: Marks,
        target: Target,
    ) -> Option<Self> {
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
        let slot_offsets = code.marks.slot_offsets(from_frame_pointer);
        let call_sites = buffer.call_sites().filter_map(|call| {
            let handler = call.exception_handlers.iter().find_map(|handler| match *handler {
                FinalizedMachExceptionHandler::Default(offset) => Some(offset),
                _ => None,
            });
            let frame_size = call.frame_offset.unwrap_or(frame.frame_to_fp_offset);
            let point = ReturnPoint { address: call.ret_addr, handler, frame_size };
            code.marks.call_site(code.location_at(call.ret_addr - 1)?, point, &slot_offsets)
        });
        code.call_sites = call_sites.collect();

        let traps = buffer.traps().iter().filter(|trap| trap.code == CHECK_FAILED);
        let checks = traps.map(|trap| {
            let location = code.location_at(trap.offset)?;
            Some(FailedCheck { offset: trap.offset, location, stub: code.marks.stub(location)? })
        });
        let checks: Vec<_> = checks.collect::<Option<_>>()?;
        for (check, address) in checks.iter().zip(code.call_stubs(&checks, target)?) {
            let point = ReturnPoint { address, handler: None, frame_size: code.frame_size };
            code.call_sites.push(code.marks.call_site(check.location, point, &slot_offsets)?);
        }
        code.call_sites.sort_by_key(|(site, _)| site.return_address);
        Some(code)
    }

    /// Wraps code that Cranelift did not make, and that has no frame.
    pub(super) fn of_bytes(symbol: Symbol, bytes: Vec<u8>, relocations: Vec<Relocation>) -> Self {
        Self {
            symbol,
            bytes,
            alignment: WORD,
            imports: Vec::new(),
            relocations,
            call_sites: Vec::new(),
            frame_size: 0,
            marks: Marks::default(),
            locations: Vec::new(),
        }
    }

    pub(super) fn callees(&self) -> impl Iterator<Item = Symbol> {
        self.relocations.iter().filter_map(|relocation| match relocation.target {
            RelocationTarget::Symbol(symbol) => Some(symbol),
            RelocationTarget::Library(_) | RelocationTarget::Own(_) => None,
        })
    }

    pub(super) fn location_at(&self, offset: u32) -> Option<SourceLoc> {
        let index = self.locations.partition_point(|(range, _)| range.end <= offset);
        let (range, location) = self.locations.get(index)?;
        range.contains(&offset).then_some(*location)
    }
}
