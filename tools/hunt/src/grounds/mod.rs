//! What the hunt must be told of each target. The tables give the rest.
//!
//! A *form* is an instruction with gaps: `%:gr32` for a register of that class, `%p` for a pointer
//! and `%bb` for a block. A *template* may also have choices, as in `<ADD|SUB>32rr`, and `#` for a
//! number at the edge of 32 bits.

mod aarch64;
mod amdgpu;
mod arm;
mod hexagon;
mod powerpc;
mod riscv;
mod systemz;
mod x86;

pub const ALL: [Ground; 8] = [
    amdgpu::GROUND,
    x86::GROUND,
    aarch64::GROUND,
    arm::GROUND,
    riscv::GROUND,
    powerpc::GROUND,
    systemz::GROUND,
    hexagon::GROUND,
];

pub struct Ground {
    /// Also that of its machine in `tools/meanings`, if it has one.
    pub name: &'static str,
    /// llc's flags for the target. Each round takes one line.
    pub flags: &'static [&'static str],
    /// Flags that keep llc from a pass that is known to crash, since each crash costs another run.
    pub detour: &'static str,
    /// Lines of YAML that a function needs.
    pub header: &'static str,
    /// The first also holds pointers.
    pub banks: &'static [Bank],
    /// Sub-register indexes whose writes destroy the rest of the register. Instruction selection
    /// inserts these only into an `IMPLICIT_DEF`.
    pub clobbering: &'static [&'static str],
    /// Classes that are wider in LLVM than in the machine. Their values are not returned.
    pub padded: &'static [&'static str],
    pub pointer: &'static str,
    pub stack_pointer: &'static str,
    /// Registers that one instruction sets for another to test.
    pub conditions: &'static [&'static str],
    /// Whether a condition may be tested only after one of the staple compares.
    pub tests_only_compares: bool,
    /// Registers that any instruction may read.
    pub ambient: &'static [&'static str],
    /// A pattern for the opcodes that are drawn from the tables.
    pub opcodes: &'static str,
    /// Templates, one a line, of what passes look for: constants, compares, selects and accesses.
    pub staples: &'static str,
    /// Templates, one a line.
    pub branches: &'static str,
    pub jump: &'static str,
    pub exit: &'static str,
}

/// One kind of value.
pub struct Bank {
    pub class: &'static str,
    /// They hold arguments and results.
    pub registers: &'static [&'static str],
    /// Each sub-register index, with the class of its bank.
    pub parts: &'static [(&'static str, &'static str)],
}

const fn bank(
    class: &'static str,
    registers: &'static [&'static str],
    parts: &'static [(&'static str, &'static str)],
) -> Bank {
    Bank { class, registers, parts }
}
