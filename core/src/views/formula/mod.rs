//! An instruction's meaning in one line: `%2 = %0 + %1; $eflags = flags(%0 + %1)`.
//!
//! The meaning is built as for a run, but over [`Operands`] that have names in place of bits.

mod expression;
mod operands;

use std::cell::RefCell;

use self::expression::{Printer, flag_source};
use self::operands::Operands;
use crate::exec::storage::Storage;
use crate::isa::meanings::Meanings;
use crate::meaning::{Action, Arena, Context, Kind, Operator, Registers, Transfer, Value};
use crate::mir::{Function, Inst, InstFlags, RegOperand};
use crate::text::print;

/// Inner expressions give way to `…` until the line is no longer than this.
const MAX_CHARACTERS: usize = 140;
const DEPTHS: std::ops::RangeInclusive<u32> = 2..=6;
/// Of more statements than this, the first two and the last are shown.
const MAX_STATEMENTS: usize = 4;

pub struct Formulas<'a> {
    function: &'a Function,
    storage: RefCell<Storage<'a>>,
}

impl<'a> Formulas<'a> {
    pub fn new(function: &'a Function) -> Self {
        Self {
            function,
            storage: Storage::new(&[function], function.isa().convention(function), &[]).into(),
        }
    }

    /// Absent for an instruction that has no meaning, or that does nothing.
    pub fn of(&self, inst: Inst) -> Option<String> {
        let (function, instruction) = (self.function, &self.function[inst]);
        let meaning = Meanings::of(function.target()).get(instruction.opcode);
        let meaning = meaning.filter(|_| !instruction.flags.contains(InstFlags::OPAQUE))?;
        let convention = self.storage.borrow().convention.clone();
        let operands = Operands::new(function, &self.storage);
        let (line, _) = Arena::build(|| {
            let context = Context::new(function, instruction, &convention, &operands);
            meaning(&context);
            let actions = context.into_actions();
            let printer = Printer { function, operands: &operands };
            let is_dead = |register: &RegOperand| {
                let mut defs = instruction.defs().filter(|def| def.reg == register.reg);
                defs.all(|def| def.is_dead()) && instruction.defs().any(|it| it.reg == register.reg)
            };
            let mut line = String::new();
            for depth in DEPTHS.rev() {
                line = statements(&printer, &actions, is_dead, depth);
                if line.chars().count() <= MAX_CHARACTERS {
                    return line;
                }
            }
            line.chars().take(MAX_CHARACTERS - 1).chain(['…']).collect()
        })?;
        Some(line).filter(|line| !line.is_empty())
    }
}

fn statements(
    printer: &Printer,
    actions: &[Action],
    is_dead: impl Fn(&RegOperand) -> bool,
    depth: u32,
) -> String {
    let (mut texts, mut flags) = (Vec::new(), Vec::<(RegOperand, Vec<Value>, Value)>::new());
    for action in actions {
        match *action {
            Action::Write { register, offset, value, guard, .. }
                if are_flags(&register, offset, value) =>
            {
                match flags.iter_mut().find(|(other, ..)| other.reg == register.reg) {
                    Some((_, values, _)) => values.push(value),
                    None => flags.push((register, vec![value], guard)),
                }
            }
            _ => texts.push(statement(printer, action, depth)),
        }
    }
    for (register, values, guard) in flags {
        if texts.is_empty() || !is_dead(&register) {
            let source = flag_source(&values).map_or("…".into(), |it| printer.text(it, depth));
            let name = print::operand_text(printer.function, &register);
            texts.push((format!("{name} = flags({source})"), guard));
        }
    }
    let guarded = |(text, guard): (String, Value)| match condition(guard) {
        Some(guard) => format!("if ({}) {text}", printer.text(guard, depth)),
        None => text,
    };
    let mut texts: Vec<String> = texts.into_iter().map(guarded).collect();
    if texts.len() > MAX_STATEMENTS {
        texts.splice(2..texts.len() - 1, ["…".to_owned()]);
    }
    texts.join("; ")
}

/// Single bits of a register that no explicit operand names.
fn are_flags(register: &RegOperand, offset: Option<u32>, value: Value) -> bool {
    let single_bits = value.pieces().iter().filter(|piece| piece.bits() == 1).count();
    let is_field = offset.is_some() && value.bits() == 1;
    register.reg.phys().is_some() && (is_field || (2..=8).contains(&single_bits))
}

fn statement(printer: &Printer, action: &Action, depth: u32) -> (String, Value) {
    let text = |value| printer.text(value, depth);
    match *action {
        Action::Write { register, offset, value, guard, .. } => {
            let (name, own) = (
                print::operand_text(printer.function, &register),
                printer.operands.bits(&register),
            );
            let statement = match (offset, value.bits()) {
                (None | Some(0), bits) if bits >= own && own > 0 => {
                    format!("{name} = {}", text(value.low(own)))
                }
                (offset, bits) => {
                    let field = expression::field(offset.unwrap_or(0), bits);
                    format!("{name}{field} = {}", text(value))
                }
            };
            (statement, guard)
        }
        Action::Count(count) => {
            (format!("count = {}", text(count)), crate::meaning::constant(1, 1))
        }
        Action::Store { address, value, guard } => (
            format!("mem{}[{}] = {}", value.bits(), printer.address(address, depth), text(value)),
            guard,
        ),
        Action::SideEffect { ref name, ref inputs, guard } => {
            (printer.call(name, inputs, depth), guard)
        }
        Action::Transfer { transfer, guard } => {
            let statement = match transfer {
                Transfer::Branch(block) => {
                    format!("goto %{}", print::block_name(printer.function, block))
                }
                Transfer::Jump(address) => format!("goto {}", text(address)),
                Transfer::Call(address) => format!("call {}", text(address)),
                Transfer::TailCall(address) => format!("tail call {}", text(address)),
                Transfer::Return(_) => "return".into(),
                Transfer::Trap => "trap".into(),
            };
            (statement, guard)
        }
    }
}

/// It goes without saying that a thread which is off does nothing.
fn condition(guard: Value) -> Option<Value> {
    let node = guard.data();
    match node.kind {
        Kind::Constant(_) | Kind::IsOn => None,
        Kind::Apply(Operator::And) => {
            node.inputs.into_iter().filter_map(condition).reduce(|one, other| one & other)
        }
        _ => Some(guard),
    }
}
