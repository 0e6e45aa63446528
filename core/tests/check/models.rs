//! Each model proves the rewrite that it is for, and not its near miss.

use lanescope_protocol::check::Verdict::{Proved, Unknown, Wrong};

use crate::{AARCH64, AMDGPU, X86, before, rewrites};

#[test]
fn commuted_operands() {
    rewrites(
        AMDGPU,
        "$vgpr0, $vgpr1",
        "%9:vgpr_32 = V_SUB_U32_e32 $vgpr0, $vgpr1, implicit $exec",
        &[
            (Proved, "%9:vgpr_32 = V_SUBREV_U32_e32 $vgpr1, $vgpr0, implicit $exec"),
            (Wrong, "%9:vgpr_32 = V_SUB_U32_e32 $vgpr1, $vgpr0, implicit $exec"),
            (Wrong, "%9:vgpr_32 = V_XOR_B32_e32 $vgpr0, $vgpr1, implicit $exec"),
        ],
    );
    rewrites(
        X86,
        "$edi, $esi, $eflags",
        "%9:gr32 = CMOV32rr $edi, $esi, 4, implicit $eflags",
        &[
            (Proved, "%9:gr32 = CMOV32rr $esi, $edi, 5, implicit $eflags"),
            (Wrong, "%9:gr32 = CMOV32rr $esi, $edi, 4, implicit $eflags"),
        ],
    );
}

#[test]
fn reassociation() {
    let sum =
        |first, second| format!("%0:gpr32 = ADDWrr $w0, {first}; %9:gpr32 = ADDWrr %0, {second}");
    rewrites(
        AARCH64,
        "$w0, $w1, $w2",
        &sum("$w1", "$w2"),
        &[(Proved, &sum("$w2", "$w1")), (Wrong, &sum("$w1", "$w1"))],
    );
}

#[test]
fn constants_and_literals() {
    let pair = "%0:vreg_64 = V_MOV_B64_PSEUDO 21474836483, implicit $exec; %9:vgpr_32 = V_AND_B32_e32 %0.sub1, $vgpr0, implicit $exec";
    rewrites(
        AMDGPU,
        "$vgpr0",
        pair,
        &[
            (Proved, "%9:vgpr_32 = V_AND_B32_e32 5, $vgpr0, implicit $exec"),
            (Wrong, "%9:vgpr_32 = V_AND_B32_e32 3, $vgpr0, implicit $exec"),
            (Wrong, "%9:vgpr_32 = V_AND_B32_e32 4, $vgpr0, implicit $exec"),
        ],
    );
    rewrites(
        X86,
        "$edi",
        "%9:gr32 = MOV32r0 implicit-def dead $eflags",
        &[(Proved, "%9:gr32 = MOV32ri 0"), (Wrong, "%9:gr32 = COPY $edi")],
    );
    rewrites(AARCH64, "$w0", "%9:gpr32 = COPY $wzr", &[(Proved, "%9:gpr32 = MOVi32imm 0")]);
    rewrites("riscv64--", "$x10", "%9:gpr = COPY $x0", &[(Proved, "%9:gpr = ADDI $x0, 0")]);
    rewrites(
        "hexagon",
        "$r0",
        "%0:doubleregs = A2_combineii 1, 2; %9:intregs = COPY %0.isub_hi",
        &[(Proved, "%9:intregs = A2_tfrsi 1"), (Wrong, "%9:intregs = A2_tfrsi 2")],
    );
}

#[test]
fn an_implicit_input_keeps_a_move_from_being_a_constant() {
    let [first, second] = ["$m0 = COPY $sgpr0", "$m0 = COPY $sgpr1"];
    let def = "%9:vgpr_32 = V_MOV_B32_e32 0, implicit $exec, implicit $m0";
    rewrites(
        AMDGPU,
        "$sgpr0, $sgpr1",
        &format!("{first}; {def}; {second}"),
        &[(Wrong, &format!("{second}; {def}"))],
    );
}

#[test]
fn x86_sums() {
    let flags = "implicit-def dead $eflags";
    rewrites(
        X86,
        "$rdi, $rsi",
        &format!("%9:gr32 = ADD32rr $edi, $esi, {flags}"),
        &[
            (Proved, "%9:gr32 = LEA64_32r $rsi, 1, $rdi, 0, $noreg"),
            (Wrong, "%9:gr32 = LEA64_32r $rsi, 1, $rsi, 0, $noreg"),
            (Wrong, "%9:gr32 = LEA64_32r $rsi, 2, $rdi, 0, $noreg"),
        ],
    );
    rewrites(
        X86,
        "$rdi",
        &format!("%9:gr16 = DEC16r $di, {flags}"),
        &[
            (
                Proved,
                "%0:gr32 = LEA64_32r $rdi, 1, $noreg, -1, $noreg; %9:gr16 = COPY %0.sub_16bit",
            ),
            (Wrong, "%0:gr32 = LEA64_32r $rdi, 1, $noreg, 1, $noreg; %9:gr16 = COPY %0.sub_16bit"),
        ],
    );
    rewrites(
        X86,
        "$rdi",
        &format!("%9:gr64 = SHL64ri $rdi, 2, {flags}"),
        &[(Proved, "%9:gr64 = LEA64r $noreg, 4, $rdi, 0, $noreg")],
    );
}

