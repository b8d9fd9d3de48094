//! The reserved ranges of addresses, and how much of each is committed.
//!
//! Touching a page commits it, unseen, so a category's figure is only right just after the kernel
//! has been asked. In between it is kept no higher than the truth, so no peak is overstated. And
//! since it can only rise until pages are given back, asking just before that catches each peak.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use unbar_ledger::{Account, Ledger};

use super::allocator::ledger;
use super::sites::{self, CallStack};
use super::{Category, Level, Scope, kernel, level, scope};
use crate::memory::Span;

/// A category is measured again before this fraction of its peak has been given back since the
/// last time. That bounds both the error in the peak, and the cost of many small releases.
const PEAK_PRECISION: usize = 64;

static MAP: LazyLock<Mutex<RegionMap>> = LazyLock::new(|| {
    let mut map = RegionMap::default();
    let lasting = [
        (kernel::main_stack(), Category::Thread, "the main thread's stack"),
        (sites::span(), Category::NativeMemoryTracking, "the table of call sites"),
    ];
    for (span, category, purpose) in lasting {
        if let Some(span) = span {
            map.group(category).add(Reservation { span, purpose, stack: None, committed: 0 });
        }
    }
    Mutex::new(map)
});

#[derive(Default)]
pub(super) struct RegionMap(BTreeMap<Category, Group>);

/// The ranges of one category.
#[derive(Default)]
pub(super) struct Group {
    pub ranges: BTreeMap<usize, Reservation>,
    pub reserved: usize,
    /// The part of the category's account that is in these ranges.
    pub committed: usize,
    given_back: usize,
}

pub(super) struct Reservation {
    pub span: Span,
    pub purpose: &'static str,
    /// Who reserved it, in detail mode.
    pub stack: Option<Box<CallStack>>,
    committed: usize,
}

/// The allocator never takes this lock, so its holder may allocate.
pub(super) fn map() -> MutexGuard<'static, RegionMap> {
    MAP.lock().unwrap_or_else(PoisonError::into_inner)
}

impl RegionMap {
    pub fn group(&mut self, category: Category) -> &mut Group {
        self.0.entry(category).or_default()
    }

    pub fn measure(&mut self, ledger: &Ledger) {
        self.0.iter_mut().for_each(|(&category, group)| group.measure(ledger.account(category)));
    }
}

impl Group {
    fn add(&mut self, range: Reservation) {
        self.reserved += range.span.len();
        self.ranges.insert(range.span.start, range);
    }

    fn measure(&mut self, account: &Account) {
        let mut committed = 0;
        for range in self.ranges.values_mut() {
            range.committed = kernel::resident_bytes(range.span);
            committed += range.committed;
        }
        account.refund(self.committed.saturating_sub(committed));
        account.charge(committed.saturating_sub(self.committed));
        (self.committed, self.given_back) = (committed, 0);
    }

    /// Precedes the release of `pages`, which are in the range at `start`.
    fn give_back(&mut self, start: usize, pages: Span, account: &Account) {
        let resident = kernel::resident_bytes(pages);
        self.given_back += resident;
        if self.given_back > account.peak() / PEAK_PRECISION {
            self.measure(account);
        }
        let range = self.ranges.get_mut(&start).expect("a region is listed until it is dropped");
        let is_whole = pages == range.span;
        let refund = if is_whole { range.committed } else { resident.min(range.committed) };
        range.committed -= refund;
        self.committed -= refund;
        account.refund(refund);
    }
}

/// Whole pages that count towards a category. Drop this before unmapping them.
pub struct Region {
    span: Span,
    category: Category,
}

impl Region {
    /// `purpose` names it in the map.
    pub fn new(start: usize, len: usize, category: Category, purpose: &'static str) -> Self {
        let span = Span::sized(start, len);
        if ledger().is_some() {
            let _scope = scope(Category::NativeMemoryTracking);
            let stack = (level() == Level::Detail).then(|| Box::new(CallStack::capture()));
            map().group(category).add(Reservation { span, purpose, stack, committed: 0 });
        }
        Self { span, category }
    }

    /// Runs `release`, which gives some of the pages back to the operating system.
    pub(crate) fn release(&self, pages: Span, release: impl FnOnce()) {
        // The lock is held throughout, or a measurement in between would charge the pages again.
        let _map = ledger().map(|ledger| self.give_back(pages, ledger));
        release();
    }

    fn give_back(&self, pages: Span, ledger: &Ledger) -> MutexGuard<'static, RegionMap> {
        let mut map = map();
        map.group(self.category).give_back(self.span.start, pages, ledger.account(self.category));
        map
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        if let Some(ledger) = ledger() {
            let mut map = self.give_back(self.span, ledger);
            let group = map.group(self.category);
            group.ranges.remove(&self.span.start);
            group.reserved -= self.span.len();
        }
    }
}

/// Accounts for a thread that Unbar has started: its stack, and by default what it allocates.
pub struct OwnThread {
    _stack: Option<Region>,
    _scope: Scope,
}

impl OwnThread {
    /// The thread's main function must start with this. `stack` names its stack in the map.
    pub fn new(category: Category, stack: &'static str) -> Self {
        let span = ledger().and_then(|_| kernel::own_stack());
        let region = |span: Span| Region::new(span.start, span.len(), Category::Thread, stack);
        Self { _stack: span.map(region), _scope: scope(category) }
    }
}
