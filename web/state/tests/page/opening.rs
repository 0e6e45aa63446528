//! Opening anything replaces the whole state, in one step of history.

use lanescope_protocol::check::Verdict;
use lanescope_protocol::page::{Export, Pane, Request, Snapshot, StepIndex};
use lanescope_state::{Action, Worker};

use crate::browser::Page;
use crate::texts::{DEAD_LANES, DEFECT, WINDOWS, broken_log};

#[test]
fn a_file_is_not_compared_with_what_was_there() {
    let mut after_log = Page::on(DEAD_LANES);
    after_log.open("llc.log", &broken_log("f"));
    let mut in_comparison = Page::on(DEAD_LANES);
    in_comparison.finish(Action::Edit(Pane::Output, DEFECT.into()));
    for mut page in [after_log, in_comparison] {
        let (steps, left) = (page.earlier.len(), page.state.work().clone());
        page.open("own.mir", WINDOWS);
        assert_eq!(page.state.work().link(), Page::on(WINDOWS).state.work().link());
        assert!(page.state.log().is_none() && page.verdict().is_none());
        assert_eq!(page.earlier.len(), steps + 1);
        page.back();
        assert_eq!(*page.state.work(), left);
    }
}

#[test]
fn back_from_a_second_log_returns_to_the_first() {
    let mut page = Page::on(DEAD_LANES);
    page.open("one.log", &broken_log("one"));
    page.open("two.log", &broken_log("two"));
    page.back();
    assert!(page.state.log().is_none());
    page.settle();
    assert_eq!(page.state.log().unwrap().functions[0].name, "one");
    assert!(page.state.work().input.contains("function one"));
    assert_eq!(page.verdict(), Some(Verdict::Wrong));
}

#[test]
fn editing_a_step_leaves_the_log() {
    let mut page = Page::on(DEAD_LANES);
    page.open("llc.log", &broken_log("f"));
    let input = page.state.work().input.to_string();
    page.finish(Action::Edit(Pane::Output, input));
    assert!(page.state.log().is_none() && page.state.work().logged_step.is_none());
    assert_eq!(page.verdict(), Some(Verdict::Proved));
}

#[test]
fn a_link_to_a_step_names_its_pass() {
    let mut page = Page::on(DEAD_LANES);
    page.open("llc.log", &broken_log("f"));
    assert_eq!(page.state.work().log.unwrap().at, StepIndex { function: 0, step: 2 });
    let mut reader = Page::at(&page.state.work().link());
    assert_eq!(reader.state.work().logged_step.as_ref().unwrap().pass, "join");
    let (snapshot, note, link) = (Snapshot::default(), String::new(), String::new());
    let comment = reader.export(Export::Comment { snapshot, note, link }).unwrap();
    assert!(comment.starts_with("**wrong** in `f` after `join`"), "{comment}");
    for export in [Export::Mir, Export::LitTest] {
        let file = reader.export(export).unwrap();
        assert!(file.lines().next().unwrap().contains(" -run-pass=join "), "{file}");
    }
}

#[test]
fn a_file_that_cannot_be_read_shows_nothing_of_the_last() {
    let mut page = Page::on(DEAD_LANES);
    page.open("bad.mir", &DEFECT.replace("sgpr_128", "sgpr_127"));
    assert_eq!((page.output(), page.state.outline()), (None, None));
}

#[test]
fn a_compressed_file_is_refused_by_name() {
    for (name, text) in [("llc.log.GZ", WINDOWS), ("llc.log", "\u{1f}\u{fffd}\u{8}")] {
        let mut page = Page::on(DEAD_LANES);
        page.open(name, text);
        let notice = page.state.notice().unwrap();
        assert!(notice.contains(name) && notice.contains("gzip"), "{notice}");
        assert_eq!(*page.state.work().input, DEAD_LANES);
    }
}

#[test]
fn a_reduction_is_a_step_in_history() {
    let mut page = Page::on(DEFECT);
    page.finish(Action::StartReducing);
    assert!(page.state.reduction().unwrap().status.starts_with("Reduced from"));
    assert_eq!(page.verdict(), Some(Verdict::Wrong));
    page.back();
    assert_eq!(*page.state.work().input, DEFECT);
    assert_eq!(page.state.reduction(), None);
}

#[test]
fn edits_made_while_the_engine_is_busy_collapse_into_the_latest() {
    let mut page = Page::on(DEAD_LANES);
    for count in 1..=5 {
        page.act(Action::Edit(Pane::Input, DEAD_LANES.to_owned() + &"\n".repeat(count)));
    }
    let mut lengths = Vec::new();
    while let Some(request) = page.posted[0].front() {
        if let Request::Update(update) = request {
            lengths.push(update.input.len() - DEAD_LANES.len());
        }
        page.reply(Worker::Engine);
    }
    assert_eq!(lengths, [1, 5]);
}
