//! Whether what happened is what a case expects.

use std::collections::BTreeMap;

use unbar::report::Counts;
use unbar::{Diagnostic, Error, Module};

use crate::case::{ExpectedCounts, ExpectedEnding, ExpectedError, ExpectedRun};
use crate::{Ending, Outcome};

/// A failure says what differed.
pub type Verdict = Result<(), Box<dyn std::error::Error + Send + Sync>>;

/// A module that was printed has other lines, so its backtraces say nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backtraces {
    Compared,
    Ignored,
}

pub fn outcome(expected: &ExpectedRun, actual: &Outcome, backtraces: Backtraces) -> Verdict {
    let ending = expected.ending.as_ref().unwrap_or(&ExpectedEnding::Exit(0));
    let wrong_ending = (!ending_matches(ending, &actual.ending, backtraces))
        .then(|| format!("expected {ending:?}\nbut got {}", actual.ending));
    let wrong_output = first_difference(expected.output.as_bytes(), &actual.output);
    let faults: Vec<String> = wrong_output.into_iter().chain(wrong_ending).collect();
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

fn ending_matches(expected: &ExpectedEnding, actual: &Ending, backtraces: Backtraces) -> bool {
    match (expected, actual) {
        (ExpectedEnding::Exit(expected), Ending::Exit(actual)) => expected == actual,
        (ExpectedEnding::Trap { kind, backtrace }, Ending::Trap(trap)) => {
            let frames = trap.backtrace.iter().map(ToString::to_string);
            let ignored = backtrace.is_empty() || backtraces == Backtraces::Ignored;
            *kind == trap.kind.to_string() && (ignored || frames.eq(backtrace.iter().cloned()))
        }
        _ => false,
    }
}

fn first_difference(expected: &[u8], actual: &[u8]) -> Option<String> {
    let [expected, actual] = [expected, actual]
        .map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let index =
        (0..expected.len().max(actual.len())).find(|&i| expected.get(i) != actual.get(i))?;
    let [expected, actual] = [expected, actual].map(|lines| match lines.get(index) {
        Some(line) => format!("{:?}", String::from_utf8_lossy(line)),
        None => "the end".to_owned(),
    });
    Some(format!("line {} of the output:\nexpected {expected}\n but got {actual}", index + 1))
}

/// `which` is `static` or `executed`.
pub fn counts(which: &str, expected: &ExpectedCounts, actual: &Counts) -> Verdict {
    let actual: BTreeMap<_, _> = actual.entries().collect();
    match expected.counts.iter().find(|(key, count)| actual.get(key.as_str()) != Some(count)) {
        Some((key, count)) => {
            Err(format!("{which} {}: expected {key}={count} in {actual:?}", expected.passes).into())
        }
        None => Ok(()),
    }
}

pub fn refusal(expected: &[ExpectedError], parsed: Result<Module, Error>) -> Verdict {
    let diagnostics = match parsed {
        Err(Error::Invalid(diagnostics)) => diagnostics,
        Err(error) => return Err(error.into()),
        Ok(_) => return Err("the file was accepted".into()),
    };
    let actual = diagnostics.errors();
    let wrong = (0..expected.len().max(actual.len())).find(|&index| {
        !expected.get(index).zip(actual.get(index)).is_some_and(|(e, a)| error_matches(e, a))
    });
    match wrong.map(|index| expected.get(index)) {
        None => Ok(()),
        Some(Some(error)) => Err(format!("expected {error:?}\nbut got\n{diagnostics}").into()),
        Some(None) => Err(format!("more errors than expected:\n{diagnostics}").into()),
    }
}

fn error_matches(expected: &ExpectedError, actual: &Diagnostic) -> bool {
    let mut texts = std::iter::once(&actual.message).chain(&actual.hint);
    (expected.line, expected.column) == (actual.line, actual.column)
        && texts.any(|text| text.contains(&expected.text))
}
