//! The code that stands for two merged loads or stores.

use super::layouts::Operands;
use super::pairing::{Candidate, Pairing};
use super::{Class, addresses, layout, offset_unit};
use crate::isa::build;
use crate::isa::merging::Merged;
use crate::mir::{Function, Instruction, MemOperand, Operand, RegFlags, RegOperand, VReg};
use crate::targets::{Opcode, SubIndex};

struct Merger<'a> {
    function: &'a mut Function,
    /// In the order of the block.
    halves: [Half<'a>; 2],
    /// Which of them has the lower offset.
    low: usize,
    before: Vec<Instruction>,
    after: Vec<Instruction>,
}

struct Half<'a> {
    candidate: &'a Candidate,
    instruction: Instruction,
    data: RegOperand,
}

/// `candidates` are in the order of the block. Absent if no instruction takes their registers.
pub fn merge(
    function: &mut Function,
    candidates: [&Candidate; 2],
    pairing: Pairing,
) -> Option<Merged> {
    let [first, second] = candidates.map(|candidate| {
        let instruction = function[candidate.inst].clone();
        Some(Half { candidate, data: *instruction.reg(candidate.run().operand)?, instruction })
    });
    let low = usize::from(candidates[1].run().offset < candidates[0].run().offset);
    let mut merger =
        Merger { function, halves: [first?, second?], low, before: Vec::new(), after: Vec::new() };
    let access = match pairing {
        Pairing::Wider { format } => merger.wider(format)?,
        Pairing::TwoOffsets { offsets, is_strided, shift } => {
            merger.two_offsets(offsets, is_strided, shift)?
        }
    };
    Some(Merged { before: merger.before, access, after: merger.after })
}

