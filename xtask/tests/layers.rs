//! Imports run one way: down core's layers, and without a circle inside the folders that had one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use walkdir::WalkDir;

/// Each imports only from those before it. `docs/architecture.md` has the same list.
const LAYERS: [&str; 16] = [
    "targets",
    "mir",
    "meaning",
    "isa",
    "text",
    "analysis",
    "verify",
    "exec",
    "check",
    "passes",
    "lit",
    "reduce",
    "views",
    "api",
    "session",
    "internals",
];

/// A path from the crate's root, such as `["text", "read", "body"]`.
type ModulePath = Vec<String>;

#[test]
fn a_layer_imports_only_from_those_above_it() {
    assert_eq!(Crate::read("core").layer_breaches(), [""; 0]);
}

#[test]
fn a_breach_is_seen_in_macros_and_through_re_exports() {
    let sample = Crate::of([
        ("", "mod check; mod passes; mod api; pub use api::Document;"),
        ("check", "fn f() { println!(\"{}\", crate::passes::NAME); } #[cfg(test)] use crate::api;"),
        ("passes", "use crate::{check::{self, compare}, Document};"),
        ("api", "use super::passes;"),
    ]);
    assert_eq!(sample.layer_breaches(), ["check imports passes", "passes imports api"]);
}

#[test]
fn files_do_not_import_one_another_in_a_circle() {
    let (core, none) = (Crate::read("core"), [""; 0]);
    assert_eq!(core.circles_under("text"), none);
    assert_eq!(core.circles_under("passes::coalescer"), none);
    for folder in ["protocol", "web", "web/state"] {
        assert_eq!(Crate::read(folder).circles_under(""), none, "in {folder}");
    }
}

#[test]
fn a_circle_is_seen_through_parents_and_re_exports() {
    let sample = Crate::of([
        ("", "mod a; mod b; mod c; pub use b::B;"),
        ("a", "use crate::B;"),
        ("b", "use super::a::A;"),
        ("c", "mod d; struct C;"),
        ("c::d", "use super::C;"),
    ]);
    assert_eq!(sample.circles_under(""), ["a, b", "c, c::d"]);
}

#[test]
fn the_command_uses_no_hidden_item() {
    let command = Crate::read("cli");
    for (folder, name) in [("core", "lanescope_core"), ("protocol", "lanescope_protocol")] {
        let hidden = &Crate::read(folder).files[&ModulePath::new()].hidden;
        assert!(!hidden.is_empty());
        // `serve` is the page's other half, and they are released together.
        let files = command.files.iter().filter(|it| !it.0.starts_with(&module_path("serve")));
        for path in files.flat_map(|it| &it.1.paths).filter(|path| path[0] == name) {
            assert!(!hidden.contains(&path[1]), "the command uses {}", path.join("::"));
        }
    }
}

struct Crate {
    files: BTreeMap<ModulePath, File>,
}

/// What a file names outside its tests.
#[derive(Default)]
struct File {
    /// Every path, as written. `mod child;` counts as `self::child`.
    paths: Vec<ModulePath>,
    /// The paths of `use` items.
    uses: Vec<ModulePath>,
    /// The names under `#[doc(hidden)]`.
    hidden: BTreeSet<String>,
}

