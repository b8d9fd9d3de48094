//! Runs one program in each way, and compares.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use unbar::{Error, Module, PassSet, Stage, Target};

use crate::case::{ExpectedEnding, ExpectedRun};
use crate::judge::{self, Backtraces};
use crate::{Ending, Settings};

const FILE_NAME: &str = "random.ir";

/// It starts each line of output that shows a frame. Printed IR has other lines, and fewer calls.
pub const FRAME_PREFIX: &str = "frame ";

fn without_frames(output: &str) -> String {
    output.split_inclusive('\n').filter(|line| !line.starts_with(FRAME_PREFIX)).collect()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    pub source: String,
    pub argument: u64,
    #[serde(with = "as_text")]
    pub passes: PassSet,
    #[serde(with = "as_text")]
    pub settings: Settings,
    /// Passes to leave out once, to see whether they did anything.
    #[serde(with = "as_text")]
    pub probed: PassSet,
}

mod as_text {
    use std::fmt::Display;
    use std::str::FromStr;

    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(value)
    }

    pub fn deserialize<'d, D: Deserializer<'d>, T: FromStr<Err: Display>>(
        from: D,
    ) -> Result<T, D::Error> {
        String::deserialize(from)?.parse().map_err(de::Error::custom)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agreement {
    /// The kind of trap that every run ended in.
    pub trap: Option<String>,
    pub probe_fired: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub symptom: Symptom,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Symptom {
    /// The program was refused, or the interpreter could not run it.
    NoReference,
    Compilation,
    Printed,
    Native,
    Crash,
    Hang,
}

impl Symptom {
    pub fn with(self, detail: impl Display) -> Failure {
        Failure { symptom: self, detail: detail.to_string() }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let summary = match self.symptom {
            Symptom::NoReference => "The interpreter gave no result to compare with",
            Symptom::Compilation => "The program did not compile",
            Symptom::Printed => "The IR printed after the passes differs from the program",
            Symptom::Native => "Native code differs from the interpreter",
            Symptom::Crash => "The worker crashed",
            Symptom::Hang => "The worker did not answer in time",
        };
        write!(f, "{summary}.\n{}", self.detail.trim_end())
    }
}

impl Trial {
    pub fn check(&self) -> Result<Agreement, Failure> {
        self.check_compiling(&self.source)
    }

    /// Interprets the trial's own source, and compiles this one. A test can plant a fault in it.
    pub fn check_compiling(&self, source: &str) -> Result<Agreement, Failure> {
        let (module, arguments, expected) = self.reference()?;
        let compilation = |error| Symptom::Compilation.with(error);
        let module = match source == self.source {
            true => module,
            false => Module::parse(FILE_NAME, source).map_err(compilation)?,
        };
        let optimized = self.optimized(&module, self.passes).map_err(compilation)?;
        let printed = Module::parse(FILE_NAME, &optimized).map_err(|e| Symptom::Printed.with(e))?;
        let mut actual = self.settings.interpret(&printed, &arguments);
        actual.output = without_frames(&String::from_utf8_lossy(&actual.output)).into();
        let frameless =
            ExpectedRun { output: without_frames(&expected.output), ..expected.clone() };
        judge::outcome(&frameless, &actual, Backtraces::Ignored)
            .map_err(|e| Symptom::Printed.with(e))?;

        let unstressed = self
            .settings
            .tier_stress
            .map(|_| Settings { tier_stress: None, ..self.settings.clone() });
        for settings in unstressed.iter().chain([&self.settings]) {
            let program =
                settings.compile(&module, self.passes, &arguments).map_err(compilation)?;
            let (actual, _) =
                settings.execute(&program, &arguments).map_err(|e| Symptom::Native.with(e))?;
            judge::outcome(&expected, &actual, Backtraces::Compared)
                .map_err(|e| Symptom::Native.with(e))?;
        }

        let fewer = self.probed.iter().fold(self.passes, PassSet::without);
        let probe_fired = fewer != self.passes
            && self.optimized(&module, fewer).map_err(compilation)? != optimized;
        let trap = match expected.ending {
            Some(ExpectedEnding::Trap { kind, .. }) => Some(kind),
            _ => None,
        };
        Ok(Agreement { trap, probe_fired })
    }

    fn reference(&self) -> Result<(Module, [String; 1], ExpectedRun), Failure> {
        let refused = |error| Symptom::NoReference.with(error);
        let module = Module::parse(FILE_NAME, &self.source).map_err(refused)?;
        let arguments = [self.argument.to_string()];
        let outcome = self.settings.interpret(&module, &arguments);
        let ending = match outcome.ending {
            Ending::Exit(status) => ExpectedEnding::Exit(status),
            Ending::Trap(trap) => ExpectedEnding::Trap {
                kind: trap.kind.to_string(),
                backtrace: trap.backtrace.iter().map(ToString::to_string).collect(),
            },
            Ending::Failed(message) => return Err(Symptom::NoReference.with(message)),
        };
        let output = String::from_utf8(outcome.output).map_err(|e| Symptom::NoReference.with(e))?;
        let expected = ExpectedRun { output, ending: Some(ending), ..ExpectedRun::default() };
        Ok((module, arguments, expected))
    }

    fn optimized(&self, module: &Module, passes: PassSet) -> Result<String, Error> {
        module.emit(&self.settings.compile_options(passes), Stage::Ir, Target::host())
    }

    /// The program with what the interpreter does as its expectations. They come last, so that the
    /// lines of a backtrace stay right.
    pub fn test_file(&self) -> Result<String, Failure> {
        let (.., expected) = self.reference()?;
        let mut directives = vec![format!("options: {}", self.settings)];
        if ![PassSet::none(), PassSet::all()].contains(&self.passes) {
            directives.push(format!("passes: {}", self.passes));
        }
        if without_frames(&expected.output) != expected.output {
            directives.push("skip interpret-printed,interpret-optimized: it prints frames".into());
        }
        directives.push(format!("args: {}", self.argument));
        directives.extend(expected.output.lines().map(|line| format!("output: {line}")));
        match expected.ending.unwrap_or(ExpectedEnding::Exit(0)) {
            ExpectedEnding::Exit(status) => directives.push(format!("exit: {status}")),
            ExpectedEnding::Trap { kind, backtrace } => {
                directives.push(format!("trap: {kind}"));
                directives.extend(backtrace.iter().map(|frame| format!("at: {frame}")));
            }
        }
        Ok(format!("{}\n// {}\n", self.source, directives.join("\n// ")))
    }
}
