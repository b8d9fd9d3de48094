//! A class file's bytes, with its constant pool, whose entries are decoded when they are asked for.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use cafebabe::attributes::BootstrapMethodEntry;
use cafebabe::constant_pool::{
    BootstrapArgument, InvokeDynamic, LiteralConstant, MemberKind, MethodHandle, NameAndType,
    ReferenceKind,
};

use super::reader::Reader;
use super::types::class_name;
use super::{Damage, FieldRef, MethodRef, Name, Type, decode};

const UTF8: u8 = 1;
const INTEGER: u8 = 3;
const FLOAT: u8 = 4;
const LONG: u8 = 5;
const DOUBLE: u8 = 6;
const CLASS: u8 = 7;
const STRING: u8 = 8;
const FIELD: u8 = 9;
const METHOD: u8 = 10;
const INTERFACE_METHOD: u8 = 11;
const NAME_AND_TYPE: u8 = 12;
const METHOD_HANDLE: u8 = 15;
const METHOD_TYPE: u8 = 16;
const DYNAMIC: u8 = 17;
const CALL_SITE: u8 = 18;
const MODULE: u8 = 19;
const PACKAGE: u8 = 20;

const WRONG_ENTRY: &str = "a constant is missing, or of the wrong kind";

pub struct Pool {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    /// Where the last entry ends. None if one is damaged.
    end: Option<usize>,
}

#[derive(Default)]
struct Entry {
    /// It is zero at an index that has no entry. The file's first byte is no tag.
    start: usize,
    /// It is boxed, since most entries of a library are never used.
    decoded: OnceCell<Box<Decoded>>,
}

/// What the instructions that use an entry share.
#[derive(Default)]
struct Decoded {
    ty: OnceCell<Type>,
    field: OnceCell<Rc<FieldRef>>,
    method: OnceCell<Rc<MethodRef>>,
}

/// A class file in which each class `a/B_` has become `a/B`. It must be sound.
pub fn with_patches_renamed(bytes: Vec<u8>) -> Vec<u8> {
    let pool = Pool::new(bytes);
    let (mut renamed, mut copied) = (Vec::with_capacity(pool.bytes.len()), 0);
    for (index, entry) in (0..).zip(&pool.entries) {
        let Some(text) = pool.raw_text(index).ok().filter(|it| it.contains(&b'/')) else {
            continue;
        };
        let ends_name =
            |at: usize| text[at] == b'_' && matches!(text.get(at + 1), None | Some(b';'));
        let new: Vec<_> = (0..text.len()).filter(|&at| !ends_name(at)).map(|at| text[at]).collect();
        renamed.extend(&pool.bytes[copied..=entry.start]);
        renamed.extend((new.len() as u16).to_be_bytes().into_iter().chain(new));
        copied = entry.start + 3 + text.len();
    }
    renamed.extend(&pool.bytes[copied..]);
    renamed
}

impl Pool {
    /// Finds where each entry starts, and [disguises](disguise) the dynamic constants in `bytes`.
    pub fn new(mut bytes: Vec<u8>) -> Self {
        let mut reader = Reader::new(&bytes, 8);
        let count = reader.u16().map_or(0, usize::from);
        let (mut at, mut entries) = (reader.at, Vec::with_capacity(count));
        entries.push(Entry::default());
        while entries.len() < count {
            let size = match bytes.get(at..) {
                Some(&[UTF8, high, low, ..]) => 3 + usize::from(u16::from_be_bytes([high, low])),
                Some([CLASS | STRING | METHOD_TYPE | MODULE | PACKAGE, ..]) => 3,
                Some([METHOD_HANDLE, ..]) => 4,
                Some([INTEGER | FLOAT | FIELD..=NAME_AND_TYPE | CALL_SITE, ..]) => 5,
                Some([LONG | DOUBLE, ..]) => 9,
                Some(&[DYNAMIC, high, low, _, _, ..]) => {
                    bytes[at] = FLOAT;
                    bytes[at + 1..at + 5].copy_from_slice(&disguise([high, low]));
                    5
                }
                _ => return Self { bytes, entries, end: None },
            };
            entries.push(Entry { start: at, ..Entry::default() });
            if matches!(bytes[at], LONG | DOUBLE) {
                entries.push(Entry::default());
            }
            at += size;
        }
        Self { bytes, entries, end: Some(at) }
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What follows the pool.
    pub fn after(&self) -> Result<Reader<'_>, Damage> {
        Ok(Reader::new(&self.bytes, self.end.ok_or(WRONG_ENTRY)?))
    }