impl Crate {
    fn read(name: &str) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src");
        let mut files = BTreeMap::new();
        for path in WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()) {
            let relative = path.strip_prefix(&root).unwrap().with_extension("");
            let mut module: ModulePath =
                relative.iter().map(|part| part.to_string_lossy().into()).collect();
            module.retain(|part| !["mod", "lib", "main"].contains(&part.as_str()));
            let is_test = module.iter().any(|part| part == "tests" || part == "properties");
            if path.extension().is_some_and(|extension| extension == "rs") && !is_test {
                files.insert(module, File::parse(&std::fs::read_to_string(&path).unwrap()));
            }
        }
        Self { files }
    }

    fn of<const N: usize>(files: [(&str, &str); N]) -> Self {
        Self { files: files.map(|(module, code)| (module_path(module), File::parse(code))).into() }
    }

    /// The file that a path leads to, if it is in this crate.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<ModulePath> {
        let mut module = from.to_vec();
        for (position, part) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(part)].concat();
            match part.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ if self.files.contains_key(&child) => module = child,
                _ if position == 0 => return None,
                // What the root passes on belongs to the file that it comes from.
                _ if module.is_empty() => {
                    let export = self.files[&module].uses.iter().find(|it| it.last() == Some(part));
                    return export.map_or(Some(module), |export| self.resolve(&[], export));
                }
                _ => break,
            }
        }
        Some(module)
    }

    fn imports(&self) -> BTreeSet<(ModulePath, ModulePath)> {
        let imports = self.files.iter().flat_map(|(from, file)| {
            file.paths.iter().filter_map(|path| Some((from.clone(), self.resolve(from, path)?)))
        });
        imports.filter(|(from, to)| from != to).collect()
    }

    fn layer_breaches(&self) -> Vec<String> {
        let rank = |module: &ModulePath| {
            let layer = module.first()?;
            let rank = LAYERS.iter().position(|known| known == layer);
            Some(rank.unwrap_or_else(|| panic!("`{layer}` is not among the layers")))
        };
        let imports = self.imports().into_iter();
        imports
            .filter(|(from, to)| rank(from).is_some_and(|own| rank(to) > Some(own)))
            .map(|(from, to)| format!("{} imports {}", from.join("::"), to.join("::")))
            .collect()
    }

    fn circles_under(&self, folder: &str) -> Vec<String> {
        let (folder, mut graph) = (module_path(folder), DiGraph::<String, ()>::new());
        let inside = self.files.keys().filter(|module| module.starts_with(&folder));
        let nodes: BTreeMap<_, _> = inside.map(|it| (it, graph.add_node(it.join("::")))).collect();
        assert!(nodes.len() > 1, "{folder:?} is not a folder");
        for (from, to) in self.imports() {
            graph.extend_with_edges(nodes.get(&from).copied().zip(nodes.get(&to).copied()));
        }
        let circles = tarjan_scc(&graph).into_iter().filter(|files| files.len() > 1);
        let named = circles.map(|mut files| {
            files.sort();
            Vec::from_iter(files.iter().map(|&file| graph[file].as_str())).join(", ")
        });
        BTreeSet::from_iter(named).into_iter().collect()
    }
}

fn module_path(text: &str) -> ModulePath {
    text.split_terminator("::").map(String::from).collect()
}

impl File {
    fn parse(code: &str) -> Self {
        let mut file = Self::default();
        file.scan(code.parse().unwrap(), &[]);
        file
    }

    /// Goes by tokens, so that paths inside macros count. `prefix` is what stands before a `{`.
    fn scan(&mut self, tokens: TokenStream, prefix: &[String]) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let is = |at: usize, text: &str| match tokens.get(at) {
            Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => text == "{",
            token => token.is_some_and(|token| token.to_string().replace(' ', "") == text),
        };
        let (mut at, mut path, mut is_hidden) = (0, prefix.to_vec(), false);
        let (mut item_start, mut is_use) = (self.paths.len(), false);
        while at < tokens.len() {
            match &tokens[at] {
                _ if is(at, "[cfg(test)]") => {
                    let ends = |&end: &usize| is(end, ";") || is(end, "{");
                    at = (at..tokens.len()).find(ends).unwrap_or(tokens.len());
                }
                _ if is(at, "[doc(hidden)]") => is_hidden = true,
                // `pub(super)` imports nothing.
                TokenTree::Group(_) if at > 0 && is(at - 1, "pub") => {}
                TokenTree::Group(group) => {
                    self.scan(group.stream(), &std::mem::replace(&mut path, prefix.to_vec()));
                }
                _ if is(at, "mod") => path.push("self".into()),
                _ if is(at, "use") => is_use = true,
                TokenTree::Ident(name) => {
                    path.push(name.to_string());
                    if !(is(at + 1, ":") && is(at + 2, ":")) {
                        let whole = std::mem::replace(&mut path, prefix.to_vec());
                        self.paths.extend((whole.len() > 1).then_some(whole));
                    }
                }
                _ if is(at, "*") && !path.is_empty() => {
                    self.paths.push(std::mem::replace(&mut path, prefix.to_vec()));
                }
                _ if is(at, ";") => {
                    let named = &self.paths[item_start..];
                    if std::mem::take(&mut is_use) {
                        self.uses.extend_from_slice(named);
                    }
                    if std::mem::take(&mut is_hidden) {
                        self.hidden.extend(named.iter().filter_map(|path| path.last().cloned()));
                    }
                    item_start = self.paths.len();
                }
                _ if is(at, ":") => {}
                _ => path = prefix.to_vec(),
            }
            at += 1;
        }
    }
}
