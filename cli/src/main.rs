//! The `lanescope` command.

mod arguments;
mod audit;
mod check;
mod check_log;
mod cover;
mod deny;
mod exec;
mod export;
mod input;
mod link;
mod liveness;
mod llc;
mod own_llc;
mod reduce;
mod run;
mod serve;
mod tables;
mod test;
mod verify;

use std::process::ExitCode;

use arguments::{Command, Invocation};

/// The engine makes many small, short-lived lists, which the system's allocator is slow with.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Why a command did not succeed. It has been reported by then.
#[derive(Clone, Copy)]
enum Failure {
    /// The input was read, and something is wrong with what it does.
    Finding = 1,
    /// The input or the flags cannot be used.
    Unusable = 2,
}

type Outcome<T = ()> = Result<T, Failure>;

fn main() -> ExitCode {
    match Invocation::from_environment().and_then(execute) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => ExitCode::from(failure as u8),
    }
}

fn execute(Invocation { command, flags }: Invocation) -> Outcome {
    match command {
        Command::Run(arguments) => run::execute(&arguments, &flags),
        Command::Liveness(arguments) => liveness::execute(&arguments, &flags),
        Command::Verify(arguments) => verify::execute(&arguments, &flags),
        Command::Check(arguments) => check::execute(&arguments, &flags),
        Command::Audit(arguments) => audit::execute(&arguments, &flags),
        Command::Serve(arguments) => serve::execute(&arguments, &flags),
        Command::Exec(arguments) => exec::execute(&arguments, &flags),
        Command::Cover(arguments) => cover::execute(&arguments, &flags),
        Command::Test(arguments) => test::execute(&arguments, &flags),
        Command::Reduce(arguments) => reduce::execute(&arguments, &flags),
        Command::Export(arguments) => export::execute(&arguments, &flags),
        Command::Link(arguments) => link::execute(&arguments, &flags),
    }
}
