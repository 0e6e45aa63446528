//! The comments that llc prints after RISC-V's vector operands: `5 /* e32 */`.

use std::sync::OnceLock;

use crate::mir::Instruction;
use crate::targets::Target;

type Describe = fn(i64) -> Option<String>;

/// LLVM's numbers for kinds of operand change between releases, so each kind goes by an example:
/// an opcode, and how far from its end such an operand stands.
const KINDS: [(&str, usize, Describe); 5] = [
    ("PseudoVADD_VV_M1", 0, policy),
    ("PseudoVADD_VV_M1", 1, element_width),
    ("PseudoVMNAND_MM_B1", 0, element_width),
    ("PseudoVSETVLI", 0, vector_type),
    ("PseudoVSETIVLI", 0, vector_type),
];

pub fn comment(
    target: &'static Target,
    instruction: &Instruction,
    position: usize,
) -> Option<String> {
    static NUMBERS: OnceLock<[Option<u8>; KINDS.len()]> = OnceLock::new();
    let kind = target.info(instruction.opcode).operand(position)?.kind();
    let kind_in = |name: &str, from_end: usize| {
        let example = target.info(target.opcode_named(name)?);
        Some(example.operand(example.operands().len().checked_sub(1 + from_end)?)?.kind())
    };
    let numbers = NUMBERS.get_or_init(|| KINDS.map(|it| kind_in(it.0, it.1)));
    let (.., describe) = KINDS[numbers.iter().position(|&number| number == Some(kind))?];
    describe(instruction.imm(position)?)
}

/// The operand is a logarithm, or 0 for a mask.
fn element_width(logarithm: i64) -> Option<String> {
    matches!(logarithm, 0 | 3..=6).then(|| format!("e{}", 1 << logarithm.max(3)))
}

/// Whether the tail and the masked elements are agnostic or undisturbed.
fn policy(bits: i64) -> Option<String> {
    Some((*["tu, mu", "ta, mu", "tu, ma", "ta, ma"].get(usize::try_from(bits).ok()?)?).into())
}

fn vector_type(bits: i64) -> Option<String> {
    let group = ["m1", "m2", "m4", "m8", "", "mf8", "mf4", "mf2"][bits as usize & 7];
    let width = element_width(3 + (bits >> 3 & 7)).filter(|_| !group.is_empty())?;
    let format = if bits >> 8 & 1 == 1 { "alt" } else { "" };
    Some(format!("{width}{format}, {group}, {}", policy(bits >> 6 & 3)?))
}
