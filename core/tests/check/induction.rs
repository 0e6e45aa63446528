//! Pairs that a careless step of the proof itself would let through.

use lanescope_protocol::check::Verdict::{Hazard, Proved, Unknown, Wrong};

use crate::{Before, X86, before};

const CALL: &str = "CALL64pcrel32 @g, csr_64, implicit $rsp, implicit $ssp, implicit-def $eax";

fn function(target: &'static str, body: &str) -> Before {
    before(target, &format!("bb.0:; {body}").replace("; ", "\n"))
}

#[track_caller]
fn assert_unproved(function: &Before, edits: &[(&str, &str)]) {
    let comparison = function.expect(Proved, &[]).compare(edits);
    assert!(![Proved, Hazard].contains(&comparison.verdict), "{}", comparison.message);
}

#[test]
fn one_side_may_not_go_round_for_ever_while_the_other_waits() {
    let test = "TEST32rr $edi, $edi, implicit-def $eflags; JCC_1 %bb.3, 4, implicit $eflags";
    let body = format!("liveins: $edi; bb.1:; liveins: $edi; {test}; bb.2:; RET 0; bb.3:; RET 0");
    let endless = format!("$edi = MOV32ri 0; {}", test.replace("bb.3", "bb.1"));
    assert_unproved(&function(X86, &body), &[(test, &endless)]);
}

#[test]
fn a_jump_table_keeps_its_number_and_its_length() {
    let jump = |table| {
        format!(
            "successors: %bb.3, %bb.4; liveins: $rdi; JMP64m $noreg, 8, $rdi, %jump-table.{table}, $noreg"
        )
    };
    let body = format!(
        "liveins: $rdi, $eflags; JCC_1 %bb.2, 4, implicit $eflags; bb.1:; {}; bb.2:; {}; \
         bb.3:; $eax = MOV32ri 3; RET 0, $eax; bb.4:; $eax = MOV32ri 4; RET 0, $eax",
        jump(0),
        jump(1)
    );
    let mut function = function(X86, &body);
    let tables =
        "{ id: 0, blocks: ['%bb.3', '%bb.4'] }, { id: 1, blocks: ['%bb.4', '%bb.3', '%bb.3'] }";
    let header = format!("jumpTable: {{ kind: block-address, entries: [{tables}] }}\nbody:");
    function.text = function.text.replace("body:", &header);
    assert_unproved(&function, &[("'%bb.4'] }", "'%bb.4', '%bb.4'] }"), ("['%bb.4', ", "[")]);
    let swapped = [("1, blocks", "0, blocks"), ("0, blocks", "1, blocks")];
    assert_unproved(&function, &swapped);
}

#[test]
fn the_results_of_a_call_in_two_rounds_are_two() {
    let body = format!(
        "liveins: $esi; %1:gr32 = COPY $esi; %2:gr32 = IMPLICIT_DEF; %3:gr32 = MOV32ri 0; bb.1:; \
         %4:gr32 = PHI %1, %bb.0, %9, %bb.1; %5:gr32 = PHI %2, %bb.0, %3, %bb.1; \
         %6:gr32 = PHI %2, %bb.0, %5, %bb.1; %7:gr32 = PHI %3, %bb.0, %8, %bb.1; {CALL}; \
         %8:gr32 = COPY $eax; %10:gr32 = XOR32rr %7, %8, implicit-def dead $eflags; \
         %9:gr32 = SUB32ri %4, 1, implicit-def $eflags; JCC_1 %bb.1, 5, implicit $eflags; \
         bb.2:; $eax = COPY %6; RET 0, $eax"
    );
    assert_unproved(&function(X86, &body), &[("COPY %6", "COPY %10")]);
}

