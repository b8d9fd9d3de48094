//! The work that the `tracking` suite measures.

use std::{env, io};

use anyhow::Result;
use unbar::memory::Snapshot;
use unbar::{CompileOptions, Module, Vm};

/// Compiles each of the programs on standard input, which zeros separate. If there are arguments,
/// it runs each with them.
pub fn main() -> Result<()> {
    let words: Vec<_> = env::args().skip(1).collect();
    let mut kept = Vec::new();
    for source in io::read_to_string(io::stdin())?.split('\0') {
        let module = Module::parse("workload.ir", source)?;
        let program = module.compile(&CompileOptions::default())?;
        if !words.is_empty() {
            let mut vm = Vm::builder(&program).output(io::sink()).build()?;
            vm.run_main(&module.main_arguments(&words)?)?;
            kept.push(vm);
        }
    }
    // For the suite to see that tracking was as it asked.
    println!("{}", if Snapshot::take().is_some() { "summary" } else { "off" });
    Ok(())
}
