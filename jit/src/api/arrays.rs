//! The host's making, reading and writing of arrays: by element, or primitive ones by range.

#![allow(unsafe_code)]

use std::slice;

use unbar_runtime::abi::header::ELEMENTS_OFFSET;

use super::fields::Member;
use super::typed::Element;
use super::{Context, Value};
use crate::ir::Type;
use crate::{Error, Handle};

impl Context<'_> {
    /// Makes an array whose elements have the type `element`, such as `i64` or `Node[]`.
    ///
    /// The module must mention that array type somewhere, since compiled code knows no other.
    pub fn new_array(&mut self, element: &str, length: usize) -> Result<Handle, Error> {
        self.new_array_named(&format!("{element}[]"), length)
    }

    /// Makes a primitive array with these elements. The module must mention its type.
    pub fn new_array_from<T: Element>(&mut self, elements: &[T]) -> Result<Handle, Error> {
        let array = self.new_array_named(T::ARRAY_NAME, elements.len())?;
        self.write_elements(&array, 0, elements).map(|()| array)
    }

    /// Makes an `i8[]` of these bytes, which is what the IR has for a string.
    pub fn new_string(&mut self, bytes: impl AsRef<[u8]>) -> Result<Handle, Error> {
        let bytes = bytes.as_ref();
        let string =
            self.allocate(self.modules.program.loaded().image.immortals.byte_array, bytes.len())?;
        self.write_elements(&string, 0, bytes).map(|()| string)
    }

    /// A copy of the elements of an `i8[]`.
    pub fn bytes(&self, string: &Handle) -> Result<Vec<u8>, Error> {
        self.elements(string)
    }

    /// The length of an array.
    pub fn length(&self, array: &Handle) -> Result<usize, Error> {
        self.element_type(array)?;
        Ok(self.mutator.length(&array.0) as usize)
    }

    /// Reads an element of an array.
    pub fn element(&self, array: &Handle, index: usize) -> Result<Value, Error> {
        Ok(self.find_element(array, index)?.value(self))
    }

    /// Writes an element of an array.
    pub fn set_element(
        &mut self,
        array: &Handle,
        index: usize,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        self.find_element(array, index)?.set_value(self, value.into())
    }

    /// A copy of all the elements of a primitive array.
    pub fn elements<T: Element>(&self, array: &Handle) -> Result<Vec<T>, Error> {
        let mut elements = vec![T::default(); self.primitive_length::<T>(array)?];
        self.read_elements(array, 0, &mut elements).map(|()| elements)
    }

    /// Fills `elements` from a primitive array, starting at the index `start`.
    ///
    /// If another thread is writing the array, each element is still one that was written whole.
    pub fn read_elements<T: Element>(
        &self,
        array: &Handle,
        start: usize,
        elements: &mut [T],
    ) -> Result<(), Error> {
        let offset = self.find_range::<T>(array, start, elements.len())?;
        let size = size_of_val(elements);
        // SAFETY: any bytes are a `T` but for a `bool`, and those are put right below.
        let bytes = unsafe { slice::from_raw_parts_mut(elements.as_mut_ptr().cast::<u8>(), size) };
        // SAFETY: the range was just checked, and an array's length never changes.
        unsafe { self.mutator.read_bytes(&array.0, offset, bytes) };
        if T::TYPE == Type::BOOL {
            // A race can show an element before its first store, when it may be any byte.
            bytes.iter_mut().for_each(|byte| *byte = (*byte != 0).into());
        }
        Ok(())
    }

    /// Copies `elements` into a primitive array, starting at the index `start`.
    pub fn write_elements<T: Element>(
        &mut self,
        array: &Handle,
        start: usize,
        elements: &[T],
    ) -> Result<(), Error> {
        let offset = self.find_range::<T>(array, start, elements.len())?;
        // SAFETY: a `T` has no padding. The range was just checked, and a length never changes.
        unsafe {
            let bytes = slice::from_raw_parts(elements.as_ptr().cast(), size_of_val(elements));
            self.mutator.write_bytes(&array.0, offset, bytes);
        }
        Ok(())
    }

    fn new_array_named(&mut self, name: &str, length: usize) -> Result<Handle, Error> {
        let ty =
            self.modules.declarations().type_named(name).filter(|(ty, _)| ty.element().is_some());
        let unknown = || Error::Usage(format!("the module never mentions the type `{name}`"));
        self.allocate(ty.ok_or_else(unknown)?.1, length)
    }

    fn element_type(&self, array: &Handle) -> Result<Type, Error> {
        match self.type_of(array)?.element() {
            Some(element) => Ok(element),
            None => {
                Err(Error::Usage(format!("expected an array, found {}", self.type_name(array)?)))
            }
        }
    }

    fn find_element<'a>(&self, array: &'a Handle, index: usize) -> Result<Member<'a>, Error> {
        let (ty, length) = (self.element_type(array)?, self.length(array)?);
        if index >= length {
            return Err(Error::Usage(format!(
                "index {index} is outside an array of length {length}"
            )));
        }
        let offset = ELEMENTS_OFFSET as usize + index * ty.size() as usize;
        // SAFETY: the type and the length are the array's own.
        Ok(unsafe { Member::new(&array.0, offset, ty) })
    }

    /// Refuses anything but an array of `T`.
    fn primitive_length<T: Element>(&self, array: &Handle) -> Result<usize, Error> {
        self.expect_type(array, Type { dimensions: 1, ..T::TYPE })?;
        Ok(self.mutator.length(&array.0) as usize)
    }

    /// Gives the offset of the range's first element.
    fn find_range<T: Element>(
        &self,
        array: &Handle,
        start: usize,
        count: usize,
    ) -> Result<usize, Error> {
        let length = self.primitive_length::<T>(array)?;
        if start > length || count > length - start {
            return Err(Error::Usage(format!(
                "a range of {count} from index {start} is outside an array of length {length}"
            )));
        }
        Ok(ELEMENTS_OFFSET as usize + start * size_of::<T>())
    }
}
