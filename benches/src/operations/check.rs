//! Shows that an operation does what its name says, before anything is measured.
//!
//! The counts are those of [`Counts::entries`](unbar::report::Counts::entries), and:
//!
//! - `barrier_work`: barriers that reached a target that has to be remembered;
//! - `outside_allocations`: objects that were not made in a TLAB.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use unbar::Program;

use super::Operation;
use crate::harness::call;

const TURNS: u64 = 100;

impl Operation {
    pub fn check(&self) -> Result<()> {
        let module = self.module(&[&self.body, self.uses, self.proof], self.copies)?;
        let program = module.compile(&self.options()?.count(true))?;
        // The setup is in both runs, and so drops out of the difference.
        let (short, long) = (self.count(&program, TURNS)?, self.count(&program, 2 * TURNS)?);
        let operations = TURNS * self.copies;
        for &(name, each) in &self.counts {
            let (found, expected) = (long[name] - short[name], each * operations);
            ensure!(found == expected, "{operations} of it count {found} `{name}`, not {expected}");
        }
        Ok(())
    }

    fn count(&self, program: &Program, turns: u64) -> Result<BTreeMap<&'static str, u64>> {
        let mut vm = self.vm(program)?;
        call(&mut vm, "measure", &[turns])?;
        let work = vm.explain().iter().filter_map(|site| site.barrier_work).sum();
        let outside = vm.stats().tlab.outside_allocations;
        let others = [("barrier_work", work), ("outside_allocations", outside)];
        Ok(vm.counts().entries().chain(others).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::operations::barrier;

    #[test]
    fn a_barrier_that_takes_another_exit_is_refused() {
        let remembered = barrier::REMEMBERED.inline();
        remembered.check().unwrap();
        let still_young =
            Operation { setup: remembered.setup.replace("gc full", ""), ..remembered };
        let error = still_young.check().unwrap_err().to_string();
        assert_eq!(error, "800 of it count 0 `barrier_work`, not 800");
    }

    #[test]
    fn a_false_proof_is_refused() {
        let operation = Operation { proof: "assert false", ..Operation::empty() };
        assert!(operation.check().unwrap_err().to_string().contains("assertion failed"));
    }
}
