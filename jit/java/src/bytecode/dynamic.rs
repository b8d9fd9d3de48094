//! Does at import what the JDK's bootstrap methods would do at the first `invokedynamic`.

use std::rc::Rc;

use cafebabe::attributes::BootstrapMethodEntry;
use cafebabe::constant_pool::{BootstrapArgument, InvokeDynamic, LiteralConstant};
use unbar::builder::{BinaryOp, CompareOp};

use super::assembler::{Assembler, Skip, with_locals};
use super::decode::{self, Decoder};
use super::pool::dynamic_constant;
use super::types::class_name;
use super::{
    Constant, Damage, FieldRef, Instruction, Invoke, OBJECT, STRING, Shuffle, Test, Text, Type,
};

const BUILDER: &str = "java.lang.StringBuilder";
const OBJECTS: &str = "java.util.Objects";
const IS_FALSE: Test = Test::Zero(CompareOp::Eq);

pub const BAD_ARGUMENTS: &str = "a bootstrap method has the wrong arguments";

impl<'f> Decoder<'f> {
    pub fn call_site(&mut self, site: &InvokeDynamic) -> Result<Instruction, Damage> {
        let BootstrapMethodEntry { method, arguments } = self.bootstrap(site.attr_index)?;
        let name = &*site.name_and_type.name;
        let signature = decode::signature(&site.name_and_type.descriptor)?;
        let (purpose, body) = match (&*method.class_name, &*method.member_ref.name) {
            ("java/lang/invoke/LambdaMetafactory", _) => {
                return self.lambda(name, &signature, arguments);
            }
            ("java/lang/invoke/StringConcatFactory", _) => {
                ("concat", concatenation(&signature.params, arguments)?)
            }
            ("java/lang/runtime/ObjectMethods", _) => (name, self.record_method(name, arguments)?),
            ("java/lang/runtime/SwitchBootstraps", _)
                if signature.params.first().is_some_and(|ty| !ty.is_reference()) =>
            {
                ("switch", self.primitive_switch(&signature.params[0], arguments)?)
            }
            ("java/lang/runtime/SwitchBootstraps", kind) => {
                ("switch", self.pattern_switch(kind == "enumSwitch", arguments)?)
            }
            (class, name) => {
                let class = class_name(class);
                return Ok(Instruction::Unsupported(format!(
                    "the bootstrap method {class}.{name}"
                )));
            }
        };
        Ok(self.outline(purpose, signature, body))
    }

    fn bootstrap(&self, index: u16) -> Result<&'f BootstrapMethodEntry<'f>, Damage> {
        Ok(self.bootstraps.get(usize::from(index)).ok_or("a bootstrap method is missing")?)
    }

    /// The arguments are the record's class, its components' names, and a getter for each.
    fn record_method(&self, name: &str, args: &[BootstrapArgument]) -> Result<Assembler, Damage> {
        let fields = args.iter().skip(2).map(|getter| match getter {
            BootstrapArgument::MethodHandle(it) => {
                decode::field_ref(class_name(&it.class_name), &it.member_ref)
            }
            _ => Err(BAD_ARGUMENTS.into()),
        });
        let fields = fields.collect::<Result<Vec<_>, _>>()?;
        match name {
            "toString" => Ok(record_text(&self.class.simple_name, &fields)),
            "hashCode" => Ok(record_hash(&fields)),
            "equals" => Ok(record_equality(&Type::Class(self.class.name.clone()), &fields)),
            _ => Err(BAD_ARGUMENTS.into()),
        }
    }

    /// Takes a value and the first label to try. Gives the index of the label that matches, which is
    /// -1 for null, and the number of labels if none does.
    fn pattern_switch(
        &self,
        is_enum: bool,
        labels: &[BootstrapArgument],
    ) -> Result<Assembler, Damage> {
        let mut a = Assembler::default();
        let is_present = a.load(0).skip_if(Test::Zero(CompareOp::Ne));
        a.int(-1).return_value().land([is_present]);
        for (index, label) in (0..).zip(labels) {
            let is_passed = a.load(1).int(index).skip_if(Test::Pair(CompareOp::Gt));
            let differences = self.skip_unless_matches(a.load(0), is_enum, label)?;
            a.int(index).return_value().land([is_passed]).land(differences);
        }
        a.int(labels.len() as i32).return_value();
        Ok(a)
    }

