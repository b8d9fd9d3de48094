//! Where a process stands among Linux's namespaces, as far as `/proc` tells.

use std::fmt::Display;
use std::fs;
use std::os::unix::fs::MetadataExt;

/// A process as it knows itself: its pid namespace, and its id in that.
#[derive(Clone, Copy)]
pub struct Identity {
    pub namespace: u64,
    pub pid: u32,
}

impl Identity {
    /// Identifies a process that is in this one's pid namespace.
    pub fn beside_us(pid: u32) -> Self {
        Self { namespace: namespace("self", "pid").unwrap_or(0), pid }
    }

    /// Identifies a process in any pid namespace that can be seen from here.
    pub fn of(pid: u32) -> Option<Self> {
        let status = fs::read(format!("/proc/{pid}/status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        // It has an id in each namespace, from the outermost to its own.
        let ids = status.lines().find_map(|line| line.strip_prefix("NSpid:"))?;
        let own_id = ids.split_whitespace().last()?.parse().ok()?;
        Some(Self { namespace: namespace(pid, "pid")?, pid: own_id })
    }
}

/// `None` if the kernel does not tell, as of another user's process.
pub fn shares_our_network(pid: u32) -> Option<bool> {
    Some(namespace(pid, "net")? == namespace("self", "net")?)
}

fn namespace(process: impl Display, kind: &str) -> Option<u64> {
    Some(fs::metadata(format!("/proc/{process}/ns/{kind}")).ok()?.ino())
}
