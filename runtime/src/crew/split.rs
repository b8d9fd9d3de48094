//! Ways to halve a stack of work.

/// How many runs a stack is cut into, of which every other one is given away.
const RUNS: usize = 16;

/// No more items than this are given at once.
const MOST_GIVEN: usize = 4096;

/// Divides the stack of a depth-first walk.
pub struct Splitter<T>(Option<T>);

impl<T> Default for Splitter<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Copy + PartialEq> Splitter<T> {
    /// Splits only if the oldest item has waited since the last call. Otherwise the walk is following
    /// a list, which would be passed to and fro.
    pub fn split(&mut self, stack: &mut Vec<T>) -> Option<Vec<T>> {
        let oldest = stack.first().copied();
        let has_waited = std::mem::replace(&mut self.0, oldest) == oldest;
        if has_waited { take_half(stack) } else { None }
    }
}

/// Older items lead to more work, so both sides get some of each age. Runs keep neighbours together.
pub fn take_half<T>(stack: &mut Vec<T>) -> Option<Vec<T>> {
    // So deep a stack comes from a wide structure, whose items are much alike.
    if stack.len() > 2 * MOST_GIVEN {
        return Some(stack.split_off(stack.len() - MOST_GIVEN));
    }
    let run = stack.len().div_ceil(RUNS);
    let mut positions = 0..;
    let is_given = |_: &mut T| positions.next().is_some_and(|position| position % (2 * run) < run);
    (stack.len() > 1).then(|| stack.extract_if(.., is_given).collect())
}

#[test]
fn a_list_is_not_divided() {
    let mut splitter = Splitter::default();
    assert_eq!(splitter.split(&mut vec![1, 2]), None);
    assert_eq!(splitter.split(&mut vec![3, 4]), None);
    assert_eq!(splitter.split(&mut vec![3, 5, 6]), Some(vec![3, 6]));
}
