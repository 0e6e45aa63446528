//! The two examples that end in allocation, under each variant, and the queries about allocation.

use lanescope_core::{Document, Keep, Numbering, OpenError, covering_indexes, declared_settings};
use lanescope_protocol::check::{CheckOptions, Verdict};
use lanescope_protocol::{LineIndex, Settings};

const CYCLE: &str = include_str!("../../examples/30-copy-bundle-cycle.mir");
const ZERO_EXTENSION: &str = include_str!("../../examples/31-lost-zero-extension.mir");

fn open(example: &str, variants: &[&str]) -> Document {
    let variants = variants.iter().map(|&name| name.into()).collect();
    let settings = Settings { variants, ..declared_settings(example) };
    Document::open(example, &settings, Keep::EveryStage).unwrap()
}

/// The input against each later stage.
fn verdicts(document: &Document) -> Vec<Verdict> {
    let (input, later) = document.stages().split_first().unwrap();
    later.iter().map(|stage| input.check(stage, CheckOptions::default())[0].verdict).collect()
}

#[test]
fn overlapping_indexes_make_a_cycle() {
    assert_eq!(declared_settings(CYCLE).variants, ["covering-overlaps"]);
    let document = open(CYCLE, &["covering-overlaps"]);
    assert_eq!(document.last_stage().pass_name(), Some("greedy"));
    assert_eq!(verdicts(&document), [Verdict::Proved]);
    let [error] = document.diagnostics() else { panic!("{:?}", document.diagnostics()) };
    assert!(error.message.contains("cycle in copy bundle"), "{}", error.message);
}

#[test]
fn disjoint_indexes_make_none() {
    let document = open(CYCLE, &[]);
    assert_eq!(verdicts(&document), [Verdict::Proved; 2]);
    assert_eq!(document.last_stage().mir(Numbering::Llc).matches(" = COPY ").count(), 3);
}

#[test]
fn the_zero_extension_is_lost_and_found() {
    use Verdict::{Hazard, Proved, Wrong};
    let (defect, fix) = ("moves-as-copies", "subreg-to-reg-implicit-def");
    assert_eq!(declared_settings(ZERO_EXTENSION).variants, [defect]);
    for (variants, expected) in [
        // The rewriter adds `implicit-def $rax`, which states the zeroing again.
        (&[][..], [Hazard, Hazard, Proved]),
        (&[defect], [Hazard, Hazard, Wrong]),
        (&[defect, fix], [Proved, Proved, Proved]),
        (&[defect, fix, "copy-ignores-implicit-defs"], [Proved, Proved, Wrong]),
    ] {
        assert_eq!(verdicts(&open(ZERO_EXTENSION, variants)), expected, "{variants:?}");
    }
}

#[test]
fn the_assignment_follows_lanes_into_registers_and_slots() {
    let mir = "
# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=greedy,virtregrewriter -stress-regalloc=1
name: spilled
tracksRegLiveness: true
body: |
  bb.0:
    S_NOP 0, implicit-def %0:vreg_64
    S_NOP 1, implicit-def dead $vgpr0_vgpr1
    S_ENDPGM 0, implicit %0.sub1
";
    let document = open(mir, &[]);
    let views: Vec<_> = document.stages().iter().map(|stage| stage.assignment(0)).collect();
    let [None, Some(view), None] = &views[..] else { panic!("only `greedy` leaves an assignment") };
    let stays = |rows| -> Vec<String> {
        let places = view.table(rows, |span| LineIndex::new(mir).range(span)).places;
        let stays =
            places.iter().flat_map(|place| place.stays.iter().map(move |stay| (place, stay)));
        stays
            .map(|(place, it)| {
                format!(
                    "{} {}.{} {}-{}",
                    place.name, it.original, it.lanes, it.first_row, it.last_row
                )
            })
            .collect()
    };
    let all = [
        "$vgpr0 %0.sub0 1-2",
        "$vgpr0 %0.sub0 4-4",
        "$vgpr1 %0.sub1 1-2",
        "$vgpr1 %0.sub1 4-5",
        "%stack.0 %0. 2-4",
    ];
    assert_eq!(stays(0..view.row_count()), all);
    assert_eq!(stays(3..4), ["%stack.0 %0. 2-4"]);
}

#[test]
fn covers_are_asked_for_by_words_or_by_mask() {
    let settings = Settings { triple: Some("amdgcn".into()), ..Settings::default() };
    let cover = |class, lanes| match covering_indexes(class, lanes, &settings) {
        Ok(indexes) => indexes.join(" "),
        Err(OpenError::Unusable(errors)) => errors[0].message.clone(),
        Err(other) => panic!("{other}"),
    };
    assert_eq!(cover("vreg_256", "0-2,5"), "sub0_sub1_sub2 sub5");
    assert_eq!(cover("VReg_128", "0xFC"), "sub1_sub2_sub3");
    assert_eq!(cover("vreg_128", "2-4"), "`vreg_128` has no lane 4: its lanes are 0 to 3");
    assert_eq!(cover("vreg_128", "0x100"), "`0x100` is not among the lanes of `vreg_128`, 0xFF");
    assert!(cover("vreg_128", "3-1").contains("is not a set of lanes"));
    assert_eq!(cover("vreg_129", "0"), "this target has no register class `vreg_129`");
}

#[test]
fn a_named_register_keeps_its_assignment_in_the_text() {
    let run = |text: &str, passes: &[&str]| {
        let passes = passes.iter().map(|&pass| pass.into()).collect();
        let settings = Settings { triple: Some("x86_64".into()), passes, ..Settings::default() };
        Document::open(text, &settings, Keep::LastStage).unwrap().last_stage().mir(Numbering::Llc)
    };
    let allocated = run("%sum:gr32 = COPY $edi\nNOOP implicit %sum\n", &["greedy"]);
    assert!(allocated.contains("id: '%sum', class: gr32, assigned-phys: '$edi'"), "{allocated}");
    assert!(run(&allocated, &["virtregrewriter"]).contains("NOOP implicit killed renamable $edi"));
}
