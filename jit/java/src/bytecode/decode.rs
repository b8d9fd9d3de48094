//! Turns the bytes of a class file into a [`Class`].
//!
//! A class of the program is checked and decoded whole, so that damage anywhere in it is refused before
//! anything runs. The library is known to be sound, and programs reach little of it, so it goes
//! unchecked, and its methods are decoded when they are first used.

use std::cell::LazyCell;
use std::rc::Rc;

use cafebabe::attributes::BootstrapMethodEntry;
use cafebabe::constant_pool::{LiteralConstant, NameAndType};
use cafebabe::{ClassAccessFlags, MethodAccessFlags};
use rustc_hash::FxHashMap;

use super::layout::{self, Attributes, Layout, Member};
use super::opcodes::{self, Opcodes};
use super::pool::Pool;
use super::reader::Reader;
use super::{
    Class, ClassFile, Code, Constant, Damage, FieldRef, Handler, Instruction, LazyCode, Method,
    MethodRef, Name, Nesting, Origin, Signature, Text, Type, format,
};
use crate::Error;

pub fn decode(file: &str, bytes: Vec<u8>, origin: Origin) -> Result<ClassFile, Error> {
    format::check_version(file, &bytes)?;
    let damaged = |cause| Error::Damaged { file: file.into(), cause };
    let pool = Rc::new(Pool::new(bytes));
    let layout =
        if origin != Origin::Program { Layout::of(&pool) } else { format::checked_layout(&pool) };
    Decoder::class(file, &pool, &layout.map_err(damaged)?, origin).map_err(damaged)
}

/// A class in the making. Decoding an instruction may add a method to it, or a lambda beside it.
pub(super) struct Decoder<'f> {
    pub class: Class,
    pub lambdas: Vec<Class>,
    pub pool: &'f Rc<Pool>,
    pub bootstraps: &'f [BootstrapMethodEntry<'f>],
    /// The line of the instruction that is being decoded.
    pub line: Option<u32>,
}

impl Decoder<'_> {
    fn class(
        file: &str,
        pool: &Rc<Pool>,
        layout: &Layout,
        origin: Origin,
    ) -> Result<ClassFile, Damage> {
        let (name, attributes) = (pool.class(layout.name)?, layout.attributes);
        let last_part = name.rsplit('.').next().unwrap_or_default();
        let class_at = |reader: &mut Reader| pool.class(reader.u16()?);
        let source_file = attributes.first("SourceFile", |it| pool.text(it.u16()?))?;
        let (simple_name, nesting) = nesting(pool, attributes, &name)?.unzip();
        let class = Class {
            simple_name: simple_name.unwrap_or_else(|| last_part.into()),
            flags: ClassAccessFlags::from_bits_truncate(layout.flags),
            parent: layout.parent.map(|it| pool.class(it)).transpose()?,
            interfaces: layout
                .interfaces
                .iter()
                .map(|&it| pool.class(it))
                .collect::<Result<_, _>>()?,
            fields: Vec::with_capacity(layout.fields.len()),
            methods: Vec::with_capacity(layout.methods.len()),
            nest_host: attributes.first("NestHost", class_at)?,
            nest_members: attributes.items("NestMembers", class_at)?,
            permitted_subclasses: attributes
                .first("PermittedSubclasses", |it| it.list(class_at))?,
            host: name.clone(),
            file: file.into(),
            source_file: source_file.as_deref().unwrap_or(last_part).into(),
            origin,
            nesting,
            name: name.clone(),
        };
        let bootstraps =
            attributes.first("BootstrapMethods", |it| it.list(|it| pool.bootstrap(it)))?;
        let bootstraps = bootstraps.as_deref().unwrap_or_default();
        let mut decoder = Decoder { class, lambdas: Vec::new(), pool, bootstraps, line: None };

        let overloads = namesakes(&layout.methods);
        for method in &layout.methods {
            let decoded = decoder.method(method, overloads[&*method.name] > 1);
            let decoded = decoded.map_err(|cause| format!("{cause}, in `{}`", method.name))?;
            decoder.class.methods.push(Rc::new(decoded));
        }
        decoder.add_fields(layout)?;
        Ok(ClassFile { class: decoder.class, lambdas: decoder.lambdas })
    }

    fn method(&mut self, method: &Member, is_overloaded: bool) -> Result<Method, Damage> {
        let descriptor = self.pool.text(method.descriptor)?;
        let suffix = if is_overloaded { &descriptor } else { "" };
        Ok(Method {
            owner: self.class.name.clone(),
            name: (*method.name).into(),
            signature: signature(&descriptor)?,
            flags: MethodAccessFlags::from_bits_truncate(method.flags),
            symbol: [&self.class.name, ".", &method.name, suffix].concat().into(),
            code: method.attributes.first("Code", |it| self.lazy_code(*it))?,
            source_file: None,
        })
    }

    fn lazy_code(&mut self, attribute: Reader) -> Result<LazyCode, Damage> {
        let is_of_jdk = self.class.origin == Origin::Jdk;
        let packed = move |mut code: Code| {
            if is_of_jdk {
                super::tables::pack_literals(&mut code.instructions);
            }
            code
        };
        if !self.class.is_library()
            || opcodes::may_add_to_class(layout::bytecode(&mut { attribute })?)
        {
            return code(self.pool, attribute, Some(self)).map(packed).map(Code::ready);
        }
        let (pool, at) = (self.pool.clone(), attribute.at);
        Ok(LazyCell::new(Box::new(move || {
            // Only a JDK's image that was damaged since it was installed can fail.
            let code =
                code(&pool, Reader::new(pool.bytes(), at), None).unwrap_or_else(|cause| Code {
                    instructions: vec![Instruction::Unsupported(format!(
                        "a damaged method of the JDK: {cause}"
                    ))],
                    ..Code::default()
                });
            packed(code)
        })))
    }
}

