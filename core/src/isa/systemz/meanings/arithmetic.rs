//! Sums, logic, comparisons, products and quotients on general registers.

use super::condition_code::{self as cc, of_bits, of_comparison, of_logical, of_signed};
use super::operands::Source::{Based, Direct, Indexed, Relative};
use super::operands::{Form, S8, S16, S32, U8, U16, U32, U64, based};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

/// The result, and the condition code if it is set.
type Operation = fn(&Context, Value, Value) -> (Value, Option<Value>);

const ADD: Operation = |_, a, b| {
    let [sum, _, overflow] = a.add_with_carry(b, constant(0, 1));
    (sum, Some(of_signed(sum, overflow)))
};
const SUBTRACT: Operation = |_, a, b| {
    let [difference, _, overflow] = a.sub_with_borrow(b, constant(0, 1));
    (difference, Some(of_signed(difference, overflow)))
};
const ADD_LOGICAL: Operation = |_, a, b| add_logical(a, b, constant(0, 1));
const AND: Operation = |_, a, b| logic(a & b);
const OR: Operation = |_, a, b| logic(a | b);
const XOR: Operation = |_, a, b| logic(a ^ b);

fn add_logical(a: Value, b: Value, carry: Value) -> (Value, Option<Value>) {
    let [sum, carry, _] = a.add_with_carry(b, carry);
    (sum, Some(of_logical(sum, carry)))
}

fn subtract_logical(a: Value, b: Value, borrow: Value) -> (Value, Option<Value>) {
    let [difference, borrow, _] = a.sub_with_borrow(b, borrow);
    (difference, Some(of_logical(difference, !borrow)))
}

fn logic(result: Value) -> (Value, Option<Value>) {
    (result, Some(of_bits(result)))
}

/// Each has the forms `xR`, `xRK`, `x` and `xY` on 32 bits, and `xGR`, `xGRK` and `xG` on 64.
const REGULAR: [(&str, Operation); 9] = [
    ("A", ADD),
    ("S", SUBTRACT),
    ("AL", ADD_LOGICAL),
    ("SL", |_, a, b| subtract_logical(a, b, constant(0, 1))),
    ("ALC", |m, a, b| add_logical(a, b, cc::get(m).bit(1))),
    ("SLB", |m, a, b| subtract_logical(a, b, !cc::get(m).bit(1))),
    ("N", AND),
    ("O", OR),
    ("X", XOR),
];

/// These have only `xRK` and `xGRK`.
const COMPLEMENTED: [(&str, Operation); 5] = [
    ("NC", |_, a, b| logic(a & !b)),
    ("OC", |_, a, b| logic(a | !b)),
    ("NN", |_, a, b| logic(!(a & b))),
    ("NO", |_, a, b| logic(!(a | b))),
    ("NX", |_, a, b| logic(!(a ^ b))),
];

