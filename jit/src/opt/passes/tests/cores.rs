//! The code and its explanations are the same however many threads compile.

use fastrand::Rng;

use super::tangles;
use crate::parallel::with_threads;
use crate::{CompileOptions, Module};

#[test]
fn any_number_of_threads_gives_the_same_program() {
    for seed in 0..4 {
        let source = tangles::program(&mut Rng::with_seed(seed));
        let module = Module::parse("tangle.ir", &source).unwrap();
        let compile = || {
            let program = module.compile(&CompileOptions::default()).unwrap();
            let mut saved = Vec::new();
            program.save(&mut saved).unwrap();
            let explanation = program.optimization().explain();
            (saved, serde_json::to_string(&explanation).unwrap())
        };
        let alone = with_threads(1, compile);
        for threads in [2, 7] {
            assert!(with_threads(threads, compile) == alone, "seed {seed}, {threads} threads");
        }
    }
}
