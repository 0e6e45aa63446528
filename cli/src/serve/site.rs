//! The files of the built site.

use std::path::{Path, PathBuf};

use super::{Content, Refusal};

const INDEX: &str = "index.html";

const HOW_TO_GET: &str = "unpack a release's `lanescope-site.tar.gz`, or run `cargo xtask dist` \
    in Lanescope's source, and give that folder as `--site`";

pub struct Site(PathBuf);

impl Site {
    pub fn find(given: Option<&Path>) -> Result<Self, String> {
        let beside = std::env::current_exe().ok().map(|program| program.with_file_name("site"));
        let candidates = match given {
            Some(folder) => vec![folder.into()],
            None => Vec::from_iter(beside.into_iter().chain(["dist".into()])),
        };
        // `dist` is a common name, and another project's is not to be served.
        let is_site = |folder: &PathBuf| {
            let page = std::fs::read_to_string(folder.join(INDEX));
            page.is_ok_and(|page| page.contains("<title>Lanescope</title>"))
        };
        candidates.into_iter().find(is_site).map(Self).ok_or_else(|| match given {
            Some(folder) => format!("{} is not Lanescope's site; {HOW_TO_GET}", folder.display()),
            None => format!("there is no site to serve; {HOW_TO_GET}"),
        })
    }

    pub(super) fn file(&self, path: &str) -> Result<Content, Refusal> {
        let missing = || Refusal(404, "the site has no such file".into());
        let path = path.strip_prefix('/').ok_or_else(missing)?;
        let path = if path.is_empty() { INDEX } else { path };
        if !path.split('/').all(is_plain_name) {
            return Err(missing());
        }
        Ok((media_type(path), std::fs::read(self.0.join(path)).map_err(|_| missing())?))
    }
}

/// As all the site's names are. None of these leads out of a folder.
fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    }
}
