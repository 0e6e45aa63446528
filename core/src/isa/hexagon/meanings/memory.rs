//! Loads and stores in each addressing mode, operations on memory, and spills.

use super::predicates::set_predicate;
use super::{Binary, operand, predicated, read, with_predicates, word};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

/// Of the operands from a position on.
type Address = fn(&Context, usize) -> Value;

#[derive(Clone, Copy)]
pub struct Mode {
    pub operands: usize,
    pub address: Address,
    /// What the last def gets.
    pub update: Option<Address>,
    /// Whether the encoding divides the second operand by the size of the access.
    is_scaled: bool,
}

/// How many accesses away an offset and a post-increment can lead.
#[derive(Clone, Copy)]
pub struct Reach {
    pub offset: i64,
    pub increment: i64,
    /// Whether a larger offset gets an extender, which holds all of its bits.
    pub is_extendable: bool,
}

const SCALAR: Reach = Reach { offset: 1024, increment: 8, is_extendable: true };

const SUM: Address = |m, at| word(m, at) + word(m, at + 1);
pub const OFFSET: Mode = Mode { operands: 2, address: SUM, update: None, is_scaled: true };
pub const POST_INCREMENT: Mode = Mode { address: word, update: Some(SUM), ..OFFSET };
const ABSOLUTE: Mode = Mode { operands: 1, address: word, update: None, is_scaled: false };

const MODES: [(&str, Mode); 6] = [
    ("_io", OFFSET),
    ("_p{i,r}", POST_INCREMENT),
    ("{_abs,abs,gp}", ABSOLUTE),
    ("_ap", Mode { update: Some(word), ..ABSOLUTE }),
    ("_rr", Mode { operands: 3, address: |m, at| word(m, at) + scaled(m, at + 1), ..ABSOLUTE }),
    ("_ur", Mode { operands: 3, address: |m, at| scaled(m, at) + word(m, at + 2), ..ABSOLUTE }),
];

fn scaled(m: &Context, position: usize) -> Value {
    word(m, position) << m.imm_within(position + 1, 0..4)
}

/// The size in memory, that of an element there, that of an element in the register, and whether
/// it is signed.
const LOADS: [(&str, [u32; 3], bool); 10] = [
    ("rb", [8, 8, 32], true),
    ("rub", [8, 8, 32], false),
    ("rh", [16, 16, 32], true),
    ("ruh", [16, 16, 32], false),
    ("ri", [32, 32, 32], false),
    ("rd", [64, 64, 64], false),
    ("bsw2", [16, 8, 16], true),
    ("bzw2", [16, 8, 16], false),
    ("bsw4", [32, 8, 16], true),
    ("bzw4", [32, 8, 16], false),
];

/// Which bits of the source go to memory: their offset and their number.
const STORES: [(&str, u32, u32); 5] =
    [("{r,ir}b", 0, 8), ("{r,ir}h", 0, 16), ("rf", 16, 16), ("{r,ir}i", 0, 32), ("rd", 0, 64)];

const OPERATIONS: [(&str, Binary); 6] = [
    ("{,i}add", |a, b| a + b),
    ("{,i}sub", |a, b| a - b),
    ("and", |a, b| a & b),
    ("or", |a, b| a | b),
    ("iand", |a, b| a & !(constant(1, a.bits()) << b)),
    ("ior", |a, b| a | (constant(1, a.bits()) << b)),
];

impl Mode {
    /// The address of the operands from `first` on. It also writes the update to the def `def`.
    pub fn take(self, m: &Context, first: usize, def: usize) -> Value {
        if let Some(update) = self.update {
            m.set(def, update(m, first));
        }
        (self.address)(m, first)
    }

    /// An immediate offset counts accesses of `bytes` bytes, up to `reach` each way.
    pub fn require_fit(self, m: &Context, first: usize, bytes: u32, reach: Reach) {
        let offset = m.instruction.imm(first + 1);
        let Some(offset) = offset.filter(|_| self.is_scaled && !m.is_stack_object(first)) else {
            return;
        };
        let steps = if self.update.is_some() { reach.increment } else { reach.offset };
        if (-steps..steps).contains(&offset.div_euclid(bytes.max(1).into())) {
            m.require_multiple(first + 1, bytes);
        } else if self.update.is_some() || !reach.is_extendable {
            m.unsupported();
        }
    }

    pub fn defs(self) -> usize {
        self.update.is_some().into()
    }
}

pub fn define(table: &mut Meanings) {
    for (suffix, mode) in MODES {
        for (sense, predicate) in with_predicates() {
            for (size, [bits, from, to], is_signed) in LOADS {
                table.add(format!("{{L2,L4,PS}}_{{,p}}load{size}{sense}{suffix}"), move |m| {
                    predicated(m, predicate, 1 + mode.defs(), &|first| {
                        mode.require_fit(m, first, bits / 8, SCALAR);
                        let value = m.load(mode.take(m, first, 1), bits);
                        m.set(0, value.map_lanes(from, |it| it.extend(to, is_signed)));
                    });
                });
            }
            for (size, offset, bits) in STORES {
                for (new, is_new) in [("", false), ("new", true)] {
                    table.add(
                        format!("{{S2,S4,PS}}_{{,p}}store{size}{new}{sense}{suffix}"),
                        move |m| {
                            predicated(m, predicate, mode.defs(), &|first| {
                                mode.require_fit(m, first, bits / 8, SCALAR);
                                let value = read(m, first + mode.operands, offset + bits, is_new);
                                m.store(mode.take(m, first, 0), value.high(bits));
                            });
                        },
                    );
                }
            }
        }
    }
    // The extender goes to the value that is stored.
    for (size, bytes) in [("b", 1), ("h", 2), ("i", 4)] {
        for (senses, base) in [("", 0), ("{t,f}{,new}", 1)] {
            table.require(&format!("S4_storeir{size}{senses}_io"), move |m| {
                if !m.is_stack_object(base) {
                    m.imm_within(base + 1, 0..64 * bytes);
                }
            });
        }
    }
    // A number counts from `$gp`.
    table.refuse("L2_load*gp", |m| m.instruction.imm(1).is_some());
    table.refuse("S2_store*gp", |m| m.instruction.imm(0).is_some());
    for (name, result) in OPERATIONS {
        for (size, bits) in [("b", 8), ("h", 16), ("w", 32)] {
            table.add(format!("L4_{name}_memop{size}_io"), move |m| {
                OFFSET.require_fit(m, 0, bits / 8, SCALAR);
                let other =
                    if m.is_reg(2) { operand(m, 2, bits) } else { operand(m, 2, 5).zext(bits) };
                m.store(SUM(m, 0), result(m.load(SUM(m, 0), bits), other));
            });
        }
    }
    table.add("STriw_ctr", |m| m.store(SUM(m, 0), word(m, 2)));
    table.add("LDriw_ctr", |m| m.set(0, m.load(SUM(m, 1), 32)));
    table.add("STriw_pred", |m| m.store(SUM(m, 0), operand(m, 2, 8).zext(32)));
    table.add("LDriw_pred", |m| set_predicate(m, 0, m.load(SUM(m, 1), 32).low(8)));
    table.add("Y2_barrier", |m| m.side_effect("barrier", &[]));
}
