//! Each hook on an instruction or two.

use std::sync::Arc;

use crate::isa::branches::{self, Condition, Exit};
use crate::isa::{Isa, TablesOnly, aliasing, moves};
use crate::mir::{Function, Inst, Instruction, Operand};
use crate::targets::{Subtarget, Target, Triple};
use crate::text::read::outline::Outline;

/// `machine` is a triple and perhaps a CPU. `code` is the first block, and two empty ones follow.
fn function(machine: &str, code: &str) -> Function {
    function_with(machine, "", code)
}

fn function_with(machine: &str, yaml: &str, code: &str) -> Function {
    let (triple, cpu) = machine.split_once(' ').unwrap_or((machine, ""));
    let triple = Triple::parse(triple).unwrap();
    let subtarget = Arc::new(Subtarget::new(Target::get(triple.arch).unwrap(), triple, cpu, &[]));
    let code = code.replace("; ", "\n    ");
    let text = format!("name: f\n{yaml}\nbody: |\n  bb.0:\n    {code}\n  bb.1:\n  bb.2:\n");
    let mut diagnostics = Vec::new();
    let mut file = crate::text::read::read(
        &Outline::of(&crate::text::Pasted::new(&text)),
        |_| subtarget.clone(),
        &mut diagnostics,
    );
    assert!(!diagnostics.iter().any(|it| it.is_error()), "{code}: {diagnostics:?}");
    file.functions.remove(0)
}

fn last(function: &Function) -> Inst {
    function.all_insts().last().unwrap()
}

/// The opcode and the immediates.
fn outline(function: &Function, instruction: &Instruction) -> String {
    let immediates = instruction.operands.iter().filter_map(Operand::imm);
    immediates
        .fold(instruction.name(function.target()).into(), |text, value| format!("{text} {value}"))
}

/// Each case is a machine, code, and what `ask` says of its last instruction. No answer is `""`.
fn check(cases: &[(&str, &str, &str)], ask: impl Fn(&mut Function, Inst) -> Option<String>) {
    for (machine, code, expected) in cases {
        let mut function = function(machine, code);
        let inst = last(&function);
        assert_eq!(ask(&mut function, inst).unwrap_or_default(), *expected, "{code}");
    }
}

#[test]
fn reverse_branch_condition() {
    let cases = [
        ("amdgcn", "S_CBRANCH_VCCNZ %bb.2, implicit $vcc", "S_CBRANCH_VCCZ"),
        ("amdgcn", "S_BRANCH %bb.2", ""),
        ("x86_64", "JCC_1 %bb.2, 4, implicit $eflags", "JCC_1 5"),
        ("hexagon", "J2_jumpfnew $p0, %bb.2, implicit-def $pc", "J2_jumptnew"),
        ("aarch64", "TBZW $w0, 3, %bb.2", "TBNZW 3"),
        ("aarch64", "Bcc 14, %bb.2, implicit $nzcv", ""),
        ("riscv64", "BGEU $x1, $x2, %bb.2", "BLTU"),
        ("thumbv7", "t2Bcc %bb.2, 11, $cpsr", "t2Bcc 10"),
        ("powerpc64", "BCC 76, $cr0, %bb.2", "BCC 68"),
        ("s390x", "BRC 14, 8, %bb.2, implicit $cc", "BRC 14 6"),
    ];
    check(&cases, |function, inst| {
        Some(outline(function, &branches::inverted(function.target(), &function[inst])?))
    });
}

#[test]
fn analyze_branch() {
    let float = "JCC_1 %bb.2, 5, implicit $eflags; JCC_1 %bb.2, 10, implicit $eflags";
    let cases = [
        ("x86_64", float, "either"),
        ("x86_64", "JCC_1 %bb.2, 4, implicit undef $eflags", ""),
        ("amdgcn", "$exec = S_MOV_B64_term $sgpr0_sgpr1; S_BRANCH %bb.2", "always"),
        ("aarch64", "CBZW $w0, %bb.2; B %bb.1", "one"),
        ("aarch64", "CBZW $w0, %bb.2; CBZW $w1, %bb.1", ""),
    ];
    check(&cases, |function, inst| {
        let exit = function.isa().analyze_branch(function, function.block_of(inst))?;
        let Exit::When { condition, .. } = exit else { return Some("always".into()) };
        Some(if matches!(*condition, Condition::One(_)) { "one" } else { "either" }.into())
    });
}

