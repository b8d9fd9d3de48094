//! Parses a file, a line at a time. A line with an error is dropped, and the next one is read.

use super::cursor::{Cursor, Parsed};
use super::instructions;
use super::lexer::Token;
use crate::front::syntax::{
    Block, Class, Extern, Function, Method, Module, Name, Problem, Problems, Prototype, Span,
    Static,
};
use crate::ir::words::Sigil;
use crate::ir::{Access, ClassKind, Hint};

/// Keeps every line number and offset within a `Span`.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

const DECLARATIONS: &[&str] =
    &["func", "class", "interface", "static", "extern", "export", "open", "inline", "cold"];

pub fn parse(source: &str) -> Result<Module, Problems> {
    let mut parser = Parser::default();
    let start = Span { line: 1, ..Span::default() };
    if source.len() > MAX_SOURCE_BYTES {
        let message =
            format!("the text is longer than the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
        parser.problems.add(Problem::new(start, message));
    } else if source.bytes().take(2).any(|byte| byte == 0) {
        // ASCII in a wider encoding is valid UTF-8, and each of its lines would be an error.
        let problem = Problem::new(start, "this looks like UTF-16 or binary data");
        parser.problems.add(problem.hint("save the file as UTF-8"));
    } else {
        parser.lines(source);
    }
    parser.problems.checkpoint()?;
    Ok(parser.module)
}

#[derive(Default)]
struct Parser {
    module: Module,
    open: Option<OpenDeclaration>,
    problems: Problems,
}

/// A declaration whose `}` is still to come.
enum OpenDeclaration {
    Class(Class),
    Function(Function),
    /// Its first line had an error, so what its lines should be is unknown.
    Skipped,
}

impl Parser {
    fn lines(&mut self, source: &str) {
        let cursor = &mut Cursor::default();
        for (text, line) in source.lines().zip(1..) {
            if let Err(problem) = cursor.start(text, line) {
                self.recover(problem, text.trim_end().ends_with('}'));
            } else if let Err(problem) = self.line(cursor) {
                self.recover(cursor.explain(problem), cursor.ends_with('}'));
            }
            if self.problems.is_full() {
                return;
            }
        }
        self.abandon_body();
    }

    fn line(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        if starts_declaration(cursor) {
            self.abandon_body();
        }
        while cursor.peek().is_some() {
            match &mut self.open {
                None => self.declaration(cursor)?,
                Some(_) if cursor.eat('}') => self.close_body(),
                Some(OpenDeclaration::Class(class)) => member(cursor, class)?,
                Some(OpenDeclaration::Function(function)) => body_line(cursor, function)?,
                Some(OpenDeclaration::Skipped) => _ = cursor.advance(),
            }
            cursor.allow_position()?;
        }
        Ok(())
    }

    /// Guesses where a faulty line leaves us, so that one mistake gives one message.
    fn recover(&mut self, problem: Problem, ends_in_brace: bool) {
        self.problems.add(problem);
        if ends_in_brace {
            self.open = None;
        } else if self.open.is_none() {
            self.open = Some(OpenDeclaration::Skipped);
        }
    }

    fn close_body(&mut self) {
        match self.open.take() {
            Some(OpenDeclaration::Class(class)) => self.module.classes.push(class),
            Some(OpenDeclaration::Function(function)) => self.module.functions.push(function),
            Some(OpenDeclaration::Skipped) | None => {}
        }
    }

    fn abandon_body(&mut self) {
        let (sigil, name) = match self.open.take() {
            Some(OpenDeclaration::Class(class)) => ("", class.name),
            Some(OpenDeclaration::Function(function)) => ("@", function.name),
            Some(OpenDeclaration::Skipped) | None => return,
        };
        let message = format!("expected a `}}` to close `{sigil}{}`", name.text);
        let hint = "add it before the next declaration or the end of the file";
        self.problems.add(Problem::new(name.span, message).hint(hint));
    }

    fn declaration(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        match cursor.keyword(DECLARATIONS)? {
            word @ ("class" | "interface") => {
                self.open = Some(class(cursor, word, Access::Private)?)
            }
            "open" => self.open = Some(marked_class(cursor, Access::Open)?),
            "export" if cursor.eat_word("open") => {
                self.open = Some(marked_class(cursor, Access::Open)?);
            }
            "export" if matches!(cursor.peek(), Some(Token::Word("class" | "interface"))) => {
                self.open = Some(marked_class(cursor, Access::Exported)?);
            }
            "static" => self.module.statics.push(static_field(cursor, false)?),
            "export" if cursor.eat_word("static") => {
                self.module.statics.push(static_field(cursor, true)?);
            }
            "extern" => {
                let is_leaf = cursor.eat_word("leaf");
                cursor.keyword(&["func"])?;
                let name = cursor.name(Sigil::Global, "the function's name")?;
                self.module.externs.push(Extern { prototype: prototype(cursor, name)?, is_leaf });
                cursor.expect_end()?;
            }
            first => self.open = Some(function(cursor, first)?),
        }
        Ok(())
    }
}

/// A field or a label may be called `class` too.
fn starts_declaration(cursor: &Cursor) -> bool {
    matches!(cursor.peek(), Some(Token::Word(word)) if DECLARATIONS.contains(word))
        && !starts_label(cursor)
}

fn starts_label(cursor: &Cursor) -> bool {
    matches!(cursor.peek(), Some(Token::Word(_) | Token::Quoted(_)))
        && (cursor.second_is(':') || cursor.second_is('('))
}

fn marked_class(cursor: &mut Cursor, access: Access) -> Parsed<OpenDeclaration> {
    let word = cursor.keyword(&["class", "interface"])?;
    class(cursor, word, access)
}

fn class(cursor: &mut Cursor, word: &str, access: Access) -> Parsed<OpenDeclaration> {
    let kind = if word == "class" { ClassKind::Class } else { ClassKind::Interface };
    let name = cursor.name(Sigil::None, "a name")?;
    let (parent, before_interfaces) = match kind {
        ClassKind::Class => {
            let parent = cursor.eat_word("extends").then(|| cursor.name(Sigil::None, "a class"));
            (parent.transpose()?, "implements")
        }
        ClassKind::Interface => (None, "extends"),
    };
    let mut interfaces = Vec::new();
    if cursor.eat_word(before_interfaces) {
        interfaces = cursor.list(|cursor| cursor.name(Sigil::None, "an interface"))?;
    }
    let admits_arrays = kind == ClassKind::Interface && cursor.eat_word("admits");
    if admits_arrays {
        cursor.keyword(&["arrays"])?;
    }
    let hint =
        "the forms are `class C extends B implements I, J {` and `interface I extends J, K {`";
    open_brace(cursor, hint)?;
    Ok(OpenDeclaration::Class(Class {
        access,
        admits_arrays,
        parent,
        interfaces,
        ..Class::new(name, kind)
    }))
}

fn static_field(cursor: &mut Cursor, exported: bool) -> Parsed<Static> {
    let binding = cursor.binding(Sigil::Global, "the static's name")?;
    cursor.expect_end().map(|()| Static { binding, exported })
}

fn open_brace(cursor: &mut Cursor, hint: &str) -> Parsed<()> {
    cursor.allow_position()?;
    cursor.expect('{').map_err(|problem| problem.hint(hint))
}

fn member(cursor: &mut Cursor, class: &mut Class) -> Parsed<()> {
    if !cursor.second_is(':') && cursor.eat_word("method") {
        let name = cursor.name(Sigil::None, "the method's name")?;
        class.methods.push(if cursor.eat('=') {
            Method::Concrete { name, function: cursor.name(Sigil::Global, "a function")? }
        } else if cursor.is('(') {
            Method::Abstract(prototype(cursor, name)?)
        } else {
            return Err(cursor.expected("`=` and a function, or `(` and parameter types"));
        });
    } else {
        let hint =
            "a member is `name: Type`, `method name = @function` or `method name(Type): Type`";
        let field = cursor.binding(Sigil::None, "a field, a method or `}`");
        class.fields.push(field.map_err(|problem| problem.hint(hint))?);
    }
    cursor.expect_end()
}

fn prototype(cursor: &mut Cursor, name: Name) -> Parsed<Prototype> {
    let params = cursor.parenthesised(Cursor::type_name)?;
    Ok(Prototype { name, params, result: cursor.annotation()? })
}

/// Reads on from `word` to `func`. Gives whether the function is exported, and its hint.
fn marks<'s>(cursor: &mut Cursor<'s>, mut word: &'s str) -> Parsed<(bool, Option<Hint>)> {
    let (mut exported, mut hint) = (false, None);
    while word != "func" {
        match word {
            "inline" => hint = Some(Hint::Inline),
            "cold" => hint = Some(Hint::Cold),
            _ => exported = true,
        }
        if let (Some(Hint::Inline), Some(Token::Word("cold")))
        | (Some(Hint::Cold), Some(Token::Word("inline"))) = (hint, cursor.peek())
        {
            let message = "a function cannot be both `inline` and `cold`";
            return Err(Problem::new(cursor.span(), message).hint("remove one of the two"));
        }
        word = cursor.keyword(match (exported, hint) {
            (true, Some(_)) => &["func"],
            (true, None) => &["func", "inline", "cold"],
            (false, _) => &["func", "export"],
        })?;
    }
    Ok((exported, hint))
}

