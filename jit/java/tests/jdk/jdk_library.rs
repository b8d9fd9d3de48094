//! On a JDK's own class library, programs do what they do on that JDK.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use libtest_mimic::Failed;
use tempfile::TempDir;
use unbar::{Capture, CompileMode, CompileOptions, Grants, Module, Vm};
use unbar_java::{Importer, Library};

use crate::programs::{self, RELEASES, compare, sources_in};
use crate::tools::{self, Jdk, Mode, NEWEST_RELEASE};
use crate::{CRATE, Suite};

/// That of the programs which need the JDK's library, and the oldest that is supported.
const RELEASE: u16 = 17;

/// The folders of those programs, each with the oldest release that runs them.
const OWN_FOLDERS: [(&str, u16); 2] = [("jdk", RELEASE), ("jdk-25", 25)];

const STRESSED: [&str; 4] = ["Concurrency", "Exceptions", "HashMaps", "References"];
/// These run on each JDK in `UNBAR_OLDER_JDKS` too.
const ON_OLDER: [&str; 4] = ["CatchExhaustion", "Concurrency", "FileTrees", "Formatting"];

/// Each driver, with its jar as Debian installs it.
const JARS: [(&str, &str); 5] = [
    ("WithCommonsMath", "commons-math3"),
    ("WithGson", "gson"),
    ("WithGuava", "guava"),
    ("WithJsoup", "jsoup"),
    ("WithXz", "xz"),
];

pub fn add(suite: &mut Suite) -> io::Result<()> {
    let folders = RELEASES.map(|release| (release.to_string(), release.max(RELEASE)));
    for (folder, needed) in
        folders.into_iter().chain(OWN_FOLDERS.map(|(name, it)| (name.into(), it)))
    {
        for source in sources_in(&folder)? {
            let class = source.file_stem().unwrap_or_default().display().to_string();
            let (variant, mode) = match STRESSED.contains(&&*class) {
                true => ("stress", Mode::TieredStress),
                false => ("tiered", Mode::Tiered),
            };
            let name = format!("jdk_library::{class}::{variant}");
            suite.add_on_library(name, needed, move |jdk, _| check(jdk, &class, mode));
        }
    }
    for home in env::var_os("UNBAR_OLDER_JDKS").iter().flat_map(env::split_paths) {
        let older = Jdk::at(Some(home.clone()))?.map(Arc::new);
        for class in ON_OLDER.into_iter().filter(|_| home.is_dir()) {
            let name =
                format!("jdk_library::{class}::on_{}", older.as_ref().map_or(0, |it| it.release));
            let needs = format!("needs a JDK in {}", home.display());
            suite.add_with(name, older.clone(), needs, move |jdk| check(jdk, class, Mode::Tiered));
        }
    }
    for (class, jar) in JARS {
        let jar = Path::new("/usr/share/java").join(jar).with_extension("jar");
        let jdk = suite.jdk.clone().filter(|jdk| jdk.library().is_some() && jar.is_file());
        let needs = format!("needs a supported JDK, and {}", jar.display());
        suite.add_with(format!("jdk_library::{class}"), jdk, needs, move |jdk| {
            with_jar(jdk, class, jar)
        });
    }
    suite.add_on_library("jdk_library::only_what_is_granted_is_reached".into(), RELEASE, grants);
    suite.add_on_library(
        "jdk_library::runs_whole_from_text_and_interpreted".into(),
        RELEASE,
        every_form,
    );
    suite.add_on_library("jdk_library::what_is_left_out_is_named".into(), RELEASE, left_out);
    suite.add_on_library("jdk_library::no_resource_is_falsely_absent".into(), RELEASE, resources);
    Ok(())
}

fn check(jdk: &Jdk, class: &str, mode: Mode) -> Result<(), Failed> {
    let release = jdk.release.min(NEWEST_RELEASE);
    let is_in = |folder: &&str| {
        Path::new(&format!("{CRATE}/tests/programs/{folder}/{class}.java")).exists()
    };
    let classes = match OWN_FOLDERS.map(|(folder, _)| folder).into_iter().find(is_in) {
        Some(folder) => {
            jdk.compile(folder, release, &[sources_in("support")?, sources_in(folder)?].concat())?
        }
        None => programs::classes(jdk, release)?,
    };
    let library = jdk.library().ok_or("its library is not supported")?;
    let import = Importer::new(&classes).main_class(class).library(library).import()?;
    compare(&jdk.run(&classes, class)?, &tools::run_unbar(import.module, mode)?)
}