#[test]
fn x86_comparisons_extensions_and_folded_loads() {
    let test = |compare: &str| {
        format!("{compare}, implicit-def $eflags; %9:gr8 = SETCCr 12, implicit $eflags")
    };
    rewrites(
        X86,
        "$edi, $esi",
        &test("%0:gr32 = MOV32ri 7; %1:gr32 = SUB32rr $edi, %0"),
        &[(Proved, &test("CMP32ri $edi, 7")), (Wrong, &test("CMP32ri $esi, 7"))],
    );
    rewrites(
        X86,
        "$edi",
        "%0:gr64 = MOVSX64rr32 $edi; %9:gr32 = COPY $edi",
        &[(Proved, "%0:gr64 = MOVSX64rr32 $edi; %9:gr32 = COPY %0.sub_32bit")],
    );
    let address = "1, $noreg, 0, $noreg";
    let folded = |base| {
        format!(
            "%9:gr32 = IMUL32rm $esi, {base}, {address}, implicit-def dead $eflags :: (load (s32))"
        )
    };
    let apart = format!(
        "%0:gr32 = MOV32rm $rdi, {address} :: (load (s32)); %9:gr32 = IMUL32rr %0, $esi, implicit-def dead $eflags"
    );
    rewrites(X86, "$rdi, $rsi", &apart, &[(Proved, &folded("$rdi")), (Wrong, &folded("$rsi"))]);
}

#[test]
fn amdgpu_multiply_and_add() {
    let state = "implicit $mode, implicit $exec";
    let code = format!(
        "%0:vgpr_32 = V_MOV_B32_e32 1000, implicit $exec; %9:vgpr_32 = V_MAC_F32_e32 %0, $vgpr0, $vgpr1, {state}"
    );
    rewrites(
        AMDGPU,
        "$vgpr0, $vgpr1",
        &code,
        &[
            (Proved, &format!("%9:vgpr_32 = V_MADMK_F32 $vgpr0, 1000, $vgpr1, {state}")),
            (Wrong, &format!("%9:vgpr_32 = V_MADAK_F32 $vgpr0, $vgpr1, 1000, {state}")),
            (
                Proved,
                &format!("%9:vgpr_32 = V_MAD_F32_e64 0, 1000, 0, $vgpr0, 0, $vgpr1, 0, 0, {state}"),
            ),
            (
                Wrong,
                &format!("%9:vgpr_32 = V_MAD_F32_e64 1, 1000, 0, $vgpr0, 0, $vgpr1, 0, 0, {state}"),
            ),
        ],
    );
}

#[test]
fn aarch64_moves_and_flags() {
    rewrites(
        AARCH64,
        "$x0, $x1",
        "%9:fpr64 = COPY $x0",
        &[(Proved, "%9:fpr64 = FMOVXDr $x0"), (Wrong, "%9:fpr64 = FMOVXDr $x1")],
    );
    rewrites(
        AARCH64,
        "$w0, $w1",
        "%9:gpr32 = SUBSWrr $w0, $w1, implicit-def dead $nzcv",
        &[(Proved, "%9:gpr32 = SUBWrr $w0, $w1")],
    );
}

#[test]
fn hexagon_pairs() {
    rewrites(
        "hexagon",
        "$r0, $r1",
        "%9:doubleregs = COPY $d0",
        &[
            (Proved, "%9:doubleregs = A2_combinew $r1, $r0"),
            (Wrong, "%9:doubleregs = A2_combinew $r0, $r1"),
        ],
    );
}

#[test]
fn systemz_folded_spills() {
    let folded = |spilled| {
        format!(
            "STG {spilled}, %stack.1, 0, $noreg; MVC %stack.0, 0, 8, %stack.1, 0; \
             %9:gr64bit = SG $r2d, %stack.0, 0, $noreg, implicit-def dead $cc :: (load (s64) from %stack.0)"
        )
    };
    rewrites(
        "s390x-- z15",
        "$r2d, $r3d",
        "%9:gr64bit = SGRK $r2d, $r3d, implicit-def dead $cc",
        &[(Proved, &folded("$r3d")), (Wrong, &folded("$r2d"))],
    );
}

