//! Reads the tokens of one line, and the small forms that declarations and instructions share.

use super::lexer::{self, Token};
use super::positions::{self, Positions};
use crate::front::syntax::{Binding, Name, Operand, Problem, Span, Term, TypeName};
use crate::ir::SharedPosition;
use crate::ir::words::Sigil;

pub type Parsed<T> = Result<T, Problem>;

#[derive(Default)]
pub struct Cursor<'s> {
    text: &'s str,
    line: u32,
    tokens: Vec<(Token<'s>, Span)>,
    next: usize,
    positions: Positions,
}

impl<'s> Cursor<'s> {
    /// Moves to the start of another line. One cursor serves all, so that a line allocates nothing.
    pub fn start(&mut self, text: &'s str, line: u32) -> Parsed<()> {
        (self.text, self.line, self.next) = (text, line, 0);
        self.tokens.clear();
        lexer::read(text, line, &mut self.tokens)?;
        self.positions.take_from(&mut self.tokens)
    }

    /// The position of what is being read.
    pub fn position(&self) -> Option<SharedPosition> {
        self.positions.next().cloned()
    }

    /// Marks a place where the line's content could end.
    pub fn allow_position(&mut self) -> Parsed<()> {
        self.positions.pass(self.next)
    }

    /// If `problem` is about an `at` that starts a malformed position, it gets the hint for that.
    pub fn explain(&self, problem: Problem) -> Problem {
        let is_cause = |pair: &[(Token, Span)]| {
            matches!(pair, [(Token::Word("at"), span), (file, _)]
                if *span == problem.span && !matches!(file, Token::Mark(_)))
        };
        if self.tokens.windows(2).any(is_cause) { problem.hint(positions::FORM) } else { problem }
    }

    pub fn ends_with(&self, mark: char) -> bool {
        self.tokens.last().is_some_and(|(token, _)| token.is(mark))
    }

    pub fn peek(&self) -> Option<&Token<'s>> {
        self.tokens.get(self.next).map(|(token, _)| token)
    }

    pub fn second_is(&self, mark: char) -> bool {
        self.tokens.get(self.next + 1).is_some_and(|(token, _)| token.is(mark))
    }

    pub fn is(&self, mark: char) -> bool {
        self.peek().is_some_and(|token| token.is(mark))
    }

    /// A closing brace may share a line with what comes before it.
    pub fn at_end(&self) -> bool {
        self.peek().is_none() || self.is('}')
    }

    /// The span of the next token, or of the place just after the last.
    pub fn span(&self) -> Span {
        let at = |end| Span { line: self.line, start: end, end };
        self.tokens.get(self.next).map_or_else(|| at(self.previous_span().end), |next| next.1)
    }

    pub fn previous_span(&self) -> Span {
        self.tokens[..self.next].last().map_or(Span::default(), |previous| previous.1)
    }

    pub fn advance(&mut self) -> Span {
        self.next += 1;
        self.previous_span()
    }

    pub fn expected(&self, what: &str) -> Problem {
        let span = self.span();
        let found = match &self.text[span.start as usize..span.end as usize] {
            "" => "the end of the line".into(),
            text => format!("`{text}`"),
        };
        Problem::new(span, format!("expected {what}, found {found}"))
    }

    fn eat_if(&mut self, found: bool) -> bool {
        self.next += usize::from(found);
        found
    }

    pub fn eat(&mut self, mark: char) -> bool {
        self.eat_if(self.is(mark))
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.eat_if(matches!(self.peek(), Some(&Token::Word(found)) if found == word))
    }

    pub fn expect(&mut self, mark: char) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    /// Reads one of `words`.
    pub fn keyword(&mut self, words: &[&str]) -> Parsed<&'s str> {
        let found = match self.peek() {
            Some(&Token::Word(word)) => word,
            _ => "",
        };
        if words.contains(&found) {
            self.advance();
            return Ok(found);
        }
        let choice = if words.len() > 1 { "one of " } else { "" };
        let problem = self.expected(&format!("{choice}`{}`", words.join("`, `")));
        Err(problem.suggest(Sigil::None, found, words.iter().copied()))
    }

    pub fn expect_end(&self) -> Parsed<()> {
        let hint = match self.peek() {
            _ if self.at_end() => return Ok(()),
            Some(Token::Word("at")) => positions::FORM,
            _ => "a line holds one instruction or declaration",
        };
        Err(self.expected("the end of the line").hint(hint))
    }

    pub fn name(&mut self, sigil: Sigil, what: &str) -> Parsed<Name> {
        let text = match (sigil, self.peek()) {
            (Sigil::None, Some(&Token::Word(word))) => word.into(),
            (Sigil::None, Some(Token::Quoted(text)))
            | (Sigil::Variable, Some(Token::Variable(text)))
            | (Sigil::Global, Some(Token::Global(text))) => text.name(self.span())?,
            (_, Some(Token::Word(word))) => {
                let hint = format!("did you mean `{}{word}`?", sigil.text());
                return Err(self.expected(what).hint(hint));
            }
            _ => return Err(self.expected(what)),
        };
        Ok(Name { text, span: self.advance(), caller: None })
    }

    pub fn type_name(&mut self) -> Parsed<TypeName> {
        let Name { text: base, span, .. } = self.name(Sigil::None, "a type")?;
        let mut dimensions = 0;
        while self.is('[') && self.second_is(']') {
            self.next += 2;
            dimensions += 1;
        }
        Ok(TypeName { base, dimensions, span: span.to(self.previous_span()) })
    }

    /// `: T`, if it is there.
    pub fn annotation(&mut self) -> Parsed<Option<TypeName>> {
        self.eat(':').then(|| self.type_name()).transpose()
    }

    pub fn binding(&mut self, sigil: Sigil, what: &str) -> Parsed<Binding> {
        let name = self.name(sigil, what)?;
        let ty = self.annotation()?.ok_or_else(|| self.expected("`:` and a type"))?;
        Ok(Binding { name, ty })
    }

    pub fn parameters(&mut self) -> Parsed<Vec<Binding>> {
        self.parenthesised(|cursor| cursor.binding(Sigil::Variable, "a parameter"))
    }

    pub fn operand(&mut self) -> Parsed<Operand> {
        let expected = || self.expected("a variable or a literal");
        let term = match self.peek() {
            Some(Token::Variable(name)) => Term::Variable(name.name(self.span())?),
            Some(&Token::Integer(integer)) => Term::Integer(integer),
            Some(&Token::Float { single, double }) => Term::Float { single, double },
            Some(Token::Quoted(text)) => Term::String(text.bytes()),
            Some(Token::Word(word)) => literal_word(word)
                .ok_or_else(|| expected().hint(format!("a variable is written `%{word}`")))?,
            Some(Token::Global(_)) => {
                return Err(expected().hint("`load` reads a static; a function is not a value"));
            }
            _ => return Err(expected()),
        };
        Ok(Operand { term, span: self.advance() })
    }

    /// Reads one item or more, with commas between.
    pub fn list<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(',') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn parenthesised<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect('(')?;
        let items = if self.is(')') { Vec::new() } else { self.list(item)? };
        if self.eat(')') { Ok(items) } else { Err(self.expected("`,` or `)`")) }
    }
}

pub fn literal_word(word: &str) -> Option<Term> {
    Some(match word {
        "true" => Term::Bool(true),
        "false" => Term::Bool(false),
        "null" => Term::Null,
        "inf" => f64::INFINITY.into(),
        "nan" => f64::NAN.into(),
        _ => return None,
    })
}
