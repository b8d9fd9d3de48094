//! The host's reading and writing of fields and statics, and of any one place in an object.

#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use cranelift_entity::EntityRef;
use unbar_runtime::{Root, Width};

use super::context::null_for_handle;
use super::convert::Convert;
use super::function::of_another_program;
use super::typed::Typed;
use super::{Context, Program, Value};
use crate::artifact::{Declarations, Field};
use crate::ir::Type;
use crate::{Error, Handle};

/// A field, an element or a static that an object of the context's VM is known to have.
pub(super) struct Member<'a> {
    object: &'a Root,
    offset: usize,
    ty: Type,
}

impl<'a> Member<'a> {
    /// # Safety
    ///
    /// The object must have a place of exactly that type at that offset.
    #[inline]
    pub unsafe fn new(object: &'a Root, offset: usize, ty: Type) -> Self {
        Self { object, offset, ty }
    }

    #[inline]
    fn width(&self) -> Width {
        match self.ty.size() {
            _ if self.ty == Type::ANY => Width::Any,
            _ if self.ty.is_reference() => Width::Reference,
            1 => Width::One,
            2 => Width::Two,
            4 => Width::Four,
            _ => Width::Eight,
        }
    }

    pub fn value(&self, context: &Context) -> Value {
        self.read(context).expect("a `Value` can hold null")
    }

    /// `None` for a null that `T` cannot hold.
    #[inline]
    fn read<T: Convert>(&self, context: &Context) -> Option<T> {
        // SAFETY: the object has this member.
        let word = unsafe { context.mutator.load(self.object, self.offset, self.width()) };
        T::from_word(word, self.ty)
    }

    pub fn set_value(&self, context: &mut Context, value: Value) -> Result<(), Error> {
        // SAFETY: a `Value` suits any type.
        unsafe { self.write(context, value) }
    }

    /// # Safety
    ///
    /// `T` must suit the member's type.
    #[inline]
    unsafe fn write<T: Convert>(&self, context: &mut Context, value: T) -> Result<(), Error> {
        let word = value.into_word(context, self.ty);
        let mut word = word.map_err(|found| context.wrong_type(self.ty, &found))?;
        context.mutator.box_wide(&mut word).map_err(|exit| context.error(*exit))?;
        // SAFETY: the object has this member, and the value was just checked against its type.
        unsafe { context.mutator.store(self.object, self.offset, self.width(), &word) };
        Ok(())
    }
}

impl Declarations {
    /// The fields of a class, and then those of each superclass. An array has none.
    fn fields_of(&self, ty: Type) -> impl Iterator<Item = impl Iterator<Item = &Field>> {
        let Self { classes, fields, .. } = self;
        let owners = ty.as_class().into_iter().flat_map(|class| classes.ancestors(class));
        owners.map(|class| classes[class].fields.iter().map(|id| &fields[id.index()]))
    }

    fn field_of(&self, ty: Type, name: &str) -> Result<&Field, Error> {
        let missing =
            || Error::Usage(format!("{} has no field `{name}`", self.classes.type_name(ty)));
        self.fields_of(ty).flatten().find(|field| field.name == name).ok_or_else(missing)
    }

    fn exported_static(&self, name: &str) -> Result<&Field, Error> {
        let statics = &self.statics;
        let name = name.strip_prefix('@').filter(|_| !statics.contains_key(name)).unwrap_or(name);
        match statics.get(name) {
            Some((field, true)) => Ok(field),
            Some(_) => Err(format!("@{name} is not exported: declare it with `export static`")),
            None => Err(format!("the module has no static @{name}")),
        }
        .map_err(Error::Usage)
    }
}

impl Program {
    /// Looks up a field of a class, its own or an inherited one, and checks its type.
    pub fn field<T: Typed>(&self, class: &str, name: &str) -> Result<TypedField<T>, Error> {
        let missing = || Error::Usage(format!("the module has no class `{class}`"));
        let (owner, first) = self.declarations().type_named(class).ok_or_else(missing)?;
        let (field, title) =
            (self.declarations().field_of(owner, name)?.clone(), format!("`{class}.{name}`"));
        if !T::suits(field.ty) {
            let (declared, rust) = (self.type_name(field.ty), T::NAME);
            let flaw =
                format!("{title} is declared as `{declared}`, which `{rust}` does not match");
            return Err(Error::Usage(flaw));
        }
        // Classes are numbered in preorder.
        let Declarations { classes, numbered_types, .. } = self.declarations();
        let later = numbered_types[first.0 as usize..].iter();
        let count =
            later.take_while(|ty| ty.is_some_and(|ty| classes.is_subtype(ty, owner))).count();
        let (program, classes) = (self.clone(), first.0..first.0 + count as u32);
        Ok(TypedField { program, owner, classes, field, title, ty: PhantomData })
    }
}

