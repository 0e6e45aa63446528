//! Text as people paste it reads as the MIR that it means.

use expect_test::expect;
use lanescope_core::{Document, Keep, Numbering, OpenError, declared_settings};
use lanescope_protocol::{Diagnostic, Settings};

/// The diagnostics, the verifier's errors and the bodies.
fn read(input: &str) -> String {
    let listed = |diagnostics: &[Diagnostic]| -> String {
        diagnostics.iter().map(|item| format!("{:?}: {}\n", item.severity, item.message)).collect()
    };
    match Document::open(input, &Settings::default(), Keep::LastStage) {
        Ok(document) => {
            let mut findings = document.last_stage().verify(0);
            findings.retain(Diagnostic::is_error);
            listed(document.diagnostics()) + &listed(&findings) + &bodies(&document)
        }
        Err(OpenError::Unusable(diagnostics)) => listed(&diagnostics),
        Err(other) => panic!("{other}"),
    }
}

fn bodies(document: &Document) -> String {
    let mir = document.last_stage().mir(Numbering::AsWritten);
    let body = mir.lines().skip_while(|line| !line.starts_with("body:"));
    body.filter_map(|line| Some(format!("{}\n", line.strip_prefix("  ")?))).collect()
}

const FILE: &str = "\
# RUN: llc -mtriple=hexagon %s
---
name: f
body: |
  bb.0:
    %0:intregs = A2_tfrsi 1
    $r0 = COPY %0
...
";

#[test]
fn wrapping_changes_nothing() {
    let prefixed = |prefix: &str| -> String {
        FILE.lines().map(|line| format!("{prefix}{line}\r\n")).collect()
    };
    for paste in [
        prefixed("    "),
        format!("On Monday, a reviewer wrote:\n{}Is this right?\n", prefixed("> ")),
        prefixed("> >> "),
        prefixed("# | "),
        prefixed("2026-01-01T10:00:00.07Z "),
        FILE.replace(' ', "\u{a0}"),
        FILE.replace('\n', "\r"),
        FILE.replace(" =", "\x1b[m ="),
        FILE.lines().map(|line| format!("\x1b[32m{line}\x1b[0m\n")).collect(),
        format!("\u{feff}See:\n```yaml\n{FILE}```\nThanks.\n"),
        format!("> ```\n{}> ```\n", prefixed("> ")),
    ] {
        assert_eq!(read(&paste), read(FILE), "{paste}");
    }
}

#[test]
fn an_error_is_placed_in_the_text_as_it_was_pasted() {
    let broken = FILE.replace("intregs", "intreg");
    let wrapped = format!("\u{feff}{}", broken.replace(' ', "\u{a0}").replace('%', "\x1b[1m%"));
    let opened = Document::open(&wrapped, &Settings::default(), Keep::LastStage);
    let Err(OpenError::Unusable(errors)) = opened else { panic!("the class is misspelled") };
    let span = errors[0].span.unwrap();
    assert_eq!(&wrapped[span.start as usize..span.end as usize], "intreg");
}