#[test]
fn commute_instruction() {
    let cases = [
        ("x86_64", "%0:gr32 = CMOV32rr $eax, $ecx, 4, implicit $eflags", "CMOV32rr 5"),
        (
            "x86_64",
            "%0:gr32 = SHLD32rri8 $eax, $ecx, 5, implicit-def dead $eflags",
            "SHRD32rri8 27",
        ),
        ("x86_64", "%0:gr32 = SHLD32rri8 $eax, $ecx, 5, implicit-def $eflags", ""),
        ("x86_64", "%0:vr128 = MOVSDrr $xmm0, $xmm1", "SHUFPDrri 2"),
        ("x86_64 haswell", "%0:vr128 = VMOVSSrr $xmm0, $xmm1", "VBLENDPSrri 14"),
        ("x86_64 haswell", "%0:vr128 = VCMPPSrri $xmm0, $xmm1, 1, implicit $mxcsr", ""),
        ("x86_64 skx", "%0:vk16 = VCMPPSZrri $zmm0, $zmm1, 1, implicit $mxcsr", "VCMPPSZrri 14"),
        (
            "amdgcn gfx900",
            "%0:vgpr_32 = V_SUB_U32_e32 $vgpr0, $vgpr1, implicit $exec",
            "V_SUBREV_U32_e32",
        ),
        ("armv7", "%0:gpr = MOVCCr $r0, $r1, 0, $cpsr", "MOVCCr 1"),
        ("s390x z13", "%0:gr64bit = LOCGR $r0d, $r1d, 14, 8, implicit $cc", "LOCGR 14 6"),
        ("powerpc", "%0:gprc = RLWIMI $r3, $r4, 0, 8, 15", "RLWIMI 0 16 7"),
    ];
    check(&cases, |function, inst| {
        Some(outline(
            function,
            &function.isa().commute_instruction(function, &function[inst], 1, 2)?,
        ))
    });
}

#[test]
fn is_copy_instr() {
    let cases = [
        ("x86_64", "$eax = MOV32rr $ecx", "copy of 1"),
        ("aarch64", "$w0 = ORRWrs $wzr, $w1, 0", "copy of 2"),
        ("aarch64", "$w0 = ORRWrs $wzr, $w1, 3", ""),
        ("riscv64", "$x1 = ADDI $x2, 0", "copy of 1"),
        ("riscv64", "$x1 = SUB $x0, $x2", ""),
        ("armv7", "$r0 = MOVr $r1, 14, $noreg, $noreg", "copy of 1"),
        ("armv7", "$r0 = MOVr $r1, 0, $cpsr, $noreg", ""),
        ("amdgcn", "$vgpr0 = V_MOV_B32_e32 $vgpr1, implicit $exec", "move of 1"),
        ("amdgcn", "$vgpr0 = V_MOV_B32_e32 $vgpr1, implicit $exec, implicit $m0", ""),
        ("powerpc", "$r3 = OR $r4, $r4", "move of 1"),
    ];
    check(&cases, |function, inst| {
        let (target, instruction) = (function.target(), &function[inst]);
        let copy =
            function.isa().is_copy_instr(target, instruction).map(|at| format!("copy of {at}"));
        copy.or(moves::source_position(target, instruction).map(|at| format!("move of {at}")))
    });
}

