//! Instructions that make or read masks.

use super::super::xlen;
use super::{Pseudo, add};
use crate::isa::meanings::Meanings;
use crate::meaning::{Value, constant};

type Binary = fn(Value, Value) -> Value;

const COMPARES: [(&str, Binary); 10] = [
    ("MSEQ", |a, b| a.eq(b)),
    ("MSNE", |a, b| a.ne(b)),
    ("MSLT", |a, b| a.slt(b)),
    ("MSLTU", |a, b| a.ult(b)),
    ("MSLE", |a, b| !b.slt(a)),
    ("MSLEU", |a, b| !b.ult(a)),
    ("MSGT", |a, b| b.slt(a)),
    ("MSGTU", |a, b| b.ult(a)),
    ("MADC", |a, b| a.add_with_carry(b, constant(0, 1))[1]),
    ("MSBC", |a, b| a.ult(b)),
];

const LOGIC: [(&str, Binary); 8] = [
    ("AND", |a, b| a & b),
    ("NAND", |a, b| !(a & b)),
    ("ANDN", |a, b| a & !b),
    ("OR", |a, b| a | b),
    ("NOR", |a, b| !(a | b)),
    ("ORN", |a, b| a | !b),
    ("XOR", |a, b| a ^ b),
    ("XNOR", |a, b| !(a ^ b)),
];

/// Of whether an earlier bit is set, and of this bit.
const SCANS: [(&str, Binary); 3] = [
    ("MSBF_M", |seen, bit| !(seen | bit)),
    ("MSIF_M", |seen, _| !seen),
    ("MSOF_M", |seen, bit| !seen & bit),
];

/// Whether the source has this bit, and it is active.
fn counts(v: &Pseudo, index: u32) -> Value {
    v.is_active(index) & v.element(v.first, index, 1)
}

pub fn define(table: &mut Meanings) {
    for (name, test) in COMPARES {
        add(table, &format!("{name}_V{{V,X,I}}"), move |v| v.write(&mut |i| test(v.a(i), v.b(i))));
    }
    add(table, "MADC_V{V,X,I}M", |v| v.write(&mut |i| v.a(i).add_with_carry(v.b(i), v.v0(i))[1]));
    add(table, "MSBC_V{V,X}M", |v| v.write(&mut |i| v.a(i).sub_with_borrow(v.b(i), v.v0(i))[1]));
    for (name, result) in LOGIC {
        add(table, &format!("M{name}_MM"), move |v| {
            v.write(&mut |i| result(v.element(1, i, 1), v.element(2, i, 1)));
        });
    }
    add(table, "MSET_M", |v| v.write(&mut |_| constant(1, 1)));
    add(table, "MCLR_M", |v| v.write(&mut |_| constant(0, 1)));
    for (name, result) in SCANS {
        add(table, name, move |v| {
            let mut seen = constant(0, 1);
            v.write(&mut |i| {
                let (before, bit) = (seen, counts(v, i));
                seen = seen | bit;
                result(before, bit)
            });
        });
    }
    add(table, "IOTA_M", |v| {
        let mut count = constant(0, v.sew);
        v.write(&mut |i| {
            let before = count;
            count = count + counts(v, i).zext(v.sew);
            before
        });
    });
    add(table, "CPOP_M", |v| {
        let bits = xlen(v.m);
        v.set(v.indexes().fold(constant(0, bits), |sum, i| sum + counts(v, i).zext(bits)));
    });
    add(table, "FIRST_M", |v| {
        let earlier = |later, i| counts(v, i).select(constant(i, xlen(v.m)), later);
        v.set(v.indexes().rfold(constant(-1, xlen(v.m)), earlier));
    });
}
