//! Each class's size and references, in the form that the collectors' inner loops want.

#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::io;
use std::sync::Arc;

use parking_lot::Mutex;

use super::rows::Rows;
use super::{FiberSlots, Object, Slot};
use crate::abi::{
    Addition, BuiltIn, ClassId, ClassInfo, ELEMENT_ROW, Image, MAX_CLASSES_WITH_ADDITIONS,
    MAX_UNCARDED_LENGTH, Shape, header,
};
use crate::mapping::Mapping;
use crate::memory::{Span, WORD};
use crate::nmt::Category;

/// Where an object's references are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum References {
    /// In the words of [`Layout::mask`], if any.
    Masked,
    /// Some are beyond the reach of a mask, so the image's list must be read.
    Listed,
    Elements,
    /// The object is a `Fiber`, whose references lie outside it, in its [`FiberSlots`].
    Fiber,
}

/// Bit `n` is set if word `n` of an object is a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask(u64);

impl Mask {
    pub const EMPTY: Self = Self(0);
    /// Only the class can say where the references are.
    pub const UNKNOWN: Self = Self(u64::MAX);
}

/// A class's size and references. All zeros is a valid layout, which no class has.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// It is unknown unless `references` is `Masked`.
    pub mask: Mask,
    /// All of an instance, or what precedes an array's elements.
    fixed_size: u32,
    /// It is 0 for an instance.
    element_size: u8,
    pub references: References,
}

impl Layout {
    fn new(shape: &Shape) -> Self {
        let array = |element_size, mask, references| Self {
            mask,
            fixed_size: header::ELEMENTS_OFFSET,
            element_size,
            references,
        };
        match shape {
            Shape::PrimitiveArray { element_size } => {
                array(*element_size as u8, Mask::EMPTY, References::Masked)
            }
            Shape::ReferenceArray { .. } => array(WORD as u8, Mask::UNKNOWN, References::Elements),
            Shape::Instance { size, references: offsets } => {
                let bit = |offset: &u32| 1u64.checked_shl(offset / WORD as u32);
                let (mask, references) = match offsets.iter().map(bit).sum() {
                    Some(mask) => (Mask(mask), References::Masked),
                    None => (Mask::UNKNOWN, References::Listed),
                };
                Self { mask, fixed_size: *size, element_size: 0, references }
            }
        }
    }

    #[inline(always)]
    pub fn is_array(&self) -> bool {
        self.element_size != 0
    }

    #[inline(always)]
    pub fn has_references(&self) -> bool {
        self.mask != Mask::EMPTY
    }

    /// The length must be small enough not to overflow, as that of any real object is.
    #[inline(always)]
    pub fn size(&self, length: usize) -> usize {
        (self.fixed_size as usize + length * usize::from(self.element_size) + WORD - 1)
            & !(WORD - 1)
    }

    #[inline(always)]
    pub fn size_of(&self, object: Object) -> usize {
        if self.is_array() { self.size(object.length()) } else { self.fixed_size as usize }
    }

    /// The elements of a reference array that is long enough to be remembered by card.
    #[inline(always)]
    pub fn carded_elements(&self, object: Object) -> Option<Span> {
        (self.references == References::Elements && object.length() > MAX_UNCARDED_LENGTH as usize)
            .then(|| object.element_range(0, object.length()))
    }
}

pub struct Classes {
    /// There is room for all that additions may bring, since the marker reads it during pauses too.
    layouts: *mut [Layout],
    _memory: Mapping,
    image: Arc<Image>,
    /// The classes after the image's. Each stays where it is.
    added: Mutex<Vec<Arc<ClassInfo>>>,
    /// The marker reads neither of these two, and only a pause changes them.
    rows: UnsafeCell<Rows>,
    static_references: UnsafeCell<Vec<u32>>,
}

// SAFETY: `layouts` points into the mapping, which goes with it.
unsafe impl Send for Classes {}
// SAFETY: see `add`, which alone changes anything.
unsafe impl Sync for Classes {}

impl Classes {
    pub fn new(image: Arc<Image>) -> io::Result<Self> {
        let most = image.rows.as_ref().map_or(0, |_| MAX_CLASSES_WITH_ADDITIONS as usize);
        let most = most.max(image.classes.len());
        let memory = Mapping::reserve(most * size_of::<Layout>(), Category::Class, "classes")?;
        memory.avoid_huge_pages();
        let all = std::ptr::slice_from_raw_parts_mut(memory.span().start as *mut Layout, most);
        // SAFETY: the mapping is new, and holds so many zeroed layouts.
        let layouts = unsafe { &mut *all };
        layouts.iter_mut().zip(&image.classes).for_each(|(to, it)| *to = Layout::new(&it.shape));
        let fiber = &mut layouts[image.class(BuiltIn::Fiber).0 as usize];
        (fiber.mask, fiber.references) = (Mask::UNKNOWN, References::Fiber);
        assert_eq!(layouts[0].size(0), WORD, "zeroed words must pass for objects");

        let (mut rows, statics) = (Rows::default(), image.immortals.statics.0 as usize);
        if let Some(first) = &image.rows {
            rows.apply(first);
            let growing = &mut layouts[statics];
            (growing.mask, growing.references) = (Mask::UNKNOWN, References::Listed);
        }
        Ok(Self {
            layouts: all,
            _memory: memory,
            added: Mutex::default(),
            rows: rows.into(),
            static_references: references_of(&image.classes[statics]).to_vec().into(),
            image,
        })
    }

