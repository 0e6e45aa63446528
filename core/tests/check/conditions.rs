//! What the hardware asks of an instruction beyond its meaning.

use lanescope_protocol::check::Verdict::{Proved, Unknown, Wrong};

use crate::breaches::assert_open;
use crate::{AARCH64, AMDGPU, X86, before};

const RISCV: &str = "riscv64 generic +d +v +zfh";
const HEXAGON: &str = "hexagon hexagonv68";
const SYSTEMZ: &str = "s390x z15";

#[test]
fn a_narrow_float_must_be_boxed() {
    let sum = "liveins: $x10, $f11_f; $f10_f = FMV_W_X $x10; bb.1:; liveins: $f10_f, $f11_f; \
               $f10_f = FADD_S $f10_f, $f11_f, 0; PseudoRET implicit $f10_f";
    assert_open(&[(RISCV, sum, "$f10_f = FMV_W_X", "$f10_d = FMV_D_X")], "unless it is boxed");
    let moved = "$f12_f = FMV_W_X $x10; $f10_d = FSGNJ_D $f12_d, $f12_d";
    before(RISCV, &format!("bb.0:; {sum}").replace("; ", "\n"))
        .expect(Proved, &[("$f10_f = FMV_W_X $x10", moved)]);
}

#[test]
fn a_move_of_whole_vectors_needs_some_vtype() {
    let set = "dead $x0 = PseudoVSETIVLI 1, 192, implicit-def $vl, implicit-def $vtype";
    let body =
        format!("liveins: $v9; {set}; $v8 = VMV1R_V $v9, implicit $vtype; PseudoRET implicit $v8");
    let copy = "$v9 = COPY $v10";
    let copying =
        body.replace("$v9; dead", "$v10; dead").replace("$v8 =", &format!("{copy}; $v8 ="));
    let [old, new] = [format!("{set}; {copy}"), format!("{copy}; {set}")];
    assert_open(&[(RISCV, &body, set, ""), (RISCV, &copying, &old, &new)], "`vsetvli`");
}

#[test]
fn nothing_crosses_the_switch_of_a_mode() {
    let (sum, set) = ("$v2 = VADDFP $v2, $v2", "MTVSCR $v3");
    let body = format!("liveins: $v2, $v3; {set}; {sum}; BLR8 implicit $lr8, implicit $v2");
    let [old, new] = [format!("{set}; {sum}"), format!("{sum}; {set}")];
    assert_open(&[("powerpc64le-- pwr9", &body, &old, &new)], "VSCR");

    let copy = "$q0 = MVE_VORR $q1, $q1, 0, $noreg, $noreg, undef $q0";
    let end = "$lr = MVE_LETP $lr, %bb.1; bb.2:; liveins: $q0, $q1";
    let body = format!(
        "liveins: $r1, $q0, $q1; $lr = MVE_DLSTP_32 $r1; bb.1:; liveins: $lr, $q0, $q1; {end}; \
         {copy}; tBX_RET 14, $noreg, implicit $q0"
    );
    let [old, new] = [format!("{end}; {copy}"), format!("{copy}; {end}")];
    assert_open(&[("thumbv8.1m.main generic +mve", &body, &old, &new)], "tail-predicated");
}

#[test]
fn a_sticky_flag_is_read_after_what_sets_it() {
    for (target, live_ins, sum, read) in [
        (AARCH64, "$q0", "$q0 = SQADDv4i32 $q0, $q0", "$x0 = MRS_FPSR implicit $fpsr"),
        ("armv7a--", "$r0", "$r0 = QADD $r0, $r0, 14, $noreg", "$r2 = MRS 14, $noreg"),
    ] {
        let [old, new] = [format!("{sum}; {read}"), format!("{read}; {sum}")];
        let body = format!("liveins: {live_ins}; {old}; INLINEASM &\"\", 1");
        assert_open(&[(target, &body, &old, &new)], "saturating");
    }
}

