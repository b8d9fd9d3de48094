//! The Rust that the guides to embedding and loading show. `ir-tests/tests/manual.rs` holds them to it.

use std::fs::{self, File};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use unbar::{
    CompileOptions, Context, Error, Grants, Handle, HeapRecord, Module, Source, TrapKind, Value, Vm,
};

use crate::{compile, result, trap};

#[test]
fn calls() -> anyhow::Result<()> {
    let source = "
        export func @scale(%x: f64, %times: i64): f64 {
          %factor = convert %times to f64
          %scaled = mul %x, %factor
          ret %scaled
        }";
    let program = compile(source, &CompileOptions::default());
    let grants =
        Grants::default().read("data").write("out").variable("LANG", "C").input(&b"12\n"[..]);
    let mut vm = Vm::builder(&program).grants(grants).build()?;
    let scale = program.function::<(f64, i64), f64>("scale")?;
    let scaled = scale.call(&mut vm.context(), (1.5, 4))?;
    let same = vm.call("scale", &[1.5.into(), 4_i64.into()])?;
    assert_eq!((scaled, result(Ok(same))), (6.0, 6.0));
    Ok(())
}

#[test]
fn host_functions() -> anyhow::Result<()> {
    let source = r#"
        extern func @half(i64): f64
        extern func @upper(i8[]): i8[]
        extern func @first(i8, i8): i8
        extern leaf func @sin(f64): f64
        export func @all(): f64 {
          %text = call @upper("a")
          %letter = load %text[0]
          %first = call @first(%letter, 0)
          %code = convert %first to i64
          %half = call @half(%code)
          %zero = call @sin(0.0)
          %sum = add %half, %zero
          ret %sum
        }"#;
    let program = compile(source, &CompileOptions::default());
    #[rustfmt::skip]
    let mut vm = Vm::builder(&program)
        .function("half", |n: i64| n as f64 / 2.0)
        .function("upper", |cx: &mut Context, text: Handle| cx.new_string(cx.bytes(&text)?.to_ascii_uppercase()))
        .host("first", |_cx, args| Ok(args.first().cloned()))
        .leaf("sin", |x: f64| x.sin())
        .build()?;
    assert_eq!(result::<f64>(vm.call("all", &[])), f64::from(b'A') / 2.0);
    Ok(())
}

#[test]
fn objects() -> anyhow::Result<()> {
    let source = "class Node {\n weight: f64\n }\n export static @samples: f64[]";
    let program = compile(source, &CompileOptions::default());
    let mut vm = Vm::new(&program)?;
    let mut cx = vm.context();
    let weight = program.field::<f64>("Node", "weight")?;
    let node = cx.new_object("Node")?;
    weight.set(&mut cx, &node, 2.5)?;
    let samples = cx.new_array_from(&[0.5, 1.5, 2.5])?;
    cx.set_static("samples", samples)?;
    let object = cx.new_host_data(Mutex::new(vec![0_u8; 4096]), 4096)?;
    let buffer: Arc<Mutex<Vec<u8>>> = cx.host_data(&object)?;

    let samples = Handle::try_from(cx.static_value("samples")?)?;
    assert_eq!(cx.elements::<f64>(&samples)?, [0.5, 1.5, weight.get(&cx, &node)?]);
    assert_eq!(buffer.lock().unwrap().len(), 4096);
    Ok(())
}

#[test]
fn backtraces_and_interruption() -> anyhow::Result<()> {
    let source = "
        extern func @fail()
        export func @run() {\n call @fail()\n ret\n }
        export func @spin() {\n again:\n jump again\n }";
    let module = Module::parse("spin.ir", source)?;
    let program = module.compile(&CompileOptions::default().interruptible(true))?;
    let fail = |_: &mut Context, _: &[Value]| Err(Error::Usage("no".into()));
    let mut vm = Vm::builder(&program).host("fail", fail).build()?;
    if let Err(error) = vm.call("run", &[]) {
        eprintln!("{error}");
        if let Some(backtrace) = vm.error_backtrace() {
            eprintln!("{backtrace}");
        }
    }
    assert!(vm.error_backtrace().is_some_and(|it| it.to_string().contains("@run")));

    let interrupter = vm.interrupter()?;
    thread::spawn(move || {
        thread::sleep(Duration::from_secs(1));
        interrupter.interrupt();
    });
    let outcome = vm.call("spin", &[]);
    assert_eq!(trap(outcome).kind, TrapKind::Interrupted);
    Ok(())
}

#[test]
fn inspection() -> anyhow::Result<()> {
    let source = "
        class Kept {}
        static @kept: Kept
        func @main() {\n %kept = new Kept\n store @kept, %kept\n blackhole %kept\n ret\n }";
    let (program, folder) = (compile(source, &CompileOptions::default()), tempfile::tempdir()?);
    let folder = folder.path();
    let mut vm =
        Vm::builder(&program).sample_allocation(true).on_exhaustion(HeapRecord::Census).build()?;
    let inspector = vm.inspector();
    let before = inspector.census()?;
    vm.run_main(&[])?;
    let growth = inspector.census()?.since(&before);
    inspector.snapshot()?.write(File::create(folder.join("app.heapsnapshot"))?)?;
    assert!(format!("{growth:?}").contains("Kept"));
    assert!(fs::read_to_string(folder.join("app.heapsnapshot"))?.contains("Kept"));
    Ok(())
}

#[test]
fn loading() -> Result<(), Error> {
    let shapes = "export static @area: i64";
    let squares = "func @main() {\n store @area, 49\n ret\n }";
    let program =
        Module::parse("shapes.ir", shapes)?.compile(&CompileOptions::default().loading(true))?;
    let mut vm = Vm::new(&program)?;
    let squares = vm.load(Source::text("squares.ir", squares))?;
    squares.call_main(&mut vm.context(), &[])?;
    assert_eq!(i64::try_from(vm.context().static_value("area")?)?, 49);
    Ok(())
}
