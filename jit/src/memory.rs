//! Native memory tracking: what the memory of the whole process is for.
//!
//! It is off unless the executable installs the [`TrackingAllocator`]. Unbar's own memory is then
//! in its categories, and what other Rust code allocates is [`Category::Unknown`], unless that
//! code opens a [`scope()`].
//!
//! ```standalone_crate
//! use unbar::memory::{self, Category, Level, Snapshot, TrackingAllocator};
//!
//! // Or, to choose at each start: `|| Level::from_env(c"MY_TRACKING")`.
//! #[global_allocator]
//! static ALLOCATOR: TrackingAllocator = TrackingAllocator::new(|| Level::Summary);
//!
//! fn main() {
//!     let before = Snapshot::take().unwrap();
//!     let _scope = memory::scope(Category::Other);
//!     let _buffer = std::hint::black_box(vec![0_u8; 5000]);
//!     let change = Snapshot::take().unwrap().since(&before);
//!     assert_eq!(change.categories[&Category::Other].malloc_bytes, 5000);
//! }
//! ```

pub use unbar_runtime::nmt::{
    Account, Category, CommittedRange, Detail, Diff, Frame, Level, MappedRange, Process,
    RangeChange, Scope, Site, Snapshot, TrackingAllocator, Usage, give_back, is_preloaded, level,
    scope, within,
};
