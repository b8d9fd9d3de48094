use unbar::{CompileOptions, Error, Handle, TrapKind, Value, Vm};

use crate::{compile, in_every_mode, result, trap, usage};

const OBJECTS: &str = "
interface Sized {
  method size(): i64
}
class Shape implements Sized {
  flag: bool
  next: Shape
  method size(): i64
}
class Square extends Shape {
  small: i16
  side: i64
  ratio: f32
  method size = @square_size
}
class Dot extends Shape {
  method size = @dot_size
}
class Unsized implements Sized {}
static @squares: Square[]

func @square_size(%s: Square): i64 {
  %side = load %s.side
  ret %side
}
func @dot_size(%d: Dot): i64 {
  ret -1
}
export func @size_of_next(%s: Shape): i64 {
  %next = load %s.next
  %size = call %next.size()
  ret %size
}
export func @put(%all: Shape[], %s: Shape) {
  store %all[0], %s
  ret
}
export func @last(%numbers: i32[]): i32 {
  %n = len %numbers
  %n = sub %n, 1
  %x = load %numbers[%n]
  ret %x
}
export func @minor() {
  gc minor
  ret
}
";

fn get<T: TryFrom<Value, Error = Error>>(value: Result<Value, Error>) -> T {
    value.unwrap().try_into().unwrap()
}

#[test]
fn fields_hold_what_the_host_writes() {
    in_every_mode(OBJECTS, |builder| {
        let mut vm = builder.build().unwrap();
        let mut cx = vm.context();
        let square = cx.new_object("Square").unwrap();
        cx.set_field(&square, "flag", true).unwrap();
        cx.set_field(&square, "small", -3_i16).unwrap();
        cx.set_field(&square, "side", 12_i64).unwrap();
        cx.set_field(&square, "ratio", 0.5_f32).unwrap();
        cx.set_field(&square, "next", &square).unwrap();
        cx.collect().unwrap();
        assert!(get::<bool>(cx.field(&square, "flag")));
        assert_eq!(get::<i16>(cx.field(&square, "small")), -3);
        assert_eq!(get::<f32>(cx.field(&square, "ratio")), 0.5);
        assert!(cx.same_object(&get(cx.field(&square, "next")), &square).unwrap());
        assert_eq!(cx.type_name(&square).unwrap(), "Square");
        assert_eq!(result::<i64>(cx.call("size_of_next", &[square.into()])), 12);
    });
}

/// The module never makes a `Dot`, and only the host's barrier keeps this one alive.
#[test]
fn a_young_object_that_the_host_stores_into_an_old_one_survives() {
    in_every_mode(OBJECTS, |builder| {
        let mut vm = builder.build().unwrap();
        let mut cx = vm.context();
        let (old, wide) = (cx.new_object("Square").unwrap(), cx.new_array("Shape", 5000).unwrap());
        cx.collect().unwrap();
        let dot = cx.new_object("Dot").unwrap();
        cx.set_field(&old, "next", dot).unwrap();
        let dot = cx.new_object("Dot").unwrap();
        cx.set_element(&wide, 4321, dot).unwrap();
        cx.call("minor", &[]).unwrap();
        cx.new_array("i32", 1000).unwrap();
        assert_eq!(result::<i64>(cx.call("size_of_next", &[old.into()])), -1);
        assert_eq!(cx.type_name(&get(cx.element(&wide, 4321))).unwrap(), "Dot");
    });
}

#[test]
fn arrays_and_strings_cross_in_both_directions() {
    in_every_mode(OBJECTS, |builder| {
        let mut vm = builder.build().unwrap();
        let mut cx = vm.context();
        let numbers = cx.new_array("i32", 3).unwrap();
        cx.set_element(&numbers, 2, -9).unwrap();
        let string = cx.new_string("naïve").unwrap();
        assert_eq!((cx.length(&numbers).unwrap(), get::<i32>(cx.element(&numbers, 1))), (3, 0));
        assert_eq!(result::<i32>(cx.call("last", &[numbers.into()])), -9);
        assert_eq!(cx.bytes(&string).unwrap(), "naïve".as_bytes());
    });
}

#[test]
fn a_covariant_array_from_the_host_is_checked_on_both_sides() {
    in_every_mode(OBJECTS, |builder| {
        let mut vm = builder.build().unwrap();
        let mut cx = vm.context();
        let (squares, dot) = (cx.new_array("Square", 1).unwrap(), cx.new_object("Dot").unwrap());
        assert_eq!(usage(cx.set_element(&squares, 0, &dot)), "expected Square, found Dot");
        assert_eq!(
            trap(cx.call("put", &[squares.into(), dot.into()])).kind,
            TrapKind::BadArrayStore
        );
    });
}

#[test]
fn nothing_that_would_break_the_heap_is_accepted() {
    let mut vm = Vm::new(&compile(OBJECTS, &CompileOptions::default())).unwrap();
    let mut cx = vm.context();
    let (square, numbers) = (cx.new_object("Square").unwrap(), cx.new_array("i32", 2).unwrap());
    for (class, why) in [
        ("Shape", "it has an abstract method"),
        ("Unsized", "it has an abstract method"),
        ("Thread", "only `spawn` makes one"),
        ("Sized", "the module has no such class"),
        ("i32[]", "the module has no such class"),
    ] {
        assert_eq!(usage(cx.new_object(class)), format!("cannot make a `{class}`: {why}"));
    }
    assert_eq!(usage(cx.new_array("Dot", 1)), "the module never mentions the type `Dot[]`");
    assert_eq!(trap(cx.new_array("i32", usize::MAX)).kind, TrapKind::OutOfMemory);
    assert_eq!(usage(cx.set_field(&square, "next", 8_i64)), "expected Shape, found i64");
    assert_eq!(usage(cx.set_field(&square, "side", &square)), "expected i64, found Square");
    assert_eq!(usage(cx.set_field(&square, "next", &numbers)), "expected Shape, found i32[]");
    assert_eq!(usage(cx.field(&numbers, "side")), "i32[] has no field `side`");
    assert_eq!(usage(cx.element(&square, 0)), "expected an array, found Square");
    assert_eq!(usage(cx.element(&numbers, 2)), "index 2 is outside an array of length 2");
    assert_eq!(usage(cx.bytes(&numbers)), "expected i8[], found i32[]");
    assert_eq!(usage(Handle::try_from(Value::NULL)), "expected an object, found null");
}

#[test]
fn a_dropped_handle_frees_its_object() {
    let program = compile(OBJECTS, &CompileOptions::default());
    let mut vm = Vm::builder(&program).heap(8 << 20).build().unwrap();
    let mut megabyte = || vm.context().new_array("i32", 1 << 18);
    let held: Vec<_> = std::iter::repeat_with(&mut megabyte).map_while(Result::ok).collect();
    assert!((4..8).contains(&held.len()), "{} arrays fit", held.len());
    drop(held);
    assert!(std::iter::repeat_with(megabyte).take(100).all(|array| array.is_ok()));
}
