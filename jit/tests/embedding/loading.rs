//! Modules that are added to a living VM.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use unbar::builder::{ModuleBuilder, Operand, Type};
use unbar::{
    CompileOptions, Context, Error, Handle, LoadedModule, Pass, Program, Source, TrapKind, Value,
    Vm, VmBuilder,
};

use crate::{compile, functions, in_every_tier_with, result, trap, usage};

const SHAPES: &str = "
    open interface Named {
      method name(): i8[]
    }
    open class Shape {
      side: i64
      method area = @square
    }
    export class Box {
      shape: Shape
      secret: Secret
    }
    class Secret {
      code: i64
    }
    export static @current: Shape
    static @hidden: i64
    func @square(%shape: Shape): i64 {
      %side = load %shape.side
      %area = mul %side, %side
      ret %area
    }
    export func @area_of(%shape: Shape): i64 {
      %area = call %shape.area()
      ret %area
    }
    export func @is_named(%object: Object): bool {
      %named = is %object, Named
      ret %named
    }
    export func @put(%shapes: Shape[], %shape: Shape) {
      store %shapes[0], %shape
      ret
    }";

const TRIANGLES: &str = r#"
    export class Triangle extends Shape implements Named {
      label: i8[]
      method area = @half
      method name = @name
    }
    export static @made: Triangle
    func @half(%shape: Triangle): i64 {
      %side = load %shape.side
      %area = div %side, 2
      ret %area
    }
    func @name(%shape: Triangle): i8[] {
      %label = load %shape.label
      ret %label
    }
    export func @triangle(%side: i64): Triangle {
      %shape = new Triangle
      store %shape.side, %side
      store %shape.label, "triangle"
      store @made, %shape
      ret %shape
    }"#;

fn loading() -> CompileOptions {
    CompileOptions::default().loading(true)
}

fn in_every_tier(source: &str, test: impl Fn(VmBuilder)) {
    in_every_tier_with(source, loading(), test);
}

fn shapes() -> Vm {
    Vm::new(&compile(SHAPES, &loading())).unwrap()
}

#[track_caller]
fn load(vm: &mut Vm, text: &str) -> LoadedModule {
    vm.load(Source::text("later.ir", text)).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn evaluate(vm: &mut Vm, text: &str) -> Result<Option<Value>, Error> {
    load(vm, text).call_main(&mut vm.context(), &[])
}

#[test]
fn earlier_code_meets_later_classes() {
    in_every_tier(SHAPES, |vm| {
        let mut vm = vm.build().unwrap();
        let square = vm.context().new_object("Shape").unwrap();
        vm.context().set_field(&square, "side", 3_i64).unwrap();
        for _ in 0..5 {
            assert_eq!(result::<i64>(vm.call("area_of", &[square.clone().into()])), 9);
        }
        load(&mut vm, TRIANGLES);
        let triangle: Handle = result(vm.call("triangle", &[10_i64.into()]));
        for (shape, area, is_named) in [(triangle, 5, true), (square, 9, false)] {
            assert_eq!(result::<i64>(vm.call("area_of", &[shape.clone().into()])), area);
            assert_eq!(result::<bool>(vm.call("is_named", &[shape.into()])), is_named);
        }
    });
}

#[test]
fn a_later_array_refuses_what_earlier_code_stores() {
    in_every_tier(SHAPES, |vm| {
        let mut vm = vm.build().unwrap();
        load(&mut vm, TRIANGLES);
        let line = |class: &str, store: &str| {
            format!(
                "func @main() {{
                  %all = new Triangle[1]
                  %shape = new {class}
                  %others = new Shape[1]
                  store %others[0], %shape
                  {store}
                  ret
                }}"
            )
        };
        for store in ["call @put(%all, %shape)", "arraycopy %others, 0, %all, 0, 1"] {
            evaluate(&mut vm, &line("Triangle", store)).unwrap();
            assert_eq!(
                trap(evaluate(&mut vm, &line("Shape", store))).kind,
                TrapKind::BadArrayStore
            );
        }
    });
}

#[test]
fn the_host_uses_later_classes_and_statics() {
    in_every_tier(SHAPES, |vm| {
        let mut vm = vm.build().unwrap();
        let side = vm.program().field::<i64>("Shape", "side").unwrap();
        load(&mut vm, TRIANGLES);
        vm.call("triangle", &[8_i64.into()]).unwrap();
        let cx = &mut vm.context();
        cx.collect().unwrap();
        let made: Handle = cx.static_value("made").unwrap().try_into().unwrap();
        let label: Handle = cx.field(&made, "label").unwrap().try_into().unwrap();
        assert_eq!(
            (cx.type_name(&made).unwrap(), side.get(cx, &made).unwrap()),
            ("Triangle".into(), 8)
        );
        assert_eq!(cx.bytes(&label).unwrap(), b"triangle");

        let (own, square) = (cx.new_object("Triangle").unwrap(), cx.new_object("Shape").unwrap());
        cx.set_static("made", own).unwrap();
        assert_eq!(usage(cx.set_static("made", square)), "expected Triangle, found Shape");
    });
}

