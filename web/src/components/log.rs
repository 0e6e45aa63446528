//! The row of a log's steps, which takes the place of the pipeline.

use lanescope_protocol::review::Kind;
use leptos::html::{Input, Li};
use leptos::prelude::*;

use super::choice::{Choice, Item};
use super::verdict::badge;
use crate::log::{Log, Step, first_wrong};

#[component]
pub fn OpenFile() -> impl IntoView {
    let log = expect_context::<Log>();
    let picker = NodeRef::<Input>::new();
    let open = move |picker: web_sys::HtmlInputElement| {
        if let Some(file) = picker.files().and_then(|files| files.get(0)) {
            log.open_file(file.into(), false);
        }
        picker.set_value("");
    };
    view! {
        <button
            title="A .mir file, a dump, a lesson, or a log from -print-after-all. Nothing is uploaded"
            on:click=move |_| picker.get().into_iter().for_each(|picker| picker.click())
        >
            "Open…"
        </button>
        <input type="file" hidden node_ref=picker on:change:target=move |event| open(event.target()) />
    }
}

#[component]
pub fn LogSteps() -> impl IntoView {
    let log = expect_context::<Log>();
    let function = Memo::new(move |_| log.shown.get().function);
    let steps = Memo::new(move |_| {
        let verdicts = log.verdicts.read();
        verdicts
            .get(function.get())
            .into_iter()
            .flatten()
            .map(|(step, _)| *step)
            .collect::<Vec<_>>()
    });
    let chips = move || {
        let chip = |(position, step)| view! { <StepChip position at=Step { function: function.get(), step } /> };
        steps.get().into_iter().enumerate().map(chip).collect_view()
    };
    let unchanged = move || {
        let all = log.functions.read().get(function.get())?.steps.len();
        Some(format!("{} of {all} passes changed this function", steps.read().len()))
    };
    let neighbour = move |label: &'static str, find: fn(&[usize], usize) -> Option<&usize>| {
        let step = move || find(&steps.read(), log.shown.get().step).copied();
        let go = move |_| {
            step().into_iter().for_each(|step| log.choose(Step { function: function.get(), step }))
        };
        view! { <button disabled=move || step().is_none() on:click=go>{label}</button> }
    };
    view! {
        <nav class="pipeline log" aria-label="Log">
            <div class="log-bar">
                <FunctionPicker />
                {neighbour("Previous", |steps, now| steps.iter().rfind(|&&step| step < now))}
                {neighbour("Next", |steps, now| steps.iter().find(|&&step| step > now))}
                <span class="hint">{unchanged}</span>
                <Outcome />
                <button
                    title="Close the log, and leave this step as a comparison that a link holds"
                    on:click=move |_| log.close()
                >
                    "Keep this step"
                </button>
            </div>
            <ol>{chips}</ol>
        </nav>
    }
}

#[component]
fn FunctionPicker() -> impl IntoView {
    let log = expect_context::<Log>();
    let wrong = Memo::new(move |_| {
        log.verdicts.read().iter().map(|steps| first_wrong(steps).is_some()).collect::<Vec<_>>()
    });
    let items = Memo::new(move |_| {
        let functions = log.functions.read();
        let items =
            functions.iter().zip(wrong.get()).enumerate().map(|(at, (function, is_wrong))| {
                Item::new(
                    at.to_string(),
                    function.name.clone() + if is_wrong { " (wrong)" } else { "" },
                )
            });
        items.collect()
    });
    let value = Memo::new(move |_| log.shown.get().function.to_string());
    let choose = move |at: String| log.choose_function(at.parse().unwrap_or_default());
    view! { <Choice label="Function" items value on_choose=choose /> }
}

/// How far checking has come, and the first wrong pass: of this function, or else of any.
#[component]
fn Outcome() -> impl IntoView {
    let log = expect_context::<Log>();
    let counts = Memo::new(move |_| {
        let verdicts = log.verdicts.read();
        let steps = verdicts.iter().flatten();
        (steps.clone().filter(|(_, verdict)| verdict.is_some()).count(), steps.count())
    });
    let wrong = Memo::new(move |_| {
        let verdicts = log.verdicts.read();
        let mut functions = std::iter::once(log.shown.get().function).chain(0..verdicts.len());
        functions.find_map(|function| {
            Some(Step { function, step: first_wrong(verdicts.get(function)?)? })
        })
    });
    let callout = move || {
        let at = wrong.get()?;
        let functions = log.functions.read();
        let function = functions.get(at.function)?;
        let text =
            format!("First wrong pass: {}, in {}", function.steps[at.step].pass, function.name);
        Some(view! { <button class="first-wrong" on:click=move |_| log.choose(at)>{text}</button> })
    };
    let is_done = move || counts.get().0 == counts.get().1;
    let progress = move || match counts.get() {
        (checked, all) if checked < all => format!("{checked} of {all} steps checked"),
        (_, all) if wrong.get().is_none() => format!("{all} steps checked; none is wrong"),
        (_, all) => format!("{all} steps checked"),
    };
    view! {
        {callout}
        <span class="hint log-progress">
            <progress
                aria-label="Steps checked"
                hidden=is_done
                value=move || counts.get().0
                max=move || counts.get().1
            />
            {progress}
        </span>
    }
}

#[component]
fn StepChip(position: usize, at: Step) -> impl IntoView {
    let log = expect_context::<Log>();
    let step = log.functions.read_untracked().get(at.function).map(|it| it.steps[at.step].clone());
    let (pass, title) = step.map(|step| (step.pass, step.title)).unzip();
    let verdict = Memo::new(move |_| log.verdicts.read().get(at.function)?.get(position)?.1);
    let is_shown = move || log.shown.get() == at;
    let chip = NodeRef::<Li>::new();
    Effect::new(move || {
        if let Some(chip) = chip.get().filter(|_| is_shown()) {
            chip.scroll_into_view_with_bool(false);
        }
    });
    view! {
        <li node_ref=chip>
            <div class="chip">
                <button
                    class="stage"
                    title=title
                    aria-current=move || is_shown().then_some("step")
                    on:click=move |_| log.choose(at)
                >
                    {pass}
                    " "
                    {move || badge(verdict.get().map_or("checking", |it| Kind::from(it).name()))}
                </button>
            </div>
        </li>
    }
}
