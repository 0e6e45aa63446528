//! The command line. llc's flags are taken out first, because clap cannot spell `-mtriple`.

use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use lanescope_core::LlcFlags;
use lanescope_protocol::Diagnostic;

use crate::{
    Outcome, audit, check, cover, exec, export, input, link, liveness, reduce, run, serve, tables,
    test, verify,
};

const LLC_FLAGS: &str = "\
llc's flags, with one or two dashes and with `=` or a space:
  -mtriple TRIPLE, -march NAME, -mcpu NAME, -mattr +A,-B
                           the target; by default the input's module or RUN line names it
  -run-pass A,B, -passes A,B
                           the passes; `none` runs none
  -start-before, -start-after, -stop-before, -stop-after PASS
                           a stretch of the passes, in llc's order
  --variant NAME           changes a decision inside a pass; may be repeated
  -target-abi NAME, -enable-subreg-liveness, -simplify-mir, -stress-regalloc N,
  -verify-machineinstrs
  -o FILE                  where the output goes; by default standard output

Exit status: 0 fine, 1 a finding, 2 unusable input or flags.";

#[derive(Parser)]
#[command(name = "lanescope", version, about, after_help = LLC_FLAGS)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Target tables from your own LLVM, in place of LLVM 22's
    #[arg(long, global = true, value_name = "FILE")]
    tables: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Runs passes and prints the MIR
    #[command(after_help = LLC_FLAGS)]
    Run(run::Arguments),
    /// Shows which lanes are live, after the passes if any are given
    #[command(after_help = LLC_FLAGS)]
    Liveness(liveness::Arguments),
    /// Reports what LLVM's verifier rejects, and lints for what it lets through
    #[command(after_help = LLC_FLAGS)]
    Verify(verify::Arguments),
    /// Says for each function whether AFTER still computes what BEFORE does
    #[command(after_help = LLC_FLAGS)]
    Check(check::Arguments),
    /// Runs your llc on files and folders, and checks every step
    #[command(after_help = "Any other flag goes to llc, and wins over the RUN lines'.")]
    Audit(audit::Arguments),
    /// Serves the playground on this machine, and lets it run your llc
    Serve(serve::Arguments),
    /// Runs a function, after the passes if any are given, and prints what it did
    #[command(after_help = LLC_FLAGS)]
    Exec(exec::Arguments),
    /// Prints the sub-register indexes that cover some lanes of a class, one a line
    #[command(after_help = LLC_FLAGS)]
    Cover(cover::Arguments),
    /// Runs a lit test's RUN lines against its CHECK lines
    Test(test::Arguments),
    /// Shrinks the input while its finding stays
    #[command(after_help = LLC_FLAGS)]
    Reduce(reduce::Arguments),
    /// Prints a dump, a fragment or a file as MIR that llc reads, or as a lit test
    #[command(after_help = LLC_FLAGS)]
    Export(export::Arguments),
    /// Prints a permalink to the playground, or the MIR in one
    #[command(after_help = LLC_FLAGS)]
    Link(link::Arguments),
}

pub struct Invocation {
    pub command: Command,
    pub flags: LlcFlags,
}

impl Invocation {
    pub fn from_environment() -> Outcome<Self> {
        let definition = Arguments::command();
        let own = definition
            .get_subcommands()
            .flat_map(clap::Command::get_arguments)
            .filter_map(clap::Arg::get_long);
        let own: Vec<&str> = own.chain(["tables", "help", "h", "version", "V"]).collect();
        let words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
        let mut flags = LlcFlags::parse(words, |name| own.contains(&name));
        if flags.rest.iter().any(|word| word == "--llc" || word.starts_with("--llc=")) {
            // No flag is ignored, since llc gets them all.
            flags.diagnostics.retain(Diagnostic::is_error);
        }
        input::report_plain(&flags.diagnostics)?;
        let Arguments { command, tables } =
            Arguments::from_arg_matches(&definition.get_matches_from(&flags.rest))
                .unwrap_or_else(|error| error.exit());
        flags.settings.tables = tables.as_deref().map(tables::install).transpose()?;
        Ok(Self { command, flags })
    }
}
