//! Finds the module's globals and a function's constant pool, to be laid out on demand.

mod constant;
#[cfg(test)]
mod tests;
mod types;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::types::{Declarations, Parser};
use super::outline::Section;
use super::yaml;
use crate::mir::{Contents, Deferred, Function, Global, Globals, StaticData};
use crate::targets::DataLayout;
use crate::text::ir::words::words;
use crate::text::line::Line;

fn defer<T>(parse: impl FnOnce() -> T + Send + 'static) -> Deferred<T> {
    Deferred::new(Box::new(parse))
}

/// The part that the functions of one file share.
pub struct ModuleData {
    declarations: Arc<Deferred<Declarations>>,
    /// Absent if the text has no module.
    globals: Option<Arc<Globals>>,
}

impl ModuleData {
    pub fn new(module: String, usual: DataLayout) -> Self {
        let has_module = !module.trim().is_empty();
        let declarations = Arc::new(defer(move || Declarations::of(&module, usual)));
        let shared = declarations.clone();
        let globals = defer(move || {
            let entry = |(position, (name, _)): (usize, &(String, String))| {
                let module = shared.clone();
                let parse = move || global(&module.globals[position].1, &module);
                (constant::symbol_name(name), defer(parse))
            };
            shared.globals.iter().enumerate().map(entry).collect()
        });
        Self { declarations, globals: has_module.then(|| Arc::new(globals)) }
    }

    /// For a function of a `.mir` file.
    pub fn of_document(&self, function: &Function) -> StaticData {
        let section = function.kept.iter().find(|section| section.key == "constants");
        let text = section.map(|section| section.text.clone());
        self.with_pool(text.map(|text| move |module: &Declarations| stated_pool(&text, module)))
    }

    /// For a dump, with these lines before its first block.
    pub fn of_dump(&self, preamble: &[Line]) -> StaticData {
        let entries = preamble.iter().filter_map(|line| line.text.strip_prefix("cp#"));
        let entries: Vec<String> = entries.map(String::from).collect();
        self.with_pool((!entries.is_empty()).then_some(move |module: &Declarations| {
            entries.iter().filter_map(|entry| dumped_entry(entry, module)).collect()
        }))
    }

    fn with_pool(
        &self,
        parse: Option<impl FnOnce(&Declarations) -> FxHashMap<u32, Contents> + Send + 'static>,
    ) -> StaticData {
        let module = self.declarations.clone();
        StaticData {
            globals: self.globals.clone(),
            constant_pool: parse.map(|parse| Arc::new(defer(move || parse(&module)))),
        }
    }
}

impl Declarations {
    fn of(module: &str, usual: DataLayout) -> Self {
        let (mut layout, mut types, mut globals) = (None, FxHashMap::default(), Vec::new());
        let mut lines = module.lines().map(str::trim);
        while let Some(line) = lines.next() {
            let mut first = words(line);
            let (Some(name), Some(second), Some(third)) =
                (first.next(), first.next(), first.next())
            else {
                continue;
            };
            let is_type = name.starts_with('%') && third == "type";
            if (name, second) == ("target", "datalayout") {
                layout = line.split('"').nth(1).filter(|text| !text.is_empty());
            } else if matches!(name, "declare" | "define") {
                // Of a function, only the linkage matters.
                let linkage =
                    words(line).find(|it| matches!(*it, "extern_weak" | "weak" | "linkonce"));
                let function = words(line).find(|it| it.starts_with('@'));
                let as_global = linkage.map(|it| format!("{it} external global i8"));
                globals.extend(function.map(String::from).zip(as_global));
            } else if second == "=" && (is_type || name.starts_with('@')) {
                let value = line[name.len()..].trim_start_matches([' ', '\t', '=']);
                let value = with_continuation(value, &mut lines);
                if is_type {
                    types.insert(name.into(), value.trim_start_matches("type").into());
                } else {
                    globals.push((name.into(), value));
                }
            }
        }
        let layout = layout.map_or(usual, DataLayout::parse);
        Self { layout, types, globals }
    }
}

/// `first` and the lines that close its brackets, as one line with no comments.
fn with_continuation<'a>(first: &'a str, rest: &mut impl Iterator<Item = &'a str>) -> String {
    let (mut text, mut depth) = (String::new(), 0);
    for line in std::iter::once(first).chain(rest) {
        let mut end = 0;
        for word in words(line) {
            depth += types::nesting(word);
            end = word.as_ptr().addr() - line.as_ptr().addr() + word.len();
        }
        text.extend([&line[..end], " "]);
        if depth <= 0 {
            break;
        }
    }
    text
}

