//! Finds the members and the attributes of a class file, without decoding them.

use std::borrow::Cow;

use super::Damage;
use super::pool::Pool;
use super::reader::Reader;

/// Each name is an index of the pool.
pub struct Layout<'p> {
    pub major_version: u16,
    pub flags: u16,
    pub name: u16,
    pub parent: Option<u16>,
    pub interfaces: Vec<u16>,
    pub fields: Vec<Member<'p>>,
    pub methods: Vec<Member<'p>>,
    pub attributes: Attributes<'p>,
}

impl<'p> Layout<'p> {
    pub fn of(pool: &'p Pool) -> Result<Self, Damage> {
        let mut reader = pool.after()?;
        Ok(Self {
            major_version: Reader::new(pool.bytes(), 6).u16()?,
            flags: reader.u16()?,
            name: reader.u16()?,
            parent: Some(reader.u16()?).filter(|&it| it != 0),
            interfaces: reader.list(Reader::u16)?,
            fields: reader.list(|it| Member::read(pool, it))?,
            methods: reader.list(|it| Member::read(pool, it))?,
            attributes: Attributes::read(pool, &mut reader)?,
        })
    }
}

/// A field or a method.
pub struct Member<'p> {
    pub flags: u16,
    pub name: Cow<'p, str>,
    pub descriptor: u16,
    pub attributes: Attributes<'p>,
}

impl<'p> Member<'p> {
    fn read(pool: &'p Pool, reader: &mut Reader<'p>) -> Result<Self, Damage> {
        Ok(Self {
            flags: reader.u16()?,
            name: pool.text(reader.u16()?)?,
            descriptor: reader.u16()?,
            attributes: Attributes::read(pool, reader)?,
        })
    }
}

/// A list of attributes, each of which is whole.
#[derive(Clone, Copy)]
pub struct Attributes<'p> {
    pool: &'p Pool,
    count: u16,
    first: Reader<'p>,
}

impl<'p> Attributes<'p> {
    pub fn read(pool: &'p Pool, reader: &mut Reader<'p>) -> Result<Self, Damage> {
        let attributes = Self { pool, count: reader.u16()?, first: *reader };
        for _ in 0..attributes.count {
            reader.u16()?;
            reader.sized_part()?;
        }
        Ok(attributes)
    }

    /// The contents of each one that is called `name`.
    pub fn all(self, name: &str) -> impl Iterator<Item = Reader<'p>> {
        let mut reader = self.first;
        let next = move |_| reader.u16().ok().zip(reader.sized_part().ok());
        let is_wanted = move |index| self.pool.raw_text(index) == Ok(name.as_bytes());
        (0..self.count).map_while(next).filter(move |it| is_wanted(it.0)).map(|it| it.1)
    }

    /// What `read` makes of the first one that is called `name`.
    pub fn first<T>(
        self,
        name: &str,
        read: impl FnOnce(&mut Reader<'p>) -> Result<T, Damage>,
    ) -> Result<Option<T>, Damage> {
        self.all(name).next().map(|mut contents| read(&mut contents)).transpose()
    }

    /// The items of all that are called `name`, each of which is a list.
    pub fn items<T>(
        self,
        name: &str,
        mut item: impl FnMut(&mut Reader<'p>) -> Result<T, Damage>,
    ) -> Result<Vec<T>, Damage> {
        let mut items = Vec::new();
        for mut contents in self.all(name) {
            items.append(&mut contents.list(&mut item)?);
        }
        Ok(items)
    }
}

/// Takes the instructions from the start of a `Code` attribute.
pub fn bytecode<'p>(attribute: &mut Reader<'p>) -> Result<&'p [u8], Damage> {
    // The sizes of the stack and of the locals are inferred.
    attribute.part(4)?;
    Ok(attribute.sized_part()?.rest())
}
