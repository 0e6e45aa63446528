//! Loads and stores: unit-stride, strided and indexed, each with one to eight fields.

use super::super::{x, xlen};
use super::pseudo::Demand;
use super::{Pseudo, add};
use crate::isa::meanings::Meanings;
use crate::meaning::{Value, constant, undefined};

#[derive(Clone, Copy)]
enum Addressing {
    UnitStride,
    Strided,
    /// By offsets of this many bits.
    Indexed(u32),
}

pub fn define(table: &mut Meanings) {
    for bits in [8, 16, 32, 64] {
        for fields in 1..=8 {
            let segment = if fields == 1 { String::new() } else { format!("SEG{fields}") };
            for (name, addressing) in [
                (format!("{segment}E{bits}_V"), Addressing::UnitStride),
                (format!("S{segment}E{bits}_V"), Addressing::Strided),
                (format!("{{U,O}}X{segment}EI{bits}_V"), Addressing::Indexed(bits)),
            ] {
                let access = Access { addressing, fields, named_bits: bits };
                add(table, &format!("L{name}"), move |v| access.load(v));
                add(table, &format!("S{name}"), move |v| access.store(v));
            }
        }
    }
    // A mask takes ceil(VL / 8) bytes.
    add(table, "LM_V", |v| {
        let base = v.checked(x(v.m, 2));
        let bytes = (0..v.m.bits(0) / 8).map(|byte| {
            let is_read = v.is_in_body(8 * byte);
            is_read.select(v.m.when(is_read, || v.m.load(base + i64::from(byte), 8)), undefined(8))
        });
        v.m.set(0, Value::join(bytes));
    });
    add(table, "SM_V", |v| {
        let base = v.checked(x(v.m, 1));
        for byte in 0..v.indexes().end.div_ceil(8) {
            let store = || v.m.store(base + i64::from(byte), v.element(0, byte, 8));
            v.m.when(v.is_in_body(8 * byte), store);
        }
    });
}

#[derive(Clone, Copy)]
struct Access {
    addressing: Addressing,
    fields: u32,
    named_bits: u32,
}

impl Access {
    /// The base address, which is the operand at `position`.
    fn base(self, v: &Pseudo, position: usize) -> Value {
        match self.addressing {
            Addressing::Indexed(_) => v.checked(x(v.m, position)),
            _ if self.named_bits != v.sew => v.m.unsupported(),
            _ => v.demanding(Demand::Ratio).checked(x(v.m, position)),
        }
    }

    /// From the base, where the stride or the offsets are the operand at `position`.
    fn offset(self, v: &Pseudo, position: usize, index: u32, field: u32) -> Value {
        let bytes = i64::from(v.sew / 8);
        let segment = match self.addressing {
            Addressing::UnitStride => constant(i64::from(index * self.fields) * bytes, xlen(v.m)),
            Addressing::Strided => x(v.m, position) * i64::from(index),
            Addressing::Indexed(bits) => v.element(position, index, bits).zext(xlen(v.m)),
        };
        segment + i64::from(field) * bytes
    }

    fn load(self, v: &Pseudo) {
        let (base, size) = (self.base(v, 2), v.m.bits(0) / self.fields);
        let groups = (0..self.fields).map(|field| {
            v.group(field * size, size, &mut |i| {
                v.m.when(v.is_active(i), || v.m.load(base + self.offset(v, 3, i, field), v.sew))
            })
        });
        v.m.set(0, Value::join(groups));
    }

    fn store(self, v: &Pseudo) {
        let (base, size) = (self.base(v, 1), v.m.bits(0) / self.fields);
        for i in v.indexes() {
            for field in 0..self.fields {
                let value = v.m.field(0, field * size + i * v.sew, v.sew);
                v.m.when(v.is_active(i), || v.m.store(base + self.offset(v, 2, i, field), value));
            }
        }
    }
}
