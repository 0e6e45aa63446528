//! Hexagon's packets, hardware loops and vector pairs.

use crate::result;

#[test]
fn compares_in_one_packet_are_anded() {
    let text = "
name: f
body: |
  bb.0:
    liveins: $r0, $r1
    BUNDLE implicit-def $p0, implicit $r0, implicit $r1 {
      $p0 = C2_cmpgti $r0, 5
      $p0 = C2_cmpgti $r1, 5
    }
    $r0 = C2_muxii $p0, 1, 0
    PS_jmpret $r31, implicit-def $pc, implicit $r0
";
    assert_eq!([[9, 9], [0, 9], [9, 0]].map(|it| result("hexagon", text, &it)), [1, 0, 0]);
}

#[test]
fn a_store_beside_allocframe_has_the_old_stack_pointer() {
    let text = "
name: f
body: |
  bb.0:
    liveins: $r0
    BUNDLE implicit-def $r29, implicit-def $r30, implicit $r29, implicit $r0 {
      $r29 = S2_allocframe $r29, 8, implicit-def $r30, implicit $framekey, implicit $framelimit, implicit $r30, implicit $r31
      S2_storeri_io internal $r29, -16, $r0
    }
    $r0 = L2_loadri_io $r29, 0
    $d15 = L2_deallocframe $r30, implicit-def $r29, implicit $framekey
    PS_jmpret $r31, implicit-def $pc, implicit $r0
";
    assert_eq!(result("hexagon", text, &[77]), 77);
}

#[test]
fn a_hardware_loop_runs_at_least_once() {
    let text = "
name: f
body: |
  bb.0:
    liveins: $r0
    J2_loop0r %bb.1, $r0, implicit-def $lc0, implicit-def $sa0, implicit-def $usr
    $r0 = A2_tfrsi 0
  bb.1:
    successors: %bb.1, %bb.2
    $r0 = A2_addi $r0, 10
    ENDLOOP0 %bb.1, implicit-def $pc, implicit-def $lc0, implicit $sa0, implicit $lc0
  bb.2:
    PS_jmpret $r31, implicit-def $pc, implicit $r0
";
    assert_eq!([0, 1, 3].map(|count| result("hexagon", text, &[count])), [10, 10, 30]);
}

#[test]
fn a_combine_puts_its_second_vector_low() {
    let text = "
name: f
body: |
  bb.0:
    liveins: $r0, $r1
    $v2 = V6_lvsplatw $r0
    $v3 = V6_lvsplatw $r1
    $w0 = V6_vcombine $v2, $v3
    $r0 = V6_extractw $v0, $r0
    PS_jmpret $r31, implicit-def $pc, implicit $r0
";
    assert_eq!(result("hexagon", text, &[4, 9]), 9);
}