impl Context<'_> {
    /// Reads a field, its class's own or an inherited one. [`Program::field`] gives a faster way.
    pub fn field(&self, object: &Handle, name: &str) -> Result<Value, Error> {
        Ok(self.find_field(object, name)?.value(self))
    }

    /// Writes a field.
    pub fn set_field(
        &mut self,
        object: &Handle,
        name: &str,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        self.find_field(object, name)?.set_value(self, value.into())
    }

    /// The name and value of each field, in the order of their declarations, inherited ones first.
    /// An array has none.
    pub fn fields(&self, object: &Handle) -> Result<Vec<(String, Value)>, Error> {
        let declared = self.modules.declarations();
        let by_class: Vec<_> = declared.fields_of(self.type_of(object)?).collect();
        let named = by_class.into_iter().rev().flatten().map(|field| {
            // SAFETY: it is a field of the object's own class.
            (field.name.clone(), unsafe { member(&object.0, field) }.value(self))
        });
        Ok(named.collect())
    }

    /// Reads an `export static`. The passes take it that the host leaves the others alone.
    pub fn static_value(&self, name: &str) -> Result<Value, Error> {
        let statics = self.mutator.statics_object();
        Ok(self.find_static(&statics, name)?.value(self))
    }

    /// Writes an `export static`.
    pub fn set_static(&mut self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        let statics = self.mutator.statics_object();
        self.find_static(&statics, name)?.set_value(self, value.into())
    }

    fn find_static<'a>(&self, statics: &'a Root, name: &str) -> Result<Member<'a>, Error> {
        let declared = self.modules.declarations();
        // SAFETY: both callers pass the object whose fields are the statics.
        Ok(unsafe { member(statics, declared.exported_static(name)?) })
    }

    fn find_field<'a>(&self, object: &'a Handle, name: &str) -> Result<Member<'a>, Error> {
        let declared = self.modules.declarations();
        let field = declared.field_of(self.type_of(object)?, name)?;
        // SAFETY: it is a field of the object's own class.
        Ok(unsafe { member(&object.0, field) })
    }
}

/// # Safety
///
/// The object must have that field.
#[inline]
unsafe fn member<'a>(object: &'a Root, field: &Field) -> Member<'a> {
    // SAFETY: as the caller promises.
    unsafe { Member::new(object, field.offset as usize, field.ty) }
}

/// A field with a [Rust type](crate::typed), for any VM of its program. [`Program::field`] makes one.
///
/// Its object may be of the class that it was looked up in, or of a subclass.
pub struct TypedField<T> {
    program: Program,
    owner: Type,
    /// The numbers of that class and of the program's own subclasses.
    classes: Range<u32>,
    field: Field,
    /// Messages call the field by this.
    title: String,
    ty: PhantomData<fn(T) -> T>,
}

impl<T: Typed> TypedField<T> {
    /// Reads the field of `object`.
    #[inline]
    pub fn get(&self, context: &Context, object: &Handle) -> Result<T, Error> {
        self.member_of(context, object)?.read(context).ok_or_else(|| null_for_handle(&self.title))
    }

    /// Writes the field of `object`.
    #[inline]
    pub fn set(&self, context: &mut Context, object: &Handle, value: T) -> Result<(), Error> {
        // SAFETY: the lookup checked that `T` suits the field.
        unsafe { self.member_of(context, object)?.write(context, value) }
    }

    #[inline]
    fn member_of<'a>(&self, context: &Context, object: &'a Handle) -> Result<Member<'a>, Error> {
        if !self.program.is(&context.modules.program) {
            return Err(of_another_program(&self.title));
        } else if !context.mutator.owns(&object.0) || !self.classes.contains(&object.0.class().0) {
            context.expect_type(object, self.owner)?;
        }
        // SAFETY: the object is of this program, and its class is the field's or a subclass.
        Ok(unsafe { member(&object.0, &self.field) })
    }
}

impl<T> Clone for TypedField<T> {
    fn clone(&self) -> Self {
        let (program, classes) = (self.program.clone(), self.classes.clone());
        Self { program, classes, field: self.field.clone(), title: self.title.clone(), ..*self }
    }
}

impl<T> fmt::Debug for TypedField<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("TypedField").field(&self.title).finish()
    }
}
