//! An instruction with no meaning counts with all that it may read and write.

use lanescope_protocol::check::Verdict::{Proved, Unknown, Wrong};

use crate::{AARCH64, X86, before, rewrites};

#[test]
fn a_generic_opcode_with_no_meaning_counts_with_its_types_and_metadata() {
    let convert = |bits| format!("%0:_(p0) = COPY $rdi; %9:_(s80) = G_FILD %0 :: (load (s{bits}))");
    rewrites(X86, "$rdi", &convert(32), &[(Proved, &convert(32)), (Unknown, &convert(64))]);
    let read = |number| format!("%9:_(s64) = G_READ_REGISTER !{number}");
    rewrites(X86, "$rdi", &read(0), &[(Proved, &read(0)), (Unknown, &read(1))]);
}

#[test]
fn a_tail_call_keeps_its_adjustment_of_the_stack() {
    before("powerpc64le", "bb.0:\nTCRETURNdi8 &g, 16")
        .expect(Proved, &[])
        .expect(Unknown, &[("16", "0")]);
}

#[test]
fn a_call_with_no_meaning_reads_what_its_opcode_says() {
    let body = "bb.0:\nliveins: $x3, $x4, $cr0\nMTCTR8 $x3, implicit-def $ctr8\n\
                BCCCTRL8 76, $cr0, csr_ppc64, implicit $ctr8\nBLR8 implicit $lr8, implicit $rm";
    before("powerpc64le", body).expect(Proved, &[]).expect(Wrong, &[("MTCTR8 $x3", "MTCTR8 $x4")]);
}

#[test]
fn a_statepoint_reads_its_slots() {
    let spill = "MOV64mr %stack.0, 1, $noreg, 0, $noreg, $rdi";
    let statepoint =
        "STATEPOINT 0, 0, 0, &g, 2, 0, 2, 0, 2, 1, 1, 8, %stack.0, 0, 2, 0, 2, 0, 2, 0, csr_64";
    before(X86, &format!("bb.0:\nliveins: $rdi\n{spill}\n{statepoint}\nRET 0"))
        .expect(Proved, &[])
        .expect(Wrong, &[(spill, "")]);
}

#[test]
fn a_store_with_no_meaning_reads_the_bits_that_the_hardware_clears() {
    let low = "undef %2.sub_32:gpr64 = ORRWrs $wzr, $w0, 0";
    let code = format!("{low}; early-clobber %9:gpr32 = STXRX %2, $x1");
    rewrites(AARCH64, "$x0, $x1", &code, &[(Wrong, &code.replace(low, "%2:gpr64 = COPY $x0"))]);
}

#[test]
fn inline_asm_counts_with_its_ties_and_widths() {
    let asm = |first: u32, second: u32| {
        format!(
            "INLINEASM &\"sub $1, $0\", 0, 2359306, def %9:gr32, 2359306, def %8:gr32, {}, $edi, {}, $esi",
            0x8000_0009 | first << 16,
            0x8000_0009 | second << 16
        )
    };
    rewrites(X86, "$edi, $esi", &asm(0, 1), &[(Proved, &asm(0, 1)), (Unknown, &asm(1, 0))]);
    let test = |reg| format!("INLINEASM &\"test $1, $1\", 0, 2359306, def %9:gr32, 2359305, {reg}");
    rewrites(X86, "$rdi", &test("$edi"), &[(Unknown, &test("$rdi"))]);
}

#[test]
fn inline_asm_with_a_slot_may_touch_other_memory() {
    let asm = "INLINEASM &\"\", 24, 262190, %stack.0, 1, $noreg, 0, $noreg";
    before(X86, &format!("bb.0:\n{asm}\nRET 0")).expect(Proved, &[]).expect(Unknown, &[(asm, "")]);
}

#[test]
fn a_tail_call_keeps_its_real_branch() {
    let function = before("powerpc64le", "bb.0:\nTAILB8 &g, implicit $rm\nTCRETURNdi8 &g, 0")
        .with_lowered_frame();
    function.expect(Proved, &[]).expect(Unknown, &[("TAILB8 &g, implicit $rm", "")]);
}

#[test]
fn inline_asm_keeps_its_clobbers() {
    let body =
        "bb.0:\nINLINEASM &\"xorl %edx, %edx\", 1, 12, implicit-def dead early-clobber $edx\nRET 0";
    before(X86, body).expect(Proved, &[]).expect(Unknown, &[("$edx", "$esi")]);
}

#[test]
fn a_register_counts_by_its_place_and_name_where_no_value_tells() {
    let statepoint = "$rdi = COPY $rsi\nSTATEPOINT 0, 0, 1, @g, $rdi, 2, 0, 2, 0, 2, 0, 2, 0, 2, 0, 2, 0, csr_64";
    let indexed = "$vgpr1 = V_MOV_B32_e32 5, implicit $exec\n$m0 = S_MOV_B32 1\n$vgpr2 = V_MOVRELS_B32_e64 $vgpr0, \
                   implicit $m0, implicit $exec, implicit $vgpr0_vgpr1\nSI_RETURN implicit $vgpr2";
    let rows = [
        (
            "aarch64",
            "$x1",
            "$xzr, $x0 = LDXPX $x1\nRET_ReallyLR implicit $x0",
            "$xzr, $x0",
            "$x0, $xzr",
        ),
        (
            "aarch64",
            "$x1",
            "$x0 = COPY $x1\nSVC 0, implicit $x0\nRET_ReallyLR",
            "implicit $x0",
            "implicit $x1",
        ),
        ("x86_64", "$rsi", statepoint, "@g, $rdi", "@g, $rsi"),
        (
            "x86_64",
            "$esi",
            "%0:gr32 = COPY $esi\n%1:gr32 = COPY %0\nRET 0, %1",
            "COPY %0",
            "KILL %0",
        ),
        ("x86_64", "$esi", "$rax = COPY $r15\nRET 0, $rax", "COPY $r15", "MOV64ri 7"),
        (
            "riscv64",
            "$x11",
            "$x10 = ADDI $x0, 0\nSFENCE_VMA $x0, $x0\nPseudoRET",
            "VMA $x0",
            "VMA $x10",
        ),
        ("amdgcn gfx900", "$vgpr0", indexed, "e32 5", "e32 6"),
        (
            "powerpc64le pwr9",
            "$vsl2",
            "$vsl1 = COPY $vsl2\nBLR8 implicit $lr8, implicit $vsl1",
            "$vsl1 = COPY $vsl2",
            "$f1 = COPY $f2, implicit-def $vsl1",
        ),
    ];
    for (target, live_in, code, old, new) in rows {
        let function = before(target, &format!("bb.0:\nliveins: {live_in}\n{code}"));
        assert_ne!(function.expect(Proved, &[]).compare(&[(old, new)]).verdict, Proved, "{code}");
    }
}

#[test]
fn one_more_implicit_use_is_not_wrong() {
    let body = "bb.0:\nliveins: $mm0, $mm1, $ebx\n$mm0 = MMX_PADDBrr $mm0, $mm1\nRET 0, $mm0";
    before(X86, body).expect(Unknown, &[("rr $mm0, $mm1", "rr $mm0, $mm1, implicit $ebx")]);
}
