//! `unbar bench`. These tests read the form of its report, and never judge a time.

use serde_json::json;

use crate::{assert_fits_a_terminal, assert_reads, each, list, parse_report, unbar, unbar_on};

const QUICK: &str = "--warmup 1 --runs 3";

#[test]
fn repeated_options_give_every_combination() {
    let options = "--passes none --passes stack --barriers inline --barriers call";
    let report = unbar(&format!("bench cells.ir {QUICK} {options} --format json -- 10")).json();
    let variants = &report["variants"];
    assert_eq!(each(variants, "passes"), json!([[], [], ["stack"], ["stack"]]));
    assert_eq!(variants[1]["name"], "--passes none --barriers call");
    assert_eq!(variants[0]["ratio"], 1.0);
    for variant in list(variants) {
        let samples = list(&variant["samples_ms"]);
        assert_eq!(samples.len(), 3);
        assert!(samples.contains(&variant["time_ms"]["median"]));
        assert!(variant["compile_ms"].is_f64() && variant["time_ms"]["spread"].is_f64());
    }
}

#[test]
fn a_variant_overrides_the_shared_options() {
    let options = "--heap 1m --variant= --variant=--heap=64m --format json";
    let ran = unbar(&format!("bench arrays.ir {QUICK} {options} -- 1 4000000")).exits(3);
    assert_eq!(
        each(&parse_report(&ran.stdout)["variants"], "trap"),
        json!(["out of memory", null])
    );
    unbar("bench trap.ir --variant --fast").fails_with(2, "in the variant '--fast'");
}

#[test]
fn statics_start_afresh_unless_the_vm_is_reused() {
    let once = "static @ran: bool
    func @main() {
      %ran = load @ran
      %first = not %ran
      assert %first
      store @ran, true
      ret
    }";
    unbar_on(once, &format!("bench - {QUICK}")).exits(0);
    unbar_on(once, &format!("bench - {QUICK} --reuse-vm")).exits(3).says("assertion failed");
}

#[test]
fn the_table_holds_none_of_the_programs_output() {
    let table = unbar(&format!("bench cells.ir {QUICK} -- 10")).report();
    assert_reads(&table, "variant median spread min max ratio compile");
    assert!(!table.contains("last 9"), "{table}");
    assert_fits_a_terminal(&table);
}

#[test]
fn beside_no_barriers_every_variant_traces_and_gives_the_programs_own_time() {
    let line = format!("bench leak.ir {QUICK} --barriers none --barriers inline --young 64k");
    let report = unbar(&format!("{line} --format json -- 2000")).json();
    assert_eq!(report["trace_all"], true);
    for variant in list(&report["variants"]) {
        let [program, whole] =
            ["program_ms", "time_ms"].map(|key| variant[key]["median"].as_f64().unwrap());
        assert!(0.0 < program && program < whole, "{variant}");
    }
    assert_reads(&unbar(&format!("{line} -- 10")).report(), "compile program its spread its ratio");
    unbar("compare cells.ir --barriers none -- 1").fails_with(2, "cannot count");
}
