//! Compiles a program while it runs: each function at its first call, and again if it is hot.
//!
//! Every call that leaves a piece of code goes through a word of the tables, so new code takes over
//! when those words are written. Nothing is ever thrown away: a guess is a test whose other side is
//! the ordinary code, so code that guessed wrong is only slower.

mod baseline;
mod bounds;
mod counts;
mod installer;
mod optimizer;
mod queue;
mod selection;

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use cranelift_entity::EntityRef;
use unbar_runtime::nmt::{self, Category};
use unbar_runtime::{Compilation, Compiler, Exit, Tier};

use crate::artifact::Processor;
use crate::codegen::layout::Layout;
use crate::codegen::{Backend, Effort, spawned_by};
use crate::ir::{Block, FuncId, Function, Module, Runner};
use crate::load::Loaded;
use crate::opt::analysis::{CallEffects, World};
use crate::opt::passes::locks;
use crate::profile::CountsByFunction;
use crate::{CompileMode, CompileOptions, Error, FastPath, Profile};
use installer::Installer;
use queue::Queue;

/// Baseline code reports each time that an entry or a loop has run so often.
const PERIOD: u64 = 256;
/// A function is hot after so many calls, and a loop after so many turns.
const HOT_CALLS: u64 = 2 * PERIOD;
const HOT_TURNS: u64 = 16 * PERIOD;

/// Where optimised code starts: at a function's entry, or at one of its loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Start {
    function: FuncId,
    /// The block is numbered as in the function's SSA form.
    block: Block,
}

impl Start {
    fn of(function: FuncId) -> Self {
        Self { function, block: Function::ENTRY }
    }

    fn is_loop(self) -> bool {
        self.block != Function::ENTRY
    }
}

/// Dropping it lets the compiler's thread end, without waiting for that.
pub struct Tiers(Arc<TieredCompiler>);

/// What the program's threads and the compiler's thread share.
struct TieredCompiler {
    module: Arc<Module>,
    loaded: Arc<Loaded>,
    baseline: Backend,
    optimizing: Backend,
    /// What baseline code assumes of calls, which is nothing.
    any_effects: CallEffects,
    /// These counts come from the profile in the options, and not from this run.
    saved_counts: CountsByFunction,
    world: OnceLock<Arc<World>>,
    /// Allocations are numbered across all the program's code.
    next_probe: AtomicUsize,
    installer: Mutex<Installer>,
    /// Held while a unit is optimised, so that none is optimised twice. It is taken before the others.
    /// It keeps the last unit's declarations, which take longer to copy than a small unit to compile.
    optimizer: Mutex<Option<Module>>,
    queue: Mutex<Queue>,
}

/// A panic under one of these locks is a fault that has halted its VM, and is reported there.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Tiers {
    /// Compiles only what the runtime needs to call in.
    pub fn new(
        module: Arc<Module>,
        file_name: &str,
        options: &CompileOptions,
    ) -> Result<Self, Error> {
        let _scope = nmt::scope(Category::Compiler);
        let (layout, processor) = (Arc::new(Layout::for_tiers(&module)?), Processor::host());
        let spawned = spawned_by(&module, module.functions.keys());
        let any_effects = CallEffects::unknown(
            options.interruptible || module.shares_vm || module.starts(Runner::Thread),
        );
        let adapters: Vec<_> = module.entry_points().chain(spawned).collect();
        let backend = |options, effort| {
            Backend::new(layout.clone(), options, &processor, adapters.iter().copied(), effort)
        };
        let by_call = options.clone().barriers(FastPath::Call).allocation(FastPath::Call);
        let baseline = backend(by_call, Effort::Least)?;
        let (installer, loaded) = Installer::start(&module, file_name, &baseline, &any_effects)?;
        Ok(Self(Arc::new(TieredCompiler {
            loaded: Arc::new(loaded),
            baseline,
            optimizing: backend(options.clone(), Effort::Full)?,
            any_effects,
            saved_counts: options.profile.iter().flat_map(|it| it.counts_for(&module)).collect(),
            world: OnceLock::new(),
            next_probe: AtomicUsize::new(0),
            installer: Mutex::new(installer),
            optimizer: Mutex::default(),
            queue: Mutex::default(),
            module,
        })))
    }

    pub fn loaded(&self) -> &Arc<Loaded> {
        &self.0.loaded
    }
}

/// What a program asks of its tiers. As a trait it keeps the compiler out of a built executable.
pub trait Profiler: Compiler {
    /// What baseline code has counted so far, in all the program's VMs.
    fn profile(&self) -> Profile;
}

impl Profiler for Tiers {
    fn profile(&self) -> Profile {
        let (module, counts) = (&*self.0.module, self.0.counts());
        let ran = module.functions.keys().filter(|&id| counts.calls(id) > 0);
        Profile::new(module, ran.map(|id| (id, counts.of(id))))
    }
}

impl Drop for Tiers {
    fn drop(&mut self) {
        lock(&self.0.queue).clear();
    }
}

impl Compiler for Tiers {
    fn first_call(&self, function: usize) -> Result<usize, Exit> {
        let _scope = nmt::scope(Category::Compiler);
        self.0.compile_baseline(FuncId::new(function)).map_err(Error::into_exit)
    }

    fn grew_hot(
        &self,
        function: usize,
        block: usize,
        is_deep: bool,
    ) -> Result<Option<usize>, Exit> {
        let _scope = nmt::scope(Category::Compiler);
        let start = Start { function: FuncId::new(function), block: Block::new(block) };
        self.0.respond_to_heat(start, is_deep).map_err(Error::into_exit)?;
        Ok(lock(&self.0.installer).address(start, Tier::Optimized).filter(|_| start.is_loop()))
    }

    fn compilations(&self, skipped: usize) -> Vec<Compilation> {
        lock(&self.0.installer).history[skipped..].to_vec()
    }
}

impl TieredCompiler {
    fn options(&self) -> &CompileOptions {
        &self.optimizing.options
    }

    fn world(&self) -> &Arc<World> {
        let (module, threaded) = (&self.module, self.any_effects.threaded());
        self.world.get_or_init(|| Arc::new(World::new(module, threaded, locks::are_idle)))
    }

    fn period(&self) -> Option<u64> {
        let optimizes = self.options().compile == CompileMode::Tiered;
        self.options().tier_stress.or(optimizes.then_some(PERIOD))
    }

    /// Whether some block of the function has run for a whole period.
    fn is_warm(&self, id: FuncId) -> bool {
        self.counts().of(id).blocks.into_iter().any(|count| Some(count) >= self.period())
    }

    fn respond_to_heat(self: &Arc<Self>, start: Start, is_deep: bool) -> Result<(), Error> {
        // Baseline frames are larger, so a recursion that waited could overflow where it must not.
        let recurses =
            is_deep && !start.is_loop() && self.world().calls.is_recursive(start.function);
        if self.options().tier_stress.is_some() || recurses {
            return self.optimize(start);
        }
        let (entry, calls) = (Start::of(start.function), self.counts().calls(start.function));
        let mut installer = lock(&self.installer);
        let is_hot = match start.is_loop() {
            true => installer.note_report(start) * PERIOD >= HOT_TURNS,
            false => calls >= HOT_CALLS,
        };
        // A function that is called again gains more from a new entry, and its loop may end soon.
        let candidates = [entry, start].into_iter().skip(usize::from(calls <= 1));
        let wanted = candidates.filter(|_| is_hot).find(|&start| !installer.is_settled(start));
        drop(installer);
        wanted.map_or(Ok(()), |start| self.request(start))
    }
}
