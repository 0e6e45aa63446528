//! Operations that are known only by name, so that their register, memory, SSE and AVX forms agree.

use super::operands::{inputs, nth};
use super::scalar::widened;
use super::vector::{Vector, add};
use super::{float, operands};
use crate::isa::families::alternatives;
use crate::isa::meanings::Meanings;
use crate::meaning::{Value, constant};

/// The stems, the element that a mask governs, the element that is broadcast, and whether the
/// result depends on `$mxcsr`. Each 128 bits of the result come from those of the sources.
const OPERATORS: [(&str, u32, u32, bool); 6] = [
    ("AES{ENC,DEC}{,LAST} AESIMC AESKEYGENASSIST PCLMULQDQ GF2P8MULB", 8, 8, false),
    ("SHA{1MSG1,1MSG2,1NEXTE,1RNDS4,256MSG1,256MSG2}", 32, 32, false),
    ("GF2P8AFFINEINVQB PMULTISHIFTQB", 8, 64, false),
    ("DBPSADBW", 16, 16, false),
    ("DPPS GET{EXP,MANT}PS R{CP,SQRT}14PS {RANGE,REDUCE,SCALEF}PS", 32, 32, true),
    ("DPPD GET{EXP,MANT}PD R{CP,SQRT}14PD {RANGE,REDUCE,SCALEF}PD", 64, 64, true),
];

pub fn define(table: &mut Meanings) {
    for (stems, lane, broadcast, is_float) in OPERATORS {
        for stem in stems.split(' ').flat_map(alternatives) {
            add(table, stem.clone(), lane, move |v| apply(v, &stem, broadcast, is_float));
        }
    }
    for bits in [8, 16, 32, 64] {
        table.add(format!("CRC32r{{32,64}}{{r,m}}{bits}{{,_EVEX}}"), move |m| {
            let data = match nth(m, &inputs(m), 1).is_memory {
                true => m.load(operands::address(m, 2), bits),
                false => m.value(2, bits),
            };
            m.set(0, widened(m.operator("crc32", &[m.value(1, 32), data], 32)));
        });
    }
}

fn apply(v: &Vector, name: &str, broadcast: u32, is_float: bool) -> Value {
    let source = |number| match v.is_immediate(number) {
        true => constant(v.immediate(), 128).splat(v.bits),
        false => v.elements(number, v.bits, broadcast),
    };
    let sources = Vec::from_iter((0..v.count()).map(source));
    Value::join((0..v.bits).step_by(128).map(|offset| {
        let parts = sources.iter().map(|source| source.slice(offset, 128));
        let inputs = Vec::from_iter(parts.chain(is_float.then(|| float::mode(v.m))));
        match (name, &inputs[..]) {
            ("PCLMULQDQ", [a, b, _]) => {
                let half =
                    |source: &Value, bit: u32| source.slice(64 * (v.immediate() >> bit & 1), 64);
                v.m.commutative(name, &[half(a, 0), half(b, 4)], 128)
            }
            ("DPPS" | "DPPD" | "GF2P8MULB", _) => v.m.commutative(name, &inputs, 128),
            _ => v.m.operator(name, &inputs, 128),
        }
    }))
}
