//! The host's making, reading and writing of objects.

use cranelift_entity::EntityRef;
use unbar_runtime::abi::header::ELEMENTS_OFFSET;
use unbar_runtime::{Width, abi};

use super::{Context, Value};
use crate::artifact::Declarations;
use crate::ir::Type;
use crate::ir::verify::typing::origin_of;
use crate::{Error, Handle};

/// A field or an element that an object is known to have.
struct Member<'a> {
    object: &'a Handle,
    offset: usize,
    ty: Type,
}

impl Member<'_> {
    fn width(&self) -> Width {
        match self.ty.size() {
            _ if self.ty.is_reference() => Width::Reference,
            1 => Width::One,
            2 => Width::Two,
            4 => Width::Four,
            _ => Width::Eight,
        }
    }
}

impl Context<'_> {
    /// Makes an instance of a class, with every field zero, false or null.
    pub fn new_object(&mut self, class: &str) -> Result<Handle, Error> {
        let refused = |why| Error::Usage(format!("cannot make a `{class}`: {why}"));
        let found = self.program.type_named(class);
        let found = found.and_then(|(ty, number)| Some((ty.as_class()?, number)));
        let (id, number) = found.ok_or_else(|| refused("the module has no such class"))?;
        if Type::class(id) == Type::THREAD {
            Err(refused("only `spawn` makes one"))
        } else if let Some(built_in) = id.as_built_in() {
            Err(refused(origin_of(built_in)))
        } else if self.program.declarations().classes.unimplemented(id).is_some() {
            Err(refused("it has an abstract method"))
        } else {
            self.allocate(number, 0)
        }
    }

    /// Makes an array whose elements have the type `element`, such as `i64` or `Node[]`.
    ///
    /// The module must mention that array type somewhere, since compiled code knows no other.
    pub fn new_array(&mut self, element: &str, length: usize) -> Result<Handle, Error> {
        let name = format!("{element}[]");
        let ty = self.program.type_named(&name).filter(|(ty, _)| ty.element().is_some());
        let unknown = || Error::Usage(format!("the module never mentions the type `{name}`"));
        self.allocate(ty.ok_or_else(unknown)?.1, length)
    }

    /// Makes an `i8[]` of these bytes, which is what the IR has for a string.
    pub fn new_string(&mut self, bytes: impl AsRef<[u8]>) -> Result<Handle, Error> {
        let bytes = bytes.as_ref();
        let string =
            self.allocate(self.program.loaded().image.immortals.byte_array, bytes.len())?;
        // SAFETY: the array was just made with that many bytes.
        unsafe { self.mutator.write_bytes(&string.0, ELEMENTS_OFFSET as usize, bytes) };
        Ok(string)
    }

    /// A copy of the elements of an `i8[]`.
    pub fn bytes(&self, string: &Handle) -> Result<Vec<u8>, Error> {
        if self.type_of(string)? != Type::STRING {
            return Err(Error::Usage(format!("expected i8[], found {}", self.type_name(string)?)));
        }
        let mut bytes = vec![0; self.length(string)?];
        // SAFETY: it is a byte array of that length.
        unsafe { self.mutator.read_bytes(&string.0, ELEMENTS_OFFSET as usize, &mut bytes) };
        Ok(bytes)
    }

    /// The object's class or array type, as the IR names it.
    pub fn type_name(&self, object: &Handle) -> Result<String, Error> {
        Ok(self.program.type_name(self.type_of(object)?))
    }

    /// Whether two handles hold one object.
    pub fn same_object(&self, a: &Handle, b: &Handle) -> Result<bool, Error> {
        self.type_of(a).and(self.type_of(b))?;
        Ok(self.mutator.same(&a.0, &b.0))
    }

    /// The length of an array.
    pub fn length(&self, array: &Handle) -> Result<usize, Error> {
        self.element_type(array)?;
        Ok(self.mutator.length(&array.0) as usize)
    }

    /// Reads a field, its class's own or an inherited one.
    pub fn field(&self, object: &Handle, name: &str) -> Result<Value, Error> {
        Ok(self.read(self.find_field(object, name)?))
    }

    /// Writes a field.
    pub fn set_field(
        &mut self,
        object: &Handle,
        name: &str,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        self.write(self.find_field(object, name)?, &value.into())
    }

    /// Reads an element of an array.
    pub fn element(&self, array: &Handle, index: usize) -> Result<Value, Error> {
        Ok(self.read(self.find_element(array, index)?))
    }

    /// Writes an element of an array.
    pub fn set_element(
        &mut self,
        array: &Handle,
        index: usize,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        self.write(self.find_element(array, index)?, &value.into())
    }

    fn allocate(&mut self, class: abi::ClassId, length: usize) -> Result<Handle, Error> {
        // Any length that is too large for this is out of memory all the same.
        let length = i64::try_from(length).unwrap_or(i64::MAX);
        self.mutator.allocate(class, length).map(Handle).map_err(|exit| self.error(exit))
    }

    fn element_type(&self, array: &Handle) -> Result<Type, Error> {
        match self.type_of(array)?.element() {
            Some(element) => Ok(element),
            None => {
                Err(Error::Usage(format!("expected an array, found {}", self.type_name(array)?)))
            }
        }
    }

    fn find_field<'a>(&self, object: &'a Handle, name: &str) -> Result<Member<'a>, Error> {
        let Declarations { classes, fields, .. } = self.program.declarations();
        let owners =
            self.type_of(object)?.as_class().into_iter().flat_map(|it| classes.ancestors(it));
        let mut fields =
            owners.flat_map(|class| &classes[class].fields).map(|id| &fields[id.index()]);
        let Some(field) = fields.find(|field| field.name == name) else {
            return Err(Error::Usage(format!("{} has no field `{name}`", self.type_name(object)?)));
        };
        Ok(Member { object, offset: field.offset as usize, ty: field.ty })
    }

    fn find_element<'a>(&self, array: &'a Handle, index: usize) -> Result<Member<'a>, Error> {
        let (ty, length) = (self.element_type(array)?, self.length(array)?);
        if index >= length {
            return Err(Error::Usage(format!(
                "index {index} is outside an array of length {length}"
            )));
        }
        Ok(Member {
            object: array,
            offset: ELEMENTS_OFFSET as usize + index * ty.size() as usize,
            ty,
        })
    }

    fn read(&self, member: Member) -> Value {
        // SAFETY: a `Member` is made only from the object's own class and length.
        let word = unsafe { self.mutator.load(&member.object.0, member.offset, member.width()) };
        Value::from_word(word, member.ty)
    }

    fn write(&mut self, member: Member, value: &Value) -> Result<(), Error> {
        let word = self.word(value, member.ty).map_err(|found| {
            Error::Usage(format!("expected {}, found {found}", self.program.type_name(member.ty)))
        })?;
        // SAFETY: as in `read`, and the value was just checked against the member's exact type.
        unsafe { self.mutator.store(&member.object.0, member.offset, member.width(), &word) };
        Ok(())
    }
}
