//! A run of `phases.ir`, which goes only as far as its output is read.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStderr, ChildStdout, Command, ExitStatus, Stdio};
use std::{fs, io};

use serde_json::Value;

use crate::{Folder, Ran, skip};

pub struct Running {
    pub folder: Folder,
    child: Child,
    stdout: BufReader<ChildStdout>,
    stderr: BufReader<ChildStderr>,
}

impl Running {
    pub fn start(options: &str) -> Self {
        Self::preloading("", options)
    }

    pub fn preloading(libraries: &str, options: &str) -> Self {
        Self::by(Command::new(env!("CARGO_BIN_EXE_unbar")).env("LD_PRELOAD", libraries), options)
    }

    /// In the new namespaces that these flags of `unshare` ask for, if the system allows them.
    pub fn unshared(flags: &str, options: &str) -> Option<Self> {
        let unshare = |program| {
            let mut command = Command::new("unshare");
            command.arg("--map-root-user").args(flags.split(' ')).arg(program);
            command
        };
        match unshare("true").output() {
            Ok(tried) if tried.status.success() => {
                return Some(Self::by(&mut unshare(env!("CARGO_BIN_EXE_unbar")), options));
            }
            Ok(tried) => skip(flags, String::from_utf8_lossy(&tried.stderr)),
            Err(cause) => skip(flags, cause),
        }
        None
    }

    /// Gives the process once it has reached its first stop.
    fn by(unbar: &mut Command, options: &str) -> Self {
        let folder = Folder::new();
        let mut child = unbar
            .args(["run", "phases.ir"])
            .args(options.split_whitespace())
            .current_dir(folder.0.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let mut running = Self { folder, child, stdout, stderr };
        read_until(&mut running.stdout, "started");
        running
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// The id of the one process that it has started.
    pub fn child_pid(&self) -> String {
        let parent = format!("\nPPid:\t{}\n", self.pid());
        let is_child = |pid: &String| {
            fs::read_to_string(format!("/proc/{pid}/status")).is_ok_and(|it| it.contains(&parent))
        };
        let names = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name());
        names.flat_map(|name| name.into_string()).find(is_child).unwrap()
    }

    /// Lets it go on to its second stop.
    pub fn grow(&mut self) {
        read_until(&mut self.stdout, "grown");
    }

    pub fn inspect(&self, request: &str) -> Ran {
        self.folder.unbar(&format!("inspect {} memory {request}", self.pid()))
    }

    pub fn json(&self, request: &str) -> Value {
        self.inspect(&format!("{request} --format json")).json()
    }

    /// A figure from the kernel's own walk of the page tables, in bytes.
    pub fn kernel_figure(&self, name: &str) -> u64 {
        let rollup = fs::read_to_string(format!("/proc/{}/smaps_rollup", self.pid())).unwrap();
        let kib = rollup.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        kib.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10
    }

    /// Gives `guest.c` an order.
    pub fn order(&mut self, letter: char) {
        write!(self.child.stdin.as_ref().unwrap(), "{letter}").unwrap();
    }

    pub fn await_guest(&mut self) {
        read_until(&mut self.stderr, "done");
    }

    /// Waits for an end that needs no more output read, and gives the rest of standard error.
    pub fn ending(&mut self) -> (ExitStatus, String) {
        let mut messages = String::new();
        self.stderr.read_to_string(&mut messages).unwrap();
        (self.child.wait().unwrap(), messages)
    }

    /// Lets it run to its end, and gives the rest of standard error.
    pub fn finish(&mut self) -> String {
        io::copy(&mut self.stdout, &mut io::sink()).unwrap();
        let (status, messages) = self.ending();
        assert!(status.success(), "{status}: {messages}");
        messages
    }

    pub fn kill(&mut self) {
        // It may have ended already.
        drop(self.child.kill());
        self.child.wait().unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
    }
}

fn read_until(stream: impl BufRead, wanted: &str) {
    assert!(stream.lines().any(|line| line.unwrap() == wanted), "it ended before `{wanted}`");
}