    /// # Safety
    ///
    /// The world must be stopped. No thread holds on to a row or a list across a safepoint, and
    /// nothing reads a class's layout before it has an object.
    pub unsafe fn add(&self, addition: &Addition) {
        let mut added = self.added.lock();
        for class in &addition.classes {
            let number = self.image.classes.len() + added.len();
            // SAFETY: as the caller promises. The index is checked.
            unsafe { (*self.layouts)[number] = Layout::new(&class.shape) };
            added.push(Arc::new(class.clone()));
        }
        // SAFETY: as the caller promises.
        unsafe {
            (*self.rows.get()).apply(&addition.rows);
            (*self.static_references.get()).extend(&addition.static_references);
        }
    }

    /// The caller must be a running thread, since a pause may move the rows.
    pub fn rows(&self) -> &Rows {
        // SAFETY: see `add`.
        unsafe { &*self.rows.get() }
    }

    pub fn contains(&self, class: ClassId) -> bool {
        (class.0 as usize) < self.layouts.len() && self.layout(class).fixed_size != 0
    }

    #[inline(always)]
    pub fn layout(&self, class: ClassId) -> &Layout {
        // SAFETY: see `add`. The index is checked.
        unsafe { &(*self.layouts)[class.0 as usize] }
    }

    fn info(&self, class: ClassId) -> &ClassInfo {
        let (index, own) = (class.0 as usize, &self.image.classes);
        // SAFETY: none is dropped before `self` is, and an `Arc` stays put.
        own.get(index)
            .unwrap_or_else(|| unsafe { &*Arc::as_ptr(&self.added.lock()[index - own.len()]) })
    }

    pub fn name(&self, class: ClassId) -> &str {
        &self.info(class).name
    }

    pub fn is(&self, class: ClassId, built_in: BuiltIn) -> bool {
        self.image.class(built_in) == class
    }

    pub fn built_in(&self, class: ClassId) -> Option<BuiltIn> {
        BuiltIn::ALL.into_iter().find(|&it| self.is(class, it))
    }

    /// The memory that an object takes.
    #[inline(always)]
    pub fn extent(&self, object: Object) -> Span {
        Span::sized(object.address(), self.layout(object.class()).size_of(object))
    }

    /// Whether an array of the first class may hold an object of the second.
    pub fn accepts(&self, array: ClassId, element: ClassId) -> bool {
        if self.image.rows.is_some() {
            let rows = self.rows();
            return rows.get(rows.get(ELEMENT_ROW, array) as u32, element) != 0;
        }
        match self.image.classes[array.0 as usize].shape {
            Shape::ReferenceArray { accepts } => {
                self.image.tables.get((accepts + element.0 / 64) as usize) >> (element.0 % 64) & 1
                    != 0
            }
            _ => false,
        }
    }

    /// Visits an object's reference slots, lowest first.
    #[inline(always)]
    pub fn for_each_slot(&self, object: Object, visit: impl FnMut(Slot)) {
        self.for_each_slot_of(object, self.layout(object.class()).mask, visit);
    }

    /// As [`Classes::for_each_slot`], for a caller that has the object's mask.
    #[inline(always)]
    pub fn for_each_slot_of(&self, object: Object, mask: Mask, mut visit: impl FnMut(Slot)) {
        // SAFETY: the image says that the object has a reference at each of these offsets.
        let slot = |offset: usize| unsafe { object.slot(offset) };
        if mask != Mask::UNKNOWN {
            let mut words = mask.0;
            while words != 0 {
                visit(slot(words.trailing_zeros() as usize * WORD));
                words &= words - 1;
            }
        } else if let Some(words) = self.run_of_slots(object) {
            // SAFETY: each of those words is a slot.
            for slot in unsafe { Slot::all_in(words) } {
                visit(slot);
            }
        } else {
            for &offset in self.listed_offsets(object.class()) {
                visit(slot(offset as usize));
            }
        }
    }

    /// `None` unless its slots are side by side, and the object says how many there are.
    #[inline(always)]
    fn run_of_slots(&self, object: Object) -> Option<Span> {
        match self.layout(object.class()).references {
            References::Elements => Some(object.element_range(0, object.length())),
            // SAFETY: that is its class, and the collectors scan nothing that they have found dead.
            References::Fiber => Some(unsafe { FiberSlots::of(object) }.words()),
            References::Masked | References::Listed => None,
        }
    }

    fn listed_offsets(&self, class: ClassId) -> &[u32] {
        if class == self.image.immortals.statics {
            // SAFETY: see `add`. The statics are not in tenured space, so only pauses scan them.
            return unsafe { &*self.static_references.get() };
        }
        references_of(self.info(class))
    }
}

fn references_of(class: &ClassInfo) -> &[u32] {
    match &class.shape {
        Shape::Instance { references, .. } => references,
        _ => &[],
    }
}