const OTHERS: [(Operation, &[Form]); 6] = [
    (
        ADD,
        &[
            ("AHI{,K,Mux,MuxK}", 32, Direct(S16)),
            ("AFI{,Mux} AIH AHH{H,L}R", 32, Direct(S32)),
            ("AH{,Y}", 32, Indexed(S16)),
            ("AGHI{,K}", 64, Direct(S16)),
            ("AGF{I,R}", 64, Direct(S32)),
            ("AGH", 64, Indexed(S16)),
            ("AGF", 64, Indexed(S32)),
        ],
    ),
    (
        SUBTRACT,
        &[
            ("SHH{H,L}R", 32, Direct(S32)),
            ("SH{,Y}", 32, Indexed(S16)),
            ("SGFR", 64, Direct(S32)),
            ("SGH", 64, Indexed(S16)),
            ("SGF", 64, Indexed(S32)),
        ],
    ),
    (
        ADD_LOGICAL,
        &[
            ("ALHSIK", 32, Direct(S16)),
            ("ALFI ALSIH ALHH{H,L}R", 32, Direct(U32)),
            ("ALGHSIK", 64, Direct(S16)),
            ("ALGF{I,R}", 64, Direct(U32)),
            ("ALGF", 64, Indexed(U32)),
        ],
    ),
    (
        REGULAR[3].1,
        &[
            ("SLFI SLHH{H,L}R", 32, Direct(U32)),
            ("SLGF{I,R}", 64, Direct(U32)),
            ("SLGF", 64, Indexed(U32)),
        ],
    ),
    (
        |_, a, b| (a * b, None),
        &[
            ("MHI", 32, Direct(S16)),
            ("MS{R,FI}", 32, Direct(S32)),
            ("MH{,Y}", 32, Indexed(S16)),
            ("MS{,Y}", 32, Indexed(S32)),
            ("MGHI", 64, Direct(S16)),
            ("MSGF{I,R}", 64, Direct(S32)),
            ("MSGR", 64, Direct(U64)),
            ("MGH", 64, Indexed(S16)),
            ("MSGF", 64, Indexed(S32)),
            ("MSG", 64, Indexed(U64)),
        ],
    ),
    (
        |_, a, b| {
            let overflow = a.mul_high(b, true).ne((a * b).sign().sext(a.bits()));
            (a * b, Some(of_signed(a * b, overflow)))
        },
        &[
            ("MSRKC", 32, Direct(U32)),
            ("MSC{,_MemFoldPseudo}", 32, Indexed(U32)),
            ("MSGRKC", 64, Direct(U64)),
            ("MSGC{,_MemFoldPseudo}", 64, Indexed(U64)),
        ],
    ),
];

/// They change the memory that their first operand names.
const IN_MEMORY: [(Operation, Form); 7] = [
    (ADD, ("ASI", 32, Direct(S8))),
    (ADD, ("AGSI", 64, Direct(S8))),
    (ADD_LOGICAL, ("ALSI", 32, Direct(S8))),
    (ADD_LOGICAL, ("ALGSI", 64, Direct(S8))),
    (AND, ("NI{,Y}", 8, Direct(U8))),
    (OR, ("OI{,Y}", 8, Direct(U8))),
    (XOR, ("XI{,Y}", 8, Direct(U8))),
];

/// Signed comparisons, and then logical ones.
const COMPARISONS: [&[Form]; 2] = [
    &[
        ("CHI{,Mux}", 32, Direct(S16)),
        ("CR CFI{,Mux} CIH CH{H,L}R", 32, Direct(S32)),
        ("CH{,Y}", 32, Indexed(S16)),
        ("C{,Y,Mux,HF}", 32, Indexed(S32)),
        ("CHRL", 32, Relative(S16)),
        ("CRL", 32, Relative(S32)),
        ("CGHI", 64, Direct(S16)),
        ("CGF{I,R}", 64, Direct(S32)),
        ("CGR", 64, Direct(U64)),
        ("CGH", 64, Indexed(S16)),
        ("CGF", 64, Indexed(S32)),
        ("CG", 64, Indexed(U64)),
        ("CGHRL", 64, Relative(S16)),
        ("CGFRL", 64, Relative(S32)),
        ("CGRL", 64, Relative(U64)),
    ],
    &[
        ("CLR CLFI{,Mux} CLIH CLH{H,L}R", 32, Direct(U32)),
        ("CL{,Y,Mux,HF}", 32, Indexed(U32)),
        ("CLHRL", 32, Relative(U16)),
        ("CLRL", 32, Relative(U32)),
        ("CLGF{I,R}", 64, Direct(U32)),
        ("CLGR", 64, Direct(U64)),
        ("CLGF", 64, Indexed(U32)),
        ("CLG", 64, Indexed(U64)),
        ("CLGHRL", 64, Relative(U16)),
        ("CLGFRL", 64, Relative(U32)),
        ("CLGRL", 64, Relative(U64)),
    ],
];

/// Of memory with an immediate.
const MEMORY_COMPARISONS: [&[Form]; 2] = [
    &[("CHHSI", 16, Direct(S16)), ("CHSI", 32, Direct(S16)), ("CGHSI", 64, Direct(S16))],
    &[
        ("CLI{,Y}", 8, Direct(U8)),
        ("CLHHSI", 16, Direct(U16)),
        ("CLFHSI", 32, Direct(U16)),
        ("CLGHSI", 64, Direct(U16)),
    ],
];