impl Merger<'_> {
    fn wider(&mut self, format: Option<i64>) -> Option<Instruction> {
        let opcode = self.function.target().opcode_named(&self.wider_name()?)?;
        let data = self.joint_data()?;
        let Half { candidate, instruction, .. } = &self.halves[0];
        let (transfer, subtarget) = (&candidate.transfer, &self.function.subtarget);
        let mut operands = instruction.explicit_operands().to_vec();
        operands[candidate.run().operand] = data.into();
        let position = transfer.offsets.start;
        operands[position] = Operand::Imm(match transfer.class {
            Class::Image => {
                instruction.imm(position)? | self.halves[1].instruction.imm(position)?
            }
            class => {
                i64::from(self.halves[self.low].candidate.rank()) / offset_unit(subtarget, class)
            }
        });
        if let Some(format) = format {
            operands[position + 1] = Operand::Imm(format);
        }
        let mut access = build::described(subtarget, opcode, operands);
        if transfer.class == Class::Image {
            // llc repeats them.
            access.operands.extend_from_slice(&instruction.operands[transfer.modes.end..]);
        }
        access.memory.push(self.joint_memory()?);
        Some(access)
    }

    fn wider_name(&self) -> Option<String> {
        let [first, second] = self.halves.each_ref().map(|half| &half.candidate.transfer);
        let (words, form) = (self.words(), first.form.name);
        let direction = if first.is_store { "STORE" } else { "LOAD" };
        let prefix = match first.class {
            Class::Image => {
                let layout = layout(self.function.target(), self.halves[0].instruction.opcode)?;
                let Operands::Image { variant, .. } = layout.operands else { return None };
                return Some(format!("{form}_V{words}_{variant}"));
            }
            Class::TypedBuffer => {
                return Some(format!(
                    "TBUFFER_{direction}_FORMAT_{}_{form}",
                    "XYZW".get(..words as usize)?
                ));
            }
            Class::Global if second.class == Class::Global => "GLOBAL",
            Class::Global | Class::Flat => "FLAT",
            Class::Buffer => "BUFFER",
            Class::ScalarBuffer => "S_BUFFER",
            Class::Scalar => "S",
            Class::Shared => return None,
        };
        // A scalar load that may be replayed must not overwrite its address, unless it cannot fault halfway.
        let is_aligned = matches!(&self.halves[0].instruction.memory[..], [memory] if memory.alignment() >= 4 * u64::from(words));
        let clobbers_early =
            self.is_scalar() && self.function.subtarget.has_feature("xnack") && !is_aligned;
        let name = format!("{prefix}_{direction}_DWORDX{words}_{form}");
        Some(name.trim_end_matches('_').to_owned() + if clobbers_early { "_ec" } else { "" })
    }

    fn two_offsets(
        &mut self,
        offsets: [i64; 2],
        is_strided: bool,
        shift: i64,
    ) -> Option<Instruction> {
        let Half { candidate, instruction, .. } = &self.halves[0];
        let (transfer, modes) = (&candidate.transfer, candidate.modes(instruction).to_vec());
        let direction = if transfer.is_store { "WRITE2" } else { "READ2" };
        let stride = if is_strided { "ST64" } else { "" };
        let name =
            format!("DS_{direction}{stride}_B{}_{}", 32 * transfer.words(), transfer.form.name);
        let opcode = self.function.target().opcode_named(name.trim_end_matches('_'))?;
        let address = instruction.reg(transfer.address[0])?;
        let address = RegOperand { flags: address.flags & RegFlags::UNDEF, ..*address };
        let mut registers = match transfer.is_store {
            true => {
                let data = [self.low, 1 - self.low].map(|half| self.halves[half].data);
                self.narrow_to_operand(data, opcode)?;
                vec![address, data[0], data[1]]
            }
            false => vec![self.joint_data()?, address],
        };
        if shift != 0 {
            let (code, sum) = addresses::add_to_shared(self.function, address, shift)?;
            self.before.extend(code);
            let position = usize::from(registers[0].is_def());
            registers[position] = RegOperand::read(sum).with(RegFlags::KILLED);
        }
        let operands =
            registers.into_iter().map(Operand::Reg).chain(offsets.map(Operand::Imm)).chain(modes);
        let mut access = build::described(&self.function.subtarget, opcode, operands);
        access.memory =
            self.halves.iter().flat_map(|half| half.instruction.memory.clone()).collect();
        access.memory.dedup();
        Some(access)
    }

    /// `DS_WRITE2` takes its data only from ordinary vector registers.
    fn narrow_to_operand(&mut self, data: [RegOperand; 2], opcode: Opcode) -> Option<()> {
        let target = self.function.target();
        let wanted = self.function.subtarget.operand_class(target.info(opcode).operand(1)?)?;
        let narrowed = |function: &Function, data: RegOperand| {
            let class = function[data.reg.virt()?].class?;
            match data.sub.is_whole() {
                true => target.common_sub_class(class, wanted),
                false => target.matching_super_class(class, wanted, data.sub),
            }
        };
        narrowed(self.function, data[1])?;
        for data in data {
            self.function[data.reg.virt()?].class = Some(narrowed(self.function, data)?);
        }
        Some(())
    }

    /// The operand for both halves' data: a def that is copied apart, or a read of them put together.
    fn joint_data(&mut self) -> Option<RegOperand> {
        let joint = self.joint_register()?;
        let parts = [self.part(0)?, self.part(1)?];
        if self.halves[0].candidate.transfer.is_store {
            let inputs = self
                .halves
                .iter()
                .zip(parts)
                .flat_map(|(half, part)| [half.data.into(), Operand::SubIndex(part)]);
            let operands = [RegOperand::def(joint).into()].into_iter().chain(inputs);
            self.before.push(Instruction::new(Opcode::REG_SEQUENCE, operands));
            return Some(RegOperand::read(joint).with(RegFlags::KILLED));
        }
        for ((half, part), last) in
            self.halves.iter().zip(parts).zip([RegFlags::empty(), RegFlags::KILLED])
        {
            let result =
                RegOperand { flags: half.data.flags - RegFlags::EARLY_CLOBBER, ..half.data };
            let copy = Instruction::copy(result, RegOperand::read(joint).part(part).with(last));
            self.after.push(copy.made_for(&half.instruction));
        }
        Some(RegOperand::def(joint))
    }

    fn joint_register(&mut self) -> Option<VReg> {
        let bits = 32 * self.words();
        let class = self
            .function
            .target()
            .class_name(self.function[self.halves[0].data.reg.virt()?].class?);
        let class = match (self.is_scalar(), bits) {
            (true, 64) => "sreg_64_xexec".into(),
            (true, _) => format!("sgpr_{bits}"),
            _ => {
                let is_accumulator = class.starts_with("agpr") || class.starts_with("areg");
                addresses::vector_class(
                    &self.function.subtarget,
                    if is_accumulator { "areg" } else { "vreg" },
                    bits,
                )
            }
        };
        build::register(self.function, &class)
    }

    /// Where one half's words lie in the joint register.
    fn part(&self, half: usize) -> Option<SubIndex> {
        let words = |half: usize| self.halves[half].candidate.transfer.words();
        let first = if half == self.low { 0 } else { words(self.low) };
        let names: Vec<String> =
            (first..first + words(half)).map(|word| format!("sub{word}")).collect();
        self.function.target().sub_index_named(&names.join("_"))
    }

    fn joint_memory(&self) -> Option<MemOperand> {
        let [low, high] =
            [self.low, 1 - self.low].map(|half| self.halves[half].instruction.memory.first());
        let (low, high) = (low?, high?);
        let bytes = low.bytes.zip(high.bytes).map(|(low, high)| low.saturating_add(high));
        let is_flat = high.address_space == 0;
        Some(MemOperand {
            bytes,
            value_type: bytes.map(|bytes| format!("s{}", bytes.saturating_mul(8))),
            metadata: Vec::new(),
            address_space: if is_flat { 0 } else { low.address_space },
            ..low.clone()
        })
    }

    fn words(&self) -> u32 {
        self.halves.iter().map(|half| half.candidate.transfer.words()).sum()
    }

    fn is_scalar(&self) -> bool {
        matches!(self.halves[0].candidate.transfer.class, Class::Scalar | Class::ScalarBuffer)
    }
}
