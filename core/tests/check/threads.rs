//! AMDGPU's `$exec`.

use lanescope_protocol::check::Verdict::{Hazard, Proved, Unknown, Wrong};

use crate::{AMDGPU, before};

#[test]
fn what_moves_across_a_write_of_exec() {
    let (narrow, widen) = ("S_NOP 0", "S_NOP 1, implicit %0");
    let function = before(
        AMDGPU,
        "bb.0:
         liveins: $vgpr0, $sgpr0_sgpr1
         %0:vgpr_32 = V_NOT_B32_e32 $vgpr0, implicit $exec
         %1:vgpr_32 = V_MOV_B32_e32 7, implicit $exec
         %2:sreg_64 = V_CMP_EQ_U32_e64 0, $vgpr0, implicit $exec
         %3:sreg_64 = S_AND_SAVEEXEC_B64 $sgpr0_sgpr1, implicit-def $exec, implicit-def $scc, implicit $exec
         S_NOP 0
         $exec = S_OR_B64 $exec, %3, implicit-def $scc
         S_NOP 1, implicit %0, implicit %1, implicit %2",
    );
    let copied = (widen, "S_NOP 1, implicit %4");
    let narrow_copy = [(narrow, "S_NOP 0; %4:vgpr_32 = COPY %0"), copied];
    function
        .expect(Proved, &[("%1:vgpr_32 =", "%4:vgpr_32 = COPY %0; %1:vgpr_32 ="), copied])
        .expect(Proved, &[(widen, "%4:vgpr_32 = COPY %0; S_NOP 1, implicit %4")])
        .expect(Wrong, &narrow_copy)
        .expect(Proved, &[(narrow, "S_NOP 0; %1 = V_MOV_B32_e32 7, implicit $exec")])
        .expect(Proved, &[(narrow, "S_NOP 0; %0 = V_NOT_B32_e32 $vgpr0, implicit $exec")])
        .expect(Wrong, &[(narrow, "S_NOP 0; %2 = V_CMP_EQ_U32_e64 0, $vgpr0, implicit $exec")]);
}

#[test]
fn a_copy_that_misses_threads_in_no_run_that_was_tried_is_a_hazard() {
    let function = before(
        AMDGPU,
        "bb.0:
         liveins: $vgpr0
         %0:vgpr_32 = V_NOT_B32_e32 $vgpr0, implicit $exec
         %1:sreg_64 = V_CMP_NE_U32_e64 54, %0, implicit $exec
         %2:sreg_64 = S_AND_SAVEEXEC_B64 %1, implicit-def $exec, implicit-def $scc, implicit $exec
         $exec = S_OR_B64 $exec, %2, implicit-def $scc
         S_NOP 1, implicit %0",
    );
    let copy = [("$exec =", "%3:vgpr_32 = COPY %0; $exec ="), ("implicit %0", "implicit %3")];
    let message = function.expect(Hazard, &copy).compare(&copy).message;
    assert!(message.contains("through `COPY` (after, line 10)"), "{message}");
}

#[test]
fn masks_that_are_merged_under_exec_are_not_wrong() {
    let merged = "%2:sreg_64 = S_ANDN2_B64 %1, $exec, implicit-def $scc; \
                  %3:sreg_64 = S_AND_B64 %0, $exec, implicit-def $scc; \
                  %4:sreg_64 = S_OR_B64 %2, %3, implicit-def $scc; S_NOP 0, implicit %4";
    before(
        AMDGPU,
        "bb.0:
         liveins: $vgpr0, $vcc
         %0:sreg_64 = V_CMP_EQ_U32_e64 0, $vgpr0, implicit $exec
         %1:sreg_64 = S_OR_B64 $vcc, $vcc, implicit-def $scc
         S_NOP 0, implicit %0
         S_NOP 1, implicit %1",
    )
    .expect(Unknown, &[("S_NOP 0, implicit %0", merged)]);
}

