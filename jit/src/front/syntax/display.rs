//! Writes a syntax tree as text that parses to the same tree. `lines` must agree with its layout.

use std::fmt::{self, Display, Formatter, Write, from_fn};

use super::{
    Action, Assignee, Binding, Block, Call, Callee, Class, Edge, Exit, Function, Method, Module,
    Name, Op, Operand, Place, Prototype, Statement, Term, TypeName,
};
use crate::ir::words::{Sigil, Word};
use crate::ir::{ClassKind, Hint, SharedPosition};

/// The column where remarks start, unless the instruction is longer.
const REMARK_COLUMN: usize = 44;

fn name(sigil: Sigil, text: &str) -> impl Display {
    let starts_as_number = sigil == Sigil::None && text.starts_with(|c: char| c.is_ascii_digit());
    let plain = !text.is_empty() && !starts_as_number && text.chars().all(|c| sigil.allows(c));
    from_fn(move |f| match plain {
        true => f.write_str(sigil.text()).and_then(|()| f.write_str(text)),
        false => f.write_str(sigil.text()).and_then(|()| quoted(text.as_bytes()).fmt(f)),
    })
}

fn global(name: &Name) -> impl Display {
    self::name(Sigil::Global, &name.text)
}

fn quoted(bytes: &[u8]) -> impl Display {
    let hexadecimal = |f: &mut Formatter, bytes: &[u8]| {
        bytes.iter().try_for_each(|byte| write!(f, "\\x{byte:02x}"))
    };
    from_fn(move |f| {
        f.write_char('"')?;
        for chunk in bytes.utf8_chunks() {
            let is_plain = |byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\';
            let plain = chunk.valid().bytes().take_while(|&byte| is_plain(byte)).count();
            let (plain, rest) = chunk.valid().split_at(plain);
            f.write_str(plain)?;
            for c in rest.chars() {
                match c {
                    '\n' | '\t' | '"' | '\\' => write!(f, "{}", c.escape_default())?,
                    _ if c.is_control() => hexadecimal(f, c.encode_utf8(&mut [0; 4]).as_bytes())?,
                    _ => f.write_char(c)?,
                }
            }
            hexadecimal(f, chunk.invalid())?;
        }
        f.write_char('"')
    })
}

fn commas<T: Display>(items: impl IntoIterator<Item = T> + Clone) -> impl Display {
    from_fn(move |f| {
        let mut items = items.clone().into_iter();
        items.next().iter().try_for_each(|first| first.fmt(f))?;
        items.try_for_each(|item| write!(f, ", {item}"))
    })
}

/// `prefix` and the item, or nothing.
fn optional(prefix: &str, item: Option<impl Display>) -> impl Display {
    from_fn(move |f| item.iter().try_for_each(|item| write!(f, "{prefix}{item}")))
}

fn binding(sigil: Sigil, Binding { name, ty }: &Binding) -> impl Display {
    from_fn(move |f| write!(f, "{}: {ty}", self::name(sigil, &name.text)))
}

fn parameters(params: &[Binding]) -> impl Display {
    let params = commas(params.iter().map(|param| binding(Sigil::Variable, param)));
    from_fn(move |f| write!(f, "({params})"))
}

fn prototype(sigil: Sigil, Prototype { name, params, result }: &Prototype) -> impl Display {
    let (name, result) = (self::name(sigil, &name.text), optional(": ", result.as_ref()));
    from_fn(move |f| write!(f, "{name}({}){result}", commas(params)))
}

fn position(position: Option<&SharedPosition>) -> impl Display {
    from_fn(move |f| match position {
        Some(at) => write!(f, " at {}:{}", quoted(at.file.as_bytes()), at.line),
        None => Ok(()),
    })
}

impl Display for Name {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        name(Sigil::None, &self.text).fmt(f)
    }
}

