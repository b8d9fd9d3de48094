//! Writes bytecode for the methods that the importer makes. An instruction that is too large to translate
//! directly is *outlined*: it becomes a call of such a method.

use std::rc::Rc;

use cafebabe::MethodAccessFlags;
use unbar::builder::CompareOp;

use super::decode::Decoder;
use super::{
    Code, Constant, Damage, Instruction, Invoke, LazyCode, Method, MethodRef, Shuffle, Signature,
    Test, Type,
};

#[derive(Default)]
pub struct Assembler {
    instructions: Vec<Instruction>,
}

/// A branch that does not know its target yet.
#[must_use]
pub struct Skip(usize);

impl Assembler {
    pub fn add(&mut self, instruction: Instruction) -> &mut Self {
        self.instructions.push(instruction);
        self
    }

    pub fn int(&mut self, value: i32) -> &mut Self {
        self.add(Instruction::Push(Constant::Int(value)))
    }

    pub fn load(&mut self, local: usize) -> &mut Self {
        self.add(Instruction::Load(local))
    }

    pub fn duplicate(&mut self) -> &mut Self {
        self.add(Instruction::Shuffle(Shuffle::Duplicate { words: 1, under: 0 }))
    }

    pub fn drop(&mut self, ty: &Type) -> &mut Self {
        self.add(Instruction::Shuffle(Shuffle::Pop { words: ty.words() }))
    }

    pub fn invoke(
        &mut self,
        kind: Invoke,
        (class, name): (&str, &str),
        params: impl IntoIterator<Item = Type>,
        result: Type,
    ) -> &mut Self {
        self.add(Instruction::Invoke(
            kind,
            Rc::new(MethodRef::new(class, name, Signature::new(params, result))),
        ))
    }

    pub fn return_value(&mut self) -> &mut Self {
        self.add(Instruction::Return { has_value: true })
    }

    pub fn skip_if(&mut self, test: Test) -> Skip {
        let at = self.instructions.len();
        self.add(Instruction::Branch { test, yes: at, no: at + 1 });
        Skip(at)
    }

    /// Makes the next instruction the target of `skips`.
    pub fn land(&mut self, skips: impl IntoIterator<Item = Skip>) -> &mut Self {
        let here = self.instructions.len();
        for Skip(at) in skips {
            if let Instruction::Branch { yes, .. } = &mut self.instructions[at] {
                *yes = here;
            }
        }
        self
    }

    /// Casts, boxes, unboxes or widens the top of the stack.
    pub fn adapt(&mut self, from: &Type, to: &Type) -> &mut Self {
        match (from.box_class(), to.box_class()) {
            (None, None) if from == to => self,
            (None, None) => self.add(Instruction::Cast(to.clone())),
            (Some(_), Some(_)) if from.widened() == to.widened() => self,
            (Some(_), Some(_)) => self.add(Instruction::Convert(to.clone())),
            (Some(own_box), None) => {
                let primitive = to.unboxed().unwrap_or_else(|| from.clone());
                let class = primitive.box_class().unwrap_or(own_box);
                self.adapt(from, &primitive);
                self.invoke(Invoke::Static, (class, "valueOf"), [primitive], Type::class(class))
            }
            (None, Some(own_box)) => {
                let (class, primitive) = match (from.unboxed(), to) {
                    (Some(primitive), _) => (primitive.box_class().unwrap_or(own_box), primitive),
                    (None, Type::Boolean | Type::Char) => (own_box, to.clone()),
                    (None, _) => ("java.lang.Number", to.clone()),
                };
                let getter = format!("{primitive}Value");
                self.add(Instruction::Cast(Type::class(class)));
                self.invoke(Invoke::Virtual, (class, &getter), [], primitive.clone());
                self.adapt(&primitive, to)
            }
        }
    }

    pub fn finish(self, line: Option<u32>) -> LazyCode {
        let lines = line.map(|line| (0, line)).into_iter().collect();
        Code { instructions: self.instructions, lines, ..Code::default() }.ready()
    }
}

/// Each parameter with its local, when the first is in `first`.
pub fn with_locals(params: &[Type], first: usize) -> impl Iterator<Item = (usize, &Type)> {
    params.iter().scan(first, |next, ty| Some((std::mem::replace(next, *next + ty.words()), ty)))
}

impl Decoder<'_> {
    /// Adds a static method to the class, and gives the instruction that calls it.
    pub fn outline(&mut self, purpose: &str, signature: Signature, body: Assembler) -> Instruction {
        let name = format!("<{purpose} {}>", self.class.methods.len());
        self.class.methods.push(Rc::new(Method {
            owner: self.class.name.clone(),
            name: name.as_str().into(),
            signature: signature.clone(),
            flags: MethodAccessFlags::STATIC | MethodAccessFlags::PRIVATE,
            symbol: format!("{}.{name}", self.class.name).into(),
            code: Some(body.finish(self.line)),
            source_file: None,
        }));
        let method = MethodRef::new(&self.class.name, &name, signature);
        let is_of_interface = self.class.is_interface();
        Instruction::Invoke(Invoke::Static, Rc::new(MethodRef { is_of_interface, ..method }))
    }

    /// What makes an array of type `ty` from the lengths of its first `lengths` dimensions.
    pub fn nested_arrays(&mut self, ty: &Type, lengths: usize) -> Result<Instruction, Damage> {
        let element = ty.element().filter(|_| lengths > 0);
        let element = element.ok_or("an array is made with the wrong number of lengths")?;
        if lengths == 1 {
            return Ok(Instruction::NewArray(element.clone()));
        }
        let (mut a, index) = (Assembler::default(), lengths);
        // Any negative length is an error, even after a zero. Making an array of it says so.
        for length in 0..lengths {
            let is_fine = a.load(length).skip_if(Test::Zero(CompareOp::Ge));
            a.load(length).add(Instruction::NewArray(element.clone())).drop(ty).land([is_fine]);
        }
        a.load(0).add(Instruction::NewArray(element.clone())).int(0).add(Instruction::Store(index));
        let head = a.instructions.len();
        let is_full = a.load(index).load(0).skip_if(Test::Pair(CompareOp::Ge));
        a.duplicate().load(index);
        (1..lengths).for_each(|length| _ = a.load(length));
        a.add(self.nested_arrays(element, lengths - 1)?);
        a.add(Instruction::StoreElement(element.clone()));
        a.add(Instruction::Increment(index, 1));
        a.add(Instruction::Jump(head)).land([is_full]).return_value();
        Ok(self.outline("arrays", Signature::new(vec![Type::Int; lengths], ty.clone()), a))
    }
}
