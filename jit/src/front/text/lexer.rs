//! Cuts one line into tokens.
//!
//! The first character decides what a token is. Tokens only borrow from the line, so that making and
//! dropping one costs next to nothing.

use std::borrow::Cow;
use std::str::Chars;

use smol_str::SmolStr;

use crate::front::syntax::{Problem, Span};
use crate::ir::words::Sigil;

#[derive(Clone, Copy, Debug)]
pub enum Token<'s> {
    Word(&'s str),
    Variable(Text<'s>),
    Global(Text<'s>),
    /// A string or a name.
    Quoted(Text<'s>),
    Integer(i128),
    Float {
        single: f32,
        double: f64,
    },
    Mark(char),
}

impl Token<'_> {
    pub fn is(&self, mark: char) -> bool {
        matches!(self, &Self::Mark(own) if own == mark)
    }
}

/// A name or a string as it is written, without its sigil or quotes. Its escapes are well formed.
#[derive(Clone, Copy, Debug)]
pub struct Text<'s> {
    written: &'s str,
    has_escapes: bool,
}

impl<'s> Text<'s> {
    pub fn bytes(self) -> Box<[u8]> {
        if !self.has_escapes {
            return self.written.as_bytes().into();
        }
        let (mut bytes, mut rest) = (Vec::new(), self.written.chars());
        while let Some(c) = rest.next() {
            match c {
                '\\' => bytes.extend(escape(&mut rest)),
                _ => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
            }
        }
        bytes.into()
    }

    /// `span` is the token's.
    pub fn utf8(self, span: Span) -> Result<Cow<'s, str>, Problem> {
        if !self.has_escapes {
            return Ok(self.written.into());
        }
        let text = String::from_utf8(self.bytes().into());
        text.map(Cow::from).map_err(|_| Malformed::NameEncoding.problem("", span))
    }

    pub fn name(self, span: Span) -> Result<SmolStr, Problem> {
        Ok(SmolStr::new(self.utf8(span)?))
    }
}

enum Malformed {
    Character,
    Name(Sigil),
    NameEncoding,
    Unclosed,
    Escape,
    Number,
    Range,
    CharacterLiteral,
}

/// Adds the tokens of `text` to `tokens`.
pub fn read<'s>(
    text: &'s str,
    line: u32,
    tokens: &mut Vec<(Token<'s>, Span)>,
) -> Result<(), Problem> {
    // Otherwise a file with such line ends that starts with a comment would be an empty module.
    let text = text.trim_end_matches('\r');
    if text.as_bytes().contains(&b'\r') {
        let start = text.bytes().take_while(|&byte| byte != b'\r').count() as u32;
        return Err(Problem::new(
            Span { line, start, end: start + 1 },
            "a carriage return in the middle of a line",
        )
        .hint("save the file with LF or CRLF line ends"));
    }
    let mut lexer = Lexer { line: text, start: 0, end: 0 };
    while let Some(first) = lexer.start_token() {
        let token = lexer.token(first);
        let span = Span { line, start: lexer.start as u32, end: lexer.end as u32 };
        tokens.push((token.map_err(|error| error.problem(lexer.so_far(), span))?, span));
    }
    Ok(())
}

impl Malformed {
    fn problem(self, text: &str, span: Span) -> Problem {
        let problem = |message: &str, hint: &str| Problem::new(span, message).hint(hint);
        match self {
            Self::Character => {
                let hint = match text {
                    "\0" => "the file must be UTF-8, and this looks like UTF-16 or binary data",
                    ";" | "#" | "/" => "a line holds one instruction, and `//` starts a comment",
                    "“" | "”" | "‘" | "’" => "quotes must be straight ones",
                    _ => "put a name in double quotes if it holds more than letters and digits",
                };
                problem(&format!("unexpected character `{}`", text.escape_debug()), hint)
            }
            Self::Name(sigil) => problem(
                &format!("expected a name after `{}`", sigil.text()),
                "a name is letters, digits, `_` and `$`, or any text in double quotes",
            ),
            Self::NameEncoding => problem("a name must be UTF-8", "check its `\\x` escapes"),
            Self::Unclosed => problem(
                "unterminated string: expected a closing `\"`",
                "a string ends on the line where it starts; write a line break as `\\n`",
            ),
            Self::Escape => problem(
                "unknown escape",
                r#"the escapes are \n \r \t \\ \" \' and \x with two hexadecimal digits"#,
            ),
            Self::Number => problem(
                &format!("expected a number, found `{text}`"),
                "numbers look like 42, -7, 0xff, 1_000, 1.5 or 2e9",
            ),
            Self::Range => problem(
                &format!("`{text}` does not fit any type"),
                "the widest types are i64 and f64",
            ),
            Self::CharacterLiteral => problem(
                "expected one character between single quotes",
                "a string takes double quotes",
            ),
        }
    }
}

struct Lexer<'s> {
    line: &'s str,
    /// The part of the token that has been read.
    start: usize,
    end: usize,
}

