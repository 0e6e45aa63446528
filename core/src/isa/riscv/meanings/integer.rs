//! Integer arithmetic: the base, M, Zba, Zbb, Zbs, Zbkb and Zicond, and addresses.

use super::control::holds;
use super::{low_part, x, xlen};
use crate::isa::families::alternatives;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Symbol, Value, constant};

type Unary = fn(Value) -> Value;
type Binary = fn(Value, Value) -> Value;

/// The forms on whole registers, the forms on words, and the result.
const BINARY: &[(&str, &str, Binary)] = &[
    ("ADD{,I}", "ADD{,I}W", |a, b| a + b),
    ("SUB", "SUBW", |a, b| a - b),
    ("AND{,I}", "", |a, b| a & b),
    ("OR{,I}", "", |a, b| a | b),
    ("XOR{,I}", "", |a, b| a ^ b),
    ("SLL{,I}", "SLL{,I}W", |a, b| a << amount(b)),
    ("SRL{,I}", "SRL{,I}W", |a, b| a >> amount(b)),
    ("SRA{,I}", "SRA{,I}W", |a, b| a.ashr(amount(b))),
    ("SLT{,I}", "", |a, b| a.slt(b).zext(a.bits())),
    ("SLT{,I}U", "", |a, b| a.ult(b).zext(a.bits())),
    ("MUL", "MULW", |a, b| a * b),
    ("MULH", "", |a, b| a.mul_high(b, true)),
    ("MULHU", "", |a, b| a.mul_high(b, false)),
    ("MULHSU", "", mixed_high_product),
    ("DIV", "DIVW", |a, b| a.div(b, true)),
    ("DIVU", "DIVUW", |a, b| a.div(b, false)),
    ("REM", "REMW", |a, b| a.rem(b, true)),
    ("REMU", "REMUW", |a, b| a.rem(b, false)),
    ("ADD_UW", "", |a, b| unsigned_word(a) + b),
    ("SLLI_UW", "", |a, b| unsigned_word(a) << amount(b)),
    ("SH1ADD", "", |a, b| (a << 1) + b),
    ("SH2ADD", "", |a, b| (a << 2) + b),
    ("SH3ADD", "", |a, b| (a << 3) + b),
    ("SH1ADD_UW", "", |a, b| (unsigned_word(a) << 1) + b),
    ("SH2ADD_UW", "", |a, b| (unsigned_word(a) << 2) + b),
    ("SH3ADD_UW", "", |a, b| (unsigned_word(a) << 3) + b),
    ("ANDN", "", |a, b| a & !b),
    ("ORN", "", |a, b| a | !b),
    ("XNOR", "", |a, b| !(a ^ b)),
    ("MIN", "", |a, b| a.min(b, true)),
    ("MINU", "", |a, b| a.min(b, false)),
    ("MAX", "", |a, b| a.max(b, true)),
    ("MAXU", "", |a, b| a.max(b, false)),
    ("ROL", "ROLW", |a, b| a.rotate_left(b)),
    ("ROR{,I}", "ROR{,I}W", |a, b| a.rotate_right(b)),
    ("BSET{,I}", "", |a, b| a | single_bit(b)),
    ("BCLR{,I}", "", |a, b| a & !single_bit(b)),
    ("BINV{,I}", "", |a, b| a ^ single_bit(b)),
    ("BEXT{,I}", "", |a, b| (a >> amount(b)).low(1).zext(a.bits())),
    ("PACK", "PACKW", |a, b| a.low(a.bits() / 2).concat(b.low(a.bits() / 2))),
    ("PACKH", "", |a, b| a.low(8).concat(b.low(8)).zext(a.bits())),
    ("CZERO_EQZ", "", |a, b| b.eq(0).select(constant(0, a.bits()), a)),
    ("CZERO_NEZ", "", |a, b| b.eq(0).select(a, constant(0, a.bits()))),
];