#[test]
fn a_built_module_loads() {
    let mut vm = shapes();
    let mut module = ModuleBuilder::new("built.ir");
    module.class("Dot").export().extends("Shape").method("area", "nothing");
    let mut nothing = module.function("nothing", Some(Type::I64));
    nothing.parameter("this", Type::class("Dot"));
    nothing.ret(Some(Operand::from(-1)));
    module.define(nothing);
    vm.load(module).unwrap();
    let dot = vm.context().new_object("Dot").unwrap();
    assert_eq!(result::<i64>(vm.call("area_of", &[dot.into()])), -1);

    let mut module = ModuleBuilder::new("built.ir");
    module.class("Crate").extends("Box");
    let refusal = vm.load(module).unwrap_err().to_string();
    assert!(refusal.contains("`Box` is not open") && refusal.contains(file!()), "{refusal}");
}

#[test]
fn what_does_not_link_is_refused_and_leaves_no_trace() {
    let mut vm = shapes();
    let values: String = (0..20_000).map(|n| format!("%v{n} = call @area_of(null)\n")).collect();
    let uses: String = (0..20_000).map(|n| format!("blackhole %v{n}\n")).collect();
    let huge_frame =
        format!("func @huge() {{\n{values}{uses}ret\n}}\nfunc @main() {{\ncall @huge()\nret\n}}");
    let body = |body: &str| format!("func @main(%box: Box) {{\n{body}\nret\n}}");
    for (text, expected) in [
        (body("call @square(null)"), "`@square` is not exported"),
        (body("store @hidden, 1"), "`@hidden` is not exported"),
        (body("%s = new Secret"), "`Secret` is not exported"),
        (body("%s = load %box.secret\n%c = load %s.code"), "does not export it"),
        (body("call @absent()"), "unknown function `@absent`"),
        (body("call @area_of(%box)"), "expected"),
        ("class Crate extends Box {}".into(), "`Box` is not open to other modules"),
        ("class Long extends Shape {\nside: f64\n}".into(), "already inherited"),
        ("class Odd extends Shape {\nmethod area(): f64\n}".into(), "expected the inherited"),
        ("export static @current: i64".into(), "`@current` is already exported by test.ir"),
        ("class A {}\nexport class B extends A {}".into(), "its supertype `A` is not"),
        ("interface All admits arrays {}".into(), "only a VM's first module"),
        ("extern func @clock(): i64".into(), "no host function `@clock`"),
        (huge_frame, "needs a frame of"),
    ] {
        let refusal = vm.load(Source::text("bad.ir", &format!("{TRIANGLES}\n{text}"))).unwrap_err();
        assert!(refusal.to_string().contains(expected), "{refusal}");
        assert_eq!(
            usage(vm.call("triangle", &[1_i64.into()])),
            "the module has no function @triangle"
        );
    }
    load(&mut vm, TRIANGLES);
    let triangle: Handle = result(vm.call("triangle", &[10_i64.into()]));
    assert_eq!(result::<i64>(vm.call("area_of", &[triangle.into()])), 5);
}

#[test]
fn other_vms_of_the_program_see_nothing() {
    for options in [loading(), loading().tier_stress(Some(1))] {
        let program = compile(SHAPES, &options);
        let [mut one, mut other] = [(); 2].map(|()| Vm::new(&program).unwrap());
        let triangles = load(&mut one, &format!("{TRIANGLES}\nfunc @main() {{\nret\n}}"));
        usage(other.call("triangle", &[1_i64.into()]));
        assert_eq!(
            usage(triangles.call_main(&mut other.context(), &[])),
            "later.ir was loaded into another VM"
        );

        // The same class number now means something else in each.
        load(&mut other, &TRIANGLES.replace("div", "mul"));
        for (vm, area) in [(&mut one, 5), (&mut other, 20)] {
            let triangle: Handle = result(vm.call("triangle", &[10_i64.into()]));
            assert_eq!(result::<i64>(vm.call("area_of", &[triangle.into()])), area);
        }
    }
}