fn divergent_loop() -> crate::Before {
    before(
        AMDGPU,
        "bb.0:
         liveins: $vgpr0, $vcc
         %0:vgpr_32 = COPY $vgpr0
         %1:sreg_64 = S_MOV_B64 0
         %2:sreg_64 = SI_IF $vcc, %bb.3, implicit-def $exec, implicit-def $scc, implicit $exec
         bb.1:
         %3:sreg_64 = PHI %1, %bb.0, %5, %bb.1
         %0 = V_LSHRREV_B32_e32 9, %0, implicit $exec
         %4:sreg_64 = V_CMP_EQ_U32_e64 0, %0, implicit $exec
         %5:sreg_64 = SI_IF_BREAK %4, %3, implicit-def $scc
         SI_LOOP %5, %bb.1, implicit-def $exec, implicit-def $scc, implicit $exec
         bb.2:
         SI_END_CF %5, implicit-def $exec, implicit-def $scc, implicit $exec
         bb.3:
         SI_END_CF %2, implicit-def $exec, implicit-def $scc, implicit $exec
         S_NOP 1, implicit %0
         SI_RETURN",
    )
}

#[test]
fn the_threads_that_leave_a_loop_are_those_that_entered_it() {
    let test =
        "%2:sreg_64 = SI_IF $vcc, %bb.3, implicit-def $exec, implicit-def $scc, implicit $exec";
    let lowered = |saved: &str| {
        format!(
            "%2:sreg_64 = {saved}; $exec = S_AND_B64 $exec, $vcc, implicit-def $scc; S_CBRANCH_EXECZ %bb.3, implicit $exec"
        )
    };
    divergent_loop()
        .expect(Proved, &[(test, &lowered("COPY $exec"))])
        .expect(Proved, &[(test, &lowered("S_ANDN2_B64 $exec, $vcc, implicit-def $scc"))])
        .expect(Wrong, &[(test, &lowered("S_AND_B64 $exec, $vcc, implicit-def $scc"))]);
}

#[test]
fn a_branch_that_only_skips_code_for_no_thread_may_go() {
    let body = |inner: &str| {
        format!(
            "bb.0:
             liveins: $vgpr0, $vcc, $sgpr4
             $sgpr6_sgpr7 = S_AND_SAVEEXEC_B64 $vcc, implicit-def $exec, implicit-def $scc, implicit $exec
             S_CBRANCH_EXECZ %bb.2, implicit $exec
             bb.1:
             liveins: $vgpr0, $sgpr4, $sgpr6_sgpr7
             {inner}
             bb.2:
             liveins: $vgpr0, $sgpr4, $sgpr6_sgpr7
             $exec = S_OR_B64 $exec, $sgpr6_sgpr7, implicit-def $scc
             S_NOP 1, implicit $vgpr0, implicit $sgpr4"
        )
    };
    let removed = [("S_CBRANCH_EXECZ %bb.2, implicit $exec; ", "")];
    before(AMDGPU, &body("$vgpr0 = V_NOT_B32_e32 $vgpr0, implicit $exec")).expect(Proved, &removed);
    before(AMDGPU, &body("$sgpr4 = S_MOV_B32 5")).expect(Wrong, &removed);
}

#[test]
fn a_value_of_the_else_side_may_be_dropped_on_the_then_side() {
    let function = before(
        AMDGPU,
        "bb.0:
         liveins: $vgpr0, $vcc
         %0:vgpr_32 = COPY $vgpr0
         %1:sreg_64 = SI_IF $vcc, %bb.2, implicit-def $exec, implicit-def $scc, implicit $exec
         bb.1:
         S_NOP 0, implicit %0
         bb.2:
         %2:sreg_64 = SI_ELSE %1, %bb.4, implicit-def $exec, implicit-def $scc, implicit $exec
         bb.3:
         S_NOP 1, implicit %0
         bb.4:
         SI_END_CF %2, implicit-def $exec, implicit-def $scc, implicit $exec
         S_NOP 2, implicit %0",
    );
    let dropped = ("bb.2:; ", "bb.2:; %3:vgpr_32 = PHI %0, %bb.0, undef %0, %bb.1; ");
    function
        .expect(Proved, &[dropped, ("1, implicit %0", "1, implicit %3")])
        .expect(Wrong, &[dropped, ("2, implicit %0", "2, implicit %3")]);
}

#[test]
fn a_compare_that_only_writes_exec_reads_both_sources() {
    let wide = "V_CMPX_LT_U32_nosdst_e64 $vgpr0, $vgpr1";
    before(
        "amdgcn-- gfx1030",
        "bb.0:
         liveins: $vgpr0, $vgpr1, $vgpr2
         V_CMPX_LT_U32_nosdst_e64 $vgpr0, $vgpr1, implicit-def $exec, implicit $exec
         $sgpr0 = S_MOV_B32 $exec_lo
         S_NOP 0, implicit $sgpr0",
    )
    .expect(Proved, &[(wide, "V_CMPX_GT_U32_nosdst_e32 $vgpr1, $vgpr0")])
    .expect(Wrong, &[(wide, "V_CMPX_LT_U32_nosdst_e32 $vgpr2, $vgpr1")]);
}

