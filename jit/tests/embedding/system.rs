//! `@unbar.system` reaches only what the embedder grants.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use tempfile::TempDir;
use unbar::{CompileOptions, Grants, Vm};

use crate::{compile, result};

const SOURCE: &str = "
    extern func @unbar.system(i32, i64, i64, i8[]): i64
    export func @act(%operation: i32, %number: i64, %bytes: i8[]): i64 {
      %outcome = call @unbar.system(%operation, %number, 0, %bytes)
      ret %outcome
    }";

const OPEN: i32 = 8;
const DESCRIBE: i32 = 9;
const REMOVE: i32 = 13;
const RENAME: i32 = 14;
const TO_READ: i64 = 1;
const TO_CREATE: i64 = 2 | 4;
const DENIED: i64 = -13;

fn with(grants: Grants) -> impl FnMut(i32, i64, &Path) -> i64 {
    let program = compile(SOURCE, &CompileOptions::default());
    let mut vm = Vm::builder(&program).grants(grants).build().unwrap();
    move |operation, number, path| {
        let bytes = vm.context().new_string(path.as_os_str().as_encoded_bytes()).unwrap();
        result(vm.call("act", &[operation.into(), number.into(), bytes.into()]))
    }
}

#[test]
fn no_path_leads_out_of_a_granted_folder() {
    let root = TempDir::new().unwrap();
    let (inside, outside) = (root.path().join("in"), root.path().join("inner"));
    fs::create_dir(&inside).unwrap();
    fs::write(&outside, "kept").unwrap();
    symlink(&outside, inside.join("link")).unwrap();
    symlink(root.path().join("absent"), inside.join("dangling")).unwrap();

    let mut act = with(Grants::default().write(&inside));
    assert!(act(OPEN, TO_CREATE, &inside.join("new")) > 0);
    for path in
        [outside.clone(), inside.join("../inner"), inside.join("link"), inside.join("dangling")]
    {
        assert_eq!(
            [act(OPEN, TO_READ, &path), act(OPEN, TO_CREATE, &path)],
            [DENIED; 2],
            "{path:?}"
        );
    }
    symlink(root.path(), inside.join("folder")).unwrap();
    for path in ["folder/", "folder/."] {
        assert_eq!(act(DESCRIBE, 0, &inside.join(path)), DENIED, "{path}");
    }
    let away = format!("{}\0{}", inside.join("new").display(), outside.display());
    assert_eq!(act(RENAME, 0, away.as_ref()), DENIED);
    assert_eq!(act(REMOVE, 0, &inside.join("link")), 0);
    assert_eq!(fs::read_to_string(outside).unwrap(), "kept");
}

#[test]
fn reading_grants_no_change_and_the_default_grants_nothing() {
    let root = TempDir::new().unwrap();
    let file = root.path().join("file");
    fs::write(&file, "").unwrap();
    let mut act = with(Grants::default().read(root.path()));
    assert!(act(OPEN, TO_READ, &file) > 0);
    assert_eq!([act(OPEN, TO_CREATE, &file), act(REMOVE, 0, &file)], [DENIED; 2]);
    assert_eq!(with(Grants::default())(OPEN, TO_READ, &file), DENIED);
}
