//! Whatever is done to a text, a link or a table file, the result is an answer or an error: never a
//! panic, a hang or a blow-up of memory. See `docs/fuzzing.md`.

mod campaign;
mod corpus;
mod links;
mod matcher;
mod mutate;
mod readers;
mod tables;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use lanescope_protocol::{Span, State};

use corpus::Corpus;

#[derive(Parser)]
#[command(about, args_override_self = true)]
struct Arguments {
    target: Target,
    /// More `.mir` and `.txt` files to start from, such as LLVM's tests
    folders: Vec<PathBuf>,
    /// How long to run, in CPU time
    #[arg(long, default_value = "20")]
    minutes: f64,
    /// The first seed
    #[arg(long, default_value = "0")]
    seed: u64,
    #[arg(long, hide = true)]
    child: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    Readers,
    Matcher,
    Links,
    Tables,
}

impl Target {
    fn case(self, corpus: &Corpus, seed: u64) -> State {
        let random = &mut fastrand::Rng::with_seed(seed);
        match self {
            Self::Readers => readers::make(corpus, random),
            Self::Matcher => matcher::make(corpus, random),
            Self::Links => links::make(corpus, random),
            Self::Tables => tables::make(corpus, random),
        }
    }

    /// Returns whether the case was accepted, and so reached the code behind the first checks.
    fn run(self, case: &State) -> bool {
        match self {
            Self::Readers => readers::run(case),
            Self::Matcher => matcher::run(case),
            Self::Links => links::run(case),
            Self::Tables => tables::run(case),
        }
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if arguments.child {
        campaign::work(&arguments);
    } else if campaign::supervise(&arguments) > 0 {
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn assert_within(text: &str, span: Option<Span>, what: &str) {
    let is_within = |span: Span| text.get(span.start as usize..span.end as usize).is_some();
    assert!(span.is_none_or(is_within), "{span:?} is not in the text: {what}");
}

#[test]
fn a_short_run_finds_nothing() {
    const CASES: u64 = 200;
    let corpus = Corpus::load(&[]);
    for target in [Target::Readers, Target::Matcher, Target::Links, Target::Tables] {
        let accepted = (0..CASES).filter(|&seed| {
            let case = target.case(&corpus, seed);
            std::panic::catch_unwind(|| target.run(&case))
                .unwrap_or_else(|_| panic!("seed {seed}, {:?}:\n{}", case.settings, case.input))
        });
        // Links set the floor: their checksum and their JSON leave about a tenth to open.
        assert!(accepted.count() as u64 > CASES / 20, "the mutations are too harsh");
    }
}
