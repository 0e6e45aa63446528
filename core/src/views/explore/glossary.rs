//! The words of MIR that mean the same on every target.

pub const FLAGS: [(&str, &str); 12] = [
    (
        "implicit",
        "A read that the instruction's encoding does not spell out. It keeps the register live like any other.",
    ),
    (
        "implicit-def",
        "A write that the instruction's encoding does not spell out, as of flags or of a whole super-register.",
    ),
    ("def", "This operand is written, although it stands to the right of the opcode."),
    ("dead", "Nothing reads the value written here. The register is still overwritten."),
    ("killed", "The last read of this value. The flag may be missing, but must never be wrong."),
    (
        "undef",
        "On a read: any bits will do, so nothing is kept live. On a def of a sub-register: the other lanes become undefined, where without it they would keep their values.",
    ),
    (
        "early-clobber",
        "Written before the inputs are read, at the `e` slot, so it cannot share a register with any of them.",
    ),
    ("internal", "Reads a value that was written earlier in the same bundle."),
    (
        "renamable",
        "Nothing outside the instruction demands this physical register, so a later pass may pick another.",
    ),
    ("debug-use", "Only debug information reads this. It keeps nothing live."),
    ("tied-def", "This read must get the same register as the def at the given position."),
    ("frame-setup", "Part of the function's prologue."),
];

const KEYS: [(&str, &str); 4] = [
    (
        "liveins",
        "The physical registers that hold values on entry. A mask after one narrows it to some lanes.",
    ),
    (
        "successors",
        "The blocks that may run next. A number in brackets is a probability, out of 0x80000000.",
    ),
    (
        "tracksRegLiveness",
        "If true, live-in lists are complete, and the verifier checks reads against them.",
    ),
    ("$noreg", "No register: an optional operand that is left out."),
];

const OPCODES: [(&str, &str); 10] = [
    (
        "COPY",
        "Moves bits from one register or sub-register to another. The coalescer tries to remove it by joining the two.",
    ),
    (
        "PHI",
        "Takes the input that belongs to the block from which control came. Each input is read at the end of that block.",
    ),
    (
        "REG_SEQUENCE",
        "Builds a register from pairs of a value and an index. Lanes that no index names are undefined.",
    ),
    ("INSERT_SUBREG", "The first input, with the lanes of the index replaced by the second."),
    ("EXTRACT_SUBREG", "The lanes of the input that the index names."),
    (
        "SUBREG_TO_REG",
        "Places the input at the index, and claims that its def has already set the other bits, usually to zero.",
    ),
    ("IMPLICIT_DEF", "Defines a register without giving it a value. It emits no code."),
    ("KILL", "Changes which registers are live without touching any bits. It emits no code."),
    (
        "BUNDLE",
        "Heads instructions that act as one: they share a slot, and all read before any writes.",
    ),
    (
        "INLINEASM",
        "Inline assembly. A flag operand before each group of registers says how they are used.",
    ),
];

pub fn definition(word: &str) -> Option<&'static str> {
    FLAGS.iter().chain(&KEYS).chain(&OPCODES).find(|entry| entry.0 == word).map(|entry| entry.1)
}
