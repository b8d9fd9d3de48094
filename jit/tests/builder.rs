//! The builder, as a front end sees it.

use unbar::builder::{
    BinaryOp, CompareOp, Conversion, FunctionBuilder, Label, ModuleBuilder, Operand, Place, Type,
    UnaryOp, Variable,
};
use unbar::{Error, Module, TrapKind};

fn with_main(body: impl FnOnce(&mut ModuleBuilder, &mut FunctionBuilder)) -> Result<Module, Error> {
    let mut module = ModuleBuilder::new("built.ir");
    let mut main = module.function("main", None);
    body(&mut module, &mut main);
    if !main.is_terminated() {
        main.ret(None);
    }
    module.define(main);
    module.finish()
}

fn output(body: impl FnOnce(&mut ModuleBuilder, &mut FunctionBuilder)) -> String {
    let mut output = Vec::new();
    with_main(body).unwrap().interpret(&[], &mut output).unwrap();
    String::from_utf8(output).unwrap()
}

#[test]
fn a_trap_in_a_fiber_reaches_the_handler_of_its_resume() {
    let printed = output(|module, f| {
        let mut body = module.function("body", Some(Type::ANY));
        body.trap("given up");
        module.define(body);
        let (fiber, handler) = (f.fiber("body", []), f.block("handler"));
        f.block_parameter(handler, "caught", Type::class("Object"));
        f.resume_catching_all(fiber, Operand::NULL, handler);
        f.ret(None);
        f.switch_to(handler);
        let is_finished = f.finished(fiber);
        f.print([is_finished.into()]);
    });
    assert_eq!(printed, "true\n");
}

#[test]
fn a_leaf_is_declared_as_one() {
    let module = with_main(|module, _| module.leaf_function("tan", [Type::F64], Some(Type::F64)));
    assert!(module.unwrap().source().contains("extern leaf func @tan(f64): f64"));
}

#[test]
fn literals_take_their_types_as_in_text() {
    let printed = output(|_, f| {
        let byte = f.copy(Type::I8, 127);
        let wrapped = f.binary(BinaryOp::Add, byte, 1);
        let unsigned = f.convert(Conversion::Zext, wrapped, Type::I32);
        let tenth = f.copy(Type::F32, 0.1f32);
        let negated = f.unary(UnaryOp::Neg, tenth);
        let chosen = f.select(Type::I16, false, 1, u16::MAX);
        for value in [wrapped.into(), unsigned.into(), negated.into(), chosen.into()] {
            f.write([value, " ".into()]);
        }
        f.print([i64::MIN.into(), " ".into(), 1e300.into(), b" \"\\\r\n".as_slice().into()]);
    });
    assert_eq!(printed, "-128 128 -0.1 -1 -9223372036854775808 1e300 \"\\\r\n\n");
}

#[test]
fn any_string_is_a_name_and_local_names_may_repeat() {
    for name in ["", "1", "a b", "\"\n// }", "ret", "at", "java/util/Map$Entry.<init>()V"] {
        let printed = output(|module, f| {
            module.class(name).field(name, Type::I64).method(name, name);
            module.static_field(name, Type::class(name));
            let mut method = module.function(name, Some(Type::I64));
            let this = method.parameter(name, Type::class(name));
            let value = method.load(this.field(name));
            method.ret(Some(value.into()));
            module.define(method);

            f.at(name, 1);
            let (first, second) = (f.variable(name, Type::I64), f.variable(name, Type::I64));
            f.assign(first, 1);
            f.assign(second, 2);
            for _ in 0..2 {
                let next = f.block(name);
                f.jump(next);
                f.switch_to(next);
            }
            let object = f.new_object(name);
            f.store(Place::of_static(name), object);
            f.store(object.field(name), second);
            let result = f.call(object.method(name), []);
            f.print([first.into(), result.into()]);
        });
        assert_eq!(printed, "12\n", "{name:?}");
    }
}

#[test]
fn exceptions_pass_through_tail_calls_and_dispatch() {
    let printed = output(|module, f| {
        module.interface("Runnable").abstract_method("run", [], None);
        module.interface("Task").extends("Runnable");
        module.class("Base").implements("Task");
        module.class("Failing").extends("Base").method("run", "fail");
        let mut fail = module.function("fail", None);
        let this = fail.parameter("this", Type::OBJECT);
        fail.throw(this);
        module.define(fail);
        let mut start = module.function("start", None);
        let task = start.parameter("task", Type::class("Task"));
        start.tail_call(task.method("run"), []);
        module.define(start);

        let (handler, seven, other) = (f.block("handler"), f.block("seven"), f.block("other"));
        let exception = f.block_parameter(handler, "exception", Type::OBJECT);
        let code = f.block_parameter(handler, "code", Type::I32);
        let task = f.new_object("Failing");
        f.try_call("start", [task.into()], handler.with([7.into()]));
        f.jump(other);
        f.switch_to(handler);
        f.switch(code, other, [(7, seven.into())]);
        f.switch_to(other);
        f.trap("not reached");
        f.switch_to(seven);
        let is_task = f.is(exception, Type::class("Task"));
        let base = f.cast(exception, Type::class("Base"));
        let same = f.compare(CompareOp::Eq, base, task);
        f.print([is_task.into(), same.into()]);
    });
    assert_eq!(printed, "truetrue\n");
}

