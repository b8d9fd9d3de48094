//! The subject of the `tracking` suite, on the tracking allocator.

mod subject;

use unbar::memory::{Level, TrackingAllocator};

#[global_allocator]
static ALLOCATOR: TrackingAllocator = TrackingAllocator::new(|| Level::from_env(c"TRACKING"));

fn main() -> anyhow::Result<()> {
    subject::main()
}
