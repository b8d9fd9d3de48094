//! What IR test files cannot show: the mandatory stages, the wording, budgets and planted flaws.

mod cleanups;
mod cores;
mod explanations;
mod flaws;
mod inlining;
mod loops;
mod mandatory;
mod scale;
mod tangles;
mod unpacking;

use super::Optimized;
use crate::front::text::print_annotated;
use crate::ir::{Function, Inst};

const NODE: &str = "class Node {\n  next: Node\n  value: i64\n}\n";

/// `source` may use the class `Node`, which comes after it and so changes no line number.
fn optimize(source: &str, passes: &str) -> Optimized {
    let module = crate::front::text::parse("test.ir", &format!("{source}\n{NODE}"));
    let (module, passes) =
        (module.unwrap_or_else(|error| panic!("{error}")), passes.parse().unwrap());
    let [explained, plain] = [super::run_explained, super::run]
        .map(|run| run(crate::opt::Unit::whole(&module, Default::default()), passes).unwrap());
    // `explain` describes code that another run of the passes made.
    assert_eq!(print_annotated(&explained.module), print_annotated(&plain.module));
    explained
}

impl Optimized {
    fn function(&self, name: &str) -> &Function {
        self.module.functions.values().find(|function| function.name == name).unwrap()
    }

    fn line(&self, inst: &Inst) -> u32 {
        self.module.sites[inst.origin.site].line
    }

    /// The lines of the instructions that satisfy `wanted`.
    fn lines(&self, wanted: impl Fn(&Inst) -> bool) -> Vec<u32> {
        let insts = self.module.functions.values().flat_map(Function::insts);
        insts.filter(|inst| wanted(inst)).map(|inst| self.line(inst)).collect()
    }

    /// Every decision, with the line that it is about.
    fn sentences(&self) -> impl Iterator<Item = (u32, String)> {
        self.decisions.iter().flat_map(move |(origin, decisions)| {
            let line = self.module.sites[origin.site].line;
            decisions.iter().map(move |decision| (line, decision.sentence(&self.module)))
        })
    }
}
