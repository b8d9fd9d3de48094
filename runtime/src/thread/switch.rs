//! The jumps between a fiber's stack and its resumer's, and onto the thread's own for Rust code.
//!
//! A side that waits has a frame record, with the callee-saved registers beneath it. A switch ends
//! in a jump and not a return, which the processor would predict to go to the other side.

#![allow(unsafe_code)]

use std::arch::naked_asm;
use std::mem::offset_of;

use super::Running;
use crate::abi::ThreadContext;
use crate::memory::WORD;

/// The bytes of saved registers beneath a frame record.
const SAVED: usize = if cfg!(target_arch = "x86_64") { 32 } else { 144 };

/// Defines a function that calls `$target` on the thread's own stack, with the same arguments. Those
/// must all be in registers, and the first must be the thread's context.
macro_rules! on_thread_stack {
    ($visibility:vis fn $name:ident($($argument:ident: $type:ty),*) = $target:path) => {
        #[unsafe(naked)]
        $visibility unsafe extern "C" fn $name($($argument: $type),*) {
            #[cfg(target_arch = "x86_64")]
            std::arch::naked_asm!(
                "mov rax, [rdi + {stack}]; test rax, rax; jz {target}",
                "push rbp; mov rbp, rsp; mov rsp, rax; call {target}; leave; ret",
                stack = const std::mem::offset_of!($crate::abi::ThreadContext, thread_stack),
                target = sym $target,
            );
            #[cfg(target_arch = "aarch64")]
            std::arch::naked_asm!(
                "ldr x9, [x0, #{stack}]; cbnz x9, 2f; b {target}",
                "2: stp x29, x30, [sp, #-16]!; mov x29, sp; mov sp, x9; bl {target}",
                "mov sp, x29; ldp x29, x30, [sp], #16; ret",
                stack = const std::mem::offset_of!($crate::abi::ThreadContext, thread_stack),
                target = sym $target,
            );
        }
    };
}
pub(crate) use on_thread_stack;

#[cfg(target_arch = "x86_64")]
macro_rules! piece {
    (save) => {
        "push rbx; push r12; push r13; push r14"
    };
    (restore) => {
        "lea rsp, [rbp - 32]; pop r14; pop r13; pop r12; pop rbx; pop rbp; pop rax; jmp rax"
    };
    // `rdi` is the `Switch`.
    (exchange) => {
        "mov rax, [rdi + {frame}]; mov [rdi + {frame}], rbp; mov rbp, rax
        mov rax, [rdi + {limit}]; mov rcx, [r15 + {own_limit}]
        mov [rdi + {limit}], rcx; mov [r15 + {own_limit}], rax
        mov rax, [rdi + {mark}]; mov rcx, [r15 + {own_mark}]
        mov [rdi + {mark}], rcx; mov [r15 + {own_mark}], rax
        mov rax, [rdi + {fiber}]; mov rcx, [r15 + {own_fiber}]
        mov [rdi + {fiber}], rcx; mov [r15 + {own_fiber}], rax"
    };
}

#[cfg(target_arch = "aarch64")]
macro_rules! piece {
    (save) => {
        "stp x19, x20, [sp, #-144]!; str x22, [sp, #16]
        stp x23, x24, [sp, #32]; stp x25, x26, [sp, #48]; stp x27, x28, [sp, #64]
        stp d8, d9, [sp, #80]; stp d10, d11, [sp, #96]
        stp d12, d13, [sp, #112]; stp d14, d15, [sp, #128]"
    };
    (restore) => {
        "sub sp, x29, #144; ldp x19, x20, [sp]; ldr x22, [sp, #16]
        ldp x23, x24, [sp, #32]; ldp x25, x26, [sp, #48]; ldp x27, x28, [sp, #64]
        ldp d8, d9, [sp, #80]; ldp d10, d11, [sp, #96]
        ldp d12, d13, [sp, #112]; ldp d14, d15, [sp, #128]
        mov sp, x29; ldp x29, x30, [sp], #16; br x30"
    };
    // `x0` is the `Switch`.
    (exchange) => {
        "ldr x9, [x0, #{frame}]; str x29, [x0, #{frame}]; mov x29, x9
        ldr x9, [x0, #{limit}]; ldr x10, [x21, #{own_limit}]
        str x10, [x0, #{limit}]; str x9, [x21, #{own_limit}]
        ldr x9, [x0, #{mark}]; ldr x10, [x21, #{own_mark}]
        str x10, [x0, #{mark}]; str x9, [x21, #{own_mark}]
        ldr x9, [x0, #{fiber}]; ldr x10, [x21, #{own_fiber}]
        str x10, [x0, #{fiber}]; str x9, [x21, #{own_fiber}]"
    };
}
pub(crate) use piece;

/// The body of a switch: assembly that may name the fields of a `Switch`, and with `own_` before
/// them those of the context.
macro_rules! switch_asm {
    ([$($line:expr),*], $($operand:tt)*) => {
        std::arch::naked_asm!(
            $($line,)*
            $($operand)*
            status = const offset_of!(Switch, status),
            frame = const offset_of!(Switch, frame),
            limit = const offset_of!(Switch, stack_limit),
            mark = const offset_of!(Switch, deep_mark),
            fiber = const offset_of!(Switch, fiber),
            stack = const offset_of!(Switch, thread_stack),
            locks = const offset_of!(Switch, locks_taken),
            own_key = const offset_of!(ThreadContext, key),
            own_exit_frame = const offset_of!(ThreadContext, exit_frame),
            own_limit = const offset_of!(ThreadContext, stack_limit),
            own_mark = const offset_of!(ThreadContext, deep_mark),
            own_fiber = const offset_of!(ThreadContext, fiber),
            own_stack = const offset_of!(ThreadContext, thread_stack),
            own_locks = const offset_of!(ThreadContext, locks_taken),
        )
    };
}
pub(crate) use switch_asm;

/// Makes a stack look as if its fiber had suspended just before it calls `adapter(words)`, with `link`
/// for its caller's frame pointer. Gives the frame pointer.
///
/// # Safety
///
/// `words` must be aligned to two words, with free stack beneath it.
pub unsafe fn first_frame(words: usize, adapter: usize, link: usize) -> usize {
    let frame = words - 2 * WORD;
    // SAFETY: as the caller promises.
    unsafe {
        (frame as *mut [usize; 2]).write([link, start as *const () as usize]);
        ((frame - SAVED) as *mut [usize; 2]).write([adapter, words]);
    }
    frame
}

/// The two lowest saved registers are as [`first_frame`] left them.
#[unsafe(naked)]
unsafe extern "C" fn start() {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        "mov rdi, r13; call r14",
        "mov rsp, [r15 + {stack}]; mov rdi, r15; call {finish}; mov rbp, rax",
        piece!(restore),
        stack = const offset_of!(ThreadContext, thread_stack),
        finish = sym finish,
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "mov x0, x20; blr x19",
        "ldr x9, [x21, #{stack}]; mov sp, x9; mov x0, x21; bl {finish}; mov x29, x0",
        piece!(restore),
        stack = const offset_of!(ThreadContext, thread_stack),
        finish = sym finish,
    );
}

unsafe extern "C" fn finish(context: *const ThreadContext) -> usize {
    // SAFETY: the thread is running, and this is its context.
    unsafe { Running::from_context(context) }.thread.finish_fiber()
}
