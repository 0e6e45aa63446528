//! `cargo xtask serve`: Trunk rebuilds the page, and with an llc, `lanescope serve` serves it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::tools;

/// As in `Trunk.toml`.
const SITE: &str = "target/site";

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// An llc for the page to run; by default the one on the PATH. Give two to compare them
    #[arg(long, value_name = "PATH")]
    llc: Vec<PathBuf>,
    /// Serves the page alone, which saves building the command
    #[arg(long, conflicts_with = "llc")]
    no_llc: bool,
    #[arg(allow_hyphen_values = true)]
    trunk_flags: Vec<String>,
}

pub fn run(
    shell: &Shell,
    Arguments { port, mut llc, no_llc, trunk_flags }: Arguments,
) -> Result<()> {
    tools::install_page_tools(shell)?;
    let port = port.to_string();
    if llc.is_empty() && !no_llc {
        llc.extend(tools::find_llc());
    }
    eprintln!(
        "Building the page, which takes some minutes the first time. It opens when that is done."
    );
    if llc.is_empty() {
        return Ok(cmd!(shell, "trunk serve --open --port {port} {trunk_flags...}").run()?);
    }
    // The server runs in the project's root.
    let is_bare = |path: &Path| path.components().count() == 1;
    let mut llc_flags = Vec::new();
    for path in llc {
        llc_flags.extend([
            "--llc".into(),
            if is_bare(&path) { path } else { std::path::absolute(path)? },
        ]);
    }
    eprintln!("So is the command, for the page to run your llc. `--no-llc` leaves that out.");
    cmd!(shell, "cargo build --package lanescope").run()?;

    shell.remove_path(SITE)?;
    let mut trunk =
        Command::from(cmd!(shell, "trunk watch {trunk_flags...}")).stdin(Stdio::null()).spawn()?;
    while !shell.path_exists(format!("{SITE}/index.html")) {
        ensure!(trunk.try_wait()?.is_none(), "Trunk ended before it had built the page");
        std::thread::sleep(Duration::from_millis(200));
    }
    let serve = "run --quiet --package lanescope -- serve --open".split(' ');
    let served = cmd!(shell, "cargo {serve...} --site {SITE} --port {port} {llc_flags...}").run();
    trunk.kill()?;
    trunk.wait()?;
    Ok(served?)
}
