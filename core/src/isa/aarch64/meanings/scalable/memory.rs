//! Spills, and predicated loads and stores. An inactive lane touches no memory, and loads zero.

use super::super::x;
use super::{PREDICATE_BITS, VECTOR_BITS, active, bits_of, blend, granules, lane_bits, z};
use crate::isa::arm_shared::offset;
use crate::isa::arm_shared::permute::{deinterleave, interleave, load_elements, store_elements};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

/// The registers, the width of each, and their number.
const SPILLS: [(&str, u32, u32); 6] = [
    ("P", PREDICATE_BITS, 1),
    ("PP", PREDICATE_BITS, 2),
    ("Z", VECTOR_BITS, 1),
    ("ZZ", VECTOR_BITS, 2),
    ("ZZZ", VECTOR_BITS, 3),
    ("ZZZZ", VECTOR_BITS, 4),
];

/// An address, and whether its lane is active.
type Element = (Value, Value);

/// The operands are the data, the predicate, a base, and an index or an immediate.
#[derive(Clone, Copy)]
struct Access {
    /// Of an element in memory.
    stored_bits: u32,
    /// Of a lane.
    bits: u32,
    is_signed: bool,
    /// Of registers, whose lanes alternate in memory.
    count: u32,
    has_immediate: bool,
}

impl Access {
    /// `LD1SH_S_IMM` has one register, signed halfwords, lanes of a word, and an immediate.
    fn of(name: &str) -> Option<Self> {
        let mnemonic = name.split('_').next()?;
        let (rest, size) = mnemonic.split_at(mnemonic.len() - 1);
        let stored_bits = bits_of(size)?;
        Some(Self {
            stored_bits,
            // Words that are extended can only become doublewords.
            bits: lane_bits(name).unwrap_or(if mnemonic.ends_with("SW") {
                64
            } else {
                stored_bits
            }),
            is_signed: rest.ends_with('S'),
            count: rest.chars().find_map(|it| it.to_digit(10))?,
            has_immediate: name.ends_with("_IMM") || name.ends_with("_ZRI"),
        })
    }

    fn bytes(self) -> i64 {
        i64::from(self.stored_bits / 8)
    }

    /// An immediate counts whole accesses, and an index elements.
    fn start(self, m: &Context) -> Value {
        let bytes_per_granule = i64::from(self.count * 64 / self.bits) * self.bytes();
        match self.has_immediate {
            true => x(m, 2) + granules(m, offset(m, 2, 3, -8..=7) * bytes_per_granule),
            false => x(m, 2) + x(m, 3) * self.bytes(),
        }
    }

    /// In the order of memory.
    fn consecutive(self, m: &Context, start: Value) -> Vec<Element> {
        let guards = active(m, 1, self.bits).flat_map(|it| (0..self.count).map(move |_| it));
        (0..).map(|element| start + element * self.bytes()).zip(guards).collect()
    }

    fn load(self, m: &Context, places: &[Element]) -> Value {
        Value::join(places.iter().map(|&(address, is_active)| {
            let loaded = m.when(is_active, || m.load(address, self.stored_bits));
            is_active.select(loaded.extend(self.bits, self.is_signed), constant(0, self.bits))
        }))
    }

    fn store(self, m: &Context, places: &[Element], elements: Value) {
        for (&(address, is_active), element) in places.iter().zip(elements.lanes(self.bits)) {
            m.when(is_active, || m.store(address, element.low(self.stored_bits)));
        }
    }
}

pub fn define(table: &mut Meanings) {
    spills(table);
    let contiguous = |verb| {
        let forms = "{{1,2,3,4}{,S}{B,H,W,D}{,_H,_S,_D}{,_IMM},NT1{B,H,W,D}_ZR{I,R}}";
        format!("{verb}{forms}")
    };
    table.add_each(contiguous("LD"), |name| {
        let access = Access::of(name)?;
        Some(move |m: &Context| {
            let elements = access.load(m, &access.consecutive(m, access.start(m)));
            m.set(0, Value::join(deinterleave(elements, access.count, access.bits)));
        })
    });
    table.add_each(contiguous("ST"), |name| {
        let access = Access::of(name)?;
        Some(move |m: &Context| {
            let vectors = Vec::from_iter(m.value(0, access.count * VECTOR_BITS).lanes(VECTOR_BITS));
            let places = access.consecutive(m, access.start(m));
            access.store(m, &places, interleave(&vectors, access.bits));
        })
    });
    replicating(table);
    let forms = "{,S}{B,H,W,D}{,_S,_D}{_IMM,{,_SXTW,_UXTW}{,_SCALED}}";
    table.add_each(format!("GLD1{forms}"), |name| {
        let (access, places) = scattered(name)?;
        Some(move |m: &Context| m.set(0, access.load(m, &places(m))))
    });
    table.add_each(format!("SST1{forms}"), |name| {
        let (access, places) = scattered(name)?;
        Some(move |m: &Context| access.store(m, &places(m), z(m, 0)))
    });
}

fn spills(table: &mut Meanings) {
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
}

/// One element, or 128 bits of them, all over the vector.
fn replicating(table: &mut Meanings) {
    table.add_each("LD1R{,S}{B,H,W,D}{,_H,_S,_D}_IMM", |name| {
        let access @ Access { bits, .. } = Access::of(name)?;
        Some(move |m: &Context| {
            let address = x(m, 2) + offset(m, 2, 3, 0..=63) * access.bytes();
            let is_any_active = Value::join(active(m, 1, bits)).ne(0);
            let all = access.load(m, &[(address, is_any_active)]).splat(VECTOR_BITS);
            m.set(0, blend(m, 1, bits, all, constant(0, VECTOR_BITS)));
        })
    });
    table.add_each("LD1RQ_{B,H,W,D}{,_IMM}", |name| {
        let (bits, has_immediate) = (lane_bits(name)?, name.ends_with("_IMM"));
        let access = Access { stored_bits: bits, bits, is_signed: false, count: 1, has_immediate };
        Some(move |m: &Context| {
            let start = match has_immediate {
                true => x(m, 2) + 16 * offset(m, 2, 3, -8..=7),
                false => access.start(m),
            };
            let places = &access.consecutive(m, start)[..128 / bits as usize];
            m.set(0, access.load(m, places).splat(VECTOR_BITS));
        })
    });
}

/// A gather or a scatter has a vector of addresses and an immediate, or a base and a vector of
/// offsets.
fn scattered(name: &str) -> Option<(Access, impl Fn(&Context) -> Vec<Element> + use<>)> {
    let access @ Access { bits, .. } = Access::of(name)?;
    let scale = if name.ends_with("_SCALED") { access.bytes() } else { 1 };
    let (offset_bits, is_signed) =
        (if name.contains("XTW") { 32 } else { 64 }, name.contains("_SXTW"));
    let places = move |m: &Context| {
        let address = |lane: Value| match access.has_immediate {
            true => lane.zext(64) + m.imm_within(3, 0..=31) * access.bytes(),
            false => x(m, 2) + lane.low(offset_bits).extend(64, is_signed) * scale,
        };
        let vector = z(m, if access.has_immediate { 2 } else { 3 });
        vector.lanes(bits).map(address).zip(active(m, 1, bits)).collect()
    };
    Some((access, places))
}
