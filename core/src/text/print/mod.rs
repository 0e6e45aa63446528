//! Printing MIR as llc does.

mod header;
mod instruction;
mod numbers;
mod style;

use std::ops::Range;

pub use instruction::{Naming, block_name, instruction_text, operand_text, register_name};
pub use style::Style;

use self::numbers::{push_hex, push_number};
use super::file::MirFile;
use super::syntax::inferred_successors;
use crate::mir::{Block, Function, Inst, Probability};
use crate::targets::LaneMask;
use instruction::InstructionPrinter;

/// About what an instruction, a block's header or a live-in takes.
const USUAL_BYTES: usize = 64;

/// Text, and where the instructions stand in it.
#[derive(Default)]
pub struct Printed {
    pub text: String,
    /// For each function, the bytes of each instruction.
    pub places: Vec<Vec<(Inst, Range<usize>)>>,
}

pub fn file(file: &MirFile, style: Style) -> Printed {
    let mut printed = Printed::default();
    if let Some(module) = &file.ir_module {
        printed.text.extend(["--- |\n", module.trim_end(), "\n...\n"]);
    }
    for function in &file.functions {
        printed.add_function(function, style);
    }
    printed
}

impl Printed {
    pub fn add_function(&mut self, function: &Function, style: Style) {
        self.text.push_str("---\n");
        header::print(&mut self.text, function, style);
        self.text.push_str("body:             |\n");
        self.add_body(function, style);
        self.text.push_str("...\n");
    }

    pub fn add_body(&mut self, function: &Function, style: Style) {
        let out = &mut self.text;
        let live_ins: usize = function.blocks().map(|block| function[block].live_ins.len()).sum();
        out.reserve(USUAL_BYTES * (function.inst_limit() + function.block_limit() + live_ins));
        let printer = InstructionPrinter { function, naming: style.naming };
        let mut places = Vec::with_capacity(function.inst_limit());
        for block in function.blocks() {
            if Some(block) != function.entry() {
                out.push('\n');
            }
            block_header(out, function, block, style);
            for inst in function.insts(block) {
                let is_inside = function[inst].is_bundled_with_previous();
                let is_continued = function
                    .next(inst)
                    .is_some_and(|next| function[next].is_bundled_with_previous());
                out.push_str(if is_inside { "      " } else { "    " });
                let start = out.len();
                printer.instruction(out, &function[inst]);
                places.push((inst, start..out.len()));
                out.push_str(match (is_inside, is_continued) {
                    (false, true) => " {\n",
                    (true, false) => "\n    }\n",
                    _ => "\n",
                });
            }
        }
        self.places.push(places);
    }
}

/// A function's name as YAML has it.
pub fn quoted_name(name: &str) -> String {
    let mut text = String::new();
    header::function_name(&mut text, name);
    text
}

/// `bb.2.loop (align 16)`
pub fn block_label(function: &Function, block: Block, naming: Naming) -> String {
    let data = &function[block];
    let mut label = String::from("bb.");
    push_number(&mut label, naming.block_number(function, block));
    if !data.name.is_empty() {
        label.extend([".", &data.name]);
    }
    if !data.attributes.is_empty() {
        label.extend([" (", &data.attributes.join(", "), ")"]);
    }
    label
}

fn block_header(out: &mut String, function: &Function, block: Block, style: Style) {
    let data = &function[block];
    out.extend(["  ", &block_label(function, block, style.naming), ":\n"]);
    let label_end = out.len();
    let even = Probability::ratio(1, data.edges().len() as u64);
    let shows_probabilities =
        !style.simplify || data.edges().iter().any(|edge| edge.probability != even);
    if (shows_probabilities && !data.edges().is_empty())
        || !data.successors().eq(inferred_successors(function, block))
    {
        out.push_str("    successors:");
        for (position, edge) in data.edges().iter().enumerate() {
            out.push_str(if position == 0 { " %bb." } else { ", %bb." });
            push_number(out, style.naming.block_number(function, edge.block));
            if shows_probabilities {
                out.push('(');
                push_hex(out, edge.probability.0.into(), 8, b"0123456789abcdef");
                out.push(')');
            }
        }
        out.push('\n');
    }
    for (position, live_in) in data.live_ins.iter().enumerate() {
        out.extend([
            if position == 0 { "    liveins: $" } else { ", $" },
            function.target().reg_name(live_in.reg),
        ]);
        if live_in.lanes != LaneMask::ALL {
            out.push(':');
            push_hex(out, live_in.lanes.0, 16, b"0123456789ABCDEF");
        }
        if position + 1 == data.live_ins.len() {
            out.push('\n');
        }
    }
    if out.len() > label_end && function.insts(block).next().is_some() {
        out.push('\n');
    }
}
