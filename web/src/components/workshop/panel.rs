//! The lesson beside the page. Its text may come from a link, so it only ever becomes text nodes.

use lanescope_protocol::lesson::{LessonView, Prose};
use leptos::html::Div;
use leptos::prelude::*;

use super::{Workshop, authoring, course, exercise};
use crate::components::liveness::with_registers;

pub fn panel(workshop: Workshop) -> AnyView {
    let Workshop { view, is_editing, is_presenting, .. } = workshop;
    let title = move || view.read().as_ref().map_or("Lesson".into(), |view| view.title.clone());
    let step = Memo::new(move |_| view.read().as_ref().map_or(0, |view| view.step));
    let count = Memo::new(move |_| workshop.step_count());
    let body = NodeRef::<Div>::new();
    let position = Memo::new(move |_| (title(), step.get()));
    Effect::new(move || {
        position.track();
        body.get().inspect(|body| body.set_scroll_top(0));
    });
    let step_button = move |index: usize| {
        view! {
            <button
                aria-label=format!("Step {}", index + 1)
                title=move || view.read().as_ref().and_then(|view| view.steps.get(index).cloned())
                aria-current=move || (step.get() == index).then_some("step")
                on:click=move |_| workshop.go_to(index)
            >
                {index + 1}
            </button>
        }
    };
    let is_last = move || step.get() + 1 >= count.get();
    let ends = move || is_last() && course::after(&workshop.workspace.lesson.read().name).is_none();
    let onward = move || match (ends(), is_last()) {
        (true, _) => "Finish",
        (_, true) => "Next lesson",
        _ => "Next",
    };
    let content = move || match (&*view.read(), workshop.error.get()) {
        (Some(view), _) => step_view(workshop, view),
        (None, error) => view! { <p role="alert">{error}</p> }.into_any(),
    };
    view! {
        <aside class="lesson" class:editing=is_editing aria-label="Lesson">
            <header>
                <h2>{title}</h2>
                <button class="quiet" aria-label="Close the lesson" on:click=move |_| workshop.close()>"×"</button>
            </header>
            <div class="lesson-tools">
                <nav aria-label="Steps">{move || (0..count.get()).map(step_button).collect_view()}</nav>
                <button class="quiet" hidden=move || !is_editing.get() on:click=move |_| authoring::save(workshop)>
                    "Save"
                </button>
                <span class="edits">{switch("Edit", "Change this lesson's file", is_editing)}</span>
                {switch("Present", "Large type (Alt+Shift+P)", is_presenting)}
            </div>
            {move || is_editing.get().then(|| authoring::editor(workshop))}
            {move || authoring::problems(workshop)}
            <div class="lesson-body" tabindex="0" role="group" aria-label="This step" aria-live="polite" node_ref=body>
                {content}
            </div>
            <footer>
                <button
                    title="Alt+Page Up"
                    aria-disabled=move || (step.get() == 0).to_string()
                    on:click=move |_| workshop.go_back()
                >
                    "Previous"
                </button>
                <button class="quiet" title="Undo your changes and your answer" on:click=move |_| workshop.go_to(step.get())>
                    "Reset step"
                </button>
                <button
                    class="primary"
                    title="Alt+Page Down"
                    on:click=move |_| if ends() { workshop.close() } else { workshop.go_on() }
                >
                    {onward}
                </button>
            </footer>
        </aside>
    }
    .into_any()
}

fn switch(label: &'static str, title: &'static str, is_on: RwSignal<bool>) -> AnyView {
    view! {
        <button
            class="quiet"
            title=title
            aria-pressed=move || is_on.get().to_string()
            on:click=move |_| is_on.update(|is_on| *is_on ^= true)
        >
            {label}
        </button>
    }
    .into_any()
}

fn step_view(workshop: Workshop, view: &LessonView) -> AnyView {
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
        {view.exercise.as_ref().map(|it| exercise::exercise(workshop, it, view.marking.as_ref()))}
    }
    .into_any()
}

/// Sets `code` and **strong** text. A register in code is marked wherever the page shows it.
pub fn styled(text: &str) -> Vec<AnyView> {
    let mut pieces = Vec::new();
    for (index, piece) in text.split('`').enumerate() {
        if index % 2 == 1 {
            pieces.push(view! { <code>{with_registers(piece)}</code> }.into_any());
            continue;
        }
        pieces.extend(piece.split("**").enumerate().map(|(index, words)| match index % 2 {
            0 => words.to_owned().into_any(),
            _ => view! { <strong>{words.to_owned()}</strong> }.into_any(),
        }));
    }
    pieces
}
