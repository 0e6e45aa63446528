//! Loads, stores, extensions, constants and conditional moves.

use super::SAVE_AREA;
use super::arithmetic::fields;
use super::condition_code::{self as cc, holds};
use super::operands::Source::{Based, Direct, Indexed, Relative};
use super::operands::{
    Form, S8, S16, S32, U8, U16, U32, U64, U128, address_register, based, indexed, relative,
};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Symbol, Value, constant};

const LOADS: [Form; 36] = [
    ("LDR16 LER16 VLR16", 16, Direct(U16)),
    ("LE16{,Y} VL16", 16, Indexed(U16)),
    ("LBR", 32, Direct(S8)),
    ("LHR LHI{,Mux}", 32, Direct(S16)),
    ("LLCR{,Mux}", 32, Direct(U8)),
    ("LLHR{,Mux}", 32, Direct(U16)),
    ("LR II{LF,HF,FMux} LER LDR32 VLR32 LEFR", 32, Direct(U32)),
    ("LB{,H,Mux}", 32, Indexed(S8)),
    ("LH{,Y,H,Mux}", 32, Indexed(S16)),
    ("LLC{,H,Mux}", 32, Indexed(U8)),
    ("LLH{,H,Mux}", 32, Indexed(U16)),
    ("L{,Y,FH,Mux} LE{,Y} LDE32 VL32", 32, Indexed(U32)),
    ("LHRL", 32, Relative(S16)),
    ("LLHRL", 32, Relative(U16)),
    ("LRL", 32, Relative(U32)),
    ("LGBR", 64, Direct(S8)),
    ("LGH{R,I}", 64, Direct(S16)),
    ("LGF{R,I}", 64, Direct(S32)),
    ("LLGCR", 64, Direct(U8)),
    ("LLGHR LLILL", 64, Direct(U16)),
    ("LLGFR LLILF LFER", 64, Direct(U32)),
    ("LGR LDR VLR64 LDGR LGDR", 64, Direct(U64)),
    ("LGB", 64, Indexed(S8)),
    ("LGH", 64, Indexed(S16)),
    ("LGF", 64, Indexed(S32)),
    ("LLGC", 64, Indexed(U8)),
    ("LLGH", 64, Indexed(U16)),
    ("LLGF", 64, Indexed(U32)),
    ("LG LD{,Y} VL64", 64, Indexed(U64)),
    ("LGHRL", 64, Relative(S16)),
    ("LGFRL", 64, Relative(S32)),
    ("LLGHRL", 64, Relative(U16)),
    ("LLGFRL", 64, Relative(U32)),
    ("LGRL", 64, Relative(U64)),
    ("LXR VLR", 128, Direct(U128)),
    ("L128 LPQ LX VL{,Align}", 128, Indexed(U128)),
];

type Change = fn(Value) -> Value;

/// Loads that then change what they have read.
const CHANGING_LOADS: [(Form, Change); 10] = [
    (("LRVR", 32, Direct(U32)), |it| it.reverse(8)),
    (("LRVGR", 64, Direct(U64)), |it| it.reverse(8)),
    (("LRVH", 16, Indexed(U16)), |it| it.reverse(8)),
    (("LRV", 32, Indexed(U32)), |it| it.reverse(8)),
    (("LRVG", 64, Indexed(U64)), |it| it.reverse(8)),
    (("LLGTR", 64, Direct(U32)), |it| it.low(31).zext(64)),
    (("LLGT", 64, Indexed(U32)), |it| it.low(31).zext(64)),
    (("LZRF", 32, Indexed(U32)), |it| it & !0xff),
    (("LLZRGF", 64, Indexed(U32)), |it| it & !0xff),
    (("LZRG", 64, Indexed(U64)), |it| it & !0xff),
];

/// With an index, relative to the instruction, with bytes reversed, of an immediate; the width.
const STORES: [([&str; 4], u32); 5] = [
    (["STC{,Y,H,Mux}", "", "", "MVI{,Y}"], 8),
    (["STH{,Y,H,Mux} VST16", "STHRL", "STRVH", "MVHHI"], 16),
    (["ST{,Y,FH,Mux} STE{,Y} VST32", "STRL", "STRV", "MVHI"], 32),
    (["STG STD{,Y} VST64", "STGRL", "STRVG", "MVGHI"], 64),
    (["ST128 STPQ STX VST{,Align}", "", "", ""], 128),
];

