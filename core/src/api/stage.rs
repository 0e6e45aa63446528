//! The MIR at one point of a pipeline.

use std::fmt::Write;

use lanescope_protocol::intervals::IntervalRow;
use lanescope_protocol::{Diagnostic, LaneOptions, Settings};

use crate::analysis::editor::Editor;
use crate::analysis::intervals::Lanes;
use crate::analysis::physical;
use crate::mir::Function;
use crate::passes::{Note, Pass};
use crate::text::Pasted;
use crate::text::print::{self, Naming, Style};
use crate::text::{MirFile, Outline};
use crate::verify::verify;
use crate::views::assignment::AssignmentView;
use crate::views::drawing::{Drawing, LivenessFormat, draw, write};
use crate::views::explore::LaneView;
use crate::views::pasted_intervals;

const MAX_TABLE_CELLS: usize = 50_000_000;

/// Which numbers virtual registers, blocks and stack objects are printed with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Numbering {
    /// llc's: it numbers them afresh, in the order in which they appear.
    Llc,
    /// The input's, which remarks and the lane table use too.
    AsWritten,
}

/// The functions of a [`crate::Document`] before any pass, or after one.
pub struct Stage {
    pub(crate) pass: Option<&'static Pass>,
    pub(crate) file: MirFile,
    /// For each function.
    pub(crate) remarks: Vec<Vec<Note>>,
    /// The text that the functions were read from, unless a pass made them.
    pub(crate) source: Option<Box<str>>,
    pub(crate) simplify: bool,
}

impl Stage {
    pub(crate) fn new(pass: Option<&'static Pass>, file: MirFile, settings: &Settings) -> Self {
        Self { pass, file, remarks: Vec::new(), source: None, simplify: settings.simplify_mir }
    }

    #[cfg(test)]
    pub(crate) fn functions(&self) -> &[Function] {
        &self.file.functions
    }

