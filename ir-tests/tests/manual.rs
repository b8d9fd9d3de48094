//! The code in the IR's manual and in the guides is real.

use unbar::{Capture, CompileOptions, Module, Source, Vm};

fn code_blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    let blocks: Vec<_> = fenced.filter_map(|block| block.strip_prefix(language)).collect();
    assert!(!blocks.is_empty());
    blocks
}

fn squeezed(code: &str) -> String {
    code.split_whitespace().collect()
}

#[test]
fn the_manuals_examples_verify_and_print_what_they_say() {
    for source in code_blocks(include_str!("../../docs/ir.md"), "ir\n") {
        let module = Module::parse("ir.md", source).unwrap();
        if let Some((_, rest)) = source.split_once("// prints: ") {
            let mut output = Vec::new();
            module.interpret(&[], &mut output).unwrap();
            assert_eq!(str::from_utf8(&output).ok(), rest.split_inclusive('\n').next());
        }
    }
}

#[test]
fn the_example_of_loading_prints_what_it_says() {
    let [first, later] = code_blocks(include_str!("../../docs/loading.md"), "ir\n")[..] else {
        panic!()
    };
    let options = CompileOptions::default().loading(true);
    let program = Module::parse("shapes.ir", first).unwrap().compile(&options).unwrap();
    let output = Capture::default();
    let mut vm = Vm::builder(&program).output(output.clone()).build().unwrap();
    vm.load(Source::text("squares.ir", later)).unwrap().run_main(&mut vm, &[]).unwrap();
    let promised = later.split_once("// prints: ").unwrap().1.split_inclusive('\n').next();
    assert_eq!(str::from_utf8(&output.bytes()).ok(), promised);
}

#[test]
fn the_tutorial_quotes_the_example() {
    let example = squeezed(concat!(
        include_str!("../../jit/examples/lisp/compiler.rs"),
        include_str!("../../jit/examples/lisp/generators.rs"),
        include_str!("../../jit/examples/lisp/main.rs"),
        include_str!("../../jit/examples/lisp/modules.rs"),
        include_str!("../../jit/examples/lisp/repl.rs"),
        include_str!("../../jit/examples/lisp/symbols.rs"),
        include_str!("../../jit/examples/lisp/values.rs"),
    ));
    for quoted in code_blocks(include_str!("../../docs/tutorial.md"), "rust\n") {
        assert!(example.contains(&squeezed(quoted)), "not in the example:\n{quoted}");
    }
}

/// The compiled code may have more lines, in between.
#[test]
fn each_line_of_the_other_guides_rust_is_compiled() {
    let compiled = squeezed(concat!(
        include_str!("../../jit/examples/embed.rs"),
        include_str!("../../jit/examples/tracking.rs"),
        include_str!("../../jit/java/src/lib.rs"),
        include_str!("../../jit/tests/embedding/guide.rs"),
    ));
    for page in [
        include_str!("../../docs/embedding.md"),
        include_str!("../../docs/java.md"),
        include_str!("../../docs/loading.md"),
        include_str!("../../docs/memory.md"),
    ] {
        for line in code_blocks(page, "rust\n").into_iter().flat_map(str::lines) {
            let code = line.split(" // ").next().unwrap();
            assert!(compiled.contains(&squeezed(code)), "it is compiled nowhere: {line}");
        }
    }
}
