//! An index of a log of dumps, such as `-print-after-all` writes. Nothing is parsed yet.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::banner::Banner;
use super::diff::new_side;
use super::frame_history::{FrameFacts, FrameHistory};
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
    pub frame: FrameFacts,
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
    let mut history = FrameHistory::default();
    for (number, &line) in lines.iter().enumerate() {
        history.see(line);
        let unmarked = line.skip(usize::from(line.text.starts_with('+')));
        if let Some((name, _)) = dump_header(unmarked) {
            let position = *positions.entry(name).or_insert_with(|| {
                let ir = module.summary(name);
                functions.push(LoggedFunction { name: name.into(), ir, dumps: Vec::new() });
                functions.len() - 1
            });
            let start = log[..line.offset as usize].rfind('\n').map_or(0, |end| end + 1);
            open = Some((position, name, number, start, banner.take()));
        } else if ends_dump(unmarked) {
            // A dump that a crash cut short never gets here.
            if let Some((position, name, first, start, banner)) = open.take() {
                let own = &lines[first..number];
                let has_changed =
                    latest.insert(position, own).is_none_or(|it| !code(it).eq(code(own)));
                let bytes = start..line.span().end as usize;
                let frame = history.end_dump(name);
                functions[position].dumps.push(LoggedDump { bytes, banner, has_changed, frame });
            }
        } else if let Some(found) = Banner::of(line) {
            banner = Some(found);
        }
    }
    functions.retain(|function| !function.dumps.is_empty());
    functions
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
