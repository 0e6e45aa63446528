//! Hexagon v67, with HVX vectors of 128 bytes.

use crate::machine::{Machine, flags, registers};

const DRIVER: &str = "
_start:
    r27 = ##{record}
    r0 = #0; r1 = r27; r2 = #{size}; r6 = #63; trap0(#1)
    p0 = cmp.eq(r0, #0); if (p0) jump done
    {loads}
    r26 = memw(r27 + #0); jumpr r26
back:
    {stores}
    r0 = #1; r1 = r27; r2 = #{size}; r6 = #64; trap0(#1)
    jump _start
done:
    r6 = #93; trap0(#1)";

pub fn machine() -> Machine {
    let predicates = (0..4).map(|number| (format!("p{number}"), 8 * number, 0xff));
    let both_ways = ["r26 = memw(r27 + #{at}); p3:0 = r26", "r26 = p3:0; memw(r27 + #{at}) = r26"];
    let vector = [
        "r26 = add(r27, #{at}); v{n} = vmem(r26 + #0)",
        "r26 = add(r27, #{at}); vmem(r26 + #0) = v{n}",
    ];
    let slots = [
        flags(predicates, 4, both_ways),
        registers(
            "r{n}",
            (0..10).chain(29..32),
            4,
            ["r{n} = memw(r27 + #{at})", "memw(r27 + #{at}) = r{n}"],
        ),
        registers("v{n}", 0..6, 128, vector),
    ];
    Machine {
        name: "hexagon",
        triple: "hexagon-linux-musl",
        cpu: "hexagonv67",
        features: "+hvxv67,+hvx-length128b",
        emulator: &["qemu-hexagon"],
        driver: DRIVER,
        jump_back: "jump back",
        slots: slots.into_iter().flatten().collect(),
        markers: ["r0", "r1"],
        avoided: &["r29", "d15"],
        ignored: &["usr", "usr_ovf"],
        symbol_marks: &["CONST32", "CONST64"],
        ..Machine::plain()
    }
}
