//! Writes the native methods behind `java.lang.Class`, each a switch on a class's id.

use unbar::builder::{CompareOp, Edge, FunctionBuilder, Operand, Variable};

use super::Emitter;
use crate::bytecode::{Method, OBJECT, Text, Type};
use crate::program::{ClassQuery, Guards, Linked};

/// The bits of `Native.classFlags`.
const INTERFACE: i32 = 1;
const ARRAY: i32 = 2;
const PRIMITIVE: i32 = 4;
const ENUM: i32 = 8;
const RECORD: i32 = 16;

const NO_ID: i32 = -1;

impl Emitter<'_> {
    /// Gives an id to every type that the library can come across.
    pub fn complete_class_table(&mut self) {
        let reach = &self.program.reach;
        self.class_ids.extend(reach.instantiated.values().map(|class| class.ty()));
        self.class_ids.extend(reach.arrays.iter().cloned());
        let mut done = 0;
        while let Some(ty) = self.class_ids.get_index(done) {
            let related = [self.superclass(ty), ty.element().cloned()];
            self.class_ids.extend(related.into_iter().flatten());
            done += 1;
        }
    }

    pub fn class_query(&mut self, query: ClassQuery, method: &Method) -> FunctionBuilder {
        let (mut f, params) =
            self.function(&method.symbol, method.parameters(), &method.signature.result);
        let (null, bytes) = (Operand::NULL, |text: String| Operand::from(&*Text::from(&*text).0));
        let id = |this: &mut Self, ty: Option<Type>| ty.map(|ty| this.class_id(&ty).into());
        if matches!(query, ClassQuery::Superclass | ClassQuery::Flags | ClassQuery::EnumValues) {
            self.refuse_missing_classes(&mut f, params[0]);
        }
        match query {
            ClassQuery::Count => f.ret(Some((self.class_ids.len() as i32).into())),
            ClassQuery::IdOfObject => self.id_of_object(&mut f, params[0]),
            ClassQuery::Name => {
                self.by_id(&mut f, params[0], null, |_, _, ty| Some(bytes(name(ty))))
            }
            ClassQuery::SimpleName => {
                self.by_id(&mut f, params[0], null, |this, _, ty| {
                    Some(bytes(this.simple_name(ty)))
                });
            }
            ClassQuery::Superclass => {
                self.by_id(&mut f, params[0], NO_ID.into(), |this, _, ty| {
                    id(this, this.superclass(ty))
                });
            }
            ClassQuery::Component => {
                self.by_id(&mut f, params[0], NO_ID.into(), |this, _, ty| {
                    id(this, ty.element().cloned())
                });
            }
            ClassQuery::Flags => self.by_id(&mut f, params[0], 0.into(), |this, _, ty| {
                Some(this.flags(ty)).filter(|&flags| flags != 0).map(Operand::from)
            }),
            ClassQuery::IsInstance => self.by_id(&mut f, params[0], 0.into(), |this, f, ty| {
                let is_it = ty.is_reference().then(|| this.is_instance(f, params[1], ty))?;
                Some(f.select(this.value_type(&Type::Int), is_it, 1, 0).into())
            }),
            ClassQuery::EnumValues => self.by_id(&mut f, params[0], null, Self::enum_values),
        }
        f
    }

    /// Traps if `id` is that of a missing class, of which only the name is known.
    fn refuse_missing_classes(&mut self, f: &mut FunctionBuilder, id: Variable) {
        for (case, ty) in (0..).zip(self.class_ids.clone()) {
            if let Type::Class(name) = ty
                && let Err(failure) = self.program.classes.resolve(&name)
            {
                let (missing, other) = (f.block("missing"), f.block("other"));
                let is_it = f.compare(CompareOp::Eq, id, case);
                f.branch(is_it, missing, other);
                f.switch_to(missing);
                self.fail(f, &failure, Guards::empty());
                f.switch_to(other);
            }
        }
    }

    fn id_of_object(&mut self, f: &mut FunctionBuilder, object: Variable) {
        self.add_method("class id", &Type::Int, |this, _, class, _| {
            Some(this.class_id(&class.ty()).into())
        });
        self.return_if_no_array(f, object, "class id", [], |id| Some(id.into()));
        f.non_null(object);
        self.by_element_type(f, object, &self.element_types(None), |this, _, element| {
            this.class_id(&element.clone().array()).into()
        });
    }

    fn enum_values(&mut self, f: &mut FunctionBuilder, ty: &Type) -> Option<Operand> {
        let (program, Type::Class(name)) = (self.program, ty) else { return None };
        let class = program.reach.listed_enums.get(name)?;
        let values = class.enum_values()?;
        if program.is_lazy(class) {
            f.call(&*class.initialize_symbol(), []);
        }
        Some(f.call(&*values.symbol, []).into())
    }

    /// Ends a function by returning `answer` of the type that has `id`. Where there is none, which
    /// must then have added no instruction, it returns `default`.
    fn by_id(
        &mut self,
        f: &mut FunctionBuilder,
        id: Variable,
        default: Operand,
        mut answer: impl FnMut(&mut Self, &mut FunctionBuilder, &Type) -> Option<Operand>,
    ) {
        let (choose, other) = (f.block("choose"), f.block("other"));
        f.jump(choose);
        let mut edges = Vec::new();
        for (case, ty) in (0..).zip(self.class_ids.clone()) {
            let block = f.block(&format!("case{case}"));
            f.switch_to(block);
            if let Some(value) = answer(self, f, &ty) {
                f.ret(Some(value));
                edges.push((case, Edge::from(block)));
            }
        }
        f.switch_to(other);
        f.ret(Some(default));
        f.switch_to(choose);
        f.switch(id, other, edges);
    }

    fn superclass(&self, ty: &Type) -> Option<Type> {
        match ty {
            Type::Class(name) => {
                let class = self.program.classes.get(name).filter(|it| !it.is_interface())?;
                class.ancestors().skip(1).find(|it| !is_private_base(it)).map(Linked::ty)
            }
            _ => ty.element().map(|_| Type::class(OBJECT)),
        }
    }

    fn simple_name(&self, ty: &Type) -> String {
        match ty {
            Type::Class(name) => match self.program.classes.get(name) {
                Some(class) => class.simple_name.to_string(),
                None => name.rsplit(['.', '$']).next().unwrap_or_default().into(),
            },
            Type::Array(element) => self.simple_name(element) + "[]",
            _ => ty.to_string(),
        }
    }

    fn flags(&self, ty: &Type) -> i32 {
        match ty {
            Type::Class(name) => match self.program.classes.get(name) {
                Some(class) if class.is_interface() => INTERFACE,
                Some(class) if class.extends("java.lang.Enum") => ENUM,
                Some(class) if class.extends("java.lang.Record") => RECORD,
                _ => 0,
            },
            Type::Array(_) => ARRAY,
            _ => PRIMITIVE,
        }
    }
}

/// Whether `class` only serves the library's own design, so that the JDK's classes do not extend it.
fn is_private_base(class: &Linked) -> bool {
    class.is_library && !class.is_public() && &*class.name != "java.lang.AbstractStringBuilder"
}

/// As `Class.getName` gives it.
fn name(ty: &Type) -> String {
    if ty.element().is_some() { ty.descriptor().replace('/', ".") } else { ty.to_string() }
}
