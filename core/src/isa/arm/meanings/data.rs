//! Data processing: arithmetic, logic, moves and compares.

use super::predication::cpsr;
use super::shifter::{self, ASR, LSL, LSR, ROR, RRX, Shifted, Source};
use super::{Form, Predicated, r};
use crate::isa::arm_shared::flags::{self, Flags};
use crate::isa::arm_shared::lanes;
use crate::meaning::{Context, Value, undefined};
use Operation::{Arithmetic, Logical};
use Source::*;

#[derive(Clone, Copy)]
enum Operation {
    Logical(fn(Value, Value) -> Value),
    /// It also gets the C flag.
    Arithmetic(fn(Value, Value, Value) -> (Value, Flags)),
}

const ADD: Operation = Arithmetic(|a, b, _| flags::add(a, b, None));
const SUBTRACT: Operation = Arithmetic(|a, b, _| flags::subtract(a, b, None));
const AND: Operation = Logical(|a, b| a & b);
const EOR: Operation = Logical(|a, b| a ^ b);

const BINARY: [(&str, Operation); 11] = [
    ("ADD", ADD),
    ("SUB", SUBTRACT),
    ("RSB", Arithmetic(|a, b, _| flags::subtract(b, a, None))),
    ("ADC", Arithmetic(|a, b, c| flags::add(a, b, Some(c)))),
    ("SBC", Arithmetic(|a, b, c| flags::subtract(a, b, Some(c)))),
    ("RSC", Arithmetic(|a, b, c| flags::subtract(b, a, Some(c)))),
    ("AND", AND),
    ("EOR", EOR),
    ("BIC", Logical(|a, b| a & !b)),
    ("ORR", Logical(|a, b| a | b)),
    ("ORN", Logical(|a, b| a | !b)),
];

const COMPARES: [(&str, Operation); 4] =
    [("CMP", SUBTRACT), ("CMN{,z}", ADD), ("TST", AND), ("TEQ", EOR)];

/// `@` stands for the operation's name. An `S` after it marks a pseudo that sets the flags.
const SOURCES: [(&str, Source); 10] = [
    ("@{,S}ri", Rotated),
    ("t2@{,S}ri t2@spImm", Modified),
    ("tRSB{,S}", Zero),
    ("{,t,t2}@{,S}rr t@{,S,r,hir,hirr,spr,rSP}", Register),
    ("@{,S}rsi t2@{,S}rs", ShiftedByImmediate),
    ("@{,S}rsr", ShiftedByRegister),
    ("t@{,S}i3", Unsigned(7, 1)),
    ("t@{,S}i8", Unsigned(255, 1)),
    ("t2@{ri12,spImm12}", Unsigned(4095, 1)),
    ("t@{spi,rSPi}", Unsigned(255, 4)),
];

/// A `CC` form has the old value as its first source.
const MOVES: [(&str, Source); 16] = [
    ("{,t,t2}MOV{,CC}r MOVr_TC tMOVSr {,t2}MVNr tMVN", Register),
    ("{MOV,MVN}{,CC}i", Rotated),
    ("t2{MOV,MVN}{,CC}i", Modified),
    ("tMOVi8", Unsigned(255, 1)),
    ("{,t2}MOV{,CC}i16", Halfword),
    ("{,t2}MOV{,CC}i32imm", Word),
    ("{MOV,MVN}{,CC}si t2MVNs", ShiftedByImmediate),
    ("{MOV,MVN}{,CC}sr", ShiftedByRegister),
    ("t{,2}LSLr{r,i} tLSLSri t2MOVCClsl", Shift(LSL)),
    ("t{,2}LSRr{r,i} t2MOVCClsr", Shift(LSR)),
    ("t{,2}ASRr{r,i} t2MOVCCasr", Shift(ASR)),
    ("t2RORr{r,i} tROR t2MOVCCror", Shift(ROR)),
    ("{,t2}ASRs1", ShiftOnce(ASR)),
    ("{,t2}LSRs1", ShiftOnce(LSR)),
    ("{,t2}RRX", ShiftOnce(RRX)),
    ("{,t}LDRLIT_ga_abs {,t,t2}LEApcrel{,JT} {,t,t2}ADR", Word),
];

/// What becomes of the second source when the condition fails.
const SELECTS: [(&str, lanes::Unary); 4] =
    [("t2CSEL", |b| b), ("t2CSINC", |b| b + 1), ("t2CSINV", |b| !b), ("t2CSNEG", |b| -b)];

pub fn define(table: &mut Predicated) {
    for (name, operation) in BINARY.into_iter().chain(COMPARES) {
        for (patterns, source) in SOURCES {
            if matches!(source, Zero) && name != "RSB" {
                continue;
            }
            table.add_each(patterns.replace('@', name), |_, form| {
                Some(move |m: &Context| {
                    operation.run(m, form, r(m, form.first), source.read(m, form.first + 1));
                })
            });
        }
    }
    for (patterns, source) in MOVES {
        table.add_each(patterns, |name, form| {
            let position = form.first + usize::from(name.contains("CC"));
            let operation = Logical(if name.contains("MVN") { |_, b| !b } else { |_, b| b });
            let is_relative = name.ends_with("ADR");
            Some(move |m: &Context| {
                if is_relative && m.instruction.imm(position).is_some() {
                    m.unsupported();
                }
                operation.run(m, form, undefined(32), source.read(m, position));
            })
        });
    }
    table.add("{,t2}MOVTi16", |m| m.set(0, m.value(1, 16).concat(shifter::halfword(m, 2))));
    table.add("tMOVi32imm", |m| set_and_clobber_flags(m, r(m, 1)));
    table.add("tADDframe", |m| set_and_clobber_flags(m, r(m, 1) + r(m, 2)));
    // This one's "predicate" is the condition of a select.
    table.0.add("tMOVCCr_pseudo", |m| {
        m.set(0, Flags::read(m, 4).hold(m.imm_within(3, 0..=14)).select(r(m, 2), r(m, 1)));
    });
    for (name, otherwise) in SELECTS {
        table.0.add(name, move |m| {
            m.set(0, cpsr(m).hold(m.imm_within(3, 0..=14)).select(r(m, 1), otherwise(r(m, 2))));
        });
    }
    position_independent_addresses(table);
}

/// Only the pseudos. They expand to a PICADD of a pool entry whose contents are not known.
fn position_independent_addresses(table: &mut Predicated) {
    fn address(m: &Context) -> Value {
        match m.target_flags(1) {
            "" => m.address(1),
            "arm-got" => m.got_entry(1),
            _ => r(m, 1),
        }
    }
    table.add("{,t,t2}LDRLIT_ga_pcrel {,t2}MOV_ga_pcrel", |m| m.set(0, address(m)));
    table.add("{LDRLIT,MOV}_ga_pcrel_ldr", |m| m.set(0, m.load(address(m), 32)));
}

pub fn set_and_clobber_flags(m: &Context, value: Value) {
    m.set(0, value);
    m.set("cpsr", undefined(32));
}

impl Operation {
    fn run(self, m: &Context, form: Form, a: Value, (b, carry): Shifted) {
        let (result, flags) = match self {
            Logical(operation) => {
                let result = operation(a, b);
                (result, Value::join(carry.into_iter().chain([result.eq(0), result.sign()])))
            }
            Arithmetic(operation) => {
                let (result, flags) = operation(a, b, cpsr(m).c);
                (result, flags.packed())
            }
        };
        // A compare has no def.
        if form.first > 0 {
            m.set(0, result);
        }
        form.set_flags(m, flags);
    }
}
