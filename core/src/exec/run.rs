//! What a run showed to the world outside, and how it ended.

use std::rc::Rc;

use super::memory::Change;
use super::program::{EventKind, Role};
use crate::meaning::Bits;
use crate::mir::{Inst, RegOperand};

pub struct Run {
    pub observations: Vec<Observation>,
    pub end: End,
    /// How many instructions ran.
    pub steps: u64,
    /// How many changes of memory the observations hold.
    pub changes: usize,
    /// The instructions that ran and cannot be run exactly, each once.
    pub opaque: Vec<Inst>,
    /// The forks that went another way than their conditions said: each one's number among the
    /// forks of the run, and how many arms further it went.
    pub forced: Vec<(u64, u32)>,
    /// It has accessed the frame outside of every stack object.
    pub has_strayed: bool,
    /// It has reached through a pointer of the IR to stack that no `alloca` has given it.
    pub has_left_alloca: bool,
    /// Only if asked for.
    pub accesses: Vec<Access>,
    pub has_renewed_memory: bool,
}

#[derive(Clone)]
pub enum End {
    /// The last observation says how.
    Finished,
    Fault(Fault),
    /// The outcome depends on an opaque value, which reached this instruction.
    Opaque(Option<Inst>),
    Limit,
}

#[derive(Clone)]
pub struct Fault {
    pub step: u64,
    /// Such as "a load from 0x8, which is in the null page".
    pub cause: String,
}

pub struct Observation {
    pub kind: EventKind,
    pub name: Rc<str>,
    /// How many instructions had started.
    pub step: u64,
    pub inputs: Vec<Seen>,
    pub sees_memory: bool,
    /// To memory, since the last observation that saw it.
    pub changes: Vec<Change>,
}

pub struct Seen {
    pub role: Role,
    pub operand: Option<RegOperand>,
    /// For each thread, or once if all have the same. Those that are off have undefined bits.
    pub threads: Vec<Wide>,
    /// Of preserved state: whether it is no longer what it was at entry.
    pub is_damaged: bool,
}

/// A value of any width: narrow pieces with their widths, lowest first.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Wide(pub smallvec::SmallVec<[(Bits, u32); 1]>);

#[derive(Clone, Copy)]
pub struct Access {
    pub address: u64,
    pub bytes: u32,
    pub thread: usize,
    pub inst: Inst,
    pub is_store: bool,
    pub is_in_frame: bool,
}

impl Access {
    pub fn end(&self) -> u64 {
        self.address.saturating_add(self.bytes.into())
    }
}

impl Wide {
    pub fn known(value: u128, bits: u32) -> Self {
        Self(smallvec::smallvec![(Bits::known(value), bits)])
    }

    pub fn bits(&self) -> u32 {
        self.0.iter().map(|piece| piece.1).sum()
    }

    /// At most 128 bits, undefined past the end.
    pub fn slice(&self, offset: u32, bits: u32) -> Bits {
        let (mut result, mut start) = (Bits::undefined(bits), 0);
        for &(piece, width) in &self.0 {
            let (from, to) = (offset.max(start), (offset + bits).min(start + width));
            if from < to {
                result = result.with_field(
                    from - offset,
                    to - from,
                    piece.slice(from - start, to - from),
                );
            }
            start += width;
        }
        result
    }

    pub fn is_opaque(&self) -> bool {
        self.0.iter().any(|piece| piece.0.is_opaque())
    }

    /// `0x2a`, with `?` for a digit that has an undefined bit.
    pub fn hexadecimal(&self) -> String {
        let bits = self.bits();
        let digits =
            (0..bits.div_ceil(4)).rev().map(|at| digit(self.slice(4 * at, 4.min(bits - 4 * at))));
        let digits: String = digits.skip_while(|&digit| digit == '0').collect();
        format!("0x{digits:0>1}")
    }
}

pub fn digit(nibble: Bits) -> char {
    nibble.get().and_then(|value| char::from_digit(value as u32, 16)).unwrap_or('?')
}
