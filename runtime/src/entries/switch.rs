//! `resume` and `suspend`, which enter the runtime only after a pause, near a lock, or to trap.

use std::mem::offset_of;

use super::serve;
use crate::abi::ThreadContext;
use crate::abi::fiber::{RUNNING, SWITCH, Switch};
use crate::heap::Object;
use crate::thread::switch::{on_thread_stack, piece, switch_asm};

/// Runs a fiber until it suspends or ends. See [`abi::fiber`](crate::abi::fiber).
///
/// # Safety
///
/// Generated code must call it with a `Fiber`, under Cranelift's `tail` convention.
#[unsafe(naked)]
pub unsafe extern "C" fn resume() {
    #[cfg(target_arch = "x86_64")]
    switch_asm!(
        [
            "push rbp; mov rbp, rsp; mov rsi, rdi; mov rdi, [rsi + {switch}]",
            "mov rax, [r15 + {own_key}]; cmp [rdi + {status}], rax; jne 3f",
            "2: mov qword ptr [rdi + {status}], {running}",
            piece!(save),
            "mov rax, [r15 + {own_locks}]; mov [rdi + {locks}], rax",
            "mov rax, [r15 + {own_stack}]; mov [rdi + {stack}], rax",
            "test rax, rax; cmovz rax, rsp; mov [r15 + {own_stack}], rax",
            piece!(exchange),
            piece!(restore),
            "3: mov [r15 + {own_exit_frame}], rbp",
            "push rdi; push rdi; mov rdi, r15; call {thaw}; pop rdi; pop rdi; jmp 2b"
        ],
        switch = const SWITCH,
        running = const RUNNING,
        thaw = sym thaw_on_thread_stack,
    );
    #[cfg(target_arch = "aarch64")]
    switch_asm!(
        [
            "stp x29, x30, [sp, #-16]!; mov x29, sp; ldr x0, [x2, #{switch}]",
            "ldr x9, [x21, #{own_key}]; ldr x10, [x0, #{status}]; cmp x9, x10; b.ne 3f",
            "2: mov x9, #{running}; str x9, [x0, #{status}]",
            piece!(save),
            "ldr x9, [x21, #{own_locks}]; str x9, [x0, #{locks}]",
            "ldr x9, [x21, #{own_stack}]; str x9, [x0, #{stack}]",
            "mov x10, sp; cmp x9, #0; csel x9, x9, x10, ne; str x9, [x21, #{own_stack}]",
            piece!(exchange),
            piece!(restore),
            "3: str x29, [x21, #{own_exit_frame}]",
            "str x0, [sp, #-16]!; mov x0, x21; mov x1, x2; bl {thaw}; ldr x0, [sp], #16; b 2b"
        ],
        switch = const SWITCH,
        running = const RUNNING,
        thaw = sym thaw_on_thread_stack,
    );
}

/// Goes back to the innermost `resume`.
///
/// # Safety
///
/// Generated code must call it, under Cranelift's `tail` convention.
#[unsafe(naked)]
pub unsafe extern "C" fn suspend() {
    #[cfg(target_arch = "x86_64")]
    switch_asm!(
        [
            "push rbp; mov rbp, rsp; mov rdi, [r15 + {own_fiber}]; test rdi, rdi; jz 3f",
            "mov rax, [r15 + {own_locks}]; cmp [rdi + {locks}], rax; jne 3f",
            "2: mov rax, [r15 + {own_key}]; mov [rdi + {status}], rax",
            piece!(save),
            "mov rax, [rdi + {stack}]; mov [r15 + {own_stack}], rax",
            piece!(exchange),
            piece!(restore),
            "3: mov [r15 + {own_exit_frame}], rbp",
            "mov rdi, r15; call {check}; mov rdi, [r15 + {own_fiber}]; jmp 2b"
        ],
        check = sym check_on_thread_stack,
    );
    #[cfg(target_arch = "aarch64")]
    switch_asm!(
        [
            "stp x29, x30, [sp, #-16]!; mov x29, sp; ldr x0, [x21, #{own_fiber}]; cbz x0, 3f",
            "ldr x9, [x21, #{own_locks}]; ldr x10, [x0, #{locks}]; cmp x9, x10; b.ne 3f",
            "2: ldr x9, [x21, #{own_key}]; str x9, [x0, #{status}]",
            piece!(save),
            "ldr x9, [x0, #{stack}]; str x9, [x21, #{own_stack}]",
            piece!(exchange),
            piece!(restore),
            "3: str x29, [x21, #{own_exit_frame}]",
            "mov x0, x21; bl {check}; ldr x0, [x21, #{own_fiber}]; b 2b"
        ],
        check = sym check_on_thread_stack,
    );
}

on_thread_stack!(fn thaw_on_thread_stack(context: *const ThreadContext, fiber: usize) = thaw);
on_thread_stack!(fn check_on_thread_stack(context: *const ThreadContext) = check);

unsafe extern "C" fn thaw(context: *const ThreadContext, fiber: usize) {
    // SAFETY: `resume` has done what a stub does, and this frame has nothing to drop.
    unsafe { serve(context, false, |thread| thread.thaw(Object::at(fiber))) }
}

unsafe extern "C" fn check(context: *const ThreadContext) {
    // SAFETY: as in `thaw`.
    unsafe { serve(context, false, |thread| thread.check_suspend()) }
}

/// Runs `body` on the thread's own stack, which has room for the host's code as a fiber's has not.
///
/// # Safety
///
/// The caller must be a [`Leaf`](crate::abi::Leaf) that generated code called with this context.
pub unsafe fn off_fiber<T>(context: *const ThreadContext, body: impl FnOnce() -> T) -> T {
    type ErasedBody<'a> = &'a mut dyn FnMut();
    unsafe extern "C" fn run(_: *const ThreadContext, job: *mut ErasedBody) {
        // SAFETY: it is the one below.
        unsafe { (*job)() }
    }
    on_thread_stack!(fn switch_and_run(context: *const ThreadContext, job: *mut ErasedBody) = run);

    let (mut body, mut result) = (Some(body), None);
    let mut job: ErasedBody = &mut || result = body.take().map(|body| body());
    // SAFETY: as the caller promises.
    unsafe { switch_and_run(context, &mut job) };
    result.expect("the job has run")
}
