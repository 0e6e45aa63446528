//! ARM and Thumb of the A profile. QEMU 7 cannot start a process on a CPU that has MVE.

use fastrand::Rng;
use lanescope_core::internals::Description;

use crate::instance::{Instance, Operand};
use crate::machine::{Machine, flags, registers};

const DRIVER: &str = "
.syntax unified
.type _start, %function
_start:
    mov r11, #{record}
    mov r0, #0; mov r1, r11; movw r2, #{size}; mov r7, #3; svc #0
    cmp r0, #0; beq done
    {loads}
    ldr r10, [r11]; mov pc, r10
back:
    {stores}
    mov r0, #1; mov r1, r11; movw r2, #{size}; mov r7, #4; svc #0
    b _start
done:
    mov r7, #1; svc #0";

const ALWAYS: u8 = 14;
/// Among the target's flags.
const VFP_DOMAIN: u64 = 1 << 15;

pub fn arm() -> Machine {
    let cpsr =
        ["ldr r10, [r11, #{at}]; msr APSR_nzcvqg, r10", "mrs r10, APSR; str r10, [r11, #{at}]"];
    let fpscr =
        ["ldr r10, [r11, #{at}]; vmsr fpscr, r10", "vmrs r10, fpscr; str r10, [r11, #{at}]"];
    let integer = ["ldr {n}, [r11, #{at}]", "str {n}, [r11, #{at}]"];
    let slots = [
        flags([("cpsr", 0, 0xf000_0000)], 4, cpsr),
        flags([("fpscr_nzcv", 0, 0xf000_0000)], 4, fpscr),
        registers("{n}", ["r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "sp", "lr"], 4, integer),
        registers("d{n}", 0..16, 8, ["vldr d{n}, [r11, #{at}]", "vstr d{n}, [r11, #{at}]"]),
    ];
    Machine {
        name: "arm",
        triple: "armv8.2a-linux-gnueabihf",
        cpu: "generic",
        features: "+neon,+fp-armv8,+fullfp16,+dotprod,+crc,+aes,+sha2",
        emulator: &["qemu-arm", "-cpu", "max"],
        driver: DRIVER,
        jump_back: "b back",
        slots: slots.into_iter().flatten().collect(),
        markers: ["r0", "r1"],
        // A list of vectors is named by its first.
        avoided: &["sp", "d12", "d13", "d14", "d15"],
        ignored: &["itstate"],
        // Shifts with their kinds, offsets to subtract, and NEON's modified immediates.
        immediates: &[
            10, 11, 12, 25, 42, 131, 253, 0x104, 0x1004, 0x4002, 0x5001, 0x2ab, 0xe5a, 0xff00,
        ],
        has_opcode: |name| !is_thumb(name),
        adapt,
        ..Machine::plain()
    }
}

pub fn thumb() -> Machine {
    Machine { name: "thumb", triple: "thumbv8.2a-linux-gnueabihf", has_opcode: is_thumb, ..arm() }
}

fn is_thumb(name: &str) -> bool {
    name.starts_with('t') || name.starts_with("MVE_")
}

/// Predicates, the optional def of the flags, and lists of registers.
fn adapt(instance: &mut Instance, description: &Description, random: &mut Rng) {
    let name = description.name;
    let is_narrow = name.starts_with('t') && !name.starts_with("t2");
    let is_selection = name.contains("cc") || name.contains("CC");
    // NEON has no conditions in ARM state.
    let is_neon = name.starts_with('V') && description.target_flags & VFP_DOMAIN == 0;
    let may_be_conditional =
        description.is_predicable && !is_neon && !is_narrow && !description.is_branch;
    let is_conditional = is_selection || may_be_conditional && random.u8(..4) == 0;
    let mut is_condition = true;
    for (position, operand) in description.operands.iter().enumerate() {
        let is_def = position < description.def_count;
        let text = match operand {
            _ if operand.is_optional_def && is_def => "$cpsr".into(),
            _ if operand.is_optional_def && random.bool() => "def $cpsr".into(),
            _ if operand.is_optional_def => "$noreg".into(),
            _ if !operand.is_predicate => continue,
            _ if std::mem::take(&mut is_condition) => {
                if is_conditional { random.u8(..ALWAYS) } else { ALWAYS }.to_string()
            }
            _ => if is_conditional { "$cpsr" } else { "$noreg" }.into(),
        };
        instance.operands[position] = Operand::Text(text);
    }
    if description.operands.iter().any(|operand| operand.is_optional_def) {
        instance.implicit_defs.retain(|name| *name != "cpsr");
    }
    // These encodings have no room for the operand.
    match name {
        "tLDRspi" | "tSTRspi" => instance.operands[1] = Operand::Register("sp"),
        "tADDrSP" => instance.operands[2] = instance.operands[0].clone(),
        _ => {}
    }
    if description.is_variadic && description.accesses_memory {
        instance.operands.pop();
        let file = if !name.starts_with('V') {
            'r'
        } else if name.contains("MS") {
            's'
        } else {
            'd'
        };
        let first = random.u8(..4);
        let listed = Vec::from_iter(
            (first..first + random.u8(3..5)).map(|number| format!("{file}{number}")),
        );
        let is_base = |name: &String| {
            instance.operands.iter().any(|it| matches!(it, Operand::Register(base) if base == name))
        };
        let flag = if description.may_load { "def " } else { "" };
        let listed = listed.into_iter().filter(|name| !is_base(name));
        let listed = Vec::from_iter(listed.map(|name| Operand::Text(format!("{flag}${name}"))));
        instance.operands.extend(listed);
    }
}
