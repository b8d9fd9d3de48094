//! Writes the methods that stand in for calls which the JVM gives a meaning of its own: the accesses of
//! a `VarHandle`, whose types are those of each call, and the methods that ask who called them.
//! A cheaper method also stands in for the JDK's calls that format the message of an exception.

use cafebabe::MethodAccessFlags;

use super::assembler::{Assembler, with_locals};
use super::{
    Constant, Instruction, Invoke, Method, MethodRef, Name, OBJECT, STRING, Signature, Type,
};

const HANDLES: &str = "unbar.Handles";
const VAR_HANDLE: &str = "java.lang.invoke.VarHandle";

/// A row has the start of an access's name, the method of `Handles`, and how many values that takes.
const ACCESSES: [(&str, &str, usize); 10] = [
    ("getAndAdd", "add", 1),
    ("getAndSet", "replace", 1),
    ("getAndBitwiseOr", "or", 1),
    ("getAndBitwiseAnd", "and", 1),
    ("getAndBitwiseXor", "xor", 1),
    ("get", "get", 0),
    ("set", "set", 1),
    ("compareAndSet", "swap", 2),
    ("weakCompareAndSet", "swap", 2),
    ("compareAndExchange", "exchange", 2),
];

/// A static method that takes what the call has on the stack. None for an ordinary call.
pub fn stand_in(call: &MethodRef, caller: &Name) -> Option<Method> {
    if call.owner.is_class("java.lang.invoke.MethodHandles") && &*call.name == "lookup" {
        let (mut a, result) = (Assembler::default(), call.signature.result.clone());
        a.add(Instruction::Push(Constant::Class(Type::Class(caller.clone()))));
        a.invoke(Invoke::Static, (HANDLES, "lookup"), [Type::class("java.lang.Class")], result);
        a.return_value();
        return Some(method(format!("<lookup for {caller}>"), call.signature.clone(), a));
    }
    let access = ACCESSES.iter().find(|(start, ..)| call.name.starts_with(start));
    let &(_, name, values) =
        access.filter(|_| call.owner.is_class(VAR_HANDLE) && &*call.name != "getClass")?;
    let params = [Type::class(VAR_HANDLE)].into_iter().chain(call.signature.params.iter().cloned());
    let signature = Signature::new(params, call.signature.result.clone());
    let body = self::access(name, values, &call.signature)?;
    Some(method(format!("<{name} {}>", call.signature.descriptor()), signature, body))
}

/// What the first of `instructions` calls instead, if it only formats an exception's message. Nearly every
/// program reaches some of those, and would have all of `Formatter` for them.
pub fn plain_message(instructions: &[Instruction]) -> Option<Instruction> {
    let [Instruction::Invoke(_, call), Instruction::Invoke(Invoke::Special, made), ..] =
        instructions
    else {
        return None;
    };
    let is_exception = |name: &Name| name.ends_with("Exception") || name.ends_with("Error");
    let is_format =
        matches!((&*call.name, call.signature.params.len()), ("format", 2) | ("formatted", 1));
    let is_message = is_format
        && call.owner.is_class(STRING)
        && made.owner.base_class().is_some_and(is_exception);
    is_message.then(|| {
        let params = [Type::class(STRING), Type::class(OBJECT).array()];
        let signature = Signature::new(params, Type::class(STRING));
        let format = MethodRef::new("unbar.Messages", "format", signature);
        Instruction::Invoke(Invoke::Static, format.into())
    })
}

fn method(name: String, signature: Signature, body: Assembler) -> Method {
    Method {
        owner: HANDLES.into(),
        symbol: format!("{HANDLES}.{name}").into(),
        name: name.into(),
        signature,
        flags: MethodAccessFlags::STATIC,
        code: Some(body.finish(None)),
        source_file: None,
    }
}

/// `Handles` takes the handle, an object and an index, and then references, or the bits of numbers.
fn access(name: &str, values: usize, site: &Signature) -> Option<Assembler> {
    let (handle, object) = (Type::class(VAR_HANDLE), Type::class(OBJECT));
    let params: Vec<_> = with_locals(&site.params, 1).collect();
    let (place, values) = params.split_at(params.len().checked_sub(values)?);
    let mut a = Assembler::default();
    if !site.result.is_reference() && site.result != Type::Void && name != "swap" {
        require(&mut a, "gives", &site.result);
    }
    a.load(0);
    match *place {
        [] => a.add(Instruction::Push(Constant::Null)).int(0),
        [(holder, ty)] if ty.is_reference() => a.load(holder).int(0),
        [(array, ty), (index, index_ty)] if ty.is_reference() => {
            a.load(array).load(index).adapt(index_ty, &Type::Int)
        }
        _ => return None,
    };
    let mut types =
        values.iter().map(|&(_, ty)| ty).chain(values.is_empty().then_some(&site.result));
    let is_boxed = types.any(|ty| ty.is_reference() || *ty == Type::Void);
    let passed = if is_boxed { object.clone() } else { Type::Long };
    for &(local, ty) in values {
        if is_boxed {
            a.load(local).adapt(ty, &passed);
        } else {
            let wide = wide(ty);
            require(&mut a, "takes", ty);
            a.load(0).load(local).adapt(ty, &wide);
            a.invoke(Invoke::Static, (HANDLES, "toBits"), [handle.clone(), wide], Type::Long);
        }
    }
    let given = match name {
        "set" => Type::Void,
        "swap" => Type::Boolean,
        _ => passed.clone(),
    };
    let params = [handle.clone(), object, Type::Int].into_iter().chain(vec![passed; values.len()]);
    let name = format!("{name}{}", if is_boxed { "Object" } else { "Bits" });
    a.invoke(Invoke::Static, (HANDLES, &name), params, given.clone());
    match (&given, &site.result) {
        (Type::Void, _) => a.add(Instruction::Return { has_value: false }),
        (_, Type::Void) => a.drop(&given).add(Instruction::Return { has_value: false }),
        (Type::Long, wanted) => {
            let (wide, name) = match wanted {
                _ if wanted.is_reference() => (Type::class(OBJECT), "toObject"),
                Type::Float | Type::Double => (Type::Double, "toDouble"),
                _ => (Type::Long, "toLong"),
            };
            a.load(0).invoke(Invoke::Static, (HANDLES, name), [Type::Long, handle], wide.clone());
            // The handle's own type fits the wanted one, so this loses nothing.
            a.adapt(&wide, &wanted.widened()).return_value()
        }
        (_, wanted) => a.adapt(&given, wanted).return_value(),
    };
    Some(a)
}

/// Has `Handles` check that the call's primitive type goes with the handle's.
fn require(a: &mut Assembler, check: &str, ty: &Type) {
    a.load(0).int(ty.descriptor().as_bytes()[0].into());
    a.invoke(Invoke::Static, (HANDLES, check), [Type::class(VAR_HANDLE), Type::Int], Type::Void);
}

fn wide(ty: &Type) -> Type {
    if matches!(ty, Type::Float | Type::Double) { Type::Double } else { Type::Long }
}
