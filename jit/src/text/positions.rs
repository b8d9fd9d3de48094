//! Takes the positions out of a line, so that their `at` cannot be mistaken for a label or an operand.

use super::cursor::{Parsed, utf8};
use super::lexer::Token;
use crate::ir::Position;
use crate::syntax::{Problem, Span, Term};

pub const FORM: &str = "a position looks like `at \"list.ml\":12`";

/// The positions of one line that the parser has not passed yet, last first.
pub struct Positions(Vec<Written>);

struct Written {
    position: Position,
    span: Span,
    /// How many of the line's other tokens come before it.
    after: usize,
}

impl Positions {
    pub fn take_from(tokens: &mut Vec<(Token, Span)>) -> Parsed<Self> {
        let (mut positions, mut kept, mut next) = (Vec::new(), 0, 0);
        while next < tokens.len() {
            if let Some((position, span)) = leading_position(&tokens[next..])? {
                positions.push(Written { position, span, after: kept });
                next += 4;
            } else {
                tokens.swap(kept, next);
                (kept, next) = (kept + 1, next + 1);
            }
        }
        tokens.truncate(kept);
        positions.reverse();
        if let Some(first) = positions.last().filter(|first| first.after == 0 && kept > 0) {
            return Err(first.misplaced());
        }
        Ok(Self(positions))
    }

    /// The position of what is being read: the first that follows it.
    pub fn next(&self) -> Option<&Position> {
        self.0.last().map(|written| &written.position)
    }

    /// The line's content could end after `tokens` tokens, so one position may stand there.
    pub fn pass(&mut self, tokens: usize) -> Parsed<()> {
        let passed = self.0.pop_if(|written| written.after == tokens);
        match self.0.last().filter(|written| written.after <= tokens) {
            None => Ok(()),
            Some(second) if passed.is_some() => {
                Err(Problem::new(second.span, "expected one position, found a second"))
            }
            Some(inside) => Err(inside.misplaced()),
        }
    }
}

impl Written {
    fn misplaced(&self) -> Problem {
        Problem::new(self.span, "this position comes too early")
            .hint("put it after the whole instruction or declaration")
    }
}

fn leading_position(tokens: &[(Token, Span)]) -> Parsed<Option<(Position, Span)>> {
    let [
        (Token::Word("at"), start),
        (Token::Quoted(file), file_span),
        (Token::Mark(':'), _),
        (Token::Number(Term::Integer(line)), line_span),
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
    Ok(Some((Position { file: utf8(file, *file_span)?, line }, start.to(*line_span))))
}
