//! All that one seed stands for.

use unbar::{Pass, PassSet};

use super::dice::Dice;
use super::generate::generate;
use super::shrink::shrink;
use super::tree::Nodes;
use super::trial::Trial;
use crate::{Compile, FastPath, Settings};

const KIB: u64 = 1 << 10;

#[derive(Clone, Debug)]
pub struct Subject {
    program: Nodes,
    argument: u64,
    passes: PassSet,
    settings: Settings,
    probed: PassSet,
}

impl Subject {
    pub fn new(seed: u64) -> Self {
        let dice = Dice::new(seed);
        let share = dice.one_of([100, 100, 85, 85, 50, 20]);
        let passes: PassSet = Pass::ALL.iter().copied().filter(|_| dice.chance(share)).collect();
        let mut subject = Self {
            argument: dice.between(0..=7),
            passes,
            settings: random_settings(&dice),
            probed: dice.pick(passes.iter()).into_iter().collect(),
            program: generate(dice),
        };
        (subject.settings.no_barriers, subject.settings.inspect) = (seed % 11 == 10, seed % 7 == 6);
        subject
    }

    pub fn trial(&self) -> Trial {
        Trial {
            source: self.program.to_string(),
            argument: self.argument,
            passes: self.passes,
            settings: self.settings.clone(),
            probed: self.probed,
        }
    }

    /// The smallest program that it finds, with the fewest passes, for which `fails` holds.
    pub fn shrink(mut self, mut fails: impl FnMut(&Trial) -> bool) -> Self {
        self.probed = PassSet::none();
        // Fewer passes make each try quicker, and a smaller program may need fewer still.
        for _ in 0..2 {
            self.simplify_options(&mut fails);
            let options = self.trial();
            self.program = shrink(self.program, |program| {
                fails(&Trial { source: program.to_string(), ..options.clone() })
            });
        }
        self
    }

    fn simplify_options(&mut self, fails: &mut impl FnMut(&Trial) -> bool) {
        let mut attempt = |edit: &dyn Fn(&mut Self)| {
            let mut candidate = self.clone();
            edit(&mut candidate);
            if fails(&candidate.trial()) {
                *self = candidate;
            }
        };
        for &pass in Pass::ALL {
            attempt(&|subject| subject.passes = subject.passes.without(pass));
        }
        let edits: [fn(&mut Settings); _] = [
            |settings| settings.gc_threads = None,
            |settings| settings.gc_stress = None,
            |settings| settings.tier_stress = None,
            |settings| settings.compile = Compile::Eager,
            |settings| settings.profile_seed = None,
            |settings| settings.interruptible = false,
            |settings| settings.host = false,
            |settings| settings.split = None,
            |settings| settings.no_barriers = false,
            |settings| settings.inspect = false,
            |settings| settings.young = None,
            |settings| (settings.tlab_size, settings.no_tlab) = (None, false),
            |settings| settings.barriers = FastPath::Inline,
            |settings| settings.allocation = FastPath::Inline,
        ];
        for edit in edits {
            attempt(&|subject| edit(&mut subject.settings));
        }
    }
}

/// Stress and verification change the code and the paths that it takes, so some runs have neither.
fn random_settings(dice: &Dice) -> Settings {
    let path = || if dice.chance(15) { FastPath::Call } else { FastPath::Inline };
    let young = dice.one_of([4, 8, 16, 64, 256]) * KIB;
    // Generated code zeroes only large TLABs itself.
    let large_tlab = (young == 256 * KIB).then_some(40 * KIB);
    Settings {
        heap: Some(64 * KIB * KIB),
        young: Some(young),
        // They are small, so that a runaway recursion soon ends.
        stack: Some(256 * KIB),
        fiber_stack: Some(256 * KIB),
        tlab_size: dice.chance(10).then_some(2 * KIB).or(large_tlab),
        no_tlab: dice.chance(5),
        gc_stress: dice.chance(65).then(|| dice.one_of([1, 1, 2, 3, 7])),
        verify: dice.chance(80),
        barriers: path(),
        allocation: path(),
        compile: if dice.chance(80) {
            Compile::Eager
        } else {
            dice.one_of([Compile::Baseline, Compile::Tiered])
        },
        tier_stress: Some(dice.one_of([1, 1, 2, 3, 5, 17])),
        profile_seed: dice.chance(20).then(|| dice.one_of([0, 1, 2, 3])),
        gc_threads: dice.chance(10).then(|| dice.one_of([2, 3])),
        interruptible: dice.chance(10),
        host: dice.chance(85),
        split: dice.chance(30).then(|| dice.between(0..=999)),
        ..Settings::default()
    }
}