const UNARY: &[(&str, &str, Unary)] = &[
    ("CLZ", "CLZW", Value::leading_zeros),
    ("CTZ", "CTZW", Value::trailing_zeros),
    ("CPOP", "CPOPW", Value::count_ones),
    ("SEXT_B", "", |a| a.low(8).sext(a.bits())),
    ("SEXT_H", "", |a| a.low(16).sext(a.bits())),
    ("ZEXT_H_RV{32,64}", "", |a| a.low(16).zext(a.bits())),
    ("REV8_RV{32,64}", "", |a| a.reverse(8)),
    ("BREV8", "", |a| a.map_lanes(8, |byte| byte.reverse(1))),
    ("ORC_B", "", |a| a.map_lanes(8, |byte| byte.ne(0).sext(8))),
];

pub fn amount(value: Value) -> Value {
    value.low(value.bits().ilog2())
}

/// Of a signed and an unsigned factor.
pub fn mixed_high_product(a: Value, b: Value) -> Value {
    (a.sext(2 * a.bits()) * b.zext(2 * a.bits())).high(a.bits())
}

fn single_bit(position: Value) -> Value {
    constant(1, position.bits()) << amount(position)
}

fn unsigned_word(value: Value) -> Value {
    value.low(32).zext(value.bits())
}

pub fn define(table: &mut Meanings) {
    for &(whole, word, result) in BINARY {
        for (names, most) in [(whole, 64), (word, 32)] {
            let compute = move |m: &Context, first: usize| {
                let input = |position| x(m, position).low(xlen(m).min(most));
                result(input(first), input(first + 1)).sext(xlen(m))
            };
            table.add(names, move |m| m.set(0, compute(m, 1)));
            // A short forward branch around the operation.
            for name in alternatives(names) {
                table.add(format!("PseudoCC{name}"), move |m| {
                    m.set(0, holds(m, 1).select(compute(m, 5), x(m, 4)));
                });
            }
        }
    }
    for &(whole, word, result) in UNARY {
        table.add(whole, move |m| m.set(0, result(x(m, 1))));
        table.add(word, move |m| m.set(0, result(m.value(1, 32)).sext(xlen(m))));
    }
    table.add("LUI", |m| m.set(0, upper(m, 1)));
    table.add("PseudoCCLUI", |m| m.set(0, holds(m, 1).select(upper(m, 5), x(m, 4))));
    table.add("PseudoMovImm PseudoLI", |m| m.set(0, m.value(1, xlen(m))));
    table.add("PseudoMovAddr", |m| m.set(0, upper(m, 1) + x(m, 2)));
    table.add("PseudoAddTPRel", |m| m.set(0, x(m, 1) + x(m, 2)));
    table.add("PseudoLLA", |m| m.set(0, m.address(1)));
    table.add("PseudoLGA", |m| m.set(0, m.load(m.got_entry(1), xlen(m))));
    table.add("AUIPC", |m| m.set(0, pc_relative(m)));
    table.add("CM_MVSA01", |m| {
        m.set(0, m.get("x10"));
        m.set(1, m.get("x11"));
    });
    table.add("CM_MVA01S", |m| {
        m.set("x10", x(m, 0));
        m.set("x11", x(m, 1));
    });
}

/// What `LUI` gives. `%hi` is written as what `%lo` leaves, so that their sum is plainly the address.
fn upper(m: &Context, position: usize) -> Value {
    match m.target_flags(position) {
        "riscv-hi" => m.address(position) - low_part(m.address(position)),
        _ => (m.value(position, 32) << 12).sext(xlen(m)),
    }
}

/// `%pcrel_lo` names the label of its `AUIPC`, so the part that is left for it goes by that label.
fn pc_relative(m: &Context) -> Value {
    let address = match m.target_flags(1) {
        "riscv-pcrel-hi" => m.address(1),
        "riscv-got-hi" => m.got_entry(1),
        _ => return m.unsupported(),
    };
    match m.instruction.trailing("pre-instr-symbol") {
        Some(label) => address - low_part(m.symbol(Symbol::Other(label.into()))),
        None => m.unsupported(),
    }
}
