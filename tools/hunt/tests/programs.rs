//! The hunt's programs are valid MIR.

use std::io::Write;
use std::process::Command;

use fastrand::Rng;
use lanescope_hunt::grounds;
use lanescope_hunt::program::program;
use lanescope_hunt::vocabulary::Vocabulary;

const LLC: &str = "llc-22";

#[test]
fn llc_accepts_programs_of_each_targets_staples() {
    if Command::new(LLC).arg("--version").output().is_err() {
        // The test harness would hide what `eprintln!` says.
        return writeln!(std::io::stderr(), "skipped: it needs {LLC}").unwrap();
    }
    for ground in &grounds::ALL {
        let (random, flags) = (&mut Rng::with_seed(1), ground.flags[0]);
        let vocabulary = Vocabulary::new(ground, flags, Vec::new(), random).unwrap();
        let mut file = tempfile::Builder::new().suffix(".mir").tempfile().unwrap();
        for number in 0..100 {
            write!(file, "{}", program(&format!("f{number}"), ground, &vocabulary, random))
                .unwrap();
        }
        let mut llc = Command::new(LLC);
        llc.args(flags.split(' ')).args(["-run-pass=none", "-o=-"]).arg(file.path());
        let output = llc.env("LLVM_DISABLE_SYMBOLIZATION", "1").output().unwrap();
        assert!(output.status.success(), "{flags}: {}", String::from_utf8_lossy(&output.stderr));
    }
}