#[test]
fn a_negation_that_is_folded_into_its_reader() {
    let negated = "%0:predregs = C2_not $p0; %9:intregs = C2_mux %0, $r0, $r1";
    rewrites(
        "hexagon",
        "$p0, $r0, $r1",
        negated,
        &[
            (Proved, "%0:predregs = C2_not $p0; %9:intregs = C2_mux $p0, $r1, $r0"),
            (Wrong, "%0:predregs = C2_not $p0; %9:intregs = C2_mux %0, $r1, $r0"),
        ],
    );
}

#[test]
fn encodings_differ_only_by_their_modifiers() {
    let long =
        |clamp| format!("%9:vgpr_32 = V_ADD_U32_e64 $vgpr0, $vgpr1, {clamp}, implicit $exec");
    let short = "%9:vgpr_32 = V_ADD_U32_e32 $vgpr1, $vgpr0, implicit $exec";
    rewrites(AMDGPU, "$vgpr0, $vgpr1", &long(0), &[(Proved, short)]);
    rewrites(AMDGPU, "$vgpr0, $vgpr1", &long(1), &[(Wrong, short)]);

    let long = "%9:sreg_64 = V_CMP_LT_U32_e64 $vgpr0, $vgpr1, implicit $exec";
    let short =
        |test| format!("V_CMP_{test}, implicit-def $vcc, implicit $exec; %9:sreg_64 = COPY $vcc");
    let [same, other] = ["GT_U32_e32 $vgpr1, $vgpr0", "LT_U32_e32 $vgpr1, $vgpr1"].map(short);
    rewrites(AMDGPU, "$vgpr0, $vgpr1", long, &[(Proved, &same), (Wrong, &other)]);
}

#[test]
fn the_low_half_of_a_wide_sum_ignores_the_high_half_of_its_addend() {
    for (result, verdict) in [
        ("vgpr_32 = COPY %0.sub0", Proved),
        ("vgpr_32 = COPY %0.sub1", Wrong),
        ("sreg_64 = COPY %1", Wrong),
    ] {
        let sum = |high| {
            format!(
                "%2:vreg_64 = REG_SEQUENCE $vgpr0, %subreg.sub0, {high}, %subreg.sub1; \
                 %0:vreg_64, %1:sreg_64 = V_MAD_U64_U32_e64 $vgpr0, $vgpr1, %2, 0, implicit $exec; %9:{result}"
            )
        };
        rewrites(AMDGPU, "$vgpr0, $vgpr1", &sum("$vgpr0"), &[(verdict, &sum("$vgpr1"))]);
    }
}

#[test]
fn a_return_gives_its_results_in_the_same_registers() {
    before(X86, "bb.0:\nliveins: $ecx\n$eax = COPY $ecx\nRET 0, $eax")
        .expect(Proved, &[("RET 0,", "RET64")])
        .expect(Unknown, &[("RET 0,", "RETI64 8,")])
        .expect(Wrong, &[("0, $eax", "0, $ecx")]);
}

#[test]
fn inputs_that_break_the_promise_of_a_disjoint_sum_are_no_witness() {
    let code = |one, join| {
        format!(
            "{one}; %1:gr32 = OR32rr %0, $esi, implicit-def dead $eflags; %9:gr32 = {join} %1, $edi, implicit-def dead $eflags"
        )
    };
    let counted = "%2:gr32 = MOV32ri 0; %0:gr32 = INC32r %2, implicit-def dead $eflags";
    let old = code("%0:gr32 = MOV32ri 1", "ADD32rr_DB");
    rewrites(X86, "$edi, $esi", &old, &[(Unknown, &code(counted, "OR32rr"))]);
}

#[test]
fn a_mask_keeps_the_bits_of_its_own_source() {
    let masked =
        |source| format!("%0:intregs = A2_or $r0, $r1; %9:intregs = A2_andir {source}, 63");
    rewrites(
        "hexagon",
        "$r0, $r1",
        &masked("$r1"),
        &[(Wrong, &masked("%0")), (Wrong, &masked("$r0"))],
    );
}

#[test]
fn the_mask_of_threads_may_stand_for_true() {
    rewrites(
        AMDGPU,
        "$vgpr0",
        "%9:sreg_64 = S_MOV_B64 -1",
        &[(Unknown, "%9:sreg_64 = COPY $exec")],
    );
}

