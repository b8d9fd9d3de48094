//! Finds the class or member that an instruction names, by the rules of the JVM (JVMS 5.4.3).

use std::cell::OnceCell;
use std::ops::Index;
use std::rc::Rc;

use super::access::require;
use super::failure::is_of_the_jdk;
use super::{Classes, Dispatch, Failure, LinkageError, Linked, Native};
use crate::bytecode::{
    Constant, Field, FieldRef, Instruction, Invoke, Method, MethodRef, Name, OBJECT, Origin, Type,
    plain_message, stand_in,
};

/// What an instruction refers to.
pub enum Link {
    Nothing,
    Field(Rc<Field>),
    /// The class that is instantiated.
    Class(Rc<Linked>),
    Call(Call),
    /// It is boxed, since each instruction has a link and few fail.
    Failed(Box<Failure>),
    /// The JVM resolves the type of a cast or a test only when it meets an object.
    FailsUnlessNull(Box<Failure>),
}

pub enum Call {
    Direct(Rc<Method>),
    Virtual(Rc<Dispatch>),
    Native(Native, Rc<Method>),
    CloneArray,
}

impl Link {
    /// The class that must be initialised before the instruction runs.
    pub fn initializes(&self) -> Option<&Name> {
        match self {
            Self::Field(field) if field.is_static() => Some(&field.owner),
            Self::Call(Call::Direct(method)) if method.is_static() && !method.is_outlined() => {
                Some(&method.owner)
            }
            Self::Class(class) => Some(&class.name),
            _ => None,
        }
    }

    /// The method that a direct or a virtual call names.
    pub fn callee(&self) -> Option<&Rc<Method>> {
        match self {
            Self::Call(Call::Direct(method)) => Some(method),
            Self::Call(Call::Virtual(dispatch)) => Some(&dispatch.method),
            _ => None,
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Failed(failure) | Self::FailsUnlessNull(failure) => Some(failure),
            _ => None,
        }
    }
}

/// The library's types that have every member which the JDK's have, but for `LEFT_OUT`.
const COMPLETE: [&str; 6] = [
    OBJECT,
    "java.io.Serializable",
    "java.lang.Cloneable",
    "java.lang.Comparable",
    "java.lang.Record",
    "java.lang.Runnable",
];
const LEFT_OUT: [&str; 1] = ["finalize"];

impl Classes {
    pub fn links<'l>(&'l self, method: &'l Method) -> Links<'l> {
        let count = || method.code.as_ref().map_or(0, |code| code.instructions.len());
        let empty = || (0..count()).map(|_| OnceCell::new()).collect();
        let cells =
            self.links.borrow_mut().entry(method.symbol.clone()).or_insert_with(empty).clone();
        Links { classes: self, method, user: self.known(&self.known(&method.owner).host), cells }
    }

    /// Whether `class` would perhaps have this member on the JDK's library, though it lacks it here.
    /// No member of the JDK has one of the program's classes among its `types`.
    pub(super) fn may_lack<'t>(
        &self,
        class: &Linked,
        name: &str,
        types: impl IntoIterator<Item = &'t Type>,
    ) -> bool {
        let is_partial = |it: Rc<Linked>| {
            it.origin == Origin::Unbar && !COMPLETE.contains(&&*it.name)
                || self.lacks_an_interface(&it)
        };
        types.into_iter().filter_map(Type::base_class).all(|it| is_of_the_jdk(it))
            && (LEFT_OUT.contains(&name) || self.supertypes(class).any(is_partial))
    }

    /// Searches the class, then its interfaces, and then its superclass.
    fn find_field(&self, class: &Linked, wanted: &FieldRef, user: &Linked) -> Option<Rc<Field>> {
        let matches = |it: &&Rc<Field>| it.name == wanted.name && it.ty == wanted.ty;
        let own = |class: &Linked| {
            let field = class.fields.iter().find(matches);
            field.filter(|it| !class.conceals(it.visibility(), user)).cloned()
        };
        // An interface that is met again has nothing new, and a diamond would be searched often.
        let mut searched = Vec::new();
        let mut pending = vec![self.known(&class.name)];
        while let Some(class) = pending.pop() {
            if let Some(field) = own(&class) {
                return Some(field);
            }
            if !searched.contains(&class.name) {
                searched.push(class.name.clone());
                pending.extend(class.superclass.clone());
                pending.extend(class.interfaces.iter().rev().filter_map(|it| self.get(it)));
            }
        }
        None
    }

    /// A class of the library keeps a public static that holds an object in its nested class `Fields`.
    /// Its own initialiser would make that object in every program that uses the class.
    fn find_held_field(
        &self,
        class: &Linked,
        wanted: &FieldRef,
        user: &Linked,
    ) -> Option<Rc<Field>> {
        let holder = (class.origin == Origin::Unbar)
            .then(|| self.get(&format!("{}$Fields", class.name)))??;
        self.find_field(&holder, wanted, user)
    }
}

