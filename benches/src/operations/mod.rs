//! Single operations, each set in `micro/loop.ir`. One suite times them, and another counts their
//! instructions, so both speak of the same code.

mod allocation;
mod barrier;
mod check;
mod other;
mod path;

use anyhow::Result;
use unbar::{CompileOptions, FastPath, Module, Program, Vm};

pub use path::Route;

const LOOP: &str = include_str!("../../micro/loop.ir");

/// Copies of an operation in one turn, which spread the loop's own cost thin.
const COPIES: u64 = 8;

const POLLS: &str = "
func @idle() {
  ret
}

export func @never_called() {
  %thread = spawn @idle()
  ret
}
";

#[derive(Clone)]
pub struct Operation {
    /// IR that runs before the loop.
    pub setup: String,
    /// IR for the operation itself. `{k}` is the number of the copy.
    pub body: String,
    /// IR that uses its result. This is timed, but its instructions are not counted.
    pub uses: &'static str,
    /// IR that traps unless the operation did its work. Only the check runs this.
    pub proof: &'static str,
    /// Executed counts for one operation, by their names in [`check`].
    pub counts: Vec<(&'static str, u64)>,
    pub copies: u64,
    pub passes: &'static str,
    pub fast_paths: FastPath,
    pub tlab: bool,
    /// Whether the module can spawn, and so has polls.
    pub threaded: bool,
    /// `None` if most of the work is done in the runtime.
    pub route: Option<Route>,
}

impl Operation {
    pub fn new(setup: &str, body: &str) -> Self {
        Self {
            setup: setup.into(),
            body: body.into(),
            uses: "",
            proof: "",
            counts: Vec::new(),
            copies: COPIES,
            passes: "none",
            fast_paths: FastPath::Inline,
            tlab: true,
            threaded: false,
            route: Some(Route::Longest),
        }
    }

    pub fn empty() -> Self {
        Self::new("", "")
    }

    /// The same operation, with barriers and allocation in the runtime.
    pub fn by_call(&self) -> Self {
        Self { fast_paths: FastPath::Call, route: None, ..self.clone() }
    }

    /// A VM whose `@measure` runs the loop.
    pub fn timed_vm(&self) -> Result<Vm> {
        let module = self.module(&[&self.body, self.uses], self.copies)?;
        self.vm(&module.compile(&self.options()?)?)
    }

    fn vm(&self, program: &Program) -> Result<Vm> {
        Ok(Vm::builder(program).tlab(self.tlab).build()?)
    }

    fn options(&self) -> Result<CompileOptions> {
        let options = CompileOptions::default().passes(self.passes.parse()?);
        Ok(options.barriers(self.fast_paths).allocation(self.fast_paths))
    }

    fn module(&self, parts: &[&str], copies: u64) -> Result<Module> {
        let copy = |number: u64| parts.join("\n").replace("{k}", &number.to_string());
        let body = (0..copies).map(copy).collect::<Vec<_>>().join("\n");
        let source = LOOP.replace("// {setup}", &self.setup).replace("// {body}", &body);
        Ok(Module::parse("loop.ir", &(source + if self.threaded { POLLS } else { "" }))?)
    }
}

/// Related operations, with a column for each way of compiling them.
pub struct Grid {
    pub id: &'static str,
    pub title: &'static str,
    /// The first is the heading of the rows' names.
    pub columns: &'static [&'static str],
    pub rows: Vec<Row>,
}

pub struct Row {
    pub name: &'static str,
    /// `None` where the column does not apply.
    pub cells: Vec<Option<Operation>>,
}

impl Row {
    fn single(name: &'static str, operation: Operation) -> Self {
        Self { name, cells: vec![Some(operation)] }
    }
}

impl Grid {
    /// Gives the operations row by row, each with its full name.
    pub fn operations(&self) -> impl Iterator<Item = (String, &Operation)> {
        let columns = &self.columns[1..];
        self.rows.iter().flat_map(move |row| {
            row.cells.iter().zip(columns).filter_map(move |(cell, column)| {
                let name = match columns {
                    [_] => row.name.to_owned(),
                    _ => format!("{}: {column}", row.name),
                };
                Some((name, cell.as_ref()?))
            })
        })
    }
}

pub fn grids() -> [Grid; 6] {
    [
        allocation::grid(),
        barrier::exits(),
        barrier::checks(),
        other::copies(),
        other::dispatch(),
        other::loops(),
    ]
}
