//! GlobalISel's generic opcodes: what their types, memory operands and the byte order decide.

use crate::result;

/// `body` makes `%result` from `%0`.
fn run(triple: &str, body: &str, argument: u64) -> u64 {
    let text = format!(
        "
name: f
stack:
  - {{ id: 0, size: 8, alignment: 8 }}
body: |
  bb.0:
    liveins: $x0
    %0:_(s64) = COPY $x0{body}
    $x0 = COPY %result
    RET_ReallyLR implicit $x0
"
    );
    result(triple, &text, &[argument])
}

#[test]
fn a_carry_stays_in_its_element() {
    let body = "
    %1:_(<4 x s16>) = G_BITCAST %0
    %2:_(<4 x s16>) = G_ADD %1, %1
    %result:_(s64) = G_BITCAST %2";
    assert_eq!(run("aarch64", body, 0x0001_8000_ffff_8001), 0x0002_0000_fffe_0002);
}

#[test]
fn an_extending_load_has_the_width_of_its_memory_operand() {
    let body = "
    %1:_(p0) = G_FRAME_INDEX %stack.0
    G_STORE %0, %1 :: (store (s64))
    %result:_(s64) = G_SEXTLOAD %1 :: (load (s16))";
    assert_eq!(run("aarch64", body, 0x1234_0000_0000_8765), 0xffff_ffff_ffff_8765);
    assert_eq!(run("aarch64_be", body, 0x1234_0000_0000_8765), 0x1234);
}

#[test]
fn a_bitcast_goes_through_memory_order() {
    let body = "
    %1:_(<2 x s32>) = G_BITCAST %0
    %2:_(s32), %3:_(s32) = G_UNMERGE_VALUES %1
    %result:_(s64) = G_ZEXT %2";
    assert_eq!(run("aarch64", body, 0x1_0000_0002), 2);
    assert_eq!(run("aarch64_be", body, 0x1_0000_0002), 1);
}
