//! 64-bit LoongArch. QEMU 7.2 has no vectors for it.

use crate::machine::{Machine, flags, registers};

const DRIVER: &str = "
_start:
    li.d $r30, {record}
    li.d $a0, 0; move $a1, $r30; li.d $a2, {size}; li.d $a7, 63; syscall 0
    beqz $a0, done
    {loads}
    ld.d $r31, $r30, 0; jr $r31
back:
    {stores}
    li.d $a0, 1; move $a1, $r30; li.d $a2, {size}; li.d $a7, 64; syscall 0
    b _start
done:
    li.d $a7, 93; syscall 0";

pub fn machine() -> Machine {
    let condition = |number: u32| {
        let load = format!("ld.d $r31, $r30, {{at}}; movgr2cf $fcc{number}, $r31");
        let store = format!("movcf2gr $r31, $fcc{number}; st.d $r31, $r30, {{at}}");
        flags([(format!("fcc{number}"), 0, 1)], 8, [&load, &store])
    };
    let mut slots = Vec::from_iter((0..3).flat_map(condition));
    slots.extend(registers("r{n}", 4..12, 8, ["ld.d $r{n}, $r30, {at}", "st.d $r{n}, $r30, {at}"]));
    slots.extend(registers(
        "f{n}_64",
        0..6,
        8,
        ["fld.d $f{n}, $r30, {at}", "fst.d $f{n}, $r30, {at}"],
    ));
    Machine {
        name: "loongarch64",
        triple: "loongarch64-linux-gnu",
        cpu: "generic-la64",
        features: "+d,-lsx",
        emulator: &["qemu-loongarch64"],
        driver: DRIVER,
        jump_back: "b back",
        slots,
        markers: ["r4", "r5"],
        ..Machine::plain()
    }
}