#[test]
fn loading_is_asked_for_when_compiling_and_survives_saving() {
    let mut closed = Vm::new(&compile(SHAPES, &CompileOptions::default())).unwrap();
    assert!(usage(closed.load(Source::text("later.ir", ""))).contains("`CompileOptions::loading`"));

    let mut bytes = Vec::new();
    compile(SHAPES, &loading()).save(&mut bytes).unwrap();
    // SAFETY: these are the bytes that were just saved.
    let mut vm = Vm::new(&unsafe { Program::load(&bytes[..]) }.unwrap()).unwrap();
    assert!(!load(&mut vm, "").has_main());
    let line = "func @main(): i64 {\n%s = new Shape\nstore %s.side, 4\nblackhole %s\ntailcall %s.area()\n}";
    assert_eq!(result::<i64>(evaluate(&mut vm, line)), 16);
}

#[test]
fn only_what_is_open_costs_a_dispatch() {
    let dispatches = |source: &str, options: CompileOptions| {
        let options = options.passes([Pass::Inline].into_iter().collect());
        let program = compile(source, &options);
        let text =
            program.module().emit(&options, unbar::Stage::Ir, unbar::Target::host()).unwrap();
        text.matches(".area(").count()
    };
    let sealed = SHAPES.replace("open class", "export class");
    assert_eq!(dispatches(SHAPES, loading()), 1);
    assert_eq!(dispatches(&sealed, loading()), 0);
    assert_eq!(dispatches(SHAPES, CompileOptions::default()), 0);
}

const EVAL: &str = "
    extern func @eval(i64): any
    extern leaf func @twice(i64): i64
    open interface Job {
      method run(): i64
    }
    export static @kept: any
    static @stop: i32
    export static @latest: Job
    func @work(%first: i64) {
      %n = %first
      jump next
    next:
      %made = call @eval(%n)
      %job = cast %made, Job
      atomic_store @latest, %job
      %result = call %job.run()
      %wanted = mul %n, 2
      %right = eq %result, %wanted
      assert %right
      %n = add %n, 2
      %more = lt %n, 12
      br %more, next, done
    done:
      ret
    }
    func @watch() {
      jump next
    next:
      %job = atomic_load @latest
      %none = eq %job, null
      br %none, test, run
    run:
      call %job.run()
      jump test
    test:
      %stop = atomic_load @stop
      %more = eq %stop, 0
      br %more, next, done
    done:
      ret
    }
    func @main() {
      %watcher = spawn @watch()
      %other = spawn @work(1)
      call @work(0)
      join %other
      atomic_store @stop, 1
      ret
    }";

fn with_eval(vm: VmBuilder, text: impl Fn(i64) -> String + Send + Sync + 'static) -> Vm {
    let eval = move |cx: &mut Context, n: i64| {
        let value = cx.load(Source::text("eval.ir", &text(n)))?.call_main(cx, &[])?;
        Ok(value.unwrap_or(Value::NULL))
    };
    vm.function("eval", eval).leaf("twice", |n: i64| 2 * n).build().unwrap()
}

#[test]
fn threads_load_while_others_dispatch() {
    static LOADS: AtomicI64 = AtomicI64::new(0);
    in_every_tier(EVAL, |vm| {
        let mut vm = with_eval(vm, |n| {
            LOADS.fetch_add(1, Relaxed);
            format!(
                "extern leaf func @twice(i64): i64
                class Own implements Job {{
                  method run = @run
                }}
                func @run(%this: Own): i64 {{
                  %result = call @twice({n})
                  ret %result
                }}
                func @main(): Job {{
                  %job = new Own
                  ret %job
                }}"
            )
        });
        let before = LOADS.load(Relaxed);
        assert_eq!(vm.run_main(&[]).unwrap(), 0);
        assert_eq!(LOADS.load(Relaxed) - before, 12);
    });
}

/// Each frees the code that has no lease, and may get its addresses.
fn churn(vm: &mut Vm) {
    for _ in 0..3 {
        evaluate(vm, "func @main() {\ngc minor\nret\n}").unwrap();
    }
}

