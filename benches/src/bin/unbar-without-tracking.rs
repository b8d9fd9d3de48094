//! The subject of the `tracking` suite, on the system allocator.

mod subject;

fn main() -> anyhow::Result<()> {
    subject::main()
}
