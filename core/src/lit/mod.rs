//! Lit tests: RUN lines, CHECK lines as FileCheck evaluates them, and CHECK lines written afresh.

mod directives;
mod generate;
mod matching;
mod options;
mod pattern;
mod run_line;
mod search;

pub use directives::near_misses;
pub use generate::with_checks;
pub use matching::evaluate;
pub use run_line::Run;
