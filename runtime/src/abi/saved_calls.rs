//! How call sites are saved: a function at a time, since its calls share their slots.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{CallSite, LiveSlots};

#[derive(Serialize, Deserialize)]
struct SavedFunction {
    slot_offsets: Vec<i32>,
    calls: Vec<SavedCall>,
}

#[derive(Serialize, Deserialize)]
struct SavedCall {
    return_address: usize,
    /// The length and the words of each of the two sets of `LiveSlots`.
    slots: [(usize, Vec<usize>); 2],
    handler: Option<usize>,
    catches_traps: bool,
    frame_size: u32,
}

pub fn serialize<S: Serializer>(sites: &[CallSite], serializer: S) -> Result<S::Ok, S::Error> {
    let call = |site: &CallSite| SavedCall {
        return_address: site.return_address,
        slots: [&site.slots.live, &site.slots.keep_remembered]
            .map(|set| (set.len(), set.as_slice().to_vec())),
        handler: site.handler,
        catches_traps: site.catches_traps,
        frame_size: site.frame_size,
    };
    let functions = sites.chunk_by(|a, b| Arc::ptr_eq(&a.slot_offsets, &b.slot_offsets));
    let functions = functions.map(|sites| SavedFunction {
        slot_offsets: sites[0].slot_offsets.to_vec(),
        calls: sites.iter().map(call).collect(),
    });
    functions.collect::<Vec<_>>().serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<CallSite>, D::Error> {
    let sites = |function: SavedFunction| {
        let slot_offsets = Arc::<[i32]>::from(function.slot_offsets);
        function.calls.into_iter().map(move |call| {
            let [live, keep_remembered] = call
                .slots
                .map(|(length, words)| FixedBitSet::with_capacity_and_blocks(length, words));
            CallSite {
                return_address: call.return_address,
                slot_offsets: slot_offsets.clone(),
                slots: LiveSlots { live, keep_remembered },
                handler: call.handler,
                catches_traps: call.catches_traps,
                frame_size: call.frame_size,
            }
        })
    };
    Ok(Vec::deserialize(deserializer)?.into_iter().flat_map(sites).collect())
}