#[test]
fn a_fiber_or_a_thread_keeps_the_line_that_it_runs() {
    in_every_tier(EVAL, |vm| {
        let mut vm = with_eval(vm, |_| String::new());
        let line = "
            func @count(): any {
              %first = pack 1
              suspend %first
              %second = pack 2
              ret %second
            }
            func @wait(%gate: Object[]) {
              jump next
            next:
              %open = atomic_load %gate[0]
              %shut = eq %open, null
              br %shut, next, done
            done:
              ret
            }
            func @main() {
              %all = new Object[3]
              %fiber = fiber @count()
              store %all[1], %fiber
              %thread = spawn @wait(%all)
              store %all[2], %thread
              %all_ = pack %all
              store @kept, %all_
              ret
            }";
        let with_all = |body: &str| {
            format!(
                "func @main(): any {{\n%kept = load @kept\n%all = cast %kept, Object[]\n{body}\n}}"
            )
        };
        evaluate(&mut vm, line).unwrap();
        churn(&mut vm);
        let join = "atomic_store %all[0], %all\n%t = load %all[2]\n%thread = cast %t, Thread\njoin %thread\nret null";
        evaluate(&mut vm, &with_all(join)).unwrap();
        for expected in [1, 2] {
            churn(&mut vm);
            let next =
                "%f = load %all[1]\n%fiber = cast %f, Fiber\n%v = resume %fiber, null\nret %v";
            assert_eq!(result::<i64>(evaluate(&mut vm, &with_all(next))), expected);
        }
    });
}

#[test]
fn backtraces_outlive_their_lines() {
    in_every_tier(EVAL, |vm| {
        let mut vm = with_eval(vm, |_| "func @main() {\ntrap \"from eval\"\n}".into());
        let line = "extern func @eval(i64): any
            func @inner() {
              call @eval(0)
              ret
            }
            func @main(): Object {
              call @inner() catch_all caught
              ret null
            caught(%trap: Object):
              ret %trap
            }";
        let caught: Handle = result(evaluate(&mut vm, line));
        churn(&mut vm);
        let backtrace = vm.context().backtrace_of(&caught).unwrap();
        let uncaught = trap(evaluate(&mut vm, &line.replace(" catch_all", " catch")));
        assert_eq!(functions(&uncaught), ["main", "inner", "main"]);
        assert_eq!(uncaught.kind.to_string(), "from eval");
        drop(vm);
        let expected = "  at @main, line 2 of eval.ir\n  at @inner, line 3 of later.ir\n  at @main, line 7 of later.ir";
        assert_eq!(backtrace.to_string(), expected);
    });
}

#[test]
fn a_cycle_of_tail_calls_through_two_modules_can_be_interrupted() {
    let first = "open interface Job {\nmethod run()\n}\nexport func @again(%job: Job) {\ntailcall %job.run()\n}";
    let later = "class Own implements Job {\nmethod run = @run\n}\nfunc @run(%this: Own) {\ntailcall @again(%this)\n}
        func @main() {\n%job = new Own\ntailcall @again(%job)\n}";
    in_every_tier_with(first, loading().interruptible(true), |vm| {
        let mut vm = vm.build().unwrap();
        let (later, interrupter) = (load(&mut vm, later), vm.interrupter().unwrap());
        let stopper = std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(50));
            interrupter.interrupt();
        });
        assert_eq!(trap(later.call_main(&mut vm.context(), &[])).kind, TrapKind::Interrupted);
        stopper.join().unwrap();
    });
}

#[test]
fn a_later_array_type_implements_an_interface_that_admits_arrays() {
    let first = "
        export interface Copyable admits arrays {}
        export func @is_bytes(%any: Copyable): bool {
          %is = is %any, i8[]
          ret %is
        }";
    in_every_tier(first, |vm| {
        let line = "func @main(): bool {\n%a = new f32[3]\n%is = call @is_bytes(%a)\nret %is\n}";
        assert!(!result::<bool>(evaluate(&mut vm.build().unwrap(), line)));
    });
}

#[test]
fn an_export_hides_a_private_name_from_the_host() {
    let mut vm = shapes();
    load(&mut vm, "export class Secret { other: i64 }");
    let secret = vm.context().new_object("Secret").unwrap();
    vm.context().set_field(&secret, "other", 1_i64).unwrap();
    assert!(vm.context().set_field(&secret, "code", 1_i64).is_err());
}

#[test]
fn a_module_that_would_stretch_the_tables_too_far_is_refused() {
    let methods: String = (0..2000).map(|number| format!("method m{number} = @m\n")).collect();
    let first = format!("open class Wide {{\n{methods}}}\nfunc @m(%this: Wide) {{\nret\n}}");
    let mut vm = Vm::new(&compile(&first, &loading())).unwrap();
    load(&mut vm, &(0..20_000).map(|number| format!("class C{number} {{}}\n")).collect::<String>());
    let refused = vm.load(Source::text("far.ir", "class Far extends Wide {}"));
    assert!(matches!(refused, Err(Error::Unsupported(why)) if why.contains("256 MiB")));
    assert_eq!(result::<i64>(evaluate(&mut vm, "func @main(): i64 {\nret 7\n}")), 7);
}
