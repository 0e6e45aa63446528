//! Writing a lesson on the page, and what the engine finds wrong with one.

use lanescope_protocol::lesson::{HEADING, LessonPlace, LessonProblem};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlTextAreaElement;

use super::Workshop;
use super::panel::styled;
use crate::browser::download;

/// Begins a lesson about what is on the page.
pub fn start(workshop: Workshop) {
    let state = untrack(|| workshop.workspace.state());
    let settings = &state.settings;
    let flags = [
        ("-mtriple", settings.triple.clone().unwrap_or_default()),
        ("-march", settings.march.clone().unwrap_or_default()),
        ("-mcpu", settings.cpu.clone().unwrap_or_default()),
        ("-mattr", settings.attributes.join(",")),
        ("-run-pass", settings.passes.join(",")),
        ("-stress-regalloc", settings.stress_regalloc.iter().map(u32::to_string).collect()),
        (
            "-enable-subreg-liveness",
            settings.enable_subreg_liveness.iter().map(bool::to_string).collect(),
        ),
        ("--variant", settings.variants.join(",")),
    ];
    let given = flags.iter().filter(|(_, value)| !value.is_empty());
    let flags: String = given.map(|(flag, value)| format!(" {flag}={value}")).collect();
    let output = state.output.map(|text| format!("```output\n{}\n```\n", text.trim_end()));
    let text = format!(
        "{HEADING} My lesson\n\n## Look\n\nSay what to look at. Use `code` and **strong** words.\n\n\
         ```mir\n{}\n```\n{}@run{flags}\n\n## Try it\n\nA step keeps the MIR of the one before.\n\n@ask table\n",
        state.input.trim_end(),
        output.unwrap_or_default(),
    );
    workshop.is_editing.set(true);
    workshop.enter(LessonPlace { text, ..LessonPlace::default() });
}

pub fn save(workshop: Workshop) {
    download("lesson.md", "text/markdown", &workshop.text.read_untracked());
}

pub fn editor(workshop: Workshop) -> AnyView {
    view! {
        <textarea
            id="lesson-file"
            aria-label="Lesson file"
            spellcheck="false"
            prop:value=workshop.text
            on:input:target=move |event| workshop.rewrite(event.target().value())
        ></textarea>
    }
    .into_any()
}

pub fn problems(workshop: Workshop) -> Option<AnyView> {
    let view = workshop.view.read();
    let problems = Some(&view.as_ref()?.problems).filter(|problems| !problems.is_empty())?;
    let item = |&LessonProblem { line, ref message }: &LessonProblem| {
        let find = move |_| {
            workshop.is_editing.set(true);
            request_animation_frame(move || select_line(line).unwrap_or_default());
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
