//! The host's making of objects, and what it can ask of any of them.

use unbar_runtime::abi;

use super::Context;
use crate::ir::verify::typing::origin_of;
use crate::{Error, Handle};

impl Context<'_> {
    /// Makes an instance of a class, with every field zero, false or null.
    pub fn new_object(&mut self, class: &str) -> Result<Handle, Error> {
        let refused = |why| Error::Usage(format!("cannot make a `{class}`: {why}"));
        let found = self.modules.declarations().type_named(class);
        let found = found.and_then(|(ty, number)| Some((ty.as_class()?, number)));
        let (id, number) = found.ok_or_else(|| refused("the module has no such class"))?;
        if let Some(built_in) = id.as_built_in() {
            Err(refused(origin_of(built_in)))
        } else if self.modules.declarations().classes.unimplemented(id).is_some() {
            Err(refused("it has an abstract method"))
        } else {
            self.allocate(number, 0)
        }
    }

    /// The object's class or array type, as the IR names it.
    pub fn type_name(&self, object: &Handle) -> Result<String, Error> {
        Ok(self.modules.type_name(self.type_of(object)?))
    }

    /// Whether two handles hold one object.
    pub fn same_object(&self, a: &Handle, b: &Handle) -> Result<bool, Error> {
        self.type_of(a).and(self.type_of(b))?;
        Ok(self.mutator.same(&a.0, &b.0))
    }

    pub(super) fn allocate(&mut self, class: abi::ClassId, length: usize) -> Result<Handle, Error> {
        // Any length that is too large for this is out of memory all the same.
        let length = i64::try_from(length).unwrap_or(i64::MAX);
        self.mutator.allocate(class, length).map(Handle).map_err(|exit| self.error(exit))
    }
}
