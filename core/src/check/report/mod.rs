//! Verdicts in words, with the instructions and lanes to mark.

mod difference;
mod hazard;
mod lanes;
mod misfit;
mod trail;

use lanescope_protocol::Span;
use lanescope_protocol::check::{Comparison, Mark, MarkedLane, Role, Side, Verdict};

use super::align::{Node, Product};
use super::cells::Cells;
use super::events::Mismatch;
use super::program::{Code, Program};
use crate::mir::{Function, Inst};
use crate::text::print;

/// Where an instruction stands in its side's text, and on which line.
pub type Locate<'a> = &'a dyn Fn(Side, Inst) -> Option<(Span, u32)>;

/// A longer path is given by its ends.
const MAX_SPOKEN_BLOCKS: usize = 12;

pub struct Reporter<'a, 'b> {
    programs: &'b [Program<'a>; 2],
    pub cells: &'b mut Cells<'a>,
    locate: Locate<'b>,
    pub compared_lanes: u32,
    sentences: Vec<String>,
    path: Vec<String>,
    marks: Vec<Mark>,
}

impl<'a, 'b> Reporter<'a, 'b> {
    pub fn new(
        programs: &'b [Program<'a>; 2],
        cells: &'b mut Cells<'a>,
        locate: Locate<'b>,
    ) -> Self {
        let (sentences, path, marks) = Default::default();
        Self { programs, cells, locate, compared_lanes: 0, sentences, path, marks }
    }

    pub fn finish(self, verdict: Verdict) -> Comparison {
        Comparison {
            function: self.function(Side::Before).name.clone(),
            verdict,
            message: self.sentences.join(" "),
            path: self.path,
            compared_lanes: self.compared_lanes,
            marks: self.marks,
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
        self.mark(side, Role::Reader, inst, "names a part that its register lacks", None);
        self.say(format!("{} names a part that its register lacks.", self.name(side, inst)));
    }

    pub fn mismatch(
        &mut self,
        product: &Product,
        node: Node,
        mismatch: Mismatch,
        verdict: Verdict,
    ) {
        let sentence = match mismatch {
            Mismatch::Control(last) => {
                let [before, after] = [Side::Before, Side::After].map(|side| {
                    let inst = last[side as usize].inspect(|&it| {
                        self.mark(side, Role::Reader, it, "branches differently", None)
                    });
                    inst.map_or("the end of a block".into(), |inst| self.name(side, inst))
                });
                format!(
                    "The branches do not pair up: control reaches {after} where it used to reach {before}."
                )
            }
            Mismatch::Unpaired(events) => {
                let names = [Side::Before, Side::After].map(|side| {
                    let inst = events[side as usize]?;
                    self.mark(side, Role::Reader, inst, "has no counterpart", None);
                    Some(self.name(side, inst))
                });
                match names {
                    [Some(before), Some(after)] => {
                        format!("{after} stands where {before} stood.")
                    }
                    [Some(before), None] => {
                        format!("{before} was observable, and is gone.")
                    }
                    [None, after] => format!(
                        "{} is observable, and was not there before the pass.",
                        after.unwrap_or_default()
                    ),
                }
            }
            Mismatch::Reordered { first, second, .. } => {
                self.mark(Side::After, Role::Reader, first, "now comes first", None);
                self.mark(Side::After, Role::Observer, second, "used to come first", None);
                let [first, second] = [first, second].map(|inst| self.name(Side::After, inst));
                format!("{first} now comes before {second}; before the pass it came after.")
            }
        };
        self.say(sentence);
        match (verdict, mismatch) {
            (Verdict::Wrong, _) => {
                self.give_path(product, &product.route(Node::ENTRY, node), usize::MAX)
            }
            (_, Mismatch::Reordered { .. }) => {
                self.say("Nothing in the MIR shows that they are independent.")
            }
            _ => self.say("The checker has no model for this rewrite."),
        }
    }

    /// The blocks of *after* along `nodes`, up to the step numbered `end` in the last of them.
    fn give_path(&mut self, product: &Product, nodes: &[Node], end: usize) {
        let program = &self.programs[Side::After as usize];
        for (index, &node) in nodes.iter().enumerate() {
            let trace = &product.nodes[node].traces[Side::After as usize];
            for &position in
                trace.iter().take(if index + 1 == nodes.len() { end } else { usize::MAX })
            {
                if let Code::Enter { block, .. } = program.code[position] {
                    self.path.push(print::block_name(program.function, block));
                }
            }
        }
        let (count, half) = (self.path.len(), MAX_SPOKEN_BLOCKS / 2);
        if count > MAX_SPOKEN_BLOCKS {
            self.say(format!(
                "Path: {}, ..., {}.",
                self.path[..half].join(", "),
                self.path[count - half..].join(", ")
            ));
        } else if count > 1 {
            self.say(format!("Path: {}.", self.path.join(", ")));
        }
    }

    fn function(&self, side: Side) -> &'a Function {
        self.programs[side as usize].function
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

    fn mark(&mut self, side: Side, role: Role, inst: Inst, label: &str, lane: Option<MarkedLane>) {
        let (span, line) = (self.locate)(side, inst).unzip();
        let origin = self.function(side)[inst].origin;
        self.marks.push(Mark { side, role, span, line, origin, label: label.into(), lane });
    }
}
