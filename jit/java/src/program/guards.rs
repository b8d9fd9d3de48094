//! Finds where the program can catch an error that the JVM raises by itself.
//!
//! The IR tests for null, bounds and the rest, but it traps, and no handler sees a trap. So code that
//! can run under a handler for such an error *guards* against it: it makes the test itself, and throws.
//! Everywhere else the error would end the program, and the IR's test, which is cheaper, serves.
//!
//! A `finally` counts as a handler for everything, since it can print. The handler that leaves a
//! `synchronized` block does not: if the program is ending, no one sees that the lock stays held.
//!
//! The JDK has a `finally` above much of its code, and nearly all programs would be guarded throughout.
//! So its handlers that only clean up, or that drop an error's message, catch traps instead, and make the error from those.

use super::{Classes, Support};
use crate::bytecode::{Code, Handler, Instruction, Method, Origin, THROWABLE};

bitflags::bitflags! {
    /// The errors that a handler may catch.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Guards: u16 {
        const NULL = 1;
        const INDEX = 1 << 1;
        const SIZE = 1 << 2;
        const CAST = 1 << 3;
        const STORE = 1 << 4;
        const DIVISION = 1 << 5;
        /// The error that any of the others becomes when it leaves a class's initialiser.
        const INITIALIZER = 1 << 6;
        /// Some kind of `Error`, such as a failure to link, or whatever an initialiser throws.
        const ERROR = 1 << 7;
        /// Stack overflow, or running out of memory. No test can come before those, so a call catches
        /// the trap itself.
        const EXHAUSTION = 1 << 8;
    }
}

/// Each guard, with the class of its error and what makes one.
const ERRORS: [(Guards, &str, Support); 8] = [
    (Guards::NULL, "java.lang.NullPointerException", Support::NULL_POINTER),
    (Guards::INDEX, "java.lang.ArrayIndexOutOfBoundsException", Support::BAD_INDEX),
    (Guards::SIZE, "java.lang.NegativeArraySizeException", Support::NEGATIVE_SIZE),
    (Guards::CAST, "java.lang.ClassCastException", Support::BAD_CAST),
    (Guards::STORE, "java.lang.ArrayStoreException", Support::BAD_STORE),
    (Guards::DIVISION, "java.lang.ArithmeticException", Support::DIVISION_BY_ZERO),
    (Guards::INITIALIZER, "java.lang.ExceptionInInitializerError", Support::INITIALIZER_FAILED),
    (Guards::ERROR, "java.lang.IncompatibleClassChangeError", Support::NOT_IMPLEMENTED),
];

const EXHAUSTION_ERRORS: [&str; 3] =
    ["java.lang.StackOverflowError", "java.lang.OutOfMemoryError", "java.lang.VirtualMachineError"];

/// What a method's handlers catch of one instruction.
#[derive(Clone, Copy, Default)]
pub struct Caught {
    /// What the instruction itself must guard against.
    pub own: Guards,
    /// What its callees must guard against.
    pub passed_down: Guards,
}

impl Guards {
    /// The errors that a test can foresee.
    pub(super) const TESTED: Self = Self::all().difference(Self::EXHAUSTION);

    pub fn within(classes: &Classes, method: &Method, at: usize) -> Caught {
        let (code, mut caught) =
            (method.code.as_ref().expect("it has instructions"), Caught::default());
        for handler in code.handlers_at(at).filter(|it| !only_lets_go(code, it)) {
            let origin = classes.known(&method.owner).origin;
            let guards = Self::caught_by(classes, handler);
            let catches_exhaustion = |class: &str| {
                EXHAUSTION_ERRORS.contains(&class)
                    || classes.has_jdk()
                        && [THROWABLE, "java.lang.Error"].contains(&class)
                        && !only_cleans_up(code, handler)
            };
            if origin == Origin::Jdk && only_cleans_up(code, handler) {
                caught.own |= guards | Self::EXHAUSTION;
            } else if drops_message(classes, method, handler) {
                caught.own |= guards | Self::EXHAUSTION;
                caught.passed_down |= guards & Self::ERROR;
            } else if origin == Origin::Program
                && handler.class.as_deref().is_some_and(catches_exhaustion)
            {
                caught.passed_down |= guards | Self::EXHAUSTION;
            } else {
                caught.passed_down |= guards;
                let sees_it =
                    |class: &str| class == THROWABLE || EXHAUSTION_ERRORS.contains(&class);
                if classes.has_jdk() && handler.class.as_deref().is_none_or(sees_it) {
                    caught.own |= Self::EXHAUSTION;
                }
            }
        }
        Caught { own: caught.own | caught.passed_down, ..caught }
    }

