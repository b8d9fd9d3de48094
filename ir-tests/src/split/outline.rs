//! Finds the declarations in valid IR text, and the names that each one has in it.

use std::collections::BTreeSet;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeclarationKind {
    Class,
    Static,
    Extern,
    Function,
}

pub struct Declaration<'s> {
    pub kind: DeclarationKind,
    pub bytes: Range<usize>,
    /// The name as it is written, with any sigil and quotes.
    pub written_name: &'s str,
    /// Its tokens before any `{`.
    pub head: Vec<&'s str>,
    /// Every token as a [`name`]. So a label or a string may pass for one.
    pub mentions: BTreeSet<String>,
    /// The names of a class's fields and methods.
    pub members: Vec<String>,
}

/// A token's name keeps its sigil, and loses its quotes.
pub fn name(token: &str) -> String {
    token.replace('"', "")
}

impl Declaration<'_> {
    pub fn name(&self) -> String {
        name(self.written_name)
    }

    /// Whether the first line has that word or name, apart from the declaration's own name.
    pub fn head_has(&self, wanted: &str) -> bool {
        self.head.iter().any(|&token| token != self.written_name && name(token) == wanted)
    }

    /// The types of a function's parameters, and its result with the colon, or nothing.
    pub fn signature(&self) -> (Vec<String>, String) {
        let at =
            |mark| self.head.iter().position(|&token| token == mark).expect("it is a function");
        let params = self.head[at("(") + 1..at(")")].split(|&token| token == ",");
        let params = params.filter(|tokens| !tokens.is_empty()).map(|tokens| tokens[2..].concat());
        let result = self.head[at(")") + 1..].iter().copied();
        let is_in_type =
            |&(index, token): &(usize, &str)| index == 1 || [":", "[", "]"].contains(&token);
        (params.collect(), result.enumerate().take_while(is_in_type).map(|it| it.1).collect())
    }
}

pub fn declarations(source: &str) -> Vec<Declaration<'_>> {
    let (mut all, mut open, mut depth) = (Vec::new(), Vec::<Range<usize>>::new(), 0);
    for token in tokens(source).chain(std::iter::once(source.len()..source.len())) {
        let text = &source[token.clone()];
        let ends_line = matches!(text, "\n" | "");
        depth += i32::from(text == "{") - i32::from(text == "}");
        open.extend((!ends_line).then_some(token));
        if depth == 0 && (ends_line || text == "}") && !open.is_empty() {
            all.extend(declaration(source, &std::mem::take(&mut open)));
        }
    }
    all
}

/// `None` for a position after a closing brace.
fn declaration<'s>(source: &'s str, spans: &[Range<usize>]) -> Option<Declaration<'s>> {
    let tokens: Vec<_> = spans.iter().map(|span| &source[span.clone()]).collect();
    let head: Vec<_> = tokens.iter().copied().take_while(|&token| token != "{").collect();
    let keyword =
        head.iter().position(|it| ["class", "interface", "static", "func"].contains(it))?;
    let kind = match head[keyword] {
        "static" => DeclarationKind::Static,
        "func" if head[0] == "extern" => DeclarationKind::Extern,
        "func" => DeclarationKind::Function,
        _ => DeclarationKind::Class,
    };
    let members = tokens[head.len()..].windows(2).filter_map(|pair| match *pair {
        [member, ":"] | ["method", member] if kind == DeclarationKind::Class => Some(name(member)),
        _ => None,
    });
    Some(Declaration {
        kind,
        bytes: spans[0].start..spans[spans.len() - 1].end,
        written_name: head[keyword + 1],
        mentions: tokens.iter().copied().map(name).collect(),
        members: members.collect(),
        head,
    })
}

/// Line breaks are tokens, and comments are not.
fn tokens(source: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = &source[start..];
            let first = rest.chars().next()?;
            let is_comment = rest.starts_with("//");
            let length =
                if is_comment { rest.find('\n').unwrap_or(rest.len()) } else { token_length(rest) };
            start += length;
            if !is_comment && (first == '\n' || !first.is_whitespace()) {
                return Some(start - length..start);
            }
        }
    })
}

fn token_length(text: &str) -> usize {
    let sigil = usize::from(text.starts_with(['@', '%']));
    if let Some(quoted) = text[sigil..].strip_prefix('"') {
        return sigil + 2 + closing_quote(quoted);
    }
    let is_part = |c: char| {
        !c.is_ascii()
            || c.is_alphanumeric()
            || "_$".contains(c)
            || c == '.' && text.starts_with('@')
    };
    let word = text[sigil..].find(|c| !is_part(c)).unwrap_or(text.len() - sigil);
    (sigil + word).max(1)
}

fn closing_quote(text: &str) -> usize {
    let (bytes, mut index) = (text.as_bytes(), 0);
    while bytes[index] != b'"' {
        index += if bytes[index] == b'\\' { 2 } else { 1 };
    }
    index
}
