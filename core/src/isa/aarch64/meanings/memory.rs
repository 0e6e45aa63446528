//! Loads and stores of one register or a pair, and atomics.

use super::{relocated, set_integer, set_vector, x};
use crate::isa::arm_shared::{lanes, offset};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

/// How a loaded value fills its register.
#[derive(Clone, Copy)]
enum Fill {
    Zeros,
    /// Up to this width.
    Sign(u32),
    Vector,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Base,
    Scaled,
    Unscaled,
    Pre,
    Post,
    /// An index register of this width.
    Register(u32),
    Literal,
}

#[derive(Clone, Copy)]
struct Access {
    bits: u32,
    fill: Fill,
    mode: Mode,
    /// Of registers: 2 for a pair.
    count: usize,
}

const SIZES: [(&str, u32, Fill); 14] = [
    ("BB", 8, Fill::Zeros),
    ("HH", 16, Fill::Zeros),
    ("W", 32, Fill::Zeros),
    ("X", 64, Fill::Zeros),
    ("SBW", 8, Fill::Sign(32)),
    ("SBX", 8, Fill::Sign(64)),
    ("SHW", 16, Fill::Sign(32)),
    ("SHX", 16, Fill::Sign(64)),
    ("SW", 32, Fill::Sign(64)),
    ("B", 8, Fill::Vector),
    ("H", 16, Fill::Vector),
    ("S", 32, Fill::Vector),
    ("D", 64, Fill::Vector),
    ("Q", 128, Fill::Vector),
];

/// What stands before and after the size, the mode, and the number of registers.
const FORMS: [(&str, &str, Mode, usize); 10] = [
    ("R", "ui", Mode::Scaled, 1),
    ("UR", "i", Mode::Unscaled, 1),
    ("R", "pre", Mode::Pre, 1),
    ("R", "post", Mode::Post, 1),
    ("R", "roW", Mode::Register(32), 1),
    ("R", "roX", Mode::Register(64), 1),
    ("R", "l", Mode::Literal, 1),
    ("{,N}P", "i", Mode::Scaled, 2),
    ("P", "pre", Mode::Pre, 2),
    ("P", "post", Mode::Post, 2),
];

const ATOMIC_SIZES: [(char, u32); 4] = [('B', 8), ('H', 16), ('W', 32), ('X', 64)];

/// Of the value in memory and that in the register.
const ATOMICS: [(&str, lanes::Lane, bool); 9] = [
    ("SWP", |_, b, _| b, false),
    ("LDADD", lanes::ADD, false),
    ("LDCLR", |a, b, _| a & !b, false),
    ("LDEOR", |a, b, _| a ^ b, false),
    ("LDSET", |a, b, _| a | b, false),
    ("LDSMAX", lanes::MAXIMUM, true),
    ("LDSMIN", lanes::MINIMUM, true),
    ("LDUMAX", lanes::MAXIMUM, false),
    ("LDUMIN", lanes::MINIMUM, false),
];

pub fn define(table: &mut Meanings) {
    for (size, bits, fill) in SIZES {
        for (before, after, mode, count) in FORMS {
            let access = Access { bits, fill, mode, count };
            table.add(format!("LD{before}{size}{after}"), move |m| access.load(m));
            table.add(format!("ST{before}{size}{after}"), move |m| access.store(m));
        }
    }
    for (size, bits) in ATOMIC_SIZES {
        let access = Access { bits, fill: Fill::Zeros, mode: Mode::Base, count: 1 };
        table.add(format!("LDA{{,P}}R{size}"), move |m| access.load(m));
        table.add(format!("STLR{size}"), move |m| access.store(m));
        for (name, combine, is_signed) in ATOMICS {
            table.add(format!("{name}{{,A,L,AL}}{size}"), move |m| {
                let old = m.load(x(m, 2), bits);
                m.store(x(m, 2), combine(old, m.value(1, bits), is_signed));
                set_integer(m, 0, old);
            });
        }
        table.add(format!("CAS{{,A,L,AL}}{size}"), move |m| {
            let old = m.load(x(m, 3), bits);
            m.when(old.eq(m.value(1, bits)), || m.store(x(m, 3), m.value(2, bits)));
            set_integer(m, 0, old);
        });
    }
}

impl Access {
    fn load(self, m: &Context) {
        for (position, address) in self.places(m) {
            let value = m.load(address, self.bits);
            match self.fill {
                Fill::Zeros => set_integer(m, position, value),
                Fill::Sign(width) => set_integer(m, position, value.sext(width)),
                Fill::Vector => set_vector(m, position, value),
            }
        }
    }

    fn store(self, m: &Context) {
        for (position, address) in self.places(m) {
            m.store(address, m.value(position, self.bits));
        }
    }

    /// Each register's operand and address. Writes the base back, if the mode does.
    fn places(self, m: &Context) -> impl Iterator<Item = (usize, Value)> {
        let first = usize::from(matches!(self.mode, Mode::Pre | Mode::Post));
        let (position, bytes) = (first + self.count, i64::from(self.bits / 8));
        let base = x(m, position);
        let moved = base + self.displacement(m, position, bytes);
        if first == 1 {
            m.set(0, moved);
        }
        let address = if self.mode == Mode::Post { base } else { moved };
        (0..self.count).map(move |nth| (first + nth, address + nth as i64 * bytes))
    }

    fn displacement(self, m: &Context, base: usize, bytes: i64) -> Value {
        let number = |range, scale| constant(offset(m, base, base + 1, range) * scale, 64);
        match self.mode {
            Mode::Literal if m.instruction.imm(base).is_some() => m.unsupported(),
            Mode::Base | Mode::Literal => constant(0, 64),
            Mode::Register(width) => {
                let [is_signed, is_scaled] = [2, 3].map(|at| m.imm_within(base + at, 0..=1) == 1);
                let index = m.value(base + 1, width).extend(64, is_signed);
                if is_scaled { index << i64::from(bytes.ilog2()) } else { index }
            }
            _ if self.count == 2 => number(-64..=63, bytes),
            Mode::Scaled if m.instruction.imm(base + 1).is_none() => relocated(m, base + 1),
            Mode::Scaled => number(0..=4095, bytes),
            Mode::Unscaled | Mode::Pre | Mode::Post => number(-256..=255, 1),
        }
    }
}
