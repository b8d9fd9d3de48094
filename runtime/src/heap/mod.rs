//! Objects, and the spaces that they live in.
//!
//! One reservation holds `immortals | tenured | contexts | survivor | eden | large | survivor`. With the
//! others between the survivor spaces, what a minor collection evacuates is always one range.

mod bitmap;
mod cards;
mod classes;
mod eden;
mod fiber_slots;
mod holes;
mod large;
mod object;
mod pages;
mod racy;
mod rows;
mod tenured;
mod tlab;
mod weak;
mod young;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub use bitmap::Bitmap;
pub use cards::Cards;
pub use classes::{Classes, Layout, Mask, References};
pub use eden::Eden;
pub use fiber_slots::FiberSlots;
pub use holes::{Holes, LocalHoles};
pub use large::LargeSpace;
pub use object::{Header, Object, Slot};
pub use pages::Unzeroed;
pub use racy::copy_bytes;
pub use tenured::{Tenured, YoungNeeds};
pub use tlab::{Miss, TLAB_WASTE_FRACTION, Tlab};
pub use weak::{Weak, WeakQueue};
pub use young::Young;

use crate::SetupError;
use crate::abi::{Addition, ClassId, Image, Immortals, MAX_ADDED_BYTES, header};
use crate::config::Settings;
use crate::mapping::{MAX_HUGE_PAGE, Mapping, check_room};
use crate::memory::{MIB, Span, WORD, page_size, show_size};
use crate::nmt::{self, Category};

/// Eden is this many times as large as a survivor space.
pub const SURVIVOR_RATIO: usize = 4;

/// The gap that holds the threads' contexts.
pub const CONTEXTS_SIZE: usize = 3 * MIB;

/// Larger objects go to the large space even if eden could hold them, which spares copying them.
const MAX_EDEN_OBJECT: usize = 4 * MIB;

/// The large space has addresses for this many of its largest objects.
const LARGE_OBJECTS: usize = 4;

/// The kernel may need a mapping for each block, and allows a process only 65,530.
const MAX_BLOCKS: usize = 8192;

/// Where a process's addresses are capped, the large space is left out unless this many remain.
pub const SPARE_ADDRESSES: usize = 512 * MIB;

/// The parts of a heap that any thread may use without a lock.
pub struct Heap {
    pub settings: Settings,
    pub classes: Classes,
    pub cards: Cards,
    pub eden: Eden,
    /// The image's own statics and strings. What additions bring follows them, and is outside the
    /// heap's limit.
    first_immortals: Span,
    /// Relaxed access is enough, since only a pause changes it.
    immortals_end: AtomicUsize,
    /// Tenured space without the immortals.
    pub tenured: Span,
    pub contexts: Span,
    pub survivors: [Span; 2],
    pub large: Span,
    /// The unit in which pages are moved and advised. It is whole huge pages.
    block_size: usize,
    memory: Mapping,
}