fn function<'s>(cursor: &mut Cursor<'s>, first_word: &'s str) -> Parsed<OpenDeclaration> {
    let (exported, hint) = marks(cursor, first_word)?;
    let name = cursor.name(Sigil::Global, "the function's name")?;
    let params = cursor.parameters()?;
    let result = cursor.annotation()?;
    let form = "a function starts like `func @name(%a: i64): i64 {`, on one line";
    let position = cursor.position();
    open_brace(cursor, form)?;
    let (blocks, packed) = Default::default();
    Ok(OpenDeclaration::Function(Function {
        name,
        exported,
        hint,
        params,
        result,
        position,
        blocks,
        packed,
    }))
}

fn body_line(cursor: &mut Cursor, function: &mut Function) -> Parsed<()> {
    if starts_label(cursor) {
        let label = Some(cursor.name(Sigil::None, "a label")?);
        let params = if cursor.is('(') { cursor.parameters()? } else { Vec::new() };
        function.blocks.push(Block { label, params, statements: Vec::new() });
        return cursor.expect(':');
    }
    let statement = instructions::statement(cursor)?;
    match function.blocks.last_mut() {
        Some(block) => block.statements.push(statement),
        None => function.blocks.push(Block { statements: vec![statement], ..Block::default() }),
    }
    cursor.expect_end()
}
