//! Profiles, and what the passes make of them and of a front end's hints.

#![allow(unsafe_code)]

use serde_json::json;
use unbar::{CompileMode, CompileOptions, Error, Module, Profile, Program, Stage, Target, Vm};

/// `@main` dispatches on five classes, nearly always on `A`. `@long` is too large to inline unasked.
fn source() -> String {
    let class = |name| {
        format!(
            "class {name} extends Shape {{ method size = @{name}.size }}
             func @{name}.size(%this: {name}, %box: Box): i64 {{
               %value = load %box.value
               ret %value
             }}\n"
        )
    };
    let steps = "%value = mul %value, %value\n%value = add %value, 1\n".repeat(150);
    format!(
        "class Box {{ value: i64 }}
         class Shape {{ method size(Box): i64 }}
         func @long(%box: Box) {{
           %value = load %box.value
           {steps}store %box.value, %value
           ret
         }}
         func @main(%n: i64) {{
           %shapes = new Shape[200]
           %b = new B
           %c = new C
           %d = new D
           %e = new E
           %a = new A
           store %shapes[0], %a
           store %shapes[1], %b
           blackhole %shapes
           jump loop
         loop:
           %last = eq %n, 1
           %index = select %last, 1, 0
           %shape = load %shapes[%index]
           %box = new Box
           %size = call %shape.size(%box)
           %never = lt %size, 0
           br %never, rare, latch
         rare:
           %other = new Box
           call @long(%other)
           call @long(%other)
           blackhole %other
           jump latch
         latch:
           %n = sub %n, 1
           %more = gt %n, 0
           br %more, loop, done
         done:
           ret
         }}
         {}",
        ["A", "B", "C", "D", "E"].map(class).concat()
    )
}

fn parse(source: &str) -> Module {
    Module::parse("shapes.ir", source).unwrap()
}

fn run(program: &Program) -> Vm {
    let mut vm = Vm::new(program).unwrap();
    vm.run_main(&[1000_i64.into()]).unwrap();
    vm
}

fn profile() -> Profile {
    let options = CompileOptions::default().compile(CompileMode::Baseline);
    run(&parse(&source()).compile(&options).unwrap()).program().profile().unwrap()
}

fn explanations(module: &Module, options: &CompileOptions) -> String {
    serde_json::to_string(&module.optimize_with(options).unwrap().explain()).unwrap()
}

#[test]
fn it_has_exact_counts_of_what_ran_and_reads_back() {
    let (profile, mut bytes) = (profile(), Vec::new());
    profile.write(&mut bytes).unwrap();
    assert_eq!(Profile::read(&bytes[..]).unwrap(), profile);
    let json: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
    let functions = json["functions"].as_object().unwrap();
    assert_eq!(Vec::from_iter(functions.keys()), ["A.size", "B.size", "main"]);
    assert_eq!(functions["main"]["blocks"], json!([1, 1000, 0, 1000, 1]));
    assert_eq!(
        functions["main"]["sites"],
        json!([{ "classes": { "A": 999, "B": 1 }, "others": 0 }])
    );
}

#[test]
fn the_commonest_receiver_is_inlined_and_its_argument_built_only_for_the_others() {
    let (module, counting) = (parse(&source()), CompileOptions::default().count(true));
    let guided = counting.clone().profile(Some(profile()));
    let made = |options| {
        let counts = run(&module.compile(options).unwrap()).counts();
        counts.heap_allocations + counts.stack_allocations
    };
    assert!(made(&counting) >= 1000 && made(&guided) < 10, "{} {}", made(&counting), made(&guided));
    assert!(explanations(&module, &guided).contains("the profile says that the code at line"));
    assert!(!explanations(&module, &counting).contains("profile"));
}

#[test]
fn a_saved_program_keeps_its_profile_for_its_reports() {
    let options = CompileOptions::default().count(true).profile(Some(profile()));
    let (program, mut bytes) = (parse(&source()).compile(&options).unwrap(), Vec::new());
    program.save(&mut bytes).unwrap();
    // SAFETY: these are the bytes that were just saved.
    let loaded = unsafe { Program::load(&bytes[..]) }.unwrap();
    assert_eq!(run(&loaded).counts(), run(&program).counts());
}

#[test]
fn only_a_function_that_changed_goes_stale() {
    let profile = profile();
    let stale = |source: String| parse(&source).stale_functions(&profile).join(" ");
    assert_eq!(stale(format!("class New {{}}\nfunc @new() {{\nret\n}}\n{}", source())), "");
    assert_eq!(stale(source().replace("%never", "%renamed").replace("[200]", "[300]")), "");
    assert_eq!(stale(source().replace("blackhole %shapes", "")), "main");
    assert_eq!(stale(source().replace("@B.size", "@B.extent")), "B.size");
}

#[test]
fn a_damaged_file_is_refused() {
    let mut bytes = Vec::new();
    profile().write(&mut bytes).unwrap();
    for end in 0..bytes.len() - 1 {
        assert!(matches!(Profile::read(&bytes[..end]), Err(Error::Unreadable(_))), "at {end}");
    }
    let text = String::from_utf8(bytes).unwrap();
    assert!(Profile::read(text.replace("1000", "-1").as_bytes()).is_err());
    assert!(Profile::read(format!("\u{feff}{}", text.replace(',', ",\r\n")).as_bytes()).is_ok());
    let later = Profile::read(&br#"{"schema":2}"#[..]).unwrap_err();
    assert!(later.to_string().contains("schema 2"), "{later}");
}

/// Later versions must go on reading this, and finding that it fits.
#[test]
fn the_first_schema_is_read() {
    let file = r#"{"schema":1,"functions":{"A.size":{"shape":"a988dff7","blocks":[999]}}}"#;
    let profile = Profile::read(file.as_bytes()).unwrap();
    assert!(parse(&source()).stale_functions(&profile).is_empty());
}

#[test]
fn hints_overrule_sizes() {
    let calls = |source: String, callee: &str| {
        let code =
            parse(&source).emit(&CompileOptions::default(), Stage::Ir, Target::host()).unwrap();
        code.matches(&format!("call @{callee}(")).count()
    };
    assert_eq!(calls(source(), "long"), 2);
    assert_eq!(calls(source().replace("func @long", "inline func @long"), "long"), 0);
    let tiny = |hint| {
        format!("{hint} func @tiny() {{\nprint 1\nret\n}}\nfunc @main() {{\ncall @tiny()\nret\n}}")
    };
    assert_eq!([calls(tiny(""), "tiny"), calls(tiny("cold"), "tiny")], [0, 1]);
}
