//! Turns the JDK's long array literals into data. `javac` writes four instructions for each element, and
//! compiling thousands of those would take longer than the rest of a short program.

use super::{Constant, Instruction, Invoke, MethodRef, Shuffle, Signature, Text, Type};

/// This class has a method `fill` for each type, which takes the array and its bytes, the lowest first.
pub const TABLES: &str = "unbar.Tables";
const LEAST_ELEMENTS: usize = 16;

/// The code keeps its length, and no jump leads into a literal of constants.
pub fn pack_literals(instructions: &mut [Instruction]) {
    for at in 0..instructions.len() {
        let ([.., Instruction::NewArray(element)], rest) = instructions.split_at_mut(at) else {
            continue;
        };
        let Some(size) = size_of_element(element) else { continue };
        let values: Vec<_> =
            (0..).zip(rest.chunks(4)).map_while(|(index, store)| stored(index, store)).collect();
        if values.len() >= LEAST_ELEMENTS {
            let bytes: Vec<_> =
                values.iter().flat_map(|it| it.to_le_bytes().into_iter().take(size)).collect();
            let signature =
                Signature::new([element.clone().array(), Type::Byte.array()], Type::Void);
            let fill = MethodRef::new(TABLES, "fill", signature);
            rest[1] = Instruction::Push(Constant::Bytes(Text(bytes.into())));
            rest[2] = Instruction::Invoke(Invoke::Static, fill.into());
            rest[3] = Instruction::Jump(at + 4 * values.len());
        }
    }
}

fn size_of_element(element: &Type) -> Option<usize> {
    match element {
        Type::Byte => Some(1),
        Type::Char | Type::Short => Some(2),
        Type::Int => Some(4),
        Type::Long | Type::Double => Some(8),
        _ => None,
    }
}

/// The bits that these instructions store, if they store a constant at `index`.
fn stored(index: i32, instructions: &[Instruction]) -> Option<i64> {
    use Instruction::{Push, StoreElement};
    let [
        Instruction::Shuffle(Shuffle::Duplicate { words: 1, under: 0 }),
        Push(Constant::Int(at)),
        Push(value),
        StoreElement(_),
    ] = instructions
    else {
        return None;
    };
    match *value {
        _ if *at != index => None,
        Constant::Int(value) => Some(value.into()),
        Constant::Long(value) => Some(value),
        Constant::Double(value) => Some(value.to_bits().cast_signed()),
        _ => None,
    }
}
