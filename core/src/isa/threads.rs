//! Threads that run in step: each has its own vector registers, and a mask switches it on or off.

use crate::isa;
use crate::mir::Function;
use crate::targets::{RegClass, Target};

/// LLVM's `isDivergentRegClass`.
pub fn is_per_thread_class(target: &Target, class: RegClass) -> bool {
    target
        .members(class)
        .next()
        .is_some_and(|reg| isa::of(target).is_divergent_register(target, reg))
}

/// Whether control passes through code that no one thread runs all of.
pub fn runs_both_arms(function: &Function) -> bool {
    function.all_insts().any(|inst| function.isa().serializes_threads(function[inst].opcode))
}
