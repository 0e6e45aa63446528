//! Stack objects.

use super::{VReg, Yaml};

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

    pub fn is_immutable(&self) -> bool {
        self.fields.text("isImmutable") == Some("true")
    }

    pub fn size(&self) -> Option<u64> {
        self.fields.text("size")?.parse().ok()
    }
}
