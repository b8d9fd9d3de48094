//! Decodes a class's fields, so that `final` and a constant value can be relied on.
//!
//! `javac` gives a constant only to a field that never changes, and writes a `final` only while it
//! initialises. Other compilers and older class files need not.

use std::rc::Rc;

use cafebabe::FieldAccessFlags;
use cafebabe::constant_pool::BootstrapArgument;
use rustc_hash::FxHashSet;

use super::assembler::Assembler;
use super::decode::{self, Decoder};
use super::layout::Layout;
use super::{Damage, Field, FieldRef, Instruction, Method, Name, Signature, Type};

/// Before this version of class files, any method of a class may write its final fields.
const STRICT_FINALS: u16 = 53;

impl Decoder<'_> {
    /// The methods must have been decoded.
    pub fn add_fields(&mut self, layout: &Layout) -> Result<(), Damage> {
        let owner = self.class.name.clone();
        // The library is `javac`'s work, and a search would decode all of its methods.
        let is_searched = !self.class.is_library() && !layout.fields.is_empty();
        let is_lax = is_searched && layout.major_version < STRICT_FINALS;
        let written = self.written_by(|_| is_searched);
        let written_late = self.written_by(|method| is_lax && !method.name.starts_with('<'));
        let (pool, namesakes) = (self.pool, decode::namesakes(&layout.fields));
        let mut setter = None;
        for field in &layout.fields {
            let (name, descriptor) = (Name::from(&*field.name), pool.text(field.descriptor)?);
            let key = (name.clone(), decode::field_type(&descriptor)?);
            let mut flags = FieldAccessFlags::from_bits_truncate(field.flags);
            if written_late.contains(&key) {
                flags.remove(FieldAccessFlags::FINAL);
            }
            let constant = field.attributes.first("ConstantValue", |it| {
                match pool.loadable(it.u16()?)? {
                    BootstrapArgument::LiteralConstant(literal) => Ok(decode::constant(&literal)),
                    _ => Err(format!("the value of `{name}` is no number or string")),
                }
            })?;
            let mut constant = constant.filter(|_| flags.contains(FieldAccessFlags::STATIC));
            let can_change = !flags.contains(FieldAccessFlags::FINAL) || written.contains(&key);
            let ty = key.1;
            if let Some(first) = constant.take_if(|_| can_change) {
                let place = FieldRef { class: owner.clone(), name: name.clone(), ty: ty.clone() };
                let a: &mut Assembler = setter.get_or_insert_default();
                a.add(Instruction::Push(first)).add(Instruction::PutStatic(Rc::new(place)));
            }
            let symbol = match namesakes[&*name] {
                1 => [&owner, ".", &name].concat().into(),
                _ => format!("{owner}.{name}:{descriptor}").into(),
            };
            let field = Field { owner: owner.clone(), name, ty, flags, symbol, constant };
            self.class.fields.push(Rc::new(field));
        }
        if let Some(mut body) = setter {
            body.add(Instruction::Return { has_value: false });
            self.outline("constants", Signature::new([], Type::Void), body);
        }
        Ok(())
    }

    /// The names and types of the class's own fields that the chosen methods write.
    fn written_by(&self, is_chosen: impl Fn(&Method) -> bool) -> FxHashSet<(Name, Type)> {
        let methods = self.class.methods.iter().filter(|it| is_chosen(it));
        let instructions = methods.flat_map(|it| &it.code).flat_map(|code| &code.instructions);
        let own = instructions.filter_map(|instruction| match instruction {
            Instruction::PutField(field) | Instruction::PutStatic(field) => {
                (field.class == self.class.name).then(|| (field.name.clone(), field.ty.clone()))
            }
            _ => None,
        });
        own.collect()
    }
}
