fn run(first: u64, second: u64, body: &str) -> u64 {
    super::returned("s390x", [("$r2d", first), ("$r3d", second)], body)
}

#[test]
fn a_mask_accepts_its_codes() {
    let body = "CGR $r2d, $r3d, implicit-def $cc
        $r3d = LOCGHI $r3d, 5, 14, 4, implicit $cc
        CLGRJ $r2d, $r3d, 12, %bb.2, implicit-def dead $cc
        bb.1:
        liveins: $r3d
        $r2d = AGHIK $r3d, 100, implicit-def dead $cc
        bb.2:
        liveins: $r2d
        Return implicit $r2d";
    assert_eq!(run(0xffffffffffffffff, 1, body), 105);
}

#[test]
fn the_code_survives_a_sum_after_ipm() {
    let body = "CGR $r2d, $r3d, implicit-def $cc
        $r2l = IPM implicit $cc
        $r2l = AFI $r2l, 1879048192, implicit-def dead $cc
        $r2l = SRL $r2l, $noreg, 31
        $r2d = LLGFR $r2l
        Return implicit $r2d";
    assert_eq!(run(4, 9, body), 1);
}

#[test]
fn an_overlapping_move_repeats_a_byte() {
    let body = "STG $r3d, $r15d, 16, $noreg
        STC $r2l, $r15d, 16, $noreg
        MVC $r15d, 17, 5, $r15d, 16
        XC $r15d, 18, 1, $r15d, 18, implicit-def dead $cc
        $r2d = LG $r15d, 16, $noreg
        Return implicit $r2d";
    assert_eq!(run(171, 0, body), 0xabab00ababab0000);
}

#[test]
fn a_range_of_registers_is_saved_and_restored() {
    let body = "liveins: $r6d, $r7d, $r14d, $r15d
        STMG $r6d, $r15d, $r15d, 48, implicit $r7d
        $r15d = AGHI $r15d, -160, implicit-def dead $cc
        $r7d = LGR $r3d
        $r2d = MSGR $r2d, $r7d
        $r6d, $r15d = LMG $r15d, 208, implicit-def $r7d
        Return implicit $r2d";
    assert_eq!(run(6, 7, body), 42);
}

#[test]
fn the_remainder_is_in_the_even_register() {
    let body = "$r4d = LGR $r2d
        $r2q = DSGR $r2q, $r4d
        $r2d = SLLG $r2d, $noreg, 8
        $r2d = RISBG $r2d, $r3d, 56, 63, 0, implicit-def dead $cc
        Return implicit $r2d";
    assert_eq!(run(7, 0xffffffffffffffe9, body), 0xfffffffffffffefd);
}

#[test]
fn a_loop_counts_down() {
    let body = "$r4d = LGR $r3d
        bb.1:
        liveins: $r2d, $r4d
        $r2d = MSGR $r2d, $r4d
        $r4d = BRCTG $r4d, %bb.1, implicit-def dead $cc
        bb.2:
        liveins: $r2d
        Return implicit $r2d";
    assert_eq!(run(1, 5, body), 120);
}
