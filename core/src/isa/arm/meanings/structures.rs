//! VLD1 to VLD4 and VST1 to VST4.
//!
//! An instruction names its D registers one by one, or the first of them, or a tuple. A pseudo's
//! tuple may have more registers than are moved.

use super::{Predicated, r, require_alignment, require_run};
use crate::isa::arm_shared::lane_offset;
use crate::isa::arm_shared::permute::{deinterleave, interleave, load_elements, store_elements};
use crate::meaning::{Context, Place, Value, undefined};
use crate::mir::RegOperand;

#[derive(Clone, Copy, PartialEq)]
enum Lanes {
    All,
    One,
    /// One structure is loaded into all lanes.
    Duplicated,
}

#[derive(Clone, Copy)]
struct Structure {
    /// How many elements a structure has, and their width.
    ways: u32,
    bits: u32,
    lanes: Lanes,
    /// How many D registers are moved, and how many operands name them.
    count: u32,
    listed: usize,
    /// Which of a tuple's registers are moved.
    start: u32,
    step: u32,
    writes_back: bool,
    has_increment: bool,
    /// The pseudos for half of a tuple have an increment, but expand to a form without one.
    uses_increment: bool,
}

/// The D register that comes `nth` after the physical one at `position`.
fn following(m: &Context, position: usize, nth: u32) -> Option<RegOperand> {
    if nth == 0 {
        return position.register(m);
    }
    let number: u32 = m.reg_name(position).strip_prefix('d')?.parse().ok()?;
    format!("d{}", number + nth).as_str().register(m)
}

/// Those of a tuple, or those from a D register on.
pub fn doublewords(m: &Context, position: usize, which: impl Iterator<Item = u32>) -> Vec<Value> {
    let read = |nth| match m.bits(position) {
        64 => m.field(following(m, position, nth), 0, 64),
        _ => m.field(position, 64 * nth, 64),
    };
    which.map(read).collect()
}

pub fn define(table: &mut Predicated) {
    let patterns = "V{LD,ST}{1,2,3,4}{,LN,DUP}{d,q}* !*Asm* !*x2* !VLD*DUPq*Pseudo*";
    table.add_each(patterns, |name, _| {
        let (structure, is_load) = (Structure::of(name)?, name.starts_with("VLD"));
        Some(move |m: &Context| if is_load { structure.load(m) } else { structure.store(m) })
    });
}

impl Structure {
    fn of(name: &str) -> Option<Self> {
        let (ways, rest) = (name.get(3..4)?.parse().ok()?, name.get(4..)?);
        let (kind, rest) = rest.split_at(rest.find(['d', 'q'])?);
        let (is_quad, suffix) =
            (rest.starts_with('q'), rest[1..].trim_start_matches(char::is_numeric));
        let lanes = match kind {
            "LN" => Lanes::One,
            "DUP" => Lanes::Duplicated,
            _ => Lanes::All,
        };
        let count = match suffix.trim_start_matches("Low").trim_start_matches("High").chars().next()
        {
            Some('T') => 3,
            Some('Q') => 4,
            _ if is_quad && ways <= 2 && lanes != Lanes::One => 2 * ways,
            _ => ways,
        };
        let is_spaced = is_quad && (ways > 2 || lanes == Lanes::One);
        let is_listed = !suffix.contains("Pseudo") && (ways > 2 || lanes == Lanes::One);
        let has_increment = suffix.ends_with("_UPD") || suffix.ends_with("_register");
        Some(Self {
            ways,
            bits: rest[1..rest.len() - suffix.len()].parse().ok()?,
            lanes,
            count,
            listed: if is_listed { ways as usize } else { 1 },
            start: if suffix.starts_with("High") {
                count
            } else {
                suffix.starts_with("odd").into()
            },
            step: if is_spaced { 2 } else { 1 },
            writes_back: has_increment || suffix.ends_with("_fixed"),
            has_increment,
            uses_increment: has_increment && !suffix.starts_with(['L', 'H']),
        })
    }

    fn size(self) -> u32 {
        if self.lanes == Lanes::All { 64 * self.count } else { self.ways * self.bits }
    }

    /// The address, and the position of the operand after it. `new_base` is where that def would be.
    fn address(self, m: &Context, new_base: usize) -> (Value, usize) {
        let position = new_base + usize::from(self.writes_back);
        let base = r(m, position);
        let alignment = m.imm_within(position + 1, 0..=32) as u32;
        m.require(alignment.count_ones() <= 1);
        require_alignment(m, position, base, alignment);
        if self.uses_increment && m.is_reg(position + 2) {
            m.set(new_base, base + r(m, position + 2));
        } else if self.writes_back {
            m.set(new_base, base + i64::from(self.size() / 8));
        }
        (base, position + 2 + usize::from(self.has_increment))
    }

    /// A pseudo counts lanes in Q registers. Gives the form for D registers, and the lane's offset.
    fn lane(self, m: &Context, first: usize) -> (Self, u32) {
        let width = if self.step == 2 && m.bits(first) > 64 { 128 } else { 64 };
        let offset = lane_offset(m, first + self.listed, self.bits, width);
        (Self { start: offset / 64, ..self }, offset % 64)
    }

    fn members(self) -> impl Iterator<Item = u32> {
        (0..self.count).map(move |nth| self.start + nth * self.step)
    }

    fn read(self, m: &Context, first: usize) -> Vec<Value> {
        require_run(m, first..first + self.listed, self.step as usize);
        match self.listed {
            1 => doublewords(m, first, self.members()),
            listed => (first..first + listed).map(|at| m.value(at, 64)).collect(),
        }
    }

    fn write(self, m: &Context, all: Value) {
        let vectors = self.members().zip(all.lanes(64));
        if self.listed > 1 {
            require_run(m, 0..self.listed, self.step as usize);
            all.lanes(64).enumerate().for_each(|(position, vector)| m.set(position, vector));
        } else if m.bits(0) == 64 {
            vectors.for_each(|(nth, vector)| m.set(following(m, 0, nth), vector));
        } else {
            let old = m.instruction.use_tied_to(0).map_or(undefined(m.bits(0)), |old| m.get(old));
            m.set(0, vectors.fold(old, |tuple, (nth, vector)| tuple.insert(64 * nth, vector)));
        }
    }

    fn load(self, m: &Context) {
        let (address, first) = self.address(m, self.listed);
        let elements = load_elements(m, address, self.size(), self.bits);
        match self.lanes {
            Lanes::All => self.write(m, Value::join(deinterleave(elements, self.ways, self.bits))),
            Lanes::Duplicated => {
                self.write(
                    m,
                    elements.map_lanes(self.bits, |it| it.splat(64 * self.count / self.ways)),
                );
            }
            Lanes::One => {
                let (form, offset) = self.lane(m, first);
                let pairs = form.read(m, first).into_iter().zip(elements.lanes(self.bits));
                form.write(m, Value::join(pairs.map(|(old, element)| old.insert(offset, element))));
            }
        }
    }

    fn store(self, m: &Context) {
        let (address, first) = self.address(m, 0);
        let elements = if self.lanes == Lanes::One {
            let (form, offset) = self.lane(m, first);
            Value::join(form.read(m, first).into_iter().map(|it| it.slice(offset, self.bits)))
        } else {
            let streams = Value::join(self.read(m, first)).lanes(self.size() / self.ways);
            interleave(&Vec::from_iter(streams), self.bits)
        };
        store_elements(m, address, elements, self.bits);
    }
}