    /// The pass that made this stage. The input has none.
    pub fn pass_name(&self) -> Option<&'static str> {
        self.pass.map(|pass| pass.name)
    }

    /// Other methods take a function by its position here.
    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.file.functions.iter().map(|function| function.name.as_str())
    }

    /// A `.mir` file. [`Self::mir_for_llc`] leaves out what llc 22 does not read.
    pub fn mir(&self, numbering: Numbering) -> String {
        let naming = if numbering == Numbering::Llc { Naming::Llc } else { Naming::Written };
        print::file(&self.file, Style { naming, simplify: self.simplify }).text
    }

    /// What the pass said about its decisions, each placed at its instruction's origin in the input.
    pub fn remarks(&self, function: usize) -> Vec<Diagnostic> {
        let place = |note: &Note| self.file.functions[function][note.inst?].origin;
        let notes = self.remarks.get(function).into_iter().flatten();
        let mut remarks: Vec<Diagnostic> =
            notes.map(|note| Diagnostic::note(&note.message).at(place(note))).collect();
        remarks.sort_by_key(|remark| remark.span);
        remarks
    }

    /// What LLVM's verifier would reject in one function, as errors, and lints, as warnings.
    pub fn verify(&self, function: usize) -> Vec<Diagnostic> {
        let Some(function) = self.file.functions.get(function) else { return Vec::new() };
        verify(function).iter().map(|finding| finding.diagnostic(function)).collect()
    }

    /// The liveness of one function, lane by lane.
    #[doc(hidden)]
    pub fn lanes(&self, function: usize) -> Option<LaneView> {
        self.file
            .functions
            .get(function)
            .map(|function| LaneView::new(function.clone(), Lanes::Always))
    }

    /// Where the registers of one function are, if this stage lies between `greedy` and
    /// `virtregrewriter`, or its input has `assigned-phys` keys.
    #[doc(hidden)]
    pub fn assignment(&self, function: usize) -> Option<AssignmentView> {
        AssignmentView::new(self.file.functions.get(function)?)
    }

    /// Every function's liveness, with a row for each instruction and a column for each lane.
    pub fn draw_liveness(&self, format: LivenessFormat) -> String {
        draw(&self.drawings(format), format)
    }

    /// The same, handed to `out` piece by piece, so that it need not fit in memory. Tables of more
    /// than 50 million cells in all are refused, before anything is written.
    pub fn write_liveness(
        &self,
        format: LivenessFormat,
        mut out: impl FnMut(&str),
    ) -> Result<(), Diagnostic> {
        let drawings = self.drawings(format);
        let mut counts = drawings.iter().flat_map(Drawing::cell_counts);
        counts.try_fold(MAX_TABLE_CELLS, usize::checked_sub).ok_or_else(|| {
            let millions = MAX_TABLE_CELLS / 1_000_000;
            Diagnostic::error(format!("the tables would have more than {millions} million cells"))
                .with_help("`--format=llvm` lists the intervals, at any size")
        })?;
        write(&drawings, format, &mut out);
        Ok(())
    }

    fn drawings(&self, format: LivenessFormat) -> Vec<Drawing<'_>> {
        let options = LaneOptions { unfolded: format != LivenessFormat::Svg, ..Default::default() };
        self.file.functions.iter().map(|it| Drawing::new(it, 0..usize::MAX, &options)).collect()
    }

    /// If the function was read from a dump with LLVM's own `INTERVALS` before it: each of their
    /// ranges beside the recomputed one.
    pub fn pasted_intervals(&self, function: usize) -> Vec<IntervalRow> {
        let input = self.source.as_deref().filter(|input| input.contains("INTERVALS"));
        let written =
            input.and_then(|input| Outline::of(&Pasted::new(input)).written_intervals(function));
        let compare = |written| pasted_intervals::compare(&self.file.functions[function], &written);
        written.map_or(Vec::new(), compare)
    }

    /// Every function's live intervals, as `llc -passes='print<live-intervals>'` prints them.
    pub fn live_intervals(&self) -> String {
        let mut text = String::new();
        for function in &self.file.functions {
            let _ = write_intervals(&mut text, &mut function.clone());
        }
        text
    }
}

fn write_intervals(out: &mut String, function: &mut Function) -> std::fmt::Result {
    let editor = Editor::new(function);
    let (function, slots) = (editor.function(), editor.slots());
    let target = function.target();
    writeln!(
        out,
        "Live intervals for machine function: {}:\n********** INTERVALS **********",
        function.name
    )?;
    for (unit, range) in physical::unit_ranges(function, editor.liveness()) {
        // LLVM computes the other units only when a pass asks for them.
        if range.defs.first().is_some_and(|def| def.is_base()) {
            writeln!(
                out,
                "{} {range}",
                target.reg_name(target.unit_root(unit)).to_ascii_uppercase()
            )?;
        }
    }
    for reg in function.vregs().filter(|&reg| function.is_referenced(reg)) {
        writeln!(out, "{reg} {}  weight:0.000000e+00", editor.interval(reg))?;
    }
    out.push_str("RegMasks:");
    for call in function.all_insts().filter(|&inst| function[inst].reg_masks().next().is_some()) {
        write!(out, " {}", slots.of(call).register())?;
    }
    writeln!(
        out,
        "\n********** MACHINEINSTRS **********\n# Machine code for function {}:",
        function.name
    )?;
    for block in function.blocks() {
        writeln!(
            out,
            "\n{}\t{}:",
            slots.start(block),
            print::block_label(function, block, Naming::Llc)
        )?;
        for inst in function.insts(block) {
            if slots.inst_at(slots.of(inst)) == Some(inst) {
                write!(out, "{}", slots.of(inst))?;
            }
            let indent = if function[inst].is_bundled_with_previous() { "    " } else { "  " };
            writeln!(out, "\t{indent}{}", print::instruction_text(function, inst, Naming::Llc))?;
        }
    }
    writeln!(out, "\n# End machine code for function {}.\n", function.name)
}
