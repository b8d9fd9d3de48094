//! Making weak references and their queues.

use super::Running;
use crate::Exit;
use crate::heap::Object;

impl Running<'_> {
    /// `Entry::NewWeak`.
    ///
    /// # Safety
    ///
    /// `value` must be an `any` that holds no stack object.
    pub unsafe fn new_weak(
        &mut self,
        _key: Object,
        _value: u64,
        _queue: Option<Object>,
    ) -> Result<Object, Exit> {
        unimplemented!()
    }

    /// `Entry::NewWeakQueue`.
    pub fn new_weak_queue(&mut self) -> Result<Object, Exit> {
        unimplemented!()
    }

    /// `Entry::NextCleared`.
    pub fn next_cleared(&mut self, _queue: Object) -> Option<Object> {
        unimplemented!()
    }
}
