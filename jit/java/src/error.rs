//! Why an input is refused.

use std::io;

/// The newest release of Java whose class files are understood.
pub const NEWEST_RELEASE: u16 = 25;

/// Why an input is refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Error {
    #[error("cannot read {file}: {cause}")]
    Unreadable { file: String, cause: io::Error },
    #[error("{file} is damaged: {cause}\ncompile it again with `javac --release {NEWEST_RELEASE}`")]
    Damaged { file: String, cause: String },
    #[error(
        "{file} is for Java {release}, and {NEWEST_RELEASE} is the newest that can be imported\n\
         compile it with `javac --release {NEWEST_RELEASE}`"
    )]
    TooNew { file: String, release: u16 },
    #[error(
        "{file} uses preview features\n\
         compile it with `javac --release {NEWEST_RELEASE}`, and without `--enable-preview`"
    )]
    Preview { file: String },
    #[error("{file} is too large: {limit}")]
    TooLarge { file: String, limit: String },
    #[error("{input} has no class `{class}`")]
    NoClass { input: String, class: String },
    #[error(
        "{place} has no `public static void main(String[])`, nor any other `main` that can start a program"
    )]
    NoMain { place: String },
    #[error("{input} has several classes with a `main`: {}", classes.join(", "))]
    SeveralMains { input: String, classes: Vec<String> },
    /// The bytecode is ill typed, or passes a limit of the IR. The cause names a Java file and line.
    #[error(
        "the classes of {input} do not verify\n{cause}\n\
         if they are damaged or out of step, compile them again with `javac --release {NEWEST_RELEASE}`"
    )]
    Invalid { input: String, cause: Box<unbar::Error> },
    #[error("there is no JDK in JAVA_HOME or on the PATH")]
    NoJdk,
    #[error("cannot use the JDK in {home}: {cause}")]
    UnusableJdk { home: String, cause: String },
}
