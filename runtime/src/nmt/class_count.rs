//! How many classes the compiled programs have.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::allocator::ledger;
use crate::abi::{ClassInfo, Shape};

static CLASSES: AtomicU64 = AtomicU64::new(0);
static ARRAY_CLASSES: AtomicU64 = AtomicU64::new(0);

/// Counts one program's classes, until it is dropped.
pub struct ClassCount {
    classes: u64,
    array_classes: u64,
}

impl ClassCount {
    /// `None` if tracking is off.
    pub fn new(all: &[ClassInfo]) -> Option<Self> {
        ledger()?;
        let is_instance = |class: &&ClassInfo| matches!(class.shape, Shape::Instance { .. });
        let classes = all.iter().filter(is_instance).count() as u64;
        let array_classes = all.len() as u64 - classes;
        CLASSES.fetch_add(classes, Relaxed);
        ARRAY_CLASSES.fetch_add(array_classes, Relaxed);
        Some(Self { classes, array_classes })
    }
}

impl Drop for ClassCount {
    fn drop(&mut self) {
        CLASSES.fetch_sub(self.classes, Relaxed);
        ARRAY_CLASSES.fetch_sub(self.array_classes, Relaxed);
    }
}

pub(super) fn classes() -> u64 {
    CLASSES.load(Relaxed)
}

pub(super) fn array_classes() -> u64 {
    ARRAY_CLASSES.load(Relaxed)
}
