//! `--timeout`: a thread that interrupts the program when its time is up.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{process, thread};

use clap::Args;
use unbar::{Error, Program, TrapKind, Vm};

use crate::outcome::{Failure, TRAP};
use crate::{messages, options};

/// How long an interrupted program may take to end. No interrupt reaches a write to a full pipe.
const GRACE: Duration = Duration::from_secs(2);

/// How long the last message may take, since standard error may be that pipe too.
const LAST_WORDS: Duration = Duration::from_millis(500);

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Timeout {
    /// Stop the program after so long, with a backtrace; in milliseconds, or like 500ms, 10s, 2min
    #[arg(long, value_name = "TIME", value_parser = options::time)]
    timeout: Option<Duration>,
}

impl Timeout {
    pub fn is_set(&self) -> bool {
        self.timeout.is_some()
    }

    /// Refuses a timeout for a built executable that has no polls, since none can be added.
    pub fn check(&self, program: &Program) -> Result<(), Failure> {
        if self.is_set() && !program.options().interruptible {
            let refusal = "--timeout needs an executable from `unbar build --interruptible`";
            return Err(Failure::Usage(refusal.into()));
        }
        Ok(())
    }

    pub fn around(
        &self,
        vm: &mut Vm,
        run: impl FnOnce(&mut Vm) -> Result<i32, Error>,
    ) -> Result<i32, Error> {
        let Some(limit) = self.timeout else { return run(vm) };
        let (interrupter, (running, ended)) = (vm.interrupter()?, mpsc::channel::<()>());
        let watch = move || {
            let outlasts = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if outlasts(limit) {
                interrupter.interrupt();
                if outlasts(GRACE) {
                    give_up(limit);
                }
            }
        };
        let watcher = thread::Builder::new().name("unbar-timeout".into()).spawn(watch);
        let watcher = watcher.map_err(|cause| {
            Error::System(format!("cannot start a thread for --timeout: {cause}"))
        })?;
        let result = run(vm);
        drop(running);
        drop(watcher.join());
        if matches!(&result, Err(Error::Trap(trap)) if trap.kind == TrapKind::Interrupted) {
            messages::error(format_args!("timed out after {limit:?}"));
        }
        result
    }
}

fn give_up(limit: Duration) -> ! {
    let (saying, said) = mpsc::channel::<()>();
    drop(thread::Builder::new().spawn(move || {
        messages::error(format_args!(
            "timed out after {limit:?}, and did not stop within {GRACE:?} more: is its output being read?"
        ));
        drop(saying);
    }));
    _ = said.recv_timeout(LAST_WORDS);
    process::exit(TRAP)
}