#[test]
fn arrays_threads_and_the_collector() {
    let printed = output(|module, f| {
        let mut work = module.function("work", None);
        let cells = work.parameter("cells", Type::I64.array());
        work.lock(cells);
        work.atomic_store(cells.element(0), 5);
        let swapped = work.cas(cells.element(0), 5, 6);
        work.assert(swapped);
        let is_held = work.holds_lock(cells);
        work.assert(is_held);
        work.wait_for(cells, 0);
        work.yield_now();
        work.fence(cells);
        work.notify(cells);
        work.notify_all(cells);
        work.unlock(cells);
        work.ret(None);
        module.define(work);

        let cells = f.new_array(Type::I64, 3);
        let before = f.hash(cells);
        f.lock(cells);
        let thread = f.spawn("work", [cells.into()]);
        f.wait(cells);
        f.unlock(cells);
        f.join(thread);
        f.gc_minor();
        f.gc_mark(1);
        f.gc_finish();
        f.gc_full();
        let now = f.clock();
        f.blackhole(now);
        f.array_copy(cells, 0, cells, 2, 1);
        let (last, length, after) = (f.atomic_load(cells.element(2)), f.len(cells), f.hash(cells));
        let same = f.compare(CompareOp::Eq, before, after);
        f.print([last.into(), length.into(), same.into()]);
    });
    assert_eq!(printed, "63true\n");
}

#[test]
fn the_host_boundary_is_declared() {
    let module = with_main(|module, f| {
        module.extern_function("log", [Type::I8.array()], Some(Type::BOOL));
        f.export();
        f.call("log", ["hello".into()]);
        f.block("never used");
    });
    let expected = "extern func @log(i8[]): bool\n\n\
        export func @main() {\nentry:\n  call @log(\"hello\")\n  ret\n}\n";
    assert_eq!(module.unwrap().source(), expected);
}

#[test]
fn the_last_hint_counts() {
    let inline = with_main(|_, f| f.inline());
    assert!(inline.unwrap().source().starts_with("inline func @main()"));
    let cold = with_main(|_, f| {
        f.inline();
        f.cold();
    });
    assert!(cold.unwrap().source().starts_with("cold func @main()"));
}

#[test]
fn a_backtrace_has_both_positions() {
    let module = with_main(|_, f| {
        f.at("list.ml", 12);
        f.non_null(Operand::NULL);
    });
    let module = module.unwrap();
    let Err(Error::Trap(trap)) = module.interpret(&[], &mut Vec::new()) else { panic!("no trap") };
    assert_eq!(trap.kind, TrapKind::NullReference);
    let frame = &trap.backtrace[0];
    let position = frame.position.as_ref().unwrap();
    assert_eq!((position.file.as_str(), position.line), ("list.ml", 12));
    let line = module.source().lines().nth(frame.line as usize - 1);
    assert_eq!(line, Some("  nonnull null at \"list.ml\":12"));
}

#[test]
fn errors_are_those_of_text_and_show_the_front_ends_position() {
    let error = with_main(|module, f| {
        module.class("Node").field("next", Type::class("Node"));
        f.at("list.ml", 3);
        let node = f.new_object("Node");
        f.store(node.field("nxet"), node);
    });
    let Err(Error::Invalid(diagnostics)) = error else { panic!("accepted") };
    let shown = diagnostics.to_string();
    for part in ["`Node` has no field `nxet`", "at \"list.ml\":3", "did you mean `next`?"] {
        assert!(shown.contains(part), "{shown}");
    }
}

#[test]
fn using_the_result_of_a_call_that_has_none_is_refused() {
    let error = with_main(|_, f| {
        let nothing = f.call("main", []);
        f.blackhole(nothing);
    });
    assert!(error.unwrap_err().to_string().contains("gives no value"));
}

