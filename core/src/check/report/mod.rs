//! Verdicts in words, with the instructions and lanes to mark.

mod hazard;
mod lanes;
mod open;
mod wrong;

use lanescope_protocol::Span;
use lanescope_protocol::check::{
    Comparison, Mark, MarkedLane, OpenPlace, Role, Side, Verdict, Witness,
};

use crate::exec::lower::Lowered;
use crate::mir::{Function, Inst};
use crate::text::print;

/// Where an instruction stands in its side's text, and on which line.
pub type Locate<'a> = &'a dyn Fn(Side, Inst) -> Option<(Span, u32)>;

const SIDES: [Side; 2] = [Side::Before, Side::After];

pub struct Reporter<'a> {
    lowered: &'a Lowered<'a>,
    locate: Locate<'a>,
    pub compared_lanes: u32,
    sentences: Vec<String>,
    path: Vec<String>,
    marks: Vec<Mark>,
    open: Vec<OpenPlace>,
    witness: Option<Witness>,
}

impl<'a> Reporter<'a> {
    pub fn new(lowered: &'a Lowered<'a>, locate: Locate<'a>) -> Self {
        let (sentences, path, marks, open) = Default::default();
        Self { lowered, locate, compared_lanes: 0, sentences, path, marks, open, witness: None }
    }

    pub fn finish(self, verdict: Verdict) -> Comparison {
        Comparison {
            function: self.function(Side::Before).name.clone(),
            verdict,
            message: self.sentences.join(" "),
            path: self.path,
            compared_lanes: self.compared_lanes,
            marks: self.marks,
            open: self.open,
            witness: self.witness,
        }
    }

    pub fn say(&mut self, sentence: impl Into<String>) {
        self.sentences.push(sentence.into());
    }

    pub fn proved(&mut self) {
        self.say(match self.compared_lanes {
            0 => {
                "Nothing observable reads a defined lane, so this proof says nothing about values."
                    .into()
            }
            1 => "On every path, the 1 defined lane that is observed keeps its value.".into(),
            count => format!(
                "On every path, the {count} defined lanes that are observed keep their values."
            ),
        });
    }

    pub fn malformed(&mut self, side: Side, inst: Inst) {
        let label = "names a sub-register that its register lacks";
        self.mark(side, Role::Reader, inst, label, None);
        self.say(format!(
            "{} {label}, or has other operands that do not fit it.",
            self.name(side, inst)
        ));
    }

    fn function(&self, side: Side) -> &'a Function {
        self.lowered.programs[side as usize].function
    }

    /// "`COPY` (after, line 9)"
    fn name(&self, side: Side, inst: Inst) -> String {
        let function = self.function(side);
        let opcode = function[inst].name(function.target());
        let place = match (self.locate)(side, inst) {
            Some((_, line)) => format!("line {line}"),
            None => print::block_name(function, function.block_of(inst)),
        };
        let side = if side == Side::Before { "before" } else { "after" };
        format!("`{opcode}` ({side}, {place})")
    }

    /// Marks the instruction, and returns its name.
    fn marked(&mut self, side: Side, role: Role, inst: Inst, label: &str) -> String {
        self.mark(side, role, inst, label, None);
        self.name(side, inst)
    }

    fn mark(&mut self, side: Side, role: Role, inst: Inst, label: &str, lane: Option<MarkedLane>) {
        let (span, line) = (self.locate)(side, inst).unzip();
        let origin = self.function(side)[inst].origin;
        self.marks.push(Mark { side, role, span, line, origin, label: label.into(), lane });
    }
}