#[test]
fn the_pass_that_makes_one_block_of_predicates_makes_all() {
    let add = |reg| format!("{reg} = t2ADDri {reg}, 1, 0, $cpsr, $noreg, implicit {reg}");
    let (first, second) = (add("$r1"), add("$r2"));
    let body = format!(
        "bb.0:; liveins: $r1, $r2, $cpsr; {first}; {second}; tBX_RET 14, $noreg, implicit $r1, implicit $r2"
    );
    let block = |mask| format!("t2IT 0, {mask}, implicit-def $itstate; {first}");
    before("thumbv7a--", &body.replace("; ", "\n"))
        .expect(Proved, &[(&first, &block(4))])
        .expect(Unknown, &[(&first, &block(8))]);
}

#[test]
fn a_return_comes_last_in_its_block_of_predicates() {
    let (leave, set) = ("tBX_RET 0, $cpsr", "dead $r1 = tMOVr $r0, 1, $cpsr");
    let old = format!("t2IT 1, 12, implicit-def $itstate; {set}; {leave}");
    let new = format!("t2IT 0, 12, implicit-def $itstate; {leave}; {set}");
    let body = format!("liveins: $r0, $cpsr; {old}; tBX_RET 14, $noreg");
    assert_open(&[("thumbv7a--", &body, &old, &new)], "another predicate");
}

#[test]
fn a_reserving_load_stays_although_it_has_no_memory_operand() {
    for (target, live_in, load) in [
        ("powerpc64le--", "$x3", "dead $r5 = LWARX $zero8, $x3"),
        (RISCV, "$x10", "dead $x12 = LR_W $x10"),
        ("loongarch64--", "$r4", "dead $r5 = LL_W $r4, 0"),
        ("mips64--", "$a0_64", "dead $v0 = LL64 $a0_64, 0"),
    ] {
        let body = format!("liveins: {live_in}; {load}; INLINEASM &\"\", 1");
        assert_open(&[(target, &body, load, "")], "");
    }
}

#[test]
fn inline_asm_stays_under_its_mask() {
    let asm = "INLINEASM &\"ds_write_b32 $0, $0\", 25, 1245193, $vgpr0";
    let restore = "$exec = S_MOV_B64 $sgpr4_sgpr5";
    let [old, new] = [format!("{asm}; {restore}"), format!("{restore}; {asm}")];
    let body = format!(
        "liveins: $vgpr0, $vcc; $sgpr4_sgpr5 = S_AND_SAVEEXEC_B64 $vcc, implicit-def $exec, \
         implicit-def $scc, implicit $exec; {old}; SI_RETURN"
    );
    assert_open(&[(AMDGPU, &body, &old, &new)], "INLINEASM");
}

#[test]
fn an_atomic_access_is_not_made_of_bytes() {
    let (store, clear) = ("MVGHI $r2d, 0, 0", "XC $r2d, 0, 8, $r2d, 0, implicit-def dead $cc");
    let stores = format!("liveins: $r2d; {store} :: (store monotonic (s64)); Return");
    let loads =
        "liveins: $x0; $d0 = LDRDui $x0, 0 :: (load monotonic (s64)); RET_ReallyLR implicit $d0";
    assert_open(
        &[(SYSTEMZ, &stores, store, clear), (AARCH64, loads, "LDRDui $x0, 0", "LD1Onev8b $x0")],
        "several accesses",
    );
}

#[test]
fn an_atomic_access_stays_in_one_piece() {
    let pair =
        "liveins: $r2d, $r4q; STPQ $r4q, $r2d, 0, $noreg :: (store monotonic (s128)); Return";
    let local = "liveins: $vgpr0; $vgpr2_vgpr3 = DS_READ_B64_gfx9 $vgpr0, 0, 0, implicit $exec \
                 :: (load monotonic (s64), addrspace 3); SI_RETURN implicit $vgpr2_vgpr3";
    let rows = [
        (SYSTEMZ, pair, "STPQ", "ST128"),
        (AMDGPU, local, "READ_B64_gfx9 $vgpr0, 0,", "READ2_B32_gfx9 $vgpr0, 0, 1,"),
    ];
    assert_open(&rows, "several accesses");
}

