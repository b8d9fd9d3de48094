//! Objects that own a Rust value.

use std::any::{Any, type_name};
use std::sync::Arc;

use unbar_runtime::abi::BuiltIn;

use super::Context;
use crate::ir::Type;
use crate::{Error, Handle};

const HOST_DATA: Type = Type::built_in(BuiltIn::HostData);

impl Context<'_> {
    /// Makes a `HostData` object, which owns `value` until it dies or the VM is dropped.
    ///
    /// `bytes` is the memory that the value stands for. It brings the next collection forward, but is
    /// no part of the heap's limit.
    ///
    /// Any of the VM's threads may drop the value, never in a pause. A panic in its destructor goes no
    /// further. A [`Handle`] in it is a root, so one that leads back to the object keeps both for as
    /// long as the VM lasts.
    pub fn new_host_data<T: Any + Send + Sync>(
        &mut self,
        value: T,
        bytes: usize,
    ) -> Result<Handle, Error> {
        let made = self.mutator.new_host_data(Arc::new(value), bytes);
        made.map(Handle).map_err(|exit| self.error(exit))
    }

    /// The value of a `HostData` object. It lives at least as long as the result does.
    pub fn host_data<T: Any + Send + Sync>(&self, object: &Handle) -> Result<Arc<T>, Error> {
        self.expect_type(object, HOST_DATA)?;
        let value = self.mutator.host_data(&object.0).and_then(|value| value.downcast().ok());
        value.ok_or_else(|| Error::Usage(format!("the HostData holds no `{}`", type_name::<T>())))
    }

    /// Replaces the `bytes` of [`new_host_data`](Self::new_host_data). It may collect.
    pub fn resize_host_data(&mut self, object: &Handle, bytes: usize) -> Result<(), Error> {
        self.expect_type(object, HOST_DATA)?;
        self.mutator.resize_host_data(&object.0, bytes);
        Ok(())
    }
}
