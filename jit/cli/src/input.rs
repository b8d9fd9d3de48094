//! Reads the program that a command works on.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::{Args, ValueEnum, ValueHint};
use unbar::Module;
use unbar::memory::{Category, scope};
use unbar_java::{Import, Importer, Jdk, Library};

use crate::outcome::Failure;
use crate::{messages, progress, reading};

const MAIN_IS_FOR_FILES: &str = "--main is for a .class, a .jar or a folder";

#[derive(Args)]
pub struct Input {
    /// An IR file, or - for standard input; or Java as a .class, a .jar, a folder of classes, or the
    /// name of a class on the class path
    #[arg(value_hint = ValueHint::AnyPath)]
    file: PathBuf,
    /// The Java class to start from [default: the .class, the jar's Main-Class, or the only one]
    #[arg(long = "main", value_name = "CLASS")]
    main_class: Option<String>,
    /// More jars and folders of Java classes, as in 'lib/*:classes' [short: -cp]
    #[arg(long, value_name = "LIST", alias = "classpath", overrides_with = "class_path")]
    #[arg(value_hint = ValueHint::AnyPath)]
    class_path: Option<OsString>,
    /// The Java class library [default: the JDK's if it is supported and new enough, else builtin]
    #[arg(long, value_name = "WHICH")]
    library: Option<LibraryChoice>,
    /// The JDK to take that library from [default: JAVA_HOME, or else that of `java` on the PATH]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    jdk: Option<PathBuf>,
    /// The class library that the import took.
    #[arg(skip)]
    used_library: OnceLock<Library>,
    /// Why that is the built-in one, if the user did not ask for it.
    #[arg(skip)]
    why_no_jdk: OnceLock<Option<String>>,
}

const WITHOUT_THAT_JDK: &str =
    "\nname another with --jdk DIR, or do without one with --library builtin";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum LibraryChoice {
    Jdk,
    Builtin,
}

/// The command line with `java`'s spellings of `--class-path` replaced, since clap would read `-cp` as
/// `-c -p`.
pub fn command_line() -> impl Iterator<Item = OsString> {
    let mut is_for_program = false;
    env::args_os().map(move |word| {
        is_for_program |= word == "--";
        let name = word.as_bytes().split(|&byte| byte == b'=').next().unwrap_or_default();
        if is_for_program || !matches!(name, b"-cp" | b"-classpath") {
            return word;
        }
        OsString::from_vec([b"--class-path", &word.as_bytes()[name.len()..]].concat())
    })
}

impl Input {
    pub fn path(&self) -> &Path {
        &self.file
    }

    /// The files that the command line names, which a report must not replace.
    pub fn files(&self) -> Vec<PathBuf> {
        self.class_path().chain([self.file.clone()]).collect()
    }

    fn class_path(&self) -> impl Iterator<Item = PathBuf> {
        self.class_path.iter().flat_map(env::split_paths)
    }

    pub fn is_java(&self) -> bool {
        let is_ir = reading::is_dash(&self.file)
            || (self.file.is_file() && self.file.extension().is_some_and(|end| end == "ir"));
        is_java_path(&self.file) || (self.class_path.is_some() && !is_ir)
    }

    fn importer(&self) -> Result<Importer, Failure> {
        let of_file = Importer::new(&self.file).class_path(self.class_path());
        let of_class =
            Importer::for_class(self.file.to_string_lossy()).class_path(self.class_path());
        // A class may be called `app.Jar`, or as a folder is.
        let is_class = || {
            self.class_path.is_some() && !self.file.is_file() && of_class.find_main_class().is_ok()
        };
        match &self.main_class {
            Some(class) if is_java_path(&self.file) => Ok(of_file.main_class(class)),
            Some(_) => Err(Failure::Usage(MAIN_IS_FOR_FILES.into())),
            None if is_java_path(&self.file) && !is_class() => Ok(of_file),
            None => Ok(of_class),
        }
    }

    fn with_library(&self, importer: Importer) -> Result<Importer, Failure> {
        let jdk = match (self.library, &self.jdk) {
            (Some(LibraryChoice::Builtin), Some(_)) => {
                return Err(Failure::Usage("--jdk has no effect with --library builtin".into()));
            }
            (Some(LibraryChoice::Builtin), None) => return Ok(importer.library(Library::BuiltIn)),
            (None, None) => return Ok(importer.usual_library()),
            (_, Some(home)) => Jdk::open(home),
            (Some(LibraryChoice::Jdk), None) => Jdk::find(),
        };
        let jdk = jdk.map_err(|error| Failure::Refused(format!("{error}{WITHOUT_THAT_JDK}")))?;
        Ok(importer.library(Library::Jdk(jdk)))
    }

