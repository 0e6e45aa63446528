//! A step's question, and the engine's marking of the answer.

use lanescope_protocol::explore::Account;
use lanescope_protocol::lesson::{Exercise, Form, Marking};
use lanescope_state::Action;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::prose::styled;
use crate::browser::{after_render, focus};
use crate::components::liveness::account_steps;
use crate::components::widgets::mir_text::with_registers;
use crate::store::Store;

pub fn exercise(store: Store, exercise: &Exercise, marking: Option<&Marking>) -> AnyView {
    let Exercise { prompt, form, choices } = exercise;
    let (form, is_marked) = (*form, marking.is_some());
    let given = store.peek(|state| state.work().lesson.answer.clone());
    let answer = RwSignal::new(given.filter(|_| is_marked).unwrap_or_default());
    let choice = |label: &String| {
        let is_chosen = answer.read_untracked().contains(label);
        let outcome = marking.and_then(|it| match (it.solution.contains(label), is_chosen) {
            (true, true) => Some(("proved", "✓ right")),
            (true, false) => Some(("hazard", "missed")),
            (false, true) => Some(("error", "✗ no")),
            (false, false) => None,
        });
        let own = label.clone();
        let choose = move |is_on: bool| {
            let mut answer = answer.write();
            answer.retain(|other| form == Form::AnyChoices && *other != own);
            answer.extend(is_on.then(|| own.clone()));
        };
        view! {
            <label>
                <input
                    type=if form == Form::OneChoice { "radio" } else { "checkbox" }
                    name="choice"
                    required=form == Form::OneChoice
                    prop:checked=is_chosen
                    on:change:target=move |event| choose(event.target().checked())
                />
                <code>{with_registers(label)}</code>
                {outcome.map(|(kind, words)| view! { <span class="badge" data-kind=kind>{words}</span> })}
            </label>
        }
    };
    let field = (form == Form::Typed).then(|| {
        view! {
            <input
                type="text"
                aria-label="Your answer"
                required
                autocomplete="off"
                spellcheck="false"
                prop:value=answer.read_untracked().concat()
                on:input:target=move |event| answer.set(vec![event.target().value()])
            />
        }
    });
    let advice = match form {
        Form::AnyChoices => "Tick all that apply.",
        Form::Table => "Then press Check beside the table.",
        Form::OneChoice | Form::Typed => "",
    };
    let action = (form != Form::Table && !is_marked)
        .then(|| view! { <button class="primary">"Check my answer"</button> });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        store.dispatch(Action::AnswerLesson(answer.get_untracked()));
    };
    view! {
        <form class="exercise" on:submit=submit>
            <fieldset disabled=is_marked>
                <legend>{styled(prompt)} " " <span class="hint">{advice}</span></legend>
                {choices.iter().map(choice).collect_view()}
                {field}
            </fieldset>
            {action}
            {marking.map(|marking| marked(marking, exercise, &answer.read_untracked()))}
        </form>
    }
    .into_any()
}

fn marked(marking: &Marking, exercise: &Exercise, answer: &[String]) -> AnyView {
    let Marking { is_right, solution, reasons } = marking;
    let (kind, outcome) =
        if *is_right { ("proved", "✓ Right.") } else { ("error", "✗ Not quite.") };
    let solution_text = match &solution[..] {
        [] => " None of them.".to_owned(),
        _ if exercise.form == Form::AnyChoices || *is_right => String::new(),
        _ => format!(" The answer is `{}`.", solution.concat()),
    };
    let reason = |(position, reason): (usize, &Account)| {
        let is_open = match exercise.choices.get(position) {
            Some(choice) if exercise.form == Form::AnyChoices => {
                answer.contains(choice) != solution.contains(choice)
            }
            _ => position == 0,
        };
        view! {
            <details class="account" open=is_open>
                <summary>{reason.headline.clone()}</summary>
                {account_steps(reason)}
            </details>
        }
    };
    // The control that had the focus is gone. One that an author is typing in keeps it.
    after_render(|| {
        if document()
            .active_element()
            .is_none_or(|active| active.matches("body, :disabled") == Ok(true))
        {
            focus(".exercise .outcome");
        }
    });
    view! {
        <p class="outcome" tabindex="-1" data-kind=kind>
            <strong>{outcome}</strong>
            {styled(&solution_text)}
        </p>
        {reasons.iter().enumerate().map(reason).collect_view()}
    }
    .into_any()
}
