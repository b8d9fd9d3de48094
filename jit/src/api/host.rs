//! Calls from generated code to the embedder's closures.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use unbar_runtime::{Exit, Host, HostCall, Symbols, abi};

use super::convert::{Convert, ConvertArguments, ConvertResult, check_signature, for_each_arity};
use super::exits::{carry_error, carry_exception, carry_panic};
use super::{Context, Modules, Program, Value};
use crate::ir::{Extern, Signature};
use crate::system::System;
use crate::{Error, Grants, Handle, Trap, TrapKind};

/// A closure, before it has been checked against its declaration.
pub struct Supplied {
    pub(super) check: fn(&Program, &Signature) -> Result<(), String>,
    pub(super) implementation: Implementation,
}

type Serve = dyn Fn(&Modules, &Extern, HostCall) -> Result<u64, Box<Exit>> + Send + Sync;

pub(super) enum Implementation {
    Ordinary(Box<Serve>),
    Leaf { leaf: abi::Leaf, _closure: Arc<dyn Any + Send + Sync> },
}

impl Supplied {
    pub(super) fn untyped(
        function: impl Fn(&mut Context, &[Value]) -> Result<Option<Value>, Error>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        let serve = move |modules: &Modules, declared: &Extern, call: HostCall| {
            let types = declared.signature.params.iter().enumerate();
            let args: Vec<_> = types.map(|(at, &ty)| Value::of(call.argument(at), ty)).collect();
            let function = &function;
            respond(modules, declared, call, move |context| function(context, &args))
        };
        Self { check: |_, _| Ok(()), implementation: Implementation::Ordinary(Box::new(serve)) }
    }

    fn typed<A: ConvertArguments, R: Outcome>(
        function: impl Fn(&mut Context, A) -> R + Send + Sync + 'static,
    ) -> Self {
        let serve = move |modules: &Modules, declared: &Extern, call: HostCall| {
            let args = A::from_call(&call, &declared.signature.params);
            respond(modules, declared, call, |context| {
                function(context, args.ok_or_else(null_reference)?).into_outcome()
            })
        };
        Self {
            check: check_signature::<A, R::Success>,
            implementation: Implementation::Ordinary(Box::new(serve)),
        }
    }

    /// The error goes after the function's name.
    fn check_against(&self, program: &Program, declared: &Extern) -> Result<(), String> {
        match (&self.implementation, declared.is_leaf) {
            (Implementation::Ordinary(_), true) => {
                Err("is an `extern leaf func`: supply it with `VmBuilder::leaf`".into())
            }
            (Implementation::Leaf { .. }, false) => {
                Err("is no `extern leaf func`: supply it with `VmBuilder::function`".into())
            }
            _ => (self.check)(program, &declared.signature),
        }
    }
}

#[cold]
fn null_reference() -> Error {
    Trap::new(TrapKind::NullReference, std::iter::empty()).into()
}

/// Runs a host function, and checks what it returns or throws.
#[inline]
fn respond<R: ConvertResult>(
    modules: &Modules,
    declared: &Extern,
    call: HostCall,
    function: impl FnOnce(&mut Context) -> Result<R, Error>,
) -> Result<u64, Box<Exit>> {
    call.run(|mutator| {
        let failure = &mut None;
        let run = || {
            // The closure gets a context of its own, since it could replace that with another VM's.
            let result = function(&mut Context { modules, mutator, failure });
            let context = Context { modules, mutator, failure };
            let word = result.and_then(|result| {
                let word = result.into_result(&context, declared.signature.result);
                word.map_err(|found| wrong_result(&modules.program, declared, &found))
            });
            word.map_err(|error| Box::new(exit_for(error, context)))
        };
        catch_unwind(AssertUnwindSafe(run)).map_err(carry_panic)?
    })
}

#[cold]
fn wrong_result(program: &Program, Extern { name, signature, .. }: &Extern, found: &str) -> Error {
    let expected = signature.result.map_or_else(|| "nothing".into(), |ty| program.type_name(ty));
    Error::Usage(format!("the host function @{name} must return {expected}, but returned {found}"))
}

#[cold]
fn exit_for(error: Error, context: Context) -> Exit {
    match error {
        Error::Exception { object, trap } => match context.type_of(&object) {
            Ok(_) => carry_exception(object, trap),
            Err(foreign) => foreign.into_exit(),
        },
        Error::Halted if context.mutator.is_halting() => Exit::Halted,
        Error::Trap(_) => error.into_exit(),
        other => carry_error(other, context.failure.take()),
    }
}

