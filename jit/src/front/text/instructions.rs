//! Parses one instruction or terminator.

use super::cursor::{Cursor, Parsed, literal_word};
use super::lexer::Token;
use crate::front::syntax::{
    Action, Assignee, Call, Callee, Case, Edge, Exit, Op, Operand, Place, Problem, Span, Statement,
    Term, TypeName,
};
use crate::ir::words::{Sigil, Word};
use crate::ir::{
    BinaryOp, CompareOp, Conversion, Intrinsic, OverflowOp, PrintStyle, Query, Runner, Switch,
    UnaryOp,
};

type Form = fn(&mut Cursor) -> Parsed<Action>;

/// The instructions that have a syntax of their own, with an example for when it is not followed.
const FORMS: &[(&str, Form, &str)] = &[
    ("load", |cursor| load(cursor, false), "%v = load %o.field"),
    ("store", |cursor| store(cursor, false), "store %o.field, %v"),
    ("atomic_load", |cursor| load(cursor, true), "%v = atomic_load %o.field"),
    ("atomic_store", |cursor| store(cursor, true), "atomic_store %o.field, %v"),
    ("cas", cas, "%ok = cas %o.field, %expected, %new"),
    ("new", new, "%a = new i64[%length]"),
    (
        "new_immortal",
        |cursor| Ok(Action::Op(Op::NewImmortal(cursor.type_name()?))),
        "%o = new_immortal Class",
    ),
    ("select", select, "%z = select %condition, %x, %y"),
    ("fma", fma, "%r = fma %x, %y, %z"),
    ("pack", |cursor| Ok(Action::Op(Op::Pack(cursor.operand()?))), "%v = pack %x"),
    ("weak", weak, "%w = weak %key, %value, %queue"),
    ("arraycopy", array_copy, "arraycopy %source, %from, %target, %to, %count"),
    ("is", |cursor| type_test(cursor, Op::Is), "%b = is %o, Class"),
    ("cast", |cursor| type_test(cursor, Op::Cast), "%c = cast %o, Class"),
    (
        "call",
        |cursor| call(cursor).and_then(|call| with_handler(cursor, call)),
        "%r = call @function(%a, %b)",
    ),
    ("spawn", |cursor| spawn(cursor, Runner::Thread), "%t = spawn @function(%a)"),
    ("fiber", |cursor| spawn(cursor, Runner::Fiber), "%f = fiber @function(%a)"),
    ("resume", resume, "%v = resume %fiber, %x"),
    ("suspend", suspend, "%x = suspend %v"),
    ("print", |cursor| print(cursor, PrintStyle::Line), "print \"sum \", %x"),
    ("write", |cursor| print(cursor, PrintStyle::Text), "write \"sum \", %x"),
    ("write_error", |cursor| print(cursor, PrintStyle::Error), "write_error \"no file\""),
    ("wait", wait, "wait %o, %nanoseconds"),
    ("query", query, "%bytes = query heap_used"),
    ("gc", gc, "gc mark 100"),
    ("jump", |cursor| Ok(Action::Exit(Exit::Jump(edge(cursor)?))), "jump label"),
    ("br", branch, "br %condition, yes, no"),
    ("switch", switch, "switch %x, other, 1: one, 2: two"),
    ("ret", ret, "ret %x"),
    ("tailcall", |cursor| Ok(Action::Exit(Exit::TailCall(call(cursor)?))), "tailcall @f(%a)"),
    ("throw", |cursor| Ok(Action::Exit(Exit::Throw(cursor.operand()?))), "throw %o"),
    ("trap", trap, "trap \"why\""),
];

pub fn statement(cursor: &mut Cursor) -> Parsed<Statement> {
    let has_target = matches!(cursor.peek(), Some(Token::Variable(_)));
    let target = has_target.then(|| target(cursor)).transpose()?;
    let start = cursor.span();
    let action = match cursor.peek() {
        Some(&Token::Word(word)) if !has_target || literal_word(word).is_none() => {
            action(cursor, word)?
        }
        Some(_) if has_target => Action::Op(Op::Copy(cursor.operand()?)),
        None => return Err(cursor.expected("an instruction or a value")),
        Some(_) => return Err(cursor.expected("an instruction, a label or `}`")),
    };
    let span = start.to(cursor.previous_span());
    Ok(Statement { span, position: cursor.position(), ..Statement::new(target, action) })
}

fn target(cursor: &mut Cursor) -> Parsed<Assignee> {
    let name = cursor.name(Sigil::Variable, "a variable")?;
    let ty = cursor.annotation()?;
    if cursor.is('.') || cursor.is('[') {
        return Err(cursor.expected("`=`").hint("`store` writes to a field or an element"));
    }
    cursor.expect('=')?;
    Ok(Assignee { name, ty })
}

