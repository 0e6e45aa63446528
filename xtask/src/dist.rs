//! Writes the site: `dist/index.html`, and everything else in a folder named for its contents.
//!
//! A browser can then never mix the page of one release with the worker or tables of another.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools;

/// What rustc uses by default. `wasm-opt` must be told, as wasm-bindgen leaves no record of it.
const WASM_FEATURES: [&str; 6] = [
    "--enable-bulk-memory",
    "--enable-multivalue",
    "--enable-mutable-globals",
    "--enable-nontrapping-float-to-int",
    "--enable-reference-types",
    "--enable-sign-ext",
];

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
        for binary in ["lanescope-web", "lanescope-worker"] {
            let wasm = staging.join(format!("{binary}_bg.wasm"));
            cmd!(shell, "npx wasm-opt -O1 --strip-debug {WASM_FEATURES...} {wasm} -o {wasm}")
                .run()?;
        }
    }

    let mut hasher = DefaultHasher::new();
    hash_contents(shell, &staging, &mut hasher)?;
    let version = format!("assets-{:016x}", hasher.finish());

    let page = shell.read_file(staging.join("index.html"))?;
    shell.remove_path(staging.join("index.html"))?;
    shell.remove_path("dist")?;
    shell.write_file("dist/index.html", page.replace("\"./", &format!("\"./{version}/")))?;
    let assets = shell.current_dir().join("dist").join(version);
    fs::rename(staging, &assets)?;
    shell.copy_file("LICENSE", "dist")?;
    Ok(assets)
}

fn hash_contents(shell: &Shell, folder: &Path, hasher: &mut impl Hasher) -> Result<()> {
    for path in shell.read_dir(folder)? {
        if path.is_dir() {
            hash_contents(shell, &path, hasher)?;
        } else {
            shell.read_binary_file(path)?.hash(hasher);
        }
    }
    Ok(())
}
