//! Checks all that is reachable, trusting no reference before it has been checked.

use std::io;

use rustc_hash::{FxHashMap, FxHashSet};

use super::old::Old;
use super::roots::{Holder, Roots};
use super::walk::as_weak;
use crate::abi::any::Immediate;
use crate::abi::header::{DEAD_STACK_OBJECT, ELEMENTS_OFFSET};
use crate::heap::{Bitmap, Header, Heap, Object, Slot, Unremembered, Weak, Young};
use crate::memory::{Span, WORD};
use crate::sync::Access;

/// Both bitmaps are clear between checks.
pub struct Verifier {
    /// The first word of each heap object that has been reached.
    starts: Bitmap,
    /// All the words of those objects.
    covered: Bitmap,
}

impl Verifier {
    pub fn new(heap: &Heap) -> io::Result<Self> {
        Ok(Self { starts: Bitmap::new(heap.span())?, covered: Bitmap::new(heap.span())? })
    }

    /// Describes the first flaw that it finds.
    pub fn check(
        &mut self,
        heap: &Heap,
        roots: &mut impl Roots,
        young: &Young,
        old: &Old,
        remembered: &[Object],
    ) -> Result<(), String> {
        let listed: FxHashSet<_> = remembered.iter().copied().collect();
        if listed.len() != remembered.len() {
            return Err("the remembered set lists an object twice".into());
        }
        let (young_weaks, old_weaks) = (&old.weaks.young, &old.weaks.old);
        let weaks = young_weaks.iter().map(|&it| (it, true));
        let weaks: FxHashMap<_, _> = weaks.chain(old_weaks.iter().map(|&it| (it, false))).collect();
        if weaks.len() != young_weaks.len() + old_weaks.len() {
            return Err("a weak reference is listed twice".into());
        }
        let mut filled = heap.eden.filled().clone();
        filled.sort_unstable_by_key(|run| run.start);
        let spaces = [old.space.extent(), heap.eden.used(), young.survivors(), heap.immortals()];
        let spaces = &[&spaces, old.large.objects()].concat();
        let stacks = roots.stacks();
        let (stack_objects, pending) = Default::default();
        let mut verification = Verification {
            verifier: self,
            heap,
            old,
            spaces,
            stacks,
            listed,
            filled,
            weaks,
            stack_objects,
            pending,
        };
        let checked = verification.run(roots);
        for &space in spaces {
            self.starts.clear(space, Access::Alone);
            self.covered.clear(space, Access::Alone);
        }
        checked
    }
}

struct Verification<'a> {
    verifier: &'a mut Verifier,
    heap: &'a Heap,
    old: &'a Old,
    /// The parts of the heap, and of the stacks, where objects can be.
    spaces: &'a [Span],
    stacks: Vec<Span>,
    /// What the next collection scans: the remembered set, and the runs of a tenured eden, in order.
    listed: FxHashSet<Object>,
    filled: Vec<Span>,
    /// The listed `Weak`s, and whether each is on the young list.
    weaks: FxHashMap<Weak, bool>,
    stack_objects: FxHashSet<Object>,
    pending: Vec<Object>,
}

/// What is wrong with a slot. It completes a sentence that starts with the slot's name.
type Flaw = &'static str;

