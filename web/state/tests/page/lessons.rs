//! Following a lesson, and writing one.

use lanescope_protocol::check::Verdict;
use lanescope_protocol::lesson::LessonPlace;
use lanescope_protocol::{State as Link, Tab, link};
use lanescope_state::{Action, Standing, Worker};

use crate::browser::Page;
use crate::texts::{DEAD_LANES, LESSON};

fn named(name: &str) -> Action {
    Action::OpenLesson(LessonPlace { name: name.into(), ..LessonPlace::default() })
}

#[test]
fn typing_in_the_lesson_keeps_an_edit_of_the_input() {
    let mut page = Page::on(DEAD_LANES);
    page.finish(Action::WriteLesson);
    let edited = format!("{DEAD_LANES}# mine\n");
    page.type_in(&edited);
    let text = page.state.lesson_text().unwrap().replace("Say what", "@show cfg\nTell what");
    page.finish(Action::RewriteLesson(text));
    assert_eq!(*page.state.work().input, edited);
    assert_eq!(page.state.work().tab, Tab::Cfg);
}

#[test]
fn rewriting_the_listing_leaves_an_edit_of_the_input_in_history() {
    let mut page = Page::on(DEAD_LANES);
    page.open("lesson.md", LESSON);
    page.type_in(DEAD_LANES);
    page.finish(Action::RewriteLesson(LESSON.replace("S_NOP 0", "S_NOP 7")));
    assert!(page.state.work().input.contains("S_NOP 7"));
    page.back();
    assert_eq!(*page.state.work().input, DEAD_LANES);
}

#[test]
fn there_is_no_verdict_until_the_learner_has_given_one() {
    let mut page = Page::on(DEAD_LANES);
    page.finish(named("halves"));
    page.finish(Action::GoToLessonStep(1));
    assert_eq!((page.state.standing(), page.state.review()), (Standing::Concealed, None));
    page.finish(Action::AnswerLesson(vec!["proved".into()]));
    assert_eq!(page.verdict(), Some(Verdict::Wrong));
    page.back();
    assert_eq!(page.state.review(), None);
}

#[test]
fn a_lesson_that_cannot_be_fetched_leaves_the_work() {
    let mut page = Page::on(DEAD_LANES);
    page.finish(named("missing"));
    assert_eq!(page.state.notice(), Some("not found"));
    assert!(*page.state.work().input == DEAD_LANES && page.state.lesson_view().is_none());
}

#[test]
fn a_link_with_only_a_lesson_shows_nothing_else_while_that_is_fetched() {
    let mut page = Page::on(DEAD_LANES);
    page.finish(Action::WriteLesson);
    let lesson = LessonPlace { name: "halves".into(), ..LessonPlace::default() };
    page.act(Action::OpenAddress(link::encode(&Link { lesson, ..Link::default() }).unwrap()));
    while page.reply(Worker::Engine) {}
    assert!(page.state.is_busy() && !page.state.is_stale() && page.state.lesson_view().is_none());
    page.settle();
    assert!(page.output().unwrap().contains("halves") && !page.state.is_busy());
}
