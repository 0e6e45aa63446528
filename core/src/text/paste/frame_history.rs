//! What a dump does not say of its frame, and its place in a log does.

use super::banner::Banner;
use crate::text::line::Line;

const NOTE: &str = "; The log shows:";
const LOWERED: &str = "frame-lowered";
const SPILL_SLOT: &str = "spill-slot=fi#";

#[derive(Clone, Default)]
pub struct FrameFacts {
    /// Prologue and epilogue insertion has run.
    pub is_lowered: bool,
    /// The `N` of each `fi#N` that an allocator or prologue insertion made, in order.
    pub spill_slots: Vec<i32>,
}

impl FrameFacts {
    /// A line to put before a dump that is taken out of its log. Empty if there is nothing to say.
    pub fn note(&self) -> String {
        let slots = self.spill_slots.iter().map(|index| format!(" {SPILL_SLOT}{index}"));
        let words: String =
            self.is_lowered.then(|| format!(" {LOWERED}")).into_iter().chain(slots).collect();
        if words.is_empty() { words } else { format!("{NOTE}{words}\n") }
    }

    fn from_note(text: &str) -> Option<Self> {
        let words = text.strip_prefix(NOTE)?.split(' ');
        let slots = words.clone().filter_map(|word| word.strip_prefix(SPILL_SLOT)?.parse().ok());
        let mut spill_slots: Vec<i32> = slots.collect();
        spill_slots.sort();
        Some(Self { is_lowered: words.clone().any(|word| word == LOWERED), spill_slots })
    }
}

/// Follows the frames of a log's functions. Give it every line, in order.
#[derive(Default)]
pub struct FrameHistory<'a> {
    frames: rustc_hash::FxHashMap<&'a str, Frame>,
    banner: Option<Banner>,
    noted: Option<FrameFacts>,
    /// The objects of the dump that is being read.
    objects: Vec<i32>,
}

#[derive(Default)]
struct Frame {
    facts: FrameFacts,
    /// The lowest and highest object of the last dump. Objects are never renumbered.
    objects: Option<(i32, i32)>,
    /// The last dump's banner, if it was printed before its pass.
    begun: Option<Banner>,
}

impl<'a> FrameHistory<'a> {
    pub fn see(&mut self, line: Line<'a>) {
        let text = line.text.trim_start_matches([' ', '+']);
        if let Some((index, _)) = text.strip_prefix("fi#").and_then(|rest| rest.split_once(':')) {
            self.objects.extend(index.parse::<i32>());
        } else if !text.starts_with(['#', ';', '*']) {
        } else if let Some(facts) = FrameFacts::from_note(text) {
            self.noted = Some(facts);
        } else if let Some(banner) = Banner::of(line) {
            // `-print-changed` names the function, and may print no dump.
            let unchanged =
                text.rsplit_once(" omitted because").and_then(|it| it.0.rsplit_once(" on "));
            match unchanged {
                Some((_, name)) if lowers_frame(&banner) => {
                    self.frames.entry(name).or_default().facts.is_lowered = true;
                }
                Some(_) => {}
                None => self.banner = Some(banner),
            }
        }
    }

    /// Call it at the last line of each dump.
    pub fn end_dump(&mut self, function: &'a str) -> FrameFacts {
        let frame = self.frames.entry(function).or_default();
        let (banner, begun) = (self.banner.take(), frame.begun.take());
        let pass = banner.as_ref().filter(|banner| !banner.is_before).or(begun.as_ref());
        if let Some(facts) = self.noted.take() {
            frame.facts = facts;
        }
        frame.facts.is_lowered |= pass.into_iter().chain(&begun).any(lowers_frame);
        if let Some((lowest, highest)) = frame.objects
            && pass.is_some_and(|pass| lowers_frame(pass) || allocates_registers(pass))
        {
            let made = self.objects.iter().filter(|index| !(lowest..=highest).contains(index));
            frame.facts.spill_slots.extend(made);
            frame.facts.spill_slots.sort();
        }
        let bounds =
            |(lowest, highest): (i32, i32), index: i32| (lowest.min(index), highest.max(index));
        frame.objects = Some(self.objects.drain(..).fold((0, -1), bounds));
        frame.begun = banner.filter(|banner| banner.is_before);
        frame.facts.clone()
    }
}

// Titles, since older versions give no argument. The new pass manager's are class names.

fn lowers_frame(pass: &Banner) -> bool {
    ["Prologue/Epilogue Insertion", "PrologEpilogInserter"].iter().any(|it| pass.title.contains(it))
}

fn allocates_registers(pass: &Banner) -> bool {
    ["Register Allocator", "RAGreedy", "RegAllocFast"].iter().any(|it| pass.title.contains(it))
}