#[test]
fn a_pointer_that_equals_the_end_of_one_global_may_reach_another() {
    let store = "MOV32mi $rdi, 1, $noreg, 0, $noreg, 7";
    let load = "$eax = MOV32rm $rip, 1, $noreg, @b, $noreg";
    let body = format!(
        "liveins: $rdi, $eax; %0:gr64 = LEA64r $rip, 1, $noreg, @a + 4, $noreg; \
         %1:gr64 = MOV64rm $rdi, 1, $noreg, 0, $noreg; CMP64rr %1, %0, implicit-def $eflags; \
         JCC_1 %bb.2, 5, implicit $eflags; bb.1:; {store}; {load}; bb.2:; liveins: $eax; RET 0, $eax"
    );
    let [body, old, new] = [body, format!("{store}; {load}"), format!("{load}; {store}")]
        .map(|it| it.replace("mi $rdi", "mi %1"));
    assert_unproved(&function(X86, &body), &[(&old, &new)]);
}

#[test]
fn objects_that_come_to_share_memory_are_no_longer_apart() {
    let store = |object, index| {
        format!(
            "MOV32mi %stack.{object}, 4, {index}, 0, $noreg, {object} :: (store (s32) into %stack.{object})"
        )
    };
    let [first, second] = [store(0, "$rdi"), store(1, "$rsi")];
    let stores = format!("{first}; LIFETIME_END %stack.0; LIFETIME_START %stack.1; {second}");
    let body = format!(
        "liveins: $rdi, $rsi; LIFETIME_START %stack.0; {stores}; \
         $rdi = LEA64r %stack.1, 1, $noreg, 0, $noreg; {CALL}, implicit $rdi; RET 0, $eax"
    );
    let mut function = function(X86, &body);
    function.text = function.text.replace("type: spill-slot, ", "");
    let second = second.replace("stack.1", "stack.0");
    let merged = ("LEA64r %stack.1", "LEA64r %stack.0");
    function.expect(Proved, &[(&stores, &format!("{first}; {second}")), merged]);
    assert_unproved(&function, &[(&stores, &format!("{second}; {first}")), merged]);
}

#[test]
fn a_load_after_a_loop_justifies_none_under_the_same_test_within_it() {
    let test = "CMPri $r1, 2, 14, $noreg, implicit-def $cpsr";
    let body = format!(
        "liveins: $r0, $r1; bb.1:; liveins: $r0, $r1; CMPri $r1, 0, 14, $noreg, implicit-def $cpsr; \
         Bcc %bb.3, 0, $cpsr; bb.2:; liveins: $r0, $r1; {test}; $r1 = SUBri $r1, 1, 14, $noreg, $noreg; \
         B %bb.1; bb.3:; liveins: $r0, $r1; {test}; $r1 = LDRi12 $r0, 0, 0, $cpsr, implicit $r1; \
         BX_RET 14, $noreg, implicit $r1"
    );
    let added = "$r2 = LDRi12 $r0, 0, 0, $cpsr; $r1 = SUBri";
    assert_unproved(&function("armv7", &body), &[("$r1 = SUBri", added)]);
}

#[test]
fn the_top_half_of_an_address_counts() {
    let body = "liveins: $edi; %1:gr32 = MOV32rr $edi; %2:gr64 = SUBREG_TO_REG 0, %1, %subreg.sub_32bit; \
                %3:gr64 = MOV64ri 4294967296; %4:gr64 = OR64rr %2, %3, implicit-def dead $eflags; \
                %5:gr64 = ADD64rr %4, %3, implicit-def dead $eflags; \
                MOV32mi %4, 1, $noreg, 0, $noreg, 7; RET 0";
    assert_unproved(&function(X86, body), &[("MOV32mi %4", "MOV32mi %5")]);
}

#[test]
fn undefined_values_do_not_cancel_after_a_phi() {
    let body = format!(
        "liveins: $esi, $eflags; %1:gr32 = COPY $esi; %2:gr32 = IMPLICIT_DEF; %3:gr32 = IMPLICIT_DEF; \
         JCC_1 %bb.2, 4, implicit $eflags; bb.1:; {CALL}; bb.2:; %4:gr32 = PHI %2, %bb.0, %1, %bb.1; \
         %5:gr32 = PHI %3, %bb.0, %1, %bb.1; $eax = MOV32ri 0; RET 0, $eax"
    );
    function(X86, &body).expect(Wrong, &[("MOV32ri 0", "SUB32rr %4, %5, implicit-def $eflags")]);
}

