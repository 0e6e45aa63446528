//! The engine's part of `cargo xtask bench`: what each stage costs, and how that grows with the
//! input. Arguments keep only the rows whose shape and stage have all those words.

#[path = "../../tests/support/haystack.rs"]
mod haystack;
mod measure;
mod shapes;

use std::cell::OnceCell;

use lanescope_core::{Document, Keep, Numbering, Reducer, declared_settings};
use lanescope_protocol::Settings;
use lanescope_protocol::check::{CheckOptions, Verdict};
use lanescope_protocol::exec::ExecOptions;

use measure::{Cost, measure, quickest};
use shapes::{SHAPES, Shape};

/// Instructions in the function in SSA form.
const SIZES: [usize; 2] = [3_000, 30_000];
/// The most that the larger size should cost, in times the smaller.
const GROWTH_BOUND: f64 = 15.0;

const PIPELINE: [&str; 12] = [
    "early-tailduplication",
    "si-load-store-opt",
    "dead-mi-elimination",
    "detect-dead-lanes",
    "processimpdefs",
    "phi-node-elimination",
    "twoaddressinstruction",
    "register-coalescer",
    "rename-independent-subregs",
    "greedy",
    "virtregrewriter",
    "machine-cp",
];
const COALESCER: usize = 7;
const ALLOCATOR: usize = 9;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let is_wanted = |row: &str| words.iter().all(|word| row.contains(word));
    for shape in &SHAPES {
        print_scaling(shape, |stage| is_wanted(&format!("{} {stage}", shape.name)));
    }
    if is_wanted("check") {
        print_small_check();
    }
    if is_wanted("reduce") {
        print_reduction();
    }
    if is_wanted("exec") {
        print_execution();
    }
}

#[derive(Clone, Copy)]
enum Stage {
    Read,
    Print,
    /// Every interval, lane by lane, and pressure.
    Liveness,
    /// By its place in [`PIPELINE`]. It runs on the output of those before it.
    Pass(usize),
    Verify,
    /// The checker, on the pass at this place.
    Check(usize),
}

impl Stage {
    fn all() -> impl Iterator<Item = Self> {
        let passes = (0..PIPELINE.len()).map(Self::Pass);
        let others = [Self::Read, Self::Print, Self::Liveness, Self::Verify];
        others.into_iter().chain(passes).chain([Self::Check(0), Self::Check(COALESCER)])
    }

    fn name(self) -> String {
        match self {
            Self::Read => "read".into(),
            Self::Print => "print".into(),
            Self::Liveness => "liveness".into(),
            Self::Pass(place) => PIPELINE[place].into(),
            Self::Verify => "verify".into(),
            Self::Check(place) => format!("check {}", PIPELINE[place]),
        }
    }

    fn cost(self, inputs: &[Input]) -> Cost {
        let passes_before = match self {
            Self::Pass(place) | Self::Check(place) => place,
            _ => 0,
        };
        let read = |input: &Input| input.open_after(passes_before);
        // The text is made once, and not as part of a measured read.
        inputs.iter().map(read).for_each(drop);
        match self {
            Self::Read => measure(inputs, |_| (), |input, ()| read(input)),
            Self::Print => measure(inputs, read, |_, it| it.last_stage().mir(Numbering::Llc)),
            Self::Liveness => measure(inputs, read, |_, it| it.last_stage().lanes(0)),
            Self::Verify => measure(inputs, read, |_, it| it.last_stage().verify(0)),
            Self::Pass(place) => {
                measure(inputs, read, |input, it| input.run(it, place, Keep::LastStage))
            }
            Self::Check(place) => {
                let both_sides = |input: &Input| {
                    let mut document = read(input);
                    input.run(&mut document, place, Keep::EveryStage);
                    document
                };
                measure(inputs, both_sides, |_, document| check(document))
            }
        }
    }
}

fn check(document: &Document) {
    let (before, after) = (&document.stages()[0], document.last_stage());
    let comparison = &before.check(after, CheckOptions::default())[0];
    assert_ne!(comparison.verdict, Verdict::Wrong, "{}", comparison.message);
    // Giving up is quick, so it must not pass for speed.
    if comparison.verdict == Verdict::Unknown {
        eprintln!("unknown: {}", comparison.message);
    }
}

struct Input {
    /// The function after no pass, after the first, and so on.
    texts: [OnceCell<String>; PIPELINE.len()],
    settings: Settings,
}

impl Input {
    fn new(text: String) -> Self {
        let mut input = Self { settings: declared_settings(&text), texts: Default::default() };
        input.texts[0] = text.into();
        input
    }

