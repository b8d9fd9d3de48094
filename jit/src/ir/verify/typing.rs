//! The typing rules of instructions and terminators, for both resolution and the verifier.

use std::fmt::{self, Display};
use std::sync::OnceLock;

use unbar_runtime::abi::BuiltIn;

use crate::ir::words::Word;
use crate::ir::{
    Accepts, BinaryOp, Call, Callee, ClassId, ClassKind, CompareOp, Conversion, Edge, Exit, FuncId,
    Function, Module, Op, Place, Placement, Runner, SelectorId, Type, UnaryOp, Value,
};

/// A broken rule.
#[derive(Debug)]
pub struct Violation {
    /// The operand to blame, if it is not the instruction as a whole.
    pub operand: Option<Value>,
    pub message: String,
    pub hint: Option<String>,
}

impl Violation {
    pub fn new(message: impl Into<String>) -> Self {
        Self { operand: None, message: message.into(), hint: None }
    }

    fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

pub type Checked<T = ()> = Result<T, Violation>;

/// The types that an operator takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Float,
    Number,
    Bits,
    Primitive,
    Reference,
    Packed,
    Printable,
}

impl Kind {
    pub fn of_unary(op: UnaryOp) -> Self {
        use UnaryOp::*;
        match op {
            Neg | Abs => Self::Number,
            Not => Self::Bits,
            Clz | Ctz | Popcount => Self::Integer,
            Sqrt | Floor | Ceil | Trunc | Nearest | Sin | Cos | Exp | Log => Self::Float,
        }
    }

    pub fn of_binary(op: BinaryOp) -> Self {
        use BinaryOp::*;
        match op {
            Add | Sub | Mul | Div | Rem | Min | Max => Self::Number,
            Udiv | Urem | Shl | Shr | Ushr | Mulhi | Umulhi | Rotl | Rotr => Self::Integer,
            And | Or | Xor => Self::Bits,
            Pow | Copysign => Self::Float,
        }
    }

    fn of_comparison(op: CompareOp) -> Self {
        use CompareOp::*;
        match op {
            Eq | Ne => Self::Primitive,
            Lt | Le | Gt | Ge => Self::Number,
            Ult | Ule | Ugt | Uge => Self::Integer,
        }
    }

    pub fn contains(self, ty: Type) -> bool {
        match self {
            Self::Integer => ty.is_integer(),
            Self::Float => ty.is_float(),
            Self::Number => ty.is_integer() || ty.is_float(),
            Self::Bits => ty.is_integer() || ty == Type::BOOL,
            Self::Primitive => !ty.is_reference(),
            Self::Reference => ty.is_object(),
            Self::Packed => Type::PACKED.contains(&ty),
            Self::Printable => !ty.is_reference() || ty == Type::STRING,
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Integer => "an integer",
            Self::Float => "a float",
            Self::Number => "a number",
            Self::Bits => "an integer or a `bool`",
            Self::Primitive => "a number or a `bool`",
            Self::Reference => "a reference",
            Self::Packed => "a `bool`, an `i64`, an `f64` or a reference",
            Self::Printable => "a number, a `bool` or an `i8[]`",
        }
    }
}

/// Whether its second operand is a count, of any integer type.
pub fn is_shift(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Shl | Shr | Ushr | Rotl | Rotr)
}

/// The rules, for the functions of one module. They read its signatures, and no bodies.
pub struct Rules<'m> {
    module: &'m Module,
    /// For each class, a method that it leaves abstract.
    unimplemented: Vec<OnceLock<Option<SelectorId>>>,
}

impl<'m> Rules<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, unimplemented: vec![OnceLock::new(); module.classes.len()] }
    }

    pub fn within<'a>(&'a self, function: &'a Function) -> Typing<'a> {
        Typing { rules: self, module: self.module, function }
    }

    fn instantiable(&self, class: ClassId) -> Checked {
        let data = &self.module.classes[class];
        let refuse =
            |why: &str| Violation::new(format!("cannot make a `new {}`: {why}", data.name));
        if let Some(built_in) = class.as_built_in() {
            return Err(refuse(origin_of(built_in)));
        }
        if data.kind == ClassKind::Interface {
            return Err(refuse("it is an interface").hint("name a class that implements it"));
        }
        let cached = &self.unimplemented[class.as_u32() as usize];
        match *cached.get_or_init(|| self.module.classes.unimplemented(class)) {
            None => Ok(()),
            Some(selector) => {
                let name = &self.module.selectors[selector].name;
                let hint = format!("add `method {name} = @function` to `{}`", data.name);
                Err(refuse(&format!("its method `{name}` is abstract")).hint(hint))
            }
        }
    }
}

