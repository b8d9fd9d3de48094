//! Writes the functions that need an array's exact type. The IR cannot name that, but the whole program is
//! known, so each tries the types that it makes. Where those are many, a cache gives the type's id at once.

use std::cmp::Reverse;
use std::rc::Rc;

use unbar::builder::{
    self as ir, BinaryOp, CompareOp, Conversion, Edge, FunctionBuilder, Operand, Place, Variable,
};

use super::Emitter;
use crate::bytecode::{OBJECT, Type};

/// Up to this many types are tried in turn.
const MOST_TESTS: usize = 6;

const NO_SUCH_ARRAY: &str = "the program makes no such array";

const ARRAY_ID: &str = "<array id>";
const SEARCH: &str = "<search array id>";
/// An entry has the [`type_key`] of an array type in its high half, and the id in its low one.
const CACHE: &str = "<array ids>";
const CACHE_LENGTH: u64 = 2048;

impl Emitter<'_> {
    /// The element types of the arrays that the program makes, and that are at least as narrow as
    /// `widest`. Each comes before its supertypes, so the first that an array passes for is its own.
    pub fn element_types(&self, widest: Option<&Type>) -> Rc<[Type]> {
        let classes = &self.program.classes;
        let widest = widest.map(|ty| classes.erased(ty));
        if let Some(known) = self.element_types.borrow().get(&widest) {
            return known.clone();
        }
        let elements = self.program.reach.arrays.iter().filter_map(Type::element);
        let mut elements: Vec<_> = elements
            .filter(|ty| widest.as_ref().is_none_or(|it| classes.is_subtype(ty, it)))
            .cloned()
            .collect();
        elements.sort_by_cached_key(|ty| {
            let dimensions = std::iter::successors(Some(ty), |it| it.element()).count();
            Reverse((dimensions, ty.base_class().map(|it| classes.known(it).supertypes.len())))
        });
        self.element_types.borrow_mut().entry(widest).or_insert(elements.into()).clone()
    }

    /// Ends a function by returning `answer` of the element type of `array`, which is among `elements`.
    fn by_element_type(
        &mut self,
        f: &mut FunctionBuilder,
        array: Variable,
        elements: &[Type],
        mut answer: impl FnMut(&mut Self, &mut FunctionBuilder, &Type) -> Operand,
    ) {
        if elements.len() <= MOST_TESTS {
            return self.test_element_types(f, array, elements, answer);
        }
        self.caches_array_ids = true;
        let (id, other) = (f.call(ARRAY_ID, [array.into()]), f.block("other"));
        let blocks: Vec<_> = elements.iter().map(|_| f.block("this")).collect();
        let ids = elements.iter().map(|element| self.class_id(&element.clone().array()).into());
        f.switch(id, other, Vec::from_iter(ids.zip(blocks.iter().map(|&it| Edge::from(it)))));
        for (element, block) in elements.iter().zip(blocks) {
            f.switch_to(block);
            let value = answer(self, f, element);
            f.ret(Some(value));
        }
        f.switch_to(other);
        f.trap(NO_SUCH_ARRAY);
    }

    fn test_element_types(
        &mut self,
        f: &mut FunctionBuilder,
        array: Variable,
        elements: &[Type],
        mut answer: impl FnMut(&mut Self, &mut FunctionBuilder, &Type) -> Operand,
    ) {
        let Some((last, others)) = elements.split_last() else {
            return f.trap(NO_SUCH_ARRAY);
        };
        for element in others {
            let is_it = self.is_instance(f, array, &element.clone().array());
            let (this, other) = (f.block("this"), f.block("other"));
            f.branch(is_it, this, other);
            f.switch_to(this);
            let value = answer(self, f, element);
            f.ret(Some(value));
            f.switch_to(other);
        }
        let value = answer(self, f, last);
        f.ret(Some(value));
    }

    pub fn array_like(&mut self, name: &str, element: &Type) -> FunctionBuilder {
        let ty = element.clone().array();
        let (mut f, params) = self.function(name, [ty.clone(), Type::Int], &ty);
        let elements = self.element_types(Some(element));
        self.by_element_type(&mut f, params[0], &elements, |this, f, element| {
            this.new_array(f, element, params[1].into()).into()
        });
        f
    }

    pub fn admits(&mut self, name: &str, element: &Type) -> FunctionBuilder {
        // An array of a narrower type gets here only if the program widens that type somewhere.
        let own = self.program.classes.erased(element);
        let mut elements = self.element_types(Some(element)).to_vec();
        elements.retain(|it| *it == own || self.widened_arrays.contains(&it.clone().array()));
        if elements.len() <= MOST_TESTS {
            return self.search_admits(name, &own, &elements, None);
        }
        // Most arrays have the very type that the code names. This test of that is small enough to inline.
        let (search, own_key) = (format!("{name} by search"), format!("{name} own type"));
        self.declare_static(&own_key, &Type::Long);
        let searcher = self.search_admits(&search, &own, &elements, Some(&own_key));
        self.module.define(searcher);

        let (mut f, [array, object]) = self.start_admits(name, &own);
        let [usual, other] = ["usual", "other"].map(|name| f.block(name));
        let (key, known) = (type_key(&mut f, array), f.load(Place::of_static(&own_key)));
        let is_usual = f.compare(CompareOp::Eq, key, known);
        f.branch(is_usual, usual, other);
        f.switch_to(usual);
        let fits = self.is_instance(&mut f, object, &own);
        f.ret(Some(fits.into()));
        f.switch_to(other);
        let fits = f.call(&*search, [array.into(), object.into()]);
        f.ret(Some(fits.into()));
        f
    }

    fn start_admits(&mut self, name: &str, element: &Type) -> (FunctionBuilder, [Variable; 2]) {
        let mut f = self.module.function(name, Some(ir::Type::BOOL));
        let array = f.parameter("array", self.value_type(&element.clone().array()));
        let object = f.parameter("object", ir::Type::OBJECT);
        (f, [array, object])
    }

    /// When it meets an array of exactly `own`, it notes that in the static `own_key`.
    fn search_admits(
        &mut self,
        name: &str,
        own: &Type,
        elements: &[Type],
        own_key: Option<&str>,
    ) -> FunctionBuilder {
        let (mut f, [array, object]) = self.start_admits(name, own);
        self.by_element_type(&mut f, array, elements, |this, f, element| {
            if let Some(own_key) = own_key.filter(|_| element == own) {
                let key = type_key(f, array);
                f.store(Place::of_static(own_key), key);
            }
            this.is_instance(f, object, element).into()
        });
        f
    }

    /// Ends a function by returning the id of the type of `array`.
    pub fn return_array_id(&mut self, f: &mut FunctionBuilder, array: Variable) {
        self.caches_array_ids = true;
        let id = f.call(ARRAY_ID, [array.into()]);
        f.ret(Some(id.into()));
    }

    /// Makes the cache at the start of `@main`, and defines its functions. All else must have been written.
    pub fn make_array_ids(&mut self, main: &mut FunctionBuilder) {
        if !self.caches_array_ids {
            return;
        }
        self.declare_static(CACHE, &Type::Long.array());
        let cache = main.new_array(ir::Type::I64, CACHE_LENGTH);
        main.store(Place::of_static(CACHE), cache);

        let (mut f, params) = self.function(SEARCH, [Type::class(OBJECT)], &Type::Int);
        self.test_element_types(
            &mut f,
            params[0],
            &self.element_types(None),
            |this, _, element| this.class_id(&element.clone().array()).into(),
        );
        self.module.define(f);

        let (mut f, params) = self.function(ARRAY_ID, [Type::class(OBJECT)], &Type::Int);
        let [hit, miss] = ["hit", "miss"].map(|name| f.block(name));
        let (key, cache) = (type_key(&mut f, params[0]), f.load(Place::of_static(CACHE)));
        let slot = f.binary(BinaryOp::And, key, CACHE_LENGTH - 1);
        let entry = f.atomic_load(cache.element(slot));
        let found = f.binary(BinaryOp::Ushr, entry, 32);
        let is_hit = f.compare(CompareOp::Eq, found, key);
        f.branch(is_hit, hit, miss);

        f.switch_to(hit);
        let id = f.convert(Conversion::Convert, entry, ir::Type::I32);
        f.ret(Some(id.into()));

        f.switch_to(miss);
        let id = f.call(SEARCH, [params[0].into()]);
        let (high, low) =
            (f.binary(BinaryOp::Shl, key, 32), f.convert(Conversion::Zext, id, ir::Type::I64));
        let entry = f.binary(BinaryOp::Or, high, low);
        f.atomic_store(cache.element(slot), entry);
        f.ret(Some(id.into()));
        self.module.define(f);
    }
}

/// A number that differs for each type of array, and from the zero that a static starts as.
fn type_key(f: &mut FunctionBuilder, array: Variable) -> Variable {
    let number = f.type_number(array);
    f.binary(BinaryOp::Add, number, 1)
}
