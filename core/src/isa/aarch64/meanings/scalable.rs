//! SVE, as far as frames, spills and moves need it. A run's vectors have 256 bits.

use super::{SCALE, x};
use crate::isa::arm_shared::permute::{load_elements, store_elements};
use crate::isa::arm_shared::{immediate, offset};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value};

const VECTOR_BITS: u32 = 128 * SCALE;
const PREDICATE_BITS: u32 = VECTOR_BITS / 8;

/// The pattern that counts every element.
const ALL: i64 = 31;

/// The registers, the width of each, and their number.
const SPILLS: [(&str, u32, u32); 6] = [
    ("P", PREDICATE_BITS, 1),
    ("PP", PREDICATE_BITS, 2),
    ("Z", VECTOR_BITS, 1),
    ("ZZ", VECTOR_BITS, 2),
    ("ZZZ", VECTOR_BITS, 3),
    ("ZZZZ", VECTOR_BITS, 4),
];

/// `$vg` holds the number of doublewords in a vector.
fn granules(m: &Context, factor: i64) -> Value {
    m.get("vg").zext(64) * factor
}

pub fn define(table: &mut Meanings) {
    table.add("ADDVL_XXI", |m| m.set(0, x(m, 1) + granules(m, 8 * immediate(m, 2, -32..=31))));
    table.add("ADDPL_XXI", |m| m.set(0, x(m, 1) + granules(m, immediate(m, 2, -32..=31))));
    table.add("RDVLI_XI", |m| m.set(0, granules(m, 8 * immediate(m, 1, -32..=31))));
    for (size, elements) in [('B', 8), ('H', 4), ('W', 2), ('D', 1)] {
        let count = move |m: &Context, pattern: usize| {
            immediate(m, pattern, ALL..=ALL);
            granules(m, elements * immediate(m, pattern + 1, 1..=16))
        };
        table.add(format!("CNT{size}_XPiI"), move |m| m.set(0, count(m, 1)));
        table.add(format!("INC{size}_XPiI"), move |m| m.set(0, x(m, 1) + count(m, 2)));
        table.add(format!("DEC{size}_XPiI"), move |m| m.set(0, x(m, 1) - count(m, 2)));
    }
    for (registers, bits, count) in SPILLS {
        let address = move |m: &Context| {
            x(m, 1) + granules(m, offset(m, 1, 2, -256..=255) * i64::from(bits / PREDICATE_BITS))
        };
        table.add(format!("LDR_{registers}XI"), move |m| {
            m.set(0, load_elements(m, address(m), bits * count, 8));
        });
        table.add(format!("STR_{registers}XI"), move |m| {
            store_elements(m, address(m), m.value(0, bits * count), 8);
        });
    }
    let z = |m: &Context, position| m.value(position, VECTOR_BITS);
    let p = |m: &Context, position| m.value(position, PREDICATE_BITS);
    table.add("MOVPRFX_ZZ", move |m| m.set(0, z(m, 1)));
    table.add("ORR_ZZZ", move |m| m.set(0, z(m, 1) | z(m, 2)));
    table.add("ORR_PPzPP", move |m| m.set(0, p(m, 1) & (p(m, 2) | p(m, 3))));
}
