//! What the checker says of the coalescer's examples under each variant.

use lanescope_core::{Document, Keep, Numbering, declared_settings};
use lanescope_protocol::Settings;
use lanescope_protocol::check::{CheckOptions, Comparison, Role, Side, Verdict};

const WRONG_LANES: &str = include_str!("../../examples/10-remat-wrong-lanes.mir");
const PAST_M0: &str = include_str!("../../examples/11-remat-past-m0.mir");
const ZERO_EXTENSION: &str = include_str!("../../examples/12-x86-zero-extension.mir");

struct Run {
    output: String,
    remarks: Vec<String>,
    comparison: Comparison,
}

impl Run {
    fn new(example: &str, variant: Option<&str>) -> Self {
        let variants = variant.into_iter().map(String::from).collect();
        let passes = vec!["register-coalescer".into()];
        let settings = Settings { variants, passes, ..declared_settings(example) };
        let document = Document::open(example, &settings, Keep::EveryStage).unwrap();
        let (before, after) = (&document.stages()[0], document.last_stage());
        Self {
            output: after.mir(Numbering::AsWritten),
            remarks: after.remarks(0).into_iter().map(|remark| remark.message).collect(),
            comparison: before.check(after, CheckOptions::default()).remove(0),
        }
    }

    #[track_caller]
    fn is(self, verdict: Verdict) -> Self {
        assert_eq!(self.comparison.verdict, verdict, "{:#?}\n{}", self.comparison, self.output);
        self
    }

    #[track_caller]
    fn shows(self, line: &str) -> Self {
        assert!(self.output.contains(line), "{}", self.output);
        self
    }

    /// The output's instruction with this role is `line`, and the finding names `lane`.
    #[track_caller]
    fn blames(self, role: Role, line: &str, lane: &str) {
        let marks = &self.comparison.marks;
        let mark = marks.iter().find(|mark| mark.side == Side::After && mark.role == role);
        let marked = mark.and_then(|mark| self.output.lines().nth(mark.line? as usize - 1));
        assert_eq!(marked.map(str::trim), Some(line), "{:#?}", self.comparison);
        assert!(self.comparison.message.contains(lane), "{}", self.comparison.message);
    }
}

#[test]
fn ignoring_lanes_leaves_the_copied_lanes_without_a_value() {
    Run::new(WRONG_LANES, Some("remat-ignores-lanes")).is(Verdict::Wrong).blames(
        Role::Writer,
        "undef %1.sub3:sgpr_128 = S_MOV_B32 4096",
        "%1.sub0",
    );
}

#[test]
fn the_default_and_the_workaround_keep_the_copy() {
    for variant in [None, Some("remat-same-index")] {
        Run::new(WRONG_LANES, variant).is(Verdict::Proved).shows("= COPY %0.sub0_sub1");
    }
}

#[test]
fn the_fix_repeats_the_def_of_the_copied_lanes() {
    Run::new(WRONG_LANES, Some("remat-by-lane"))
        .is(Verdict::Proved)
        .shows("%1:sreg_64 = S_MOV_B64 0");
}

#[test]
fn repeating_past_m0_reads_its_later_value() {
    Run::new(PAST_M0, Some("remat-past-implicit-uses")).is(Verdict::Wrong).blames(
        Role::Reader,
        "$vgpr0 = V_MOV_B32_e32 %0, implicit $exec, implicit $m0",
        "$m0",
    );
}

#[test]
fn the_default_says_that_m0_stopped_it() {
    let run = Run::new(PAST_M0, None).is(Verdict::Proved).shows("$vgpr0 = COPY %1");
    assert!(run.remarks.iter().any(|remark| remark.ends_with("its input `$m0` may have changed")));
}

#[test]
fn a_zero_extension_is_a_hazard_until_the_def_states_it() {
    Run::new(ZERO_EXTENSION, None).is(Verdict::Hazard);
    Run::new(ZERO_EXTENSION, Some("subreg-to-reg-implicit-def"))
        .is(Verdict::Proved)
        .shows("MOV32rr %0, implicit-def %2");
}
