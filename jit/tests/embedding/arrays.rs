//! Primitive arrays, by range.

use std::fmt::Debug;

use unbar::typed::Element;
use unbar::{CompileOptions, Context, Error, Value, Vm};

use crate::{compile, in_every_mode, result, usage};

const SOURCE: &str = "
export func @mention(%a: bool[], %b: i8[], %c: i16[], %d: i32[], %e: i64[], %f: f32[], %g: any[]) {
  ret
}
export func @second(%array: f64[]): f64 {
  %x = load %array[1]
  ret %x
}";

fn round_trip<T>(cx: &mut Context, [a, b, c]: [T; 3])
where
    T: Element + PartialEq + Debug + TryFrom<Value, Error = Error>,
{
    let array = cx.new_array_from(&[a, a, a, b, a]).unwrap();
    cx.write_elements(&array, 1, &[b, c]).unwrap();
    cx.collect().unwrap();
    assert_eq!(cx.elements::<T>(&array).unwrap(), [a, b, c, b, a]);
    assert_eq!(T::try_from(cx.element(&array, 2).unwrap()).unwrap(), c);
    let mut part = [a; 3];
    cx.read_elements(&array, 2, &mut part).unwrap();
    assert_eq!(part, [c, b, a]);
}

#[test]
fn each_type_is_made_read_and_written_in_ranges() {
    in_every_mode(SOURCE, |builder| {
        let mut vm = builder.build().unwrap();
        let cx = &mut vm.context();
        round_trip(cx, [false, true, true]);
        round_trip(cx, [1_i8, -2, 3]);
        round_trip(cx, [1_i16, -2, 300]);
        round_trip(cx, [1_i32, -2, i32::MAX]);
        round_trip(cx, [1_i64, -2, i64::MIN]);
        round_trip(cx, [1_f32, -2.5, 3.0]);
        round_trip(cx, [1_f64, -2.5, 3.0]);
        let floats = cx.new_array_from(&[1.0, 2.5]).unwrap();
        assert_eq!(result::<f64>(cx.call("second", &[floats.into()])), 2.5);
        let bytes = cx.new_array_from(b"\xff").unwrap();
        assert_eq!(cx.elements::<i8>(&bytes).unwrap(), [-1]);
    });
}

#[test]
fn another_type_or_a_range_outside_is_refused() {
    let mut vm = Vm::new(&compile(SOURCE, &CompileOptions::default())).unwrap();
    let mut cx = vm.context();
    let (bytes, values) = (cx.new_string([2, 3]).unwrap(), cx.new_array("any", 1).unwrap());
    assert_eq!(usage(cx.elements::<bool>(&bytes)), "expected bool[], found i8[]");
    assert_eq!(usage(cx.write_elements(&values, 0, &[8_i64])), "expected i64[], found any[]");
    assert_eq!(
        usage(cx.write_elements(&bytes, 1, &[0_u8; 2])),
        "a range of 2 from index 1 is outside an array of length 2"
    );
    usage(cx.read_elements(&bytes, usize::MAX, &mut [0_u8; 2]));
    usage(cx.read_elements::<u8>(&bytes, 3, &mut []));
    cx.read_elements::<u8>(&bytes, 2, &mut []).unwrap();
    assert_eq!(cx.bytes(&bytes).unwrap(), [2, 3]);

    let mut bare = Vm::new(&compile("", &CompileOptions::default())).unwrap();
    assert!(
        usage(bare.context().new_array_from(&[1.0])).contains("never mentions the type `f64[]`")
    );
    usage(bare.context().elements::<u8>(&bytes));
}
