//! The little that is needed from the embedded IR module, which otherwise stays text.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::objects::IrObjects;
use super::words::{escaped, words};
use crate::mir::IrFunction;
use crate::text::line::{Line, joined};

const ABI_FLAG: &str = r#"!"target-abi", !""#;

#[derive(Default)]
pub struct IrModule<'a> {
    lines: Vec<Line<'a>>,
    /// The lines of each defined function.
    definitions: FxHashMap<&'a str, Range<usize>>,
    /// The text of each `attributes #N`, by `#N`.
    groups: FxHashMap<&'a str, &'a str>,
    global_spaces: OnceCell<AddressSpaces<'a>>,
    triple: Option<&'a str>,
    abi: OnceCell<Option<&'a str>>,
    is_from_log: bool,
    has_aliases: OnceCell<bool>,
}

/// The pointers that are not in address space 0, by their name with its `%` or `@`.
pub type AddressSpaces<'a> = FxHashMap<&'a str, u32>;

impl<'a> IrModule<'a> {
    pub fn new(lines: &[Line<'a>]) -> Self {
        // A line at the margin can only be a YAML comment.
        let lines: Vec<Line> =
            lines.iter().copied().filter(|line| !line.text.starts_with('#')).collect();
        let mut module = Self::default();
        let is_definition = |line: &Line| line.trimmed().text.starts_with("define ");
        for (start, line) in lines.iter().enumerate() {
            if let Some(group) = line.trimmed().text.strip_prefix("attributes ") {
                module.groups.extend(group.split_once('=').map(|(name, text)| (name.trim(), text)));
            } else if let Some(name) = is_definition(line)
                .then(|| words(line.text).find_map(|word| word.strip_prefix('@')))
                .flatten()
            {
                let length =
                    lines[start + 1..].iter().take_while(|line| !is_definition(line)).count();
                module.definitions.insert(name.trim_matches('"'), start..start + 1 + length);
            }
        }
        let triple =
            lines.iter().find_map(|line| line.trimmed().text.strip_prefix("target triple"));
        let triple = triple.and_then(|line| line.split('"').nth(1)).filter(|it| !it.is_empty());
        Self { lines, triple, ..module }
    }

    /// The IR in the lines before a log's first dump: its last whole module, or else all
    /// of it. It tells of the target and the functions, but is not the module that the dumps refer to.
    pub fn in_log(lines: &[Line<'a>]) -> Self {
        let is_triple = |line: &Line| line.trimmed().text.starts_with("target triple");
        let is_banner =
            |line: &Line| line.text.trim_start_matches([';', '#', ' ']).starts_with("***");
        let module = match lines.iter().rposition(is_triple) {
            Some(start) => lines[start..].split(is_banner).next().unwrap_or_default(),
            None => lines,
        };
        Self { is_from_log: true, ..Self::new(module) }
    }

    /// As much of the module as the reader of one function's dump needs.
    pub fn summary(&self, function: &str) -> String {
        let triple = self.triple().map(|triple| format!("target triple = \"{triple}\"\n"));
        let mut text = triple.unwrap_or_default();
        text.extend(self.abi().map(|abi| format!("!0 = !{{i32 1, {ABI_FLAG}{abi}\"}}\n")));
        if let Some(header) = self.lines_of(function).first() {
            text.extend([header.trimmed().text, "\n}\n"]);
            for (name, group) in
                words(header.text).filter_map(|word| self.groups.get_key_value(word))
            {
                text.extend(["attributes ", name, " =", group, "\n"]);
            }
        }
        text
    }

    pub fn text(&self) -> Option<Arc<str>> {
        (!self.is_from_log && self.lines.iter().any(|line| !line.is_blank()))
            .then(|| joined(&self.lines).into())
    }

    pub fn joined(&self) -> String {
        joined(&self.lines)
    }

    pub fn triple(&self) -> Option<&'a str> {
        self.triple
    }

    /// What clang records of `-mabi`, on the targets where it does.
    pub fn abi(&self) -> Option<&'a str> {
        *self.abi.get_or_init(|| {
            let mut nodes = self.lines.iter().filter(|line| line.trimmed().text.starts_with('!'));
            nodes.find_map(|line| line.text.split_once(ABI_FLAG)?.1.split('"').next())
        })
    }

