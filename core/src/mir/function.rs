//! A machine function.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use super::layout::Node;
use super::positions::OperandIndex;
use super::vreg::References;
use super::{
    Block, BlockData, Inst, KeptSection, StackObject, StackSlot, StaticData, VReg, VRegData, Yaml,
};
use crate::targets::{PhysReg, RegClass, RegSet, Subtarget, Target};

/// Index it with an [`Inst`], a [`Block`] or a [`VReg`] to see one.
#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub subtarget: Arc<Subtarget>,
    pub ir: Arc<IrFunction>,
    pub properties: Properties,
    pub extent: Extent,
    /// It was read from a dump, which says less of its frame and its IR than a `.mir` file.
    pub is_dumped: bool,
    /// The dump cut a call's register mask short, and no mask of the target fits it exactly.
    pub has_guessed_mask: bool,
    pub reserved: Arc<Reserved>,
    /// The registers that hold arguments, each with the virtual register that it is copied to.
    pub live_ins: Vec<(PhysReg, Option<VReg>)>,
    /// Present if the function overrides its calling convention's list.
    pub callee_saved: Option<Vec<PhysReg>>,
    pub stack: PrimaryMap<StackSlot, StackObject>,
    pub jump_tables: JumpTables,
    pub data: StaticData,
    pub kept: Arc<Vec<KeptSection>>,
    pub(super) vregs: PrimaryMap<VReg, VRegData>,
    /// The least register number above all written ones.
    pub(super) unwritten_number: u32,
    pub(super) references: SecondaryMap<VReg, References>,
    pub(super) blocks: PrimaryMap<Block, BlockData>,
    pub(super) first_block: Option<Block>,
    pub(super) last_block: Option<Block>,
    pub(super) nodes: PrimaryMap<Inst, Node>,
    /// For the instructions with very many operands.
    pub(super) operand_indexes: FxHashMap<Inst, OperandIndex>,
}

/// How much of a function its text showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// One stretch of it, such as a diff's hunk.
    Fragment,
    /// Lines in the middle were left out, with a `...`.
    Abridged,
}

/// What the embedded IR module says about the function.
#[derive(Clone, Debug, Default)]
pub struct IrFunction {
    /// The plain words of its definition and attribute groups: `amdgpu_kernel`, `optsize`, ...
    pub keywords: Vec<String>,
    /// String attributes: `"target-cpu"="gfx900"`.
    pub attributes: Vec<(String, String)>,
}

impl IrFunction {
    pub fn has_keyword(&self, keyword: &str) -> bool {
        self.keywords.iter().any(|word| word == keyword)
    }

    /// Whether it says of some argument or result what the upper bits are.
    pub fn states_extension(&self) -> bool {
        ["signext", "zeroext", "range"].iter().any(|it| self.has_keyword(it))
    }

    pub fn is_optimized_for_size(&self) -> bool {
        self.has_keyword("optsize") || self.has_keyword("minsize")
    }

    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|entry| entry.0 == key).map(|entry| entry.1.as_str())
    }
}

/// The registers that are never allocated, and count as live everywhere.
#[derive(Clone, Debug, Default)]
pub struct Reserved {
    pub listed: RegSet,
    /// Whatever overlaps one of these is reserved too.
    pub with_aliases: Vec<PhysReg>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Properties {
    /// Live-in lists and `killed` and `dead` flags can be trusted.
    pub tracks_liveness: bool,
    pub is_ssa: bool,
    pub no_phis: bool,
    pub no_vregs: bool,
}

#[derive(Clone, Debug, Default)]
pub struct JumpTables {
    /// How entries are encoded, such as `block-address`.
    pub kind: String,
    /// Each table's number and its destinations.
    pub tables: Vec<(u32, Vec<Block>)>,
}

impl Function {
    pub fn new(name: String, subtarget: Arc<Subtarget>) -> Self {
        Self {
            name,
            subtarget,
            ir: Arc::default(),
            properties: Properties::default(),
            extent: Extent::Whole,
            is_dumped: false,
            has_guessed_mask: false,
            reserved: Arc::default(),
            live_ins: Vec::new(),
            callee_saved: None,
            stack: PrimaryMap::new(),
            jump_tables: JumpTables::default(),
            data: StaticData::default(),
            kept: Arc::default(),
            vregs: PrimaryMap::new(),
            unwritten_number: 0,
            references: SecondaryMap::new(),
            blocks: PrimaryMap::new(),
            first_block: None,
            last_block: None,
            nodes: PrimaryMap::new(),
            operand_indexes: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn target(&self) -> &'static Target {
        self.subtarget.target
    }

    pub fn is_reserved(&self, reg: PhysReg) -> bool {
        let Reserved { listed, with_aliases } = &*self.reserved;
        listed.contains(reg)
            || with_aliases.iter().any(|&other| self.target().regs_overlap(reg, other))
    }

    /// The value of `frameInfo` or `machineFunctionInfo`.
    pub fn section(&self, key: &str) -> Option<&Yaml> {
        self.kept.iter().find(|section| section.key == key)?.value.as_ref()
    }

    /// Whether a property such as `legalized` is stated to be true.
    pub fn has_property(&self, key: &str) -> bool {
        self.kept.iter().any(|it| it.key == key && it.text.contains("true"))
    }

    pub fn set_section(&mut self, key: &str, value: Yaml) {
        let kept = Arc::make_mut(&mut self.kept);
        kept.retain(|section| section.key != key);
        kept.push(KeptSection { key: key.into(), text: String::new(), value: Some(value) });
    }

    /// The class that the opcode, or an inline asm's flag word, asks of the operand at `position`.
    pub fn required_class(&self, inst: Inst, position: usize) -> Option<RegClass> {
        let (target, instruction) = (self.target(), &self[inst]);
        if !instruction.is_inline_asm() {
            return self
                .subtarget
                .operand_class(target.info(instruction.opcode).operand(position)?);
        }
        let (_, group) =
            instruction.asm_groups().take_while(|(flag, _)| *flag < position).last()?;
        target.class_numbered(group.class_number()?)
    }

    pub fn first_phi(&self) -> Option<Inst> {
        self.all_insts().find(|&inst| self[inst].is_phi())
    }

    /// An instruction that keeps the function from being in SSA form: a second or a partial def.
    pub fn first_def_outside_ssa(&self) -> Option<(VReg, Inst)> {
        self.vregs().find_map(|reg| {
            let mut defs = self.defs_of(reg).iter().flat_map(|&inst| {
                self[inst]
                    .operands_of(reg)
                    .filter(|operand| operand.is_def())
                    .map(move |def| (inst, def))
            });
            let (inst, first) = defs.next()?;
            let offender = if first.sub.is_part() {
                Some(inst)
            } else {
                defs.next().map(|(second, _)| second)
            };
            Some((reg, offender?))
        })
    }
}
