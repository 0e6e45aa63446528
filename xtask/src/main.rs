//! `cargo xtask`: builds, serves and tests the page, and installs the tools that this takes.

mod bench;
mod compare;
mod dist;
mod page_bench;
mod serve;
mod size;
mod split;
mod tools;

use std::path::Path;

use anyhow::Result;
use clap::Parser;
use xshell::{Shell, cmd};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Opens the playground, and rebuilds it when a file changes
    Serve(serve::Arguments),
    /// Writes the static site to dist/ and an archive, and checks its size
    Dist,
    /// Runs every test: Rust's, then the browser's
    Test,
    /// Runs the browser tests alone, on a quick unoptimised build
    Browser {
        #[arg(allow_hyphen_values = true)]
        playwright_flags: Vec<String>,
    },
    /// Takes the README's picture
    Screenshot,
    /// Measures agreement with a local llc: see docs/comparing.md
    Compare(compare::Arguments),
    /// Runs instructions for real, and compares with their meanings: see docs/meanings.md
    #[command(disable_help_flag = true)]
    Meanings {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Looks for miscompiles in llc, with random MIR: see docs/hunt.md
    #[command(disable_help_flag = true)]
    Hunt {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Measures the engine and the page
    Bench {
        /// Only the rows that have all these words, or `page` for the page alone
        #[arg(allow_hyphen_values = true)]
        words: Vec<String>,
    },
    /// Checks formatting, and runs Clippy, ESLint and tsc
    Lint,
}

fn main() -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    match Task::parse() {
        Task::Serve(arguments) => serve::run(&shell, arguments),
        Task::Dist => release(&shell),
        Task::Test => test(&shell),
        Task::Browser { playwright_flags } => {
            tools::find_firefox(&shell)?;
            cmd!(shell, "cargo build --package lanescope").run()?;
            dist::build(&shell, dist::Profile::Quick)?;
            drive_page(&shell, "tests/browser", &playwright_flags)
        }
        Task::Screenshot => {
            dist::build(&shell, dist::Profile::Quick)?;
            drive_page(&shell, "tools/page", &["screenshot".into()])
        }
        Task::Compare(arguments) => compare::run(&shell, arguments),
        Task::Bench { words } if words == ["page"] => bench_page(&shell),
        Task::Bench { words } => {
            bench::native(&shell, &words)?;
            if words.is_empty() { bench_page(&shell) } else { Ok(()) }
        }
        Task::Meanings { arguments } => {
            let folder = build_tools(&shell)?;
            Ok(cmd!(shell, "{folder}/lanescope-meanings {arguments...}").run()?)
        }
        Task::Hunt { arguments } => {
            let folder = build_tools(&shell)?;
            Ok(cmd!(shell, "{folder}/lanescope-hunt --lanescope {folder}/lanescope {arguments...}")
                .run()?)
        }
        Task::Lint => lint(&shell),
    }
}

/// Returns their folder. Built together, they share one build of core.
fn build_tools(shell: &Shell) -> Result<String> {
    cmd!(shell, "cargo build --profile fuzz -p lanescope -p lanescope-hunt -p lanescope-meanings")
        .run()?;
    Ok(shell.var("CARGO_TARGET_DIR").unwrap_or_else(|_| "target".into()) + "/fuzz")
}

fn release(shell: &Shell) -> Result<()> {
    let assets = dist::build(shell, dist::Profile::Small)?;
    size::report(shell, &assets)?;
    println!("The site is in dist/, and packed in {}.", dist::archive(shell)?);
    Ok(())
}

fn bench_page(shell: &Shell) -> Result<()> {
    dist::build(shell, dist::Profile::Small)?;
    page_bench::write_inputs(shell)?;
    drive_page(shell, "tools/page", &["latency".into()])
}

fn test(shell: &Shell) -> Result<()> {
    // The browser tests run these two. The page's logic is in `lanescope-state`, which is tested here.
    cmd!(shell, "cargo test --workspace --exclude lanescope-web --exclude lanescope-worker")
        .run()?;
    tools::find_firefox(shell)?;
    release(shell)?;
    drive_page(shell, "tests/browser", &[])
}

/// Runs Playwright on the site in `dist/`, with the configuration in `folder`.
fn drive_page(shell: &Shell, folder: &str, flags: &[String]) -> Result<()> {
    tools::install_browser(shell)?;
    Ok(cmd!(shell, "npx playwright test --config {folder} {flags...}").run()?)
}

fn lint(shell: &Shell) -> Result<()> {
    tools::install_wasm_target(shell)?;
    tools::install_npm_packages(shell)?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    let native = ["--workspace", "--exclude=lanescope-web", "--exclude=lanescope-worker"];
    let wasm = ["--target", tools::WASM_TARGET, "-p", "lanescope-web", "-p", "lanescope-worker"];
    for packages in [&native[..], &wasm[..]] {
        cmd!(shell, "cargo clippy --locked --all-targets {packages...} -- -D warnings").run()?;
    }
    Ok(cmd!(shell, "npm run lint").run()?)
}
