//! Looks into a VM from another thread while it runs, which must change nothing that it does.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use unbar::{Error, Inspector, Vm};

use crate::Ending;

/// Code with no polls may never stop, and the run waits for the last look.
const PATIENCE: Duration = Duration::from_millis(20);
/// The rest between two looks is at least this, and longer than the last look took.
const LEAST_REST: Duration = Duration::from_micros(100);

pub fn during(vm: &mut Vm, run: impl FnOnce(&mut Vm) -> Ending) -> Ending {
    let (inspector, (running, ended)) = (vm.inspector().patience(PATIENCE), mpsc::channel::<()>());
    let watcher = thread::spawn(move || {
        loop {
            let started = Instant::now();
            match look(&inspector) {
                Ok(()) | Err(Error::NotStopped(_)) => {}
                Err(error) => return Err(error),
            }
            if ended.recv_timeout(LEAST_REST + 2 * started.elapsed())
                != Err(RecvTimeoutError::Timeout)
            {
                return Ok(());
            }
        }
    });
    let ending = run(vm);
    drop(running);
    match (
        watcher.join().expect("an inspection does not panic").and_then(|()| check_samples(vm)),
        ending,
    ) {
        (_, failure @ Ending::Failed(_)) => failure,
        (Err(error), _) => Ending::Failed(format!("an inspection failed: {error}")),
        (Ok(()), ending) => ending,
    }
}

fn look(inspector: &Inspector) -> Result<(), Error> {
    inspector.threads()?;
    let snapshot = inspector.snapshot()?;
    match snapshot
        .census()
        .types
        .iter()
        .find(|it| it.path.steps.last().is_none_or(|step| step.ty != it.ty))
    {
        Some(stray) => Err(Error::Fault(format!("a path leads to another type: {stray:?}"))),
        None => Ok(()),
    }
}

/// Each thread's last interval may be over or under by at most its length.
fn check_samples(vm: &Vm) -> Result<(), Error> {
    let stats = vm.stats();
    let (tlab, sampled) =
        (&stats.tlab, stats.allocation_profile.map_or(0, |profile| profile.bytes));
    let (exact, threads) = (
        tlab.inside_bytes + tlab.outside_bytes,
        tlab.threads.len() as u64 + tlab.folded_threads.count,
    );
    match sampled.abs_diff(exact) <= threads * (exact / 256).max(8 << 10) {
        true => Ok(()),
        false => Err(Error::Fault(format!("{sampled} bytes were sampled, and {exact} allocated"))),
    }
}
