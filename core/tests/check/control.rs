//! Loops, and control flow that differs between the sides.

use lanescope_protocol::check::Verdict::{Proved, Wrong};

use crate::{AMDGPU, Before, X86, before};

fn swapping_loop() -> Before {
    before(
        X86,
        "bb.0:
         liveins: $edi, $esi
         %0:gr32 = COPY $edi
         %1:gr32 = COPY $esi
         bb.1:
         %2:gr32 = PHI %0, %bb.0, %3, %bb.1
         %3:gr32 = PHI %1, %bb.0, %2, %bb.1
         TEST32rr %2, %2, implicit-def $eflags
         JCC_1 %bb.1, 4, implicit $eflags
         bb.2:
         $eax = COPY %3
         RET64 implicit $eax",
    )
}

#[test]
fn phis_read_in_parallel() {
    let phis = "bb.1:; %2:gr32 = PHI %0, %bb.0, %3, %bb.1; %3:gr32 = PHI %1, %bb.0, %2, %bb.1";
    let copies = (phis, "bb.1:; %2:gr32 = COPY %0; %3:gr32 = COPY %1; %0 = COPY %3; %1 = COPY %2");
    let lost = (phis, "%2:gr32 = COPY %0; bb.1:; %3:gr32 = COPY %1; %1 = COPY %3");
    swapping_loop().expect(Proved, &[copies]).expect(Wrong, &[lost]);
}

#[test]
fn a_difference_on_the_second_iteration_is_found() {
    let comparison = swapping_loop().compare(&[("%bb.0, %2, %bb.1", "%bb.0, %3, %bb.1")]);
    assert_eq!(comparison.verdict, Wrong);
    assert_eq!(comparison.path, ["bb.0", "bb.1", "bb.1", "bb.2"]);
}

#[test]
fn a_value_of_one_iteration_is_not_that_of_the_next() {
    before(
        AMDGPU,
        "bb.0:
         %0:sreg_32 = S_MOV_B32 0
         bb.1:
         %1:sreg_32 = PHI undef %0, %bb.0, %2, %bb.1
         %0 = S_ADD_U32 %0, 1, implicit-def $scc
         %2:sreg_32 = COPY %0
         S_NOP 2, implicit %1
         S_CMP_LT_U32 %0, 3, implicit-def $scc
         S_CBRANCH_SCC1 %bb.1, implicit $scc
         bb.2:
         S_ENDPGM 0",
    )
    .expect(Proved, &[])
    .expect(Wrong, &[("implicit %1", "implicit %2")]);
}

fn diamond() -> Before {
    before(
        X86,
        "bb.0:
         liveins: $edi, $esi
         %0:gr32 = COPY $edi
         %1:gr32 = COPY $esi
         TEST32rr %0, %0, implicit-def $eflags
         JCC_1 %bb.2, 4, implicit $eflags
         bb.1:
         %1 = NOT32r %1
         bb.2:
         %2:gr32 = BSWAP32r %1
         $eax = COPY %2
         RET64 implicit $eax",
    )
}

#[test]
fn branches_may_be_inverted_and_edges_split() {
    let branch = "JCC_1 %bb.2, 4, implicit $eflags";
    diamond()
        .expect(Proved, &[(branch, "JCC_1 %bb.1, 5, implicit $eflags; bb.3:; JMP_1 %bb.2")])
        .expect(Wrong, &[("%bb.2, 4", "%bb.2, 5")])
        .expect(Wrong, &[("TEST32rr %0, %0", "TEST32rr %1, %1")])
        .expect(Wrong, &[("%bb.2, 4", "%bb.2, 8")]);
}

#[test]
fn blocks_may_be_duplicated_and_operations_moved_past_joins() {
    let tail =
        |reg| format!("NOT32r %1; %3:gr32 = BSWAP32r {reg}; $eax = COPY %3; RET64 implicit $eax");
    let hoisted = [
        ("%2:gr32 = BSWAP32r %1", ""),
        ("TEST32rr", "%2:gr32 = BSWAP32r %1; TEST32rr"),
        ("NOT32r %1", "NOT32r %1; %2 = BSWAP32r %1"),
    ];
    let ends = ("bb.1:", "bb.1:; successors:");
    diamond()
        .expect(Proved, &[ends, ("NOT32r %1", &tail("%1"))])
        .expect(Wrong, &[ends, ("NOT32r %1", &tail("%0"))])
        .expect(Proved, &hoisted)
        .expect(Wrong, &hoisted[..2]);
}

#[test]
fn only_a_branch_that_makes_no_difference_may_go() {
    let dropped = [("JCC_1 %bb.2, 4, implicit $eflags", "")];
    diamond().expect(Wrong, &dropped);
    let idle = Before { text: diamond().edited(&[("%1 = NOT32r %1", "")]), ..diamond() };
    idle.expect(Proved, &dropped);
}

