//! What each pass removes from a program as it runs. A *ladder* has one *rung* of counts for each pass.

use anyhow::{Context, Result};
use unbar::report::Counts;
use unbar::{CompileMode, CompileOptions, Module, Pass, PassSet, Vm, VmBuilder};

use crate::table::{Cell, Table, Unit};

/// A program's executed counts with no passes, and as each pass joins those before it, and at last with a
/// profile of the same run.
pub struct Ladder {
    pub name: String,
    rungs: Vec<(&'static str, Counts)>,
    /// The barriers that are left by the passes of `compare`'s baseline, with that profile.
    usual_barriers: u64,
    /// The barriers of the last rung that had real work.
    work: u64,
}

impl Ladder {
    /// `run` runs the program in the VM that it is given, which has only to be built.
    pub fn climb(
        name: &str,
        module: &Module,
        mut run: impl FnMut(VmBuilder) -> Result<Vm>,
    ) -> Result<Self> {
        let baseline = module.compile(&CompileOptions::default().compile(CompileMode::Baseline))?;
        run(Vm::builder(&baseline)).with_context(|| format!("{name}, in baseline code"))?;
        let profile = baseline.profile().context("baseline code has a profile")?;

        let mut count = |rung, options: CompileOptions| -> Result<_> {
            let vm = run(Vm::builder(&module.compile(&options.count(true))?));
            let vm = vm.with_context(|| format!("{name}, up to `{rung}`"))?;
            Ok(((rung, vm.counts()), vm.barrier_exits().work()))
        };
        let mut passes = PassSet::none();
        let mut rungs = vec![count("none", CompileOptions::default().passes(passes))?.0];
        for &pass in Pass::ALL {
            passes = passes.with(pass);
            rungs.push(count(pass.name(), CompileOptions::default().passes(passes))?.0);
        }
        let profiled = CompileOptions::default().profile(Some(profile));
        let ((_, usual), _) =
            count("the baseline", profiled.clone().passes(unbar_cli::baseline(passes)))?;
        let (last, work) = count("a profile", profiled)?;
        rungs.push(last);
        Ok(Self { name: name.into(), rungs, usual_barriers: usual.barriers, work })
    }

    pub fn with_no_passes(&self) -> &Counts {
        &self.rungs[0].1
    }

    fn savings(&self, after: &Counts) -> Savings {
        let before = self.with_no_passes();
        let fall = |before: u64, after: u64| before as f64 - after as f64;
        let of_barriers = |count: f64| 100.0 * count / before.barriers.max(1) as f64;
        let barriers = of_barriers(fall(before.barriers, after.barriers));
        let stores = of_barriers(fall(before.stores, after.stores));
        let bytes =
            100.0 * fall(before.heap_bytes, after.heap_bytes) / before.heap_bytes.max(1) as f64;
        let [usual, floor] =
            [fall(before.barriers, self.usual_barriers), self.work as f64].map(of_barriers);
        Savings {
            stores,
            elided: barriers - stores,
            barriers,
            bytes,
            usual,
            beyond: barriers - usual,
            floor,
        }
    }

    pub fn final_savings(&self) -> Savings {
        self.savings(&self.rungs[self.rungs.len() - 1].1)
    }
}

/// Percentages of what runs with no passes.
pub struct Savings {
    /// Barriers that went with their stores.
    stores: f64,
    /// Barriers that went from stores that remain, less those that a pass added.
    elided: f64,
    /// The sum of `stores` and `elided`.
    pub barriers: f64,
    pub bytes: f64,
    /// The part of `barriers` that the baseline removes too, and the rest.
    usual: f64,
    beyond: f64,
    /// Barriers that are left and had real work.
    floor: f64,
}

impl Savings {
    pub const COLUMNS: [&str; 7] = [
        "stores removed",
        "barriers elided",
        "together",
        "by the baseline",
        "beyond it",
        "floor",
        "heap bytes saved",
    ];

    pub fn cells(&self) -> [Cell; 7] {
        let shares = [
            self.stores,
            self.elided,
            self.barriers,
            self.usual,
            self.beyond,
            self.floor,
            self.bytes,
        ];
        shares.map(|share| Cell::single(share, Unit::Percent))
    }

    pub fn mean(all: &[Self]) -> Self {
        let mean = |share: fn(&Self) -> f64| all.iter().map(share).sum::<f64>() / all.len() as f64;
        Self {
            stores: mean(|savings| savings.stores),
            elided: mean(|savings| savings.elided),
            barriers: mean(|savings| savings.barriers),
            bytes: mean(|savings| savings.bytes),
            usual: mean(|savings| savings.usual),
            beyond: mean(|savings| savings.beyond),
            floor: mean(|savings| savings.floor),
        }
    }
}

pub fn by_pass(id: &str, ladders: &[Ladder]) -> Table {
    let counted = ["workload", "pass", "stores", "barriers", "heap bytes"];
    let columns = [&counted[..], &Savings::COLUMNS[..2]].concat();
    let mut table = Table::new(id, "Executed counts after each pass", &columns);
    for ladder in ladders {
        for (pass, counts) in &ladder.rungs {
            let [stores, elided, ..] = ladder.savings(counts).cells();
            let counts = [counts.stores, counts.barriers, counts.heap_bytes].map(Cell::count);
            let cells = [Cell::text(pass)].into_iter().chain(counts).chain([stores, elided]);
            table.row(&ladder.name, cells);
        }
    }
    table
}
