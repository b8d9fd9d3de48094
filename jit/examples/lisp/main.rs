//! A small Lisp, compiled to native code through the builder. `docs/tutorial.md` explains it.
//!
//! ```text
//! cargo run -p unbar --example lisp -- jit/examples/lisp/demo.lisp [--ir]
//! cargo run -p unbar --example lisp
//! ```

mod compiler;
mod generators;
mod modules;
mod reader;
mod repl;
mod symbols;
#[cfg(test)]
mod tests;
mod values;

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result, bail};
use unbar::{CompileOptions, Module, Vm};

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let (file, show_ir) = match args.as_slice() {
        [] => {
            let prompt = if io::stdin().is_terminal() { "> " } else { "" };
            return repl::Repl::new(io::stdout())?.run(io::stdin().lock(), io::stderr(), prompt);
        }
        [file] => (file, false),
        [file, flag] if flag == "--ir" => (file, true),
        _ => bail!("usage: lisp [FILE [--ir]]"),
    };
    let source = std::fs::read_to_string(file).with_context(|| format!("cannot read {file}"))?;
    let module = modules::compile(file, &reader::read(&source, 1)?)?;
    if show_ir {
        return Ok(io::stdout().write_all(module.source().as_bytes())?);
    }
    Ok(run(&module, io::stdout())?)
}

fn run(module: &Module, output: impl Write + Send + 'static) -> Result<(), unbar::Error> {
    let program = module.compile(&CompileOptions::default())?;
    Vm::builder(&program).output(output).build()?.run_main(&[])?;
    Ok(())
}
