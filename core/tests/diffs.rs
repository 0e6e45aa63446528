//! Diffs, whose hunks are fragments with a before and an after.

use lanescope_core::{Document, Keep, Numbering, diff_sides};
use lanescope_protocol::Settings;
use lanescope_protocol::check::{CheckOptions, Comparison, Verdict};

fn open(text: &str) -> Document {
    let settings = Settings { triple: Some("amdgcn".into()), ..Settings::default() };
    Document::open(text, &settings, Keep::LastStage).unwrap()
}

fn compare([before, after]: [String; 2]) -> Vec<Comparison> {
    open(&before).last_stage().check(open(&after).last_stage(), CheckOptions::default())
}

fn verdict(sides: [String; 2]) -> Verdict {
    compare(sides)[0].verdict
}

/// `NAME verdict` for each piece of the diff.
fn verdicts(diff: &str) -> Vec<String> {
    let comparisons = compare(diff_sides(diff).unwrap());
    comparisons.iter().map(|it| format!("{} {}", it.function, it.verdict)).collect()
}

/// `; ` parts the rows, each of which starts with its mark. `lead` goes between mark and text.
fn hunk(lead: &str, rows: &str) -> String {
    let rows = rows.split("; ").map(|row| format!("{}    {lead}{}\n", &row[..1], &row[1..]));
    format!("@@ -10,4 +10,4 @@ body: |\n{}", String::from_iter(rows))
}

fn file(name: &str, hunks: &[String]) -> String {
    format!("diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n{}", hunks.concat())
}

const KILLS: &str = " [[A:%[0-9]+]]:vgpr_32 = COPY $vgpr0; -S_ENDPGM 0, implicit [[A]]; +S_ENDPGM 0, implicit killed [[A]]";
const SWAPS: &str = " [[A:%[0-9]+]]:vreg_64 = COPY $vgpr0_vgpr1; -S_ENDPGM 0, implicit [[A]].sub0; +S_ENDPGM 0, implicit [[A]].sub1";

#[test]
fn a_hunk_of_mir_is_a_before_and_an_after() {
    let hunk = |new: &str| {
        format!(
            "--- a/f.mir\n+++ b/f.mir\n@@ -7,3 +7,2 @@ body: |\n-    %2:vgpr_32 = COPY %1.sub1\n\
             -    S_NOP 0, implicit %2\n+    S_NOP 0, implicit {new}\n     S_ENDPGM 0, implicit %1:vreg_64\n"
        )
    };
    assert_eq!(verdict(diff_sides(&hunk("%1.sub1")).unwrap()), Verdict::Proved);
    assert_eq!(verdict(diff_sides(&hunk("%1.sub0")).unwrap()), Verdict::Wrong);
}

#[test]
fn changed_check_lines_are_the_subject_and_not_the_input_below_them() {
    let review = "
     ; CHECK-NEXT: [[COPY:%[0-9]+]]:vreg_64 = COPY $vgpr0_vgpr1
-    ; CHECK-NEXT: S_ENDPGM 0, implicit [[COPY]].sub0
+    ; CHECK-NEXT: S_ENDPGM 0, implicit [[COPY]].sub1
     %0:vreg_64 = COPY $vgpr0_vgpr1
";
    assert_eq!(verdict(diff_sides(review).unwrap()), Verdict::Wrong);
}

#[test]
fn a_yaml_list_is_not_a_diff() {
    assert_eq!(diff_sides("name: f\nflags:\n  - WWM_REG\nbody: |\n  bb.0:\n"), None);
}

#[test]
fn every_file_and_prefix_is_checked_and_what_is_not_mir_is_passed_over() {
    let diff = [
        file("Pass.cpp", &[hunk("", "-LLVM_DEBUG(dbgs() << MI);; +MachineInstr *MI = nullptr;")]),
        file("add.ll", &[hunk("; X64-NEXT: ", "-testl %eax, %eax; +testl %ecx, %eax")]),
        file(
            "ir.ll",
            &[hunk("; CHECK-NEXT: ", "-[[T:%.*]] = add i32 1, 2; +[[T:%.*]] = or i32 1, 2")],
        ),
        file("a.mir", &[hunk("; GFX9-NEXT: ", KILLS)]),
        file("b.mir", &[hunk("; CHECK-NEXT: ", SWAPS)]),
    ];
    assert_eq!(verdicts(&diff.concat()), ["fragment proved", "fragment.2 wrong"]);

    let labelled = |prefix: &str, rows| {
        let rows = hunk(&format!("; {prefix}-NEXT: "), rows);
        format!("     ; {prefix}-LABEL: name: f\n{}", rows.split_once('\n').unwrap().1)
    };
    let both = format!("@@ -1 +1 @@\n{}{}", labelled("GFX9", KILLS), labelled("GFX10", SWAPS));
    assert_eq!(verdicts(&both), ["f proved", "f.2 wrong"]);
}