#[test]
fn one_idle_branch_may_go_while_another_stops_looking_idle() {
    before(
        AMDGPU,
        "bb.0:
         liveins: $sgpr0, $scc
         %0:sreg_32 = COPY $sgpr0
         S_CBRANCH_SCC1 %bb.2, implicit $scc
         bb.1:
         liveins: $scc
         bb.2:
         liveins: $scc
         S_CBRANCH_SCC0 %bb.4, implicit $scc
         bb.3:
         S_BRANCH %bb.4
         bb.4:
         %1:sreg_32 = PHI %0, %bb.2, %0, %bb.3
         S_NOP 0, implicit %1",
    )
    .expect(
        Proved,
        &[
            ("S_CBRANCH_SCC1 %bb.2, implicit $scc", ""),
            ("S_BRANCH %bb.4", "%2:sreg_32 = COPY %0"),
            ("%0, %bb.3", "%2, %bb.3"),
        ],
    );
}

#[test]
fn a_long_chain_of_operations_and_blocks_overflows_no_stack() {
    let block = |number: usize| {
        format!(
            "bb.{number}:\n%0:sreg_32 = S_NOT_B32 %0, implicit-def $scc\nS_CBRANCH_SCC1 %bb.{}, implicit $scc\n\
             bb.{}:\n%0 = S_BREV_B32 %0\n",
            number + 2,
            number + 1
        )
    };
    let chain: String = (0..1500).map(|count| block(1 + 2 * count)).collect();
    let body = format!(
        "bb.0:\nliveins: $sgpr0, $sgpr1\n%0 = COPY $sgpr0\n{chain}bb.3001:\nS_NOP 0, implicit %0"
    );
    let function = before(AMDGPU, &body);
    let run = move || {
        function.expect(Proved, &[]).expect(Wrong, &[("COPY $sgpr0", "COPY $sgpr1")]);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_lane_that_no_path_defines_may_be_counted_up_in_a_loop() {
    before(
        AMDGPU,
        "bb.0:
         liveins: $sgpr0
         %0:sreg_32 = IMPLICIT_DEF
         bb.1:
         %0 = COPY %0
         S_CMP_EQ_U32 1, 2, implicit-def $scc
         S_CBRANCH_SCC1 %bb.1, implicit $scc
         bb.2:
         S_NOP 0, implicit %0",
    )
    .expect(Proved, &[("IMPLICIT_DEF", "COPY $sgpr0"), ("COPY %0", "S_BREV_B32 %0")]);
}

#[test]
fn the_branches_after_a_predicated_one_are_not_taken_for_it() {
    let skip = "J2_jumpf $p0, %bb.2, implicit-def dead $pc; bb.1:; liveins: $r0, $r1, $r31; \
                $r0 = A2_tfrsi 1; bb.2:; liveins: $r0, $r1, $r31";
    let body = format!(
        "bb.0:; liveins: $r0, $r1, $r31; $p0 = C2_cmpgti $r1, 0; {skip}; $p0 = C2_cmpeqi $r1, 0; \
         J2_jumpf $p0, %bb.4, implicit-def dead $pc; bb.3:; liveins: $r0, $r31; $r0 = A2_addi $r0, 1; \
         bb.4:; liveins: $r0, $r31; PS_jmpret $r31, implicit-def dead $pc, implicit $r0"
    );
    before("hexagon", &body.replace("; ", "\n"))
        .expect(Proved, &[(skip, "$r0 = C2_cmoveit $p0, 1, implicit $r0")]);
}

#[test]
fn a_branch_that_replaces_a_selection_is_not_taken_for_the_next_one() {
    let select = "%0:gr32 = CMOV32rr %1, %2, 2, implicit $eflags";
    let branch =
        "JCC_1 %bb.2, 2, implicit $eflags; bb.1:; bb.2:; %0:gr32 = PHI %2, %bb.0, %1, %bb.1";
    let body = format!(
        "bb.0:; liveins: $edi, $esi, $eflags; %1:gr32 = COPY $edi; %2:gr32 = COPY $esi; {select}; \
         CMP32rr %0, %1, implicit-def $eflags; JCC_1 %bb.4, 2, implicit $eflags; bb.3:; RET64; bb.4:; TRAP"
    );
    before(X86, &body.replace("; ", "\n")).expect(Proved, &[(select, branch)]);
}

#[test]
fn two_jump_tables_may_not_change_places() {
    let jump =
        |table| format!("liveins: $rdi; JMP64m $noreg, 8, $rdi, %jump-table.{table}, $noreg");
    let arms = (3..7).map(|it| format!("bb.{it}:; $eax = MOV32ri {it}; RET 0, $eax; "));
    let body = format!(
        "bb.0:; liveins: $rdi, $eflags; $edi = AND32ri $edi, 1, implicit-def $eflags, implicit-def $rdi; \
         JCC_1 %bb.2, 4, implicit $eflags; bb.1:; successors: %bb.3, %bb.4; {}; bb.2:; successors: %bb.5, %bb.6; {}; {}",
        jump(0),
        jump(1),
        String::from_iter(arms)
    );
    let mut function = before(X86, &body.replace("; ", "\n"));
    let tables = "[{ id: 0, blocks: ['%bb.3', '%bb.4'] }, { id: 1, blocks: ['%bb.5', '%bb.6'] }]";
    function.text =
        format!("jumpTable: {{ kind: block-address, entries: {tables} }}\n{}", function.text);
    let swapped = "[{ id: 1, blocks: ['%bb.3', '%bb.4'] }, { id: 0, blocks: ['%bb.5', '%bb.6'] }]";
    assert_ne!(function.expect(Proved, &[]).compare(&[(tables, swapped)]).verdict, Proved);
}
