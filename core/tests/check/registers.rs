//! Lanes, flags, bundles, calls and spills.

use lanescope_protocol::check::Verdict::{Proved, Unknown, Wrong};

use crate::{AARCH64, AMDGPU, X86, before};

#[test]
fn lanes_are_followed_through_sequences_and_parts() {
    let sequence = "%2:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub1";
    before(
        AMDGPU,
        "bb.0:
         liveins: $vgpr0, $vgpr1
         %0:vgpr_32 = COPY $vgpr0
         %1:vgpr_32 = COPY $vgpr1
         %2:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub1
         S_NOP 0, implicit %2.sub1",
    )
    .expect(Proved, &[(sequence, "undef %2.sub1:vreg_64 = COPY $vgpr1")])
    .expect(Proved, &[("implicit %2.sub1", "implicit %1")])
    .expect(Wrong, &[("%2.sub1", "%2.sub0")])
    .expect(Wrong, &[("implicit %2.sub1", "implicit %2")])
    .expect(Wrong, &[("implicit %2", "implicit undef %2")])
    .expect(Wrong, &[(sequence, "undef %2.sub1:vreg_64 = COPY %1; undef %2.sub0 = COPY %0")])
    .expect(Unknown, &[("S_NOP 0, implicit %2.sub1", "")]);
}

#[test]
fn an_undefined_lane_may_become_anything_but_its_function_may_not() {
    before(
        AMDGPU,
        "bb.0:
         liveins: $vgpr0, $vgpr1
         %0:vgpr_32 = IMPLICIT_DEF
         %1:vgpr_32 = V_AND_B32_e32 %0, $vgpr0, implicit $exec
         S_NOP 0, implicit %0, implicit %1",
    )
    .expect(Proved, &[("IMPLICIT_DEF", "COPY $vgpr1")])
    .expect(Wrong, &[("implicit %1", "implicit %0")]);
}

#[test]
fn implicit_defs_can_be_taken_for_values() {
    let mut function = before(
        AMDGPU,
        "bb.0:
         %0:vreg_64 = IMPLICIT_DEF
         S_NOP 0, implicit %0.sub1",
    );
    let other_lane = [("%0.sub1", "%0.sub0")];
    let vacuous = function.expect(Proved, &other_lane).compare(&other_lane);
    assert_eq!(vacuous.compared_lanes, 0);
    assert!(vacuous.message.contains("says nothing"));
    function.options.implicit_def_is_value = true;
    assert_eq!(
        function.expect(Wrong, &other_lane).expect(Proved, &[]).compare(&[]).compared_lanes,
        1
    );
}

#[test]
fn a_partial_implicit_def_keeps_the_lanes_that_it_reads() {
    let partial = "$vgpr0 = IMPLICIT_DEF implicit $vgpr0_vgpr1, implicit-def $vgpr0_vgpr1; S_NOP";
    before(
        AMDGPU,
        "bb.0:
         liveins: $vgpr0_vgpr1
         S_NOP 0, implicit $vgpr1",
    )
    .expect(Proved, &[("S_NOP", partial)])
    .expect(Wrong, &[("S_NOP", "$vgpr0 = IMPLICIT_DEF implicit-def $vgpr0_vgpr1; S_NOP")]);
}

#[test]
fn a_copy_must_fit() {
    before(
        AMDGPU,
        "bb.0:
         liveins: $vgpr0_vgpr1
         %0:vreg_64 = COPY $vgpr0_vgpr1
         %1:vgpr_32 = COPY %0.sub0
         S_NOP 0, implicit %1",
    )
    .expect(Wrong, &[("%0.sub0", "%0")]);
}

#[test]
fn leftover_bits_do_not_count() {
    before(
        AMDGPU,
        "bb.0:
         liveins: $vgpr0, $vgpr1
         $vgpr2 = COPY $vgpr1
         $vgpr3 = V_NOT_B32_e32 $vgpr0, implicit $exec
         bb.1:
         liveins: $vgpr0_vgpr1:0xC, $vgpr3
         S_NOP 0, implicit $vgpr1, implicit $vgpr3",
    )
    .expect(Proved, &[("$vgpr0_vgpr1:0xC", "$vgpr1")])
    .expect(Wrong, &[(":0xC", ":0x3")])
    .expect(Wrong, &[("COPY $vgpr1", "COPY killed $vgpr1")])
    .expect(Wrong, &[("$vgpr3 = V_NOT", "dead $vgpr3 = V_NOT")])
    .expect(Wrong, &[("$vgpr2 = COPY $vgpr1", "dead $vgpr1 = COPY $vgpr0")])
    .expect(Proved, &[("$vgpr2 = COPY $vgpr1", "$vgpr1 = KILL killed $vgpr1")])
    .expect(Wrong, &[("$vgpr2 = COPY $vgpr1", "dead $vgpr1 = KILL undef $vgpr2")])
    .expect(
        Proved,
        &[(
            "$vgpr2 = COPY $vgpr1",
            "$vgpr0 = COPY $vgpr0, implicit killed $vgpr0_vgpr1, implicit-def $vgpr0_vgpr1",
        )],
    );
}

