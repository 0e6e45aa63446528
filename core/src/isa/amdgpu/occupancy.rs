//! How many registers a function may use. The waves that run together share one register
//! file, so the more waves a function must allow, the fewer registers each gets.

use crate::mir::Function;
use crate::targets::{PhysReg, RegSet};

/// The attributes and calling conventions that move the limits away from those in the tables.
const ATTRIBUTES: [&str; 5] = [
    "amdgpu-flat-work-group-size",
    "amdgpu-waves-per-eu",
    "amdgpu-num-vgpr",
    "amdgpu-num-sgpr",
    "amdgpu-agpr-alloc",
];
const SHADERS: [&str; 6] =
    ["amdgpu_vs", "amdgpu_ls", "amdgpu_hs", "amdgpu_es", "amdgpu_gs", "amdgpu_ps"];
const MAX_GROUP_SIZE: u32 = 1024;
/// How many registers of one file an instruction can name.
const ADDRESSABLE: u32 = 256;
/// Some GFX8 chips start a wave properly only with this many.
const FIXED_SCALARS: u32 = 96;

/// `reserved`, with the vector and scalar registers beyond the function's own limits.
pub fn with_limits(function: &Function, reserved: RegSet) -> RegSet {
    let ir = &function.ir;
    if !is_shader(function) && ATTRIBUTES.iter().all(|key| ir.attribute(key).is_none()) {
        return reserved;
    }
    let (target, waves) = (function.target(), waves(function));
    let (vectors, accumulators) = vector_limits(function, waves);
    let scalars = scalar_limit(function, waves);
    let is_reserved = |&reg: &PhysReg| {
        let name = target.reg_name(reg);
        let last_number = || name.rsplit("gpr").next()?.split('_').next()?.parse::<u32>().ok();
        match (name.get(..4), last_number()) {
            (Some("vgpr"), Some(number)) if number < ADDRESSABLE => number >= vectors,
            (Some("agpr"), Some(number)) if !name.ends_with("hi16") => number >= accumulators,
            (Some("sgpr"), Some(number)) if number >= scalars => true,
            _ => reserved.contains(reg),
        }
    };
    target.phys_regs().filter(is_reserved).collect()
}

fn is_shader(function: &Function) -> bool {
    SHADERS.iter().any(|keyword| function.ir.has_keyword(keyword))
}

/// An attribute of the form `"4"` or `"4,8"`.
fn numbers(function: &Function, key: &str) -> Option<(u32, Option<u32>)> {
    let mut numbers = function.ir.attribute(key)?.split(',').map(|item| item.trim().parse().ok());
    Some((numbers.next()??, numbers.next().flatten()))
}

/// The least and the most waves that share an execution unit.
fn waves(function: &Function) -> (u32, u32) {
    let has = |feature| function.subtarget.has_feature(feature);
    let wave_size = if has("wavefrontsize32") { 32 } else { 64 };
    let most = match () {
        _ if has("gfx90a-insts") => 8,
        _ if has("gfx10-3-insts") => 16,
        _ if has("gfx10-insts") => 20,
        _ => 10,
    };
    let stated = numbers(function, "amdgpu-flat-work-group-size").and_then(|(least, most)| {
        most.filter(|&most| 1 <= least && least <= most && most <= MAX_GROUP_SIZE)
    });
    let group_size = stated.unwrap_or(if is_shader(function) { wave_size } else { MAX_GROUP_SIZE });
    let units = if has("gfx10-insts") && has("cumode") { 2 } else { 4 };
    let least = group_size.div_ceil(wave_size).div_ceil(units).min(most);
    let asked =
        numbers(function, "amdgpu-waves-per-eu").map(|(low, high)| (low, high.unwrap_or(most)));
    asked
        .filter(|&(low, high)| least <= low && low <= high && high <= most)
        .unwrap_or((least, most))
}

/// For vector registers and for accumulators.
fn vector_limits(function: &Function, (least_waves, _): (u32, u32)) -> (u32, u32) {
    let has = |feature| function.subtarget.has_feature(feature);
    let is_unified = has("gfx90a-insts");
    let scale = if has("wavefrontsize32") { 2 } else { 1 };
    let (total, granule) = match () {
        _ if is_unified => (512, 8),
        _ if has("allocate1_5xvgprs") => (768 * scale, 12 * scale),
        _ if has("gfx10-3-insts") => (512 * scale, 8 * scale),
        _ if has("gfx10-insts") => (512 * scale, 4 * scale),
        _ => (256, 4),
    };
    let files = if is_unified { 2 } else { 1 };
    let most = (total / least_waves / granule * granule).min(ADDRESSABLE * files);
    let asked = numbers(function, "amdgpu-num-vgpr").map(|(count, _)| count.saturating_mul(files));
    let limit = asked.filter(|&count| count > 0).map_or(most, |count| count.min(most));
    if !is_unified {
        return (limit, if has("mai-insts") { limit } else { 0 });
    }
    let (least, most) = match numbers(function, "amdgpu-agpr-alloc") {
        Some((least, most)) => (least.min(ADDRESSABLE).next_multiple_of(4), most.unwrap_or(limit)),
        None => (limit / 2, limit / 2),
    };
    let vectors = limit.saturating_sub(least).min(ADDRESSABLE);
    (vectors, (limit - vectors).min(most.max(least)))
}

fn scalar_limit(function: &Function, (least_waves, _): (u32, u32)) -> u32 {
    let has = |feature| function.subtarget.has_feature(feature);
    let (total, granule) = if has("gfx8-insts") { (800, 16) } else { (512, 8) };
    let for_traps = if has("trap-handler") { 16 } else { 0 };
    let shared = (total / least_waves).saturating_sub(for_traps) / granule * granule;
    let most = if has("gfx10-insts") { u32::MAX } else { shared };
    // `$vcc`, the replay mask and the scratch pointer are taken from the top of the count.
    let has_scratch = has("architected-flat-scratch") || sets_up_flat_scratch(function);
    let features = function.ir.attribute("target-features").unwrap_or_default();
    let may_replay = has("xnack-support") && !features.contains("-xnack");
    let special = match () {
        _ if has("gfx10-insts") => 2,
        _ if has_scratch && has("gfx8-insts") => 6,
        _ if has_scratch || may_replay => 4,
        _ => 2,
    };
    if has("sgpr-init-bug") {
        return FIXED_SCALARS - special;
    }
    let asked = numbers(function, "amdgpu-num-sgpr").map(|(count, _)| count);
    asked.filter(|&count| special < count && count <= most).unwrap_or(most).saturating_sub(special)
}

fn sets_up_flat_scratch(function: &Function) -> bool {
    let (ir, has) = (&function.ir, |feature| function.subtarget.has_feature(feature));
    let is_kernel = ir.has_keyword("amdgpu_kernel") || ir.has_keyword("spir_kernel");
    let is_entry = is_kernel || is_shader(function) || ir.has_keyword("amdgpu_cs");
    let triple = &function.subtarget.triple.text;
    let is_asked_for = is_kernel
        && (triple.contains("amdhsa") || triple.contains("mesa3d"))
        && ir.attribute("amdgpu-no-flat-scratch-init").is_none();
    is_entry && has("flat-address-space") && (is_asked_for || has("enable-flat-scratch"))
}
