//! Only `targets/` and `isa/` know the targets apart.

use regex_lite::Regex;

use crate::targets::{Arch, Opcode, Target, Triple};

/// Each line of the engine's code outside those two, with its place. Tests may name targets.
fn other_lines() -> Vec<(String, String)> {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/src");
    let mut lines = Vec::new();
    for path in glob::glob(&format!("{root}/**/*.rs")).unwrap().map(Result::unwrap) {
        let path_in_core = path.strip_prefix(root).unwrap();
        let is_test = |part: &std::ffi::OsStr| part == "tests" || part == "tests.rs";
        if ["isa", "targets", "properties"].iter().any(|it| path_in_core.starts_with(it))
            || path_in_core.iter().any(is_test)
        {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.lines().take_while(|line| *line != "mod tests {").zip(1..);
        for (line, number) in code.filter(|(line, _)| !line.trim_start().starts_with("//")) {
            lines.push((format!("{}:{number}", path_in_core.display()), line.into()));
        }
    }
    lines
}

/// The `Arch` variants in a line, and its strings that are a triple or one target's opcode.
fn target_names(line: &str) -> Vec<String> {
    thread_local!(static STRING: Regex = Regex::new(r#""([\w-]+)""#).unwrap());
    let is_opcode = |word: &str| {
        let mut targets = Arch::ALL.into_iter().filter_map(Target::get);
        targets.any(|target| {
            target
                .opcode_named(word)
                .is_some_and(|it| it != Opcode::INPUT && !target.is_shared_opcode(it))
        })
    };
    // Most words of up to three capitals are an opcode somewhere.
    let is_name =
        |word: &String| Triple::parse(word).is_some() || (word.len() > 3 && is_opcode(word));
    let strings =
        STRING.with(|it| Vec::from_iter(it.captures_iter(line).map(|found| found[1].to_owned())));
    let variants = Arch::ALL.map(|arch| format!("Arch::{arch:?}"));
    variants
        .into_iter()
        .filter(|it| line.contains(it))
        .chain(strings.into_iter().filter(is_name))
        .collect()
}

#[test]
fn no_other_module_names_a_target_or_its_opcodes() {
    let lines = other_lines();
    assert!(lines.len() > 1000);
    let named = |(place, line): &(String, String)| {
        Vec::from_iter(target_names(line).into_iter().map(|name| format!("{place}: {name}")))
    };
    assert_eq!(Vec::from_iter(lines.iter().flat_map(named)), [""; 0], "ask a hook of `Isa`");
}

#[test]
fn such_names_are_noticed() {
    let line =
        r#"arch == Arch::X86 && ["MOV32rr", "COPY", "G_ADD", "amdgcn", "move"].contains(name)"#;
    assert_eq!(target_names(line), ["Arch::X86", "MOV32rr", "amdgcn"]);
}
