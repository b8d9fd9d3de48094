//! Reads forms, and loads each into one VM as a module of its own.

use std::io::{BufRead, Write};

use anyhow::Result;
use unbar::{CompileOptions, Vm};

use crate::compiler::Exports;
use crate::{modules, reader};

pub struct Repl {
    vm: Vm,
    exports: Exports,
}

impl Repl {
    pub fn new(output: impl Write + Send + 'static) -> Result<Self> {
        let (library, exports) = modules::compile_library()?;
        let program = library.compile(&CompileOptions::default().loading(true))?;
        let mut vm = Vm::builder(&program).output(output).build()?;
        vm.run_main(&[])?;
        Ok(Self { vm, exports })
    }

    /// `messages` gets the errors, and each `prompt`.
    pub fn run(
        &mut self,
        input: impl BufRead,
        mut messages: impl Write,
        prompt: &str,
    ) -> Result<()> {
        let (mut pending, mut depth, mut first_line) = (String::new(), 0, 1);
        write!(messages, "{prompt}")?;
        for (line, number) in input.split(b'\n').zip(1..) {
            let line = String::from_utf8_lossy(&line?).into_owned() + "\n";
            pending += &line;
            depth += reader::depth_gained(&line);
            if depth <= 0 {
                self.report(&std::mem::take(&mut pending), first_line, &mut messages)?;
                (depth, first_line) = (0, number + 1);
                write!(messages, "{prompt}")?;
            }
        }
        self.report(&pending, first_line, &mut messages)
    }

    /// Only a failure to write ends the REPL.
    fn report(&mut self, source: &str, first_line: u32, messages: &mut impl Write) -> Result<()> {
        match self.evaluate(source, first_line) {
            Err(error) if !matches!(error.downcast_ref(), Some(unbar::Error::Output(_))) => {
                Ok(writeln!(messages, "{error}")?)
            }
            outcome => outcome,
        }
    }

    fn evaluate(&mut self, source: &str, first_line: u32) -> Result<()> {
        for form in reader::read(source, first_line)? {
            let (module, exports) = modules::compile_form(&form, &self.exports)?;
            let loaded = self.vm.load(module)?;
            self.exports.add(exports);
            loaded.call_main(&mut self.vm.context(), &[])?;
        }
        Ok(())
    }
}
