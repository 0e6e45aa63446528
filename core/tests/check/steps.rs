//! Steps that are too long for a string: logs of llc, and pairs of files. The first line of each in
//! `steps/` is such as `# Unknown for amdgcn-- gfx900`, and gives the worst verdict.

use lanescope_core::{Document, Keep, Log};
use lanescope_protocol::Settings;
use lanescope_protocol::check::Verdict;

fn for_each(suffix: &str, worst: impl Fn(&str, &str, &Settings) -> Verdict) {
    let pattern = format!("{}/tests/check/steps/*{suffix}", env!("CARGO_MANIFEST_DIR"));
    let paths = Vec::from_iter(glob::glob(&pattern).unwrap().map(Result::unwrap));
    assert!(!paths.is_empty());
    for path in paths {
        let (path, text) = (path.to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        let (expected, target) = text.lines().next().unwrap()[2..].split_once(" for ").unwrap();
        let verdict = worst(path, &text, &crate::settings_for(target));
        assert_eq!(format!("{verdict:?}"), expected, "{path}");
    }
}

#[test]
fn logs_of_llc_get_their_verdicts() {
    for_each(".log", |_, text, settings| {
        let log = Log::open(text).unwrap().unwrap();
        let steps =
            (0..).map_while(|step| log.check(0, step, settings, Default::default()).unwrap());
        steps.map(|it| it.verdict).max().unwrap()
    });
}

#[test]
fn pairs_of_files_get_their_verdicts() {
    for_each(".before.mir", |path, text, settings| {
        let after = std::fs::read_to_string(path.replace(".before.", ".after.")).unwrap();
        let [before, after] =
            [text, &after].map(|it| Document::open(it, settings, Keep::LastStage).unwrap());
        before.last_stage().check(after.last_stage(), Default::default())[0].verdict
    });
}

#[test]
fn an_output_has_the_abi_of_its_inputs_run_line() {
    let run_line = "# RUN: llc -mtriple=riscv64 -mattr=+d -target-abi lp64 -run-pass=none %s\n";
    let text = run_line.to_owned() + include_str!("steps/soft-float-abi.before.mir");
    let before = Document::open(&text, &Settings::default(), Keep::LastStage).unwrap();
    let output = include_str!("steps/soft-float-abi.after.mir");
    let settings = before.settings_for_output(output, &Settings::default());
    assert_eq!(settings.abi.as_deref(), Some("lp64"));
    let after = Document::open(output, &settings, Keep::LastStage).unwrap();
    let verdict = before.last_stage().check(after.last_stage(), Default::default())[0].verdict;
    assert_eq!(verdict, Verdict::Proved);
}
