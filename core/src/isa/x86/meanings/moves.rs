//! Moves, extensions, constants and conditional moves on general registers.

use super::flags::{CARRY, Flags, condition, flag, set_flag};
use super::operands::{self, ADDRESS_OPERANDS, PIC_BASE, address, offset};
use super::scalar::{add, widened};
use crate::isa::meanings::Meanings;
use crate::meaning::{Value, constant};

pub fn define(table: &mut Meanings) {
    add(table, "MOV", "rr rm ri ri32", |s| s.result(s.input(0)));
    add(table, "MOV", "mr mi mi32", |s| s.result(s.input(1)));
    table.add("MOV32ri64", |m| m.set(0, operands::value(m, 1, 32, 32).zext(64)));
    for (name, bits) in [("MOV32ImmSExti8", 32), ("MOV64ImmSExti8", 64)] {
        // It becomes a push and a pop, or else a move.
        table.add(name, move |m| m.set(0, operands::value(m, 1, 32, bits).any_ext(64)));
    }
    for (name, value) in [("MOV32r0", 0), ("MOV32r1", 1), ("MOV32r_1", -1)] {
        table.add(name, move |m| {
            m.set(0, constant(value, 32).zext(64));
            Flags::undefined().set(m);
        });
    }
    for (name, bits) in [("MOVNTImr", 32), ("MOVNTI_64mr", 64)] {
        table.add(name, move |m| m.store(address(m, 0), m.value(ADDRESS_OPERANDS, bits)));
    }
    for (stem, is_signed) in [("MOVZX", false), ("MOVSX", true)] {
        for (forms, from) in [("rr8 rm8", 8), ("rr16 rm16", 16), ("rr32 rm32", 32)] {
            add(table, stem, forms, move |s| {
                s.result(s.narrow_input(0, from).extend(s.bits, is_signed));
            });
        }
    }
    for (widen, spread, narrow, low, high) in [
        ("CBW", "CWD", "al", "ax", "dx"),
        ("CWDE", "CDQ", "ax", "eax", "edx"),
        ("CDQE", "CQO", "eax", "rax", "rdx"),
    ] {
        table.add(widen, move |m| m.set(low, widened(m.get(narrow).sext(m.bits(low)))));
        table.add(spread, move |m| {
            m.set(low, m.get(low));
            m.set(high, widened(m.get(low).sign().sext(m.bits(low))));
        });
    }
    add(table, "{BSWAP,MOVBE}", "r rr rm", |s| s.result(s.input(0).reverse(8)));
    add(table, "MOVBE", "mr", |s| s.result(s.input(1).reverse(8)));
    for (names, bits) in
        [("LEA64r", 64), ("LEA{,64_}32r", 32), ("LEA{,64_}16r", 16), ("LEA64_8r", 8)]
    {
        table.add(names, move |m| m.set(0, widened(offset(m, 1, bits))));
    }
    table.add("MOVPC32r", |m| m.set(0, constant(PIC_BASE, 64)));
    define_conditional(table);
}

fn define_conditional(table: &mut Meanings) {
    add(table, "CMOV", "rr rm", |s| s.result(s.condition().select(s.input(1), s.input(0))));
    table.add("CMOV_*", |m| {
        let bits = m.bits(0);
        m.set(0, condition(m, 3).select(m.value(2, bits), m.value(1, bits)));
    });
    add(table, "CFCMOV", "rr rm", |s| {
        let (holds, last) = (s.condition(), s.count().saturating_sub(2));
        let otherwise = if last == 0 { constant(0, s.bits) } else { s.input(0) };
        s.result(holds.select(s.m.when(holds, || s.input(last)), otherwise).zext(64));
    });
    add(table, "CFCMOV", "mr", |s| s.m.when(s.condition(), || s.result(s.input(1))));
    table.add("SETCCr{,_EVEX}", |m| m.set(0, condition(m, 1).zext(8)));
    table.add("SETZUCCr", |m| m.set(0, condition(m, 1).zext(64)));
    table.add("SET{,ZU}CCm{,_EVEX}", |m| {
        m.store(address(m, 0), condition(m, ADDRESS_OPERANDS).zext(8));
    });
    table.add("CLC", |m| set_flag(m, CARRY, constant(0, 1)));
    table.add("STC", |m| set_flag(m, CARRY, constant(1, 1)));
    table.add("CMC", |m| set_flag(m, CARRY, !flag(m, CARRY)));
    table.add("LAHF", |m| {
        let bit = |position| match position {
            1 | 3 | 5 => constant(position == 1, 1),
            _ => flag(m, position),
        };
        m.set("ah", Value::join((0..8).map(bit)));
    });
    table.add("SAHF", |m| {
        for (position, _) in Flags::clear().positions().filter(|flag| flag.0 < 8) {
            set_flag(m, position, m.field("ah", position, 1));
        }
    });
}
