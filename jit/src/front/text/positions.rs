//! Takes the positions out of a line, so that their `at` cannot be mistaken for a label or an operand.

use super::cursor::Parsed;
use super::lexer::Token;
use crate::front::syntax::{Problem, Span};
use crate::ir::SharedPosition;

pub const FORM: &str = "a position looks like `at \"list.ml\":12`";

#[derive(Default)]
pub struct Positions {
    /// The positions of this line that the parser has not passed yet, last first.
    ahead: Vec<PendingPosition>,
    /// The last position that was passed is kept, since the next most likely has the same file.
    passed: Option<SharedPosition>,
}

struct PendingPosition {
    position: SharedPosition,
    span: Span,
    /// How many of the line's other tokens come before it.
    after: usize,
}

impl Positions {
    pub fn take_from(&mut self, tokens: &mut Vec<(Token, Span)>) -> Parsed<()> {
        self.ahead.clear();
        let (mut kept, mut next) = (0, 0);
        while next < tokens.len() {
            if let Some((position, span)) = self.leading(&tokens[next..])? {
                self.ahead.push(PendingPosition { position, span, after: kept });
                next += 4;
                continue;
            } else if kept < next {
                tokens.swap(kept, next);
            }
            (kept, next) = (kept + 1, next + 1);
        }
        tokens.truncate(kept);
        self.ahead.reverse();
        match self.ahead.last() {
            Some(first) if first.after == 0 && kept > 0 => Err(first.misplaced()),
            _ => Ok(()),
        }
    }

    fn leading(&self, tokens: &[(Token, Span)]) -> Parsed<Option<(SharedPosition, Span)>> {
        let [
            (Token::Word("at"), start),
            (Token::Quoted(file), file_span),
            (Token::Mark(':'), _),
            (Token::Integer(line), line_span),
            rest @ ..,
        ] = tokens
        else {
            return Ok(None);
        };
        if let [(Token::Mark(':'), colon), ..] = rest {
            return Err(Problem::new(*colon, "a position has a line, and no column").hint(FORM));
        }
        let out_of_range =
            |_| Problem::new(*line_span, format!("expected a line from 0 to {}", u32::MAX));
        let line = u32::try_from(*line).map_err(out_of_range)?;
        let position = SharedPosition::new(&file.utf8(*file_span)?, line, self.passed.as_ref());
        Ok(Some((position, start.to(*line_span))))
    }

    /// The position of what is being read: the first that follows it.
    pub fn next(&self) -> Option<&SharedPosition> {
        self.ahead.last().map(|written| &written.position)
    }

    /// The line's content could end after `tokens` tokens, so one position may stand there.
    pub fn pass(&mut self, tokens: usize) -> Parsed<()> {
        let passed = self.ahead.pop_if(|written| written.after == tokens);
        match self.ahead.last().filter(|written| written.after <= tokens) {
            None => {
                self.passed = passed.map(|written| written.position).or(self.passed.take());
                Ok(())
            }
            Some(second) if passed.is_some() => {
                Err(Problem::new(second.span, "expected one position, found a second"))
            }
            Some(inside) => Err(inside.misplaced()),
        }
    }
}

impl PendingPosition {
    fn misplaced(&self) -> Problem {
        Problem::new(self.span, "this position comes too early")
            .hint("put it after the whole instruction or declaration")
    }
}