#[test]
fn a_matrix_operation_may_lose_its_tie() {
    let product = |form| {
        format!(
            "%0:areg_512 = IMPLICIT_DEF; %9:areg_512 = \
             V_MFMA_F32_16X16X1F32_{form} $vgpr0, $vgpr1, %0, 0, 0, 0, implicit $mode, implicit $exec"
        )
    };
    rewrites(
        "amdgcn-- gfx908",
        "$vgpr0, $vgpr1",
        &product("mac_e64"),
        &[(Proved, &product("e64"))],
    );
}

#[test]
fn a_condition_may_be_reversed_within_the_codes_that_occur() {
    let select = |sources, mask| {
        format!(
            "TCEB $f0s, $noreg, 1365, $noreg, implicit-def $cc; \
             %9:gr64bit = SELGR {sources}, 12, {mask}, implicit $cc"
        )
    };
    let reversed = select("$r3d, $r2d", 4);
    rewrites("s390x z15", "$f0s, $r2d, $r3d", &select("$r2d, $r3d", 8), &[(Unknown, &reversed)]);
}

#[test]
fn a_narrow_thumb_instruction_sets_the_flags_outside_an_it_block() {
    let sum = "$r1 = t2ADDri $r1, 1, 14, $noreg, $noreg";
    let code = format!(
        "tCMPi8 $r0, 0, 14, $noreg, implicit-def $cpsr; {sum}; %9:rgpr = t2MOVCCr $r1, $r0, 0, $cpsr"
    );
    let narrowed = code.replace(sum, "$r1, $noreg = tADDi8 $r1, 1, 14, $noreg");
    rewrites("thumbv7m", "$r0, $r1", &code, &[(Wrong, &narrowed)]);
}

#[test]
fn the_copies_of_an_undefined_sign_are_alike() {
    let widened =
        "%0:_(s32) = COPY $w0; %1:_(s8) = G_TRUNC %0; %2:_(s16) = G_ANYEXT %1; %9:_(s32) =";
    let to = |rest| format!("{widened} {rest}");
    rewrites(
        AARCH64,
        "$w0",
        &to("G_SEXT %2"),
        &[(Proved, &to("G_SEXT %1")), (Unknown, &to("G_ANYEXT %1"))],
    );
}

#[test]
fn keeping_the_vector_length_needs_the_same_ratio() {
    let defs = "implicit-def $vl, implicit-def $vtype";
    let after_e32 = |set| {
        format!("$x0 = PseudoVSETIVLI 2, 208, {defs}; {set}; %9:gpr = PseudoReadVL implicit $vl")
    };
    for (vtype, verdict) in [(207, Proved), (192, Wrong)] {
        let [stated, kept] = ["PseudoVSETIVLI 2", "PseudoVSETVLIX0X0 $x0"]
            .map(|set| after_e32(format!("$x0 = {set}, {vtype}, {defs}")));
        rewrites("riscv64 generic-rv64 +v", "$x10", &stated, &[(verdict, &kept)]);
    }
}

#[test]
fn a_splat_of_one_element_stays_in_one_register() {
    let splat = |vtype| {
        format!(
            "$x0 = PseudoVSETIVLI 8, {vtype}, implicit-def $vl, implicit-def $vtype; \
             $v8 = PseudoVMV_V_I_M1 undef $v8, 5, 1, 5, 0, implicit $vl, implicit $vtype; \
             %9:gpr = PseudoVMV_X_S $v8, 5, implicit $vtype"
        )
    };
    rewrites(
        "riscv64 generic-rv64 +v",
        "$x10",
        &splat(208),
        &[(Proved, &splat(215)), (Unknown, &splat(209)), (Wrong, &splat(200))],
    );
}

#[test]
fn selection_may_count_on_zeros_above_an_inserted_byte() {
    let generic = "%0:_(p0) = COPY $x0; %9:_(s32) = G_ZEXTLOAD %0 :: (load (s8))";
    let selected = "%0:fpr8 = LDRBui $x0, 0; %1:fpr32 = IMPLICIT_DEF; %9:fpr32 = INSERT_SUBREG %1, %0, %subreg.bsub";
    rewrites(AARCH64, "$x0", generic, &[(Unknown, selected)]);
}

#[test]
fn a_wide_condition_counts_as_the_target_tests_it() {
    for (target, reg, verdict) in [(AARCH64, "$x0", Proved), ("riscv64", "$x10", Wrong)] {
        let select = |condition| {
            format!(
                "%0:_(s64) = COPY {reg}; %1:_(s64) = G_CONSTANT i64 1; %2:_(s64) = G_AND %0, %1; \
                 %9:_(s64) = G_SELECT {condition}, %0, %1"
            )
        };
        rewrites(target, reg, &select("%2"), &[(verdict, &select("%0"))]);
    }
}
