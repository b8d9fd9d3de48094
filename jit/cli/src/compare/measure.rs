//! Compiles and runs the program once for each row.

use unbar::report::{BarrierExits, Counts};
use unbar::{Capture, CompileOptions, Location, Module, Optimization, PassSet, Vm};

use super::rows::{Baseline, Comparison, Figures, Place, Row, Step};
use crate::options::VmOptions;
use crate::outcome::{Ending, Failure};
use crate::progress::Progress;

pub struct Experiment<'a> {
    pub module: &'a Module,
    pub options: &'a CompileOptions,
    pub vm: &'a VmOptions,
    /// `None` if the program is not to run.
    pub arguments: Option<&'a [String]>,
}

/// What one row gave.
struct Measurement {
    total: Figures,
    functions: Vec<(String, Figures)>,
    sites: Vec<(Location, Figures)>,
    exits: Option<BarrierExits>,
    behaviour: Option<Behaviour>,
}

/// What no pass may change.
struct Behaviour {
    output: Vec<u8>,
    ending: Ending,
}

impl Experiment<'_> {
    pub fn measure(
        &self,
        steps: Vec<(Step, PassSet)>,
        baseline: PassSet,
    ) -> Result<Comparison, Failure> {
        let (mut comparison, row_count, mut first) =
            (Comparison::default(), steps.len(), None::<Behaviour>);
        let baseline_row = steps.iter().position(|&(_, passes)| passes == baseline);
        let progress = Progress::of_steps((row_count + usize::from(baseline_row.is_none())) as u64);
        for (step, passes) in steps {
            let mut measurement = progress.step(step.label(), || self.measure_row(passes))?;
            let behaviour = measurement.behaviour.take();
            let ending = behaviour.as_ref().map(|behaviour| behaviour.ending.clone());
            if let Some((first, this)) = first.as_ref().zip(behaviour.as_ref()) {
                let warning = |difference| format!("row `{}`: {difference}", step.label());
                comparison.warnings.extend(first.difference_from(this).map(warning));
            }
            first = first.or(behaviour);
            comparison.rows.push(Row { step, passes, ending, exits: measurement.exits });
            measurement.add_to(&mut comparison, row_count);
        }
        let total = match baseline_row {
            Some(row) => comparison.totals[row],
            None => progress.step("the baseline".into(), || self.measure_row(baseline))?.total,
        };
        comparison.baseline = Baseline { passes: baseline.iter().collect(), total };
        Ok(comparison)
    }

    fn measure_row(&self, passes: PassSet) -> Result<Measurement, Failure> {
        let options = self.options.clone().passes(passes);
        let Some(arguments) = self.arguments else {
            return Ok(Measurement::new(&self.module.optimize_with(&options)?, None));
        };
        let program = self.module.compile(&options.count(true))?;
        let output = Capture::default();
        let mut vm = self.vm.builder(&program, arguments).output(output.clone()).build()?;
        let ending = Ending::of(vm.run_main(&program.main_arguments(arguments)?))?;
        let behaviour = Some(Behaviour { output: output.bytes(), ending });
        Ok(Measurement { behaviour, ..Measurement::new(program.optimization(), Some(&vm)) })
    }
}

impl Measurement {
    fn new(code: &Optimization, vm: Option<&Vm>) -> Self {
        Self {
            total: Figures { in_code: code.counts(), executed: vm.map(Vm::counts) },
            functions: pair(code.counts_by_function(), vm.map(Vm::counts_by_function)),
            sites: pair(code.counts_by_site(), vm.map(Vm::counts_by_site)),
            exits: vm.map(Vm::barrier_exits),
            behaviour: None,
        }
    }

    /// A place has zeros in the rows that do not mention it.
    fn add_to(self, comparison: &mut Comparison, row_count: usize) {
        let row = comparison.totals.len();
        let executed = self.total.executed.map(Counts::zeroed);
        let blank = || vec![Figures { in_code: Counts::default(), executed }; row_count];
        comparison.totals.push(self.total);
        for (function, figures) in self.functions {
            let entry = comparison.functions.entry(function.clone());
            let place = entry.or_insert_with(|| Place { function, site: None, figures: blank() });
            place.figures[row] = figures;
        }
        for (site, figures) in self.sites {
            let (entry, function) = (comparison.sites.entry(site.line), site.function.clone());
            let place =
                entry.or_insert_with(|| Place { function, site: Some(site), figures: blank() });
            place.figures[row] = figures;
        }
    }
}

/// Both lists have the same places in the same order.
fn pair<K>(in_code: Vec<(K, Counts)>, executed: Option<Vec<(K, Counts)>>) -> Vec<(K, Figures)> {
    let mut executed = executed.into_iter().flatten().map(|(_, counts)| counts);
    let figures = |(place, in_code)| (place, Figures { in_code, executed: executed.next() });
    in_code.into_iter().map(figures).collect()
}

impl Behaviour {
    fn difference_from(&self, other: &Self) -> Option<String> {
        if self.output != other.output {
            let shared = self.output.iter().zip(&other.output).take_while(|(a, b)| a == b);
            let line = 1 + shared.filter(|&(&byte, _)| byte == b'\n').count();
            return Some(format!("the output differs from that of `none`, first in line {line}"));
        }
        let (expected, found) = (self.ending.to_string(), other.ending.to_string());
        (expected != found)
            .then(|| format!("the run ended with {found}, and `none` with {expected}"))
    }
}

#[test]
fn a_difference_names_the_line_or_the_ending() {
    let run =
        |output: &str, status| Behaviour { output: output.into(), ending: Ending::Status(status) };
    let first = run("a\nb\n", 0);
    assert_eq!(first.difference_from(&run("a\nb\n", 0)), None);
    assert!(first.difference_from(&run("a\nc\n", 0)).unwrap().ends_with("line 2"));
    assert!(first.difference_from(&run("a\nb\nc\n", 0)).unwrap().ends_with("line 3"));
    assert!(first.difference_from(&run("a\nb\n", 4)).unwrap().contains("status 4"));
}
