//! Writes the IR of a linked program.
//!
//! A Java class is an IR class, and a method is a function. `java.lang.Object` as a type is the IR's
//! `Object`, which includes arrays. As a superclass it is a class of its own, which has the methods.

mod array_copy;
mod array_types;
mod body;
mod class_table;
mod declarations;
mod exposed;
mod helpers;
mod initialization;
mod missing;
mod start;
mod strings;
mod traps;
mod types;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use unbar::builder::{FunctionBuilder, ModuleBuilder, Place, Variable};

use self::helpers::Helper;
use crate::Error;
use crate::bytecode::{Name, Text, Type};
use crate::ordered::{IndexMap, IndexSet};
use crate::program::{Program, Support};

pub fn module(program: &Program, input: &str) -> Result<ModuleBuilder, Error> {
    let mut emitter = Emitter {
        program,
        module: ModuleBuilder::new(input),
        mentioned: IndexSet::default(),
        class_types: FxHashMap::default(),
        strings: IndexSet::default(),
        singletons: IndexSet::default(),
        widened_arrays: FxHashSet::default(),
        class_ids: IndexSet::default(),
        element_types: RefCell::default(),
        caches_array_ids: false,
        helpers: IndexMap::default(),
        helper_methods: IndexMap::default(),
    };
    for method in program.reach.methods.values() {
        body::translate(&mut emitter, method).map_err(|cause| Error::Damaged {
            file: program.classes.known(&method.owner).file.to_string(),
            cause: format!("{cause}, in `{}`", method.name),
        })?;
    }
    emitter.lazy_initializers();
    emitter.define_helpers();
    emitter.main();
    emitter.declare_static(traps::STACK_WAS_FULL, &Type::Int);
    emitter.declare_all();
    program.classes.check()?;
    Ok(emitter.module)
}

/// The module, and what its functions have used that is to be declared after them.
struct Emitter<'p> {
    program: &'p Program,
    module: ModuleBuilder,
    /// The classes that the IR names, and so must declare.
    mentioned: IndexSet<Name>,
    class_types: FxHashMap<Name, unbar::builder::Type>,
    strings: IndexSet<Text>,
    /// The classes of lambdas that capture nothing, and so need only one instance.
    singletons: IndexSet<Name>,
    /// The types of arrays that the program passes for another type, and the arrays within those.
    widened_arrays: FxHashSet<Type>,
    /// A type's index is the id by which the library knows its `Class`.
    class_ids: IndexSet<Type>,
    /// The method `element_types` caches its answers here.
    element_types: RefCell<FxHashMap<Option<Type>, Rc<[Type]>>>,
    caches_array_ids: bool,
    helpers: IndexMap<String, Helper>,
    /// The methods that helpers call, by selector: the result, and each class's function.
    helper_methods: IndexMap<&'static str, (Type, IndexMap<Name, String>)>,
}

impl Emitter<'_> {
    /// The static that holds the one instance of `class`.
    fn singleton(&mut self, class: &Name) -> Place {
        self.singletons.insert(class.clone());
        Place::of_static(&singleton_static(class))
    }

    fn class_id(&mut self, ty: &Type) -> i32 {
        self.class_ids.insert_full(ty.clone()).0 as i32
    }

    fn class_object(&mut self, f: &mut FunctionBuilder, ty: &Type) -> Variable {
        f.call(&*Support::CLASS_BY_ID.symbol(), [self.class_id(ty).into()])
    }
}

fn singleton_static(class: &str) -> String {
    format!("{class}.<instance>")
}
