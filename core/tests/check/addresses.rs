//! An address folds only as far as its encoding, its relocation and its alignment allow.

use lanescope_protocol::check::Verdict::{Proved, Unknown, Wrong};

use crate::{AMDGPU, X86, before, rewrites};

#[test]
fn an_offset_folds_only_if_the_encoding_holds_it() {
    let loads = [
        ("powerpc64le", "$x3", "g8rc_and_g8rc_nox0 = ADDI8 $x3, #", "g8rc = LD ?, @", [8, 2]),
        (
            "powerpc64le pwr9",
            "$x3",
            "g8rc_and_g8rc_nox0 = ADDI8 $x3, #",
            "vsrc = LXV ?, @",
            [16, 8],
        ),
        ("hexagon", "$r0", "intregs = A2_addi $r0, #", "intregs = L2_loadri_io @, ?", [4, 2]),
        (
            "hexagon hexagonv68 +hvxv68 +hvx-length128b",
            "$r0",
            "intregs = A2_addi $r0, #",
            "hvxvr = V6_vL32Ub_ai @, ?",
            [128, 64],
        ),
        (
            "thumbv7",
            "$r0",
            "rgpr = t2ADDri $r0, #, 14, $noreg, $noreg",
            "rgpr, dead %8:rgpr = t2LDRDi8 @, ?, 14, $noreg",
            [8, 2],
        ),
        ("loongarch64", "$r4", "gpr = ADDI_D $r4, #", "gpr = LDPTR_D @, ?", [4, 2]),
    ];
    for (target, base, add, load, offsets) in loads {
        for (verdict, offset) in [Proved, Unknown].into_iter().zip(offsets.map(|it| it.to_string()))
        {
            let load =
                |base, offset| format!("%9:{}", load.replace('@', base).replace('?', offset));
            let apart = format!("%0:{}; {}", add.replace('#', &offset), load("%0", "0"));
            rewrites(target, base, &apart, &[(verdict, &load(base, &offset))]);
        }
    }
}

#[test]
fn a_post_increment_has_no_extender() {
    for (verdict, step) in [(Proved, 28), (Unknown, 6), (Unknown, 64)] {
        rewrites(
            "hexagon",
            "$r0, $r1",
            &format!("S2_storeri_io $r0, 0, $r1; %9:intregs = A2_addi $r0, {step}"),
            &[(verdict, &format!("%9:intregs = S2_storeri_pi $r0, {step}, $r1"))],
        );
    }
}

#[test]
fn an_address_relative_to_the_pc_is_even() {
    for (verdict, offset) in [(Proved, 2), (Unknown, 1)] {
        rewrites(
            "s390x",
            "$r2d",
            &format!("%0:addr64bit = LARL @g; %9:gr64bit = LA %0, {offset}, $noreg"),
            &[(verdict, &format!("%9:gr64bit = LARL @g + {offset}"))],
        );
    }
}

#[test]
fn a_slot_of_the_got_is_relative_to_the_pc() {
    let load = |base| {
        format!("%9:gr64 = MOV64rm {base}, 1, $noreg, target-flags(x86-gotpcrel) &g, $noreg")
    };
    rewrites(X86, "$rdi", &load("$rip"), &[(Proved, &load("$rip")), (Unknown, &load("$noreg"))]);
}

#[test]
fn the_base_of_position_independent_code_is_not_the_got() {
    let load = |base| {
        format!(
            "%0:gr32 = MOVPC32r 0; %1:gr32 = ADD32ri %0, target-flags(x86-got-absolute-address) \
             &_GLOBAL_OFFSET_TABLE_, implicit-def $eflags; \
             %9:gr32 = MOV32rm {base}, 1, $noreg, target-flags(x86-gotoff) &g, $noreg"
        )
    };
    rewrites("i686", "$edi", &load("%1"), &[(Wrong, &load("%0")), (Unknown, &load("$noreg"))]);
}

#[test]
fn an_address_relative_to_rip_has_no_index() {
    let apart =
        "$rax = LEA64r $rip, 1, $noreg, &g, $noreg; %9:gr32 = MOV32rm $rax, 4, $rdi, 0, $noreg";
    rewrites(X86, "$rdi", apart, &[(Unknown, "%9:gr32 = MOV32rm $rip, 4, $rdi, &g, $noreg")]);
}