#[test]
fn lines_count_in_the_pasted_file() {
    let diff = file("a.mir", &[hunk("; CHECK-NEXT: ", KILLS), hunk("; CHECK-NEXT: ", SWAPS)]);
    let diff = format!("Is this right?\n```diff\n{diff}```\n");
    let message = &compare(diff_sides(&diff).unwrap())[1].message;
    assert!(diff.lines().nth(12).unwrap().ends_with("[[A]].sub1"));
    assert!(message.contains("(after, line 13)"), "{message}");

    let broken = diff.replace("vreg_64", "vreg_65");
    let error = Document::open(&broken, &Settings::default(), Keep::LastStage).err().unwrap();
    let lanescope_core::OpenError::Unusable(diagnostics) = error else { panic!("{error}") };
    let span = diagnostics.iter().find(|it| it.is_error()).unwrap().span.unwrap();
    assert_eq!(&broken[span.start as usize..span.end as usize], "vreg_65");
}

#[test]
fn a_hunk_is_proved_only_if_what_it_leaves_in_registers_agrees() {
    let mov = |to: &str, value| format!("{to} = V_MOV_B32_e32 {value}, implicit $exec");
    let (one, two) = (mov("%1:vgpr_32", 1), mov("%1:vgpr_32", 2));
    for (rows, expected) in [
        ("-$vgpr0 = COPY %1; +$vgpr0 = COPY %2".to_owned(), Verdict::Unknown),
        (format!("-{one}; +{two}"), Verdict::Unknown),
        (format!("-{one}; -S_NOP 0; +S_NOP 0"), Verdict::Unknown),
        (format!(" {one}; +{}", mov("$vgpr3", 0)), Verdict::Unknown),
        (
            format!(
                " {one}; -%2.sub0:vreg_64 = COPY %1; -S_NOP 0, implicit %2.sub0; +S_NOP 0, implicit %1"
            ),
            Verdict::Unknown,
        ),
        (
            format!(
                " {one}; -$vgpr0 = COPY %1; +$vgpr0 = COPY %2; +S_BRANCH %bb.3; -S_BRANCH %bb.3"
            ),
            Verdict::Unknown,
        ),
        (format!(" {one}; -$vgpr0 = COPY %1; +$vgpr0 = COPY killed %1"), Verdict::Proved),
        (
            format!(" {one}; -%2:vgpr_32 = COPY %1; -$vgpr0 = COPY %2; +$vgpr0 = COPY %1"),
            Verdict::Proved,
        ),
        (format!(" {one}; -dead {}", mov("$vgpr3", 0)), Verdict::Proved),
        // Nothing is compared.
        ("-KILL $vgpr0; +KILL $vgpr1".to_owned(), Verdict::Unknown),
    ] {
        assert_eq!(verdict(diff_sides(&hunk("", &rows)).unwrap()), expected, "{rows}");
    }
}

#[test]
fn a_register_that_an_earlier_hunk_renamed_is_no_proof_of_a_fault() {
    let renames = hunk("", "-%2:vgpr_32 = COPY $vgpr0; +%1:vgpr_32 = COPY $vgpr0");
    let reads = hunk("", "-S_NOP 0, implicit %2, implicit %1; +S_NOP 0, implicit %1, implicit %2");
    assert_eq!(verdicts(&reads), ["fragment wrong"]);
    assert_eq!(verdicts(&(renames + &reads)), ["fragment unknown", "fragment.2 unknown"]);
}

#[test]
fn a_diff_that_adds_or_removes_a_file_is_read_as_that_file() {
    let test = "# RUN: llc -mtriple=amdgcn %s\n---\nname: f\nbody: |\n  bb.0:\n    ; CHECK: S_NOP 1\n    S_NOP 0\n...\n";
    let mir = |text: &str| open(text).last_stage().mir(Numbering::Llc);
    for mark in ['+', '-'] {
        let rows = String::from_iter(test.lines().map(|line| format!("{mark}{line}\n")));
        let diff = file("t.mir", &[format!("@@ -0,0 +1,8 @@\n{rows}")]);
        assert_eq!(diff_sides(&diff), None);
        assert_eq!(mir(&diff), mir(test));
    }
}

#[test]
fn the_notes_of_many_hunks_are_summarized() {
    let hunks = vec![hunk("", "-S_NOP 0, implicit %1; +S_NOP 0, implicit killed %1"); 20];
    let document = open(&hunks.concat());
    let messages = Vec::from_iter(document.diagnostics().iter().map(|it| it.message.as_str()));
    let expected = [
        "the input is a diff; this is its old side",
        "classes are assumed: `%1:vgpr_32` (and 19 more like this)",
        "taken as inputs of the fragment: `%1` (and 19 more like this)",
    ];
    assert_eq!(messages, expected);
}
