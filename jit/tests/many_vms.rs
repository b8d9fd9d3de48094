//! A test binary of its own, since it measures the whole process.

use unbar::{CompileOptions, Module, Vm};

/// Touches all that a VM can own: eden, tenured space, a thread and the marker.
const SOURCE: &str = "
static @kept: i64[]

func @fill() {
  %array = new i64[20000]
  store %array[19999], 1
  store @kept, %array
  ret
}
func @main() {
  %thread = spawn @fill()
  join %thread
  gc full
  gc mark 1
  gc finish
  ret
}";

#[derive(Debug)]
struct Footprint {
    threads: u64,
    mapped_kib: u64,
    resident_kib: u64,
}

fn footprint() -> Footprint {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let field = |name| {
        let value = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        value.split_whitespace().next().unwrap().parse().unwrap()
    };
    Footprint {
        threads: field("Threads:"),
        mapped_kib: field("VmSize:"),
        resident_kib: field("RssAnon:"),
    }
}

#[test]
fn a_thousand_vms_leave_the_process_as_it_was() {
    let module = Module::parse("test.ir", SOURCE).unwrap();
    let run = |vms| {
        for _ in 0..vms {
            let program = module.compile(&CompileOptions::default()).unwrap();
            assert_eq!(Vm::new(&program).unwrap().run_main(&[]).unwrap(), 0);
        }
        footprint()
    };
    let (before, after) = (run(50), run(1000));
    // One leaked page for each VM would be 4,000 KiB. The C library may add one 64 MiB arena.
    assert!(after.resident_kib < before.resident_kib + 2000, "{before:?} {after:?}");
    assert!(after.mapped_kib < before.mapped_kib + 70_000, "{before:?} {after:?}");
    assert!(after.threads <= before.threads, "{before:?} {after:?}");
}
