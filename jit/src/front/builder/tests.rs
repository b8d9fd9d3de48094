use super::{ModuleBuilder, Operand, Type};
use crate::Module;
use crate::front::resolve;
use crate::front::text;

/// Every part of the IR shows in its `Debug`, and so do the lines of its sites.
#[track_caller]
fn assert_is_its_text(built: &Module) {
    let read = Module::parse(built.file_name(), built.source()).unwrap();
    assert_eq!(format!("{:?}", built.ir()), format!("{:?}", read.ir()));
}

#[test]
fn lines_are_counted_as_they_are_printed() {
    let every_form = text::parse_tree(include_str!("../text/every_form.ir")).unwrap();
    let small = text::parse_tree("class A {}\nstatic @s: i8\nextern func @e()\nfunc @f() { ret }");
    let small = small.unwrap();
    let without = |parts: u8| {
        let mut tree = small.clone();
        tree.classes.retain(|_| parts & 1 == 0);
        tree.statics.retain(|_| parts & 2 == 0);
        tree.externs.retain(|_| parts & 4 == 0);
        tree
    };
    for mut tree in (0..8).map(without).chain([every_form]) {
        tree.number_lines();
        let (ir, _) = resolve::module(&tree, None).unwrap();
        assert_is_its_text(&Module::new("built.ir", ir, move || tree.to_string()));
    }
}

#[test]
fn a_float_is_what_its_text_reads_as() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut floats =
        vec![Operand::from(-f64::NAN), f32::from_bits(0xffc0_0001).into(), (-0.0).into()];
    for _ in 0..200 {
        // Halfway between two `f32`s, where rounding the digits differs from rounding the number.
        let single = random.f32();
        floats.push(f64::midpoint(single.into(), single.next_up().into()).into());
        floats.push(f32::from_bits(random.u32(..)).into());
    }
    let mut module = ModuleBuilder::new("built.ir");
    let mut f = module.function("main", None);
    for float in floats {
        f.copy(Type::F32, float.clone());
        f.copy(Type::F64, float);
    }
    f.ret(None);
    module.define(f);
    assert_is_its_text(&module.finish().unwrap());
}

#[test]
fn every_instruction_passes_its_caller_on() {
    let source = concat!(include_str!("instructions.rs"), include_str!("built_ins.rs"));
    let starts = ["    fn ", "    pub fn ", "    pub(super) fn "];
    let functions: usize = starts.map(|start| source.matches(start).count()).iter().sum();
    assert_eq!(source.matches("#[track_caller]").count(), functions);
}
