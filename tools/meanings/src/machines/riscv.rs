//! RISC-V, with vectors of 128 bits.

use fastrand::Rng;
use lanescope_core::internals::Description;

use crate::instance::{Instance, Operand};
use crate::machine::{Machine, registers};

const DRIVER: &str = "
_start:
    li x28, {record}
    li a0, 0; mv a1, x28; li a2, {size}; li a7, 63; ecall
    beqz a0, done
    vsetivli x0, 1, e8, m1, tu, mu
    {loads}
    lw x29, 0(x28); jr x29
back:
    vsetivli x0, 1, e8, m1, tu, mu
    {stores}
    li a0, 1; mv a1, x28; li a2, {size}; li a7, 64; ecall
    j _start
done:
    li a7, 93; ecall";

pub fn rv64() -> Machine {
    const CPU: &str = "rv64,v=true,vlen=128,vext_spec=v1.0,Zfh=true,zbkb=true,zbkc=true,zbkx=true";
    Machine {
        name: "riscv64",
        triple: "riscv64-linux-gnu",
        cpu: "generic-rv64",
        emulator: &["qemu-riscv64", "-cpu", CPU],
        has_opcode: |name| !name.ends_with("_RV32"),
        ..machine(8, ["ld x{n}, {at}(x28)", "sd x{n}, {at}(x28)"])
    }
}

pub fn rv32() -> Machine {
    const CPU: &str = "rv32,v=true,vlen=128,vext_spec=v1.0,Zfh=true,zbkb=true,zbkc=true,zbkx=true";
    Machine {
        name: "riscv32",
        triple: "riscv32-linux-gnu",
        cpu: "generic-rv32",
        emulator: &["qemu-riscv32", "-cpu", CPU],
        // There are thousands, and they hardly depend on XLEN.
        has_opcode: |name| !name.starts_with("PseudoV"),
        ..machine(4, ["lw x{n}, {at}(x28)", "sw x{n}, {at}(x28)"])
    }
}

fn machine(bytes: usize, integer: [&str; 2]) -> Machine {
    let vector =
        ["addi x29, x28, {at}; vl1re8.v v{n}, (x29)", "addi x29, x28, {at}; vs1r.v v{n}, (x29)"];
    let slots = [
        registers("x{n}", [1, 2].into_iter().chain(8..16), bytes, integer),
        registers("f{n}_d", 8..14, 8, ["fld f{n}, {at}(x28)", "fsd f{n}, {at}(x28)"]),
        registers("v{n}", 0..32, 16, vector),
    ];
    Machine {
        features: "+m,+a,+f,+d,+c,+v,+zfh,+zba,+zbb,+zbc,+zbs,+zbkb,+zbkc,+zbkx",
        driver: DRIVER,
        jump_back: "j back",
        slots: slots.into_iter().flatten().collect(),
        markers: ["x8", "x9"],
        avoided: &["x2"],
        ignored: &["vl", "vtype"],
        // Rounding modes.
        immediates: &[0, 1, 7],
        // A narrow float is boxed in a NaN.
        legalizers: &[
            ("fpr32", |bytes| bytes[4..].fill(0xff)),
            ("fpr16", |bytes| bytes[2..].fill(0xff)),
        ],
        unrunnable: &[
            ("PseudoJump", "the driver cannot run its far jump"),
            ("PseudoReadVL", "the driver does not hold $vl"),
            ("PseudoVF{,W,N}CVT_RTZ_*", "QEMU 7.2 dies of SIGSEGV on it"),
        ],
        adapt,
        ..Machine::plain()
    }
}

/// A vector pseudo ends in its length, element width and policy, and needs a `vsetivli` to match.
fn adapt(instance: &mut Instance, description: &Description, random: &mut Rng) {
    let has = |bit: u32| description.target_flags >> bit & 1 == 1;
    let (has_width, has_length, has_policy) = (has(SEW_FLAG), has(SEW_FLAG + 1), has(SEW_FLAG + 2));
    if !has_width {
        return;
    }
    let group = description.target_flags >> LMUL_SHIFT & 7;
    let number_after = |mark: &str| {
        let digits =
            |rest: &str| rest.split(|it: char| !it.is_ascii_digit()).next()?.parse::<u32>().ok();
        description.name.split(mark).skip(1).find_map(digits).map(u32::ilog2)
    };
    let is_indexed = description.name.contains("XEI") || description.name.contains("XSEG");
    let accessed = ["VLE", "VSE", "VLSE", "VSSE"].into_iter().find_map(number_after);
    let segment = number_after("E").filter(|_| description.name.contains("SEG") && !is_indexed);
    let is_float = description
        .operands
        .iter()
        .find_map(|it| it.class?.strip_prefix("fpr")?.parse::<u32>().ok());
    // A fractional group holds only the narrower elements.
    let widest = if group > 4 { group as u32 - 2 } else { 6 };
    let stated = number_after("_E").or(accessed).or(segment).or(is_float.map(u32::ilog2));
    let width = stated.unwrap_or(random.u32(3..=widest));
    let is_mask = number_after("_B").is_some();
    let length = if random.bool() { 31 } else { random.u8(1..6) };
    let position = instance.operands.len() - 1 - usize::from(has_policy);
    let (operand, width) = if is_mask { (0, 3) } else { (width, width) };
    instance.operands[position] = Operand::Text(operand.to_string());
    if has_policy {
        instance.operands[position + 1] = Operand::Text("0".into());
    }
    if has_length {
        instance.operands[position - 1] = Operand::Text(length.to_string());
    }
    let vtype = u64::from(width.max(3) - 3) << 3 | group;
    instance.prelude = Some(format!(
        "$x0 = PseudoVSETIVLI {length}, {vtype}, implicit-def $vl, implicit-def $vtype"
    ));
    instance.implicit_uses.extend(["vl", "vtype"]);
}

/// In the target's flags. The flags for the length and the policy follow it.
const SEW_FLAG: u32 = 12;
const LMUL_SHIFT: u32 = 8;