pub fn define(table: &mut Meanings) {
    for (names, bits, source) in LOADS {
        table.add(names, move |m| m.set(0, source.read(m, 1, bits)));
    }
    for ((names, bits, source), change) in CHANGING_LOADS {
        table.add(names, move |m| m.set(0, change(source.read(m, 1, bits))));
    }
    for (names, bits, size) in [("L{,FH}AT", 32, U32), ("LLGFAT", 64, U32), ("LGAT", 64, U64)] {
        table.add(names, move |m| {
            let value = Indexed(size).read(m, 1, bits);
            m.set(0, value);
            m.when(value.eq(0), || m.trap());
        });
    }
    for ([plain, near, reversed, immediate], bits) in STORES {
        table.add(plain, move |m| m.store(indexed(m, 1), m.value(0, bits)));
        table.add(near, move |m| m.store(relative(m, 1, bits), m.value(0, bits)));
        table.add(reversed, move |m| m.store(indexed(m, 1), m.value(0, bits).reverse(8)));
        table.add(immediate, move |m| m.store(based(m, 0), m.value(2, 16).sext(bits)));
    }
    for (names, bits) in [("IC32{,Y}", 32), ("IC{,Y}", 64)] {
        table.add(names, move |m| m.set(0, m.value(1, bits).insert(0, m.load(indexed(m, 2), 8))));
    }
    for (names, whole, offset, bits) in fields("II") {
        table.add(names, move |m| m.set(0, m.value(1, whole).insert(offset, m.value(2, bits))));
    }
    for (name, offset, bits) in
        [("LLILH", 16, 16), ("LLIHL", 32, 16), ("LLIHH", 48, 16), ("LLIHF", 32, 32)]
    {
        table.add(name, move |m| m.set(0, constant(0, 64).insert(offset, m.value(1, bits))));
    }
    table.add("LA{,Y}", |m| m.set(0, indexed(m, 1)));
    for (size, shift) in ["B", "H", "F", "G", "Q"].into_iter().zip(0i64..) {
        for (stem, is_signed) in [("LXA", true), ("LLXA", false)] {
            table.add(format!("{stem}{size}"), move |m| {
                m.require_within(2, -1 << 19..1 << 19);
                let index = (address_register(m, 3, 32) + m.imm(2)).extend(64, is_signed);
                m.set(0, address_register(m, 1, 64) + (index << shift));
            });
        }
    }
    table.add("LARL", |m| m.set(0, relative(m, 1, 16)));
    // Lowering the frame also adds the size of the arguments that calls pass on the stack.
    table.add("ADJDYNALLOC", |m| {
        m.set(
            0,
            indexed(m, 1) + i64::from(SAVE_AREA) + i64::from(m.convention.call_area.unwrap_or(0)),
        )
    });
    table.add("AEXT128", |m| m.set(0, m.value(1, 64).any_ext(128)));
    table.add("ZEXT128", |m| m.set(0, m.value(1, 64).zext(128)));
    table.add("PAIR128", |m| m.set(0, m.value(2, 64).concat(m.value(1, 64))));
    // Below the code and the program mask, which is clear, the register keeps what it had. LLVM
    // adds to the whole, so those bits must be some number, and not undefined.
    table.add("IPM", |m| {
        let kept = m.symbol(Symbol::Other("kept by IPM".into())).low(24);
        m.set(0, kept.zext(28).concat(cc::get(m)).zext(32));
    });
    table.add("STMG", |m| each_register(m, |name, address| m.store(address, m.get(name))));
    table.add("LMG", |m| each_register(m, |name, address| m.set(name, m.load(address, 64))));
    define_conditional(table);
}

/// From the first operand's register to the second's, where 0 follows 15.
fn each_register(m: &Context, each: impl Fn(&str, Value)) {
    let number = |position| m.reg_name(position).trim_matches(['r', 'd']).parse::<i64>().ok();
    let Some((first, last)) = number(0).zip(number(1)) else {
        m.unsupported();
        return;
    };
    for step in 0..=(last - first).rem_euclid(16) {
        each(&format!("r{}d", (first + step) % 16), based(m, 2) + 8 * step);
    }
}

fn define_conditional(table: &mut Meanings) {
    let loads = [
        ("LOC{,FH}R LOCRMux SEL{R,RMux,FHR}", 32, Direct(U32), 3),
        ("LOCGR SELGR", 64, Direct(U64), 3),
        ("LOCH{I,HI,IMux}", 32, Direct(S16), 3),
        ("LOCGHI", 64, Direct(S16), 3),
        ("LOC{,FH,Mux,Mux_MemFoldPseudo}", 32, Based(U32), 4),
        ("LOCG{,_MemFoldPseudo}", 64, Based(U64), 4),
    ];
    for (names, bits, source, mask) in loads {
        table.add(names, move |m| {
            m.set(0, holds(m, mask).select(source.read(m, 2, bits), m.value(1, bits)));
        });
    }
    for bits in [32, 64, 128] {
        table.add(format!("Select{{,F,VR}}{bits}"), move |m| {
            m.set(0, holds(m, 3).select(m.value(1, bits), m.value(2, bits)));
        });
    }
    for (names, bits) in [("STOC{,FH,Mux}", 32), ("STOCG", 64)] {
        table.add(names, move |m| store_if(m, holds(m, 3), based(m, 1), bits));
    }
    for bits in [8, 16, 32, 64] {
        for (suffix, inversion) in [("", 0), ("Inv", 1)] {
            table.add(format!("CondStore{{,F}}{bits}{{,Mux}}{suffix}"), move |m| {
                store_if(m, holds(m, 4) ^ inversion, indexed(m, 1), bits);
            });
        }
    }
}

/// It may fault also where it stores nothing.
fn store_if(m: &Context, condition: Value, address: Value, bits: u32) {
    m.when(condition, || m.store(address, m.value(0, bits)));
    m.when(!condition, || _ = m.load(address, bits));
}
