//! What AMDGPU's instructions compute, from gfx6 to gfx12, as one thread of a wave sees it.

mod alu;
mod buffer;
mod conditions;
mod control;
mod copy;
mod float;
mod indirect;
mod integer;
mod memory;
mod scalar;
mod symbols;
mod threads;
mod vector;
mod wave;

use self::control::rejoining;
use crate::isa::meanings::Meanings;
use crate::meaning::{Convention, LOCAL_BASE, PRIVATE_BASE, ReturnAddress, Wave};
use crate::mir::{Function, Inst};
use crate::targets::{OpcodeTrait, PhysReg, Target};

pub fn define(table: &mut Meanings) {
    conditions::define(&mut table.conditions);
    control::define(table);
    copy::define(table);
    indirect::define(table);
    threads::define(table);
    symbols::define(table);
    memory::define(table);
    scalar::define(table);
    vector::define(table);
}

pub fn convention(function: &Function) -> Convention {
    let (subtarget, reg) = (&function.subtarget, |name| function.target().reg_named(name));
    let has = |feature| subtarget.has_feature(feature);
    let is_wave32 = wave::generation(subtarget) >= 10 && !has("wavefrontsize64");
    let (size, mask) = if is_wave32 { (32, "exec_lo") } else { (64, "exec") };
    let has_flat_scratch = has("architected-flat-scratch") || has("enable-flat-scratch");
    let stack_scale = if has_flat_scratch { 1 } else { size.into() };
    let apertures = [("src_shared_base", LOCAL_BASE), ("src_private_base", PRIVATE_BASE)];
    let followers = [
        ("src_pops_exiting_wave_id", None),
        ("src_scc", Some("scc")),
        ("src_vccz", Some(if is_wave32 { "vcc_lo" } else { "vcc" })),
        ("src_execz", Some(mask)),
    ];
    let return_address = reg("sgpr30_sgpr31").filter(|_| !is_entry(function));
    let descriptor = reg("sgpr0_sgpr1_sgpr2_sgpr3").filter(|&it| function.is_reserved(it));
    Convention {
        stack_pointer: return_address.and(reg("sgpr32")),
        return_address: return_address.map_or(ReturnAddress::None, ReturnAddress::Register),
        float_mode: Vec::from_iter(reg("mode").map(|reg| (reg, initial_mode(function)))),
        initial: apertures.iter().filter_map(|&(name, base)| Some((reg(name)?, base))).collect(),
        // The masks that llc infers from a callee lack its frame pointer and scratch descriptor.
        preserved: reg("sgpr33").into_iter().chain(descriptor).collect(),
        counters: followers
            .iter()
            .filter_map(|&(name, source)| Some((reg(name)?, source.and_then(reg))))
            .collect(),
        zero_registers: ["sgpr_null", "sgpr_null64"].into_iter().filter_map(reg).collect(),
        wave: reg(mask).map(|mask| Wave { size, mask, stack_scale, is_per_thread, rejoining }),
        red_zone: None,
        ..Convention::new(64)
    }
}

fn is_per_thread(target: &Target, reg: PhysReg) -> bool {
    matches!(target.reg_name(reg).get(..4), Some("vgpr" | "agpr"))
}

const SHADERS: &str = "amdgpu_vs amdgpu_ls amdgpu_hs amdgpu_es amdgpu_gs amdgpu_ps amdgpu_cs";

fn is_shader(function: &Function) -> bool {
    SHADERS.split(' ').any(|keyword| function.ir.has_keyword(keyword))
}

/// A kernel or a shader. A dump has no calling convention, so the returns tell. A trap may end the
/// program from any function.
fn is_entry(function: &Function) -> bool {
    let ends_program = |inst: Inst| {
        matches!(function[inst].name(function.target()), "S_ENDPGM" | "SI_RETURN_TO_EPILOG")
    };
    let ends = function.blocks().filter_map(|block| function.insts_backward(block).next());
    let mut returns = ends.filter(|&it| function.is(it, OpcodeTrait::Return)).peekable();
    function.ir.has_keyword("amdgpu_kernel")
        || is_shader(function)
        || (returns.peek().is_some() && returns.all(ends_program))
}

/// `$mode`: rounding in bits 0 to 3, which denormals are kept in 4 to 7, then two switches.
fn initial_mode(function: &Function) -> u64 {
    let listed = function.section("machineFunctionInfo").and_then(|info| info.get("mode"));
    let attribute = |key| function.ir.attribute(key);
    let keeps = |text: Option<&str>| text.is_none_or(|text| text.starts_with("ieee"));
    let wide = attribute("denormal-fp-math");
    let single = attribute("denormal-fp-math-f32").or(wide);
    let switch = |key, default| attribute(key).map_or(default, |text| text == "true");
    let bits = [
        ("fp32-input-denormals", keeps(single)),
        ("fp32-output-denormals", keeps(single)),
        ("fp64-fp16-input-denormals", keeps(wide)),
        ("fp64-fp16-output-denormals", keeps(wide)),
        ("dx10-clamp", switch("amdgpu-dx10-clamp", true)),
        ("ieee", switch("amdgpu-ieee", !is_shader(function))),
    ];
    let is_set = |(key, default): (&str, bool)| {
        listed.and_then(|mode| mode.text(key)).map_or(default, |text| text == "true")
    };
    bits.into_iter().zip(4..).map(|(bit, at)| u64::from(is_set(bit)) << at).sum()
}
