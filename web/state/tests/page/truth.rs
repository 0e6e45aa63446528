//! The page says only what holds of the text on screen.

use std::fs;

use lanescope_protocol::check::Verdict;
use lanescope_protocol::log::StepCounts;
use lanescope_protocol::page::{Pane, PassOutcome, StepIndex};
use lanescope_state::{Action, PassEdit, Standing, StepFilter, Worker};

use crate::browser::Page;
use crate::texts::{DEAD_LANES, DEFECT, broken_log, log};

#[test]
fn text_that_cannot_be_read_has_no_verdict() {
    for pane in [Pane::Input, Pane::Output] {
        let mut page = Page::on(DEAD_LANES);
        page.finish(Action::Edit(Pane::Output, DEAD_LANES.into()));
        assert_eq!(page.verdict(), Some(Verdict::Proved));
        page.finish(Action::Edit(pane, DEAD_LANES.replace("vgpr_32", "vgpr_31")));
        assert_eq!(page.state.standing(), Standing::Unreadable);
        assert_eq!(
            (page.state.review(), page.state.pass_outcomes(), page.state.test()),
            (None, None, None)
        );

        // Nor does the old verdict come back while the mended text is checked.
        page.act(Action::Edit(pane, DEFECT.into()));
        while page.reply(Worker::Engine) {}
        assert_eq!((page.state.standing(), page.state.review()), (Standing::Checking, None));
    }
}

#[test]
fn a_new_pass_does_not_wear_an_old_verdict() {
    let mut page = Page::on(DEAD_LANES);
    page.act(Action::EditPasses(PassEdit::Swap(0)));
    assert_eq!((page.state.review(), page.state.pass_outcomes()), (None, None));
}

#[test]
fn a_hard_proof_does_not_delay_the_output_and_is_dropped_when_outdated() {
    let mut page = Page::on(DEAD_LANES);
    for name in ["first_name", "second_name"] {
        page.act(Action::Edit(Pane::Input, DEAD_LANES.replace("dead_lanes", name)));
        while page.reply(Worker::Engine) {}
        assert!(page.output().unwrap().contains(name));
        assert_eq!(page.state.standing(), Standing::Checking);
    }
    page.reply(Worker::Checker);
    page.act(Action::Overdue(Worker::Checker));
    assert!(page.reply(Worker::Checker) && page.reply(Worker::Checker));
    assert_eq!(page.state.review().unwrap().headline.as_ref().unwrap().function, "second_name");
}

#[test]
fn a_checker_that_fails_leaves_the_output_and_no_verdict() {
    let mut page = Page::on(DEAD_LANES);
    page.act(Action::Edit(Pane::Input, DEFECT.into()));
    while page.reply(Worker::Engine) {}
    page.finish(Action::Reply(Worker::Checker, Err("it gave no answer".into())));
    assert_eq!((page.state.standing(), page.verdict()), (Standing::Stopped, None));
    assert!(!page.state.is_stale() && page.output().unwrap().contains("descriptor_base"));
    page.finish(Action::Retry);
    assert_eq!((page.state.failure(), page.verdict()), (None, Some(Verdict::Wrong)));
}

#[test]
fn a_log_counts_each_verdict_by_function_and_by_pass() {
    let unreadable = log("odd", &[("first", "%0.sub9:vreg_63"), ("tidy", "%0.sub8:vreg_63")]);
    let mut page = Page::on(DEAD_LANES);
    page.open("llc.log", &(unreadable + &broken_log("f")));
    let log = page.state.log().unwrap();
    assert_eq!(log.summary.total.to_string(), "1 proved, 1 unknown, 1 wrong, 1 with no change");
    assert_eq!(log.summary.functions[0].1, StepCounts { unknown: 1, ..StepCounts::default() });
    let tidy = StepCounts { unknown: 1, proved: 1, ..StepCounts::default() };
    assert_eq!(log.summary.passes[0], ("tidy".into(), tidy));

    let listed = |pass: Option<&str>, verdict| {
        let filter = StepFilter { pass: pass.map(String::from), verdict };
        Vec::from_iter(log.steps_under(&filter).map(|(at, _)| (at.function, at.step)))
    };
    assert_eq!(listed(Some("tidy"), None), [(0, 0), (1, 0)]);
    assert_eq!(listed(Some("tidy"), Some(Verdict::Proved)), [(1, 0)]);
    assert_eq!(listed(None, Some(Verdict::Wrong)), [(1, 2)]);
}

