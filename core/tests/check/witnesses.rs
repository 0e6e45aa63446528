//! A `wrong` comes with a run, and a run that a pass may rule out is no witness.

use lanescope_core::{Document, Keep};
use lanescope_protocol::check::Verdict::{Proved, Unknown, Wrong};

use crate::{Before, X86, before};

const SUB: &str = "%2:gr32 = SUB32rr %0, %1, implicit-def dead $eflags";

fn difference() -> Before {
    let inputs = "liveins: $edi, $esi\n%0:gr32 = COPY $edi\n%1:gr32 = COPY $esi";
    before(X86, &format!("bb.0:\n{inputs}\n{SUB}\n$eax = COPY %2\nRET 0, $eax"))
}

#[test]
fn the_witness_replays_on_both_sides() {
    let (function, swap) = (difference(), [("%0, %1,", "%1, %0,")]);
    let witness = function.expect(Wrong, &swap).compare(&swap).witness.unwrap();
    let [ours, theirs] = [&function.text, &function.edited(&swap)].map(|text| {
        let document = Document::open(text, &function.settings(), Keep::LastStage).unwrap();
        let returned = document.last_stage().exec(0, &witness.options).unwrap().returned;
        u32::from_str_radix(&returned["$eax"][2..], 16).unwrap()
    });
    assert_ne!(ours, theirs);
    assert_eq!(ours, theirs.wrapping_neg());
}

#[test]
fn another_way_to_the_same_value_is_proved() {
    let negated = "%3:gr32 = NEG32r %1, implicit-def dead $eflags; \
                   %2:gr32 = ADD32rr %0, %3, implicit-def dead $eflags";
    difference().expect(Proved, &[(SUB, negated)]).expect(
        Wrong,
        &[(SUB, &negated.replace("NEG32r %1, implicit-def dead $eflags", "NOT32r %1"))],
    );
}

#[test]
fn what_has_no_meaning_is_named_as_an_open_place() {
    let edits = [("SUB32rr", "SUB32rr_FUTURE")];
    let open = difference().expect(Unknown, &edits).compare(&edits).open;
    assert!(open.iter().any(|it| it.line == Some(9) && it.message.contains("SUB32rr_FUTURE")));
}

#[test]
fn a_lane_that_is_lost_on_a_dead_path_is_still_found() {
    let body = "bb.0:
        successors: %bb.1, %bb.2
        liveins: $edi
        %0:gr32 = COPY $edi
        %1:gr32 = MOV32ri 1
        TEST32rr %1, %1, implicit-def $eflags
        JCC_1 %bb.2, 5, implicit $eflags
        bb.1:
        $eax = COPY %0
        RET 0, $eax
        bb.2:
        RET 0";
    let (function, edits) = (before(X86, body), [("$eax = COPY %0", "$eax = COPY undef %0")]);
    let witness = function.expect(Wrong, &edits).compare(&edits).witness.unwrap();
    assert_eq!(witness.options.force_branch, ["1"]);
}

#[test]
fn the_unwinder_writes_exception_registers_that_the_mask_preserves() {
    let body = "bb.0:
        successors: %bb.1, %bb.2
        $r7d = LGHI 1
        $r8d = LGHI 1
        CallBRASL &may_throw, csr_systemz_elf, implicit-def dead $r14d, implicit-def dead $cc, implicit $fpc
        J %bb.2
        bb.1 (landing-pad):
        liveins: $r7d, $r8d
        $r2d = COPY $r8d
        Return implicit $r2d
        bb.2:
        Return";
    before("s390x-linux-gnu", body).expect(Wrong, &[("COPY $r8d", "COPY $r7d")]);
}

#[test]
fn a_predicated_def_with_undef_keeps_its_own_lanes() {
    let mux = "undef %2.isub_lo:doubleregs = C2_mux %1, $r1, $r2";
    let inputs = "liveins: $r0, $r1, $r2\n%1:predregs = C2_cmpeqi $r0, 0";
    let result = "$r0 = COPY %2.isub_lo\nPS_jmpret $r31, implicit-def dead $pc, implicit $r0";
    let moves = "undef %2.isub_lo:doubleregs = A2_tfrt %1, $r1; \
                 undef %2.isub_lo:doubleregs = A2_tfrf %1, $r2, implicit %2.isub_lo";
    before("hexagon", &format!("bb.0:\n{inputs}\n{mux}\n{result}")).expect(Proved, &[(mux, moves)]);
}

#[test]
fn what_a_narrow_copy_brings_along_is_no_witness() {
    let function = before(
        "powerpc64le--",
        "bb.0:
         liveins: $r3
         %0:gprc = COPY $r3
         %1:g8rc = EXTSW_32_64 %0
         %2:g8rc = INSERT_SUBREG undef %3:g8rc, %0, %subreg.sub_32
         $x3 = COPY %2
         BLR8 implicit $lr8, implicit $rm, implicit $x3",
    );
    assert_ne!(function.compare(&[("g8rc, %0,", "g8rc, %1.sub_32,")]).verdict, Wrong);
    function.expect(Wrong, &[("COPY $r3", "LI 1")]);
}