    /// `javac` writes this where several cases take apart a record with a primitive component. Without
    /// preview features each label is the selector's own type, so the first label that is tried matches.
    fn primitive_switch(
        &self,
        selector: &Type,
        labels: &[BootstrapArgument],
    ) -> Result<Assembler, Damage> {
        let is_type = |label| {
            self.maker_of(label).is_some_and(|it| it.method.member_ref.name == "primitiveClass")
        };
        if !labels.iter().all(is_type) {
            return Err(BAD_ARGUMENTS.into());
        }
        let mut a = Assembler::default();
        a.load(selector.words()).return_value();
        Ok(a)
    }

    /// The bootstrap method of an argument that is a dynamic constant.
    fn maker_of(&self, argument: &BootstrapArgument) -> Option<&'f BootstrapMethodEntry<'f>> {
        match argument {
            BootstrapArgument::LiteralConstant(LiteralConstant::Float(float)) => {
                self.bootstrap(dynamic_constant(*float)?).ok()
            }
            _ => None,
        }
    }

    fn skip_unless_matches(
        &self,
        a: &mut Assembler,
        is_enum: bool,
        label: &BootstrapArgument,
    ) -> Result<Vec<Skip>, Damage> {
        let object = || Type::class(OBJECT);
        let mut differences = Vec::new();
        match argument_constant(label)? {
            Constant::Class(ty) => a.add(Instruction::InstanceOf(ty)),
            Constant::Int(value) => {
                let params = [object(), Type::Int];
                a.int(value).invoke(
                    Invoke::Static,
                    ("unbar.Support", "matchesInt"),
                    params,
                    Type::Boolean,
                )
            }
            text @ Constant::String(_) if is_enum => a.enum_name().equals(text),
            text @ Constant::String(_) => a.equals(text),
            // Reading the constant would initialise its class, for a selector of any type.
            _ => {
                let (class, name) = self.enum_constant(label)?;
                differences.push(a.add(Instruction::InstanceOf(class.clone())).skip_if(IS_FALSE));
                a.load(0).add(Instruction::Cast(class)).enum_name().equals(name)
            }
        };
        differences.push(a.skip_if(IS_FALSE));
        Ok(differences)
    }

    /// The class and the name in `EnumDesc.of(ClassDesc.of(class), name)`.
    fn enum_constant(&self, label: &BootstrapArgument) -> Result<(Type, Constant), Damage> {
        use BootstrapArgument::LiteralConstant as Literal;
        let arguments = |constant| Some(&self.maker_of(constant)?.arguments[..]);
        if let Some([_, class, Literal(LiteralConstant::String(name))]) = arguments(label)
            && let Some([_, Literal(LiteralConstant::String(class))]) = arguments(class)
        {
            return Ok((Type::class(class), Constant::String(Text::from(&**name))));
        }
        Err(BAD_ARGUMENTS.into())
    }
}

fn argument_constant(argument: &BootstrapArgument) -> Result<Constant, Damage> {
    match argument {
        BootstrapArgument::LiteralConstant(literal) => Ok(decode::constant(literal)),
        BootstrapArgument::ClassInfo(name) => decode::named_type(name).map(Constant::Class),
        _ => Err(BAD_ARGUMENTS.into()),
    }
}

/// Matching the top of the stack with a label.
impl Assembler {
    fn enum_name(&mut self) -> &mut Self {
        self.invoke(Invoke::Virtual, ("java.lang.Enum", "name"), [], Type::class(STRING))
    }

    fn equals(&mut self, text: Constant) -> &mut Self {
        self.add(Instruction::Push(text)).add(Instruction::Shuffle(Shuffle::Swap));
        self.invoke(Invoke::Virtual, (STRING, "equals"), [Type::class(OBJECT)], Type::Boolean)
    }
}

/// Building a string.
impl Assembler {
    fn start_string() -> Self {
        let mut a = Self::default();
        a.add(Instruction::New(BUILDER.into())).duplicate();
        a.invoke(Invoke::Special, (BUILDER, "<init>"), [], Type::Void);
        a
    }

    fn append(&mut self, ty: &Type) -> &mut Self {
        let parameter = match ty {
            Type::Byte | Type::Short => Type::Int,
            _ if ty.is_reference() && !ty.is_class(STRING) => Type::class(OBJECT),
            _ => ty.clone(),
        };
        self.invoke(Invoke::Virtual, (BUILDER, "append"), [parameter], Type::class(BUILDER))
    }

