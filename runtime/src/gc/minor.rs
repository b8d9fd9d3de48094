//! The minor collection: copies what is alive out of eden and the occupied survivor space.
//!
//! Its cost follows the roots, the remembered set and the survivors. While marking runs it also
//! shades every tenured object that those refer to, and makes what it promotes black. That is the
//! rescan that the barrier asks for, and what lets the marker ignore young objects.

use std::sync::Arc;

use super::buffers::{Destinations, Promotion};
use super::marker::Marker;
use super::old::Old;
use super::roots::{RootScan, Roots, for_each_root};
use super::scavenger::{Counts, Lists, Scavenger, Scene};
use super::tracer::{Grey, Tracer};
use crate::crew::Crew;
use crate::heap::{Header, Heap, Object, Tenured, Young};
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
    /// Objects and cards.
    pub remembered: usize,
    pub threads: usize,
    pub roots: RootScan,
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
        let space = &mut old.space;
        let mut run = |marker: &mut Marker| match is_marking {
            true => self.scavenge::<true>(roots, young, space, marker, promotion, whole),
            false => self.scavenge::<false>(roots, young, space, marker, promotion, whole),
        };
        let scavenged = match marking {
            Marking::Starts => old.marker.seed(|marker| {
                marker.shade_immortals();
                run(marker)
            }),
            Marking::GoesOn | Marking::Whole => run(&mut old.marker),
        };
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
        promotion: Promotion,
        traces_tenured: bool,
    ) -> Scavenged {
        let heap = &*self.heap;
        let scene = Scene {
            heap,
            condemned: young.condemned(),
            remembered: &self.remembered,
            destinations: Destinations::new(young.to_space(), tenured, promotion),
            traces_tenured,
        };
        let tracer = |grey| Tracer::new(heap, &marker.marks, grey);
        let (lists, grey) = (std::mem::take(&mut self.lists), std::mem::take(&mut marker.grey));
        let mut leader = Scavenger::<MARKING>::new(&scene, lists, tracer(grey));
        let roots = for_each_root(heap, roots, |slot| _ = leader.update(slot));
        leader.begin(std::mem::take(&mut self.pretenured));

        let recruit = || Scavenger::new(&scene, Lists::default(), tracer(Grey::default()));
        let helpers = self.crew.run(&mut leader, recruit);
        let threads = 1 + helpers.len();
        let (mut lists, mut counts, mut grey) = leader.finish();
        for helper in helpers {
            let (mut their_lists, their_counts, their_grey) = helper.finish();
            lists.remembered.append(&mut their_lists.remembered);
            counts += their_counts;
            grey.merge(their_grey);
        }

        let Counts { promoted, promoted_large, aged_alive, cards } = counts;
        let survived = scene.destinations.survived();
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
            threads,
            roots,
        }
    }
}
