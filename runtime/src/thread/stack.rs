//! The stack that generated code runs on, and the jumps onto it, off it and along it.

#![allow(unsafe_code)]

use std::arch::naked_asm;
use std::io;

use crate::abi::ThreadContext;
use crate::mapping::Mapping;
use crate::memory::{MIB, Span, page_size};
use crate::nmt::Category;

/// Room beneath the limit for the runtime and for host functions.
const RESERVE: usize = MIB;

/// From low to high: a guard page, the reserve, and what generated code may use.
pub struct Stack {
    memory: Mapping,
    limit: usize,
}

impl Stack {
    pub fn new(size: usize, largest_frame: usize) -> io::Result<Self> {
        let guard = page_size();
        let memory = Mapping::reserve(
            guard + RESERVE + 2 * largest_frame + size,
            Category::Thread,
            "a stack",
        )?;
        memory.avoid_huge_pages();
        let span = memory.span();
        // SAFETY: the page is part of the new mapping, and holds nothing.
        unsafe { region::protect(span.start as *const u8, guard, region::Protection::NONE) }
            .map_err(|error| io::Error::other(format!("cannot guard a stack: {error}")))?;
        Ok(Self { memory, limit: span.end - size })
    }

    pub fn span(&self) -> Span {
        self.memory.span()
    }

    #[inline]
    pub fn top(&self) -> usize {
        self.span().end
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Gives the value of `ThreadContext::deep_mark` on this stack.
    pub fn deep_mark(&self, extra: usize) -> usize {
        self.top() - extra / 4
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("Unbar runs on x86-64 and aarch64");

/// Saves the callee-saved registers, writes to `resume_point` where they are, sets the pinned
/// register, and calls `adapter(words)` with a frame pointer of 0. It does so on `stack`, or on
/// the present stack if that is 0.
///
/// # Safety
///
/// The arguments must be what the adapter's code expects, and `stack` aligned and unused.
#[unsafe(naked)]
pub unsafe extern "C" fn enter(
    context: *const ThreadContext,
    adapter: usize,
    words: *mut u64,
    stack: usize,
    resume_point: *mut usize,
) {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        "push rbp; push rbx; push r12; push r13; push r14; push r15",
        "sub rsp, 8",
        "mov [r8], rsp",
        "mov rbx, rsp",
        "test rcx, rcx",
        "cmovnz rsp, rcx",
        "mov r15, rdi",
        "xor ebp, ebp",
        "mov rdi, rdx",
        "call rsi",
        "mov rdi, rbx",
        "jmp {leave}",
        leave = sym leave,
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "stp x29, x30, [sp, #-160]!",
        "stp x19, x20, [sp, #16]; stp x21, x22, [sp, #32]; stp x23, x24, [sp, #48]",
        "stp x25, x26, [sp, #64]; stp x27, x28, [sp, #80]",
        "stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]",
        "stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]",
        "mov x19, sp",
        "str x19, [x4]",
        "cmp x3, #0",
        "csel x3, x3, x19, ne",
        "mov sp, x3",
        "mov x21, x0",
        "mov x29, #0",
        "mov x0, x2",
        "blr x1",
        "mov x0, x19",
        "b {leave}",
        leave = sym leave,
    );
}

/// Returns from the [`enter`] that gave this resume point.
///
/// # Safety
///
/// That call must be active, and no frame that this skips may have anything to drop.
#[unsafe(naked)]
pub unsafe extern "C" fn leave(resume_point: usize) -> ! {
    #[cfg(target_arch = "x86_64")]
    naked_asm!("lea rsp, [rdi + 8]", "pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp", "ret",);
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "mov sp, x0",
        "ldp x19, x20, [sp, #16]; ldp x21, x22, [sp, #32]; ldp x23, x24, [sp, #48]",
        "ldp x25, x26, [sp, #64]; ldp x27, x28, [sp, #80]",
        "ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]",
        "ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]",
        "ldp x29, x30, [sp], #160",
        "ret",
    );
}

/// Carries on at an exception handler.
///
/// # Safety
///
/// The pointers must be those of a waiting frame whose call site has this handler, and no frame
/// that this skips may have anything to drop.
#[unsafe(naked)]
pub unsafe extern "C" fn jump_to_handler(
    context: *const ThreadContext,
    handler: usize,
    frame_pointer: usize,
    stack_pointer: usize,
) -> ! {
    #[cfg(target_arch = "x86_64")]
    naked_asm!("mov r15, rdi", "mov rbp, rdx", "mov rsp, rcx", "jmp rsi");
    #[cfg(target_arch = "aarch64")]
    naked_asm!("mov x21, x0", "mov x29, x2", "mov sp, x3", "br x1");
}