/// From `private unnamed_addr constant [2 x i8] c"a\00", align 1`.
fn global(text: &str, module: &Declarations) -> Global {
    let mut parser = Parser::new(text, module);
    let (mut is_declaration, mut is_weak, mut is_replaceable) = (false, false, false);
    let kind = loop {
        match parser.next() {
            Some(kind @ ("global" | "constant" | "alias")) => break kind,
            Some("external") => is_declaration = true,
            Some("extern_weak") => (is_declaration, is_weak) = (true, true),
            Some("weak" | "linkonce") => is_replaceable = true,
            Some(_) => {}
            None => return Global::default(),
        }
    };
    if kind == "alias" {
        let aliasee = parser.aliasee().filter(|_| !is_replaceable);
        return Global { is_alias: true, aliasee, is_replaceable, ..Global::default() };
    }
    let contents = (!is_declaration).then(|| contents(parser.item_text(), module));
    Global {
        is_constant: kind == "constant",
        contents,
        is_weak,
        is_replaceable,
        ..Global::default()
    }
}

fn contents(text: &str, module: &Declarations) -> Contents {
    Contents { text: text.into(), data: constant::lay_out(text, module), alignment: None }
}

fn stated_pool(text: &str, module: &Declarations) -> FxHashMap<u32, Contents> {
    let lines = text.lines().map(|text| Line { text, offset: 0 }).collect();
    let section = Section { key: "constants", lines };
    let entries = yaml::parse(&section).unwrap_or_default();
    let entries = entries.items().iter().filter_map(|entry| {
        let alignment = entry.text("alignment").and_then(|it| it.parse().ok());
        Some((
            entry.text("id")?.parse().ok()?,
            Contents { alignment, ..contents(entry.text("value")?, module) },
        ))
    });
    entries.collect()
}

/// From `0: 3.5e+00, align=8`.
fn dumped_entry(text: &str, module: &Declarations) -> Option<(u32, Contents)> {
    let (number, rest) = text.split_once(": ")?;
    let (value, alignment) = rest.rsplit_once(", align=")?;
    let typed = with_implied_type(value, alignment.parse().ok()?, &module.layout);
    let data = typed.and_then(|typed| constant::lay_out(&typed, module));
    Some((
        number.parse().ok()?,
        Contents { text: value.into(), data, alignment: alignment.parse().ok() },
    ))
}

/// A dump leaves a constant's type out. This puts it back, if its form and alignment tell it.
fn with_implied_type(value: &str, alignment: u32, layout: &DataLayout) -> Option<String> {
    // In bytes. The text of a splat does not tell its length, and no load reads past that.
    const LONGEST_VECTOR: u64 = 256;
    let element_type = |items| words(items).next();
    let count = || value.split(", ").count();
    let is_float = value.starts_with("0x") || value.parse::<f64>().is_ok() && value.contains('.');
    let implied = if let Some(item) = value.strip_prefix("splat (") {
        let element = element_type(item)?;
        let bits = types::scalar_bits(element)?;
        format!("<{} x {element}>", 8 * LONGEST_VECTOR / bits)
    } else if let Some(items) = value.strip_prefix('<') {
        format!("<{} x {}>", count(), element_type(items).filter(|word| *word != "{")?)
    } else if let Some(items) = value.strip_prefix('[') {
        format!("[{} x {}]", count(), element_type(items)?)
    } else if let Some(text) = value.strip_prefix('c').filter(|text| text.starts_with('"')) {
        format!("[{} x i8]", constant::unescaped(text).len())
    } else if value == "zeroinitializer" {
        format!("[{LONGEST_VECTOR} x i8]")
    } else if value.starts_with('@') && !value.contains('(') {
        "ptr".into()
    } else if is_float {
        let name = match (value.get(..3)?, alignment) {
            ("0xK", _) => "x86_fp80",
            ("0xL", _) => "fp128",
            ("0xM", _) => "ppc_fp128",
            ("0xH", _) => "half",
            ("0xR", _) => "bfloat",
            (_, 4) => "float",
            (_, 8) => "double",
            _ => return None,
        };
        name.into()
    } else {
        let number: i128 = value.parse().ok()?;
        // SystemZ aligns an `i128` as it does an `i64`.
        match (i64::try_from(number), alignment) {
            (Err(_), _) => "i128".into(),
            (Ok(_), 8) if layout.alignment('i', 128) == 8 && layout.pointer(0)?.0 == 8 => {
                return None;
            }
            _ => format!("i{}", alignment.checked_mul(8)?),
        }
    };
    Some(format!("{implied} {value}"))
}
