//! Splits the engine into a main module and parts: two for each target, and one for the checker.
//!
//! A part's *entries* are the functions of its modules that the rest calls or points at. The part
//! has them and all that only they call. In the main module, each entry becomes a stub that has the
//! worker load the part if it has not, and goes on into it. So a name decides only where a function
//! is kept: a wrong guess costs a download, and changes no result.
//!
//! Binaryen's `wasm-split` joins modules in the same way, but its npm package lacks that tool.

mod module;
mod write;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use self::module::Module;

pub const CHECKER: &str = "checker";

/// The modules of core that neither the output nor the liveness needs.
const CHECKER_MODULES: [&str; 20] = [
    "check",
    "exec",
    "meaning",
    "isa::arm_shared",
    "isa::conditions",
    "isa::generic",
    "isa::ieee",
    "isa::meanings",
    "lit::generate",
    "text::standalone",
    "reduce",
    "api::export",
    "api::log",
    "api::reducer",
    "session::comment",
    "session::lesson",
    "session::review",
    "session::run",
    "views::formula",
    "views::run",
];

/// In the names of a target's functions that only the checker and the interpreter call.
const MEANINGS: [&str; 3] = ["::meanings::", "::define_meanings", "::convention"];

/// Asked while the target is guessed, before its part is fetched along with its tables.
const ASKED_EARLY: &str = "::refine_guess";

/// The compiler merges like functions under the name of one, so a short one may be anyone's.
const SHORT_BYTES: usize = 120;

type Functions = BTreeSet<u32>;

struct Part<'a> {
    name: &'a str,
    entries: Vec<u32>,
    functions: Functions,
}

pub struct Split {
    pub main: Vec<u8>,
    pub parts: BTreeMap<String, Vec<u8>>,
}

/// The name of the part with a target's meanings.
pub fn meanings_of(target: &str) -> String {
    format!("{target}-meanings")
}

/// `targets` are folders of core's `isa/`. `wasm` must have its functions' names.
pub fn split(wasm: &[u8], targets: &[String]) -> Result<Split> {
    let module = Module::read(wasm)?;
    let meanings = Vec::from_iter(targets.iter().map(|name| meanings_of(name)));
    let mut plans: Vec<(&str, Vec<u32>)> = Vec::new();
    for (target, meanings) in targets.iter().zip(&meanings) {
        let own = movable(&module, &[format!("::isa::{target}::")]);
        let is_meaning =
            |&function: &u32| MEANINGS.iter().any(|it| module.name(function).contains(it));
        let (late, early) = own.into_iter().partition(is_meaning);
        plans.extend([(&**meanings, late), (target, early)]);
    }
    plans.push((CHECKER, movable(&module, &CHECKER_MODULES.map(|path| format!("::{path}::")))));

    let mut owners = BTreeMap::new();
    for (name, functions) in &plans {
        for &function in functions {
            owners.entry(function).or_insert(*name);
        }
    }
    let roots = module.pointed_at.union(&module.exported).copied().chain(0..module.imported);
    let main = module.reach(roots, &owners.keys().copied().collect());
    let called = main.iter().flat_map(|&function| module.callees(function));
    let used: Functions = called.chain(module.pointed_at.iter().copied()).collect();

    let part = |&(name, _): &(_, _)| {
        let entries = used.iter().copied().filter(|it| owners.get(it) == Some(&name));
        Part { name, functions: module.reach(entries.clone(), &main), entries: entries.collect() }
    };
    let parts: Vec<Part> = plans.iter().map(part).collect();
    let written = |part: &Part| Ok((part.name.to_owned(), write::part(&module, part)?));
    Ok(Split {
        main: write::main(&module, &main, &parts)?,
        parts: parts.iter().map(written).collect::<Result<_>>()?,
    })
}

/// The functions that are surely for the modules with these paths alone.
fn movable(module: &Module, paths: &[String]) -> Vec<u32> {
    let is_own = |function: u32| {
        let name = module.name(function);
        // A closure's shims are named for it, as in `<x86::add::{closure} as FnOnce>::call_once`.
        // An iterator's methods are too, but many ignore the closure, and are merged with others'.
        let is_shim = module.pointed_at.contains(&function) && !name.starts_with("<core::iter::");
        let is_in = |path: &String| match is_shim {
            true => name.contains(path),
            false => name.find("::").is_some_and(|end| name[end..].starts_with(path)),
        };
        name.contains("lanescope_core") && paths.iter().any(is_in)
    };
    let is_distinct = |function: u32| {
        is_own(function)
            && module.body(function).is_some_and(|it| it.as_bytes().len() > SHORT_BYTES)
    };
    let is_movable = |&function: &u32| {
        is_own(function)
            && !module.exported.contains(&function)
            && !module.name(function).contains(ASKED_EARLY)
            && (is_distinct(function) || module.callees(function).any(is_distinct))
    };
    (module.imported..module.function_types.len() as u32).filter(is_movable).collect()
}
