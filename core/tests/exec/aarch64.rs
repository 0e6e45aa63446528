//! AArch64's branches, frames, flags and byte order. The results are QEMU's.

use crate::result;

#[test]
fn a_loop_keeps_its_sum_in_a_saved_register() {
    let text = "
name: f
body: |
  bb.0:
    liveins: $x0, $x19, $x20, $lr
    early-clobber $sp = frame-setup STPXpre $x20, $x19, $sp, -2
    $w19 = MOVZWi 0, 0
  bb.1:
    liveins: $x0, $x19, $lr
    $w19 = MADDWrrr $w0, $w0, $w19
    $w0 = SUBSWri $w0, 1, 0, implicit-def $nzcv
    Bcc 12, %bb.1, implicit $nzcv
  bb.2:
    liveins: $x19, $lr
    $w0 = ORRWrs $wzr, $w19, 0
    early-clobber $sp, $x20, $x19 = frame-destroy LDPXpost $sp, 2
    RET undef $lr, implicit $w0
";
    assert_eq!(result("aarch64", text, &[10]), 385);
}

#[test]
fn a_jump_table_leads_to_the_indexed_block() {
    let text = "
name: f
jumpTable:
  kind: label-difference32
  entries:
    - id: 0
      blocks: [ '%bb.1', '%bb.2', '%bb.1' ]
body: |
  bb.0:
    successors: %bb.1, %bb.2
    liveins: $x0
    $x8 = MOVaddrJT target-flags(aarch64-page) %jump-table.0, target-flags(aarch64-pageoff, aarch64-nc) %jump-table.0
    early-clobber $x9, early-clobber $x10 = JumpTableDest32 $x8, $x0, %jump-table.0
    BR $x9
  bb.1:
    $w0 = MOVi32imm 11
    RET_ReallyLR implicit $w0
  bb.2:
    $w0 = MOVi32imm 22
    RET_ReallyLR implicit $w0
";
    assert_eq!(result("aarch64", text, &[1]), 22);
    assert_eq!(result("aarch64", text, &[2]), 11);
}

#[test]
fn the_first_word_of_a_doubleword_depends_on_the_byte_order() {
    let text = "
name: f
body: |
  bb.0:
    liveins: $x0
    $x0 = MOVKXi $x0, 7, 32
    early-clobber $sp = STRXpre $x0, $sp, -16
    early-clobber $sp, $w0 = LDRWpost $sp, 16
    RET_ReallyLR implicit $w0
";
    assert_eq!(result("aarch64", text, &[3]), 3);
    assert_eq!(result("aarch64_be", text, &[3]), 7);
}

#[test]
fn mrs_sees_the_flags_of_a_compare() {
    let text = "
name: f
body: |
  bb.0:
    liveins: $x0, $x1
    $wzr = SUBSWrr $w0, $w1, implicit-def $nzcv
    $x0 = MRS 55824, implicit-def $nzcv, implicit $nzcv
    RET_ReallyLR implicit $w0
";
    assert_eq!(result("aarch64", text, &[5, 5]), 0x6000_0000);
    assert_eq!(result("aarch64", text, &[0x8000_0000, 1]), 0x3000_0000);
}

#[test]
fn a_polynomial_product_has_no_sign() {
    let text = "
name: f
body: |
  bb.0:
    liveins: $x0, $x1
    $d0 = FMOVXDr $x0
    $d1 = FMOVXDr $x1
    $q0 = PMULLv8i8 $d0, $d1
    $w0 = UMOVvi16 $q0, 0
    RET_ReallyLR implicit $w0
";
    assert_eq!(result("aarch64", text, &[0x81, 3]), 0x183);
}

#[test]
fn a_strict_operator_equals_a_plain_one_in_the_default_environment() {
    use lanescope_core::{Document, Keep};
    use lanescope_protocol::exec::ExecOptions;

    let returned = |opcode: &str| {
        let text = format!(
            "# RUN: llc -mtriple=aarch64 -mattr=+sve
---
name: f
body: |
  bb.0:
    liveins: $z0
    $p0 = PTRUE_D 31, implicit $vg
    $z0 = {opcode} $p0, $z0, 0
    RET_ReallyLR implicit $z0
"
        );
        let document = Document::open(&text, &Default::default(), Keep::LastStage).unwrap();
        let options = ExecOptions { opaque: true, ..ExecOptions::default() };
        document.last_stage().exec(0, &options).unwrap().returned
    };
    assert_eq!(returned("FMAX_ZPZI_D_UNDEF"), returned("FMAX_ZPmI_D"));
}
