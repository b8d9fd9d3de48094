//! Objects that never move, and a mark-and-sweep collector for them.

use std::collections::BTreeMap;
use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;

use super::fiber::Fiber;
use super::{NULL, Word, weak};
use crate::TrapKind;
use crate::ir::{ClassId, FieldId, Module, StringId, Type};

/// What an object's header, an array's length or a field counts for against the limit.
const WORD_BYTES: u64 = 8;

/// How much a heap with few objects allocates between two collections.
const MIN_ALLOWANCE: u64 = 4 << 20;
const MIN_BOXES: u64 = 1 << 16;

/// An object, for as long as it lives. The strings come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectId(usize);

impl ObjectId {
    pub fn of_string(string: StringId) -> Self {
        Self(string.index())
    }

    /// `None` for null.
    pub fn of(reference: Word) -> Option<Self> {
        if reference == NULL { None } else { Some(Self(reference as usize - 1)) }
    }

    pub fn word(self) -> Word {
        self.0 as Word + 1
    }
}

/// The fields or the elements of an object. Narrow elements take no more room than they need.
pub enum Cells {
    Bits8(Box<[i8]>),
    Bits16(Box<[i16]>),
    Bits32(Box<[i32]>),
    Bits64(Box<[Word]>),
}

macro_rules! any_width {
    ($cells:expr, $slice:ident => $body:expr) => {
        match $cells {
            Cells::Bits8($slice) => $body,
            Cells::Bits16($slice) => $body,
            Cells::Bits32($slice) => $body,
            Cells::Bits64($slice) => $body,
        }
    };
}

impl Cells {
    fn zeroed(cell_bytes: u64, count: usize) -> Self {
        match cell_bytes {
            1 => Self::Bits8(vec![0; count].into()),
            2 => Self::Bits16(vec![0; count].into()),
            4 => Self::Bits32(vec![0; count].into()),
            _ => Self::Bits64(vec![0; count].into()),
        }
    }

    pub fn len(&self) -> usize {
        any_width!(self, cells => cells.len())
    }

    pub fn get(&self, index: usize) -> Word {
        any_width!(self, cells => cells[index] as _)
    }

    pub fn set(&mut self, index: usize, word: Word) {
        any_width!(self, cells => cells[index] = word as _)
    }

    pub fn fill(&mut self, words: &[Word]) {
        words.iter().enumerate().for_each(|(index, &word)| self.set(index, word));
    }
}

pub struct Object {
    /// Its exact class, or for a [box](super::any) the type of what it holds.
    pub ty: Type,
    pub cells: Cells,
}

/// Which of an instance's cells are what.
#[derive(Clone)]
struct InstanceCells {
    cells: usize,
    references: Vec<usize>,
}

/// An object that is about to be made.
#[derive(Clone, Copy)]
pub struct Shape {
    ty: Type,
    cells: usize,
}

impl Shape {
    pub fn array(ty: Type, length: usize) -> Self {
        Self { ty, cells: length }
    }

    pub fn of_box(ty: Type) -> Self {
        Self { ty, cells: 1 }
    }

    fn cell_bytes(self) -> u64 {
        self.ty.element().map_or(WORD_BYTES, |element| element.size().into())
    }

    /// Saturates on an absurd length. A box counts for nothing, since native code seldom has one.
    fn bytes(self) -> u64 {
        if !self.ty.is_reference() {
            return 0;
        }
        let header = if self.ty.dimensions == 0 { WORD_BYTES } else { 2 * WORD_BYTES };
        self.cell_bytes().saturating_mul(self.cells as u64).saturating_add(header)
    }
}

pub struct Heap<'m> {
    module: &'m Module,
    objects: Vec<Option<Object>>,
    vacant: Vec<ObjectId>,
    /// A class's cells are worked out when it first has an instance, and so are those of its fields.
    layouts: SecondaryMap<ClassId, Option<InstanceCells>>,
    field_cells: SecondaryMap<FieldId, usize>,
    /// The `Weak`s that have a key, oldest first.
    pub uncleared: Vec<ObjectId>,
    pub fibers: BTreeMap<ObjectId, Rc<Fiber<'m>>>,
    /// How many more boxes may be made before a collection.
    box_allowance: u64,
    bytes: u64,
    collect_at: u64,
    limit: u64,
}

impl<'m> Heap<'m> {
    /// A heap that holds the module's strings.
    pub fn new(module: &'m Module, limit: u64) -> Self {
        let strings = module.strings.values().map(|text| {
            let cells = Cells::Bits8(text.iter().map(|byte| byte.cast_signed()).collect());
            Some(Object { ty: Type::STRING, cells })
        });
        Self {
            module,
            objects: strings.collect(),
            vacant: Vec::new(),
            layouts: SecondaryMap::new(),
            field_cells: SecondaryMap::new(),
            uncleared: Vec::new(),
            fibers: BTreeMap::new(),
            box_allowance: MIN_BOXES,
            bytes: 0,
            collect_at: MIN_ALLOWANCE.min(limit),
            limit,
        }
    }

