//! Address spaces that are separate memories.

use crate::targets::{Arch, Target};

pub fn are_disjoint(target: &Target, first: u32, second: u32) -> bool {
    #[derive(PartialEq)]
    enum Memory {
        Device,
        Region,
        Local,
        Private,
    }
    // AMDGPU's flat addresses, in space 0, reach several of them.
    let memory = |space| match space {
        1 | 4 | 6..=9 => Some(Memory::Device),
        2 => Some(Memory::Region),
        3 => Some(Memory::Local),
        5 => Some(Memory::Private),
        _ => None,
    };
    target.arch == Arch::Amdgpu
        && memory(first).zip(memory(second)).is_some_and(|(first, second)| first != second)
}