impl Display for TypeName {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        name(Sigil::None, &self.base).fmt(f)?;
        (0..self.dimensions).try_for_each(|_| f.write_str("[]"))
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let statics = self.statics.iter().map(|it| {
            let export = if it.exported { "export " } else { "" };
            format!("{export}static {}\n", binding(Sigil::Global, &it.binding))
        });
        let externs = self.externs.iter().map(|it| {
            let leaf = if it.is_leaf { "leaf " } else { "" };
            format!("extern {leaf}func {}\n", prototype(Sigil::Global, &it.prototype))
        });
        let paragraphs = (self.classes.iter().map(Class::to_string))
            .chain([statics.collect(), externs.collect()])
            .chain(self.functions.iter().map(Function::to_string));
        for (index, paragraph) in paragraphs.filter(|text| !text.is_empty()).enumerate() {
            write!(f, "{}{paragraph}", if index == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

impl Display for Class {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (keyword, before_interfaces) = match self.kind {
            ClassKind::Class => ("class", " implements "),
            ClassKind::Interface => ("interface", " extends "),
        };
        let parent = optional(" extends ", self.parent.as_ref());
        let interfaces = (!self.interfaces.is_empty()).then(|| commas(&self.interfaces));
        let interfaces = optional(before_interfaces, interfaces);
        let arrays = if self.admits_arrays { " admits arrays" } else { "" };
        self.access.word().iter().try_for_each(|mark| write!(f, "{mark} "))?;
        write!(f, "{keyword} {}{parent}{interfaces}{arrays} {{", self.name)?;
        if !self.fields.is_empty() || !self.methods.is_empty() {
            writeln!(f)?;
        }
        for field in &self.fields {
            writeln!(f, "  {}", binding(Sigil::None, field))?;
        }
        for method in &self.methods {
            match method {
                Method::Abstract(method) => {
                    writeln!(f, "  method {}", prototype(Sigil::None, method))?
                }
                Method::Concrete { name, function } => {
                    writeln!(f, "  method {name} = {}", global(function))?
                }
            }
        }
        writeln!(f, "}}")
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let export = if self.exported { "export " } else { "" };
        let hint = match self.hint {
            Some(Hint::Inline) => "inline ",
            Some(Hint::Cold) => "cold ",
            None => "",
        };
        let (name, params) = (global(&self.name), parameters(&self.params));
        let (result, position) =
            (optional(": ", self.result.as_ref()), position(self.position.as_ref()));
        writeln!(f, "{export}{hint}func {name}{params}{result} {{{position}")?;
        self.unpacked().blocks.iter().try_for_each(|block| block.fmt(f))?;
        writeln!(f, "}}")
    }
}

impl Display for Block {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let Some(label) = &self.label {
            let params = (!self.params.is_empty()).then(|| parameters(&self.params));
            writeln!(f, "{label}{}:", optional("", params))?;
        }
        self.statements.iter().try_for_each(|statement| statement.fmt(f))
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let code = from_fn(|f| {
            f.write_str("  ")?;
            if let Some(Assignee { name: variable, ty }) = &self.target {
                name(Sigil::Variable, &variable.text).fmt(f)?;
                optional(": ", ty.as_ref()).fmt(f)?;
                f.write_str(" = ")?;
            }
            self.action.fmt(f)?;
            position(self.position.as_ref()).fmt(f)
        });
        for comment in self.comments.iter().flat_map(|comments| &comments.above) {
            writeln!(f, "  // {comment}")?;
        }
        match self.comments.as_ref().filter(|comments| !comments.beside.is_empty()) {
            None => writeln!(f, "{code}"),
            Some(comments) => {
                writeln!(f, "{:REMARK_COLUMN$} // {}", code.to_string(), comments.beside.join("; "))
            }
        }
    }
}

impl Display for Action {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Op(op) => op.fmt(f),
            Self::TryCall { call, handler, catches_traps } => {
                let catch = if *catches_traps { "catch_all" } else { "catch" };
                write!(f, "{} {call} {catch} {handler}", call.word())
            }
            Self::Exit(exit) => exit.fmt(f),
        }
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let prefix = |atomic: &bool| if *atomic { "atomic_" } else { "" };
        match self {
            Self::Copy(value) => value.fmt(f),
            Self::Unary(op, value) => write!(f, "{} {value}", op.word()),
            Self::Binary(op, left, right) => write!(f, "{} {left}, {right}", op.word()),
            Self::Compare(op, left, right) => write!(f, "{} {left}, {right}", op.word()),
            Self::Overflows(op, left, right) => write!(f, "{} {left}, {right}", op.word()),
            Self::Fma(operands) => write!(f, "fma {}", commas(operands)),
            Self::Pack(value) => write!(f, "pack {value}"),
            Self::Select { condition, yes, no } => write!(f, "select {condition}, {yes}, {no}"),
            Self::Convert(how, value, ty) => write!(f, "{} {value} to {ty}", how.word()),
            Self::NewImmortal(ty) => write!(f, "new_immortal {ty}"),
            Self::New { ty, length: None } => write!(f, "new {ty}"),
            Self::New { ty, length: Some(length) } => write!(f, "new {ty}[{length}]"),
            Self::Load { place, atomic } => write!(f, "{}load {place}", prefix(atomic)),
            Self::Store { place, value, atomic } => {
                write!(f, "{}store {place}, {value}", prefix(atomic))
            }
            Self::Cas { place, expected, new } => write!(f, "cas {place}, {expected}, {new}"),
            Self::ArrayCopy(operands) => write!(f, "arraycopy {}", commas(&**operands)),
            Self::Is(value, ty) => write!(f, "is {value}, {ty}"),
            Self::Cast(value, ty) => write!(f, "cast {value}, {ty}"),
            Self::Call(call) => write!(f, "{} {call}", call.word()),
            Self::Spawn(runner, call) => write!(f, "{} {call}", runner.word()),
            Self::Print { values, style } => {
                let values = optional(" ", (!values.is_empty()).then(|| commas(values)));
                write!(f, "{}{values}", style.word())
            }
            Self::Query(query) => write!(f, "query {}", query.word()),
            Self::Intrinsic(intrinsic) => match &intrinsic.operands()[..] {
                [] => f.write_str(intrinsic.word()),
                operands => write!(f, "{} {}", intrinsic.word(), commas(operands)),
            },
        }
    }
}