#[test]
fn a_scalar_bank_takes_nothing_that_threads_may_disagree_on() {
    let sum = "liveins: $vgpr0; %1:vgpr(s32) = COPY $vgpr0; %2:vgpr(s32) = G_ADD %1, %1; \
               $vgpr0 = COPY %2; SI_RETURN implicit $vgpr0";
    assert_open(&[(AMDGPU, sum, "%2:vgpr", "%2:sgpr")], "each thread");
    let load = "liveins: $sgpr4_sgpr5; %1:sgpr(p1) = COPY $sgpr4_sgpr5; %2:vgpr(s32) = G_LOAD %1 \
                :: (load (s32), addrspace 1); $vgpr0 = COPY %2; SI_RETURN implicit $vgpr0";
    assert_open(&[(AMDGPU, load, "%2:vgpr", "%2:sgpr")], "scalar cache");
}

#[test]
fn an_operand_that_its_encoding_would_change_has_no_meaning() {
    let mask = "liveins: $sgpr4_sgpr5; $sgpr6 = S_MOV_B32 -1000; $sgpr7 = S_MOV_B32 -1; \
                $sgpr4_sgpr5 = S_AND_B64 $sgpr4_sgpr5, $sgpr6_sgpr7, implicit-def dead $scc; \
                SI_RETURN implicit $sgpr4_sgpr5";
    let choice = "liveins: $p0; $r1 = A2_tfrsi 1000; $r0 = C2_muxri $p0, 7, $r1; \
                  PS_jmpret $r31, implicit-def dead $pc, implicit $r0";
    let rows = [
        (AMDGPU, mask, "$sgpr6_sgpr7,", "-1000,"),
        (HEXAGON, choice, "C2_muxri $p0, 7, $r1", "C2_muxii $p0, 7, 1000"),
    ];
    assert_open(&rows, "It is not shown");
}

#[test]
fn a_packet_does_not_run_in_order() {
    let leave = "PS_jmpret $r31, implicit-def dead $pc, implicit $r0";
    let product = "$r1 = A2_addi $r1, 1; $d0 = M4_pmpyw $r0, $r1";
    let packet = "BUNDLE {; $r1 = A2_addi $r1, 1; $d0 = M4_pmpyw $r0, internal $r1; }";
    let body = format!("liveins: $r0, $r1; {product}; {leave}");
    assert_open(&[(HEXAGON, &body, product, packet)], "no exact meaning");

    let choice = "$r0 = A2_paddt $p0, $r1, $r1, implicit $r0; dead $p0 = C2_cmpeqi $r1, 2";
    let packet = format!("BUNDLE {{; {}; }}", choice.replace("paddt", "paddtnew"));
    let body = format!("liveins: $r0, $r1, $p0; {choice}; {leave}");
    assert_open(&[(HEXAGON, &body, choice, &packet)], "further down");
}

#[test]
fn two_reads_of_one_undefined_register_agree() {
    let zero = "liveins: $rdi; $mm0 = MMX_PXORrr undef $mm0, undef $mm0; \
                MMX_MOVQ64mr $rdi, 1, $noreg, 0, $noreg, $mm0; RET64";
    let mask = "$v0 = PseudoVMXOR_MM_B8 undef $v0, undef $v0, 8, 0; PseudoRET implicit $v0";
    let rows = [(X86, zero, ", undef $mm0", ", undef $mm1"), (RISCV, mask, "$v0, 8", "$v1, 8")];
    assert_open(&rows, "It is not shown");
}

#[test]
fn a_call_goes_on_overwriting_what_it_lists() {
    let call = "liveins: $x8; BL &g, implicit-def dead $lr, implicit-def dead $x8; RET_ReallyLR";
    assert_open(&[(AARCH64, call, ", implicit-def dead $x8", "")], "to keep a register");
}

