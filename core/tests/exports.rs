//! What leaves the page for a review thread.

use expect_test::expect;
use lanescope_core::Session;
use lanescope_protocol::Settings;
use lanescope_protocol::page::{Export, Request, Response, Snapshot, Update};

fn export(input: &str, export: Export) -> String {
    let mut session = Session::default();
    let previously_declared = Some(Settings::default());
    let update = Update { input: input.into(), previously_declared, ..Update::default() };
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
    expect![[r#"
        > Why does `%0` go?
        > \<b\>\@all\</b\>

        **proved** in `f` after `dead-mi-elimination`: On every path, the 1 defined lane that is observed keeps its value.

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
    "#]].assert_eq(&comment(&test_of("f", &body), "Why does `%0` go?\n<b>@all</b>"));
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