#[test]
fn gaps_and_notes_in_a_body_are_passed_over_aloud() {
    let dump = "# Machine code for function f: TracksLiveness
bb.0:
  %0:intregs = A2_tfrsi 1   <-- the %0 that is lost
  ^^^^
  [... 20 lines ...]
  and then it goes wrong:
  $r0 = A2_add %0, %7:intregs // here
  INLINEASM &\"a // b\", 1
# End machine code for function f.";
    expect![[r#"
        Note: the target is taken to be `hexagon`, from `A2_tfrsi`, `A2_add`, `intregs`
        Note: this is read as a comment
        Note: this is read as a comment
        Note: lines are left out here, so the function is read as a fragment
        Warning: this does not look like MIR, and is passed over
        Note: taken as inputs of the fragment: `%7`
        Note: this is read as a comment
        bb.0:
          %7:intregs = INPUT &"%7"
          %0:intregs = A2_tfrsi 1
          $r0 = A2_add %0, %7
          INLINEASM &"a // b", 1 /* sideeffect attdialect */
    "#]]
    .assert_eq(&read(dump));
    let document = Document::open(dump, &Settings::default(), Keep::LastStage).unwrap();
    let comparison = &document.last_stage().check(document.last_stage(), Default::default())[0];
    assert!(comparison.message.starts_with("Lines are left out"), "{comparison:?}");
    let plain = read(FILE);
    for (from, to) in [
        ("    $r0", "    --> $r0"),
        ("COPY %0", "COPY %0   (the lost one)"),
        ("COPY %0", "COPY %0 → lost"),
    ] {
        assert!(read(&FILE.replace(from, to)).ends_with(&plain), "{to}");
    }
    assert!(read(&FILE.replace("    $r0", "    ...\n    $r0")).ends_with("$r0 = COPY %0\n"));
}

#[test]
fn flags_and_keys_newer_than_llvm_22_are_kept() {
    let file = "name: f
registers:
  - { id: 7, class: intregs, rivals: [ '%9' ] }
  - { id: 9, class: intregs }
body: |
  bb.0:
    %7 = frame-setup brand-new A2_tfrsi 1
    %9 = COPY %7";
    let document = Document::open(file, &Settings::default(), Keep::LastStage).unwrap();
    let mir = document.last_stage().mir(Numbering::Llc);
    assert!(mir.contains("{ id: 0, class: intregs, rivals: [ '%1' ] }"), "{mir}");
    assert!(mir.contains("%0:intregs = frame-setup brand-new A2_tfrsi 1"), "{mir}");
    assert!(read(file).contains("LLVM 22 has no flag `brand-new`"));
    let on_operand = |flag: &str| read(&file.replace("COPY %7", &format!("COPY {flag} %7")));
    assert!(on_operand("fresh-lanes").contains("COPY %7, &\"fresh-lanes\""));
    assert!(on_operand("kiled").contains("Error: no operand flag `kiled`"));
}

#[test]
fn a_fragment_gets_a_target_classes_and_inputs() {
    let fragment = "Here is the part that goes wrong:
        %3.sub1 = V_MOV_B32_e32 %2, implicit $exec
        %4:vreg_64 = COPY %3
        $vgpr0 = V_ADD_U32_e32 $vgpr1, %4.sub0, implicit $exec
        S_CBRANCH_SCC1 %bb.7, implicit $scc";
    expect![[r#"
        Note: the target is taken to be `amdgcn`, from `V_MOV_B32_e32`, `$exec`, `vreg_64`
        Warning: this does not look like MIR, and is passed over
        Warning: classes are assumed: `%3:vreg_64`, `%2:vgpr_32`
        Note: taken as inputs of the fragment: `%3`, `%2`
        bb.0:
          successors: %bb.7(0x40000000), %bb.1(0x40000000)
          liveins: $vgpr1, $scc
          %3:vreg_64 = INPUT &"%3"
          %2:vgpr_32 = INPUT &"%2"
          %3.sub1:vreg_64 = V_MOV_B32_e32 %2, implicit $exec
          %4:vreg_64 = COPY %3
          $vgpr0 = V_ADD_U32_e32 $vgpr1, %4.sub0, implicit $exec
          S_CBRANCH_SCC1 %bb.7, implicit $scc
        bb.1:
          successors:
        bb.7:
    "#]]
    .assert_eq(&read(fragment));
}

#[test]
fn a_phi_in_a_fragment_gets_its_predecessors() {
    expect![[r#"
        Note: the target is taken to be `x86_64`, from `gr32`, `RET`
        Warning: classes are assumed: `%0:gr32`, `%1:gr32`
        Note: taken as inputs of the fragment: `%0`, `%1`
        bb.4:
          successors: %bb.1(0x40000000), %bb.2(0x40000000)
          %0:gr32 = INPUT &"%0"
          %1:gr32 = INPUT &"%1"
          G_BRINDIRECT $noreg
        bb.0:
          %2:gr32 = PHI %0, %bb.1, %1, %bb.2
          RET 0, %2
        bb.3:
          successors:
        bb.1:
          successors: %bb.0(0x80000000)
          G_BRINDIRECT $noreg
        bb.2:
          successors: %bb.0(0x80000000)
          G_BRINDIRECT $noreg
    "#]]
    .assert_eq(&read("%2:gr32 = PHI %0, %bb.1, %1, %bb.2\nRET 0, %2"));
}

#[test]
fn a_fragment_may_start_and_end_in_the_middle_of_a_block() {
    let fragment = "%0:gr32 = MOV32ri 1
        bb.5:
          successors: %bb.6, %bb.9
          %1:gr32 = PHI %0, %bb.4";
    expect![[r#"
        Note: the target is taken to be `x86_64`, from `gr32`, `MOV32ri`
        bb.4:
          successors: %bb.5(0x80000000)
          %0:gr32 = MOV32ri 1
        bb.5:
          successors: %bb.6(0x40000000), %bb.9(0x40000000)
          %1:gr32 = PHI %0, %bb.4
          G_BRINDIRECT $noreg
        bb.1:
          successors:
        bb.6:
          successors:
        bb.9:
    "#]]
    .assert_eq(&read(fragment));
}

#[test]
fn each_target_is_told_from_one_instruction() {
    for (instruction, triple) in [
        ("S_NOP 0", "amdgcn"),
        ("%1 = IMUL32rr %0, %0", "x86_64"),
        ("%1 = A2_addi %0, 1", "hexagon"),
        ("%1 = ADDWrr %0, %0", "aarch64"),
        ("%1 = ADDIW %0, 1", "riscv64"),
        ("%1 = t2ADDri %0, 1, 14, $noreg, $noreg", "thumbv7"),
        ("%1:g8rc = COPY $x3", "powerpc64le"),
        ("%1:gr64bit = COPY $r2d", "s390x"),
        ("$sp = ADDiu $sp, -8\nCFI_INSTRUCTION offset $ra_64, -4", "mipsel"),
        ("$sp_64 = DADDiu $sp_64, -8", "mips64el"),
    ] {
        assert_eq!(declared_settings(instruction).triple.as_deref(), Some(triple), "{instruction}");
    }
    assert_eq!(read("%1 = COPY %0"), "Error: the input does not say which target it is for\n");
}

#[test]
fn generated_check_lines_are_code() {
    let checks = "
    ; GFX9-LABEL: name: halves
    ; GFX9: liveins: $vgpr0_vgpr1
    ; GFX9-NEXT: {{  $}}
    ; GFX9-NEXT: [[COPY:%[0-9]+]]:vreg_64 = COPY $vgpr0_vgpr1
    ; GFX9-NEXT: S_ENDPGM 0, implicit [[COPY]].sub1
    ; GFX10: S_ENDPGM 0";
    expect![[r#"
        Note: the `GFX9` lines are read as MIR
        Note: the target is taken to be `amdgcn`, from `$vgpr0_vgpr1`, `vreg_64`, `S_ENDPGM`
        bb.0:
          liveins: $vgpr0_vgpr1
          %COPY:vreg_64 = COPY $vgpr0_vgpr1
          S_ENDPGM 0, implicit %COPY.sub1
    "#]]
    .assert_eq(&read(checks));
}

#[test]
fn llvm_ir_gets_the_command_that_makes_mir() {
    let opened =
        Document::open("define void @f() {\n  ret void\n}", &Settings::default(), Keep::LastStage);
    let Err(OpenError::Unusable(errors)) = opened else { panic!("IR is not MIR") };
    assert!(errors[0].help.as_ref().unwrap().contains("-stop-before="));
}

#[test]
fn names_from_other_versions_are_assumed_aloud() {
    let file = "# RUN: llc -mtriple=amdgpu9.00-amd-amdhsa %s
name: f
body: |
  bb.0:
    %0:vendor_class = V_MOV_B32_e32 0, implicit $exec
    %1:vreg_64 = SUBREG_TO_REG %0, %subreg.sub0
    %2:vgpr_32 = COPY %1.vendor_half
    $sgpr3_sgpr4_sgpr5 = COPY $vendor7
    S_NOP 0, csr_amdgpu_highregs, csr_vendor_call
    INLINEASM &\"\", sideeffect attdialect, regdef:SReg_32, def %3:sreg_32, reguse tiedto:$0, %3(tied-def 3)
    INLINEASM &\"\", 1 /* sideeffect attdialect */, 65545 /* reguse:VGPR_32 */, %0
";
    expect![[r#"
        Warning: classes are assumed: `%0:vgpr_32`
        Warning: LLVM 22 has no class `vendor_class` for this target; another is assumed
        Warning: LLVM 22 has no sub-register index `vendor_half` for this target; the instruction is taken to have side effects, on the whole register
        Warning: LLVM 22 has no register `sgpr3_sgpr4_sgpr5` for this target; an instruction that names it is taken to have side effects
        Warning: LLVM 22 has no register `vendor7` for this target; an instruction that names it is taken to have side effects
        Warning: `csr_amdgpu_highregs` is read as LLVM 22's `csr_amdgpu`
        Warning: LLVM 22 has no register mask `csr_vendor_call` for this target; it is taken to be `csr_amdgpu`
        bb.0:
          %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
          %1:vreg_64 = SUBREG_TO_REG 0, %0, %subreg.sub0
          %2:vgpr_32 = COPY %1, &"vendor_half"
          COPY def $sgpr3_sgpr4_sgpr5, $vendor7, implicit-def $sgpr3, implicit-def $sgpr4, implicit-def $sgpr5
          S_NOP 0, csr_amdgpu, csr_amdgpu
          INLINEASM &"", 1 /* sideeffect attdialect */, 1835018 /* regdef:SReg_32 */, def %3, 2147483657 /* reguse tiedto:$0 */, %3(tied-def 3)
          INLINEASM &"", 1 /* sideeffect attdialect */, 1245193 /* reguse:VGPR_32 */, %0
    "#]].assert_eq(&read(file));
    assert_eq!(
        read("%0:vreg_65 = IMPLICIT_DEF"),
        "Note: the target is taken to be `amdgcn`, from `vreg_65`\nError: no class `vreg_65`\n"
    );
}

#[test]
fn a_verifier_report_is_read_as_its_dump() {
    let report = "
# After Register Coalescer
# Machine code for function f: NoPHIs, TracksLiveness
Frame Objects:
  fi#-1: size=4, align=16, fixed, at location [SP+8]
  fi#0: size=4, align=4, at location [SP+8]
Jump Tables:
%jump-table.0: %bb.1

save/restore points:
save points:
%bb.0
restore points:
%bb.1
Function Live Ins: $edi in %0

0B\tbb.0.odd name:
\t  successors: %bb.1(0x80000000); %bb.1(100.00%)
\t  liveins: $edi
16B\t  %0:gr32 = COPY $edi
48B\t  %0:gr32 = ADD32rm %0:gr32(tied-def 0), %fixed-stack.0, 1, $noreg, 0, $noreg, implicit-def dead $eflags
64B\t  CALL64pcrel32 @g, <regmask $bh $bl $bp $bph $bpl $bx $ebp $ebx $hbp $hbx and 26 more...>, implicit $rsp, implicit $ssp

80B\tbb.1 (%ir-block.3):
\t; predecessors: %bb.0

96B\t  INLINEASM &\"nop\" [sideeffect] [attdialect], $0:[reguse:GR32], %0:gr32, $1:[clobber], implicit-def dead early-clobber $df, !5
112B\t  RET 0

# End machine code for function f.

*** Bad machine code: Live segment doesn't end at a valid instruction ***
- function:    f
- instruction: 48B\t%0:gr32 = COPY $edi
";
    expect![[r#"
        Note: the target is taken to be `x86_64`, from `$edi`, `gr32`, `ADD32rm`
        Note: LLVM's verifier said: Live segment doesn't end at a valid instruction
        bb.0:
          successors: %bb.1(0x80000000)
          liveins: $edi
          %0:gr32 = COPY $edi
          %0:gr32 = ADD32rm %0, %fixed-stack.0, 1, $noreg, 0, $noreg, implicit-def dead $eflags
          CALL64pcrel32 @g, csr_64, implicit $rsp, implicit $ssp
        bb.1 (%ir-block.3):
          INLINEASM &"nop", 1 /* sideeffect attdialect */, 2359305 /* reguse:GR32 */, %0, 12 /* clobber */, implicit-def dead early-clobber $df, !5
          RET 0
    "#]].assert_eq(&read(report));
}

#[test]
fn a_dump_from_before_2018_is_read() {
    let dump = "
# Machine code for function g: Post SSA
Frame Objects:
  fi#0: size=4, align=4, at location [SP]
Function Live Ins: %D0 in %vreg1

0B\tBB#0: derived from LLVM BB %start
\t    Live Ins: %D0 %R31
16B\t\t%vreg1<def> = COPY %D0<kill>; DoubleRegs:%vreg1
32B\t\t%vreg2:subreg_hireg<def,read-undef> = A2_tfrsi <ga:@table+8>; DoubleRegs:%vreg2
48B\t\tS2_storeri_io <fi#0>, 0, %vreg1:subreg_loreg; mem:ST4[FixedStack0] DoubleRegs:%vreg1
64B\t\tJ2_jump <BB#3>, %PC<imp-def,dead>
\t    Successors according to CFG: BB#3(0x80000000 / 0x80000000 = 100.00%)

80B\tBB#3: derived from LLVM BB %end
\t    Live Ins: %R31
\t    Predecessors according to CFG: BB#0
96B\t\t%R0<def> = COPY %vreg2:subreg_hireg; DoubleRegs:%vreg2
112B\t\tJMPret %R31, %PC<imp-def,dead>, %R0<imp-use,kill>

# End machine code for function g.
";
    expect![[r#"
        Note: the target is taken to be `hexagon`, from `DoubleRegs`, `A2_tfrsi`, `S2_storeri_io`
        Warning: `subreg_hireg` is read as LLVM 22's `isub_hi`
        Warning: `subreg_loreg` is read as LLVM 22's `isub_lo`
        Warning: `JMPret` is read as LLVM 22's `PS_jmpret`
        bb.0.start:
          successors: %bb.3(0x80000000)
          liveins: $d0, $r31
          %1:doubleregs = COPY killed $d0
          undef %2.isub_hi:doubleregs = A2_tfrsi @table + 8
          S2_storeri_io %stack.0, 0, %1.isub_lo :: (store (s32) into %stack.0)
          J2_jump %bb.3, implicit-def dead $pc
        bb.3.end:
          liveins: $r31
          $r0 = COPY %2.isub_hi
          PS_jmpret $r31, implicit-def dead $pc, implicit killed $r0
    "#]]
    .assert_eq(&read(dump));
}

#[test]
fn a_stale_subrange_is_found_in_the_dumps_own_numbers() {
    let dump = "
********** INTERVALS **********
%0 [16r,40r:0)[40r,96r:1) 0@16r 1@40r  L0000000000000003 [16r,64r:0) 0@16r  L000000000000000C [40r,96r:0) 0@40r  weight:0.000000e+00
RegMasks:
********** MACHINEINSTRS **********
# Machine code for function f: NoPHIs, TracksLiveness

0B\tbb.0:
16B\t  undef %0.sub0:vreg_64 = V_MOV_B32_e32 0, implicit $exec
40B\t  %0.sub1:vreg_64 = V_MOV_B32_e32 1, implicit $exec
48B\t  %1:vgpr_32 = COPY $vgpr0   <-- its interval is not pasted
64B\t  S_NOP 0, implicit %0.sub0:vreg_64
96B\t  S_ENDPGM 0, implicit %0:vreg_64

# End machine code for function f.
";
    let document = Document::open(dump, &Settings::default(), Keep::LastStage).unwrap();
    let rows = document.last_stage().pasted_intervals(0);
    let differences: Vec<_> = rows.iter().map(|row| row.difference.as_deref()).collect();
    let stale = "the pasted range lacks `[64r,96r)`, where the value is needed";
    assert_eq!(differences, [None, Some(stale), None]);
    assert_eq!((&*rows[1].pasted, &*rows[1].recomputed), ("[16r,64r)", "[16r,96r)"));
}

#[test]
fn a_hunk_in_the_ir_module_is_passed_over() {
    let code = "@@ -40 +40 @@\n-    S_NOP 0\n+    S_NOP 1\n";
    let module =
        "@@ -3 +3 @@\n-  define void @f() {\n+  define void @f() #0 {\n     %x = alloca i8\n";
    assert!(read(code).ends_with("S_NOP 0\n"));
    assert_eq!(read(&format!("{module}{code}")), read(code));
}

#[test]
fn braces_may_share_a_line_with_instructions() {
    let spread = "BUNDLE {\nS_NOP 0\n}\nS_NOP 1";
    assert_eq!(read(&spread.replace('\n', " ")), read(spread));
    assert!(read(spread).ends_with("}\n  S_NOP 1\n"));
}

#[test]
fn a_target_is_guessed_only_if_one_fits_well() {
    let first_line = |input| read(input).lines().next().unwrap().to_owned();
    let inputs = [
        "%0:gpr = ADDI_D $r0, 1\n$r4 = COPY %0\nPseudoRET implicit $r4",
        "%0:ld8 = LDIRdK 1\n$r24 = COPY %0",
        "%0:gpr = COPY $r4\n$r5 = COPY %0",
        "%0:wide = ZORK_ADD $zz1, $zz2\n$zz3 = ZORK_MUL %0, $r1",
        "%0 = COPY %1",
    ];
    expect![[r#"
        Note: the target is taken to be `loongarch64`, from `ADDI_D`, `PseudoRET`, `gpr`
        Note: the target is taken to be `avr`, from `ld8`, `LDIRdK`, `$r24`
        Error: the input does not say which target it is for, and its names fit these equally: `armv7a`, `bpfel`, `lanai`, `loongarch64`
        Error: the input does not say which target it is for, and its names fit none well: the closest has no `ZORK_ADD`, `$zz1`, `$zz2`
        Error: the input does not say which target it is for"#]].assert_eq(&inputs.map(first_line).join("\n"));
}
