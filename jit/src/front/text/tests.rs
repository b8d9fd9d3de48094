use std::fmt::Write;

use super::{parse, print, print_annotated};
use crate::ir::verify;
use crate::ir::{Checks, Constant, Function, Hint, Module, Op, Placement, SiteData, Type};
use crate::opt::passes;
use crate::{PassSet, interp};

const EVERY_FORM: &str = include_str!("every_form.ir");

fn run(module: &Module) -> (String, i32) {
    let mut output = Vec::new();
    let main = module.main().unwrap();
    let status = interp::run(module, main, &[], &[], &mut output, Default::default()).unwrap();
    (String::from_utf8(output).unwrap(), status)
}

/// The interpreter refuses a module that has an extern function.
fn runnable() -> String {
    EVERY_FORM.replace("extern func", "// extern func")
}

#[track_caller]
fn reread(text: &str) -> Module {
    let module = parse("printed.ir", text).unwrap();
    verify::module(&module).unwrap();
    module
}

#[track_caller]
fn first_error(text: &str) -> String {
    parse("test.ir", text).unwrap_err().errors()[0].message.clone()
}

#[test]
fn every_form_means_what_it_says() {
    let output = "12.0 1000 -1 true\n\
        1000\t0.1 255 1036831949 -32768 -32768 44721.359549995796 nan null é\n\
        true\n";
    assert_eq!(run(&reread(&runnable())), (output.into(), 97));
}

#[test]
fn printing_reaches_a_fixed_point() {
    let printed = print(&reread(EVERY_FORM));
    assert_eq!(print(&reread(&printed)), printed);
    assert!(printed.contains("%s = call %s.scaled(1000.0) catch caught(5)\n"), "{printed}");
    assert!(printed.contains("%r = load %self.radius at \"shapes.ml\":4\n"), "{printed}");
}

#[test]
fn hints_are_read_and_printed() {
    for (written, printed, hint) in [
        ("", "", None),
        ("inline ", "inline ", Some(Hint::Inline)),
        ("cold ", "cold ", Some(Hint::Cold)),
        ("export cold ", "export cold ", Some(Hint::Cold)),
        ("inline export ", "export inline ", Some(Hint::Inline)),
    ] {
        let module = reread(&format!("{written}func @f() {{ ret }}"));
        assert_eq!(module.functions.values().next().unwrap().hint, hint);
        assert!(print(&module).starts_with(&format!("{printed}func @f()")), "{written}");
    }
}

#[test]
fn a_function_has_one_hint() {
    let error = |marks| first_error(&format!("{marks} func @f() {{ ret }}"));
    for marks in ["inline cold", "export cold inline", "inline export cold"] {
        assert_eq!(error(marks), "a function cannot be both `inline` and `cold`");
    }
    assert_eq!(error("export cold cold"), "expected `func`, found `cold`");
    assert_eq!(error("cold extern"), "expected one of `func`, `export`, found `extern`");
}

#[test]
fn hints_are_not_reserved_words() {
    let source = "class inline {
        cold: i32
        inline: inline
        method cold = @cold
    }
    func @cold(%inline: inline): i32 {
    inline:
        %cold = load %inline.cold
        jump cold(%cold)
    cold(%n: i32):
        ret %n
    }";
    assert_eq!(reread(source).functions.values().next().unwrap().hint, None);
}

#[test]
fn optimised_modules_read_back() {
    let module = reread(&runnable());
    for selected in [PassSet::none(), PassSet::all()] {
        let optimized = passes::run(crate::opt::Unit::whole(&module, Default::default()), selected)
            .unwrap()
            .module;
        for text in [print(&optimized), print_annotated(&optimized)] {
            assert_eq!(run(&reread(&text)), run(&module), "{text}");
        }
    }
}

#[test]
fn constants_keep_their_types_and_bits_where_no_place_gives_them() {
    let source = "func @main() {
        %x: f32 = 0
        %small: i8 = 0
        %bits = bitcast %x to i32
        %wide = zext %small to i64
        print %bits, \" \", %wide
        ret
    }";
    let mut module = reread(source);
    let main = module.functions.values_mut().next().unwrap();
    let nan = main.add_constant(Constant::Float(0x7fc0_0001), Type::F32);
    let minus_one = main.add_constant(Constant::Integer(-1), Type::I8);
    for (inst, constant) in main.blocks[Function::ENTRY].insts[2..].iter_mut().zip([nan, minus_one])
    {
        *inst.op.operands_mut()[0] = constant;
    }
    assert_eq!(run(&reread(&print(&module))).0, format!("{} 255\n", 0x7fc0_0001));
}

