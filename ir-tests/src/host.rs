//! A host for programs that the interpreter must run too.
//!
//! The program holds each host function as IR, which is the reference. Under `--host`, native code
//! calls a Rust closure in its place.

use std::sync::{Arc, Mutex};

use unbar::{Context, Error, Module, Program, TypedFunction, Value, VmBuilder};

pub const STAND_INS: &str = "export static @host.slot: any
    export func @host.callback(%value: any): any {
    %cell = new any[1]
    store %cell[0], %value
    blackhole %cell
    gc minor
    %value = load %cell[0]
    ret %value
    }
    func @host.mix(%small: i8, %real: f64, %flag: bool, %large: i64, %single: f32): i64 {
    %wide = convert %small to i64
    %first = convert %real to i64
    %second = convert %single to i64
    %chosen = select %flag, %first, %second
    %sum = add %wide, %chosen
    %sum = xor %sum, %large
    ret %sum
    }
    func @host.keep(%value: any): any {
    ret %value
    }
    func @host.swap(%value: any): any {
    %old = load @host.slot
    store @host.slot, %value
    ret %old
    }
    func @host.relay(%value: any): any {
    %value = call @host.callback(%value)
    ret %value
    }";

const EXTERNS: [(&str, &str); 4] = [
    ("func @host.mix(", "extern leaf func @host.mix(i8, f64, bool, i64, f32): i64"),
    ("func @host.keep(", "extern func @host.keep(any): any"),
    ("func @host.swap(", "extern func @host.swap(any): any"),
    ("func @host.relay(", "extern func @host.relay(any): any"),
];

/// Every other line keeps its number, so backtraces stay the same.
pub fn with_externs(module: &Module) -> Result<Module, Error> {
    let mut source = module.source().to_owned();
    for (head, declaration) in EXTERNS {
        let Some(start) = source.find(head) else { continue };
        let end = start + source[start..].find('}').expect("the module was parsed");
        let breaks = "\n".repeat(source[start..end].matches('\n').count());
        source.replace_range(start..=end, &format!("{declaration}{breaks}"));
    }
    Module::parse(module.file_name(), &source)
}

pub fn supply(vm: VmBuilder, program: &Program) -> Result<VmBuilder, Error> {
    if program.module().externs().all(|name| !name.starts_with("host.")) {
        return Ok(vm);
    }
    let callback: TypedFunction<(Value,), Value> = program.function("host.callback")?;
    Ok(vm
        .leaf("host.mix", mix)
        .function("host.keep", keep)
        .function("host.swap", swap)
        .function("host.relay", move |cx: &mut Context, value: Value| callback.call(cx, (value,))))
}

fn mix(small: i8, real: f64, flag: bool, large: i64, single: f32) -> i64 {
    i64::from(small).wrapping_add(if flag { real as i64 } else { single as i64 }) ^ large
}

/// The value waits in Rust data, whose size brings collections about.
fn keep(cx: &mut Context, value: Value) -> Result<Value, Error> {
    let owner = cx.new_host_data(Mutex::new(value), 16 << 10)?;
    let kept: Arc<Mutex<Value>> = cx.host_data(&owner)?;
    let mut kept = kept.lock().expect("nobody else has it");
    Ok(std::mem::replace(&mut kept, Value::NULL))
}

fn swap(cx: &mut Context, value: Value) -> Result<Value, Error> {
    let old = cx.static_value("host.slot")?;
    cx.set_static("host.slot", value)?;
    Ok(old)
}
