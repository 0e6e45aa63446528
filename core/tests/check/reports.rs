//! What a verdict says, and where it points.

use lanescope_core::{Document, Keep, Numbering};
use lanescope_protocol::Settings;
use lanescope_protocol::check::{CheckOptions, Role, Side, Verdict};

use crate::{AMDGPU, Before, before};

fn two_words() -> Before {
    before(
        AMDGPU,
        "bb.0:
         liveins: $vgpr0, $scc
         undef %4.sub1:vreg_64 = V_NOT_B32_e32 $vgpr0, implicit $exec
         %1:vgpr_32 = V_FFBH_U32_e32 $vgpr0, implicit $exec
         S_CBRANCH_SCC1 %bb.2, implicit $scc
         bb.1:
         %4.sub0 = COPY %1
         bb.2:
         S_NOP 0, implicit %4",
    )
}

#[test]
fn wrong_names_the_reader_both_values_the_writer_and_the_path() {
    let edits = [("%4.sub0 = COPY %1", "%4.sub0 = COPY %1; %4.sub1 = COPY %1")];
    let comparison = two_words().compare(&edits);
    assert_eq!(
        comparison.message,
        "`S_NOP` (after, line 14) reads `%4.sub1` as 0x3, the result of `V_FFBH_U32_e32` (after, line 8); before the \
         pass it read 0xeb7b4fff, the result of `V_NOT_B32_e32` (before, line 7). `COPY` (after, line 12) overwrote \
         the right value. Path: bb.0, bb.1, bb.2. Inputs: `$vgpr0` = 0x1484b000, `$scc` = 0x1704d000, seed 0."
    );
    let places: Vec<_> =
        comparison.marks.iter().map(|it| (it.side, it.role, it.line.unwrap())).collect();
    assert_eq!(
        places,
        [
            (Side::After, Role::Reader, 14),
            (Side::Before, Role::Source, 7),
            (Side::After, Role::Source, 8),
            (Side::Before, Role::Reader, 13),
            (Side::After, Role::Writer, 12),
        ]
    );
    let (reader, text) = (&comparison.marks[0], two_words().edited(&edits));
    let (span, lane) = (reader.span.unwrap(), reader.lane.as_ref().unwrap());
    assert_eq!(&text[span.start as usize..span.end as usize], "S_NOP 0, implicit %4");
    assert_eq!((&*lane.register, &*lane.mask), ("%4", "000000000000000C"));
}

#[test]
fn a_stage_that_a_pass_made_is_marked_in_its_printed_text() {
    let function = two_words();
    let settings = Settings { passes: vec!["dead-mi-elimination".into()], ..function.settings() };
    let [right, broken] =
        [&function.text, &function.edited(&[("%4.sub0 = COPY", "undef %4.sub0 = COPY")])]
            .map(|text| Document::open(text, &settings, Keep::EveryStage).unwrap());
    let check = |after: &Document| {
        right.stages()[0].check_function(0, after.last_stage(), CheckOptions::default()).unwrap()
    };
    assert_eq!((check(&right).verdict, check(&right).compared_lanes), (Verdict::Proved, 3));

    let span = check(&broken).marks[0].span.unwrap();
    let printed = broken.last_stage().mir(Numbering::AsWritten);
    assert_eq!(&printed[span.start as usize..span.end as usize], "S_NOP 0, implicit %4");
}

#[test]
fn a_proof_says_if_it_rests_on_a_guessed_mask() {
    let says_so = |mask: &str| {
        let body = format!("bb.0:\nCALL64pcrel32 @g, {mask}, implicit $rsp\nRET 0");
        let comparison = before(crate::X86, &body).compare(&[]);
        assert_eq!(comparison.verdict, Verdict::Proved);
        comparison.message.contains("a guess at a register mask")
    };
    assert!(says_so("<regmask $bh $bl $bp $bph $bpl $bx $ebp $ebx $hbp $hbx and 27 more...>"));
    assert!(!says_so("csr_64"));
}

#[test]
fn an_output_takes_its_target_from_the_input() {
    let text = two_words().text;
    let input = format!("# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=none %s\n{text}");
    let before = Document::open(&input, &Settings::default(), Keep::LastStage).unwrap();
    let settings = before.settings_for_output(&text, &Settings::default());
    let after = Document::open(&text, &settings, Keep::LastStage).unwrap();
    let verdict = before.last_stage().check(after.last_stage(), CheckOptions::default())[0].verdict;
    assert_eq!((verdict, settings.cpu.as_deref()), (Verdict::Proved, Some("gfx900")));
}

#[test]
fn an_output_takes_the_cpu_of_the_function_over_a_guessed_one() {
    let module = "--- |\n  define void @f() #0 { ret void }\n  attributes #0 = { \"target-cpu\"=\"tahiti\" }";
    let text = format!("{module}\n...\n---\n{}", two_words().text);
    let before = Document::open(&text, &Settings::default(), Keep::LastStage).unwrap();
    let settings = before.settings_for_output(&text, &Settings::default());
    assert_eq!(settings.cpu.as_deref(), Some("tahiti"));
}

#[test]
fn a_witness_names_its_function_unless_that_is_the_first() {
    let mut two =
        before(crate::X86, "bb.0:\n liveins: $edi, $esi\n $eax = COPY $edi\n RET 0, $eax");
    two.text = format!("---\n{}---\n{}", two.text.replace("name: f", "name: g"), two.text);
    let [old, new] = [two.text.clone(), two.text.replace("COPY $edi", "COPY $esi")].map(|text| {
        lanescope_core::Document::open(&text, &two.settings(), lanescope_core::Keep::LastStage)
            .unwrap()
    });
    let comparisons = old.last_stage().check(new.last_stage(), two.options).into_iter();
    let names = comparisons.map(|it| it.witness.unwrap().arguments[0] == "--function=f");
    assert_eq!(Vec::from_iter(names), [false, true]);
}

#[test]
fn a_new_branch_on_an_undefined_register_names_it_and_the_cause() {
    let select = "$x10 = PseudoCCMOVGPR $x11, $x12, 4, $x10, $x11";
    let body = format!("bb.0:\nliveins: $x10, $x11, $x12\n{select}\nPseudoRET implicit $x10");
    let branch = "bb.1:; liveins: $x10, $x11; BLTU $x11, $x12, %bb.3; bb.2:; liveins: $x11; \
                  $x10 = ADDI $x11, 0; bb.3:; liveins: $x10";
    let message = before("riscv64--", &body).compare(&[(select, branch)]).message;
    let start =
        "`BLTU` (after, line 9) reads `$x12` as undefined. It is not among the live-ins of bb.1";
    assert!(message.starts_with(start), "{message}");
}
