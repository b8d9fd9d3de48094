//! Reads s-expressions.

use anyhow::{Result, bail};

#[derive(Clone, Debug)]
pub struct Expr {
    pub form: Form,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub enum Form {
    Number(i64),
    Symbol(String),
    List(Vec<Expr>),
}

/// The compiler recurses on expressions.
const MAX_DEPTH: usize = 200;

fn without_comment(line: &str) -> &str {
    line.split(';').next().unwrap_or_default()
}

/// How many more lists a line opens than it closes.
pub fn depth_gained(line: &str) -> i64 {
    without_comment(line).chars().map(|c| i64::from(c == '(') - i64::from(c == ')')).sum()
}

pub fn read(source: &str, first_line: u32) -> Result<Vec<Expr>> {
    // The lists that enclose the one being read, each with the line of its inner `(`.
    let mut enclosing = Vec::new();
    let mut items = Vec::new();
    for (text, line) in source.lines().zip(first_line..) {
        let code = without_comment(text);
        for token in code.replace('(', " ( ").replace(')', " ) ").split_whitespace() {
            match token {
                "(" if enclosing.len() == MAX_DEPTH => bail!("line {line}: nested too deeply"),
                "(" => enclosing.push((std::mem::take(&mut items), line)),
                ")" => {
                    let Some((outer, line)) = enclosing.pop() else {
                        bail!("line {line}: `)` closes nothing");
                    };
                    let form = Form::List(std::mem::replace(&mut items, outer));
                    items.push(Expr { form, line });
                }
                _ => {
                    let form =
                        token.parse().map_or_else(|_| Form::Symbol(token.into()), Form::Number);
                    items.push(Expr { form, line });
                }
            }
        }
    }
    match enclosing.pop() {
        Some((_, line)) => bail!("line {line}: `(` is never closed"),
        None => Ok(items),
    }
}

impl Expr {
    pub fn symbol(&self) -> Result<&str> {
        match &self.form {
            Form::Symbol(name) => Ok(name),
            _ => bail!("line {}: expected a name", self.line),
        }
    }

    pub fn list(&self) -> Result<&[Expr]> {
        match &self.form {
            Form::List(items) => Ok(items),
            _ => bail!("line {}: expected a list", self.line),
        }
    }

    pub fn mentions(&self, name: &str) -> bool {
        match &self.form {
            Form::Number(_) => false,
            Form::Symbol(symbol) => symbol == name,
            Form::List(items) => items.iter().any(|item| item.mentions(name)),
        }
    }
}
