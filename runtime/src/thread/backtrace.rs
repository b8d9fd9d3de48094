//! Backtraces and caught traps as objects.

use super::Running;
use crate::Exit;
use crate::heap::Object;

impl Running<'_> {
    pub fn take_backtrace(&mut self) -> Result<Object, Exit> {
        unimplemented!()
    }

    pub fn take_trap(&mut self, _first_lock: u64) -> Result<Object, Exit> {
        unimplemented!()
    }

    pub fn trap_text(&mut self, _trap: Object) -> Result<Object, Exit> {
        unimplemented!()
    }

    pub fn frame_count(&mut self, _backtrace: Object) -> Result<u64, Exit> {
        unimplemented!()
    }

    pub fn frame_function(&mut self, _backtrace: Object, _index: i64) -> Result<Object, Exit> {
        unimplemented!()
    }

    pub fn frame_file(&mut self, _backtrace: Object, _index: i64) -> Result<Option<Object>, Exit> {
        unimplemented!()
    }

    pub fn frame_line(&mut self, _backtrace: Object, _index: i64) -> Result<u64, Exit> {
        unimplemented!()
    }
}
