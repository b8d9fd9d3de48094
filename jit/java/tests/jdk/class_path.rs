//! `java` and Unbar take a class from the same place.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use libtest_mimic::Failed;
use tempfile::TempDir;
use unbar_java::{Error, Importer};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::Suite;
use crate::tools::{Jdk, NEWEST_RELEASE, OLDEST_RELEASE};

const MANIFEST: &str = "META-INF/MANIFEST.MF";

/// `Main` prints the mark of the `Part` that it finds.
const SOURCE: &str = r#"
    class Main { public static void main(String[] args) { System.out.print(Part.mark()); } }
    class Part { static String mark() { return "<?>"; } }"#;

/// The `Class-Path` of `app/main.jar`, and the mark that it leads to. `ROOT` is the test's folder.
const HEADERS: &[(&str, Option<char>)] = &[
    ("a.jar", Some('a')),
    ("missing.jar missing/ text.jar  ../lib/b.jar a.jar", Some('b')),
    ("nowhere/../a.jar#fragment", Some('a')),
    ("c%20%C3%A9+.jar", Some('c')),
    ("ROOT/lib/b.jar", Some('b')),
    ("file:ROOT/lib/b.jar", Some('b')),
    ("FILE://localhostROOT/lib/b.jar", Some('b')),
    ("file://ROOT/classes/", Some('f')),
    ("file:a.jar", Some('a')),
    ("../classes/", Some('f')),
    ("../classes/.", Some('f')),
    ("../classes a.jar/ ../lib/* jar:file:ROOT/lib/b.jar!/", None),
    ("main.jar ../lib/onward.jar a.jar", Some('b')),
    // Unlike one on the command line, this link is not resolved.
    ("link.jar", Some('l')),
];

/// A class path from the test's folder, and the mark that it leads to.
const LISTS: &[(&str, Option<char>)] = &[
    ("app/main.jar:missing.jar:app/text.jar:classes:app/a.jar", Some('f')),
    ("lib/onward.jar:app/a.jar", Some('b')),
    ("app/link.jar", Some('b')),
    ("app/main.jar:wild/*", Some('w')),
    ("app/main.jar:classes/*:lib/*.jar:unpacked", None),
    ("app/main.jar:single.jar", Some('0')),
    ("app/main.jar:sectioned.jar", Some('0')),
    ("app/main.jar:multi.jar", Some('2')),
    ("app/main.jar:eight.jar", Some('8')),
];

pub fn add(suite: &mut Suite) {
    suite.add("class_path::agrees_with_java".into(), 11, agrees_with_java);
    suite.add(
        "class_path::later_versions_are_left".into(),
        OLDEST_RELEASE,
        later_versions_are_left,
    );
    suite.add("class_path::the_input_is_first".into(), OLDEST_RELEASE, the_input_is_first);
    suite.add("class_path::limits_hold".into(), OLDEST_RELEASE, limits_hold);
}

struct Files {
    root: TempDir,
    main: Vec<u8>,
    part: Vec<u8>,
}

impl Files {
    fn new(jdk: &Jdk) -> Result<Self, Failed> {
        let root = TempDir::new()?;
        let source = root.path().join("Main.java");
        fs::write(&source, SOURCE)?;
        let classes = jdk.compile("class_path", OLDEST_RELEASE, &[source])?;
        let [main, part] = ["Main.class", "Part.class"].map(|name| fs::read(classes.join(name)));
        Ok(Self { root, main: main?, part: part? })
    }

