//! Targets whose instructions have no meanings.

use lanescope_protocol::check::Verdict::{Proved, Wrong};

use crate::before;

#[test]
fn a_swapped_half_of_a_pair_is_wrong() {
    let body = "bb.0:
        liveins: $r25r24
        %0:dregs = COPY $r25r24
        %1:gpr8 = COPY %0.sub_lo
        %2:gpr8 = INCRd %1, implicit-def dead $sreg
        $r24 = COPY %2
        RET implicit $r24";
    before("avr", body)
        .expect(Proved, &[("INCRd %1", "INCRd %0.sub_lo")])
        .expect(Wrong, &[("INCRd %1", "INCRd %0.sub_hi")]);
}

#[test]
fn a_dead_flag_on_one_def_does_not_change_another() {
    let body = "bb.0:
        liveins: $r24
        %0:gpr8 = COPY $r24
        CPRdRr %0, %0, implicit-def $sreg
        %1:gpr8 = INCRd %0, implicit-def $sreg
        $r24 = COPY %1
        RET implicit $r24";
    before("avr", body)
        .expect(Proved, &[("INCRd %0, implicit-def", "INCRd %0, implicit-def dead")]);
}

#[test]
fn a_constant_register_ignores_writes() {
    let body = "bb.0:
        liveins: $i0
        $i1 = COPY $g0
        $g0 = SUBCCri $i0, 1, implicit-def $icc
        RETL 8, implicit $i1";
    let sunk = [("$i1 = COPY $g0; ", ""), ("RETL", "$i1 = COPY $g0; RETL")];
    before("sparc", body).expect(Proved, &sunk);
}
