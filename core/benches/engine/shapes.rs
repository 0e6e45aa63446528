//! AMDGPU functions in SSA form, each of which grows in a different way.

use lanescope_generator::{DIALECTS, Dialect, program};

pub struct Shape {
    pub name: &'static str,
    /// A function of about so many instructions, from a seed if the shape is random.
    pub mir: fn(usize, u64) -> String,
}

pub const SHAPES: [Shape; 4] = [
    Shape { name: "one long block", mir: |size, _| one_long_block(size) },
    Shape { name: "many blocks", mir: many_blocks },
    Shape { name: "32-lane tuples", mir: wide_tuples },
    Shape { name: "one wide PHI", mir: |size, _| one_wide_phi(size) },
];

/// Nested diamonds and loops, with tuples of up to eight words.
pub fn many_blocks(size: usize, seed: u64) -> String {
    program(&DIALECTS[0], seed, size)
}

fn wide_tuples(size: usize, seed: u64) -> String {
    let tuples = &[("vreg_64", 2), ("vreg_96", 3), ("vreg_128", 4), ("vreg_1024", 32)];
    // GFX9 would allow 64 registers, which two such tuples fill.
    let flags = "-mtriple=amdgcn -mcpu=gfx1030";
    program(&Dialect { flags, tuples, ..DIALECTS[0] }, seed, size)
}

/// A running sum over loads, tuples and stores, with work for every pass but tail duplication.
fn one_long_block(size: usize) -> String {
    let steps = size / 10;
    let step = |n: usize| {
        let next = n + 1;
        format!(
            "    %at{n}:vgpr_32 = V_ADD_U32_e32 {n}, %base, implicit $exec
    %x{n}:vgpr_32 = DS_READ_B32_gfx9 %at{n}, 0, 0, implicit $exec :: (load (s32), addrspace 3)
    %y{n}:vgpr_32 = DS_READ_B32_gfx9 %at{n}, 8, 0, implicit $exec :: (load (s32), addrspace 3)
    %none{n}:vgpr_32 = IMPLICIT_DEF
    %three{n}:vreg_96 = REG_SEQUENCE %x{n}, %subreg.sub0, %y{n}, %subreg.sub1, %none{n}, %subreg.sub2
    %changed{n}:vreg_96 = INSERT_SUBREG %three{n}, %sum{n}, %subreg.sub0
    %unread{n}:vgpr_32 = COPY %changed{n}.sub2
    %pair{n}:vreg_64 = COPY %changed{n}.sub0_sub1
    DS_WRITE_B64_gfx9 %at{n}, %pair{n}, 16, 0, implicit $exec :: (store (s64), addrspace 3)
    %sum{next}:vgpr_32 = V_SUB_U32_e32 %three{n}.sub0, %pair{n}.sub0, implicit $exec
"
        )
    };
    let body: String = (0..steps).map(step).collect();
    function(&format!("{body}    S_ENDPGM 0, implicit %sum{steps}\n"))
}

/// A chain of tests, each with an arm that jumps to one small block.
fn one_wide_phi(size: usize) -> String {
    let arms = size / 4;
    let (join, end) = (2 * arms + 2, 2 * arms + 3);
    let arm = |n: usize| {
        let (test, arm, next) = (2 * n + 1, 2 * n + 2, 2 * n + 3);
        format!(
            "  bb.{test}:
    S_CMP_EQ_U32 %key, {n}, implicit-def $scc
    S_CBRANCH_SCC0 %bb.{next}, implicit $scc
  bb.{arm}:
    %x{n}:vgpr_32 = V_ADD_U32_e32 {n}, %base, implicit $exec
    S_BRANCH %bb.{join}
"
        )
    };
    let body: String = (0..arms).map(arm).collect();
    let inputs: String = (0..arms).map(|n| format!(", %x{n}, %bb.{}", 2 * n + 2)).collect();
    let default = join - 1;
    function(&format!(
        "{body}  bb.{default}:
  bb.{join}:
    %chosen:vgpr_32 = PHI %sum0, %bb.{default}{inputs}
    %result:vgpr_32 = V_ADD_U32_e32 1, %chosen, implicit $exec
    S_BRANCH %bb.{end}
  bb.{end}:
    S_ENDPGM 0, implicit %result
"
    ))
}

fn function(body: &str) -> String {
    format!(
        "# RUN: llc -mtriple=amdgcn -mcpu=gfx900
name: shape
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0, $vgpr1, $sgpr4
    %base:vgpr_32 = COPY $vgpr0
    %sum0:vgpr_32 = COPY $vgpr1
    %key:sreg_32 = COPY $sgpr4
{body}"
    )
}
