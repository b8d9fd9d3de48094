//! Trials run in a child process, so that wrong native code cannot end or stall the round.
//!
//! Each request and each reply is one line of JSON.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{self, Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::trial::{Agreement, Failure, Symptom, Trial};

#[derive(Serialize, Deserialize)]
enum Request {
    Check(Trial),
    TestFile(Trial),
}

/// The child's side. It ends the process when its input ends, even in the middle of a trial.
pub fn serve() -> io::Result<()> {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)).ok();
        process::exit(0)
    });
    for line in requests {
        let reply = match serde_json::from_str(&line)? {
            Request::Check(trial) => serde_json::to_string(&trial.check())?,
            Request::TestFile(trial) => serde_json::to_string(&trial.test_file())?,
        };
        writeln!(io::stdout(), "{reply}")?;
    }
    Ok(())
}

/// The parent's side. It starts a child when it has none.
pub struct Worker {
    command: Command,
    patience: Duration,
    running: Option<Running>,
}

struct Running {
    child: Child,
    replies: Receiver<String>,
}

impl Worker {
    /// The command must call [`serve`].
    pub fn new(mut command: Command, patience: Duration) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { command, patience, running: None }
    }

    /// The outer error says that no child could be started.
    pub fn check(&mut self, trial: &Trial) -> io::Result<Result<Agreement, Failure>> {
        self.ask(&Request::Check(trial.clone()))
    }

    pub fn test_file(&mut self, trial: &Trial) -> io::Result<Result<String, Failure>> {
        self.ask(&Request::TestFile(trial.clone()))
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> io::Result<Result<T, Failure>> {
        let mut running = match self.running.take() {
            Some(running) => running,
            None => Running::start(&mut self.command)?,
        };
        let line = serde_json::to_string(request)? + "\n";
        let input = running.child.stdin.as_mut().expect("it is piped");
        let reply = match input.write_all(line.as_bytes()) {
            Ok(()) => running.replies.recv_timeout(self.patience),
            Err(_) => Err(RecvTimeoutError::Disconnected),
        };
        let reply: Result<T, Failure> = match reply {
            Ok(reply) => serde_json::from_str(&reply)?,
            Err(RecvTimeoutError::Timeout) => Err(Symptom::Hang.with("")),
            Err(RecvTimeoutError::Disconnected) => Err(Symptom::Crash.with(running.last_words()?)),
        };
        // Wrong native code may have damaged the child, and the next trial must not get the blame.
        let symptom = reply.as_ref().err().map(|failure| failure.symptom);
        if !matches!(symptom, Some(Symptom::Native | Symptom::Crash | Symptom::Hang)) {
            self.running = Some(running);
        }
        Ok(reply)
    }
}

impl Running {
    fn start(command: &mut Command) -> io::Result<Self> {
        let mut child = command.spawn()?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, replies) = mpsc::channel();
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { child, replies })
    }

    fn last_words(&mut self) -> io::Result<String> {
        let mut messages = Vec::new();
        self.child.stderr.take().expect("it is piped").read_to_end(&mut messages)?;
        Ok(format!("{}\n{}", self.child.wait()?, String::from_utf8_lossy(&messages).trim()))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended already, and nothing can be done if it will not.
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
