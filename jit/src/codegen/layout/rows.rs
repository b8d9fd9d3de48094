//! What goes into a VM's own [rows](unbar_runtime::abi::Row), which stand in for the fixed
//! [tables](super::Tables) wherever a later module's class may turn up.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use unbar_runtime::abi::{self, ELEMENT_ROW, RowChanges, RowWord};

use super::Classes;
use crate::Error;
use crate::ir::{
    Access, ClassId, ClassKind, FuncId, Hierarchy, LibraryIds, Module, SelectorId, Type,
};

/// The runtime fills them in a pause, where it cannot refuse.
const MAX_ROW_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum RowKey {
    Elements,
    Instances(Type),
    Method(SelectorId),
}

/// All of a VM's rows by number, with the library's ids.
pub struct Rows {
    keys: IndexSet<RowKey, FxBuildHasher>,
    of_arrays: Vec<ClassId>,
    /// For each row that an accepted module has written to, the last class that it covers.
    last_classes: FxHashMap<u32, abi::ClassId>,
    /// The words of all rows. A row has one for every class between its first and its last.
    words: usize,
}

/// One module's use of the rows, and what it adds to them.
#[derive(Default)]
pub struct RowPlan {
    /// Each row's number, by a key in the module's own ids. It is empty unless the module shares its VM.
    numbers: FxHashMap<RowKey, u32>,
    changes: RowChanges,
    methods: Vec<(u32, abi::ClassId, FuncId)>,
    last_classes: FxHashMap<u32, abi::ClassId>,
    added_words: usize,
}

impl Rows {
    /// Starts with the rows of a first module, whose private methods need none.
    pub fn new(module: &Module, classes: &Classes) -> Result<(Self, RowPlan), Error> {
        const { assert!(ELEMENT_ROW == 0) };
        let keys = [RowKey::Elements].into_iter().collect();
        let of_arrays = module.classes.of_arrays();
        let mut rows = Self { keys, of_arrays, last_classes: FxHashMap::default(), words: 0 };
        let visible = module.classes.values().filter(|class| class.access != Access::Private);
        let selectors = visible.flat_map(|class| class.methods.keys().copied()).collect();
        let methods = |class| module.shared_methods(class).collect();
        let ids = LibraryIds::of_first(module);
        let plan = rows.plan((module, &ids), (&module.classes, classes), selectors, methods)?;
        rows.accept(&plan);
        Ok((rows, plan))
    }

    /// Plans the rows of a later module, which the hierarchy and the classes in `all` have just taken.
    pub fn add(
        &mut self,
        module: &Module,
        ids: &LibraryIds,
        all: (&Hierarchy, &Classes),
    ) -> Result<RowPlan, Error> {
        let methods = |class| module.methods_of(class);
        self.plan((module, ids), all, module.selectors.keys().collect(), methods)
    }

    /// Notes that the runtime has been given `plan`.
    pub fn accept(&mut self, plan: &RowPlan) {
        self.last_classes.extend(&plan.last_classes);
        self.words += plan.added_words;
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn truncate(&mut self, length: usize) {
        self.keys.truncate(length);
    }

    fn number(&mut self, key: RowKey) -> u32 {
        self.keys.insert_full(key).0 as u32
    }

    fn plan(
        &mut self,
        (module, ids): (&Module, &LibraryIds),
        (hierarchy, classes): (&Hierarchy, &Classes),
        selectors: BTreeSet<SelectorId>,
        methods: impl Fn(ClassId) -> Vec<(SelectorId, FuncId)>,
    ) -> Result<RowPlan, Error> {
        let mut plan = RowPlan::default();
        for ty in module.object_types() {
            plan.numbers.insert(RowKey::Instances(ty), self.number(RowKey::Instances(ids.ty(ty))));
        }
        for id in selectors {
            plan.numbers.insert(RowKey::Method(id), self.number(RowKey::Method(ids.selectors[id])));
        }
        for (class, ty) in classes.types() {
            for above in self.supertypes(hierarchy, ty) {
                let row = self.number(RowKey::Instances(above));
                plan.changes.words.push((row, class, RowWord::Instance));
            }
            if let Some(element) = ty.element().filter(|element| element.is_reference()) {
                let accepts = RowWord::Accepts(self.number(RowKey::Instances(element)));
                plan.changes.words.push((ELEMENT_ROW, class, accepts));
            }
        }
        for own in module.own_classes().filter(|&it| module.classes[it].kind == ClassKind::Class) {
            let class = classes.id(ids.ty(Type::class(own)));
            let row = |selector| plan.numbers[&RowKey::Method(selector)];
            plan.methods.extend(methods(own).into_iter().map(|(it, code)| (row(it), class, code)));
        }
        plan.methods.sort_by_key(|&(_, class, _)| class);
        plan.changes.count = self.len();
        self.measure(&mut plan)?;
        Ok(plan)
    }

    fn measure(&self, plan: &mut RowPlan) -> Result<(), Error> {
        let tests = plan.changes.words.iter().map(|&(row, class, _)| (row, class));
        for (row, class) in tests.chain(plan.methods.iter().map(|&(row, class, _)| (row, class))) {
            let last = plan.last_classes.insert(row, class);
            let last = last.or_else(|| self.last_classes.get(&row).copied());
            plan.added_words += last.map_or(1, |last| (class.0 - last.0) as usize);
        }
        if (self.words + plan.added_words) * size_of::<u64>() > MAX_ROW_BYTES {
            return Err(Error::Unsupported(format!(
                "the VM's tables for dispatch and class tests would exceed {} MiB",
                MAX_ROW_BYTES >> 20
            )));
        }
        Ok(())
    }

    /// All that an object of exactly this type converts to.
    fn supertypes(&self, hierarchy: &Hierarchy, ty: Type) -> BTreeSet<Type> {
        let of_array = self.of_arrays.iter().filter(|_| ty.dimensions > 0);
        let others = of_array.map(|&class| Type::class(class)).chain([ty, Type::ANY]);
        hierarchy.array_supertypes(&self.of_arrays, ty).chain(others).collect()
    }
}

impl RowPlan {
    pub fn find(&self, key: RowKey) -> Option<u32> {
        self.numbers.get(&key).copied()
    }

    /// `address` gives `None` for a function that no call can reach.
    pub fn changes(&self, address: impl Fn(FuncId) -> Option<usize>) -> RowChanges {
        let word = |&(row, class, id)| Some((row, class, RowWord::Code(address(id)?)));
        let mut changes = self.changes.clone();
        changes.words.extend(self.methods.iter().filter_map(word));
        changes
    }
}
