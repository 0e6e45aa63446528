//! Loads and stores of one register, of two, and of a list.

use super::shifter::{LSL, by_immediate};
use super::{Predicated, r, register_number, require_alignment, require_run};
use crate::isa::arm_shared::offset;
use crate::isa::arm_shared::permute::{load_elements, store_elements};
use crate::meaning::{Context, Place, Transfer, Value, constant, undefined};
use Indexing::{Plain, Post, Pre};
use Offset::*;

/// How the operands after the base give an offset. The modes are LLVM's `AddrMode2` and so on.
#[derive(Clone, Copy)]
enum Offset {
    Absent,
    /// Bytes, from the first field to the second.
    Bytes(i64, i64),
    /// A multiple of four bytes, up to this many each way.
    Words(i64),
    /// Up to this many times the size of the access.
    Scaled(i64),
    Register,
    /// A register and a left shift.
    Shifted,
    Mode2,
    Mode3,
    Mode5,
}

#[derive(Clone, Copy, PartialEq)]
enum Indexing {
    Plain,
    Pre,
    Post,
}

/// What follows `LDR` or `STR`, the width, and whether a load extends the sign.
const SIZES: [(&str, u32, bool); 5] =
    [("", 32, false), ("B", 8, false), ("H", 16, false), ("SB", 8, true), ("SH", 16, true)];

/// `@` stands for `LDR` or `STR`, and `#` for the size.
const FORMS: [(&str, Offset, Indexing); 16] = [
    ("@#{i12,cp}", Bytes(-4095, 4095), Plain),
    ("@#_PRE_IMM", Bytes(-4095, 4095), Pre),
    ("@#rs", Mode2, Plain),
    ("@#{_PRE_REG,i_preidx,r_preidx}", Mode2, Pre),
    ("@#_POST_{IMM,REG}", Mode2, Post),
    ("@#", Mode3, Plain),
    ("@#_{PRE,preidx}", Mode3, Pre),
    ("@#_POST", Mode3, Post),
    ("t2@#i12", Bytes(0, 4095), Plain),
    ("t2@#i8", Bytes(-255, 255), Plain),
    ("t2@#_{PRE,preidx}", Bytes(-255, 255), Pre),
    ("t2@#_POST", Bytes(-255, 255), Post),
    ("t2@#s", Shifted, Plain),
    ("t@#i", Scaled(31), Plain),
    ("t@#{,r}", Register, Plain),
    ("t{,2}@#pci", Absent, Plain),
];

/// Of two words.
const DUAL_FORMS: [(&str, Offset, Indexing); 6] = [
    ("@D", Mode3, Plain),
    ("@D_PRE", Mode3, Pre),
    ("@D_POST", Mode3, Post),
    ("t2@Di8", Words(1020), Plain),
    ("t2@D_PRE", Words(1020), Pre),
    ("t2@D_POST", Words(1020), Post),
];

#[derive(Clone, Copy)]
struct Access {
    bits: u32,
    is_signed: bool,
    count: usize,
    offset: Offset,
    indexing: Indexing,
    alignment: u32,
}

const WORD: Access =
    Access { bits: 32, is_signed: false, count: 1, offset: Absent, indexing: Plain, alignment: 1 };

pub fn define(table: &mut Predicated) {
    for (size, bits, is_signed) in SIZES {
        for (patterns, offset, indexing) in FORMS {
            Access { bits, is_signed, offset, indexing, ..WORD }
                .add(table, &patterns.replace('#', size));
        }
        let ordered = Access { bits, alignment: bits / 8, ..WORD };
        table.add(format!("{{,t2}}LDA{size}"), move |m| ordered.load(m));
        table.add(format!("{{,t2}}STL{size}"), move |m| ordered.store(m));
    }
    Access { offset: Scaled(255), ..WORD }.add(table, "t@spi");
    for (patterns, offset, indexing) in DUAL_FORMS {
        Access { count: 2, offset, indexing, alignment: 4, ..WORD }.add(table, patterns);
    }
    for (patterns, bits, alignment) in [("V@H", 16, 2), ("V@S", 32, 4), ("V@D", 64, 4)] {
        Access { bits, offset: Mode5, alignment, ..WORD }.add(table, patterns);
    }
    Access { offset: Words(508), alignment: 4, ..WORD }.add(table, "V@_P0_off");
    table.add("tLDR_postidx", |m| {
        require_alignment(m, 2, r(m, 2), 4);
        m.set(0, m.load(r(m, 2), 32));
        m.set(1, r(m, 2) + 4);
    });
    table.add("{,t2}PL{D,DW,I}{i12,i8,rs,s,pci}", |_| {});
    tuples(table);
    lists(table);
}