#[test]
fn convert_to_three_address() {
    let mac = "%2:vgpr_32 = V_MAC_F32_e32 $vgpr0, $vgpr1, %1, implicit $mode, implicit $exec";
    let free = format!("%1:vgpr_32 = COPY $vgpr2; {mac}");
    let literal = format!("%1:vgpr_32 = V_MOV_B32_e32 1000, implicit $exec; {mac}");
    let cases = [
        (
            "x86_64",
            "%0:gr64 = COPY $rdi; %1:gr64 = SHL64ri %0, 2, implicit-def dead $eflags",
            "LEA64r 4 0",
        ),
        ("x86_64", "%0:gr64 = COPY $rdi; %1:gr64 = SHL64ri %0, 2, implicit-def $eflags", ""),
        ("x86_64 skx", "%0:vr512 = VMOVAPSZrrk $zmm0, $k1, $zmm1", "VBLENDMPSZrrk"),
        ("amdgcn gfx900", &free, "V_MAD_F32_e64 0 0 0 0 0"),
        ("amdgcn gfx900", &literal, "V_MADAK_F32 1000"),
        ("s390x", "%0:gr64bit = NILL64 $r2d, 65280, implicit-def dead $cc", "RISBG 0 183 0"),
    ];
    check(&cases, |function, inst| {
        let instruction = function[inst].clone();
        let conversion = function.isa().convert_to_three_address(function, &instruction)?;
        Some(outline(function, conversion.instructions.last()?))
    });
}

#[test]
fn unfold_memory_operand() {
    let cases = [
        (
            "x86_64",
            "%0:gr32 = ADD32rm $eax, $rdi, 1, $noreg, 8, $noreg, implicit-def $eflags",
            "MOV32rm 1 8, ADD32rr",
        ),
        (
            "x86_64 skx",
            "%0:vr512 = VPADDDZrmb $zmm0, $rdi, 1, $noreg, 0, $noreg :: (load (s32))",
            "",
        ),
    ];
    check(&cases, |function, inst| {
        let class =
            function.isa().class_after_memory_unfold(&function.subtarget, &function[inst])?;
        let loaded = function.add_vreg_of(class).into();
        let code =
            function.isa().unfold_memory_operand(&function.subtarget, &function[inst], loaded)?;
        Some(code.map(|instruction| outline(function, &instruction)).join(", "))
    });
}

#[test]
fn clears_super_register() {
    let cases = [
        ("x86_64", "$xmm0 = MOVAPSrr $xmm1", ""),
        ("x86_64 haswell", "$xmm0 = VMOVAPSrr $xmm1", "zmm0"),
        ("x86_64", "$r8d = MOV32rr $ecx", "r8"),
        ("x86_64", "$eax = COPY $ecx", ""),
        ("aarch64", "$w30 = MOVZWi 0, 0", "lr"),
    ];
    check(&cases, |function, inst| {
        let (target, low) = (function.target(), function[inst].reg(0)?.reg.phys()?);
        function.isa().clears_super_register(target, function[inst].opcode, low).then_some(())?;
        Some(target.reg_name(function.isa().zero_extended_register(target, low)?).into())
    });
}

#[test]
fn are_mem_accesses_trivially_disjoint() {
    let after_store = |access| {
        let store = "DS_WRITE_B32_gfx9 %0, %0, 0, 0, implicit $exec :: (store (s32), addrspace 3)";
        format!("%0:vgpr_32 = COPY $vgpr0; {store}; {access}")
    };
    let code = [
        "%1:vgpr_32 = DS_READ_B32_gfx9 %0, 4, 0, implicit $exec :: (load (s32), addrspace 3)",
        "%1:vgpr_32 = DS_READ_B32_gfx9 %0, 2, 0, implicit $exec :: (load (s32), addrspace 3)",
        "%1:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec",
        "%1:vgpr_32 = FLAT_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec, implicit $flat_scr",
        "GLOBAL_LOAD_LDS_DWORD $vgpr0_vgpr1, 0, 0, implicit $m0, implicit $exec",
    ]
    .map(after_store);
    let expected = ["", "conflict", "", "conflict", "conflict"];
    let cases =
        Vec::from_iter(code.iter().zip(expected).map(|(code, it)| ("amdgcn gfx900", &**code, it)));
    check(&cases, |function, inst| {
        let store = function.all_insts().nth(1)?;
        aliasing::may_conflict(function, &function[store], &function[inst])
            .then(|| "conflict".into())
    });
}

