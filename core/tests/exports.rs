//! What leaves the page for a review thread.

use expect_test::expect;
use lanescope_core::Session;
use lanescope_protocol::page::{Export, Request, Response, Snapshot, Update};
use lanescope_protocol::{CellAddress, Focus};

fn export(input: &str, export: Export) -> String {
    let mut session = Session::default();
    let update = Update { input: input.into(), ..Update::default() };
    session.handle(&Request::Update(Box::new(update))).unwrap();
    match session.handle(&Request::Export(Box::new(export))) {
        Ok(Response::Export(Ok(text))) => text,
        other => panic!("{other:?}"),
    }
}

fn comment(input: &str, note: &str) -> String {
    let (note, link) = (note.into(), "https://example.org/#1.x".into());
    export(input, Export::Comment { snapshot: Snapshot::default(), note, link })
}

fn test_of(name: &str, body: &[&str]) -> String {
    let run = "llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=dead-mi-elimination -o - %s";
    let body = body.join("\n    ");
    format!("# RUN: {run}\nname: {name}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    {body}\n")
}

#[test]
fn a_comment_has_the_note_the_verdict_the_diff_the_table_and_the_link() {
    let body = ["%0:sreg_32 = S_MOV_B32 1", "%1:sreg_32 = S_MOV_B32 2", "S_ENDPGM 0, implicit %1"];
    let comment = comment(&test_of("f", &body), "Why does `%0` go?\n<b>@all</b>");
    let (_, sentence) = comment.lines().nth(3).unwrap().split_once(": ").unwrap();
    expect![[r#"
        > Why does `%0` go?
        > \<b\>\@all\</b\>

        **proved** in `f` after `dead-mi-elimination`: ...

        ```diff
           bb.0:
        -    %0:sreg_32 = S_MOV_B32 1
             %1:sreg_32 = S_MOV_B32 2
             S_ENDPGM 0, implicit %1
        ```

        <details><summary>Live lanes</summary>

        **`f`**

        | Slot | Instruction | `%1` |
        |--:|:--|:-:|
        | 0B | `bb.0:` |   |
        | 16B | `%1:sreg_32 = S_MOV_B32 2` | D |
        | 32B | `S_ENDPGM 0, implicit %1` | K |

        Peak pressure: SReg_32 1

        `D` defined; `K` last read

        </details>

        [Open in Lanescope](<https://example.org/#1.x>)
    "#]]
    .assert_eq(&comment.replace(sentence, "..."));
}

#[test]
fn a_long_function_is_shown_around_its_finding() {
    let padding = "    %1:doubleregs = COPY $d1\n".to_owned() + &"    A2_nop\n".repeat(200);
    let example = include_str!("../../examples/20-tail-duplication.mir");
    let comment = comment(&example.replace("    %1:doubleregs = COPY $d1\n", &padding), "");
    assert!(comment.starts_with("**wrong** in"), "{comment}");
    let table = comment.split_once("<details>").unwrap().1;
    assert!(table.contains("= PHI") && table.lines().count() < 70, "{table}");
}

#[test]
fn markup_in_a_picture_stays_text() {
    let input = test_of("'</text><script>'", &["INLINEASM &\"<image href='x'/>\", 1"]);
    let picture = export(&input, Export::Picture(Snapshot::default()));
    assert!(picture.contains("&lt;/text&gt;&lt;script&gt;"), "{picture}");
    assert!(picture.contains("INLINEASM &amp;\"&lt;image"), "{picture}");
    assert!(!picture.contains("<script") && !picture.contains("<image"));
}

fn selecting(register: &str, row: usize) -> Snapshot {
    let cell = Some(CellAddress { register: register.into(), part: 1, row });
    Snapshot { focus: Focus { cell, ..Focus::default() }, ..Snapshot::default() }
}

#[test]
fn a_comment_and_a_picture_have_the_selection_and_its_answer() {
    let body = ["S_NOP 0, implicit-def %0:vreg_64", "S_NOP 1", "S_ENDPGM 0, implicit %0.sub1"];
    let (input, snapshot) = (test_of("f", &body), selecting("%0", 2));
    let picture = export(&input, Export::Picture(snapshot.clone()));
    assert!(picture.contains(">%0.sub1 is live here<"), "{picture}");
    let unselected = export(&input, Export::Picture(Snapshot::default()));
    assert_eq!(picture.matches("<rect ").count(), unselected.matches("<rect ").count() + 1);

    let comment =
        export(&input, Export::Comment { snapshot, note: String::new(), link: "x".into() });
    assert!(
        comment.contains("<details open>") && comment.contains("**%0.sub1 is live here**"),
        "{comment}"
    );
    assert!(comment.contains(r"| 32B | `S_NOP 1` |   | **\[\|\]** |"), "{comment}");
}

#[test]
fn a_wide_table_and_a_long_link_fit_in_a_comment() {
    let operands =
        |flag: &str| (0..600).map(|it| format!(", {flag} %{it}:vreg_64")).collect::<String>();
    let (first, last) = (
        format!("S_NOP 0{}", operands("implicit-def")),
        format!("S_ENDPGM 0{}", operands("implicit")),
    );
    let body = [&[first.as_str()], &["S_NOP 1"; 60][..], &[last.as_str()]].concat();
    for (link, has_link) in [("x".repeat(5000), true), ("x".repeat(70_000), false)] {
        let (snapshot, note) = (selecting("%599", 30), String::new());
        let comment = export(&test_of("f", &body), Export::Comment { snapshot, note, link });
        assert!(comment.chars().count() <= 65_536);
        assert!(
            comment.contains("`%599.sub1` |") && comment.contains("Registers left out: 588"),
            "{comment}"
        );
        assert_eq!(comment.contains("[Open in Lanescope]"), has_link);
    }
}

#[test]
fn a_copy_of_the_allocators_output_has_no_key_that_llc_lacks() {
    let test = test_of("f", &["%0:sreg_32 = S_MOV_B32 1", "S_ENDPGM 0, implicit %0"]);
    let copy =
        export(&test.replace("dead-mi-elimination", "greedy"), Export::Stage(Default::default()));
    assert!(copy.starts_with("# NOTE: ") && !copy.contains("assigned-phys:"), "{copy}");
}

#[test]
fn a_test_of_a_logs_step_runs_that_steps_pass() {
    let mut session = Session::default();
    let (output, pass) = (Some("S_ENDPGM 0".into()), Some("machine-cse".into()));
    let update = Update { input: "S_ENDPGM 0".into(), output, pass, ..Update::default() };
    session.handle(&Request::Update(Box::new(update))).unwrap();
    let Ok(Response::Export(Ok(test))) =
        session.handle(&Request::Export(Box::new(Export::LitTest)))
    else {
        panic!("there is no test")
    };
    assert!(test.contains(" -run-pass=machine-cse "), "{test}");
}