#[test]
fn a_return_that_pops_may_be_spelled_either_way() {
    before("i386", "bb.0:\n liveins: $eax\n MOV32mi $eax, 1, $noreg, 0, $noreg, 1\n RET 4, $eax")
        .expect(lanescope_protocol::check::Verdict::Proved, &[("RET", "RETI32")]);
}

#[test]
fn a_call_of_outlined_code_is_no_witness() {
    let call = |name| format!("BL @{name}, implicit-def $lr, implicit $x0, implicit-def $x0");
    let function =
        before("aarch64", &format!("bb.0:\n $x0 = MOVZXi 1, 0\n {}\n BRK 1", call("report")));
    assert_ne!(
        function.compare(&[("$x0 = MOVZXi 1, 0", &call("OUTLINED_FUNCTION_0"))]).verdict,
        Wrong
    );
}

#[test]
fn a_spill_that_rounds_what_is_no_float_is_no_witness() {
    let spilled = "STFS %0, 0, %stack.0; %1:f4rc = LFS 0, %stack.0; $f1 = COPY %1";
    before(
        "powerpc64le--",
        "bb.0:
         liveins: $f2
         %0:f4rc = COPY $f2
         $f1 = COPY %0
         BLR8 implicit $lr8, implicit $rm, implicit $f1",
    )
    .expect(Unknown, &[("$f1 = COPY %0", spilled)]);
}

#[test]
fn a_call_may_list_its_arguments_as_explicit_operands() {
    let body = "bb.0:
        $r2d = LGHI 5
        CallBRASL &g, $r2d, csr_systemz_elf, implicit-def dead $r14d, implicit-def dead $cc
        Return";
    before("s390x--", body).expect(Wrong, &[("LGHI 5", "LGHI 6")]);
}

#[test]
fn a_dead_result_leaves_the_unwinders_value() {
    let body = "bb.0:
        successors: %bb.1, %bb.2
        CALL64pcrel32 &g, csr_64, implicit $rsp, implicit-def $eax
        JMP_1 %bb.1
        bb.1:
        RET64
        bb.2 (landing-pad):
        liveins: $rax, $rdx
        RET64 implicit $rax";
    before(X86, body).expect(Proved, &[("implicit-def $eax", "implicit-def dead $eax")]);
}

#[test]
fn a_value_that_a_later_pass_defines_is_no_witness() {
    before("i386--", "bb.0:\n$eax = COPY %0:gr32\nRET32 implicit $eax")
        .expect(Unknown, &[("$eax =", "%0:gr32 = MOV32ri 5; $eax =")]);
    let ipm = "%1:gr32bit = IPM implicit $cc";
    before(
        "s390x--",
        "bb.0:\nliveins: $cc\n%1:gr32bit = COPY $cc\n$r2l = COPY %1\nReturn implicit $r2l",
    )
    .expect(Unknown, &[("%1:gr32bit = COPY $cc", ipm)]);
}

#[test]
fn bits_that_come_of_undefined_ones_are_no_witness() {
    let body = "bb.0:
        %0:gr32 = IMPLICIT_DEF
        %1:gr32 = SHL32ri %0, 1, implicit-def dead $eflags
        $eax = COPY %1
        RET64 implicit $eax";
    before(X86, body).expect(Unknown, &[("SHL32ri %0, 1", "ADD32rr %0, %0")]);
}

#[test]
fn a_narrow_argument_comes_extended() {
    let shift = "$r0 = S2_asr_i_r $r0, 3";
    let body = format!(
        "bb.0:\nliveins: $r0\n{shift}\nPS_jmpret $r31, implicit-def dead $pc, implicit $r0"
    );
    for (parameter, verdict) in [("i16 signext %a", Unknown), ("i32 %a", Wrong)] {
        let mut function = before("hexagon", &body);
        function.text =
            format!("--- |\n  define i32 @f({parameter}) {{ ret i32 0 }}\n---\n{}", function.text);
        function
            .expect(verdict, &[(shift, "$r0 = S4_extract $r0, 13, 3")])
            .expect(Wrong, &[("$r0, 3", "$r0, 2")]);
    }
}

fn generic(code: &str) -> Before {
    let body = format!(
        "bb.0:; liveins: $x0, $w1; %0:_(p0) = COPY $x0; %1:_(s32) = COPY $w1; {code}; $w0 = COPY %9; RET_ReallyLR implicit $w0"
    );
    before(crate::AARCH64, &body.replace("; ", "\n"))
}

