//! The `unbar` command.

use unbar_cli::Allocator;

#[global_allocator]
static ALLOCATOR: Allocator<mimalloc::MiMalloc> = Allocator::for_command();

fn main() {
    unbar_cli::command::main()
}