/// The letters that name a field for an immediate, in a register of 32 bits and in one of 64,
/// then the field's offset in the wider register and its width.
pub const FIELDS: [(&str, &str, u32, u32); 6] = [
    ("{LL,HL,LMux}", "LL64", 0, 16),
    ("{LH,HH,HMux}", "LH64", 16, 16),
    ("{LF,HF,FMux}", "LF64", 0, 32),
    ("", "HL64", 32, 16),
    ("", "HH64", 48, 16),
    ("", "HF64", 32, 32),
];

/// The opcodes that work on each field, with their register's width and the field.
pub fn fields(stem: &str) -> impl Iterator<Item = (String, u32, u32, u32)> {
    let forms = FIELDS.into_iter().flat_map(|(narrow, wide, offset, bits)| {
        [(narrow, 32, offset, bits), (wide, 64, offset, bits)]
    });
    forms
        .filter(|form| !form.0.is_empty())
        .map(move |it| (format!("{stem}{}", it.0), it.1, it.2, it.3))
}

fn finish(m: &Context, (result, code): (Value, Option<Value>)) -> Value {
    if let Some(code) = code {
        cc::set(m, code);
    }
    result
}

pub fn define(table: &mut Meanings) {
    let mut add = |names: &str, bits, source: super::operands::Source, operation: Operation| {
        table.add(names, move |m| {
            m.set(0, finish(m, operation(m, m.value(1, bits), source.read(m, 2, bits))));
        });
    };
    for (wide, size) in [("", U32), ("G", U64)] {
        for (stem, operation) in REGULAR {
            add(&format!("{stem}{wide}R{{,K}}"), size.0, Direct(size), operation);
            add(&format!("{stem}{wide}{{,Y,_MemFoldPseudo}}"), size.0, Indexed(size), operation);
        }
        for (stem, operation) in COMPLEMENTED {
            add(&format!("{stem}{wide}RK"), size.0, Direct(size), operation);
        }
    }
    for (operation, forms) in OTHERS {
        forms.iter().for_each(|&(names, bits, source)| add(names, bits, source, operation));
    }
    for (stem, operation) in [("NI", AND), ("OI", OR), ("XI", XOR)] {
        for (names, whole, offset, bits) in fields(stem) {
            table.add(names, move |m| {
                let field = finish(m, operation(m, m.field(1, offset, bits), m.value(2, bits)));
                m.set(0, m.value(1, whole).insert(offset, field));
            });
        }
    }
    for (forms, is_signed) in COMPARISONS.into_iter().zip([true, false]) {
        for &(names, bits, source) in forms {
            table.add(names, move |m| {
                cc::set(m, of_comparison(m.value(0, bits), source.read(m, 1, bits), is_signed));
            });
        }
    }
    define_memory(table);
    define_signs(table);
    define_pairs(table);
}

fn define_memory(table: &mut Meanings) {
    for (operation, (names, bits, source)) in IN_MEMORY {
        table.add(names, move |m| {
            let old = m.load(based(m, 0), bits);
            m.store(based(m, 0), finish(m, operation(m, old, source.read(m, 2, bits))));
        });
    }
    for (forms, is_signed) in MEMORY_COMPARISONS.into_iter().zip([true, false]) {
        for &(names, bits, source) in forms {
            table.add(names, move |m| {
                let stored = m.load(based(m, 0), bits);
                cc::set(m, of_comparison(stored, source.read(m, 2, bits), is_signed));
            });
        }
    }
    for (wide, size) in [("", U32), ("G", U64)] {
        for (stem, operation) in
            [("A", ADD), ("AL", ADD_LOGICAL), ("N", AND), ("O", OR), ("X", XOR)]
        {
            table.add(format!("LA{stem}{wide}"), move |m| {
                let old = Based(size).read(m, 2, size.0);
                m.store(based(m, 2), finish(m, operation(m, old, m.value(1, size.0))));
                m.set(0, old);
            });
        }
    }
    for (names, bits) in [("CS{,Y}", 32), ("CSG", 64), ("CDSG", 128)] {
        table.add(names, move |m| {
            let old = m.load(based(m, 3), bits);
            let differs = old.ne(m.value(1, bits));
            m.store(based(m, 3), differs.select(old, m.value(2, bits)));
            m.set(0, old);
            cc::set(m, differs);
        });
    }
}