#[test]
fn an_assertion_holds_however_far_back_it_is() {
    let widen = "%3:_(s8) = G_TRUNC %2; %4:_(s32) = G_ZEXT %3";
    let sums = "%5:_(s32) = G_ADD %4, %4; %6:_(s32) = G_ADD %5, %5; %7:_(s32) = G_ADD %6, %6; %8:_(s32) = G_ADD %7, %7";
    let mask = "%10:_(s32) = G_CONSTANT i32 65535; %9:_(s32) = G_AND %8, %10";
    let function = generic(&format!("%2:_(s32) = G_ASSERT_ZEXT %1, 8; {widen}; {sums}; {mask}"));
    assert_ne!(
        function.compare(&[(widen, "%4:_(s32) = COPY %2"), (mask, "%9:_(s32) = COPY %8")]).verdict,
        Wrong
    );
    function.expect(Wrong, &[("G_ADD %7", "G_SUB %7")]);
}

#[test]
fn a_loaded_bit_was_stored_as_one() {
    let bit = "%2:_(s1) = G_LOAD %0 :: (load (s1)); %9:_(s32) = G_ZEXT %2";
    let byte = "%2:_(s8) = G_LOAD %0 :: (load (s8)); %3:_(s8) = G_ASSERT_ZEXT %2, 1; %9:_(s32) = G_ZEXT %3";
    assert_ne!(generic(bit).compare(&[(bit, byte)]).verdict, Wrong);
}

#[test]
fn a_range_may_decide_a_branch() {
    let test = "%4:_(s1) = G_ICMP intpred(ugt), %2, %3";
    for (range, verdict) in [(", !range !0", Unknown), ("", Wrong)] {
        let code = format!(
            "%2:_(s32) = G_LOAD %0 :: (load (s32){range}); %3:_(s32) = G_CONSTANT i32 16; {test}; G_BRCOND %4, %bb.2; \
             bb.1:; BL &g, csr_aarch64_aapcs, implicit-def $lr; bb.2:; %9:_(s32) = COPY %1"
        );
        generic(&code).expect(verdict, &[(test, "%4:_(s1) = G_CONSTANT i1 false")]);
    }
}

#[test]
fn an_undefined_operand_may_get_the_register_of_the_other() {
    let body = "bb.0:\nliveins: $r3\n$r3 = OR undef $r4, $r3\nBLR implicit $lr, implicit $rm, implicit $r3";
    before("powerpc--", body).expect(Proved, &[("$r4", "$r3")]);
}

#[test]
fn masks_of_another_size_ask_for_the_processor() {
    let body = "bb.0:; liveins: $vgpr0; %0:sreg_32_xm0_xexec = V_CMP_EQ_U32_e64 0, $vgpr0, implicit $exec; \
                $vgpr0 = V_CNDMASK_B32_e64 0, 1, 0, 2, %0, implicit $exec; SI_RETURN implicit $vgpr0";
    let swap = [("_EQ_", "_NE_")];
    before("amdgcn-- gfx1030", &body.replace("; ", "\n")).expect(Wrong, &swap);
    let function = before(crate::AMDGPU, &body.replace("; ", "\n"));
    assert!(function.expect(Unknown, &swap).compare(&swap).message.contains("`-mcpu`"));

    let dump = |body: &str| {
        format!(
            "# Machine code for function f: IsSSA, TracksLiveness\n{}\n# End machine code for function f.\n",
            body.replace("; ", "\n  ")
        )
    };
    let log = lanescope_core::Log::open(&(dump(body) + &dump(&body.replace("_EQ_", "_NE_"))))
        .unwrap()
        .unwrap();
    let step = log.check(0, 0, &Default::default(), Default::default());
    assert_eq!(step.unwrap().unwrap().verdict, Wrong);
}

#[test]
fn a_maximum_may_change_a_nan_but_not_a_zero() {
    let select = "%3:_(s1) = G_FCMP floatpred(olt), %1, %2; %9:_(s32) = G_SELECT %3, %2, %1";
    for (bound, verdict) in [("9.0", Unknown), ("0.0", Wrong)] {
        let function = generic(&format!("%2:_(s32) = G_FCONSTANT float {bound}; {select}"));
        function.expect(verdict, &[(select, "%9:_(s32) = G_FMAXIMUM %1, %2")]);
    }
}

#[test]
fn a_product_may_be_fused_without_a_flag() {
    let apart = "%2:_(s32) = G_FMUL %1, %1; %9:_(s32) = G_FADD %2, %1";
    generic(apart).expect(Unknown, &[(apart, "%9:_(s32) = G_FMA %1, %1, %1")]);
}

#[test]
fn a_widened_or_may_stay_disjoint() {
    let parts =
        "%2:_(s32) = G_CONSTANT i32 8; %3:_(s32) = G_SHL %1, %2; %4:_(s32) = G_CONSTANT i32 1";
    let narrow = "%9:_(s32) = disjoint G_OR %3, %4";
    let wide = "%5:_(s64) = G_ANYEXT %3; %6:_(s64) = G_ANYEXT %4; %7:_(s64) = disjoint G_OR %5, %6; %9:_(s32) = G_TRUNC %7";
    assert_ne!(generic(&format!("{parts}; {narrow}")).compare(&[(narrow, wide)]).verdict, Wrong);
}
