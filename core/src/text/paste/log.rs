//! An index of a log of dumps, such as `-print-after-all` writes. Nothing is parsed yet.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::diff::new_side;
use super::listing::{before_dumps, dump_header, ends_dump};
use super::shape::without_slot;
use super::wrappers;
use crate::text::ir::module::IrModule;
use crate::text::line::{Line, joined};

pub struct LoggedFunction {
    pub name: String,
    /// What the log's IR says of the target and the function.
    pub ir: String,
    pub dumps: Vec<LoggedDump>,
}

pub struct LoggedDump {
    /// Whole lines of the log.
    pub bytes: Range<usize>,
    pub banner: Option<Banner>,
    /// Its blocks or instructions differ from those of the function's dump before it.
    pub has_changed: bool,
}

/// `# *** IR Dump After Register Coalescer (register-coalescer) ***:`
#[derive(Clone)]
pub struct Banner {
    pub is_before: bool,
    pub title: String,
    /// What `-run-pass` calls the pass. Older versions do not say.
    pub argument: Option<String>,
}

/// The functions of a [plain](super::plain) log, in the order of their first dumps.
pub fn index(log: &str) -> Vec<LoggedFunction> {
    let lines = wrappers::lines(log);
    let module = IrModule::in_log(before_dumps(&lines));
    let mut functions: Vec<LoggedFunction> = Vec::new();
    let mut positions = FxHashMap::default();
    let (mut banner, mut open) = (None, None);
    // The lines of each function's latest dump.
    let mut latest: FxHashMap<usize, &[Line]> = FxHashMap::default();
    for (number, &line) in lines.iter().enumerate() {
        let unmarked = line.skip(usize::from(line.text.starts_with('+')));
        if let Some((name, _)) = dump_header(unmarked) {
            let position = *positions.entry(name).or_insert_with(|| {
                let ir = module.summary(name);
                functions.push(LoggedFunction { name: name.into(), ir, dumps: Vec::new() });
                functions.len() - 1
            });
            let start = log[..line.offset as usize].rfind('\n').map_or(0, |end| end + 1);
            open = Some((position, number, start, banner.take()));
        } else if ends_dump(unmarked) {
            // A dump that a crash cut short never gets here.
            if let Some((position, first, start, banner)) = open.take() {
                let own = &lines[first..number];
                let has_changed =
                    latest.insert(position, own).is_none_or(|it| !code(it).eq(code(own)));
                let bytes = start..line.span().end as usize;
                functions[position].dumps.push(LoggedDump { bytes, banner, has_changed });
            }
        } else if let Some(found) = banner_of(line) {
            banner = Some(found);
        }
    }
    functions.retain(|function| !function.dumps.is_empty());
    functions
}

fn banner_of(line: Line) -> Option<Banner> {
    let text = line.text.trim_start_matches(['#', ';', ' ']);
    let text = text.strip_prefix("*** ").unwrap_or(text);
    let is_marked = text.len() < line.text.len();
    let text = text.strip_prefix("IR Dump ").or(is_marked.then_some(text))?;
    let (when, rest) =
        text.split_once(' ').filter(|(when, _)| matches!(*when, "Before" | "After"))?;
    let rest = rest.trim_end_matches([':', '*', ' ']);
    let (title, argument) = match rest
        .rsplit_once(" (")
        .and_then(|(title, rest)| Some((title, rest.split_once(')')?.0)))
    {
        Some((title, argument)) if !argument.contains(' ') => (title, Some(argument.into())),
        _ => (rest.rsplit_once(" on ").map_or(rest, |(title, _)| title), None),
    };
    Some(Banner { is_before: when == "Before", title: title.into(), argument })
}

/// The dump by itself. Under `-print-changed=diff`, that is its new side.
pub fn dump_text(text: &str) -> String {
    let lines = wrappers::lines(text);
    let is_diff = lines.iter().any(|line| line.text.starts_with(['+', '-']));
    if is_diff { joined(&new_side(&lines)) } else { joined(&lines) }
}

/// A dump's blocks and instructions, without their slot indexes.
fn code<'a>(lines: &[Line<'a>]) -> impl Iterator<Item = &'a str> {
    let lines = lines.iter().filter(|line| !line.text.starts_with('#'));
    lines.map(|&line| without_slot(line).1.text)
}