#[test]
fn the_defaults_find_jumps_and_moves_in_the_tables() {
    let cases = [
        ("riscv64", "PseudoBR %bb.2", "jump"),
        ("riscv64", "BEQ $x1, $x2, %bb.2", ""),
        ("aarch64", "BR $x0", ""),
        ("s390x", "$r1d = LGR $r2d", "move"),
        ("armv7", "$r0 = MOVr $r1, 0, $cpsr, $noreg", ""),
    ];
    check(&cases, |function, inst| {
        let (target, instruction) = (function.target(), &function[inst]);
        let jump = TablesOnly.is_unconditional_branch(target, instruction).then_some("jump");
        jump.or(TablesOnly.is_move_reg(target, instruction).map(|_| "move")).map(String::from)
    });
    check(&[("aarch64", "RET_ReallyLR", "B")], |function, inst| {
        Some(outline(
            function,
            &TablesOnly.unconditional_branch(&function.subtarget, function.block_of(inst))?,
        ))
    });
}

#[test]
fn the_system_decides_how_the_stack_is_aligned() {
    let cases = [
        ("i386-linux-android", "16"),
        ("i386-apple-darwin", "16"),
        ("i386-unknown-freebsd14", "4"),
        ("x86_64-unknown-freebsd14", "16"),
        ("armv7-linux-gnu", "8"),
        ("armv7-apple-ios", "4"),
        ("armv7k-apple-watchos", "16"),
        ("thumbv7m-apple-darwin", "8"),
        ("armv7-netbsd", "4"),
        ("armv7-netbsd-eabi", "8"),
    ];
    check(&cases.map(|(triple, bytes)| (triple, "KILL", bytes)), |function, _| {
        Some(function.isa().stack_align(&function.subtarget)?.to_string())
    });
}

#[test]
fn a_function_reserves_the_pointers_that_it_needs() {
    let varying = |size: u32| {
        format!(
            "frameInfo:\n  localFrameSize: {size}\nstack:\n  - {{ id: 0, type: variable-sized }}"
        )
    };
    let realigned = "frameInfo:\n  maxAlignment: 64";
    let setup = "$r7 = frame-setup tMOVr $sp, 14, $noreg";
    let as_scratch = format!("{setup}; renamable $r7 = IMPLICIT_DEF");
    for (machine, yaml, code, name, is_reserved) in [
        ("thumbv6m", &*varying(0), "", "r6", true),
        ("thumbv7", &varying(124), "", "r6", false),
        ("thumbv7", &varying(128), "", "r6", true),
        ("armv7", &varying(128), "", "r6", false),
        ("thumbv6m", "", setup, "r7", true),
        ("thumbv6m", "", &as_scratch, "r7", false),
        ("aarch64", &varying(248), "", "x19", false),
        ("aarch64", &varying(256), "", "x19", true),
        ("aarch64 a64fx", &varying(0), "", "x19", true),
        ("riscv64 sifive-x280", realigned, "", "x9", true),
        ("riscv64", realigned, "", "x9", false),
        ("hexagon", "machineFunctionInfo:\n  stackAlignBaseReg: '$r16'", "", "r16", true),
        ("powerpc64le", realigned, "", "x30", true),
        ("powerpc64le", "", "$x3 = COPY $x2", "x2", true),
        ("powerpc64le", "", "renamable $x2 = COPY $x3", "x2", false),
        ("powerpc", "", "MovePCtoLR implicit-def $lr", "r30", true),
        ("powerpc", "", "", "r30", false),
        ("powerpc", realigned, "$r29 = OR $r1, $r1", "r29", true),
        ("x86_64 diamondrapids", "", "", "r16", false),
        ("x86_64 sapphirerapids", "", "", "r16", true),
    ] {
        let function = function_with(machine, yaml, code);
        let reg = function.target().reg_named(name).unwrap();
        assert_eq!(function.is_reserved(reg), is_reserved, "{machine}: {yaml} {code}");
    }
}
