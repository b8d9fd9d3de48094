//! Why a class cannot be loaded, or a reference to it or to a member cannot be resolved.

use std::fmt;

use crate::bytecode::{Name, Type};

#[derive(Clone, Debug)]
pub struct Failure {
    /// The class or member at fault, as `import` lists it.
    subject: String,
    /// The class that was asked for, if `subject` is one of its supertypes.
    subclass: Option<Name>,
    /// What the JVM throws. There is none for a gap in the class library, where the JVM would go on.
    /// That always traps, since a handler could hide an error.
    pub error: Option<(LinkageError, String)>,
}

/// The numbers are those that `Support.linkageError` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkageError {
    NoClassDefFound = 0,
    NoSuchField,
    NoSuchMethod,
    IncompatibleClassChange,
    IllegalAccess,
    Instantiation,
    AbstractMethod,
    UnsatisfiedLink,
}

impl Failure {
    /// The class library lacks something that the JDK may have.
    pub fn gap(subject: impl fmt::Display) -> Self {
        Self { subject: subject.to_string(), subclass: None, error: None }
    }

    pub fn new(subject: impl fmt::Display, error: LinkageError, message: String) -> Self {
        Self { error: Some((error, message)), ..Self::gap(subject) }
    }

    /// The classes do not agree with one another. The message says how, so it is the subject too.
    pub fn conflict(error: LinkageError, message: String) -> Self {
        Self::new(message.clone(), error, message)
    }

    pub fn missing_class(name: &str) -> Self {
        match is_of_the_jdk(name) {
            true => Self::gap(name),
            false => Self::new(name, LinkageError::NoClassDefFound, name.replace('.', "/")),
        }
    }

    /// Turns the failure of a supertype of `class` into the failure of `class`.
    pub fn inherited_by(self, class: &Name) -> Self {
        Self { subclass: Some(class.clone()), ..self }
    }

    /// Whether the JVM throws this as it resolves a reference, and not only at a use of the result.
    pub fn is_of_resolution(&self) -> bool {
        use LinkageError::{AbstractMethod, Instantiation, UnsatisfiedLink};
        !matches!(self.error, None | Some((AbstractMethod | Instantiation | UnsatisfiedLink, _)))
    }

    pub fn is_inherited(&self) -> bool {
        self.subclass.is_some()
    }

    /// Turns the failure of the class inside the dimensions of `ty` into the failure of `ty`.
    pub fn of_type(mut self, ty: &Type) -> Self {
        if let Some((LinkageError::NoClassDefFound, message)) = &mut self.error
            && self.subclass.is_none()
            && ty.element().is_some()
        {
            *message = ty.descriptor();
        }
        self
    }

    /// Turns the failure of a class into the failure of a use of its `member`.
    pub fn of_member(self, member: impl fmt::Display) -> Self {
        let is_missing = matches!(self.error, None | Some((LinkageError::NoClassDefFound, _)));
        match is_missing && !self.is_inherited() {
            true => Self { subject: member.to_string(), ..self },
            false => self,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.subclass {
            Some(subclass) => write!(f, "{}, a superclass of {subclass}", self.subject),
            None => f.write_str(&self.subject),
        }
    }
}

/// Whether a JDK could have a class of this name.
pub fn is_of_the_jdk(class: &str) -> bool {
    const PACKAGES: [&str; 9] = [
        "java.",
        "javax.",
        "jdk.",
        "sun.",
        "com.sun.",
        "org.ietf.jgss.",
        "org.w3c.dom.",
        "org.xml.sax.",
        "netscape.javascript.",
    ];
    PACKAGES.iter().any(|package| class.starts_with(package))
}
