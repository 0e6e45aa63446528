//! RUN lines and CHECK lines, against an output.

use fastrand::Rng;
use lanescope_core::{check_output, export_lit_test, run_lines};
use lanescope_protocol::State;

use crate::assert_within;
use crate::corpus::Corpus;
use crate::mutate::mutate;

const PATTERNS: &str = r"{{.*}} {{[0-9]+}} {{^}} {{$}} {{a|b|}} {{(.*)*}} {{[^]a-]}} {{[[:alpha:]]+}}
    {{.{2,5}}} {{\}}} [[A:.*]] [[B:%[0-9]+]] [[C:]] [[A]] [[A]][[A]] [[B]] [[$G:.]] [[$G]] [[#N:]] [[#N+1]]
    [[#%x,N-N]] [[#%d,M:]] [[#]] [[@LINE+1]] [[#@LINE]] {{ }} [[ ]] [ ] ( ) { } * + ? | \ ^ $ # : , -";
const SUFFIXES: [&str; 12] = [
    "",
    "",
    "",
    "-NEXT",
    "-SAME",
    "-EMPTY",
    "-NOT",
    "-DAG",
    "-DAG",
    "-LABEL",
    "-COUNT-2",
    "{LITERAL}",
];
const FLAGS: [&str; 11] = [
    "--match-full-lines",
    "--strict-whitespace",
    "--ignore-case",
    "--enable-var-scope",
    "--allow-deprecated-dag-overlap",
    "--allow-unused-prefixes --check-prefixes=CHECK,C,",
    "--comment-prefixes=bb",
    "--implicit-check-not={{é|KILL}}",
    "--implicit-check-not=[[A]]",
    "-DA=é",
    "-D#N=7",
];

pub fn make(corpus: &Corpus, random: &mut Rng) -> State {
    let sample = corpus.pick(random);
    let marks: Vec<&str> = PATTERNS.split_whitespace().chain(["é", "\u{a0}", "\r", "\n"]).collect();
    let exported = (random.u8(..20) == 0)
        .then(|| export_lit_test(&sample.text, &sample.settings, Some(&sample.text)).ok());
    let test = exported.flatten().unwrap_or_else(|| checks_of(&sample.text, &marks, random));
    let output = match random.u8(..4) {
        0 => mutate(&sample.text, &test, &marks, random),
        _ => sample.text.clone(),
    };
    let input = mutate(&test, &sample.text, &marks, random);
    State { input, output: Some(output), ..State::default() }
}

/// Some of the output's lines in order, so that matching gets far, with patterns for some words.
fn checks_of(output: &str, marks: &[&str], random: &mut Rng) -> String {
    let flags = random.clone().choose_multiple(FLAGS, random.usize(..3)).join(" ");
    let mut test = format!("# RUN: llc -run-pass=none %s | FileCheck %s {flags}\n");
    let lines = output.lines().filter(|line| !line.trim().is_empty());
    for line in lines.skip(random.usize(..20)).take(random.usize(1..16)) {
        let suffix = random.choice(SUFFIXES).unwrap();
        let words = line.split_inclusive(' ').filter(|_| suffix != "-EMPTY");
        let words = words.map(|word| match random.u8(..40) {
            0 | 1 if suffix != "-LABEL" => random.choice(&marks[..21]).unwrap(),
            2 | 3 => "{{.*}}",
            _ => word,
        });
        test += &format!("; CHECK{suffix}: {}\n", words.collect::<String>());
    }
    test
}

/// Returns whether CHECK lines were evaluated.
pub fn run(State { input, output, .. }: &State) -> bool {
    let output = output.as_deref().unwrap_or_default();
    let lines = run_lines(input);
    let results = lines.iter().filter_map(|line| check_output(input, line, output).ok());
    let checks: Vec<_> = results.flat_map(|result| result.checks).collect();
    for check in &checks {
        assert_within(input, check.span, "a CHECK line");
    }
    !checks.is_empty()
}
