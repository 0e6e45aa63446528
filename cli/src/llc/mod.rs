//! The user's own llc. It gets its input on a pipe and its flags as words, never through a shell.

pub mod flags;
pub mod process;
pub mod source;
pub mod steps;
mod trouble;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use flags::FlagTable;
use process::{Limits, Stop};
pub use trouble::{Trouble, TroubleKind};

#[derive(clap::Args)]
pub struct LimitArguments {
    /// A run of llc that takes longer counts as a hang
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
    /// The most memory that llc may take, on Linux. A build with sanitizers needs 0, for no limit
    #[arg(long, value_name = "MB", default_value_t = 4096)]
    memory_limit: u32,
}

impl LimitArguments {
    pub fn limits(&self) -> Limits {
        Limits {
            time: Duration::from_secs(self.timeout),
            memory_bytes: (self.memory_limit > 0).then_some(u64::from(self.memory_limit) << 20),
            output_bytes: lanescope_core::MAX_LOG_BYTES,
        }
    }
}

#[derive(Clone)]
pub struct Llc {
    /// As the user gave it.
    pub name: String,
    /// The name of its tables, if they are not LLVM 22's.
    pub tables: Option<String>,
    path: PathBuf,
    limits: Limits,
    stop: Stop,
    table: Arc<OnceLock<FlagTable>>,
}

/// What one run printed, which may be much even if it ended badly.
pub struct Run {
    pub output: String,
    /// Standard error.
    pub log: String,
    pub trouble: Option<Trouble>,
}

impl Run {
    fn warning(&self) -> Option<String> {
        let is_warning =
            |line: &&str| line.starts_with('\'') && line.contains("is not a recognized");
        self.log.lines().find(is_warning).map(String::from)
    }
}

impl Llc {
    /// The error says why `path` is not a working llc.
    pub fn open(path: &Path, limits: Limits, tables: Option<String>) -> Result<Self, String> {
        let name = path.display().to_string();
        // llc runs in a folder of its own. A bare name is looked up on the PATH.
        let path = match path.components().count() {
            0 | 1 => path.to_path_buf(),
            _ => {
                std::path::absolute(path).map_err(|error| format!("cannot run {name}: {error}"))?
            }
        };
        let llc = Self { name, tables, path, limits, stop: Stop::default(), table: Arc::default() };
        let Run { output, log, trouble } = llc.run(&["--version".into()], b"");
        match trouble {
            Some(Trouble { kind: TroubleKind::CannotStart, message, .. }) => Err(message),
            Some(trouble) => Err(format!("`{} --version` fails: {}", llc.name, trouble.message)),
            None if (output + &log).contains("Registered Targets") => Ok(llc),
            None => Err(format!("{} is not an llc: its `--version` lists no targets", llc.name)),
        }
    }

    /// The same llc, whose runs end when `stop` is asked.
    pub fn until(&self, stop: &Stop) -> Self {
        Self { stop: stop.clone(), ..self.clone() }
    }

    /// Flags that the user did not type must have passed [`FlagTable::admit`].
    pub fn run(&self, flags: &[String], input: &[u8]) -> Run {
        let mut command = Command::new(&self.path);
        command.args(flags).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        // Whatever files it writes go away with the folder.
        let finished = tempfile::tempdir().and_then(|folder| {
            command.current_dir(folder.path()).env("TMPDIR", folder.path());
            process::run(command, input, &self.limits, &self.stop)
        });
        match finished {
            Ok(finished) => Run {
                trouble: Trouble::of(&finished, &self.limits),
                output: finished.output,
                log: finished.errors,
            },
            Err(error) => {
                let message = format!("cannot run {}: {error}", self.name);
                let trouble = Some(Trouble::new(TroubleKind::CannotStart, message));
                Run { output: String::new(), log: String::new(), trouble }
            }
        }
    }

    /// The flags that this llc has.
    pub fn flag_table(&self) -> &FlagTable {
        // The table outlasts whoever asked for it, so that one's stop must not cut it short.
        let help = || self.until(&Stop::default()).run(&["--help-hidden".into()], b"").output;
        self.table.get_or_init(|| FlagTable::from_help(&help()))
    }
}