#[test]
fn a_patchpoint_gives_the_same_in_whichever_register() {
    let body = "%0:gr64 = PATCHPOINT 1, 15, 0, 0, 13, csr_64_allregs; $rax = COPY %0; RET 0, $rax";
    function(X86, body).expect(Proved, &[("%0:gr64 =", "$rcx ="), ("COPY %0", "COPY $rcx")]);
}

#[test]
fn a_relocation_that_a_run_makes_up_shows_nothing() {
    let address = |flags| {
        format!(
            "$x0 = ADRP target-flags(aarch64-page{flags}) @g; \
             $x0 = ADDXri $x0, target-flags(aarch64-pageoff, aarch64-nc{flags}) @g, 0"
        )
    };
    let [plain, tagged] = ["", ", aarch64-tagged"].map(address);
    function("aarch64", &format!("{plain}; RET_ReallyLR implicit $x0"))
        .expect(Unknown, &[(&plain, &tagged)]);
}

#[test]
fn a_goal_does_not_keep_the_memory_operands_of_another_path() {
    let store = "MOV32mi $rip, 1, $noreg, @b, $noreg, 7 :: (store (s32) into @b)";
    let load = |opcode, offset| format!("{opcode} %0, 1, $noreg, {offset}, $noreg");
    let (half, whole) = (load("$ax = MOV16rm", 0), load("$eax = MOV32rm", 0));
    let [named, plain] =
        [format!("{half} :: (load (s16) from @a); {store}"), format!("{whole}; {store}")];
    let body = format!(
        "liveins: $rdi, $eflags; %0:gr64 = COPY $rdi; JCC_1 %bb.2, 4, implicit $eflags; \
         bb.1:; {named}; RET 0, $ax; bb.2:; {plain}; RET 0, $eax"
    );
    let split = format!(
        "{}; {store}; {}; %9:gr32 = SHL32ri %6, 16, implicit-def $eflags; \
         $eax = OR32rr %5, %9, implicit-def $eflags",
        load("%6:gr32 = MOVZX32rm16", 2),
        load("%5:gr32 = MOVZX32rm16", 0)
    );
    assert_unproved(
        &function(X86, &body),
        &[(&named, &format!("{store}; {half}")), (&plain, &split)],
    );
}

#[test]
fn an_offset_says_nothing_of_the_round_before() {
    let body = "liveins: $rdi, $rsi; %0:gr64 = COPY $rdi; %1:gr64 = COPY $rsi; \
        %9:gr32 = MOV32rm %1, 1, $noreg, 0, $noreg; bb.1:; %2:gr64 = PHI %0, %bb.0, %3, %bb.2; \
        CMP64rr %2, %1, implicit-def $eflags; JCC_1 %bb.3, 4, implicit $eflags; bb.2:; \
        MOV32mi %2, 1, $noreg, 4, $noreg, 7 :: (store (s32) into %ir.p + 4); \
        %3:gr64 = ADD64ri32 %2, 4, implicit-def $eflags; JMP_1 %bb.1; bb.3:; \
        %4:gr32 = MOV32rm %1, 1, $noreg, 0, $noreg :: (load (s32) from %ir.p); $eax = COPY %4; RET 0, $eax";
    assert_unproved(&function(X86, body), &[("COPY %4", "COPY %9")]);
}

