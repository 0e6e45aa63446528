//! AArch64, with SVE vectors of 256 bits, as the interpreter has them.

use crate::machine::{Machine, flags, registers};

const DRIVER: &str = "
_start:
    mov x28, #{record}
    mov x0, #0; mov x1, x28; mov x2, #{size}; mov x8, #63; svc #0
    cbz x0, done
    {loads}
    ldr x27, [x28]; br x27
back:
    {stores}
    mov x0, #1; mov x1, x28; mov x2, #{size}; mov x8, #64; svc #0
    b _start
done:
    mov x8, #93; svc #0";

pub fn machine() -> Machine {
    let nzcv = ["ldr x27, [x28, #{at}]; msr nzcv, x27", "mrs x27, nzcv; str x27, [x28, #{at}]"];
    let sp = ["ldr x27, [x28, #{at}]; mov sp, x27", "mov x27, sp; str x27, [x28, #{at}]"];
    let integer = ["ldr x{n}, [x28, #{at}]", "str x{n}, [x28, #{at}]"];
    let vector = ["add x27, x28, #{at}; ldr z{n}, [x27]", "add x27, x28, #{at}; str z{n}, [x27]"];
    let predicate =
        ["add x27, x28, #{at}; ldr p{n}, [x27]", "add x27, x28, #{at}; str p{n}, [x27]"];
    let slots = [
        flags([("nzcv", 0, 0xf000_0000)], 8, nzcv),
        registers("sp", [""], 8, sp),
        registers("x{n}", 0..8, 8, integer),
        registers("lr", [30], 8, integer),
        registers("z{n}", 0..8, 32, vector),
        registers("p{n}", 0..4, 4, predicate),
    ];
    Machine {
        name: "aarch64",
        triple: "aarch64-linux-gnu",
        cpu: "generic",
        features: "+v8.6a,+sve2,+sve2-bitperm,+fullfp16,+fp16fml,+aes,+sha2,+sha3,+sm4",
        emulator: &["qemu-aarch64", "-cpu", "max,sve-default-vector-length=32"],
        driver: DRIVER,
        jump_back: "b back",
        slots: slots.into_iter().flatten().collect(),
        markers: ["x0", "x1"],
        avoided: &["sp"],
        // Shifts and extensions with their kinds, SVE's pattern `all`, and logical immediates.
        immediates: &[
            12, 16, 32, 48, 65, 71, 95, 131, 159, 197, 18, 51, 264, 272, 31, 0x1007, 0x1f3c,
        ],
        symbol_marks: &["adrp"],
        // QEMU 7 forgets to clear the rest of a Z register after many NEON instructions.
        legalizers: &[
            ("fpr64", clear_top),
            ("fpr128", clear_top),
            ("qq", clear_top),
            ("qqq", clear_top),
            ("qqqq", clear_top),
        ],
        ..Machine::plain()
    }
}

fn clear_top(bytes: &mut [u8]) {
    bytes[16..].fill(0);
}
