//! Makes a class for a lambda or a method reference. Its fields are what the lambda captures, and its
//! method adapts the interface's arguments to the method that has the body.

use std::rc::Rc;

use cafebabe::constant_pool::{
    BootstrapArgument, LiteralConstant, MemberKind, MethodHandle, ReferenceKind,
};
use cafebabe::{ClassAccessFlags, FieldAccessFlags, MethodAccessFlags};

use super::assembler::{Assembler, with_locals};
use super::decode::{self, Decoder};
use super::dynamic::BAD_ARGUMENTS;
use super::types::class_name;
use super::{
    Class, Damage, Field, FieldRef, Instruction, Invoke, Method, Name, OBJECT, Signature, Type,
};

impl Decoder<'_> {
    /// `site` takes the captured values, and gives the interface whose method is `method`.
    pub fn lambda(
        &mut self,
        method: &str,
        site: &Signature,
        arguments: &[BootstrapArgument],
    ) -> Result<Instruction, Damage> {
        use BootstrapArgument::{ClassInfo, MethodHandle, MethodType};
        let (
            [MethodType(erased), MethodHandle(body), MethodType(exact), more @ ..],
            Type::Class(interface),
        ) = (arguments, &site.result)
        else {
            return Err(BAD_ARGUMENTS.into());
        };
        let (mut interfaces, mut descriptors) = (vec![interface.clone()], vec![erased]);
        if let [BootstrapArgument::LiteralConstant(LiteralConstant::Integer(flags)), ..] = more
            && flags & 1 != 0
        {
            interfaces.push("java.io.Serializable".into());
        }
        // Marker interfaces and the signatures of bridges, each list after its length.
        for argument in more {
            match argument {
                ClassInfo(marker) => interfaces.push(class_name(marker)),
                MethodType(bridge) if !descriptors.contains(&bridge) => descriptors.push(bridge),
                _ => {}
            }
        }

        let number = self.lambdas.len();
        let name: Name = format!("{}$$Lambda${number}", self.class.name).into();
        let fields = site.params.iter().enumerate().map(|(index, ty)| Field {
            owner: name.clone(),
            name: format!("captured{index}").into(),
            ty: ty.clone(),
            flags: FieldAccessFlags::FINAL,
            symbol: format!("{name}.captured{index}").into(),
            constant: None,
        });
        let fields: Vec<_> = fields.map(Rc::new).collect();
        let exact = decode::signature(exact)?;
        let methods = descriptors.iter().enumerate().map(|(index, descriptor)| {
            let signature = decode::signature(descriptor)?;
            let suffix = if index > 0 { descriptor } else { "" };
            Ok(Rc::new(Method {
                owner: name.clone(),
                name: method.into(),
                flags: MethodAccessFlags::PUBLIC,
                symbol: format!("{name}.{method}{suffix}").into(),
                code: Some(forward(&fields, &signature, &exact, body)?.finish(self.line)),
                signature,
                source_file: None,
            }))
        });
        self.lambdas.push(Class {
            name: name.clone(),
            simple_name: name.rsplit('.').next().unwrap_or_default().into(),
            flags: ClassAccessFlags::FINAL | ClassAccessFlags::SYNTHETIC,
            parent: Some(OBJECT.into()),
            interfaces,
            methods: methods.collect::<Result<_, Damage>>()?,
            fields,
            nest_host: None,
            nest_members: Vec::new(),
            permitted_subclasses: None,
            host: self.class.name.clone(),
            file: self.class.file.clone(),
            source_file: self.class.source_file.clone(),
            origin: self.class.origin,
            nesting: None,
        });
        Ok(Instruction::Closure { class: name, captures: site.params.len() })
    }
}

/// The body of a method of the type `erased`, whose type before erasure is `exact`.
fn forward(
    captured: &[Rc<Field>],
    erased: &Signature,
    exact: &Signature,
    handle: &MethodHandle,
) -> Result<Assembler, Damage> {
    let is_of_interface = matches!(handle.member_kind, MemberKind::InterfaceMethod);
    let owner = decode::named_type(&handle.class_name)?;
    let target = decode::method_ref(owner, &handle.member_ref, is_of_interface)?;
    let (mut params, mut result) = (target.signature.params.clone(), &target.signature.result);
    let mut a = Assembler::default();
    let kind = match handle.kind {
        ReferenceKind::InvokeStatic => Invoke::Static,
        ReferenceKind::InvokeSpecial | ReferenceKind::NewInvokeSpecial => Invoke::Special,
        ReferenceKind::InvokeVirtual | ReferenceKind::InvokeInterface => Invoke::Virtual,
        _ => return Err(BAD_ARGUMENTS.into()),
    };
    if handle.kind == ReferenceKind::NewInvokeSpecial {
        a.add(Instruction::New(class_name(&handle.class_name))).duplicate();
        result = &target.owner;
    } else if kind != Invoke::Static {
        params.insert(0, target.owner.clone());
    }
    for field in captured {
        let Field { owner, name, ty, .. } = &**field;
        let field = FieldRef { class: owner.clone(), name: name.clone(), ty: ty.clone() };
        a.load(0).add(Instruction::GetField(Rc::new(field)));
    }
    let wanted = params.iter().skip(captured.len());
    for (((local, given), exact), wanted) in
        with_locals(&erased.params, 1).zip(&exact.params).zip(wanted)
    {
        a.load(local).adapt(given, exact).adapt(exact, wanted);
    }
    a.add(Instruction::Invoke(kind, target.clone()));
    match (result, &erased.result) {
        (Type::Void, _) => a.add(Instruction::Return { has_value: false }),
        (_, Type::Void) => a.drop(result).add(Instruction::Return { has_value: false }),
        (_, wanted) => a.adapt(result, wanted).return_value(),
    };
    Ok(a)
}
