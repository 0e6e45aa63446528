//! Runs of small functions, for what a test of one instruction cannot reach.

mod aarch64;
mod arm;
mod generic;
mod hexagon;
mod powerpc;
mod riscv;

use lanescope_core::{Document, Keep};
use lanescope_protocol::Settings;
use lanescope_protocol::exec::ExecOptions;

/// The one value that the function returns, with nothing else to observe. Its arguments are in the
/// first integer registers.
fn result(triple: &str, text: &str, arguments: &[u64]) -> u64 {
    let settings = Settings { triple: Some(triple.into()), ..Settings::default() };
    let document = Document::open(&format!("---{text}"), &settings, Keep::LastStage).unwrap();
    let (bank, first) = match triple {
        "riscv64" => ('x', 10),
        "powerpc64le" => ('x', 3),
        _ if triple.starts_with("aarch64") => ('x', 0),
        _ => ('r', 0),
    };
    let set = (first..).zip(arguments).map(|(nth, it)| (format!("${bank}{nth}"), it.to_string()));
    let options = ExecOptions { set: set.collect(), ..ExecOptions::default() };
    let outcome = document.last_stage().exec(0, &options).unwrap();
    assert_eq!(outcome.events, []);
    let [value] = Vec::from_iter(outcome.returned.values())[..] else { panic!("{outcome:?}") };
    u64::from_str_radix(value.trim_start_matches("0x"), 16).unwrap()
}

#[test]
fn what_the_calls_of_a_run_see_has_a_limit() {
    let text = "
name: f
stack: [{ id: 0, size: 4096 }]
body: |
  bb.0:
    %0:gr32 = MOV32ri 5000
  bb.1:
    %1:gr32 = PHI %0, %bb.0, %2, %bb.1
    $rdi = LEA64r %stack.0, 1, $noreg, 0, $noreg
    CALL64pcrel32 @g, csr_64, implicit $rdi
    %2:gr32 = SUB32ri %1, 1, implicit-def $eflags
    JCC_1 %bb.1, 5, implicit $eflags
  bb.2:
    RET 0
";
    let settings = Settings { triple: Some("x86_64".into()), ..Settings::default() };
    let ends = ["4096", "8"].map(|size| {
        let document = Document::open(&text.replace("4096", size), &settings, Keep::LastStage);
        document.unwrap().last_stage().exec(0, &ExecOptions::default()).is_ok()
    });
    assert_eq!(ends, [false, true]);
}
