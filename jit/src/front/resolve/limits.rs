//! How large declarations may be. Each limit is far above real use, and keeps tables and frames small.

use super::Resolved;
use crate::front::syntax::{Problem, Span};

pub struct Limit {
    most: usize,
    what: &'static str,
}

pub const DIMENSIONS: Limit = Limit { most: u8::MAX as usize, what: "array dimensions" };
pub const SUPERCLASSES: Limit = Limit { most: 1024, what: "superclasses" };
pub const INTERFACES: Limit = Limit { most: 1024, what: "interfaces, counting inherited ones" };
pub const FIELDS: Limit = Limit { most: 65_535, what: "fields, counting inherited ones" };
pub const PARAMETERS: Limit = Limit { most: 1024, what: "parameters" };

impl Limit {
    pub fn check(&self, count: usize, span: Span) -> Resolved<()> {
        let Self { most, what } = *self;
        if count <= most {
            return Ok(());
        }
        Err(Problem::new(span, format!("too many {what}: found {count}, and the limit is {most}")))
    }
}
