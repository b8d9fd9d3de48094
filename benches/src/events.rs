//! Single pauses, from a VM's event log.

use anyhow::{Context, Result};
use serde::Deserialize;
use unbar::{Capture, VmBuilder};

#[derive(Deserialize)]
pub struct PauseEvent {
    pub time_ms: f64,
    pub pause_ms: f64,
    survived_bytes: u64,
    promoted_bytes: u64,
    pub pretenured_bytes: u64,
}

impl PauseEvent {
    pub fn copied_bytes(&self) -> u64 {
        self.survived_bytes + self.promoted_bytes
    }
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    Collection(PauseEvent),
    #[serde(other)]
    Other,
}

#[derive(Default)]
pub struct PauseLog {
    capture: Capture,
    bytes_read: usize,
}

impl PauseLog {
    pub fn attach(&self, vm: VmBuilder) -> VmBuilder {
        vm.event_log(self.capture.clone())
    }

    /// The pauses since the last call.
    pub fn take(&mut self) -> Result<Vec<PauseEvent>> {
        let log = self.capture.bytes();
        let pauses = pauses(&log[self.bytes_read..])?;
        self.bytes_read = log.len();
        Ok(pauses)
    }
}

pub fn pauses(log: &[u8]) -> Result<Vec<PauseEvent>> {
    let mut pauses = Vec::new();
    for event in serde_json::Deserializer::from_slice(log).into_iter() {
        if let Event::Collection(pause) = event.context("cannot read the event log")? {
            pauses.push(pause);
        }
    }
    Ok(pauses)
}
