//! `Program::save` and `Program::load`.

#![allow(unsafe_code)]

use unbar::{CompileOptions, Error, FastPath, Module, Pass, PassSet, Program, Vm};

const SOURCE: &str = r#"
class Cell {
  value: i64
  rest: Cell
}
extern func @twice(i64): i64
export func @cell(%n: i64): Cell {
  %cell = new Cell
  %share = div 100, %n at "cell.ml":7
  %value = call @twice(%share)
  store %cell.value, %value
  store %cell.rest, %cell
  ret %cell
}"#;

/// The magic, two lengths and a checksum.
const HEADER: usize = 28;

fn saved(options: &CompileOptions) -> Vec<u8> {
    let mut bytes = Vec::new();
    Module::parse("cell.ir", SOURCE).unwrap().compile(options).unwrap().save(&mut bytes).unwrap();
    bytes
}

fn load(bytes: &[u8]) -> Result<Program, Error> {
    // SAFETY: every file here is one that these tests saved, or fails its checksum.
    unsafe { Program::load(bytes) }
}

/// Gives the VM, after a call that returns and one that traps.
fn exercise(program: &Program) -> Vm {
    let builder = Vm::builder(program)
        .host("twice", |_, args| Ok(Some((2 * i64::try_from(args[0].clone())?).into())));
    let mut vm = builder.build().unwrap();
    let cell = vm.call("cell", &[5_i64.into()]).unwrap().unwrap().try_into().unwrap();
    assert_eq!(i64::try_from(vm.context().field(&cell, "value").unwrap()).unwrap(), 40);
    assert!(vm.context().set_field(&cell, "rest", 1_i64).is_err());
    let trap = vm.call("cell", &[0_i64.into()]).unwrap_err().to_string();
    assert_eq!(trap, "trap: division by zero\n  at @cell, line 9 (cell.ml:7)");
    vm
}

/// A file with this recipe, and an artifact that no build can read.
fn with_recipe(recipe: &str) -> Vec<u8> {
    let parts = [recipe.as_bytes(), b"?"].concat();
    let lengths = [recipe.len() as u64, 1].map(u64::to_le_bytes).concat();
    [b"\x89Unbar\r\n", &lengths[..], &crc32fast::hash(&parts).to_le_bytes(), &parts].concat()
}

fn recipe_of(bytes: &[u8]) -> serde_json::Value {
    let mut values = serde_json::Deserializer::from_slice(&bytes[HEADER..]).into_iter();
    values.next().unwrap().unwrap()
}

#[test]
fn a_loaded_program_runs_reports_and_saves_as_the_first_did() {
    let passes = PassSet::all().without(Pass::Generational).without(Pass::Remembered);
    let options = CompileOptions::default().passes(passes).barriers(FastPath::Call).count(true);
    let bytes = saved(&options);
    let program = load(&bytes).unwrap();
    assert!(!program.was_compiled_here());
    assert_eq!(format!("{:?}", program.options()), format!("{options:?}"));
    let first = Module::parse("cell.ir", SOURCE).unwrap().compile(&options).unwrap();
    assert_eq!(exercise(&program).counts(), exercise(&first).counts());
    assert_eq!((exercise(&program).counts().stores, program.module().source()), (1, SOURCE));
    let mut again = Vec::new();
    program.save(&mut again).unwrap();
    assert!(again == bytes);
}

#[test]
fn a_cut_or_a_changed_byte_is_refused() {
    let bytes = saved(&CompileOptions::default());
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 0x80;
        for damaged in [&bytes[..at], &changed] {
            assert!(matches!(load(damaged), Err(Error::Unreadable(_))), "at {at}");
        }
    }
    assert!(load(&bytes[..99]).unwrap_err().to_string().contains("cut short"));
    assert!(load(SOURCE.as_bytes()).unwrap_err().to_string().contains("does not start as"));
}

#[test]
fn code_for_another_build_or_processor_is_compiled_again() {
    let recipe = recipe_of(&saved(&CompileOptions::default()));
    let other = if cfg!(target_arch = "x86_64") { "Aarch64" } else { "X86_64" };
    for (key, value) in [
        ("/build", serde_json::json!("0")),
        ("/processor/target", other.into()),
        ("/processor/features", ["unheard-of"].into()),
    ] {
        let mut recipe = recipe.clone();
        *recipe.pointer_mut(key).unwrap() = value;
        let program = load(&with_recipe(&recipe.to_string())).unwrap();
        assert!(program.was_compiled_here(), "{key}");
        exercise(&program);
    }
}

/// Later versions must go on reading this.
#[test]
fn the_first_schema_loads() {
    let recipe = format!(
        r#"{{"schema":1,"build":"0","processor":{{"target":"X86_64","features":["sse3"]}},
        "file_name":"cell.ir","source":{SOURCE:?},"passes":"inline,not-yet-invented",
        "barriers_by_call":false,"allocation_by_call":true,"check_claims":true,"count":false,
        "perf_map":false}}"#
    );
    let program = load(&with_recipe(&recipe)).unwrap();
    assert_eq!(program.options().passes, PassSet::none().with(Pass::Inline));
    assert_eq!(program.options().allocation, FastPath::Call);
    exercise(&program);
    let later = load(&with_recipe(&recipe.replace(r#""schema":1"#, r#""schema":2"#)));
    assert!(later.unwrap_err().to_string().contains("later version"));
}