impl Verification<'_> {
    fn run(&mut self, roots: &mut impl Roots) -> Result<(), String> {
        let heap = self.heap;
        let mut first = self.reach(heap.statics()).err().map(|flaw| format!("the runtime {flaw}"));
        roots.for_each_direct(|slot, holder| {
            if first.is_none()
                && let Err(flaw) = self.check_root(slot, holder)
            {
                first = Some(format!("{} {flaw}", describe_holder(holder)));
            }
        });
        while first.is_none()
            && let Some(object) = self.pending.pop()
        {
            heap.classes.for_each_slot(object, |slot| {
                if let Err(flaw) = self.check_field(object, slot) {
                    first.get_or_insert_with(|| format!("{} {flaw}", heap.describe(object, slot)));
                }
            });
            if first.is_none()
                && let Some(weak) = as_weak(heap, object)
            {
                let checked = self.check_weak(weak);
                first = checked
                    .err()
                    .map(|(slot, flaw)| format!("{} {flaw}", heap.describe(object, slot)));
            }
        }
        first.map_or(Ok(()), Err)
    }

    fn check_root(&mut self, slot: Slot, holder: Holder) -> Result<(), Flaw> {
        let Some(value) = referent(slot)? else { return Ok(()) };
        if !matches!(holder, Holder::Frame { .. }) && !self.in_heap(value) {
            return Err("refers to something outside the heap");
        }
        self.reach(value)
    }

    fn check_field(&mut self, object: Object, slot: Slot) -> Result<(), Flaw> {
        let Some(value) = referent(slot)? else { return Ok(()) };
        self.reach(value)?;
        if self.in_heap(object) && !self.in_heap(value) {
            return Err("refers to a stack object");
        }
        if self.heap.old().contains(object.address()) && self.heap.young().contains(value.address())
        {
            self.heap.check_remembered(object, slot).map_err(|missing| match missing {
                Unremembered::Object => "refers to a young object, but is not remembered",
                Unremembered::Card => "refers to a young object, but its card is clean",
            })?;
        }
        Ok(())
    }

    /// The program can read the key and the value, so both are traced as if they were strong.
    fn check_weak(&mut self, weak: Weak) -> Result<(), (Slot, Flaw)> {
        let (key, value, listing) = (weak.key(), weak.value(), self.weaks.get(&weak).copied());
        match (key.load(), listing) {
            (None, _) if key.load_bits() != 0 => return Err((key, "holds an immediate for a key")),
            (None, _) if value.load_bits() != 0 => return Err((value, "has outlived its key")),
            (None, Some(_)) => return Err((key, "is cleared, but still listed")),
            (Some(_), None) => return Err((key, "holds a key, but is on no list")),
            _ => {}
        }
        for slot in [key, value] {
            self.check_weak_slot(slot, listing == Some(true)).map_err(|flaw| (slot, flaw))?;
        }
        Ok(())
    }

    fn check_weak_slot(&mut self, slot: Slot, is_listed_young: bool) -> Result<(), Flaw> {
        let Some(object) = referent(slot)? else { return Ok(()) };
        self.reach(object)?;
        let is_young = |address| self.heap.young().contains(address);
        if !self.in_heap(object) {
            Err("refers to a stack object")
        } else if !is_listed_young && (is_young(slot.address()) || is_young(object.address())) {
            Err("is young or refers to a young object, but is on the old list")
        } else {
            Ok(())
        }
    }

    fn in_heap(&self, object: Object) -> bool {
        self.heap.span().contains(object.address())
    }

    /// Checks that a reference leads to an object, and queues that if it is new.
    fn reach(&mut self, object: Object) -> Result<(), Flaw> {
        let address = object.address();
        let mut places = self.spaces.iter().chain(&self.stacks);
        let Some(place) = places.find(|place| place.contains(address)) else {
            return Err("refers to freed memory, or to none of the runtime's");
        };
        if !address.is_multiple_of(WORD) {
            return Err("holds a misaligned address");
        }
        let in_heap = self.in_heap(object);
        let is_new = match in_heap {
            true => self.verifier.starts.insert(address, Access::Alone),
            false => self.stack_objects.insert(object),
        };
        if is_new {
            let extent = self.check_header(object, Span::new(address, place.end))?;
            if in_heap {
                self.check_extent(extent)?;
            }
            self.pending.push(object);
        }
        Ok(())
    }

    /// Gives the object's extent, which must lie within `room`.
    fn check_header(&self, object: Object, room: Span) -> Result<Span, Flaw> {
        let header = object.header();
        if header.0 == DEAD_STACK_OBJECT {
            return Err("refers to a stack object that has died");
        } else if !header.is_at_rest() || !self.heap.classes.contains(header.class()) {
            return Err("refers to memory with no valid header");
        } else if header.has(Header::IMMORTAL) && !self.heap.tenured.contains(object.address()) {
            return Err("refers to an object that is immortal but not tenured");
        } else if object.is_remembered() && !self.heap.old().contains(object.address()) {
            return Err("refers to an object that is remembered but not tenured");
        } else if object.is_remembered() != self.listed.contains(&object) {
            return Err("refers to an object whose header and the remembered set disagree");
        }
        let layout = self.heap.classes.layout(header.class());
        let length_is_sane = !layout.is_array()
            || (room.len() >= ELEMENTS_OFFSET as usize && object.length() <= room.len());
        if !length_is_sane || layout.size_of(object) > room.len() {
            return Err("refers to an object that runs past the end of its space");
        }
        Ok(self.heap.classes.extent(object))
    }

    fn check_extent(&mut self, extent: Span) -> Result<(), Flaw> {
        if self.verifier.covered.find(extent, true) != extent.end {
            return Err("refers to an object that overlaps another");
        }
        self.verifier.covered.set(extent, Access::Alone);
        if self.heap.eden.is_tenured() && self.heap.eden.area().contains(extent.start) {
            let run = self.filled.get(self.filled.partition_point(|run| run.end < extent.end));
            if !run.is_some_and(|run| run.contains(extent.start)) {
                return Err("refers to a part of a tenured eden that will not be scanned");
            }
        }
        let is_unswept = self.old.unswept().contains(extent.start);
        if is_unswept && self.old.marker.marks.find(extent, false) != extent.end {
            return Err("refers to a tenured object that marking missed");
        }
        Ok(())
    }
}

/// Refuses a word that lies above all addresses, and that no value is packed into.
fn referent(slot: Slot) -> Result<Option<Object>, Flaw> {
    let bits = slot.load_bits();
    match Immediate::unpack(bits) {
        Some(value) if value.pack() != Some(bits) => Err("holds an invalid immediate"),
        _ => Ok(slot.load()),
    }
}

fn describe_holder(holder: Holder) -> String {
    match holder {
        Holder::Handle => "a handle".into(),
        Holder::RunningFiber => "the list of running fibers".into(),
        Holder::Lock { thread } => format!("a lock that thread {thread} holds"),
        Holder::Frame { thread, .. } => format!("a frame slot of thread {thread}"),
    }
}