    /// Text has no place for the assignment of a named register, so the allocator runs each time.
    fn open_after(&self, count: usize) -> Document {
        let printed = if count == ALLOCATOR + 1 { ALLOCATOR } else { count };
        let text = self.texts[printed].get_or_init(|| {
            let mut document = self.open_after(printed - 1);
            self.run(&mut document, printed - 1, Keep::LastStage);
            document.last_stage().mir(Numbering::Llc)
        });
        let passes = &PIPELINE[printed..count];
        let document = Document::open(text, &self.settings_with(passes), Keep::LastStage).unwrap();
        assert_eq!(document.diagnostics(), []);
        document
    }

    fn run(&self, document: &mut Document, place: usize, keep: Keep) {
        document.run_passes(&self.settings_with(&PIPELINE[place..=place]), keep).unwrap();
        assert_eq!(document.diagnostics(), []);
    }

    fn settings_with(&self, passes: &[&str]) -> Settings {
        let passes = passes.iter().map(|&name| name.into()).collect();
        Settings { passes, ..self.settings.clone() }
    }
}

fn print_scaling(shape: &Shape, is_wanted: impl Fn(&str) -> bool) {
    let mut stages = Stage::all().filter(|stage| is_wanted(&stage.name())).peekable();
    if stages.peek().is_none() {
        return;
    }
    let [small, large] = SIZES;
    // One small random program would not have a tenth of the large one's copies, loops or tuples.
    let inputs = SIZES.map(|size| {
        Vec::from_iter((1..=(large / size) as u64).map(|seed| Input::new((shape.mir)(size, seed))))
    });
    println!(
        "\n{:<30}{:>10}{:>10}{:>7}{:>10}{:>10}{:>7}",
        shape.name,
        format!("ms, {small}"),
        large,
        "ratio",
        format!("MB, {small}"),
        large,
        "ratio"
    );
    for stage in stages {
        let [small, large] = quickest(inputs.each_ref().map(|inputs| || stage.cost(inputs)));
        let pairs = [[small.milliseconds, large.milliseconds], [small.megabytes, large.megabytes]];
        let columns = pairs.map(|[a, b]| format!("{a:>10.2}{b:>10.2}{:>7.1}", b / a)).concat();
        let is_over = pairs.iter().any(|[a, b]| b / a > GROWTH_BOUND);
        let flag = if is_over { format!("  over {GROWTH_BOUND}") } else { String::new() };
        println!("  {:<28}{columns}{flag}", stage.name());
    }
}

fn print_small_check() {
    let inputs = [Input::new(shapes::many_blocks(300, 1))];
    let [cost] = quickest([|| Stage::Check(COALESCER).cost(&inputs)]);
    println!("\ncheck the coalescer on 300 instructions: {:.2} ms", cost.milliseconds);
}

/// From 300 instructions, one of which a defect strikes, to the smallest function that shows it.
fn print_reduction() {
    let (mir, settings) = (haystack::mir(), haystack::settings());
    let reduce = || {
        let mut reducer = Reducer::new(&mir, &settings, CheckOptions::default(), None).unwrap();
        while !reducer.step().is_done {}
        reducer
    };
    let (reducer, [cost]) = (reduce(), quickest([|| measure(&[()], |()| (), |(), ()| reduce())]));
    let progress = reducer.progress();
    println!(
        "\nreduce {} instructions to {}: {:.2} ms",
        progress.original_instructions, progress.instructions, cost.milliseconds
    );
}

/// A scalar loop of an addition, a subtraction that sets the flags, and a branch. Its PHIs do not count.
fn print_execution() {
    const ROUNDS: u64 = 1_000_000;
    let document =
        Input::new(include_str!("../../../examples/06-sum-in-a-loop.mir").into()).open_after(0);
    let options =
        ExecOptions { set: vec![("$edi".into(), ROUNDS.to_string())], ..Default::default() };
    let run = || document.last_stage().exec(0, &options).unwrap();
    let (outcome, [cost]) = (run(), quickest([|| measure(&[()], |()| (), |(), ()| run())]));
    assert_eq!(outcome.returned["$eax"], format!("{:#x}", (ROUNDS * (ROUNDS + 1) / 2) as u32));
    println!(
        "\nexec {} instructions: {:.2} ms, {:.2} million a second",
        outcome.steps,
        cost.milliseconds,
        outcome.steps as f64 / cost.milliseconds / 1e3
    );
}
