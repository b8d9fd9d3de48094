//! Maps each of the JVM's opcodes to an [`Instruction`].

use std::rc::Rc;

use cafebabe::bytecode::{JumpOffset, Opcode, PrimitiveArrayType};
use cafebabe::constant_pool::{Loadable, MemberRef, ObjectArrayType};
use unbar::builder::{BinaryOp, CompareOp};

use super::decode::{self, Decoder};
use super::{Constant, Damage, FieldRef, Instruction, Invoke, OBJECT, Shuffle, Test, Type, screen};

impl Decoder<'_> {
    pub fn instruction(
        &mut self,
        opcodes: &[(usize, Opcode)],
        index: usize,
        bytes: &[u8],
    ) -> Result<Instruction, Damage> {
        use CompareOp::{Eq, Ge, Gt, Le, Lt, Ne};
        use Instruction as I;
        use Opcode::*;

        let (offset, opcode) = &opcodes[index];
        let target = |jump: &JumpOffset| {
            let destination = offset.wrapping_add_signed(*jump as isize);
            opcodes.partition_point(|&(at, _)| at < destination)
        };
        let branch = |test, jump| I::Branch { test, yes: target(jump), no: index + 1 };
        let duplicate = |words, under| I::Shuffle(Shuffle::Duplicate { words, under });
        let int = |value| I::Push(Constant::Int(value));
        let field = |it: &MemberRef| decode::field_ref(&it.class_name, &it.name_and_type);
        let method = |it: &MemberRef| {
            let is_of_interface = self.pool.names_interface_method(&bytes[*offset..]);
            decode::method_ref(&it.class_name, &it.name_and_type, is_of_interface)
        };

        Ok(match opcode {
            Nop => I::Nop,
            AconstNull => I::Push(Constant::Null),
            IconstM1 => int(-1),
            Iconst0 => int(0),
            Iconst1 => int(1),
            Iconst2 => int(2),
            Iconst3 => int(3),
            Iconst4 => int(4),
            Iconst5 => int(5),
            Bipush(value) => int((*value).into()),
            Sipush(value) => int((*value).into()),
            Lconst0 => I::Push(Constant::Long(0)),
            Lconst1 => I::Push(Constant::Long(1)),
            Fconst0 => I::Push(Constant::Float(0.0)),
            Fconst1 => I::Push(Constant::Float(1.0)),
            Fconst2 => I::Push(Constant::Float(2.0)),
            Dconst0 => I::Push(Constant::Double(0.0)),
            Dconst1 => I::Push(Constant::Double(1.0)),
            Ldc(constant) | LdcW(constant) | Ldc2W(constant) => load_constant(constant)?,

            Aload(n) | Iload(n) | Lload(n) | Fload(n) | Dload(n) => I::Load((*n).into()),
            Astore(n) | Istore(n) | Lstore(n) | Fstore(n) | Dstore(n) => I::Store((*n).into()),
            Iinc(local, step) => I::Increment((*local).into(), (*step).into()),
            Pop => I::Shuffle(Shuffle::Pop { words: 1 }),
            Pop2 => I::Shuffle(Shuffle::Pop { words: 2 }),
            Dup => duplicate(1, 0),
            DupX1 => duplicate(1, 1),
            DupX2 => duplicate(1, 2),
            Dup2 => duplicate(2, 0),
            Dup2X1 => duplicate(2, 1),
            Dup2X2 => duplicate(2, 2),
            Swap => I::Shuffle(Shuffle::Swap),

            Iadd | Ladd | Fadd | Dadd => I::Binary(BinaryOp::Add),
            Isub | Lsub | Fsub | Dsub => I::Binary(BinaryOp::Sub),
            Imul | Lmul | Fmul | Dmul => I::Binary(BinaryOp::Mul),
            Idiv | Ldiv | Fdiv | Ddiv => I::Binary(BinaryOp::Div),
            Irem | Lrem | Frem | Drem => I::Binary(BinaryOp::Rem),
            Iand | Land => I::Binary(BinaryOp::And),
            Ior | Lor => I::Binary(BinaryOp::Or),
            Ixor | Lxor => I::Binary(BinaryOp::Xor),
            Ishl | Lshl => I::Binary(BinaryOp::Shl),
            Ishr | Lshr => I::Binary(BinaryOp::Shr),
            Iushr | Lushr => I::Binary(BinaryOp::Ushr),
            Ineg | Lneg | Fneg | Dneg => I::Negate,
            I2b => I::Convert(Type::Byte),
            I2c => I::Convert(Type::Char),
            I2s => I::Convert(Type::Short),
            L2i | F2i | D2i => I::Convert(Type::Int),
            I2l | F2l | D2l => I::Convert(Type::Long),
            I2f | L2f | D2f => I::Convert(Type::Float),
            I2d | L2d | F2d => I::Convert(Type::Double),
            Lcmp | Fcmpl | Dcmpl => I::Order { unordered: -1 },
            Fcmpg | Dcmpg => I::Order { unordered: 1 },

            Goto(jump) => I::Jump(target(jump)),
            Ifeq(jump) | Ifnull(jump) => branch(Test::Zero(Eq), jump),
            Ifne(jump) | Ifnonnull(jump) => branch(Test::Zero(Ne), jump),
            Iflt(jump) => branch(Test::Zero(Lt), jump),
            Ifle(jump) => branch(Test::Zero(Le), jump),
            Ifgt(jump) => branch(Test::Zero(Gt), jump),
            Ifge(jump) => branch(Test::Zero(Ge), jump),
            IfIcmpeq(jump) | IfAcmpeq(jump) => branch(Test::Pair(Eq), jump),
            IfIcmpne(jump) | IfAcmpne(jump) => branch(Test::Pair(Ne), jump),
            IfIcmplt(jump) => branch(Test::Pair(Lt), jump),
            IfIcmple(jump) => branch(Test::Pair(Le), jump),
            IfIcmpgt(jump) => branch(Test::Pair(Gt), jump),
            IfIcmpge(jump) => branch(Test::Pair(Ge), jump),
            Tableswitch(table) => I::Switch {
                cases: (table.low..=table.high).zip(table.jumps.iter().map(target)).collect(),
                default: target(&table.default),
            },
            Lookupswitch(table) => I::Switch {
                cases: table.match_offsets.iter().map(|(key, to)| (*key, target(to))).collect(),
                default: target(&table.default),
            },
            Return => I::Return { has_value: false },
            Areturn | Ireturn | Lreturn | Freturn | Dreturn => I::Return { has_value: true },
            Athrow => I::Throw,

            Getfield(member) => I::GetField(field(member)?),
            Putfield(member) => I::PutField(field(member)?),
            Getstatic(member) => get_static(field(member)?),
            Putstatic(member) => I::PutStatic(field(member)?),
            Invokestatic(member) => I::Invoke(Invoke::Static, method(member)?),
            Invokespecial(member) => I::Invoke(Invoke::Special, method(member)?),
            Invokevirtual(member) | Invokeinterface(member, _) => {
                I::Invoke(Invoke::Virtual, method(member)?)
            }
            Invokedynamic(site) => self.call_site(site)?,
            New(class) => I::New(decode::class_name(class)),
            Checkcast(ty) => I::Cast(reference_type(ty)?),
            Instanceof(ty) => I::InstanceOf(reference_type(ty)?),
            Monitorenter => I::Lock,
            Monitorexit => I::Unlock,

            Newarray(element) => I::NewArray(primitive_type(*element)),
            Anewarray(element) => I::NewArray(reference_type(element)?),
            Multianewarray(ty, lengths) => {
                self.nested_arrays(&reference_type(ty)?, (*lengths).into())?
            }
            Arraylength => I::Length,
            Aaload => I::LoadElement(Type::class(OBJECT)),
            Baload => I::LoadElement(Type::Byte),
            Caload => I::LoadElement(Type::Char),
            Saload => I::LoadElement(Type::Short),
            Iaload => I::LoadElement(Type::Int),
            Laload => I::LoadElement(Type::Long),
            Faload => I::LoadElement(Type::Float),
            Daload => I::LoadElement(Type::Double),
            Aastore => I::StoreElement(Type::class(OBJECT)),
            Bastore => I::StoreElement(Type::Byte),
            Castore => I::StoreElement(Type::Char),
            Sastore => I::StoreElement(Type::Short),
            Iastore => I::StoreElement(Type::Int),
            Lastore => I::StoreElement(Type::Long),
            Fastore => I::StoreElement(Type::Float),
            Dastore => I::StoreElement(Type::Double),

            Jsr(_) | Ret(_) => I::Unsupported("the instruction jsr, from before Java 6".into()),
            Breakpoint | Impdep1 | Impdep2 => return Err("an opcode is a reserved one".into()),
        })
    }
}

