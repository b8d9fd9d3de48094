use unbar::{Capture, Error, Module, TrapKind};

use crate::repl::Repl;
use crate::{modules, reader, run};

fn compile(source: &str) -> anyhow::Result<Module> {
    modules::compile("test.lisp", &reader::read(source, 1)?)
}

fn output(source: &str) -> String {
    let output = Capture::default();
    run(&compile(source).unwrap(), output.clone()).unwrap();
    String::from_utf8(output.bytes()).unwrap()
}

#[test]
fn the_demo_prints_what_the_tutorial_says() {
    let printed = output(include_str!("demo.lisp"));
    assert_eq!(printed, "(10 20 30 40 50)\n5050\n0\n(3 (12 . 0) 4)\n(1 unbar true)\n");
}

#[test]
fn closures_capture_through_several_levels() {
    let source = "(print (((let a 1 (lambda (b) (lambda (a) (list a b)))) 2) 3))";
    assert_eq!(output(source), "(3 2)\n");
}

#[test]
fn an_exception_goes_to_the_innermost_handler() {
    let source = "(define (fail x) (raise x))
        (print (try (try (raise 1) e (fail (+ e 1))) e (* e 10)))";
    assert_eq!(output(source), "20\n");
}

/// Each call would need at least 16 bytes, and a thread's stack is 64 MiB.
#[test]
fn tail_calls_through_closures_use_no_stack() {
    let source = "(define (step k n) (if (= n 0) n (k k (- n 1))))
        (print (step step 5000000))";
    assert_eq!(output(source), "0\n");
}

#[test]
fn a_trap_names_the_lines_of_the_program() {
    let source = "(define (first x)\n  (car x))\n(print\n  (first 5))";
    let Err(Error::Trap(trap)) = run(&compile(source).unwrap(), Capture::default()) else {
        panic!("no trap");
    };
    assert_eq!(trap.kind, TrapKind::BadCast);
    let lines: Vec<_> =
        trap.backtrace.iter().map(|it| it.position.as_ref().unwrap().line).collect();
    assert_eq!(lines, [2, 4]);
}

#[test]
fn integers_have_64_bits_and_never_wrap() {
    assert_eq!(output("(print (* 3037000499 3037000499))"), "9223372030926249001\n");
    assert_eq!(output("(print (= (* 3037000499 3037000499) 9223372030926249001))"), "true\n");
    let (most, least) = (i64::MAX, i64::MIN);
    for sum in [
        format!("+ {most} 1"),
        format!("- {least} 1"),
        format!("* {most} 2"),
        format!("/ {least} -1"),
    ] {
        let outcome = run(&compile(&format!("({sum})")).unwrap(), Capture::default());
        let Err(Error::Trap(trap)) = outcome else { panic!("({sum}) gave no trap") };
        assert_eq!(trap.kind.to_string(), "integer overflow");
    }
}

#[test]
fn a_symbol_lasts_as_long_as_something_holds_it() {
    let source = "(define (names name n) (if (= n 0) (list) (cons name (names (join name (quote x)) (- n 1)))))
        (define (last items) (if (cdr items) (last (cdr items)) (car items)))
        (let all (names (quote a) 600) (print (list (symbols) (= (car (cdr all)) (quote ax)))))
        (let one (last (names (quote a) 3)) (print (list (symbols) one)))
        (print (symbols))";
    assert_eq!(output(source), "(600 true)\n(1 axx)\n0\n");
}

#[test]
fn mistakes_are_reported_by_line() {
    for (source, expected) in [
        ("\n(print x)", "line 2: `x` is not defined"),
        ("(car 1 2)", "line 1: there is no function `car` of 2 arguments"),
        ("(if 1)", "line 1: malformed or misplaced `if`"),
        ("(print\n(list)", "line 1: `(` is never closed"),
    ] {
        assert_eq!(compile(source).unwrap_err().to_string(), expected);
    }
}

#[test]
fn a_generator_yields_from_any_depth_and_passes_on_what_it_raises() {
    let source = "
        (define (walk tree)
          (if (cdr tree) (let left (walk (car tree)) (walk (cdr tree))) (yield (car tree))))
        (define (drain g) (let item (next g) (if (done g) (list) (cons item (drain g)))))
        (print (drain (generator (lambda () (walk (cons (cons (list 1) (list 2)) (list 3)))))))
        (print (try (next (generator (lambda () (raise 7)))) raised (+ raised 1)))
        (print (generator (lambda () 0)))";
    assert_eq!(output(source), "(1 2 3)\n8\n<generator>\n");
}

/// What it prints, and its messages.
fn typed(input: &str) -> [String; 2] {
    let (output, mut messages) = (Capture::default(), Vec::new());
    Repl::new(output.clone()).unwrap().run(input.as_bytes(), &mut messages, "").unwrap();
    [output.bytes(), messages].map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn the_repl_redefines_a_function_for_its_earlier_callers() {
    let input = "(define (twice x) (step (step x)))
        (define (step x)
          (+ x 1)) ; (
        (twice 5)
        (define (step x) (* x 10)) (twice 5)
        (next (generator (lambda () (yield (= (quote a) (quote a))))))";
    assert_eq!(typed(input), ["twice\nstep\n7\nstep\n500\ntrue\n", ""]);
}

#[test]
fn no_error_ends_the_repl() {
    let input = "(define (deep n) (+ 1 (deep n)))\n(deep 0)\n(car 1 2)\n(if 1)\n)\n(raise 1)
        (define (broken a b) (if))\n((lambda (a b) (car (list a b))) 3 4)\n(list";
    let [output, messages] = typed(input);
    assert_eq!(output, "deep\n3\n");
    let headings: Vec<_> = messages.lines().filter(|line| !line.starts_with(' ')).collect();
    let expected = [
        "trap: stack overflow",
        "trap: `car` is not defined",
        "line 4: malformed or misplaced `if`",
        "line 5: `)` closes nothing",
        "trap: uncaught exception",
        "line 7: malformed or misplaced `if`",
        "line 9: `(` is never closed",
    ];
    assert_eq!(headings, expected);
}

#[test]
fn the_repl_runs_the_demo_as_a_file_does() {
    let [output, messages] = typed(include_str!("demo.lisp"));
    assert_eq!(messages, "");
    let as_file = self::output(include_str!("demo.lisp"));
    let mut printed = output.lines();
    assert!(as_file.lines().all(|line| printed.any(|it| it == line)), "{output}");
}
