//! How a program is run, apart from its passes. The names are those of the `unbar` command.

use std::fmt;
use std::str::FromStr;

use clap::Parser;

/// The words of an `// options:` line. It prints as such words too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct Settings {
    #[arg(long, value_parser = size)]
    pub heap: Option<u64>,
    #[arg(long, value_parser = size)]
    pub young: Option<u64>,
    #[arg(long, value_parser = size)]
    pub stack: Option<u64>,
    #[arg(long, value_parser = size)]
    pub fiber_stack: Option<u64>,
    #[arg(long, value_parser = size)]
    pub tlab_size: Option<u64>,
    #[arg(long)]
    pub no_tlab_resize: bool,
    #[arg(long)]
    pub no_tlab: bool,
    #[arg(long)]
    pub gc_threads: Option<u64>,
    #[arg(long)]
    pub gc_stress: Option<u64>,
    #[arg(long)]
    pub verify: bool,
    #[arg(long, value_enum, default_value_t)]
    pub barriers: FastPath,
    #[arg(long, value_enum, default_value_t)]
    pub allocation: FastPath,
    #[arg(long, value_enum, default_value_t)]
    pub compile: Compile,
    #[arg(long)]
    pub tier_stress: Option<u64>,
    /// Compiles with the profile of a first run. Any seed but 0 scrambles that.
    #[arg(long)]
    pub profile_seed: Option<u64>,
    #[arg(long)]
    pub interruptible: bool,
    /// Native code calls Rust closures in place of the program's `@host.` functions.
    #[arg(long)]
    pub host: bool,
    /// Native code is split by this seed into modules that load as it runs.
    #[arg(long)]
    pub split: Option<u64>,
    /// Native code has no barriers, and each pause traces everything.
    #[arg(long)]
    pub no_barriers: bool,
    /// Allocation is sampled, and another thread inspects the heap and the threads throughout.
    #[arg(long)]
    pub inspect: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Compile {
    #[default]
    Eager,
    Baseline,
    Tiered,
}

impl From<Compile> for unbar::CompileMode {
    fn from(compile: Compile) -> Self {
        match compile {
            Compile::Eager => Self::Eager,
            Compile::Baseline => Self::Baseline,
            Compile::Tiered => Self::Tiered,
        }
    }
}

/// Where a fast path is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum FastPath {
    #[default]
    Inline,
    Call,
}

impl From<FastPath> for unbar::FastPath {
    fn from(path: FastPath) -> Self {
        match path {
            FastPath::Inline => Self::Inline,
            FastPath::Call => Self::Call,
        }
    }
}

fn size(text: &str) -> Result<u64, parse_size::Error> {
    parse_size::Config::new().with_binary().parse_size(text)
}

impl FromStr for Settings {
    type Err = String;

    fn from_str(words: &str) -> Result<Self, String> {
        Self::try_parse_from(words.split_whitespace()).map_err(|error| error.to_string())
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let numbers = [
            ("--heap", self.heap),
            ("--young", self.young),
            ("--stack", self.stack),
            ("--fiber-stack", self.fiber_stack),
            ("--tlab-size", self.tlab_size),
            ("--gc-threads", self.gc_threads),
            ("--gc-stress", self.gc_stress),
            ("--tier-stress", self.tier_stress),
            ("--profile-seed", self.profile_seed),
            ("--split", self.split),
        ];
        let flags = [
            ("--no-tlab-resize", self.no_tlab_resize),
            ("--no-tlab", self.no_tlab),
            ("--verify", self.verify),
            ("--interruptible", self.interruptible),
            ("--host", self.host),
            ("--no-barriers", self.no_barriers),
            ("--inspect", self.inspect),
            ("--barriers call", self.barriers == FastPath::Call),
            ("--allocation call", self.allocation == FastPath::Call),
            ("--compile baseline", self.compile == Compile::Baseline),
            ("--compile tiered", self.compile == Compile::Tiered),
        ];
        let numbers = numbers.iter().filter_map(|&(name, n)| Some(format!("{name} {}", n?)));
        let flags = flags.iter().filter(|(_, on)| *on).map(|(name, _)| name.to_string());
        f.write_str(&numbers.chain(flags).collect::<Vec<_>>().join(" "))
    }
}
