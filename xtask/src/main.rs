//! `cargo xtask`: builds, serves and tests the page, and installs the tools that this takes.

mod bench;
mod compare;
mod dist;
mod page_bench;
mod size;
mod tools;

use std::env;
use std::path::Path;

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

const USAGE: &str = "\
usage: cargo xtask COMMAND

  serve [TRUNK FLAGS]         open the playground, and rebuild it when a file changes
  dist                        write the static site to dist/ and an archive, and check its size
  test                        run every test: Rust's, then the browser's
  browser [PLAYWRIGHT FLAGS]  run the browser tests alone, on a quick unoptimised build
  screenshot                  take the README's picture
  compare [FOLDER] [OPTIONS]  measure agreement with a local llc: see docs/comparing.md
  bench [WORDS]               measure the engine and the page; words choose rows, or `page`
  lint                        check formatting, and run Clippy, ESLint and tsc";

fn main() -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["serve", ref flags @ ..] => serve(&shell, flags),
        ["dist"] => release(&shell),
        ["test"] => test(&shell),
        ["browser", ref flags @ ..] => {
            dist::build(&shell, dist::Profile::Quick)?;
            drive_page(&shell, "tests/browser", flags)
        }
        ["screenshot"] => {
            dist::build(&shell, dist::Profile::Quick)?;
            drive_page(&shell, "tools/page", &["screenshot"])
        }
        ["compare", ref arguments @ ..] => compare::run(&shell, arguments),
        ["bench"] => bench::native(&shell, &[]).and_then(|()| bench_page(&shell)),
        ["bench", "page"] => bench_page(&shell),
        ["bench", ref words @ ..] => bench::native(&shell, words),
        ["lint"] => lint(&shell),
        _ => bail!(USAGE),
    }
}

fn serve(shell: &Shell, flags: &[&str]) -> Result<()> {
    tools::install_page_tools(shell)?;
    Ok(cmd!(shell, "trunk serve --open {flags...}").run()?)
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
    drive_page(shell, "tools/page", &["latency"])
}

fn test(shell: &Shell) -> Result<()> {
    // The page's crates have no native tests: the browser tests run them.
    cmd!(shell, "cargo test --workspace --exclude lanescope-web --exclude lanescope-worker")
        .run()?;
    release(shell)?;
    drive_page(shell, "tests/browser", &[])
}

/// Runs Playwright on the site in `dist/`, with the configuration in `folder`.
fn drive_page(shell: &Shell, folder: &str, flags: &[&str]) -> Result<()> {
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
