//! Long rounds of random programs.

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Duration;
use std::{env, io};

use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use unbar_ir_tests::random::{self, Round, Subject};

/// Compares the interpreter with native code on random programs.
///
/// Each failure is shrunk, and goes to standard output as an IR test file.
#[derive(Parser)]
struct Options {
    /// The first seed. Each program has the next one
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 10_000)]
    count: u64,
    /// How many worker processes to use
    #[arg(long, default_value = "1")]
    jobs: NonZeroUsize,
    /// Stop after this many failures
    #[arg(long, default_value = "1")]
    max_failures: NonZeroUsize,
    /// Seconds after which a program counts as hung
    #[arg(long, default_value_t = 20)]
    timeout: u64,
    /// Print the first seed's program as a test file, and try nothing
    #[arg(long)]
    print: bool,
    #[arg(long, hide = true)]
    worker: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let result = if options.worker {
        random::serve().map(|()| ExitCode::SUCCESS)
    } else if options.print {
        print(options.seed)
    } else {
        run(&options)
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn print(seed: u64) -> io::Result<ExitCode> {
    let file = Subject::new(seed).trial().test_file();
    print!("{}", file.map_err(|failure| io::Error::other(failure.to_string()))?);
    Ok(ExitCode::SUCCESS)
}

fn run(options: &Options) -> io::Result<ExitCode> {
    let round = Round {
        seeds: options.seed..options.seed.saturating_add(options.count),
        jobs: options.jobs.get(),
        executable: env::current_exe()?,
        patience: Duration::from_secs(options.timeout),
        max_failures: options.max_failures.get(),
    };
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} {per_sec} {eta}");
    let bar = ProgressBar::new(options.count).with_style(style.map_err(io::Error::other)?);
    let summary = round.run(|finding| {
        bar.inc(1);
        if let Some(finding) = finding {
            bar.suspend(|| println!("{finding}"));
        }
    })?;
    bar.finish_and_clear();
    eprint!("{summary}");
    Ok(if summary.findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
