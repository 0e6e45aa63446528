//! Virtual registers, and the lists of instructions that name them.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Function, Inst, Instruction, Reg, RegFlags, RegOperand, Yaml, with_room};
use crate::targets::{LaneMask, PhysReg, RegClass, SubIndex};

/// A virtual register. Its index is the number that llc would print for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(u32);
cranelift_entity::entity_impl!(VReg, "%");

#[derive(Clone, Debug, Default)]
pub struct VRegData {
    /// Absent before instruction selection.
    pub class: Option<RegClass>,
    /// GlobalISel's register bank.
    pub bank: Option<&'static str>,
    /// GlobalISel's type, such as `s32`.
    pub generic_type: Option<Arc<str>>,
    /// The name in `%name`.
    pub name: Option<Arc<str>>,
    /// The number that the input used. Like llc, the reader numbers registers afresh.
    pub written_number: Option<u32>,
    pub hint: Option<Reg>,
    pub assigned: Option<PhysReg>,
    pub split_from: Option<VReg>,
    /// The target's own flags, such as `WWM_REG`.
    pub flags: Vec<String>,
    /// Keys of its entry under `registers:` that are newer than LLVM 22. In them, `%3` is the
    /// register with the index 3.
    pub unknown_keys: Vec<(String, Yaml)>,
}

/// Each instruction is listed once, in the order in which it came to name the register.
#[derive(Clone, Default)]
pub(super) struct References {
    defs: SmallVec<[Inst; 2]>,
    users: SmallVec<[Inst; 4]>,
}

/// A virtual register that an instruction names, with whether it defines it.
type Mention = (VReg, bool);

pub(super) fn mention(operand: &RegOperand) -> Option<Mention> {
    Some((operand.reg.virt()?, operand.is_def()))
}

/// In order, and each once.
pub(super) fn mentions(instruction: &Instruction) -> SmallVec<[Mention; 8]> {
    let mut all = SmallVec::new();
    instruction.regs().filter_map(mention).for_each(|mention| all.push(mention));
    all.sort_unstable();
    all.dedup();
    all
}

impl Function {
    /// A register with neither a name nor a written number gets a number that the input did not use.
    pub fn add_vreg(&mut self, mut data: VRegData) -> VReg {
        if data.name.is_none() {
            let number = *data.written_number.get_or_insert(self.unwritten_number);
            self.unwritten_number = self.unwritten_number.max(number.saturating_add(1));
        }
        self.vregs.push(data)
    }

    pub fn add_vreg_of(&mut self, class: RegClass) -> VReg {
        self.add_vreg(VRegData { class: Some(class), ..VRegData::default() })
    }

    /// A new register with the class, type and flags of `model`.
    pub fn add_vreg_like(&mut self, model: VReg) -> VReg {
        let VRegData { class, bank, generic_type, flags, .. } = self[model].clone();
        self.add_vreg(VRegData { class, bank, generic_type, flags, ..VRegData::default() })
    }

    /// Narrows the class of `reg` to registers that are also in the class of `other`, if there are any.
    pub fn narrow_to_class_of(&mut self, reg: VReg, other: VReg) -> bool {
        let Some((own, wanted)) = self[reg].class.zip(self[other].class) else {
            return self[reg].class == self[other].class;
        };
        let common = self.target().common_sub_class(own, wanted);
        self[reg].class = common.or(Some(own));
        common.is_some()
    }

    pub fn vregs(&self) -> impl DoubleEndedIterator<Item = VReg> + ExactSizeIterator + use<> {
        self.vregs.keys()
    }

    /// The instructions with a def operand of `reg`.
    pub fn defs_of(&self, reg: VReg) -> &[Inst] {
        &self.references[reg].defs
    }

    pub fn only_def(&self, reg: VReg) -> Option<Inst> {
        if let [def] = self.defs_of(reg) { Some(*def) } else { None }
    }

    /// The instructions with a use operand of `reg`, debug instructions included.
    pub fn users_and_debug_users(&self, reg: VReg) -> &[Inst] {
        &self.references[reg].users
    }

