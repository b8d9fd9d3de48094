//! Random programs, which must do the same in the interpreter and as native code.
//!
//! A seed gives a [`Subject`]: a program, and a way to compile and run it. A [`Round`] has worker
//! processes try many, and shrinks each one that fails to a test file.

mod dice;
mod generate;
mod round;
mod shrink;
mod subject;
mod tree;
mod trial;
mod worker;

pub use round::{Finding, Round, Summary};
pub use subject::Subject;
pub use trial::{Agreement, Failure, Symptom, Trial};
pub use worker::{Worker, serve};
