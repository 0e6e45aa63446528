//! The examples of the defects in tail duplication and in load merging, under each variant.

use lanescope_core::{Document, Keep, LlcFlags, Numbering};
use lanescope_protocol::check::{CheckOptions, Comparison, Role, Side, Verdict};

const TAIL_DUPLICATION: &str = include_str!("../../examples/20-tail-duplication.mir");
const MERGE: &str = include_str!("../../examples/21-merge-across-m0.mir");

struct Outcome {
    output: String,
    comparison: Comparison,
}

impl Outcome {
    /// Runs the example as its RUN line says, but with these variants.
    fn of(example: &str, variants: &[&str]) -> Self {
        let command = example.lines().find_map(|line| line.strip_prefix("# RUN: ")).unwrap();
        let mut settings = LlcFlags::of_run_line(command).unwrap().settings;
        settings.variants = variants.iter().map(ToString::to_string).collect();
        let document = Document::open(example, &settings, Keep::EveryStage).unwrap();
        assert_eq!(document.diagnostics(), []);
        let after = document.last_stage();
        let comparison = document.stages()[0].check(after, CheckOptions::default()).remove(0);
        Self { output: after.mir(Numbering::AsWritten), comparison }
    }

    /// The line of the output that the checker marks with this role.
    fn marked(&self, role: Role) -> &str {
        let mut marks = self.comparison.marks.iter();
        let mark = marks.find(|mark| mark.side == Side::After && mark.role == role).unwrap();
        self.output.lines().nth(mark.line.unwrap() as usize - 1).unwrap().trim()
    }
}

#[test]
fn a_dropped_index_is_wrong_at_the_phi_on_the_new_edge() {
    let outcome = Outcome::of(TAIL_DUPLICATION, &["taildup-drops-subregs"]);
    assert_eq!(outcome.comparison.verdict, Verdict::Wrong);
    assert_eq!(
        outcome.marked(Role::Reader),
        "%5:intregs = PHI %1.isub_hi, %bb.0, %4, %bb.3, %1, %bb.1"
    );
    let lanes = outcome.comparison.marks.iter().filter_map(|mark| mark.lane.as_ref());
    assert_eq!(Vec::from_iter(lanes.map(|lane| &lane.name)), ["`%1`"]);
    assert!(outcome.comparison.message.contains("copies `%1` to `%5`, which has another width"));
    assert_eq!(outcome.comparison.path, ["bb.0", "bb.1", "bb.4"]);
}

#[test]
fn a_kept_index_is_proved_and_saves_the_jump() {
    let outcome = Outcome::of(TAIL_DUPLICATION, &["taildup-keeps-subregs"]);
    assert_eq!(outcome.comparison.verdict, Verdict::Proved);
    assert!(outcome.output.contains("PHI %1.isub_hi, %bb.0, %4, %bb.3, %1.isub_hi, %bb.1"));
    assert!(!outcome.output.contains("bb.2"));
}

#[test]
fn refusing_to_duplicate_is_proved_and_keeps_the_jump() {
    let outcome = Outcome::of(TAIL_DUPLICATION, &[]);
    assert_eq!(outcome.comparison.verdict, Verdict::Proved);
    assert!(outcome.output.contains("PHI %1.isub_hi, %bb.2, %4, %bb.3"));
}

#[test]
fn sinking_past_a_write_of_m0_is_wrong_at_the_sunk_user() {
    let outcome = Outcome::of(MERGE, &["merge-ignores-physregs"]);
    assert_eq!(outcome.comparison.verdict, Verdict::Wrong);
    assert!(outcome.marked(Role::Reader).starts_with("%4:vgpr_32 = V_INTERP_P1_F32 %3"));
    assert_eq!(outcome.marked(Role::Writer), "$m0 = S_MOV_B32 %2");
    assert_eq!(outcome.comparison.marks[0].lane.as_ref().unwrap().register, "$m0");
}

#[test]
fn stopping_at_the_write_is_proved_and_gives_up_the_merge() {
    let outcome = Outcome::of(MERGE, &["merge-stops-at-physreg-def"]);
    assert_eq!(outcome.comparison.verdict, Verdict::Proved);
    assert_eq!(outcome.output.matches("DS_READ_B32_gfx9").count(), 2);
}

#[test]
fn hoisting_the_second_load_is_proved_and_merges() {
    let outcome = Outcome::of(MERGE, &[]);
    assert_eq!(outcome.comparison.verdict, Verdict::Proved);
    assert!(outcome.output.contains("DS_READ2_B32_gfx9 %0, 2, 3, 0"));
}
