//! A pass may not make a load run where it can fault.

use lanescope_protocol::check::Verdict::{self, Proved, Unknown, Wrong};

use crate::{AARCH64, X86, before};

/// `load` gives `%1`, and moves above the test for a null `%0`.
#[track_caller]
fn hoists(module: &str, pointer: &str, load: &str, verdict: Verdict) {
    let test = "TEST64rr %0, %0, implicit-def $eflags";
    let body = format!(
        "bb.0:; liveins: $rdi; %0:gr64_nosp = {pointer}; {test}; JCC_1 %bb.2, 4, implicit $eflags; \
         bb.1:; {load}; NOOP implicit %1; bb.2:; RET 0"
    );
    let mut function = before(X86, &body.replace("; ", "\n"));
    function.text =
        format!("--- |\n  {module}\n  define void @f() {{ ret void }}\n---\n{}", function.text);
    function.expect(verdict, &[(load, ""), (test, &format!("{load}; {test}"))]);
}

#[test]
fn a_load_with_no_meaning_can_fault_too() {
    for (flag, verdict) in [("dereferenceable", Proved), ("", Unknown)] {
        let load = format!(
            "%1:rfp80 = nofpexcept LD_Fp80m %0, 1, $noreg, 0, $noreg, implicit-def dead $fpsw, \
             implicit $fpcw :: ({flag} load (s80))"
        );
        hoists("", "COPY $rdi", &load, verdict);
    }
}

#[test]
fn a_weak_global_may_be_absent() {
    let load = "%1:gr32 = MOV32rm %0, 1, $noreg, 0, $noreg :: (load (s32) from @g)";
    hoists("@g = external global i32", "MOV64ri @g", load, Proved);
    hoists("@g = extern_weak global i32", "MOV64ri @g", load, Unknown);
    hoists("declare extern_weak void @g()", "MOV64ri @g", load, Unknown);
}

#[test]
fn a_constant_global_ends() {
    for (offset, verdict) in [(4, Proved), (5, Unknown), (-1, Unknown)] {
        let load = format!("%1:gr32 = MOV32rm %0, 1, $noreg, {offset}, $noreg");
        let mut function = before(X86, "bb.0:\n%0:gr64 = MOV64ri @g\nRET 0");
        function.text = format!("--- |\n  @g = constant i64 1\n---\n{}", function.text);
        function.expect(verdict, &[("RET", &format!("{load}; RET"))]);
    }
}

#[test]
fn a_jump_table_ends() {
    let load = "%1:gr64 = MOV64rm $noreg, 8, %0, 0, $noreg :: (load (s64) from jump-table)";
    hoists("", "COPY $rdi", load, Wrong);
}

#[test]
fn a_load_may_widen_only_within_its_alignment() {
    for (alignment, verdict) in [(16, Proved), (4, Unknown)] {
        let address = "$rdi, 1, $noreg, 0, $noreg";
        let operand = format!(":: (dereferenceable load (s32), align {alignment})");
        let narrow = format!("$eax = MOV32rm {address} {operand}");
        let wide = format!("$xmm0 = MOVUPSrm {address} {operand}; $eax = MOVPDI2DIrr $xmm0");
        before(X86, &format!("bb.0:\nliveins: $rdi\n{narrow}\nRET 0, $eax"))
            .expect(verdict, &[(&narrow, &wide)]);
    }
}

#[test]
fn a_global_has_only_the_bytes_that_were_read() {
    let address = "$rip, 1, $noreg, &g, $noreg";
    let narrow = format!("$eax = MOV32rm {address}");
    let wide = format!("$xmm0 = MOVUPSrm {address}; $eax = MOVPDI2DIrr $xmm0");
    before(X86, &format!("bb.0:\n{narrow}\nRET 0, $eax")).expect(Unknown, &[(&narrow, &wide)]);
}

#[test]
fn a_call_need_not_return() {
    let call = "CALL64pcrel32 &check, csr_64, implicit $rsp";
    let load = "$ebp = MOV32rm $rbx, 1, $noreg, 0, $noreg :: (invariant load (s32))";
    for (first, second, verdict) in [(load, call, Proved), (call, load, Unknown)] {
        let body = format!("bb.0:\nliveins: $rbx\n{first}\n{second}\nRET 0, $ebp");
        before(X86, &body)
            .expect(verdict, &[(&format!("{first}; {second}"), &format!("{second}; {first}"))]);
    }
}

#[test]
fn a_copy_of_memory_may_fault_where_a_move_does_not() {
    let body = "bb.0:\nliveins: $x0, $x1\n%0:_(p0) = COPY $x0\n%1:_(p0) = COPY $x1\n\
                %2:_(s64) = G_CONSTANT i64 8\n\
                G_MEMMOVE %0, %1, %2, 0 :: (store (s8)), (load (s8))\nRET_ReallyLR";
    before(AARCH64, body).expect(Wrong, &[("MOVE", "CPY")]);
    before(AARCH64, &body.replace("MOVE", "CPY")).expect(Proved, &[("CPY", "MOVE")]);
}

#[test]
fn inline_asm_need_not_return() {
    let asm = "INLINEASM &\"call exit\", 25";
    let divide = "DIV32r $ecx, implicit-def $eax, implicit-def $edx, implicit-def $eflags, \
                  implicit $eax, implicit $edx";
    let [old, new] = [format!("{asm}; {divide}"), format!("{divide}; {asm}")];
    let body = |code| format!("bb.0:; liveins: $eax, $edx, $ecx; {code}; RET 0, $eax");
    before(X86, &body(&old).replace("; ", "\n")).expect(Unknown, &[(&old, &new)]);
}

#[test]
fn a_masked_operand_need_not_be_readable() {
    let folded = "$zmm0 = VPADDDZrmk $zmm0, $k1, $zmm1, $rdi, 1, $noreg, 0, $noreg";
    let apart = "$zmm2 = VMOVDQU32Zrm $rdi, 1, $noreg, 0, $noreg; $zmm0 = VPADDDZrrk $zmm0, $k1, $zmm1, $zmm2";
    for (old, new, verdict) in [(folded, apart, Unknown), (apart, folded, Proved)] {
        let body = format!("bb.0:; liveins: $zmm0, $zmm1, $k1, $rdi; {old}; RET 0, $zmm0");
        before(X86, &body.replace("; ", "\n")).expect(verdict, &[(old, new)]);
    }
}
