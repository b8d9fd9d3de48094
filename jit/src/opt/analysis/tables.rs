//! Side tables that take a fixed number of allocations. The passes make thousands of them.

use std::marker::PhantomData;
use std::ops::Index;

use cranelift_entity::{EntityRef, SecondaryMap};

/// A map with room for `keys` keys. One that grows as it is written does so a key at a time.
pub fn table<K: EntityRef, V: Clone + Default>(keys: usize) -> SecondaryMap<K, V> {
    let mut table = SecondaryMap::new();
    table.resize(keys);
    table
}

/// A list for each key, all in one vector.
#[derive(PartialEq)]
pub struct Lists<K, V> {
    /// Where each key's list starts, and where the last one ends. It is empty if they all are.
    starts: Vec<u32>,
    items: Vec<V>,
    key: PhantomData<K>,
}

impl<K: EntityRef, V: Copy> Lists<K, V> {
    /// Each list keeps the order of `pairs`, whose keys are below `keys`.
    pub fn new(keys: usize, pairs: &[(K, V)]) -> Self {
        let mut starts = vec![0; if pairs.is_empty() { 0 } else { keys + 1 }];
        pairs.iter().for_each(|(key, _)| starts[key.index()] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Each list fills from its end, which leaves its start behind.
        let mut items: Vec<_> = pairs.iter().map(|&(_, item)| item).collect();
        for &(key, item) in pairs.iter().rev() {
            let start = &mut starts[key.index()];
            *start -= 1;
            items[*start as usize] = item;
        }
        Self { starts, items, key: PhantomData }
    }
}

impl<K: EntityRef, V> Index<K> for Lists<K, V> {
    type Output = [V];

    fn index(&self, key: K) -> &[V] {
        match self.starts.get(key.index()..=key.index() + 1) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }
}
