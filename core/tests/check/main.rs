//! The checker's verdicts on pairs of small functions.

mod addresses;
mod breaches;
mod conditions;
mod control;
mod faults;
mod frames;
mod induction;
mod memory;
mod models;
mod registers;
mod reports;
mod selects;
mod steps;
mod tables_alone;
mod threads;
mod unmodelled;
mod witnesses;
mod zeroing;

use lanescope_core::{Document, Keep};
use lanescope_protocol::Settings;
use lanescope_protocol::check::{CheckOptions, Comparison, Verdict};

const AMDGPU: &str = "amdgcn-- gfx900";
const X86: &str = "x86_64--";
const AARCH64: &str = "aarch64--";

/// A function, which tests edit into the function after some pass.
struct Before {
    /// A triple, and perhaps a CPU and features. Empty for a guess.
    target: &'static str,
    text: String,
    options: CheckOptions,
}

/// The body's first line is line 5 of the text.
fn before(target: &'static str, body: &str) -> Before {
    let slots = "[{ id: 0, type: spill-slot, size: 8 }, { id: 1, type: spill-slot, size: 8 }]";
    let header = format!("name: f\ntracksRegLiveness: true\nstack: {slots}\nbody: |\n");
    let lines = body.trim().lines().map(|line| format!("  {}\n", line.trim()));
    Before { target, text: header + &lines.collect::<String>(), options: CheckOptions::default() }
}

/// `code` defines `%9` from the live-ins. Each rewrite replaces it.
#[track_caller]
fn rewrites(target: &'static str, live_ins: &str, code: &str, rewrites: &[(Verdict, &str)]) {
    let body = format!("bb.0:; liveins: {live_ins}; {code}; INLINEASM &\"\", 1, implicit %9");
    let function = before(target, &body.replace("; ", "\n"));
    for &(verdict, rewrite) in rewrites {
        function.expect(verdict, &[(code, rewrite)]);
    }
}

fn settings_for(target: &str) -> Settings {
    let mut words = target.split_whitespace().map(String::from);
    let (triple, cpu) = (words.next(), words.next());
    let (abi, attributes): (Vec<_>, _) = words.partition(|it| it.starts_with("abi="));
    let abi = abi.first().map(|it| it.replace("abi=", ""));
    Settings { triple, cpu, attributes, abi, ..Settings::default() }
}

impl Before {
    fn with_lowered_frame(self) -> Self {
        Self {
            text: format!("frameInfo: {{ isCalleeSavedInfoValid: true }}\n{}", self.text),
            ..self
        }
    }

    fn settings(&self) -> Settings {
        settings_for(self.target)
    }

    /// In a replacement, `; ` starts a new line.
    fn edited(&self, edits: &[(&str, &str)]) -> String {
        edits.iter().fold(self.text.clone(), |text, (old, new)| {
            let [old, new] = [old, new].map(|part| part.replace("; ", "\n  "));
            assert!(text.contains(&old), "no `{old}` in\n{text}");
            text.replacen(&old, &new, 1)
        })
    }

    fn compare(&self, edits: &[(&str, &str)]) -> Comparison {
        let [before, after] = [&self.text, &self.edited(edits)]
            .map(|text| Document::open(text, &self.settings(), Keep::LastStage).unwrap());
        before.last_stage().check(after.last_stage(), self.options).remove(0)
    }

    #[track_caller]
    fn expect(&self, verdict: Verdict, edits: &[(&str, &str)]) -> &Self {
        let comparison = self.compare(edits);
        assert_eq!(comparison.verdict, verdict, "{}\n{}", comparison.message, self.edited(edits));
        self
    }
}
