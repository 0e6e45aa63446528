//! Instructions.

use std::sync::Arc;

use lanescope_protocol::Span;

use super::{AsmTraits, Block, MemOperand, Operand, Reg, RegFlags, RegMask, RegOperand, Yaml};
use crate::targets::{Opcode, OpcodeTrait, Target};

/// Names an instruction of one function, for as long as passes leave the instruction there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Inst(u32);
cranelift_entity::entity_impl!(Inst, "inst");

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct InstFlags: u32 {
        const FRAME_SETUP = 1;
        const FRAME_DESTROY = 1 << 1;
        /// `nnan` to `reassoc`.
        const FAST_MATH = 0x7f << 2;
        const NO_UNSIGNED_WRAP = 1 << 9;
        const NO_SIGNED_WRAP = 1 << 10;
        const NO_FP_EXCEPT = 1 << 12;
        const NO_CONVERGENT = 1 << 15;
        const DISJOINT = 1 << 17;
        const SAME_SIGN = 1 << 19;
        /// The operands do not fit the opcode's description, so nothing is assumed of it.
        const OPAQUE = 1 << 30;
        /// In one bundle with the instruction before it.
        const BUNDLED = 1 << 31;
        const _ = !0;
    }
}

impl InstFlags {
    /// The flags that MIR writes before an opcode, in the order of their bits and of printing.
    pub const KEYWORDS: [&str; 22] = [
        "frame-setup",
        "frame-destroy",
        "nnan",
        "ninf",
        "nsz",
        "arcp",
        "contract",
        "afn",
        "reassoc",
        "nuw",
        "nsw",
        "exact",
        "nofpexcept",
        "nomerge",
        "unpredictable",
        "noconvergent",
        "nneg",
        "disjoint",
        "nusw",
        "samesign",
        "inbounds",
        "lr-split",
    ];

    pub fn from_keyword(word: &str) -> Option<Self> {
        let bit = Self::KEYWORDS.iter().position(|keyword| *keyword == word)?;
        Some(Self::from_bits_retain(1 << bit))
    }
}