/// What each instruction of a method refers to. Each is linked when it is first asked about, so that
/// code which cannot run loads no class.
pub struct Links<'l> {
    classes: &'l Classes,
    method: &'l Method,
    /// The class whose rights the method has: its own, or the host of its lambda.
    user: Rc<Linked>,
    cells: Rc<[OnceCell<Link>]>,
}

impl Index<usize> for Links<'_> {
    type Output = Link;

    fn index(&self, at: usize) -> &Link {
        self.cells[at].get().unwrap_or_else(|| {
            let code = self.method.code.as_ref().expect("it has instructions");
            let plainer = (self.user.origin == Origin::Jdk)
                .then(|| plain_message(&code.instructions[at..]))
                .flatten();
            let link = self
                .link(plainer.as_ref().unwrap_or(&code.instructions[at]))
                .unwrap_or_else(|failure| Link::Failed(failure.into()));
            self.cells[at].get_or_init(|| link)
        })
    }
}

impl Links<'_> {
    fn link(&self, instruction: &Instruction) -> Result<Link, Failure> {
        use Instruction as I;
        match instruction {
            I::GetField(field) => self.field(field, false).map(Link::Field),
            I::GetStatic(field) => self.field(field, true).map(Link::Field),
            I::PutField(field) => self.writable(self.field(field, false)?),
            I::PutStatic(field) => self.writable(self.field(field, true)?),
            I::Invoke(kind, method) => self.call(*kind, method).map(Link::Call),
            I::Closure { class, .. } => self.closure(class),
            I::New(name) => {
                let class = self.class(name)?;
                match class.is_abstract() {
                    false => Ok(Link::Class(class)),
                    true if class.origin == Origin::Unbar => Err(Failure::gap(name)),
                    true => Err(Failure::new(name, LinkageError::Instantiation, name.to_string())),
                }
            }
            I::NewArray(ty) => self.ty(ty).map(|()| Link::Nothing),
            // A class that the library lacks has no instances, so these need no more than its name.
            I::Push(Constant::Class(ty)) => {
                Ok(self.own_failure(ty).map(Box::new).map_or(Link::Nothing, Link::Failed))
            }
            I::Cast(ty) | I::InstanceOf(ty) => {
                Ok(self.own_failure(ty).map(Box::new).map_or(Link::Nothing, Link::FailsUnlessNull))
            }
            I::Unsupported(what) => Err(Failure::gap(what)),
            _ => Ok(Link::Nothing),
        }
    }

    /// The JVM resolves what a lambda calls, and the types that it takes, when it makes the lambda.
    fn closure(&self, name: &str) -> Result<Link, Failure> {
        let class = self.class(name)?;
        for method in class.methods.iter().filter(|_| !class.is_library()) {
            let links = self.classes.links(method);
            let mut failures = (0..links.cells.len()).filter_map(|at| links[at].failure());
            if let Some(failure) = failures.find(|it| it.is_of_resolution()) {
                return Err(failure.clone());
            }
        }
        Ok(Link::Class(class))
    }

    /// Why `ty` does not resolve, unless that is for a gap in the library.
    fn own_failure(&self, ty: &Type) -> Option<Failure> {
        self.ty(ty).err().filter(|failure| failure.error.is_some())
    }

    fn ty(&self, ty: &Type) -> Result<(), Failure> {
        let Some(name) = ty.base_class() else { return Ok(()) };
        self.class(name).map(drop).map_err(|failure| failure.of_type(ty))
    }

    fn class(&self, name: &str) -> Result<Rc<Linked>, Failure> {
        let class = self.classes.resolve(name)?;
        // A lambda casts to types that its host never names.
        if self.method.owner == self.user.name {
            self.classes.check_class_access(&class, &self.user)?;
        }
        Ok(class)
    }

    fn field(&self, wanted: &FieldRef, is_static: bool) -> Result<Rc<Field>, Failure> {
        let classes = self.classes;
        let class = self.class(&wanted.class).map_err(|it| it.of_member(wanted))?;
        let field = classes.find_field(&class, wanted, &self.user);
        let Some(field) = field.or_else(|| classes.find_held_field(&class, wanted, &self.user))
        else {
            let FieldRef { name, ty, .. } = wanted;
            if classes.may_lack(&class, name, [ty]) {
                return Err(Failure::gap(wanted));
            }
            let message = format!("Class {} does not have member field '{ty} {name}'", class.name);
            return Err(Failure::new(wanted, LinkageError::NoSuchField, message));
        };
        let (owner, describe) = (classes.known(&field.owner), || format!("field {wanted}"));
        classes.check_member_access((&owner, field.visibility()), &self.user, describe)?;
        expect_static(is_static, field.is_static(), describe)?;
        Ok(field)
    }

    fn writable(&self, field: Rc<Field>) -> Result<Link, Failure> {
        let is_initializing = field.owner == self.method.owner && self.method.name.starts_with('<');
        require(
            !field.is_final() || is_initializing || self.user.is_library(),
            LinkageError::IllegalAccess,
            || format!("Update to final field {} attempted outside its initializer", field.symbol),
        )?;
        Ok(Link::Field(field))
    }

    fn call(&self, kind: Invoke, wanted: &MethodRef) -> Result<Call, Failure> {
        let classes = self.classes;
        if let Some(method) = classes.has_jdk().then(|| stand_in(wanted, &self.user.name)).flatten()
        {
            let mut known = classes.stand_ins.borrow_mut();
            return Ok(Call::Direct(
                known.entry(method.symbol.clone()).or_insert_with(|| method.into()).clone(),
            ));
        }
        let class = match &wanted.owner {
            _ if wanted.is_array_clone() => return Ok(Call::CloneArray),
            Type::Class(name) if !wanted.owner.admits_arrays() => self.named_owner(name, wanted)?,
            _ => classes.known(OBJECT),
        };
        let method = self.method(&class, wanted)?;
        let owner = classes.known(&method.owner);
        let describe = || format!("method {}", method.quoted());
        classes.check_member_access((&owner, method.visibility()), &self.user, describe)?;
        expect_static(kind == Invoke::Static, method.is_static(), describe)?;
        if let Some(native) = Native::of(&method).filter(|_| method.code.is_none()) {
            return Ok(Call::Native(native, method));
        }
        let target = match kind {
            Invoke::Virtual if method.is_virtual() && !method.is_final() => {
                if !class.is_final() {
                    return Ok(Call::Virtual(Dispatch::new(class.name.clone(), method)));
                }
                classes.select(&class, &method)?
            }
            Invoke::Special if &*method.name != "<init>" => {
                // A class in between may have gained the method since the caller was compiled.
                let above = self.user.superclass.as_ref().filter(|it| it.extends_or_is(&class));
                classes.select_special(above.unwrap_or(&class), &method)?
            }
            _ if method.code.is_some() => method,
            _ if owner.is_library() => return Err(Failure::gap(wanted)),
            _ => return Err(Failure::new(wanted, LinkageError::UnsatisfiedLink, method.quoted())),
        };
        Ok(Call::Direct(target))
    }

    fn named_owner(&self, name: &str, wanted: &MethodRef) -> Result<Rc<Linked>, Failure> {
        let object = self.classes.known(OBJECT);
        let is_universal = || {
            let method = object.method(&wanted.name, &wanted.signature);
            wanted.is_of_interface && method.is_some_and(|it| it.is_public())
        };
        let class = match self.class(name) {
            Err(Failure { error: None, .. }) if is_universal() => return Ok(object),
            class => class.map_err(|it| it.of_member(wanted))?,
        };
        let is_as_named = class.is_library() || class.is_interface() == wanted.is_of_interface;
        require(is_as_named, LinkageError::IncompatibleClassChange, || {
            match class.is_interface() {
                true => format!("Found interface {name}, but class was expected"),
                false => format!("Found class {name}, but interface was expected"),
            }
        })?;
        Ok(class)
    }

    fn method(&self, class: &Linked, wanted: &MethodRef) -> Result<Rc<Method>, Failure> {
        let MethodRef { name, signature, .. } = wanted;
        // A constructor is not inherited.
        let is_constructor = &**name == "<init>";
        let declared = class.find_declared(name, signature, |holder, it| {
            !holder.conceals(it.visibility(), &self.user)
                && (!is_constructor || it.owner == class.name)
        });
        let inherited = || self.classes.maximally_specific(class, name, signature).pop();
        declared.or_else(inherited).ok_or_else(|| {
            let is_gap = match is_constructor {
                true => class.origin == Origin::Unbar,
                false => self.classes.may_lack(class, name, signature.types()),
            };
            match is_gap {
                true => Failure::gap(wanted),
                false => {
                    let message = format!("'{} {wanted}'", signature.result);
                    Failure::new(wanted, LinkageError::NoSuchMethod, message)
                }
            }
        })
    }
}

fn expect_static(wanted: bool, found: bool, member: impl Fn() -> String) -> Result<(), Failure> {
    let message = || format!("Expected {}static {}", if wanted { "" } else { "non-" }, member());
    require(wanted == found, LinkageError::IncompatibleClassChange, message)
}
