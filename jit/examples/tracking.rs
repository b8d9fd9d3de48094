//! Says how much more memory the process uses after some work. Run it with `MY_TRACKING=summary`.

use unbar::memory::{self, Category, Level, Snapshot, TrackingAllocator};

#[global_allocator]
static ALLOCATOR: TrackingAllocator = TrackingAllocator::new(|| Level::from_env(c"MY_TRACKING"));

fn main() {
    let Some(before) = Snapshot::take() else { return }; // tracking is off
    let _scope = memory::scope(Category::Other); // for what this thread allocates from here on
    let _buffer = std::hint::black_box(vec![1_u8; 1 << 20]);
    let change = Snapshot::take().unwrap().since(&before);
    println!("{} bytes more", change.total.committed);
}
