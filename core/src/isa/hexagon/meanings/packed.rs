//! Vectors in words and register pairs.

use super::{Binary, Unary, double, operand, saturated, word};
use crate::isa::meanings::Meanings;
use crate::meaning::Value;

/// The suffix, the width of an element, and whether it is signed.
const ELEMENTS: [(&str, u32, bool); 6] = [
    ("b", 8, true),
    ("ub", 8, false),
    ("h", 16, true),
    ("uh", 16, false),
    ("w", 32, true),
    ("uw", 32, false),
];

/// What comes before and after the element's suffix, and the result on extended elements.
const ARITHMETIC: [(&str, &str, Binary); 7] = [
    ("vadd", "", |a, b| a + b),
    ("vsub", "", |a, b| a - b),
    ("vmin", "", |a, b| a.min(b, true)),
    ("vmax", "", |a, b| a.max(b, true)),
    ("vavg", "", |a, b| (a + b).ashr(1)),
    ("vavg", "r", |a, b| (a + b + 1).ashr(1)),
    ("vnavg", "", |a, b| (a - b).ashr(1)),
];

/// The width of the source, and the result.
const UNARY: &[(&str, u32, Unary)] = &[
    ("S2_vsplatrb", 8, |a| a.splat(32)),
    ("S6_vsplatrbp", 8, |a| a.splat(64)),
    ("S2_vsplatrh", 16, |a| a.splat(64)),
    ("S2_vsxtbh", 32, |a| a.map_lanes(8, |it| it.sext(16))),
    ("S2_vzxtbh", 32, |a| a.map_lanes(8, |it| it.zext(16))),
    ("S2_vsxthw", 32, |a| a.map_lanes(16, |it| it.sext(32))),
    ("S2_vzxthw", 32, |a| a.map_lanes(16, |it| it.zext(32))),
    ("S2_vtrunehb", 64, |a| a.map_lanes(16, |it| it.low(8))),
    ("S2_vtrunohb", 64, |a| a.map_lanes(16, |it| it.high(8))),
    ("A2_vabsh", 64, |a| a.map_lanes(16, Value::abs)),
    ("A2_vabsw", 64, |a| a.map_lanes(32, Value::abs)),
];

const BINARY: &[(&str, u32, Binary)] = &[
    ("S2_packhl", 32, |a, b| a.zip_lanes(b, 16, |a, b| b.concat(a))),
    ("S2_vtrunewh", 64, |a, b| b.concat(a).map_lanes(32, |it| it.low(16))),
    ("S2_vtrunowh", 64, |a, b| b.concat(a).map_lanes(32, |it| it.high(16))),
    ("S6_vtrunehb_ppp", 64, |a, b| b.concat(a).map_lanes(16, |it| it.low(8))),
    ("S6_vtrunohb_ppp", 64, |a, b| b.concat(a).map_lanes(16, |it| it.high(8))),
    ("S2_shuffeb", 64, |a, b| a.zip_lanes(b, 16, |a, b| b.low(8).concat(a.low(8)))),
    ("S2_shuffob", 64, |a, b| a.zip_lanes(b, 16, |a, b| b.high(8).concat(a.high(8)))),
    ("S2_shuffeh", 64, |a, b| a.zip_lanes(b, 32, |a, b| b.low(16).concat(a.low(16)))),
    ("S2_shuffoh", 64, |a, b| a.zip_lanes(b, 32, |a, b| b.high(16).concat(a.high(16)))),
    ("M5_vmpybuu", 32, |a, b| a.zip_lanes(b, 8, |a, b| a.mul_wide(b, false))),
    ("M5_vmpybsu", 32, |a, b| a.zip_lanes(b, 8, |a, b| a.sext(16) * b.zext(16))),
    ("PS_vmulw", 64, |a, b| a.zip_lanes(b, 32, |a, b| a * b)),
];

pub fn define(table: &mut Meanings) {
    for (prefix, size) in [("A2_", 64), ("A2_s", 32)] {
        for (element, bits, is_signed) in ELEMENTS {
            for (name, suffix, result) in ARITHMETIC {
                let exact = move |a: Value, b: Value| {
                    result(a.extend(bits + 2, is_signed), b.extend(bits + 2, is_signed))
                };
                table.add(format!("{prefix}{name}{element}{suffix}"), move |m| {
                    let each = |a, b| exact(a, b).low(bits);
                    m.set(0, operand(m, 1, size).zip_lanes(operand(m, 2, size), bits, each));
                });
                if matches!(name, "vadd" | "vsub") {
                    table.add(format!("{prefix}{name}{element}s"), move |m| {
                        let each = |a, b| saturated(m, exact(a, b), bits, is_signed);
                        m.set(0, operand(m, 1, size).zip_lanes(operand(m, 2, size), bits, each));
                    });
                }
            }
        }
    }
    for &(name, bits, result) in UNARY {
        table.add(name, move |m| m.set(0, result(operand(m, 1, bits))));
    }
    for &(name, bits, result) in BINARY {
        table.add(name, move |m| m.set(0, result(operand(m, 1, bits), operand(m, 2, bits))));
    }
    table.add("PS_vmulw_acc", |m| {
        let products = double(m, 2).zip_lanes(double(m, 3), 32, |a, b| a * b);
        m.set(0, double(m, 1).zip_lanes(products, 32, |a, b| a + b));
    });
    table.add("M2_vmpy2s_s0", |m| {
        m.set(
            0,
            word(m, 1)
                .zip_lanes(word(m, 2), 16, |a, b| saturated(m, a.mul_wide(b, true), 32, true)),
        );
    });
    table.add("S2_valign{i,r}b", |m| {
        let shift = operand(m, 3, 3).zext(6) << 3;
        m.set(0, (double(m, 2).concat(double(m, 1)) >> shift).low(64));
    });
}