#[test]
fn a_scalar_result_overwrites_its_vector_register() {
    let rows = [
        (SYSTEMZ, "$v1", "$v3", "$f3d = COPY $f2d", "$f2d"),
        (SYSTEMZ, "$v1", "$v3", "$f3d = SQDR $f2d", "$f2d"),
        ("powerpc64le-- pwr9", "$vsl1", "$vsl3", "$f3 = XSREDP $f2, implicit $rm", "$f2"),
    ];
    for (target, vector, other, scalar, input) in rows {
        let half = |reg| match target {
            SYSTEMZ => format!("$r2d = VLGVG {reg}, $noreg, 1; Return implicit $r2d"),
            _ => format!("$v2 = XXPERMDI {reg}, {reg}, 3; BLR8 implicit $lr8, implicit $v2"),
        };
        let body = format!(
            "bb.0:; liveins: {vector}, {input}; {other} = COPY {vector}; {scalar}; {}",
            half(vector)
        );
        before(target, &body.replace("; ", "\n"))
            .expect(Wrong, &[(&half(vector), &half(other))])
            .expect(Proved, &[(&half(vector), &half(other)), (scalar, "")]);
    }
}

#[test]
fn the_frame_aligns_only_what_it_is_asked_to() {
    let loads = |offset: i32| {
        let second = offset + 4;
        format!("$r0 = LDRi12 $sp, {offset}, 14, $noreg; $r1 = LDRi12 $sp, {second}, 14, $noreg")
    };
    for (offset, verdict) in [(4, Proved), (2, Wrong)] {
        let body =
            format!("bb.0:; {}; BX_RET 14, $noreg, implicit $r0, implicit $r1", loads(offset));
        let pair = format!("$r0, $r1 = LDRD $sp, $noreg, {offset}, 14, $noreg");
        before("armv7a", &body.replace("; ", "\n")).expect(verdict, &[(&loads(offset), &pair)]);
    }
}

#[test]
fn a_call_through_a_thunk_is_not_wrong() {
    let call = "BLR $x0, csr_aarch64_aapcs, implicit-def dead $lr";
    let thunk = "BL <mcsymbol __llvm_slsblr_thunk_x0>, csr_aarch64_aapcs, implicit-def dead $lr";
    before(AARCH64, &format!("bb.0:\nliveins: $x0\n{call}\nRET_ReallyLR"))
        .expect(Unknown, &[(call, thunk)]);
}

#[test]
fn a_flag_or_a_modifier_counts_only_where_the_encoding_has_it() {
    let page = "$x0 = ADRP target-flags(aarch64-page) @g; RET_ReallyLR implicit $x0";
    let saturated = "0, implicit $exec; $vgpr0 = V_CNDMASK_B32_e64 0, $vgpr0, 0, -1, $vcc";
    let sum = format!(
        "liveins: $vgpr0, $vgpr1; $vgpr0, $vcc = V_ADD_CO_U32_e64 $vgpr0, $vgpr1, {saturated}, implicit $exec; SI_RETURN implicit $vgpr0"
    );
    let half = "liveins: $vgpr0; $vgpr0 = V_FMA_F16_gfx9_e64 4, -17408, 0, $vgpr0, 0, $vgpr0, 0, 0, 0, implicit $mode, implicit $exec; SI_RETURN implicit $vgpr0";
    let rows = [
        (AARCH64, page, "ADRP", "ADR"),
        ("amdgcn-- gfx700", &sum, saturated, "1"),
        (AMDGPU, half, "-17408", "-1"),
    ];
    assert_open(&rows, "no exact meaning");
}

#[test]
fn a_loop_for_an_atomic_minimum_compares_whole_registers() {
    let extend = "$x11 = ADDIW $x11, 0";
    let body = format!(
        "liveins: $x10, $x11; {extend}; early-clobber $x12, dead early-clobber $x13 = PseudoAtomicLoadMin32 $x10, $x11, 2 :: (load store monotonic (s32)); PseudoRET"
    );
    assert_open(&[(RISCV, &body, extend, "")], "PseudoAtomicLoadMin32");
}

