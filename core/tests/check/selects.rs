//! Branches that become selects or predicates.

use lanescope_protocol::check::Verdict::{Proved, Unknown, Wrong};

use crate::{X86, before};

#[test]
fn a_diamond_is_a_select() {
    let diamond =
        "JCC_1 %bb.2, 12, implicit $eflags; bb.1:; bb.2:; %2:gr32 = PHI %0, %bb.0, %1, %bb.1";
    let function = before(
        X86,
        &format!(
            "bb.0:
             liveins: $edi, $esi
             %0:gr32 = COPY $edi
             %1:gr32 = COPY $esi
             CMP32rr %0, %1, implicit-def $eflags
             {}
             $eax = COPY %2
             RET64 implicit $eax",
            diamond.replace("; ", "\n")
        ),
    );
    function
        .expect(Proved, &[(diamond, "%2:gr32 = CMOV32rr %1, %0, 12, implicit $eflags")])
        .expect(Proved, &[(diamond, "%2:gr32 = CMOV32rr %0, %1, 13, implicit $eflags")])
        .expect(Wrong, &[(diamond, "%2:gr32 = CMOV32rr %1, %0, 2, implicit $eflags")]);
}

#[test]
fn a_predicated_instruction_kills_only_where_it_runs() {
    let arms = "Bcc %bb.2, 0, $cpsr; bb.1:; liveins: $r1; $r0 = ADDri killed $r1, 1, 14, $noreg, $noreg; B %bb.3; \
                bb.2:; liveins: $r1; $r0 = SUBri killed $r1, 2, 14, $noreg, $noreg; bb.3:; liveins: $r0";
    let body = format!(
        "bb.0:; liveins: $r0, $r1; CMPri $r0, 0, 14, $noreg, implicit-def $cpsr; {arms}; BX_RET 14, $noreg, implicit $r0"
    );
    let predicated = |first: u32, second: u32| {
        format!(
            "$r0 = ADDri killed $r1, 1, {first}, $cpsr, $noreg; $r0 = SUBri killed $r1, 2, {second}, $cpsr, $noreg, implicit $r0"
        )
    };
    before("armv7a--", &body.replace("; ", "\n"))
        .expect(Proved, &[(arms, &predicated(1, 0))])
        .expect(Wrong, &[(arms, &predicated(0, 1))])
        .expect(Wrong, &[(arms, &predicated(1, 14).replace("14, $cpsr", "14, $noreg"))]);
}

#[test]
fn a_counted_loop_may_keep_its_count_in_a_register() {
    let function = before(
        "powerpc64le--",
        "bb.0:
         liveins: $x3
         %0:g8rc = COPY $x3
         MTCTR8loop %0, implicit-def dead $ctr8
         bb.1:
         %1:g8rc_and_g8rc_nox0 = PHI %0, %bb.0, %2, %bb.1
         %2:g8rc_and_g8rc_nox0 = ADDI8 %1, 3
         %3:crbitrc = DecreaseCTR8loop 1, implicit-def dead $ctr8, implicit $ctr8
         BC %3, %bb.1
         bb.2:
         $x3 = COPY %2
         BLR8 implicit $lr8, implicit $rm, implicit $x3",
    );
    let counted =
        "%3:crbitrc = DecreaseCTR8loop 1, implicit-def dead $ctr8, implicit $ctr8; BC %3, %bb.1";
    let kept = ("implicit-def dead $ctr8; bb.1:", "implicit-def $ctr8; bb.1:; liveins: $ctr8");
    function
        .expect(Proved, &[kept, (counted, "BDNZ8 %bb.1, implicit-def $ctr8, implicit $ctr8")])
        .expect(Wrong, &[kept, (counted, "BDZ8 %bb.1, implicit-def $ctr8, implicit $ctr8")]);
}

#[test]
fn two_flags_that_are_undefined_alike_are_not_equal() {
    let last = "$r0 = MOVr killed $r1, 11, killed $cpsr, $noreg, implicit killed $r0";
    before(
        "armv7a",
        &format!(
            "bb.0:
             liveins: $r0, $r1
             CMPrr $r0, $r1, 14, $noreg, implicit-def $cpsr
             {last}
             BX_RET 14, $noreg, implicit $r0"
        ),
    )
    .expect(Wrong, &[(last, &format!("{last}; {last}"))]);
}

#[test]
fn a_predicated_tail_call_reads_the_arguments_that_it_lists_as_dead() {
    let arguments = "implicit $r2d, implicit $cc";
    before(
        "s390x",
        &format!("bb.0:\n liveins: $r2d, $cc\n CallBRCL 14, 8, @g, {arguments}\n Return"),
    )
    .expect(Proved, &[(arguments, &format!("{arguments}, implicit-def dead $r2d"))]);
}

#[test]
fn a_select_on_undefined_flags_may_become_a_branch() {
    let select = "$eax = CMOV32rr $eax, $esi, 4, implicit $eflags";
    let branch = "JCC_1 %bb.2, 5, implicit $eflags; bb.1:; liveins: $esi; $eax = COPY $esi; \
                  bb.2:; liveins: $eax";
    let body = format!("bb.0:\nliveins: $eax, $esi\n$eflags = IMPLICIT_DEF\n{select}\nRET 0, $eax");
    // An opcode that the tables lack stops the proof, so that a witness is looked for.
    before(X86, &body)
        .expect(Proved, &[(select, branch)])
        .expect(Unknown, &[(select, &format!("{branch}; NEWER_NOP"))]);
}
