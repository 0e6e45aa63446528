//! Moving on and back, through a lesson and then through the course.

use lanescope_protocol::lesson::LessonView;
use lanescope_state::{Action, Shared, State};

use crate::course;
use crate::store::Store;

pub fn view_of(state: &State) -> Option<Shared<LessonView>> {
    state.lesson_view()?.clone().ok()
}

pub fn go_back(store: Store) {
    if let Some(step) = store.peek(|state| state.lesson_place().step.checked_sub(1)) {
        store.dispatch(Action::GoToLessonStep(step));
    }
}

/// After a lesson's last step comes the course's next lesson.
pub fn go_on(store: Store) {
    let place = store.peek(|state| state.lesson_place().clone());
    if store.peek(view_of).is_some_and(|view| place.step + 1 < view.steps.len()) {
        store.dispatch(Action::GoToLessonStep(place.step + 1));
    } else if let Some(next) = course::after(&place.name) {
        store.dispatch(Action::OpenLesson(next));
    }
}
