//! The engine as the page sees it.

use lanescope_core::Session;
use lanescope_protocol::choices::{Choices, Declared};
use lanescope_protocol::page::{
    PassOutcome, Request, Response, Selection, StageView, Summary, Update,
};
use lanescope_protocol::{Position, Settings};

const EXAMPLE: &str = "\
# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=dead-mi-elimination,processimpdefs -o - %s
---
name: f
body: |
  bb.0:
    %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    S_ENDPGM 0
";

/// Over an empty text, for which the user chose `settings`.
fn paste(session: &mut Session, input: &str, settings: Settings) -> Summary {
    let mut choices = Choices::exactly(&settings);
    choices.leave_to(&Settings::default());
    choices.pass_on(&Declared::default());
    send(session, Update { input: input.into(), choices, ..Update::default() })
}

fn send(session: &mut Session, update: Update) -> Summary {
    match session.handle(&Request::Update(Box::new(update))) {
        Ok(Response::Update(summary)) => *summary,
        other => panic!("{other:?}"),
    }
}

fn stage(session: &mut Session, stage: Option<usize>) -> Option<StageView> {
    match session.handle(&Request::Stage(Selection { stage, function: None })) {
        Ok(Response::Stage(view)) => view,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_run_line_replaces_the_settings() {
    let chosen = Settings { triple: Some("hexagon".into()), ..Settings::default() };
    let summary = paste(&mut Session::default(), EXAMPLE, chosen);
    assert_eq!(summary.settings.cpu.as_deref(), Some("gfx900"));
    assert_eq!(summary.target.unwrap().triple, "amdgcn");
    assert_eq!(summary.outline.unwrap().passes, [PassOutcome::Changed, PassOutcome::Unchanged]);
}

#[test]
fn a_triple_alone_keeps_the_passes() {
    let input = "--- |\n  target triple = \"i686-pc-linux\"\n...\n---\nname: f\nbody: |\n  bb.0:\n";
    let passes = vec!["processimpdefs".to_owned()];
    let chosen =
        Settings { cpu: Some("gfx900".into()), passes: passes.clone(), ..Settings::default() };
    let summary = paste(&mut Session::default(), input, chosen);
    let expected = Settings { triple: Some("i686-pc-linux".into()), passes, ..Settings::default() };
    assert_eq!(summary.settings, expected);
    assert_eq!(summary.target.unwrap().triple, "i386");
}

#[test]
fn stages_before_an_unknown_pass_are_shown() {
    let mut session = Session::default();
    let passes = ["dead-mi-elimination", "no-such-pass", "processimpdefs"].map(String::from).into();
    let (_, input) = EXAMPLE.split_once('\n').unwrap();
    let settings = Settings { triple: Some("amdgcn".into()), passes, ..Settings::default() };
    let update =
        Update { input: input.into(), choices: Choices::exactly(&settings), ..Update::default() };
    let summary = send(&mut session, update);
    assert_eq!(summary.outline.unwrap().passes, [PassOutcome::Changed, PassOutcome::Failed]);
    assert!(summary.problems.iter().any(|problem| problem.message.contains("no-such-pass")));
    assert_eq!(stage(&mut session, Some(3)).unwrap().stage, 1);
}

#[test]
fn the_last_good_input_answers_queries() {
    let mut session = Session::default();
    assert_eq!(stage(&mut session, None), None);
    paste(&mut session, EXAMPLE, Settings::default());
    let summary = paste(&mut session, &EXAMPLE.replace("vgpr_32", "vgpr_31"), Settings::default());
    assert_eq!(summary.outline, None);
    assert_eq!(summary.problems[0].range.unwrap().start, Position { line: 5, column: 7 });
    assert!(stage(&mut session, Some(0)).unwrap().text.contains("%0:vgpr_32"));
}

#[test]
fn every_target_in_the_catalog_stays_chosen() {
    let mut session = Session::default();
    let Ok(Response::Catalog(catalog)) = session.handle(&Request::Catalog) else {
        panic!("no catalog")
    };
    for entry in catalog.targets {
        let chosen = Settings { triple: Some(entry.triple.clone()), ..Settings::default() };
        let summary = paste(&mut session, "name: f\nbody: |\n  bb.0:\n", chosen);
        assert_eq!(summary.problems, []);
        assert_eq!(summary.target.unwrap().triple, entry.triple);
    }
}
