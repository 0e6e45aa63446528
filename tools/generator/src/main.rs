//! Prints a generated program: `cargo run -p lanescope-generator -- DIALECT SEED SIZE`.

use std::process::ExitCode;

use lanescope_generator::{DIALECTS, program};

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [name, seed, size] = &arguments[..]
        && let Some(dialect) = DIALECTS.iter().find(|dialect| dialect.name == name)
        && let (Ok(seed), Ok(size)) = (seed.parse(), size.parse())
    {
        print!("{}", program(dialect, seed, size));
        return ExitCode::SUCCESS;
    }
    let names: Vec<&str> = DIALECTS.iter().map(|dialect| dialect.name).collect();
    eprintln!("usage: lanescope-generator {} SEED SIZE", names.join("|"));
    ExitCode::from(2)
}
