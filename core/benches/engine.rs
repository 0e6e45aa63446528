//! The engine's speed on generated AMDGPU functions: `cargo bench -p lanescope-core`.

#[path = "../tests/support/haystack.rs"]
mod haystack;

use divan::Bencher;
use lanescope_core::{Document, Keep, Numbering, Reducer, declared_settings};
use lanescope_generator::{DIALECTS, program};
use lanescope_protocol::Settings;
use lanescope_protocol::check::CheckOptions;

/// Instructions in the function in SSA form.
const SIZES: [usize; 3] = [300, 3_000, 30_000];

const OUT_OF_SSA: &str =
    "detect-dead-lanes,processimpdefs,phi-node-elimination,twoaddressinstruction";

fn main() {
    divan::Divan::default().sample_count(5).config_with_args().main();
}

struct Input {
    text: String,
    settings: Settings,
}

impl Input {
    /// A generated function after the passes `earlier`.
    fn new(size: usize, earlier: &str) -> Self {
        let text = program(&DIALECTS[0], 1, size);
        let input = Self { settings: declared_settings(&text), text };
        Self { text: input.run(earlier, Keep::LastStage).last_stage().mir(Numbering::Llc), ..input }
    }

    fn run(&self, passes: &str, keep: Keep) -> Document {
        let passes = passes.split_terminator(',').map(String::from).collect();
        let document =
            Document::open(&self.text, &Settings { passes, ..self.settings.clone() }, keep)
                .unwrap();
        assert_eq!(document.diagnostics(), []);
        document
    }
}

#[divan::bench(args = SIZES)]
fn read(bencher: Bencher, size: usize) {
    let input = Input::new(size, OUT_OF_SSA);
    bencher.bench(|| input.run("", Keep::LastStage));
}

/// Every interval, lane by lane, and pressure.
#[divan::bench(args = SIZES)]
fn liveness(bencher: Bencher, size: usize) {
    let document = Input::new(size, OUT_OF_SSA).run("", Keep::LastStage);
    bencher.bench_local(|| document.last_stage().lanes(0));
}

#[divan::bench(args = SIZES)]
fn read_and_leave_ssa(bencher: Bencher, size: usize) {
    let input = Input::new(size, "");
    bencher.bench(|| input.run(OUT_OF_SSA, Keep::LastStage));
}

#[divan::bench(args = SIZES)]
fn read_and_coalesce(bencher: Bencher, size: usize) {
    let input = Input::new(size, OUT_OF_SSA);
    bencher.bench(|| input.run("register-coalescer", Keep::LastStage));
}

#[divan::bench(args = SIZES)]
fn read_and_allocate(bencher: Bencher, size: usize) {
    let input =
        Input::new(size, &format!("{OUT_OF_SSA},register-coalescer,rename-independent-subregs"));
    bencher.bench(|| input.run("greedy,virtregrewriter", Keep::LastStage));
}

#[divan::bench(args = SIZES)]
fn check_the_coalescer(bencher: Bencher, size: usize) {
    let document = Input::new(size, OUT_OF_SSA).run("register-coalescer", Keep::EveryStage);
    bencher
        .bench_local(|| document.stages()[0].check(document.last_stage(), CheckOptions::default()));
}

/// From 300 instructions, one of which a defect strikes, to the smallest function that shows it.
#[divan::bench]
fn reduce() {
    let (mir, settings) = (haystack::mir(), haystack::settings());
    let mut reducer = Reducer::new(&mir, &settings, CheckOptions::default(), None).unwrap();
    while !reducer.step().is_done {}
    assert!(reducer.progress().instructions <= 15);
}
