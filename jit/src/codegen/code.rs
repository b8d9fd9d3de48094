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
    Call(Waiting),
    /// With the stub that it calls if it fails.
    Check(Symbol),
}

/// What the runtime must know of a frame during a call.
pub struct Waiting {
    pub live: LiveSlots,
    pub catches_traps: bool,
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

    pub fn call(&mut self, origin: Origin, waiting: Waiting) -> SourceLoc {
        self.push(Mark { origin, kind: Marked::Call(waiting) })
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
        // A slot that was never made is live at no call.
        let slot_offsets: Arc<[i32]> =
            code.marks.spill_slots.iter().map(|slot| slot.map_or(0, from_frame_pointer)).collect();
        let call_sites = buffer.call_sites().filter_map(|call| {
            let mark = code.marks.get(code.location_at(call.ret_addr - 1)?)?;
            let Marked::Call(Waiting { live, catches_traps }) = &mark.kind else { return None };
            let handler = call.exception_handlers.iter().find_map(|handler| match *handler {
                FinalizedMachExceptionHandler::Default(offset) => Some(offset as usize),
                _ => None,
            });
            let site = CallSite {
                return_address: call.ret_addr as usize,
                slots: live.clone(),
                slot_offsets: Arc::clone(&slot_offsets),
                handler,
                catches_traps: *catches_traps,
                frame_size: call.frame_offset.unwrap_or(frame.frame_to_fp_offset),
            };
            Some((site, mark.origin))
        });
        code.call_sites = call_sites.collect();

        let traps = buffer.traps().iter().filter(|trap| trap.code == CHECK_FAILED);
        let checks = traps.map(|trap| {
            let location = code.location_at(trap.offset)?;
            Some(FailedCheck { offset: trap.offset, location, stub: code.marks.stub(location)? })
        });
        let checks: Vec<_> = checks.collect::<Option<_>>()?;
        for (check, return_address) in checks.iter().zip(code.call_stubs(&checks, target)?) {
            let site = CallSite {
                return_address: return_address as usize,
                slots: LiveSlots::default(),
                slot_offsets: Arc::clone(&slot_offsets),
                handler: None,
                catches_traps: false,
                frame_size: frame.frame_to_fp_offset,
            };
            code.call_sites.push((site, code.marks.origin(check.location)?));
        }
        code.call_sites.sort_by_key(|(site, _)| site.return_address);
        Some(code)
    }

    /// For code that Cranelift did not make, and that has no frame.
    pub(super) fn of_bytes(symbol: Symbol, bytes: Vec<u8>, relocation: Relocation) -> Self {
        Self {
            symbol,
            bytes,
            alignment: WORD,
            imports: Vec::new(),
            relocations: vec![relocation],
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