#[test]
fn a_base_register_is_not_known_by_its_name_on_the_other_side() {
    let load = |base| {
        format!(
            "$vgpr0 = GLOBAL_LOAD_DWORD {base}, 0, 0, implicit $exec :: (load (s32), addrspace 1)"
        )
    };
    let store = |base, value| {
        format!(
            "GLOBAL_STORE_DWORD {base}, {value}, 4, 0, implicit $exec :: (store (s32), addrspace 1)"
        )
    };
    let bases = |[a, b]: [&str; 2]| {
        format!("{a}:vreg_64 = COPY $vgpr0_vgpr1; {b}:vreg_64 = COPY $vgpr2_vgpr3")
    };
    let old =
        [bases(["%0", "%1"]), load("%0"), store("%1", "$vgpr5"), store("%1", "$vgpr4")].join("; ");
    let new = [bases(["%1", "%0"]), store("%0", "$vgpr4"), load("%1")].join("; ");
    let body = format!(
        "liveins: $vgpr0_vgpr1, $vgpr2_vgpr3, $vgpr4, $vgpr5; {old}; SI_RETURN implicit $vgpr0"
    );
    assert_unproved(&function(crate::AMDGPU, &body), &[(&old, &new)]);
}

#[test]
fn undefined_values_do_not_cancel_in_the_solver() {
    let body = "liveins: $edi; %1:gr32 = IMPLICIT_DEF; %2:gr32 = IMPLICIT_DEF; %0:gr32 = COPY $edi; \
        %3:gr32 = CRC32r32r32 %0, %1; %4:gr32 = CRC32r32r32 %0, %2; $eax = MOV32ri 0; RET 0, $eax";
    assert_unproved(&function(X86, body), &[("MOV32ri 0", "SUB32rr %3, %4, implicit-def $eflags")]);
}

#[test]
fn a_block_falls_into_the_next_whatever_it_lists() {
    let leave = "bb.3:; liveins: $r0; tBX_RET 14, $noreg, implicit $r0";
    let one = "bb.1:; $r0 = t2MOVi 1, 14, $noreg, $noreg; t2B %bb.3, 14, $noreg";
    let body = format!(
        "successors: %bb.1, %bb.2; liveins: $r0; tCBZ $r0, %bb.2; {one}; {leave}; bb.2:; tBX_RET 14, $noreg"
    );
    function("thumbv7", &body)
        .expect(Unknown, &[(&format!("{one}; {leave}"), &format!("{leave}; {one}"))]);
}

#[test]
fn every_successor_of_a_computed_goto_is_compared() {
    let arm = |number| {
        format!(
            "bb.{number} (ir-block-address-taken %ir-block.l{number}):; $eax = MOV32ri {number}; RET 0, $eax"
        )
    };
    let body =
        format!("successors: %bb.1, %bb.2; liveins: $rdi; JMP64r $rdi; {}; {}", arm(1), arm(2));
    let mut function = function(X86, &body);
    assert_unproved(&function, &[("l2", "l3")]);
    let table =
        "jumpTable: { kind: block-address, entries: [{ id: 0, blocks: ['%bb.1'] }] }\nbody:";
    function.text = function.text.replace("body:", table);
    assert_unproved(&function, &[("MOV32ri 2", "MOV32ri 3")]);
}

#[test]
fn inline_asm_that_unwinds_has_no_proof() {
    let body = "successors: %bb.1, %bb.2; INLINEASM &\"call g\", 65; bb.1:; RET 0; bb.2 (landing-pad):; RET 0";
    function(X86, body).expect(Unknown, &[]);
}

#[test]
fn a_frame_saves_what_any_callee_overwrites() {
    let lower = ("body:", "frameInfo: { isCalleeSavedInfoValid: true }\nbody:");
    let aligned = format!(
        "PUSH64r undef $rax, implicit-def $rsp, implicit $rsp; {CALL}; $rax = POP64r implicit-def $rsp, implicit $rsp"
    );
    function(X86, &format!("{CALL}; RET 0")).expect(Proved, &[lower, (CALL, &aligned)]);
    let [call, aligned] = [CALL, &aligned].map(|it| it.replace("csr_64", "csr_64_swifttail"));
    function(X86, &format!("{call}; RET 0")).expect(Wrong, &[lower, (&call, &aligned)]);
}
