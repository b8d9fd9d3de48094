//! Writes what `java.lang.Class` is built on: a table with a record for each class, and a few functions
//! that switch on a class's id.
//!
//! The table is 32-bit little-endian numbers. It starts with where each record is. A record has the
//! flags, the ids of the superclass, the element type, the array type and the outer class, and then
//! lists, each after its length: the name, the simple name, all supertypes, the direct interfaces, and
//! the exposed fields, each with its id, its modifiers, its type and its name.

use unbar::builder::{self as ir, CompareOp, Edge, FunctionBuilder, Operand, Place, Variable};

use super::Emitter;
use crate::bytecode::{Method, OBJECT, Origin, Signature, Text, Type};
use crate::program::{ClassQuery, Guards, Linked};

// These flags lie above a class's modifiers, and must agree with `ClassTable.java`.
const ARRAY: i32 = 1 << 16;
const PRIMITIVE: i32 = 1 << 17;
const RECORD: i32 = 1 << 18;
const MISSING: i32 = 1 << 19;
const MEMBER: i32 = 1 << 20;
const LOCAL: i32 = 1 << 21;
/// The class implements `Comparable` with a `compareTo` of its own type.
const COMPARES_ITS_OWN: i32 = 1 << 22;
/// The class has a constructor with no parameters.
const PLAINLY_MADE: i32 = 1 << 23;
/// The class has a public constructor with no parameters.
const PUBLICLY_MADE: i32 = 1 << 24;

const PUBLIC_FINAL_ABSTRACT: i32 = 0x411;
/// A class file has this among its flags, but it is no modifier.
const SUPER: u16 = 0x20;

const NO_ID: i32 = -1;
const INSTANCES: &str = "<classes>";

#[derive(Default)]
struct TableWriter(Vec<u8>);

impl TableWriter {
    fn number(&mut self, number: i32) {
        self.0.extend(number.to_le_bytes());
    }

    fn numbers(&mut self, numbers: &[i32]) {
        self.number(numbers.len() as i32);
        numbers.iter().for_each(|&number| self.number(number));
    }

    fn text(&mut self, text: &str) {
        let Text(bytes) = text.into();
        self.number(bytes.len() as i32);
        self.0.extend(&*bytes);
    }
}