    pub fn function(&self, name: &str) -> IrFunction {
        let mut function = IrFunction::default();
        let lines = self.lines_of(name);
        // A type in the header may have braces too.
        let opens_body = |line: &Line| {
            line.trimmed().text.ends_with('{')
                || line.text.split_once(')').is_some_and(|(_, rest)| rest.contains('{'))
        };
        let header_length = lines.iter().position(opens_body).map_or(0, |last| last + 1);
        let header = lines[..header_length].iter().flat_map(|line| words(line.text));
        let mut all =
            header.flat_map(|word| words(self.groups.get(word).unwrap_or(&word))).peekable();
        while let Some(word) = all.next() {
            if word.starts_with('"') {
                let value = all.next_if_eq(&"=").and_then(|_| all.next()).unwrap_or_default();
                function
                    .attributes
                    .push((word.trim_matches('"').into(), value.trim_matches('"').into()));
            } else if word.starts_with(|first: char| first.is_ascii_alphabetic()) {
                function.keywords.push(word.into());
            }
            // The type of what a parameter points to says nothing of how it is passed.
            if matches!(word, "sret" | "byval" | "byref" | "inalloca" | "preallocated") {
                let mut depth = 0;
                all.find(|&word| {
                    depth += i32::from(word == "(") - i32::from(word == ")");
                    depth <= 0
                });
            }
        }
        function
    }

    pub fn local_address_spaces(&self, function: &str) -> AddressSpaces<'a> {
        address_spaces(self.lines_of(function))
    }

    pub fn global_address_spaces(&self) -> &AddressSpaces<'a> {
        self.global_spaces.get_or_init(|| address_spaces(&self.lines))
    }

    pub fn objects(&self, function: &str) -> IrObjects<'a> {
        IrObjects::new(self.lines_of(function))
    }

    /// Whether two of its global names may stand for one object.
    pub fn has_aliases(&self) -> bool {
        let is_alias =
            |line: &Line| line.trimmed().text.starts_with('@') && line.text.contains(" alias ");
        *self.has_aliases.get_or_init(|| self.lines.iter().any(is_alias))
    }

    fn lines_of(&self, function: &str) -> &[Line<'a>] {
        self.definitions
            .get(function)
            .or_else(|| self.definitions.get(&*escaped(function)))
            .map_or(&[], |range| &self.lines[range.clone()])
    }
}

/// A pointer's type stands before each use of it, and near its definition.
fn address_spaces<'a>(lines: &[Line<'a>]) -> AddressSpaces<'a> {
    let mut spaces = AddressSpaces::default();
    for line in lines.iter().filter(|line| line.text.contains("addrspace(")) {
        let words: Vec<&str> = words(line.text).collect();
        let is_name = |word: &str| word.starts_with(['%', '@']);
        let mut stated = Vec::new();
        for at in 0..words.len() {
            let ["addrspace", "(", number, ")", rest @ ..] = &words[at..] else { continue };
            let Ok(space) = number.parse() else { continue };
            stated.push(space);
            let rest = rest.strip_prefix(&["*"]).unwrap_or(rest);
            let mut rest = rest
                .iter()
                .take_while(|word| !matches!(**word, "," | "*" | "addrspace" | "=" | "to"));
            spaces.extend(rest.find(|word| is_name(word)).map(|name| (*name, space)));
        }
        if let [name, "=", operation, ..] = words[..] {
            let names_result_last =
                matches!(operation, "alloca" | "bitcast" | "inttoptr" | "getelementptr");
            // In `load ptr, ptr addrspace(4) %p`, the space is not the result's.
            let first_type = words.windows(2).find(|pair| pair[0] == "ptr");
            let is_stated = first_type.is_none_or(|pair| pair[1] == "addrspace");
            let space = if names_result_last {
                stated.last()
            } else {
                stated.first().filter(|_| is_stated)
            };
            if let Some(&space) = space
                .filter(|_| is_name(name) && (operation != "addrspacecast" || stated.len() > 1))
            {
                spaces.entry(name).or_insert(space);
            }
        }
    }
    spaces
}
