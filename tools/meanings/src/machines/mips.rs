//! Release 2 of MIPS32, big-endian, and of MIPS64, little-endian.

use crate::machine::{Machine, Slot, flags, registers};

const INTEGERS: [&str; 6] = ["v0", "v1", "a0", "a1", "a2", "a3"];

/// The two differ in how they load a pointer, and in the numbers of their system calls.
macro_rules! driver {
    ($load_target:literal, $read:literal, $write:literal, $exit:literal) => {
        concat!(
            "
.set noreorder
.globl __start
__start:
_start:
    li $s0, {record}
    li $a0, 0; move $a1, $s0; li $a2, {size}; li $v0, ",
            $read,
            "; syscall
    beqz $v0, done; nop
    {loads}
    ",
            $load_target,
            "; jr $s1; nop
back:
    {stores}
    li $a0, 1; move $a1, $s0; li $a2, {size}; li $v0, ",
            $write,
            "; syscall
    j _start; nop
done:
    li $v0, ",
            $exit,
            "; syscall"
        )
    };
}

pub fn mips32() -> Machine {
    let slots = [
        condition(),
        registers(
            "{n}0",
            ["lo", "hi"],
            4,
            ["lw $s1, {at}($s0); mt{n} $s1", "mf{n} $s1; sw $s1, {at}($s0)"],
        ),
        registers("{n}", INTEGERS, 4, ["lw ${n}, {at}($s0)", "sw ${n}, {at}($s0)"]),
        registers("f{n}", 0..8, 4, ["lwc1 $f{n}, {at}($s0)", "swc1 $f{n}, {at}($s0)"]),
    ];
    Machine {
        name: "mips32",
        triple: "mips-linux-gnu",
        cpu: "mips32r2",
        is_big_endian: true,
        emulator: &["qemu-mips", "-cpu", "24Kf"],
        driver: driver!("lw $s1, 4($s0)", 4003, 4004, 4001),
        slots: slots.into_iter().flatten().collect(),
        markers: ["v0", "v1"],
        has_opcode: |name| !name.contains("64") && !name.starts_with('D'),
        ..common()
    }
}

pub fn mips64() -> Machine {
    let slots = [
        condition(),
        registers(
            "{n}0_64",
            ["lo", "hi"],
            8,
            ["ld $s1, {at}($s0); mt{n} $s1", "mf{n} $s1; sd $s1, {at}($s0)"],
        ),
        registers("{n}_64", INTEGERS, 8, ["ld ${n}, {at}($s0)", "sd ${n}, {at}($s0)"]),
        registers("d{n}_64", 0..6, 8, ["ldc1 $f{n}, {at}($s0)", "sdc1 $f{n}, {at}($s0)"]),
    ];
    Machine {
        name: "mips64el",
        triple: "mips64el-linux-gnuabi64",
        cpu: "mips64r2",
        emulator: &["qemu-mips64el", "-cpu", "MIPS64R2-generic"],
        driver: driver!("ld $s1, 0($s0)", 5000, 5001, 5058),
        slots: slots.into_iter().flatten().collect(),
        markers: ["v0_64", "v1_64"],
        // The accumulator's words are tested on MIPS32: here they may start with any upper half.
        has_opcode: |name| {
            let has_word_accumulator = ["MFHI", "MFLO"].contains(&name)
                || (name.starts_with("Pseudo")
                    && !name.starts_with("PseudoD")
                    && !name.ends_with("64"));
            // MIPS64 has no pairs of floating-point registers.
            let has_pair = name.contains("D32")
                || name.ends_with("F64")
                || ["DC1", "XC1"].iter().any(|end| name.ends_with(end) && !name.contains('W'));
            !has_pair && !has_word_accumulator
        },
        // What an instruction on words makes of any other value is unpredictable.
        legalizers: &[("gpr32", |bytes| {
            let sign = (bytes[3] as i8 >> 7) as u8;
            bytes[4..].fill(sign);
        })],
        ..common()
    }
}

fn common() -> Machine {
    Machine {
        features: "+noabicalls",
        jump_back: "j back; nop",
        ignored: &["at", "fcr31"],
        ..Machine::plain()
    }
}

fn condition() -> Vec<Slot> {
    let load = "lw $s1, {at}($s0); andi $s1, $s1, 1; ctc1 $s1, $25";
    flags([("fcc0", 0, 1)], 4, [load, "cfc1 $s1, $25; sw $s1, {at}($s0)"])
}
