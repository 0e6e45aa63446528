fn run(first: u64, second: u64, body: &str) -> u64 {
    super::returned("x86_64", [("$rdi", first), ("$rsi", second)], body)
}

#[test]
fn inc_keeps_the_carry() {
    let body = "CMP64rr $rdi, $rsi, implicit-def $eflags
        $rdi = INC64r $rdi, implicit-def $eflags
        $rax = SETB_C64r implicit-def $eflags, implicit $eflags
        RET 0, $rax";
    assert_eq!(run(3, 5, body), 0xffffffffffffffff);
}

#[test]
fn a_widened_byte_move_keeps_its_byte() {
    let body = "$ecx = MOV32rr undef $esi, implicit $sil
        $rdi = SHL64rCL $rdi, implicit-def dead $eflags, implicit $cl
        $rax = MOV64rr $rdi
        RET 0, $rax";
    assert_eq!(run(256, 0x1203, body), 0x800);
}

#[test]
fn pushes_and_pops_meet() {
    let body = "PUSH64r $rdi, implicit-def $rsp, implicit $rsp
        PUSH64i32 -2, implicit-def $rsp, implicit $rsp
        $rax = POP64r implicit-def $rsp, implicit $rsp
        $rax = IMUL64rm $rax, $rsp, 1, $noreg, 0, $noreg, implicit-def dead $eflags
        $rsi = POP64r implicit-def $rsp, implicit $rsp
        RET64 $rax";
    assert_eq!(run(7, 9, body), 0xfffffffffffffff2);
}

#[test]
fn a_loop_counts_down() {
    let body = "$eax = MOV32r0 implicit-def dead $eflags, implicit-def $rax
        bb.1:
        liveins: $rax, $rdi
        $rax = LEA64r $rdi, 2, $rax, 1, $noreg
        $rdi = DEC64r $rdi, implicit-def $eflags
        JCC_1 %bb.1, 15, implicit $eflags
        bb.2:
        liveins: $rax
        RET64 $rax";
    assert_eq!(run(10, 0, body), 0x2800);
}

#[test]
fn a_successful_exchange_keeps_the_top_of_rax() {
    let body = "$rax = MOV64rr $rdi
        MOV32mr $rsp, 1, $noreg, -8, $noreg, $edi
        CMPXCHG32rm $rsp, 1, $noreg, -8, $noreg, $esi, implicit-def $eax, implicit-def dead $eflags, implicit $eax, implicit $rax, implicit-def $rax
        $esi = MOV32rm $rsp, 1, $noreg, -8, $noreg, implicit-def $rsi
        $rax = ADD64rr $rax, $rsi, implicit-def dead $eflags
        RET64 $rax";
    assert_eq!(run(0x500000007, 9, body), 0x500000010);
}

#[test]
fn idioms_need_no_defined_input() {
    let body = "$xmm0 = V_SETALLONES
        $xmm1 = PCMPEQDrr undef $xmm1, undef $xmm1
        $xmm2 = PXORrr undef $xmm2, undef $xmm2
        $xmm0 = PADDWrr $xmm0, $xmm1
        $xmm0 = PUNPCKLWDrr $xmm0, $xmm2
        $rax = MOVPQIto64rr $xmm0
        RET64 $rax";
    assert_eq!(run(0, 0, body), 0xfffe0000fffe);
}
