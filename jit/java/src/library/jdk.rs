//! Finds a JDK, and tells whether its class library can be used.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::Error;

/// The JDK's internals drift, and the substitutions are tested against these.
const RELEASES: [u16; 3] = [17, 21, 25];

/// An installed JDK of a release that is supported: 17, 21 or 25.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jdk {
    home: PathBuf,
    version: String,
    release: u16,
}

impl Jdk {
    /// Finds the JDK in `JAVA_HOME`, or else the one whose `java` is on the `PATH`.
    ///
    /// # Errors
    ///
    /// If there is none, and otherwise as [`Jdk::open`].
    pub fn find() -> Result<Self, Error> {
        let on_path = || {
            let folders = env::var_os("PATH")?;
            let java =
                env::split_paths(&folders).map(|it| it.join("java")).find(|it| it.is_file())?;
            Some(java.canonicalize().ok()?.parent()?.parent()?.to_owned())
        };
        let named = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        Self::open(named.or_else(on_path).ok_or(Error::NoJdk)?)
    }

    /// `home` is the folder that has `bin` and `lib`.
    ///
    /// # Errors
    ///
    /// If that is no JDK, or one of another release.
    pub fn open(home: impl Into<PathBuf>) -> Result<Self, Error> {
        let home = home.into();
        let refuse = |cause: String| Error::UnusableJdk { home: home.display().to_string(), cause };
        let text = fs::read_to_string(home.join("release"))
            .map_err(|cause| refuse(format!("cannot read its file `release`: {cause}")))?;
        let version = text.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="));
        let version =
            version.ok_or_else(|| refuse("its file `release` has no JAVA_VERSION".into()))?;
        let version = version.trim().trim_matches('"').to_owned();
        let number =
            version.split(|c: char| !c.is_ascii_digit()).next().and_then(|it| it.parse().ok());
        match number.filter(|release| RELEASES.contains(release)) {
            Some(release) => Ok(Self { home, version, release }),
            None => {
                Err(refuse(format!("it is Java {version}, and only 17, 21 and 25 are supported")))
            }
        }
    }

    /// Its folder.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Its full version, such as `25.0.1`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Its release, such as 25.
    pub fn release(&self) -> u16 {
        self.release
    }
}
