//! What a trap leaves behind for the host, which goes on using the VM.

use unbar::{CompileOptions, Error, FastPath, Module, PassSet, TrapKind, Vm};

/// `@copy` copies a young box, an object that does not fit, and that box again, to a tenured array.
const PARTIAL_COPY: &str = "
class Box {
  value: i64
}

static @target: Box[]

export func @copy() {
  %target = new Box[1000]
  store @target, %target
  gc full
  %box = new Box
  store %box.value, 42
  %source = new Object[3]
  store %source[0], %box
  store %source[1], %target
  store %source[2], %box
  arraycopy %source, 0, %target, 500, 3
  ret
}

export func @value_at(%index: i64): i64 {
  gc minor
  %target = load @target
  %box = load %target[%index]
  %missing = eq %box, null
  br %missing, none, some
none:
  ret -1
some:
  %value = load %box.value
  ret %value
}";

#[test]
fn a_bad_array_store_leaves_the_earlier_elements_copied_and_remembered() -> Result<(), Error> {
    let module = Module::parse("partial-copy.ir", PARTIAL_COPY)?;
    for passes in [PassSet::none(), PassSet::all()] {
        for barriers in [FastPath::Inline, FastPath::Call] {
            let options = CompileOptions::default().passes(passes).barriers(barriers);
            let mut vm = Vm::builder(&module.compile(&options)?).verify_heap(true).build()?;
            let copied = vm.call("copy", &[]);
            assert!(matches!(copied, Err(Error::Trap(t)) if t.kind == TrapKind::BadArrayStore));
            for (index, expected) in [(500_i64, 42), (501, -1), (502, -1)] {
                let value = vm.call("value_at", &[index.into()])?.map(i64::try_from).transpose()?;
                assert_eq!(value, Some(expected), "element {index}, with passes {passes}");
            }
        }
    }
    Ok(())
}

/// `@fill` stores a young box into a tenured array from the index 300 on, until a division traps at 700.
const PARTIAL_FILL: &str = "
export func @fill() {
  %target = new Box[1000]
  store @target, %target
  gc full
  %box = new Box
  store %box.value, 42
  jump test(300)
test(%i: i64):
  %more = lt %i, 1000
  br %more, body, done
body:
  %left = sub 700, %i
  %share = div 1, %left
  store %target[%i], %box
  %i = add %i, 1
  jump test(%i)
done:
  ret
}";

#[test]
fn a_loop_that_traps_leaves_the_earlier_elements_stored_and_remembered() -> Result<(), Error> {
    let module = Module::parse("partial-fill.ir", &format!("{PARTIAL_COPY}{PARTIAL_FILL}"))?;
    let program =
        module.compile(&CompileOptions::default().passes("loops".parse()?).count(true))?;
    let mut vm = Vm::builder(&program).verify_heap(true).build()?;
    let filled = vm.call("fill", &[]);
    assert!(matches!(filled, Err(Error::Trap(t)) if t.kind == TrapKind::DivisionByZero));
    assert_eq!((vm.counts().stores, vm.counts().barriers), (401, 2));
    for (index, expected) in [(299_i64, -1), (300, 42), (699, 42), (700, -1)] {
        let value = vm.call("value_at", &[index.into()])?.map(i64::try_from).transpose()?;
        assert_eq!(value, Some(expected), "element {index}");
    }
    Ok(())
}
