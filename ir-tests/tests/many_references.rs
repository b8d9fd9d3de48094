//! Functions with more live references than there are registers, or bits in a word of a stack map.

use unbar::{Capture, CompileOptions, Error, Module, PassSet, Stage, Target, Vm};

/// Each reference is made on one arm of a branch of its own, and all are read in a loop that
/// allocates. The program prints twice the sum of the numbers below `count`.
fn module(count: usize) -> Result<Module, Error> {
    let each = |text: fn(usize) -> String| (0..count).map(text).collect::<String>();
    let make = each(|i| {
        format!(
            "%box{i} = load @last\n%value = load %box{i}.value\n%same = eq %value, {i}\n\
             br %same, made{i}, make{i}\n\
             make{i}:\n%box{i} = new Box\nstore %box{i}.value, {i}\nstore @last, %box{i}\n\
             jump made{i}\nmade{i}:\n"
        )
    });
    let read = each(|i| format!("%value = load %box{i}.value\n%sum = add %sum, %value\n"));
    let source = format!(
        "class Box {{\nvalue: i64\n}}\nstatic @last: Box\n\
         func @main() {{\n%first = new Box\nstore @last, %first\n{make}\
         %sum = 0\n%turn = 0\njump loop\n\
         loop:\n{read}%garbage = new Box\nstore @last, %garbage\n\
         %turn = add %turn, 1\n%more = lt %turn, 2\nbr %more, loop, done\n\
         done:\nprint %sum\nret\n}}"
    );
    Module::parse("many-references.ir", &source)
}

#[test]
fn every_reference_survives_every_collection() -> Result<(), Error> {
    let module = module(150)?;
    for passes in [PassSet::none(), PassSet::all()] {
        let program = module.compile(&CompileOptions::default().passes(passes))?;
        let output = Capture::default();
        let vm = Vm::builder(&program).gc_stress(1).verify_heap(true).output(output.clone());
        vm.build()?.run_main(&[])?;
        assert_eq!(output.bytes(), b"22350\n", "with passes {passes}");
    }
    Ok(())
}

#[test]
fn the_code_grows_in_step_with_the_references() -> Result<(), Error> {
    let values = |count| -> Result<usize, Error> {
        let clif = module(count)?.emit(&CompileOptions::default(), Stage::Clif, Target::host())?;
        Ok(clif.matches(": i64").count())
    };
    let (few, many) = (values(50)?, values(200)?);
    assert!(many < 6 * few, "block parameters grew from {few} to {many}");
    Ok(())
}
