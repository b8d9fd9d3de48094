//! Writes a valid program that ends, and that prints the same however it is run.
//!
//! Loops count, recursion is rationed, and threads share only what commutes. Most programs run
//! to their end, since the generator knows which variables are never null and how long arrays are.
//! The careless ones leave out a precaution here and there.

mod any;
mod calls;
mod control;
mod draft;
mod fibers;
mod helpers;
mod host;
mod indexes;
mod kernels;
mod memory;
mod numbers;
mod objects;
mod observe;
mod program;
mod ranges;
mod shapes;
mod threads;
mod traps;
mod weak;
mod world;

use std::collections::BTreeMap;

use super::dice::Dice;
use super::tree::{Node, Nodes};
use draft::Draft;
use program::{Function, Method};
use world::{Type, World};

/// It gives `None` where it does not apply.
type Statement = fn(&mut Generator) -> Option<()>;

/// Each kind of statement, with its usual weight.
const STATEMENTS: &[(u64, Statement)] = &[
    (8, Generator::store_statement),
    (8, Generator::arithmetic),
    (4, Generator::new_local),
    (5, Generator::reassign),
    (3, Generator::select_reference),
    (3, Generator::compare_identity),
    (1, Generator::test_class),
    (1, Generator::blackhole),
    (1, Generator::hash_twice),
    (1, Generator::compare_types),
    (1, Generator::read_argument),
    (1, Generator::fence),
    (2, |this| this.locks.then(|| this.synchronized())?),
    (5, Generator::collect),
    (4, Generator::store_static),
    (6, Generator::load_statement),
    (3, Generator::load_static),
    (1, Generator::compare_and_swap),
    (2, Generator::copy_statement),
    (4, Generator::store_covariantly),
    (2, Generator::short_array),
    (3, Generator::sweep),
    (5, Generator::run_kernel),
    (2, Generator::store_immortal),
    (2, Generator::descend),
    (3, Generator::read_in_range),
    (3, Generator::share_by_merge),
    (3, Generator::observe_reference),
    (1, Generator::print_text),
    (6, Generator::branch),
    (1, Generator::switch),
    (4, Generator::plain_loop),
    (2, Generator::rotating_loop),
    (1, Generator::irreducible_loop),
    (3, Generator::leave_loop),
    (1, Generator::return_early),
    (8, |this| this.throws.then(|| this.throw())?),
    (8, Generator::give_up),
    (12, Generator::call_statement),
    (5, Generator::try_statement),
    (3, Generator::recursive_tail_call),
    (2, |this| this.spawns.then(|| this.hand_over())?),
    (4, |this| this.spawns.then(|| this.work_in_parallel())?),
    (4, Generator::store_across_pauses),
    (2, Generator::carry_round_loop),
    (2, Generator::carry_in_place),
    (2, Generator::dig),
    (3, Generator::store_into_merge),
    (1, Generator::walk_from_fresh),
    (3, Generator::escape_sometimes),
    (2, |this| this.locks.then(|| this.escape_while_locked())?),
    (3, Generator::alias_through_memory),
    (3, Generator::load_twice),
    (1, Generator::hide_from_marker),
    (4, Generator::escape_by_copy),
    (1, Generator::allocate_together),
    (3, Generator::test_overflow),
    (2, Generator::probe_range),
    (2, Generator::count_to_edge),
    (4, Generator::unpack_statement),
    (2, Generator::compare_twins),
    (8, Generator::accumulate),
    (2, Generator::fill),
    (1, Generator::weak_of_kept_key),
    (2, Generator::weak_graph),
    (12, Generator::survive_trap),
    (8, Generator::fault),
    (6, Generator::overflow_stack),
    (6, Generator::take_backtrace),
    (3, Generator::run_fiber),
    (8, Generator::suspend),
    (2, Generator::call_leaf),
    (10, Generator::call_host),
];

struct Generator {
    dice: Dice,
    world: World,
    /// One weight for each of [`STATEMENTS`]. A program drops some kinds and dwells on others, since in an even
    /// mixture everything escapes and little is left to optimise.
    weights: Vec<u64>,
    /// The percentage of precautions that are left out.
    carelessness: u64,
    /// The percentage of allocations and field accesses that go through a function.
    helper_share: u64,
    throws: bool,
    catches_traps: bool,
    locks: bool,
    /// A class whose instances are mostly or all made by `new_immortal`, with their percentage.
    immortals: Option<(Type, u64)>,
    spawns: bool,
    functions: Vec<Function>,
    methods: Vec<Method>,
    /// Declarations that are written on demand, by name.
    helpers: BTreeMap<String, Node>,
    draft: Draft,
}

/// Its `@main` takes one `i64`.
pub fn generate(dice: Dice) -> Nodes {
    let mut weights: Vec<u64> =
        STATEMENTS.iter().map(|(weight, _)| weight * dice.one_of([0, 0, 0, 1, 1, 2, 8])).collect();
    // The first kind applies everywhere, so some statement always does.
    weights[0] = weights[0].max(STATEMENTS[0].0);
    let world = World::new(&dice);
    let generator = Generator {
        immortals: dice
            .chance(20)
            .then(|| (world.random_class(&dice), dice.one_of([100, 100, 60]))),
        world,
        weights,
        carelessness: dice.one_of([0, 0, 0, 2, 8]),
        helper_share: dice.one_of([0, 0, 15, 50]),
        throws: dice.chance(35),
        catches_traps: dice.chance(30),
        locks: dice.chance(40),
        spawns: dice.chance(25),
        functions: Vec::new(),
        methods: Vec::new(),
        helpers: BTreeMap::new(),
        draft: Draft::default(),
        dice,
    };
    generator.program()
}

impl Generator {
    fn statement(&mut self) {
        self.draft.budget = self.draft.budget.saturating_sub(1);
        while STATEMENTS[self.dice.weighted(&self.weights)].1(self).is_none() {}
    }
}
