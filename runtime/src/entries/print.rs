//! Formats what a program prints.

use std::fmt::Debug;
use std::io::{self, Write};

use crate::Exit;
use crate::abi::PrintKind;
use crate::heap::{Object, copy_bytes};
use crate::thread::Running;

#[repr(C)]
pub struct Piece {
    kind: PrintKind,
    value: u64,
}

/// `Entry::Print`.
///
/// # Safety
///
/// `pieces` must point to `count` pieces, whose values are of their kinds.
pub unsafe fn print(thread: &mut Running, pieces: *const Piece, count: usize) -> Result<(), Exit> {
    let vm = thread.vm;
    let mut text = std::mem::take(&mut thread.local().text);
    // SAFETY: as the caller promises. There has been no safepoint yet.
    unsafe { format_all(pieces, count, &mut text) }?;
    vm.check_not_halting()?;
    if !vm.output.try_write(&text) {
        thread.blocked(|| vm.output.write(&text)).map_err(Exit::Output)?;
    }
    text.clear();
    thread.local().text = text;
    Ok(())
}

/// `Entry::PrintError`. The output is flushed first, so that a terminal shows both in order.
///
/// # Safety
///
/// As for [`print`].
pub unsafe fn print_error(
    thread: &mut Running,
    pieces: *const Piece,
    count: usize,
) -> Result<(), Exit> {
    let (vm, mut text) = (thread.vm, Vec::new());
    // SAFETY: as the caller promises. There has been no safepoint yet.
    unsafe { format_all(pieces, count, &mut text) }?;
    vm.check_not_halting()?;
    let write = || vm.output.flush().and_then(|()| vm.error_output.write(&text));
    thread.blocked(write).map_err(Exit::Output)
}

/// # Safety
///
/// As for [`print`].
unsafe fn format_all(pieces: *const Piece, count: usize, text: &mut Vec<u8>) -> Result<(), Exit> {
    // SAFETY: as the caller promises.
    (0..count)
        .try_for_each(|index| unsafe { format(&*pieces.add(index), text) })
        .map_err(Exit::Output)
}

/// # Safety
///
/// The value must be of the piece's kind.
unsafe fn format(&Piece { kind, value }: &Piece, text: &mut Vec<u8>) -> io::Result<()> {
    match kind {
        PrintKind::Integer => write!(text, "{}", value as i64),
        PrintKind::Bool => write!(text, "{}", value != 0),
        PrintKind::F32 => format_float(f32::from_bits(value as u32), text),
        PrintKind::F64 => format_float(f64::from_bits(value), text),
        PrintKind::Newline => writeln!(text),
        // SAFETY: the value is null or a byte array, which has as many elements as its length.
        PrintKind::Bytes => unsafe {
            let Some(array) = Object::or_null(value as usize) else { return write!(text, "null") };
            let (start, length) = (text.len(), array.length());
            text.resize(start + length, 0);
            copy_bytes(array.elements_start() as _, text[start..].as_mut_ptr(), length);
            Ok(())
        },
    }
}

/// Writes the shortest form that reads back as the same number.
fn format_float(value: impl Copy + Debug + Into<f64>, text: &mut Vec<u8>) -> io::Result<()> {
    if value.into().is_nan() { write!(text, "nan") } else { write!(text, "{value:?}") }
}
