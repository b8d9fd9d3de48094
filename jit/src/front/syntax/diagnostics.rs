//! Errors in a module, as people read them.

use std::fmt;
use std::ops::Range;
use std::panic::Location;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Caller, Problem, Problems, Span};

/// One error in a module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The line of the IR text, from 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// What is wrong.
    pub message: String,
    /// What may put it right.
    pub hint: Option<String>,
    /// The call of the [builder](crate::builder) that made the faulty part, if the module was built.
    pub caller: Option<&'static Location<'static>>,
    source_line: String,
    underlined: Range<usize>,
}

impl Diagnostic {
    fn new(problem: Problem, source_line: &str) -> Self {
        let Problem { span, message, hint } = problem;
        let source_line = source_line.trim_end_matches('\r');
        let offset = |offset: u32| source_line.floor_char_boundary(offset as usize);
        let underlined = offset(span.start)..offset(span.end);
        let column = source_line[..underlined.start].chars().count() as u32 + 1;
        let source_line = source_line.into();
        Self { line: span.line, column, message, hint, caller: None, source_line, underlined }
    }

    fn group<'a>(&'a self, file_name: &'a str) -> Group<'a> {
        let snippet = Snippet::source(&self.source_line)
            .path(file_name)
            .line_start(self.line as usize)
            .annotation(AnnotationKind::Primary.span(self.underlined.clone()));
        let hint = self.hint.iter().map(|hint| Level::HELP.message(hint));
        let caller = self.caller.map(|caller| Level::NOTE.message(format!("built at {caller}")));
        Level::ERROR.primary_title(&self.message).element(snippet).elements(hint).elements(caller)
    }
}

/// Why a module was refused: one error or more, in the order of the text.
///
/// It prints each with its file, line, column and source line.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostics {
    file_name: String,
    errors: Vec<Diagnostic>,
}

impl Diagnostics {
    pub(crate) fn new(file_name: &str, source: &str, problems: Problems) -> Self {
        let lines: Vec<_> = source.lines().collect();
        let locate = |problem: Problem| {
            let line = lines.get((problem.span.line as usize).wrapping_sub(1));
            Diagnostic::new(problem, line.unwrap_or(&""))
        };
        let errors = problems.into_sorted().into_iter().map(locate).collect();
        Self { file_name: file_name.into(), errors }
    }

    /// `caller_at` is given the place where each error starts.
    pub(crate) fn with_callers(mut self, caller_at: impl Fn(Span) -> Option<Caller>) -> Self {
        for error in &mut self.errors {
            let start = error.underlined.start as u32;
            error.caller = caller_at(Span { line: error.line, start, end: start });
        }
        self
    }

    /// The same errors with no [`caller`](Diagnostic::caller), for a front end whose users see them.
    #[must_use]
    pub fn without_callers(self) -> Self {
        self.with_callers(|_| None)
    }

    /// The errors. Checking stops after twenty.
    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    /// What `Display` prints, with ANSI colours for a terminal.
    pub fn colored(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let render = |error: &Diagnostic| renderer.render(&[error.group(&self.file_name)]);
        let mut parts: Vec<_> = self.errors.iter().map(render).collect();
        if self.errors.len() == Problems::MAX {
            parts.push(format!("stopped after {} errors", Problems::MAX));
        }
        parts.join("\n\n")
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

/// As `Display`, so that `unwrap` and a `main` that returns an error show the source lines.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}\n")
    }
}

impl std::error::Error for Diagnostics {}