impl Display for Exit {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Jump(edge) => write!(f, "jump {edge}"),
            Self::Branch { condition, yes, no } => write!(f, "br {condition}, {yes}, {no}"),
            Self::Switch { value, default, cases } => {
                write!(f, "switch {value}, {default}")?;
                cases.iter().try_for_each(|case| write!(f, ", {}: {}", case.value, case.edge))
            }
            Self::Return(value) => write!(f, "ret{}", optional(" ", value.as_ref())),
            Self::TailCall(call) => write!(f, "tailcall {call}"),
            Self::Throw(exception) => write!(f, "throw {exception}"),
            Self::Trap(text) => write!(f, "trap {}", quoted(text)),
        }
    }
}

impl Display for Edge {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.args.as_slice() {
            [] => self.label.fmt(f),
            args => write!(f, "{}({})", self.label, commas(args)),
        }
    }
}

impl Call {
    fn word(&self) -> &'static str {
        match self.callee {
            Callee::Function(_) | Callee::Method { .. } => "call",
            Callee::Switch(switch) => switch.word(),
        }
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let args = commas(&self.args);
        match &self.callee {
            Callee::Function(function) => write!(f, "{}({args})", global(function)),
            Callee::Method { receiver, name } => write!(f, "{receiver}.{name}({args})"),
            Callee::Switch(_) => args.fmt(f),
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Field(object, field) => write!(f, "{object}.{field}"),
            Self::Element { array, index } => write!(f, "{array}[{index}]"),
            Self::Static(name) => global(name).fmt(f),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.term {
            Term::Variable(variable) => name(Sigil::Variable, variable).fmt(f),
            Term::Integer(integer) => write!(f, "{integer}"),
            Term::Float { double, .. } if double.is_nan() => f.write_str("nan"),
            Term::Float { double, .. } => write!(f, "{double:?}"),
            Term::Bool(truth) => write!(f, "{truth}"),
            Term::Null => f.write_str("null"),
            Term::String(bytes) => quoted(bytes).fmt(f),
        }
    }
}
