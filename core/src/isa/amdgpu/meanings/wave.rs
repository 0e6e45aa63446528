//! What all families share: the wave's masks, `$scc`, and operands by LLVM's names.

use crate::meaning::{Context, Place, Value, constant, undefined};
use crate::targets::Subtarget;

/// The 9 of gfx900.
pub fn generation(subtarget: &Subtarget) -> u32 {
    let features = ["gfx12", "gfx11", "gfx10", "gfx9", "volcanic-islands", "sea-islands"];
    12 - features.iter().take_while(|feature| !subtarget.has_feature(feature)).count() as u32
}

pub trait WaveContext {
    fn generation(&self) -> u32;
    fn wave_size(&self) -> u32;
    /// `exec`, or its low half in a wave of 32.
    fn exec_name(&self) -> &'static str;
    fn vcc_name(&self) -> &'static str;
    fn exec(&self) -> Value;
    fn set_exec(&self, mask: Value);
    /// An operand with a bit for each thread.
    fn mask(&self, position: usize) -> Value;
    /// The threads that are on, and for which `condition` holds.
    fn mask_of(&self, condition: Value) -> Value;
    fn scc(&self) -> Value;
    fn set_scc(&self, bit: Value);
    fn clobber(&self, place: impl Place);
    /// The value in the first thread that is on, or in thread 0 if none is.
    fn in_first_thread(&self, value: Value) -> Value;
    fn position_of(&self, name: &str) -> Option<usize>;
    /// The position of an operand that must be there.
    fn at(&self, name: &str) -> usize;
    /// An immediate, or zero if the opcode has none of this name.
    fn option(&self, name: &str) -> i64;
}

impl WaveContext for Context<'_> {
    fn generation(&self) -> u32 {
        generation(&self.function.subtarget)
    }

    fn wave_size(&self) -> u32 {
        self.convention.wave.map_or(64, |wave| wave.size)
    }

    fn exec_name(&self) -> &'static str {
        if self.wave_size() == 32 { "exec_lo" } else { "exec" }
    }

    fn vcc_name(&self) -> &'static str {
        if self.wave_size() == 32 { "vcc_lo" } else { "vcc" }
    }

    fn exec(&self) -> Value {
        self.field(self.exec_name(), 0, self.wave_size())
    }

    fn set_exec(&self, mask: Value) {
        self.set(self.exec_name(), mask);
    }

    fn mask(&self, position: usize) -> Value {
        if !self.is_per_thread(position) {
            return self.value(position, self.wave_size());
        }
        // A `vreg_1`, which says nothing of the threads that are off.
        self.is_on().select(self.value(position, 1), undefined(1)).ballot(self.wave_size())
    }

    fn mask_of(&self, condition: Value) -> Value {
        (self.is_on() & condition).ballot(self.wave_size())
    }

    fn scc(&self) -> Value {
        self.field("scc", 0, 1)
    }

    fn set_scc(&self, bit: Value) {
        self.set("scc", bit.zext(self.bits("scc")));
    }

    fn clobber(&self, place: impl Place) {
        self.set(place, undefined(self.bits(place).max(1)));
    }

    fn in_first_thread(&self, value: Value) -> Value {
        let first = self.exec().trailing_zeros().low(self.wave_size().ilog2());
        Value::join(value.chunks().map(|(_, chunk)| chunk.in_thread(first)))
    }

    fn position_of(&self, name: &str) -> Option<usize> {
        let (target, info) = (self.target(), self.target().info(self.instruction.opcode));
        if info.def_count() > 0 {
            return info.named_operand(name);
        }
        // LLVM names no operand of a compare that only writes `$exec`, but those of its sibling.
        let Some((start, end)) = target.opcode_name(self.instruction.opcode).split_once("_nosdst")
        else {
            return info.named_operand(name);
        };
        let sibling = target.info(target.opcode_named(&format!("{start}{end}"))?);
        let is_alike = sibling.operands().len() == info.operands().len() + sibling.def_count();
        sibling.named_operand(name).filter(|_| is_alike)?.checked_sub(sibling.def_count())
    }

    fn at(&self, name: &str) -> usize {
        let position = self.position_of(name);
        self.require(position.is_some());
        position.unwrap_or(0)
    }

    fn option(&self, name: &str) -> i64 {
        self.position_of(name).map_or(0, |position| self.imm(position))
    }
}

pub fn bit(is_set: bool) -> Value {
    constant(is_set, 1)
}

/// `a + b + carry` and its carry out, written so that `a` and `b` plainly commute.
pub fn add(a: Value, b: Value, carry: Value) -> (Value, Value) {
    let sum = |bits| a.zext(bits) + b.zext(bits) + carry.zext(bits);
    (sum(a.bits()), sum(a.bits() + 1).sign())
}

/// `a - b - borrow` and its borrow out.
pub fn subtract(a: Value, b: Value, borrow: Value) -> (Value, Value) {
    let [difference, borrow, _] = a.sub_with_borrow(b, borrow);
    (difference, borrow)
}

pub type Carrying = fn(Value, Value, Value) -> (Value, Value);

/// A 64-bit pseudo, as the two instructions that it becomes.
pub fn by_halves(step: Carrying, a: Value, b: Value) -> Value {
    let (low, carry) = step(a.low(32), b.low(32), bit(false));
    low.concat(step(a.high(32), b.high(32), carry).0)
}