impl Heap {
    #[allow(unsafe_code)]
    pub fn new(image: &Arc<Image>, settings: Settings) -> Result<Self, SetupError> {
        let classes = nmt::within(Category::Class, || Classes::new(image.clone()))?;
        let statics_size = classes.layout(image.immortals.statics).size(0);
        let string_offsets = image.immortals.string_offsets(statics_size as u32);
        let immortals_size = string_offsets[image.immortals.strings.len()] as usize;
        if immortals_size + 2 * settings.young_reserve() > settings.heap {
            let (heap, needed) = (show_size(settings.heap), show_size(immortals_size));
            return Err(SetupError::BadOption(format!(
                "a heap of {heap} is too small: the statics and strings alone take {needed}"
            )));
        }

        let eden_size = eden_within(settings.young);
        let survivor_size = eden_size / SURVIVOR_RATIO;
        // The limit is on committed memory. Spare addresses make up for holes.
        let tenured_size = settings.heap + settings.heap / 4 + promotion_slack(&settings);
        let immortals_room = immortals_size + image.rows.as_ref().map_or(0, |_| MAX_ADDED_BYTES);
        let others = immortals_room + tenured_size + CONTEXTS_SIZE + settings.young;
        let large_size = settings.heap / 2;
        let has_room =
            check_room(others + 2 * large_size + settings.stack + SPARE_ADDRESSES).is_ok();
        let large_size = if has_room { large_size } else { 0 };
        let sizes = [
            immortals_room,
            tenured_size,
            CONTEXTS_SIZE,
            survivor_size,
            eden_size,
            large_size,
            survivor_size,
        ];
        let sizes = sizes.map(|size| size.next_multiple_of(page_size()));
        let memory = Mapping::reserve(sizes.iter().sum(), Category::Heap, "the heap")?;
        let mut rest = memory.span();
        let [immortals, tenured, contexts, low, eden, large, high] =
            sizes.map(|size| rest.take(size).expect("the mapping is the sum of the spaces"));
        for space in [tenured, low, eden, high] {
            memory.prefer_huge_pages(space);
        }
        memory.advise_huge_pages(large, true);
        if image.rows.is_some() {
            memory.advise_huge_pages(immortals, false);
        }

        let heap = Self {
            settings,
            classes,
            cards: Cards::new(Span::new(immortals.start, tenured.end))?,
            eden: Eden::new(Span::sized(eden.start, eden_size)),
            first_immortals: Span::sized(immortals.start, immortals_size),
            immortals_end: (immortals.start + statics_size).into(),
            tenured,
            contexts,
            survivors: [low, high],
            large,
            block_size: (tenured_size / MAX_BLOCKS).next_power_of_two().max(MAX_HUGE_PAGE),
            memory,
        };
        // SAFETY: the memory is new, and nothing else has the heap yet.
        unsafe {
            Object::create(immortals.start, image.immortals.statics, None);
            heap.add_strings(&image.immortals.strings, image.immortals.byte_array);
        }
        Ok(heap)
    }

    /// Takes in an addition's classes, statics and strings. Its code is left to the caller.
    ///
    /// # Safety
    ///
    /// The world must be stopped.
    #[allow(unsafe_code)]
    pub unsafe fn add(&self, addition: &Addition, byte_array: ClassId) {
        // SAFETY: as the caller promises.
        unsafe {
            self.classes.add(addition);
            self.add_strings(&addition.strings, byte_array);
        }
    }

    /// # Safety
    ///
    /// No other thread may be using the immortals.
    #[allow(unsafe_code)]
    unsafe fn add_strings(&self, strings: &[Box<[u8]>], byte_array: ClassId) {
        for string in strings {
            let size = Immortals::string_size(string) as usize;
            let address = self.immortals_end.fetch_add(size, Relaxed);
            assert!(address + size <= self.tenured.start, "the immortals have no more room");
            // SAFETY: that memory was never used.
            unsafe {
                Object::create(address, byte_array, Some(string.len()));
                let elements = (address + header::ELEMENTS_OFFSET as usize) as *mut u8;
                elements.copy_from_nonoverlapping(string.as_ptr(), string.len());
            }
        }
    }

    /// The statics and the strings.
    pub fn immortals(&self) -> Span {
        Span::new(self.first_immortals.start, self.immortals_end.load(Relaxed))
    }

    /// The whole heap. A reference to anything else is to a stack object.
    pub fn span(&self) -> Span {
        self.memory.span()
    }

    pub fn young(&self) -> Span {
        Span::new(self.contexts.end, self.span().end)
    }

    /// Tenured space with the immortals.
    pub fn old(&self) -> Span {
        Span::new(self.first_immortals.start, self.tenured.end)
    }

    #[allow(unsafe_code)]
    pub fn statics(&self) -> Object {
        // SAFETY: `new` made the object, which never moves.
        unsafe { Object::at(self.first_immortals.start) }
    }

