//! Turns what `cafebabe` parsed into a [`Class`].

use std::ops::Deref;
use std::rc::Rc;

use cafebabe::attributes::{AttributeData, AttributeInfo, BootstrapMethodEntry, CodeData};
use cafebabe::constant_pool::{LiteralConstant, NameAndType};
use cafebabe::{MethodInfo, ParseOptions};
use rustc_hash::FxHashMap;

use super::{
    Class, ClassFile, Code, Constant, Damage, FieldRef, Handler, Method, MethodRef, Name,
    Signature, Text, Type, opcodes, screen,
};
use crate::Error;

/// The contents of each attribute of one kind.
macro_rules! attributes {
    ($owner:expr, $kind:ident) => {
        $owner.attributes.iter().filter_map(|attribute: &AttributeInfo| match &attribute.data {
            AttributeData::$kind(contents) => Some(contents),
            _ => None,
        })
    };
}
pub(super) use attributes;

pub fn decode(file: &str, bytes: &[u8]) -> Result<ClassFile, Error> {
    screen::version(file, bytes)?;
    let pool = screen::Pool::new(bytes);
    let bytes = pool.disguise_dynamic_constants();
    let class = parse(&bytes).and_then(|parsed| Decoder::class(file, &parsed, &pool));
    class.map_err(|cause| Error::Damaged { file: file.into(), cause })
}

fn parse(bytes: &[u8]) -> Result<cafebabe::ClassFile<'_>, Damage> {
    let outline =
        cafebabe::parse_class_with_options(bytes, ParseOptions::default().parse_bytecode(false));
    for method in &outline.map_err(|error| error.to_string())?.methods {
        if !attributes!(method, Code).all(|code| screen::jumps_are_bounded(code.code)) {
            return Err(format!("a jump leaves the method `{}`", method.name));
        }
    }
    cafebabe::parse_class(bytes).map_err(|error| error.to_string())
}

/// A class in the making. Decoding an instruction may add a method to it, or a lambda beside it.
pub(super) struct Decoder<'f> {
    pub class: Class,
    pub lambdas: Vec<Class>,
    pub pool: &'f screen::Pool<'f>,
    pub bootstraps: &'f [BootstrapMethodEntry<'f>],
    /// The line of the instruction that is being decoded.
    pub line: Option<u32>,
}

impl<'f> Decoder<'f> {
    fn class(
        file: &str,
        parsed: &'f cafebabe::ClassFile<'_>,
        pool: &'f screen::Pool,
    ) -> Result<ClassFile, Damage> {
        let name = class_name(&parsed.this_class);
        let last_part = name.rsplit('.').next().unwrap_or_default();
        let mut nested = attributes!(parsed, InnerClasses).flatten();
        let simple_name = match nested.find(|it| *it.inner_class_info == *parsed.this_class) {
            Some(nested) => nested.inner_name.as_deref().unwrap_or_default(),
            None => last_part,
        };
        let source_file = attributes!(parsed, SourceFile).next();
        let class = Class {
            simple_name: simple_name.into(),
            flags: parsed.access_flags,
            parent: parsed.super_class.as_deref().map(class_name),
            interfaces: class_names(&parsed.interfaces),
            fields: Vec::new(),
            methods: Vec::new(),
            nest_host: attributes!(parsed, NestHost).next().map(|it| class_name(it)),
            nest_members: attributes!(parsed, NestMembers).flat_map(|it| class_names(it)).collect(),
            permitted_subclasses: attributes!(parsed, PermittedSubclasses)
                .next()
                .map(|it| class_names(it)),
            host: name.clone(),
            file: file.into(),
            source_file: source_file.map_or(last_part, |it| it).into(),
            is_library: false,
            name: name.clone(),
        };
        let bootstraps = attributes!(parsed, BootstrapMethods).next().map_or(&[][..], |it| it);
        let mut decoder = Self { class, lambdas: Vec::new(), pool, bootstraps, line: None };

        let mut overloads = FxHashMap::<&str, usize>::default();
        for method in &parsed.methods {
            *overloads.entry(&method.name).or_default() += 1;
        }
        for method in &parsed.methods {
            let decoded = decoder.method(method, overloads[&*method.name] > 1);
            let decoded = decoded.map_err(|cause| format!("{cause}, in `{}`", method.name))?;
            decoder.class.methods.push(Rc::new(decoded));
        }
        decoder.add_fields(parsed)?;
        Ok(ClassFile { class: decoder.class, lambdas: decoder.lambdas })
    }

    fn method(&mut self, method: &MethodInfo, is_overloaded: bool) -> Result<Method, Damage> {
        let descriptor = method.descriptor.to_string();
        let suffix = if is_overloaded { &descriptor } else { "" };
        Ok(Method {
            owner: self.class.name.clone(),
            name: (*method.name).into(),
            signature: signature(&descriptor)?,
            flags: method.access_flags,
            symbol: format!("{}.{}{suffix}", self.class.name, method.name).into(),
            code: attributes!(method, Code).next().map(|code| self.code(code)).transpose()?,
        })
    }

    fn code(&mut self, data: &CodeData) -> Result<Code, Damage> {
        let opcodes = data.bytecode.as_ref().map_or(&[][..], |bytecode| &bytecode.opcodes);
        let index = |offset: u16| opcodes.partition_point(|&(at, _)| at < offset.into());
        let lines = attributes!(data, LineNumberTable).flatten();
        let handlers = data.exception_table.iter().map(|entry| Handler {
            covers: index(entry.start_pc)..index(entry.end_pc),
            target: index(entry.handler_pc),
            class: entry.catch_type.as_deref().map(class_name),
        });
        let mut code = Code {
            instructions: Vec::with_capacity(opcodes.len()),
            handlers: handlers.collect(),
            lines: lines.map(|it| (index(it.start_pc), it.line_number.into())).collect(),
        };
        code.lines.sort_unstable();
        for at in 0..opcodes.len() {
            self.line = code.line_at(at);
            code.instructions.push(self.instruction(opcodes, at, data.code)?);
        }
        opcodes::fuse_comparisons(&mut code.instructions);
        opcodes::disable_assertions(&mut code.instructions);
        Ok(code)
    }
}

pub(super) fn class_name(internal: &str) -> Name {
    internal.replace('/', ".").into()
}

fn class_names(internal: &[impl Deref<Target = str>]) -> Vec<Name> {
    internal.iter().map(|it| class_name(it)).collect()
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

pub(super) fn field_ref(class: &str, member: &NameAndType) -> Result<Rc<FieldRef>, Damage> {
    let ty = field_type(&member.descriptor)?;
    Ok(Rc::new(FieldRef { class: class_name(class), name: (*member.name).into(), ty }))
}

pub(super) fn method_ref(
    class: &str,
    member: &NameAndType,
    is_of_interface: bool,
) -> Result<Rc<MethodRef>, Damage> {
    let (owner, signature) = (named_type(class)?, signature(&member.descriptor)?);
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
