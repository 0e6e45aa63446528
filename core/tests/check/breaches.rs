//! What a pass may not do, although no value shows it.

use lanescope_protocol::check::Verdict::{Proved, Unknown, Wrong};

use crate::{AARCH64, AMDGPU, X86, before};

/// Each row is a target, a body, and an edit of it that is neither proved nor wrong.
#[track_caller]
pub fn assert_open(rows: &[(&'static str, &str, &str, &str)], words: &str) {
    for &(target, body, old, new) in rows {
        let function = before(target, &format!("bb.0:\n{}", body.replace("; ", "\n")));
        let message = function.expect(Proved, &[]).compare(&[(old, new)]).message;
        function.expect(Unknown, &[(old, new)]);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn an_atomic_access_may_not_get_weaker() {
    let locked = "liveins: $rdi, $esi; LOCK_ADD32mr $rdi, 1, $noreg, 0, $noreg, $esi, \
                  implicit-def $eflags :: (load store seq_cst (s32)); RET 0";
    let swap =
        "liveins: $x0, $w1; $w0 = SWPALW $w1, $x0 :: (load store seq_cst (s32)); RET_ReallyLR";
    let sum =
        "liveins: $x10; $x10 = AMOADD_W_AQRL $x10, $x10 :: (load store seq_cst (s32)); PseudoRET";
    let cached = "liveins: $vgpr0_vgpr1; $vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 1, \
                  implicit $exec :: (load monotonic (s32), addrspace 1); S_ENDPGM 0";
    let rows = [
        (X86, locked, "LOCK_", ""),
        (AARCH64, swap, "SWPAL", "SWPA"),
        (AARCH64, swap, "SWPAL", "SWPL"),
        ("riscv64", sum, "_AQRL", "_RL"),
        (AMDGPU, cached, "0, 1,", "0, 0,"),
    ];
    assert_open(&rows, "is less atomic");
    let acquire = "liveins: $x0; $w0 = LDARW $x0; RET_ReallyLR implicit $w0";
    assert_open(&[(AARCH64, acquire, "LDARW $x0", "LDRWui $x0, 0")], "is gone");
}

#[test]
fn a_trap_that_the_program_asks_for_stays() {
    let rows = [
        ("s390x", "liveins: $r2l; CIT $r2l, 0, 8; Return", "CIT $r2l, 0, 8", ""),
        ("mipsel", "liveins: $a0; TEQ $a0, $zero, 7; RetRA", "TEQ $a0, $zero, 7", ""),
    ];
    assert_open(&rows, "is gone");
}

#[test]
fn an_it_block_gives_its_members_their_predicates() {
    let body = "liveins: $r0, $r1, $cpsr; t2IT 0, 12, implicit-def $itstate; \
                $r0 = t2MOVi 1, 0, $cpsr, $noreg, implicit $r0; \
                $r1 = t2MOVi 1, 1, $cpsr, $noreg, implicit $r1; \
                tBX_RET 14, $noreg, implicit $r0, implicit $r1";
    let edit = |new| ("thumbv7m", body, "t2IT 0, 12", new);
    assert_open(&[edit("t2IT 1, 12"), edit("t2IT 0, 4"), edit("t2IT 0, 10")], "another predicate");
    assert_open(&[edit("t2IT 0, 8")], "is in no block");
}

#[test]
fn a_call_keeps_no_more_than_it_did() {
    let body =
        "liveins: $rbx; CALL64pcrel32 &g, csr_64, implicit $rsp; $rax = COPY $rbx; RET 0, $rax";
    assert_open(
        &[(X86, body, "csr_64, ", ""), (X86, body, "csr_64", "csr_64_allregs")],
        "its callee",
    );
}

#[test]
fn the_thread_pointer_is_handed_on() {
    let body = "liveins: $x10; $x4 = ADDI $x10, 0; PseudoRET";
    assert_open(&[("riscv64", body, "$x4 = ADDI $x10, 0", "")], "`$x4` is the same");
}

#[test]
fn a_delay_slot_sees_the_new_link_register() {
    let (store, nop) = ("SW $ra, $sp, 20 :: (store (s32))", "$zero = SLL $zero, 0");
    let call = "JAL &g, csr_o32, implicit-def $ra {";
    let [old, new] = [format!("{store}; {call}; {nop}"), format!("{call}; {store}")];
    assert_open(&[("mipsel", &format!("liveins: $ra; {old}; }}"), &old, &new)], "delay slot");
}

#[test]
fn a_witness_keeps_the_promises_of_generic_code() {
    let function = |middle: &str| {
        format!(
            "liveins: $w0; %0:_(s32) = COPY $w0; {middle}; $w0 = COPY %3; RET_ReallyLR implicit $w0"
        )
    };
    for (first, last, folded) in [
        (
            "%1:_(s32) = G_ASSERT_ZEXT %0, 8; %2:_(s32) = G_CONSTANT i32 255",
            "G_AND %1, %2",
            "COPY %1",
        ),
        ("%1:_(s8) = nuw G_TRUNC %0", "G_ZEXT %1", "COPY %0"),
        ("%1:_(s32) = G_FCONSTANT float -0.0", "G_FADD %0, %1", "COPY %0"),
    ] {
        assert_open(
            &[(AARCH64, &function(&format!("{first}; %3:_(s32) = {last}")), last, folded)],
            "",
        );
    }
    let frozen = function("%1:_(s32) = G_SHL %0, %0; %3:_(s32) = G_FREEZE %1");
    assert_open(&[(AARCH64, &frozen, "G_FREEZE", "COPY")], "`G_FREEZE`");
}

#[test]
fn code_after_a_breakpoint_counts() {
    before(AARCH64, "bb.0:\nBRK 61440\n$w0 = MOVZWi 7, 0\nRET_ReallyLR implicit $w0")
        .expect(Wrong, &[("MOVZWi 7", "MOVZWi 8")])
        .expect(Unknown, &[("BRK 61440", "BRK 1")]);
}

#[test]
fn what_an_instruction_fixes_is_compared() {
    let rows = [
        (X86, "IRET64", "IRET64", "RET64"),
        (X86, "$cr3 = MOV64cr undef $rax\nRET64", "$cr3", "$cr4"),
        ("riscv64--", "$x5 = PseudoCALLReg &g\nPseudoRET", "$x5", "$x6"),
        (
            AARCH64,
            "$w0 = LDARW $x0 :: (load seq_cst (s32))\nRET_ReallyLR implicit $w0",
            "LDARW",
            "LDAPRW",
        ),
        (
            AARCH64,
            "dead $w8 = SWPAW $w1, $x0 :: (load store acquire (s32))\nRET_ReallyLR",
            "$w8",
            "$wzr",
        ),
        (
            "powerpc64le--",
            "BCTRL8_LDinto_toc 24, $x1, implicit $ctr8\nBLR8 implicit $lr8, implicit $rm",
            "24",
            "8",
        ),
    ];
    for (target, body, old, new) in rows {
        let mut function = before(target, &format!("bb.0:\n{body}"));
        function.text = function.edited(&[("Liveness: true", "Liveness: false")]);
        function.expect(Proved, &[]).expect(Unknown, &[(old, new)]);
    }
}

#[test]
fn the_scratch_descriptor_stays_as_it_is() {
    let load = "$vgpr0 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, $sgpr32, 0, 0, 0, \
                implicit $exec :: (load (s32), addrspace 5)";
    let set_up = "$sgpr0 = S_ADD_U32 $sgpr0, $sgpr8, implicit-def dead $scc";
    let body = format!(
        "liveins: $sgpr0_sgpr1_sgpr2_sgpr3, $sgpr4_sgpr5_sgpr6_sgpr7, $sgpr8, $sgpr32; \
         {set_up}; {load}; SI_RETURN implicit $vgpr0"
    );
    let (both, swapped) = (format!("{set_up}; {load}"), format!("{load}; {set_up}"));
    let edits = [
        ("$vgpr0 =", "$sgpr1 = S_MOV_B32 0; $vgpr0 ="),
        ("$vgpr0 =", "$sgpr1 = COPY $sgpr8; $vgpr0 ="),
        ("OFFSET $sgpr0_sgpr1_sgpr2_sgpr3", "OFFSET $sgpr4_sgpr5_sgpr6_sgpr7"),
        ("$sgpr0, $sgpr8", "$sgpr0, $sgpr4"),
        (set_up, ""),
        (&both, &swapped),
    ];
    assert_open(&edits.map(|(old, new)| (AMDGPU, &*body, old, new)), "descriptor");
}

#[test]
fn merged_accesses_need_the_alignment_that_the_machine_asks_for() {
    let rows = [
        (
            "aarch64 generic +strict-align",
            "$x0",
            "STRWui $wzr, $x0, 0 :: (store (s32)); STRWui $wzr, $x0, 1 :: (store (s32))",
            "STRXui $xzr, $x0, 0 :: (store (s64), align #)",
            8,
        ),
        (
            "riscv64",
            "$x10",
            "SW $x0, $x10, 0 :: (store (s32)); SW $x0, $x10, 4 :: (store (s32))",
            "SD $x0, $x10, 0 :: (store (s64), align #)",
            8,
        ),
        (
            "hexagon",
            "$r2, $d0",
            "S2_storeri_io $r2, 0, $r0 :: (store (s32)); S2_storeri_io $r2, 4, $r1 :: (store (s32))",
            "S2_storerd_io $r2, 0, $d0 :: (store (s64), align #)",
            8,
        ),
        (
            "thumbv6m",
            "$r0, $r1",
            "tSTRHi $r1, $r0, 0, 14, $noreg :: (store (s16)); $r1, dead $cpsr = tLSRri $r1, 16, 14, $noreg; \
             tSTRHi $r1, $r0, 1, 14, $noreg :: (store (s16))",
            "tSTRi $r1, $r0, 0, 14, $noreg :: (store (s32), align #)",
            4,
        ),
        (
            "s390x",
            "$r2d, $r0q",
            "STG $r0d, $r2d, 0, $noreg :: (store (s64)); STG $r1d, $r2d, 8, $noreg :: (store (s64))",
            "STPQ $r0q, $r2d, 0, $noreg :: (store (s128), align #)",
            16,
        ),
    ];
    for (target, live_ins, apart, merged, needed) in rows {
        let body = format!("bb.0:; liveins: {live_ins}; {apart}; INLINEASM &\"\", 1");
        let function = before(target, &body.replace("; ", "\n"));
        for (verdict, alignment) in [(Proved, needed), (Unknown, needed / 2)] {
            function.expect(verdict, &[(apart, &merged.replace('#', &alignment.to_string()))]);
        }
    }
}

#[test]
fn a_callee_pops_as_much_as_it_did() {
    let body = "ADJCALLSTACKDOWN32 4, 0, 0; CALLpcrel32 &g, csr_32, implicit $esp; ADJCALLSTACKUP32 4, 4; RET 0";
    assert_open(&[("i686", body, "4, 4", "4, 0")], "to pop another number");
}

#[test]
fn a_convergent_operation_stays_before_its_branch() {
    let reduce =
        "%2:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.wave.reduce.umax), %0, 0";
    let branch = "G_BRCOND %1, %bb.2; bb.1:";
    let body = format!(
        "liveins: $vgpr0; %0:_(s32) = COPY $vgpr0; %1:_(s1) = G_TRUNC %0; {reduce}; {branch}; \
         $vgpr0 = COPY %2; SI_RETURN implicit $vgpr0; bb.2:; SI_RETURN"
    );
    let (early, late) = (format!("{reduce}; {branch}"), format!("{branch}; {reduce}"));
    assert_open(&[(AMDGPU, &body, &early, &late)], "is gone");
}

#[test]
fn pairs_vectors_and_lds_need_their_alignment_too() {
    let pair = "liveins: $x0; STPXi $xzr, $xzr, $x0, 0 :: (store (s128), align 8); RET_ReallyLR";
    let vector = "liveins: $x10, $v8; PseudoVSE64_V_M1 $v8, $x10, 2, 6 :: (store (s128), align 8); PseudoRET";
    let local = "liveins: $vgpr0, $m0; $vgpr0_vgpr1 = DS_READ_B64 $vgpr0, 0, 0, implicit $m0, implicit $exec \
                 :: (load (s64), align 8, addrspace 3); S_ENDPGM 0";
    let rows = [
        ("aarch64 generic +strict-align", pair),
        ("riscv64 generic-rv64 +v", vector),
        ("amdgcn fiji", local),
    ];
    assert_open(
        &rows.map(|(target, body)| (target, body, "align 8", "align 4")),
        "needs more alignment",
    );
}

#[test]
fn a_pointer_may_lead_into_the_frame() {
    let (load, release) = ("$x0 = LDRXui $x0, 0", "$sp = ADDXri $sp, 16, 0");
    let body = format!(
        "bb.0:\nliveins: $x0\n$sp = SUBXri $sp, 16, 0\n$x0 = LDRXui $x0, 1\n{load}\n{release}\nRET undef $lr, implicit $x0"
    );
    for (kind, verdict) in [("spill-slot", Proved), ("default", Unknown)] {
        let mut function = before(AARCH64, &body);
        let frame = "frameInfo: { stackSize: 16, isCalleeSavedInfoValid: true }\nstack:";
        let object = format!("type: {kind}, offset: -16");
        function.text = function.edited(&[("stack:", frame), ("type: spill-slot", &object)]);
        function.expect(verdict, &[(&format!("{load}; {release}"), &format!("{release}; {load}"))]);
    }
}

#[test]
fn it_is_not_known_what_another_calling_convention_saves() {
    for (convention, verdict) in [("", Proved), ("preserve_allcc", Unknown)] {
        let mut function = before(X86, "bb.0:\n$rcx = MOV64ri 1\nRET64");
        let frame = "frameInfo: { isCalleeSavedInfoValid: true }";
        function.text = format!(
            "--- |\n  define {convention} void @f() {{ ret void }}\n---\n{frame}\n{}",
            function.text
        );
        function.expect(verdict, &[("$rcx", "$rdx")]);
    }
}

#[test]
fn a_call_keeps_the_room_for_its_arguments() {
    let (setup, store) =
        ("ADJCALLSTACKDOWN 16, 0", "STRXui $x0, $sp, 0 :: (store (s64) into stack)");
    let body = format!(
        "liveins: $x0; {setup}; {store}; BL &g, csr_aarch64_aapcs; ADJCALLSTACKUP 16, 0; RET_ReallyLR"
    );
    let (ordered, swapped) = (format!("{setup}; {store}"), format!("{store}; {setup}"));
    let rows = [
        (AARCH64, &*body, "UP 16", "UP 0"),
        (AARCH64, &*body, "DOWN 16", "DOWN 0"),
        (AARCH64, &body, &ordered, &swapped),
    ];
    assert_open(&rows, "room for");
}

#[test]
fn a_vector_instruction_goes_on_listing_its_state() {
    let body = "liveins: $v8; $x0 = PseudoVSETIVLI 4, 208, implicit-def $vl, implicit-def $vtype; \
                $v8 = PseudoVADD_VV_M1 undef $v8, $v8, $v8, 4, 5, 0, implicit $vl, implicit $vtype; PseudoRET implicit $v8";
    let rows =
        [", implicit $vl", ", implicit $vtype"].map(|it| ("riscv64 generic-rv64 +v", body, it, ""));
    assert_open(&rows, "does not list");
}

#[test]
fn a_store_does_not_become_weakly_ordered() {
    let body =
        "liveins: $rdi, $esi; MOV32mr $rdi, 1, $noreg, 0, $noreg, $esi :: (store (s32)); RET 0";
    assert_open(&[(X86, body, "MOV32mr", "MOVNTImr")], "MOVNTImr");
}

#[test]
fn structures_and_merged_operands_need_their_alignment() {
    let neon = "liveins: $r0; $q0 = VLD1q8 $r0, 0, 14, $noreg :: (load (s128), align 1); BX_RET 14, $noreg, implicit $q0";
    let structure =
        "liveins: $x0; $q0 = LD1Onev16b $x0 :: (load (s128), align 1); RET_ReallyLR implicit $q0";
    let merged = "liveins: $x0; STURWi $wzr, $x0, 0 :: (store (s16), align 4), (store (s16), align 2); RET_ReallyLR";
    let rows = [
        ("armv7a generic +neon +strict-align", neon, "q8", "q32"),
        ("aarch64 generic +strict-align", structure, "v16b", "v2d"),
        (
            "aarch64 generic +strict-align",
            merged,
            "4), (store (s16), align 2",
            "2), (store (s16), align 4",
        ),
    ];
    assert_open(&rows, "needs more alignment");
}

#[test]
fn a_pass_may_not_add_what_the_hardware_runs_otherwise() {
    let scalar = "liveins: $sgpr0_sgpr1; $sgpr2 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0 \
                  :: (\"amdgpu-noclobber\" load (s32), addrspace 1); SI_RETURN implicit $sgpr2";
    assert_open(&[(AMDGPU, scalar, "\"amdgpu-noclobber\"", "")], "scalar cache");
    let load = |size| {
        format!(
            "BUFFER_LOAD_{size}_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec :: (load (s64), addrspace 5)"
        )
    };
    let (narrow, wide) =
        (format!("$vgpr0 = {}", load("DWORD")), format!("$vgpr0_vgpr1 = {}", load("DWORDX2")));
    assert_open(&[(AMDGPU, &format!("{narrow}; S_ENDPGM 0"), &narrow, &wide)], "not neighbours");
    assert_open(&[("armv5te", "BX_RET 14, $noreg", "BX_RET", "MOVPCLR")], "ARM and Thumb");
    let swap =
        "liveins: $x0, $w1; dead $w8 = SWPW $w1, $x0 :: (load store monotonic (s32)); RET_ReallyLR";
    assert_open(&[(AARCH64, swap, "$w8", "$wzr")], "barrier for loads");
}

#[test]
fn the_edge_of_a_computed_goto_cannot_be_split() {
    let taken = |name| format!("(ir-block-address-taken %ir-block.{name})");
    let body = format!(
        "successors: %bb.1, %bb.2; liveins: $rdi; JMP64r $rdi; bb.1 {}:; RET 0; bb.2 {}:; RET 0",
        taken("a"),
        taken("b")
    );
    assert_open(&[(X86, &body, &taken("a"), "")], "address is not taken");
}

#[test]
fn the_stack_pointer_stays_aligned_and_a_scatter_ordered() {
    let steps =
        |first, second| format!("$sp = SUBXri $sp, {first}, 0; $sp = ADDXri $sp, {second}, 0");
    let body = format!("{}; RET_ReallyLR", steps(16, 16));
    assert_open(&[(AARCH64, &body, &steps(16, 16), &steps(8, 8))], "misaligned");
    let scatter = "liveins: $v8, $v9, $x10; PseudoVSOXEI32_V_M1_M1 $v8, $x10, $v9, 4, 5; PseudoRET";
    assert_open(&[("riscv64 generic-rv64 +v", scatter, "VSOX", "VSUX")], "in any order");
}

#[test]
fn a_relocation_keeps_its_kind() {
    let toc = "liveins: $x2; $x3 = ADDIStocHA8 $x2, @g; $x3 = LWZ8 target-flags(ppc-toc-lo) @g, $x3; BLR8 implicit $lr8, implicit $x3";
    let got = "liveins: $ebx; $eax = LEA32r $ebx, 1, $noreg, target-flags(x86-gotoff) @g, $noreg; RET 0, $eax";
    let twice = got
        .replace("RET", "$ecx = LEA32r $ebx, 1, $noreg, target-flags(x86-gotoff) @g, $noreg; RET");
    let rows = [
        ("powerpc64le--", toc, "ppc-toc-lo", "ppc-lo"),
        ("i386--", &twice, "target-flags(x86-gotoff)", ""),
        ("i386--", got, "target-flags(x86-gotoff)", ""),
    ];
    assert_open(&rows, "kind of relocation");
}
