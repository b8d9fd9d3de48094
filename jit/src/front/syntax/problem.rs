//! Errors in a module, as they are found.

use super::Span;
use crate::ir::words::Sigil;

#[derive(Clone, Debug)]
pub struct Problem {
    pub span: Span,
    pub message: String,
    pub hint: Option<String>,
}

impl Problem {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), hint: None }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Replaces the hint if one of `known` is close to `wrong`.
    pub fn suggest<'a>(
        self,
        sigil: Sigil,
        wrong: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let Some(name) = nearest(wrong, known) else { return self };
        // The two may then look the same.
        let has_separate_accent =
            |name: &str| name.contains(|c| ('\u{300}'..='\u{36f}').contains(&c));
        let cause = match has_separate_accent(name) == has_separate_accent(wrong) {
            true => "",
            false => " One of the two has an accent that is saved apart from its letter",
        };
        self.hint(format!("did you mean `{}{name}`?{cause}", sigil.text()))
    }
}

/// Ties go to a name with the same letters, then by alphabet, so `known` may come in any order.
fn nearest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// Comparing two names takes quadratic time.
    const LONGEST: usize = 256;
    if wrong.len() > LONGEST {
        return None;
    }
    let length = wrong.chars().count();
    let tolerance = length.div_ceil(3);
    let folded = wrong.to_lowercase();
    known
        .into_iter()
        .filter(|name| name.chars().count().abs_diff(length) <= tolerance)
        .map(|name| (strsim::osa_distance(&folded, &name.to_lowercase()), name))
        .filter(|&(distance, name)| distance <= tolerance && name != wrong)
        .min_by_key(|&(distance, name)| (distance, !name.chars().all(|c| wrong.contains(c)), name))
        .map(|(_, name)| name)
}

/// The problems found so far.
#[derive(Debug, Default)]
pub struct Problems(Vec<Problem>);

impl Problems {
    /// More than this many help nobody, and each may cost a search for the nearest name.
    pub const MAX: usize = 20;

    pub fn add(&mut self, problem: Problem) {
        if !self.is_full() {
            self.0.push(problem);
        }
    }

    pub fn append(&mut self, later: Self) {
        later.0.into_iter().for_each(|problem| self.add(problem));
    }

    /// Runs `check` and notes its failure. Does nothing once there are enough problems.
    pub fn attempt<T>(&mut self, check: impl FnOnce() -> Result<T, Problem>) -> Option<T> {
        if self.is_full() {
            return None;
        }
        check().map_err(|problem| self.add(problem)).ok()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn is_full(&self) -> bool {
        self.count() == Self::MAX
    }

    /// Ends a phase: the next one would only report the consequences of these.
    pub fn checkpoint(&mut self) -> Result<(), Self> {
        if self.0.is_empty() { Ok(()) } else { Err(std::mem::take(self)) }
    }

    pub fn into_sorted(mut self) -> Vec<Problem> {
        self.0.sort_by_key(|problem| problem.span);
        self.0
    }
}