/// Makes one branch of an `Order` and the test of its result. The test stays, for any jump to it.
pub fn fuse_comparisons(instructions: &mut [Instruction]) {
    use CompareOp::{Ge, Gt, Le, Lt};
    for at in 0..instructions.len() {
        if let [
            Instruction::Order { unordered },
            Instruction::Branch { test: Test::Zero(op), yes, no },
            ..,
        ] = instructions[at..]
        {
            // An ordering is false of NaN, so a branch that NaN takes tests the opposite one.
            let (op, yes, no) = match (op, unordered) {
                (Lt, -1) => (Ge, no, yes),
                (Le, -1) => (Gt, no, yes),
                (Gt, 1) => (Le, no, yes),
                (Ge, 1) => (Lt, no, yes),
                _ => (op, yes, no),
            };
            instructions[at] = Instruction::Branch { test: Test::Pair(op), yes, no };
        }
    }
}

/// Assertions are off. Saying so here spares a class that has one its `Class` object, and lets its
/// initialiser run early.
pub fn disable_assertions(instructions: &mut [Instruction]) {
    for at in 0..instructions.len() {
        if let [class @ Instruction::Push(Constant::Class(_)), question, ..] =
            &mut instructions[at..]
            && matches!(question, Instruction::Invoke(Invoke::Virtual, it) if &*it.name == "desiredAssertionStatus")
        {
            (*class, *question) = (Instruction::Push(Constant::Int(0)), Instruction::Nop);
        }
    }
}