#[test]
fn only_annotated_text_shows_what_passes_decided() {
    let mut module = reread("func @f() {\n%a = new Object[1]\nstore %a[0], %a\nret\n}");
    let insts = &mut module.functions.values_mut().next().unwrap().blocks[Function::ENTRY].insts;
    let length = insts[0].op.operands().next();
    insts[0].op = Op::allocation(length, Placement::Stack);
    insts[1].checks.elide(Checks::REMEMBERING);
    let annotated = print_annotated(&module);
    assert!(annotated.contains("// on the stack\n"), "{annotated}");
    assert!(
        annotated.contains("// no barrier; checks null_target, bounds, element_class\n"),
        "{annotated}"
    );
    assert!(!print(&module).contains("//"));
}

#[test]
fn how_a_file_is_saved_changes_nothing() {
    let variants = |text: &str| {
        [
            text.replace('\n', "\r\n"),
            format!("\u{feff}{text}"),
            text.trim_end().into(),
            text.replace("\n  ", "\n\t\t"),
            text.replace("\n  ", "\n\u{a0}\u{3000}"),
            text.replace("\n  ", "\n\u{feff}\u{c}"),
        ]
    };
    for text in variants(EVERY_FORM) {
        assert_eq!(print(&reread(&text)), print(&reread(EVERY_FORM)));
    }
    for text in variants("func @é() { jump\n  %é = lod %x\n}\n") {
        let diagnostics = parse("test.ir", &text).unwrap_err();
        let places: Vec<_> = diagnostics.errors().iter().map(|it| (it.line, it.column)).collect();
        assert_eq!(places, [(1, 17), (2, 8)]);
    }
}

#[test]
fn names_that_differ_only_in_how_an_accent_is_saved_get_a_hint_that_says_so() {
    let source = "func @f(%caf\u{e9}: i8) {\nprint %cafe\u{301}\nret\n}";
    assert!(parse("test.ir", source).unwrap_err().to_string().contains("apart from its letter"));
}

#[test]
fn a_lone_carriage_return_cannot_hide_code_in_a_comment() {
    assert!(first_error(&EVERY_FORM.replace('\n', "\r")).contains("carriage return"));
}

#[test]
fn an_error_shows_its_place_its_line_and_a_hint() {
    let source = "func @main() {\n  %count = 1\n  print %cuont\n  ret\n}";
    let diagnostics = parse("test.ir", source).unwrap_err();
    let expected = "\
error: unknown variable `%cuont`
 --> test.ir:3:9
  |
3 |   print %cuont
  |         ^^^^^^
  |
  = help: did you mean `%count`?";
    assert_eq!(diagnostics.to_string(), expected);
    assert!(diagnostics.colored().contains('\x1b'));
}

#[test]
fn a_position_belongs_to_what_comes_before_it_on_its_line() {
    let lines_of = |text: &str| -> Vec<_> {
        let lines = |site: &SiteData| site.position.as_ref().map_or(0, |position| position.line);
        reread(&text.replace('#', "at \"a.lox\":")).sites.values().map(lines).collect()
    };
    // The sites of all functions come before those of their instructions.
    for (text, expected) in [
        ("func @f() { trap \"here\" #9 }", &[9, 9][..]),
        ("func @f() { ret } #9", &[9, 9]),
        ("func @f() { #1\nret #2 } // end", &[1, 2]),
        ("func @f() #1 {\nat: #5\njump at #2 }", &[1, 2]),
        ("func @f() { #1 print #2 \n ret }", &[1, 2, 0]),
        ("func @f() { ret #1 } func @g() { ret #2 }", &[1, 2, 1, 2]),
        ("class C #1 { at: i64 #2 } #3\n#4\nstatic @s: C #5", &[]),
    ] {
        assert_eq!(lines_of(text), expected, "{text}");
    }
}

#[test]
fn a_faulty_position_gets_one_true_message() {
    for (body, expected) in [
        ("ret at \"a\"", "a position looks like"),
        ("ret at a:1", "a position looks like"),
        ("ret 1 at \"a\":1.5", "a position looks like"),
        ("at \"a\" 1", "a position looks like"),
        ("ret at \"a\":1:2", "no column"),
        ("ret at \"a\":-1", "expected a line from 0"),
        ("ret at \"a\":1 at \"a\":2", "found a second"),
        ("print 1 at \"a\":1, 2", "comes too early"),
        ("at \"a\":1 ret", "comes too early"),
        ("print 1 at \"a\":1 ret", "a line holds one instruction"),
        ("print at", "a variable is written `%at`"),
    ] {
        for end in [" }", "\n}"] {
            let diagnostics = parse("test.ir", &format!("func @f() {{\n{body}{end}")).unwrap_err();
            assert_eq!(diagnostics.errors().len(), 1, "{diagnostics}");
            assert!(diagnostics.to_string().contains(expected), "{diagnostics}");
        }
    }
    assert_eq!(parse("test.ir", "func @f() { lod } at \"a\":1").unwrap_err().errors().len(), 1);
}

