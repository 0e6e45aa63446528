//! Writing a lesson on the page, and what the engine finds wrong with one.

use lanescope_protocol::lesson::{LessonProblem, LessonView};
use lanescope_state::Action;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlTextAreaElement;

use super::prose::styled;
use crate::browser::{after_render, download};
use crate::store::Store;

pub fn save(store: Store) {
    store.peek(|state| {
        download("lesson.md", "text/markdown", state.lesson_text().unwrap_or_default())
    });
}

#[component]
pub fn Editor() -> impl IntoView {
    let store = expect_context::<Store>();
    let text = store.select(|state| state.lesson_text().unwrap_or_default().to_owned());
    view! {
        <textarea
            id="lesson-file"
            aria-label="Lesson file"
            spellcheck="false"
            prop:value=text
            on:input:target=move |event| store.dispatch(Action::RewriteLesson(event.target().value()))
        ></textarea>
    }
}

pub fn problems(store: Store, view: &LessonView) -> Option<AnyView> {
    let problems = Some(&view.problems).filter(|problems| !problems.is_empty())?;
    let item = |&LessonProblem { line, ref message }: &LessonProblem| {
        let find = move |_| {
            store.dispatch(Action::EditLesson(true));
            after_render(move || select_line(line).unwrap_or_default());
        };
        view! {
            <li class="message">
                <button class="place" on:click=find>{format!("line {line}")}</button>
                <p>{styled(message)}</p>
            </li>
        }
    };
    let items = problems.iter().map(item).collect_view();
    Some(
        view! { <ul class="lesson-problems" aria-label="Faults in the lesson">{items}</ul> }
            .into_any(),
    )
}

fn select_line(line: usize) -> Option<()> {
    let editor: HtmlTextAreaElement = document().get_element_by_id("lesson-file")?.unchecked_into();
    let text = editor.value();
    let end_of = |count| text.split_inclusive('\n').take(count).flat_map(str::encode_utf16).count();
    let (start, end) = (end_of(line - 1) as u32, end_of(line) as u32);
    // Focusing scrolls to a cursor, but not to a selection.
    editor.set_selection_range(start, start).ok()?;
    editor.focus().ok()?;
    editor.set_selection_range(start, end).ok()
}
