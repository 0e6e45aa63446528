//! `SUBREG_TO_REG`, and writes that clear the rest of a register.

use lanescope_protocol::check::Verdict::{Hazard, Proved, Wrong};

use crate::{AARCH64, X86, before};

#[test]
fn a_claim_is_traced_to_the_def() {
    let claim = "%1:gr32 = NOT32r %0; %2:gr64 = SUBREG_TO_REG 0, %1, %subreg.sub_32bit";
    before(
        X86,
        "bb.0:
         liveins: $edi
         %0:gr32 = COPY $edi
         %1:gr32 = NOT32r %0
         %2:gr64 = SUBREG_TO_REG 0, %1, %subreg.sub_32bit
         $rax = COPY %2
         RET64 implicit $rax",
    )
    .expect(Proved, &[("%1:gr32 = NOT32r %0", "%3:gr32 = NOT32r %0; %1:gr32 = COPY %3")])
    .expect(Proved, &[("SUBREG_TO_REG 0, ", "SUBREG_TO_REG ")])
    .expect(Proved, &[(claim, "undef %2.sub_32bit:gr64 = NOT32r %0, implicit-def %2")])
    .expect(Hazard, &[(claim, "undef %2.sub_32bit:gr64 = NOT32r %0")])
    .expect(Hazard, &[(claim, "%1:gr32 = NOT32r %0; undef %2.sub_32bit:gr64 = COPY %1")]);
}

#[test]
fn a_copy_clears_nothing() {
    let function = before(
        X86,
        "bb.0:
         liveins: $edi
         %0:gr32 = MOV32rr $edi
         %1:gr64 = SUBREG_TO_REG 0, %0, %subreg.sub_32bit
         $rax = COPY %1
         RET64 implicit $rax",
    );
    let as_copy = [("MOV32rr", "COPY")];
    let message = function.expect(Wrong, &as_copy).compare(&as_copy).message;
    assert_eq!(
        message,
        "`RET64` (after, line 10) reads bits 32..63 of `$rax` as undefined; before the pass it read 0x0, the \
         result of `MOV32rr` (before, line 7). Inputs: `$edi` = 0x0, seed 54."
    );
}

#[test]
fn a_move_with_an_implicit_def_is_more_than_a_copy() {
    let narrow = "$w3 = ORRWrs $wzr, $w1, 0, implicit-def $x3";
    before(
        AARCH64,
        "bb.0:
         liveins: $x1
         $x3 = COPY $x1
         $w3 = ORRWrs $wzr, $w1, 0, implicit-def $x3
         RET_ReallyLR implicit $x3",
    )
    .expect(Proved, &[("$x3 = COPY $x1", "")])
    .expect(Hazard, &[(", implicit-def $x3", "")])
    .expect(Wrong, &[(narrow, "")]);
}

#[test]
fn an_inserted_byte_keeps_the_zeros_above_its_register() {
    let inserted = "%2:gr32 = MOV32ri 0; %0:gr32 = INSERT_SUBREG %2, $dil, %subreg.sub_8bit";
    before(
        X86,
        "bb.0:
         liveins: $dil
         %0:gr32 = MOVZX32rr8 $dil
         %1:gr64 = SUBREG_TO_REG 0, %0, %subreg.sub_32bit
         RET64 implicit %1",
    )
    .expect(Proved, &[("%0:gr32 = MOVZX32rr8 $dil", inserted)]);
}

#[test]
fn a_pass_may_state_what_only_the_hardware_did() {
    let implied = "undef %0.sub_32:gpr64sp = COPY $wzr";
    before(
        crate::AARCH64,
        &format!("bb.0:\n{implied}\n$x0 = ADDXri %0, 1, 0\nRET_ReallyLR implicit $x0"),
    )
    .expect(Proved, &[(implied, "%0:gpr64sp = COPY $xzr")]);
}

#[test]
fn a_kill_does_not_reach_the_bits_that_its_instruction_clears() {
    before(
        crate::AARCH64,
        "bb.0:
         liveins: $x0
         $w0 = LDRHHui $x0, 0
         $x0 = SUBREG_TO_REG 0, $w0, %subreg.sub_32
         RET_ReallyLR implicit $x0",
    )
    .expect(Proved, &[("LDRHHui $x0", "LDRHHui killed $x0")]);
}

#[test]
fn some_writes_of_32_bits_may_not_clear_the_rest() {
    let clear = "$eax = MOV32rr $eax, implicit-def $rax";
    let scan = format!(
        "bb.0:\nliveins: $rax, $esi\n$eax = BSR32rr $eax, $esi, implicit-def dead $eflags, implicit-def $rax\n{clear}\nRET 0, $rax"
    );
    before(X86, &scan).expect(Wrong, &[(clear, "")]);
    before(X86, "bb.0:\n$eax = MOV32ri -5, implicit-def $rax\nRET 0, $rax")
        .expect(Wrong, &[("MOV32ri", "MOV32ImmSExti8")]);
    before(X86, "bb.0:\n$eax = MOV32ri 0\nRET 0, $eax")
        .expect(Wrong, &[("MOV32ri 0", "MOV32ImmSExti8 256")]);
}
