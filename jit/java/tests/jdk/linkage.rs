//! Classes that `javac` would not write together link as they do on `java`.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::Failed;
use tempfile::TempDir;
use unbar::{Capture, CompileOptions, Vm};
use unbar_java::Importer;
use walkdir::WalkDir;

use crate::programs::compare;
use crate::tools::{self, Jdk, Mode, NEWEST_RELEASE, OLDEST_RELEASE};
use crate::{CRATE, Suite};

pub fn add(suite: &mut Suite) {
    suite.add("linkage::classes_out_of_step".into(), NEWEST_RELEASE, out_of_step);
    suite.add("linkage::unusual_classes".into(), NEWEST_RELEASE, unusual);
    suite.add("linkage::unused_classes_take_no_memory".into(), OLDEST_RELEASE, unused_tables);
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
    paths.filter(|path| path.is_file()).collect()
}

fn compile(jdk: &Jdk, part: &str) -> Result<PathBuf, Failed> {
    let sources = files_in(&Path::new(CRATE).join("tests/linkage").join(part));
    jdk.compile(&format!("linkage-{part}"), NEWEST_RELEASE, &sources)
}

fn check(jdk: &Jdk, classes: &Path, main: &str) -> Result<(), Failed> {
    let importer = Importer::new(classes).main_class(main);
    let java = jdk.run(classes, main)?;
    assert_eq!(java.status, 0);
    if let Some(library) = jdk.library() {
        let module = importer.clone().library(library).import()?.module;
        compare(&java, &tools::run_unbar(module, Mode::Tiered)?)?;
    }
    compare(&java, &tools::run_unbar(importer.import()?.module, Mode::Stress)?)
}

fn out_of_step(jdk: &Jdk) -> Result<(), Failed> {
    let (classes, newer) = (compile(jdk, "before")?, compile(jdk, "after")?);
    for file in files_in(&newer) {
        fs::copy(&file, classes.join(file.strip_prefix(&newer)?))?;
    }
    for gone in ["Gone.class", "GoneInterface.class"] {
        fs::remove_file(classes.join(gone))?;
    }
    check(jdk, &classes, "Linkage")
}

fn unusual(jdk: &Jdk) -> Result<(), Failed> {
    let written = TempDir::new()?;
    let mut writer = tools::java(&compile(jdk, "Unusual.java")?);
    tools::succeed(writer.arg("Unusual").arg(written.path()))?;
    check(jdk, written.path(), "Written")
}

/// Together their tables would fill the heap several times.
fn unused_tables(jdk: &Jdk) -> Result<(), Failed> {
    let folder = TempDir::new()?;
    let source = folder.path().join("Tables.java");
    let each = |text: fn(u32) -> String| (0..100).map(text).collect::<String>();
    let classes = each(|n| format!("class T{n} {{ static int[] cells = new int[40000]; }}\n"));
    let uses = each(|n| format!("if (args.length > 0) T{n}.cells[0] = 1;\n"));
    let main = format!("void main(String[] args) {{ {uses} System.out.print(T99.cells.length); }}");
    fs::write(&source, format!("public class Tables {{ public static {main} }}\n{classes}"))?;
    let import = Importer::new(jdk.compile("tables", OLDEST_RELEASE, &[source])?).import()?;
    let (program, output) =
        (import.module.compile(&CompileOptions::default())?, Capture::default());
    Vm::builder(&program).heap(4 << 20).output(output.clone()).build()?.run_main(&[])?;
    assert_eq!(output.bytes(), b"40000");
    Ok(())
}
