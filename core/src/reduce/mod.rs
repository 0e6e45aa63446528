//! Shrinking a function. This module proposes smaller ones; whoever drives it judges them.
//!
//! A round goes through every kind of edit, from the coarsest to the finest, and rounds follow one
//! another until one changes nothing.
//!
//! In LLVM: `llvm-reduce`.

mod blocks;
mod details;
mod instructions;

use crate::mir::{Block, Function, Inst};
use crate::text::MirFile;
use crate::text::print::{self, Naming, Style};
use crate::text::standalone::{forget_unused_registers, make_standalone};
use details::Detail;
use instructions::Orphans;

#[derive(Clone)]
pub struct Candidate {
    /// With one function.
    pub file: MirFile,
    /// Whether it has `registers:`, which decides how llc numbers registers.
    lists_registers: bool,
}

/// Each accepted edit lowers this, so the search ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub instructions: usize,
    blocks: usize,
    bytes: usize,
}

enum Edit {
    ForgetModule,
    ForgetRegisterList,
    /// Keeps only this one of the block's edges, or none.
    KeepEdge(Block, Option<Block>),
    JoinWithSuccessor(Block),
    Remove(Vec<Inst>, Orphans),
    /// Removes an instruction, and gives its readers its operand at this position.
    Bypass(Inst, usize),
    Drop(Detail),
}

#[derive(Clone, Copy)]
enum Phase {
    Header,
    Edges,
    /// Runs of this many instructions.
    Runs(usize),
    Bypasses,
    Details,
}

pub struct Search {
    best: Candidate,
    size: Size,
    phase: Phase,
    /// The next edit is the last.
    agenda: Vec<Edit>,
    has_shrunk_this_round: bool,
}

impl Candidate {
    pub fn new(mut file: MirFile) -> Self {
        forget_unused_registers(&mut file.functions[0]);
        Self { file, lists_registers: true }
    }

    /// The `registers:` list has only those that are in use.
    pub fn text(&self) -> String {
        let text = print::file(&self.file, Style { naming: Naming::Written, simplify: true }).text;
        let function = &self.file.functions[0];
        let used = function
            .vregs()
            .filter(|&reg| self.lists_registers && function.references(reg).next().is_some());
        let used: rustc_hash::FxHashSet<u32> =
            used.filter_map(|reg| function[reg].written_number).collect();
        let mut is_in_list = false;
        let is_kept = |line: &&str| {
            is_in_list = *line == "registers:\n" || (is_in_list && line.starts_with(' '));
            let id = line
                .strip_prefix("  - { id: ")
                .and_then(|rest| rest.split(',').next()?.parse().ok());
            !is_in_list || id.map_or(!used.is_empty(), |id| used.contains(&id))
        };
        text.split_inclusive('\n').filter(is_kept).collect()
    }

    fn size(&self, text: &str) -> Size {
        let function = &self.file.functions[0];
        Size {
            instructions: function.all_insts().count(),
            blocks: function.blocks().count(),
            bytes: text.len(),
        }
    }

    fn edited(&self, edit: &Edit) -> Option<Self> {
        let mut candidate = self.clone();
        let function = &mut candidate.file.functions[0];
        match edit {
            Edit::ForgetModule => {
                candidate.file.ir_module.take()?;
                make_standalone(&mut candidate.file);
            }
            Edit::ForgetRegisterList => {
                std::mem::take(&mut candidate.lists_registers).then_some(())?
            }
            Edit::KeepEdge(block, kept) => blocks::keep_edge(function, *block, *kept)?,
            Edit::JoinWithSuccessor(block) => blocks::join_with_successor(function, *block)?,
            Edit::Remove(insts, orphans) => instructions::remove(function, insts, *orphans)?,
            Edit::Bypass(inst, position) => instructions::bypass(function, *inst, *position)?,
            Edit::Drop(detail) => details::drop(function, detail)?,
        }
        forget_unused_registers(&mut candidate.file.functions[0]);
        Some(candidate)
    }
}

impl Search {
    pub fn new(start: Candidate) -> Self {
        let agenda = edits(&start.file.functions[0], Phase::Header);
        let size = start.size(&start.text());
        Self { best: start, size, phase: Phase::Header, agenda, has_shrunk_this_round: false }
    }

    pub fn best(&self) -> &Candidate {
        &self.best
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Has the text of one smaller candidate judged. Returns `false` if none is left.
    pub fn step(&mut self, keeps_finding: impl FnOnce(&str) -> bool) -> bool {
        while let Some(edit) = self.next_edit() {
            let Some(candidate) = self.best.edited(&edit) else { continue };
            let text = candidate.text();
            let size = candidate.size(&text);
            if size < self.size {
                if keeps_finding(&text) {
                    (self.best, self.size, self.has_shrunk_this_round) = (candidate, size, true);
                }
                return true;
            }
        }
        false
    }

    fn next_edit(&mut self) -> Option<Edit> {
        while self.agenda.is_empty() {
            let half = self.size.instructions.div_ceil(2).max(1);
            self.phase = match self.phase {
                Phase::Header => Phase::Edges,
                Phase::Edges => Phase::Runs(half),
                Phase::Runs(1) => Phase::Bypasses,
                Phase::Runs(length) => Phase::Runs(length.div_ceil(2).min(half)),
                Phase::Bypasses => Phase::Details,
                Phase::Details if std::mem::take(&mut self.has_shrunk_this_round) => Phase::Header,
                Phase::Details => return None,
            };
            self.agenda = edits(&self.best.file.functions[0], self.phase);
        }
        self.agenda.pop()
    }
}

/// They are tried from the last, so that readers go before what they read.
fn edits(function: &Function, phase: Phase) -> Vec<Edit> {
    let insts: Vec<Inst> = function.all_insts().collect();
    match phase {
        Phase::Header => vec![Edit::ForgetRegisterList, Edit::ForgetModule],
        Phase::Edges => {
            let of_block = |block: Block| {
                let edges =
                    function[block].successors().map(move |kept| Edit::KeepEdge(block, Some(kept)));
                [Edit::JoinWithSuccessor(block)]
                    .into_iter()
                    .chain(edges)
                    .chain([Edit::KeepEdge(block, None)])
            };
            // From the entry on, because an early edge takes the most with it.
            let blocks: Vec<Block> = function.blocks().collect();
            blocks.into_iter().rev().flat_map(of_block).collect()
        }
        Phase::Runs(length) => {
            let ways = [Orphans::Undefined, Orphans::Arguments, Orphans::Removed];
            insts
                .chunks(length)
                .flat_map(|run| ways.map(|way| Edit::Remove(run.to_vec(), way)))
                .collect()
        }
        Phase::Bypasses => {
            let of_inst = |&inst: &Inst| {
                (1..function[inst].operands.len()).map(move |at| Edit::Bypass(inst, at))
            };
            insts.iter().flat_map(of_inst).collect()
        }
        Phase::Details => details::all(function).into_iter().map(Edit::Drop).collect(),
    }
}
