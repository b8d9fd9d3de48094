//! The minor collection: copies what is alive out of eden and the occupied survivor space.
//!
//! Its cost follows the roots, the remembered set and the survivors. While marking runs it also
//! shades every tenured object that those refer to, and makes what it promotes black. That is the
//! rescan that the barrier asks for, and what lets the marker ignore young objects.

use std::sync::Arc;

use super::buffers::{Destinations, Promotion};
use super::ephemerons::{ResumableTrace, resolve};
use super::marker::Marker;
use super::old::Old;
use super::roots::{RootScan, Roots, for_each_root};
use super::scavenger::{Counts, Lists, ScavengeContext, Scavenger};
use super::tracer::{Grey, Tracer};
use crate::crew::Crew;
use crate::heap::{Bitmap, Header, Heap, Object, Slot, Tenured, Weak, Young};
use crate::memory::Span;

/// What a minor collection does for tenured space.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marking {
    /// It shades if a cycle is marking.
    GoesOn,
    /// It is a cycle's first pause.
    Starts,
    /// It is a whole cycle's marking. It traces through tenured objects and ignores the remembered
    /// set, so that the dead among them keep nothing young alive.
    Whole,
    /// A compaction follows, and alone can tell which `Weak`s are alive. So the young ones are kept,
    /// with their keys and values.
    Follows,
}

/// What a minor collection did. Sizes are in bytes.
#[derive(Default)]
pub struct Scavenged {
    pub survived: usize,
    pub promoted: usize,
    /// The part of `promoted` that was in the large space.
    pub promoted_large: usize,
    /// What the collection before had kept young, and how much of that was still alive.
    pub aged: usize,
    pub aged_alive: usize,
    /// How many remembered objects and dirty cards it scanned, together.
    pub remembered: usize,
    pub cards: usize,
    pub threads: usize,
    pub roots: RootScan,
}

#[derive(Clone, Copy)]
struct ScavengePlan<'a> {
    promotion: Promotion,
    marking: Marking,
    /// The `Weak`s that this collection must decide on.
    weaks: &'a [Weak],
}

/// What is kept between collections.
pub struct Minor {
    heap: Arc<Heap>,
    crew: Crew,
    /// The remembered set, apart from what threads have added since the last pause.
    pub remembered: Vec<Object>,
    /// Runs of objects that were allocated in tenured space since then, and count as remembered.
    pub pretenured: Vec<Span>,
    lists: Lists,
}

impl Minor {
    pub fn new(heap: Arc<Heap>, crew: Crew) -> Self {
        Self { heap, crew, remembered: Vec::new(), pretenured: Vec::new(), lists: Lists::default() }
    }

    pub fn collect(
        &mut self,
        roots: &mut impl Roots,
        young: &mut Young,
        old: &mut Old,
        promotion: Promotion,
        marking: Marking,
    ) -> Scavenged {
        let is_marking = old.is_marking();
        let has_young = !young.survivors().is_empty() || old.large.used() != 0;
        self.choose_sources(marking, has_young || (is_marking && marking == Marking::GoesOn));
        let whole = marking == Marking::Whole;
        if whole {
            old.weaks.treat_all_as_young();
        }
        let space = &mut old.space;
        let plan = ScavengePlan { promotion, marking, weaks: &old.weaks.young };
        let mut run = |marker: &mut Marker| match is_marking {
            true => self.scavenge::<true>(roots, young, space, marker, plan),
            false => self.scavenge::<false>(roots, young, space, marker, plan),
        };
        let scavenged = match marking {
            Marking::Starts => old.marker.seed(|marker| {
                marker.shade_immortals();
                run(marker)
            }),
            Marking::GoesOn | Marking::Whole | Marking::Follows => run(&mut old.marker),
        };
        let fates = Fates::new(&self.heap, young, whole.then_some(&old.marker.marks));
        old.weaks.sift_young(|object| fates.place(object));
        old.host_data.lock().sift_young(self.heap.young(), |object| fates.place(object));
        old.large.sweep(self.heap.eden.claimed());
        young.flip(scavenged.survived);
        scavenged
    }

    /// Leaves each tenured object that must be scanned listed once, since only one thread may scan
    /// it. Pretenured objects need no scan if they can refer to nothing young or white.
    fn choose_sources(&mut self, marking: Marking, scans_pretenured: bool) {
        let covered = match marking {
            Marking::Whole => self.heap.old(),
            _ if self.pretenured.is_empty() => return,
            _ => self.heap.eden.used(),
        };
        let dropped = self.remembered.extract_if(.., |object| covered.contains(object.address()));
        dropped.for_each(|object| object.set_flag(Header::REMEMBERED, false));
        if marking == Marking::Whole {
            self.remembered.push(self.heap.statics());
        }
        if marking == Marking::Whole || !scans_pretenured {
            self.pretenured.clear();
        }
    }

