//! Infers the type of each local and each place on the stack, at the start of each block of a method.
//!
//! The class file's own stack maps are not used: they have declared types, and inference finds
//! narrower ones, which spare casts and make virtual calls direct.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::non_null::NonNull;
use super::{Classes, Link, Links, Progress};
use crate::bytecode::{
    Code, Damage, Handler, Instruction, Name, OBJECT, THROWABLE, Type, with_locals,
};

/// The types before one instruction. A frame is copied for each edge, so copies share the parts that
/// seldom change.
#[derive(Clone, Default, PartialEq)]
pub struct Frame {
    /// None for a local that some path has not set.
    pub locals: Rc<Vec<Option<Type>>>,
    pub stack: Vec<Type>,
    /// The classes that every path has tested, and so found ready.
    pub initialized: Rc<BTreeSet<Name>>,
    pub non_null: NonNull,
}

/// What an instruction is about to do to a frame.
pub struct Step {
    /// How many places of the stack are below its operands.
    pub kept: usize,
    /// The type that it pushes, or stores in a local.
    result: Option<Type>,
}

const SHORT: &str = "the stack lacks an operand";

impl Frame {
    pub fn on_entry(params: &[Type]) -> Self {
        let mut frame = Self::default();
        with_locals(params, 0).for_each(|(local, ty)| frame.set_local(local, ty.widened()));
        frame
    }

    fn set_local(&mut self, local: usize, ty: Type) {
        if self.locals.get(local).and_then(Option::as_ref) != Some(&ty) {
            let locals = Rc::make_mut(&mut self.locals);
            locals.resize(locals.len().max(local + 1), None);
            locals[local] = Some(ty);
        }
    }

    pub fn local(&self, local: usize) -> Result<&Type, Damage> {
        let ty = self.locals.get(local).and_then(Option::as_ref);
        ty.ok_or_else(|| format!("local {local} is read before it is set"))
    }

    pub fn plan(&self, classes: &Classes, instruction: &Instruction) -> Result<Step, Damage> {
        let kept = self.stack.len().checked_sub(instruction.operand_count()).ok_or(SHORT)?;
        let result = match instruction {
            Instruction::Load(local) => Some(self.local(*local)?.clone()),
            Instruction::Store(_) => Some(self.stack[kept].clone()),
            Instruction::Increment(local, _) => self.local(*local).map(|_| None)?,
            _ => result(classes, instruction, &self.stack[kept..]).map(|ty| ty.widened()),
        };
        Ok(Step { kept, result })
    }

    /// Becomes the frame after `instruction`, whose operands may have been taken since the plan was made.
    pub fn advance(
        &mut self,
        classes: &Classes,
        (instruction, link): (&Instruction, &Link),
        Step { kept, result }: Step,
    ) -> Result<(), Damage> {
        self.stack.truncate(kept);
        match (instruction, result) {
            (Instruction::Store(local), Some(ty)) => self.set_local(*local, ty),
            (Instruction::Shuffle(shuffle), _) => {
                shuffle.apply(&mut self.stack, Type::words).ok_or(SHORT)?
            }
            (_, Some(ty)) => self.stack.push(ty),
            (_, None) => {}
        }
        self.non_null.step(instruction, kept);
        let used = link.initializes().filter(|it| !classes.known(it).initializers.is_empty());
        if let Some(class) = used.filter(|it| !self.initialized.contains(*it)) {
            Rc::make_mut(&mut self.initialized).insert(class.clone());
        }
        Ok(())
    }

    fn merged(&self, classes: &Classes, other: &Self) -> Result<Self, Damage> {
        let locals = self.locals.iter().zip(other.locals.iter());
        let locals = locals.map(|(own, other)| classes.common_type(own.as_ref()?, other.as_ref()?));
        let stack = self.stack.iter().zip(&other.stack);
        let stack: Option<_> = stack.map(|(own, other)| classes.common_type(own, other)).collect();
        let stack = stack.filter(|_| self.stack.len() == other.stack.len());
        Ok(Self {
            locals: Rc::new(locals.collect()),
            stack: stack.ok_or("two paths meet with different stacks")?,
            initialized: Rc::new(&*self.initialized & &*other.initialized),
            non_null: self.non_null.merged(&other.non_null),
        })
    }

