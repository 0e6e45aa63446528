//! Instructions from memory to memory: `MVC`, `NC`, `OC`, `XC` and `CLC`.
//!
//! They go a byte at a time from the left, so `MVC 1(255,%r1), 0(%r1)` repeats one byte. That is
//! the only overlap that LLVM uses. Any other has no model, and in a pseudo gives undefined bytes.

use super::condition_code::{self as cc, of_comparison};
use super::operands::based;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant, undefined};
use crate::mir::Operand;
use crate::targets::OpcodeTrait;

#[derive(Clone, Copy)]
enum Operation {
    Move,
    Combine(fn(Value, Value) -> Value),
    /// It clears a field that is its own source.
    ExclusiveOr,
    Compare,
}

const OPERATIONS: [(&str, Operation); 5] = [
    ("MVC", Operation::Move),
    ("NC", Operation::Combine(|a, b| a & b)),
    ("OC", Operation::Combine(|a, b| a | b)),
    ("XC", Operation::ExclusiveOr),
    ("CLC", Operation::Compare),
];

/// A pseudo that is longer than this has no meaning.
const MAX_BYTES: i64 = 4096;

/// Bytes that are handled together, if `is_used` is set.
struct Piece {
    offset: i64,
    bits: u32,
    is_used: Value,
}

fn pieces(m: &Context, bytes: i64) -> Vec<Piece> {
    if !(1..=MAX_BYTES).contains(&bytes) {
        m.unsupported();
        return Vec::new();
    }
    let piece = |offset: i64| Piece {
        offset,
        bits: 8 * (bytes - offset).min(16) as u32,
        is_used: constant(1, 1),
    };
    (0..bytes).step_by(16).map(piece).collect()
}

pub fn define(table: &mut Meanings) {
    for (name, operation) in OPERATIONS {
        table.add(name, move |m| {
            let bytes = (m.imm(2).wrapping_sub(1) & 255) + 1;
            run(m, operation, (0, 3), &pieces(m, bytes), constant(bytes - 1, 64));
        });
        table.add(format!("{name}Imm"), move |m| {
            run(m, operation, (0, 2), &pieces(m, m.imm(4).wrapping_add(1)), m.value(4, 64));
        });
    }
    table.add("MemsetImm{Imm,Reg}", |m| {
        for piece in pieces(m, m.imm(2).wrapping_add(2)) {
            m.store(based(m, 0) + piece.offset, m.value(3, 8).splat(piece.bits));
        }
        cc::set(m, undefined(2));
    });
    // Its first operand is the number of the opcode that it executes.
    let target = table.target;
    let numbered =
        OPERATIONS.map(|(name, it)| (target.opcode_named(name).map(|it| it.index()), it));
    table.add("EXRL_Pseudo", move |m| {
        let number = usize::try_from(m.imm(0)).ok();
        let Some(&(_, operation)) = numbered.iter().find(|it| it.0 == number) else {
            m.unsupported();
            return;
        };
        let last = m.value(1, 8);
        let bytes = (0..256).map(|offset| Piece { offset, bits: 8, is_used: !last.ult(offset) });
        run(m, operation, (2, 4), &Vec::from_iter(bytes), last.zext(64));
    });
}

/// How far the first field lies after the second. Where they are in different stack objects, any
/// distance that means no overlap.
fn distance(m: &Context, first: usize, second: usize) -> Value {
    let slot = |position| match m.instruction.operands.get(position) {
        Some(Operand::Stack(slot)) => Some(*slot),
        _ => None,
    };
    let is_spill = |position| {
        slot(position).and_then(|it| m.function.stack.get(it)).is_some_and(|it| it.is_spill_slot())
    };
    match (slot(first), slot(second)) {
        (a, b) if a.is_some() && a == b || m.is_same_reg(first, second) => {
            constant(m.imm(first + 1).wrapping_sub(m.imm(second + 1)), 64)
        }
        (a, b) if a.and(b).is_some() || is_spill(first) || is_spill(second) => constant(-1, 64),
        _ => based(m, first) - based(m, second),
    }
}

/// `last` is the offset of the last byte.
fn run(m: &Context, operation: Operation, at: (usize, usize), pieces: &[Piece], last: Value) {
    let (to, from, distance) = (based(m, at.0), based(m, at.1), distance(m, at.0, at.1));
    let overlaps = match distance.as_constant() {
        Some(known) if known == 0 || known >= MAX_BYTES as u128 => constant(0, 1),
        _ => (distance - 1).ult(last),
    };
    let is_pseudo = m.instruction.is(m.target(), OpcodeTrait::Pseudo);
    let (mut code, mut earlier) = (constant(0, 2), distance);
    for &Piece { offset, bits, is_used } in pieces {
        m.when(is_used, || {
            let [old, source] = [to, from].map(|base| move || m.load(base + offset, bits));
            let mut unless_overlapping = |value, inputs: &[Value]| {
                if is_pseudo || overlaps.as_constant() == Some(0) {
                    return overlaps.select(undefined(bits), value);
                }
                let name = format!("overlapping {}", m.instruction.name(m.target()));
                earlier = m.operator(&name, &[&[earlier], inputs].concat(), bits);
                overlaps.select(earlier, value)
            };
            let new = match operation {
                Operation::Compare => {
                    code =
                        (is_used & code.eq(0)).select(of_comparison(old(), source(), false), code);
                    return;
                }
                Operation::Move if distance.as_constant() == Some(1) => m.load(from, 8).splat(bits),
                Operation::Move if overlaps.as_constant() == Some(0) => source(),
                Operation::Move => {
                    let (first, source) = (m.load(from, 8), source());
                    distance.eq(1).select(first.splat(bits), unless_overlapping(source, &[source]))
                }
                Operation::Combine(combine) => {
                    let both = [old(), source()];
                    unless_overlapping(combine(both[0], both[1]), &both)
                }
                Operation::ExclusiveOr if distance.as_constant() == Some(0) => constant(0, bits),
                Operation::ExclusiveOr => {
                    let both = [old(), source()];
                    let combined = unless_overlapping(both[0] ^ both[1], &both);
                    distance.eq(0).select(constant(0, bits), combined)
                }
            };
            m.store(to + offset, new);
            code = code | (is_used & new.ne(0)).zext(2);
        });
    }
    match operation {
        // Only the pseudo, which may become a loop, changes the code.
        Operation::Move if m.instruction.defs().next().is_none() => {}
        Operation::Move => cc::set(m, undefined(2)),
        Operation::Compare => cc::set(m, code),
        // A longer pseudo is several instructions, and only the last sets the code.
        _ if pieces.last().is_some_and(|it| it.offset >= 256) => cc::set(m, undefined(2)),
        _ => cc::set(m, code),
    }
}
