//! Cuts one line into tokens.
//!
//! Patterns match how a token starts, and callbacks read the rest: they can say what is wrong with
//! it, and a long token needs no stack.

use std::borrow::Cow;
use std::str::Chars;

use logos::Logos;
use smol_str::SmolStr;

use crate::syntax::words::Sigil;
use crate::syntax::{Problem, Span, Term};

#[derive(Logos, Clone, Debug, PartialEq)]
#[logos(error = Malformed)]
#[logos(skip r"[ \t]+")]
// What copying from a page or joining files leaves: no-break and zero-width spaces, and the like.
#[logos(skip(r"[\s\u{200b}\u{feff}&&[^ \t]]", priority = 3))]
#[logos(skip("//", |lexer| lexer.bump(lexer.remainder().len())))]
pub enum Token<'s> {
    #[regex(r"[A-Za-z_$]|[^\x00-\x7f]", word)]
    Word(&'s str),
    #[token("%", |lexer| name_after(lexer, Sigil::Variable))]
    Variable(SmolStr),
    #[token("@", |lexer| name_after(lexer, Sigil::Global))]
    Global(SmolStr),
    /// A string or a name.
    #[token("\"", quoted)]
    Quoted(Cow<'s, [u8]>),
    #[regex("[-0-9]", number)]
    #[token("'", character)]
    Number(Term),
    #[regex(r"[(){}\[\],.:=]", |lexer| lexer.slice().chars().next())]
    Mark(char),
}

impl Token<'_> {
    pub fn is(&self, mark: char) -> bool {
        matches!(self, &Self::Mark(own) if own == mark)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Malformed {
    #[default]
    Character,
    Name(Sigil),
    NameEncoding,
    Unclosed,
    Escape,
    Number,
    Range,
    CharacterLiteral,
}

type Lexer<'s> = logos::Lexer<'s, Token<'s>>;

/// Adds the tokens of `text` to `tokens`.
pub fn read<'s>(
    text: &'s str,
    line: u32,
    tokens: &mut Vec<(Token<'s>, Span)>,
) -> Result<(), Problem> {
    // Otherwise a file with such line ends that starts with a comment would be an empty module.
    let text = text.trim_end_matches('\r');
    if let Some(start) = text.find('\r').map(|offset| offset as u32) {
        return Err(Problem::new(
            Span { line, start, end: start + 1 },
            "a carriage return in the middle of a line",
        )
        .hint("save the file with LF or CRLF line ends"));
    }
    for (token, range) in Token::lexer(text).spanned() {
        let span = Span { line, start: range.start as u32, end: range.end as u32 };
        tokens.push((token.map_err(|error| error.problem(&text[range], span))?, span));
    }
    Ok(())
}

impl Malformed {
    pub fn problem(self, text: &str, span: Span) -> Problem {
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

fn bump_while(lexer: &mut Lexer, accept: impl Fn(char) -> bool) {
    let rest = lexer.remainder();
    let ascii = rest.bytes().take_while(|&byte| byte.is_ascii() && accept(byte.into())).count();
    let other = match rest.as_bytes().get(ascii) {
        Some(0x80..) => rest[ascii..].find(|c| !accept(c)).unwrap_or(rest.len() - ascii),
        _ => 0,
    };
    lexer.bump(ascii + other);
}

fn bump_if(lexer: &mut Lexer, marks: &[u8]) -> bool {
    let found = lexer.remainder().bytes().next().is_some_and(|next| marks.contains(&next));
    if found {
        lexer.bump(1);
    }
    found
}

fn word<'s>(lexer: &mut Lexer<'s>) -> Result<&'s str, Malformed> {
    if !lexer.slice().starts_with(|c| Sigil::None.allows(c)) {
        return Err(Malformed::Character);
    }
    bump_while(lexer, |c| Sigil::None.allows(c));
    Ok(lexer.slice())
}

fn name_after(lexer: &mut Lexer, sigil: Sigil) -> Result<SmolStr, Malformed> {
    if bump_if(lexer, b"\"") {
        return str::from_utf8(&quoted(lexer)?)
            .map(SmolStr::new)
            .map_err(|_| Malformed::NameEncoding);
    }
    bump_while(lexer, |c| sigil.allows(c));
    match &lexer.slice()[1..] {
        "" => Err(Malformed::Name(sigil)),
        name => Ok(name.into()),
    }
}

/// Runs `read` on the rest of the line, and makes what it consumed part of the token.
fn scan<T>(lexer: &mut Lexer, read: impl FnOnce(&mut Chars) -> T) -> T {
    let mut rest = lexer.remainder().chars();
    let result = read(&mut rest);
    lexer.bump(lexer.remainder().len() - rest.as_str().len());
    result
}

fn quoted<'s>(lexer: &mut Lexer<'s>) -> Result<Cow<'s, [u8]>, Malformed> {
    let rest = lexer.remainder().as_bytes();
    let special = rest.iter().position(|byte| matches!(byte, b'"' | b'\\'));
    if let Some(end) = special.filter(|&at| rest[at] == b'"') {
        lexer.bump(end + 1);
        return Ok(rest[..end].into());
    }
    scan(lexer, |rest| {
        let mut bytes = Vec::new();
        loop {
            match rest.next().ok_or(Malformed::Unclosed)? {
                '"' => return Ok(bytes.into()),
                '\\' => bytes.push(escape(rest)?),
                c => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
            }
        }
    })
}

fn character(lexer: &mut Lexer) -> Result<Term, Malformed> {
    scan(lexer, |rest| {
        let code = match rest.next() {
            Some('\\') => u32::from(escape(rest)?),
            Some('\'') | None => return Err(Malformed::CharacterLiteral),
            Some(c) => u32::from(c),
        };
        match rest.next() {
            Some('\'') => Ok(Term::Integer(code.into())),
            _ => Err(Malformed::CharacterLiteral),
        }
    })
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

fn number(lexer: &mut Lexer) -> Result<Term, Malformed> {
    let part_of_number = |c| c == '.' || Sigil::None.allows(c);
    bump_while(lexer, part_of_number);
    if lexer.slice().ends_with(['e', 'E']) && bump_if(lexer, b"+-") {
        bump_while(lexer, part_of_number);
    }
    let text = lexer.slice();
    if let Ok(plain) = text.parse::<i64>() {
        return Ok(Term::Integer(plain.into()));
    }
    let (sign, magnitude) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    if magnitude == "inf" {
        return Ok(f64::NEG_INFINITY.into());
    }
    if !magnitude.starts_with(|c: char| c.is_ascii_digit()) {
        return Err(Malformed::Number);
    }
    let magnitude = magnitude.replace('_', "");
    let hexadecimal = magnitude.strip_prefix("0x").or(magnitude.strip_prefix("0X"));
    let (digits, radix) = hexadecimal.map_or((&*magnitude, 10), |digits| (digits, 16));
    if !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)) {
        let integer = i128::from_str_radix(digits, radix).map_err(|_| Malformed::Range)?;
        return Ok(Term::Integer(sign * integer));
    }
    let text = text.replace('_', "");
    match (text.parse::<f32>(), text.parse::<f64>()) {
        (_, Ok(double)) if double.is_infinite() => Err(Malformed::Range),
        (Ok(single), Ok(double)) => Ok(Term::Float { single, double }),
        _ => Err(Malformed::Number),
    }
}