fn action(cursor: &mut Cursor, word: &str) -> Parsed<Action> {
    let span = cursor.advance();
    if let Some((_, form, example)) = FORMS.iter().find(|form| form.0 == word) {
        return form(cursor).map_err(|problem| match problem.hint {
            Some(_) => problem,
            None => problem.hint(format!("for example, `{example}`")),
        });
    }
    Ok(Action::Op(if let Some(op) = BinaryOp::from_word(word) {
        Op::Binary(op, cursor.operand()?, next_operand(cursor)?)
    } else if let Some(op) = CompareOp::from_word(word) {
        Op::Compare(op, cursor.operand()?, next_operand(cursor)?)
    } else if let Some(op) = OverflowOp::from_word(word) {
        Op::Overflows(op, cursor.operand()?, next_operand(cursor)?)
    } else if let Some(op) = UnaryOp::from_word(word) {
        Op::Unary(op, cursor.operand()?)
    } else if let Some(intrinsic) = Intrinsic::ALL.iter().find(|it| it.word() == word) {
        let mut is_first = true;
        Op::Intrinsic(intrinsic.try_map(|(), _| {
            if std::mem::take(&mut is_first) { cursor.operand() } else { next_operand(cursor) }
        })?)
    } else if let Some(conversion) = Conversion::from_word(word) {
        let value = cursor.operand()?;
        cursor.keyword(&["to"])?;
        Op::Convert(conversion, value, cursor.type_name()?)
    } else {
        return Err(unknown_instruction(word, span));
    }))
}

fn unknown_instruction(word: &str, span: Span) -> Problem {
    let known = (FORMS.iter().map(|form| form.0))
        .chain(BinaryOp::words())
        .chain(CompareOp::words())
        .chain(OverflowOp::words())
        .chain(UnaryOp::words())
        .chain(Intrinsic::ALL.iter().map(Intrinsic::word).filter(|word| !word.contains(' ')))
        .chain(Conversion::words());
    // The usual names from other languages are too far from ours for spelling to find them.
    let problem = Problem::new(span, format!("unknown instruction `{word}`"));
    let meant = match word {
        "return" => "ret",
        "goto" => "jump",
        "branch" | "if" => "br",
        "mod" => "rem",
        "length" => "len",
        _ => {
            let hint = "a label ends in `:`, and a variable starts with `%`";
            return problem.hint(hint).suggest(Sigil::None, word, known);
        }
    };
    problem.hint(format!("did you mean `{meant}`?"))
}

fn next_operand(cursor: &mut Cursor) -> Parsed<Operand> {
    if cursor.eat(',') { cursor.operand() } else { Err(cursor.expected("`,` and another operand")) }
}

fn place(cursor: &mut Cursor) -> Parsed<Place> {
    if let Some(Token::Global(_)) = cursor.peek() {
        return Ok(Place::Static(cursor.name(Sigil::Global, "a static")?));
    }
    let object = cursor.operand()?;
    if cursor.eat('.') {
        Ok(Place::Field(object, cursor.name(Sigil::None, "a field")?))
    } else if cursor.eat('[') {
        let index = cursor.operand()?;
        cursor.expect(']')?;
        Ok(Place::Element { array: object, index })
    } else {
        Err(cursor.expected("`.` and a field, or `[` and an index"))
    }
}

fn load(cursor: &mut Cursor, atomic: bool) -> Parsed<Action> {
    Ok(Action::Op(Op::Load { place: place(cursor)?, atomic }))
}

fn store(cursor: &mut Cursor, atomic: bool) -> Parsed<Action> {
    Ok(Action::Op(Op::Store { place: place(cursor)?, value: next_operand(cursor)?, atomic }))
}

fn cas(cursor: &mut Cursor) -> Parsed<Action> {
    let (place, expected, new) = (place(cursor)?, next_operand(cursor)?, next_operand(cursor)?);
    Ok(Action::Op(Op::Cas { place, expected, new }))
}

fn new(cursor: &mut Cursor) -> Parsed<Action> {
    let ty = cursor.type_name()?;
    let mut length = None;
    if cursor.eat('[') {
        length = Some(cursor.operand()?);
        cursor.expect(']')?;
    }
    if cursor.is('[') {
        let hint = "the one length comes last: `new i64[][8]` is an array of 8 `i64[]`";
        return Err(cursor.expected("the end of the line").hint(hint));
    }
    Ok(Action::Op(Op::New { ty, length }))
}

fn select(cursor: &mut Cursor) -> Parsed<Action> {
    let (condition, yes, no) = (cursor.operand()?, next_operand(cursor)?, next_operand(cursor)?);
    Ok(Action::Op(Op::Select { condition, yes, no }))
}

fn fma(cursor: &mut Cursor) -> Parsed<Action> {
    Ok(Action::Op(Op::Fma([cursor.operand()?, next_operand(cursor)?, next_operand(cursor)?])))
}

/// A value or a queue that is left out is null.
fn weak(cursor: &mut Cursor) -> Parsed<Action> {
    let key = cursor.operand()?;
    let mut next = || if cursor.eat(',') { cursor.operand() } else { Ok(Operand::new(Term::Null)) };
    Ok(Action::Op(Op::Intrinsic(Intrinsic::Weak { key, value: next()?, queue: next()? })))
}

fn array_copy(cursor: &mut Cursor) -> Parsed<Action> {
    let source = cursor.operand()?;
    let mut next = || next_operand(cursor);
    Ok(Action::Op(Op::ArrayCopy(Box::new([source, next()?, next()?, next()?, next()?]))))
}

