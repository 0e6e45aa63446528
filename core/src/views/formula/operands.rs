//! Registers for a meaning that is only printed. Each operand gets a stretch of bits of its own,
//! so that a read says which operand it is of.

use std::cell::RefCell;

use super::expression::field;
use crate::exec::storage::{Location, Storage};
use crate::meaning::{Arena, Kind, Registers, Value, constant};
use crate::mir::{Function, Reg, RegOperand};
use crate::text::print;

/// More than any register has.
const STRETCH_BITS: u32 = 1 << 16;

pub struct Operands<'a, 'b> {
    function: &'a Function,
    storage: &'b RefCell<Storage<'a>>,
    read: RefCell<Vec<RegOperand>>,
}

impl<'a, 'b> Operands<'a, 'b> {
    pub fn new(function: &'a Function, storage: &'b RefCell<Storage<'a>>) -> Self {
        Self { function, storage, read: RefCell::default() }
    }

    /// Of a [`Kind::Read`]: `%3`, or `%3[15:8]`.
    pub fn name(&self, start: u32, bits: u32) -> String {
        let register = self.read.borrow()[(start / STRETCH_BITS) as usize];
        let name = print::operand_text(self.function, &register);
        if self.is_whole(start, bits) { name } else { name + &field(start % STRETCH_BITS, bits) }
    }

    /// Whether these bits of a read are all of their operand.
    pub fn is_whole(&self, start: u32, bits: u32) -> bool {
        let register = self.read.borrow()[(start / STRETCH_BITS) as usize];
        start.is_multiple_of(STRETCH_BITS) && bits == self.bits(&register)
    }

    fn locate(&self, register: &RegOperand) -> Location {
        let (function, mut storage) = (self.function, self.storage.borrow_mut());
        let location = match register.reg {
            Reg::None => None,
            Reg::Phys(reg) => {
                function.target().sub_reg(reg, register.sub).map(|reg| storage.physical(reg))
            }
            Reg::Virt(reg) => match function[reg].class {
                Some(class) => storage.part(class, register.sub),
                None => Some(storage.generic(function, reg)),
            },
        };
        location.unwrap_or_default()
    }
}

impl Registers for Operands<'_, '_> {
    fn bits(&self, register: &RegOperand) -> u32 {
        self.locate(register).bits()
    }

    fn read(&self, register: &RegOperand, offset: u32, bits: u32) -> Value {
        if offset.saturating_add(bits) > STRETCH_BITS {
            return Arena::spoil(bits);
        }
        let mut read = self.read.borrow_mut();
        let known = read.iter().position(|it| (it.reg, it.sub) == (register.reg, register.sub));
        let start = known.unwrap_or(read.len()) as u32 * STRETCH_BITS + offset;
        read.extend(known.is_none().then_some(*register));
        Value::in_chunks(bits, |within, bits| Value::node(Kind::Read(start + within), bits, &[]))
    }

    fn is_per_thread(&self, register: &RegOperand) -> bool {
        self.locate(register).is_per_thread
    }

    fn is_written_in_bundle(&self, _: &RegOperand) -> bool {
        false
    }

    fn loop_counter(&self) -> Value {
        Value::node(Kind::Address(crate::meaning::Symbol::Other("count".into())), 64, &[])
    }

    fn flipped_mode_bits(&self) -> Value {
        constant(0, 32)
    }

    fn float_environment(&self) -> Value {
        constant(0, 8)
    }
}
