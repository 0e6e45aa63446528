//! Which accesses and address spaces cannot overlap.

use super::{Class, Transfer, describe};
use crate::isa::amdgpu::flags::{
    self, DS, FLAT, FLAT_GLOBAL, FLAT_SCRATCH, IMAGE, MTBUF, MUBUF, SMRD,
};
use crate::mir::{Function, Instruction, Reg};

pub fn are_trivially_disjoint(function: &Function, a: &Instruction, b: &Instruction) -> bool {
    are_in_different_memories(function, a, b) || are_at_different_offsets(function, a, b)
}

/// By llc's rules, which take buffers and scalar loads to be apart, and depend on the order.
fn are_in_different_memories(function: &Function, a: &Instruction, b: &Instruction) -> bool {
    let kind = |instruction: &Instruction| {
        let info = function.target().info(instruction.opcode);
        let kinds = [DS, MUBUF, MTBUF, SMRD, FLAT_GLOBAL, FLAT_SCRATCH, FLAT, IMAGE];
        kinds
            .into_iter()
            .find(|&kind| flags::has_any(info, kind))
            .filter(|_| !flags::is_lds_dma(info))
    };
    match kind(a).zip(kind(b)) {
        Some((DS, other)) => !matches!(other, DS | FLAT),
        Some((MUBUF | MTBUF | SMRD, DS | FLAT_SCRATCH)) => true,
        Some((FLAT_GLOBAL, FLAT_SCRATCH) | (FLAT_SCRATCH, FLAT_GLOBAL)) => true,
        _ => false,
    }
}

fn are_at_different_offsets(function: &Function, a: &Instruction, b: &Instruction) -> bool {
    let Some((first, second)) =
        describe(&function.subtarget, a).zip(describe(&function.subtarget, b))
    else {
        return false;
    };
    let has_one_value = |reg| match reg {
        Reg::Virt(reg) => function.defs_of(reg).len() <= 1,
        other => other.phys().is_some_and(|reg| function.target().is_constant_reg(reg)),
    };
    let address = |instruction: &Instruction, transfer: &Transfer| {
        let value = |&position: &usize| match instruction.reg(position) {
            Some(read) => has_one_value(read.reg).then_some(Ok((read.reg, read.sub))),
            None => Some(Err(instruction.operands[position].clone())),
        };
        transfer.address.iter().map(value).collect::<Option<Vec<_>>>()
    };
    let addressing = |transfer: &Transfer| match transfer.class {
        Class::Image => None,
        Class::Global | Class::Flat => Some((Class::Flat, transfer.form.addressing)),
        Class::Buffer | Class::TypedBuffer => Some((Class::Buffer, transfer.form.addressing)),
        other => Some((other, transfer.form.addressing)),
    };
    let bytes = |instruction: &Instruction, transfer: &Transfer| match (
        &transfer.runs[..],
        &instruction.memory[..],
    ) {
        ([run], [memory]) => {
            let size =
                i64::try_from(memory.bytes?).ok()?.max(transfer.stride() * i64::from(run.words));
            Some(run.offset..run.offset.checked_add(size)?)
        }
        _ => None,
    };
    addressing(&first).is_some_and(|way| addressing(&second) == Some(way))
        && address(a, &first).is_some_and(|base| address(b, &second) == Some(base))
        && bytes(a, &first)
            .zip(bytes(b, &second))
            .is_some_and(|(a, b)| a.end <= b.start || b.end <= a.start)
}

pub fn are_spaces_disjoint(first: u32, second: u32) -> bool {
    #[derive(PartialEq)]
    enum Memory {
        Device,
        Region,
        Local,
        Private,
    }
    // Flat addresses, in space 0, reach several of them.
    let memory = |space| match space {
        1 | 4 | 6..=9 => Some(Memory::Device),
        2 => Some(Memory::Region),
        3 => Some(Memory::Local),
        5 => Some(Memory::Private),
        _ => None,
    };
    memory(first).zip(memory(second)).is_some_and(|(first, second)| first != second)
}
