//! Shows on a terminal that long work is going on.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// Ticks are rare, because the ticking thread competes with what is being timed.
const TICK: Duration = Duration::from_secs(1);

/// A line on standard error that shows only on a terminal, and leaves nothing behind.
pub struct Progress {
    bar: ProgressBar,
    /// The thread ends when the sender is dropped.
    ticker: Option<(Sender<()>, JoinHandle<()>)>,
}

/// Names the activity, if it lasts for longer than a tick.
pub fn during<T>(activity: &'static str, work: impl FnOnce() -> T) -> T {
    let _progress =
        Progress::new(ProgressBar::no_length().with_message(activity), "{msg} {elapsed}");
    work()
}

impl Progress {
    pub fn of_steps(steps: u64) -> Self {
        Self::new(ProgressBar::new(steps), "{bar:30} {pos}/{len} {elapsed} {wide_msg}")
    }

    pub fn step<T>(&self, name: String, work: impl FnOnce() -> T) -> T {
        self.bar.set_message(name);
        let result = work();
        self.bar.inc(1);
        result
    }

    fn new(bar: ProgressBar, template: &str) -> Self {
        let bar = bar.with_style(ProgressStyle::with_template(template).expect("it is valid"));
        let ticker = if bar.is_hidden() { None } else { start_ticking(bar.clone()) };
        Self { bar, ticker }
    }
}

/// Unlike `enable_steady_tick`, this draws nothing at first, and does not panic if the thread is
/// refused.
fn start_ticking(bar: ProgressBar) -> Option<(Sender<()>, JoinHandle<()>)> {
    let (sender, receiver) = mpsc::channel();
    let tick = move || {
        while receiver.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            bar.tick();
        }
    };
    Some((sender, thread::Builder::new().spawn(tick).ok()?))
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.ticker.take() {
            drop(sender);
            drop(thread.join());
        }
        self.bar.finish_and_clear();
    }
}