#[test]
fn a_variable_or_a_label_from_elsewhere_is_refused() {
    let misuses: [fn(&mut FunctionBuilder, Variable, Label); 9] = [
        |f, variable, _| f.blackhole(variable),
        |f, variable, _| f.assign(variable, 1),
        |f, variable, _| _ = f.load(variable.field("x")),
        |f, variable, _| _ = f.load(variable.element(0)),
        |f, variable, _| _ = f.call(variable.method("m"), []),
        |f, _, label| f.jump(label),
        |f, _, label| f.switch_to(label),
        |f, _, label| _ = f.block_parameter(label, "x", Type::I64),
        |f, _, label| _ = f.try_call("main", [], label),
    ];
    for misuse in misuses {
        for is_same_module in [true, false] {
            let result = with_main(|module, f| {
                let mut other = match is_same_module {
                    true => module.function("other", None),
                    false => ModuleBuilder::new("built.ir").function("main", None),
                };
                // Both functions have a variable and a label with the same numbers.
                let _own = (f.copy(Type::I64, 222), f.block("here"));
                misuse(f, other.copy(Type::I64, 111), other.block("there"));
            });
            assert!(matches!(result, Err(Error::Usage(why)) if why.contains("another function")));
        }
    }
}

#[test]
fn a_function_of_another_module_is_refused() {
    let result = with_main(|module, _| {
        let mut stray = ModuleBuilder::new("built.ir").function("stray", None);
        stray.ret(None);
        module.define(stray);
    });
    assert!(matches!(result, Err(Error::Usage(why)) if why.contains("`@stray` was started by")));
}

#[test]
fn an_error_names_the_line_of_rust_that_built_the_faulty_part() {
    type Mistake = fn(&mut ModuleBuilder, &mut FunctionBuilder);
    macro_rules! marked {
        ($mistake:expr) => {{
            LINE.set(line!());
            $mistake
        }};
    }
    thread_local!(static LINE: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    fn unknown() -> Type {
        Type::class("Unknown")
    }
    let mistakes: &[Mistake] = &[
        |module, _| _ = marked!(module.class("Object")),
        |module, _| marked!(module.static_field("s", unknown())),
        |module, _| marked!(module.extern_function("e", [unknown()], None)),
        |module, _| {
            let mut class = module.class("A");
            marked!(class.implements("Unknown"));
            class.extends("Object");
        },
        |module, _| {
            let mut class = module.class("A");
            class.abstract_method("m", [], None).field("x", Type::I8);
            marked!(class.field("y", unknown()));
        },
        |module, _| {
            let mut class = module.class("A");
            marked!(class.method("m", "unknown"));
            class.field("x", Type::I8);
        },
        |module, _| {
            let mut g = marked!(module.function("g", Some(unknown())));
            g.parameter("x", Type::I8);
            g.trap("");
            module.define(g);
        },
        |_, f| {
            f.parameter("x", Type::I8);
            marked!(f.parameter("y", unknown()));
            f.parameter("z", Type::I8);
        },
        |_, f| {
            let x = marked!(f.variable("x", unknown()));
            f.assign(x, Operand::NULL);
        },
        |_, f| {
            let x = f.variable("é", Type::I8);
            marked!(f.assign(x, 1.5));
        },
        |_, f| {
            let empty = marked!(f.block("empty"));
            f.jump(empty);
        },
        |_, f| _ = marked!(f.binary(BinaryOp::Add, 1, true)),
        |_, f| marked!(f.lock(1)),
        |_, f| marked!(f.ret(Some(1.into()))),
        |module, f| {
            let foreign = module.function("other", None).block("there");
            marked!(f.switch(1, foreign, []));
            f.jump(foreign);
        },
    ];
    for mistake in mistakes {
        let error = with_main(mistake).unwrap_err();
        let place = format!("{}:{}:", file!(), LINE.get());
        assert!(error.to_string().contains(&place), "no {place} in {error}");
        if let Error::Invalid(diagnostics) = error {
            assert_eq!(diagnostics.errors()[0].caller.unwrap().line(), LINE.get());
            assert!(!diagnostics.without_callers().to_string().contains(file!()));
        }
    }
}

#[test]
fn the_first_assignment_in_the_text_shows_a_declared_type() {
    let module = with_main(|_, f| {
        let (x, later) = (f.variable("1", Type::I8), f.block("later"));
        let last = f.block("last");
        f.jump(later);
        for (block, value) in [(last, 2), (later, 1)] {
            f.switch_to(block);
            f.assign(x, value);
            f.copy(Type::I16, value);
            f.jump(last);
        }
    });
    let expected = "func @main() {\nentry:\n  jump later\n\
        later:\n  %1: i8 = 1\n  %2: i16 = 1\n  jump last\n\
        last:\n  %1 = 2\n  %1_2: i16 = 2\n  jump last\n}\n";
    assert_eq!(module.unwrap().source(), expected);
}
