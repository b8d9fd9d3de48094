//! Functions, their blocks and their values.

use std::collections::BTreeSet;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use smol_str::SmolStr;

use serde::{Deserialize, Serialize};

use super::{Exit, Inst, Op, Origin, Runner, StringId, Terminator, Type};

/// A variable or a constant of one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "value");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    pub params: Vec<Type>,
    pub result: Option<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// The integer is sign-extended from its type's width. A `bool` is 0 or 1.
    Integer(i64),
    /// The bits of a float of its type's width.
    Float(u64),
    Null,
    String(StringId),
}

#[derive(Clone, Debug)]
pub enum ValueKind {
    /// The name is for people. It need not be unique: the printer makes it so.
    Variable(SmolStr),
    /// A constant has no definition, and is available everywhere.
    Constant(Constant),
}

#[derive(Clone, Debug)]
pub struct ValueData {
    /// A rewrite may replace a value by one of a subtype, but an array only by one of the same
    /// type, since that decides the type of its elements. `Op::Copy` widens a type.
    pub ty: Type,
    pub kind: ValueKind,
}

#[derive(Clone, Debug)]
pub struct BlockData {
    /// Like a variable's name, it need not be unique.
    pub label: SmolStr,
    pub params: Vec<Value>,
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
}

impl BlockData {
    /// Adds an instruction before all others but a poll, which the passes and the lowering expect first.
    pub fn prepend(&mut self, inst: Inst) {
        let polls = self.insts.first().is_some_and(|first| matches!(first.op, Op::Poll));
        self.insts.insert(usize::from(polls), inst);
    }
}

/// What a front end expects of a function. It never changes what a program does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hint {
    /// Asks for it to be inlined at each direct call, whatever its size.
    Inline,
    /// It seldom runs.
    Cold,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub exported: bool,
    pub hint: Option<Hint>,
    pub signature: Signature,
    /// The `func` line.
    pub origin: Origin,
    pub values: PrimaryMap<Value, ValueData>,
    /// Some of the blocks may be unreachable.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// SSA values whose objects every pause must leave young or remembered, for as long as the
    /// value is live.
    pub kept_remembered: BTreeSet<Value>,
}

impl Function {
    /// Its parameters are the function's, and no edge leads to it.
    pub const ENTRY: Block = Block(0);

    /// Makes a function that has no body and no hint, and is not exported.
    pub fn declared(name: &str, signature: Signature, origin: Origin) -> Self {
        let (values, blocks, kept_remembered) = Default::default();
        let name = name.into();
        Self {
            name,
            exported: false,
            hint: None,
            signature,
            origin,
            values,
            blocks,
            kept_remembered,
        }
    }

    pub fn starts(&self, wanted: Runner) -> bool {
        self.insts().any(|inst| matches!(inst.op, Op::Spawn { runner, .. } if runner == wanted))
    }

    pub fn is_main(&self) -> bool {
        self.name == "main"
    }

    /// A function has no body if it is imported, or outside the unit that is being compiled.
    pub fn has_body(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// A copy with no body.
    pub fn declaration(&self) -> Self {
        Self {
            name: self.name.clone(),
            signature: self.signature.clone(),
            values: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            kept_remembered: BTreeSet::new(),
            ..*self
        }
    }

    pub fn params(&self) -> &[Value] {
        &self.blocks[Self::ENTRY].params
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn constant(&self, value: Value) -> Option<Constant> {
        match self.values[value].kind {
            ValueKind::Constant(constant) => Some(constant),
            ValueKind::Variable(_) => None,
        }
    }

    /// `None` for a constant.
    pub fn variable_name(&self, value: Value) -> Option<&str> {
        match &self.values[value].kind {
            ValueKind::Variable(name) => Some(name),
            ValueKind::Constant(_) => None,
        }
    }

    pub fn integer(&self, value: Value) -> Option<i64> {
        match self.constant(value)? {
            Constant::Integer(integer) => Some(integer),
            _ => None,
        }
    }

    pub fn add_variable(&mut self, name: impl Into<SmolStr>, ty: Type) -> Value {
        self.values.push(ValueData { ty, kind: ValueKind::Variable(name.into()) })
    }

    pub fn add_constant(&mut self, constant: Constant, ty: Type) -> Value {
        self.values.push(ValueData { ty, kind: ValueKind::Constant(constant) })
    }

    /// A new variable with the name and the type of `value`.
    pub fn add_variable_like(&mut self, value: Value) -> Value {
        self.values.push(self.values[value].clone())
    }

    /// A block with no parameters and no instructions.
    pub fn add_block(&mut self, label: &str, exit: Exit, origin: Origin) -> Block {
        let terminator = Terminator::new(exit, origin);
        self.blocks.push(BlockData {
            label: label.into(),
            params: vec![],
            insts: vec![],
            terminator,
        })
    }

    /// Adds an instruction with all its checks to the end of `block`, and gives its result.
    pub fn append(&mut self, block: Block, name: &str, ty: Type, op: Op, origin: Origin) -> Value {
        let result = self.add_variable(name, ty);
        let inst = Inst::new(Some(result), op, origin, self);
        self.blocks[block].insts.push(inst);
        result
    }

    /// The instructions of every block, reachable or not.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.values().flat_map(|block| &block.insts)
    }

    pub fn inst_count(&self) -> usize {
        self.blocks.values().map(|block| block.insts.len()).sum()
    }

    /// The reachable blocks, each before its successors except along a loop's back edge.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        self.search(|_, _| {})
    }

    /// Gives the reverse postorder of a depth-first search. `enter` hears of each block but the
    /// entry in preorder, with the block that it was found from.
    pub fn search(&self, mut enter: impl FnMut(Block, Block)) -> Vec<Block> {
        let start = |block: Block| {
            let exit = &self.blocks[block].terminator.exit;
            (block, exit, exit.successor_count())
        };
        let mut seen = vec![false; self.blocks.len()];
        seen[Self::ENTRY.index()] = true;
        let mut path = Vec::with_capacity(self.blocks.len());
        path.push(start(Self::ENTRY));
        let mut order = Vec::with_capacity(self.blocks.len());
        while let Some((block, exit, left)) = path.last_mut() {
            if *left == 0 {
                order.push(*block);
                path.pop();
                continue;
            }
            *left -= 1;
            let next = exit.successor(*left);
            if !std::mem::replace(&mut seen[next.index()], true) {
                enter(next, *block);
                path.push(start(next));
            }
        }
        order.reverse();
        order
    }
}
