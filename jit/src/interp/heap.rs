//! Objects that never move, and a mark-and-sweep collector for them.

use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;

use super::{NULL, Word};
use crate::TrapKind;
use crate::ir::{ClassId, FieldId, Module, StringId, Type};

/// What an object's header, an array's length or a field counts for against the limit.
const WORD_BYTES: u64 = 8;

/// How much a heap with few objects allocates between two collections.
const MIN_ALLOWANCE: u64 = 4 << 20;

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
}

pub struct Object {
    /// Its exact class.
    pub ty: Type,
    pub cells: Cells,
}

/// Which of an instance's cells are what.
#[derive(Clone)]
struct Layout {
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

    fn cell_bytes(self) -> u64 {
        self.ty.element().map_or(WORD_BYTES, |element| element.size().into())
    }

    /// Saturates on an absurd length.
    fn bytes(self) -> u64 {
        let header = if self.ty.dimensions == 0 { WORD_BYTES } else { 2 * WORD_BYTES };
        self.cell_bytes().saturating_mul(self.cells as u64).saturating_add(header)
    }
}

pub struct Heap<'m> {
    module: &'m Module,
    objects: Vec<Option<Object>>,
    vacant: Vec<ObjectId>,
    /// Worked out when a class first has an instance, and with it the cells of its fields.
    layouts: SecondaryMap<ClassId, Option<Layout>>,
    field_cells: SecondaryMap<FieldId, usize>,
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
            // A `Thread` has no fields, but holds the number of its thread.
            Layout {
                cells: fields.len() + usize::from(Type::class(class) == Type::THREAD),
                references,
            }
        });
        Shape { ty: Type::class(class), cells: layout.cells }
    }

    pub fn wants_collection_before(&self, shape: Shape) -> bool {
        self.bytes.saturating_add(shape.bytes()) > self.collect_at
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
        Ok(id)
    }

    /// Frees every object that neither `roots` nor a string is, or leads to.
    pub fn collect(&mut self, roots: impl Iterator<Item = Word>) {
        let mut dead = self.mark(roots);
        dead.toggle_range(..);
        dead.remove_range(..self.module.strings.len());
        for index in dead.ones() {
            if let Some(object) = self.objects[index].take() {
                self.bytes -= Shape { ty: object.ty, cells: object.cells.len() }.bytes();
                self.vacant.push(ObjectId(index));
            }
        }
        // The allowance pays for the next collection. It may pass the limit by a little, so that a
        // heap that is nearly full does not collect at every allocation.
        let allowance = self.bytes.max(self.objects.len() as u64 * WORD_BYTES).max(MIN_ALLOWANCE);
        self.collect_at = (self.bytes + allowance).min(self.limit.saturating_add(self.limit / 8));
    }

    fn mark(&self, roots: impl Iterator<Item = Word>) -> FixedBitSet {
        let mut marked = FixedBitSet::with_capacity(self.objects.len());
        let mut first_visit = |word: Word| ObjectId::of(word).filter(|id| !marked.put(id.0));
        let mut pending: Vec<ObjectId> = roots.filter_map(&mut first_visit).collect();
        while let Some(id) = pending.pop() {
            let Object { ty, cells } = self.get(id);
            let mut follow = |cell: usize| pending.extend(first_visit(cells.get(cell)));
            if let Some(layout) = ty.as_class().and_then(|class| self.layouts[class].as_ref()) {
                layout.references.iter().copied().for_each(&mut follow);
            } else if ty.element().is_some_and(Type::is_reference) {
                (0..cells.len()).for_each(&mut follow);
            }
        }
        marked
    }
}