    fn in_handler(&self, handler: &Handler) -> Self {
        let caught = Type::class(handler.class.as_deref().unwrap_or(THROWABLE));
        Self { stack: vec![caught], non_null: self.non_null.in_handler(), ..self.clone() }
    }
}

fn result(classes: &Classes, instruction: &Instruction, operands: &[Type]) -> Option<Type> {
    use Instruction as I;
    Some(match instruction {
        I::Push(constant) => constant.ty(),
        I::Binary(_) | I::Negate => operands[0].clone(),
        I::Convert(ty) => ty.clone(),
        I::Order { .. } | I::Length | I::InstanceOf(_) => Type::Int,
        I::GetField(field) | I::GetStatic(field) => field.ty.clone(),
        I::Invoke(_, method) if method.is_array_clone() => method.owner.clone(),
        I::Invoke(_, method) if method.signature.result != Type::Void => {
            method.signature.result.clone()
        }
        I::New(class) | I::Closure { class, .. } => Type::Class(class.clone()),
        I::NewArray(element) => element.clone().array(),
        I::LoadElement(kind) if kind.is_class(OBJECT) => {
            operands[0].element().cloned().unwrap_or(Type::Null)
        }
        I::LoadElement(element) => element.clone(),
        I::Cast(ty) if classes.is_subtype(&operands[0], ty) => operands[0].clone(),
        I::Cast(ty) => ty.clone(),
        _ => return None,
    })
}

/// The frame at the start of each block that can be reached.
pub struct Frames {
    frames: BTreeMap<usize, Frame>,
    pending: BTreeSet<usize>,
}

impl Frames {
    pub fn infer(
        classes: &Classes,
        code: &Code,
        (links, progress): (&Links, &[Progress]),
        entry: &Frame,
    ) -> Result<Self, Damage> {
        let mut frames = Self { frames: BTreeMap::new(), pending: BTreeSet::new() };
        frames.flow(classes, entry, 0)?;
        while let Some(start) = frames.pending.pop_first() {
            frames.walk(classes, code, (links, progress), start)?;
        }
        Ok(frames)
    }

    pub fn starts(&self) -> impl Iterator<Item = usize> {
        self.frames.keys().copied()
    }

    pub fn at(&self, start: usize) -> &Frame {
        &self.frames[&start]
    }

    fn walk(
        &mut self,
        classes: &Classes,
        code: &Code,
        (links, progress): (&Links, &[Progress]),
        start: usize,
    ) -> Result<(), Damage> {
        let mut frame = self.at(start).clone();
        for (at, instruction) in code.instructions.iter().enumerate().skip(start) {
            if at > start && code.is_target(at) {
                return self.flow(classes, &frame, at);
            }
            if progress[at] == Progress::Never {
                return Ok(());
            }
            for handler in code.handlers_at(at) {
                self.flow(classes, &frame.in_handler(handler), handler.target)?;
            }
            if progress[at] == Progress::OnNull || matches!(links[at], Link::Failed(_)) {
                return Ok(());
            }
            let step = frame.plan(classes, instruction)?;
            let shown = frame.non_null.shown_by(instruction, step.kept);
            frame.advance(classes, (instruction, &links[at]), step)?;
            if let Some(targets) = instruction.targets() {
                let known = frame.non_null;
                return targets.into_iter().try_for_each(|target| {
                    frame.non_null = known;
                    if let Some((_, local)) = shown.filter(|&(side, _)| side == target) {
                        frame.non_null.add_local(local);
                    }
                    self.flow(classes, &frame, target)
                });
            }
        }
        Err("control runs off the end of the code".into())
    }

    fn flow(&mut self, classes: &Classes, frame: &Frame, to: usize) -> Result<(), Damage> {
        let known = self.frames.get(&to);
        if known == Some(frame) {
            return Ok(());
        }
        let merged = known.map_or_else(|| Ok(frame.clone()), |it| it.merged(classes, frame))?;
        if known != Some(&merged) {
            self.frames.insert(to, merged);
            self.pending.insert(to);
        }
        Ok(())
    }
}
