//! Chooses the method that a program starts in, as the launcher of release 25 does (JLS 12.1.4).

use std::rc::Rc;

use super::{Classes, Linked};
use crate::bytecode::{Method, Signature, Type, Visibility};

pub struct Launch {
    pub class: Rc<Linked>,
    /// It takes the arguments, or nothing.
    pub main: Rc<Method>,
    /// What makes the receiver, unless `main` is static.
    pub constructor: Option<Rc<Method>>,
    /// The arguments that are compiled in. With None, the program reads its command line.
    pub arguments: Option<Vec<String>>,
}

impl Launch {
    pub fn of(
        classes: &Classes,
        class: Rc<Linked>,
        arguments: Option<Vec<String>>,
    ) -> Option<Self> {
        let main = Method::main_signatures().into_iter().find_map(|signature| {
            let declared = class.find_declared("main", &signature, |_, _| true);
            let inherited = || classes.maximally_specific(&class, "main", &signature).pop();
            declared.or_else(inherited).filter(|it| it.is_main())
        })?;
        if main.is_static() {
            return Some(Self { class, main, constructor: None, arguments });
        }
        let constructor = class.method("<init>", &Signature::new([], Type::Void));
        let constructor = constructor.filter(|it| it.visibility() != Visibility::Private)?.clone();
        let main = classes.select(&class, &main).ok().filter(|_| !class.is_abstract())?;
        Some(Self { class, main, constructor: Some(constructor), arguments })
    }

    pub fn reads_command_line(&self) -> bool {
        self.arguments.is_none() && !self.main.signature.params.is_empty()
    }
}
