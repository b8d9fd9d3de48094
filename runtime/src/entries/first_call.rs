//! Where a call arrives if its function has no code yet.

use std::arch::naked_asm;
use std::mem::offset_of;

use super::serve;
use crate::abi::ThreadContext;
use crate::thread::switch::on_thread_stack;

/// Has a function compiled, and goes on into it with the caller's arguments and return address.
///
/// # Safety
///
/// Generated code must jump here in place of that function, with its number in `eax` or `w17`. The
/// arguments are in no stack map, which is why nothing may collect meanwhile.
#[unsafe(naked)]
pub unsafe extern "C" fn first_call() {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        "push rbp; mov rbp, rsp",
        "push rdi; push rsi; push rdx; push rcx; push r8; push r9",
        "sub rsp, 64",
        "movsd [rsp], xmm0; movsd [rsp + 8], xmm1; movsd [rsp + 16], xmm2; movsd [rsp + 24], xmm3",
        "movsd [rsp + 32], xmm4; movsd [rsp + 40], xmm5",
        "movsd [rsp + 48], xmm6; movsd [rsp + 56], xmm7",
        "mov [r15 + {exit_frame}], rbp",
        "mov rdi, r15; mov esi, eax",
        "call {compile}",
        "movsd xmm0, [rsp]; movsd xmm1, [rsp + 8]; movsd xmm2, [rsp + 16]; movsd xmm3, [rsp + 24]",
        "movsd xmm4, [rsp + 32]; movsd xmm5, [rsp + 40]",
        "movsd xmm6, [rsp + 48]; movsd xmm7, [rsp + 56]",
        "add rsp, 64",
        "pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi; pop rbp",
        "jmp [r15 + {result}]",
        compile = sym compile_on_thread_stack,
        exit_frame = const offset_of!(ThreadContext, exit_frame),
        result = const offset_of!(ThreadContext, result),
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "stp x29, x30, [sp, #-16]!; mov x29, sp",
        "stp x0, x1, [sp, #-128]!",
        "stp x2, x3, [sp, #16]; stp x4, x5, [sp, #32]; stp x6, x7, [sp, #48]",
        "stp d0, d1, [sp, #64]; stp d2, d3, [sp, #80]",
        "stp d4, d5, [sp, #96]; stp d6, d7, [sp, #112]",
        "str x29, [x21, #{exit_frame}]",
        "mov x0, x21; mov w1, w17",
        "bl {compile}",
        "ldp d0, d1, [sp, #64]; ldp d2, d3, [sp, #80]",
        "ldp d4, d5, [sp, #96]; ldp d6, d7, [sp, #112]",
        "ldp x2, x3, [sp, #16]; ldp x4, x5, [sp, #32]; ldp x6, x7, [sp, #48]",
        "ldp x0, x1, [sp], #128",
        "ldp x29, x30, [sp], #16",
        "ldr x16, [x21, #{result}]",
        "br x16",
        compile = sym compile_on_thread_stack,
        exit_frame = const offset_of!(ThreadContext, exit_frame),
        result = const offset_of!(ThreadContext, result),
    );
}

on_thread_stack!(fn compile_on_thread_stack(context: *const ThreadContext, id: usize) = compile);

unsafe extern "C" fn compile(context: *const ThreadContext, function: usize) {
    // SAFETY: `first_call` has done what a stub does, and this frame has nothing to drop.
    unsafe { serve(context, false, |thread| thread.vm.compiler()?.first_call(function)) }
}
