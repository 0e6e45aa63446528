//! The user's own llc. The tests give the server's replies.

use lanescope_protocol::check::Verdict;
use lanescope_protocol::llc::{Ask, Compilation, Failure, Job, Reply, Sides, Status};
use lanescope_protocol::log::{LogFunction, LogStep};
use lanescope_protocol::page::StepIndex;
use lanescope_protocol::reduce::Progress;
use lanescope_state::{Action, LlcAction, Standing};

use crate::browser::Page;
use crate::texts::{DEAD_LANES, WINDOWS, log};

const IR: &str = "define void @f() {\n  ret void\n}\n";

impl Page {
    fn llc(&mut self, action: LlcAction) {
        self.finish(Action::Llc(action));
    }

    fn hear_of_build(&mut self, build: &str) {
        let status = Status { names: vec!["llc".into()], build: build.into(), progress: None };
        self.llc(LlcAction::Status(Ok(status)));
    }

    /// The one request that the server has got.
    fn run(&mut self) -> (u32, Job) {
        match &std::mem::take(&mut self.asked_of_server)[..] {
            [(serial, Ask::Run(job))] => (*serial, job.clone()),
            other => panic!("{other:?}"),
        }
    }

    fn answer(&mut self, compilation: Compilation) {
        let (serial, _) = self.run();
        self.llc(LlcAction::Reply(serial, Ok(Reply::Ran(compilation.into()))));
    }

    fn pass_on_show(&self) -> &str {
        &self.state.work().logged_step.as_ref().unwrap().pass
    }
}

/// Each pass is right, but for `join`.
fn compiled(passes: &[&str]) -> Compilation {
    let dump = |operand| log("f", &[("any", operand)]);
    let sides = |pass: &&str| Sides {
        before: dump("%0.sub1:vreg_64"),
        after: dump(if *pass == "join" { "%0.sub0:vreg_64" } else { "killed %0.sub1:vreg_64" }),
        rival: None,
    };
    let step = |&pass: &&str| LogStep { pass: pass.into(), title: pass.into(), has_changed: true };
    Compilation {
        functions: vec![LogFunction { name: "f".into(), steps: passes.iter().map(step).collect() }],
        sides: vec![passes.iter().map(sides).collect()],
        ..Compilation::default()
    }
}

fn page_with_ir() -> Page {
    let mut page = Page::on(DEAD_LANES);
    page.hear_of_build("first");
    page.finish(Action::Replace(IR.into()));
    page
}

#[test]
fn pasted_ir_goes_to_llc_and_opens_on_its_wrong_step() {
    let mut page = page_with_ir();
    assert!(page.state.is_busy() && page.verdict().is_none());
    page.answer(compiled(&["tidy", "join", "late"]));
    assert_eq!((page.pass_on_show(), page.verdict()), ("join", Some(Verdict::Wrong)));
    assert_eq!(page.state.log().unwrap().summary.total.proved, 2);
    page.back();
    assert!(page.state.work().llc.is_none() && **page.state.work().input == *DEAD_LANES);
}

#[test]
fn a_link_holds_llcs_output_and_runs_nothing_until_a_click() {
    let mut author = page_with_ir();
    author.answer(compiled(&["tidy", "join"]));
    let mut reader = Page::at(&author.state.work().link());
    assert_eq!(reader.verdict(), Some(Verdict::Wrong));
    reader.hear_of_build("first");
    reader.hear_of_build("second");
    reader.llc(LlcAction::EditSource(format!("{IR}; edited")));
    reader.finish(Action::Retry);
    assert!(reader.asked_of_server.is_empty() && reader.verdict().is_none());
    reader.llc(LlcAction::Use(0));
    assert!(reader.run().1.source.ends_with("; edited"));
}

#[test]
fn results_follow_typing_and_a_rebuild_and_keep_the_picked_step() {
    let mut page = page_with_ir();
    page.answer(compiled(&["tidy", "late"]));
    page.finish(Action::SelectLogStep(StepIndex { function: 0, step: 1 }));
    page.llc(LlcAction::EditSource(format!("{IR};")));
    let (outdated, _) = page.run();
    page.hear_of_build("second");
    page.llc(LlcAction::Reply(outdated, Ok(Reply::Ran(compiled(&["join"]).into()))));
    assert_eq!((page.pass_on_show(), page.state.standing()), ("late", Standing::Checking));
    page.answer(compiled(&["new", "tidy", "late"]));
    assert_eq!((page.pass_on_show(), page.state.standing()), ("late", Standing::Checked));
}

#[test]
fn a_refused_source_has_no_verdict_and_its_link_no_output() {
    let mut page = page_with_ir();
    page.answer(compiled(&["tidy"]));
    page.llc(LlcAction::EditSource("define".into()));
    page.answer(Compilation { failure: Some(Failure::default()), ..Compilation::default() });
    assert!(page.state.is_stale() && page.verdict().is_none());
    let link = page.state.work().link();
    assert_eq!((&*link.llc.unwrap().text, &*link.input, link.output), ("define", "", None));
    page.llc(LlcAction::EditSource(IR.into()));
    assert_eq!(page.verdict(), None);
    page.answer(compiled(&["tidy"]));
    assert_eq!(page.verdict(), Some(Verdict::Proved));
}

#[test]
fn llcs_passes_follow_those_of_the_pipeline() {
    let mut page = Page::on(WINDOWS);
    page.hear_of_build("first");
    page.use_passes(&["dead-mi-elimination"]);
    page.llc(LlcAction::AddPass("machine-cse".into()));
    assert_eq!(page.run().1.flags, "-run-pass=dead-mi-elimination,machine-cse");
    page.llc(LlcAction::SetFlags("--run-pass=none -O3".into()));
    page.run();
    page.llc(LlcAction::AddPass("machine-sink".into()));
    assert_eq!(page.run().1.flags, "-O3 -run-pass=machine-sink");
}

#[test]
fn a_reduction_replaces_the_source_and_a_cancelled_one_is_stopped() {
    let mut page = page_with_ir();
    page.answer(compiled(&["join"]));
    for action in [Action::StartReducing, Action::StopReducing, Action::StartReducing] {
        page.finish(action);
    }
    let asked = std::mem::take(&mut page.asked_of_server);
    let [(_, Ask::Reduce(_)), (_, Ask::Stop), (serial, Ask::Reduce(_))] = asked[..] else {
        panic!("{asked:?}")
    };
    let progress = Progress {
        finding: String::new(),
        tried: 5,
        instructions: 2,
        original_instructions: 9,
        is_done: true,
    };
    page.llc(LlcAction::Reply(serial, Ok(Reply::Reduced(progress, "small".into()))));
    assert_eq!(page.run().1.source, "small");
    assert_eq!(page.state.reduction().unwrap().status, "Reduced from 9 instructions to 2");
}