#[test]
fn a_descriptor_and_a_mode_have_their_say() {
    let load = "bb.0:; liveins: $vgpr0, $sgpr4; $sgpr5 = S_MOV_B32 0; $sgpr6 = S_MOV_B32 -1; $sgpr7 = S_MOV_B32 822173696; \
        $vgpr0 = BUFFER_LOAD_DWORD_OFFEN $vgpr0, $sgpr4_sgpr5_sgpr6_sgpr7, 0, 0, 0, 0, implicit $exec :: (load (s32), addrspace 1); SI_RETURN implicit $vgpr0";
    before("amdgcn-- gfx1030", &load.replace("; ", "\n"))
        .expect(Wrong, &[("822173696", "16867328")]);

    let set = "S_SETREG_IMM32_B32 1, 1473, implicit-def $mode, implicit $mode";
    let convert = "$vgpr0 = V_CVT_F16_U16_e32 $vgpr0, implicit $mode, implicit $exec";
    before(AMDGPU, &format!("bb.0:\nliveins: $vgpr0\n{set}\n{convert}\nSI_RETURN implicit $vgpr0"))
        .expect(Wrong, &[(set, ""), (convert, &format!("{convert}; {set}"))]);
}

#[test]
fn an_operand_that_the_encoding_lacks_has_no_meaning() {
    const MVE: &str = "thumbv8.1m.main-- generic +mve";
    let compare = "liveins: $q0, $q1; $vpr = MVE_VCMPi32 $q0, $q1, 0, 0, $noreg, $noreg; $r0 = VMRS_P0 $vpr, 14, $noreg; tBX_RET 14, $noreg, implicit $r0";
    let sum = "$r0 = t2ADDri $r0, 12, 14, $noreg, $noreg";
    let step = format!("liveins: $r0; {sum}; tBX_RET 14, $noreg, implicit $r0");
    let restore = "liveins: $r30; RESTORE_DEALLOC_RET_JMP_V4 &__restore_r16_through_r17_and_deallocframe, implicit-def $pc, implicit-def $d8";
    let jump = "liveins: $r1; J4_cmpeqi_t_jumpnv_t $r1, 5, %bb.2, implicit-def $pc; bb.1:; PS_crash; bb.2:; PS_jmpret $r31, implicit-def $pc";
    let rows = [
        (MVE, compare, "VCMPi", "VCMPu"),
        (MVE, &step, sum, "$q0, $r0 = MVE_VIDUPu32 $r0, 3, 0, $noreg, $noreg, undef $q0"),
        (HEXAGON, restore, "__restore_r16_through_r17_and_deallocframe", "__save_r16_through_r17"),
        (HEXAGON, jump, "cmpeqi", "cmpeqn1"),
    ];
    assert_open(&rows, "");
}

#[test]
fn a_pseudo_reads_what_its_expansion_does() {
    let start = "liveins: $r1, $r2, $r3; $lr = t2DoLoopStartTP $r2, $r1; $r0 = COPY $lr; tBX_RET 14, $noreg, implicit $r0";
    assert_open(&[("thumbv8.1m.main-- generic +mve", start, "TP $r2, $r1", "TP $r2, $r3")], "");
    let address = "liveins: $r0; %0:intregs = COPY $r0; %1:intregs = PS_aligna 64, implicit $r30; \
                   $r0 = PS_fia %1, %stack.0, 0; PS_jmpret $r31, implicit-def $pc, implicit $r0";
    assert_open(&[(HEXAGON, address, "fia %1", "fia %0")], "aligned base");
}

#[test]
fn only_some_opcodes_pass_a_vector_within_a_packet() {
    let packet = |members: &str| {
        format!(
            "liveins: $r0, $v0, $v1; BUNDLE implicit-def $v0, implicit-def $v1, implicit $v1, implicit $r0 {{; {members}; }}; PS_jmpret $r31, implicit-def $pc, implicit $v1"
        )
    };
    let store = packet("$v0 = V6_vaddw $v1, $v1; V6_vS32b_new_ai $r0, 0, internal $v0");
    let load = packet("$v0 = V6_vL32b_cur_ai $r0, 0; $v1 = V6_vaddw internal $v0, internal $v0");
    const HVX: &str = "hexagon hexagonv66 +hvxv66 +hvx-length64b";
    assert_open(&[(HVX, &store, "_new", ""), (HVX, &load, "_cur", "")], "`internal`");
}