    fn scavenge<const MARKING: bool>(
        &mut self,
        roots: &mut impl Roots,
        young: &Young,
        tenured: &mut Tenured,
        marker: &mut Marker,
        ScavengePlan { promotion, marking, weaks }: ScavengePlan,
    ) -> Scavenged {
        let (heap, traces_tenured) = (&*self.heap, marking == Marking::Whole);
        let context = ScavengeContext {
            heap,
            condemned: young.condemned(),
            remembered: &self.remembered,
            destinations: Destinations::new(young.to_space(), tenured, promotion),
            traces_tenured,
        };
        let tracer = |grey| Tracer::new(heap, &marker.marks, grey);
        let (lists, grey) = (std::mem::take(&mut self.lists), std::mem::take(&mut marker.grey));
        let mut leader = Scavenger::<MARKING>::new(&context, lists, tracer(grey));
        let roots = for_each_root(heap, roots, |slot| _ = leader.update(slot));
        leader.begin(std::mem::take(&mut self.pretenured));

        let recruit = || Scavenger::new(&context, Lists::default(), tracer(Grey::default()));
        let mut threads = 1;
        let mut drain = |leader: &mut _| {
            let helpers = self.crew.run(leader, recruit);
            threads = threads.max(1 + helpers.len());
            helpers.into_iter().for_each(|helper| Scavenger::absorb(leader, helper));
        };
        drain(&mut leader);
        if !weaks.is_empty() {
            let fates = Fates::new(heap, young, traces_tenured.then_some(&marker.marks));
            ScavengingTrace { fates, leader: &mut leader, drain }.follow(heap, weaks, marking);
        }
        let (mut lists, counts, grey) = leader.finish();

        let Counts { promoted, promoted_large, aged_alive, cards } = counts;
        let survived = context.destinations.survived();
        let (aged, remembered) = (young.survivors().len(), self.remembered.len() + cards);
        self.remembered.clear();
        std::mem::swap(&mut self.remembered, &mut lists.remembered);
        (self.lists, marker.grey) = (lists, grey);
        Scavenged {
            survived,
            promoted,
            promoted_large,
            aged,
            aged_alive,
            remembered,
            cards,
            threads,
            roots,
        }
    }
}

/// Which objects a collection has reached. It holds until the condemned spaces are freed.
struct Fates<'a> {
    condemned: Span,
    tenured: Span,
    /// Without marks, all that is tenured counts as reached.
    marks: Option<&'a Bitmap>,
}

impl<'a> Fates<'a> {
    fn new(heap: &Heap, young: &Young, marks: Option<&'a Bitmap>) -> Self {
        Self { condemned: young.condemned(), tenured: heap.tenured, marks }
    }

    /// Where the object is now, if it has been reached.
    fn place(&self, object: Object) -> Option<Object> {
        let address = object.address();
        if self.condemned.contains(address) {
            return object.destination(object.header());
        }
        let is_white = |marks: &Bitmap| self.tenured.contains(address) && !marks.get(address);
        (!self.marks.is_some_and(is_white)).then_some(object)
    }
}

/// Lets the values of `Weak`s extend a minor collection. `drain` does all the work that the leader
/// has.
struct ScavengingTrace<'a, 's, 'h, F, const MARKING: bool> {
    fates: Fates<'a>,
    leader: &'a mut Scavenger<'s, 'h, MARKING>,
    drain: F,
}

impl<'s, 'h, F: FnMut(&mut Scavenger<'s, 'h, MARKING>), const MARKING: bool>
    ScavengingTrace<'_, 's, 'h, F, MARKING>
{
    #[inline(never)]
    fn follow(mut self, heap: &Heap, weaks: &[Weak], marking: Marking) {
        if marking == Marking::Follows {
            let parts = |weak: &Weak| [Some(weak.object()), weak.key().load(), weak.value().load()];
            self.trace_from(&weaks.iter().flat_map(parts).flatten().collect::<Vec<_>>());
        } else {
            resolve(&heap.classes, &mut self, weaks.iter().copied(), &mut 0);
        }
    }
}

impl<'s, 'h, F: FnMut(&mut Scavenger<'s, 'h, MARKING>), const MARKING: bool> ResumableTrace
    for ScavengingTrace<'_, 's, 'h, F, MARKING>
{
    fn has_reached(&self, object: Object) -> bool {
        self.fates.place(object).is_some()
    }

    fn trace_from(&mut self, objects: &[Object]) -> bool {
        for &object in objects {
            Slot::visit_object(object, |slot| _ = self.leader.update(slot));
        }
        (self.drain)(self.leader);
        true
    }
}