#[test]
fn errors_are_capped() {
    let source = format!("func @f() {{\n{}}}", "print %nothing\n".repeat(1000));
    let diagnostics = parse("test.ir", &source).unwrap_err();
    assert_eq!(diagnostics.errors().len(), 20);
    assert!(diagnostics.to_string().ends_with("stopped after 20 errors"));
}

#[test]
fn each_limit_is_reached_and_not_passed() {
    let numbered =
        |count: usize, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<String>();
    type OfSize<'a> = &'a dyn Fn(usize) -> String;
    let modules: [(usize, &str, OfSize); 5] = [
        (255, "array dimensions", &|n| format!("static @s: i8{}", "[]".repeat(n))),
        (1024, "parameters", &|n| format!("extern func @f(i8{})", ", i8".repeat(n - 1))),
        (65_535, "fields", &|n| {
            format!("class C {{\n{}}}", numbered(n, &|i| format!("f{i}: i8\n")))
        }),
        (1024, "superclasses", &|n| {
            numbered(n - 1, &|i| format!("class C{} extends C{i} {{}}\n", i + 1)) + "class C0 {}"
        }),
        (1024, "interfaces", &|n| {
            numbered(n, &|i| format!("interface I{} extends I{i} {{}}\n", i + 1))
                + "interface I0 {}"
        }),
    ];
    for (limit, what, module) in modules {
        reread(&module(limit));
        assert!(first_error(&module(limit + 1)).starts_with(&format!("too many {what}")));
    }
}

/// The text runs against the flow of control, so each type depends on one that comes later.
#[test]
fn a_long_chain_of_blocks_needs_no_stack() {
    const BLOCKS: usize = 20_000;
    let mut source = format!("func @main() {{\njump b{BLOCKS}\nb0:\nprint %v1\nret\n");
    for i in 1..BLOCKS {
        writeln!(source, "b{i}:\n%v{i} = add %v{}, 1\njump b{}", i + 1, i - 1).unwrap();
    }
    writeln!(source, "b{BLOCKS}:\n%v{BLOCKS}: i8 = 1\njump b{}\n}}", BLOCKS - 1).unwrap();
    assert_eq!(run(&reread(&source)).0, format!("{}\n", BLOCKS as i8));
}

#[test]
fn long_tokens_need_no_stack() {
    let long = "é".repeat(200_000);
    reread(&format!("func @{long}() {{\n{long}:\nprint \"{long}\" // {long}\nret\n}}"));
    assert!(parse("test.ir", &long).unwrap_err().to_string().starts_with("error: expected"));
}

fn mutate(pieces: &mut Vec<&str>, random: &mut fastrand::Rng) {
    const STRAY: &[&str] = &[
        "\"", "'", "\\", "\0", "\r", "\u{feff}", "\u{301}", "漢", "-", "null ", "1e999", "[]", "\t",
    ];
    let (here, there) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
    let first = |piece: &str| piece.chars().next().map(|c| c.is_alphanumeric() || c == '%');
    match random.u8(..8) {
        0 => _ = pieces.remove(here),
        1 => pieces.insert(here, STRAY[random.usize(..STRAY.len())]),
        2 => pieces.insert(here, pieces[there]),
        // Like for like, to get past the parser.
        _ => {
            let alike = |piece: &&&str| {
                first(piece) == first(pieces[here])
                    && piece.starts_with('%') == pieces[here].starts_with('%')
                    && piece.chars().last() == pieces[here].chars().last()
            };
            pieces[here] = pieces[there..].iter().find(alike).unwrap_or(&pieces[here]);
        }
    }
}

#[test]
fn mutated_text_is_refused_or_valid() {
    let original: Vec<_> = EVERY_FORM.split_inclusive([' ', '\n', ',', '(', ')', '.']).collect();
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..1500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut pieces = original.clone();
        for _ in 0..random.usize(1..4) {
            mutate(&mut pieces, &mut random);
        }
        match parse("mutated.ir", &pieces.concat()) {
            Ok(module) => {
                verify::module(&module).unwrap();
                reread(&print(&module));
                accepted += 1;
            }
            Err(diagnostics) => {
                assert!(diagnostics.to_string().contains("mutated.ir:"), "seed {seed}");
                refused += 1;
            }
        }
    }
    assert!(accepted > 100 && refused > 100, "{accepted} accepted, {refused} refused");
}
