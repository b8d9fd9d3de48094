//! The IR has the tests that Java's meaning needs, and no others.

use std::path::Path;

use libtest_mimic::Failed;
use unbar::{Module, TrapKind};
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
    add("only_an_initialiser_with_effects_is_tested_for_and_only_once", |module| {
        assert_eq!(body(module, "early").matches("<initialize>").count(), 0);
        assert_eq!(body(module, "lazy").matches("<initialize>").count(), 1);
    });
    add("a_class_with_no_instances_is_left_out", |module| {
        assert!(module.source().contains("Translated$Square.sides"));
        assert!(!module.source().contains("Translated$Circle"));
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
}

fn import(jdk: &Jdk) -> Result<Module, Failed> {
    let source = Path::new(CRATE).join("tests/translated/Translated.java");
    Ok(Importer::new(jdk.compile("translated", OLDEST_RELEASE, &[source])?).import()?.module)
}

fn body<'m>(module: &'m Module, method: &str) -> &'m str {
    let (_, rest) = module.source().split_once(&format!("func @Translated.{method}(")).unwrap();
    rest.split_once("\n}\n").unwrap().0
}
