//! PowerPC's count register, and the top halves that its 32-bit opcodes write.

use crate::result;

#[test]
fn a_loop_counts_down_to_zero() {
    let text = "
name: f
body: |
  bb.0:
    liveins: $x3
    MTCTR8 $x3, implicit-def $ctr8
    $x3 = LI8 1
  bb.1:
    successors: %bb.1, %bb.2
    $x3 = MULLI8 $x3, 3
    BDNZ8 %bb.1, implicit-def $ctr8, implicit $ctr8
  bb.2:
    BLR8 implicit $lr8, implicit $rm, implicit $x3
";
    assert_eq!(result("powerpc64le", text, &[4]), 81);
}

#[test]
fn a_kill_spares_the_top_half_that_its_instruction_writes() {
    let text = "
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $x3
    $r3 = EXTSB $r3, implicit killed $x3
    $r3 = OR $r3, $r3, implicit-def $x3
    BLR8 implicit $lr8, implicit $rm, implicit $x3
";
    assert_eq!(result("powerpc64le", text, &[0x1fe]), -2_i64 as u64);
}