    pub fn used(&self) -> u64 {
        self.bytes
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    pub fn get(&self, id: ObjectId) -> &Object {
        self.objects[id.0].as_ref().expect("a reachable object is never freed")
    }

    pub fn get_mut(&mut self, id: ObjectId) -> &mut Object {
        self.objects[id.0].as_mut().expect("a reachable object is never freed")
    }

    /// Whether the collection that has just ended kept this object.
    pub fn survived(&self, id: ObjectId) -> bool {
        self.objects[id.0].is_some()
    }

    /// Where `field` is in every instance that has it.
    pub fn cell_of(&self, field: FieldId) -> usize {
        self.field_cells[field]
    }

    pub fn instance_shape(&mut self, class: ClassId) -> Shape {
        let layout = self.layouts[class].get_or_insert_with(|| {
            let fields = self.module.all_fields(class);
            let mut references = Vec::new();
            for (cell, &field) in fields.iter().enumerate() {
                self.field_cells[field] = cell;
                if self.module.fields[field].ty.is_reference() {
                    references.push(cell);
                }
            }
            let (hidden, strong) = match Type::class(class) {
                // It holds the number of its thread.
                Type::THREAD => (1, &[][..]),
                ty => weak::hidden_cells(ty),
            };
            references.extend(strong);
            InstanceCells { cells: fields.len() + hidden, references }
        });
        Shape { ty: Type::class(class), cells: layout.cells }
    }

    pub fn wants_collection_before(&self, shape: Shape) -> bool {
        self.bytes.saturating_add(shape.bytes()) > self.collect_at
    }

    pub fn has_many_new_boxes(&self) -> bool {
        self.box_allowance == 0
    }

    /// Whether the limit, and for a large object the host too, leaves room for it.
    pub fn has_room_for(&self, shape: Shape) -> bool {
        let bytes = shape.bytes();
        // Zeroed memory cannot be asked for without aborting on failure, so ask for plain first.
        self.bytes.saturating_add(bytes) <= self.limit
            && Vec::<u8>::new().try_reserve_exact(bytes as usize).is_ok()
    }

    pub fn allocate(&mut self, shape: Shape) -> Result<ObjectId, TrapKind> {
        let id = match self.vacant.pop() {
            Some(id) => id,
            None => {
                self.objects.try_reserve(1).map_err(|_| TrapKind::OutOfMemory)?;
                self.objects.push(None);
                ObjectId(self.objects.len() - 1)
            }
        };
        let cells = Cells::zeroed(shape.cell_bytes(), shape.cells);
        self.objects[id.0] = Some(Object { ty: shape.ty, cells });
        self.bytes += shape.bytes();
        self.box_allowance -= u64::from(!shape.ty.is_reference());
        Ok(id)
    }

    /// Frees every object that neither `roots` nor a string is, or leads to.
    pub fn collect(&mut self, roots: impl Iterator<Item = Word>) {
        let strings = self.module.strings.keys().map(|string| ObjectId::of_string(string).word());
        let mut dead = self.mark(roots.chain(strings));
        dead.toggle_range(..);
        for index in dead.ones() {
            if let Some(object) = self.objects[index].take() {
                self.bytes -= Shape { ty: object.ty, cells: object.cells.len() }.bytes();
                self.vacant.push(ObjectId(index));
            }
        }
        self.fibers.retain(|id, _| !dead[id.0]);
        self.clear_weaks();
        let survivors = (self.objects.len() - self.vacant.len()) as u64;
        self.box_allowance = (survivors + self.bytes / WORD_BYTES).max(MIN_BOXES);
        // The allowance pays for the next collection. It may pass the limit by a little, so that a
        // heap that is nearly full does not collect at every allocation.
        let allowance = self.bytes.max(self.objects.len() as u64 * WORD_BYTES).max(MIN_ALLOWANCE);
        self.collect_at = (self.bytes + allowance).min(self.limit.saturating_add(self.limit / 8));
    }

    fn mark(&self, roots: impl Iterator<Item = Word>) -> FixedBitSet {
        let mut marked = FixedBitSet::with_capacity(self.objects.len());
        let mut pending: Vec<ObjectId> = roots.filter_map(ObjectId::of).collect();
        // The values of marked `Weak`s, by the keys that they wait for.
        let mut values = BTreeMap::<ObjectId, Vec<ObjectId>>::new();
        while let Some(id) = pending.pop() {
            if marked.put(id.0) {
                continue;
            }
            pending.extend(values.remove(&id).into_iter().flatten());
            let Object { ty, cells } = self.get(id);
            let unmarked = |cell: usize| ObjectId::of(cells.get(cell)).filter(|it| !marked[it.0]);
            if let Some(layout) = ty.as_class().and_then(|class| self.layouts[class].as_ref()) {
                pending.extend(layout.references.iter().copied().filter_map(unmarked));
            } else if ty.element().is_some_and(Type::is_reference) {
                pending.extend((0..cells.len()).filter_map(unmarked));
            }
            if *ty == Type::FIBER {
                pending.extend(self.fibers[&id].roots().into_iter().filter_map(ObjectId::of));
            } else if *ty == Type::WEAK {
                let list =
                    unmarked(weak::KEY).map_or(&mut pending, |key| values.entry(key).or_default());
                list.extend(unmarked(weak::VALUE));
            }
        }
        marked
    }
}
