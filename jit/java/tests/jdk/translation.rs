//! The IR has the tests that Java's meaning needs, and no others.

use std::path::Path;

use libtest_mimic::Failed;
use unbar::{CompileOptions, Module, Stage, Target, TrapKind};
use unbar_java::Importer;

use crate::tools::{Jdk, OLDEST_RELEASE};
use crate::{CRATE, Suite};

pub fn add(suite: &mut Suite) {
    let mut add = |name: &str, test: fn(&Module)| {
        suite.add(format!("translation::{name}"), OLDEST_RELEASE, move |jdk| {
            import(jdk).map(|it| test(&it))
        });
    };
    add("only_an_error_that_can_be_caught_is_tested_for", |module| {
        assert!(body(module, "guarded").contains("badIndex"));
        assert!(!body(module, "guarded").contains("nullPointer"));
        assert!(!body(module, "unguarded").contains("badIndex"));
        assert!(!body(module, "locked").contains("badIndex"));
    });
    add("a_local_that_cannot_be_null_is_not_tested_again", |module| {
        let tests = |method| body(module, method).matches(", nullPointer").count();
        assert_eq!((tests("tested"), tests("dereferenced")), (0, 1));
    });
    add("only_an_initialiser_with_effects_is_tested_for_and_only_once", |module| {
        assert_eq!(body(module, "early").matches("<initialize>").count(), 0);
        assert_eq!(body(module, "lazy").matches("<initialize>").count(), 1);
    });
    add("an_instance_method_tests_its_class_only_if_an_instance_can_outlast_a_failure", |module| {
        let tests = |method| body(module, method).matches("<initialize>").count();
        assert_eq!(
            (tests("$Private.read"), tests("$Uncaught.read"), tests("$Leaky.read")),
            (0, 0, 1)
        );
    });
    add("large_tables_run_early_only_while_they_are_few", |module| {
        assert_eq!(body(module, "tables").matches("<initialize>").count(), 2);
        assert!(!body(module, "tables").contains("Table0.<initialize>"));
    });
    add("a_class_with_no_instances_is_left_out", |module| {
        assert!(module.source().contains("Translated$Square.sides"));
        assert!(!module.source().contains("Translated$Circle"));
    });
    add("a_program_with_one_thread_has_no_fence", |module| {
        assert!(!module.source().contains("  fence "));
    });
    add("a_missing_superclass_is_named_as_the_cause", |module| {
        assert!(body(module, "main").contains("java.io.File, a superclass of Translated$Orphan"));
    });
    add("an_error_that_cannot_be_caught_is_a_trap_with_java_lines", |module| {
        let (read_back, mut output) =
            (Module::parse("printed.ir", module.source()).unwrap(), Vec::new());
        let Err(unbar::Error::Trap(trap)) = read_back.interpret(&[], &mut output) else {
            panic!("it did not trap");
        };
        assert_eq!((&output[..], &trap.kind), (&b"loud\n6\n"[..], &TrapKind::IndexOutOfBounds));
        let report = trap.to_string();
        assert!(
            report.contains("Translated.java:14") && report.contains("Translated.java:35"),
            "{report}"
        );
    });
    suite.add(
        "translation::final_fields_are_fenced".into(),
        OLDEST_RELEASE,
        final_fields_are_fenced,
    );
}

fn final_fields_are_fenced(jdk: &Jdk) -> Result<(), Failed> {
    let source = Path::new(CRATE).join("tests/translated/Published.java");
    let module =
        Importer::new(jdk.compile("published", OLDEST_RELEASE, &[source])?).import()?.module;
    // Exporting them keeps a copy of each that is not inlined.
    let exported =
        module.source().replace("func @Published.publish", "export func @Published.publish");
    let module = Module::parse("exported.ir", &exported)?;
    let listing = module.emit(&CompileOptions::default(), Stage::Asm, Target::Aarch64)?;
    let is_fenced = |method: &str| {
        let (_, code) = listing.split_once(&format!("@Published.publish{method}:")).unwrap();
        let (before, _) = code.split_once("store @Published.shared").unwrap();
        let is_write = |line: &&str| line.contains("store %") || line.contains("arraycopy");
        before.lines().rev().take_while(|line| !is_write(line)).any(|line| line.contains("dmb"))
    };
    for method in ["Box", "Table", "Lambda", "String", "Rarely"] {
        assert!(is_fenced(method), "{method}");
    }
    assert!(!is_fenced("Plain"));
    let (_, copy) = module.source().split_once("Published$Box.<copy>\"(").unwrap();
    assert!(copy.split_once("\n}\n").unwrap().0.contains("fence"));
    Ok(())
}

fn import(jdk: &Jdk) -> Result<Module, Failed> {
    let source = Path::new(CRATE).join("tests/translated/Translated.java");
    Ok(Importer::new(jdk.compile("translated", OLDEST_RELEASE, &[source])?).import()?.module)
}

fn body<'m>(module: &'m Module, method: &str) -> &'m str {
    let dot = if method.starts_with('$') { "" } else { "." };
    let (_, rest) = module.source().split_once(&format!("func @Translated{dot}{method}(")).unwrap();
    rest.split_once("\n}\n").unwrap().0
}