/// How many of `members` have each name.
pub(super) fn namesakes<'m>(members: &'m [Member]) -> FxHashMap<&'m str, usize> {
    let mut counts = FxHashMap::with_capacity_and_hasher(members.len(), Default::default());
    for member in members {
        *counts.entry(&*member.name).or_default() += 1;
    }
    counts
}

/// The simple name and the nesting of `class`, if it is nested. An anonymous class has an empty name.
fn nesting(
    pool: &Pool,
    attributes: Attributes,
    class: &Name,
) -> Result<Option<(Name, Nesting)>, Damage> {
    let item = |it: &mut Reader| Ok([it.u16()?, it.u16()?, it.u16()?, it.u16()?]);
    for [inner, outer, name, modifiers] in attributes.items("InnerClasses", item)? {
        if pool.class(inner)? == *class {
            let name = if name == 0 { "".into() } else { (*pool.text(name)?).into() };
            let outer = (outer != 0).then(|| pool.class(outer)).transpose()?;
            return Ok(Some((name, Nesting { outer, modifiers })));
        }
    }
    Ok(None)
}

/// Decodes a `Code` attribute. Without a `decoder`, no instruction may add to the class.
fn code(pool: &Pool, attribute: Reader, mut decoder: Option<&mut Decoder>) -> Result<Code, Damage> {
    let mut reader = attribute;
    let opcodes = Opcodes::new(pool, layout::bytecode(&mut reader)?)?;
    let index = |reader: &mut Reader| Ok::<_, Damage>(opcodes.index(reader.u16()?.into()));
    let handlers = reader.list(|it| {
        let (covers, target, class) = (index(it)?..index(it)?, index(it)?, it.u16()?);
        Ok(Handler { covers, target, class: (class != 0).then(|| pool.class(class)).transpose()? })
    })?;
    let mut lines = Attributes::read(pool, &mut reader)?
        .items("LineNumberTable", |it| Ok((index(it)?, it.u16()?.into())))?;
    lines.sort_unstable();
    let mut code = Code {
        instructions: Vec::with_capacity(opcodes.count()),
        handlers,
        lines,
        ..Code::default()
    };
    for at in 0..opcodes.count() {
        if let Some(decoder) = &mut decoder {
            decoder.line = code.line_at(at);
        }
        code.instructions.push(opcodes.instruction(at, decoder.as_deref_mut())?);
    }
    opcodes::fuse_comparisons(&mut code.instructions);
    opcodes::disable_assertions(&mut code.instructions);
    Ok(code)
}

pub(super) fn constant(literal: &LiteralConstant) -> Constant {
    match literal {
        LiteralConstant::Integer(value) => Constant::Int(*value),
        LiteralConstant::Long(value) => Constant::Long(*value),
        LiteralConstant::Float(value) => Constant::Float(*value),
        LiteralConstant::Double(value) => Constant::Double(*value),
        LiteralConstant::String(text) => Constant::String(Text::from(&**text)),
        LiteralConstant::StringBytes(bytes) => Constant::String(Text((*bytes).into())),
    }
}

pub(super) fn field_ref(class: Name, member: &NameAndType) -> Result<Rc<FieldRef>, Damage> {
    let ty = field_type(&member.descriptor)?;
    Ok(Rc::new(FieldRef { class, name: (*member.name).into(), ty }))
}

pub(super) fn method_ref(
    owner: Type,
    member: &NameAndType,
    is_of_interface: bool,
) -> Result<Rc<MethodRef>, Damage> {
    let signature = signature(&member.descriptor)?;
    Ok(Rc::new(MethodRef { owner, is_of_interface, name: (*member.name).into(), signature }))
}

pub(super) fn named_type(name: &str) -> Result<Type, Damage> {
    Type::named(name).ok_or_else(|| format!("`{name}` is not a type"))
}

pub(super) fn field_type(descriptor: &str) -> Result<Type, Damage> {
    Type::parse(descriptor).ok_or_else(|| format!("`{descriptor}` is not a type"))
}

pub(super) fn signature(descriptor: &str) -> Result<Signature, Damage> {
    Signature::parse(descriptor).ok_or_else(|| format!("`{descriptor}` is not a method's type"))
}
