//! Reads the numbers and lists that a class file is made of.

use super::Damage;

const SHORT: &str = "it ends in the middle of an item";

#[derive(Clone, Copy)]
pub struct Reader<'b> {
    /// The bytes end with the item that is being read, so no read can pass its end.
    bytes: &'b [u8],
    pub at: usize,
}

impl<'b> Reader<'b> {
    pub fn new(bytes: &'b [u8], at: usize) -> Self {
        Self { bytes, at }
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Damage> {
        let array = *self.rest().first_chunk().ok_or(SHORT)?;
        self.at += N;
        Ok(array)
    }

    pub fn rest(&self) -> &'b [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    pub fn u8(&mut self) -> Result<u8, Damage> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn u16(&mut self) -> Result<u16, Damage> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn i32(&mut self) -> Result<i32, Damage> {
        self.array().map(i32::from_be_bytes)
    }

    pub fn i64(&mut self) -> Result<i64, Damage> {
        self.array().map(i64::from_be_bytes)
    }

    /// Passes over the next `length` bytes, and gives a reader of only those.
    pub fn part(&mut self, length: usize) -> Result<Self, Damage> {
        let part = Self::new(self.bytes.get(..self.at + length).ok_or(SHORT)?, self.at);
        self.at += length;
        Ok(part)
    }

    /// A part that has its length before it, in four bytes.
    pub fn sized_part(&mut self) -> Result<Self, Damage> {
        let length = self.i32()?.cast_unsigned();
        self.part(length as usize)
    }

    /// Items that have their number before them, in two bytes.
    pub fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, Damage>,
    ) -> Result<Vec<T>, Damage> {
        let count = usize::from(self.u16()?);
        let mut items = Vec::with_capacity(count.min(self.rest().len()));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }
}

#[test]
fn a_part_ends_where_its_length_says() {
    let mut reader = Reader::new(&[0, 0, 0, 1, 7, 8, 9], 0);
    let mut part = reader.sized_part().unwrap();
    assert_eq!((part.u16(), part.u8()), (Err(SHORT.into()), Ok(7)));
    assert!(reader.part(3).is_err());
    assert_eq!(reader.u16(), Ok(0x0809));
}