/// What a typed host function returns.
pub trait Outcome {
    type Success: ConvertResult;

    fn into_outcome(self) -> Result<Self::Success, Error>;
}

impl<R: ConvertResult> Outcome for R {
    type Success = R;

    #[inline]
    fn into_outcome(self) -> Result<R, Error> {
        Ok(self)
    }
}

impl<R: ConvertResult> Outcome for Result<R, Error> {
    type Success = R;

    #[inline]
    fn into_outcome(self) -> Self {
        self
    }
}

/// A closure for an `extern func`. `Shape` only keeps the implementations apart.
pub trait Ordinary<Shape> {
    fn supply(self) -> Supplied;
}

macro_rules! closures {
    ($count:literal $(, $index:tt $type:ident $name:ident)*) => {
        impl<Closure, R: Outcome $(, $type: Convert)*> Ordinary<fn($($type),*) -> R> for Closure
        where
            Closure: Fn($($type),*) -> R + Send + Sync + 'static,
        {
            fn supply(self) -> Supplied {
                Supplied::typed(move |_, ($($name,)*): ($($type,)*)| self($($name),*))
            }
        }

        impl<Closure, R: Outcome $(, $type: Convert)*>
            Ordinary<(Context<'static>, fn($($type),*) -> R)> for Closure
        where
            Closure: Fn(&mut Context $(, $type)*) -> R + Send + Sync + 'static,
        {
            fn supply(self) -> Supplied {
                Supplied::typed(move |context, ($($name,)*): ($($type,)*)| self(context $(, $name)*))
            }
        }
    };
}
for_each_arity!(closures);

fn system_function(system: System) -> Supplied {
    Supplied::typed(move |context, (operation, first, second, array): (i32, i64, i64, Handle)| {
        let mut bytes = context.bytes(&array)?;
        let result = system.call(operation, [first, second], &mut bytes);
        if System::fills_bytes(operation) && result > 0 {
            context.write_elements(&array, 0, &bytes[..result as usize])?;
        }
        Ok(result)
    })
}

/// One closure for each of a program's `extern` declarations.
pub(super) struct HostFunctions {
    modules: Arc<Modules>,
    implementations: Vec<Implementation>,
    leaves: Vec<abi::Leaf>,
}

impl HostFunctions {
    pub fn new(
        modules: Arc<Modules>,
        mut supplied: Vec<(String, Supplied)>,
        grants: Grants,
    ) -> Result<Self, Error> {
        let program = &modules.program;
        if let Some(declared) = program.declarations().externs.iter().find(|it| it.is_system()) {
            supplied.insert(0, (declared.name.clone(), system_function(System::new(grants))));
        }
        let implementations = program.declarations().externs.iter().map(|declared| {
            let (name, leaf) = (&declared.name, if declared.is_leaf { "leaf " } else { "" });
            let index = supplied.iter().position(|(supplied, _)| supplied == name);
            let missing =
                || format!("no host function is supplied for `extern {leaf}func @{name}`");
            let (_, function) = supplied.remove(index.ok_or_else(missing)?);
            let checked = function.check_against(program, declared);
            checked.map_err(|flaw| format!("the host function @{name} {flaw}"))?;
            Ok(function.implementation)
        });
        let implementations =
            implementations.collect::<Result<Vec<_>, _>>().map_err(Error::Usage)?;
        if let Some((name, _)) = supplied.first() {
            return Err(Error::Usage(format!(
                "the host function `{name}` matches no `extern func`, or is supplied twice"
            )));
        }
        let leaves = implementations.iter().map(|implementation| match implementation {
            Implementation::Leaf { leaf, .. } => *leaf,
            Implementation::Ordinary(_) => abi::Leaf::default(),
        });
        Ok(Self { modules, leaves: leaves.collect(), implementations })
    }
}

impl Host for HostFunctions {
    #[inline]
    fn serve(&self, call: HostCall) -> Result<u64, Box<Exit>> {
        let (modules, index) = (&*self.modules, call.index());
        match &self.implementations[index] {
            Implementation::Ordinary(serve) => {
                serve(modules, &modules.program.declarations().externs[index], call)
            }
            Implementation::Leaf { .. } => unreachable!("generated code calls a leaf directly"),
        }
    }

    fn leaves(&self) -> &[abi::Leaf] {
        &self.leaves
    }

    fn symbols(&self) -> Option<&dyn Symbols> {
        Some(&*self.modules)
    }
}