#[test]
fn a_bundle_reads_in_parallel() {
    let swap = "$vgpr2 = COPY $vgpr0; $vgpr0 = COPY $vgpr1; $vgpr1 = COPY $vgpr2";
    before(
        AMDGPU,
        "bb.0:
         liveins: $vgpr0, $vgpr1
         $vgpr2 = COPY $vgpr0
         $vgpr0 = COPY $vgpr1
         $vgpr1 = COPY $vgpr2
         S_NOP 0, implicit $vgpr0_vgpr1",
    )
    .expect(Proved, &[(swap, "$vgpr0 = COPY $vgpr1 {; $vgpr1 = COPY $vgpr0; }")])
    .expect(Wrong, &[(swap, "$vgpr0 = COPY $vgpr1 {; $vgpr1 = COPY internal $vgpr0; }")])
    .expect(Wrong, &[(swap, "$vgpr0 = COPY $vgpr1; $vgpr1 = COPY $vgpr0")]);
}

#[test]
fn a_register_mask_may_keep_half_a_register() {
    let function = |class: &str, reg: &str| {
        let body = format!(
            "bb.0:
             liveins: ${reg}0
             %0:{class} = COPY ${reg}0
             BL &g, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp
             ${reg}0 = COPY %0
             RET_ReallyLR implicit ${reg}0"
        );
        before(AARCH64, &body)
    };
    function("fpr64", "d")
        .expect(Proved, &[("%0:fpr64", "$d8"), ("%0", "$d8")])
        .expect(Wrong, &[("%0:fpr64", "$d7"), ("%0", "$d7")]);
    function("fpr128", "q").expect(Wrong, &[("%0:fpr128", "$q8"), ("%0", "$q8")]);
}

#[test]
fn an_argument_stays_in_its_register() {
    before(
        X86,
        "bb.0:
         liveins: $edi
         $eax = COPY $edi
         RET64 implicit $eax",
    )
    .expect(Wrong, &[("implicit $eax", "implicit $edi")]);
}

#[test]
fn spills_and_reloads_move_bits() {
    let spill = "MOV64mr %stack.0, 1, $noreg, 0, $noreg, $rdi :: (store (s64) into %stack.0)";
    let reload = |slot| {
        format!("{spill}; $rax = MOV64rm %stack.{slot}, 1, $noreg, 0, $noreg :: (load (s64))")
    };
    before(
        X86,
        "bb.0:
         liveins: $rdi
         $rax = COPY $rdi
         RET64 implicit $rax",
    )
    .expect(Proved, &[("$rax = COPY $rdi", &reload(0))])
    .expect(Wrong, &[("$rax = COPY $rdi", &reload(1))])
    .expect(
        Wrong,
        &[("$rax = COPY $rdi", &reload(0)), ("MOV64mr", "MOV32mr"), ("$rdi ::", "$edi ::")],
    );
}

#[test]
fn a_register_without_a_def_is_an_input() {
    before(
        AMDGPU,
        "bb.0:
         S_NOP 0, implicit %0.sub0:vreg_64",
    )
    .expect(Proved, &[])
    .expect(Wrong, &[("sub0", "sub1")]);
}

#[test]
fn an_opaque_instruction_earns_no_false_verdict() {
    before(
        AMDGPU,
        "bb.0:
         liveins: $vgpr0, $vgpr1
         %0:vgpr_32 = V_FUTURE_B32 $vgpr0, $vgpr1
         S_NOP 0, implicit %0",
    )
    .expect(Proved, &[])
    .expect(Unknown, &[("B32 $vgpr0, $vgpr1", "B32 $vgpr1, $vgpr0")])
    .expect(Unknown, &[("B32 $vgpr0, $vgpr1", "B32 $vgpr0, $vgpr1, 0")])
    .expect(Unknown, &[("implicit %0", "implicit $vgpr0")])
    .expect(Unknown, &[("V_FUTURE_B32 $vgpr0, $vgpr1", "COPY $vgpr0")]);
}