/// The rarer parts of an instruction.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// The name of an opcode that the tables lack.
    pub unknown_opcode: Option<String>,
    /// Flags before the opcode that are newer than LLVM 22.
    pub unknown_flags: Vec<String>,
    /// What follows the operands, as keyword and text: `debug-location`, `pre-instr-symbol`, ...
    pub trailing: Vec<(&'static str, String)>,
    /// The instruction's entries under `callSites` and `calledGlobals`, without their positions.
    pub call_records: Vec<(&'static str, Yaml)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub opcode: Opcode,
    /// Explicit defs, other explicit operands, then implicit registers.
    pub operands: Vec<Operand>,
    pub flags: InstFlags,
    pub memory: Vec<MemOperand>,
    pub annotations: Option<Arc<Annotations>>,
    /// The text that the instruction was read from, or that of the instruction it was made for.
    pub origin: Option<Span>,
}

impl Instruction {
    pub fn new(opcode: Opcode, operands: impl IntoIterator<Item = Operand>) -> Self {
        let operands = operands.into_iter().collect();
        Self {
            opcode,
            operands,
            flags: InstFlags::empty(),
            memory: Vec::new(),
            annotations: None,
            origin: None,
        }
    }

    pub fn copy(to: RegOperand, from: RegOperand) -> Self {
        Self::new(Opcode::COPY, [to.into(), from.into()])
    }

    pub fn implicit_def(def: RegOperand) -> Self {
        Self::new(Opcode::IMPLICIT_DEF, [def.into()])
    }

    /// Takes the source position and the debug location of the instruction that this one stands for.
    pub fn made_for(self, other: &Instruction) -> Self {
        let annotations = other.trailing("debug-location").map(|location| {
            Arc::new(Annotations {
                trailing: vec![("debug-location", location.into())],
                ..Default::default()
            })
        });
        Self { origin: other.origin, annotations, ..self }
    }

    pub fn trailing(&self, keyword: &str) -> Option<&str> {
        let entry = self.annotations.as_ref()?.trailing.iter().find(|entry| entry.0 == keyword);
        entry.map(|entry| entry.1.as_str())
    }

    pub fn names_stack_object(&self) -> bool {
        self.operands.iter().any(|it| matches!(it, Operand::Stack(_)))
    }

    pub fn annotations_mut(&mut self) -> &mut Annotations {
        Arc::make_mut(self.annotations.get_or_insert_default())
    }

    pub fn name<'a>(&'a self, target: &Target) -> &'a str {
        let unknown =
            self.annotations.as_ref().and_then(|annotations| annotations.unknown_opcode.as_deref());
        unknown.unwrap_or_else(|| target.opcode_name(self.opcode))
    }

    /// A fact about the opcode, corrected by what this instruction says of itself.
    pub fn is(&self, target: &'static Target, fact: OpcodeTrait) -> bool {
        let asm_says = |bit| self.is_inline_asm() && self.asm_traits().contains(bit);
        let is_opaque = self.flags.contains(InstFlags::OPAQUE);
        let listed = target.info(self.opcode).is(fact);
        match fact {
            OpcodeTrait::SideEffects => listed || is_opaque || asm_says(AsmTraits::SIDE_EFFECTS),
            OpcodeTrait::MayLoad => listed || asm_says(AsmTraits::MAY_LOAD),
            OpcodeTrait::MayStore => listed || asm_says(AsmTraits::MAY_STORE),
            OpcodeTrait::MayRaiseFpException => {
                listed && !self.flags.contains(InstFlags::NO_FP_EXCEPT)
            }
            OpcodeTrait::Convergent => {
                asm_says(AsmTraits::CONVERGENT)
                    || (listed && !self.flags.contains(InstFlags::NO_CONVERGENT))
            }
            OpcodeTrait::Commutable
            | OpcodeTrait::ConvertibleToThreeAddress
            | OpcodeTrait::Rematerializable => listed && !is_opaque,
            _ => listed,
        }
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.opcode, Opcode::PHI | Opcode::G_PHI)
    }

    pub fn is_inline_asm(&self) -> bool {
        matches!(self.opcode, Opcode::INLINEASM | Opcode::INLINEASM_BR)
    }

    pub fn is_debug(&self) -> bool {
        (Opcode::DBG_VALUE..=Opcode::DBG_LABEL).contains(&self.opcode)
    }

    /// Debug instructions and probes get no slot index, and keep nothing live.
    pub fn has_no_slot(&self) -> bool {
        self.is_debug() || self.opcode == Opcode::PSEUDO_PROBE
    }

    /// A label or a CFI directive: it marks a place in the code.
    pub fn marks_position(&self) -> bool {
        matches!(
            self.opcode,
            Opcode::CFI_INSTRUCTION
                | Opcode::EH_LABEL
                | Opcode::GC_LABEL
                | Opcode::ANNOTATION_LABEL
        )
    }

    pub fn is_bundled_with_previous(&self) -> bool {
        self.flags.contains(InstFlags::BUNDLED)
    }

    /// The register operand at `position`, if there is one.
    pub fn reg(&self, position: usize) -> Option<&RegOperand> {
        self.operands.get(position)?.reg()
    }

    pub fn reg_mut(&mut self, position: usize) -> Option<&mut RegOperand> {
        self.operands.get_mut(position)?.reg_mut()
    }

    pub fn imm(&self, position: usize) -> Option<i64> {
        self.operands.get(position)?.imm()
    }

    pub fn sub_index(&self, position: usize) -> Option<crate::targets::SubIndex> {
        self.operands.get(position)?.sub_index()
    }

    pub fn regs(&self) -> impl DoubleEndedIterator<Item = &RegOperand> + Clone {
        self.operands.iter().filter_map(Operand::reg)
    }

    pub fn regs_mut(&mut self) -> impl Iterator<Item = &mut RegOperand> {
        self.operands.iter_mut().filter_map(Operand::reg_mut)
    }

    pub fn regs_with_positions(&self) -> impl Iterator<Item = (usize, &RegOperand)> + Clone {
        self.operands
            .iter()
            .enumerate()
            .filter_map(|(position, operand)| Some((position, operand.reg()?)))
    }

    pub fn defs(&self) -> impl Iterator<Item = &RegOperand> + Clone {
        self.regs().filter(|operand| operand.is_def())
    }

    pub fn uses(&self) -> impl Iterator<Item = &RegOperand> + Clone {
        self.regs().filter(|operand| operand.is_use())
    }

    /// The operands that name exactly `reg`.
    pub fn operands_of(&self, reg: impl Into<Reg>) -> impl Iterator<Item = &RegOperand> + Clone {
        let reg = reg.into();
        self.regs().filter(move |operand| operand.reg == reg)
    }

    pub fn operands_of_mut(
        &mut self,
        reg: impl Into<Reg>,
    ) -> impl Iterator<Item = &mut RegOperand> {
        let reg = reg.into();
        self.regs_mut().filter(move |operand| operand.reg == reg)
    }

    pub fn reg_masks(&self) -> impl Iterator<Item = &RegMask> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::RegMask(mask) => Some(mask),
            _ => None,
        })
    }

    /// The operands before the implicit registers at the end.
    pub fn explicit_operands(&self) -> &[Operand] {
        let is_implicit = |operand: &&Operand| operand.reg().is_some_and(RegOperand::is_implicit);
        &self.operands
            [..self.operands.len() - self.operands.iter().rev().take_while(is_implicit).count()]
    }

    /// The destination and the source of a `COPY`.
    pub fn as_copy(&self) -> Option<(&RegOperand, &RegOperand)> {
        if self.opcode == Opcode::COPY { self.reg(0).zip(self.reg(1)) } else { None }
    }

    /// A PHI's inputs: the operand's position, the value and the block that it comes from.
    pub fn phi_inputs(&self) -> impl Iterator<Item = (usize, &RegOperand, Block)> + Clone {
        self.regs_with_positions().filter_map(|(position, value)| {
            Some((position, value, self.operands.get(position + 1)?.block()?))
        })
    }

    /// If this is a PHI, the block that the input at `position` comes from.
    pub fn phi_predecessor(&self, position: usize) -> Option<Block> {
        if self.is_phi() { self.operands.get(position + 1)?.block() } else { None }
    }

    /// For an `undef` use of a register that the instruction reads so twice: the first such operand.
    pub fn undefined_twin(&self, position: usize) -> Option<usize> {
        let is_blank = |it: &RegOperand| it.is_use() && it.is_undef() && !it.is_implicit();
        let own = self.reg(position).filter(|it| is_blank(it) && it.reg != Reg::None)?;
        let mut alike = (self.regs_with_positions())
            .filter(|(_, it)| is_blank(it) && (it.reg, it.sub) == (own.reg, own.sub));
        Some(alike.next()?.0).filter(|_| alike.next().is_some())
    }

    /// The position of the use that is tied to the def at `position`.
    pub fn use_tied_to(&self, position: usize) -> Option<usize> {
        let is_tied = |operand: &RegOperand| operand.tied_to.map(usize::from) == Some(position);
        self.regs_with_positions()
            .find(|(_, operand)| is_tied(operand))
            .map(|(position, _)| position)
    }

    /// Whether the operand takes effect at the early-clobber slot: such a def, or a use tied to one.
    pub fn acts_early(&self, operand: &RegOperand) -> bool {
        let def = operand.tied_to.and_then(|position| self.reg(position.into())).unwrap_or(operand);
        def.flags.contains(RegFlags::DEF | RegFlags::EARLY_CLOBBER)
    }
}