/// `int.class` compiles to `Integer.TYPE`. As a real field that would give each box an initialiser.
fn get_static(field: Rc<FieldRef>) -> Instruction {
    match Type::Class(field.class.clone()).unboxed().filter(|_| &*field.name == "TYPE") {
        Some(primitive) => Instruction::Push(Constant::Class(primitive)),
        None => Instruction::GetStatic(field),
    }
}

fn load_constant(loadable: &Loadable) -> Result<Instruction, Damage> {
    let constant = match loadable {
        Loadable::LiteralConstant(literal) => Some(decode::constant(literal)),
        Loadable::ClassInfo(name) => Some(Constant::Class(decode::named_type(name)?)),
        Loadable::MethodHandle(_) | Loadable::MethodType(_) | Loadable::Dynamic(_) => None,
    };
    let is_dynamic = |constant: &Constant| matches!(constant, Constant::Float(it) if screen::dynamic_constant(*it).is_some());
    Ok(match constant.filter(|constant| !is_dynamic(constant)) {
        Some(constant) => Instruction::Push(constant),
        None => Instruction::Unsupported("a constant of java.lang.invoke".into()),
    })
}

fn reference_type(ty: &ObjectArrayType) -> Result<Type, Damage> {
    match ty {
        ObjectArrayType::ArrayType(descriptor) => decode::field_type(&descriptor.to_string()),
        ObjectArrayType::BinaryName(name) => Ok(Type::class(name)),
    }
}

fn primitive_type(ty: PrimitiveArrayType) -> Type {
    match ty {
        PrimitiveArrayType::Boolean => Type::Boolean,
        PrimitiveArrayType::Byte => Type::Byte,
        PrimitiveArrayType::Char => Type::Char,
        PrimitiveArrayType::Short => Type::Short,
        PrimitiveArrayType::Int => Type::Int,
        PrimitiveArrayType::Long => Type::Long,
        PrimitiveArrayType::Float => Type::Float,
        PrimitiveArrayType::Double => Type::Double,
    }
}
