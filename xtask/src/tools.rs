//! Finds the tools that the tasks need, and installs those of the page that are missing.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

struct CargoTool {
    program: &'static str,
    package: &'static str,
    version: &'static str,
    install_flags: &'static [&'static str],
    is_on_conda_forge: bool,
}

const TRUNK: CargoTool = CargoTool {
    program: "trunk",
    package: "trunk",
    version: "0.21.14",
    install_flags: &["--locked"],
    is_on_conda_forge: true,
};

/// The version must equal the `wasm-bindgen` crate's, in the workspace's `Cargo.toml`.
const WASM_BINDGEN: CargoTool = CargoTool {
    program: "wasm-bindgen",
    package: "wasm-bindgen-cli",
    version: "0.2.130",
    // The default features are a TLS library, which only its test runner uses.
    install_flags: &["--bin", "wasm-bindgen", "--no-default-features"],
    is_on_conda_forge: false,
};

pub fn install_page_tools(shell: &Shell) -> Result<()> {
    install_wasm_target(shell)?;
    install_npm_packages(shell)?;
    install_cargo_tool(shell, &TRUNK)?;
    install_cargo_tool(shell, &WASM_BINDGEN)
}

pub fn install_wasm_target(shell: &Shell) -> Result<()> {
    let libraries = cmd!(shell, "rustc --print target-libdir --target {WASM_TARGET}").read()?;
    if !shell.path_exists(libraries) {
        cmd!(shell, "rustup target add {WASM_TARGET}").run()?;
    }
    Ok(())
}

pub fn install_npm_packages(shell: &Shell) -> Result<()> {
    const INSTALLED_LOCK: &str = "node_modules/.installed-package-lock.json";
    let lock = shell.read_file("package-lock.json")?;
    if shell.read_file(INSTALLED_LOCK).ok().as_ref() != Some(&lock) {
        cmd!(shell, "npm ci --no-audit --no-fund").run().context("the page needs Node.js 20")?;
        shell.write_file(INSTALLED_LOCK, lock)?;
    }
    Ok(())
}

pub fn find_llc() -> Option<PathBuf> {
    ["llc-22", "llc"].into_iter().find_map(|name| which::which(name).ok())
}

/// Sets `CHROMIUM` for the browser tests, or else has Playwright download its own browser.
pub fn install_browser(shell: &Shell) -> Result<()> {
    if shell.var_os("CHROMIUM").is_some() {
        return Ok(());
    }
    let names = ["chromium", "chromium-browser", "google-chrome"];
    match names.into_iter().find_map(|name| which::which(name).ok()) {
        Some(path) => shell.set_var("CHROMIUM", path),
        None => cmd!(shell, "npx playwright install --only-shell chromium")
            .run()
            .context("install Chromium, or set CHROMIUM to its path")?,
    }
    Ok(())
}

/// Sets `FIREFOX` for the smoke test, which drives a stock Firefox.
pub fn find_firefox(shell: &Shell) -> Result<()> {
    if shell.var_os("FIREFOX").is_none() {
        let path = ["firefox-esr", "firefox"].into_iter().find_map(|name| which::which(name).ok());
        shell.set_var("FIREFOX", path.context("install Firefox, or set FIREFOX to its path")?);
    }
    Ok(())
}

fn install_cargo_tool(shell: &Shell, tool: &CargoTool) -> Result<()> {
    let CargoTool { program, package, version, install_flags, .. } = *tool;
    let is_usable = || {
        let output = cmd!(shell, "{program} --version").read();
        output.is_ok_and(|output| output.split_whitespace().any(|word| word == version))
    };
    if is_usable() {
        return Ok(());
    }
    let cache = dirs::cache_dir().context("there is no cache folder to install tools in")?;
    let root = cache.join("lanescope").join(format!("{package}-{version}"));
    prepend_to_path(shell, root.join("bin"))?;
    if !is_usable() {
        download(shell, tool, &root, is_usable);
    }
    if !is_usable() {
        eprintln!(
            "Compiling {package} {version}, once. With cargo-binstall, it would be downloaded."
        );
        // An unoptimised build takes a third of the time, and these tools do little work.
        cmd!(shell, "cargo install {package}@{version} --debug --root {root} {install_flags...}")
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .run()?;
    }
    Ok(())
}

/// Asks each installer that is on the PATH for a ready-built tool, until one has it.
fn download(shell: &Shell, tool: &CargoTool, root: &Path, is_usable: impl Fn() -> bool) {
    let CargoTool { package, version, is_on_conda_forge, .. } = *tool;
    let condas = ["micromamba", "mamba", "conda"].into_iter().filter(|_| is_on_conda_forge);
    let from_conda = condas.map(|conda| {
        let channel = ["--override-channels", "--channel", "conda-forge"];
        (
            conda,
            cmd!(
                shell,
                "{conda} create --yes --quiet {channel...} --prefix {root} {package}={version}"
            ),
        )
    });
    // That strategy takes only what the tool's own makers have released.
    let binstall = ["--no-confirm", "--strategies", "crate-meta-data"];
    let from_makers = cmd!(shell, "cargo binstall {binstall...} --root {root} {package}@{version}");
    for (installer, command) in from_conda.chain([("cargo-binstall", from_makers)]) {
        if which::which(installer).is_ok() {
            eprintln!("Downloading {package} {version} with {installer}, once.");
            if command.run().is_ok() && is_usable() {
                return;
            }
            let _ = shell.remove_path(root);
        }
    }
}

fn prepend_to_path(shell: &Shell, folder: PathBuf) -> Result<()> {
    let path = shell.var_os("PATH").unwrap_or_default();
    shell.set_var("PATH", env::join_paths([folder].into_iter().chain(env::split_paths(&path)))?);
    Ok(())
}