#[test]
fn a_waterfall_loop_may_kill_what_its_later_rounds_read() {
    let function = before(
        AMDGPU,
        "bb.0:
         liveins: $vgpr0
         bb.1:
         liveins: $vgpr0
         $sgpr0 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec
         $vcc = V_CMP_EQ_U32_e64 $sgpr0, $vgpr0, implicit $exec
         $sgpr2_sgpr3 = S_AND_SAVEEXEC_B64 $vcc, implicit-def $exec, implicit-def $scc, implicit $exec
         S_NOP 0, implicit $sgpr0
         $vgpr0 = IMPLICIT_DEF
         $exec = S_XOR_B64_term $exec, $sgpr2_sgpr3, implicit-def $scc
         S_CBRANCH_EXECNZ %bb.1, implicit $exec
         bb.2:
         S_ENDPGM 0",
    );
    function
        .expect(Proved, &[("$sgpr0, $vgpr0", "$sgpr0, killed $vgpr0")])
        .expect(Wrong, &[("B32 $vgpr0", "B32 killed $vgpr0")]);
}

#[test]
fn a_permute_with_no_meaning_may_read_threads_that_are_off() {
    let sum = "%1:vgpr_32 = V_ADD_U32_e32 1, $vgpr0, implicit $exec";
    let narrow = "$exec = S_AND_B64 $exec, $sgpr4_sgpr5, implicit-def dead $scc";
    let body = format!(
        "bb.0:\nliveins: $vgpr0, $sgpr4_sgpr5\n{sum}\n{narrow}\n%2:vgpr_32 = V_PERMLANE64_B32 %1, implicit $exec\n\
         DS_WRITE_B32_gfx9 $vgpr0, %2, 0, 0, implicit $exec\nS_ENDPGM 0"
    );
    let function = before("amdgcn gfx1100 +wavefrontsize64", &body);
    let sunk = function
        .expect(Proved, &[])
        .compare(&[(&format!("{sum}; {narrow}"), &format!("{narrow}; {sum}"))]);
    assert_ne!(sunk.verdict, Proved);
}

#[test]
fn a_sum_that_starts_as_a_counter_does_is_not_uniform() {
    let body = "bb.0:
        liveins: $vgpr0
        %10:vgpr_32 = COPY $vgpr0
        %12:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
        %13:sreg_32 = S_MOV_B32 0
        bb.1:
        %0:vgpr_32 = PHI %12, %bb.0, %2, %bb.1
        %1:sreg_32 = PHI %13, %bb.0, %3, %bb.1
        %2:vgpr_32 = V_ADD_U32_e32 %0, %10, implicit $exec
        %3:sreg_32 = S_ADD_I32 %1, 1, implicit-def dead $scc
        S_CMP_LT_U32 %3, 3, implicit-def $scc
        S_CBRANCH_SCC1 %bb.1, implicit $scc
        bb.2:
        %5:sreg_32_xm0 = V_READFIRSTLANE_B32 %0, implicit $exec
        $vgpr0 = COPY %5
        SI_RETURN implicit $vgpr0";
    before(AMDGPU, body).expect(Wrong, &[("COPY %5", "COPY %0")]);
}

#[test]
fn what_one_thread_has_tested_says_nothing_of_those_that_it_reads() {
    let body = "bb.0:
        liveins: $vgpr0, $vgpr1, $vgpr2
        %4:sreg_64_xexec = V_CMP_LT_U32_e64 $vgpr0, 7, implicit $exec
        %5:vgpr_32 = V_CNDMASK_B32_e64 0, $vgpr1, 0, $vgpr2, %4, implicit $exec
        %6:vgpr_32 = DS_SWIZZLE_B32 %5, 32945, 0, implicit $exec
        $vgpr0 = V_CNDMASK_B32_e64 0, $vgpr1, 0, %6, %4, implicit $exec
        SI_RETURN implicit $vgpr0";
    before(AMDGPU, body).expect(Unknown, &[("SWIZZLE_B32 %5", "SWIZZLE_B32 $vgpr2")]);
}
