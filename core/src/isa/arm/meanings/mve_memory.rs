//! MVE's loads and stores. A lane that is off loads zero, and stores nothing.

use super::mve::{SIZES, active, predicate};
use super::{Predicated, lane_bits, r, require_alignment};
use crate::isa::arm_shared::offset;
use crate::isa::arm_shared::permute::{deinterleave, interleave, load_elements, store_elements};
use crate::meaning::{Context, Value, constant};

/// VLD2 and VLD4 work in stages: their name, the number of registers, and the words of memory moved.
const STAGES: [(&str, u32, [u32; 4]); 6] = [
    ("20", 2, [0, 1, 6, 7]),
    ("21", 2, [2, 3, 4, 5]),
    ("40", 4, [0, 1, 10, 11]),
    ("41", 4, [2, 3, 12, 13]),
    ("42", 4, [4, 5, 14, 15]),
    ("43", 4, [6, 7, 8, 9]),
];

#[derive(Clone, Copy)]
struct Access {
    is_load: bool,
    is_signed: bool,
    /// The width of a lane, and that of its element in memory.
    bits: u32,
    stored: u32,
}

pub fn define(table: &mut Predicated) {
    for (letter, stored) in [('B', 8), ('H', 16), ('W', 32)] {
        let stem = format!("MVE_V{{LDR,STR}}{letter}{{,S,U}}{SIZES}");
        table.add_each(format!("{stem}{{,_pre,_post}}"), |name, _| {
            let access = Access::of(name, stored)?;
            let (is_post, vector) = (name.ends_with("_post"), usize::from(name.contains("_p")));
            Some(move |m: &Context| access.contiguous(m, vector, is_post))
        });
        table.add_each(format!("{stem}_rq{{,_u}}"), |name, _| {
            let access = Access::of(name, stored)?;
            let scale = if name.ends_with("_u") { 1 } else { i64::from(stored / 8) };
            Some(move |m: &Context| {
                let offsets = m.get(2).lanes(access.bits);
                access.by_lanes(m, 0, &mut offsets.map(|it| r(m, 1) + it.zext(32) * scale));
            })
        });
    }
    for (stage, count, words) in STAGES {
        table.add_each(format!("MVE_V{{LD,ST}}{stage}_*"), |name, form| {
            let (bits, is_load, writes_back) =
                (lane_bits(name)?, name.contains("LD"), name.ends_with("wb"));
            Some(move |m: &Context| {
                let base = r(m, form.first + 1);
                require_alignment(m, form.first + 1, base, 4);
                let mut all = interleave(&Vec::from_iter(m.get(form.first).lanes(128)), bits);
                for word in words {
                    let address = base + i64::from(4 * word);
                    match is_load {
                        true => all = all.insert(32 * word, load_elements(m, address, 32, bits)),
                        false => store_elements(m, address, all.slice(32 * word, 32), bits),
                    }
                }
                if is_load {
                    m.set(0, Value::join(deinterleave(all, count, bits)));
                }
                if writes_back {
                    m.set(form.first - 1, base + i64::from(16 * count));
                }
            })
        });
    }
}

impl Access {
    fn of(name: &str, stored: u32) -> Option<Self> {
        let is_load = name.contains("LDR");
        Some(Self {
            is_load,
            is_signed: is_load && name.contains('S'),
            bits: lane_bits(name)?,
            stored,
        })
    }

    /// The new base, if any, comes before the vector.
    fn contiguous(self, m: &Context, vector: usize, is_post: bool) {
        let (base, bytes) = (r(m, vector + 1), i64::from(self.stored / 8));
        let moved = base + offset(m, vector + 1, vector + 2, -127 * bytes..=127 * bytes);
        if vector == 1 {
            m.set(0, moved);
        }
        let address = if is_post { base } else { moved };
        if self.stored != self.bits || predicate(m).as_constant().is_none() {
            return self.by_lanes(m, vector, &mut (0..).map(|nth: i64| address + nth * bytes));
        }
        require_alignment(m, vector + 1, address, self.stored / 8);
        match self.is_load {
            true => m.set(vector, load_elements(m, address, 128, self.bits)),
            false => store_elements(m, address, m.get(vector), self.bits),
        }
    }

    fn by_lanes(self, m: &Context, vector: usize, addresses: &mut dyn Iterator<Item = Value>) {
        let mut loaded = Vec::new();
        for (nth, (is_on, address)) in (0..).zip(active(m, self.bits).zip(addresses)) {
            m.when(is_on, || {
                require_alignment(m, vector + 1, address, self.stored / 8);
                if self.is_load {
                    let lane = m.load(address, self.stored).extend(self.bits, self.is_signed);
                    loaded.push(is_on.select(lane, constant(0, self.bits)));
                } else {
                    m.store(address, m.field(vector, nth * self.bits, self.stored));
                }
            });
        }
        if self.is_load {
            m.set(vector, Value::join(loaded));
        }
    }
}
