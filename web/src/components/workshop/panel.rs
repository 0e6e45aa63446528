//! The lesson beside the page.

use lanescope_protocol::lesson::{LessonView, Prose};
use lanescope_state::{Action, State};
use leptos::html::Div;
use leptos::prelude::*;

use super::prose::styled;
use super::steps::{go_back, go_on, view_of};
use super::{authoring, exercise};
use crate::components::widgets::mir_text::with_registers;
use crate::course;
use crate::store::Store;

#[component]
pub fn Panel() -> impl IntoView {
    let store = expect_context::<Store>();
    let view = store.select(view_of);
    let error = store.select(|state| state.lesson_view()?.clone().err());
    let is_editing = store.select(|state| state.work().is_editing_lesson);
    let is_presenting = store.select(State::is_presenting);
    let ends_course = store.select(|state| course::after(&state.work().lesson.name).is_none());
    let entry = store.select(State::entry);
    let go_to = move |step| store.dispatch(Action::GoToLessonStep(step));
    let close = move || store.dispatch(Action::CloseLesson);
    let title = move || view.read().as_ref().map_or("Lesson".into(), |view| view.title.clone());
    let step = Memo::new(move |_| view.read().as_ref().map_or(0, |view| view.step));
    let count = Memo::new(move |_| view.read().as_ref().map_or(0, |view| view.steps.len()));
    let body = NodeRef::<Div>::new();
    let position = Memo::new(move |_| (title(), step.get()));
    Effect::new(move || {
        position.get();
        body.get().inspect(|body| body.set_scroll_top(0));
    });
    let step_button = move |index: usize| {
        view! {
            <button
                aria-label=format!("Step {}", index + 1)
                title=move || view.read().as_ref().and_then(|view| view.steps.get(index).cloned())
                aria-current=move || (step.get() == index).then_some("step")
                on:click=move |_| go_to(index)
            >
                {index + 1}
            </button>
        }
    };
    let is_last = move || step.get() + 1 >= count.get();
    let ends = move || is_last() && ends_course.get();
    let onward = move || match (ends(), is_last()) {
        (true, _) => "Finish",
        (_, true) => "Next lesson",
        _ => "Next",
    };
    let content = move || {
        // Resetting a step clears what has been ticked in it.
        entry.get();
        match (view.get(), error.get()) {
            (Some(view), _) => step_view(store, &view),
            (None, error) => view! { <p role="alert">"Not opened: " {error} "."</p> }.into_any(),
        }
    };
    view! {
        <aside class="lesson" class:editing=is_editing aria-label="Lesson">
            <header>
                <h2>{title}</h2>
                <button class="quiet" aria-label="Close the lesson" on:click=move |_| close()>"×"</button>
            </header>
            <div class="lesson-tools">
                <nav aria-label="Steps">{move || (0..count.get()).map(step_button).collect_view()}</nav>
                <button class="quiet" hidden=move || !is_editing.get() on:click=move |_| authoring::save(store)>
                    "Save"
                </button>
                <span class="edits">{switch("Edit", "Change this lesson's file", is_editing, Action::EditLesson)}</span>
                {switch("Present", "Large type (Alt+Shift+P)", is_presenting, Action::Present)}
            </div>
            <Show when=move || is_editing.get()><authoring::Editor /></Show>
            {move || view.get().and_then(|view| authoring::problems(store, &view))}
            <div class="lesson-body" tabindex="0" role="group" aria-label="This step" aria-live="polite" node_ref=body>
                {content}
            </div>
            <footer>
                <button
                    title="Alt+Page Up"
                    aria-disabled=move || (step.get() == 0).to_string()
                    on:click=move |_| go_back(store)
                >
                    "Previous"
                </button>
                <button class="quiet" title="Undo your changes and your answer" on:click=move |_| go_to(step.get())>
                    "Reset step"
                </button>
                <button
                    class="primary"
                    title="Alt+Page Down"
                    on:click=move |_| if ends() { close() } else { go_on(store) }
                >
                    {onward}
                </button>
            </footer>
        </aside>
    }
}

fn switch(
    label: &'static str,
    title: &'static str,
    is_on: Memo<bool>,
    set: fn(bool) -> Action,
) -> AnyView {
    let store = expect_context::<Store>();
    view! {
        <button
            class="quiet"
            title=title
            aria-pressed=move || is_on.get().to_string()
            on:click=move |_| store.dispatch(set(!is_on.get()))
        >
            {label}
        </button>
    }
    .into_any()
}

fn step_view(store: Store, view: &LessonView) -> AnyView {
    let both_bullets = |a: &(Prose, String), b: &(Prose, String)| [a.0, b.0] == [Prose::Bullet; 2];
    let prose = view.prose.chunk_by(both_bullets).map(|run| match &run[0] {
        (Prose::Paragraph, text) => view! { <p>{styled(text)}</p> }.into_any(),
        (Prose::Verbatim, text) => view! { <pre>{with_registers(text)}</pre> }.into_any(),
        (Prose::Bullet, _) => {
            let items = run.iter().map(|(_, text)| view! { <li>{styled(text)}</li> });
            view! { <ul>{items.collect_view()}</ul> }.into_any()
        }
    });
    let title = Some(&view.steps[view.step]).filter(|title| !title.is_empty());
    view! {
        {title.map(|title| view! { <h3>{styled(title)}</h3> })}
        {prose.collect_view()}
        {view.exercise.as_ref().map(|it| exercise::exercise(store, it, view.marking.as_ref()))}
    }
    .into_any()
}
