//! Stack objects.

use super::{Block, Function, Inst, InstFlags, Operand, VReg, Yaml};
use crate::targets::OpcodeTrait;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StackSlot(u32);
cranelift_entity::entity_impl!(StackSlot, "slot");

#[derive(Clone, Debug, Default)]
pub struct StackObject {
    /// The `N` of `%stack.N` or `%fixed-stack.N`.
    pub number: u32,
    /// The number that the input used.
    pub written_number: u32,
    /// At a place that the caller decides, as an argument is.
    pub is_fixed: bool,
    /// A dump lists the objects that a pass has removed. A file leaves them out.
    pub is_dead: bool,
    pub name: String,
    /// Its YAML entry, without `id` and `name`.
    pub fields: Yaml,
    /// The register that our allocator made this spill slot for.
    pub holds: Option<VReg>,
}

impl StackObject {
    pub fn is_spill_slot(&self) -> bool {
        self.fields.text("type") == Some("spill-slot")
    }

    /// Its size is a multiple of the vector length.
    pub fn is_scalable(&self) -> bool {
        self.fields.text("stack-id").is_some_and(|id| id.starts_with("scalable"))
    }

    pub fn is_immutable(&self) -> bool {
        self.fields.text("isImmutable") == Some("true")
    }

    pub fn size(&self) -> Option<u64> {
        self.fields.text("size")?.parse().ok()
    }

    pub fn alignment(&self) -> Option<u64> {
        self.fields.text("alignment")?.parse().ok()
    }

    pub fn offset(&self) -> Option<i64> {
        self.fields.text("offset")?.parse().ok()
    }

    pub fn is_variable_sized(&self) -> bool {
        self.fields.text("type") == Some("variable-sized")
    }

    /// `default`, `sgpr-spill`, `scalable-vector`, ...
    pub fn stack_id(&self) -> &str {
        self.fields.text("stack-id").unwrap_or("default")
    }
}

impl Function {
    /// A value under `frameInfo`.
    pub fn frame_info(&self, key: &str) -> Option<&str> {
        self.section("frameInfo")?.text(key)
    }

    /// The most bytes that a call passes on the stack. A dump does not say.
    pub fn max_call_frame_size(&self) -> Option<u32> {
        let stated = self.frame_info("maxCallFrameSize")?;
        stated.parse().ok().filter(|&it| it != u32::MAX)
    }

    pub fn has_variable_sized_objects(&self) -> bool {
        self.stack.values().any(StackObject::is_variable_sized)
    }

    /// Whether prologue and epilogue insertion has run, so that stack objects have their offsets.
    pub fn is_frame_lowered(&self) -> bool {
        let stated = self.frame_info("isCalleeSavedInfoValid");
        // In a file from llc, the size of the calls' frames comes with the prologue.
        let is_early = || {
            self.subtarget.triple.arch.lists_saves_early()
                && self.section("machineFunctionInfo").is_some()
                && self.max_call_frame_size().is_none()
        };
        match stated {
            Some("true") if !is_early() => true,
            Some("true") | None => self.has_prologue_or_epilogue(),
            Some(_) => false,
        }
    }

    /// Earlier passes set these flags too, but leave virtual registers or frame indexes.
    fn has_prologue_or_epilogue(&self) -> bool {
        let code = || self.all_insts().map(|inst| &self[inst]).filter(|it| !it.is_debug());
        let is_abstract = |operand: &Operand| match operand.reg() {
            Some(operand) => operand.reg.virt().is_some(),
            None => matches!(operand, Operand::Stack(_)),
        };
        // An `alloca` that probes the stack is flagged as setup.
        let setup = if self.has_variable_sized_objects() {
            InstFlags::empty()
        } else {
            InstFlags::FRAME_SETUP
        };
        // So is a `longjmp` as an epilogue, in a block that leads nowhere.
        let goes_on = |block: Block| {
            self[block].successors().len() > 0
                || self.insts_backward(block).any(|it| self.is(it, OpcodeTrait::Return))
        };
        let is_flagged = |inst: Inst| {
            self[inst].flags.intersects(setup)
                || (self[inst].flags.contains(InstFlags::FRAME_DESTROY)
                    && goes_on(self.block_of(inst)))
        };
        self.all_insts().any(is_flagged) && !code().flat_map(|it| &it.operands).any(is_abstract)
    }
}
