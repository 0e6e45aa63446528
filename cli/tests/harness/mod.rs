//! What the tests that need llc 22 share.

use std::path::Path;
use std::process::Command;

use libtest_mimic::{Arguments, Trial};
use tempfile::TempDir;

macro_rules! named {
    ($($test:ident),* $(,)?) => { &[$((stringify!($test), $test as fn())),*] };
}
pub(crate) use named;

pub fn run(tests: &[(&str, fn())]) {
    let is_skipped = !cfg!(unix) || Command::new("llc-22").arg("--version").output().is_err();
    if is_skipped {
        println!("These tests are skipped: llc-22 is not on the PATH.");
    }
    let trials = tests.iter().map(|&(name, test)| {
        let run = move || {
            test();
            Ok(())
        };
        Trial::test(name, run).with_ignored_flag(is_skipped)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

pub const SUM: &str = "\
target triple = \"aarch64\"
define i32 @sum(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  ret i32 %sum
}
";

/// It runs in `tests/files`.
pub fn command(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lanescope"));
    command.args(words.split(' '));
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files"));
    command
}

/// The exit status, standard output and standard error.
pub fn lanescope(words: &str) -> (i32, String, String) {
    let output = command(words).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

pub fn folder(files: &[(&str, &str)]) -> (TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let path = folder.path().display().to_string();
    (folder, path)
}
