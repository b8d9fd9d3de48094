//! `unbar run` with several IR files.

use std::path::PathBuf;

use unbar::{Error, LoadedModule, Source, Value, Vm};

use crate::input::{self, Input, IrFile};
use crate::outcome::Failure;
use crate::progress;
use crate::reading::is_dash;

/// Reads the files after the first.
pub fn read(first: &Input, later: &[PathBuf]) -> Result<Vec<IrFile>, Failure> {
    let paths = later.iter().map(PathBuf::as_path);
    let hint = "the program's own arguments go after `--`";
    if later.is_empty() {
        return Ok(Vec::new());
    } else if first.is_java() || paths.clone().any(input::is_java_path) {
        let refusal = "only IR files can be linked: more Java goes on --class-path";
        return Err(Failure::Usage(format!("{refusal}, and {hint}")));
    } else if paths.clone().chain([first.path()]).filter(|&it| is_dash(it)).count() > 1 {
        return Err(Failure::Usage("only one file can be standard input".into()));
    } else if let Some(missing) = paths.clone().find(|&it| !is_dash(it) && !it.exists()) {
        return Err(Failure::Usage(format!(
            "there is no file `{}` to link: {hint}",
            missing.display()
        )));
    }
    paths.map(IrFile::read).collect()
}

/// Each `@main` of a VM's modules, with its arguments. `None` stands for the first module.
pub struct Mains(Vec<(Option<LoadedModule>, Vec<Value>)>);

impl Mains {
    /// Loads the later files, so that nothing runs unless all of them link. The last `@main` gets the
    /// words as its arguments, and the others get none.
    pub fn link(vm: &mut Vm, later: &[IrFile], words: &[String]) -> Result<Self, Error> {
        let mut modules = Vec::from_iter(vm.program().module().has_main().then_some(None));
        for IrFile { name, text } in later {
            let module = progress::during("linking", || vm.load(Source::text(name, text)))?;
            modules.extend(module.has_main().then_some(Some(module)));
        }
        let none = || Error::Unsupported("none of the files has a `func @main` to run".into());
        let last = modules.len().checked_sub(1).ok_or_else(none)?;
        let with_arguments = |(index, module): (usize, Option<LoadedModule>)| {
            let words = if index == last { words } else { &[] };
            let arguments = match &module {
                Some(module) => module.main_arguments(&vm.context(), words),
                None => vm.program().main_arguments(words),
            };
            Ok((module, arguments?))
        };
        modules.into_iter().enumerate().map(with_arguments).collect::<Result<_, _>>().map(Self)
    }

    /// Runs them in order, until one gives a status other than 0.
    pub fn run(&self, vm: &mut Vm) -> Result<i32, Error> {
        let run = |(module, arguments): &(Option<LoadedModule>, Vec<Value>)| match module {
            Some(module) => module.run_main(vm, arguments),
            None => vm.run_main(arguments),
        };
        self.0.iter().map(run).find(|status| !matches!(status, Ok(0))).unwrap_or(Ok(0))
    }
}