fn define_signs(table: &mut Meanings) {
    /// The result, and whether the least number overflows.
    type Unary = (fn(Value) -> Value, i64);
    let operations: [(&str, Unary); 4] = [
        ("LT", (|a| a, 0)),
        ("LC", (|a| -a, 1)),
        ("LP", (Value::abs, 1)),
        ("LN", (|a| -a.abs(), 0)),
    ];
    let forms = [
        ("R", 32, Direct(U32)),
        ("GR", 64, Direct(U64)),
        ("GFR", 64, Direct(S32)),
        ("", 32, Indexed(U32)),
        ("G", 64, Indexed(U64)),
        ("GF", 64, Indexed(S32)),
    ];
    for (stem, (operation, overflows)) in operations {
        for &(suffix, bits, source) in &forms[..if stem == "LT" { 6 } else { 3 }] {
            table.add(format!("{stem}{suffix}"), move |m| {
                let a = source.read(m, 1, bits);
                m.set(0, operation(a));
                cc::set(m, of_signed(operation(a), a.sign() & operation(a).sign() & overflows));
            });
        }
    }
}

/// The 32-bit forms work on the low word of each register of a pair, and keep the high word.
fn set_pair(m: &Context, even: Value, odd: Value) {
    m.set(0, m.value(1, 128).insert(0, odd).insert(64, even));
}

fn define_pairs(table: &mut Meanings) {
    let forms = |(register, memory), size| [(register, Direct(size)), (memory, Indexed(size))];
    for (names, size, is_signed) in [
        (("MR", "M{,FY}"), U32, true),
        (("MLR", "ML"), U32, false),
        (("", "MG"), U64, true),
        (("MLGR", "MLG"), U64, false),
    ] {
        for (names, source) in forms(names, size) {
            table.add(names, move |m| {
                let (a, b) = (m.value(1, size.0), source.read(m, 2, size.0));
                set_pair(m, a.mul_high(b, is_signed), a * b);
            });
        }
    }
    table.add("MGRK", |m| {
        let (a, b) = (m.value(1, 64), m.value(2, 64));
        m.set(0, (a * b).concat(a.mul_high(b, true)));
    });
    for (names, size, is_signed) in
        [(("DR", "D"), U32, true), (("DLR", "DL"), U32, false), (("DLGR", "DLG"), U64, false)]
    {
        for (names, source) in forms(names, size) {
            table.add(names, move |m| {
                let (bits, divisor) = (size.0, source.read(m, 2, size.0));
                let dividend = m.value(1, bits).concat(m.field(1, 64, bits));
                let wide = divisor.extend(2 * bits, is_signed);
                let quotient = dividend.div(wide, is_signed);
                m.trap_if(match is_signed {
                    true => divisor.eq(0) | quotient.ne(quotient.low(bits).sext(2 * bits)),
                    false => !dividend.high(bits).ult(divisor),
                });
                set_pair(m, dividend.rem(wide, is_signed).low(bits), quotient.low(bits));
            });
        }
    }
    for (names, size) in [(("DSGR", "DSG"), U64), (("DSGFR", "DSGF"), S32)] {
        for (names, source) in forms(names, size) {
            table.add(names, move |m| {
                let (a, b) = (m.value(1, 64), source.read(m, 2, 64));
                m.trap_if(b.eq(0) | a.eq(i64::MIN) & b.eq(-1));
                set_pair(m, a.rem(b, true), a.div(b, true));
            });
        }
    }
}