    /// What reports call the class library, once the program is loaded. None for IR.
    pub fn library_name(&self) -> Option<String> {
        self.library().map(Library::to_string)
    }

    pub fn library(&self) -> Option<&Library> {
        self.used_library.get()
    }

    /// Tells a user who meets something unresolved that a JDK's library might have had it.
    pub fn warn_if_without_jdk(&self) {
        if let Some(Some(cause)) = self.why_no_jdk.get() {
            messages::warning(format_args!(
                "{cause}\nso the program has the smaller, built-in library; name a JDK with --jdk DIR"
            ));
        }
    }

    /// Any `words` go into the module as Java's `args`. Without them it reads its command line.
    pub fn import(&self, words: &[String]) -> Result<Import, Failure> {
        let _scope = scope(Category::Module);
        let importer = self.with_library(self.importer()?)?;
        let importer = if words.is_empty() { importer } else { importer.arguments(words) };
        let import = progress::during("importing", || importer.import()).map_err(|error| {
            let hint = match error {
                unbar_java::Error::SeveralMains { .. } => "\nchoose one with --main",
                unbar_java::Error::UnusableJdk { .. } => WITHOUT_THAT_JDK,
                _ => "",
            };
            Failure::Refused(format!("{error}{hint}"))
        })?;
        self.used_library.get_or_init(|| import.library.clone());
        self.why_no_jdk.get_or_init(|| import.why_no_jdk.clone());
        for cause in &import.skipped {
            messages::warning(format_args!("{cause}\nit is left off the class path"));
        }
        Ok(import)
    }

    pub fn load(&self) -> Result<Module, Failure> {
        if self.is_java() {
            return Ok(self.import(&[])?.module);
        } else if self.main_class.is_some() {
            return Err(Failure::Usage(MAIN_IS_FOR_FILES.into()));
        } else if self.class_path.is_some() {
            return Err(Failure::Usage("--class-path is for Java, and not for IR".into()));
        } else if self.library.is_some() || self.jdk.is_some() {
            return Err(Failure::Usage("--library and --jdk are for Java, and not for IR".into()));
        }
        let IrFile { name, text } = IrFile::read(&self.file)?;
        match progress::during("checking", || Module::parse(&name, &text)) {
            Err(_) if self.file.extension().is_some_and(|end| end == "java") => {
                Err(Failure::Refused(format!(
                    "{name} is Java source\ncompile it with `javac`, and name its .class"
                )))
            }
            module => Ok(module?),
        }
    }
}

/// An IR file that has not been parsed.
pub struct IrFile {
    pub name: String,
    pub text: String,
}

impl IrFile {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let name = reading::name_of(path);
        let text = read_text(path).map_err(|cause| Failure::unreadable(&name, cause))?;
        Ok(Self { name, text })
    }
}

pub fn is_java_path(path: &Path) -> bool {
    path.is_dir()
        || path.extension().is_some_and(|end| end == "class" || end.eq_ignore_ascii_case("jar"))
}

fn read_text(path: &Path) -> io::Result<String> {
    if reading::is_dash(path) {
        return reading::text(reading::standard_input(), 0);
    }
    let file = File::open(path)?;
    reading::text(&file, file.metadata()?.len())
}

pub fn check_runnable(module: &Module) -> Result<(), Failure> {
    module.externs().next().map_or(Ok(()), |name| {
        Err(Failure::Refused(format!(
            "cannot run {}: `extern func @{name}` must come from a program that embeds Unbar\n\
             `check`, `emit`, `explain` and `compare --static` work without it",
            module.file_name()
        )))
    })
}

#[derive(Args)]
pub struct Arguments {
    /// The arguments of @main, or of Java's main
    #[arg(last = true, value_name = "ARGS")]
    pub words: Vec<String>,
}

impl Arguments {
    /// Gives the words, if the command can run `module` with them.
    pub fn check(&self, module: &Module) -> Result<&[String], Failure> {
        check_runnable(module)?;
        module.main_arguments(&self.words)?;
        Ok(&self.words)
    }

    /// The file, the arguments and any class library, as a heading for a report.
    pub fn title(&self, module: &Module, input: &Input) -> String {
        let library =
            input.library_name().map(|name| format!(" (library: {name})")).unwrap_or_default();
        match self.words.as_slice() {
            [] => format!("{}{library}", module.file_name()),
            words => format!("{} -- {}{library}", module.file_name(), words.join(" ")),
        }
    }
}