    fn entry(&self, index: u16) -> Result<&Entry, Damage> {
        Ok(self.entries.get(usize::from(index)).ok_or(WRONG_ENTRY)?)
    }

    fn decoded(&self, index: u16) -> Result<&Decoded, Damage> {
        Ok(self.entry(index)?.decoded.get_or_init(Box::default))
    }

    fn tagged(&self, index: u16) -> Result<(u8, Reader<'_>), Damage> {
        let mut reader = Reader::new(&self.bytes, self.entry(index)?.start);
        Ok((reader.u8()?, reader))
    }

    fn contents(&self, index: u16, wanted: u8) -> Result<Reader<'_>, Damage> {
        let (tag, reader) = self.tagged(index)?;
        if tag == wanted { Ok(reader) } else { Err(WRONG_ENTRY.into()) }
    }

    pub fn raw_text(&self, index: u16) -> Result<&[u8], Damage> {
        let mut reader = self.contents(index, UTF8)?;
        let length = reader.u16()?;
        Ok(reader.part(length.into())?.rest())
    }

    pub fn text(&self, index: u16) -> Result<Cow<'_, str>, Damage> {
        cesu8::from_java_cesu8(self.raw_text(index)?).map_err(|_| "a name is not Unicode".into())
    }

    /// The name of a class as the file spells it, or the descriptor of an array.
    fn class_text(&self, index: u16) -> Result<Cow<'_, str>, Damage> {
        self.text(self.contents(index, CLASS)?.u16()?)
    }

    pub fn ty(&self, index: u16) -> Result<Type, Damage> {
        once(&self.decoded(index)?.ty, || decode::named_type(&self.class_text(index)?))
    }

    pub fn class(&self, index: u16) -> Result<Name, Damage> {
        match self.ty(index) {
            Ok(Type::Class(name)) => Ok(name),
            _ => Ok(class_name(&self.class_text(index)?)),
        }
    }

    fn name_and_type(&self, index: u16) -> Result<NameAndType<'_>, Damage> {
        let mut reader = self.contents(index, NAME_AND_TYPE)?;
        Ok(NameAndType { name: self.text(reader.u16()?)?, descriptor: self.text(reader.u16()?)? })
    }

    /// The indexes of the descriptors that name-and-type entries give.
    pub fn descriptors(&self) -> impl Iterator<Item = u16> {
        self.entries.iter().filter_map(|entry| match *self.bytes.get(entry.start..)? {
            [NAME_AND_TYPE, _, _, high, low, ..] => Some(u16::from_be_bytes([high, low])),
            _ => None,
        })
    }

    /// A member's kind, the index of its class, and its name and type.
    fn member(&self, index: u16) -> Result<(MemberKind, u16, NameAndType<'_>), Damage> {
        let (tag, mut reader) = self.tagged(index)?;
        let kind = match tag {
            FIELD => MemberKind::Field,
            METHOD => MemberKind::Method,
            INTERFACE_METHOD => MemberKind::InterfaceMethod,
            _ => return Err(WRONG_ENTRY.into()),
        };
        Ok((kind, reader.u16()?, self.name_and_type(reader.u16()?)?))
    }

    pub fn field(&self, index: u16) -> Result<Rc<FieldRef>, Damage> {
        once(&self.decoded(index)?.field, || {
            let (_, class, member) = self.member(index)?;
            decode::field_ref(self.class(class)?, &member)
        })
    }

    pub fn method(&self, index: u16) -> Result<Rc<MethodRef>, Damage> {
        once(&self.decoded(index)?.method, || {
            let (kind, class, member) = self.member(index)?;
            let is_of_interface = matches!(kind, MemberKind::InterfaceMethod);
            decode::method_ref(self.ty(class)?, &member, is_of_interface)
        })
    }

    pub fn call_site(&self, index: u16) -> Result<InvokeDynamic<'_>, Damage> {
        let mut reader = self.contents(index, CALL_SITE)?;
        let attr_index = reader.u16()?;
        Ok(InvokeDynamic { attr_index, name_and_type: self.name_and_type(reader.u16()?)? })
    }

    /// What `ldc` loads, or a bootstrap method takes.
    pub fn loadable(&self, index: u16) -> Result<BootstrapArgument<'_>, Damage> {
        let (tag, mut reader) = self.tagged(index)?;
        let literal = match tag {
            INTEGER => LiteralConstant::Integer(reader.i32()?),
            FLOAT => LiteralConstant::Float(f32::from_bits(reader.i32()?.cast_unsigned())),
            LONG => LiteralConstant::Long(reader.i64()?),
            DOUBLE => LiteralConstant::Double(f64::from_bits(reader.i64()?.cast_unsigned())),
            STRING => {
                let bytes = self.raw_text(reader.u16()?)?;
                let text = cesu8::from_java_cesu8(bytes);
                text.map_or(LiteralConstant::StringBytes(bytes), LiteralConstant::String)
            }
            CLASS => return self.class_text(index).map(BootstrapArgument::ClassInfo),
            METHOD_TYPE => return self.text(reader.u16()?).map(BootstrapArgument::MethodType),
            _ => return self.handle(index).map(BootstrapArgument::MethodHandle),
        };
        Ok(BootstrapArgument::LiteralConstant(literal))
    }

    fn handle(&self, index: u16) -> Result<MethodHandle<'_>, Damage> {
        let mut reader = self.contents(index, METHOD_HANDLE)?;
        let kind = match reader.u8()? {
            1 => ReferenceKind::GetField,
            2 => ReferenceKind::GetStatic,
            3 => ReferenceKind::PutField,
            4 => ReferenceKind::PutStatic,
            5 => ReferenceKind::InvokeVirtual,
            6 => ReferenceKind::InvokeStatic,
            7 => ReferenceKind::InvokeSpecial,
            8 => ReferenceKind::NewInvokeSpecial,
            9 => ReferenceKind::InvokeInterface,
            _ => return Err(WRONG_ENTRY.into()),
        };
        let (member_kind, class, member_ref) = self.member(reader.u16()?)?;
        Ok(MethodHandle { kind, class_name: self.class_text(class)?, member_kind, member_ref })
    }

    /// Reads one item of `BootstrapMethods`.
    pub fn bootstrap(&self, reader: &mut Reader) -> Result<BootstrapMethodEntry<'_>, Damage> {
        let method = self.handle(reader.u16()?)?;
        Ok(BootstrapMethodEntry { method, arguments: reader.list(|it| self.loadable(it.u16()?))? })
    }
}

/// The upper half of a NaN that no compiler writes.
const DISGUISE: [u8; 2] = [0x7f, 0xe5];

/// `cafebabe` refuses a dynamic constant as an argument of a bootstrap method, which is how a pattern
/// switch names an enum constant. So each becomes a float, of the same size, that holds the index of
/// its own bootstrap method.
fn disguise([high, low]: [u8; 2]) -> [u8; 4] {
    [DISGUISE[0], DISGUISE[1], high, low]
}

/// The index of the bootstrap method, if `float` is a disguised dynamic constant.
pub fn dynamic_constant(float: f32) -> Option<u16> {
    let [first, second, high, low] = float.to_be_bytes();
    ([first, second] == DISGUISE).then_some(u16::from_be_bytes([high, low]))
}

fn once<T: Clone>(
    cell: &OnceCell<T>,
    make: impl FnOnce() -> Result<T, Damage>,
) -> Result<T, Damage> {
    match cell.get() {
        Some(known) => Ok(known.clone()),
        None => make().map(|made| cell.get_or_init(|| made).clone()),
    }
}
