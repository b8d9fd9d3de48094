//! Where each SSA value comes from.

use cranelift_entity::SecondaryMap;

use super::{ControlFlow, Point, table};
use crate::ir::{Block, Function, Op, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    /// The parameter of that block with that index.
    Parameter(Block, usize),
    /// The result of the instruction there.
    Result(Point),
}

impl Definition {
    pub fn block(self) -> Block {
        match self {
            Self::Parameter(block, _) | Self::Result(Point { block, .. }) => block,
        }
    }
}

pub struct Definitions {
    definitions: SecondaryMap<Value, Option<Definition>>,
    originals: SecondaryMap<Value, Option<Value>>,
}

impl Definitions {
    pub fn new(function: &Function, flow: &ControlFlow) -> Self {
        let mut found =
            Self { definitions: table(function.values.len()), originals: SecondaryMap::new() };
        for &block in flow.order() {
            let data = &function.blocks[block];
            for (index, &param) in data.params.iter().enumerate() {
                found.definitions[param] = Some(Definition::Parameter(block, index));
            }
            for (index, inst) in data.insts.iter().enumerate() {
                let Some(result) = inst.result else { continue };
                found.definitions[result] = Some(Definition::Result(Point { block, index }));
                if let Op::Copy(value) | Op::Cast { value, .. } = inst.op {
                    found.originals[result] = Some(found.original(value));
                }
            }
        }
        found
    }

    /// Where `value` is defined, or `None` for a constant.
    pub fn of(&self, value: Value) -> Option<Definition> {
        self.definitions[value]
    }

    /// The operation that gives `value`, unless it is a parameter or a constant.
    pub fn op<'f>(&self, function: &'f Function, value: Value) -> Option<&'f Op> {
        match self.of(value)? {
            Definition::Result(point) => point.inst(function).map(|inst| &inst.op),
            Definition::Parameter(..) => None,
        }
    }

    /// The *original* of `value` is what it is a copy or a cast of, through any number of them. Any
    /// other value is its own original.
    pub fn original(&self, value: Value) -> Value {
        self.originals[value].unwrap_or(value)
    }
}