impl Emitter<'_> {
    /// Gives an id to every type that the library can come across.
    pub fn complete_class_table(&mut self) {
        let (reach, classes) = (&self.program.reach, &self.program.classes);
        let named = reach.instantiated.values().chain(reach.named_classes.values());
        self.class_ids.extend(named.map(|class| class.ty()).chain(reach.arrays.iter().cloned()));
        self.class_ids.extend(
            reach
                .exposed_fields
                .values()
                .flat_map(|it| [Type::Class(it.owner.clone()), it.ty.clone()]),
        );
        self.class_ids.insert(Type::class(OBJECT));
        let mut done = 0;
        while let Some(ty) = self.class_ids.get_index(done).cloned() {
            self.class_ids.extend(ty.element().cloned());
            if let Some(class) = self.linked(&ty) {
                self.class_ids.extend(classes.supertypes(&class).map(|it| it.ty()));
                let outer = class.nesting.as_ref().and_then(|it| it.outer.clone());
                self.class_ids.extend(outer.filter(|_| !class.is_library()).map(Type::Class));
            }
            done += 1;
        }
    }

    /// Makes the array of `Class` objects, as the first thing that `@main` does. The ids are complete by then.
    pub fn make_class_instances(&mut self, f: &mut FunctionBuilder) {
        self.declare_static(INSTANCES, &Type::class(OBJECT).array());
        let instances = f.new_array(ir::Type::OBJECT, self.class_ids.len() as u64);
        f.store(Place::of_static(INSTANCES), instances);
    }

    pub fn class_query(&mut self, query: ClassQuery, method: &Method) -> FunctionBuilder {
        let (mut function, params) = self.method_function(method);
        let (f, program) = (&mut function, self.program);
        match query {
            ClassQuery::Instances => {
                let instances = f.load(Place::of_static(INSTANCES));
                f.ret(Some(instances.into()));
            }
            ClassQuery::Table => f.ret(Some(self.table()[..].into())),
            ClassQuery::IdOfObject => self.id_of_object(f, params[0]),
            ClassQuery::Require => {
                self.refuse_missing_classes(f, params[0]);
                f.ret(None);
            }
            ClassQuery::IsInstanceOfMissing => self.by_id(f, params[0], 0.into(), |this, f, ty| {
                let is_it = this.is_missing(ty).then(|| this.is_instance(f, params[1], ty))?;
                Some(f.select(ir::Type::I32, is_it, 1, 0).into())
            }),
            ClassQuery::EnumValues => self.by_id(f, params[0], Operand::NULL, Self::enum_values),
            ClassQuery::Initialize => self.by_id(f, params[0], 0.into(), |this, f, ty| {
                let class = this
                    .linked(ty)
                    .filter(|it| program.reach.named_classes.contains_key(&it.name))?;
                this.initialize_if_lazy(f, &class);
                Some(1.into())
            }),
            ClassQuery::Construct => self.by_id(f, params[0], Operand::NULL, |this, f, ty| {
                let class = this.linked(ty)?;
                let constructor = program.reach.constructors.get(&class.name)?;
                this.initialize_if_lazy(f, &class);
                let instance = f.new_object(&this.class_name(&class.name));
                f.call(&*constructor.symbol, [instance.into()]);
                Some(instance.into())
            }),
            ClassQuery::NewArray => self.by_id(f, params[0], Operand::NULL, |this, f, ty| {
                let element = ty.element().filter(|_| program.reach.arrays.contains(ty))?;
                Some(this.new_array(f, element, params[1].into()).into())
            }),
        }
        function
    }

    fn linked(&self, ty: &Type) -> Option<std::rc::Rc<Linked>> {
        let Type::Class(name) = ty else { return None };
        self.program.classes.get(name)
    }

    fn is_missing(&self, ty: &Type) -> bool {
        self.program.classes.erased(ty) != *ty
    }

    fn table(&self) -> Vec<u8> {
        let (mut starts, mut records) = (TableWriter::default(), TableWriter::default());
        for ty in &self.class_ids {
            starts.number((4 * self.class_ids.len() + records.0.len()) as i32);
            self.write_record(&mut records, ty);
        }
        [starts.0, records.0].concat()
    }

    fn write_record(&self, record: &mut TableWriter, ty: &Type) {
        let id = |ty: Option<Type>| {
            ty.and_then(|it| self.class_ids.get_index_of(&it)).map_or(NO_ID, |it| it as i32)
        };
        let class = self.linked(ty);
        let outer =
            class.as_ref().and_then(|it| it.nesting.as_ref()?.outer.clone()).map(Type::Class);
        record.number(self.flags(ty));
        for related in [self.superclass(ty), ty.element().cloned(), Some(ty.clone().array()), outer]
        {
            record.number(id(related));
        }
        record.text(&name(ty));
        record.text(&self.simple_name(ty));
        let ids = |names: Vec<_>| {
            Vec::from_iter(
                names.into_iter().map(|it| id(Some(Type::Class(it)))).filter(|&it| it != NO_ID),
            )
        };
        record.numbers(&ids(class.iter().flat_map(|it| &it.supertypes).cloned().collect()));
        record.numbers(&ids(class.iter().flat_map(|it| &it.interfaces).cloned().collect()));
        let exposed = (0..).zip(self.program.reach.exposed_fields.values());
        let fields: Vec<_> = exposed.filter(|(_, field)| ty.is_class(&field.owner)).collect();
        record.number(fields.len() as i32);
        for (number, field) in fields {
            for figure in [number, field.flags.bits().into(), id(Some(field.ty.clone()))] {
                record.number(figure);
            }
            record.text(&field.name);
        }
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
        let (instance, array) = self.split_off_arrays(f, object);
        let id = f.call(instance.method("class id"), []);
        f.ret(Some(id.into()));
        f.switch_to(array);
        self.return_array_id(f, object);
    }

    fn enum_values(&mut self, f: &mut FunctionBuilder, ty: &Type) -> Option<Operand> {
        let (program, Type::Class(name)) = (self.program, ty) else { return None };
        let class = program.reach.listed_enums.get(name)?;
        let values = class.enum_values()?;
        self.initialize_if_lazy(f, class);
        Some(f.call(&*values.symbol, []).into())
    }

    /// Ends a function by returning `answer` of the type that has `id`, or `default` if that is None.
    /// An `answer` that gives None must add no instruction.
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
        let Some(class) = self.linked(ty) else {
            let missing = if self.is_missing(ty) { MISSING } else { 0 };
            return match ty {
                Type::Class(_) => missing,
                Type::Array(_) => missing | ARRAY | PUBLIC_FINAL_ABSTRACT,
                _ => PRIMITIVE | PUBLIC_FINAL_ABSTRACT,
            };
        };
        let (modifiers, place) = match &class.nesting {
            Some(nesting) => {
                (nesting.modifiers, if nesting.outer.is_some() { MEMBER } else { LOCAL })
            }
            None => (class.flags.bits(), 0),
        };
        let compares =
            class.method("compareTo", &Signature::new([ty.clone()], Type::Int)).is_some()
                && class.interfaces.iter().any(|it| &**it == "java.lang.Comparable");
        let made = match class.method("<init>", &Signature::new([], Type::Void)) {
            Some(constructor) if constructor.is_public() => PLAINLY_MADE | PUBLICLY_MADE,
            Some(_) => PLAINLY_MADE,
            None => 0,
        };
        i32::from(modifiers & !SUPER)
            | made
            | if compares { COMPARES_ITS_OWN } else { 0 }
            | place
            | if class.extends("java.lang.Record") { RECORD } else { 0 }
    }
}

/// Whether `class` only serves the built-in library's design, so that the JDK's classes do not extend it.
fn is_private_base(class: &Linked) -> bool {
    class.origin == Origin::Unbar
        && !class.is_public()
        && &*class.name != "java.lang.AbstractStringBuilder"
}

/// The name that `Class.getName` gives.
fn name(ty: &Type) -> String {
    if ty.element().is_some() { ty.descriptor().replace('/', ".") } else { ty.to_string() }
}
