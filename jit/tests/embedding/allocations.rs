//! The typed paths across the boundary never call the allocator.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use unbar::{CompileOptions, Context, Handle, Value, Vm};

use crate::compile;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it only passes calls on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: as the caller promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as the caller promises.
        unsafe { System.dealloc(block, layout) }
    }
}

/// How often 100 rounds allocate, once as many have run.
fn allocations(mut round: impl FnMut()) -> u64 {
    let [_, warm] = [(); 2].map(|()| {
        let before = ALLOCATIONS.get();
        (0..100).for_each(|_| round());
        ALLOCATIONS.get() - before
    });
    warm
}

#[test]
fn typed_calls_and_fields_allocate_nothing() {
    let source = "
        class Cell {
          value: any
        }
        extern func @get(Cell, i64): any
        export func @through(%cell: Cell, %n: i64): any {
          %value = call @get(%cell, %n)
          ret %value
        }";
    let program = compile(source, &CompileOptions::default());
    let through = program.function::<(Handle, i64), Value>("through").unwrap();
    let value = program.field::<Value>("Cell", "value").unwrap();
    let get = move |cx: &mut Context, cell: Handle, n: i64| {
        value.set(cx, &cell, n.into())?;
        value.get(cx, &cell)
    };
    let mut vm = Vm::builder(&program).function("get", get).build().unwrap();
    let cx = &mut vm.context();
    let cell = cx.new_object("Cell").unwrap();
    assert_eq!(allocations(|| drop(through.call(cx, (cell.clone(), 1)).unwrap())), 0);
    let args = [cell.into(), 1_i64.into()];
    assert_ne!(allocations(|| drop(cx.call("through", &args).unwrap())), 0);
}
