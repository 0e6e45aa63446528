//! 64-bit PowerPC, in both byte orders.

use crate::machine::{Machine, flags, registers};
use crate::state::{set_word, word};

const DRIVER: &str = "
.abiversion 2
_start:
    lis 30, {record} >> 16
    li 3, 0; mr 4, 30; li 5, {size}; li 0, 3; sc
    cmpdi 3, 0; beq done
    {loads}
    ld 31, 0(30); mtlr 31; blr
back:
    {stores}
    li 3, 1; mr 4, 30; li 5, {size}; li 0, 4; sc
    b _start
done:
    li 0, 1; sc";

pub fn little_endian() -> Machine {
    let bit = |at: u32| {
        (format!("cr{}{}", at / 4, ["lt", "gt", "eq", "un"][at as usize % 4]), 31 - at, 1)
    };
    // The interpreter has doubleword 0, which is the scalar register, in the low half.
    let vector = ["lxv {n}, {at}(30); xxswapd {n}, {n}", "xxswapd {n}, {n}; stxv {n}, {at}(30)"];
    let altivec = vector.map(|text| text.replace("{n}", "32+{n}"));
    let slots = [
        flags((0..32).map(bit), 4, ["lwz 31, {at}(30); mtcr 31", "mfcr 31; stw 31, {at}(30)"]),
        flags(
            [("carry", 0, 1 << 29)],
            4,
            ["lwz 31, {at}(30); mtxer 31", "mfxer 31; stw 31, {at}(30)"],
        ),
        registers("ctr8", [""], 8, ["ld 31, {at}(30); mtctr 31", "mfctr 31; std 31, {at}(30)"]),
        registers("x{n}", 3..11, 8, ["ld {n}, {at}(30)", "std {n}, {at}(30)"]),
        registers("vsl{n}", 0..6, 16, vector),
        registers("v{n}", 0..6, 16, altivec.each_ref().map(String::as_str)),
    ];
    Machine {
        name: "powerpc64le",
        triple: "powerpc64le-linux-gnu",
        cpu: "pwr10",
        emulator: &["qemu-ppc64le", "-cpu", "power10"],
        driver: DRIVER,
        jump_back: "b back",
        slots: slots.into_iter().flatten().collect(),
        markers: ["x3", "x4"],
        // Conditions of branches.
        immediates: &[4, 12, 36, 44, 68, 76, 100, 108],
        legalizers: &[("f4rc", round_to_single), ("vssrc", round_to_single)],
        unrunnable: &[("XVCV{D,S}P{S,U}X{D,W}S", "QEMU 7.2 gets lanes wrong if one is a NaN")],
        ..Machine::plain()
    }
}

pub fn big_endian() -> Machine {
    Machine {
        name: "powerpc64be",
        triple: "powerpc64-linux-musl",
        is_big_endian: true,
        emulator: &["qemu-ppc64", "-cpu", "power10"],
        ..little_endian()
    }
}

/// A single is held as a double.
fn round_to_single(bytes: &mut [u8]) {
    let single = f64::from_bits(word(bytes)) as f32;
    set_word(bytes, f64::from(single).to_bits());
}
