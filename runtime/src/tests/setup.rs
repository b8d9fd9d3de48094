//! Settings, roots, output and the event log.

use super::*;
use crate::SetupError;
use crate::output::Output;
use crate::owner::Owner;

#[test]
fn nonsense_settings_are_refused_with_their_cause() {
    let base = Config::default;
    let cases = [
        (limited(100), "a heap of 100 bytes is too small: it must be at least 128 KiB"),
        (
            Config { young: Some(2 << 20), ..limited(MIB) },
            "a young generation of 2 MiB is too large: it must be at most 1 MiB",
        ),
        (Config { stack: 0, ..base() }, "a stack of 0 bytes is too small"),
        (Config { tlab_size: Some(u64::MAX), ..base() }, "is too large: it must be at most 96 MiB"),
        (Config { gc_stress: Some(0), ..base() }, "must be at least 1"),
        (Config { gc_threads: Some(0), ..base() }, "threads must be from 1 to 256"),
        (Config { pause_goal: Some(Duration::ZERO), ..base() }, "must be longer than 0"),
    ];
    for (config, expected) in cases {
        let Err(SetupError::BadOption(message)) = try_runtime(config) else { panic!("{expected}") };
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_smallest_settings_work() {
    let (young, tlab_size) = (Some(4 * KIB as u64), Some(1));
    let smallest = || Config { young, stack: 4 * KIB as u64, ..limited(128 * KIB) };
    assert!(try_runtime(Config { tlab_size, ..smallest() }).is_err());
    let mut runtime = runtime(Config { tlab_size: Some(8), ..smallest() });
    let mutator = runtime.mutator();
    let list = mutator.list(2000);
    mutator.garbage(256 * KIB);
    mutator.assert_list(&list, 2000);
}

#[test]
fn a_root_knows_its_runtime_and_outlives_it() {
    let (mut first, mut second) = (runtime(verified()), runtime(verified()));
    let root = first.mutator().node(1);
    assert!(first.mutator().owns(&root) && first.mutator().same(&root, &root.clone()));
    drop(first);
    assert!(!second.mutator().owns(&root) && !second.mutator().same(&root, &root));
    assert_eq!(root.clone().class(), NODE);
}

#[test]
fn dropping_a_runtime_frees_its_heap() {
    let mut runtime = runtime(verified());
    let heap = Arc::downgrade(&runtime.mutator().vm().heap);
    let kept = runtime.mutator().list(1000);
    (0..4).for_each(|_| drop(runtime.mutator().array(BYTES, 8 * MIB)));
    drop(runtime);
    assert!(heap.upgrade().is_none());
    drop(kept);
}

#[test]
fn buffered_output_appears_without_a_flush() {
    let captured = Captured::default();
    let output = Output::new(Box::new(captured.clone()), Owner::unique());
    output.write(b"first\n").unwrap();
    assert_eq!(captured.text(), "first\n");
    for round in 1..=2 {
        (0..1000).for_each(|_| output.write(b".").unwrap());
        while captured.text().len() < 6 + round * 1000 {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
    }
}

#[test]
fn a_failed_write_is_reported_even_if_it_was_buffered() {
    let output = Output::new(Box::new(io::Cursor::new([0; 1000])), Owner::unique());
    let written = (0..1001).try_for_each(|_| output.write(b".")).and_then(|()| output.flush());
    assert_eq!(written.unwrap_err().kind(), io::ErrorKind::WriteZero);
}

#[test]
fn the_event_log_has_each_collection_in_order() {
    let log = Captured::default();
    let (event_log, tlab_size) = (Some(Box::new(log.clone()) as _), Some(2 * KIB as u64));
    let mut runtime = runtime(Config { event_log, tlab_size, ..verified() });
    let mutator = runtime.mutator();
    mutator.garbage(600 * KIB);
    mutator.mark(0);
    mutator.finish().unwrap();
    mutator.collect().unwrap();
    runtime.flush().unwrap();

    let lines: Vec<serde_json::Value> = log.text().lines().map(|l| l.parse().unwrap()).collect();
    assert!(lines.iter().all(|line| line["schema"] == 1));
    assert!(lines.is_sorted_by_key(|line| line["time_ms"].as_f64().unwrap()));
    let of = |event: &'static str| lines.iter().filter(move |line| line["event"] == event);
    let kinds: Vec<_> = of("collection").map(|line| line["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["minor", "mark_start", "mark_end", "full"]);
    assert_eq!(of("tlab_resize").next().unwrap()["from"], 2048);
    assert_eq!(of("memory").next().unwrap()["eden_size"], 512 * KIB);
}