    fn path(&self, name: &str) -> PathBuf {
        let path = self.root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn part(&self, mark: char) -> Vec<u8> {
        let mut part = self.part.clone();
        let at = part.windows(3).position(|text| text == b"<?>").unwrap();
        part[at + 1] = mark as u8;
        part
    }

    fn jar(&self, name: &str, entries: &[(&str, &[u8])]) -> Result<PathBuf, Failed> {
        let mut jar = ZipWriter::new(File::create(self.path(name))?);
        for (entry, bytes) in entries {
            jar.start_file(entry, SimpleFileOptions::default().compression_level(Some(1)))?;
            jar.write_all(bytes)?;
        }
        jar.finish()?;
        Ok(self.path(name))
    }

    fn main_jar(&self, name: &str, manifest: &str) -> Result<PathBuf, Failed> {
        self.jar(name, &[(MANIFEST, manifest.as_bytes()), ("Main.class", &self.main)])
    }

    /// `parts` has a version and a mark for each `Part`. The empty version is the plain entry.
    fn part_jar(&self, name: &str, manifest: &str, parts: &[(&str, char)]) -> Result<(), Failed> {
        let entry = |&(version, mark): &(&str, char)| match version {
            "" => ("Part.class".into(), self.part(mark)),
            _ => (format!("META-INF/versions/{version}/Part.class"), self.part(mark)),
        };
        let parts: Vec<_> = parts.iter().map(entry).collect();
        let mut entries = vec![("meta-inf/Manifest.mf", manifest.as_bytes())];
        entries.extend(parts.iter().map(|(entry, bytes)| (entry.as_str(), bytes.as_slice())));
        self.jar(name, &entries).map(drop)
    }

    fn lay_out(&self) -> Result<(), Failed> {
        for (name, mark) in [
            ("app/a.jar", 'a'),
            ("lib/b.jar", 'b'),
            ("app/b.jar", 'l'),
            ("app/c é+.jar", 'c'),
            ("wild/.hidden.JAR", 'w'),
            ("wild/!.zip", 'x'),
            ("wild/!/deeper.jar", 'x'),
        ] {
            self.part_jar(name, "", &[("", mark)])?;
        }
        self.main_jar("lib/onward.jar", "class-path: ../app/main.jar onward.jar b.j\r ar\r")?;
        symlink("../lib/onward.jar", self.path("app/link.jar"))?;
        fs::write(self.path("app/text.jar"), "no archive")?;
        fs::write(self.path("classes/Part.class"), self.part('f'))?;
        fs::write(self.path("unpacked/META-INF/versions/9/Part.class"), self.part('x'))?;
        let headers = "Multi-Release: true\nClass-Path: ../lib/b.jar\n";
        fs::write(self.path("unpacked/META-INF/MANIFEST.MF"), headers)?;
        Ok(())
    }

    fn lay_out_versions(&self) -> Result<(), Failed> {
        let parts = [("11", '2'), ("", '0'), ("9", '1'), ("99", 'x'), ("012", 'x'), ("+13", 'x')];
        self.part_jar("multi.jar", "multi-release: TRUE\r\n", &parts)?;
        self.part_jar("single.jar", "Multi-Release: false\n", &parts)?;
        self.part_jar("sectioned.jar", "A: 1\n\nName: B\nMulti-Release: true\n", &parts)?;
        self.part_jar("eight.jar", "Multi-Release: true\n", &[("", '0'), ("8", '8'), ("7", 'x')])
    }
}

fn mark_in(output: &str) -> Option<char> {
    output.strip_prefix('<')?.chars().next()
}

fn mark_of(importer: &Importer) -> Result<Option<char>, Failed> {
    let import = importer.import()?;
    let mut output = Vec::new();
    if import.unresolved.is_empty() {
        import.module.interpret(&[], &mut output)?;
    }
    Ok(mark_in(&String::from_utf8(output)?))
}

fn agrees_with_java(jdk: &Jdk) -> Result<(), Failed> {
    let files = Files::new(jdk)?;
    let root = files.root.path();
    let on_java = |list: &Path| jdk.run(list, "Main").map(|ran| mark_in(&ran.output));
    files.lay_out()?;
    for &(urls, expected) in HEADERS {
        let urls = urls.replace("ROOT", &root.to_string_lossy());
        let jar = files.main_jar("app/main.jar", &format!("Class-Path: {urls}\n"))?;
        assert_eq!(mark_of(&Importer::new(&jar))?, expected, "{urls}");
        // Whether `java` can open a file with such a name depends on the locale.
        if !urls.contains("%C3") {
            assert_eq!(on_java(&jar)?, expected, "java: {urls}");
        }
    }
    files.main_jar("app/main.jar", "")?;
    files.lay_out_versions()?;
    for &(list, expected) in LISTS {
        let entries = list.split(':').map(|entry| root.join(entry));
        let importer = Importer::for_class("Main").class_path(entries.clone());
        assert_eq!(mark_of(&importer)?, expected, "{list}");
        assert_eq!(on_java(std::env::join_paths(entries)?.as_ref())?, expected, "java: {list}");
    }
    assert_eq!(mark_of(&Importer::new(files.path("app/link.jar")))?, Some('b'));
    Ok(())
}

fn later_versions_are_left(jdk: &Jdk) -> Result<(), Failed> {
    let files = Files::new(jdk)?;
    let [newest, later] = [NEWEST_RELEASE, NEWEST_RELEASE + 1]
        .map(|release| format!("META-INF/versions/{release}/Part.class"));
    let entries: &[(&str, &[u8])] = &[
        (MANIFEST, b"Multi-Release: true"),
        ("module-info.class", b"never read"),
        ("META-INF/versions/9/module-info.class", b"never read"),
        ("META-INF/versions/9/Main.class", &files.main),
        (&newest, &files.part('5')),
        ("META-INF/versions/17/Part.class", &files.part('1')),
        (&later, b"never read"),
    ];
    assert_eq!(mark_of(&Importer::new(files.jar("app.jar", entries)?))?, Some('5'));
    Ok(())
}

fn the_input_is_first(jdk: &Jdk) -> Result<(), Failed> {
    let files = Files::new(jdk)?;
    files.lay_out()?;
    let with_list = |input| mark_of(&Importer::new(input).class_path([files.path("lib/*")]));
    assert_eq!(with_list(files.main_jar("app/main.jar", "Class-Path: a.jar")?)?, Some('a'));
    assert_eq!(with_list(files.main_jar("app/main.jar", "")?)?, Some('b'));
    fs::write(files.path("classes/Main.class"), &files.main)?;
    assert_eq!(with_list(files.path("classes/Main.class"))?, Some('f'));

    // More jars than stay open, in a chain, of which each also leads back through a link.
    symlink(".", files.path("chain/again"))?;
    for link in 0..200 {
        let manifest = format!("Class-Path: again/{link}.jar again/0.jar {}.jar", link + 1);
        files.main_jar(&format!("chain/{link}.jar"), &manifest)?;
    }
    files.part_jar("chain/200.jar", "", &[("", 'z')])?;
    assert_eq!(with_list(files.path("chain/0.jar"))?, Some('z'));
    Ok(())
}

fn limits_hold(jdk: &Jdk) -> Result<(), Failed> {
    let files = Files::new(jdk)?;
    let limit_of = |manifest: &str| -> Result<String, Failed> {
        match Importer::new(files.main_jar("app.jar", manifest)?).import() {
            Err(Error::TooLarge { limit, .. }) => Ok(limit),
            other => Err(format!("{other:?}").into()),
        }
    };
    let huge = vec![0; (16 << 20) + 1];
    files.jar("class.jar", &[("Part.class", &huge)])?;
    files.jar("manifest.jar", &[(MANIFEST, &huge)])?;
    assert!(limit_of("Class-Path: class.jar")?.contains("16 MiB"));
    assert!(limit_of("Class-Path: manifest.jar")?.contains("16 MiB"));
    assert!(limit_of(&format!("Class-Path:{}", " a".repeat(65_537)))?.contains("65536"));
    Ok(())
}