    fn caught_by(classes: &Classes, handler: &Handler) -> Self {
        let Some(caught) = &handler.class else { return Self::TESTED };
        let is_caught = |error| classes.get(error).is_some_and(|it| it.supertypes.contains(caught));
        let guards = ERRORS.iter().filter(|(_, error, _)| is_caught(error));
        let is_error =
            classes.get(caught).is_some_and(|it| it.supertypes.contains("java.lang.Error"));
        guards.map(|&(guard, ..)| guard).chain(is_error.then_some(Self::ERROR)).collect()
    }

    /// The methods that make these errors.
    pub fn makers(self) -> impl Iterator<Item = Support> {
        ERRORS.iter().filter(move |(guard, ..)| self.contains(*guard)).map(|&(.., maker)| maker)
    }
}

/// Whether `handler` only leaves a `synchronized` block, or only keeps an object reachable until then.
pub fn only_lets_go(code: &Code, handler: &Handler) -> bool {
    use Instruction::{Invoke, Load, Store, Throw, Unlock};
    let lets_go = |instruction: &Instruction| match instruction {
        Invoke(_, callee) => {
            &*callee.name == "reachabilityFence" && callee.owner.is_class("java.lang.ref.Reference")
        }
        other => matches!(other, Unlock),
    };
    let body = code.instructions.get(handler.target..);
    handler.class.is_none()
        && matches!(body, Some([Store(_), Load(_), it, Load(_), Throw, ..]) if lets_go(it))
}

/// Whether `handler` is one in the JDK's library that shows no program the message of what it catches, so
/// that a trap serves as well as the error.
pub fn drops_message(classes: &Classes, method: &Method, handler: &Handler) -> bool {
    let (Some(caught), Some(code)) = (handler.class.as_deref(), &method.code) else { return false };
    if !classes.has_jdk() || !classes.known(&method.owner).is_library() {
        return false;
    }
    // Collections take these for "not there", as when two sets are compared.
    let forgives =
        ["java.lang.NullPointerException", "java.lang.ClassCastException"].contains(&caught);
    let is_fatal =
        |class: &str| class.ends_with("Error") && class != "java.lang.ExceptionInInitializerError";
    let catches_tested = !(Guards::caught_by(classes, handler) - Guards::ERROR).is_empty();
    forgives
        || catches_tested
            && match code.instructions.get(handler.target..) {
                Some([Instruction::Store(_), Instruction::New(class), ..]) if is_fatal(class) => {
                    true
                }
                Some([Instruction::Store(local), rest @ ..]) => only_asks_class(*local, rest),
                _ => false,
            }
}

/// Whether nothing but `getClass` reads the local before it is next set, in the order of the code.
fn only_asks_class(local: usize, instructions: &[Instruction]) -> bool {
    let is_set = |it: &Instruction| matches!(it, Instruction::Store(set) if *set == local);
    let mut pairs = instructions.array_windows().take_while(|[first, _]| !is_set(first));
    pairs.all(|pair| match pair {
        [Instruction::Load(read), next] if *read == local => {
            matches!(next, Instruction::Invoke(_, callee) if &*callee.name == "getClass")
        }
        _ => true,
    })
}

/// Whether `handler` is a `finally`, or is one of those that `javac` writes to close a resource.
fn only_cleans_up(code: &Code, handler: &Handler) -> bool {
    let mut start = code.instructions.iter().skip(handler.target).take(5);
    let closes = |instruction: &Instruction| match instruction {
        Instruction::Invoke(_, callee) => matches!(&*callee.name, "close" | "addSuppressed"),
        _ => false,
    };
    handler.class.as_deref().is_none_or(|class| class == THROWABLE && start.any(closes))
}
