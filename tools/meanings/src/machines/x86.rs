//! x86-64 with AVX2, on this computer if it is one.

use fastrand::Rng;
use lanescope_core::internals::Description;

use crate::instance::{Instance, Operand};
use crate::machine::{Machine, flags, registers};

const DRIVER: &str = "
_start:
    xorl %eax, %eax; xorl %edi, %edi; movl ${record}, %esi; movl ${size}, %edx; syscall
    testq %rax, %rax; jle done
    {loads}
    jmpq *{record}
back:
    {stores}
    movl $1, %eax; movl $1, %edi; movl ${record}, %esi; movl ${size}, %edx; syscall
    jmp _start
done:
    movl $60, %eax; xorl %edi, %edi; syscall";

pub fn machine() -> Machine {
    let integers = ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9"];
    let eflags = ["movl ${record}+{at}, %esp; popfq", "movl ${record}+{at}+8, %esp; pushfq"];
    let slots = [
        flags([("eflags", 0, 0x8d5)], 8, eflags),
        registers("{n}", integers, 8, ["movq {record}+{at}, %{n}", "movq %{n}, {record}+{at}"]),
        registers(
            "ymm{n}",
            0..6,
            32,
            ["vmovdqu {record}+{at}, %ymm{n}", "vmovdqu %ymm{n}, {record}+{at}"],
        ),
    ];
    let is_native = cfg!(all(target_arch = "x86_64", target_os = "linux"));
    Machine {
        name: "x86",
        triple: "x86_64-linux-gnu",
        cpu: "x86-64-v4",
        emulator: if is_native { &[] } else { &["qemu-x86_64", "-cpu", "max"] },
        driver: DRIVER,
        jump_back: "jmp back",
        slots: slots.into_iter().flatten().collect(),
        markers: ["rax", "rcx"],
        // The high bytes cannot be encoded beside a REX prefix.
        avoided: &["rsp", "ah", "bh", "ch", "dh"],
        adapt,
        unrunnable: &[(
            "{ANDN,BEXTR,BLSI,BLSMSK,BLSR,BZHI}*_NF",
            "llc emits the form that sets the flags",
        )],
        ..Machine::plain()
    }
}

/// An address is a base, a scale, an index, a displacement and a segment.
fn adapt(instance: &mut Instance, description: &Description, random: &mut Rng) {
    let classes = Vec::from_iter(description.operands.iter().map(|operand| operand.class));
    for segment in (0..classes.len()).filter(|&at| classes[at] == Some("segment_reg")) {
        if segment >= 4 && classes[segment - 3].is_none() && classes[segment - 2].is_some() {
            let has_index =
                random.bool() || classes[segment - 2].is_some_and(|it| it.starts_with("vr"));
            let scale = if has_index { 1 << random.u8(..4) } else { 1 };
            instance.operands[segment - 3] = Operand::Text(scale.to_string());
            if !has_index {
                instance.operands[segment - 2] = Operand::Register("noreg");
            }
        }
        if !description.name.ends_with(['s', 'r']) || segment >= 4 {
            instance.operands[segment] = Operand::Register("noreg");
        }
    }
}
