//! SystemZ, as far as the z15.

use fastrand::Rng;
use lanescope_core::internals::Description;

use crate::instance::{Instance, Operand};
use crate::machine::{Machine, flags, registers};

const DRIVER: &str = "
_start:
    lgfi %r13, {record}
    lghi %r2, 0; lgr %r3, %r13; lghi %r4, {size}; svc 3
    cgije %r2, 0, done
    {loads}
    lg %r12, 0(%r13); br %r12
back:
    {stores}
    lghi %r2, 1; lgr %r3, %r13; lghi %r4, {size}; svc 4
    j _start
done:
    svc 1";

pub fn machine() -> Machine {
    let slots = [
        flags(
            [("cc", 28, 3)],
            4,
            ["l %r12, {at}(%r13); spm %r12", "ipm %r12; st %r12, {at}(%r13)"],
        ),
        registers("r{n}d", 0..10, 8, ["lg %r{n}, {at}(%r13)", "stg %r{n}, {at}(%r13)"]),
        registers("v{n}", 0..8, 16, ["vl %v{n}, {at}(%r13)", "vst %v{n}, {at}(%r13)"]),
    ];
    Machine {
        name: "systemz",
        triple: "s390x-linux-gnu",
        cpu: "z15",
        is_big_endian: true,
        emulator: &["qemu-s390x", "-cpu", "max"],
        driver: DRIVER,
        jump_back: "jg back",
        slots: slots.into_iter().flatten().collect(),
        markers: ["r2d", "r3d"],
        // Masks of condition codes, and ends of a range of bits with the flag that clears the rest.
        immediates: &[14, 15, 14, 15, 8, 6, 159, 191],
        adapt,
        ..Machine::plain()
    }
}

/// QEMU 7.2 dies of SIGSEGV on the forms of these that only test.
fn adapt(instance: &mut Instance, description: &Description, _: &mut Rng) {
    if matches!(description.name, "RNSBG" | "ROSBG" | "RXSBG")
        && let Operand::Immediate(start) = &mut instance.operands[3]
    {
        *start &= !128;
    }
}