#[test]
fn an_immediate_must_fit_its_field() {
    const LOONGARCH: &str = "loongarch64";
    let on_aarch64 = |code| format!("liveins: $x0, $x1; {code}; RET_ReallyLR implicit $x0");
    let on_hexagon =
        |code| format!("liveins: $d0; {code}; PS_jmpret $r31, implicit-def $pc, implicit $d0");
    let on_loongarch = |code| format!("liveins: $r4; {code}; PseudoRET implicit $r4");
    let test = on_aarch64("TBZW $w0, 3, %bb.2; bb.1:; BRK 1; bb.2:; liveins: $x0");
    let rotate = "$x1 = EXTRXrri $x1, $x1, 1; $x0 = ADDXrs $x0, $x1, 0";
    let add_twice = "$r4 = ADDI_D $r4, 1024; $r4 = ADDI_D $r4, 1024";
    let rows = [
        (AARCH64, test, "TBZW $w0", "TBZX $x0"),
        (AARCH64, on_aarch64("$x0 = ADDXrx $x0, $w1, 48"), "rx $x0, $w1", "rx64 $x0, $x1"),
        (AARCH64, on_aarch64(rotate), rotate, "$x0 = ADDXrs $x0, $x1, 193"),
        (AARCH64, on_aarch64("$q0 = MOVIv4s_msl 1, 264; $x0 = FMOVDXr $d0"), "v4s_msl", "v4i32"),
        (AARCH64, on_aarch64("$x0 = ADDXri %stack.0, 4096, 0"), "4096, 0", "1, 12"),
        (HEXAGON, on_hexagon("$d0 = CONST64 256"), "CONST64", "A2_tfrpi"),
        (HEXAGON, on_hexagon("$p0 = C2_bitsclri $r0, 0; $r0 = C2_tfrpr $p0"), "$r0, 0", "$r0, 64"),
        (HEXAGON, on_hexagon("$r0 = M4_mpyri_addi 1, $r0, 0"), "$r0, 0", "$r0, 64"),
        (SYSTEMZ, "liveins: $r2d; $r2d = LXAB $r2d, 0, $r2l; Return implicit $r2d".into(), ", 0,", ", 1048576,"),
        (AMDGPU, "liveins: $vgpr0; $vgpr0 = V_ADD_U32_e64 $vgpr0, 7, 1, implicit $exec; SI_RETURN implicit $vgpr0".into(), "7, 1", "7, 2"),
        (LOONGARCH, on_loongarch(add_twice), add_twice, "$r4 = ADDI_D $r4, 2048"),
        (LOONGARCH, on_loongarch("$r4 = NOR $r4, $r0"), "NOR $r4, $r0", "XORI $r4, -1"),
        (
            "mips64el",
            "liveins: $a0_64; $v0_64 = DSLL $a0_64, 0; RetRA implicit $v0_64".into(),
            ", 0",
            ", 64",
        ),
    ];
    assert_open(&rows.each_ref().map(|it| (it.0, &*it.1, it.2, it.3)), "no exact meaning");
}

#[test]
fn an_offset_from_a_stack_object_counts_whole() {
    let rows = [
        (
            "powerpc64le--",
            "liveins: $x3; STW $r3, 4, %stack.0; $r3 = LWZ 4, %stack.0; BLR8 implicit $lr8, implicit $r3",
        ),
        ("mipsel", "liveins: $v0; SW $v0, %stack.0, 4; $v0 = LW %stack.0, 4; RetRA implicit $v0"),
    ];
    for (target, body) in rows {
        let function = before(target, &format!("bb.0:; {body}").replace("; ", "\n"));
        assert_ne!(function.expect(Proved, &[]).compare(&[(" 4", " 65540")]).verdict, Proved);
    }
}

#[test]
fn a_word_is_extended_before_it_is_compared() {
    let body = "liveins: $a0_64; %0:gpr64 = COPY $a0_64; %1:gpr32 = COPY %0.sub_32; %2:gpr32 = SLL %1, 0; \
                $v0 = SLTiu %2, 1; RetRA implicit $v0";
    assert_open(&[("mips64el", body, "SLTiu %2", "SLTiu %1")], "sign-extended");
}
