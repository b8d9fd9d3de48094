//! The parts of an image that change when code is added, while threads of any heap run the old.
//!
//! This code is never removed or moved, so a thread may stay in the old for as long as it likes.

#![allow(unsafe_code)]

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::CallSite;
use crate::sync::Mutex;
use crate::sync::atomic::AtomicU64;
use crate::sync::atomic::Ordering::{Relaxed, Release};

/// Class sets, code addresses and the counts of a profile, as generated code wants them.
#[derive(Serialize, Deserialize)]
#[serde(from = "Vec<u64>", into = "Vec<u64>")]
pub struct Tables(Box<[AtomicU64]>);

impl Tables {
    #[inline]
    pub fn get(&self, word: usize) -> u64 {
        self.0[word].load(Relaxed)
    }

    pub fn address(&self) -> usize {
        self.0.as_ptr() as usize
    }
}

impl From<Vec<u64>> for Tables {
    fn from(words: Vec<u64>) -> Self {
        Self(words.into_iter().map(AtomicU64::new).collect())
    }
}

impl From<Tables> for Vec<u64> {
    fn from(tables: Tables) -> Self {
        tables.0.into_iter().map(AtomicU64::into_inner).collect()
    }
}

impl Clone for Tables {
    fn clone(&self) -> Self {
        Vec::from_iter((0..self.0.len()).map(|word| self.get(word))).into()
    }
}

/// Every call in the code that has been added, in rising order.
#[derive(Default)]
pub struct CallSites(Mutex<Vec<Arc<[CallSite]>>>);

impl CallSites {
    pub fn find(&self, return_address: usize) -> Option<&CallSite> {
        let groups = self.0.lock();
        let started = groups.partition_point(|group| group[0].return_address <= return_address);
        let group = groups[..started].last()?;
        let index = group.binary_search_by_key(&return_address, |site| site.return_address).ok()?;
        // SAFETY: no group is dropped or changed before `self` is dropped, and an `Arc` stays put.
        Some(unsafe { &*std::ptr::from_ref(&group[index]) })
    }

    pub fn to_vec(&self) -> Vec<CallSite> {
        self.0.lock().concat()
    }

    /// Lets threads into executable code that lies above all the earlier. `sites` are its calls, in
    /// rising order, and `words` those of `tables` that are to lead to it.
    pub fn install(
        &self,
        sites: Vec<CallSite>,
        tables: &Tables,
        words: impl IntoIterator<Item = (usize, u64)>,
    ) {
        // A thread may enter the code, collect and walk its frame as soon as one word is written.
        if !sites.is_empty() {
            self.0.lock().push(sites.into());
        }
        for (word, address) in words {
            // The store releases, so that the code is written before any thread can enter it.
            tables.0[word].store(address, Release);
        }
    }
}

/// A copy of an image has no code yet.
impl Clone for CallSites {
    fn clone(&self) -> Self {
        Self::default()
    }
}