#[test]
fn a_log_step_that_stops_the_checker_is_unknown() {
    let mut page = Page::on(DEAD_LANES);
    let action = page.file("llc.log", &(broken_log("f") + &broken_log("g")), Pane::Input);
    page.act(action);
    // It is read and indexed, and its first step is fetched.
    assert!(page.deliver_file() && page.reply(Worker::Checker) && page.reply(Worker::Checker));
    page.finish(Action::Reply(Worker::Checker, Err("it gave no answer".into())));
    let total = page.state.log().unwrap().summary.total;
    assert_eq!(total.to_string(), "1 proved, 2 unknown, 1 wrong, 2 with no change");
}

/// The lane that `join` changes was undefined until `forget`, which only the whole log shows.
#[test]
fn a_log_steps_chip_and_bar_agree() {
    let operands = ["undef %0.sub1:vreg_64", "%0.sub1:vreg_64", "%0.sub0:vreg_64"];
    let passes: Vec<_> = ["first", "forget", "join"].into_iter().zip(operands).collect();
    let mut page = Page::on(DEAD_LANES);
    page.open("llc.log", &log("f", &passes));
    for step in 0..2 {
        let at = StepIndex { function: 0, step };
        page.finish(Action::SelectLogStep(at));
        assert!(page.verdict().is_some());
        assert_eq!(page.verdict(), page.state.log().unwrap().verdict(at));
    }
}

#[test]
fn every_line_that_a_verdict_names_is_a_link_to_that_line_on_screen() {
    let other =
        "---\nname: other\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n";
    let mut page = Page::on(&DEFECT.replacen("---\n", &format!("{other}---\n"), 1));
    page.use_passes(&["dead-mi-elimination", "register-coalescer", "dead-mi-elimination"]);
    let headline = page.state.review().unwrap().headline.clone().unwrap();
    assert_eq!((headline.verdict, headline.stage), (Verdict::Wrong, 2));
    assert!(!headline.links.is_empty(), "{}", headline.message);
    assert_eq!(
        headline.message.matches("line ").count(),
        headline.links.len(),
        "{}",
        headline.message
    );
    for link in headline.links {
        page.finish(Action::Reveal(link.selection, Some(link.place)));
        assert_eq!(page.revealed.take(), Some(link.place));
        assert_eq!(page.state.work().selection.function.as_deref(), Some("descriptor_base"));
        let text = if link.place.pane == Pane::Input {
            &page.state.work().input
        } else {
            page.output().unwrap()
        };
        let number = link.place.range.start.line as usize;
        assert!(link.words.ends_with(&format!("line {}", number + 1)));
        assert!(text.lines().nth(number).unwrap().contains(" S_"), "{}", link.words);
    }
}

#[test]
fn an_examples_title_says_what_goes_wrong_in_it() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let entries = [folder.join("llc"), folder].into_iter().flat_map(|it| fs::read_dir(it).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "mir")) {
        let (text, mut page) = (fs::read_to_string(&path).unwrap(), Page::default());
        let output = fs::read_to_string(path.with_extension("out")).ok();
        page.finish(Action::OpenExample(text.clone(), output));
        let found = match page.verdict() {
            Some(Verdict::Wrong) => Some("miscompile)"),
            _ if page.state.pass_outcomes().unwrap().contains(&PassOutcome::Failed) => {
                Some("crash)")
            }
            Some(Verdict::Hazard) => Some("hazard)"),
            _ => None,
        };
        let title = text.lines().next().unwrap();
        assert_eq!(title.rsplit_once(" (").map(|(_, claim)| claim), found, "{title}");
    }
}