impl<'s> Lexer<'s> {
    fn so_far(&self) -> &'s str {
        &self.line[self.start..self.end]
    }

    fn peek(&self) -> Option<char> {
        match *self.line.as_bytes().get(self.end)? {
            ascii @ ..0x80 => Some(ascii.into()),
            _ => self.line[self.end..].chars().next(),
        }
    }

    fn eat_if(&mut self, accept: impl Fn(char) -> bool) -> Option<char> {
        self.peek().filter(|&c| accept(c)).inspect(|c| self.end += c.len_utf8())
    }

    fn eat_while(&mut self, accept: impl Fn(char) -> bool) {
        loop {
            let rest = self.line.as_bytes()[self.end..].iter();
            self.end += rest.take_while(|&&byte| byte.is_ascii() && accept(byte.into())).count();
            if self.eat_if(|c| !c.is_ascii() && accept(c)).is_none() {
                return;
            }
        }
    }

    /// Runs `read` on the rest of the line, and makes what it consumed part of the token.
    fn scan<T>(&mut self, read: impl FnOnce(&mut Chars) -> T) -> T {
        let mut rest = self.line[self.end..].chars();
        let result = read(&mut rest);
        self.end = self.line.len() - rest.as_str().len();
        result
    }

    /// Reads the first character of the next token, if the line has one.
    fn start_token(&mut self) -> Option<char> {
        loop {
            self.start = self.end;
            match self.eat_if(|_| true)? {
                '/' if self.peek() == Some('/') => return None,
                // Copying from a page or joining files leaves these.
                '\u{200b}' | '\u{feff}' => {}
                c if c.is_whitespace() => {}
                c => return Some(c),
            }
        }
    }

    fn token(&mut self, first: char) -> Result<Token<'s>, Malformed> {
        match first {
            '(' | ')' | '{' | '}' | '[' | ']' | ',' | '.' | ':' | '=' => Ok(Token::Mark(first)),
            '%' => self.name_after(Sigil::Variable).map(Token::Variable),
            '@' => self.name_after(Sigil::Global).map(Token::Global),
            '"' => self.quoted().map(Token::Quoted),
            '\'' => self.scan(character),
            '-' | '0'..='9' => self.number(),
            _ if Sigil::None.allows(first) => {
                self.eat_while(|c| Sigil::None.allows(c));
                Ok(Token::Word(self.so_far()))
            }
            _ => Err(Malformed::Character),
        }
    }

    fn name_after(&mut self, sigil: Sigil) -> Result<Text<'s>, Malformed> {
        if self.eat_if(|c| c == '"').is_some() {
            return self.quoted();
        }
        self.eat_while(|c| sigil.allows(c));
        match &self.line[self.start + 1..self.end] {
            "" => Err(Malformed::Name(sigil)),
            written => Ok(Text { written, has_escapes: false }),
        }
    }

    fn quoted(&mut self) -> Result<Text<'s>, Malformed> {
        let (start, mut has_escapes) = (self.end, false);
        loop {
            self.eat_while(|c| c != '"' && c != '\\');
            if self.eat_if(|_| true).ok_or(Malformed::Unclosed)? == '"' {
                return Ok(Text { written: &self.line[start..self.end - 1], has_escapes });
            }
            self.scan(escape)?;
            has_escapes = true;
        }
    }

    fn number(&mut self) -> Result<Token<'s>, Malformed> {
        let part_of_number = |c| c == '.' || Sigil::None.allows(c);
        self.eat_while(part_of_number);
        if let Ok(plain) = self.so_far().parse::<i64>() {
            return Ok(Token::Integer(plain.into()));
        }
        if self.so_far().ends_with(['e', 'E']) && self.eat_if(|c| c == '+' || c == '-').is_some() {
            self.eat_while(part_of_number);
        }
        number(self.so_far())
    }
}

fn character(rest: &mut Chars) -> Result<Token<'static>, Malformed> {
    let code = match rest.next() {
        Some('\\') => u32::from(escape(rest)?),
        Some('\'') | None => return Err(Malformed::CharacterLiteral),
        Some(c) => u32::from(c),
    };
    match rest.next() {
        Some('\'') => Ok(Token::Integer(code.into())),
        _ => Err(Malformed::CharacterLiteral),
    }
}

fn escape(rest: &mut Chars) -> Result<u8, Malformed> {
    match rest.next().ok_or(Malformed::Unclosed)? {
        'n' => Ok(b'\n'),
        'r' => Ok(b'\r'),
        't' => Ok(b'\t'),
        c @ ('\\' | '"' | '\'') => Ok(c as u8),
        'x' => {
            let mut digit = || rest.next().and_then(|c| c.to_digit(16)).ok_or(Malformed::Escape);
            Ok((digit()? * 16 + digit()?) as u8)
        }
        _ => Err(Malformed::Escape),
    }
}

fn number(text: &str) -> Result<Token<'static>, Malformed> {
    let (sign, magnitude) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    if magnitude == "inf" {
        return Ok(Token::Float { single: f32::NEG_INFINITY, double: f64::NEG_INFINITY });
    }
    if !magnitude.starts_with(|c: char| c.is_ascii_digit()) {
        return Err(Malformed::Number);
    }
    let magnitude = magnitude.replace('_', "");
    let hexadecimal = magnitude.strip_prefix("0x").or(magnitude.strip_prefix("0X"));
    let (digits, radix) = hexadecimal.map_or((&*magnitude, 10), |digits| (digits, 16));
    if !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)) {
        let integer = i128::from_str_radix(digits, radix).map_err(|_| Malformed::Range)?;
        return Ok(Token::Integer(sign * integer));
    }
    let text = text.replace('_', "");
    match (text.parse::<f32>(), text.parse::<f64>()) {
        (_, Ok(double)) if double.is_infinite() => Err(Malformed::Range),
        (Ok(single), Ok(double)) => Ok(Token::Float { single, double }),
        _ => Err(Malformed::Number),
    }
}