impl Access {
    fn add(self, table: &mut Predicated, patterns: &str) {
        table.add(patterns.replace('@', "LDR"), move |m| self.load(m));
        table.add(patterns.replace('@', "STR"), move |m| self.store(m));
    }

    /// A load has the new base after its registers, and a store before them.
    fn load(self, m: &Context) {
        for (position, address) in self.addresses(m, 0, self.count) {
            m.set(position, m.load(address, self.bits).extend(self.bits.max(32), self.is_signed));
        }
    }

    fn store(self, m: &Context) {
        for (position, address) in self.addresses(m, usize::from(self.indexing != Plain), 0) {
            m.store(address, m.value(position, self.bits));
        }
    }

    fn addresses(
        self,
        m: &Context,
        first: usize,
        new_base: usize,
    ) -> impl Iterator<Item = (usize, Value)> {
        // Allocation may give a plain `LDRD` any two registers. `arm-ldst-opt` then splits it.
        if matches!(self.offset, Mode3) && self.indexing != Plain {
            require_run(m, first..first + self.count, 1);
        }
        let base = self.count + usize::from(self.indexing != Plain);
        let moved = self.offset.add_to(m, base, self.bits / 8);
        if self.indexing != Plain {
            m.set(new_base, moved);
        }
        let address = if self.indexing == Post { r(m, base) } else { moved };
        require_alignment(m, base, address, self.alignment);
        (0..self.count).map(move |nth| (first + nth, address + 4 * nth as i64))
    }
}

impl Offset {
    fn add_to(self, m: &Context, position: usize, bytes: u32) -> Value {
        // A number in place of the base is an offset from the PC.
        let base =
            if m.instruction.imm(position).is_some() { m.unsupported() } else { r(m, position) };
        let (next, bytes) = (position + 1, i64::from(bytes));
        let moved = |is_down, amount: Value| if is_down { base - amount } else { base + amount };
        match self {
            Absent => base,
            // This is how LLVM spells `#-0`.
            Bytes(..) if m.imm(next) == i64::from(i32::MIN) => base,
            Bytes(least, greatest) => base + offset(m, position, next, least..=greatest),
            Words(limit) => {
                m.require_multiple(next, 4);
                Bytes(-limit, limit).add_to(m, position, 4)
            }
            Scaled(limit) => base + offset(m, position, next, 0..=limit) * bytes,
            Register => base + r(m, next),
            Shifted => base + by_immediate(m, r(m, next), LSL, m.imm_within(next + 1, 0..=3)).0,
            Mode2 => {
                let encoded = m.imm(next + 1);
                let amount = match m.is_reg(next) {
                    true => by_immediate(m, r(m, next), encoded >> 13 & 7, encoded & 4095).0,
                    false => constant(encoded & 4095, 32),
                };
                moved(encoded & 4096 != 0, amount)
            }
            Mode3 => {
                let encoded = m.imm(next + 1);
                let amount = if m.is_reg(next) { r(m, next) } else { constant(encoded & 255, 32) };
                moved(encoded & 256 != 0, amount)
            }
            Mode5 => {
                let encoded = m.imm_within(next, 0..=511);
                moved(encoded & 256 != 0, constant((encoded & 255) * bytes.min(4), 32))
            }
        }
    }
}

/// The address in a register, which must be that of a word.
fn word_address(m: &Context, position: usize) -> Value {
    require_alignment(m, position, r(m, position), 4);
    r(m, position)
}