fn type_test(cursor: &mut Cursor, op: fn(Operand, TypeName) -> Op) -> Parsed<Action> {
    let value = cursor.operand()?;
    cursor.expect(',')?;
    Ok(Action::Op(op(value, cursor.type_name()?)))
}

fn call(cursor: &mut Cursor) -> Parsed<Call> {
    let dispatches = !matches!(cursor.peek(), Some(Token::Global(_))) && cursor.second_is('.');
    let (receiver, name) = if dispatches {
        let receiver = cursor.operand()?;
        cursor.expect('.')?;
        (Some(receiver), cursor.name(Sigil::None, "a method")?)
    } else {
        (None, cursor.name(Sigil::Global, "`@function` or `%object.method`")?)
    };
    Ok(Call { callee: Callee::new(receiver, name), args: cursor.parenthesised(Cursor::operand)? })
}

fn spawn(cursor: &mut Cursor, runner: Runner) -> Parsed<Action> {
    Ok(Action::Op(Op::Spawn(runner, call(cursor)?)))
}

fn resume(cursor: &mut Cursor) -> Parsed<Action> {
    let args = vec![cursor.operand()?, next_operand(cursor)?];
    with_handler(cursor, Call { callee: Callee::Switch(Switch::Resume), args })
}

fn suspend(cursor: &mut Cursor) -> Parsed<Action> {
    let args = vec![cursor.operand()?];
    with_handler(cursor, Call { callee: Callee::Switch(Switch::Suspend), args })
}

fn with_handler(cursor: &mut Cursor, call: Call) -> Parsed<Action> {
    let catches_traps = cursor.eat_word("catch_all");
    Ok(match catches_traps || cursor.eat_word("catch") {
        true => Action::TryCall { call, handler: edge(cursor)?, catches_traps },
        false => Action::Op(Op::Call(call)),
    })
}

fn print(cursor: &mut Cursor, style: PrintStyle) -> Parsed<Action> {
    let values = if cursor.at_end() { Vec::new() } else { cursor.list(Cursor::operand)? };
    Ok(Action::Op(Op::Print { values, style }))
}

fn wait(cursor: &mut Cursor) -> Parsed<Action> {
    let object = cursor.operand()?;
    Ok(Action::Op(Op::Intrinsic(match cursor.eat(',') {
        true => Intrinsic::WaitFor { object, nanoseconds: cursor.operand()? },
        false => Intrinsic::Wait { object },
    })))
}

fn query(cursor: &mut Cursor) -> Parsed<Action> {
    let word = cursor.keyword(&Query::words().collect::<Vec<_>>())?;
    Ok(Action::Op(Op::Query(Query::from_word(word).expect("it is one of the words"))))
}

fn gc(cursor: &mut Cursor) -> Parsed<Action> {
    Ok(Action::Op(Op::Intrinsic(match cursor.keyword(&["minor", "full", "mark", "finish"])? {
        "minor" => Intrinsic::GcMinor,
        "full" => Intrinsic::GcFull,
        "mark" => Intrinsic::GcMark { count: cursor.operand()? },
        _ => Intrinsic::GcFinish,
    })))
}

fn edge(cursor: &mut Cursor) -> Parsed<Edge> {
    let label = cursor.name(Sigil::None, "a label")?;
    let args = if cursor.is('(') { cursor.parenthesised(Cursor::operand)? } else { Vec::new() };
    Ok(Edge { label, args })
}

fn next_edge(cursor: &mut Cursor) -> Parsed<Edge> {
    if cursor.eat(',') { edge(cursor) } else { Err(cursor.expected("`,` and a label")) }
}

fn branch(cursor: &mut Cursor) -> Parsed<Action> {
    let (condition, yes, no) = (cursor.operand()?, next_edge(cursor)?, next_edge(cursor)?);
    Ok(Action::Exit(Exit::Branch { condition, yes, no }))
}

fn switch(cursor: &mut Cursor) -> Parsed<Action> {
    let (value, default) = (cursor.operand()?, next_edge(cursor)?);
    let cases = if cursor.eat(',') { cursor.list(case)? } else { Vec::new() };
    Ok(Action::Exit(Exit::Switch { value, default, cases }))
}

fn case(cursor: &mut Cursor) -> Parsed<Case> {
    let Some(&Token::Integer(value)) = cursor.peek() else {
        return Err(cursor.expected("an integer literal"));
    };
    let span = cursor.advance();
    cursor.expect(':')?;
    Ok(Case { value, span, edge: edge(cursor)? })
}

fn ret(cursor: &mut Cursor) -> Parsed<Action> {
    let value = (!cursor.at_end()).then(|| cursor.operand()).transpose()?;
    Ok(Action::Exit(Exit::Return(value)))
}

fn trap(cursor: &mut Cursor) -> Parsed<Action> {
    let Some(Token::Quoted(text)) = cursor.peek() else {
        return Err(cursor.expected("a string"));
    };
    let exit = Exit::Trap(text.bytes());
    cursor.advance();
    Ok(Action::Exit(exit))
}
