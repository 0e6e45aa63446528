//! `--tables`. `files/avr-19.tables` is from Debian's LLVM 19, made as `docs/targets.md` says.

use std::process::Command;

const LLVM_19: &[u8] = include_bytes!("files/avr-19.tables");
const LOONGARCH: &[u8] = include_bytes!("../../core/data/loongarch.bin");

const PAIR: &str = "\
%0:dregs = COPY $r25r24
%1:gpr8 = COPY %0.sub_lo
$r24 = COPY %1
RET implicit $r24
";

/// The exit status, and all that is printed. `words` name `texts` as `0`, `1` and so on.
fn lanescope(words: &str, tables: &[u8], texts: &[&str]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("own.tables", tables);
    (0..).zip(texts).for_each(|(number, text)| write(&number.to_string(), text.as_bytes()));
    let mut command = Command::new(env!("CARGO_BIN_EXE_lanescope"));
    command.current_dir(folder.path()).args(words.split(' ')).args(["--tables", "own.tables"]);
    let output = command.output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn renamed(file: &[u8], target: &str) -> Vec<u8> {
    let mut words: Vec<&[u8]> = file.splitn(5, |&byte| byte == b' ').collect();
    words[3] = target.as_bytes();
    words.join(&b' ')
}

#[test]
fn another_llvms_tables_serve_under_any_name() {
    for tables in [LLVM_19.to_vec(), renamed(LLVM_19, "zork")] {
        let (status, text) = lanescope("run -run-pass=register-coalescer 0", &tables, &[PAIR]);
        assert!(status == 0 && text.contains("$r24 = COPY %0.sub_lo"), "{text}");
        let (status, text) = lanescope("check 0 1", &tables, &[PAIR, &PAIR.replace("_lo", "_hi")]);
        assert!(status == 1 && text.contains("wrong"), "{text}");
        let (_, text) = lanescope("run 0", &tables, &[&PAIR.replace("RET", "RETURN")]);
        assert!(text.contains("LLVM 19.") && text.contains("no opcode `RETURN`"), "{text}");
    }
    let (status, text) =
        lanescope("run -mtriple=zork-none-elf 0", &renamed(LLVM_19, "zork"), &[PAIR]);
    assert_eq!(status, 0, "{text}");
    let (status, text) = lanescope("run -mtriple=x86_64 0", LLVM_19, &[PAIR]);
    assert!(status == 2 && text.contains("not for `x86_64`"), "{text}");
}

#[test]
fn only_a_known_targets_opcodes_have_meanings() {
    let sum = "$r4 = ADDI_D $r0, 40\n$r4 = ADDI_D $r4, 2\nPseudoRET implicit $r4\n";
    let (status, text) = lanescope("exec 0", LOONGARCH, &[sum]);
    assert!(status == 0 && text.contains("2a"), "{text}");
    let (status, text) = lanescope("exec 0", &renamed(LOONGARCH, "zork"), &[sum]);
    assert!(status == 2 && text.contains("ADDI_D"), "{text}");
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let newer = [b"Lanescope tables 2", &LLVM_19[18..]].concat();
    for (file, cause) in [
        (PAIR.as_bytes(), "not a file of Lanescope's target tables"),
        (&LLVM_19[..5000], "the checksum fails"),
        (&LLVM_19[..25], "the first line is malformed"),
        (&newer, "have format 2"),
        (b"Lanescope tables 1 avr 19 00000000\n", "cut short"),
    ] {
        let (status, text) = lanescope("run 0", file, &[PAIR]);
        assert!(status == 2 && text.contains("own.tables") && text.contains(cause), "{text}");
    }
}

#[test]
fn a_feature_with_no_effect_here_gets_a_note() {
    let run = |feature| {
        let words = format!("run -mtriple=mipsel -mattr={feature} 0");
        lanescope(&words, include_bytes!("../../core/data/mips.bin"), &["$v0 = COPY $a0"]).1
    };
    assert!(run("+sym32").contains("here it does not"), "{}", run("+sym32"));
    assert!(!run("+nooddspreg").contains("here it does not"));
}
