//! What an IR file expects, read from the directives in its comments. `docs/testing.md` lists them.

use std::fmt::Display;
use std::str::FromStr;

use unbar::PassSet;

use crate::Settings;

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub name: String,
    pub source: String,
    pub settings: Settings,
    /// If there are any, the file must be refused, and expects nothing else.
    pub errors: Vec<ExpectedError>,
    pub runs: Vec<ExpectedRun>,
    pub static_counts: Vec<ExpectedCounts>,
    /// Further sets of passes to run, with and without stress.
    pub pass_sets: Vec<PassSet>,
    /// Names of modes, or of families of them.
    pub skipped: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct ExpectedError {
    pub line: u32,
    pub column: u32,
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct ExpectedRun {
    pub args: Option<Vec<String>>,
    pub output: String,
    /// `None` stands for exit status 0.
    pub ending: Option<ExpectedEnding>,
    pub counts: Vec<ExpectedCounts>,
}

#[derive(Clone, Debug)]
pub enum ExpectedEnding {
    Exit(i32),
    /// An empty backtrace is not compared.
    Trap {
        kind: String,
        backtrace: Vec<String>,
    },
}

#[derive(Clone, Debug)]
pub struct ExpectedCounts {
    pub passes: PassSet,
    pub counts: Vec<(String, u64)>,
}

/// A comment line of the form `// keyword: value` or `// keyword subject: value`.
struct Directive<'s> {
    line: u32,
    keyword: &'s str,
    subject: Option<&'s str>,
    value: &'s str,
}

impl<'s> Directive<'s> {
    /// It also takes what only looks like a directive, so that a misspelt one is an error.
    fn recognise(line: u32, text: &'s str) -> Option<Self> {
        let (head, value) = text.trim_start().strip_prefix("//")?.split_once(':')?;
        let mut words = head.split_whitespace();
        let (keyword, subject) = (words.next()?, words.next());
        let lower_case = keyword.bytes().all(|byte| byte.is_ascii_lowercase());
        let value = value.strip_prefix(' ').unwrap_or(value);
        (lower_case && words.next().is_none()).then_some(Self { line, keyword, subject, value })
    }

    /// With a sign, a line number counts from the directive's own line.
    fn line_number(&self, text: &str) -> Result<u32, String> {
        if !text.starts_with(['+', '-']) {
            return parse(text);
        }
        self.line.checked_add_signed(parse(text)?).ok_or_else(|| format!("no line `{text}`"))
    }

    fn error(&self) -> Result<ExpectedError, String> {
        match self.value.splitn(3, ':').collect::<Vec<_>>()[..] {
            [line, column, text] if !text.trim().is_empty() => Ok(ExpectedError {
                line: self.line_number(line)?,
                column: parse(column)?,
                text: text.trim().to_owned(),
            }),
            _ => Err("expected `LINE:COLUMN: text`".to_owned()),
        }
    }

    /// The frame as a backtrace shows it.
    fn frame(&self) -> Result<String, String> {
        let (function, rest) =
            self.value.split_once(", line ").ok_or("expected `@function, line NUMBER`")?;
        let (line, position) = rest.split_at(rest.find(' ').unwrap_or(rest.len()));
        Ok(format!("{function}, line {}{}", self.line_number(line)?, position.trim_end()))
    }

    fn counts(&self, passes: &str) -> Result<ExpectedCounts, String> {
        let count = |word: &str| {
            let (key, count) = word.split_once('=').ok_or("expected `key=count`")?;
            Ok((key.to_owned(), parse(count)?))
        };
        let counts: Vec<_> =
            self.value.split_whitespace().map(count).collect::<Result<_, String>>()?;
        if counts.is_empty() {
            return Err("expected `key=count`".to_owned());
        }
        Ok(ExpectedCounts { passes: parse(passes)?, counts })
    }
}

fn parse<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    text.trim().parse().map_err(|error| format!("cannot read `{text}`: {error}"))
}

impl Case {
    pub fn parse(name: &str, source: &str) -> Result<Self, String> {
        let mut case = Self { name: name.to_owned(), source: source.to_owned(), ..Self::default() };
        let lines = (1..).zip(source.trim_start_matches('\u{feff}').lines());
        for directive in lines.filter_map(|(line, text)| Directive::recognise(line, text)) {
            case.apply(&directive).map_err(|why| format!("{name}:{}: {why}", directive.line))?;
        }
        case.validate().map_err(|why| format!("{name}: {why}"))?;
        Ok(case)
    }

    fn apply(&mut self, directive: &Directive) -> Result<(), String> {
        let value = directive.value;
        match (directive.keyword, directive.subject) {
            ("args", None) => {
                if self.run().args.is_some() {
                    self.runs.push(ExpectedRun::default());
                }
                self.run().args = Some(value.split_whitespace().map(str::to_owned).collect());
            }
            ("output", None) => self.run().output.extend([value, "\n"]),
            ("exit", None) => self.end_run(ExpectedEnding::Exit(parse(value)?))?,
            ("trap", None) => {
                let kind = value.trim_end().to_owned();
                self.end_run(ExpectedEnding::Trap { kind, backtrace: Vec::new() })?;
            }
            ("at", None) => match &mut self.run().ending {
                Some(ExpectedEnding::Trap { backtrace, .. }) => backtrace.push(directive.frame()?),
                _ => return Err("`at` must follow `trap`".to_owned()),
            },
            ("error", None) => self.errors.push(directive.error()?),
            ("options", None) if self.settings == Settings::default() => {
                self.settings = parse(value)?
            }
            ("options", None) => return Err("a file has one `options` line".to_owned()),
            ("passes", None) => self.pass_sets.push(parse(value)?),
            ("static", Some(passes)) => self.static_counts.push(directive.counts(passes)?),
            ("executed", Some(passes)) => self.run().counts.push(directive.counts(passes)?),
            ("skip", Some(_)) if value.trim().is_empty() => {
                return Err("`skip` needs a reason".to_owned());
            }
            ("skip", Some(modes)) => self.skipped.extend(modes.split(',').map(str::to_owned)),
            (keyword, _) => {
                return Err(format!(
                    "`{keyword}` is no directive in this form; if it is prose, reword it"
                ));
            }
        }
        Ok(())
    }

    /// The run that directives are describing.
    fn run(&mut self) -> &mut ExpectedRun {
        if self.runs.is_empty() {
            self.runs.push(ExpectedRun::default());
        }
        self.runs.last_mut().expect("there is one now")
    }

    fn end_run(&mut self, ending: ExpectedEnding) -> Result<(), String> {
        match self.run().ending.replace(ending) {
            Some(_) => Err("a run has one `exit` or `trap`; `args` starts the next".to_owned()),
            None => Ok(()),
        }
    }

    fn validate(&self) -> Result<(), &'static str> {
        let silent = |run: &ExpectedRun| {
            run.output.is_empty() && run.ending.is_none() && run.counts.is_empty()
        };
        let compiles = !self.runs.is_empty() || !self.static_counts.is_empty();
        match (self.errors.is_empty(), compiles) {
            (true, false) => Err("the file expects nothing"),
            (false, true) => Err("a file that expects an `error` can expect nothing else"),
            _ if self.runs.iter().any(silent) => Err("a run expects nothing; say `exit: 0`"),
            _ => Ok(()),
        }
    }
}