/// Pseudos that move all registers of a tuple.
fn tuples(table: &mut Predicated) {
    table.add("VLDMQIA MQQ{,QQ}PRLoad", |m| {
        m.set(0, load_elements(m, word_address(m, 1), m.bits(0), 64))
    });
    table.add("VSTMQIA MQQ{,QQ}PRStore", |m| store_elements(m, word_address(m, 1), m.get(0), 64));
    let dual = |m: &Context| {
        let address = Mode3.add_to(m, 1, 4);
        require_alignment(m, 1, address, 4);
        address
    };
    table.add("LOADDUAL", move |m| m.set(0, load_elements(m, dual(m), 64, 32)));
    table.add("STOREDUAL", move |m| store_elements(m, dual(m), m.value(0, 64), 32));
    table.add("MEMCPY", |m| {
        let (to, from, bytes) =
            (word_address(m, 2), word_address(m, 3), 4 * m.imm_within(4, 1..=16));
        for at in (0..bytes).step_by(4) {
            m.store(to + at, m.load(from + at, 32));
        }
        m.set(0, to + bytes);
        m.set(1, from + bytes);
        (5..m.count()).for_each(|scratch| m.set(scratch, undefined(32)));
    });
}

/// LDM, STM and their kin.
#[derive(Clone, Copy)]
struct List {
    is_load: bool,
    is_down: bool,
    /// Whether the address moves before each access.
    is_before: bool,
    is_vfp: bool,
    bits: u32,
}

fn lists(table: &mut Predicated) {
    const POP: List =
        List { is_load: true, is_down: false, is_before: false, is_vfp: false, bits: 32 };
    const PUSH: List = List { is_load: false, is_down: true, is_before: true, ..POP };
    let patterns = "{,t,t2}{LDM,STM}{IA,IB,DA,DB}{,_UPD,_RET} V{LDM,STM}{S,D}{IA,DB}{,_UPD}";
    table.add_each(patterns, |name, form| {
        let stem = name.split('_').next()?;
        let list = List {
            is_load: name.contains("LDM"),
            is_down: stem.ends_with("DA") || stem.ends_with("DB"),
            is_before: stem.ends_with('B'),
            is_vfp: name.starts_with('V'),
            bits: if name.starts_with("VLDMD") || name.starts_with("VSTMD") { 64 } else { 32 },
        };
        let always_writes_back = name == "tLDMIA";
        Some(move |m: &Context| {
            let (base, first) = (form.first, form.first + 3);
            let is_listed = (first..m.count()).any(|at| m.is_same_reg(at, base));
            let writes_back = base == 1 || always_writes_back && !is_listed;
            list.run(m, word_address(m, base), writes_back.then_some(0), first);
        })
    });
    table.add("tPOP{,_RET}", |m| POP.run(m, m.get("sp"), Some("sp"), 2));
    table.add("tPUSH", |m| PUSH.run(m, m.get("sp"), Some("sp"), 2));
}

impl List {
    fn run(self, m: &Context, base: Value, new_base: Option<impl Place>, first: usize) {
        let Some(positions) = self.in_order(m, first) else {
            m.unsupported();
            return;
        };
        let step = i64::from(self.bits / 8);
        let size = step * positions.len() as i64;
        if let Some(place) = new_base {
            m.set(place, if self.is_down { base - size } else { base + size });
        }
        let lowest =
            if self.is_down { -size } else { 0 } + i64::from(self.is_before != self.is_down) * step;
        for (nth, position) in (0..).zip(positions) {
            let address = base + (lowest + nth * step);
            match (self.is_load, m.reg_name(position)) {
                (true, "pc") => m.transfer(Transfer::Return(Some(m.load(address, 32)))),
                (true, _) => m.set(position, m.load(address, self.bits)),
                (false, _) => m.store(address, m.value(position, self.bits)),
            }
        }
    }

    /// The encoding is a set of core registers, or the first of a run of VFP registers. So the
    /// lowest register goes with the lowest address, whatever the order of the operands.
    fn in_order(self, m: &Context, first: usize) -> Option<Vec<usize>> {
        let mut positions = Vec::from_iter(first..m.count());
        if self.is_vfp {
            require_run(m, first..m.count(), 1);
            return Some(positions);
        }
        let number = |position| register_number(m, position);
        positions.sort_by_key(|&at| number(at));
        let has_order = positions.len() == 1 || number(*positions.first()?).is_some();
        (has_order && positions.is_sorted_by(|&a, &b| number(a) < number(b))).then_some(positions)
    }
}

/// The word at an address in A32's mode for `LDR`, as a table branch reads it.
pub fn load_word(m: &Context, base: usize, has_index: bool) -> Value {
    m.load(if has_index { Mode2 } else { Bytes(-4095, 4095) }.add_to(m, base, 4), 32)
}