fn with_jar(jdk: &Jdk, class: &str, jar: PathBuf) -> Result<(), Failed> {
    let driver = Path::new(CRATE).join(format!("tests/programs/jars/{class}.java"));
    let words = [vec!["-cp".into(), jar.clone(), driver], sources_in("support")?].concat();
    let paths = [jdk.compile(class, RELEASE, &words)?, jar];
    let library = jdk.library().ok_or("its library is not supported")?;
    let import = Importer::for_class(class).class_path(&paths).library(library).import()?;
    compare(
        &jdk.run(env::join_paths(paths)?.as_ref(), class)?,
        &tools::run_unbar(import.module, Mode::Tiered)?,
    )
}

fn importer(jdk: &Jdk, class: &str, library: Library) -> Result<Importer, Failed> {
    let source = Path::new(CRATE).join(format!("tests/library/{class}.java"));
    Ok(Importer::new(jdk.compile(class, RELEASE, &[source])?).main_class(class).library(library))
}

/// What it prints, and its status.
fn run(module: &Module, words: &[&str], grants: Grants) -> Result<(String, i32), Failed> {
    let program = module.compile(&CompileOptions::default().compile(CompileMode::Tiered))?;
    let output = Capture::default();
    let vm = Vm::builder(&program).output(output.clone()).error_output(output.clone());
    let status = vm.arguments(words.iter().copied()).grants(grants).build()?.run_main(&[])?;
    Ok((String::from_utf8(output.bytes())?, status))
}

fn grants(jdk: &Jdk, library: Library) -> Result<(), Failed> {
    let (module, folder) = (importer(jdk, "Reaches", library)?.import()?.module, TempDir::new()?);
    let file = folder.path().join("file");
    fs::write(&file, "text")?;
    let reached = |grants| run(&module, &[&file.to_string_lossy()], grants).map(|it| it.0);
    assert_eq!(reached(Grants::default())?, "unread unwritten null -1\n");
    let some = Grants::default().read(folder.path()).variable("NAME", "value").input(&b"A"[..]);
    assert_eq!(reached(some)?, "text unwritten value 65\n");
    assert_eq!(fs::read_to_string(&file)?, "text");
    assert_eq!(reached(Grants::default().write(folder.path()))?, "text written null -1\n");
    assert_eq!(fs::read_to_string(&file)?, "text!");
    Ok(())
}

fn every_form(jdk: &Jdk, library: Library) -> Result<(), Failed> {
    let classes = programs::classes(jdk, jdk.release.min(NEWEST_RELEASE))?;
    let import = Importer::new(&classes).main_class("Uncaught").library(library).import()?;
    let (module, expected) =
        (Module::parse("imported.ir", import.module.source())?, jdk.run(&classes, "Uncaught")?);
    let mut output = Vec::new();
    let status = module.interpret(&[], &mut output)?;
    compare(&expected, &tools::Outcome { output: String::from_utf8(output)?, status })?;
    compare(&expected, &tools::run_unbar(module.clone(), Mode::Plain)?)?;
    compare(&expected, &tools::run_unbar(module, Mode::Stress)?)
}

fn left_out(jdk: &Jdk, library: Library) -> Result<(), Failed> {
    let import = importer(jdk, "LeftOut", library)?.import()?;
    let names = Vec::from_iter(import.unresolved.iter().map(|it| &*it.name));
    assert_eq!(names, ["java.lang.Class.getMethods()"]);
    for (word, status, text) in [
        ("reflection", 3, "unresolved: java.lang.Class.getMethods()"),
        ("some.Name", 3, "Class.forName(\"some.Name\")"),
        ("%tY", 3, "left out unless the program uses \"%t\""),
        (
            "null",
            1,
            "Exception in thread \"main\" java.lang.NullPointerException\n\tat LeftOut.main(LeftOut.java:7)\n",
        ),
    ] {
        let (output, found) = run(&import.module, &[word], Grants::default())?;
        assert!(found == status && output.contains(text), "{word}: {found}, {output}");
    }
    Ok(())
}

fn resources(jdk: &Jdk, library: Library) -> Result<(), Failed> {
    let folders = [TempDir::new()?, TempDir::new()?];
    for (file, text) in [("level1.txt", ""), ("twice.txt", ""), ("texts_fr.properties", "hi=salut")]
    {
        folders.iter().try_for_each(|folder| fs::write(folder.path().join(file), text))?;
    }
    let importer = importer(jdk, "Carried", library)?;
    let module = importer.class_path(folders.iter().map(TempDir::path)).import()?.module;
    for (word, status, text) in [
        ("bundle", 0, "salut"),
        ("level2", 0, "null"),
        ("once", 0, "true"),
        ("level1", 3, "the resource level1.txt"),
        ("several", 3, "twice.txt, which the class path has several times"),
        ("listed", 3, "Carried$Listed, which is a class"),
    ] {
        let (output, found) = run(&module, &[word], Grants::default())?;
        assert!(found == status && output.contains(text), "{word}: {found}, {output}");
    }
    Ok(())
}
