//! Random actions, with replies and failures arriving at random between them.

use fastrand::Rng;
use lanescope_protocol::choices::Setting;
use lanescope_protocol::lesson::LessonPlace;
use lanescope_protocol::page::{Pane, StepIndex};
use lanescope_protocol::{CellAddress, Tab};
use lanescope_state::{Action, PassEdit, Standing, TableAction, Worker};

use crate::browser::Page;
use crate::texts::{DEAD_LANES, DEFECT, LESSON, WINDOWS, broken_log, without_run_line};

const SEEDS: u64 = 32;
const ACTIONS: usize = 20;
const WORKERS: [Worker; 2] = [Worker::Engine, Worker::Checker];

fn pick<T: Clone>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())].clone()
}

fn text(random: &mut Rng) -> String {
    let texts =
        [DEAD_LANES, DEFECT, WINDOWS, &without_run_line(DEFECT), "$eax = COPY $ecx", "}{", ""];
    pick(random, &texts).into()
}

/// One of those that are a step in history.
fn opening(page: &mut Page, random: &mut Rng) -> Action {
    match random.u8(..6) {
        0 => Action::OpenExample(pick(random, &[DEAD_LANES, DEFECT]).into(), None),
        1 => page.file("own.mir", WINDOWS, pick(random, &[Pane::Input, Pane::Output])),
        2 => page.file("llc.log", &broken_log(pick(random, &["one", "two"])), Pane::Input),
        3 => page.file("lesson.md", LESSON, Pane::Input),
        4 => Action::OpenLesson(LessonPlace { name: "halves".into(), ..LessonPlace::default() }),
        _ => Action::Replace(text(random)),
    }
}

fn action(page: &mut Page, random: &mut Rng) -> Action {
    let cell = CellAddress { register: "%0".into(), part: 0, row: random.usize(..3) };
    match random.u8(..28) {
        0..4 => opening(page, random),
        4 => Action::Edit(
            Pane::Input,
            format!("{}{}", pick(random, &["x", "\n"]), *page.state.work().input),
        ),
        5 => Action::Edit(pick(random, &[Pane::Input, Pane::Output]), text(random)),
        6 => Action::StopComparing,
        7 => Action::SetNote("A note".into()),
        8 => Action::Choose(Setting::Cpu(pick(random, &[None, Some("gfx1030")]).map(String::from))),
        9 => Action::ChooseTarget(pick(random, &["amdgcn", "x86_64"]).into()),
        10 => Action::EditPasses(PassEdit::Add(
            pick(random, &["processimpdefs", "register-coalescer"]).into(),
        )),
        11 => Action::EditPasses(pick(random, &[PassEdit::Remove(0), PassEdit::Swap(0)])),
        12 => Action::SwitchVariant("remat-ignores-lanes".into(), random.bool()),
        13 => Action::SelectStage(random.usize(..3)),
        14 => Action::SelectTab(pick(random, &[Tab::Findings, Tab::Liveness])),
        15 => {
            Action::Table(pick(random, &[TableAction::ToggleQuiz, TableAction::ToggleTick(cell)]))
        }
        16 => Action::Table(TableAction::SelectCell(Some(cell))),
        17 => Action::SelectLogStep(StepIndex { function: 0, step: pick(random, &[0, 2, 9]) }),
        18 => Action::CloseLog,
        19 => Action::GoToLessonStep(random.usize(..3)),
        20 => Action::AnswerLesson(vec!["wrong".into()]),
        21 => pick(random, &[Action::WriteLesson, Action::CloseLesson]),
        22 => {
            Action::RewriteLesson(LESSON.replace("S_NOP 0", pick(random, &["S_NOP 0", "S_NOP 1"])))
        }
        23 => Action::ChooseRunLine(0),
        24 => Action::TreatImplicitDefAsValue(random.bool()),
        25 => pick(random, &[Action::StartReducing, Action::StopReducing]),
        26 => Action::Overdue(Worker::Checker),
        _ => Action::Retry,
    }
}

/// `fails` lets workers fail.
fn wander(page: &mut Page, random: &mut Rng, fails: bool) {
    for _ in 0..ACTIONS {
        match random.u8(..12) {
            0 => page.back(),
            1 => page.forward(),
            _ => {
                let action = action(page, random);
                page.act(action);
            }
        }
        for _ in 0..random.usize(..12) {
            let worker = pick(random, &WORKERS);
            match random.u8(..40) {
                0 if fails && page.state.awaits(worker) => {
                    page.act(Action::Reply(worker, Err("it broke".into())))
                }
                1..8 => drop(page.deliver_file()),
                _ => drop(page.reply(worker)),
            }
        }
    }
}

fn for_each_seed(fails: bool, check: impl Fn(&mut Page, &mut Rng, u64)) {
    for seed in 0..SEEDS {
        let (mut page, mut random) = (Page::on(DEAD_LANES), Rng::with_seed(seed));
        wander(&mut page, &mut random, fails);
        page.finish(Action::Retry);
        check(&mut page, &mut random, seed);
    }
}

#[test]
fn back_restores_the_work_and_its_results() {
    for_each_seed(false, |page, random, seed| {
        if page.state.work().input.is_empty() {
            page.finish(Action::Replace(DEFECT.into()));
        }
        let (left, review) = (page.state.work().clone(), page.state.review().cloned());
        let steps = page.earlier.len();
        let action = opening(page, random);
        page.finish(action);
        assert_eq!(page.earlier.len(), steps + 1, "seed {seed}");
        for _ in 0..ACTIONS / 2 {
            let action = self::action(page, random);
            page.act(action);
            page.reply(pick(random, &WORKERS));
        }
        while page.earlier.len() > steps {
            page.back();
        }
        assert_eq!(*page.state.work(), left, "seed {seed}");
        page.settle();
        assert_eq!(page.state.work().link(), left.link(), "seed {seed}");
        assert_eq!(page.state.review(), review.as_ref(), "seed {seed}");
    });
}

/// So nothing on the page depends on how it came to be there, or on the order of replies.
#[test]
fn a_links_reader_sees_what_its_author_sees() {
    for_each_seed(true, |author, _, seed| {
        let link = author.state.work().link();
        assert_ne!(author.state.standing(), Standing::Checking, "seed {seed}");
        if link.input.is_empty() {
            return;
        }
        let reader = Page::at(&link);
        assert_eq!(reader.state.standing(), author.state.standing(), "seed {seed}");
        assert_eq!(reader.state.review(), author.state.review(), "seed {seed}");
        assert_eq!(reader.state.lesson_view(), author.state.lesson_view(), "seed {seed}");
        if !author.state.is_stale() {
            assert_eq!(reader.state.settings(), author.state.settings(), "seed {seed}");
            assert_eq!(reader.output(), author.output(), "seed {seed}");
        }
    });
}

#[test]
fn an_edit_that_is_undone_changes_no_setting() {
    for_each_seed(false, |page, random, seed| {
        let (input, settings) = (page.state.work().input.to_string(), page.state.settings());
        if page.state.is_stale() {
            return;
        }
        for _ in 0..3 {
            let mut typo = input.clone();
            typo.insert(
                random.usize(..=input.len().min(160)),
                pick(random, &['x', ' ', '\n', '=']),
            );
            page.type_in(&typo);
        }
        page.type_in(&input);
        assert_eq!(page.state.settings(), settings, "seed {seed}");
    });
}