    fn append_constant(&mut self, constant: Constant) -> &mut Self {
        let ty = constant.ty();
        self.add(Instruction::Push(constant)).append(&ty)
    }

    fn append_text(&mut self, text: &str) -> &mut Self {
        self.append_constant(Constant::String(text.into()))
    }

    fn return_string(mut self) -> Self {
        self.invoke(Invoke::Virtual, (BUILDER, "toString"), [], Type::class(STRING)).return_value();
        self
    }
}

/// The first argument is a recipe, in which marks stand for the parameters and the other arguments.
fn concatenation(params: &[Type], arguments: &[BootstrapArgument]) -> Result<Assembler, Damage> {
    const PARAMETER: u8 = 1;
    const CONSTANT: u8 = 2;
    let mut constants = arguments.iter().map(argument_constant);
    let recipe = match constants.next().transpose()? {
        Some(Constant::String(Text(recipe))) => recipe,
        None => vec![PARAMETER; params.len()].into(),
        Some(_) => return Err(BAD_ARGUMENTS.into()),
    };
    let mut params = with_locals(params, 0);
    let mut a = Assembler::start_string();
    for piece in recipe.chunk_by(|first, second| *first > CONSTANT && *second > CONSTANT) {
        match piece {
            [PARAMETER] => {
                let (local, ty) = params.next().ok_or(BAD_ARGUMENTS)?;
                a.load(local).append(ty)
            }
            [CONSTANT] => a.append_constant(constants.next().ok_or(BAD_ARGUMENTS)??),
            text => a.append_constant(Constant::String(Text(text.into()))),
        };
    }
    Ok(a.return_string())
}

fn record_text(record: &str, fields: &[Rc<FieldRef>]) -> Assembler {
    let mut a = Assembler::start_string();
    a.append_text(&format!("{record}["));
    for (index, field) in fields.iter().enumerate() {
        a.append_text(&format!("{}{}=", if index > 0 { ", " } else { "" }, field.name));
        a.load(0).add(Instruction::GetField(field.clone())).append(&field.ty);
    }
    a.append_text("]");
    a.return_string()
}

fn record_hash(fields: &[Rc<FieldRef>]) -> Assembler {
    let mut a = Assembler::default();
    a.int(0);
    for field in fields {
        a.int(31).add(Instruction::Binary(BinaryOp::Mul));
        a.load(0).add(Instruction::GetField(field.clone()));
        match (&field.ty, field.ty.box_class()) {
            (Type::Byte | Type::Char | Type::Short | Type::Int, _) => &mut a,
            (ty, Some(class)) => {
                a.invoke(Invoke::Static, (class, "hashCode"), [ty.clone()], Type::Int)
            }
            _ => a.invoke(Invoke::Static, (OBJECTS, "hashCode"), [Type::class(OBJECT)], Type::Int),
        }
        .add(Instruction::Binary(BinaryOp::Add));
    }
    a.return_value();
    a
}

fn record_equality(record: &Type, fields: &[Rc<FieldRef>]) -> Assembler {
    let mut a = Assembler::default();
    let mut differences =
        vec![a.load(1).add(Instruction::InstanceOf(record.clone())).skip_if(IS_FALSE)];
    a.load(1).add(Instruction::Cast(record.clone())).add(Instruction::Store(2));
    // The JDK compares the last component first, which shows if an `equals` has effects.
    for field in fields.iter().rev() {
        for local in [0, 2] {
            a.load(local).add(Instruction::GetField(field.clone()));
        }
        let differs = match (&field.ty, field.ty.box_class()) {
            (ty @ (Type::Float | Type::Double), Some(class)) => {
                a.invoke(Invoke::Static, (class, "compare"), [ty.clone(), ty.clone()], Type::Int);
                Test::Zero(CompareOp::Ne)
            }
            (_, Some(_)) => Test::Pair(CompareOp::Ne),
            (_, None) => {
                let params = [OBJECT; 2].map(Type::class);
                a.invoke(Invoke::Static, (OBJECTS, "equals"), params, Type::Boolean);
                IS_FALSE
            }
        };
        differences.push(a.skip_if(differs));
    }
    a.int(1).return_value().land(differences).int(0).return_value();
    a
}