    pub fn users(&self, reg: VReg) -> impl DoubleEndedIterator<Item = Inst> + Clone {
        self.users_and_debug_users(reg).iter().copied().filter(|&inst| !self[inst].is_debug())
    }

    /// Whether anything but a debug instruction names `reg`.
    pub fn is_referenced(&self, reg: VReg) -> bool {
        !self.defs_of(reg).is_empty() || self.users(reg).next().is_some()
    }

    /// Every instruction that names `reg`, once: defs first.
    pub fn references(&self, reg: VReg) -> impl Iterator<Item = Inst> {
        let only_uses =
            move |&&inst: &&Inst| self.operands_naming(inst, reg).all(|(_, it)| it.is_use());
        self.defs_of(reg)
            .iter()
            .chain(self.users_and_debug_users(reg).iter().filter(only_uses))
            .copied()
    }

    /// Takes `killed` off every read of `reg`, whose life has grown.
    pub fn clear_kills(&mut self, reg: VReg) {
        for user in self.users(reg).collect::<Vec<_>>() {
            self.edit_operands(user, reg, |read| read.without(RegFlags::KILLED));
        }
    }

    /// Makes every reader of `old` read `new`.
    pub fn replace_reads(&mut self, old: VReg, new: VReg) {
        for user in self.users_and_debug_users(old).to_vec() {
            self.edit_operands(user, old, |read| RegOperand { reg: new.into(), ..read });
        }
    }

    /// Makes every operand of `old` name `new`, with the index that `part` makes of its own.
    pub fn move_operands(&mut self, old: VReg, new: VReg, part: impl Fn(SubIndex) -> SubIndex) {
        let moved = |it: RegOperand| RegOperand { reg: new.into(), sub: part(it.sub), ..it };
        let insts: Vec<Inst> = self.references(old).collect();
        if old != new {
            // One at a time, each would be sought in the lists and leave a gap to close.
            self.references[old] = References::default();
        }
        insts.into_iter().for_each(|inst| self.edit_operands(inst, old, moved));
    }

    /// For a pass that goes on to replace every virtual register. To take each instruction off a
    /// long list in turn would be quadratic.
    pub fn forget_references(&mut self) {
        self.references.clear();
    }

    /// Makes room for as many more, so that the lists are not copied as they grow.
    pub fn reserve_vregs(&mut self, count: usize) {
        self.vregs.reserve(with_room(count));
        self.references.resize(self.vregs.len() + count);
    }

    /// All the lanes that `reg` has.
    pub fn lanes_of(&self, reg: VReg) -> LaneMask {
        self[reg].class.map_or(LaneMask(1), |class| self.target().class_lanes(class))
    }

    /// Whether LLVM gives `reg` subranges.
    pub fn tracks_lanes_of(&self, reg: VReg) -> bool {
        self.subtarget.tracks_lanes
            && self[reg].class.is_some_and(|class| self.target().has_disjoint_parts(class))
    }

    /// Brings the lists up to date for an instruction that had the mentions `old` and now has `new`.
    pub(super) fn update_references(&mut self, inst: Inst, old: &[Mention], new: &[Mention]) {
        for &(reg, is_def) in old.iter().filter(|mention| new.binary_search(mention).is_err()) {
            let Some(References { defs, users }) = self.references.get_mut(reg) else { continue };
            if is_def { remove(defs, inst) } else { remove(users, inst) }
        }
        for &(reg, is_def) in new.iter().filter(|mention| old.binary_search(mention).is_err()) {
            let References { defs, users } = &mut self.references[reg];
            if is_def { defs.push(inst) } else { users.push(inst) }
        }
    }
}

fn remove<A: smallvec::Array<Item = Inst>>(list: &mut SmallVec<A>, inst: Inst) {
    if let Some(position) = list.iter().position(|&listed| listed == inst) {
        list.remove(position);
    }
}

impl Index<VReg> for Function {
    type Output = VRegData;
    fn index(&self, reg: VReg) -> &VRegData {
        &self.vregs[reg]
    }
}

impl IndexMut<VReg> for Function {
    fn index_mut(&mut self, reg: VReg) -> &mut VRegData {
        &mut self.vregs[reg]
    }
}