/// Where the instances of one of the runtime's classes come from.
pub fn origin_of(class: BuiltIn) -> &'static str {
    match class {
        BuiltIn::Thread => "only `spawn` makes one",
        BuiltIn::Integer => "only `pack` makes one",
        BuiltIn::Weak => "only `weak` makes one",
        BuiltIn::WeakQueue => "only `weak_queue` makes one",
        BuiltIn::HostData => "only the host makes one, of its data",
        BuiltIn::Backtrace => "only `backtrace` makes one",
        BuiltIn::Fiber => "only `fiber` makes one",
        BuiltIn::Trap => "only `catch_all` makes one",
    }
}

pub struct Typing<'a> {
    rules: &'a Rules<'a>,
    module: &'a Module,
    function: &'a Function,
}

impl Typing<'_> {
    /// Checks `op`, and returns the type that it gives, if any. `named` is that type for the
    /// operations that do not imply one: copy, `select`, conversions, `new` and `cast`.
    pub fn op(&self, op: &Op, named: Option<Type>) -> Checked<Option<Type>> {
        let named = || named.ok_or_else(|| Violation::new("this instruction needs a result"));
        let gives = |ty| move |()| Some(ty);
        let nothing = |()| None;
        match *op {
            Op::Copy(value) => self.fits(value, named()?).map(gives(named()?)),
            Op::Unary(op, value) => self.is(value, Kind::of_unary(op)).map(gives(self.ty(value))),
            Op::Binary(op, left, right) => self.binary(op, left, right).map(gives(self.ty(left))),
            Op::Compare(op, left, right) => {
                self.compare(op, left, right).map(gives(Op::TEST_RESULT))
            }
            Op::CompareAny(_, left, right) => {
                self.fits(left, Type::ANY)?;
                self.fits(right, Type::ANY).map(gives(Op::TEST_RESULT))
            }
            Op::Overflows(_, left, right) => {
                self.alike(&[left, right], Kind::Integer).map(gives(Op::TEST_RESULT))
            }
            Op::Fma(operands) => {
                self.alike(&operands, Kind::Float).map(gives(self.ty(operands[0])))
            }
            Op::Select { condition, yes, no } => {
                self.fits(condition, Type::BOOL)?;
                self.fits(yes, named()?)?;
                self.fits(no, named()?).map(gives(named()?))
            }
            Op::Convert(how, value) => self.convert(how, value, named()?).map(gives(named()?)),
            Op::New { placement: Placement::Immortal, .. } if named()?.as_class().is_none() => {
                let found = self.describe(Some(named()?));
                Err(Violation::new(format!("expected a class, found {found}"))
                    .hint("only an instance of a class can be immortal"))
            }
            Op::New { length, .. } => self.allocation(named()?, length).map(gives(named()?)),
            Op::Load { place, atomic } => self.place(place, atomic).map(Some),
            Op::Store { place, value, atomic } => {
                self.fits(value, self.place(place, atomic)?).map(nothing)
            }
            Op::Cas { place, expected, new } => {
                let ty = self.place(place, true)?;
                if ty == Type::ANY {
                    let hint = "equal numbers may have different words: use a lock, or an `Object`";
                    return Err(Violation::new("`cas` cannot compare an `any`").hint(hint));
                }
                self.fits(expected, ty)?;
                self.fits(new, ty).map(gives(Op::TEST_RESULT))
            }
            Op::ArrayCopy { source, from, target, to, count } => {
                self.copyable(source, target)?;
                self.all(&[from, to, count], Kind::Integer).map(nothing)
            }
            Op::Is(value, ty) => self.class_test(value, ty).map(gives(Op::TEST_RESULT)),
            Op::Cast { value, .. } => self.class_test(value, named()?).map(gives(named()?)),
            Op::Pack { value, .. } => self.is(value, Kind::Packed).map(gives(Type::ANY)),
            Op::Holds(value, ty) => self.kind_test(value, ty).map(gives(Op::TEST_RESULT)),
            Op::Unpack { value, .. } => self.kind_test(value, named()?).map(gives(named()?)),
            Op::Call(ref call) => self.call(call),
            Op::CallLeaf { leaf, ref args } => {
                let result = self.module.externs[leaf].signature.result;
                self.arguments(Callee::Extern(leaf), args).map(|()| result)
            }
            Op::Spawn { runner, function, ref args } => {
                if runner == Runner::Fiber {
                    self.fiber_function(function)?;
                }
                self.arguments(Callee::Function(function), args).map(gives(runner.ty()))
            }
            Op::Print { ref values, .. } => self.all(values, Kind::Printable).map(nothing),
            Op::Query(_) => Ok(Some(Op::QUERY_RESULT)),
            Op::Intrinsic(intrinsic) => {
                intrinsic.try_map(|&value, accepts| self.accepted(value, accepts))?;
                Ok(intrinsic.result())
            }
            Op::Poll => Ok(None),
            Op::Remember(object) => self.fits(object, Type::ANY).map(nothing),
            Op::RememberRange { array, from, count } => {
                self.accepted(array, Accepts::Array)?;
                self.all(&[from, count], Kind::Integer).map(nothing)
            }
        }
    }

    fn fiber_function(&self, function: FuncId) -> Checked {
        let Function { name, signature, .. } = &self.module.functions[function];
        match signature.result.filter(|&ty| ty != Type::ANY) {
            None => Ok(()),
            Some(ty) => {
                let found = self.module.type_name(ty);
                let message = format!(
                    "expected a fiber's function to return `any` or nothing, but @{name} returns `{found}`"
                );
                Err(Violation::new(message).hint("`pack` makes an `any` of a number"))
            }
        }
    }

    fn accepted(&self, value: Value, accepts: Accepts) -> Checked {
        match accepts {
            Accepts::Anything => Ok(()),
            Accepts::Reference => self.is(value, Kind::Reference),
            Accepts::Array => self.element(value).map(drop),
            Accepts::Integer => self.is(value, Kind::Integer),
            Accepts::Type(ty) => self.fits(value, ty),
        }
    }

    pub fn exit(&self, exit: &Exit) -> Checked {
        match *exit {
            Exit::Jump(_) | Exit::Trap(_) => {}
            Exit::Branch { condition, .. } => self.fits(condition, Type::BOOL)?,
            Exit::Switch { value, .. } => self.is(value, Kind::Integer)?,
            Exit::Return(value) => self.ret(value)?,
            Exit::TryCall { ref call, .. } => _ = self.call(call)?,
            Exit::TailCall(ref call) => self.tail_call(call)?,
            Exit::Throw(exception) => self.is(exception, Kind::Reference)?,
        }
        exit.edges().into_iter().try_for_each(|edge| self.edge(edge))
    }

    /// Checks the arguments, and returns the result's type.
    pub fn call(&self, call: &Call) -> Checked<Option<Type>> {
        let mut args = call.args.as_slice();
        if let Callee::Method(selector) = call.callee {
            let has_method = |receiver: &Value| {
                let declares = |class| self.module.classes[class].methods.contains_key(&selector);
                let class = self.ty(*receiver).as_class();
                class.is_some_and(|class| self.module.classes.supertypes(class).any(declares))
            };
            if !args.split_off_first().is_some_and(has_method) {
                let name = self.callee(call.callee);
                return Err(Violation::new(format!(
                    "expected a receiver with the method `{name}`"
                )));
            }
        }
        self.arguments(call.callee, args)?;
        Ok(self.module.callee_signature(call.callee).result)
    }

    fn callee(&self, callee: Callee) -> impl Display {
        let sigil = if matches!(callee, Callee::Method(_) | Callee::Switch(_)) { "" } else { "@" };
        fmt::from_fn(move |f| write!(f, "{sigil}{}", self.module.callee_name(callee)))
    }

    fn arguments(&self, callee: Callee, args: &[Value]) -> Checked {
        self.list(self.callee(callee), &self.module.callee_signature(callee).params, args)
    }

    fn edge(&self, edge: &Edge) -> Checked {
        let block = &self.function.blocks[edge.block];
        let params: Vec<_> = block.params.iter().map(|&param| self.ty(param)).collect();
        self.list(&block.label, &params, &edge.args)
    }

    fn list(&self, owner: impl Display, params: &[Type], args: &[Value]) -> Checked {
        if params.len() == args.len() {
            return args.iter().zip(params).try_for_each(|(&arg, &ty)| self.fits(arg, ty));
        }
        let (expected, found) = (params.len(), args.len());
        let plural = if expected == 1 { "" } else { "s" };
        let types: Vec<_> = params.iter().map(|&ty| self.module.type_name(ty)).collect();
        let message = format!("expected {expected} argument{plural} for `{owner}`, found {found}");
        Err(Violation::new(message).hint(format!("it takes ({})", types.join(", "))))
    }

    fn ret(&self, value: Option<Value>) -> Checked {
        let name = &self.function.name;
        match (value, self.function.signature.result) {
            (None, None) => Ok(()),
            (Some(value), Some(ty)) => self.fits(value, ty),
            (None, result) => Err(Violation::new(format!(
                "expected a value after `ret`: `@{name}` returns {}",
                self.describe(result)
            ))),
            (Some(value), None) => {
                let hint = format!("declare a result after the parameters of `@{name}`");
                Err(self.mismatch(value, "no value after `ret`").hint(hint))
            }
        }
    }

    fn tail_call(&self, call: &Call) -> Checked {
        match (self.call(call)?, self.function.signature.result) {
            (None, None) => Ok(()),
            (Some(given), Some(wanted)) if self.module.is_subtype(given, wanted) => Ok(()),
            (given, wanted) => Err(Violation::new(format!(
                "expected a callee that returns {}, but `{}` returns {}",
                self.describe(wanted),
                self.callee(call.callee),
                self.describe(given),
            ))
            .hint("the result of a `tailcall` becomes that of the function that makes it")),
        }
    }

    fn binary(&self, op: BinaryOp, left: Value, right: Value) -> Checked {
        self.is(left, Kind::of_binary(op))?;
        if is_shift(op) { self.is(right, Kind::Integer) } else { self.fits(right, self.ty(left)) }
    }

    fn compare(&self, op: CompareOp, left: Value, right: Value) -> Checked {
        if matches!(op, CompareOp::Eq | CompareOp::Ne) && self.ty(left).is_reference() {
            return match self.ty(right) == Type::ANY || self.ty(left) == Type::ANY {
                true => self.fits(right, Type::ANY),
                false => self.is(right, Kind::Reference),
            };
        }
        self.is(left, Kind::of_comparison(op))?;
        self.fits(right, self.ty(left))
    }

    fn convert(&self, how: Conversion, value: Value, to: Type) -> Checked {
        let from = self.ty(value);
        let number = |ty| Kind::Number.contains(ty);
        let (allowed, rule) = match how {
            Conversion::Convert => (
                !from.is_reference() && number(to),
                "`convert` makes a number from a number or a `bool`; `ne` makes a `bool`",
            ),
            Conversion::Zext => (
                Kind::Bits.contains(from) && to.is_integer() && from.size() <= to.size(),
                "`zext` widens an integer; `convert` narrows one",
            ),
            Conversion::Bitcast => (
                number(from) && number(to) && from.size() == to.size(),
                "`bitcast` is between numbers of one width",
            ),
        };
        if allowed {
            return Ok(());
        }
        let (from, to) = (self.describe(Some(from)), self.describe(Some(to)));
        Err(Violation::new(format!("cannot {} {from} to {to}", how.word())).hint(rule))
    }

    fn allocation(&self, ty: Type, length: Option<Value>) -> Checked {
        match (ty.as_class(), length) {
            (Some(class), None) => self.rules.instantiable(class),
            (_, Some(length)) if ty.dimensions > 0 => self.is(length, Kind::Integer),
            _ => Err(Violation::new(format!(
                "expected a class, or an array type with a length, found {}",
                self.describe(Some(ty))
            ))
            .hint("for example, `new Node` or `new i64[8]`")),
        }
    }

    fn place(&self, place: Place, atomic: bool) -> Checked<Type> {
        let ty = match place {
            Place::Field(object, field) => {
                let field = &self.module.fields[field];
                self.fits(object, Type::class(field.owner))?;
                field.ty
            }
            Place::Element { array, index } => {
                let element = self.element(array)?;
                self.is(index, Kind::Integer)?;
                element
            }
            Place::Static(id) => self.module.statics[id].ty,
        };
        if atomic && !ty.is_reference() && !matches!(ty, Type::I32 | Type::I64) {
            return Err(Violation::new(format!(
                "expected an `i32`, an `i64` or a reference for an atomic access, found {}",
                self.describe(Some(ty))
            )));
        }
        Ok(ty)
    }

    pub fn element(&self, array: Value) -> Checked<Type> {
        self.ty(array).element().ok_or_else(|| self.mismatch(array, "an array"))
    }

    fn copyable(&self, source: Value, target: Value) -> Checked {
        let (from, to) = (self.element(source)?, self.element(target)?);
        if from == to || (from.is_object() && to.is_object()) {
            return Ok(());
        }
        let expected = match from.is_object() {
            true => "an array of references".into(),
            false => self.describe(Some(self.ty(source))),
        };
        let hint =
            "`arraycopy` is between arrays of one primitive type, of `any`, or of references";
        Err(self.mismatch(target, &expected).hint(hint))
    }

    fn class_test(&self, value: Value, ty: Type) -> Checked {
        if ty == Type::ANY {
            let message = "expected a `bool`, an `i64`, an `f64` or a reference type, found `any`";
            return Err(Violation::new(message).hint("an `any` never holds another"));
        } else if !ty.is_reference() {
            let message = format!("expected a reference type, found {}", self.describe(Some(ty)));
            return Err(Violation::new(message).hint(match self.ty(value).is_reference() {
                true => "only an `any` can hold a number",
                false => "`convert` changes the type of a number",
            }));
        }
        if self.ty(value) == Type::ANY { Ok(()) } else { self.is(value, Kind::Reference) }
    }

    fn kind_test(&self, value: Value, ty: Type) -> Checked {
        if !Kind::Packed.contains(ty) {
            let message = format!("an `any` never holds an {}", self.describe(Some(ty)));
            return Err(Violation::new(message).hint("its numbers are `i64` and `f64`"));
        }
        self.fits(value, Type::ANY)
    }

    /// Requires the operands to have one type, of that kind.
    fn alike(&self, values: &[Value], kind: Kind) -> Checked {
        self.is(values[0], kind)?;
        values.iter().try_for_each(|&value| self.fits(value, self.ty(values[0])))
    }

    fn all(&self, values: &[Value], kind: Kind) -> Checked {
        values.iter().try_for_each(|&value| self.is(value, kind))
    }

    pub fn is(&self, value: Value, kind: Kind) -> Checked {
        let ty = self.ty(value);
        if kind.contains(ty) {
            return Ok(());
        }
        let hint = match kind {
            Kind::Packed if ty == Type::ANY => Some("it is packed already".into()),
            _ if ty == Type::ANY => {
                Some("`cast` it first, once `is` has told what it holds".into())
            }
            Kind::Packed if ty.is_float() => conversion_hint(self.module, ty, Type::F64),
            Kind::Printable => Some("print its fields or elements one by one".into()),
            Kind::Reference => None,
            Kind::Float => conversion_hint(self.module, ty, Type::F64),
            _ => conversion_hint(self.module, ty, Type::I64),
        };
        Err(Violation { hint, ..self.mismatch(value, kind.description()) })
    }

    fn fits(&self, value: Value, wanted: Type) -> Checked {
        if self.module.is_subtype(self.ty(value), wanted) {
            return Ok(());
        }
        let violation = self.mismatch(value, &self.describe(Some(wanted)));
        Err(Violation { hint: conversion_hint(self.module, self.ty(value), wanted), ..violation })
    }

    fn mismatch(&self, value: Value, expected: &str) -> Violation {
        let found = self.describe(Some(self.ty(value)));
        let message = match self.function.variable_name(value) {
            Some(name) => format!("expected {expected}, but `%{name}` is {found}"),
            None => format!("expected {expected}, found {found}"),
        };
        Violation { operand: Some(value), ..Violation::new(message) }
    }

    pub fn describe(&self, ty: Option<Type>) -> String {
        ty.map_or("nothing".into(), |ty| format!("`{}`", self.module.type_name(ty)))
    }

    fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }
}

/// How to get from one type to another that it does not fit.
fn conversion_hint(module: &Module, from: Type, to: Type) -> Option<String> {
    let name = module.type_name(to);
    match (from.is_reference(), to.is_reference()) {
        _ if to == Type::ANY => {
            Some("`pack %x` makes an `any` of a `bool`, an `i64` or an `f64`".into())
        }
        _ if from == Type::ANY && Kind::Packed.contains(to) => {
            Some(format!("`cast %x, {name}` gives what an `any` holds"))
        }
        (true, true) => Some(format!("`cast %x, {name}` tests the class at run time")),
        (_, false) if to == Type::BOOL => Some("a comparison such as `ne` gives a `bool`".into()),
        (false, false) => {
            Some(format!("numbers never convert silently: use `convert %x to {name}`"))
        }
        _ => None,
    }
}
