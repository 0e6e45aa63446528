//! Writes the site: `dist/index.html`, and everything else in a folder named for its contents.
//!
//! A browser can then never mix the page of one release with the worker or tables of another.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;
use xshell::{Shell, cmd};

use crate::{split, tools};

/// What rustc uses by default. `wasm-opt` must be told, as wasm-bindgen leaves no record of it.
const WASM_FEATURES: [&str; 6] = [
    "--enable-bulk-memory",
    "--enable-multivalue",
    "--enable-mutable-globals",
    "--enable-nontrapping-float-to-int",
    "--enable-reference-types",
    "--enable-sign-ext",
];

/// Higher levels give a smaller file that compresses worse. Like functions compress best together.
const WASM_PASSES: [&str; 2] = ["--reorder-functions-by-name", "-O1"];

/// Each binary, and what becomes of its functions' names. The engine's are needed to split it.
const BINARIES: [(&str, &str); 2] =
    [("lanescope-web", "--strip-debug"), ("lanescope-worker", "--debuginfo")];

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Quick,
    Small,
}

/// Returns the folder of assets.
pub fn build(shell: &Shell, profile: Profile) -> Result<PathBuf> {
    tools::install_page_tools(shell)?;
    let staging = shell.current_dir().join("target/dist-staging");
    let release = (profile == Profile::Small).then_some("--release");
    cmd!(shell, "trunk build {release...} --dist {staging}").run()?;
    if profile == Profile::Small {
        for (binary, names) in BINARIES {
            let wasm = staging.join(format!("{binary}_bg.wasm"));
            cmd!(
                shell,
                "npx wasm-opt {WASM_PASSES...} {names} {WASM_FEATURES...} {wasm} -o {wasm}"
            )
            .run()?;
            let glue = staging.join(format!("{binary}.js"));
            let minified =
                cmd!(shell, "npx esbuild {glue} --minify --format=esm --log-level=error").read()?;
            shell.write_file(glue, minified)?;
        }
    }
    split_engine(shell, &staging)?;

    let files = files_under(shell, &staging)?;
    let mut hasher = DefaultHasher::new();
    for file in &files {
        (file, shell.read_binary_file(staging.join(file))?).hash(&mut hasher);
    }
    let version = format!("assets-{:016x}", hasher.finish());

    let page = shell.read_file(staging.join("index.html"))?;
    shell.remove_path(staging.join("index.html"))?;
    shell.remove_path("dist")?;
    shell.write_file("dist/index.html", page.replace("./", &format!("./{version}/")))?;
    let assets = shell.current_dir().join("dist").join(&version);
    fs::rename(staging, &assets)?;
    shell.copy_file("LICENSE", "dist")?;
    write_service_worker(shell, &version, files)?;
    Ok(assets)
}

/// Writes the engine's parts to `parts/`.
fn split_engine(shell: &Shell, site: &Path) -> Result<()> {
    let tables = files_under(shell, &site.join("data"))?;
    let targets: Vec<String> =
        tables.iter().filter_map(|file| Some(file.strip_suffix(".bin")?.into())).collect();
    let engine = site.join("lanescope-worker_bg.wasm");
    let split::Split { main, parts } = split::split(&shell.read_binary_file(&engine)?, &targets)?;
    for (name, part) in parts {
        shell.write_file(site.join(format!("parts/{name}.wasm")), part)?;
    }
    Ok(shell.write_file(engine, main)?)
}

/// It stands beside the page, since a service worker serves only what is under its own folder.
fn write_service_worker(shell: &Shell, folder: &str, mut files: Vec<String>) -> Result<()> {
    files.retain(|file| file != "index.html");
    let release =
        format!("--banner:js=const RELEASE = {{ folder: {folder:?}, files: {files:?} }};");
    let output = "--outfile=dist/service-worker.js";
    let script = "web/service-worker/main.ts";
    Ok(cmd!(shell, "npx esbuild {script} --bundle --minify --log-level=warning {release} {output}")
        .run()?)
}

/// Packs the site for a release, and returns the archive.
pub fn archive(shell: &Shell) -> Result<&'static str> {
    let archive = "target/lanescope-site.tar.gz";
    cmd!(shell, "tar -czf {archive} -C dist .").run()?;
    Ok(archive)
}

/// As relative URLs.
fn files_under(shell: &Shell, folder: &Path) -> Result<Vec<String>> {
    let folder = shell.current_dir().join(folder);
    let mut files = Vec::new();
    for entry in WalkDir::new(&folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(&folder)?.to_string_lossy().replace('\\', "/"));
        }
    }
    Ok(files)
}
