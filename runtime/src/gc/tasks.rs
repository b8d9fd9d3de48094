//! What one thread of a minor collection has yet to scan, and how that is divided.

use std::ops::Range;

use crate::crew::{Splitter, take_half};
use crate::heap::{Cards, Mask, Object};
use crate::memory::Span;

/// How many remembered objects are taken up at a time.
pub const REMEMBERED_STEP: usize = 16;

/// An object whose slots are yet to be updated. Its mask spares a second look at its class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Unscanned {
    pub object: Object,
    pub mask: Mask,
}

/// Work that is too large to be done at once.
pub enum Task {
    /// These entries of the remembered set.
    Remembered(Range<usize>),
    /// Objects that lie end to end.
    Pretenured(Span),
    /// Elements of an array that is long enough to have cards.
    Elements { array: Object, rest: Span, only_dirty: bool },
}

impl Task {
    fn take_upper_half(&mut self) -> Option<Self> {
        match self {
            Self::Remembered(entries) => (entries.len() >= 2 * REMEMBERED_STEP).then(|| {
                let middle = entries.start.midpoint(entries.end);
                Self::Remembered(middle..std::mem::replace(&mut entries.end, middle))
            }),
            Self::Pretenured(_) => None,
            // A bundle's cards must have one owner.
            &mut Self::Elements { array, ref mut rest, only_dirty } => Some(Self::Elements {
                array,
                rest: rest.take_upper_half(Cards::BUNDLE)?,
                only_dirty,
            }),
        }
    }
}

/// Each list is a stack whose top comes first, and is empty before the next one is looked at. So
/// what an object or a card leads to is copied before the next one's, and stays together.
#[derive(Default)]
pub struct Backlog {
    pub objects: Vec<Unscanned>,
    /// Parts of the elements of `array`, none larger than a card.
    pub cards: Vec<Span>,
    pub array: Option<Object>,
    tasks: Vec<Task>,
    /// The tasks from here up are in the order in which they were found, and are yet to be turned over.
    settled: usize,
}

impl Backlog {
    /// Adds a task, to be done after those that were added since the last one was taken.
    pub fn add(&mut self, task: Task) {
        self.tasks.push(task);
    }

    /// Puts back the rest of the task that was just taken.
    pub fn resume_later(&mut self, task: Task) {
        self.tasks.insert(self.settled, task);
        self.settled += 1;
    }

    pub fn next_task(&mut self) -> Option<Task> {
        self.settle();
        let task = self.tasks.pop()?;
        self.settled -= 1;
        Some(task)
    }

    fn settle(&mut self) {
        self.tasks[self.settled..].reverse();
        self.settled = self.tasks.len();
    }

    /// Takes half of the coarsest work that can be halved.
    pub fn split(&mut self, splitter: &mut Splitter<Unscanned>) -> Option<Self> {
        self.settle();
        let half = self.tasks.first_mut().and_then(Task::take_upper_half).map(|half| vec![half]);
        if let Some(tasks) = half.or_else(|| take_half(&mut self.tasks)) {
            self.settled = self.tasks.len();
            Some(Self { settled: tasks.len(), tasks, ..Self::default() })
        } else if self.cards.len() > 1 {
            let cards = self.cards.drain(..self.cards.len() / 2).collect();
            Some(Self { cards, array: self.array, ..Self::default() })
        } else {
            Some(Self { objects: splitter.split(&mut self.objects)?, ..Self::default() })
        }
    }
}
