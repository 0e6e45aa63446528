//! ARM's predicates, register lists and constant islands. The results are QEMU's.

use crate::result;

#[test]
fn a_register_list_goes_by_number() {
    let text = "
name: f
body: |
  bb.0:
    liveins: $r0, $r1
    $sp = STMDB_UPD $sp, 14, $noreg, $r0, $r1
    $sp = LDMIA_UPD $sp, 14, $noreg, def $r3, def $r2
    $r0 = SUBrr $r2, $r3, 14, $noreg, $noreg
    BX_RET 14, $noreg, implicit $r0
";
    assert_eq!(result("armv7", text, &[9, 2]), 7);
}

#[test]
fn a_failed_predicate_gives_the_tied_value() {
    let text = "
name: f
body: |
  bb.0:
    liveins: $r0, $r1
    %0:gpr = COPY $r0
    %1:gpr = COPY $r1
    CMPri %0, 5, 14, $noreg, implicit-def $cpsr
    %2:gpr = ADDri %0, 100, 8, $cpsr, $noreg, implicit %1(tied-def 0)
    $r0 = COPY %2
    BX_RET 14, $noreg, implicit $r0
";
    assert_eq!(result("armv7", text, &[6, 1]), 106);
    assert_eq!(result("armv7", text, &[5, 1]), 1);
}

#[test]
fn a_logical_shift_sets_the_carry_that_an_it_block_tests() {
    let text = "
name: f
body: |
  bb.0:
    liveins: $r0, $r1, $r4, $lr
    frame-setup tPUSH 14, $noreg, $r4, $lr, implicit-def $sp, implicit $sp
    $r4, $cpsr = tLSRri $r0, 1, 14, $noreg
    BUNDLE implicit-def dead $itstate, implicit-def $r4, implicit $r4, implicit $r1, implicit $cpsr {
      t2IT 2, 8, implicit-def $itstate
      $r4 = t2ADDrr $r4, $r1, 2, $cpsr, $noreg, implicit $r4, implicit internal killed $itstate
    }
    $r0 = tMOVr $r4, 14, $noreg
    frame-destroy tPOP_RET 14, $noreg, def $r4, def $pc, implicit $r0
";
    assert_eq!(result("thumbv7", text, &[7, 100]), 103);
    assert_eq!(result("thumbv7", text, &[6, 100]), 3);
}

#[test]
fn a_return_in_an_it_block_hands_back_only_its_result() {
    let text = "
name: f
body: |
  bb.0:
    successors: %bb.1
    liveins: $r0
    tCMPi8 $r0, 0, 14, $noreg, implicit-def $cpsr
    BUNDLE implicit-def dead $itstate, implicit $r0, implicit $cpsr {
      t2IT 1, 8, implicit-def $itstate
      tBX_RET 1, $cpsr, implicit $r0, implicit internal killed $itstate
    }
  bb.1:
    $r0 = t2MOVi 9, 14, $noreg, $noreg
    tBX_RET 14, $noreg, implicit $r0
";
    assert_eq!(result("thumbv7", text, &[4]), 4);
    assert_eq!(result("thumbv7", text, &[0]), 9);
}

#[test]
fn a_constant_is_found_by_its_label_in_an_island() {
    let text = "
name: f
constants:
  - id: 0
    value: i32 111
    alignment: 4
  - id: 1
    value: i32 222
    alignment: 4
body: |
  bb.0:
    $r0 = LDRi12 %const.0, 0, 14, $noreg
    BX_RET 14, $noreg, implicit $r0
  bb.1 (align 4):
    CONSTPOOL_ENTRY 0, %const.1, 4
";
    assert_eq!(result("armv7", text, &[]), 222);
}