    /// What an object adds to the heap's use. The statics, strings and stack objects add nothing.
    pub fn allocated_bytes(&self, object: Object) -> usize {
        let is_allocated =
            Span::new(self.tenured.start, self.span().end).contains(object.address());
        if is_allocated { self.classes.extent(object).len() } else { 0 }
    }

    /// What tenured and young space may commit between them.
    pub fn limit(&self) -> usize {
        self.settings.heap - self.first_immortals.len()
    }

    /// Anything larger goes to the large space.
    pub fn largest_eden_object(&self) -> usize {
        (self.eden.space.len() / 2).min(MAX_EDEN_OBJECT)
    }

    /// Anything larger is born tenured.
    pub fn largest_young_object(&self) -> usize {
        self.largest_eden_object().max(self.large.len() / LARGE_OBJECTS)
    }

    /// The blocks that promotion moves and does not copy. An array's header and length stay
    /// behind, where other collecting threads may be reading them.
    fn movable_blocks(&self, object: Span) -> Span {
        let contents = Span::new(object.start + header::ELEMENTS_OFFSET as usize, object.end);
        contents.within(self.large).aligned_within(self.block_size)
    }

    /// Moves all but the header of an object in the large space.
    ///
    /// # Safety
    ///
    /// It must be called in a pause. The place must be free, as large as the object, and from
    /// [`Tenured::take_for`] if it is larger than a block.
    #[allow(unsafe_code)]
    pub unsafe fn move_contents(&self, object: Span, place: Span) {
        let (blocks, mut rest) = (self.movable_blocks(object), object);
        rest.start += WORD;
        while !rest.is_empty() {
            let part = rest.take_to_multiple(self.block_size);
            let to = place.start + (part.start - object.start);
            // SAFETY: as the caller promises.
            unsafe {
                if blocks.contains(part.start) {
                    self.memory.move_pages(part, to);
                } else {
                    (to as *mut u8).copy_from_nonoverlapping(part.start as _, part.len());
                }
            }
        }
    }

    /// Whether the next pause will scan this slot of a tenured object.
    pub fn check_remembered(&self, object: Object, slot: Slot) -> Result<(), Unremembered> {
        let is_carded = self.classes.layout(object.class()).carded_elements(object).is_some();
        if self.eden.area().contains(object.address()) {
            Ok(())
        } else if !object.is_remembered() {
            Err(Unremembered::Object)
        } else if is_carded && !self.cards.is_dirty(slot.address()) {
            Err(Unremembered::Card)
        } else {
            Ok(())
        }
    }

    /// Names a slot of an object, for a message.
    pub fn describe(&self, object: Object, slot: Slot) -> String {
        let places =
            [(self.immortals(), "immortal"), (self.tenured, "tenured"), (self.young(), "young")];
        let place = places.into_iter().find(|(span, _)| span.contains(object.address()));
        let place = place.map_or("stack", |(_, name)| name);
        let class = self.classes.name(object.class());
        if self.classes.layout(object.class()).references == References::Fiber {
            return format!("a frame slot of a {place} fiber");
        }
        let offset = slot.address() - object.address();
        format!("offset {offset} of the {place} object of class {class}")
    }
}

/// What a barrier would have done, and did not.
pub enum Unremembered {
    Object,
    Card,
}

/// The largest eden that fits in so many bytes together with its survivor spaces.
pub fn eden_within(young: usize) -> usize {
    young / (SURVIVOR_RATIO + 2) / WORD * WORD * SURVIVOR_RATIO
}

/// Addresses at the end of tenured space that only promotion may use, so that it never fails.
fn promotion_slack(settings: &Settings) -> usize {
    // The mebibyte covers the buffers of as many collecting threads as there are by default.
    2 * settings.young + MIB + settings.gc_threads.unwrap_or(0) * 2 * Tenured::BUFFER
}
