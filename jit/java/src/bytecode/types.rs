//! Java's types, and the descriptors that spell them.

use std::fmt;
use std::rc::Rc;

/// A class's name has dots, as in `java.util.Map$Entry`.
pub type Name = Rc<str>;

pub const OBJECT: &str = "java.lang.Object";
pub const STRING: &str = "java.lang.String";
pub const THROWABLE: &str = "java.lang.Throwable";
pub const ARRAY_INTERFACES: [&str; 2] = ["java.lang.Cloneable", "java.io.Serializable"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Void,
    /// The type of `null` itself, below every reference type.
    Null,
    Class(Name),
    Array(Rc<Type>),
}

/// Each primitive type, with its descriptor, its name and its box.
const PRIMITIVES: [(Type, char, &str, &str); 9] = [
    (Type::Boolean, 'Z', "boolean", "java.lang.Boolean"),
    (Type::Byte, 'B', "byte", "java.lang.Byte"),
    (Type::Char, 'C', "char", "java.lang.Character"),
    (Type::Short, 'S', "short", "java.lang.Short"),
    (Type::Int, 'I', "int", "java.lang.Integer"),
    (Type::Long, 'J', "long", "java.lang.Long"),
    (Type::Float, 'F', "float", "java.lang.Float"),
    (Type::Double, 'D', "double", "java.lang.Double"),
    (Type::Void, 'V', "void", "java.lang.Void"),
];

const MOST_DIMENSIONS: usize = 255;

/// `name` may have slashes, as in a class file.
pub fn class_name(name: &str) -> Name {
    if name.contains('/') { name.replace('/', ".").into() } else { name.into() }
}

impl Type {
    pub fn class(name: &str) -> Self {
        Self::Class(class_name(name))
    }

    /// The primitive types, of which `void` is one.
    pub fn primitives() -> impl Iterator<Item = Self> {
        PRIMITIVES.into_iter().map(|(ty, ..)| ty)
    }

    pub fn array(self) -> Self {
        Self::Array(Rc::new(self))
    }

    pub fn parse(mut descriptor: &str) -> Option<Self> {
        Self::take(&mut descriptor).filter(|_| descriptor.is_empty())
    }

    /// The type that the constant pool names: a class by its name, and an array by its descriptor.
    pub fn named(name: &str) -> Option<Self> {
        if name.starts_with('[') { Self::parse(name) } else { Some(Self::class(name)) }
    }

    /// Removes one descriptor from the start of `text`.
    fn take(text: &mut &str) -> Option<Self> {
        let rest = text.trim_start_matches('[');
        let dimensions = Some(text.len() - rest.len()).filter(|&it| it <= MOST_DIMENSIONS)?;
        let (base, rest) = match rest.strip_prefix('L') {
            Some(rest) => rest.split_once(';').map(|(name, rest)| (Self::class(name), rest))?,
            None => {
                let (ty, ..) = PRIMITIVES.iter().find(|it| rest.starts_with(it.1))?;
                (ty.clone(), &rest[1..])
            }
        };
        *text = rest;
        Some((0..dimensions).fold(base, |ty, _| ty.array()))
    }

    pub fn descriptor(&self) -> String {
        let mut text = String::new();
        self.push_descriptor(&mut text);
        text
    }

    fn push_descriptor(&self, text: &mut String) {
        match self {
            Self::Class(name) => text.extend(["L", &name.replace('.', "/"), ";"]),
            Self::Array(element) => {
                text.push('[');
                element.push_descriptor(text);
            }
            _ => text.extend(PRIMITIVES.iter().find(|it| it.0 == *self).map(|it| it.1)),
        }
    }

    pub fn is_reference(&self) -> bool {
        matches!(self, Self::Null | Self::Class(_) | Self::Array(_))
    }

    pub fn is_class(&self, name: &str) -> bool {
        matches!(self, Self::Class(own) if **own == *name)
    }

    /// Whether this is one of the three classes that every array belongs to.
    pub fn admits_arrays(&self) -> bool {
        self.is_class(OBJECT) || ARRAY_INTERFACES.iter().any(|it| self.is_class(it))
    }

    pub fn element(&self) -> Option<&Self> {
        match self {
            Self::Array(element) => Some(element),
            _ => None,
        }
    }

    /// The class that is left when all dimensions are taken off.
    pub fn base_class(&self) -> Option<&Name> {
        match std::iter::successors(Some(self), |ty| ty.element()).last() {
            Some(Self::Class(name)) => Some(name),
            _ => None,
        }
    }

    /// `base`, inside as many dimensions as this type has.
    pub fn with_base(&self, base: Self) -> Self {
        match self.element() {
            Some(element) => element.with_base(base).array(),
            None => base,
        }
    }

    /// The JVM computes with nothing narrower than an `int`.
    pub fn widened(&self) -> Self {
        match self {
            Self::Boolean | Self::Byte | Self::Char | Self::Short => Self::Int,
            _ => self.clone(),
        }
    }

    /// How many locals, or words of the stack, a value takes.
    pub fn words(&self) -> usize {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }

    pub fn box_class(&self) -> Option<&'static str> {
        PRIMITIVES.iter().find(|(ty, ..)| ty == self).map(|&(.., class)| class)
    }

    pub fn unboxed(&self) -> Option<Self> {
        PRIMITIVES.iter().find(|(.., class)| self.is_class(class)).map(|(ty, ..)| ty.clone())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Class(name) => f.write_str(name),
            Self::Array(element) => write!(f, "{element}[]"),
            _ => f.write_str(PRIMITIVES.iter().find(|it| it.0 == *self).map_or("null", |it| it.2)),
        }
    }
}

/// A method's parameters, without its receiver, and its result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub params: Vec<Type>,
    pub result: Type,
}

impl Signature {
    pub fn new(params: impl IntoIterator<Item = Type>, result: Type) -> Self {
        Self { params: params.into_iter().collect(), result }
    }

    pub fn parse(descriptor: &str) -> Option<Self> {
        let (mut list, result) = descriptor.strip_prefix('(')?.split_once(')')?;
        let mut params = Vec::new();
        while !list.is_empty() {
            params.push(Type::take(&mut list)?);
        }
        Some(Self { params, result: Type::parse(result)? })
    }

    /// The parameters, and then the result.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.params.iter().chain([&self.result])
    }

    pub fn descriptor(&self) -> String {
        let mut text = String::with_capacity(64);
        text.push('(');
        self.params.iter().for_each(|ty| ty.push_descriptor(&mut text));
        text.push(')');
        self.result.push_descriptor(&mut text);
        text
    }
}

/// The parameters alone, as a Java programmer writes them.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let params: Vec<_> = self.params.iter().map(Type::to_string).collect();
        write!(f, "({})", params.join(", "))
    }
}

#[test]
fn descriptors_read_back_and_bad_ones_are_refused() {
    let descriptor = "(I[[Ljava/util/Map$Entry;D)[S";
    let signature = Signature::parse(descriptor).unwrap();
    assert_eq!(signature.descriptor(), descriptor);
    assert_eq!(signature.to_string(), "(int, java.util.Map$Entry[][], double)");
    for bad in ["", "(I", "(Q)V", "(Ljava)V", "()VV", "([)V"] {
        assert_eq!(Signature::parse(bad), None, "{bad}");
    }
}