#[test]
fn some_gpus_lack_a_form_of_access() {
    let apart = "%0:vgpr_32 = GLOBAL_LOAD_USHORT $vgpr0_vgpr1, 0, 0, implicit $exec; \
                 %1:vgpr_32 = V_AND_B32_e32 65535, $vgpr2, implicit $exec; \
                 %9:vgpr_32 = V_LSHL_OR_B32_e64 %0, 16, %1, implicit $exec";
    let half = "%9:vgpr_32 = GLOBAL_LOAD_SHORT_D16_HI $vgpr0_vgpr1, 0, 0, $vgpr2, implicit $exec";
    for (target, verdict) in [(AMDGPU, Proved), ("amdgcn gfx90a", Unknown)] {
        rewrites(target, "$vgpr0_vgpr1, $vgpr2", apart, &[(verdict, half)]);
    }
    let load = |base, offset| {
        format!(
            "$m0 = S_MOV_B32 -1; %9:vgpr_32 = DS_READ_B32 {base}, {offset}, 0, implicit $m0, implicit $exec"
        )
    };
    let apart = format!(
        "%0:vgpr_32 = V_ADD_CO_U32_e32 16, $vgpr0, implicit-def $vcc, implicit $exec; {}",
        load("%0", 0)
    );
    for (target, verdict) in [("amdgcn fiji", Proved), ("amdgcn tahiti", Wrong)] {
        rewrites(target, "$vgpr0", &apart, &[(verdict, &load("$vgpr0", 16))]);
    }
}

#[test]
fn a_relocation_that_is_relative_needs_its_pc() {
    let flagged = "target-flags(hexagon-pcrel) &g";
    let (relative, absolute) =
        (format!("%9:intregs = C4_addipc {flagged}"), format!("%9:intregs = A2_tfrsi {flagged}"));
    rewrites("hexagon", "$r0", &relative, &[(Unknown, &absolute)]);
    let sum = |base| {
        format!(
            "$sgpr4_sgpr5 = S_GETPC_B64; $sgpr6_sgpr7 = S_GETPC_B64; \
             %9:sreg_32 = S_ADD_U32 {base}, target-flags(amdgpu-rel32-lo) &g + 4, implicit-def $scc"
        )
    };
    rewrites(AMDGPU, "$sgpr0", &sum("$sgpr6"), &[(Unknown, &sum("$sgpr4"))]);
}

#[test]
fn a_load_that_drops_low_bits_needs_an_aligned_object() {
    let body =
        "bb.0:\n$v2 = LXVW4X $zero8, %stack.0\nBLR8 implicit $lr8, implicit $rm, implicit $v2";
    for (alignment, is_proved) in [(16, true), (4, false)] {
        let mut function = before("powerpc64 pwr8", body);
        function.text = function
            .edited(&[("type: spill-slot, size: 8", &format!("size: 32, alignment: {alignment}"))]);
        assert_eq!(function.compare(&[("LXVW4X", "LVX")]).verdict == Proved, is_proved);
    }
}

#[test]
fn a_weak_alias_may_be_replaced_when_the_program_is_linked() {
    for (linkage, is_proved) in [("", true), ("weak", false)] {
        let mut function = before(X86, "bb.0:\n$rax = MOV64ri @a\nRET 0, $rax");
        let module = format!(
            "@g = global i32 0\n  @a = {linkage} alias i32, ptr @g\n  define void @f() {{ ret void }}"
        );
        function.text = format!("--- |\n  {module}\n---\n{}", function.text);
        assert_eq!(function.compare(&[("MOV64ri @a", "MOV64ri @g")]).verdict == Proved, is_proved);
    }
}

#[test]
fn a_scalar_buffer_has_no_negative_offset() {
    let load = |base, offset| {
        format!(
            "%9:sreg_32 = S_BUFFER_LOAD_DWORD_SGPR_IMM $sgpr0_sgpr1_sgpr2_sgpr3, {base}, {offset}, 0"
        )
    };
    for (offset, verdict) in [(4, Proved), (-4, Unknown)] {
        let apart = format!(
            "%0:sreg_32 = S_ADD_U32 $sgpr4, {offset}, implicit-def $scc; {}",
            load("%0", 0)
        );
        rewrites(
            AMDGPU,
            "$sgpr0_sgpr1_sgpr2_sgpr3, $sgpr4",
            &apart,
            &[(verdict, &load("$sgpr4", offset))],
        );
    }
}

#[test]
fn a_base_register_may_get_its_def_late() {
    let load = "%9:gr32 = MOV32rm %0:gr32, 1, $noreg, target-flags(x86-gotoff) &g, $noreg";
    rewrites("i686", "$edi", load, &[(Unknown, &format!("%0:gr32 = MOVPC32r 0; {load}"))]);
}