#[test]
fn a_return_sees_the_results_of_its_own_packet() {
    let code = "$r0 = A2_addi $r1, 1; PS_jmpret $r31, implicit-def dead $pc, implicit $r0";
    let packet = format!("BUNDLE implicit-def $r0, implicit $r1, implicit $r31 {{; {code}; }}");
    before("hexagon", &format!("bb.0:; liveins: $r1, $r31; {code}").replace("; ", "\n"))
        .expect(Proved, &[(code, &packet)])
        .expect(Wrong, &[(code, &packet), ("$r0 = ", "$r2 = ")]);
}

#[test]
fn a_placeholder_may_become_any_register() {
    before(AMDGPU, "bb.0:\nliveins: $sgpr32, $sgpr33\nS_NOP 0, implicit $sp_reg")
        .expect(Unknown, &[("$sp_reg", "$sgpr32")]);
}

#[test]
fn a_call_writes_the_link_register_whether_or_not_it_says_so() {
    let body = "bb.0:\nliveins: $x0\n$x19 = COPY $x0\nBL &g, csr_aarch64_aapcs, implicit-def dead $lr\n\
                $x0 = COPY $x19\nRET_ReallyLR implicit $x0";
    let unsaid = (", implicit-def dead $lr", "");
    before(AARCH64, body)
        .expect(Proved, &[unsaid])
        .expect(Wrong, &[unsaid, ("$x19", "$lr"), ("$x19", "$lr")]);
}

#[test]
fn a_register_that_the_user_reserves_is_a_global_variable() {
    let body = "bb.0:\nliveins: $x0\n$x20 = COPY $x0\nRET_ReallyLR";
    before(AARCH64, body).expect(Proved, &[("$x20 = COPY $x0", "")]);
    before("aarch64 generic +reserve-x20", body).expect(Unknown, &[("$x20 = COPY $x0", "")]);
}

#[test]
fn a_mask_clobbers_on_any_instruction() {
    let body = "bb.0:\nliveins: $d0\nSTRDui $d0, %stack.0, 0\nMSRpstatesvcrImm1 1, 1, csr_aarch64_smstartstop\n\
                $d0 = LDRDui %stack.0, 0\nRET_ReallyLR implicit $d0";
    before(AARCH64, body).expect(Proved, &[]).expect(Wrong, &[("$d0 = LDRDui %stack.0, 0", "")]);
}

#[test]
fn a_return_in_a_packet_reads_the_old_link_register() {
    let both = "$r31 = A2_tfr $r2; PS_jmpret $r31";
    let body = format!("bb.0:; liveins: $r31; $r2 = A2_tfr $r31; $r31 = A2_tfrsi 0; {both}");
    let function = before("hexagon", &body.replace("; ", "\n")).with_lowered_frame();
    function.expect(Proved, &[]).expect(Wrong, &[(both, &format!("BUNDLE {{; {both}; }}"))]);
}

#[test]
fn a_sum_with_an_undefined_value_may_become_anything() {
    let body = "bb.0:
        liveins: $edi
        %0:gr32 = COPY $edi
        %1:gr32 = IMPLICIT_DEF
        bb.1:
        %2:gr32 = ADD32rr %0, %1, implicit-def dead $eflags
        %1:gr32 = COPY %0
        INLINEASM &\"\", 1, implicit-def $eflags
        JCC_1 %bb.1, 4, implicit $eflags
        bb.2:
        $eax = COPY %2
        RET 0, $eax";
    before(X86, body)
        .expect(Proved, &[("%0, %1", "%0, %0")])
        .expect(Wrong, &[("ADD32rr", "SUB32rr")]);
}

#[test]
fn an_undefined_operand_keeps_its_width() {
    let body = "bb.0:\n%0:vgpr_32 = IMPLICIT_DEF\n%1:vreg_64 = IMPLICIT_DEF\nS_NOP 0, implicit %0\nS_ENDPGM 0";
    before(AMDGPU, body).expect(Proved, &[("implicit %0", "implicit %1.sub1")]);
    assert_ne!(before(AMDGPU, body).compare(&[("implicit %0", "implicit %1")]).verdict, Proved);
}

#[test]
fn two_reads_of_an_undefined_register_may_cancel() {
    let body = "bb.0:\n%0:gpr32 = IMPLICIT_DEF\n$w0 = EORWrr %0, %0\nRET_ReallyLR implicit $w0";
    before(crate::AARCH64, body).expect(Unknown, &[("EORWrr %0, %0", "MOVi32imm 1")]);
}
