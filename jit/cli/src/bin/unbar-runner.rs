//! What `unbar build` makes its executables from.

use unbar_cli::Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator::for_runner();

fn main() {
    unbar_cli::runner::main()
}
