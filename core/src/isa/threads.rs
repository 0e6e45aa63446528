//! Threads that run in step: each has its own vector registers, and a mask switches it on or off.

use crate::isa;
use crate::targets::{RegClass, Target};

/// LLVM's `isDivergentRegClass`.
pub fn is_per_thread_class(target: &Target, class: RegClass) -> bool {
    target
        .members(class)
        .next()
        .is_some_and(|reg| isa::of(target).is_divergent_register(target, reg))
}
