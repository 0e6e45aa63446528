//! Opening a file, which may be MIR, a lesson, a log or target tables.

use lanescope_protocol::lesson::{LessonPlace, is_lesson};
use lanescope_protocol::page::Pane;
use lanescope_protocol::tables;

use crate::action::{Effect, File, FileId, Worker};
use crate::state::{Opening, State};
use crate::work::Work;

/// The worker holds a log several times over, in an address space of 4 GB.
const MAX_MEGABYTES: u64 = 256;

/// A larger file is likely a log, which only the worker need read.
const SMALL_BYTES: u64 = 4_000_000;

/// What gzip's first two bytes become when they are read as UTF-8.
const GZIP_MAGIC: &str = "\u{1f}\u{fffd}";

/// Whether a text has two dumps, and so may be a log.
pub fn has_several_dumps(text: &str) -> bool {
    text.matches("# Machine code for function ").nth(1).is_some()
}

impl State {
    pub(crate) fn open_file(&mut self, file: File) {
        self.opening = None;
        self.notice = if file.name.to_ascii_lowercase().ends_with(".gz") {
            Some(compressed(&file))
        } else if file.bytes > MAX_MEGABYTES * 1_000_000 {
            Some(format!(
                "`{}` is larger than {MAX_MEGABYTES} MB; llc's `-filter-print-funcs=NAME` logs only one function",
                file.name
            ))
        } else {
            let may_be_log = file.bytes > SMALL_BYTES;
            self.effects.extend((!may_be_log).then_some(Effect::Read(file.id)));
            self.opening = Some(Opening { file, text: None, may_be_log });
            self.forgive(Worker::Checker);
            None
        };
    }

    pub(crate) fn receive_file(&mut self, id: FileId, text: Option<String>) {
        let Some(Opening { file, .. }) = self.opening.take_if(|it| it.file.id == id) else {
            return;
        };
        match text {
            None => self.notice = Some(format!("`{}` could not be read", file.name)),
            Some(text) if text.starts_with(GZIP_MAGIC) => self.notice = Some(compressed(&file)),
            Some(text) if text.starts_with(tables::MAGIC) => {
                self.effects.push(Effect::StoreTables(id))
            }
            Some(text)
                if file.bytes <= SMALL_BYTES && !is_lesson(&text) && has_several_dumps(&text) =>
            {
                self.opening = Some(Opening { file, text: Some(text), may_be_log: true });
            }
            Some(text) => self.open_text(text, file.pane),
        }
    }

    /// The worker has found no log in the file.
    pub(crate) fn open_as_text(&mut self, mut opening: Opening) {
        if let Some(text) = opening.text.take() {
            return self.open_text(text, opening.file.pane);
        }
        self.effects.push(Effect::Read(opening.file.id));
        self.opening = Some(Opening { may_be_log: false, ..opening });
    }

    fn open_text(&mut self, text: String, pane: Pane) {
        if is_lesson(&text) {
            self.enter_lesson(LessonPlace { text, ..LessonPlace::default() });
        } else if pane == Pane::Output {
            let mut work = Work { log: None, logged_step: None, llc: None, ..self.work.clone() };
            (work.output, work.selection.stage) = (Some(text.into()), None);
            self.open(work);
        } else if self.is_for_llc(&text) {
            self.open_in_llc(text.into(), String::new(), 0);
        } else {
            self.open(self.work_with_same_tables(text));
        }
    }
}

fn compressed(file: &File) -> String {
    format!("`{}` is compressed with gzip; unpack it with `gunzip`, and open that", file.name)
}
