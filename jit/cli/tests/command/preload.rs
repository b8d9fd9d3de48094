//! The preload library, with a C library beside it in Unbar's process.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::sync::LazyLock;

use crate::running::Running;
use crate::{Folder, PROGRAMS, Ran, assert_contains, list, parse_report};

const BUILT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/preload");

/// `cargo test` builds no `cdylib`. A folder of its own keeps this build from disturbing that one.
static PRELOAD: LazyLock<String> = LazyLock::new(|| {
    let arguments = ["build", "--package", "unbar-preload", "--target-dir", BUILT];
    build(Command::new(env!("CARGO")).args(arguments).env_remove("CARGO_BUILD_TARGET"));
    format!("{BUILT}/debug/libunbar_preload.so")
});

static WITH_GUEST: LazyLock<String> = LazyLock::new(|| {
    let (preload, guest) = (&*PRELOAD, format!("{BUILT}/libguest.so"));
    let options = ["-shared", "-fPIC", "-pthread", "-fno-builtin", "-g", "guest.c", "-o", &guest];
    build(Command::new("cc").args(options).current_dir(PROGRAMS));
    format!("{preload} {guest}")
});

fn build(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn preloading_implies_a_summary_and_counts_nothing_twice() {
    let folder = Folder::new();
    let preloaded = |line| Ran::of(folder.command(line).env("LD_PRELOAD", &*PRELOAD)).exits(0);
    let ran = preloaded("run cells.ir -- 10").says("implies --nmt summary").says("\nOther ");
    assert!(ran.stdout == "last 9\n" && !ran.stderr.contains("LD_PRELOAD"), "{ran:?}");

    preloaded("run cells.ir --nmt-json with -- 10");
    folder.unbar("run cells.ir --nmt-json without -- 10").report();
    let [with, without] = ["with", "without"].map(|name| parse_report(&folder.read(name)));
    let [module, other] = ["Module", "Other"].map(|name| &with["categories"][name]);
    assert_eq!(*module, without["categories"]["Module"]);
    assert!(other["peak"].as_u64().unwrap() < module["malloc_bytes"].as_u64().unwrap(), "{with}");
}

#[test]
fn each_kind_of_c_allocation_is_counted_under_other_at_its_site() {
    let mut process = Running::preloading(&WITH_GUEST, "--nmt detail -- 0 0");
    process.inspect("baseline").report();
    let mut diff_after = |letter| {
        process.order(letter);
        process.await_guest();
        let diff = process.json("detail.diff")["diff"].take();
        let is_guest = |site: &&serde_json::Value| {
            site["category"] == "Other" && site["stack"][0]["function"] == "allocate_in_every_way"
        };
        let sites = list(&diff["sites"]).iter().filter(is_guest);
        let at_sites: i64 = sites.map(|site| site["malloc_bytes"].as_i64().unwrap()).sum();
        (diff["categories"]["Other"]["malloc_bytes"].as_i64().unwrap_or(0), at_sites)
    };
    let ((with, at_sites), (without, left_at_sites)) = (diff_after('a'), diff_after('f'));
    assert_eq!((at_sites, left_at_sites), (1_234_567, 0));
    // The C library may take a little for a thread of Unbar's that starts meanwhile.
    assert!((with - without).abs_diff(1_234_567) < 2000, "{with} and {without}");
}

#[test]
fn each_kind_of_corruption_by_c_code_is_reported() {
    for (letter, kind) in [('o', "overrun"), ('u', "underrun"), ('d', "double free")] {
        let mut process = Running::preloading(&WITH_GUEST, "--nmt detail -- 0 0");
        process.order('-');
        process.await_guest();
        process.order(letter);
        let (status, said) = process.ending();
        assert_eq!(status.signal(), Some(libc::SIGABRT), "{said}");
        assert_contains(&said, &format!("{kind} of a block of 77 bytes in category Other"));
        assert_contains(&said, "allocated in misuse");
    }
}

#[test]
fn inspect_is_not_confused_by_inheriting_the_library() {
    let process = Running::start("--nmt summary -- 0 0");
    let line = format!("inspect {} memory summary --format json", process.pid());
    let report = Ran::of(process.folder.command(&line).env("LD_PRELOAD", &*PRELOAD)).json();
    assert!(report["preloaded"] == false && report["categories"].get("Heap").is_some());
}
